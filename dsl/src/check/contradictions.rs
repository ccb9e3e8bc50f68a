//! Tests that can never hold.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::walk;
use crate::Span;
use crate::fault::Fault;
use crate::ir::{Comparison, Expr, Goal, GoalKind, Name, Node, Program, Var};

/// Each test is compared with at most so many earlier tests of the same thing, which keeps the work linear.
const MOST_COMPARED: usize = 64;

/// Looks at the goals, and at each list of goals inside them.
pub fn contradictions(goals: &[Goal], program: &Program, found: &mut Vec<Fault>) {
    let mut check = |goals: &[Goal]| found.extend(first_contradiction(goals, program));
    check(goals);
    walk(goals, |node| match node {
        Node::Goal(goal) => match &goal.kind {
            GoalKind::Not(goals) | GoalKind::Exists(goals) | GoalKind::If { condition: goals, .. } => check(goals),
            GoalKind::ForEvery(goals, _) | GoalKind::While(goals, _) | GoalKind::Repeat(_, goals) => check(goals),
            GoalKind::Or(branches) => branches.iter().for_each(|branch| check(branch)),
            _ => {}
        },
        Node::Expr(Expr::Aggregate(aggregate)) => check(&aggregate.over),
        Node::Expr(_) => {}
    });
}

/// A variable or a name, and a chain of slots.
#[derive(PartialEq, Eq, Hash)]
struct Path<'a> {
    variable: Option<Var>,
    names: Vec<&'a str>,
}

fn path(value: &Expr) -> Option<Path<'_>> {
    match value {
        Expr::Var(variable) => Some(Path { variable: Some(*variable), names: Vec::new() }),
        Expr::Global(name) => Some(Path { variable: None, names: vec!["", name] }),
        Expr::Slot(owner, slot) => {
            let mut path = match &**owner {
                Expr::Name(name) => Path { variable: None, names: vec![name] },
                owner => path(owner)?,
            };
            let Expr::Name(slot) = &**slot else { return None };
            path.names.push(slot);
            Some(path)
        }
        _ => None,
    }
}

/// What a goal says about one thing.
#[derive(Clone, Copy)]
enum Claim<'a> {
    Compares(Comparison, &'a Expr),
    IsA(&'a Name),
    Known(bool),
}

fn first_contradiction(goals: &[Goal], program: &Program) -> Option<Fault> {
    let mut claims = FxHashMap::<Path<'_>, Vec<(Claim<'_>, Span)>>::default();
    let mut facts = FxHashMap::<&Name, Vec<(&[Expr], Span)>>::default();
    for goal in goals {
        let never = || Fault::new(goal.span, "this test can never hold");
        let (subject, claim) = match &goal.kind {
            GoalKind::Compare(left, comparison, right) => {
                if let Some(why) = fails_alone(left, *comparison, right) {
                    return Some(never().label(why));
                }
                match (is_constant(left), is_constant(right)) {
                    (false, true) => (left, Claim::Compares(*comparison, right)),
                    (true, false) => (right, Claim::Compares(Comparison::mirrored(*comparison), left)),
                    _ => continue,
                }
            }
            GoalKind::IsA(subject, frame) => (subject, Claim::IsA(frame)),
            GoalKind::Known(Expr::Name(name), false) => return Some(never().label(not_a_global(name))),
            GoalKind::Known(subject, is_known) => (subject, Claim::Known(*is_known)),
            GoalKind::Fact(name, values) => {
                facts.entry(name).or_default().push((values, goal.span));
                continue;
            }
            GoalKind::Not(inner) => {
                if let [Goal { kind: GoalKind::Fact(name, values), .. }] = &inner[..]
                    && let Some((_, span)) =
                        facts.get(name).into_iter().flatten().take(MOST_COMPARED).find(|(it, _)| it == values)
                {
                    return Some(never().also(*span, "it contradicts this one"));
                }
                continue;
            }
            GoalKind::Or(_) | GoalKind::Exists(_) | GoalKind::Includes(..) | GoalKind::Excludes(..) => continue,
            // Anything else may change what was tested before it.
            _ => {
                claims.clear();
                facts.clear();
                continue;
            }
        };
        let Some(path) = path(subject) else { continue };
        let earlier = claims.entry(path).or_default();
        if let Some((_, span)) = earlier.iter().take(MOST_COMPARED).find(|(other, _)| excludes(*other, claim, program))
        {
            return Some(never().also(*span, "it contradicts this one"));
        }
        earlier.push((claim, goal.span));
    }
    None
}

fn fails_alone(left: &Expr, comparison: Comparison, right: &Expr) -> Option<String> {
    if left == right && path(left).is_some() && !allows(comparison, Ordering::Equal) {
        return Some("both sides are the same".into());
    }
    if !is_constant(left) || !is_constant(right) || satisfies(left, comparison, right) {
        return None;
    }
    Some(match left {
        Expr::Name(name) => not_a_global(name),
        _ => "both sides are constants".into(),
    })
}

fn not_a_global(name: &str) -> String {
    format!("`{name}` is a constant: nothing declares or assigns it as a global")
}

fn is_constant(value: &Expr) -> bool {
    matches!(value, Expr::Int(_) | Expr::Float(_) | Expr::Name(_))
}

fn order(left: &Expr, right: &Expr) -> Option<Ordering> {
    match (left, right) {
        (Expr::Int(left), Expr::Int(right)) => Some(left.cmp(right)),
        (Expr::Int(left), Expr::Float(right)) => (*left as f64).partial_cmp(right),
        (Expr::Float(left), Expr::Int(right)) => left.partial_cmp(&(*right as f64)),
        (Expr::Float(left), Expr::Float(right)) => left.partial_cmp(right),
        (Expr::Name(left), Expr::Name(right)) => Some(left.cmp(right)),
        _ => None,
    }
}

fn allows(comparison: Comparison, ordering: Ordering) -> bool {
    match comparison {
        Comparison::Equal => ordering.is_eq(),
        Comparison::NotEqual => ordering.is_ne(),
        Comparison::Less => ordering.is_lt(),
        Comparison::AtMost => ordering.is_le(),
        Comparison::Greater => ordering.is_gt(),
        Comparison::AtLeast => ordering.is_ge(),
    }
}

fn satisfies(left: &Expr, comparison: Comparison, right: &Expr) -> bool {
    order(left, right).map_or(comparison == Comparison::NotEqual, |ordering| allows(comparison, ordering))
}

fn excludes(first: Claim<'_>, second: Claim<'_>, program: &Program) -> bool {
    use Comparison::{AtLeast, AtMost, Equal, Greater, Less};
    match (first, second) {
        (Claim::Known(first), Claim::Known(second)) => first != second,
        (Claim::Known(is_known), _) | (_, Claim::Known(is_known)) => !is_known,
        (Claim::IsA(first), Claim::IsA(second)) => !share_a_kind(first, second, program),
        (Claim::Compares(Equal, value), Claim::Compares(comparison, limit))
        | (Claim::Compares(comparison, limit), Claim::Compares(Equal, value)) => !satisfies(value, comparison, limit),
        (Claim::Compares(above @ (Greater | AtLeast), low), Claim::Compares(below @ (Less | AtMost), high))
        | (Claim::Compares(below @ (Less | AtMost), high), Claim::Compares(above @ (Greater | AtLeast), low)) => {
            !satisfies(high, above, low) || !satisfies(low, below, high)
        }
        _ => false,
    }
}

/// Whether some frame is, or is a kind of, both.
fn share_a_kind(first: &Name, second: &Name, program: &Program) -> bool {
    let mut below = Vec::with_capacity(program.frames.len());
    program.frames.iter().any(|(name, frame)| {
        let parents = frame.parents.iter().filter_map(|parent| below.get(program.frames.get_index_of(parent)?));
        let own = parents
            .fold((name == first, name == second), |own, parent: &(bool, bool)| (own.0 | parent.0, own.1 | parent.1));
        below.push(own);
        own == (true, true)
    })
}
