//! A spatial hash of the floor.

use glam::Vec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

type Cell = (i32, i32);

/// Square cells, `METRES` across. Look-ups go by cell and then by order of insertion, never by hash order.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Grid<T, const METRES: u8>(FxHashMap<Cell, Vec<T>>);

impl<T, const METRES: u8> Default for Grid<T, METRES> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Copy + PartialEq, const METRES: u8> Grid<T, METRES> {
    fn cell(point: Vec2) -> Cell {
        // Truncating a positive number rounds it down, without the library call that `floor` is on plain x86-64.
        ((point / f32::from(METRES) + 4096.0).as_ivec2() - 4096).into()
    }

    fn cells(centre: Vec2, reach: Vec2) -> impl Iterator<Item = Cell> {
        let (low, high) = (Self::cell(centre - reach), Self::cell(centre + reach));
        (low.0..=high.0).flat_map(move |x| (low.1..=high.1).map(move |z| (x, z)))
    }

    pub fn insert(&mut self, item: T, at: Vec2) {
        self.0.entry(Self::cell(at)).or_default().push(item);
    }

    /// Lists the item in every cell of a rectangle that may hold a point within `reach` of it.
    pub fn cover(&mut self, item: T, centre: Vec2, extent: Vec2, reach: f32, distance: impl Fn(Vec2) -> f32) {
        let size = f32::from(METRES);
        for cell in Self::cells(centre, extent + reach) {
            let middle = (Vec2::new(cell.0 as f32, cell.1 as f32) + 0.5) * size;
            if distance(middle) <= reach + size * std::f32::consts::FRAC_1_SQRT_2 {
                self.0.entry(cell).or_default().push(item);
            }
        }
    }

    pub fn remove(&mut self, item: T, at: Vec2) {
        if let Some(items) = self.0.get_mut(&Self::cell(at)) {
            items.retain(|other| *other != item);
        }
    }

    pub fn shift(&mut self, item: T, from: Vec2, to: Vec2) {
        if Self::cell(from) != Self::cell(to) {
            self.remove(item, from);
            self.insert(item, to);
        }
    }

    pub fn at(&self, point: Vec2) -> &[T] {
        self.0.get(&Self::cell(point)).map_or(&[], Vec::as_slice)
    }

    /// Everything within `reach`, and some things a little further off.
    pub fn near(&self, centre: Vec2, reach: f32) -> impl Iterator<Item = T> {
        Self::cells(centre, Vec2::splat(reach)).filter_map(|cell| self.0.get(&cell)).flatten().copied()
    }
}

impl<T: Serialize, const METRES: u8> Serialize for Grid<T, METRES> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut cells: Vec<_> = self.0.iter().collect();
        cells.sort_unstable_by_key(|(cell, _)| **cell);
        cells.serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>, const METRES: u8> Deserialize<'de> for Grid<T, METRES> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Vec::deserialize(deserializer)?.into_iter().collect()))
    }
}
