//! Goes through a whole domain, for a search that has no index.

use std::ops::Range;

use super::rank::rank;
use super::store::Store;
use super::{Band, Domain, GONE, Word};

/// What a scan looks for, and how far it has come.
pub struct Sieve {
    pub domain: Domain,
    /// A plain value that members must have at an offset, which rules out most at a glance.
    pub telltale: Option<(Word, usize)>,
    /// The band that they must be in at an offset.
    pub band: Option<(Band, usize)>,
    pub newest_first: bool,
    /// The places that have not been glanced at.
    pub places: Range<u32>,
    /// The first place of the last glance, and a bit for each there that is still to be listed.
    pub block: (u32, u64),
}

impl Sieve {
    pub fn is_spent(&self) -> bool {
        self.places.is_empty() && self.block.1 == 0
    }
}

impl Store<'_> {
    /// The places that a scan has to go through. Only a domain that is in order can be started from an age.
    pub fn places_from(self, domain: Domain, from: Option<u64>, newest_first: bool) -> Range<u32> {
        let all = self.places(domain);
        let Some(boundary) = from.map(|age| age + u64::from(newest_first)) else { return all };
        let (mut low, mut high) = (0, all.end);
        while low < high {
            let middle = low.midpoint(high);
            match (middle..high).find_map(|place| Some((place, self.age_at(domain, place)?))) {
                Some((place, age)) if age < boundary => low = place + 1,
                _ => high = middle,
            }
        }
        if newest_first { 0..low } else { low..all.end }
    }

    /// Takes places, and lists the members there that may pass, until the list is full.
    #[inline(never)]
    pub fn sift(self, sieve: &mut Sieve, members: &mut [u32]) -> usize {
        let (mut count, (mut start, mut hits)) = (0, sieve.block);
        while count < members.len() {
            if hits != 0 {
                let bit = if sieve.newest_first { hits.ilog2() } else { hits.trailing_zeros() };
                (members[count], hits) = (start + bit, hits ^ 1 << bit);
                count += usize::from(self.passes(sieve, start + bit));
                continue;
            }
            let Range { start: first, end } = sieve.places;
            let size = (end - first).min(u64::BITS);
            if size == 0 {
                break;
            }
            (start, sieve.places) =
                if sieve.newest_first { (end - size, first..end - size) } else { (first, first + size..end) };
            hits = self.glance(sieve, start as usize..(start + size) as usize);
        }
        sieve.block = (start, hits);
        count
    }

    #[inline(always)]
    fn passes(self, sieve: &Sieve, place: u32) -> bool {
        let is_in_band =
            |row: &[Word]| sieve.band.is_none_or(|(band, offset)| band.admits(rank(self.heap, row[offset])));
        match sieve.domain {
            Domain::Facts(table) => {
                let (born, tuple) = self.facts[table as usize].row(place);
                born != GONE && is_in_band(tuple)
            }
            Domain::Instances(frame) => {
                self.objects.is_a(place, frame) && is_in_band(self.objects.row(self.objects.get(place)))
            }
            Domain::Owners => false,
        }
    }

    /// A bit for each of up to 64 places that may have the telltale.
    #[inline(never)]
    fn glance(self, sieve: &Sieve, places: Range<usize>) -> u64 {
        match (sieve.telltale, sieve.domain) {
            (None, _) => u64::MAX >> (64 - places.len()),
            (Some((wanted, offset)), Domain::Facts(table)) => {
                hits(self.facts[table as usize].column(places, offset), wanted)
            }
            (Some((wanted, offset)), _) => hits(self.objects.column(places, offset), wanted),
        }
    }
}

/// A bit for each value that may equal a plain one. Which those are is hard to foresee, so it takes no branch.
#[inline(always)]
fn hits(values: impl ExactSizeIterator<Item = Word>, wanted: Word) -> u64 {
    let unused = 64 - values.len();
    let last_lowest = match wanted.is_small() {
        true => values.fold(0, |hits, value| 2 * hits + u64::from((value == wanted) | !value.is_plain())),
        false => values.fold(0, |hits, value| 2 * hits + u64::from(value == wanted)),
    };
    last_lowest.reverse_bits() >> unused
}
