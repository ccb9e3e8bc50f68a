//! Which matches stand.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use stagecue_dsl::ir::{Expr, GoalKind, Node, Rule, Var};

use super::solve::{Bindings, View, bound_by};
use super::value::Value;
use super::{Machine, Step, Stop};

/// A value that a rule's conditions name, and whose change ends a match.
pub struct Watch<'p> {
    expr: &'p Expr,
    /// The match's variables at that place.
    visible: BTreeSet<Var>,
}

pub struct Match {
    pub bindings: Bindings,
    /// Everything whose change ends the match: its variables, its wildcards and its rule's watches.
    pub identity: Vec<Value>,
}

/// A match that has fired.
#[derive(Clone, PartialEq)]
pub struct Standing {
    pub firing: u64,
    /// None once a value has changed, while the match is kept only for its conclusions.
    pub identity: Option<Vec<Value>>,
    pub things: Vec<Value>,
    pub conclusions: Vec<u64>,
    /// What its last firing concluded, kept until the present one ends.
    pub earlier: Vec<u64>,
}

pub fn watches(rule: &Rule) -> Vec<Watch<'_>> {
    let (mut watches, mut visible) = (Vec::new(), BTreeSet::new());
    for goal in &rule.conditions {
        visible.extend(bound_by(goal));
        let mut watch = |expr| watches.push(Watch { expr, visible: visible.clone() });
        Node::Goal(goal).walk(&mut |node| {
            match node {
                Node::Expr(expr @ Expr::Global(_)) => watch(expr),
                Node::Expr(expr @ Expr::Slot(..)) if is_chain(expr, &visible) => watch(expr),
                _ => {}
            }
            true
        });
        Node::Goal(goal).walk(&mut |node| match node {
            Node::Expr(expr @ Expr::Aggregate(_)) => {
                watch(expr);
                false
            }
            Node::Goal(goal) => !matches!(goal.kind, GoalKind::Not(_) | GoalKind::Exists(_)),
            Node::Expr(_) => true,
        });
    }
    watches
}

fn is_chain(expr: &Expr, visible: &BTreeSet<Var>) -> bool {
    match expr {
        Expr::Name(_) | Expr::Global(_) => true,
        Expr::Var(variable) => visible.contains(variable),
        Expr::Slot(owner, slot) => is_chain(owner, visible) && is_chain(slot, visible),
        _ => false,
    }
}

impl Machine<'_> {
    /// All of a rule's matches, in firing order.
    pub fn matches(&self, rule: usize, view: View<'_>) -> Step<Vec<Match>> {
        let Rule { variables, conditions, .. } = &self.program.rules[rule];
        let matches = view.collect(conditions, &mut Bindings::new(variables), |found| {
            let mut identity = [&found.values[..], &found.wildcards].concat();
            for Watch { expr, visible } in &self.watches[rule] {
                if !matches!(expr, Expr::Aggregate(_)) {
                    identity.push(view.value(expr, found)?);
                    continue;
                }
                let mut there = Bindings::new(variables);
                visible.iter().for_each(|v| there.values[v.0 as usize] = found.get(*v).clone());
                identity.push(view.value(expr, &mut there)?);
            }
            Ok(Match { bindings: found.clone(), identity })
        });
        matches
            .map_err(|stop| if let Stop::Error(_) = stop { Stop::Open("a condition may raise an error") } else { stop })
    }

    /// Ends the matches that no longer stand.
    pub fn rescan(&mut self) -> Step {
        for rule in 0..self.program.rules.len() {
            if self.state.standing[rule].is_empty() {
                continue;
            }
            let matches = self.matches(rule, self.view())?;
            let things: FxHashMap<_, _> = matches.iter().map(|m| (&m.identity, &m.bindings.things)).collect();
            let firing = self.firing;
            self.state.standing[rule].retain_mut(|standing| {
                if let Some(things) = standing.identity.as_ref().and_then(|identity| things.get(identity)) {
                    standing.things.clone_from(things);
                    return true;
                }
                standing.identity = None;
                let matters = !standing.conclusions.is_empty() || firing == Some((rule, standing.firing));
                matters && matches.iter().any(|other| other.bindings.things == standing.things)
            });
        }
        Ok(())
    }
}
