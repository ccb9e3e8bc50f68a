//! Rules whose conclusion defeats their own condition.
//!
//! Only the certain cases are refused: `not win(Y)` beside `conclude win(X)` is an ordinary rule about two things.

use rustc_hash::{FxHashMap, FxHashSet};

use super::walk;
use crate::fault::Fault;
use crate::ir::{Comparison, Expr, Fold, Goal, GoalKind, Name, Node, Program, Rule, Var};

pub fn program(program: &Program, faults: &mut Vec<Fault>) {
    for (name, rule) in &program.rules {
        walk(&rule.directives, |node| {
            if let Node::Goal(Goal { kind: GoalKind::Conclude(fact, values), span }) = node
                && let Some(condition) = defeated(rule, fact, values)
            {
                faults.push(
                    Fault::new(*span, format!("the rule `{name}` defeats itself"))
                        .label("this lasts only while the rule's conditions hold")
                        .also(condition.span, "and it makes this one false")
                        .note("to state the fact for good, write `remember` for `conclude`"),
                );
            }
        });
    }
}

/// The condition that cannot hold once the fact is there.
fn defeated<'a>(rule: &'a Rule, fact: &Name, values: &[Expr]) -> Option<&'a Goal> {
    let mut bound = FxHashSet::default();
    rule.conditions.iter().find(|condition| {
        let Some(absent) = required_absent(&condition.kind) else {
            walk(std::slice::from_ref(condition), |node| {
                if let Node::Expr(Expr::Var(variable)) = node {
                    bound.insert(*variable);
                }
            });
            return false;
        };
        holds_given(absent, fact, values, &bound)
    })
}

/// The goals that a condition needs to have no match.
fn required_absent(kind: &GoalKind) -> Option<&[Goal]> {
    match kind {
        GoalKind::Not(goals) => Some(goals),
        GoalKind::Compare(Expr::Aggregate(count), Comparison::Equal | Comparison::AtMost, Expr::Int(0))
        | GoalKind::Compare(Expr::Aggregate(count), Comparison::Less, Expr::Int(1)) => {
            (count.fold == Fold::Number).then_some(&count.over)
        }
        _ => None,
    }
}

/// Whether the fact alone makes the goals hold.
fn holds_given(goals: &[Goal], fact: &Name, values: &[Expr], bound: &FxHashSet<Var>) -> bool {
    match goals {
        [Goal { kind: GoalKind::Fact(name, patterns), .. }] => {
            name == fact && covers(patterns, values, bound, &mut FxHashMap::default())
        }
        [Goal { kind: GoalKind::Exists(inner), .. }] => holds_given(inner, fact, values, bound),
        [Goal { kind: GoalKind::Or(branches), .. }] => branches.iter().any(|it| holds_given(it, fact, values, bound)),
        _ => false,
    }
}

fn covers<'a>(
    patterns: &[Expr],
    values: &'a [Expr],
    bound: &FxHashSet<Var>,
    inner: &mut FxHashMap<Var, &'a Expr>,
) -> bool {
    patterns.len() == values.len()
        && patterns.iter().zip(values).all(|pair| match pair {
            (Expr::Wildcard, _) => true,
            (Expr::Var(variable), value) if !bound.contains(variable) => {
                *inner.entry(*variable).or_insert(value) == value
            }
            (Expr::List(patterns), Expr::List(values)) => covers(patterns, values, bound, inner),
            (Expr::Term(name, patterns), Expr::Term(other, values)) => {
                name == other && covers(patterns, values, bound, inner)
            }
            (pattern, value) => pattern == value,
        })
}
