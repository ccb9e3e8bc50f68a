//! The keys of queued matches that depend on more than ages: scores, rows' places, and the ruleset's preference.

use super::agenda::Order;
use super::cursor::Cursor;
use super::watchers::{Subject, Watch, Watcher};
use crate::Session;
use crate::board::{EXISTENCE, Word, Words, few};
use crate::compile::form::{ROW_ORDER, Source};
use crate::compile::{Code, Rule, Score, rank};
use crate::error::{Fallible, Fault};

impl Session {
    /// Something that a queued match's key depends on has changed.
    pub(super) fn unrank(&mut self, index: u32, record: u32) {
        let state = &mut self.network.rules[index as usize];
        let mut watch = state.queue.swap_watch(record, Watch::default());
        if watch != Watch::default() {
            self.network.watchers.unwatch(&mut watch);
            state.unranked.push((record, true));
        }
    }

    pub(super) fn rerank(&mut self, code: &Code, rule: &Rule, index: u32) -> Fallible<()> {
        // From the back, so that after an error the rest are still listed; and turned round, to queue them in order.
        self.network.rules[index as usize].unranked.reverse();
        while let Some(&(mut record, is_queued)) = self.network.rules[index as usize].unranked.last() {
            if self.is_current(rule, index, record) {
                let start = self.network.watchers.reads.len();
                let key = self
                    .key_of(code, rule, index, record)
                    .inspect_err(|_| self.network.watchers.reads.truncate(start))?;
                let queue = &mut self.network.rules[index as usize].queue;
                if !is_queued || queue.key(record) != &key[..] {
                    record = if is_queued { queue.replace(record) } else { record };
                    queue.key_mut(record).copy_from_slice(&key);
                    queue.push(record);
                }
                queue.swap_watch(
                    record,
                    self.network.watchers.watch(Watcher::Rank(index, record), start, Watch::default()),
                );
            } else if !is_queued {
                self.discard(rule, index, record);
            }
            self.network.rules[index as usize].unranked.pop();
        }
        self.tidy_if_due(rule, index);
        Ok(())
    }

    /// Works out a match's score and the order of its rows, and logs what they depend on.
    fn key_of(&mut self, code: &Code, rule: &Rule, index: u32, record: u32) -> Fallible<Words> {
        self.load(rule, index, record);
        let state = &self.network.rules[index as usize];
        let (mut key, by_score) = (few(state.queue.key(record)), state.order.by_score);
        for generator in rule.stamped.iter().filter(|_| rule.has_row_order) {
            if let (Source::Cell(_), Some((place, _))) = (&generator.source, generator.order) {
                let row = self.reg(generator.element).bits() as u32;
                key[rule.score_words + place as usize..][..ROW_ORDER]
                    .copy_from_slice(&self.network.cells.rows[row as usize].order);
                self.network.watchers.reads.push(super::Read::new(Subject::row(row), EXISTENCE));
            }
        }
        if let Score::Computed(score) = &rule.score {
            let score = if by_score { self.tracked(|this| this.eval(code, score)) } else { Ok(Word::ZERO) };
            let heap = &self.board.heap;
            let number = |score| {
                heap.number(score)
                    .ok_or_else(|| Fault::new(format!("a score must be a number, not {}", heap.describe(score))))
            };
            key[..2].copy_from_slice(
                &rank(score.and_then(number).map_err(|fault| self.blame(fault.at(rule.span), rule, u32::MAX))?)
                    .map(Word::raw),
            );
        }
        Ok(key)
    }

    /// Evaluates something as a condition, logging what it reads.
    #[inline(always)]
    pub(super) fn tracked<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.tracking, true);
        self.searching += 1;
        let result = run(self);
        self.searching -= 1;
        self.tracking = outer;
        result
    }

    /// Puts the matches in another order, for a ruleset that wants one. No search can be resumed across that.
    #[cold]
    pub(super) fn reorient(&mut self, code: &Code, rule: &Rule, index: u32, order: Order) -> Fallible<()> {
        let turns_round = order.newest_first != self.network.rules[index as usize].order.newest_first;
        self.break_line(rule, index);
        if turns_round {
            self.refresh_cells(code, index)?;
            while !self.network.rules[index as usize].seeds.is_empty() {
                self.grow_seeds(code, rule, index, false)?;
            }
            let mut unstarted = Vec::new();
            let mut outcome = Ok(());
            while let Some(cursor) = self.network.rules[index as usize].cursors.pop() {
                match cursor.after.is_empty() {
                    true => unstarted.push(cursor),
                    false => {
                        outcome = self.resume(code, rule, index, &Cursor { batch: usize::MAX / 4, ..cursor }, false)
                    }
                }
                if outcome.is_err() {
                    break;
                }
            }
            self.network.rules[index as usize].cursors.extend(unstarted);
            outcome?;
            self.unsettle_ordered_cells(code, index);
        }
        let state = &mut self.network.rules[index as usize];
        state.order = order;
        let unqueued = state.unranked.drain(..).filter(|(_, is_queued)| !is_queued).map(|(record, _)| record);
        for record in unqueued.chain(state.queue.drain()).collect::<Vec<_>>() {
            for generator in rule.stamped.iter().filter(|_| turns_round) {
                if let (Source::Stored(..), Some((place, _))) = (&generator.source, generator.order) {
                    let age = &mut state.queue.key_mut(record)[rule.score_words + place as usize];
                    *age = Word::raw(-age.bits());
                }
            }
            if rule.is_volatile {
                self.network.watchers.unwatch(&mut state.queue.swap_watch(record, Watch::default()));
                state.unranked.push((record, false));
            } else {
                state.queue.push(record);
            }
        }
        Ok(())
    }
}
