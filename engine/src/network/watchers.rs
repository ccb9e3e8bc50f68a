//! Who must hear of a change, learnt from what each of them read.

use slab::Slab;

use crate::board::{Column, Domain, EXISTENCE, KeyTable, mix};
use crate::compile::Restless;

/// Something that can change, as a hash. A collision only wakes a watcher needlessly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subject(u64);

impl Subject {
    /// Stands for every slot and table that has not been known to change.
    pub const QUIET: Self = Self(0);

    #[inline]
    pub fn slot(object: u32, slot: u32) -> Self {
        Self(mix(2, u64::from(object) << 32 | u64::from(slot)))
    }

    /// Whether the object is an instance.
    #[inline]
    pub fn object(object: u32) -> Self {
        Self::slot(object, u32::MAX)
    }

    /// The members of an index's bucket.
    #[inline]
    pub fn bucket(index: usize, key: u64) -> Self {
        Self(mix(key, 3 + index as u64))
    }

    /// The same, for those who do not care who leaves. There may be many of them, and they are spared that walk.
    #[inline]
    pub fn intake(index: usize, key: u64) -> Self {
        Self::bucket(index, !key)
    }

    /// Whether an index's bucket has any member. Within one index, no two keys collide.
    #[inline]
    pub fn occupancy(index: usize, key: u64) -> Self {
        Self(key ^ mix(0, index as u64))
    }

    /// Whether a fact is there.
    #[inline]
    pub fn tuple(key: u64) -> Self {
        Self(key)
    }

    /// A row's place in the firing order.
    pub fn row(row: u32) -> Self {
        Self::slot(row, u32::MAX - 1)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Read {
    subject: Subject,
    mask: u64,
    /// If it was a concluded fact, its rank.
    pub premise: u64,
}

impl Read {
    pub fn new(subject: Subject, mask: u64) -> Self {
        Self { subject, mask, premise: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Watcher {
    Cell(u32),
    /// A cell that has its row just while a key of this index has a member, or just while it has none.
    Flag {
        cell: u32,
        index: u32,
        needs_member: bool,
    },
    /// A split cell and one of its branches, which hears of each candidate that comes, goes or changes.
    Candidates(u32, u32),
    /// A split cell, a branch and a candidate.
    Member(u32, u32, u32),
    Support(u32),
    /// A rule and a queued match, whose place in the order depends on what it read.
    Rank(u32, u32),
    /// A match in the ledger of those that have fired.
    Fired(u32),
}

/// All that one watcher watches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Watch(pub u32);

const NONE: u32 = u32::MAX;

impl Default for Watch {
    fn default() -> Self {
        Self(NONE)
    }
}

/// Linked both ways among those of its subject, and one way among those of its watcher.
#[derive(Clone)]
struct Edge {
    subject: Subject,
    mask: u64,
    watcher: Watcher,
    previous: u32,
    next: u32,
    sibling: u32,
}

#[derive(Clone, Default)]
pub struct Watchers {
    edges: Slab<Edge>,
    first: KeyTable,
    /// What the evaluations in progress have read, innermost last.
    pub reads: Vec<Read>,
    /// The slots, and the tables, that anybody has ever watched. Other changes need not be looked up.
    pub slots: u64,
    pub tables: u64,
    /// Those of the slots that have been watched on single objects, not through an index.
    pub singly: u64,
    /// What is watched piece by piece. All the rest is watched as one, until it changes and is added here.
    pub restless: Restless,
    pub woken: Vec<Watcher>,
}

impl Watchers {
    pub fn new(restless: Restless) -> Self {
        Self { restless, ..Self::default() }
    }

    #[inline]
    pub fn read(&mut self, subject: Subject, mask: u64) {
        (self.slots, self.singly) = (self.slots | mask, self.singly | mask);
        self.reads.push(Read::new(subject, mask));
    }

    #[inline]
    pub fn read_tuple(&mut self, table: u32, key: u64, premise: u64) {
        self.tables |= 1 << (table % 64);
        let is_restless = self.restless.tables >> (table % 64) & 1 == 1;
        self.reads.push(Read {
            subject: if is_restless { Subject::tuple(key) } else { Subject::QUIET },
            mask: EXISTENCE,
            premise,
        });
    }

    #[inline]
    pub fn read_slot(&mut self, object: u32, column: Column) {
        let bit = column.bit();
        if bit & self.restless.slots != 0 {
            return self.read(Subject::slot(object, column.slot), bit);
        }
        (self.slots, self.singly) = (self.slots | bit, self.singly | bit);
        self.read(Subject::QUIET, EXISTENCE);
        if self.restless.slots & EXISTENCE != 0 {
            self.read_existence(object);
        }
    }

    /// Starts to look for those who watch a fact that is about to come or go.
    #[inline(always)]
    pub fn expect_tuple(&self, table: u32, key: u64) {
        if self.tables >> (table % 64) & 1 == 1 {
            self.first.expect(Subject::tuple(key).0);
        }
    }

    /// Logs that it matters whether an object is an instance.
    #[inline]
    pub fn read_existence(&mut self, object: u32) {
        self.read(
            if self.restless.slots & EXISTENCE != 0 { Subject::object(object) } else { Subject::QUIET },
            EXISTENCE,
        );
    }

    /// Logs a read of a bucket's members, or of whether it has any.
    #[inline]
    pub fn read_bucket(&mut self, domain: Domain, subject: Subject, mask: u64) {
        let is_quiet = matches!(domain, Domain::Facts(table) if self.restless.tables >> (table % 64) & 1 == 0);
        self.reads.push(if is_quiet { Read::new(Subject::QUIET, EXISTENCE) } else { Read::new(subject, mask) });
    }

    /// Has the watcher hear of changes to what was read since `start`, and to nothing else that it watched.
    ///
    /// Its edges are kept in order, so that those which stay, as most do, are found by a merge and left alone.
    #[inline]
    pub fn watch(&mut self, watcher: Watcher, start: usize, Watch(mut old): Watch) -> Watch {
        // Cells are too many to link to what is quiet. They are all refreshed when that changes.
        let mut needs_quiet = matches!(watcher, Watcher::Support(_) | Watcher::Rank(..) | Watcher::Fired(_));
        let mut kept = start;
        for at in start..self.reads.len() {
            let read = self.reads[at];
            self.reads[kept] = read;
            kept += usize::from(read.subject != Subject::QUIET || std::mem::take(&mut needs_quiet));
        }
        self.reads.truncate(kept);
        self.reads[start..].iter().for_each(|read| self.first.expect(read.subject.0));
        if kept > start + 1 {
            self.reads[start..].sort_unstable_by_key(|read| std::cmp::Reverse((read.subject, read.mask)));
        }
        let (mut first, mut last) = (NONE, NONE);
        while self.reads.len() > start
            && let Some(Read { subject, mask, .. }) = self.reads.pop()
        {
            let order = |edges: &Slab<Edge>, edge: u32| {
                edges.get(edge as usize).map(|edge| (edge.subject, edge.mask).cmp(&(subject, mask)))
            };
            if order(&self.edges, last).is_some_and(|order| order.is_eq()) {
                continue;
            }
            while order(&self.edges, old).is_some_and(|order| order.is_lt()) {
                old = self.cut(old);
            }
            let edge = match order(&self.edges, old).is_some_and(|order| order.is_eq()) {
                true => {
                    let next = self.edges[old as usize].sibling;
                    std::mem::replace(&mut old, next)
                }
                false => self.join(watcher, subject, mask),
            };
            *self.edges.get_mut(last as usize).map_or(&mut first, |last| &mut last.sibling) = edge;
            last = edge;
        }
        self.edges.get_mut(last as usize).into_iter().for_each(|last| last.sibling = NONE);
        self.unwatch(&mut Watch(old));
        Watch(first)
    }

    /// The same for a new watcher that has read at most one thing.
    #[inline]
    pub fn watch_one(&mut self, watcher: Watcher, start: usize) -> Watch {
        let read = (self.reads.len() > start).then(|| self.reads.pop()).flatten();
        Watch(
            read.filter(|read| read.subject != Subject::QUIET)
                .map_or(NONE, |read| self.join(watcher, read.subject, read.mask)),
        )
    }

    /// Whether a watch is of the comings and goings of exactly one thing.
    #[inline]
    pub fn is_of_one_subject(&self, Watch(edge): Watch) -> bool {
        self.edges.get(edge as usize).is_some_and(|edge| edge.sibling == NONE && edge.mask == EXISTENCE)
    }

    /// Logs all that a watch covers as read again, so that a new watch can add to it.
    pub fn reread(&mut self, Watch(mut edge): Watch) {
        while let Some(&Edge { subject, mask, sibling, .. }) = self.edges.get(edge as usize) {
            self.reads.push(Read::new(subject, mask));
            edge = sibling;
        }
    }

    fn join(&mut self, watcher: Watcher, subject: Subject, mask: u64) -> u32 {
        let edge = self.edges.vacant_key() as u32;
        let edges = &self.edges;
        let first = self.first.find_or_insert(subject.0, edge, |edge| edges[edge as usize].subject == subject);
        if let Some(next) = first {
            self.first.replace(subject.0, next, edge);
            self.edges[next as usize].previous = edge;
        }
        let next = first.unwrap_or(NONE);
        self.edges.insert(Edge { subject, mask, watcher, previous: NONE, next, sibling: NONE }) as u32
    }

    /// Removes an edge, and returns its sibling.
    fn cut(&mut self, edge: u32) -> u32 {
        let Edge { subject, previous, next, sibling, .. } = self.edges.remove(edge as usize);
        if next != NONE {
            self.edges[next as usize].previous = previous;
        }
        if previous != NONE {
            self.edges[previous as usize].next = next;
        } else if next == NONE {
            self.first.remove(subject.0, edge);
        } else {
            self.first.replace(subject.0, edge, next);
        }
        sibling
    }

    #[inline(always)]
    pub fn first_of(&self, subject: Subject) -> u32 {
        self.first.find(subject.0, |edge| self.edges[edge as usize].subject == subject).unwrap_or(NONE)
    }

    #[inline(always)]
    pub fn unwatch(&mut self, watch: &mut Watch) {
        let Watch(mut edge) = std::mem::take(watch);
        while edge != NONE {
            edge = self.cut(edge);
        }
    }

    /// The watcher at an edge, which moves on to the next of its subject.
    #[inline(always)]
    pub fn next(&self, edge: &mut u32) -> Option<Watcher> {
        let &Edge { watcher, next, .. } = self.edges.get(*edge as usize)?;
        *edge = next;
        Some(watcher)
    }

    /// Adds to `woken` those that care for these changes of a subject.
    #[inline(always)]
    pub fn find(&mut self, subject: Subject, changes: u64) {
        let mut edge = self.first_of(subject);
        while edge != NONE {
            let Edge { mask, watcher, next, .. } = self.edges[edge as usize];
            if mask & changes != 0 {
                self.woken.push(watcher);
            }
            edge = next;
        }
    }
}
