//! A hash of what a rule means.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use rustc_hash::FxHasher;

use crate::ir::{Expr, GoalKind, Node, Rule};

pub fn fingerprint(rule: &Rule) -> u64 {
    let mut hasher = FxHasher::default();
    (&rule.variables, rule.conditions.len(), rule.directives.len(), rule.prefer_newest).hash(&mut hasher);
    let goals = rule.conditions.iter().chain(&rule.directives).map(Node::Goal);
    goals.chain(rule.score.iter().map(Node::Expr)).for_each(|node| hash(node, &mut hasher));
    hasher.finish()
}

fn hash(node: Node<'_>, hasher: &mut FxHasher) {
    match node {
        Node::Expr(value) => hash_value(value, hasher),
        Node::Goal(goal) => hash_goal(&goal.kind, hasher),
    }
    node.children(&mut |child| hash(child, hasher));
    hasher.write_u8(u8::MAX);
}

/// Hashes what a value holds besides its children.
fn hash_value(value: &Expr, hasher: &mut FxHasher) {
    discriminant(value).hash(hasher);
    match value {
        Expr::Int(whole) => whole.hash(hasher),
        Expr::Float(float) => float.to_bits().hash(hasher),
        Expr::Var(variable) => variable.hash(hasher),
        Expr::Name(name) | Expr::Global(name) | Expr::Term(name, _) | Expr::Function(name, _) | Expr::Host(name, _) => {
            name.hash(hasher);
        }
        Expr::Arithmetic(_, rest) => rest.iter().for_each(|(operator, _)| operator.hash(hasher)),
        Expr::Builtin(builtin, _) => builtin.name().hash(hasher),
        Expr::Aggregate(aggregate) => aggregate.fold.hash(hasher),
        Expr::Unknown | Expr::Wildcard | Expr::List(_) | Expr::Slot(..) | Expr::Negate(_) | Expr::If(..) => {}
    }
}

/// Hashes what a goal holds besides its children, and where one list of them ends.
fn hash_goal(kind: &GoalKind, hasher: &mut FxHasher) {
    use GoalKind::*;
    discriminant(kind).hash(hasher);
    match kind {
        IsA(_, name) | Ask(name) | Fact(name, _) | Call(name, _) | Host(name, _) => name.hash(hasher),
        Remember(name, _) | Forget(name, _) | Conclude(name, _) => name.hash(hasher),
        Compare(_, comparison, _) => comparison.hash(hasher),
        Known(_, is_known) => is_known.hash(hasher),
        Or(branches) => branches.iter().for_each(|branch| branch.len().hash(hasher)),
        Update(_, update, _) => update.hash(hasher),
        Create { slots, .. } => slots.iter().for_each(|(slot, _)| slot.hash(hasher)),
        If { condition, then, .. } => (condition.len(), then.len()).hash(hasher),
        ForEvery(first, _) | While(first, _) | Repeat(first, _) => first.len().hash(hasher),
        ForRange { counter, .. } => counter.hash(hasher),
        Builtin(builtin, _) => builtin.name().hash(hasher),
        KindOf(..) | Includes(..) | Excludes(..) | Not(_) | Exists(_) | Check(_) | Destroy(_) | Invoke(_) => {}
        Fail | Cut | Halt | Restart => {}
    }
}
