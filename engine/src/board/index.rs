//! Indexes: the members of a frame or a predicate, grouped by some columns.

use slab::Slab;

use super::bucket::{Bucket, Place};
use super::rank::{Entry, VACANT};
use super::{Column, KeyTable, Word};

/// What an index, or a pattern, ranges over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    /// The instances of a frame and of those below it.
    Instances(u32),
    /// Whatever has a value in the slots: a step in a chain such as `C's drink's volume`.
    Owners,
    Facts(u32),
}

/// For facts, a column's slot is its position.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IndexShape {
    pub domain: Domain,
    pub keys: Vec<Column>,
    /// The column that inequalities test.
    pub ranked: Option<Column>,
    pub filters: Vec<Filter>,
}

/// Keeps out of an index the members that have this value in a column, or those that do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Filter {
    pub column: Column,
    pub value: Word,
    pub must_have: bool,
}

impl IndexShape {
    pub fn whole(domain: Domain) -> Self {
        Self { domain, keys: Vec::new(), ranked: None, filters: Vec::new() }
    }
}

/// The members that have one key. Most keys have one member, which then costs no bucket and no further cache miss.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    Empty,
    Lone(u32),
    Bucket(u32),
}

/// Marks a number in the table of keys as a bucket's, rather than a lone member's.
const BUCKET: u32 = 1 << 31;
/// The bucket in a lone member's place, which holds the high half of its key.
const LONE: u32 = VACANT - 1;

/// Keys are hashes, so a group may hold strangers: an index narrows a search, and the tests still decide.
#[derive(Clone, Debug)]
pub struct Index {
    pub shape: IndexShape,
    /// The changes that can move a member.
    pub mask: u64,
    /// The changes that some watcher of a group has cared about.
    pub watched: u64,
    /// Some watcher has cared whether a group is empty.
    pub is_counted: bool,
    /// The changes that it has been kept up with since a search last used it, and how many of them it may stand.
    pub idle: usize,
    pub patience: usize,
    /// It is empty and out of date, until a search wants it again.
    pub is_retired: bool,
    pub buckets: Slab<Bucket>,
    by_key: KeyTable<u64>,
    places: Vec<Place>,
}

/// A key that a member has come under or left, and whether it is, or was, alone there.
pub type Standing = Option<(u64, bool)>;

impl Index {
    pub fn new(shape: IndexShape) -> Self {
        let filtered = shape.filters.iter().map(|filter| &filter.column);
        let mask = shape
            .keys
            .iter()
            .chain(&shape.ranked)
            .chain(filtered)
            .fold(super::EXISTENCE, |mask, column| mask | column.bit());
        Self {
            shape,
            mask,
            watched: 0,
            is_counted: false,
            idle: 0,
            patience: 0,
            is_retired: false,
            buckets: Slab::new(),
            by_key: KeyTable::default(),
            places: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn find(&self, key: u64) -> Group {
        match self.by_key.find(key, |_| true) {
            None => Group::Empty,
            Some(member @ ..BUCKET) => Group::Lone(member),
            Some(bucket) => Group::Bucket(bucket - BUCKET),
        }
    }

    #[inline(always)]
    pub fn size(&self, group: Group) -> usize {
        match group {
            Group::Empty => 0,
            Group::Lone(_) => 1,
            Group::Bucket(bucket) => self.buckets[bucket as usize].len(),
        }
    }

    /// In no useful order.
    #[inline(always)]
    pub fn members(&self, group: Group) -> impl DoubleEndedIterator<Item = u32> {
        let (lone, bucket) = match group {
            Group::Empty => (None, None),
            Group::Lone(member) => (Some(member), None),
            Group::Bucket(bucket) => (None, Some(&self.buckets[bucket as usize])),
        };
        lone.into_iter().chain(bucket.into_iter().flat_map(Bucket::members))
    }

    #[inline(always)]
    pub fn open(&mut self, bucket: usize) {
        self.buckets[bucket].open(&mut self.places);
    }

    #[inline(always)]
    fn place(&self, member: u32) -> Option<Place> {
        self.places.get(member as usize).copied().filter(|place| place.bucket != VACANT)
    }

    #[inline(always)]
    pub fn standing(&self, member: u32) -> Standing {
        match self.place(member)? {
            Place { bucket: LONE, at } => Some((self.by_key.tag(u64::from(at) << 32, member)?, true)),
            Place { bucket, .. } => self.buckets.get(bucket as usize).map(|bucket| (bucket.key, bucket.len() == 1)),
        }
    }

    /// Files a member under a key, wherever it was before.
    #[inline(always)]
    pub fn put(&mut self, key: u64, member: u32, entry_of: impl Fn(&IndexShape, u32) -> Entry) {
        if let Some(place) = self.place(member) {
            let stays = match self.buckets.get_mut(place.bucket as usize) {
                Some(bucket) => bucket.key == key && bucket.update(place.at, entry_of(&self.shape, member)),
                None => place.at == (key >> 32) as u32 && self.find(key) == Group::Lone(member),
            };
            if stays {
                return;
            }
            self.remove(member);
        } else if member as usize >= self.places.len() {
            self.places.resize(member as usize + 64, Place { bucket: VACANT, at: 0 });
        }
        let bucket = match self.find(key) {
            Group::Empty => {
                self.by_key.insert(key, member);
                self.places[member as usize] = Place { bucket: LONE, at: (key >> 32) as u32 };
                return;
            }
            Group::Lone(other) => self.found_bucket(key, entry_of(&self.shape, other)),
            Group::Bucket(bucket) => bucket,
        };
        let at = self.buckets[bucket as usize].push(entry_of(&self.shape, member));
        self.places[member as usize] = Place { bucket, at };
    }

    #[inline(never)]
    fn found_bucket(&mut self, key: u64, first: Entry) -> u32 {
        let bucket = self.buckets.vacant_key() as u32;
        let at = self.buckets.vacant_entry().insert(Bucket::new(key)).push(first);
        self.by_key.replace(key, first.member, BUCKET + bucket);
        self.places[first.member as usize] = Place { bucket, at };
        bucket
    }

    #[inline]
    pub fn remove(&mut self, member: u32) {
        let Some(place) = self.place(member) else { return };
        self.places[member as usize].bucket = VACANT;
        match self.buckets.get_mut(place.bucket as usize) {
            None => self.by_key.remove(u64::from(place.at) << 32, member),
            Some(bucket) if bucket.len() > 1 => bucket.vacate(place.at, &mut self.places),
            Some(bucket) => {
                self.by_key.remove(bucket.key, BUCKET + place.bucket);
                self.buckets.remove(place.bucket as usize);
            }
        }
    }
}
