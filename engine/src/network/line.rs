//! Matches that are no more than an element, and so need no records.

use super::agenda::Front;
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
    /// Takes the next match that still stands into the present frame.
    #[inline(always)]
    pub(super) fn next_in_line(&mut self, rule: &Rule, index: u32) -> Option<Front> {
        loop {
            let state = &mut self.network.rules[index as usize];
            let (element, found_at, newest_first) = (state.line.pop()?, state.line.found_at, state.order.newest_first);
            if self.bind_as_at(&rule.stamped[0], element, newest_first, found_at) {
                return Some(Front::HELD);
            }
        }
    }

    /// Moves a line's matches to the queue, where they can be compared with others, and wait.
    #[inline(never)]
    pub(super) fn break_line(&mut self, rule: &Rule, index: u32) {
        while self.next_in_line(rule, index).is_some() {
            self.queue_match(rule, index);
        }
    }
}
