//! Values as the host sees them.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::board::Number;

/// A value of the rule language. `1` equals `1.0`.
///
/// It serialises as plain data: a list as a sequence, and an instance or a term as the text that it prints as.
#[derive(Clone, Debug, Default)]
pub enum Value {
    /// No value.
    #[default]
    Unknown,
    /// A whole number.
    Int(i64),
    /// A finite number.
    Float(f64),
    /// A name or a text. A named instance is its name.
    Name(Arc<str>),
    /// An instance made at run time, which prints as `frame#serial`.
    Instance {
        /// The frame that it was made from.
        frame: Arc<str>,
        /// Counts from 1 in each frame.
        serial: u64,
    },
    /// A list. The empty one is `nothing`.
    List(Vec<Value>),
    /// A name with arguments.
    Term(Arc<str>, Vec<Value>),
}

impl Value {
    /// Either kind of number.
    pub fn as_f64(&self) -> Option<f64> {
        self.number().map(Number::to_f64)
    }

    /// An integer, or a float that is whole.
    pub fn as_i64(&self) -> Option<i64> {
        self.number()?.whole()
    }

    /// The text of a name.
    pub fn as_name(&self) -> Option<&str> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }

    /// The items of a list.
    pub fn as_list(&self) -> Option<&[Value]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// The name and arguments of a term.
    pub fn as_term(&self) -> Option<(&str, &[Value])> {
        if let Self::Term(name, arguments) = self { Some((name, arguments)) } else { None }
    }

    pub(crate) fn is_nothing(&self) -> bool {
        self.as_list().is_some_and(<[_]>::is_empty)
    }

    /// A fact as a value: a term, or without arguments a name.
    pub(crate) fn fact(name: Arc<str>, arguments: Vec<Value>) -> Self {
        if arguments.is_empty() { Self::Name(name) } else { Self::Term(name, arguments) }
    }

    /// The reverse of [`Self::fact`].
    pub(crate) fn as_fact(&self) -> Option<(&str, &[Value])> {
        self.as_term().or(self.as_name().map(|name| (name, &[][..])))
    }

    fn number(&self) -> Option<Number> {
        match *self {
            Self::Int(int) => Some(Number::Int(int)),
            Self::Float(float) => Some(Number::Float(float)),
            _ => None,
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unknown, Self::Unknown) => true,
            (Self::Name(a), Self::Name(b)) => a == b,
            (Self::Instance { frame: a, serial: m }, Self::Instance { frame: b, serial: n }) => m == n && a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Term(f, a), Self::Term(g, b)) => f == g && a == b,
            _ => self.number().zip(other.number()).is_some_and(|(a, b)| a.compare(b).is_eq()),
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Unknown => {}
            Self::Int(_) | Self::Float(_) => self.number().map(Number::key).hash(state),
            Self::Name(name) => name.hash(state),
            Self::Instance { frame, serial } => (frame, serial).hash(state),
            Self::List(items) => items.hash(state),
            Self::Term(name, arguments) => (name, arguments).hash(state),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (opening, items, closing) = match self {
            Self::Unknown => return f.write_str("unknown"),
            Self::Int(int) => return write!(f, "{int}"),
            Self::Float(float) => return write!(f, "{float:?}"),
            Self::Name(name) => return f.write_str(name),
            Self::Instance { frame, serial } => return write!(f, "{frame}#{serial}"),
            Self::List(items) if items.is_empty() => return f.write_str("nothing"),
            Self::List(items) => ("[", items, "]"),
            Self::Term(name, arguments) => {
                f.write_str(name)?;
                ("(", arguments, ")")
            }
        };
        f.write_str(opening)?;
        for (index, item) in items.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { ", " })?;
            item.fmt(f)?;
        }
        f.write_str(closing)
    }
}

macro_rules! conversions {
    ($($from:ty => $make:expr,)*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                $make(value)
            }
        }
    )*};
}

conversions! {
    i64 => Self::Int,
    i32 => |int| Self::Int(i64::from(int)),
    u32 => |int| Self::Int(i64::from(int)),
    usize => |int| i64::try_from(int).map_or(Self::Float(int as f64), Self::Int),
    f64 => Self::Float,
    bool => |truth| Self::from(if truth { "true" } else { "false" }),
    &str => |text| Self::Name(Arc::from(text)),
    String => |text| Self::Name(Arc::from(text)),
    Arc<str> => Self::Name,
    Vec<Value> => Self::List,
    &Value => Value::clone,
}
