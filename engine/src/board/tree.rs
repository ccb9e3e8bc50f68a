//! What a large bucket keeps to find the entries in a band: a few of them by rank, and many in order of age.

use std::collections::BTreeSet;
use std::ops::Range;

use super::rank::{Band, Entry, NO_NUMBER, UNRANKED, VACANT};

/// A block has 32 entries, or 32 blocks of the level below.
const BITS: usize = 5;
const LEVELS: usize = 3;

/// No rank in a block is outside these. A change only widens them, and a walk that they mislead narrows them again.
#[derive(Clone, Copy, Debug)]
struct Span {
    least: i64,
    greatest: i64,
}

impl Span {
    const EMPTY: Self = Self { least: i64::MAX, greatest: i64::MIN };

    fn of(entry: &Entry) -> Self {
        let is_ranked = entry.member != VACANT && entry.rank != UNRANKED;
        if is_ranked { Self { least: entry.rank, greatest: entry.rank } } else { Self::EMPTY }
    }

    fn join(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), greatest: self.greatest.max(other.greatest) }
    }

    fn meets(self, band: Band) -> bool {
        self.least <= band.high && band.low <= self.greatest || self.greatest == NO_NUMBER
    }
}

#[derive(Clone, Debug)]
pub struct Tree {
    by_rank: BTreeSet<Entry>,
    /// By level and block.
    spans: [Vec<Span>; LEVELS],
}

fn block(place: usize, level: usize) -> usize {
    place >> (BITS * (level + 1))
}

impl Tree {
    pub(super) fn new(entries: &[Entry]) -> Self {
        let by_rank = entries.iter().filter(|entry| entry.member != VACANT).copied().collect();
        let mut tree = Self { by_rank, spans: Default::default() };
        tree.cover(0, entries);
        tree
    }

    /// Notes that the entry at a place has come, gone or changed its rank.
    pub(super) fn replace(&mut self, place: usize, old: Option<Entry>, new: Option<Entry>) {
        old.map(|old| self.by_rank.remove(&old));
        self.by_rank.extend(new);
        self.cover(place, new.as_slice());
    }

    /// Notes that these entries now stand at the places from `first` on.
    pub(super) fn cover(&mut self, first: usize, entries: &[Entry]) {
        for (level, spans) in self.spans.iter_mut().enumerate() {
            spans.resize(spans.len().max(block(first + entries.len(), level) + 1), Span::EMPTY);
            for (place, entry) in (first..).zip(entries) {
                spans[block(place, level)] = spans[block(place, level)].join(Span::of(entry));
            }
        }
    }

    /// The entries of the band, from the end nearest its bound, beyond `after`.
    pub fn ranked(&self, band: Band, after: Option<Entry>) -> impl Iterator<Item = Entry> {
        let tree = &self.by_rank;
        let first_of = |rank| Entry { rank, age: 0, member: 0 };
        let (mut low, mut high) = (first_of(band.low), first_of(band.high.saturating_add(1)));
        let mut others = first_of(NO_NUMBER);
        let descending = band.low <= UNRANKED + 1;
        match after {
            Some(entry) if entry.rank == NO_NUMBER => {
                (high, others) = (low, Entry { member: entry.member + 1, ..entry })
            }
            Some(entry) if descending => high = entry,
            Some(entry) => low = Entry { member: entry.member + 1, ..entry },
            None => {}
        }
        let mut numbers = tree.range(low..high.max(low));
        let others =
            tree.last().filter(|last| last.rank == NO_NUMBER).into_iter().flat_map(move |_| tree.range(others..));
        std::iter::from_fn(move || if descending { numbers.next_back() } else { numbers.next() }).chain(others).copied()
    }

    /// Takes places from one end of a range until the band admits one, for at most so many steps. Returns their number.
    pub(super) fn leap(
        &mut self,
        entries: &[Entry],
        left: &mut Range<usize>,
        band: Band,
        from_end: bool,
        most: usize,
    ) -> usize {
        for step in 0..most {
            let Some(place) = (if from_end { left.clone().next_back() } else { left.clone().next() }) else {
                return step;
            };
            let empty = (0..LEVELS).take_while(|&level| !self.spans[level][block(place, level)].meets(band)).count();
            if empty == 0 && Span::of(&entries[place]).meets(band) {
                return step;
            }
            let (start, width) = (place >> (BITS * empty) << (BITS * empty), 1 << (BITS * empty));
            let boundary = if from_end { start } else { start + width };
            *left = if from_end { left.start..boundary.max(left.start) } else { boundary.min(left.end)..left.end };
            for level in (empty..LEVELS).take_while(|level| boundary.trailing_zeros() as usize >= BITS * (level + 1)) {
                self.narrow(entries, block(place, level), level);
            }
        }
        most
    }

    fn narrow(&mut self, entries: &[Entry], block: usize, level: usize) {
        let (first, count) = (block << BITS, 1 << BITS);
        self.spans[level][block] = match level.checked_sub(1) {
            None => entries.iter().skip(first).take(count).map(Span::of).fold(Span::EMPTY, Span::join),
            Some(below) => self.spans[below].iter().skip(first).take(count).copied().fold(Span::EMPTY, Span::join),
        };
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{Band, Entry, Tree, VACANT};

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_leap_lands_where_a_scan_does(changes in prop::collection::vec((0..3000_usize, 0..4000_i64, any::<bool>()), 200)) {
            let mut entries: Vec<_> = (0..3000).map(|place| Entry { rank: place.into(), age: place.into(), member: place }).collect();
            let mut tree = Tree::new(&entries);
            for (place, rank, from_end) in changes {
                let old = entries[place];
                entries[place] = Entry { rank, member: if rank % 3 == 0 { VACANT } else { place as u32 }, ..old };
                tree.replace(place, Some(old), Some(entries[place]).filter(|new| new.member != VACANT));

                let (band, mut left) = (Band { low: rank / 2 + 1500, high: rank + 1500 }, place / 3..3000 - place / 5);
                let end = |places: &mut dyn DoubleEndedIterator<Item = usize>| if from_end { places.next_back() } else { places.next() };
                let expected = end(&mut left.clone().filter(|&at| entries[at].member != VACANT && band.admits(entries[at].rank)));
                tree.leap(&entries, &mut left, band, from_end, usize::MAX);
                prop_assert_eq!(end(&mut left), expected);
            }
        }
    }
}
