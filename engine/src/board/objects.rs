//! The slots of instances and frames.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Column, Marker, Schema, Word};

/// The time of birth of what no longer exists. It is later than any other, so every check of a stamp fails on it.
pub const GONE: u64 = u64::MAX;
const NO_FRAME: u32 = u32::MAX;

/// A slot's value, and when it last changed.
///
/// Inherited values are copied down, so that a read never searches.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub value: Word,
    stamp_and_own: u64,
}

impl Slot {
    pub const EMPTY: Self = Self { value: Word::UNKNOWN, stamp_and_own: 0 };

    #[inline]
    pub fn new(value: Word, stamp: u64, own: bool) -> Self {
        Self { value, stamp_and_own: stamp << 1 | u64::from(own) }
    }

    #[inline]
    pub fn stamp(self) -> u64 {
        self.stamp_and_own >> 1
    }

    /// Takes a value. If it is another than before, that is a change, which gets the clock's next stamp.
    #[inline(always)]
    fn put(&mut self, heap: &super::Heap, value: Word, own: bool, clock: &mut u64) -> bool {
        if heap.equal(self.value, value) {
            *self = Self::new(self.value, self.stamp(), own);
            return false;
        }
        *clock += 1;
        *self = Self::new(value, *clock, own);
        true
    }

    pub fn is_own(self) -> bool {
        self.stamp_and_own & 1 == 1
    }
}

/// A name or a run-time identity, which may be an instance, a frame or neither.
#[derive(Clone, Copy, Debug)]
pub struct Object {
    frame: u32,
    row: u32,
    /// An instance's age, or [`GONE`]; 0 for anything else.
    pub born: u64,
    /// No stamp of it is later, so most checks need not look at its slots.
    changed: u64,
}

impl Object {
    const PLAIN: Self = Self { frame: NO_FRAME, row: 0, born: 0, changed: 0 };

    /// The frame whose layout its slots have.
    #[inline]
    pub fn layout(self) -> Option<u32> {
        (self.frame != NO_FRAME).then_some(self.frame)
    }

    /// The frame of a live instance.
    #[inline]
    pub fn instance_of(self) -> Option<u32> {
        (self.born.wrapping_add(1) > 1).then_some(self.frame)
    }

    /// The frame that this is the name of.
    pub fn as_frame(self) -> Option<u32> {
        self.layout().filter(|_| self.born == 0)
    }
}

/// A destroyed instance keeps its emptied row until no value refers to it, so a handle can never dangle.
#[derive(Clone, Debug)]
pub struct Objects {
    pub schema: Arc<Schema>,
    objects: Vec<Object>,
    slots: Vec<Slot>,
    /// Slots that have no place in their owner's row.
    extras: FxHashMap<u32, Vec<(u32, Slot)>>,
    free_rows: Vec<Vec<u32>>,
}

impl Objects {
    /// The globals come first, so that their offsets are their places.
    pub fn new(schema: Arc<Schema>) -> Self {
        let free_rows = vec![Vec::new(); schema.frames.len()];
        let mut all = Self { schema, objects: Vec::new(), slots: Vec::new(), extras: FxHashMap::default(), free_rows };
        let global = all.schema.global;
        for frame in [global].into_iter().chain((0..all.schema.frames.len() as u32).filter(|&frame| frame != global)) {
            let layout = &all.schema.frames[frame as usize];
            let (name, row) = (layout.name, all.slots.len());
            all.slots.resize(row + layout.slots.len(), Slot::EMPTY);
            all.put(name, Object { frame, row: row as u32, ..Object::PLAIN });
        }
        all
    }

    #[inline]
    fn put(&mut self, index: u32, object: Object) {
        if let Some(old) = self.objects.get_mut(index as usize) {
            *old = object;
            return;
        }
        self.objects.resize(index as usize, Object::PLAIN);
        self.objects.push(object);
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> Object {
        self.objects.get(index as usize).copied().unwrap_or(Object::PLAIN)
    }

    pub fn count(&self) -> usize {
        self.objects.len()
    }

    /// The frames and the instances, destroyed ones included.
    pub fn with_rows(&self) -> impl Iterator<Item = (u32, Object)> {
        (0..).zip(self.objects.iter().copied()).filter(|(_, object)| object.frame != NO_FRAME)
    }

    #[inline(always)]
    pub fn is_a(&self, index: u32, frame: u32) -> bool {
        // A frame stands after its ancestors.
        self.get(index)
            .instance_of()
            .is_some_and(|own| own == frame || own > frame && self.schema.frames[own as usize].is_a(frame))
    }

    #[inline]
    pub fn global(&self, offset: u16) -> Word {
        self.slots[usize::from(offset)].value
    }

    /// A slot of any value. A column with an offset must be read from an instance of the frame that it was made for.
    #[inline(always)]
    pub fn read(&self, owner: Word, column: Column) -> Slot {
        match column.offset() {
            Some(offset) => self.slots[self.objects[owner.object_index() as usize].row as usize + usize::from(offset)],
            None => owner.as_object().map_or(Slot::EMPTY, |index| self.find(index, column.slot)),
        }
    }

    /// When an instance was born or any of these slots last changed, whichever is later.
    #[inline(never)]
    pub fn stamp(&self, index: u32, columns: &[Column]) -> u64 {
        self.get(index).born.max(self.latest_write(Word::object(index), columns))
    }

    /// When any of these slots last changed.
    #[inline(always)]
    pub fn latest_write(&self, owner: Word, columns: &[Column]) -> u64 {
        let mut latest = 0;
        for &column in columns {
            latest = self.read(owner, column).stamp().max(latest);
        }
        latest
    }

    /// An instance's age, unless it or one of these slots is newer than a time.
    #[inline(always)]
    pub fn age_if_as_at(&self, index: u32, columns: &[Column], time: u64) -> Option<u64> {
        let object = &self.objects[index as usize];
        (object.changed <= time || self.stamp(index, columns) <= time).then_some(object.born)
    }

    /// Reads the first of an object's slots for no reason but to have it in the cache.
    #[inline(always)]
    pub fn glance(&self, index: u32) -> u64 {
        self.slots.get(self.get(index).row as usize).map_or(0, |slot| slot.stamp_and_own)
    }

    /// Whether none of these slots of any value has changed since a time.
    #[inline(always)]
    pub fn is_unwritten(&self, owner: Word, columns: &[Column], since: u64) -> bool {
        owner.as_object().is_none_or(|index| self.get(index).changed <= since)
            || self.latest_write(owner, columns) <= since
    }

    /// Gives a new value to a slot in the row of a live instance, or of the one frame that is given.
    /// Returns whether that changed it; or None, with nothing done, if there is no such slot or `new` has no value.
    #[inline(always)]
    pub fn rewrite(
        &mut self,
        (owner, column): (Word, Column),
        frame_name: u32,
        (heap, clock): (&super::Heap, &mut u64),
        new: impl FnOnce(Word) -> Option<Word>,
    ) -> Option<bool> {
        let index = owner.as_object()?;
        let object = self.objects.get_mut(index as usize)?;
        if object.instance_of().is_none() && index != frame_name {
            return None;
        }
        let offset = column.offset().or_else(|| self.schema.frames.get(object.frame as usize)?.offset(column.slot))?;
        let slot = self.slots.get_mut(object.row as usize + usize::from(offset))?;
        let changes = slot.put(heap, new(slot.value)?, true, clock);
        if changes {
            object.changed = *clock;
        }
        Some(changes)
    }

    /// Puts a value in any slot of an instance or a frame, and returns whether that changed it.
    pub fn put_slot(
        &mut self,
        index: u32,
        column: Column,
        (value, own): (Word, bool),
        heap: &super::Heap,
        clock: &mut u64,
    ) -> bool {
        let changes = self.slot_mut(index, column).put(heap, value, own, clock);
        let object = &mut self.objects[index as usize];
        object.changed = object.changed.max(*clock);
        changes
    }

    #[inline(always)]
    fn place(&self, object: Object, slot: u32) -> Option<usize> {
        Some(object.row as usize + usize::from(self.schema.frames.get(object.frame as usize)?.offset(slot)?))
    }

    #[inline(never)]
    pub fn find(&self, index: u32, slot: u32) -> Slot {
        self.read_here(Word::object(index), Column::anywhere(slot))
    }

    /// A slot of any value, by the layout of that value's own frame.
    #[inline(always)]
    pub fn read_here(&self, owner: Word, Column { slot, .. }: Column) -> Slot {
        let Some(index) = owner.as_object() else { return Slot::EMPTY };
        self.place(self.get(index), slot).map_or_else(|| self.extra(index, slot), |place| self.slots[place])
    }

    #[cold]
    #[inline(never)]
    fn extra(&self, index: u32, slot: u32) -> Slot {
        self.extras_of(index).iter().find(|extra| extra.0 == slot).map_or(Slot::EMPTY, |extra| extra.1)
    }

    fn extras_of(&self, index: u32) -> &[(u32, Slot)] {
        self.extras.get(&index).map_or(&[], Vec::as_slice)
    }

    /// A slot of an instance or a frame, which is added if it is not there.
    #[inline(always)]
    pub fn slot_mut(&mut self, index: u32, column: Column) -> &mut Slot {
        let object = self.get(index);
        let fixed = column.offset().map(|offset| object.row as usize + usize::from(offset));
        match fixed.or_else(|| self.place(object, column.slot)) {
            Some(place) => &mut self.slots[place],
            None => self.extra_mut(index, column.slot),
        }
    }

    #[cold]
    fn extra_mut(&mut self, index: u32, slot: u32) -> &mut Slot {
        let extras = self.extras.entry(index).or_default();
        let place = extras.iter().position(|extra| extra.0 == slot).unwrap_or_else(|| {
            extras.push((slot, Slot::EMPTY));
            extras.len() - 1
        });
        &mut extras[place].1
    }

    /// Each slot that the object has room for, known or not.
    pub fn slots(&self, index: u32) -> impl Iterator<Item = (u32, Slot)> {
        let object = self.get(index);
        let names = self.schema.frames.get(object.frame as usize).map_or(&[][..], |layout| &layout.slots);
        let row = names.iter().copied().zip(self.slots[object.row as usize..].iter().copied());
        row.chain(self.extras_of(index).iter().copied())
    }

    /// Makes the object an instance with its frame's values, which are stamped `now`.
    #[inline]
    pub fn create(&mut self, index: u32, frame: u32, born: u64, now: u64) {
        let layout = &self.schema.frames[frame as usize];
        let (frame_name, width) = (layout.name, layout.slots.len());
        let inherit = |slot: Slot| if slot.value.is_known() { Slot::new(slot.value, now, false) } else { Slot::EMPTY };
        let defaults = self.objects[frame_name as usize].row as usize;
        let row = self.free_rows[frame as usize].pop().map_or(self.slots.len(), |row| row as usize);
        if row == self.slots.len() {
            self.slots.resize(row + width, Slot::EMPTY);
        }
        // Frames' rows come before all others.
        let (earlier, own) = self.slots.split_at_mut(row);
        own.iter_mut().zip(&earlier[defaults..][..width]).for_each(|(own, &default)| *own = inherit(default));
        self.put(index, Object { frame, row: row as u32, born, changed: now });
        if !self.extras.is_empty() {
            self.extras.remove(&index);
            if let Some(extras) = self.extras.get(&frame_name) {
                self.extras.insert(index, extras.iter().map(|&(name, slot)| (name, inherit(slot))).collect());
            }
        }
    }

    /// Empties an instance's slots, and returns how many it had.
    pub fn destroy(&mut self, index: u32, now: u64) -> usize {
        let object = &mut self.objects[index as usize];
        (object.born, object.changed) = (GONE, GONE);
        let width = self.schema.frames[object.frame as usize].slots.len();
        let mut empty =
            |slot: &mut Slot| *slot = if slot.value.is_known() { Slot::new(Word::UNKNOWN, now, false) } else { *slot };
        self.slots[object.row as usize..][..width].iter_mut().for_each(&mut empty);
        if !self.extras.is_empty() {
            self.extras.get_mut(&index).into_iter().flatten().for_each(|extra| empty(&mut extra.1));
        }
        width
    }

    /// Makes a destroyed instance a plain name again, and reuses its row.
    pub fn release(&mut self, index: u32) {
        let object = self.get(index);
        if let Some(frame) = object.layout() {
            self.free_rows[frame as usize].push(object.row);
            if !self.extras.is_empty() {
                self.extras.remove(&index);
            }
            self.objects[index as usize] = Object::PLAIN;
        }
    }

    /// Keeps live instances, the names of destroyed ones, which are never used again, and all values in slots.
    pub fn mark(&self, marker: &mut Marker, is_named: impl Fn(u32) -> bool) {
        for (index, object) in self.with_rows() {
            if object.born != GONE || is_named(index) {
                marker.keep(&[Word::object(index)]);
            }
        }
        self.slots.iter().for_each(|slot| marker.keep(&[slot.value]));
        self.extras.values().flatten().for_each(|&(name, slot)| marker.keep(&[Word::object(name), slot.value]));
    }
}
