//! What has changed since the last checkpoint. Until there is one, nothing is noted.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::checkpoint::Shelf;
use super::ledger::Ledger;
use super::records::{Key, Record};
use crate::board::{Board, FactId, Marker, Word, Words};
use crate::compile::Code;
use crate::{Session, Value};

#[derive(Clone, PartialEq, Eq, Hash)]
enum Note {
    Object(u32),
    Fact(u32, Words),
    Fired(u32, Words),
    Support(u32, Words),
}

#[derive(Clone, Default)]
pub struct Journal {
    /// The last checkpoint's records.
    pub(super) shelf: Option<Box<Shelf>>,
    notes: IndexSet<Note, FxBuildHasher>,
    pub ledger: Ledger,
}

impl Journal {
    #[inline]
    pub fn is_on(&self) -> bool {
        self.shelf.is_some()
    }

    #[inline]
    fn note(&mut self, note: impl FnOnce() -> Note) {
        if self.is_on() {
            self.insert(note());
        }
    }

    #[cold]
    fn insert(&mut self, note: Note) {
        self.notes.insert(note);
    }

    #[inline]
    pub fn note_object(&mut self, index: u32) {
        self.note(|| Note::Object(index));
    }

    #[inline]
    pub fn note_fact(&mut self, board: &Board, fact: FactId) {
        self.note(|| Note::Fact(fact.table, board.tuple(fact).into()));
    }

    #[inline]
    pub fn note_support(&mut self, rule: u32, things: &[Word]) {
        self.note(|| Note::Support(rule, things.into()));
    }

    pub(super) fn note_fired(&mut self, rule: u32, things: &[Word]) {
        self.note(|| Note::Fired(rule, things.into()));
    }

    pub(super) fn clear(&mut self) {
        self.notes = IndexSet::default();
    }

    pub fn mark(&self, marker: &mut Marker) {
        self.ledger.mark(marker);
        for note in &self.notes {
            match note {
                Note::Object(index) => marker.keep(&[Word::object(*index)]),
                Note::Fact(_, words) | Note::Fired(_, words) | Note::Support(_, words) => marker.keep(words),
            }
        }
    }
}

impl Session {
    /// Brings the shelf up to date with the notes. That also lets go of whatever the notes kept alive.
    pub(crate) fn shelve(&mut self, code: &Code) {
        self.audit_ledger(code);
        let Some(mut shelf) = self.journal.shelf.take() else { return };
        for note in std::mem::take(&mut self.journal.notes) {
            let (key, record) = self.read_note(code, &note);
            shelf.set(&key, record);
        }
        self.journal.shelf = Some(shelf);
    }

    fn read_note(&self, code: &Code, note: &Note) -> (Key, Option<Record>) {
        let (board, heap) = (&self.board, &self.board.heap);
        match note {
            // After a rewind, an instance that is gone may share its number with a newer one, which is what counts.
            Note::Object(index) => {
                let id = heap.export(Word::object(*index));
                let record = heap.find_object(&id).and_then(|index| self.object_record(code, index));
                (Key::Object(id), record)
            }
            Note::Fact(table, tuple) => {
                let fact = Value::fact(board.predicates[*table as usize].0.clone(), heap.export_all(tuple));
                (
                    Key::Fact(fact),
                    board.find_fact(*table, board.tuple_key(*table, tuple), tuple).map(|fact| self.fact_record(fact)),
                )
            }
            Note::Fired(rule, things) => {
                let fired = self.match_of(code, *rule, things);
                (Key::Fired(fired.clone()), self.ledger_entry(*rule, things).map(|_| Record::Fired(fired)))
            }
            Note::Support(rule, things) => {
                (Key::Support(self.match_of(code, *rule, things)), self.support_record(code, *rule, things))
            }
        }
    }
}
