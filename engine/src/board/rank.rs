//! Ranks: the order that an index keeps of the column which inequalities test.

use super::{Heap, Word};

/// The rank of a value that no inequality holds of.
pub const UNRANKED: i64 = i64::MIN;
/// The rank of a value that is no number. Every range includes it, so that the test itself decides, or objects.
pub const NO_NUMBER: i64 = i64::MAX;
/// The member of an entry that has left.
pub const VACANT: u32 = u32::MAX;

/// A number's place in a ranked index. Numbers beyond 2^53 may share one.
#[inline(always)]
pub fn rank(heap: &Heap, word: Word) -> i64 {
    match heap.number(word) {
        Some(number) => number.nearest_rank(),
        None if word == Word::UNKNOWN || word == Word::NOTHING => UNRANKED,
        None => NO_NUMBER,
    }
}

/// The ranks that some inequalities leave possible, both ends included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    pub low: i64,
    pub high: i64,
}

impl Band {
    pub const ALL: Self = Self { low: i64::MIN, high: i64::MAX };

    /// Leaves out what is below the bound, or above it.
    pub fn narrow(&mut self, heap: &Heap, bound: Word, is_lower: bool, strict: bool) {
        let exact = heap.number(bound).is_some_and(|number| number.to_f64().abs() < 9e15);
        let step = i64::from(strict && exact);
        match rank(heap, bound) {
            NO_NUMBER => {}
            UNRANKED => self.low = NO_NUMBER,
            rank if is_lower => self.low = self.low.max(rank + step),
            rank => (self.low, self.high) = (self.low.max(UNRANKED + 1), self.high.min(rank - step)),
        }
    }

    #[inline]
    pub fn admits(self, rank: i64) -> bool {
        (self.low <= rank) & (rank <= self.high) | (rank == NO_NUMBER)
    }
}

/// A member of a bucket.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub rank: i64,
    pub age: u64,
    pub member: u32,
}

impl Entry {
    /// Whether it has a member, which the band admits. It takes no branch, as the answer is hard to foresee.
    #[inline(always)]
    pub fn is_within(&self, band: Band) -> bool {
        (self.member != VACANT) & band.admits(self.rank)
    }
}
