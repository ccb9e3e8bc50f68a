//! Finds a rule's next match, doing no more work than that takes.

use super::foresight::FORESIGHT;
use super::watchers::Watch;
use crate::Session;
use crate::board::{Word, Words};
use crate::compile::{Code, Rank, Rule};
use crate::error::Fallible;
use crate::run::Window;

/// The fewest seeds, cursors and matches that are worth looking through for void ones.
pub const LEAST_BACKLOG: usize = 64;

/// Where a rule's next match is. As wide as a fault, so that a result is returned in registers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Front(u64);

impl Front {
    pub const NONE: Self = Self(u64::MAX);
    /// In the present frame. Otherwise it is the record at the front of the queue.
    pub(super) const HELD: Self = Self(u64::MAX - 1);
}

/// How a ruleset wants a rule's matches ordered.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Order {
    pub newest_first: bool,
    pub by_score: bool,
}

impl Session {
    /// Whether the elements of a match are as they were when it was found.
    #[inline(always)]
    pub(crate) fn stands(&self, rule: &Rule, saved: &[Word], found_at: u64) -> bool {
        for (generator, &element) in rule.stamped.iter().zip(saved) {
            if !self.is_unchanged(generator, element, found_at) {
                return false;
            }
        }
        found_at > 0
    }

    #[inline(always)]
    pub(super) fn is_current(&self, rule: &Rule, index: u32, record: u32) -> bool {
        let queue = &self.network.rules[index as usize].queue;
        let found_at = queue.found_at(record);
        found_at >= self.board.eroded_at || self.stands(rule, queue.saved(record), found_at)
    }

    /// The score of a rule's next match, which is at the front of its queue.
    #[inline(always)]
    pub(crate) fn score(&self, rule: &Rule, index: u32, order: Order, Front(record): Front) -> Rank {
        rule.fixed_score(order.by_score).unwrap_or_else(|| {
            let key = self.network.rules[index as usize].queue.key(record as u32);
            [key[0].bits(), key[1].bits()]
        })
    }

    /// Finds a rule's next match, in a frame that has room for the rule. Only if it `is_due` to be taken before
    /// anything else happens, and there is no ledger to ask, may it be held in that frame.
    #[inline(always)]
    pub(crate) fn front(
        &mut self,
        code: &Code,
        rule: &Rule,
        index: u32,
        order: Order,
        is_due: bool,
    ) -> Fallible<Front> {
        let state = &self.network.rules[index as usize];
        if state.is_fresh || state.order != order {
            self.prepare(code, rule, index, order)?;
        }
        if rule.has_cells {
            self.refresh_cells(code, index)?;
        }
        let may_hold = is_due && !rule.is_volatile;
        loop {
            if !self.network.rules[index as usize].seeds.is_empty()
                && let Some(front) = self.heed_seeds(code, rule, index, may_hold)?
            {
                return Ok(front);
            }
            if !self.network.rules[index as usize].line.is_empty() && self.serve_line(rule, index, may_hold) {
                return Ok(Front::HELD);
            }
            if rule.is_volatile && !self.network.rules[index as usize].unranked.is_empty() {
                self.rerank(code, rule, index)?;
            }
            let state = &mut self.network.rules[index as usize];
            let front = state.queue.front();
            if state
                .cursors
                .peek()
                .is_some_and(|next| front.is_none_or(|front| state.queue.key(front) > &next.after[..]))
            {
                let may_line_up = may_hold && rule.is_one_element && front.is_none() && state.cursors.len() == 1;
                self.resume_first(code, rule, index, may_line_up)?;
                continue;
            }
            match front {
                None if state.seeds.is_empty() => return Ok(Front::NONE),
                None => {}
                Some(front)
                    if self.is_current(rule, index, front) && (is_due || !self.has_fired(code, index, front)) =>
                {
                    return Ok(Front(front.into()));
                }
                Some(front) => {
                    self.network.rules[index as usize].queue.pop(front);
                    self.discard(rule, index, front);
                }
            }
        }
    }

    /// Finds a rule's next match, and leaves it queued.
    #[inline(never)]
    pub(crate) fn queued_front(&mut self, code: &Code, index: u32, order: Order) -> Fallible<Front> {
        let rule = &code.rules[index as usize];
        self.in_frame(rule.size, |this| this.front(code, rule, index, order, false))
    }

    #[inline(never)]
    fn resume_first(&mut self, code: &Code, rule: &Rule, index: u32, may_line_up: bool) -> Fallible<()> {
        self.network.rules[index as usize]
            .cursors
            .pop()
            .map_or(Ok(()), |cursor| self.resume(code, rule, index, &cursor, may_line_up))
    }

    /// Starts a fresh rule's search, and puts its matches in the order that is wanted.
    #[inline(never)]
    fn prepare(&mut self, code: &Code, rule: &Rule, index: u32, order: Order) -> Fallible<()> {
        if self.network.rules[index as usize].is_fresh {
            self.network.is_open = true;
            if rule.is_volatile {
                self.network.rules[index as usize]
                    .queue
                    .drain()
                    .into_iter()
                    .for_each(|record| self.discard(rule, index, record));
            }
            let (state, now) = (&mut self.network.rules[index as usize], self.board.clock);
            state.queue.clear();
            state.line.clear();
            state.unranked.clear();
            state.seeds.clear(now);
            state.cursors.clear();
            state.is_fresh = false;
            self.put_aside(index, None, Window { seed: 0, before: now, until: now }, &[], 1);
        }
        if self.network.rules[index as usize].order == order { Ok(()) } else { self.reorient(code, rule, index, order) }
    }

    #[inline(always)]
    pub(super) fn tidy_if_due(&mut self, rule: &Rule, index: u32) {
        let state = &self.network.rules[index as usize];
        if state.queue.len() + state.cursors.len() > state.tidy_queue_at + LEAST_BACKLOG {
            self.tidy(rule, index);
        }
    }

    /// Drops void matches and cursors, of which a rule that keeps losing to others would gather ever more.
    #[cold]
    fn tidy(&mut self, rule: &Rule, index: u32) {
        if !self.network.rules[index as usize].unranked.iter().any(|&(_, is_queued)| is_queued) {
            for record in self.network.rules[index as usize].queue.drain() {
                match self.is_current(rule, index, record) {
                    true => self.network.rules[index as usize].queue.push(record),
                    false => self.discard(rule, index, record),
                }
            }
        }
        let mut cursors = std::mem::take(&mut self.network.rules[index as usize].cursors);
        cursors.retain(|cursor| cursor.seed.is_none_or(|seed| self.is_live(rule, &seed)));
        let state = &mut self.network.rules[index as usize];
        (state.tidy_queue_at, state.cursors) = (4 * (state.queue.len() + cursors.len()), cursors);
    }

    /// Frees a record that is not queued.
    #[inline(always)]
    pub(super) fn discard(&mut self, rule: &Rule, index: u32, record: u32) {
        let queue = &mut self.network.rules[index as usize].queue;
        queue.release(record);
        if rule.is_volatile {
            self.network.watchers.unwatch(&mut queue.swap_watch(record, Watch::default()));
        }
    }

    /// Puts a queued match's registers in the present frame.
    #[inline(always)]
    pub(super) fn load(&mut self, rule: &Rule, index: u32, record: u32) {
        let (saved, frame) = (self.network.rules[index as usize].queue.saved(record), &mut self.stack[self.base..]);
        for (&reg, &value) in rule.saved.iter().zip(saved) {
            frame[reg as usize] = value;
        }
    }

    /// Takes a rule's next match into the present frame, as fired.
    #[inline(always)]
    pub(crate) fn take(&mut self, rule: &Rule, index: u32, front: Front) {
        if front != Front::HELD {
            let (record, queue) = (front.0 as u32, &mut self.network.rules[index as usize].queue);
            queue.pop(record);
            if self.firings.is_multiple_of(FORESIGHT as u64) && queue.len() >= FORESIGHT / 2 {
                self.foresee(rule, index);
            }
            self.load(rule, index, record);
            self.discard(rule, index, record);
        }
        if rule.has_cells {
            self.pin(rule);
        }
    }

    /// Shows a rule's first matches, each in a frame of its own, and leaves them waiting.
    pub(crate) fn peek(
        &mut self,
        code: &Code,
        index: u32,
        order: Order,
        most: usize,
        mut show: impl FnMut(&Self, Rank),
    ) -> Fallible<()> {
        let (rule, mut shown) = (&code.rules[index as usize], Vec::new());
        self.flush(code);
        let outcome = loop {
            let (score, front) =
                match if shown.len() < most { self.queued_front(code, index, order) } else { Ok(Front::NONE) } {
                    Ok(Front::NONE) => break Ok(()),
                    Ok(front) => (self.score(rule, index, order, front), front.0 as u32),
                    Err(fault) if matches!(fault.cause(), crate::error::Cause::Unanswered(_)) => break Ok(()),
                    Err(fault) => break Err(fault),
                };
            self.network.rules[index as usize].queue.pop(front);
            shown.push(front);
            self.in_frame(rule.size, |this| {
                this.load(rule, index, front);
                show(this, score);
            });
        };
        for record in shown {
            self.network.rules[index as usize].queue.push(record);
            self.wake(code, index);
        }
        outcome
    }

    /// Whether the ledger has the match as fired already.
    #[inline]
    fn has_fired(&mut self, code: &Code, index: u32, record: u32) -> bool {
        if self.journal.ledger.is_empty() {
            return false;
        }
        let rule = &code.rules[index as usize];
        self.load(rule, index, record);
        self.is_in_ledger(code, index)
    }

    /// The things that the match in the present frame is about.
    pub(crate) fn things(&mut self, rule: &Rule) -> Words {
        for generator in rule.stamped.iter().filter(|generator| generator.width > 0) {
            self.bind(generator, self.reg(generator.element), false);
        }
        rule.things.iter().map(|&reg| self.reg(reg)).collect()
    }
}
