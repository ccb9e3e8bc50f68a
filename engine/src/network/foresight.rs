//! Looks ahead along a rule's queue, to have the facts that its next firings will state in the cache.
//!
//! In a large table, finding whether a fact is there already is a cache miss that costs more than the rest of a firing.

use crate::Session;
use crate::board::{CACHED, Word};
use crate::compile::Rule;
use crate::compile::form::{Expr, StatementKind};

/// How many matches are looked at together.
pub const FORESIGHT: usize = 32;
/// The most arguments of a fact that is looked for.
const WIDEST: usize = 4;

impl Session {
    #[inline(never)]
    pub(super) fn foresee(&self, rule: &Rule, index: u32) {
        for statement in &rule.body {
            let StatementKind::Remember { table, arguments, .. } = &statement.kind else { continue };
            if self.board.facts[*table as usize].len() > CACHED && arguments.len() <= WIDEST {
                self.foresee_fact(rule, index, *table, arguments);
            }
        }
    }

    /// Gives up on an argument that has to be worked out.
    fn foresee_fact(&self, rule: &Rule, index: u32, table: u32, arguments: &[Expr]) -> Option<()> {
        let (mut tuple, mut sources) = ([Word::ZERO; WIDEST], [usize::MAX; WIDEST]);
        for (place, argument) in arguments.iter().enumerate() {
            match *argument {
                Expr::Const(value) => tuple[place] = value,
                Expr::Reg(reg) => sources[place] = rule.saved.iter().position(|&saved| saved == reg)?,
                _ => return None,
            }
        }
        let (queue, mut keys) = (&self.network.rules[index as usize].queue, [0; FORESIGHT]);
        for (key, record) in keys.iter_mut().zip(queue.listed()) {
            let (saved, tuple) = (queue.saved(record), &mut tuple[..arguments.len()]);
            tuple.iter_mut().zip(sources).for_each(|(value, source)| *value = *saved.get(source).unwrap_or(value));
            *key = self.board.tuple_key(table, tuple);
        }
        self.board.facts[table as usize].warm(&keys);
        Some(())
    }
}
