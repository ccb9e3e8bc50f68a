//! The matches that have fired and still stand.
//!
//! The network does without such a list, but a state that is put back has no stamps to go by. So the ledger lists each
//! firing while there are checkpoints, and after a restore it holds the matches that the fresh searches must pass over.

use rustc_hash::FxHashSet;
use slab::Slab;

use super::records::Match;
use crate::Session;
use crate::board::{EXISTENCE, KeyTable, Marker, Word, Words};
use crate::compile::Code;
use crate::compile::form::Source;
use crate::error::Fallible;
use crate::network::{Front, Order, Read, Subject, Watch, Watcher};
use crate::run::{Search, Sink};

#[derive(Clone)]
struct Entry {
    rule: u32,
    things: Words,
    /// As in the rule's queue.
    saved: Words,
    found_at: u64,
    watch: Watch,
    is_doubted: bool,
}

#[derive(Clone, Default)]
pub struct Ledger {
    entries: Slab<Entry>,
    by_match: KeyTable,
    /// Entries that may have stopped standing.
    doubted: Vec<u32>,
}

impl Ledger {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn mark(&self, marker: &mut Marker) {
        self.entries.iter().flat_map(|(_, entry)| [&entry.things, &entry.saved]).for_each(|words| marker.keep(words));
    }
}

impl Session {
    pub(super) fn ledger_entry(&self, rule: u32, things: &[Word]) -> Option<u32> {
        let (heap, ledger) = (&self.board.heap, &self.journal.ledger);
        let is_it = |entry: &Entry| entry.rule == rule && heap.all_equal(&entry.things, things);
        ledger.by_match.find(heap.key_of_all(rule.into(), things), |id| is_it(&ledger.entries[id as usize]))
    }

    /// Enters the match in the present frame.
    pub(crate) fn enter_fired(&mut self, code: &Code, index: u32) {
        let rule = &code.rules[index as usize];
        let things = self.things(rule);
        self.ledger_entry(index, &things).map(|earlier| self.strike_out(earlier));
        self.journal.note_fired(index, &things);
        let (key, saved) =
            (self.board.heap.key_of_all(index.into(), &things), rule.saved.iter().map(|&reg| self.reg(reg)).collect());
        let entry = Entry {
            rule: index,
            things,
            saved,
            found_at: self.board.clock,
            watch: Watch::default(),
            is_doubted: false,
        };
        let id = self.journal.ledger.entries.insert(entry) as u32;
        self.journal.ledger.by_match.insert(key, id);
        self.watch_entry(code, id);
    }

    fn watch_entry(&mut self, code: &Code, id: u32) {
        let entry = &self.journal.ledger.entries[id as usize];
        let (rule, saved, start) =
            (&code.rules[entry.rule as usize], entry.saved.clone(), self.network.watchers.reads.len());
        for (generator, element) in rule.stamped.iter().zip(saved) {
            match generator.source {
                Source::Stored(..) => self.read_element(generator, element),
                _ => self.network.watchers.reads.push(Read::new(Subject::row(element.bits() as u32), EXISTENCE)),
            }
        }
        let globals = &code.symbols.schema.frames[code.symbols.schema.global as usize].slots;
        rule.globals.iter().for_each(|&offset| self.read_slot(self.global_object, globals[usize::from(offset)]));
        self.journal.ledger.entries[id as usize].watch =
            self.network.watchers.watch(Watcher::Fired(id), start, Watch::default());
    }

    pub(crate) fn doubt(&mut self, id: u32) {
        let entry = &mut self.journal.ledger.entries[id as usize];
        self.network.watchers.unwatch(&mut entry.watch);
        if !std::mem::replace(&mut entry.is_doubted, true) {
            self.journal.ledger.doubted.push(id);
        }
    }

    /// A row is going.
    pub(crate) fn doubt_row(&mut self, row: u32) {
        self.network.watchers.find(Subject::row(row), EXISTENCE);
        while let Some(watcher) = self.network.watchers.woken.pop() {
            if let Watcher::Fired(id) = watcher {
                self.doubt(id);
            }
        }
    }

    pub(super) fn strike_out(&mut self, id: u32) -> (u32, Words) {
        let mut entry = self.journal.ledger.entries.remove(id as usize);
        self.network.watchers.unwatch(&mut entry.watch);
        self.journal.note_fired(entry.rule, &entry.things);
        let key = self.board.heap.key_of_all(entry.rule.into(), &entry.things);
        self.journal.ledger.by_match.remove(key, id);
        (entry.rule, entry.things)
    }

    pub(super) fn clear_ledger(&mut self) {
        let entries: Vec<_> = self.journal.ledger.entries.iter().map(|(id, _)| id as u32).collect();
        entries.into_iter().for_each(|id| _ = self.strike_out(id));
    }

    fn entry_stands(&self, code: &Code, id: u32) -> bool {
        let Entry { rule, ref saved, found_at, is_doubted, .. } = self.journal.ledger.entries[id as usize];
        !is_doubted
            || found_at >= self.network.rules[rule as usize].reset_at
                && self.stands(&code.rules[rule as usize], saved, found_at)
    }

    /// Whether the match in the present frame has fired already.
    pub(crate) fn is_in_ledger(&mut self, code: &Code, rule: u32) -> bool {
        let things = self.things(&code.rules[rule as usize]);
        self.ledger_entry(rule, &things).is_some_and(|id| self.entry_stands(code, id))
    }

    fn next_doubted(&mut self) -> Option<u32> {
        let ledger = &mut self.journal.ledger;
        std::iter::from_fn(|| ledger.doubted.pop())
            .find(|&id| ledger.entries.get(id as usize).is_some_and(|entry| entry.is_doubted))
    }

    /// Drops the entries that no longer stand.
    pub(super) fn audit_ledger(&mut self, code: &Code) {
        while let Some(id) = self.next_doubted() {
            if self.entry_stands(code, id) {
                self.journal.ledger.entries[id as usize].is_doubted = false;
                self.watch_entry(code, id);
            } else {
                self.strike_out(id);
            }
        }
    }

    /// Enters these matches as fired, and again those whose elements were replaced in putting a state back.
    pub(super) fn recall_all(&mut self, code: &Code, mut matches: Vec<(u32, Words)>) -> Fallible<()> {
        while let Some(id) = self.next_doubted() {
            matches.push(self.strike_out(id));
        }
        matches.iter().try_for_each(|(rule, things)| self.recall(code, *rule, things))
    }

    /// A match that does not hold is left out.
    fn recall(&mut self, code: &Code, index: u32, things: &[Word]) -> Fallible<()> {
        let rule = &code.rules[index as usize];
        self.in_frame(2 * rule.size, |this| {
            this.refresh_cells(code, index)?;
            rule.things.iter().zip(things).for_each(|(&reg, &thing)| this.set_reg(reg + rule.size, thing));
            let mut search = Search::new(rule.recall(), Sink::Gather(&rule.saved));
            (search.rule, search.shadow) = (Some(index), rule.size);
            match this.gather(code, &mut search, rule.recall().root(&code.symbols)) {
                Ok(found) if found.count > 0 => {
                    rule.saved.iter().zip(found.results(0)).for_each(|(&reg, &value)| this.set_reg(reg, value));
                    this.pin(rule);
                    this.enter_fired(code, index);
                    this.recycle(found.words);
                    Ok(())
                }
                Err(fault) if fault.is_interruption() => Err(fault),
                _ => Ok(()),
            }
        })
    }

    /// Every match that has fired and still stands.
    pub(super) fn fired_matches(&mut self, code: &Code) -> Fallible<Vec<Match>> {
        self.audit_ledger(code);
        let is_searched = |&rule: &u32| !self.journal.is_on() && !self.network.rules[rule as usize].is_fresh;
        let searched: Vec<u32> = (0..code.program().rules.len() as u32).filter(is_searched).collect();
        let listed =
            self.journal.ledger.entries.iter().map(|(_, entry)| entry).filter(|entry| !is_searched(&entry.rule));
        let mut fired: Vec<_> = listed.map(|entry| self.match_of(code, entry.rule, &entry.things)).collect();
        if searched.is_empty() {
            return Ok(fired);
        }
        // For the others, they are those that hold less those that wait. A fork finds both, and may pass over errors.
        let mut fork = Self { is_forgiving: true, ..self.clone() };
        let waiting = searched.iter().map(|&rule| fork.drain(code, rule)).collect::<Fallible<Vec<_>>>()?;
        fork.clear_ledger();
        for (&rule, waiting) in searched.iter().zip(waiting) {
            let waiting: FxHashSet<Match> = waiting.into_iter().collect();
            fork.reset(code, rule);
            fired.extend(fork.drain(code, rule)?.into_iter().filter(|found| !waiting.contains(found)));
        }
        Ok(fired)
    }

    /// Takes all of a rule's waiting matches, without firing them.
    fn drain(&mut self, code: &Code, index: u32) -> Fallible<Vec<Match>> {
        let (rule, mut matches) = (&code.rules[index as usize], Vec::new());
        self.flush(code);
        while let front = self.queued_front(code, index, Order::default())?
            && front != Front::NONE
        {
            let things = self.in_frame(rule.size, |this| {
                this.take(rule, index, front);
                this.things(rule)
            });
            matches.push(self.match_of(code, index, &things));
        }
        Ok(matches)
    }
}
