//! Indexes: the members of a frame or a predicate, grouped by some columns.

use slab::Slab;

use super::bucket::{Bucket, Place};
use super::rank::VACANT;
use super::store::{Member, Store};
use super::upkeep::Upkeep;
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

impl Domain {
    /// A member as the value of a register.
    #[inline(always)]
    pub fn element(self, member: u32) -> Word {
        if let Self::Facts(_) = self { Word::small(member.into()) } else { Word::object(member) }
    }
}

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
    pub upkeep: Upkeep,
    /// It is empty and out of date, until a search wants it again.
    pub is_retired: bool,
    pub buckets: Slab<Bucket>,
    by_key: KeyTable<u64>,
    places: Vec<Place>,
}

/// A key that a member is or was under, and whether it is, or was, alone there.
pub type Standing = Option<(u64, bool)>;

/// Where filing has taken a member from and to.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub from: Standing,
    pub to: Standing,
}

impl Move {
    /// Whether it has taken the last member from a key, or given one its first.
    #[inline(always)]
    pub(super) fn changes_occupancy(&self) -> bool {
        matches!(self.from, Some((_, true))) || matches!(self.to, Some((_, true)))
    }
}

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
            upkeep: Upkeep::default(),
            is_retired: false,
            buckets: Slab::new(),
            by_key: KeyTable::default(),
            places: Vec::new(),
        }
    }

    /// Empties it, to be built again or retired.
    pub(super) fn reset(&mut self, retires: bool) {
        *self = Self { upkeep: self.upkeep, is_retired: retires, ..Self::new(self.shape.clone()) };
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

    #[inline(never)]
    pub fn standing(&self, member: u32) -> Standing {
        match self.place(member)? {
            Place { bucket: LONE, at } => Some((self.by_key.tag(u64::from(at) << 32, member)?, true)),
            Place { bucket, .. } => self.buckets.get(bucket as usize).map(|bucket| (bucket.key, bucket.len() == 1)),
        }
    }

    #[inline(always)]
    pub(super) fn is_heard(&self) -> bool {
        self.watched != 0 || self.is_counted
    }

    #[inline(never)]
    pub(super) fn fill(&mut self, store: Store, members: &[u32]) {
        members.iter().for_each(|&number| _ = self.file(&store, &store.member(self.shape.domain, number)));
    }

    /// Files a member as the store now has it, wherever it was before.
    #[inline(always)]
    pub(super) fn file(&mut self, store: &Store, member: &Member) -> Move {
        let Some(key) = store.key_to_file(&self.shape, *member) else {
            return Move { from: self.remove(member.number), to: None };
        };
        let from = match self.place(member.number) {
            None => None,
            Some(place) if self.stays(store, member, place, key) => {
                return Move { from: Some((key, false)), to: Some((key, false)) };
            }
            Some(_) => self.remove(member.number),
        };
        let place = match self.by_key.find_or_insert(key, member.number, |_| true) {
            None => Place { bucket: LONE, at: (key >> 32) as u32 },
            Some(other) => self.join(store, member, key, other),
        };
        *self.place_mut(member.number) = place;
        Move { from, to: Some((key, place.bucket == LONE)) }
    }

    /// Adds a member to what the table has under its key: a bucket, or a lone member.
    #[inline(never)]
    fn join(&mut self, store: &Store, member: &Member, key: u64, other: u32) -> Place {
        let bucket = other.checked_sub(BUCKET).unwrap_or_else(|| self.found_bucket(*store, key, other));
        Place { bucket, at: self.buckets[bucket as usize].push(store.entry(&self.shape, *member)) }
    }

    /// Whether a member belongs where it is, in which case its rank is brought up to date.
    #[inline(never)]
    fn stays(&mut self, store: &Store, &member: &Member, place: Place, key: u64) -> bool {
        match self.buckets.get_mut(place.bucket as usize) {
            Some(bucket) => bucket.key == key && bucket.update(place.at, store.entry(&self.shape, member)),
            None => place.at == (key >> 32) as u32 && self.find(key) == Group::Lone(member.number),
        }
    }

    #[inline(always)]
    fn place_mut(&mut self, member: u32) -> &mut Place {
        if member as usize >= self.places.len() {
            self.make_room(member);
        }
        &mut self.places[member as usize]
    }

    #[cold]
    fn make_room(&mut self, member: u32) {
        self.places.resize(member as usize + 64, Place { bucket: VACANT, at: 0 });
    }

    #[inline(never)]
    fn found_bucket(&mut self, store: Store, key: u64, first: u32) -> u32 {
        let bucket = self.buckets.vacant_key() as u32;
        let entry = store.entry(&self.shape, store.member(self.shape.domain, first));
        let at = self.buckets.vacant_entry().insert(Bucket::new(key)).push(entry);
        self.by_key.replace(key, first, BUCKET + bucket);
        self.places[first as usize] = Place { bucket, at };
        bucket
    }

    #[inline(never)]
    fn remove(&mut self, member: u32) -> Standing {
        let place = self.place(member)?;
        self.places[member as usize].bucket = VACANT;
        let (key, number) = match self.buckets.get_mut(place.bucket as usize) {
            None => (u64::from(place.at) << 32, member),
            Some(bucket) if bucket.len() > 1 => {
                bucket.vacate(place.at, &mut self.places);
                return Some((bucket.key, false));
            }
            Some(_) => (self.drop_bucket(place.bucket), BUCKET + place.bucket),
        };
        self.by_key.remove(key, number).map(|key| (key, true))
    }

    /// Returns its key.
    #[inline(never)]
    fn drop_bucket(&mut self, bucket: u32) -> u64 {
        self.buckets.remove(bucket as usize).key
    }
}
