//! Facts are remembered and forgotten.

use crate::board::{FactId, GONE, Word};
use crate::compile::Code;
use crate::error::Fallible;
use crate::{Event, Session};

impl Session {
    #[inline(always)]
    pub(crate) fn remember_tuple(&mut self, code: &Code, table: u32, tuple: &[Word]) -> Fallible<()> {
        let key = self.board.tuple_key(table, tuple);
        self.network.watchers.expect_tuple(table, key);
        if let Some(row) = self.board.facts[table as usize].find_in_place(&self.board.heap, key, tuple) {
            self.make_unconditional(FactId { table, row });
            return Ok(());
        }
        let born = self.board.tick_for_new_fact();
        let fact = self.insert_fact(code, table, key, tuple, born);
        self.report(|this| Event::Remember { fact: this.board.export_fact(fact), concluded: false });
        self.settle_facts(code, table)
    }

    #[inline(always)]
    pub(crate) fn insert_fact(&mut self, code: &Code, table: u32, key: u64, tuple: &[Word], born: u64) -> FactId {
        let fact = FactId { table, row: self.board.facts[table as usize].insert(key, tuple, born) };
        self.journal.note_fact(&self.board, fact);
        self.fact_changed(code, fact, key, born);
        fact
    }

    pub(crate) fn forget_fact(&mut self, code: &Code, fact: FactId) -> Fallible<()> {
        self.report(|this| Event::Forget { fact: this.board.export_fact(fact), unsupported: false });
        self.remove_fact(code, fact);
        self.settle_facts(code, fact.table)
    }

    pub(crate) fn remove_fact(&mut self, code: &Code, fact: FactId) {
        self.journal.note_fact(&self.board, fact);
        self.make_unconditional(fact);
        let key = self.board.tuple_key(fact.table, self.board.tuple(fact));
        let now = self.board.tick();
        self.board.facts[fact.table as usize].remove(key, fact.row, now);
        self.fact_changed(code, fact, key, GONE);
    }

    #[inline]
    pub(crate) fn settle_facts(&mut self, code: &Code, table: u32) -> Fallible<()> {
        if self.network.watchers.tables >> (table % 64) & 1 == 0 { Ok(()) } else { self.settle(code) }
    }
}
