//! Frames: their ancestry, and where their instances keep each slot.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use stagecue_dsl::ir;

use super::Names;

/// A slot, by the object that is its name, with its place in a row where every possible owner agrees on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Column {
    pub slot: u32,
    /// If it has none, this lies beyond every row, so that one check of bounds tells.
    offset: u32,
    shift: u8,
    /// In an index's key, it may stand for one item of the list or the term that is there, counted from 1.
    pub part: u8,
}

const NO_OFFSET: u32 = u32::MAX;

impl Column {
    #[inline(always)]
    pub fn new(slot: u32, offset: Option<u16>) -> Self {
        let shift = if slot < UNSHARED { slot } else { UNSHARED + slot % (62 - UNSHARED) };
        Self { slot, offset: offset.map_or(NO_OFFSET, u32::from), shift: shift as u8, part: 0 }
    }

    #[inline(always)]
    pub fn anywhere(slot: u32) -> Self {
        Self::new(slot, None)
    }

    /// An argument of a fact, whose slot is its position.
    pub fn argument(position: u32) -> Self {
        Self { offset: position, ..Self::anywhere(position) }
    }

    #[inline(always)]
    pub fn offset(self) -> Option<usize> {
        (self.offset != NO_OFFSET).then_some(self.offset as usize)
    }

    /// Its place, given that of its row. Without an offset, that is a place which nothing has.
    #[inline(always)]
    pub fn place_in(&self, row: usize) -> usize {
        row.saturating_add(self.offset as usize)
    }

    pub fn with_part(self, part: u8) -> Self {
        Self { part, offset: NO_OFFSET, ..self }
    }

    /// Its bit in a mask of changes.
    #[inline(always)]
    pub fn bit(self) -> u64 {
        1 << (self.shift % 64)
    }
}

/// The first slots have a bit each. The others share, which only costs a needless look.
const UNSHARED: u32 = 32;
pub const SHARED_BITS: u64 = !EXISTENCE >> UNSHARED << UNSHARED;
/// The bits, in a mask of changes, for coming and for going.
pub const ARRIVAL: u64 = 1 << 62;
pub const DEPARTURE: u64 = 1 << 63;
pub const EXISTENCE: u64 = ARRIVAL | DEPARTURE;

#[derive(Debug, Default)]
pub struct Layout {
    /// The object that is the frame's name, and holds its values.
    pub name: u32,
    pub parents: Vec<u32>,
    /// This frame and its ancestors.
    pub lineage: Vec<u32>,
    /// This frame and its descendants.
    pub family: Vec<u32>,
    /// The frames that inherit from it directly, as children or by `inherit`.
    pub heirs: Vec<u32>,
    /// By slot: the frame to inherit it from, or none.
    pub inherits: FxHashMap<u32, Option<u32>>,
    pub slots: Vec<u32>,
    /// By slot, counted from `first_slot`.
    offsets: Vec<Option<u16>>,
    first_slot: u32,
    ancestry: Vec<u64>,
    /// Some descendant keeps this frame's slots in other places, as it has several parents.
    rearranged: bool,
}

impl Layout {
    #[inline]
    pub fn offset(&self, slot: u32) -> Option<u16> {
        *self.offsets.get(slot.wrapping_sub(self.first_slot) as usize)?
    }

    /// The frames that it inherits a slot from, in order.
    pub fn sources(&self, slot: u32) -> &[u32] {
        self.inherits.get(&slot).map_or(&self.parents[..], Option::as_slice)
    }

    /// Whether this is that frame, or one below it.
    #[inline]
    pub fn is_a(&self, frame: u32) -> bool {
        self.ancestry.get(frame as usize / 64).is_some_and(|bits| bits >> (frame % 64) & 1 == 1)
    }
}

#[derive(Debug, Default)]
pub struct Schema {
    pub frames: Vec<Layout>,
    /// The slots that are a formula in some frame.
    pub computed: FxHashSet<u32>,
    pub global: u32,
}

impl Schema {
    /// `assigned` gives, by frame, further slots that deserve a place in its rows.
    pub fn new(program: &ir::Program, names: &Names, assigned: &FxHashMap<&str, Vec<&ir::Name>>) -> Self {
        let id = |name: &str| names.get_index_of(name).unwrap_or_default() as u32;
        let index = |frame: &str| program.frames.get_index_of(frame).map(|index| index as u32);
        let mut schema = Self { global: index(ir::GLOBAL).unwrap_or_default(), ..Self::default() };
        for (own, (name, frame)) in (0..).zip(&program.frames) {
            let parents: Vec<u32> = frame.parents.iter().filter_map(|parent| index(parent)).collect();
            let above = || parents.iter().map(|&parent| &schema.frames[parent as usize]);
            let lineage: IndexSet<u32, FxBuildHasher> =
                [own].into_iter().chain(above().flat_map(|parent| parent.lineage.iter().copied())).collect();
            let added = frame.slots.keys().chain(frame.inherits.keys());
            let added = added.chain(assigned.get(&**name).into_iter().flatten().copied()).map(|slot| id(slot));
            let slots: IndexSet<u32, FxBuildHasher> =
                above().flat_map(|parent| parent.slots.iter().copied()).chain(added).collect();
            let slots: Vec<u32> = slots.into_iter().take(u16::MAX.into()).collect();

            let first_slot = slots.iter().copied().min().unwrap_or_default();
            let mut offsets = vec![None; slots.iter().max().map_or(0, |last| (last - first_slot) as usize + 1)];
            (0..).zip(&slots).for_each(|(offset, slot)| offsets[(slot - first_slot) as usize] = Some(offset));
            let mut ancestry = vec![0; own as usize / 64 + 1];
            lineage.iter().for_each(|&frame| ancestry[frame as usize / 64] |= 1 << (frame % 64));

            for &ancestor in lineage.iter().skip(1) {
                let ancestor = &mut schema.frames[ancestor as usize];
                ancestor.family.push(own);
                ancestor.rearranged |= parents.len() > 1 && !slots.starts_with(&ancestor.slots);
            }
            let formulas = frame.slots.iter().filter(|(_, default)| default.as_ref().is_some_and(|it| it.reads_its));
            schema.computed.extend(formulas.map(|(slot, _)| id(slot)));
            schema.frames.push(Layout {
                name: id(name),
                parents,
                lineage: lineage.into_iter().collect(),
                family: vec![own],
                heirs: Vec::new(),
                inherits: frame
                    .inherits
                    .iter()
                    .map(|(slot, from)| (id(slot), from.as_deref().and_then(index)))
                    .collect(),
                slots,
                offsets,
                first_slot,
                ancestry,
                rearranged: false,
            });
        }
        for heir in 0..schema.frames.len() {
            let Layout { parents, inherits, .. } = &schema.frames[heir];
            let sources: Vec<u32> = parents.iter().chain(inherits.values().flatten()).copied().collect();
            sources.into_iter().for_each(|source| schema.frames[source as usize].heirs.push(heir as u32));
        }
        schema
    }

    /// A slot of any instance of the frame, or of a frame below it.
    pub fn column(&self, frame: u32, slot: u32) -> Column {
        let layout = &self.frames[frame as usize];
        Column::new(slot, layout.offset(slot).filter(|_| !layout.rearranged))
    }
}
