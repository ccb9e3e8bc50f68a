//! Join plans: a tree of the orders in which a query's items can run, grown as searches go down it.
//!
//! A plan knows nothing of the data. Where it offers a choice, the search decides by the sizes that it finds.

use std::sync::{Arc, OnceLock};

use super::Symbols;
use super::form::{Expr, Generator, ItemKind, Query, Reg, Site, Source};
use super::links::Term;
use super::planner::Planner;
use crate::board::{Column, Domain, IndexShape, Test};

/// What has been planned for a query so far. Each part is made on first use.
#[derive(Debug, Default)]
pub struct Plans {
    /// The plan that starts from nothing, and by item, the plan that starts from it.
    root: OnceLock<Box<Node>>,
    seeded: OnceLock<Box<[OnceLock<Box<Node>>]>>,
    /// By cell: the query that ends with it.
    prefixes: OnceLock<Box<[OnceLock<Box<Query>>]>>,
}

/// Steps that pass or fail, then a choice of generators. Without a choice, the match is complete.
#[derive(Debug)]
pub struct Node {
    pub steps: Box<[Step]>,
    /// The first is the next generator in reading order, which keeps matches in firing order.
    pub choices: Box<[Choice]>,
    /// How many of the first steps only test what an exact key has ensured.
    pub(super) implied: usize,
    /// The first choice is a cross product, and another is a join.
    pub is_clumsy: bool,
    /// The items that ran before this node, and the first that is no part of the plan.
    pub(super) done: Box<[bool]>,
    pub(super) end: usize,
}

/// An item that has at most one outcome.
#[derive(Debug)]
#[repr(align(16))]
pub struct Step {
    pub item: u32,
    pub access: Access,
    /// The tests that its access makes needless.
    pub(super) settles: Box<[u32]>,
    pub(super) guard: OnceLock<Box<Node>>,
}

/// How a step runs. The common ones hold copies of their items, which saves looking those up.
#[derive(Debug)]
#[repr(u8)]
pub enum Access {
    /// Where the test cannot decide, the item does.
    Test(&'static Test, Expr, Expr),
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
    /// Only tests tie it to the first choice. Going by it would narrow nothing, and would put those tests off.
    pub delays_tests: bool,
    pub(super) next: OnceLock<Box<Node>>,
    pub(super) guard: OnceLock<Box<Node>>,
}

#[derive(Debug)]
pub struct Probe {
    pub number: usize,
    pub shape: IndexShape,
    pub keys: Box<[Expr]>,
    pub bounds: Box<[Bound]>,
    /// The same with filters, whose index serves few other rules, and so has to earn its place.
    pub filtered: Option<Box<Probe>>,
    /// Some key comes from an earlier item.
    pub(super) joins: bool,
}

/// A limit on the ranked column.
#[derive(Clone, Debug)]
pub struct Bound<V = Expr> {
    pub limit: Limit<V>,
    pub is_lower: bool,
}

#[derive(Clone, Debug)]
pub enum Limit<V> {
    /// A value, and whether the column must differ from it.
    Exact(V, bool),
    /// Values with signs. They are added up in another order than the test adds them, so this limit is a rough one.
    Sum(Box<[(f64, V)]>),
}

impl Query {
    #[inline(always)]
    pub fn root(&self, symbols: &Symbols) -> &Node {
        self.plans.root.get_or_init(|| self.plan_after_item(symbols, None, None))
    }

    /// The plan that starts with a generator's element given.
    #[inline]
    pub fn seeded(&self, symbols: &Symbols, item: u32) -> &Node {
        self.plans.seeded.get_or_init(|| self.items.iter().map(|_| OnceLock::new()).collect())[item as usize]
            .get_or_init(|| self.plan_after_item(symbols, Some(item), None))
    }

    #[cold]
    pub(super) fn plan_after_item(&self, symbols: &Symbols, given: Option<u32>, passed: Option<u32>) -> Box<Node> {
        let done = (0..self.items.len() as u32).map(|item| [given, passed].contains(&Some(item))).collect();
        Planner::new(self, symbols, done, usize::MAX).plan()
    }

    /// What leads to a cell's inputs. It is a query of its own, so that nothing to the right can narrow its search.
    pub fn up_to_cell(&self, item: u32) -> &Query {
        self.plans.prefixes.get_or_init(|| self.items.iter().map(|_| OnceLock::new()).collect())[item as usize]
            .get_or_init(|| Box::new(self.with_items(item as usize + 1 + self.companions(item))))
    }

    #[inline(always)]
    pub fn kind_of(&self, step: &Step) -> &ItemKind {
        &self.items[step.item as usize].kind
    }

    /// A copy of the first items, not yet planned.
    pub fn with_items(&self, count: usize) -> Self {
        Self {
            items: self.items[..count].to_vec(),
            patterns: self.patterns,
            order: self.order.clone(),
            setters: self.setters.clone(),
            implied: Vec::new(),
            plans: Plans::default(),
        }
    }

    pub(super) fn term_of(&self, item: u32, column: Column) -> Term {
        match self.generator(item) {
            Generator { source: Source::Stored(Domain::Facts(_), _), columns, .. } => (columns + column.slot, None),
            generator => (generator.element, Some(column.slot)),
        }
    }

    /// How many items after a cell only tie its inputs to their values.
    pub(super) fn companions(&self, item: u32) -> usize {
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
        choice.next.get().map(Box::as_ref).unwrap_or_else(|| self.plan_after(choice, query, symbols))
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
        guard.get_or_init(|| self.before(item, query, symbols).up_to(item).plan())
    }
}
