//! Reads the members of any domain alike, for indexes and scans.

use std::ops::Range;

use super::rank::rank;
use super::{Band, Column, Domain, Entry, Facts, GONE, Heap, IndexShape, Objects, Word, fold_key};

/// The blackboard without its indexes, so that one of those can be changed by what this says.
#[derive(Clone, Copy)]
pub struct Store<'b> {
    pub(super) heap: &'b Heap,
    pub(super) objects: &'b Objects,
    pub(super) facts: &'b [Facts],
}

/// An instance, an owner or a fact, found once for all of its columns.
#[derive(Clone, Copy)]
pub struct Member<'b> {
    pub age: u64,
    row: &'b [Word],
    pub number: u32,
    is_fact: bool,
}

impl<'b> Store<'b> {
    /// When a member of a domain was born.
    #[inline(always)]
    pub fn age(self, domain: Domain, member: u32) -> u64 {
        match domain {
            Domain::Facts(table) => self.facts[table as usize].born(member),
            Domain::Instances(_) | Domain::Owners => self.objects.get(member).born,
        }
    }

    #[inline(always)]
    pub fn member(self, domain: Domain, number: u32) -> Member<'b> {
        let (age, row) = match domain {
            Domain::Facts(table) => self.facts[table as usize].row(number),
            Domain::Instances(_) | Domain::Owners => {
                let object = self.objects.get(number);
                (object.born, self.objects.row(object))
            }
        };
        Member { age, row, number, is_fact: matches!(domain, Domain::Facts(_)) }
    }

    #[inline(always)]
    pub fn column(self, member: Member, column: &Column) -> Word {
        member.row.get(column.place_in(0)).copied().unwrap_or_else(|| match member.is_fact {
            true => self.heap.item(member.row[column.slot as usize], column.part),
            false => self.heap.item(self.objects.read_by_name(Word::object(member.number), column.slot), column.part),
        })
    }

    #[inline(always)]
    pub fn key(self, member: Member, columns: &[Column]) -> u64 {
        let mut key = 0;
        for column in columns {
            key = fold_key(key, self.heap.key(self.column(member, column)));
        }
        key
    }

    #[inline(never)]
    pub(super) fn warm(self, domain: Domain, members: &[u32]) {
        std::hint::black_box(match domain {
            Domain::Facts(table) => members.iter().fold(0, |sum, &row| sum ^ self.facts[table as usize].born(row)),
            _ => members.iter().fold(0, |sum, &object| sum ^ self.objects.glance(object)),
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

    /// Takes places from one end, to list the members that an index would have under the key and in the band.
    #[inline(never)]
    pub fn take(
        self,
        shape: &IndexShape,
        (key, band): (u64, Band),
        (places, from_end): (&mut Range<u32>, bool),
        members: &mut [u32],
    ) -> usize {
        let IndexShape { domain, ref keys, ref ranked, .. } = *shape;
        let fits = |member: Member| {
            self.key(member, keys) == key
                && ranked.as_ref().is_none_or(|column| band.admits(rank(self.heap, self.column(member, column))))
                && member.age != GONE
        };
        let takes_all = keys.is_empty() && ranked.is_none();
        match domain {
            _ if takes_all => take_those(
                places,
                from_end,
                members,
                #[inline(always)]
                |place| self.age_at(domain, place).is_some(),
            ),
            Domain::Facts(table) => take_those(
                places,
                from_end,
                members,
                #[inline(always)]
                |row| fits(self.member(Domain::Facts(table), row)),
            ),
            _ => take_those(
                places,
                from_end,
                members,
                #[inline(always)]
                |object| self.age_at(domain, object).is_some() && fits(self.member(Domain::Owners, object)),
            ),
        }
    }

    #[inline(never)]
    fn is_let_in(self, IndexShape { domain, keys, filters, .. }: &IndexShape, number: u32) -> bool {
        let member = self.member(*domain, number);
        filters.iter().all(|it| self.heap.equal(self.column(member, &it.column), it.value) == it.must_have)
            && (*domain != Domain::Owners || keys.iter().all(|column| self.column(member, column).is_known()))
    }

    /// The key that an index has a member under, unless it has no place there.
    #[inline(always)]
    pub(super) fn key_to_file(self, shape: &IndexShape, member: Member) -> Option<u64> {
        let takes_all = shape.filters.is_empty() && shape.domain != Domain::Owners;
        let belongs = member.age != GONE && (takes_all || self.is_let_in(shape, member.number));
        belongs.then(
            #[inline(always)]
            || self.key(member, &shape.keys),
        )
    }

    #[inline(always)]
    pub(super) fn entry(self, shape: &IndexShape, member: Member) -> Entry {
        let rank = match &shape.ranked {
            Some(column) => rank(self.heap, self.column(member, column)),
            None => 0,
        };
        Entry { rank, age: member.age, member: member.number }
    }
}

#[inline(always)]
fn take_those(places: &mut Range<u32>, from_end: bool, taken: &mut [u32], is_it: impl Fn(u32) -> bool) -> usize {
    let (mut left, mut count) = (places.clone(), 0);
    while count < taken.len()
        && let Some(place) = if from_end { left.next_back() } else { left.next() }
    {
        if is_it(place) {
            taken[count] = place;
            count += 1;
        }
    }
    *places = left;
    count
}
