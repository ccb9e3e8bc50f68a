//! The checked program in a short, fully bracketed form, for tests to compare with.

use stagecue_dsl::ir::{Expr, Goal, GoalKind, Name, Node, Program};

pub struct Notation<'a>(pub &'a [Name]);

impl Notation<'_> {
    pub fn goals(&self, goals: &[Goal]) -> String {
        goals.iter().map(|goal| self.goal(goal)).collect::<Vec<_>>().join(" & ")
    }

    fn goal(&self, goal: &Goal) -> String {
        use GoalKind::*;
        let block =
            |parts: &[&Vec<Goal>]| parts.iter().map(|part| format!("[{}]", self.goals(part))).collect::<String>();
        let inside = self.children(Node::Goal(goal));
        let kind = format!("{:?}", goal.kind);
        let kind = kind.split(['(', ' ']).next().unwrap();
        match &goal.kind {
            IsA(_, name) | Ask(name) | Fact(name, _) | Call(name, _) | Host(name, _) => {
                format!("{kind}:{name}({inside})")
            }
            Remember(name, _) | Forget(name, _) | Conclude(name, _) => format!("{kind}:{name}({inside})"),
            Compare(_, comparison, _) => format!("{comparison:?}({inside})"),
            Known(_, false) => format!("Unknown({inside})"),
            Update(_, update, _) => format!("{update:?}({inside})"),
            Builtin(builtin, _) => format!("{builtin:?}({inside})"),
            Or(branches) => format!("Or{}", block(&branches.iter().collect::<Vec<_>>())),
            If { condition, then, otherwise } => format!("If{}", block(&[condition, then, otherwise])),
            ForEvery(first, second) | While(first, second) | Repeat(first, second) => {
                format!("{kind}{}", block(&[first, second]))
            }
            _ => format!("{kind}({inside})"),
        }
    }

    pub fn value(&self, value: &Expr) -> String {
        let inside = self.children(Node::Expr(value));
        match value {
            Expr::Int(whole) => whole.to_string(),
            Expr::Float(float) => format!("{float:?}"),
            Expr::Name(name) => name.to_string(),
            Expr::Global(name) => format!("${name}"),
            Expr::Var(variable) => self.0[variable.0 as usize].to_string(),
            Expr::Wildcard => "_".into(),
            Expr::Unknown => "?".into(),
            Expr::List(_) => format!("[{inside}]"),
            Expr::Term(name, _) => format!("{name}({inside})"),
            Expr::Function(name, _) | Expr::Host(name, _) => format!("@{name}({inside})"),
            Expr::Builtin(builtin, _) => format!("{builtin:?}({inside})"),
            Expr::Slot(owner, slot) => format!("{}.{}", self.value(owner), self.value(slot)),
            Expr::Negate(_) => format!("Negate({inside})"),
            Expr::If(..) => format!("If({inside})"),
            Expr::Aggregate(aggregate) => format!("{:?}({inside})", aggregate.fold),
            Expr::Arithmetic(first, rest) => {
                let rest = rest.iter().map(|(operator, operand)| format!(" {operator:?} {}", self.value(operand)));
                format!("({}{})", self.value(first), rest.collect::<String>())
            }
        }
    }

    fn children(&self, node: Node<'_>) -> String {
        let mut parts = Vec::new();
        if !matches!(node, Node::Expr(Expr::Slot(..) | Expr::Arithmetic(..))) {
            node.children(&mut |child| {
                parts.push(match child {
                    Node::Goal(goal) => self.goal(goal),
                    Node::Expr(value) => self.value(value),
                });
            });
        }
        parts.join(", ")
    }
}

/// The program's last `do` sentence.
pub fn last_do(program: &Program) -> String {
    let body = program.main.last().unwrap();
    Notation(&body.variables).goals(&body.goals)
}

/// Everything in a program but its sources and spans.
pub fn without_places(program: &Program) -> String {
    let text = format!("{:?}", Program { sources: Vec::new(), ..program.clone() });
    let mut parts = text.split("Span {");
    parts.next().into_iter().chain(parts.map(|part| part.split_once('}').unwrap().1)).collect()
}
