//! Reads the members of any domain alike, for indexes.

use super::{Column, Domain, Entry, Facts, GONE, Heap, IndexShape, Objects, Word, bucket, fold_key};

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
        match domain {
            Domain::Facts(table) => self.facts[table as usize].tuple(member)[column.slot as usize],
            Domain::Instances(_) | Domain::Owners => self.objects.read(Word::object(member), column).value,
        }
    }

    #[inline(always)]
    pub fn fact_key(self, tuple: &[Word], columns: &[Column]) -> u64 {
        let mut key = 0;
        for column in columns {
            key = fold_key(key, self.heap.key(tuple[column.slot as usize]));
        }
        key
    }

    #[inline(always)]
    pub fn object_key(self, object: u32, columns: &[Column]) -> u64 {
        let mut key = 0;
        for &column in columns {
            key = fold_key(key, self.heap.key(self.objects.read(Word::object(object), column).value));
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

    /// The key that an index has a member under, unless it has no place there.
    #[inline(always)]
    pub(super) fn key_to_file(self, IndexShape { domain, keys, .. }: &IndexShape, member: u32) -> Option<u64> {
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
        let rank = ranked.map_or(0, |column| bucket::rank(self.heap, self.column(domain, member, column)));
        Entry { rank, age: self.age(domain, member), member }
    }
}
