//! The blackboard: values, instances, facts and their indexes. It stores, and wakes nobody.

mod bucket;
mod facts;
mod filing;
mod heap;
mod index;
mod key_table;
mod number;
mod objects;
mod rank;
mod schema;
mod sieve;
mod slots;
mod store;
mod test;
mod tree;
mod upkeep;
mod word;

use std::sync::Arc;

pub use facts::Facts;
use filing::Filing;
pub use heap::{Heap, Marker, Names, check_size, check_text};
pub use index::{Domain, Filter, Group, Index, IndexShape, Move};
use indexmap::IndexSet;
pub use key_table::KeyTable;
pub use number::{Number, Sum, apply_to_ints};
pub use objects::{GONE, Objects};
pub use rank::{Band, Entry};
use rustc_hash::FxBuildHasher;
pub use schema::{ARRIVAL, Column, DEPARTURE, EXISTENCE, SHARED_BITS, Schema};
pub use sieve::Sieve;
pub use slots::Slot;
use smallvec::SmallVec;
use stagecue_dsl::ir::Signature;
use store::Store;
pub use test::Test;
pub use word::{Word, copy_few, few, fold_key, mix, unrolled};

use crate::Value;

/// The most instances or facts of one kind that are taken to stay in the cache.
pub const CACHED: usize = 1 << 13;

/// Starts to bring something into the cache, without waiting for it.
#[inline(always)]
pub fn prefetch<T>(thing: &T) {
    branches::prefetch_read_data::<T, 0>(thing);
}

/// A few values, most often without allocation.
pub type Words = SmallVec<[Word; 4]>;

/// The predicates, in the order of their tables.
pub type Predicates = IndexSet<Signature, FxBuildHasher>;

/// A fact, for as long as it lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FactId {
    pub table: u32,
    pub row: u32,
}

/// The instances of a frame and of those below it.
#[derive(Clone, Copy, Debug)]
struct Population {
    count: u32,
    /// The exclusive or of them all, which names the only one.
    mixed: u32,
    /// The place and the age of the newest, as long as each has come after the last in both.
    newest: Option<(u32, u64)>,
}

#[derive(Clone, Debug)]
pub struct Board {
    /// Counts changes. Ages and stamps are readings of it.
    pub clock: u64,
    /// The last change that did more than add a fact. Whatever has been found since then still stands.
    pub eroded_at: u64,
    pub heap: Heap,
    pub objects: Objects,
    /// How many instances each frame has made.
    pub serials: Vec<u64>,
    pub predicates: Arc<Predicates>,
    pub facts: Vec<Facts>,
    /// Each is built when a search wants it, and kept up for as long as that is cheaper than building it again.
    pub indexes: Vec<Index>,
    /// By the number that the program gave a shape: its place in `indexes`, or the work wasted for want of it.
    built: Vec<Result<u32, u64>>,
    populations: Vec<Population>,
    /// The names that a restart took from their instances, which unlike others may be used again.
    pub vacated: rustc_hash::FxHashSet<u32>,
    pub filing_by_frame: Vec<Filing>,
    pub filing_by_table: Vec<Filing>,
    /// What filing has done in the indexes that somebody watches, until they have been told.
    pub moves: Vec<(u32, Move)>,
    /// The slots that some index is keyed or ranked by, or that some pattern watches.
    pub notable: u64,
}

impl Board {
    pub fn new(names: Arc<Names>, schema: Arc<Schema>, predicates: Arc<Predicates>) -> Self {
        Self {
            clock: 1,
            eroded_at: 1,
            heap: Heap::new(names),
            serials: vec![0; schema.frames.len()],
            facts: predicates.iter().map(|&(_, arity)| Facts::new(arity)).collect(),
            indexes: Vec::new(),
            built: Vec::new(),
            populations: vec![Population { count: 0, mixed: 0, newest: Some((0, 0)) }; schema.frames.len()],
            vacated: Default::default(),
            filing_by_frame: vec![Filing::default(); schema.frames.len()],
            filing_by_table: vec![Filing::default(); predicates.len()],
            moves: Vec::new(),
            notable: 0,
            objects: Objects::new(schema),
            predicates,
        }
    }

    #[inline]
    pub fn tick(&mut self) -> u64 {
        self.eroded_at = self.tick_for_new_fact();
        self.clock
    }

    #[inline]
    pub fn tick_for_new_fact(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    /// The table of a predicate, which the program need not know.
    pub fn table(&mut self, name: &str, arity: usize) -> u32 {
        let signature = (name.into(), arity);
        self.predicates.get_index_of(&signature).unwrap_or_else(|| {
            self.facts.push(Facts::new(arity));
            self.filing_by_table.push(Filing::default());
            Arc::make_mut(&mut self.predicates).insert_full(signature).0
        }) as u32
    }

    #[inline(always)]
    pub fn tuple(&self, fact: FactId) -> &[Word] {
        self.facts[fact.table as usize].tuple(fact.row)
    }

    #[inline(always)]
    pub fn born(&self, fact: FactId) -> u64 {
        self.facts[fact.table as usize].born(fact.row)
    }

    /// Names a tuple whether it is there or not.
    #[inline(always)]
    pub fn tuple_key(&self, table: u32, tuple: &[Word]) -> u64 {
        self.heap.key_of_all(table.into(), tuple)
    }

    #[inline(always)]
    pub fn find_fact(&self, table: u32, key: u64, tuple: &[Word]) -> Option<FactId> {
        self.facts[table as usize].find(&self.heap, key, tuple).map(|row| FactId { table, row })
    }

    pub fn export_fact(&self, fact: FactId) -> Value {
        Value::fact(self.predicates[fact.table as usize].0.clone(), self.heap.export_all(self.tuple(fact)))
    }

    #[inline(always)]
    pub fn size(&self, domain: Domain) -> usize {
        match domain {
            Domain::Facts(table) => self.facts[table as usize].len(),
            Domain::Instances(frame) => self.population(frame),
            Domain::Owners => self.objects.count(),
        }
    }

    /// How many instances a frame and those below it have.
    pub fn population(&self, frame: u32) -> usize {
        self.populations[frame as usize].count as usize
    }

    /// A frame of one instance, such as a clock or a phase, is quicker to test than to keep indexed as it changes.
    #[inline(always)]
    pub fn sole_member(&self, domain: Domain) -> Option<u32> {
        let Domain::Instances(frame) = domain else { return None };
        self.populations
            .get(frame as usize)
            .filter(|population| population.count == 1)
            .map(|population| population.mixed)
    }

    #[inline(always)]
    pub fn create(&mut self, index: u32, frame: u32, born: u64, columns: &[Column], values: &[Word]) {
        for &frame in &self.objects.schema.frames[frame as usize].lineage {
            let Population { count, mixed, newest } = &mut self.populations[frame as usize];
            (*count, *mixed) = (*count + 1, *mixed ^ index);
            *newest = newest.filter(|&(place, age)| place <= index && age < born).map(|_| (index, born));
        }
        self.objects.create(index, frame, (born, self.clock), columns, values);
    }

    #[inline(always)]
    pub fn destroy(&mut self, index: u32) {
        let lineage =
            self.objects.get(index).instance_of().map(|frame| &self.objects.schema.frames[frame as usize].lineage);
        for &frame in lineage.map_or(&[][..], Vec::as_slice) {
            let Population { count, mixed, .. } = &mut self.populations[frame as usize];
            (*count, *mixed) = (*count - 1, *mixed ^ index);
        }
        self.heap.debt += 6 + self.objects.destroy(index, self.clock);
    }

    /// Whether a domain's members lie in order of age, as they do until a place is used again.
    pub fn is_in_order(&self, domain: Domain) -> bool {
        match domain {
            Domain::Facts(table) => self.facts[table as usize].is_in_order(),
            Domain::Instances(frame) => self.populations[frame as usize].newest.is_some(),
            Domain::Owners => false,
        }
    }

    pub fn oldest_first(&self, domain: Domain) -> Vec<u32> {
        let mut members: Vec<_> = self.store().members(domain).collect();
        if !self.is_in_order(domain) {
            members.sort_by_key(|&member| self.store().age(domain, member));
        }
        members
    }

    /// Brings members into the cache, unless they are likely to be there. Misses overlap, where one at a time they add up.
    #[inline(always)]
    pub fn warm(&self, domain: Domain, members: &[u32]) {
        if members.len() > 2 && self.size(domain) > CACHED {
            self.store().warm(domain, members);
        }
    }

    #[inline(always)]
    pub fn store(&self) -> Store<'_> {
        Store { heap: &self.heap, objects: &self.objects, facts: &self.facts }
    }
}
