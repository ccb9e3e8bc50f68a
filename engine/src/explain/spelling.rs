//! Expressions as an author would write them, with the owners of slots filled in.

use stagecue_dsl::Label;
use stagecue_dsl::ir::{Comparison, Expr, Fold, Operator};

use super::scope::{Scope, is_written};

impl Scope {
    /// `now - john's last_sip`. A variable keeps its name, except as an owner or an argument.
    pub fn spell(&self, expr: &Expr) -> String {
        let all = |items: &[Expr]| items.iter().map(|item| self.fill(item)).collect::<Vec<_>>().join(", ");
        let operand = |expr: &Expr| match expr {
            Expr::Arithmetic(..) | Expr::If(..) => format!("({})", self.spell(expr)),
            _ => self.spell(expr),
        };
        match expr {
            Expr::Int(int) => int.to_string(),
            Expr::Float(float) => format!("{float:?}"),
            Expr::Name(name) | Expr::Global(name) => name.to_string(),
            Expr::Unknown => "unknown".into(),
            Expr::Wildcard => "_".into(),
            Expr::Var(var) if is_written(self.name(*var)) => self.name(*var).to_string(),
            Expr::Var(_) => self.fill(expr),
            Expr::List(items) if items.is_empty() => "nothing".into(),
            Expr::List(items) => format!("[{}]", all(items)),
            Expr::Term(name, items) if &**name == "#" => all(items).replace(", ", "#"),
            Expr::Term(name, items) | Expr::Function(name, items) | Expr::Host(name, items) => {
                format!("{name}({})", all(items))
            }
            Expr::Builtin(builtin, items) => format!("{}({})", builtin.name(), all(items)),
            Expr::Slot(owner, slot) => format!("{}'s {}", self.fill(owner), self.fill(slot)),
            Expr::Negate(negated) => format!("-{}", operand(negated)),
            Expr::Arithmetic(first, rest) => rest.iter().fold(operand(first), |text, (operator, next)| {
                format!("{text} {} {}", operator_sign(*operator), operand(next))
            }),
            Expr::If(_, then, otherwise) => format!("if … then {} else {}", self.spell(then), self.spell(otherwise)),
            Expr::Aggregate(aggregate) if aggregate.fold == Fold::Number => "the number".into(),
            Expr::Aggregate(aggregate) => {
                format!("the {} of {}", format!("{:?}", aggregate.fold).to_lowercase(), operand(&aggregate.of))
            }
        }
    }

    /// A variable's value, or `_` if it has none.
    pub fn fill(&self, expr: &Expr) -> String {
        match expr {
            Expr::Var(var) => self.get(*var).map_or_else(|| "_".into(), ToString::to_string),
            _ => self.spell(expr),
        }
    }
}

fn operator_sign(operator: Operator) -> &'static str {
    match operator {
        Operator::Add => "+",
        Operator::Subtract => "-",
        Operator::Multiply => "*",
        Operator::Divide => "/",
        Operator::Modulo => "mod",
        Operator::Power => "to the power of",
    }
}

pub fn comparison_sign(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Equal => "=",
        Comparison::NotEqual => "\\=",
        Comparison::Less => "<",
        Comparison::AtMost => "=<",
        Comparison::Greater => ">",
        Comparison::AtLeast => ">=",
    }
}

/// The source text at a place, on one line.
pub fn quote(place: &Label) -> String {
    let text = place.source.text.get(place.range.start as usize..place.range.end as usize).unwrap_or_default();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
