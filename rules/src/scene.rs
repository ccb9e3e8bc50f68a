//! The user's part of a program that uses `stage`, and where things are written in it.

use stagecue_dsl::ir::{self, Expr, Goal, GoalKind, Node, goals_in};
use stagecue_dsl::{Diagnostic, Label, Severity, Span};
use stagecue_engine::Value;

use crate::library;

#[derive(Clone, Copy)]
pub(crate) struct Scene<'a>(pub &'a ir::Program);

impl<'a> Scene<'a> {
    pub fn owns(self, span: Span) -> bool {
        self.0.sources.get(span.file as usize).is_some_and(|source| !library::owns(source))
    }

    pub fn error(self, span: Span, message: String) -> Diagnostic {
        let labels = self.0.sources.get(span.file as usize).map(|source| Label::new(source, span, ""));
        Diagnostic { severity: Severity::Error, message, labels: labels.into_iter().collect(), notes: Vec::new() }
    }

    /// The goals outside the libraries.
    pub fn goals(self) -> impl Iterator<Item = &'a Goal> {
        self.0.goals().filter(move |goal| self.owns(goal.span))
    }

    /// Whether the scene makes instances or script entries that cannot be listed.
    pub fn is_open(self) -> bool {
        self.goals().any(|goal| match (&goal.kind, entry_in(goal)) {
            (GoalKind::Create { called: Some(name), .. }, _) => name_in(name).is_none(),
            (_, Some([number, _, command])) => {
                !matches!(number, Expr::Int(_) | Expr::Name(_))
                    || term_in(command)
                        .is_none_or(|(name, parts)| name == "create" && parts.first().and_then(name_in).is_none())
            }
            _ => false,
        })
    }

    /// Whether a frame is this ancestor, or is below it.
    pub fn descends(self, frame: &str, ancestor: &str) -> bool {
        let (mut seen, mut next) = (vec![frame], 0);
        while let Some(&frame) = seen.get(next) {
            for parent in self.0.frames.get(frame).into_iter().flat_map(|frame| &frame.parents) {
                if !seen.contains(&&**parent) {
                    seen.push(parent);
                }
            }
            next += 1;
        }
        seen.contains(&ancestor)
    }

    /// Where the scene defines a frame or a ruleset of this name, or else first writes the value.
    pub fn place_of(self, value: &Value) -> Option<Span> {
        let name = value.as_name().unwrap_or_default();
        let frame = self.0.frames.get(name).map(|frame| frame.span);
        let ruleset = self.0.rulesets.get(name).map(|ruleset| ruleset.span);
        let creation = self.goals().find(|goal| created_by(goal).is_some_and(|(created, _)| created == name));
        let mut places = creation.map(|goal| goal.span).into_iter().chain(frame).chain(ruleset);
        let mention = || {
            self.goals()
                .find(|goal| Node::Goal(goal).any(&mut |node| matches!(node, Node::Expr(expr) if spells(expr, value))))
        };
        places.find(|&span| self.owns(span)).or_else(|| mention().map(|goal| goal.span))
    }

    /// Where the scene could have sent this command, in this task's own procedure if it does so there.
    pub fn place_of_send(self, kind: &Value, command: &Value) -> Option<Span> {
        let procedure = kind.as_name().and_then(|name| self.0.relations.get(&(name.into(), 2)));
        let own = procedure
            .into_iter()
            .flat_map(|relation| &relation.clauses)
            .flat_map(|clause| goals_in(&clause.body.goals));
        let mut sends = own.chain(self.goals()).filter(|goal| self.owns(goal.span));
        sends.find(|goal| sent_by(goal).is_some_and(|sent| could_be(sent, command))).map(|goal| goal.span)
    }
}

pub(crate) fn name_in(expr: &Expr) -> Option<&str> {
    if let Expr::Name(name) = expr { Some(name) } else { None }
}

pub(crate) fn term_in(expr: &Expr) -> Option<(&str, &[Expr])> {
    if let Expr::Term(name, arguments) = expr { Some((name, arguments)) } else { None }
}

/// The number, the condition and the command of a script entry.
pub(crate) fn entry_in(goal: &Goal) -> Option<&[Expr; 3]> {
    match &goal.kind {
        GoalKind::Remember(name, arguments) if ["script", "agenda"].contains(&&**name) => arguments[..].try_into().ok(),
        _ => None,
    }
}

/// The name and the frame of the instance that a sentence, a directive or a script entry makes.
pub(crate) fn created_by(goal: &Goal) -> Option<(&str, &Expr)> {
    match (&goal.kind, entry_in(goal).and_then(|[.., command]| term_in(command))) {
        (GoalKind::Create { called: Some(name), frame, .. }, _) => Some((name_in(name)?, frame)),
        (_, Some(("create", [name, frame, _]))) => Some((name_in(name)?, frame)),
        _ => None,
    }
}

pub(crate) fn sent_by(goal: &Goal) -> Option<&Expr> {
    match &goal.kind {
        GoalKind::Call(name, arguments) if &**name == "send" && arguments.len() == 4 => Some(&arguments[2]),
        _ => None,
    }
}

fn spells(expr: &Expr, value: &Value) -> bool {
    matches!(expr, Expr::Name(_) | Expr::Term(..)) && could_be(expr, value)
}

/// Whether the names written in an expression agree with a value.
fn could_be(expr: &Expr, value: &Value) -> bool {
    match expr {
        Expr::Name(name) => value.as_name() == Some(name),
        Expr::Term(name, parts) => value.as_term().is_some_and(|(given, values)| {
            given == &**name
                && parts.len() == values.len()
                && parts.iter().zip(values).all(|(part, value)| could_be(part, value))
        }),
        _ => true,
    }
}
