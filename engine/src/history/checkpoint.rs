//! Checkpoints that share all that did not change between them. This is the only module that uses `im`.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::Arc;

use im::Vector;
use rustc_hash::{FxBuildHasher, FxHashSet};
use stagecue_dsl::ir::Name;

use super::records::{Image, Key, Progress, Record};
use crate::board::KeyTable;
use crate::compile::Code;
use crate::error::Fallible;
use crate::{Error, Program, Session};

type Place = Option<Arc<Record>>;

/// A state that a session can return to. Clones, and checkpoints of one session, share most of their memory.
#[derive(Clone)]
pub struct Checkpoint {
    program: Program,
    records: Vector<Place>,
    serials: Vec<(Name, u64)>,
    progress: Progress,
    loaded: Option<Arc<Image>>,
}

/// The records of the latest checkpoint. A key keeps its place, so two versions differ only where their records do.
#[derive(Clone, Default)]
pub struct Shelf {
    records: Vector<Place>,
    places: KeyTable,
    free: BTreeSet<usize>,
}

fn hash(key: &Key) -> u64 {
    crate::board::mix(0, FxBuildHasher.hash_one(key))
}

impl Shelf {
    pub fn set(&mut self, key: &Key, record: Option<Record>) {
        let hash = hash(key);
        let is_it = |place: u32| self.records[place as usize].as_ref().is_some_and(|it| it.key() == *key);
        let place = match self.places.find(hash, is_it).inspect(|&place| _ = self.places.remove(hash, place)) {
            Some(place) => place as usize,
            None if record.is_none() => return,
            None => self.free.pop_first().unwrap_or(self.records.len()),
        };
        self.file(place, record.as_ref().map(|_| hash));
        match self.records.get_mut(place) {
            Some(old) => *old = record.map(Arc::new),
            None => self.records.push_back(record.map(Arc::new)),
        }
    }

    fn file(&mut self, place: usize, hash: Option<u64>) {
        match hash {
            Some(hash) => self.places.insert(hash, place as u32),
            None => _ = self.free.insert(place),
        }
    }

    fn adopt(&mut self, records: &Vector<Place>) {
        for (place, old, new) in differences(&self.records.clone(), records) {
            self.free.remove(&place);
            old.inspect(|old| _ = self.places.remove(hash(&old.key()), place as u32));
            if place < records.len() {
                self.file(place, new.map(|new| hash(&new.key())));
            }
        }
        self.records = records.clone();
    }
}

/// The places at which two versions differ. A leaf that they share is passed over whole.
fn differences<'a>(
    old: &'a Vector<Place>,
    new: &'a Vector<Place>,
) -> Vec<(usize, Option<&'a Record>, Option<&'a Record>)> {
    let leaves = |records: &'a Vector<Place>| {
        let leaves = (!records.is_empty()).then(|| records.leaves());
        leaves.into_iter().flatten().filter(|leaf| !leaf.is_empty())
    };
    let (mut olds, mut news, mut a, mut b): (_, _, &[Place], &[Place]) = (leaves(old), leaves(new), &[], &[]);
    let (mut place, mut found) = (0, Vec::new());
    while place < old.len().max(new.len()) {
        a = if a.is_empty() { olds.next().unwrap_or_default() } else { a };
        b = if b.is_empty() { news.next().unwrap_or_default() } else { b };
        if std::ptr::eq(a, b) {
            (place, a, b) = (place + a.len(), &[], &[]);
            continue;
        }
        let [was, is] = [&mut a, &mut b].map(|leaf| leaf.split_off_first().map(|record| record.as_deref()));
        if was.map(|it| it.map(std::ptr::from_ref)) != is.map(|it| it.map(std::ptr::from_ref)) {
            found.push((place, was.flatten(), is.flatten()));
        }
        place += 1;
    }
    found
}

impl Checkpoint {
    /// The records that only this has, and those that only the other has.
    pub(super) fn compare<'a>(&'a self, other: &'a Self) -> (Vec<&'a Record>, Vec<&'a Record>) {
        let differences = differences(&self.records, &other.records);
        (differences.iter().filter_map(|it| it.1).collect(), differences.iter().filter_map(|it| it.2).collect())
    }
}

impl Session {
    /// Marks the present state. The first costs the whole state, and makes the session note its changes from then on;
    /// each later one costs what has changed.
    pub fn checkpoint(&mut self) -> Result<Checkpoint, Error> {
        self.at_rest("take a checkpoint", Self::mark_state)
    }

    pub(super) fn mark_state(&mut self, code: &Code) -> Fallible<Checkpoint> {
        if !self.journal.is_on() {
            let (image, mut shelf) = (self.image(code)?, Shelf::default());
            let fired: Vec<_> = image.records.iter().filter(|record| matches!(record, Record::Fired(_))).collect();
            self.apply(code, &[], &fired)?;
            image.records.into_iter().for_each(|record| shelf.set(&record.key(), Some(record)));
            (self.journal.shelf, self.elaborate) = (Some(Box::new(shelf)), crate::session::OBSERVED);
            // Noting a change to an instance needs this, and should not cost the whole state.
            self.board.heap.index_serials();
        }
        self.settle(code)?;
        self.shelve(code);
        Ok(Checkpoint {
            program: self.program.clone(),
            records: self.journal.shelf.as_ref().map(|shelf| shelf.records.clone()).unwrap_or_default(),
            serials: self.serials(code),
            progress: self.progress(code),
            loaded: self.loaded.clone(),
        })
    }

    /// Returns to a checkpoint, earlier or later: to its blackboard, to what had fired, to its random numbers, and to
    /// its program if there has been a reload. No trigger runs and no event is sent.
    pub fn rewind(&mut self, to: &Checkpoint) -> Result<(), Error> {
        if !Arc::ptr_eq(&self.program.code, &to.program.code) {
            let mut blank = Session::new(&to.program)?;
            blank.rewind(to)?;
            return self.take_over(blank);
        }
        self.at_rest("rewind", |this, code| {
            let now = this.mark_state(code)?;
            let (old, new) = now.compare(to);
            let kept: FxHashSet<Key> = new.iter().map(|record| record.key()).collect();
            let gone: Vec<Key> = old.iter().map(|record| record.key()).filter(|key| !kept.contains(key)).collect();
            this.set_serials(code, &to.serials)?;
            // Half a rewind would be no state at all.
            let remote = std::mem::take(&mut this.remote);
            let outcome = this.apply(code, &gone, &new);
            this.remote = remote;
            outcome?;
            this.set_progress(code, &to.progress);
            this.loaded = to.loaded.clone();
            this.journal.clear();
            this.journal.shelf.iter_mut().for_each(|shelf| shelf.adopt(&to.records));
            Ok(())
        })
    }
}
