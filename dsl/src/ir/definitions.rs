//! The one list of the places in a program where goals and values stand.

use std::slice::from_ref;

use super::{Body, Expr, Goal, Name, Node, Program, goals_in};

/// The goals and values of one rule, clause, case, default, trigger or body. They share their variables.
#[derive(Clone, Copy, Debug, Default)]
pub struct Definition<'a> {
    pub is_rule: bool,
    /// The name by which others call it or read it, if they can.
    pub called: Option<&'a Name>,
    head: [&'a [Expr]; 3],
    goals: [&'a [Goal]; 3],
    value: Option<&'a Expr>,
}

impl<'a> Definition<'a> {
    fn of(body: &'a Body) -> Self {
        Self { goals: [&body.goals, &[], &[]], ..Self::default() }
    }

    /// Its outermost nodes, in reading order.
    pub fn nodes(self) -> impl Iterator<Item = Node<'a>> {
        let head = self.head.into_iter().flatten().map(Node::Expr);
        head.chain(self.goals.into_iter().flatten().map(Node::Goal)).chain(self.value.map(Node::Expr))
    }
}

impl Program {
    /// Everything that holds goals or values, except the [`contents`](Self::contents).
    pub fn definitions(&self) -> impl Iterator<Item = Definition<'_>> {
        let rules = self.rules.values().map(|rule| Definition {
            is_rule: true,
            goals: [&rule.conditions, &rule.directives, &[]],
            value: rule.score.as_ref(),
            ..Definition::default()
        });
        let launches = self
            .launches
            .iter()
            .map(|launch| Definition { goals: [&launch.conditions, &launch.body.goals, &[]], ..Definition::default() });
        let triggers = self.constraints.iter().chain(&self.demons).map(|trigger| Definition {
            head: [&trigger.owner, &trigger.from, &trigger.to].map(from_ref),
            goals: [&trigger.conditions, &trigger.check, &trigger.body.goals],
            ..Definition::default()
        });
        let options = self.rulesets.values().flat_map(|it| [&it.initiate, &it.terminate, &it.on_misfire]).flatten();
        let bodies = options.chain(&self.data).chain(&self.main).chain(self.tests.values());
        rules.chain(self.callables()).chain(launches).chain(triggers).chain(bodies.map(Definition::of))
    }

    /// The definitions that others can call or read: clauses, cases and defaults.
    pub fn callables(&self) -> impl Iterator<Item = Definition<'_>> {
        let named = |name, head, value| Definition {
            called: Some(name),
            head: [head, &[], &[]],
            value,
            ..Definition::default()
        };
        let clauses = self.relations.iter().flat_map(move |((name, _), relation)| {
            let clauses = relation.clauses.iter();
            clauses.map(move |clause| Definition {
                goals: [&clause.body.goals, &[], &[]],
                ..named(name, &clause.head[..], None)
            })
        });
        let cases = self.functions.iter().flat_map(move |((name, _), function)| {
            function.cases.iter().map(move |case| named(name, &case.head, Some(&case.value)))
        });
        let slots = self.frames.values().flat_map(|frame| &frame.slots);
        let defaults = slots.filter_map(move |(slot, default)| Some(named(slot, &[], Some(&default.as_ref()?.value))));
        clauses.chain(cases).chain(defaults)
    }

    /// Every goal, however deeply nested, starting with the contents.
    pub fn goals(&self) -> impl Iterator<Item = &Goal> {
        goals_in(self.contents.iter().map(Node::Goal).chain(self.definitions().flat_map(Definition::nodes)))
    }
}
