//! The steps of a search that have a single outcome.

use super::{Search, Window};
use crate::Session;
use crate::board::{Domain, Word, fold_key};
use crate::compile::Code;
use crate::compile::form::{Expr, Generator, ItemKind, Reg, Source};
use crate::compile::plan::{Access, Choice, Node, Probe, Step};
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

    /// Goes down a plan for as long as that takes no call and leaves nothing to come back to: past tests, and joins
    /// that have at most one candidate. Returns where it stopped, or None if there is no match. Nothing is tracked.
    #[inline(always)]
    pub(crate) fn follow<'c>(
        &mut self,
        (mut node, mut steps): (&'c Node, &'c [Step]),
        window: Window,
        newest_first: bool,
    ) -> Option<(&'c Node, &'c [Step])> {
        loop {
            steps = self.sift(steps)?;
            let ([], [choice @ Choice { generator, probe: Some(probe), .. }, ..]) = (steps, &node.choices[..]) else {
                return Some((node, steps));
            };
            let Some((next, (member, is_exact))) =
                choice.planned().and_then(|next| Some((next, self.only_candidate(probe)?)))
            else {
                return Some((node, steps));
            };
            self.work += 1;
            if !self.bind_as_at(
                generator,
                probe.shape.domain.element(member?),
                newest_first,
                window.latest(generator.item),
            ) {
                return None;
            }
            (node, steps) = (next, next.steps_after(is_exact));
        }
    }

    /// The candidate, if any, and whether it is sure to have the key; unless there could be several.
    #[inline(always)]
    fn only_candidate(&mut self, probe: &Probe) -> Option<(Option<u32>, bool)> {
        if let Some(sole) = self.board.sole_member(probe.shape.domain) {
            return Some((Some(sole), false));
        }
        let index = self.board.ready_index(probe.number).filter(|&index| self.board.indexes[index].is_unique())?;
        let mut key = 0;
        for part in &probe.keys {
            key = fold_key(key, self.at_hand(part).filter(|part| part.is_plain() && part.is_known())?.bits() as u64);
        }
        Some((self.board.indexes[index].find_lone(key), true))
    }

    /// Returns whether the value is known.
    #[inline(always)]
    pub(super) fn assign(&mut self, reg: Reg, value: Word) -> bool {
        self.set_reg(reg, value);
        value.is_known()
    }

    #[inline(always)]
    pub(super) fn passes(&mut self, code: &Code, search: &Search, step: &Step) -> Fallible<bool> {
        let item = || &search.query.items[step.item as usize].kind;
        match &step.access {
            Access::Test(test, left, right) => {
                let (left, right) = (self.eval(code, left)?, self.eval(code, right)?);
                test.of_words(left, right).map_or_else(|| self.holds_between(item(), left, right), Ok)
            }
            Access::Bind(reg, value) => self.eval(code, value).map(|value| self.assign(*reg, value)),
            Access::Identity(generator, value) => self.is_element(code, search, generator, value),
            Access::Tuple(generator, table, values) => self.is_fact(code, search, generator, *table, values),
            Access::Row(generator, site) => self.single_row(code, search, generator, site),
            Access::Direct => self.passes_item(code, item()),
        }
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
