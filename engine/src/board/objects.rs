//! The slots of instances and frames.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::slots::{Slot, Slots};
use super::{Column, Heap, Marker, Schema, Word, prefetch};

/// The time of birth of what no longer exists. It is later than any other, so every check of a stamp fails on it.
pub const GONE: u64 = u64::MAX;
const NO_FRAME: u32 = u32::MAX;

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

    /// The same, or a number that no frame has.
    #[inline]
    pub fn frame(self) -> u32 {
        self.frame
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
    slots: Slots,
    /// By object: the slots that its row has no room for, each with its place.
    extras: FxHashMap<u32, Vec<(u32, u32)>>,
    /// By frame.
    free_rows: Vec<Vec<u32>>,
    free_extras: Vec<u32>,
}

impl Objects {
    /// The globals come first, so that their offsets are their places.
    pub fn new(schema: Arc<Schema>) -> Self {
        let free_rows = vec![Vec::new(); schema.frames.len()];
        let (objects, slots, extras, free_extras) = Default::default();
        let mut all = Self { schema, objects, slots, extras, free_rows, free_extras };
        let global = all.schema.global;
        for frame in [global].into_iter().chain((0..all.schema.frames.len() as u32).filter(|&frame| frame != global)) {
            let layout = &all.schema.frames[frame as usize];
            let (name, row) = (layout.name, all.slots.add(layout.slots.len()));
            all.put(name, Object { frame, row: row as u32, ..Object::PLAIN });
        }
        all
    }

    #[inline(always)]
    fn put(&mut self, index: u32, object: Object) {
        if index as usize >= self.objects.len() {
            self.make_room(index);
        }
        self.objects[index as usize] = object;
    }

    #[cold]
    fn make_room(&mut self, index: u32) {
        self.objects.resize(index as usize + 1 + (index as usize / 8).min(64), Object::PLAIN);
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

    #[inline(always)]
    pub fn global(&self, offset: u16) -> Option<Word> {
        self.slots.values().get(usize::from(offset)).copied()
    }

    /// Where a slot of any value is. A column with an offset must be of an instance of the frame that it was made for.
    #[inline(always)]
    fn place(&self, owner: Word, column: Column) -> Option<usize> {
        match column.offset() {
            Some(offset) => Some(self.objects[owner.object_index() as usize].row as usize + offset),
            None => self.find_place(owner, column.slot),
        }
    }

    #[inline(never)]
    fn find_place(&self, owner: Word, slot: u32) -> Option<usize> {
        self.place_in_row(owner, slot).or_else(|| self.extra_place(owner.as_object()?, slot))
    }

    #[inline(always)]
    fn place_in_row(&self, owner: Word, slot: u32) -> Option<usize> {
        let object = self.objects.get(owner.as_object()? as usize)?;
        Some(object.row as usize + usize::from(self.schema.frames.get(object.frame as usize)?.offset(slot)?))
    }

    #[cold]
    fn extra_place(&self, index: u32, slot: u32) -> Option<usize> {
        self.extras_of(index).iter().find(|extra| extra.0 == slot).map(|extra| extra.1 as usize)
    }

    fn extras_of(&self, index: u32) -> &[(u32, u32)] {
        self.extras.get(&index).map_or(&[], Vec::as_slice)
    }

    /// The place of a slot of an instance or a frame, which is added if it is not there.
    #[inline(never)]
    fn make_place(&mut self, index: u32, column: Column) -> usize {
        self.place(Word::object(index), column).unwrap_or_else(|| self.add_extra(index, column.slot))
    }

    #[cold]
    fn add_extra(&mut self, index: u32, slot: u32) -> usize {
        let place = self.free_extras.pop().map_or_else(|| self.slots.add(1), |place| place as usize);
        self.slots.set(place, Slot { value: Word::UNKNOWN, is_own: false }, 0);
        self.extras.entry(index).or_default().push((slot, place as u32));
        place
    }

    #[inline(always)]
    pub fn read(&self, owner: Word, column: Column) -> Word {
        self.read_by_offset(owner, &column).unwrap_or_else(|| self.read_by_name(owner, column.slot))
    }

    #[inline(always)]
    pub fn read_by_offset(&self, owner: Word, column: &Column) -> Option<Word> {
        self.slots.values().get(column.place_in(self.objects.get(owner.bits() as u32 as usize)?.row as usize)).copied()
    }

    /// None unless the owner's frame lays the slot out.
    #[inline(always)]
    pub fn read_by_layout(&self, owner: Word, slot: u32) -> Option<Word> {
        self.slots.values().get(self.place_in_row(owner, slot)?).copied()
    }

    #[inline(never)]
    pub fn read_by_name(&self, owner: Word, slot: u32) -> Word {
        let extra = || Some(self.slots.value(self.extra_place(owner.as_object()?, slot)?));
        self.read_by_layout(owner, slot).or_else(extra).unwrap_or(Word::UNKNOWN)
    }

    /// Whatever each of some objects has at an offset, whether or not that is in its row.
    #[inline(always)]
    pub fn column(&self, objects: Range<usize>, offset: usize) -> impl ExactSizeIterator<Item = Word> {
        let values = self.slots.values().get(offset..).unwrap_or_default();
        let (values, last) = (if values.is_empty() { &[Word::UNKNOWN] } else { values }, values.len().max(1) - 1);
        self.objects[objects].iter().map(move |object| values[last.min(object.row as usize)])
    }

    /// An object's row, and whatever follows it.
    #[inline(always)]
    pub fn row(&self, object: Object) -> &[Word] {
        &self.slots.values()[object.row as usize..]
    }

    pub fn find(&self, index: u32, slot: u32) -> Slot {
        let place = self.find_place(Word::object(index), slot);
        place.map_or(Slot { value: Word::UNKNOWN, is_own: false }, |place| self.slots.slot(place))
    }

    /// Each slot that the object has room for, known or not.
    pub fn slots(&self, index: u32) -> impl Iterator<Item = (u32, Slot)> {
        let object = self.get(index);
        let names = self.schema.frames.get(object.frame as usize).map_or(&[][..], |layout| &layout.slots);
        let places = names.iter().copied().zip(object.row..).chain(self.extras_of(index).iter().copied());
        places.map(|(name, place)| (name, self.slots.slot(place as usize)))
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
            latest = self.place(owner, column).map_or(latest, |place| self.slots.stamp(place).max(latest));
        }
        latest
    }

    /// An instance's age, unless it or one of these slots is newer than a time.
    #[inline(always)]
    pub fn age_if_as_at(&self, index: u32, columns: &[Column], time: u64) -> Option<u64> {
        let object = &self.objects[index as usize];
        (object.changed <= time || self.stamp(index, columns) <= time).then_some(object.born)
    }

    /// Whether none of these slots of any value has changed since a time.
    #[inline(always)]
    pub fn is_unwritten(&self, owner: Word, columns: &[Column], since: u64) -> bool {
        owner.as_object().is_none_or(|index| self.get(index).changed <= since)
            || self.latest_write(owner, columns) <= since
    }

    /// Starts to bring an object's row into the cache.
    #[inline(always)]
    pub fn expect(&self, index: u32) {
        self.slots.values().get(self.get(index).row as usize).map(prefetch);
    }

    /// The place and the value of a slot in the row of a live instance, or of the one frame that is given.
    #[inline(always)]
    pub fn writable(&self, owner: Word, column: &Column, frame_name: u32) -> Option<(usize, Word)> {
        let index = owner.bits() as u32;
        let object = self.objects.get(index as usize)?;
        if object.instance_of().is_none() {
            std::hint::cold_path();
            (index == frame_name).then_some(())?;
        }
        let at = |place: usize| Some((place, *self.slots.values().get(place)?));
        at(column.place_in(object.row as usize)).or_else(|| at(self.place_in_row(owner, column.slot)?))
    }

    /// Gives a place in an object's row a value of its own, which is another than it has.
    #[inline(always)]
    pub fn change(&mut self, index: u32, place: usize, value: Word, now: u64) {
        self.objects[index as usize].changed = now;
        self.slots.set(place, Slot { value, is_own: true }, now);
    }

    /// Makes the value that a place has its owner's own.
    #[inline(always)]
    pub fn appropriate(&mut self, place: usize) {
        self.slots.set_own(place, true);
    }

    /// Puts a value in any slot of an instance or a frame, and returns whether that changed it.
    pub fn put_slot(&mut self, index: u32, column: Column, slot: Slot, heap: &Heap, clock: &mut u64) -> bool {
        let place = self.make_place(index, column);
        let changes = self.slots.put(place, slot, heap, clock);
        let object = &mut self.objects[index as usize];
        object.changed = object.changed.max(*clock);
        changes
    }

    /// Makes the object an instance with those of these values that are known, and else its frame's, all stamped `now`.
    #[inline(always)]
    pub fn create(&mut self, index: u32, frame: u32, (born, now): (u64, u64), columns: &[Column], values: &[Word]) {
        let layout = &self.schema.frames[frame as usize];
        let (frame_name, width) = (layout.name, layout.slots.len());
        let free = self.free_rows[frame as usize].pop().map(|row| row as usize);
        let row = self.slots.inherit(self.objects[frame_name as usize].row as usize, free, width, now);
        self.put(index, Object { frame, row: row as u32, born, changed: now });
        if !self.extras.is_empty() {
            self.inherit_extras(index, frame_name, now);
        }
        for (column, &value) in columns.iter().zip(values).filter(|(_, value)| value.is_known()) {
            let place = column.offset().map_or_else(|| self.make_place(index, *column), |offset| row + offset);
            self.slots.set(place, Slot { value, is_own: true }, now);
        }
    }

    #[cold]
    fn inherit_extras(&mut self, index: u32, frame_name: u32, now: u64) {
        self.release_extras(index);
        for (slot, from) in self.extras_of(frame_name).to_vec() {
            let (place, value) = (self.add_extra(index, slot), self.slots.value(from as usize));
            self.slots.set(place, Slot { value, is_own: false }, if value.is_known() { now } else { 0 });
        }
    }

    fn release_extras(&mut self, index: u32) {
        self.free_extras.extend(self.extras.remove(&index).into_iter().flatten().map(|extra| extra.1));
    }

    /// Empties an instance's slots, and returns how many it had.
    #[inline]
    pub fn destroy(&mut self, index: u32, now: u64) -> usize {
        let object = &mut self.objects[index as usize];
        (object.born, object.changed) = (GONE, GONE);
        let width = self.schema.frames[object.frame as usize].slots.len();
        self.slots.empty(object.row as usize, width, now);
        if !self.extras.is_empty() {
            self.extras.get(&index).into_iter().flatten().for_each(|extra| self.slots.empty(extra.1 as usize, 1, now));
        }
        width
    }

    /// Makes a destroyed instance a plain name again, and reuses its row.
    #[inline]
    pub fn release(&mut self, index: u32) {
        let object = self.get(index);
        if let Some(frame) = object.layout() {
            self.free_rows[frame as usize].push(object.row);
            if !self.extras.is_empty() {
                self.release_extras(index);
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
        marker.keep(self.slots.values());
        self.extras.values().flatten().for_each(|&(name, _)| marker.keep(&[Word::object(name)]));
    }
}
