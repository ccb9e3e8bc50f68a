//! Reads the members of any domain alike, for indexes and scans.

use std::ops::Range;

use super::rank::rank;
use super::{Column, Domain, Entry, Facts, GONE, Heap, IndexShape, Objects, Word, fold_key};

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
        match domain {
            Domain::Facts(table) => members.iter().for_each(|&row| self.facts[table as usize].expect(row)),
            _ => members.iter().for_each(|&object| self.objects.expect(object)),
        }
    }

    /// The age of the row or the object at a place, if it is a member.
    #[inline(always)]
    pub(super) fn age_at(self, domain: Domain, place: u32) -> Option<u64> {
        match domain {
            Domain::Instances(frame) if !self.objects.is_a(place, frame) => None,
            Domain::Owners if self.objects.get(place).layout().is_none() => None,
            _ => Some(self.age(domain, place)).filter(|&age| age != GONE),
        }
    }

    pub(super) fn places(self, domain: Domain) -> Range<u32> {
        match domain {
            Domain::Facts(table) => 0..self.facts[table as usize].capacity() as u32,
            _ => 0..self.objects.count() as u32,
        }
    }

    /// The members, in no useful order.
    pub(super) fn members(self, domain: Domain) -> impl Iterator<Item = u32> {
        self.places(domain).filter(move |&place| self.age_at(domain, place).is_some())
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
