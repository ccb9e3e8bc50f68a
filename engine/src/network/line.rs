//! Matches that are no more than an element, and so need no records.

use crate::Session;
use crate::board::Word;
use crate::compile::Rule;

/// A batch of matches, in firing order, of a rule whose variables all come from its one element.
#[derive(Clone, Debug, Default)]
pub struct Line {
    pub elements: Vec<Word>,
    next: usize,
    pub found_at: u64,
}

impl Line {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.elements.is_empty()
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.elements.clear();
        self.next = 0;
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<Word> {
        let element = *self.elements.get(self.next)?;
        self.next += 1;
        if self.next == self.elements.len() {
            self.clear();
        }
        Some(element)
    }
}

impl Session {
    /// Takes the line's next match into the present frame, unless it must be compared with others. Says whether it did.
    #[inline(always)]
    pub(super) fn serve_line(&mut self, rule: &Rule, index: u32, may_hold: bool) -> bool {
        let state = &self.network.rules[index as usize];
        if may_hold && state.queue.len() == 0 && state.cursors.peek().is_none_or(|cursor| cursor.seed.is_none()) {
            return self.next_in_line(rule, index);
        }
        self.break_line(rule, index);
        false
    }

    /// Binds the next element that is still as it was found.
    #[inline(always)]
    fn next_in_line(&mut self, rule: &Rule, index: u32) -> bool {
        loop {
            let state = &mut self.network.rules[index as usize];
            let Some(element) = state.line.pop() else { return false };
            let (found_at, newest_first) = (state.line.found_at, state.order.newest_first);
            if self.bind_as_at(&rule.stamped[0], element, newest_first, found_at) {
                return true;
            }
        }
    }

    /// Moves a line's matches to the queue, where they can be compared with others, and wait.
    #[inline(never)]
    pub(super) fn break_line(&mut self, rule: &Rule, index: u32) {
        while self.next_in_line(rule, index) {
            self.queue_match(rule, index);
        }
    }
}
