//! Frees the texts, lists, terms and identities that nothing refers to any more.

use crate::Session;
use crate::compile::Code;

/// The least garbage, in words, that is worth a collection.
const LEAST_DEBT: usize = 1 << 13;

impl Session {
    /// Call only where every word in use is on the stack or in the session: between firings, or turns of a loop.
    #[inline]
    pub(crate) fn collect_if_due(&mut self, code: &Code) {
        if self.is_collection_due() {
            self.collect(code);
        }
    }

    #[inline(always)]
    pub(super) fn is_collection_due(&self) -> bool {
        self.board.heap.debt > self.collect_at + LEAST_DEBT
    }

    #[cold]
    fn collect(&mut self, code: &Code) {
        if self.searching > 0 {
            return;
        }
        self.flush(code);
        self.shelve(code);
        let board = &self.board;
        let mut marker = board.heap.marker();
        marker.keep(&self.stack[..self.top]);
        marker.keep(&self.defaults);
        board.objects.mark(&mut marker, |index| board.heap.text_of(index).is_some());
        board.facts.iter().for_each(|facts| marker.keep(facts.words()));
        self.network.mark(&mut marker);
        self.journal.mark(&mut marker);
        let marks = marker.marks;
        self.board.heap.sweep(&marks, |freed| self.board.objects.release(freed));
        // Waiting for as much garbage as this took work keeps the cost in proportion.
        self.collect_at = marks.visited;
    }
}
