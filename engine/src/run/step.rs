//! The steps of a search that have a single outcome.

use super::Scope;
use super::failure::Ending;
use crate::Session;
use crate::board::{Domain, Word};
use crate::compile::Code;
use crate::compile::form::{Expr, Generator, ItemKind, Reg, Source};
use crate::compile::plan::{Access, Step};
use crate::error::Fallible;

impl Session {
    /// Runs steps for as long as that takes no call. Returns those that are left, or None if one has failed.
    #[inline(always)]
    pub(crate) fn sift<'c>(&mut self, steps: &'c [Step]) -> Option<&'c [Step]> {
        let mut steps = steps.iter();
        loop {
            let left = steps.as_slice();
            let passes = match steps.next().map(|step| &step.access) {
                Some(Access::Test(test, left, right)) => {
                    self.at_hand(left).and_then(|left| test.of_words(left, self.at_hand(right)?))
                }
                Some(Access::Bind(reg, value)) => self.at_hand(value).map(|value| self.assign(*reg, value)),
                _ => None,
            };
            match passes {
                Some(true) => {}
                Some(false) => return None,
                None => return Some(left),
            }
        }
    }

    /// Returns whether the value is known.
    #[inline(always)]
    pub(super) fn assign(&mut self, reg: Reg, value: Word) -> bool {
        self.set_reg(reg, value);
        value.is_known()
    }

    #[inline(always)]
    pub(super) fn passes(&mut self, code: &Code, scope: &Scope, step: &Step) -> Fallible<Ending> {
        match &step.access {
            Access::Test(test, left, right) => {
                let (left, right) = (self.eval(code, left)?, self.eval(code, right)?);
                match test.of_words(left, right) {
                    Some(holds) => Ok(holds.into()),
                    None => self.holds_between(scope.query.kind_of(step), left, right).map(Ending::from),
                }
            }
            Access::Bind(reg, value) => self.eval(code, value).map(|value| self.assign(*reg, value).into()),
            _ => self.passes_rarer(code, scope, step),
        }
    }

    #[inline(always)]
    fn passes_rarer(&mut self, code: &Code, scope: &Scope, step: &Step) -> Fallible<Ending> {
        match &step.access {
            Access::Identity(generator, value) => self.is_element(code, scope, generator, value),
            Access::Tuple(generator, table, values) => self.is_fact(code, scope, generator, *table, values),
            Access::Row(generator, site) => self.single_row(code, scope, generator, site),
            _ => self.passes_item(code, scope.query.kind_of(step)),
        }
        .map(Ending::from)
    }

    #[inline(never)]
    fn holds_between(&self, item: &ItemKind, left: Word, right: Word) -> Fallible<bool> {
        match *item {
            ItemKind::Compare(_, comparison, _) => self.compare(left, comparison, right),
            ItemKind::Same(_, _, true) => Ok(self.board.heap.identical(left, right)),
            ItemKind::Known(_, is_known) => Ok(left.is_known() == is_known),
            _ => Ok(self.board.heap.equal(left, right)),
        }
    }

    #[inline(never)]
    fn passes_item(&mut self, code: &Code, item: &ItemKind) -> Fallible<bool> {
        Ok(match item {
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
            _ => unreachable!("the others are planned with an access"),
        })
    }

    #[inline(always)]
    fn is_element(&mut self, code: &Code, scope: &Scope, generator: &Generator, value: &Expr) -> Fallible<bool> {
        let element = self.eval(code, value)?;
        if self.tracking {
            self.read_element(generator, element);
        }
        let is_member = match generator.source {
            Source::Stored(domain @ Domain::Instances(_), _) => self.is_member(domain, element),
            _ => true,
        };
        Ok(is_member && self.admit(scope, generator, element))
    }

    #[inline(never)]
    fn is_fact(
        &mut self,
        code: &Code,
        scope: &Scope,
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
        Ok(fact.is_some_and(|fact| self.admit(scope, generator, Word::small(fact.row.into()))))
    }
}
