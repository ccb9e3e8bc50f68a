//! Values, with their equality, order, arithmetic and printing.

use std::cmp::Ordering;
use std::fmt::{self, Display};
use std::hash::{Hash, Hasher};

use stagecue_dsl::ir::{Name, Operator};

use super::{Step, Stop};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Unknown,
    Number(Number),
    Name(Name),
    Instance(Name, u64),
    List(Vec<Value>),
    Term(Name, Vec<Value>),
}

#[derive(Clone, Copy, Debug)]
pub enum Number {
    Int(i64),
    Float(f64),
}

impl Number {
    pub fn float(self) -> f64 {
        match self {
            Self::Int(int) => int as f64,
            Self::Float(float) => float + 0.0,
        }
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.float() == other.float()
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.float() as i64).hash(state);
    }
}

impl Value {
    pub fn int(int: i64) -> Self {
        Self::Number(Number::Int(int))
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown)
    }

    fn is_missing(&self) -> bool {
        !self.is_known() || matches!(self, Self::List(items) if items.is_empty())
    }

    pub fn number(&self) -> Step<f64> {
        match self {
            Self::Number(number) => Ok(number.float()),
            _ => Err(Stop::Error("not a number")),
        }
    }

    pub fn name(&self) -> Step<&Name> {
        match self {
            Self::Name(name) => Ok(name),
            _ => Err(Stop::Error("not a name")),
        }
    }

    pub fn items(&self) -> Step<&[Value]> {
        match self {
            Self::List(items) => Ok(items),
            Self::Unknown => Ok(&[]),
            _ => Err(Stop::Open("a value that is no list is used as one")),
        }
    }

    /// None if either is unknown or `nothing`.
    pub fn order(&self, other: &Self) -> Step<Option<Ordering>> {
        match (self, other) {
            _ if self.is_missing() || other.is_missing() => Ok(None),
            (Self::Name(left), Self::Name(right)) => Ok(Some(left.cmp(right))),
            _ => Ok(self.number()?.partial_cmp(&other.number()?)),
        }
    }

    pub fn apply(&self, operator: Operator, other: &Self) -> Step<Self> {
        if self.is_missing() || other.is_missing() {
            return Ok(Self::Unknown);
        }
        let (left, right) = (self.number()?, other.number()?);
        if right == 0.0 && matches!(operator, Operator::Divide | Operator::Modulo) {
            return Err(Stop::Error("division by zero"));
        }
        let result = match operator {
            Operator::Add => left + right,
            Operator::Subtract => left - right,
            Operator::Multiply => left * right,
            Operator::Divide => left / right,
            Operator::Modulo => left - right * (left / right).floor(),
            Operator::Power => left.powf(right),
        };
        if result.abs() > 2f64.powi(53) {
            return Err(Stop::Unsupported);
        }
        let whole = [self, other].iter().all(|value| matches!(value, Self::Number(Number::Int(_))));
        Ok(if whole && result.fract() == 0.0 { Self::int(result as i64) } else { Self::Number(Number::Float(result)) })
    }
}

/// Without repeats, each where it first stands.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

pub fn joined(values: &[Value], separator: &str) -> String {
    values.iter().map(Value::to_string).collect::<Vec<_>>().join(separator)
}

impl Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => write!(out, "unknown"),
            Self::Number(Number::Int(int)) => write!(out, "{int}"),
            Self::Number(float) => write!(out, "{:?}", float.float()),
            Self::Name(name) => write!(out, "{name}"),
            Self::Instance(frame, serial) => write!(out, "{frame}#{serial}"),
            Self::List(items) if items.is_empty() => write!(out, "nothing"),
            Self::List(items) => write!(out, "[{}]", joined(items, ", ")),
            Self::Term(name, arguments) => write!(out, "{name}({})", joined(arguments, ", ")),
        }
    }
}
