//! What one plain condition saw.

use std::cmp::Reverse;

use stagecue_dsl::ir::{self, Comparison, Expr, Goal, GoalKind, Name, Node};

use super::scope::{Scope, goal, term};
use crate::{Session, Value};

/// How many facts are looked through for some that nearly match, and how many of those are named.
const SCANNED: usize = 2000;
const NEAREST: usize = 2;

/// An expression, and the value that it had.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    /// With the owners of slots filled in, as in `john's drink`.
    pub text: String,
    /// Its value.
    pub value: Value,
}

impl Reading {
    pub(super) fn is_constant(&self) -> bool {
        self.text == self.value.to_string()
    }
}

/// What decided a condition.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields are described with their variants")]
pub enum Finding {
    /// Both sides of a comparison, and the slots and globals that went into them.
    Compared { left: Reading, comparison: Comparison, right: Reading, holds: bool, parts: Vec<Reading> },
    /// A value that settles the matter by itself: one that is unknown, say, or a list that lacks the item.
    Read(Reading),
    /// The fact that matched.
    Fact(Value),
    /// No fact matches. `nearest` have most of its arguments, and `makers` are the rules that can add one.
    NoFact { pattern: String, nearest: Vec<Value>, makers: Vec<Name> },
    /// The frame has no instance. `makers` are the rules that can make one.
    NoInstance { frame: Name, makers: Vec<Name> },
    /// The value is not of the frame that was asked for, but of this one, or of none.
    OtherFrame { subject: Reading, frame: Option<Name> },
    /// The head of no clause matches this call.
    NoClause(String),
    /// Testing it raises this error.
    Error(String),
}

impl Session {
    /// For a condition with none inside it. If it holds, the scope is that of its match.
    pub(super) fn finding(&mut self, scope: &Scope, condition: &Goal, holds: bool) -> Option<Finding> {
        let operands = match &condition.kind {
            GoalKind::Fact(name, arguments) if holds => return self.matched_fact(scope, name, arguments),
            GoalKind::Compare(left, _, right) | GoalKind::Includes(left, right) | GoalKind::Excludes(left, right) => {
                vec![left, right]
            }
            GoalKind::IsA(only, _) | GoalKind::Known(only, _) => vec![only],
            GoalKind::Fact(_, arguments) | GoalKind::Call(_, arguments) => arguments.iter().collect(),
            _ => Vec::new(),
        };
        if let Some(unknown) = operands.into_iter().find_map(|operand| self.first_unknown(scope, operand)) {
            return Some(Finding::Read(unknown));
        }
        Some(match &condition.kind {
            GoalKind::Compare(left, comparison, right) => self.compared(scope, [left, right], *comparison, holds),
            GoalKind::Known(value, _) | GoalKind::Includes(value, _) | GoalKind::Excludes(value, _) => {
                Finding::Read(Some(self.reading(scope, value)).filter(|read| !read.is_constant())?)
            }
            _ if holds => return None,
            GoalKind::IsA(subject, _) if scope.is_ground(subject) => {
                let subject = self.reading(scope, subject);
                Finding::OtherFrame { frame: self.frame_of(&subject.value), subject }
            }
            GoalKind::IsA(_, frame) => {
                let makes =
                    |kind: &_| matches!(kind, GoalKind::Create { frame: Expr::Name(made), .. } if made == frame);
                Finding::NoInstance { frame: frame.clone(), makers: makers(self.program.code.program(), &makes) }
            }
            GoalKind::Fact(name, arguments) => self.missing_fact(scope, name, arguments),
            _ => return None,
        })
    }

    fn reading(&mut self, scope: &Scope, expr: &Expr) -> Reading {
        let text = if scope.is_ground(expr) { scope.spell(expr) } else { scope.fill(expr) };
        Reading { text, value: self.value_of(scope, expr) }
    }

    /// The innermost read that has no value; or its owner, if that has no slots at all.
    fn first_unknown(&mut self, scope: &Scope, expr: &Expr) -> Option<Reading> {
        let unknown = reads(expr).into_iter().rev().find(|read| self.value_of(scope, read) == Value::Unknown)?;
        if let Expr::Slot(owner, _) = unknown
            && let owner = self.reading(scope, owner)
            && !matches!(owner.value, Value::Name(_) | Value::Instance { .. })
        {
            return Some(owner);
        }
        Some(self.reading(scope, unknown))
    }

    fn compared(&mut self, scope: &Scope, sides: [&Expr; 2], comparison: Comparison, holds: bool) -> Finding {
        let computed = sides.iter().filter(|side| !matches!(side, Expr::Slot(..) | Expr::Global(_)));
        let mut parts: Vec<_> = computed.flat_map(|side| reads(side)).map(|read| self.reading(scope, read)).collect();
        parts.dedup();
        let [left, right] = sides.map(|side| self.reading(scope, side));
        Finding::Compared { left, comparison, right, holds, parts }
    }

    fn matched_fact(&mut self, scope: &Scope, name: &Name, arguments: &[Expr]) -> Option<Finding> {
        let mut scope = scope.clone();
        let arguments: Vec<_> = arguments.iter().map(|argument| scope.without_wildcards(argument)).collect();
        let matched = self.first_match(&scope, &[goal(GoalKind::Fact(name.clone(), arguments.clone()))])?;
        Some(Finding::Fact(self.value_of(&matched, &term(name, &arguments))))
    }

    fn missing_fact(&mut self, scope: &Scope, name: &Name, arguments: &[Expr]) -> Finding {
        let wanted: Vec<_> = arguments.iter().map(|argument| self.value_of(scope, argument)).collect();
        let likeness = |fact: &[Value]| fact.iter().zip(&wanted).filter(|(found, wanted)| found == wanted).count();
        let mut facts = self.first_facts(name, arguments.len(), SCANNED);
        facts.sort_by_cached_key(|fact| Reverse(likeness(fact)));
        let best = facts.first().map(|fact| likeness(fact));
        let nearest = facts.into_iter().take(NEAREST).filter(|fact| Some(likeness(fact)) == best);
        Finding::NoFact {
            pattern: spell_call(scope, name, arguments, &wanted),
            nearest: nearest.map(|fact| Value::fact(name.clone(), fact)).collect(),
            makers: fact_makers(self.program.code.program(), name, arguments.len()),
        }
    }
}

/// `edge(a, _)`: each argument's value, or its pattern if it has none.
pub fn spell_call(scope: &Scope, name: &str, arguments: &[Expr], values: &[Value]) -> String {
    let spell = |(argument, value): (_, &Value)| match value {
        Value::Unknown => scope.fill(argument),
        value => value.to_string(),
    };
    let arguments: Vec<_> = arguments.iter().zip(values).map(spell).collect();
    if arguments.is_empty() { name.into() } else { format!("{name}({})", arguments.join(", ")) }
}

/// The slots and globals that an expression is sure to read, each before those that lead to its owner.
pub fn reads(expr: &Expr) -> Vec<&Expr> {
    let mut found = Vec::new();
    Node::Expr(expr).walk(&mut |node| {
        if let Node::Expr(read @ (Expr::Slot(..) | Expr::Global(_))) = node {
            found.push(read);
        }
        !matches!(node, Node::Expr(Expr::Aggregate(_) | Expr::If(..)))
    });
    found
}

pub fn fact_makers(program: &ir::Program, name: &Name, arity: usize) -> Vec<Name> {
    makers(program, &|kind| match kind {
        GoalKind::Remember(made, arguments) | GoalKind::Conclude(made, arguments) => {
            made == name && arguments.len() == arity
        }
        _ => false,
    })
}

fn makers(program: &ir::Program, makes: &dyn Fn(&GoalKind) -> bool) -> Vec<Name> {
    let has_it = |directive| Node::Goal(directive).any(&mut |node| matches!(node, Node::Goal(it) if makes(&it.kind)));
    program.rules.iter().filter(|(_, rule)| rule.directives.iter().any(has_it)).map(|(name, _)| name.clone()).collect()
}
