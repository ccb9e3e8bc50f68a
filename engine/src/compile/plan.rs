//! Join plans: a tree of the orders in which a query's items can run, grown as searches go down it.
//!
//! A plan knows nothing of the data. Where it offers a choice, the search decides by the sizes that it finds.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use stagecue_dsl::ir::Comparison;

use super::Symbols;
use super::form::{Expr, Generator, Item, ItemKind, Pattern, Query, Reg, Site, SiteKind, Source};
use crate::board::{Column, Domain, IndexShape};

/// How many generators a node offers besides the next in reading order.
const ALTERNATIVES: usize = 12;

#[derive(Debug)]
pub struct Plans {
    links: Links,

    /// By cell: the query that ends with it.
    prefixes: Box<[OnceLock<Box<Query>>]>,
    /// Some item is observable, so the items run in reading order.
    strict: bool,
}

/// Steps that pass or fail, then a choice of generators. Without a choice, the match is complete.
#[derive(Debug)]
pub struct Node {
    pub steps: Box<[Step]>,
    /// The first is the next generator in reading order, which keeps matches in firing order.
    pub choices: Box<[Choice]>,
    /// How many of the first steps only test what an exact key has ensured.
    implied: usize,
    /// The first choice is a cross product, and another is a join.
    pub is_clumsy: bool,
    /// The items that ran before this node, and the first that is no part of the plan.
    done: Box<[bool]>,
    end: usize,
}

/// An item that has at most one outcome.
#[derive(Debug)]
pub struct Step {
    pub item: u32,
    pub access: Access,
    /// The tests that its access makes needless.
    settles: Box<[u32]>,
    guard: OnceLock<Box<Node>>,
}

/// How a step runs. The common ones hold copies of their items, which saves looking those up.
#[derive(Debug)]
#[repr(u8)]
pub enum Access {
    Compare(Comparison, Expr, Expr),
    Bind(Reg, Expr),
    /// The element is this value.
    Identity(Box<Generator>, Expr),
    /// The fact is this tuple.
    Tuple(Box<Generator>, u32, Box<[Expr]>),
    /// The cell has at most one row.
    Row(Box<Generator>, Arc<Site>),
    /// Any other item.
    Direct,
}

/// A generator that could run next.
#[derive(Debug)]
pub struct Choice {
    pub generator: Generator,
    /// Without one, its candidates are computed.
    pub probe: Option<Probe>,
    next: OnceLock<Box<Node>>,
    guard: OnceLock<Box<Node>>,
}

#[derive(Debug)]
pub struct Probe {
    pub number: usize,
    pub shape: IndexShape,
    pub keys: Box<[Expr]>,
    pub bounds: Box<[Bound]>,

    /// Some key comes from an earlier item.
    joins: bool,
}

/// A limit on the ranked column.
#[derive(Debug)]
pub struct Bound {
    pub value: Expr,
    pub is_lower: bool,
    pub strict: bool,
}

/// A register, or a slot of the element in one.
type Term = (Reg, Option<u32>);

fn term(expr: &Expr) -> Option<Term> {
    match expr {
        Expr::Reg(reg) => Some((*reg, None)),
        Expr::Field(reg, column) => Some((*reg, Some(column.slot))),
        _ => None,
    }
}

/// A value, and the items that must run before it can be read.
#[derive(Debug)]
struct Operand(Expr, SmallVec<[u32; 4]>);

/// What the equalities and inequalities of a query say about its terms.
#[derive(Debug, Default)]
struct Links {
    class_of: FxHashMap<Term, usize>,
    /// Values that are all equal in a match.
    classes: Vec<Vec<Operand>>,
    /// A term, a limit on it, whether that is a lower one, and whether it is strict.
    limits: Vec<(Term, Operand, bool, bool)>,
    /// A term that is taken apart, the place of one part counted from 1, and the register that takes it.
    parts: Vec<(Term, u8, Reg)>,
}

impl Links {
    fn new(query: &Query) -> Self {
        let mut links = Self::default();
        let end = query.items.iter().take_while(|item| !item.observable).count();
        for item in &query.items[..end] {
            match &item.kind {
                ItemKind::Compare(a, Comparison::Equal, b) | ItemKind::Same(a, b, _) => links.equate(query, a, b),
                ItemKind::Match(value, Pattern::Bind(reg)) => links.equate(query, &Expr::Reg(*reg), value),
                ItemKind::Match(value, Pattern::Compound(_, parts)) => {
                    for (place, part) in (1..=u8::MAX).zip(parts) {
                        if let (Some(whole), Pattern::Bind(reg)) = (term(value), part) {
                            links.parts.push((whole, place, *reg));
                        }
                    }
                }
                ItemKind::Compare(a, comparison, b) => links.limit(query, a, *comparison, b),
                _ => {}
            }
        }
        for (_, a, comparison, b) in query.implied.iter().filter(|implied| (implied.0 as usize) < end) {
            links.limit(query, a, *comparison, b);
        }
        links.classes.iter_mut().for_each(Vec::shrink_to_fit);
        links.classes.shrink_to_fit();
        links.limits.shrink_to_fit();
        links
    }

    fn limit(&mut self, query: &Query, a: &Expr, comparison: Comparison, b: &Expr) {
        let (is_lower, strict) = match comparison {
            Comparison::Equal | Comparison::NotEqual => return,
            Comparison::Greater => (true, true),
            Comparison::AtLeast => (true, false),
            Comparison::Less => (false, true),
            Comparison::AtMost => (false, false),
        };
        for (limited, limit, is_lower) in [(a, b, is_lower), (b, a, !is_lower)] {
            self.limits.extend(term(limited).map(|term| (term, operand(query, limit), is_lower, strict)));
        }
    }

    fn class(&mut self, query: &Query, expr: &Expr) -> Option<usize> {
        Some(*self.class_of.entry(term(expr)?).or_insert_with(|| {
            self.classes.push(vec![operand(query, expr)]);
            self.classes.len() - 1
        }))
    }

    fn equate(&mut self, query: &Query, a: &Expr, b: &Expr) {
        match (self.class(query, a), self.class(query, b)) {
            (Some(first), Some(second)) if first != second => {
                let (from, to) = if self.classes[first].len() < self.classes[second].len() {
                    (first, second)
                } else {
                    (second, first)
                };
                let moved = std::mem::take(&mut self.classes[from]);
                self.class_of.extend(moved.iter().filter_map(|member| term(&member.0)).map(|term| (term, to)));
                self.classes[to].extend(moved);
            }
            (Some(class), None) => self.classes[class].push(operand(query, b)),
            (None, Some(class)) => self.classes[class].push(operand(query, a)),
            _ => {}
        }
    }

    fn are_equal(&self, a: Term, b: Term) -> bool {
        a == b || self.class_of.get(&a).is_some_and(|class| self.class_of.get(&b) == Some(class))
    }
}

fn operand(query: &Query, expr: &Expr) -> Operand {
    let mut needs = SmallVec::new();
    query.needs_of(expr, &mut needs);
    Operand(expr.clone(), needs)
}

impl Query {
    fn plans(&self) -> &Plans {
        self.plans.get_or_init(|| {
            let strict = self.items.iter().any(|item| item.observable);
            Box::new(Plans {
                links: Links::new(self),

                prefixes: self.items.iter().map(|_| OnceLock::new()).collect(),
                strict,
            })
        })
    }

    #[inline(always)]
    pub fn root(&self, symbols: &Symbols) -> &Node {
        self.plan_from(0, symbols)
    }

    /// The plan that starts with a generator's element given.
    #[inline(always)]
    pub fn seeded(&self, symbols: &Symbols, item: u32) -> &Node {
        self.plan_from(item as usize + 1, symbols)
    }

    #[inline(always)]
    fn plan_from(&self, start: usize, symbols: &Symbols) -> &Node {
        let known = self.starts.get().and_then(|starts| starts[start].get());
        known.map_or_else(|| self.make_plan(start, symbols), |node| node)
    }

    #[cold]
    fn make_plan(&self, start: usize, symbols: &Symbols) -> &Node {
        let starts = self.starts.get_or_init(|| (0..=self.items.len()).map(|_| OnceLock::new()).collect());
        let done = (1..=self.items.len()).map(|after| after == start).collect();
        starts[start].get_or_init(|| Planner::new(self, symbols, done, usize::MAX).plan())
    }

    /// What leads to a cell's inputs. It is a query of its own, so that nothing to the right can narrow its search.
    pub fn up_to_cell(&self, item: u32) -> &Query {
        self.plans().prefixes[item as usize]
            .get_or_init(|| Box::new(self.with_items(item as usize + 1 + self.companions(item))))
    }

    /// A copy of the first items, not yet planned.
    pub fn with_items(&self, count: usize) -> Self {
        Self {
            items: self.items[..count].to_vec(),
            patterns: self.patterns,
            order: self.order.clone(),
            setters: self.setters.clone(),
            implied: Vec::new(),
            plans: OnceLock::new(),
            starts: OnceLock::new(),
        }
    }

    fn term_of(&self, item: u32, column: Column) -> Term {
        match self.generator(item) {
            Generator { source: Source::Stored(Domain::Facts(_), _), columns, .. } => (columns + column.slot, None),
            generator => (generator.element, Some(column.slot)),
        }
    }

    /// How many items after a cell only tie its inputs to their values.
    fn companions(&self, item: u32) -> usize {
        match &self.items[item as usize].kind {
            ItemKind::Generate(Generator { source: Source::Cell(site), .. }) => site.call.inputs.len(),
            _ => 0,
        }
    }
}

impl Node {
    /// The steps that are left for a member of the group that led here.
    #[inline(always)]
    pub fn steps_after(&self, is_exact: bool) -> &[Step] {
        &self.steps[if is_exact { self.implied } else { 0 }..]
    }

    #[inline(always)]
    pub fn is_first(&self, choice: &Choice) -> bool {
        choice.generator.item == self.choices[0].generator.item
    }

    /// The state of planning just before one of this node's steps or choices.
    fn before<'a>(&self, item: u32, query: &'a Query, symbols: &'a Symbols) -> Planner<'a> {
        let mut planner = Planner::new(query, symbols, self.done.to_vec(), self.end);
        self.steps.iter().take_while(|earlier| earlier.item != item).for_each(|earlier| planner.run_step(earlier));
        planner
    }

    #[inline(always)]
    pub fn after<'n>(&self, choice: &'n Choice, query: &Query, symbols: &Symbols) -> &'n Node {
        choice.next.get().map_or_else(|| self.plan_after(choice, query, symbols), |next| next)
    }

    #[cold]

    fn plan_after<'n>(&self, choice: &'n Choice, query: &Query, symbols: &Symbols) -> &'n Node {
        choice.next.get_or_init(|| {
            let item = choice.generator.item;
            let mut planner = self.before(item, query, symbols);
            planner.run(item);
            let probe = choice.probe.iter().filter(|probe| matches!(probe.shape.keys[..], [only] if only.part == 0));
            let implied =
                planner.equalities(probe.map(|probe| (query.term_of(item, probe.shape.keys[0]), &probe.keys[0])));
            planner.plan_after(&implied)
        })
    }

    /// Finishes the items to the left of one that has raised an error, since only then does the error count.
    pub fn guard(&self, item: u32, query: &Query, symbols: &Symbols) -> &Node {
        let step = self.steps.iter().find(|step| step.item == item);
        let guard = step.map_or_else(|| &self.choices[0].guard, |step| &step.guard);
        guard.get_or_init(|| Planner { end: item as usize, ..self.before(item, query, symbols) }.plan())
    }
}

struct Planner<'a> {
    query: &'a Query,
    symbols: &'a Symbols,
    done: Vec<bool>,
    /// The items from here on are left out.
    end: usize,
}

impl<'a> Planner<'a> {
    fn new(query: &'a Query, symbols: &'a Symbols, done: Vec<bool>, end: usize) -> Self {
        Self { query, symbols, done, end: end.min(query.items.len()) }
    }

    fn run(&mut self, item: u32) {
        self.done[item as usize..=item as usize + self.query.companions(item)].fill(true);
    }

    fn left(&self) -> impl Iterator<Item = u32> {
        (0..self.end as u32).filter(|&item| !self.done[item as usize])
    }

    fn is_ready(&self, needs: &[u32]) -> bool {
        needs.iter().all(|&item| self.done[item as usize])
    }

    fn run_step(&mut self, step: &Step) {
        self.run(step.item);
        step.settles.iter().for_each(|&test| self.run(test));
    }

    /// The tests, not yet run, that say that one of these terms equals its value.
    fn equalities<'e>(&self, pairs: impl Iterator<Item = (Term, &'e Expr)> + Clone) -> Box<[u32]> {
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
            ItemKind::Compare(left, comparison, right) => Access::Compare(*comparison, left.clone(), right.clone()),
            ItemKind::Match(value, Pattern::Bind(reg)) => Access::Bind(*reg, value.clone()),
            ItemKind::Generate(generator @ Generator { source: Source::Cell(site), .. }) => {
                Access::Row(generator.clone().into(), site.clone())
            }
            _ => access,
        };
        Step { item, access, settles, guard: OnceLock::new() }
    }

    fn choice(&self, item: u32, probe: Option<Probe>) -> Choice {
        Choice { generator: self.query.generator(item).clone(), probe, next: OnceLock::new(), guard: OnceLock::new() }
    }

    fn take(&mut self, item: u32, access: Access, steps: &mut Vec<Step>) {
        let step = self.step(item, access);
        self.run_step(&step);
        steps.push(step);
    }

    fn plan(self) -> Box<Node> {
        self.plan_after(&[])
    }

    fn plan_after(mut self, implied: &[u32]) -> Box<Node> {
        let (before, end) = (self.done.clone(), self.end);
        let strict = self.query.plans().strict;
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
        let choices: Box<[Choice]> = first.into_iter().chain(others).collect();
        let joins = |choice: &Choice| choice.probe.as_ref().is_none_or(|probe| probe.joins);
        let is_clumsy = choices.first().is_some_and(|first| !joins(first)) && choices.iter().any(joins);
        Box::new(Node { steps: steps.into(), choices, implied: implied.len(), is_clumsy, done: before.into(), end })
    }

    /// A value that has a cell, can be read now, and gives a key to the generator that is next.
    fn keying_cell(&self) -> Option<u32> {
        let (links, next) = (&self.query.plans().links, self.left().next()?);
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
    fn value_of(&self, of: Term) -> Option<&'a Operand> {
        let links = &self.query.plans().links;
        let ready = links.classes[*links.class_of.get(&of)?].iter().filter(|member| self.is_ready(&member.1));
        ready.min_by_key(|member| (!matches!(member.0, Expr::Const(_)), term(&member.0).is_none()))
    }

    /// The best index for a stored generator.
    fn probe(&self, item: u32) -> Option<Probe> {
        let ItemKind::Generate(generator @ Generator { source: Source::Stored(domain, watched), .. }) =
            &self.query.items[item as usize].kind
        else {
            return None;
        };
        let columns = if let Domain::Facts(_) = domain {
            (0..generator.width).map(Column::anywhere).collect()
        } else {
            watched.clone()
        };
        let mut columns: Vec<_> =
            columns.into_iter().map(|column| (column, self.query.term_of(item, column))).collect();
        columns.sort_by_key(|(column, _)| column.slot);
        let mut keyed: Vec<_> =
            columns.iter().filter_map(|&(column, term)| Some((column, self.value_of(term)?))).collect();
        let links = &self.query.plans().links;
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
            let usable =
                links.limits.iter().filter(|limit| links.are_equal(limit.0, term) && self.is_ready(&limit.1.1));
            usable
                .map(|(_, value, is_lower, strict)| Bound {
                    value: value.0.clone(),
                    is_lower: *is_lower,
                    strict: *strict,
                })
                .collect()
        };
        let unkeyed = columns.iter().rev().filter(|(_, term)| self.value_of(*term).is_none());
        let worth = |bounds: &[Bound]| {
            bounds.iter().map(|it| if matches!(it.value, Expr::Const(_)) { 1 } else { 2 }).sum::<usize>()
        };
        let ranked = unkeyed.map(|&(column, term)| (column, bounds_on(term))).filter(|(_, bounds)| !bounds.is_empty());
        let (ranked, bounds) = ranked.max_by_key(|(_, bounds)| worth(bounds)).unzip();

        let shape = IndexShape { domain: *domain, keys: keyed.iter().map(|(column, _)| *column).collect(), ranked };
        Some(Probe {
            number: self.symbols.index_number(&shape),

            shape,
            joins: keyed.iter().any(|(_, value)| !matches!(value.0, Expr::Const(_))),
            keys: keyed.into_iter().map(|(_, value)| value.0.clone()).collect(),
            bounds: bounds.unwrap_or_default(),
        })
    }
}
