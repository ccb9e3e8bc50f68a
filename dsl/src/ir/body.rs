//! Values, conditions and directives.
//!
//! Every node is as large as the largest kind, so the large kinds keep some of their parts in boxes.

use std::sync::Arc;

use super::{Builtin, BuiltinProcedure, Name};
use crate::Span;

/// A variable of the enclosing definition, one for each spelling. Whether an occurrence binds it or reads it follows
/// from what stands to its left, and in a relation also from which arguments the caller gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub u32);

/// A value. Where it holds unbound variables or wildcards, inside lists and terms only, it is a pattern.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Int(i64),
    Float(f64),
    Name(Name),
    /// Bare `unknown`.
    Unknown,
    Var(Var),
    Wildcard,
    Global(Name),
    List(Box<[Expr]>),
    Term(Name, Box<[Expr]>),
    /// The owner and the slot, which is mostly an [`Expr::Name`]. All reads share each variable and each name.
    Slot(Arc<Expr>, Arc<Expr>),
    Negate(Box<Expr>),
    /// Applied left to right, so that a long sum is flat. Tighter operators are nested as operands.
    Arithmetic(Box<Expr>, Vec<(Operator, Expr)>),
    Builtin(Builtin, Box<[Expr]>),
    /// A function of the program.
    Function(Name, Box<[Expr]>),
    /// A function or a sensor of the host.
    Host(Name, Box<[Expr]>),
    /// `if C then E1 else E2`, where `E1` sees the first match of `C`.
    If(Box<[Goal]>, Box<Expr>, Box<Expr>),
    Aggregate(Box<Aggregate>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Aggregate {
    pub fold: Fold,
    /// `1` for `the number of`.
    pub of: Expr,
    pub over: Vec<Goal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    Number,
    Sum,
    Minimum,
    Maximum,
    Average,
    List,
    Set,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    /// Either side may be a pattern.
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparison {
    /// The same comparison with its sides exchanged.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            symmetric => symmetric,
        }
    }
}

/// A condition or a directive. A `Vec<Goal>` is a conjunction, and is flat: `[ a and b ] and c` has three goals.
///
/// Rules, actions and the like hold conditions and directives apart. A relation's clause, and the `or`, `not` and `if`
/// inside it, may mix them.
#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    pub kind: GoalKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum GoalKind {
    /// `X is a F`. Each `whose`, and each difference that `another` asks for, follows as a goal of its own.
    IsA(Expr, Name),
    /// `F is a kind of G`: proper ancestry. Either side may be unbound.
    KindOf(Expr, Expr),
    /// As a directive, `V is E`.
    Compare(Expr, Comparison, Expr),
    /// `is known` if true, `is unknown` if false.
    Known(Expr, bool),
    /// The list, and a pattern for its item.
    Includes(Expr, Expr),
    /// The list, and an item. False if either is unknown.
    Excludes(Expr, Expr),
    Fact(Name, Vec<Expr>),
    /// A relation or an action.
    Call(Name, Vec<Expr>),
    /// `every [ A ] satisfies [ B ]` is `not [ A and not [ B ] ]`.
    Not(Vec<Goal>),
    Exists(Vec<Goal>),
    Or(Vec<Vec<Goal>>),

    Update(Box<Place>, Update, Expr),
    /// `X is a new F [called N] [whose …]`. The frame may be computed. `into` is a variable or a wildcard.
    Create {
        into: Expr,
        frame: Expr,
        called: Option<Box<Expr>>,
        slots: Box<[(Name, Expr)]>,
    },
    Destroy(Expr),
    Remember(Name, Vec<Expr>),
    /// Forgets every fact that the patterns match, and binds nothing.
    Forget(Name, Vec<Expr>),
    Conclude(Name, Vec<Expr>),
    Check(Vec<Goal>),
    Fail,
    Cut,
    If {
        condition: Vec<Goal>,
        then: Vec<Goal>,
        otherwise: Vec<Goal>,
    },
    ForEvery(Vec<Goal>, Vec<Goal>),
    ForRange {
        counter: Var,
        from: Box<Expr>,
        to: Box<Expr>,
        step: Box<Expr>,
        body: Vec<Goal>,
    },
    While(Vec<Goal>, Vec<Goal>),
    /// The body, and the condition after `until`, which sees the body's variables.
    Repeat(Vec<Goal>, Vec<Goal>),
    /// The ruleset's name may be computed.
    Invoke(Expr),
    Halt,
    Ask(Name),
    Restart,
    Builtin(BuiltinProcedure, Vec<Expr>),
    /// A procedure of the host.
    Host(Name, Vec<Expr>),
}

/// What a directive writes: a slot of an owner. A global is a slot of the name [`GLOBAL`](super::GLOBAL).
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub owner: Expr,
    pub slot: Expr,
}

impl Place {
    /// Where an [`Expr::Slot`] of these parts reads.
    pub(crate) fn of(owner: Arc<Expr>, slot: Arc<Expr>) -> Self {
        Self { owner: Arc::unwrap_or_clone(owner), slot: Arc::unwrap_or_clone(slot) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Update {
    Becomes,
    Add,
    Subtract,
    Include,
    Remove,
}
