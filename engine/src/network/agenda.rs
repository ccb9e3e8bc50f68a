//! Finds a rule's next match, doing no more work than that takes.

use std::collections::BinaryHeap;

use super::cursor::Cursor;
use super::foresight::FORESIGHT;
use super::line::Line;
use super::queue::Queue;
use super::seeds::Seeds;
use super::watchers::Watch;
use crate::Session;
use crate::board::{KeyTable, Marker, Word, Words};
use crate::compile::{Code, Rank, Rule};
use crate::error::Fallible;
use crate::run::{Flow, Window};

/// The fewest seeds, cursors and matches that are worth looking through for void ones.
pub const LEAST_BACKLOG: usize = 64;

const AWAKE: u32 = u32::MAX;
const SEVERAL: u32 = u32::MAX - 1;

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

/// Every match that holds and has not fired is in the queue or the line, ahead of a cursor, or to be found from a seed.
#[derive(Clone, Debug)]
pub struct RuleState {
    /// Which of its bits is clear, as one ruleset has found that it has no match; or [`AWAKE`], or [`SEVERAL`].
    asleep: u32,
    /// All its matches are still to be found: it has never been searched, or a global that it names has changed.
    pub is_fresh: bool,
    pub reset_at: u64,
    has_slept: bool,
    pub(super) order: Order,
    pub(super) seeds: Seeds,
    pub(super) cursors: BinaryHeap<Cursor>,
    pub(super) queue: Queue,
    pub(super) line: Line,
    /// Records whose keys must be worked out, each with whether it is queued under an old one.
    pub(super) unranked: Vec<(u32, bool)>,
    pub(super) tidy_queue_at: usize,
    /// Its cells, by item and inputs; those that are out of date; and the work spent on them since the last sweep.
    pub(super) cells: KeyTable,
    pub(super) stale: Vec<u32>,
    pub(super) effort: usize,
    pub(super) sweep_at: usize,
}

impl RuleState {
    pub fn new(rule: &Rule) -> Self {
        Self {
            asleep: AWAKE,
            is_fresh: true,
            reset_at: 0,
            has_slept: false,
            order: Order::default(),
            seeds: Seeds::default(),
            cursors: BinaryHeap::new(),
            queue: Queue::new(rule),
            line: Line::default(),
            unranked: Vec::new(),
            tidy_queue_at: 0,
            cells: KeyTable::default(),
            stale: Vec::new(),
            effort: 0,
            sweep_at: 0,
        }
    }

    /// Whether it has no matches but those that its seeds may give.
    #[inline(always)]
    pub(super) fn is_drained(&self) -> bool {
        self.queue.len() == 0 && self.cursors.is_empty() && self.line.is_empty()
    }

    #[cold]
    fn shrink(&mut self) {
        self.has_slept = true;
        self.cursors.shrink_to_fit();
        self.queue.shrink();
        self.line.elements.shrink_to_fit();
    }

    pub fn mark(&self, marker: &mut Marker) {
        marker.keep(self.queue.words());
        marker.keep(&self.line.elements);
        let waiting = self.cursors.iter().filter_map(|cursor| cursor.seed.as_ref());
        self.seeds.iter().chain(waiting).for_each(|seed| marker.keep(&[seed.element]));
    }
}

impl Session {
    #[inline(always)]
    pub(super) fn wake(&mut self, code: &Code, rule: u32) {
        let asleep = &mut self.network.rules[rule as usize].asleep;
        if *asleep == AWAKE {
            return;
        }
        match std::mem::replace(asleep, AWAKE) {
            SEVERAL => self.wake_everywhere(code, rule),
            bit => self.network.awake.insert(bit as usize),
        }
    }

    #[inline(never)]
    fn wake_everywhere(&mut self, code: &Code, rule: u32) {
        code.rules[rule as usize].bits.iter().for_each(|&bit| self.network.awake.insert(bit as usize));
    }

    /// Has the ruleset that this bit belongs to pass over a rule, until something wakes it.
    #[inline(always)]
    pub(crate) fn sleep(&mut self, index: u32, bit: usize) {
        let state = &mut self.network.rules[index as usize];
        state.asleep = if state.asleep == AWAKE || state.asleep == bit as u32 { bit as u32 } else { SEVERAL };
        // Among thousands of rules, most are searched once and then seldom have a match.
        if !state.has_slept {
            state.shrink();
        }
        self.network.awake.remove(bit);
    }

    /// Spares a rule that has just fired from being asked again, if nothing could give it a match.
    #[inline(always)]
    pub(crate) fn rest(&mut self, code: &Code, index: u32, bit: usize) {
        self.flush(code);
        let state = &self.network.rules[index as usize];
        if state.seeds.is_empty()
            && state.is_drained()
            && state.stale.is_empty()
            && !state.is_fresh
            && state.unranked.is_empty()
        {
            self.sleep(index, bit);
        }
    }

    /// Ends all of a rule's matches, so that each one that holds is new.
    #[inline]
    pub(crate) fn reset(&mut self, code: &Code, rule: u32) {
        self.network.rules[rule as usize].reset_at = self.board.clock;
        self.search_afresh(code, rule);
    }

    /// Has a rule find all its matches again. Only the ledger can then tell which have fired.
    #[inline]
    pub(crate) fn search_afresh(&mut self, code: &Code, rule: u32) {
        self.network.rules[rule as usize].is_fresh = true;
        self.wake(code, rule);
    }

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
            let state = &self.network.rules[index as usize];
            if !state.seeds.is_empty() {
                if state.is_drained() {
                    match if may_hold && !rule.has_cells { self.try_only_seed(code, rule, index) } else { None } {
                        Some(is_held) => return Ok(if is_held { Front::HELD } else { Front::NONE }),
                        None if self.grow_seeds(code, rule, index, may_hold)? == Flow::Held => return Ok(Front::HELD),
                        None => {}
                    }
                } else if !self.can_wait(rule, index) {
                    self.grow_seeds(code, rule, index, false)?;
                    self.tidy_if_due(rule, index);
                }
            }
            let state = &self.network.rules[index as usize];
            if !state.line.is_empty() {
                if !may_hold || state.queue.len() > 0 || state.cursors.len() > 1 {
                    self.break_line(rule, index);
                } else if let Some(held) = self.next_in_line(rule, index) {
                    return Ok(held);
                }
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
    pub(crate) fn take(&mut self, code: &Code, rule: &Rule, index: u32, front: Front) {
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
        if self.journal.is_on() {
            self.enter_fired(code, index);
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
