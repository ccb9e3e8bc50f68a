//! Carries each change to the indexes, the watchers and the rules that it concerns.

use super::seeds::Seed;
use super::watchers::Subject;
use crate::Session;
use crate::board::{Column, Domain, EXISTENCE, FactId, GONE, Word, fold_key};
use crate::compile::form::Source;
use crate::compile::{Code, Entrance, Gate, Gates, Restless};

/// The latest changes, as far as they are to one object. They are passed on together, so each index is visited once.
#[derive(Clone, Copy, Default)]
pub struct Touch {
    object: u32,
    /// None, once they have been passed on.
    changes: u64,
    /// When the first was made.
    first: u64,
}

impl Touch {
    /// Adds changes, unless those of another object are still to be passed on.
    #[inline(always)]
    fn takes(&mut self, object: u32, changes: u64, now: u64) -> bool {
        if self.changes == 0 {
            (self.object, self.first) = (object, now);
        } else if self.object != object {
            return false;
        }
        self.changes |= changes;
        true
    }
}

impl Session {
    /// Deals with a change to a slot if that takes no call, and says whether it did.
    #[inline(always)]
    pub(crate) fn notes_quietly(&mut self, object: u32, bit: u64) -> bool {
        object != self.global_object
            && bit & self.network.watchers.slots == 0
            && (bit & self.board.notable == 0 || self.network.touch.takes(object, bit, self.board.clock))
    }

    #[inline]
    pub(crate) fn slot_changed(&mut self, code: &Code, object: u32, column: &Column) {
        if object == self.global_object {
            let layout = &code.symbols.schema.frames[code.symbols.schema.global as usize];
            let offset = column.offset().or_else(|| layout.offset(column.slot).map(usize::from));
            for &rule in offset.map_or(&[][..], |offset| &code.dispatch.by_global[offset]) {
                self.reset(code, rule);
            }
        }
        if column.bit() & self.network.watchers.singly != 0 {
            self.stir(code, Restless { slots: column.bit(), tables: 0 });
            self.notify(code, Subject::slot(object, column.slot), column.bit(), object);
        }
        if column.bit() & (self.board.notable | self.network.watchers.slots) != 0 {
            self.touch(code, object, column.bit());
        }
    }

    /// An instance has just been made, or is about to be destroyed. Nobody has read one that `was_known` to none.
    #[inline(always)]
    pub(crate) fn object_changed(&mut self, code: &Code, object: u32, was_known: bool) {
        self.journal.note_object(object);
        if was_known && self.network.watchers.singly != 0 {
            self.tell_all_readers(code, object);
        }
        if self.network.is_open || !self.board.indexes.is_empty() {
            self.touch(code, object, !0);
        }
    }

    #[inline(always)]
    fn touch(&mut self, code: &Code, object: u32, changes: u64) {
        let now = self.board.clock;
        if !self.network.touch.takes(object, changes, now) {
            self.pass_on(code);
            self.network.touch.takes(object, changes, now);
        }
    }

    /// Brings the indexes and the rules' seeds up to date.
    #[inline(always)]
    pub(crate) fn flush(&mut self, code: &Code) {
        if self.network.touch.changes != 0 {
            self.pass_on(code);
        }
    }

    #[inline(never)]
    fn pass_on(&mut self, code: &Code) {
        let (index, changes) = (self.network.touch.object, std::mem::take(&mut self.network.touch.changes));
        let object = self.board.objects.get(index);
        let Some(filing) = self.board.filing_by_frame.get(object.frame() as usize) else { return };
        if changes & filing.mask != 0 {
            self.refile(code, Domain::Owners, index, changes);
        }
        if let Some(frame) = object.instance_of() {
            self.pass_gates(code, &code.dispatch.by_frame[frame as usize], index, changes);
        }
        if changes & code.dispatch.owners_mask != 0 {
            self.pass_owners_gates(code, index, changes);
        }
    }

    #[inline(never)]
    fn pass_owners_gates(&mut self, code: &Code, object: u32, changes: u64) {
        self.pass_gates(code, &code.dispatch.of_owners, object, changes);
    }

    #[inline(always)]
    fn refile(&mut self, code: &Code, domain: Domain, member: u32, changes: u64) {
        self.board.file(domain, member, changes);
        while let Some((index, moved)) = self.board.moves.pop() {
            self.notify_of_move(code, index as usize, member, moved, changes);
        }
    }

    /// A fact has just come, at a time; or has [`GONE`].
    #[inline(always)]
    pub(crate) fn fact_changed(&mut self, code: &Code, fact: FactId, key: u64, born: u64) {
        let is_watched = self.network.watchers.tables >> (fact.table % 64) & 1 == 1;
        if is_watched || self.board.filing_by_table[fact.table as usize].mask != 0 {
            self.refile_fact(code, fact, key);
        }
        if let Some(gates) =
            code.dispatch.by_table.get(fact.table as usize).filter(|_| born != GONE && self.network.is_open)
        {
            let element = Word::small(fact.row.into());
            self.each_entrance(
                gates,
                (Domain::Facts(fact.table), fact.row),
                !0,
                #[inline(always)]
                |this, entrance| {
                    this.sow(code, entrance.rule, Seed { pattern: entrance.pattern, element, stamp: born })
                },
            );
        }
    }

    #[inline(never)]
    fn refile_fact(&mut self, code: &Code, fact: FactId, key: u64) {
        self.refile(code, Domain::Facts(fact.table), fact.row, !0);
        if self.network.watchers.tables >> (fact.table % 64) & 1 == 1 {
            self.stir(code, Restless { slots: 0, tables: 1 << (fact.table % 64) });
            self.notify(code, Subject::tuple(key), EXISTENCE, fact.row);
        }
    }

    /// Leaves a seed with each pattern behind a gate that the object passes, and is news to.
    #[inline(always)]
    fn pass_gates(&mut self, code: &Code, gates: &Gates, object: u32, changes: u64) {
        self.each_entrance(
            gates,
            (Domain::Owners, object),
            changes,
            #[inline(always)]
            |this, entrance| {
                if entrance.mask & changes != 0 && (entrance.is_exact || this.is_news(code, entrance)) {
                    let seed =
                        Seed { pattern: entrance.pattern, element: Word::object(object), stamp: this.board.clock };
                    this.sow(code, entrance.rule, seed);
                }
            },
        );
    }

    #[inline(always)]
    fn each_entrance(
        &mut self,
        gates: &Gates,
        (domain, member): (Domain, u32),
        changes: u64,
        visit: impl Fn(&mut Self, &Entrance),
    ) {
        for entrance in &gates.open {
            visit(self, entrance);
        }
        for gate in &gates.keyed {
            if gate.mask & changes != 0 {
                for entrance in self.entrances(gate, domain, member) {
                    visit(self, entrance);
                }
            }
        }
    }

    #[inline(always)]
    fn entrances<'c>(&self, gate: &'c Gate, domain: Domain, member: u32) -> &'c [Entrance] {
        let store = self.board.store();
        let key = store.key(store.member(domain, member), &gate.columns);
        gate.entrances(if gate.by_name { fold_key(key, domain.element(member).bits() as u64) } else { key })
    }

    /// A stamp from before the touch means that only another slot has changed.
    #[inline(never)]
    fn is_news(&self, code: &Code, entrance: &Entrance) -> bool {
        let (objects, touch) = (&self.board.objects, self.network.touch);
        let stamp = match &code.rules[entrance.rule as usize].stamped[entrance.pattern as usize].source {
            Source::Stored(Domain::Owners, watched) => objects.latest_write(Word::object(touch.object), watched),
            Source::Stored(_, watched) => objects.stamp(touch.object, watched),
            _ => return false,
        };
        stamp >= touch.first
    }
}
