//! Calls of routines that have no effects: nested conditions, relations, functions and formulas.

use super::tuples::TupleSet;
use super::{Search, Sink, Solutions};
use crate::Session;
use crate::board::{Word, check_size};
use crate::compile::Code;
use crate::compile::form::{Body, Branch, Call, Routine, Site, SiteKind, Target};
use crate::error::{Fallible, Fault};

impl Call {
    /// Like a comparison, a relation does not hold of an unknown value.
    #[inline]
    pub fn lacks_input(&self, inputs: &[Word]) -> bool {
        matches!(self.target, Target::Relation(..)) && inputs.contains(&Word::UNKNOWN)
    }
}

impl Routine {
    pub fn is_declarative(&self) -> bool {
        matches!(self.body, Body::Answers { .. })
    }
}

impl Session {
    /// Runs a call, which an error names if it is of a relation.
    #[inline]
    pub(crate) fn calling<T>(
        &mut self,
        code: &Code,
        call: &Call,
        inputs: &[Word],
        run: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        match &call.target {
            Target::Inner(_) => run(self),
            Target::Relation(..) => {
                self.nested(run).map_err(|fault| fault.inside(|| self.describe_call(code, call, inputs)))
            }
        }
    }

    pub(crate) fn describe_call(&self, code: &Code, call: &Call, inputs: &[Word]) -> String {
        let Target::Relation(index, given) = &call.target else { return "in a nested condition".into() };
        let Some(((name, _), relation)) = code.program().relations.get_index(*index) else { return String::new() };
        let mut inputs = inputs.iter();
        let mut argument = |&given: &bool| inputs.next().filter(|_| given).map(|&input| self.board.heap.excerpt(input));
        let arguments = given.iter().map(|given| if *given { argument(given) } else { None }.unwrap_or("_".into()));
        format!("in {} `{}`", if relation.is_action { "action" } else { "relation" }, signature(name, arguments))
    }

    pub(crate) fn call_function(&mut self, code: &Code, function: usize, arguments: &[Word]) -> Fallible<Word> {
        let describe = |this: &Self| {
            let name = code.program().functions.get_index(function).map_or("", |((name, _), _)| name);
            signature(name, arguments.iter().map(|&argument| this.board.heap.excerpt(argument)))
        };
        match self.nested(|this| this.value(code, &code.functions[function], arguments)) {
            Ok(Some(value)) => Ok(value),
            Ok(None) if self.searching > 0 => Ok(Word::UNKNOWN),
            Ok(None) => Err(Fault::new(format!("no definition of the function matches `{}`", describe(self)))),
            Err(fault) => Err(fault.inside(|| format!("in function `{}`", describe(self)))),
        }
    }

    /// A formula over unknown slots is unknown, wherever it is read.
    pub(crate) fn call_formula(&mut self, code: &Code, formula: usize, owner: Word) -> Fallible<Word> {
        let default = &code.defaults[formula];
        self.searching += 1;
        let value = self.nested(|this| this.value(code, &default.routine, &[owner]));
        self.searching -= 1;
        let value = value
            .map_err(|fault| fault.inside(|| format!("in the formula for `{}`", self.place_name(owner, default.slot))));
        Ok(value?.unwrap_or(Word::UNKNOWN))
    }

    /// The value of an aggregate, or of the first case that applies.
    pub(crate) fn value(&mut self, code: &Code, routine: &Routine, inputs: &[Word]) -> Fallible<Option<Word>> {
        self.in_routine(routine, inputs, |this| match &routine.body {
            Body::Fold(fold, branch) => this.fold(code, *fold, branch).map(Some),
            Body::Cases(cases) => {
                for case in cases {
                    if this.first(code, &case.guard)? {
                        let value = this.eval(code, &case.value);
                        return value.map(Some).map_err(|fault| case.span.into_iter().fold(fault, Fault::at));
                    }
                }
                Ok(None)
            }
            Body::Answers { .. } | Body::Clauses(..) => Ok(None),
        })
    }

    /// Leaves the first match in the registers.
    #[inline]
    pub(crate) fn first(&mut self, code: &Code, branch: &Branch) -> Fallible<bool> {
        if branch.query.items.is_empty() {
            return Ok(true);
        }
        if branch.query.order.is_empty() || branch.results.is_empty() {
            return self.exists(code, &branch.query);
        }
        let matches = self.solutions(code, branch, 1, false)?;
        let found = matches.count > 0;
        if found {
            branch.results.iter().zip(matches.results(0)).for_each(|(&reg, &value)| self.set_reg(reg, value));
        }
        self.recycle(matches.words);
        Ok(found)
    }

    /// At least the first `wanted` matches, if there are so many.
    pub(crate) fn solutions(
        &mut self,
        code: &Code,
        branch: &Branch,
        wanted: usize,
        newest_first: bool,
    ) -> Fallible<Solutions> {
        let mut search = Search::new(&branch.query, Sink::Gather(&branch.results));
        (search.wanted, search.newest_first) = (wanted, newest_first);
        self.gather(code, &mut search, branch.query.root(&code.symbols))
    }

    /// Whether a call has an answer.
    #[inline]
    pub(crate) fn holds(&mut self, code: &Code, call: &Call, inputs: &[Word]) -> Fallible<bool> {
        // A support must know which facts it rests on, and not just that there are some.
        let lookup = code
            .routine(call)
            .lookup(&code.symbols)
            .filter(|_| !self.network.beliefs.is_weighing && !call.lacks_input(inputs));
        lookup
            .and_then(|lookup| self.look(code, lookup, inputs))
            .map_or_else(|| self.has_witness(code, call, inputs), |sight| Ok(sight.holds))
    }

    #[inline(never)]
    fn has_witness(&mut self, code: &Code, call: &Call, inputs: &[Word]) -> Fallible<bool> {
        let routine = code.routine(call);
        let (Body::Answers { branches, tabled: false, .. }, false) = (&routine.body, call.lacks_input(inputs)) else {
            return Ok(self.answers(code, call, inputs, false, true)?.0 > 0);
        };
        self.calling(code, call, inputs, |this| {
            this.in_routine(routine, inputs, |this| {
                let start = this.network.watchers.reads.len();
                for branch in branches {
                    let failed = start..this.network.watchers.reads.len();
                    if this.exists(code, &branch.query)? {
                        this.network.watchers.reads.drain(failed);
                        return Ok(true);
                    }
                }
                Ok(false)
            })
        })
    }

    /// How many distinct answers a call has, and the answers in order, end to end.
    pub(crate) fn answers(
        &mut self,
        code: &Code,
        call: &Call,
        inputs: &[Word],
        newest_first: bool,
        wants_one: bool,
    ) -> Fallible<(usize, Vec<Word>)> {
        let routine = code.routine(call);
        let set = self.calling(code, call, inputs, |this| match &routine.body {
            _ if call.lacks_input(inputs) => Ok(TupleSet::default()),
            Body::Answers { tabled: true, .. } => this.solve(code, call, inputs, wants_one),
            Body::Answers { branches, .. } => this.in_routine(routine, inputs, |this| {
                let mut set = TupleSet::reusing(this.spare.pop().unwrap_or_default());
                for branch in branches {
                    let matches = this.solutions(code, branch, if wants_one { 1 } else { usize::MAX }, newest_first)?;
                    (0..matches.count).for_each(|index| _ = set.insert(&this.board.heap, matches.results(index)));
                    this.recycle(matches.words);
                    check_size(set.count)?;
                    if wants_one && set.count > 0 {
                        break;
                    }
                }
                Ok(set)
            }),
            _ => this.clause_answers(code, call, inputs, wants_one),
        })?;
        Ok((set.count, set.words))
    }

    /// The rows of a cell, computed afresh.
    #[inline(always)]
    pub(crate) fn site_rows(
        &mut self,
        code: &Code,
        site: &Site,
        inputs: &[Word],
        newest_first: bool,
    ) -> Fallible<(usize, Vec<Word>)> {
        let value = match site.kind {
            SiteKind::Holds(expected) => {
                return Ok((usize::from(self.holds(code, &site.call, inputs)? == expected), Vec::new()));
            }
            SiteKind::Answers { .. } => return self.answers(code, &site.call, inputs, newest_first, false),
            SiteKind::Value { lenient } => match self.value(code, code.routine(&site.call), inputs) {
                Err(fault) if lenient && !fault.is_interruption() => None,
                value => value?,
            },
        };
        let mut row = self.spare.pop().unwrap_or_default();
        row.push(value.unwrap_or(Word::UNKNOWN));
        Ok((1, row))
    }
}

pub fn signature(name: &str, arguments: impl Iterator<Item = String>) -> String {
    match arguments.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => name.into(),
        arguments => format!("{name}({arguments})"),
    }
}
