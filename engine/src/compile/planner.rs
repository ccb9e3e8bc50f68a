//! Works out one node of a plan: the steps that can run now, and the generators that could run next.

use std::cell::OnceCell;
use std::sync::OnceLock;

use stagecue_dsl::ir::Comparison;

use super::Symbols;
use super::form::{Expr, Generator, Item, ItemKind, Pattern, Query, SiteKind, Source};
use super::links::{Group, Links, Operand, Term, operand, term};
use super::plan::{Access, Bound, Choice, Limit, Node, Probe, Step};
use crate::board::{Column, Domain, Filter, IndexShape, Test, Word};

/// How many generators a node offers besides the next in reading order.
const ALTERNATIVES: usize = 12;

/// A query, of which some items have run.
pub struct Planner<'a> {
    query: &'a Query,
    symbols: &'a Symbols,
    done: Vec<bool>,
    /// The items from here on are left out.
    end: usize,
    /// Worked out again for each node that needs them, since thousands of rules would keep megabytes of them.
    links: OnceCell<Links>,
}

impl<'a> Planner<'a> {
    pub fn new(query: &'a Query, symbols: &'a Symbols, done: Vec<bool>, end: usize) -> Self {
        Self { query, symbols, done, end: end.min(query.items.len()), links: OnceCell::new() }
    }

    fn links(&self) -> &Links {
        self.links.get_or_init(|| Links::new(self.query))
    }

    /// Leaves out this item and those after it.
    pub fn up_to(self, item: u32) -> Self {
        Self { end: item as usize, ..self }
    }

    pub fn run(&mut self, item: u32) {
        self.done[item as usize..=item as usize + self.query.companions(item)].fill(true);
    }

    fn left(&self) -> impl Iterator<Item = u32> {
        (0..self.end as u32).filter(|&item| !self.done[item as usize])
    }

    fn is_ready(&self, needs: &[u32]) -> bool {
        needs.iter().all(|&item| self.done[item as usize])
    }

    pub fn run_step(&mut self, step: &Step) {
        self.run(step.item);
        step.settles.iter().for_each(|&test| self.run(test));
    }

    /// The tests, not yet run, that say that one of these terms equals its value.
    pub fn equalities<'e>(&self, pairs: impl Iterator<Item = (Term, &'e Expr)> + Clone) -> Box<[u32]> {
        let says = |a: &Expr, b: &Expr| pairs.clone().any(|(own, value)| term(a) == Some(own) && b.same(value));
        let tests = self.left().filter(|&item| match &self.query.items[item as usize].kind {
            ItemKind::Compare(a, Comparison::Equal, b) | ItemKind::Same(a, b, false) => says(a, b) || says(b, a),
            _ => false,
        });
        tests.collect()
    }

    fn step(&self, item: u32, access: Access) -> Step {
        let settles = match &access {
            // Any value has slots, so an owner may be unknown, which no `is` holds of.
            Access::Identity(generator, value) if !matches!(generator.source, Source::Stored(Domain::Owners, _)) => {
                self.equalities([((generator.element, None), value)].into_iter())
            }
            Access::Identity(_, value) => {
                let tie = matches!(&self.query.items[item as usize + 1].kind, ItemKind::Same(_, owner, _) if owner.same(value));
                tie.then_some(item + 1).into_iter().collect()
            }
            Access::Tuple(generator, _, values) => {
                self.equalities((generator.columns..).map(|reg| (reg, None)).zip(values))
            }
            _ => Box::default(),
        };
        let access = match &self.query.items[item as usize].kind {
            ItemKind::Compare(left, comparison, right) => {
                Access::Test(Test::of(*comparison), left.clone(), right.clone())
            }
            ItemKind::Same(left, right, _) => Access::Test(Test::SAME, left.clone(), right.clone()),
            ItemKind::Known(value, is_known) => Access::Test(
                if *is_known { Test::OTHER } else { Test::SAME },
                value.clone(),
                Expr::Const(Word::UNKNOWN),
            ),
            ItemKind::Match(value, Pattern::Bind(reg)) => Access::Bind(*reg, value.clone()),
            ItemKind::Generate(generator @ Generator { source: Source::Cell(site), .. }) => {
                Access::Row(generator.clone().into(), site.clone())
            }
            _ => access,
        };
        Step { item, access, settles, guard: OnceLock::new() }
    }

    fn choice(&self, item: u32, probe: Option<Probe>) -> Choice {
        let generator = self.query.generator(item).clone();
        Choice { generator, probe, delays_tests: false, next: OnceLock::new(), guard: OnceLock::new() }
    }

    fn take(&mut self, item: u32, access: Access, steps: &mut Vec<Step>) {
        let step = self.step(item, access);
        self.run_step(&step);
        steps.push(step);
    }

    pub fn plan(self) -> Box<Node> {
        self.plan_after(&[])
    }

    pub fn plan_after(mut self, implied: &[u32]) -> Box<Node> {
        let (before, end) = (self.done.clone(), self.end);
        // Around an item that can be observed, all run in reading order.
        let strict = self.query.items.iter().any(|item| item.observable);
        let mut steps = Vec::new();
        implied.iter().for_each(|&test| self.take(test, Access::Direct, &mut steps));
        // Cheap items run as early as they can, and costly ones when their turn has come and nothing cheap is left.
        loop {
            let count = steps.len();
            for item in self.left().take(if strict { 0 } else { usize::MAX }).collect::<Vec<_>>() {
                if let Some(access) =
                    self.single(item).filter(|_| !self.done[item as usize] && !self.query.items[item as usize].costly)
                {
                    self.take(item, access, &mut steps);
                }
            }
            if steps.len() == count {
                let next = self.left().next().and_then(|item| Some((item, self.single(item)?)));
                let keying = || Some((self.keying_cell().filter(|_| !strict)?, Access::Direct));
                let Some((item, access)) = next.or_else(keying) else { break };
                self.take(item, access, &mut steps);
            }
        }

        let mut left = self.left();
        let first = left.next().map(|item| self.choice(item, self.probe(item)));
        // The same bucket again is no alternative.
        let is_first = |other: &Probe| {
            matches!(&first, Some(Choice { probe: Some(probe), .. })
            if probe.number == other.number && probe.keys.iter().zip(&other.keys).all(|(a, b)| a.same(b)))
        };
        let others = left
            .filter(|_| !strict)
            .filter_map(|item| Some((item, self.probe(item).filter(|probe| !is_first(probe))?)));
        let others: Vec<_> = others.take(ALTERNATIVES).map(|(item, probe)| self.choice(item, Some(probe))).collect();
        let mut choices: Box<[Choice]> = first.into_iter().chain(others).collect();
        if let [first, others @ ..] = &mut choices[..]
            && !others.is_empty()
        {
            let tests =
                self.left().map(|item| self.query.items[item as usize].needs.iter().copied().chain([item]).collect());
            let is_open = |group: &Group| group.iter().all(|needs| !self.is_ready(needs));
            let joins = self.links().groups(self.query).filter(is_open).map(|group| group.concat());
            let [tested, joined] =
                [tests.collect(), joins.collect()].map(|groups| self.reached(first.generator.item, groups));
            for Choice { generator, delays_tests, .. } in others {
                *delays_tests = tested[generator.item as usize] && !joined[generator.item as usize];
            }
        }
        let joins = |choice: &Choice| choice.probe.as_ref().is_none_or(|probe| probe.joins);
        let is_clumsy = choices.first().is_some_and(|first| !joins(first)) && choices.iter().any(joins);
        Box::new(Node { steps: steps.into(), choices, implied: implied.len(), is_clumsy, done: before.into(), end })
    }

    /// By item, whether groups of those that have not run connect it with this one.
    fn reached(&self, item: u32, mut groups: Vec<Vec<u32>>) -> Vec<bool> {
        let mut is_reached = vec![false; self.done.len()];
        is_reached[item as usize] = true;
        loop {
            let count = groups.len();
            groups.retain(|group| {
                let touches = group.iter().any(|&item| is_reached[item as usize]);
                group
                    .iter()
                    .filter(|_| touches)
                    .for_each(|&item| is_reached[item as usize] = !self.done[item as usize]);
                !touches
            });
            if groups.len() == count {
                return is_reached;
            }
        }
    }

    /// A value that has a cell, can be read now, and gives a key to the generator that is next.
    fn keying_cell(&self) -> Option<u32> {
        let (next, links) = (self.left().next()?, self.links());
        let is_column = |member: &Operand| term(&member.0).is_some_and(|(reg, _)| self.query.setter(reg) == Some(next));
        self.left().find(|&item| match &self.query.items[item as usize] {
            Item {
                kind: ItemKind::Generate(Generator { source: Source::Cell(site), columns, width, .. }),
                needs,
                ..
            } => {
                let output = || links.class_of.get(&(columns + width - 1, None));
                matches!(site.kind, SiteKind::Value { .. })
                    && self.is_ready(needs)
                    && output().is_some_and(|&class| links.classes[class].iter().any(is_column))
            }
            _ => false,
        })
    }

    /// How to run an item now, if it has at most one outcome.
    fn single(&self, item: u32) -> Option<Access> {
        let item = &self.query.items[item as usize];
        let ItemKind::Generate(generator) = &item.kind else {
            return self.is_ready(&item.needs).then_some(Access::Direct);
        };
        let value = |reg| self.value_of((reg, None)).map(|value| value.0.clone());
        match &generator.source {
            &Source::Stored(Domain::Facts(table), _) => (generator.columns..generator.columns + generator.width)
                .map(value)
                .collect::<Option<_>>()
                .map(|values| Access::Tuple(generator.clone().into(), table, values)),
            Source::Stored(..) => value(generator.element)
                .or_else(|| self.given_owner(generator))
                .map(|value| Access::Identity(generator.clone().into(), value)),
            Source::Cell(site) if !site.kind.has_many_rows() => self.is_ready(&item.needs).then_some(Access::Direct),
            _ => None,
        }
    }

    /// Links stop at the first observable item, but an owner or a known instance is tied to its value all the same.
    fn given_owner(&self, generator: &Generator) -> Option<Expr> {
        let next = self.query.setter(generator.element).filter(|_| generator.order.is_none())? as usize + 1;
        let (ItemKind::Same(_, value, _) | ItemKind::Compare(_, _, value)) = &self.query.items[next].kind else {
            return None;
        };
        self.is_ready(&operand(self.query, value).1).then(|| value.clone())
    }

    /// Something that can be read now and must equal the term: a constant if there is one, else a plain read.
    fn value_of(&self, of: Term) -> Option<&Operand> {
        let links = self.links();
        let ready = links.classes[*links.class_of.get(&of)?].iter().filter(|member| self.is_ready(&member.1));
        ready.min_by_key(|member| (!matches!(member.0, Expr::Const(_)), term(&member.0).is_none()))
    }

    /// A bound in values that can be read now.
    fn bound(&self, &Bound { ref limit, is_lower }: &Bound<Operand>) -> Option<Bound> {
        let read = |value: &Operand| {
            Some(if self.is_ready(&value.1) { value } else { self.value_of(term(&value.0)?)? }.0.clone())
        };
        let limit = match limit {
            Limit::Exact(value, is_strict) => Limit::Exact(read(value)?, *is_strict),
            Limit::Sum(addends) => {
                Limit::Sum(addends.iter().map(|(sign, value)| Some((*sign, read(value)?))).collect::<Option<_>>()?)
            }
        };
        Some(Bound { limit, is_lower })
    }

    /// The best index for a stored generator.
    fn probe(&self, item: u32) -> Option<Probe> {
        let ItemKind::Generate(generator @ Generator { source: Source::Stored(domain, watched), .. }) =
            &self.query.items[item as usize].kind
        else {
            return None;
        };
        let columns = if let Domain::Facts(_) = domain {
            (0..generator.width).map(Column::argument).collect()
        } else {
            watched.clone()
        };
        let mut columns: Vec<_> =
            columns.into_iter().map(|column| (column, self.query.term_of(item, column))).collect();
        columns.sort_by_key(|(column, _)| column.slot);
        let mut keyed: Vec<_> =
            columns.iter().filter_map(|&(column, term)| Some((column, self.value_of(term)?))).collect();
        let links = self.links();
        for &(column, whole) in columns.iter().filter(|(_, whole)| self.value_of(*whole).is_none()) {
            let parts = links.parts.iter().filter(|part| links.are_equal(part.0, whole));
            keyed.extend(
                parts.filter_map(|&(_, part, reg)| Some((column.with_part(part), self.value_of((reg, None))?))),
            );
        }
        // A cell's inputs mostly lead back to one element. Without its state in the key, that never has to be refiled.
        let is_cell = |&item: &u32| {
            matches!(
                &self.query.items[item as usize].kind,
                ItemKind::Generate(Generator { source: Source::Cell(_), .. })
            )
        };
        if matches!(domain, Domain::Instances(_)) && keyed.iter().any(|(_, value)| value.1.iter().any(is_cell)) {
            keyed.retain(|(_, value)| !matches!(value.0, Expr::Const(_)));
        }
        if *domain == Domain::Owners && keyed.is_empty() {
            return None;
        }

        let bounds_on = |term: Term| -> Box<[Bound]> {
            let limits = links.limits.iter().filter(|limit| links.are_equal(limit.0, term));
            limits.filter_map(|(_, bound)| self.bound(bound)).collect()
        };
        let unkeyed = columns.iter().rev().filter(|(_, term)| self.value_of(*term).is_none());
        let worth = |bounds: &[Bound]| {
            bounds
                .iter()
                .map(|it| if matches!(it.limit, Limit::Exact(Expr::Const(_), _)) { 1 } else { 2 })
                .sum::<usize>()
        };
        let ranked = unkeyed.map(|&(column, term)| (column, bounds_on(term))).filter(|(_, bounds)| !bounds.is_empty());
        let (ranked, bounds) = ranked.max_by_key(|(_, bounds)| worth(bounds)).unzip();

        let joins = keyed.iter().any(|(_, value)| !matches!(value.0, Expr::Const(_)));
        let probe = |filters, filtered| {
            let shape = IndexShape {
                domain: *domain,
                keys: keyed.iter().map(|(column, _)| *column).collect(),
                ranked,
                filters,
            };
            let (keys, bounds) =
                (keyed.iter().map(|(_, value)| value.0.clone()).collect(), bounds.clone().unwrap_or_default());
            Probe { number: self.symbols.index_number(&shape), shape, keys, bounds, filtered, joins }
        };
        let filter = |&(term, value, must_have): &(Term, _, _)| {
            Some(Filter { column: columns.iter().find(|column| column.1 == term)?.0, value, must_have })
        };
        let filters: Vec<_> =
            links.filters.iter().filter(|_| !joins && *domain != Domain::Owners).filter_map(filter).collect();
        Some(probe(Vec::new(), (!filters.is_empty()).then(|| Box::new(probe(filters, None)))))
    }
}
