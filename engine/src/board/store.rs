//! Reads the members of any domain alike, for indexes and scans.

use std::ops::Range;

use super::rank::rank;
use super::{Band, Column, Domain, Entry, Facts, Filter, GONE, Heap, IndexShape, Objects, Word, fold_key};

/// The blackboard without its indexes, so that one of those can be changed by what this says.
#[derive(Clone, Copy)]
pub struct Store<'b> {
    pub(super) heap: &'b Heap,
    pub(super) objects: &'b Objects,
    pub(super) facts: &'b [Facts],
}

impl Store<'_> {
    /// When a member of a domain was born.
    #[inline(always)]
    pub fn age(self, domain: Domain, member: u32) -> u64 {
        match domain {
            Domain::Facts(table) => self.facts[table as usize].born(member),
            Domain::Instances(_) | Domain::Owners => self.objects.get(member).born,
        }
    }

    #[inline(always)]
    pub fn column(self, domain: Domain, member: u32, column: Column) -> Word {
        let whole = match domain {
            Domain::Facts(table) => self.facts[table as usize].tuple(member)[column.slot as usize],
            Domain::Instances(_) | Domain::Owners => self.objects.read(Word::object(member), column),
        };
        self.part(whole, column)
    }

    #[inline(always)]
    fn part(self, whole: Word, column: Column) -> Word {
        if column.part == 0 { whole } else { self.heap.item(whole, usize::from(column.part) - 1) }
    }

    #[inline(always)]
    pub fn fact_key(self, tuple: &[Word], columns: &[Column]) -> u64 {
        let mut key = 0;
        for &column in columns {
            key = fold_key(key, self.heap.key(self.part(tuple[column.slot as usize], column)));
        }
        key
    }

    #[inline(always)]
    pub fn object_key(self, object: u32, columns: &[Column]) -> u64 {
        let mut key = 0;
        for &column in columns {
            key = fold_key(key, self.heap.key(self.column(Domain::Owners, object, column)));
        }
        key
    }

    /// Brings members into the cache. The misses overlap, where one at a time they add up.
    #[inline(never)]
    pub fn warm(self, domain: Domain, members: impl Iterator<Item = u32>) {
        std::hint::black_box(match domain {
            Domain::Facts(table) => members.fold(0, |sum, row| sum ^ self.facts[table as usize].born(row)),
            _ => members.fold(0, |sum, object| sum ^ self.objects.glance(object)),
        });
    }

    /// The age of the row or the object at a place, if it is a member.
    #[inline(always)]
    fn age_at(self, domain: Domain, place: u32) -> Option<u64> {
        match domain {
            Domain::Instances(frame) if !self.objects.is_a(place, frame) => None,
            Domain::Owners if self.objects.get(place).layout().is_none() => None,
            _ => Some(self.age(domain, place)).filter(|&age| age != GONE),
        }
    }

    fn places(self, domain: Domain) -> Range<u32> {
        match domain {
            Domain::Facts(table) => 0..self.facts[table as usize].capacity() as u32,
            _ => 0..self.objects.count() as u32,
        }
    }

    /// The members, in no useful order.
    pub(super) fn members(self, domain: Domain) -> impl Iterator<Item = u32> {
        self.places(domain).filter(move |&place| self.age_at(domain, place).is_some())
    }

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

    /// Takes places from one end, up to the first whose member an index would have under the key and in the band.
    #[inline(never)]
    pub fn next_in(
        self,
        shape: &IndexShape,
        (key, band): (u64, Band),
        places: &mut Range<u32>,
        from_end: bool,
    ) -> Option<Entry> {
        let (keys, ranked) = (&shape.keys[..], shape.ranked);
        let place = match shape.domain {
            Domain::Facts(table) => {
                let facts = &self.facts[table as usize];
                take_until(
                    places,
                    from_end,
                    #[inline(always)]
                    |row| {
                        let (born, tuple) = facts.row(row);
                        self.fact_key(tuple, keys) == key
                            && ranked.is_none_or(|column| band.admits(rank(self.heap, tuple[column.slot as usize])))
                            && born != GONE
                    },
                )
            }
            domain => take_until(
                places,
                from_end,
                #[inline(always)]
                |object| {
                    self.age_at(domain, object).is_some()
                        && self.object_key(object, keys) == key
                        && ranked.is_none_or(|column| band.admits(rank(self.heap, self.column(domain, object, column))))
                },
            ),
        }?;
        Some(Entry { rank: 0, age: self.age(shape.domain, place), member: place })
    }

    #[inline(never)]
    fn passes(self, domain: Domain, member: u32, filters: &[Filter]) -> bool {
        filters.iter().all(|it| self.heap.equal(self.column(domain, member, it.column), it.value) == it.must_have)
    }

    /// The key that an index has a member under, unless it has no place there.
    #[inline(always)]
    pub(super) fn key_to_file(self, IndexShape { domain, keys, filters, .. }: &IndexShape, member: u32) -> Option<u64> {
        if !filters.is_empty() && !self.passes(*domain, member, filters) {
            return None;
        }
        if let Domain::Facts(table) = *domain {
            let (born, tuple) = self.facts[table as usize].row(member);
            return (born != GONE).then(|| self.fact_key(tuple, keys));
        }
        let is_known = |&column: &Column| self.column(Domain::Owners, member, column).is_known();
        let belongs = self.objects.get(member).born != GONE && (*domain != Domain::Owners || keys.iter().all(is_known));
        belongs.then(|| self.object_key(member, keys))
    }

    #[inline(always)]
    pub(super) fn entry(self, &IndexShape { domain, ranked, .. }: &IndexShape, member: u32) -> Entry {
        let rank = ranked.map_or(0, |column| rank(self.heap, self.column(domain, member, column)));
        Entry { rank, age: self.age(domain, member), member }
    }
}

#[inline(always)]
fn take_until(places: &mut Range<u32>, from_end: bool, is_it: impl Fn(u32) -> bool) -> Option<u32> {
    let mut left = places.clone();
    let found = loop {
        match if from_end { left.next_back() } else { left.next() } {
            Some(place) if !is_it(place) => {}
            found => break found,
        }
    };
    *places = left;
    found
}
