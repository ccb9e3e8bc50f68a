//! Tells the watchers of what has changed, and works out at once what cannot wait.

use super::watchers::{Subject, Watcher};
use crate::Session;
use crate::board::{ARRIVAL, Column, DEPARTURE, EXISTENCE, Move};
use crate::compile::{Code, Restless};
use crate::error::Fallible;

impl Session {
    /// If something that was quiet has changed, all who read anything quiet must look again.
    #[inline(always)]
    pub(super) fn stir(&mut self, code: &Code, changed: Restless) {
        let restless = &mut self.network.watchers.restless;
        if changed.slots & !restless.slots | changed.tables & !restless.tables != 0 {
            *restless = Restless { slots: restless.slots | changed.slots, tables: restless.tables | changed.tables };
            self.notify(code, Subject::QUIET, EXISTENCE, 0);
            self.unsettle_all_cells(code);
        }
    }

    #[inline(never)]
    pub(super) fn tell_all_readers(&mut self, code: &Code, object: u32) {
        self.stir(code, Restless { slots: EXISTENCE, tables: 0 });
        self.network.watchers.find(Subject::object(object), EXISTENCE);
        let watched = self.network.watchers.singly & self.network.watchers.restless.slots;
        for (slot, _) in self.board.objects.slots(object).filter(|(_, slot)| slot.value.is_known()) {
            if Column::anywhere(slot).bit() & watched != 0 {
                self.network.watchers.find(Subject::slot(object, slot), !0);
            }
        }
        self.wake_watchers(code, object);
    }

    #[inline(always)]
    pub(super) fn notify_of_move(&mut self, code: &Code, index: usize, member: u32, moved: Move, changes: u64) {
        let (Move { from: old, to: new }, kept) = (moved, &self.board.indexes[index]);
        let (watched, is_counted) = (kept.watched, kept.is_counted);
        let stays = old.zip(new).is_some_and(|(old, new)| old.0 == new.0);
        if watched != 0 {
            old.filter(|_| !stays).inspect(|old| self.notify_of_member(code, (index, old.0), DEPARTURE, member));
            new.inspect(|new| {
                self.notify_of_member(code, (index, new.0), if stays { changes } else { ARRIVAL }, member)
            });
        }
        if is_counted && !stays {
            if let Some((key, true)) = old {
                self.notify_of_occupancy(code, index, key, false);
            }
            if let Some((key, true)) = new {
                self.notify_of_occupancy(code, index, key, true);
            }
        }
    }

    #[inline(never)]
    fn notify_of_member(&mut self, code: &Code, (index, key): (usize, u64), change: u64, member: u32) {
        let watched = self.board.indexes[index].watched;
        if watched & DEPARTURE != 0 {
            self.notify(code, Subject::bucket(index, key), change, member);
        }
        if watched & change & !DEPARTURE != 0 {
            self.notify(code, Subject::intake(index, key), change, member);
        }
    }

    #[inline(never)]
    pub(super) fn notify(&mut self, code: &Code, subject: Subject, changes: u64, member: u32) {
        self.network.watchers.find(subject, changes);
        if !self.network.watchers.woken.is_empty() {
            self.wake_watchers(code, member);
        }
    }

    /// A key has gained its first member, or lost its last. To a flag, that is its new answer, since no one
    /// change both takes a member from a key and gives it one.
    #[inline(never)]
    fn notify_of_occupancy(&mut self, code: &Code, index: usize, key: u64, has_member: bool) {
        // A ledger must hear of each row that goes, which would disturb this walk.
        let may_set_flags = self.journal.ledger.is_empty();
        let mut edge = self.network.watchers.first_of(Subject::occupancy(index, key));
        while let Some(watcher) = self.network.watchers.next(&mut edge) {
            match watcher {
                Watcher::Flag { cell, index: own, needs_member } if own as usize == index && may_set_flags => {
                    self.set_flag(code, cell, has_member == needs_member)
                }
                other => self.network.watchers.woken.push(other),
            }
        }
        if !self.network.watchers.woken.is_empty() {
            self.wake_watchers(code, 0);
        }
    }

    fn wake_watchers(&mut self, code: &Code, member: u32) {
        while let Some(watcher) = self.network.watchers.woken.pop() {
            match watcher {
                Watcher::Cell(cell) | Watcher::Flag { cell, .. } => self.unsettle(code, cell, None),
                Watcher::Candidates(cell, branch) => self.unsettle(code, cell, Some((branch, member))),
                Watcher::Member(cell, branch, member) => self.unsettle(code, cell, Some((branch, member))),
                Watcher::Support(support) => self.shake(support),
                Watcher::Rank(rule, record) => {
                    self.unrank(rule, record);
                    self.wake(code, rule);
                }
                Watcher::Fired(entry) => self.doubt(entry),
            }
        }
    }

    /// Works out at once whatever a fired match depends on, since even a change that is soon undone ends a match.
    #[inline(always)]
    pub(crate) fn settle(&mut self, code: &Code) -> Fallible<()> {
        if self.network.cells.pinned == 0 && self.network.beliefs.is_empty() {
            return Ok(());
        }
        self.flush(code);
        if self.network.cells.urgent.is_empty() && !self.network.beliefs.is_unsettled() {
            Ok(())
        } else {
            self.settle_now(code)
        }
    }

    #[inline(never)]
    fn settle_now(&mut self, code: &Code) -> Fallible<()> {
        loop {
            self.flush(code);
            while let Some(cell) = self.network.cells.urgent.pop() {
                self.refresh(code, cell).inspect_err(|_| self.network.cells.urgent.push(cell))?;
            }
            if !self.network.beliefs.is_unsettled() || !self.revise(code)? {
                return Ok(());
            }
        }
    }
}
