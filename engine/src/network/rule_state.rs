//! What the network keeps for each rule, and whether the rule is worth asking for a match.

use std::collections::BinaryHeap;

use super::agenda::Order;
use super::cursor::Cursor;
use super::line::Line;
use super::queue::Queue;
use super::seeds::Seeds;
use crate::Session;
use crate::board::{KeyTable, Marker};
use crate::compile::{Code, Rule};

const AWAKE: u32 = u32::MAX;
const SEVERAL: u32 = u32::MAX - 1;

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
}
