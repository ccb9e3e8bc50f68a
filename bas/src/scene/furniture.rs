//! Furniture, in sizes that fit the body.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::{Vec2, Vec3, vec2, vec3};
use serde::{Deserialize, Serialize};

use super::footprint::Footprint;
use crate::math::{DEGREE, OUT_OF_BOUNDS, direction, is_in_bounds};
use crate::{Paint, Refusal, Solid, Spot};

const TABLE_HEIGHT: f32 = 0.73;
const SEAT_HEIGHT: f32 = 0.44;
const COUNTER_SIZE: Vec2 = vec2(0.5, 1.0);
const WALL_HEIGHT: f32 = 2.4;
const DOOR_WIDTH: f32 = 1.7;
/// Room to stand between a chair and its table, yet near enough to reach a glass without leaning.
const SEAT_TO_TABLE: f32 = 0.45;

/// Names a piece of furniture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FurnitureId(pub(crate) u32);

/// What a piece of furniture is. Sizes are metres; a length runs from side to side, along the piece's own X.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Kind {
    /// Round, and 0.73 high. Four chairs need a radius of 0.45.
    Table { radius: f32 },
    /// Faces the way its sitter does. It needs 1 m free on at least one side, to get in.
    Chair,
    /// 0.5 deep and 1 high. Its front is the side it faces.
    Counter { length: f32 },
    /// 0.12 thick and 2.4 high.
    Wall { length: f32 },
    /// An open frame, 1.9 wide in all. Its spot is the middle of the doorway, facing into the room.
    Door,
    /// Any other obstacle. Glasses can stand on one that is between 0.7 and 1.05 high.
    Block { size: Vec3 },
}

impl Kind {
    /// The usual table, for up to four.
    pub const TABLE: Self = Self::Table { radius: 0.45 };

    /// Its shape, in its own space. The first solid has the paint that a piece's own colour replaces.
    pub fn solids(self) -> Vec<Solid> {
        use Paint::{DarkWood, Plaster, Wood};
        let block = |base: [f32; 3], size: [f32; 3], paint| Solid::block(base.into(), size.into(), paint);
        match self {
            Self::Table { radius } => vec![
                Solid::cylinder(TABLE_HEIGHT - 0.03, 0.03, [radius; 2], Wood),
                Solid::cylinder(0.02, TABLE_HEIGHT - 0.05, [0.04; 2], DarkWood),
                Solid::cylinder(0.0, 0.02, [radius * 0.45; 2], DarkWood),
            ],
            Self::Chair => {
                let leg = |x, z, height| block([x, 0.0, z], [0.03, height, 0.03], DarkWood);
                let seat = block([0.0, SEAT_HEIGHT - 0.03, 0.01], [0.38, 0.03, 0.38], Wood);
                let back = block([0.0, 0.66, -0.19], [0.31, 0.18, 0.02], Wood);
                let legs = [-0.17, 0.17].map(|x| [leg(x, 0.18, SEAT_HEIGHT - 0.03), leg(x, -0.19, 0.85)]);
                [[seat, back], legs[0], legs[1]].concat()
            }
            Self::Counter { length } => vec![
                block([0.0, COUNTER_SIZE.y - 0.04, 0.0], [length, 0.04, COUNTER_SIZE.x], Wood),
                block([0.0; 3], [length - 0.04, COUNTER_SIZE.y - 0.04, COUNTER_SIZE.x - 0.1], DarkWood),
            ],
            Self::Wall { length } => vec![block([0.0; 3], [length, WALL_HEIGHT, 0.12], Plaster)],
            Self::Door => {
                let post = |side: f32| block([side * (DOOR_WIDTH + 0.1) / 2.0, 0.0, 0.0], [0.1, 2.2, 0.16], DarkWood);
                vec![post(-1.0), post(1.0), block([0.0, 2.2, 0.0], [DOOR_WIDTH + 0.2, 0.2, 0.16], DarkWood)]
            }
            Self::Block { size } => vec![Solid::block(Vec3::ZERO, size, Wood)],
        }
    }

    fn is_sound(self) -> bool {
        let size = match self {
            Self::Table { radius: size } | Self::Counter { length: size } | Self::Wall { length: size } => {
                Vec3::splat(size)
            }
            Self::Block { size } => size,
            Self::Chair | Self::Door => Vec3::ONE,
        };
        size.cmpge(Vec3::splat(0.05)).all() && is_in_bounds(size)
    }
}

/// A piece of furniture in a world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Furniture {
    pub(crate) name: Arc<str>,
    pub(crate) kind: Kind,
    pub(crate) spot: Spot,
}

impl Furniture {
    pub(crate) fn new(name: &str, kind: Kind, spot: Spot) -> Result<Self, Refusal> {
        if !spot.is_in_bounds() {
            return Err(OUT_OF_BOUNDS);
        }
        if !kind.is_sound() {
            return Err(Refusal::Invalid("a size must be between 0.05 and 1000 m"));
        }
        Ok(Self { name: name.into(), kind, spot })
    }

    /// The name it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it is.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Its middle, and the way it faces.
    pub fn spot(&self) -> Spot {
        self.spot
    }

    /// The height at which glasses stand on it, if they can.
    pub fn surface_height(&self) -> Option<f32> {
        match self.kind {
            Kind::Table { .. } => Some(TABLE_HEIGHT),
            Kind::Counter { .. } => Some(COUNTER_SIZE.y),
            Kind::Block { size } => (0.7..=1.05).contains(&size.y).then_some(size.y),
            Kind::Chair | Kind::Wall { .. } | Kind::Door => None,
        }
    }

    /// Where a chair belongs at this table, `angle` degrees round from the table's front. `None` if it is no table.
    pub fn chair_spot(&self, angle: f32) -> Option<Spot> {
        let Kind::Table { radius } = self.kind else { return None };
        let outwards = direction(self.spot.yaw + angle * DEGREE);
        Some(Spot::looking(self.spot.at + outwards * (radius + SEAT_TO_TABLE), self.spot.at))
    }

    /// Its shape, in the world.
    pub fn solids(&self) -> Vec<Solid> {
        let placed = |solid: Solid| Solid { transform: self.spot.transform() * solid.transform, ..solid };
        self.kind.solids().into_iter().map(placed).collect()
    }

    /// What walkers go round: the whole piece, or for a door its posts.
    pub(crate) fn footprints(&self) -> Vec<Footprint> {
        if self.kind != Kind::Door {
            return vec![self.outline()];
        }
        let post = |side: f32| self.spot.shifted(side * (DOOR_WIDTH + 0.1) / 2.0, 0.0);
        [-1.0, 1.0].map(|side| Footprint::new(post(side), vec3(0.1, WALL_HEIGHT, 0.16), 0.0)).into()
    }

    pub(crate) fn outline(&self) -> Footprint {
        let (size, radius) = match self.kind {
            Kind::Table { radius } => (Vec3::Y * TABLE_HEIGHT, radius),
            Kind::Chair => (vec3(0.38, 0.85, 0.41), 0.0),
            Kind::Counter { length } => (vec3(length, COUNTER_SIZE.y, COUNTER_SIZE.x), 0.0),
            Kind::Wall { length } => (vec3(length, WALL_HEIGHT, 0.12), 0.0),
            Kind::Door => (vec3(DOOR_WIDTH + 0.2, WALL_HEIGHT, 0.16), 0.0),
            Kind::Block { size } => (size, 0.0),
        };
        Footprint::new(self.spot, size, radius)
    }

    /// Spots about `spacing` apart and `margin` outside its edge, facing it: along the front, the back, then the ends.
    pub(crate) fn spots_around(&self, margin: f32, spacing: f32) -> Vec<Spot> {
        let Footprint { half, radius, .. } = self.outline();
        let facing_in = |turn: f32, along: f32, out: f32| {
            let edge = Spot { at: self.spot.at, yaw: self.spot.yaw + turn };
            Spot { at: edge.offset(along, out + margin), yaw: edge.yaw + PI }
        };
        if radius > 0.0 {
            // A multiple of eight puts spots in the gaps between four chairs.
            let count = (TAU * (radius + margin) / spacing / 8.0).round().max(1.0) * 8.0;
            return (0..count as usize).map(|index| facing_in(TAU * index as f32 / count, 0.0, radius)).collect();
        }
        let ends = vec2(half.y, half.x);
        let row = |(turn, half): (f32, Vec2)| {
            let count = (2.0 * half.x / spacing).floor().max(1.0);
            (0..count as usize)
                .map(move |index| facing_in(turn, half.x * ((2 * index + 1) as f32 / count - 1.0), half.y))
        };
        [(0.0, half), (PI, half), (PI / 2.0, ends), (-PI / 2.0, ends)].into_iter().flat_map(row).collect()
    }
}
