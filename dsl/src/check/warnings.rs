//! What is legal, but probably a mistake.

use rustc_hash::FxHashSet;

use super::contradictions::contradictions;
use crate::Span;
use crate::fault::{Fault, arguments, closest, is_plenty};
use crate::ir::{Body, Expr, Goal, GoalKind, Name, Node, Program, Selection, Var};
use crate::link::{Side, Symbols};

/// Anything with variables of its own.
struct Unit<'a> {
    variables: &'a [Name],
    values: Vec<&'a Expr>,
    goals: Vec<&'a [Goal]>,
    /// A variable that the form of the sentence asks for, used or not.
    required: Option<Var>,
    span: Span,
}

impl<'a> Unit<'a> {
    fn of(body: &'a Body) -> Self {
        Self {
            variables: &body.variables,
            values: Vec::new(),
            goals: vec![&body.goals],
            required: None,
            span: body.span,
        }
    }

    fn walk(&self, visit: &mut impl FnMut(Node<'a>, Span)) {
        let goals = self.goals.iter().copied().flatten().map(Node::Goal);
        self.values
            .iter()
            .copied()
            .map(Node::Expr)
            .chain(goals)
            .for_each(|node| super::with_spans(node, self.span, visit));
    }
}

pub fn warnings(program: &Program, symbols: &Symbols) -> Vec<Fault> {
    let mut handed_over = FxHashSet::default();
    for unit in units(program) {
        unit.walk(&mut |node, _| {
            if let Node::Goal(Goal { kind: GoalKind::Host(_, arguments), .. }) = node
                && let Some(Expr::Name(name)) = arguments.first()
            {
                handed_over.insert(name.clone());
            }
        });
    }
    let mut warner = Warner { program, symbols, found: Vec::new(), unstated: FxHashSet::default(), handed_over };
    warner.rulesets();
    warner.namesakes();
    for unit in units(program).filter(|unit| symbols.side(unit.span.file) == Side::User) {
        if is_plenty(&warner.found) {
            break;
        }
        warner.lone_variables(&unit);
        unit.walk(&mut |node, span| warner.node(node, span));
        unit.goals.iter().for_each(|goals| contradictions(goals, program, &mut warner.found));
    }
    program.contents.iter().for_each(|goal| warner.node(Node::Goal(goal), goal.span));
    warner.found
}

fn units(program: &Program) -> impl Iterator<Item = Unit<'_>> {
    let rules = program.rules.values().map(|rule| Unit {
        variables: &rule.variables,
        values: rule.score.iter().collect(),
        goals: vec![&rule.conditions, &rule.directives],
        required: None,
        span: rule.span,
    });
    let clauses = program.relations.values().flat_map(|relation| &relation.clauses);
    let clauses = clauses.map(|clause| Unit { values: clause.head.iter().collect(), ..Unit::of(&clause.body) });
    let cases = program.functions.values().flat_map(|function| &function.cases).map(|case| Unit {
        variables: &case.variables,
        values: case.head.iter().chain([&case.value]).collect(),
        goals: Vec::new(),
        required: None,
        span: case.span,
    });
    let formulas = program.frames.values().flat_map(|frame| frame.slots.values().flatten()).map(|formula| Unit {
        variables: &formula.variables,
        values: vec![&formula.value],
        goals: Vec::new(),
        required: Some(Var(0)),
        span: formula.span,
    });
    let launches = program.launches.iter().map(|launch| Unit {
        goals: vec![&launch.conditions, &launch.body.goals],
        required: Some(launch.instance),
        ..Unit::of(&launch.body)
    });
    let triggers = program.constraints.iter().chain(&program.demons).map(|trigger| Unit {
        values: vec![&trigger.owner, &trigger.from, &trigger.to],
        goals: vec![&trigger.conditions, &trigger.check, &trigger.body.goals],
        required: if let Expr::Var(owner) = trigger.owner { Some(owner) } else { None },
        ..Unit::of(&trigger.body)
    });
    let options = program.rulesets.values().flat_map(|it| [&it.initiate, &it.terminate, &it.on_misfire]).flatten();
    let bodies = options.chain(&program.data).chain(&program.main).chain(program.tests.values()).map(Unit::of);
    rules.chain(clauses).chain(cases).chain(formulas).chain(launches).chain(triggers).chain(bodies)
}

struct Warner<'a> {
    program: &'a Program,
    symbols: &'a Symbols,
    found: Vec<Fault>,
    /// The facts that have been reported already.
    unstated: FxHashSet<(Name, usize)>,
    /// Names given to host procedures, which may then state facts of those names, as `load` does.
    handed_over: FxHashSet<Name>,
}

impl Warner<'_> {
    fn rulesets(&mut self) {
        let Program { rules, rulesets, .. } = self.program;
        let mut is_listed = vec![false; rules.len()];
        for (name, ruleset) in rulesets {
            for &index in &ruleset.rules {
                is_listed[index] = true;
                if rules[index].score.is_some() && ruleset.selection == Selection::FirstComeFirstServed {
                    self.found.push(
                        Fault::new(rules[index].span, format!("the ruleset `{name}` ignores this score"))
                            .on("score")
                            .also(ruleset.span, "it selects rules first come, first served")
                            .on("first"),
                    );
                }
            }
        }
        // A program without rulesets runs all its rules.
        for ((name, rule), _) in rules.iter().zip(is_listed).filter(|(_, is_listed)| !is_listed && !rulesets.is_empty())
        {
            let fault = Fault::new(rule.span, format!("the rule `{name}` is in no ruleset")).on(name);
            self.found.push(fault.label("no `invoke ruleset` will fire it"));
        }
    }

    /// Whoever gives a rule the name of a library's may expect it to take that one's place.
    fn namesakes(&mut self) {
        let rules = &self.program.rules;
        for (name, linked) in self.symbols.scopes.library.rules.iter().filter(|(name, linked)| name != linked) {
            if let (Some(own), Some(theirs)) = (rules.get(name), rules.get(linked)) {
                self.found.push(
                    Fault::new(own.span, format!("the rule `{name}` does not replace `{linked}`"))
                        .on(name)
                        .also(theirs.span, "the library's rule stays in force")
                        .on(name)
                        .note("choose another name; to go first, add yours with `extend ruleset … with … before …`"),
                );
            }
        }
    }

    fn lone_variables(&mut self, unit: &Unit<'_>) {
        let library = &self.symbols.scopes.library;
        let mut uses = vec![(0, unit.span); unit.variables.len()];
        let mut count = |variable: &Var, span| uses[variable.0 as usize] = (uses[variable.0 as usize].0 + 1, span);
        unit.required.iter().for_each(|required| (0..2).for_each(|_| count(required, unit.span)));
        let outermost: FxHashSet<Span> = unit.goals.iter().copied().flatten().map(|goal| goal.span).collect();
        unit.walk(&mut |node, span| match node {
            Node::Expr(Expr::Var(variable)) => count(variable, span),
            // These read badly without a variable: `the number of [ B is a bill ]`.
            Node::Goal(goal) => match &goal.kind {
                GoalKind::IsA(Expr::Var(variable), _) if !outermost.contains(&span) => count(variable, span),
                GoalKind::Create { into: Expr::Var(variable), .. } => count(variable, span),
                GoalKind::ForRange { counter, .. } => (0..2).for_each(|_| count(counter, span)),
                // A library's wording is not the user's choice: `the Agent performs drink_i using Instance`.
                GoalKind::Fact(name, values) if library.stated.contains(&(name.clone(), values.len())) => {
                    for value in values {
                        if let Expr::Var(variable) = value {
                            count(variable, span);
                        }
                    }
                }
                _ => {}
            },
            Node::Expr(_) => {}
        });
        for (name, &(count, span)) in unit.variables.iter().zip(&uses) {
            if count == 1 && !name.starts_with('_') && !is_plenty(&self.found) {
                let fault = Fault::new(span, format!("the variable `{name}` is used only once")).on(name);
                let others = unit.variables.iter().map(|other| &**other).filter(|_| name.len() > 3);
                self.found.push(
                    fault.suggest(name, others).note(format!("if its value does not matter, write `_` or `_{name}`")),
                );
            }
        }
    }

    fn node(&mut self, node: Node<'_>, span: Span) {
        if is_plenty(&self.found) {
            return;
        }
        match node {
            Node::Expr(Expr::Slot(owner, _)) => self.owner(owner, span),
            Node::Goal(goal) => match &goal.kind {
                GoalKind::Update(place, ..) => self.owner(&place.owner, span),
                GoalKind::Fact(name, values) | GoalKind::Forget(name, values) => self.pattern(name, values.len(), span),
                GoalKind::Remember(name, values) | GoalKind::Conclude(name, values) => {
                    self.statement(name, values.len(), span)
                }
                _ => {}
            },
            Node::Expr(_) => {}
        }
    }

    /// An instance may get its name at run time, so only a near miss is reported.
    fn owner(&mut self, owner: &Expr, span: Span) {
        let Symbols { frames, instances, .. } = self.symbols;
        if let Expr::Name(name) = owner
            && !frames.contains(name)
            && !instances.contains(name)
            && let Some(meant) = closest(name, frames.iter().chain(instances).map(|known| &**known))
        {
            let fault = Fault::new(span, format!("no instance or frame is called `{name}`")).on(name);
            self.found.push(fault.label(format!("did you mean `{meant}`?")));
        }
    }

    fn pattern(&mut self, name: &Name, arity: usize, span: Span) {
        let scopes = &self.symbols.scopes;
        let signature = (name.clone(), arity);
        if scopes.user.stated.contains(&signature)
            || scopes.library.stated.contains(&signature)
            || self.handed_over.contains(name)
            || !self.unstated.insert(signature)
        {
            return;
        }
        let stated = || scopes.user.stated.iter().chain(&scopes.library.stated);
        let fault = Fault::new(span, format!("nothing states the fact `{name}` with {}", arguments(arity))).on(name);
        self.found.push(match stated().filter(|(other, _)| other == name).map(|(_, arity)| *arity).min() {
            Some(other) => fault.label(format!("it is stated with {}", arguments(other))),
            None => fault
                .suggest(name, stated().map(|(name, _)| &**name).chain(scopes.user.relations.names()))
                .note("that is fine if the host or `--load` supplies it"),
        });
    }

    fn statement(&mut self, name: &Name, arity: usize, span: Span) {
        if self.symbols.side(span.file) == Side::User
            && let Some(linked) = self.symbols.scopes.user.relations.get(name, arity)
            && let Some(relation) = self.program.relations.get(&(linked.clone(), arity))
            && self.unstated.insert((name.clone(), arity))
        {
            self.found.push(
                Fault::new(span, format!("no condition can see this fact, since `{name}` has a definition"))
                    .also(relation.clauses[0].body.span, "conditions call this instead")
                    .on(name)
                    .note("give the fact and the definition different names"),
            );
        }
    }
}
