//! What calling each relation and function can do, and the places where that is not allowed.

use std::collections::VecDeque;

use super::{walk, with_spans};
use crate::fault::Fault;
use crate::graph::Graph;
use crate::ir::{Body, Builtin, BuiltinProcedure, Expr, Goal, GoalKind, Name, Node, Program};
use crate::link::{Reading, Symbols};
use crate::{HostKind, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Trait {
    Effect,
    /// Gives a value that the blackboard does not decide, so that the matcher could not follow it.
    Unrepeatable,
    Concludes,
}

const TRAITS: [Trait; 3] = [Trait::Effect, Trait::Unrepeatable, Trait::Concludes];

/// The goal that has a trait itself, and what it does, as the end of a sentence.
#[derive(Clone, Copy)]
struct Cause {
    span: Span,
    deed: &'static str,
}

/// For each of the [`TRAITS`], the nearest cause.
type Causes = [Option<Cause>; 3];

pub fn program(program: &mut Program, symbols: &Symbols, faults: &mut Vec<Fault>) {
    let (graph, causes) = Calls { program, symbols, causes: &[] }.trace();
    let calls = Calls { program, symbols, causes: &causes };
    for (name, rule) in &program.rules {
        calls.refuse_impurity(
            rule.conditions.iter().map(Node::Goal),
            rule.span,
            &|| format!("the conditions of `{name}`"),
            faults,
        );
        calls.refuse_impurity(
            rule.score.iter().map(Node::Expr),
            rule.span,
            &|| format!("the score of `{name}`"),
            faults,
        );
    }
    for body in program.rulesets.values().filter_map(|ruleset| ruleset.terminate.as_ref()) {
        calls.refuse_impurity(body.goals.iter().map(Node::Goal), body.span, &|| "`terminate when`".into(), faults);
    }
    for (slot, formula) in program.frames.values().flat_map(|frame| &frame.slots) {
        if let Some(formula) = formula.as_ref().filter(|formula| formula.reads_its) {
            calls.refuse_impurity(
                [Node::Expr(&formula.value)],
                formula.span,
                &|| format!("the formula for `{slot}`"),
                faults,
            );
        }
    }
    let options = program.rulesets.values().flat_map(|ruleset| [&ruleset.initiate, &ruleset.on_misfire]).flatten();
    let triggers = program.constraints.iter().chain(&program.demons).map(|trigger| &trigger.body);
    let launches = program.launches.iter().map(|launch| &launch.body);
    for body in
        options.chain(triggers).chain(launches).chain(&program.data).chain(&program.main).chain(program.tests.values())
    {
        if let Some((span, _, cause)) = calls.find(body.goals.iter().map(Node::Goal), body.span, &[Trait::Concludes]) {
            faults.push(stray_conclusion(span, cause.span));
        }
    }
    for (relation, causes) in program.relations.values_mut().zip(&causes) {
        relation.has_effects = causes[Trait::Effect as usize].is_some();
    }
    for (component, number) in graph.components().iter().filter(|component| graph.is_cycle(component)).zip(0..) {
        for &member in component.iter().filter(|&&member| member < causes.len() - program.functions.len()) {
            program.relations[member].cycle = Some(number);
        }
    }
}

pub fn snippet(body: &Body, reading: Reading, program: &Program, faults: &mut Vec<Fault>) {
    walk(&body.goals, |node| {
        let Node::Goal(Goal { kind, span }) = node else { return };
        let has_effects = match kind {
            GoalKind::Call(name, arguments) => {
                program.relations.get(&(name.clone(), arguments.len())).is_some_and(|relation| relation.has_effects)
            }
            _ => effect(kind).is_some(),
        };
        if matches!(kind, GoalKind::Conclude(..)) {
            faults.push(stray_conclusion(*span, *span));
        } else if has_effects && reading == Reading::Conditions {
            faults.push(Fault::new(*span, "a query must be free of effects").label("this has one"));
        }
    });
}

fn stray_conclusion(span: Span, conclusion: Span) -> Fault {
    let fault = Fault::new(span, "`conclude` works only while a rule fires");
    let fault = if span == conclusion {
        fault
    } else {
        fault.label("no rule is firing here").also(conclusion, "it leads to this")
    };
    fault.note("a conclusion lasts as long as a rule's match; to state a fact for good, write `remember`")
}

fn effect(kind: &GoalKind) -> Option<&'static str> {
    Some(match kind {
        GoalKind::Update(..) | GoalKind::Create { .. } | GoalKind::Destroy(_) | GoalKind::Restart => {
            "changes the blackboard"
        }
        GoalKind::Remember(..) | GoalKind::Forget(..) | GoalKind::Conclude(..) => "changes the facts",
        GoalKind::Invoke(_) | GoalKind::Halt => "starts or stops rules",
        GoalKind::Ask(_) => "asks a question",
        GoalKind::Host(..) => "calls a procedure of the host",
        GoalKind::Builtin(BuiltinProcedure::RaiseError, _) => return None,
        GoalKind::Builtin(BuiltinProcedure::Call, _) => "could call any action",
        GoalKind::Builtin(..) => "writes output",
        _ => return None,
    })
}

/// Relations are numbered as in the program, and functions after them.
struct Calls<'a> {
    program: &'a Program,
    symbols: &'a Symbols,
    causes: &'a [Causes],
}

impl<'a> Calls<'a> {
    fn callee(&self, node: Node<'a>) -> Option<(usize, &'a Name)> {
        let Program { relations, functions, .. } = self.program;
        match node {
            Node::Goal(Goal { kind: GoalKind::Call(name, arguments), .. }) => {
                Some((relations.get_index_of(&(name.clone(), arguments.len()))?, name))
            }
            Node::Expr(Expr::Function(name, arguments)) => {
                Some((relations.len() + functions.get_index_of(&(name.clone(), arguments.len()))?, name))
            }
            _ => None,
        }
    }

    fn own_deed(&self, node: Node<'_>, sought: Trait) -> Option<&'static str> {
        match (sought, node) {
            (Trait::Effect, Node::Goal(goal)) => effect(&goal.kind),
            (Trait::Concludes, Node::Goal(Goal { kind: GoalKind::Conclude(..), .. })) => Some("concludes"),
            (Trait::Unrepeatable, Node::Expr(Expr::Builtin(Builtin::Random, _))) => Some("uses `random`"),
            (Trait::Unrepeatable, Node::Expr(Expr::Host(name, arguments))) => {
                let kind = self.symbols.host.get(&(name.clone(), arguments.len()));
                (kind == Some(&HostKind::Sensor)).then_some("reads a sensor of the host")
            }
            _ => None,
        }
    }

    /// The call graph, and the causes for everything in it.
    fn trace(&self) -> (Graph, Vec<Causes>) {
        let count = self.program.relations.len() + self.program.functions.len();
        let (mut callees, mut callers) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        let mut causes = vec![Causes::default(); count];
        let mut survey = |caller: usize, node: Node<'a>, span: Span| {
            with_spans(node, span, &mut |node, span| {
                if let Some((callee, _)) = self.callee(node) {
                    callees[caller].push(callee);
                    callers[callee].push(caller);
                }
                for (cause, sought) in causes[caller].iter_mut().zip(TRAITS) {
                    *cause = cause.or(self.own_deed(node, sought).map(|deed| Cause { span, deed }));
                }
            });
        };
        for (index, relation) in self.program.relations.values().enumerate() {
            for clause in &relation.clauses {
                let nodes = clause.head.iter().map(Node::Expr).chain(clause.body.goals.iter().map(Node::Goal));
                nodes.for_each(|node| survey(index, node, clause.body.span));
            }
        }
        for (function, index) in self.program.functions.values().zip(self.program.relations.len()..) {
            for case in &function.cases {
                case.head.iter().chain([&case.value]).for_each(|value| survey(index, Node::Expr(value), case.span));
            }
        }
        for (action, causes) in self.program.relations.values().zip(&mut causes).filter(|(it, _)| it.is_action) {
            causes[Trait::Effect as usize]
                .get_or_insert(Cause { span: action.clauses[0].body.span, deed: "is an action" });
        }
        for kind in TRAITS.map(|sought| sought as usize) {
            let mut queue: VecDeque<usize> = (0..count).filter(|&index| causes[index][kind].is_some()).collect();
            while let Some(callee) = queue.pop_front() {
                for &caller in &callers[callee] {
                    if causes[caller][kind].is_none() {
                        causes[caller][kind] = causes[callee][kind];
                        queue.push_back(caller);
                    }
                }
            }
        }
        (Graph(callees), causes)
    }

    /// The first goal that has one of the traits, what it calls if it has it that way, and the cause.
    fn find(
        &self,
        nodes: impl IntoIterator<Item = Node<'a>>,
        span: Span,
        sought: &[Trait],
    ) -> Option<(Span, Option<&'a Name>, Cause)> {
        let mut found = None;
        for node in nodes {
            with_spans(node, span, &mut |node, span| {
                if let Node::Expr(Expr::Name(_) | Expr::Var(_) | Expr::Int(_) | Expr::Slot(..)) = node {
                    return;
                }
                let callee = self.callee(node);
                for &sought in sought {
                    let own = self.own_deed(node, sought).map(|deed| (span, None, Cause { span, deed }));
                    let called =
                        callee.and_then(|(index, name)| Some((span, Some(name), self.causes[index][sought as usize]?)));
                    found = found.or(own).or(called);
                }
            });
        }
        found
    }

    fn refuse_impurity(
        &self,
        nodes: impl IntoIterator<Item = Node<'a>>,
        span: Span,
        place: &dyn Fn() -> String,
        faults: &mut Vec<Fault>,
    ) {
        let Some((span, callee, cause)) = self.find(nodes, span, &[Trait::Effect, Trait::Unrepeatable]) else { return };
        let fault = match callee {
            Some(name) => Fault::new(span, format!("{} must be free of effects, and `{name}` is not", place()))
                .on(name)
                .also(cause.span, format!("this {}", cause.deed)),
            None => {
                Fault::new(span, format!("{} must be free of effects", place())).label(format!("this {}", cause.deed))
            }
        };
        faults.push(
            fault.note("the engine evaluates it as often as it needs to; do this in a directive, and test the result"),
        );
    }
}
