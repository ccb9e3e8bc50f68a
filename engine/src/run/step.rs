//! The steps of a search that have a single outcome.

use stagecue_dsl::ir::Comparison;

use super::Search;
use crate::Session;
use crate::board::{Domain, Word};
use crate::compile::Code;
use crate::compile::form::{Expr, Generator, ItemKind, Source};
use crate::compile::plan::{Access, Step};
use crate::error::Fallible;

impl Session {
    #[inline(always)]
    pub(super) fn holds_between(
        &mut self,
        code: &Code,
        left: &Expr,
        comparison: Comparison,
        right: &Expr,
    ) -> Fallible<bool> {
        let (left, right) = (self.eval(code, left)?, self.eval(code, right)?);
        self.compare(left, comparison, right)
    }

    /// Runs any step but a comparison.
    #[inline(always)]
    pub(super) fn passes(&mut self, code: &Code, search: &Search, step: &Step) -> Fallible<bool> {
        match &step.access {
            Access::Bind(reg, value) => {
                let value = self.eval(code, value)?;
                self.set_reg(*reg, value);
                Ok(value.is_known())
            }
            Access::Identity(generator, value) => self.is_element(code, search, generator, value),
            Access::Tuple(generator, table, values) => self.is_fact(code, search, generator, *table, values),
            Access::Row(generator, site) => self.single_row(code, search, generator, site),
            Access::Compare(..) | Access::Direct => {
                self.passes_item(code, &search.query.items[step.item as usize].kind)
            }
        }
    }

    #[inline(never)]
    fn passes_item(&mut self, code: &Code, item: &ItemKind) -> Fallible<bool> {
        Ok(match item {
            ItemKind::Same(left, right, exact) => {
                let (left, right) = (self.eval(code, left)?, self.eval(code, right)?);
                if *exact { self.board.heap.identical(left, right) } else { self.board.heap.equal(left, right) }
            }
            ItemKind::Known(value, known) => self.eval(code, value)?.is_known() == *known,
            ItemKind::Member(list, item, expected) => {
                let (list, item) = (self.eval(code, list)?, self.eval(code, item)?);
                list.is_known() && item.is_known() && self.includes(list, item) == *expected
            }
            ItemKind::Match(value, pattern) => {
                let value = self.eval(code, value)?;
                value.is_known() && self.matches(code, value, pattern)?
            }
            ItemKind::Holds(call, expected) => {
                self.with_values(code, &call.inputs, |this, inputs| this.holds(code, call, inputs))? == *expected
            }
            ItemKind::Compare(..) | ItemKind::Generate(_) => unreachable!("these are planned with an access"),
        })
    }

    #[inline(never)]
    fn is_element(&mut self, code: &Code, search: &Search, generator: &Generator, value: &Expr) -> Fallible<bool> {
        let element = self.eval(code, value)?;
        if self.tracking {
            self.read_element(generator, element);
        }
        let is_member = match generator.source {
            Source::Stored(domain @ Domain::Instances(_), _) => self.is_member(domain, element),
            _ => true,
        };
        Ok(is_member && self.admit(search, generator, element))
    }

    #[inline(never)]
    fn is_fact(
        &mut self,
        code: &Code,
        search: &Search,
        generator: &Generator,
        table: u32,
        values: &[Expr],
    ) -> Fallible<bool> {
        let fact = self.with_values(
            code,
            values,
            #[inline(always)]
            |this, tuple| {
                let key = this.board.tuple_key(table, tuple);
                if this.tracking {
                    this.network.watchers.read_tuple(table, key, 0);
                }
                Ok(this.board.find_fact(table, key, tuple))
            },
        )?;
        Ok(fact.is_some_and(|fact| self.admit(search, generator, Word::small(fact.row.into()))))
    }
}
