//! Compiles a rule into a join of stamped elements.

use std::sync::OnceLock;

use stagecue_dsl::Span;
use stagecue_dsl::ir::{self, GoalKind, Name, Node};

use super::form::{Block, Expr, Generator, ItemKind, Query, Reg, SiteKind, Source};
use super::routine::variables;
use super::scope::{Compiler, Role};
use super::{Symbols, plan};
use crate::board::{Domain, Number};

/// A score as two words that sort the highest first.
pub type Rank = [i64; 2];

pub fn rank(score: Number) -> Rank {
    score.rank().map(|word| !word)
}

#[derive(Debug)]
pub enum Score {
    Fixed(Rank),
    Computed(Expr),
}

/// A generator whose elements have stamps, and the plan that starts from one of them.
#[derive(Debug)]
pub struct Stamped {
    generator: Generator,
    plan: OnceLock<Box<plan::Node>>,
}

impl std::ops::Deref for Stamped {
    type Target = Generator;

    #[inline(always)]
    fn deref(&self) -> &Generator {
        &self.generator
    }
}

#[derive(Debug)]
pub struct Rule {
    pub name: Name,
    pub span: Span,
    pub query: Query,
    pub size: u32,
    /// The registers that a queued match keeps.
    pub saved: Vec<Reg>,
    /// Their elements stand first in `saved`.
    pub stamped: Box<[Stamped]>,
    pub has_cells: bool,
    /// It has one pattern, and no variable but what that binds.
    pub is_one_element: bool,
    /// Its matches fire in the order of the facts that its first pattern binds.
    pub leads_with_facts: bool,
    /// The registers of a queued match's order, and then the saved ones.
    pub recorded: Box<[Reg]>,
    /// The words that a computed score adds to a match's key.
    pub score_words: usize,
    /// A match's key can change while it waits, so no search can stop half-way.
    pub is_volatile: bool,
    /// How many matches a seed's first search looks for, which for most is all that they have.
    pub seed_batch: usize,
    /// How many every search looks for, if that may not grow.
    pub fixed_batch: Option<usize>,
    /// A match's place in the order can change while it waits.
    pub has_row_order: bool,
    /// The registers that say which things a match is about.
    pub things: Vec<Reg>,
    pub variables: Vec<(Name, Reg)>,
    /// The offsets of the globals that the conditions name.
    pub globals: Vec<u16>,
    pub score: Score,
    pub prefer_newest: bool,
    pub may_conclude: bool,
    pub body: Block,
    /// Its bits among those of the rules that may have a match, one for each ruleset that it is in.
    pub bits: Vec<u32>,
    recall: OnceLock<Query>,
}

impl Rule {
    pub fn compile(symbols: &Symbols, name: &Name, rule: &ir::Rule) -> Self {
        let mut compiler = Compiler::new(symbols, &rule.variables, Role::Network { lenient: false });
        rule.conditions.iter().for_each(|goal| compiler.rule_condition(goal));

        compiler.scope().role = Role::Score;
        let score = match &rule.score {
            None => Score::Fixed(rank(Number::Int(0))),
            Some(score) => {
                constant(score).map_or_else(|| Score::Computed(compiler.expr(score)), |it| Score::Fixed(rank(it)))
            }
        };
        let query = compiler.branch(Vec::new()).query;
        let shown = compiler
            .bound_variables()
            .into_iter()
            .filter_map(|(var, reg)| Some((rule.variables.get(var.0 as usize)?.clone(), reg)));
        let variables: Vec<_> = shown.filter(|(name, _)| !name.contains('#')).collect();
        compiler.scope().role = Role::Directives;
        let body = compiler.directives(&rule.directives);

        let mut globals = Vec::new();
        walk(&rule.conditions, &mut |node| {
            if let Node::Expr(ir::Expr::Global(name)) = node {
                globals.extend(symbols.stored_global(name).map(|global| global.0).filter(|it| !globals.contains(it)));
            }
        });
        let mut may_conclude = false;
        walk(&rule.directives, &mut |node| may_conclude |= symbols.may_conclude(node));

        let mut compiled = Self {
            name: name.clone(),
            span: rule.span,
            size: compiler.scope().size,
            query,
            saved: Vec::new(),
            stamped: Box::default(),
            has_cells: false,
            is_one_element: false,
            leads_with_facts: false,
            recorded: Box::default(),
            score_words: if matches!(score, Score::Computed(_)) { 2 } else { 0 },
            is_volatile: false,
            seed_batch: 0,
            fixed_batch: None,
            has_row_order: false,
            things: Vec::new(),
            variables,
            globals,
            score,
            prefer_newest: rule.prefer_newest,
            may_conclude,
            body,
            bits: Vec::new(),
            recall: OnceLock::new(),
        };
        compiled.lay_out_matches();
        compiled.recorded = compiled.query.order.iter().chain(&compiled.saved).copied().collect();
        compiled.is_volatile = compiled.has_row_order || compiled.score_words > 0;
        compiled.leads_with_facts = !compiled.is_volatile
            && compiled.stamped.first().is_some_and(|first| {
                matches!((&first.source, first.order), (Source::Stored(Domain::Facts(_), _), Some((0, _))))
            });
        compiled.is_one_element = matches!((&*compiled.stamped, &*compiled.query.order), ([only], [_]) if {
            let own = only.element..only.columns + only.width;
            !compiled.has_cells && only.order.is_some() && compiled.saved.iter().all(|reg| own.contains(reg))
        });
        // Cells make a match that is never wanted cost more, and searching ahead could ask a question too soon.
        let may_ask = compiled.query.items.iter().any(|item| item.observable);
        compiled.seed_batch = if compiled.has_cells { 2 } else { 8 };
        compiled.fixed_batch = if compiled.is_volatile { Some(usize::MAX) } else { may_ask.then_some(1) };
        compiled
    }

    /// The plan that starts with a stamped generator's element given.
    #[inline(always)]
    pub fn plan_from<'r>(&self, symbols: &Symbols, stamped: &'r Stamped) -> &'r plan::Node {
        stamped.plan.get().map(Box::as_ref).unwrap_or_else(|| self.make_plan(symbols, stamped))
    }

    #[cold]
    fn make_plan<'r>(&self, symbols: &Symbols, stamped: &'r Stamped) -> &'r plan::Node {
        stamped.plan.get_or_init(|| {
            self.query.plan_after_item(symbols, Some(stamped.item), super::dispatch::settled(self, stamped))
        })
    }

    /// The score of every match, if they all have the same.
    #[inline(always)]
    pub fn fixed_score(&self, uses_scores: bool) -> Option<Rank> {
        match self.score {
            _ if !uses_scores => Some(rank(Number::Int(0))),
            Score::Fixed(score) => Some(score),
            Score::Computed(_) => None,
        }
    }

    fn lay_out_matches(&mut self) {
        let mut stamped = Vec::new();
        for item in &self.query.items {
            let ItemKind::Generate(generator @ Generator { source, element, columns, width, order, .. }) = &item.kind
            else {
                continue;
            };
            if matches!(source, Source::Stored(..) | Source::Cell(_)) {
                stamped.push(Stamped { generator: generator.clone(), plan: OnceLock::new() });
                self.saved.push(*element);
            }
            match source {
                Source::Stored(Domain::Instances(_), _) | Source::Items(_) => self.things.push(*element),
                Source::Stored(Domain::Facts(_), _) => self.things.extend(*columns..columns + width),
                Source::Cell(site) if order.is_some() => {
                    self.things.extend(columns + site.call.inputs.len() as u32..columns + width);
                    self.has_row_order = true;
                }
                _ => {}
            }
            self.has_cells |= matches!(source, Source::Cell(_));
        }
        self.stamped = stamped.into();
        let items = self.query.items.iter().filter_map(|item| match &item.kind {
            ItemKind::Generate(Generator { source: Source::Items(_), element, .. }) => Some(element),
            _ => None,
        });
        for reg in self.variables.iter().map(|variable| &variable.1).chain(items) {
            if !self.saved.contains(reg) {
                self.saved.push(*reg);
            }
        }
    }

    /// The conditions of one match, whose things are given in the registers `size` above their own.
    pub fn recall(&self) -> &Query {
        self.recall.get_or_init(|| {
            let mut recall = self.query.with_items(self.query.items.len());
            for &reg in &self.things {
                recall.push(ItemKind::Same(Expr::Reg(reg), Expr::Reg(reg + self.size), false), self.span, false);
            }
            recall
        })
    }
}

impl Query {
    #[inline(always)]
    pub fn generator(&self, item: u32) -> &Generator {
        match &self.items[item as usize].kind {
            ItemKind::Generate(generator) => generator,
            _ => unreachable!("only generators are seeded, stamped or chosen"),
        }
    }
}

fn walk<'a>(goals: &'a [ir::Goal], visit: &mut impl FnMut(Node<'a>)) {
    for goal in goals {
        Node::Goal(goal).walk(&mut |node| {
            visit(node);
            true
        });
    }
}

fn constant(score: &ir::Expr) -> Option<Number> {
    match score {
        ir::Expr::Int(int) => Some(Number::Int(*int)),
        ir::Expr::Float(float) => Some(Number::Float(*float)),
        ir::Expr::Negate(operand) => Number::Int(0).apply(ir::Operator::Subtract, constant(operand)?).ok(),
        _ => None,
    }
}

impl Compiler<'_> {
    fn rule_condition(&mut self, goal: &ir::Goal) {
        let is_nested = matches!(goal.kind, GoalKind::Not(_) | GoalKind::Exists(_) | GoalKind::Or(_));
        // What a function reads matters only through the condition's answers, so the whole condition gets a cell.
        let is_opaque = !is_nested && self.symbols.is_opaque(Node::Goal(goal));
        let has_a_plain_side = match &goal.kind {
            GoalKind::Compare(a, ir::Comparison::Equal, b) => {
                let is_whole = |side: &ir::Expr| matches!(side, ir::Expr::Var(_)) || self.is_ground(side);
                [a, b].iter().any(|side| is_whole(side) && !self.symbols.is_opaque(Node::Expr(side)))
            }
            kind => matches!(kind, GoalKind::Fact(..)),
        };
        if is_opaque && !has_a_plain_side {
            (self.span, self.observable) = (goal.span, self.symbols.is_observable(Node::Goal(goal)));
            self.nested(&[vec![self.naming_wildcards(goal.clone())]], true);
        } else {
            self.condition(goal);
        }
        self.scope().role = Role::Network { lenient: true };
        self.observable = false;
        self.watch(Node::Goal(goal), goal, is_nested || is_opaque, true);
        self.scope().role = Role::Network { lenient: false };
    }

    /// A `_` tells matches apart, so it must be among the answers of a cell.
    fn naming_wildcards(&self, mut goal: ir::Goal) -> ir::Goal {
        fn name(pattern: &mut ir::Expr, last: &mut u32) {
            match pattern {
                ir::Expr::List(parts) | ir::Expr::Term(_, parts) => parts.iter_mut().for_each(|part| name(part, last)),
                ir::Expr::Wildcard => {
                    *last += 1;
                    *pattern = ir::Expr::Var(ir::Var(*last));
                }
                _ => {}
            }
        }
        let bound = self.scopes[0].bindings.iter().map(|binding| binding.var.0);
        let mut last = bound.fold(self.variables.len() as u32, u32::max);
        match &mut goal.kind {
            GoalKind::Call(_, patterns) => patterns.iter_mut().for_each(|it| name(it, &mut last)),
            GoalKind::Includes(_, pattern) => name(pattern, &mut last),
            _ => {}
        }
        goal
    }

    /// Gives a stamp to each value whose change ends a match, if it is `hidden` in a cell and so has none yet.
    fn watch(&mut self, node: Node, whole: &ir::Goal, hidden: bool, counts_aggregates: bool) {
        let (mut hidden_below, mut counts_below) = (hidden, counts_aggregates);
        match node {
            Node::Expr(read @ (ir::Expr::Slot(..) | ir::Expr::Global(_))) if hidden && self.is_rooted(read) => {
                return drop(self.expr(read));
            }
            Node::Expr(aggregate @ ir::Expr::Aggregate(_)) => {
                if hidden && counts_aggregates && self.stands_alone(aggregate, whole) {
                    self.expr(aggregate);
                }
                (hidden_below, counts_below) = (true, false);
            }
            Node::Goal(ir::Goal { kind: GoalKind::Not(_) | GoalKind::Exists(_), .. }) => counts_below = false,
            _ => {}
        }
        node.children(&mut |child| self.watch(child, whole, hidden_below, counts_below));
    }

    /// Whether a chain of slots starts from a name or from one of the match's variables.
    fn is_rooted(&self, chain: &ir::Expr) -> bool {
        match chain {
            ir::Expr::Slot(owner, slot) => self.is_rooted(owner) && self.is_rooted(slot),
            ir::Expr::Global(name) => !self.symbols.program().questions.contains_key(name),
            _ => self.home(chain).is_some(),
        }
    }

    /// Whether an aggregate uses no variable that stays inside a branch around it.
    fn stands_alone(&self, aggregate: &ir::Expr, whole: &ir::Goal) -> bool {
        let own = variables(Node::Expr(aggregate));
        let mut alone = true;
        Node::Goal(whole).walk(&mut |node| {
            if let Node::Expr(ir::Expr::Var(var)) = node {
                alone &= !own.contains(var) || self.lookup(*var).is_some();
            }
            !matches!(
                node,
                Node::Expr(ir::Expr::Aggregate(_))
                    | Node::Goal(ir::Goal { kind: GoalKind::Not(_) | GoalKind::Exists(_), .. })
            )
        });
        alone
    }
}

impl SiteKind {
    pub fn has_many_rows(&self) -> bool {
        matches!(self, Self::Answers { many: true, .. })
    }
}
