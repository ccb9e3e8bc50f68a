//! The places that hold slots' values, and when each last changed.

use super::{Heap, Word, unrolled};

/// A copy of what a place holds.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub value: Word,
    /// It is not inherited. Inherited values are copied down, so that a read never searches.
    pub is_own: bool,
}

/// Values stand apart from stamps, which are seldom read, so that twice as many fit in the cache.
#[derive(Clone, Debug, Default)]
pub struct Slots {
    values: Vec<Word>,
    /// Twice the time of the last change, and one more for a value that is the owner's own.
    stamps: Vec<u64>,
    /// How many places have been given out.
    used: usize,
}

impl Slots {
    pub fn values(&self) -> &[Word] {
        &self.values
    }

    #[inline(always)]
    pub fn value(&self, place: usize) -> Word {
        self.values[place]
    }

    #[inline(always)]
    pub fn stamp(&self, place: usize) -> u64 {
        self.stamps[place] >> 1
    }

    pub fn slot(&self, place: usize) -> Slot {
        Slot { value: self.values[place], is_own: self.stamps[place] & 1 == 1 }
    }

    /// Adds places without values, and returns the first.
    #[inline(always)]
    pub fn add(&mut self, count: usize) -> usize {
        let first = self.used;
        self.used += count;
        if self.used > self.values.len() {
            self.make_room();
        }
        first
    }

    /// Many places at a time cost less each.
    #[cold]
    fn make_room(&mut self) {
        let room = self.used + (self.used / 2).min(256);
        self.values.resize(room, Word::UNKNOWN);
        self.stamps.resize(room, 0);
    }

    #[inline(always)]
    pub fn set(&mut self, place: usize, Slot { value, is_own }: Slot, stamp: u64) {
        (self.values[place], self.stamps[place]) = (value, stamp << 1 | u64::from(is_own));
    }

    #[inline(always)]
    pub fn set_own(&mut self, place: usize, is_own: bool) {
        self.stamps[place] = self.stamps[place] & !1 | u64::from(is_own);
    }

    /// Takes a value. If it is another than before, that is a change, which gets the clock's next stamp.
    #[inline(always)]
    pub fn put(&mut self, place: usize, slot: Slot, heap: &Heap, clock: &mut u64) -> bool {
        if heap.equal(self.values[place], slot.value) {
            self.set_own(place, slot.is_own);
            return false;
        }
        *clock += 1;
        self.set(place, slot, *clock);
        true
    }

    /// Gives a run of places, which is added unless one is `free`, the values of an earlier one, as inherited `now`.
    #[inline(always)]
    pub fn inherit(&mut self, from: usize, free: Option<usize>, count: usize, now: u64) -> usize {
        let to = free.unwrap_or_else(|| self.add(count));
        let (earlier, values) = self.values.split_at_mut(to);
        let stamps = &mut self.stamps[to..];
        unrolled(
            count,
            #[inline(always)]
            |count| {
                let given = &earlier[from..][..count];
                values[..count].copy_from_slice(given);
                for (stamp, given) in stamps[..count].iter_mut().zip(given) {
                    *stamp = if given.is_known() { now << 1 } else { 0 };
                }
            },
        );
        to
    }

    /// Takes the values out of a run of places.
    #[inline(always)]
    pub fn empty(&mut self, first: usize, count: usize, now: u64) {
        for place in first..first + count {
            if std::mem::replace(&mut self.values[place], Word::UNKNOWN).is_known() {
                self.stamps[place] = now << 1;
            }
        }
    }
}
