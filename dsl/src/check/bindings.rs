//! Every variable is bound before it is read.
//!
//! A relation is checked once for each way in which it is called, since the caller decides which arguments are given.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Span;
use crate::fault::{Fault, closest, is_plenty};
use crate::ir::{Body, BuiltinProcedure, Comparison, Expr, Goal, GoalKind, Name, Node, Program, Trigger, Var};

/// A relation with many arguments could otherwise be checked in exponentially many ways.
const MOST_WAYS_TO_CALL: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Argument {
    Given,
    Wanted,
    /// Has wildcards, but no unbound variable.
    Ignored,
}

#[derive(Clone)]
struct Call {
    relation: usize,
    arguments: Vec<Argument>,
    span: Span,
    /// The caller's first unbound variable in each argument.
    unbound: Vec<Option<Name>>,
}

pub fn program(program: &Program, faults: &mut Vec<Fault>) {
    let mut checker = Checker::new(program, faults);
    for rule in program.rules.values() {
        checker.start(&rule.variables, rule.span);
        checker.goals(&rule.conditions);
        checker.span.start = rule.directives.last().map_or(rule.span.start, |last| last.span.end);
        rule.score.iter().for_each(|score| checker.read(score));
        checker.goals(&rule.directives);
    }
    let options = program.rulesets.values().flat_map(|it| [&it.initiate, &it.terminate, &it.on_misfire]).flatten();
    options.chain(&program.data).chain(&program.main).chain(program.tests.values()).for_each(|body| checker.body(body));
    for formula in program.frames.values().flat_map(|frame| frame.slots.values().flatten()) {
        checker.start(&formula.variables, formula.span);
        checker.bind(Var(0));
        checker.read(&formula.value);
    }
    for case in program.functions.values().flat_map(|function| &function.cases) {
        checker.start(&case.variables, case.span);
        checker.patterns(&case.head);
        checker.read(&case.value);
    }
    for launch in &program.launches {
        checker.start(&launch.body.variables, launch.body.span);
        checker.bind(launch.instance);
        checker.goals(&launch.conditions);
        checker.goals(&launch.body.goals);
    }
    program.constraints.iter().chain(&program.demons).for_each(|trigger| checker.trigger(trigger));
    for (index, relation) in program.relations.values().enumerate() {
        let before = checker.faults.len();
        for clause in &relation.clauses {
            checker.start(&clause.body.variables, clause.body.span);
            checker.patterns(&clause.head);
            checker.parameters = checker.trail.len();
            checker.goals(&clause.body.goals);
        }
        if checker.faults.len() > before {
            checker.broken.insert(index);
        }
    }
    checker.calls();
}

/// The first `given` variables start bound.
pub fn snippet(body: &Body, given: usize, program: &Program, faults: &mut Vec<Fault>) {
    let mut checker = Checker::new(program, faults);
    checker.start(&body.variables, body.span);
    (0..given as u32).for_each(|variable| checker.bind(Var(variable)));
    checker.goals(&body.goals);
    checker.calls();
}

struct Checker<'a> {
    program: &'a Program,
    faults: &'a mut Vec<Fault>,
    variables: &'a [Name],
    state: Vec<State>,
    /// The bound variables, in the order of their binding.
    trail: Vec<Var>,
    /// How many of those the head of a clause bound.
    parameters: usize,
    span: Span,
    pending: Vec<Call>,
    ways: FxHashMap<usize, FxHashSet<Vec<Argument>>>,
    /// Relations that are wrong however they are called.
    broken: FxHashSet<usize>,
    /// The call that the present clause is checked for.
    call: Option<Call>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unbound,
    /// Bound earlier, inside something that has ended.
    Ended,
    Bound,
    Reported,
}

impl<'a> Checker<'a> {
    fn new(program: &'a Program, faults: &'a mut Vec<Fault>) -> Self {
        Self {
            program,
            faults,
            variables: &[],
            state: Vec::new(),
            trail: Vec::new(),
            parameters: 0,
            span: Span::default(),
            pending: Vec::new(),
            ways: FxHashMap::default(),
            broken: FxHashSet::default(),
            call: None,
        }
    }

    fn start(&mut self, variables: &'a [Name], span: Span) {
        (self.variables, self.span) = (variables, span);
        self.state.clear();
        self.state.resize(variables.len(), State::Unbound);
        self.trail.clear();
        self.parameters = 0;
    }

    fn body(&mut self, body: &'a Body) {
        self.start(&body.variables, body.span);
        self.goals(&body.goals);
    }

    fn trigger(&mut self, trigger: &'a Trigger) {
        self.start(&trigger.body.variables, trigger.body.span);
        [&trigger.owner, &trigger.from, &trigger.to].into_iter().for_each(|pattern| self.pattern(pattern));
        self.goals(&trigger.conditions);
        self.inside(|checker| checker.goals(&trigger.check));
        self.goals(&trigger.body.goals);
    }

    /// Checks the relations for the calls that leave arguments open, and for the calls that those make.
    fn calls(&mut self) {
        while let Some(call) = self.pending.pop() {
            let before = self.faults.len();
            self.call = Some(call.clone());
            for clause in &self.program.relations[call.relation].clauses {
                if self.broken.contains(&call.relation) || self.faults.len() > before {
                    break;
                }
                self.start(&clause.body.variables, clause.body.span);
                let head = |kind| {
                    clause.head.iter().zip(&call.arguments).filter(move |(_, it)| **it == kind).map(|(it, _)| it)
                };
                head(Argument::Given).for_each(|pattern| self.pattern(pattern));
                self.parameters = self.trail.len();
                self.goals(&clause.body.goals);
                if !clause.body.goals.last().is_some_and(never_succeeds) {
                    self.span = clause.body.span;
                    head(Argument::Wanted).for_each(|answer| self.read(answer));
                }
                self.faults.truncate(before + 1);
            }
        }
    }

    fn is_bound(&self, variable: Var) -> bool {
        matches!(self.state[variable.0 as usize], State::Bound | State::Reported)
    }

    fn bind(&mut self, variable: Var) {
        if !self.is_bound(variable) {
            self.state[variable.0 as usize] = State::Bound;
            self.trail.push(variable);
        }
    }

    /// Checks something whose variables stay inside it, and returns them.
    fn inside(&mut self, check: impl FnOnce(&mut Self)) -> Vec<Var> {
        let outer = self.trail.len();
        check(self);
        let inner = self.trail.split_off(outer);
        inner.iter().for_each(|variable| self.state[variable.0 as usize] = State::Ended);
        inner
    }

    /// The first unbound variable in a pattern, else a wildcard in it.
    fn hole<'e>(&self, pattern: &'e Expr) -> Option<&'e Expr> {
        match pattern {
            Expr::Var(variable) if !self.is_bound(*variable) => Some(pattern),
            Expr::Wildcard => Some(pattern),
            Expr::List(items) | Expr::Term(_, items) => {
                items.iter().filter_map(|item| self.hole(item)).min_by_key(|hole| **hole == Expr::Wildcard)
            }
            _ => None,
        }
    }

    fn patterns(&mut self, patterns: &[Expr]) {
        patterns.iter().for_each(|pattern| self.pattern(pattern));
    }

    fn pattern(&mut self, pattern: &Expr) {
        match pattern {
            Expr::Var(variable) => self.bind(*variable),
            Expr::Wildcard => {}
            Expr::List(items) | Expr::Term(_, items) => self.patterns(items),
            _ => self.read(pattern),
        }
    }

    /// A pattern that binds nothing.
    fn filter(&mut self, pattern: &Expr) {
        match pattern {
            Expr::Wildcard => {}
            Expr::List(items) | Expr::Term(_, items) => items.iter().for_each(|item| self.filter(item)),
            _ => self.read(pattern),
        }
    }

    fn read(&mut self, value: &Expr) {
        match value {
            Expr::Var(variable) if self.is_bound(*variable) => {}
            Expr::Var(variable) => self.unbound(*variable),
            Expr::Wildcard => {
                self.report("_", Fault::new(self.span, "`_` has no value").on("_").label("a value is needed here"))
            }
            Expr::If(condition, then, otherwise) => {
                self.inside(|checker| {
                    checker.goals(condition);
                    checker.read(then);
                });
                self.read(otherwise);
            }
            Expr::Aggregate(aggregate) => {
                self.inside(|checker| {
                    checker.goals(&aggregate.over);
                    checker.read(&aggregate.of);
                });
            }
            _ => self.read_children(Node::Expr(value)),
        }
    }

    fn read_children(&mut self, node: Node<'_>) {
        node.children(&mut |child| {
            if let Node::Expr(value) = child {
                self.read(value);
            }
        });
    }

    fn unbound(&mut self, variable: Var) {
        let name = &self.variables[variable.0 as usize];
        let state = std::mem::replace(&mut self.state[variable.0 as usize], State::Reported);
        if is_plenty(self.faults) {
            return;
        }
        let fault = Fault::new(self.span, format!("`{name}` is used before anything binds it")).on(name);
        let bound = self.trail.iter().map(|bound| &*self.variables[bound.0 as usize]);
        let fault = match (state, closest(name, bound)) {
            (State::Ended, _) => fault.label("it has no value here").note(
                "a variable that is first bound inside `not`, `exists`, `every`, an aggregate, an `if`, a loop or only some branches of an `or` stays inside",
            ),
            (_, Some(meant)) => fault.label(format!("did you mean `{meant}`?")),
            _ => fault
                .label("it has no value here")
                .note(format!("a word that starts with a capital is a variable; the name is written `'{name}'`")),
        };
        self.report(name, fault);
    }

    /// Reports a missing value, at the call if that is what left it open.
    fn report(&mut self, missing: &str, fault: Fault) {
        let Some(call) = &self.call else { return self.faults.push(fault) };
        let Some(((relation, _), _)) = self.program.relations.get_index(call.relation) else { return };
        let open =
            call.unbound.iter().flatten().find(|name| &***name == missing).or(call.unbound.iter().flatten().next());
        let open = open.map_or("_", |name| name);
        self.faults.push(
            Fault::new(call.span, format!("`{open}` has no value, and `{relation}` cannot find one for it"))
                .on(open)
                .label("nothing binds it before this call")
                .also(self.span, format!("`{missing}` would need a value here"))
                .on(missing),
        );
    }

    fn goals(&mut self, goals: &[Goal]) {
        let outer = self.span;
        for goal in goals {
            self.span = goal.span;
            self.goal(goal);
        }
        self.span = outer;
    }

    fn block(&mut self, first: &[Goal], second: &[Goal]) {
        self.inside(|checker| {
            checker.goals(first);
            checker.goals(second);
        });
    }

    fn goal(&mut self, goal: &Goal) {
        match &goal.kind {
            GoalKind::IsA(subject, _) => self.pattern(subject),
            GoalKind::KindOf(frame, ancestor) => [frame, ancestor].into_iter().for_each(|side| self.pattern(side)),
            GoalKind::Compare(left, Comparison::Equal, right) => {
                let (known, pattern) = if self.hole(left).is_some() { (right, left) } else { (left, right) };
                self.read(known);
                self.pattern(pattern);
            }
            GoalKind::Includes(list, item) => {
                self.read(list);
                self.pattern(item);
            }
            GoalKind::Excludes(list, item) => {
                self.read(list);
                self.filter(item);
            }
            GoalKind::Fact(_, patterns) => self.patterns(patterns),
            GoalKind::Forget(_, patterns) => patterns.iter().for_each(|pattern| self.filter(pattern)),
            GoalKind::Call(name, arguments) => self.call(name, arguments),
            GoalKind::Not(goals) | GoalKind::Exists(goals) => self.block(goals, &[]),
            GoalKind::Or(branches) => self.or(branches),
            GoalKind::Check(goals) => self.goals(goals),
            GoalKind::If { condition, then, otherwise } => {
                self.block(condition, then);
                self.block(otherwise, &[]);
            }
            GoalKind::ForEvery(first, second) | GoalKind::While(first, second) | GoalKind::Repeat(first, second) => {
                self.block(first, second);
            }
            GoalKind::ForRange { counter, from, to, step, body } => {
                [from, to, step].into_iter().for_each(|limit| self.read(limit));
                self.inside(|checker| {
                    checker.bind_fresh(*counter, "a loop");
                    checker.goals(body);
                });
            }
            GoalKind::Create { into, frame, called, slots } => {
                [frame]
                    .into_iter()
                    .chain(called.as_deref())
                    .chain(slots.iter().map(|(_, value)| value))
                    .for_each(|it| self.read(it));
                if let Expr::Var(variable) = into {
                    self.bind_fresh(*variable, "a new instance");
                }
            }
            _ => self.read_children(Node::Goal(goal)),
        }
    }

    fn bind_fresh(&mut self, variable: Var, user: &str) {
        // Those of a clause's head may be bound or not, as the caller likes.
        let is_parameter = self.trail[..self.parameters].contains(&variable);
        if self.state[variable.0 as usize] == State::Bound && !is_parameter {
            let name = &self.variables[variable.0 as usize];
            let message = format!("`{name}` has a value already, and {user} needs a variable of its own");
            self.faults.push(Fault::new(self.span, message).on(name));
        }
        self.bind(variable);
    }

    fn or(&mut self, branches: &[Vec<Goal>]) {
        let mut counts = FxHashMap::<Var, usize>::default();
        let mut last = Vec::new();
        for branch in branches {
            last = self.inside(|checker| checker.goals(branch));
            last.iter().for_each(|&variable| *counts.entry(variable).or_default() += 1);
        }
        last.into_iter().filter(|variable| counts[variable] == branches.len()).for_each(|variable| self.bind(variable));
    }

    fn call(&mut self, name: &Name, values: &[Expr]) {
        let holes: Vec<Option<&Expr>> = values.iter().map(|value| self.hole(value)).collect();
        if holes.iter().any(Option::is_some)
            && let Some(relation) = self.program.relations.get_index_of(&(name.clone(), values.len()))
        {
            let (arguments, unbound): (Vec<_>, _) = holes
                .iter()
                .map(|hole| match hole {
                    Some(Expr::Var(variable)) => (Argument::Wanted, Some(self.variables[variable.0 as usize].clone())),
                    Some(_) => (Argument::Ignored, None),
                    None => (Argument::Given, None),
                })
                .unzip();
            let ways = self.ways.entry(relation).or_default();
            if ways.len() <= MOST_WAYS_TO_CALL && ways.insert(arguments.clone()) {
                if ways.len() > MOST_WAYS_TO_CALL {
                    let message = format!(
                        "`{name}` is called with more than {MOST_WAYS_TO_CALL} different sets of open arguments"
                    );
                    self.faults.push(Fault::new(self.span, message));
                }
                self.pending.push(Call { relation, arguments, span: self.span, unbound });
            }
        }
        self.patterns(values);
    }
}

/// Whether a clause that ends with this goal gives no answer, and so need bind nothing.
fn never_succeeds(goal: &Goal) -> bool {
    matches!(goal.kind, GoalKind::Fail | GoalKind::Builtin(BuiltinProcedure::RaiseError, _))
}
