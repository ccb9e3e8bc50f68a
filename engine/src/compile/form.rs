//! The compiled forms of values, conditions and directives. Variables have become registers of a stack frame.
//!
//! The enums that are matched most have tags of their own, which are quicker to read than those hidden in a niche.

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;
use stagecue_dsl::Span;
use stagecue_dsl::ir::{self, Builtin, BuiltinProcedure, Comparison, Fold, Operator};

use super::plan::Plans;
use crate::board::{Column, Domain, Word};

pub type Reg = u32;

#[derive(Clone, Debug)]
#[repr(u8)]
pub enum Expr {
    Const(Word),
    Reg(Reg),
    /// A stored slot that the pattern which bound the register already watches.
    Field(Reg, Column),
    /// Its offset and its slot.
    Global(u16, u32),
    Large(i64),
    /// A slot of whatever is in the register, formulas included.
    Named(Reg, Column),
    /// Any slot of any owner.
    Slot(Box<[Expr; 2]>),
    /// The question, and the global that holds its answer.
    Question(usize, Box<Expr>),
    Compound(Word, Box<[Expr]>),
    /// Worked out from left to right.
    Arithmetic(Box<Expr>, Box<[(Operator, Expr)]>),
    Builtin(Builtin, Box<[Expr]>),
    Function(usize, Box<[Expr]>),
    Host(usize, Box<[Expr]>),
    /// The list of a frame's ancestors, or without a frame, of all frames.
    Frames(Option<Box<Expr>>),
    Aggregate(Box<Call>),
    /// The value for the first match, or the other.
    If(Box<Call>, Box<Expr>),
    /// An error that only this use of a definition runs into.
    Invalid(Box<str>),
}

impl Expr {
    pub fn slot(owner: Self, slot: Self) -> Self {
        match (&owner, &slot) {
            (&Self::Reg(reg), Self::Const(name)) if let Some(name) = name.as_object() => {
                Self::Named(reg, Column::anywhere(name))
            }
            _ => Self::Slot(Box::new([owner, slot])),
        }
    }

    /// Joins arithmetic that stands first to what follows it, which spares a call.
    pub fn arithmetic(first: Self, mut rest: Vec<(Operator, Self)>) -> Self {
        match (first, &mut rest[..]) {
            (Self::Arithmetic(first, earlier), _) => Self::Arithmetic(first, earlier.into_iter().chain(rest).collect()),
            (Self::Const(factor), [(Operator::Multiply, other @ Self::Arithmetic(..)), ..]) if factor.is_small() => {
                Self::arithmetic(std::mem::replace(other, Self::Const(factor)), rest)
            }
            (first, _) => Self::Arithmetic(Box::new(first), rest.into()),
        }
    }

    pub fn each(&self, visit: &mut dyn FnMut(&Expr)) {
        visit(self);
        let mut all = |exprs: &[Expr]| exprs.iter().for_each(|expr| expr.each(visit));
        match self {
            Self::Const(_) | Self::Reg(_) | Self::Field(..) | Self::Named(..) | Self::Global(..) => {}
            Self::Large(_) | Self::Frames(None) | Self::Invalid(_) => {}
            Self::Slot(pair) => all(&**pair),
            Self::Question(_, inner) | Self::Frames(Some(inner)) => inner.each(visit),
            Self::Compound(_, items) | Self::Builtin(_, items) | Self::Function(_, items) | Self::Host(_, items) => {
                all(items)
            }
            Self::Arithmetic(first, rest) => {
                first.each(visit);
                rest.iter().for_each(|(_, operand)| operand.each(visit));
            }
            Self::Aggregate(call) => all(&call.inputs),
            Self::If(call, otherwise) => {
                all(&call.inputs);
                otherwise.each(visit);
            }
        }
    }

    /// Whether both are the same plain read.
    pub fn same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Const(a), Self::Const(b)) => a == b,
            (Self::Reg(a), Self::Reg(b)) => a == b,
            (Self::Field(a, first), Self::Field(b, second)) | (Self::Named(a, first), Self::Named(b, second)) => {
                a == b && first == second
            }
            (Self::Global(a, _), Self::Global(b, _)) => a == b,
            (Self::Slot(a), Self::Slot(b)) => a[0].same(&b[0]) && a[1].same(&b[1]),
            _ => false,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Any,
    Bind(Reg),
    Equal(Expr),
    Compound(Word, Box<[Pattern]>),
}

impl Pattern {
    pub fn each(&self, visit: &mut dyn FnMut(&Pattern)) {
        visit(self);
        if let Self::Compound(_, parts) = self {
            parts.iter().for_each(|part| part.each(visit));
        }
    }
}

/// A conjunction. Each register has one item that sets it, so the items can run in any order that respects `needs`.
#[derive(Debug, Default)]
pub struct Query {
    pub items: Vec<Item>,
    /// How many of its generators have stamps.
    pub patterns: u32,
    /// The registers whose words, compared in turn, put matches in firing order.
    pub order: Vec<Reg>,
    /// The item that sets each register. Any other register is given.
    pub setters: Vec<(Reg, u32)>,
    /// Inequalities without which a call or an `or` cannot hold, each with its item. An index may use them.
    pub implied: Vec<(u32, Expr, Comparison, Expr)>,
    pub plans: Plans,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub kind: ItemKind,
    pub span: Span,
    /// The items that set the registers which this one reads.
    pub needs: SmallVec<[u32; 4]>,
    /// It runs only once everything to its left has passed.
    pub costly: bool,
    /// It may ask a question or draw a random number, so nothing to its right may run first.
    pub observable: bool,
}

#[derive(Clone, Debug)]
#[repr(u8)]
pub enum ItemKind {
    Compare(Expr, Comparison, Expr),
    /// Like equality, but it holds of two unknown values. If exact, it tells `1` from `1.0`.
    Same(Expr, Expr, bool),
    Known(Expr, bool),
    /// The list, the item, and whether it should be there.
    Member(Expr, Expr, bool),
    Match(Expr, Pattern),
    /// Whether the call should have an answer.
    Holds(Call, bool),
    Generate(Generator),
}

/// An item with any number of candidates.
#[derive(Clone, Debug)]
pub struct Generator {
    /// Its own place among the query's items.
    pub item: u32,
    /// Its place among those that have stamps: the stored elements and the cells.
    pub pattern: u32,
    pub source: Source,
    /// Takes the candidate: an object, an item, or the row of a fact or of a cell.
    pub element: Reg,
    /// The first of the registers that take a fact's arguments, an answer, or a cell's inputs and outputs.
    pub columns: Reg,
    pub width: u32,
    /// Its place in [`Query::order`] and the register there, unless it never has more than one candidate.
    pub order: Option<(u32, Reg)>,
}

#[derive(Clone, Debug)]
#[repr(u8)]
pub enum Source {
    /// With the slots that the query reads from its element.
    Stored(Domain, Vec<Column>),
    /// The distinct items of a list.
    Items(Expr),
    /// True if the call leads back to the relation that it stands in.
    Answers(Call, bool),
    /// A condition of a rule whose results the network remembers. One [`ItemKind::Same`] for each input follows it.
    Cell(Arc<Site>),
}

#[derive(Debug)]
pub struct Site {
    pub call: Call,
    pub kind: SiteKind,
}

#[derive(Debug)]
#[repr(u8)]
pub enum SiteKind {
    /// One row, without outputs, while the call has an answer, or while it has none.
    Holds(bool),
    /// Always one row. A lenient site only serves refraction, and takes an error for an unknown value.
    Value { lenient: bool },
    /// A row for each answer, of which there may be `many`. `confirm` tests one answer.
    Answers { many: bool, confirm: Option<Call> },
}

/// The words of a cell row's place in the firing order: its branch, its first candidate, and its place under that.
pub const ROW_ORDER: usize = 3;

#[derive(Clone, Debug)]
pub struct Call {
    pub target: Target,
    pub inputs: Vec<Expr>,
}

#[derive(Clone, Debug)]
#[repr(u8)]
pub enum Target {
    Inner(Arc<Routine>),
    /// A relation, and which of its arguments are inputs.
    Relation(usize, Box<[bool]>),
}

/// Code with a frame of its own: a nested condition, an aggregate, a relation in one mode, a function or a trigger.
#[derive(Debug)]
pub struct Routine {
    pub inputs: Vec<Reg>,
    pub size: u32,
    pub body: Body,
    pub lookup: OnceLock<Option<Box<super::lookup::Lookup>>>,
}

#[derive(Debug)]
#[repr(u8)]
pub enum Body {
    /// The distinct results of the branches in turn. If `tabled`, some branch is recursive.
    Answers {
        branches: Vec<Branch>,
        width: usize,
        tabled: bool,
    },
    Fold(Fold, Branch),
    /// The value of the first case that has a match.
    Cases(Vec<Case>),
    /// Clauses that hold directives, each ending in a [`StatementKind::Yield`].
    Clauses(Vec<Block>),
}

#[derive(Debug)]
pub struct Branch {
    pub query: Query,
    /// The registers that a match is wanted for.
    pub results: Vec<Reg>,
}

#[derive(Debug)]
pub struct Case {
    pub guard: Branch,
    pub value: Expr,
    pub span: Option<Span>,
}

pub type Block = Vec<Statement>;

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Debug)]
#[repr(u8)]
pub enum StatementKind {
    /// Fails on an unknown value.
    Let(Reg, Expr),
    /// Takes the first match.
    First(Box<Branch>),
    /// Tries what follows with each match in turn.
    Each(Box<Branch>),
    /// Tries what follows after each block in turn.
    Or(Vec<Block>),
    If(Block, Block, Block),
    Update(Update),
    /// With the value that names the slot.
    UpdateAny(Box<Expr>, Box<Update>),
    Create(Box<Creation>),
    Destroy(Expr),
    Remember {
        table: u32,
        arguments: Box<[Expr]>,
        concluded: bool,
    },
    /// The results are the rows to forget.
    Forget(u32, Box<Branch>),
    Fail,
    /// Fails, on behalf of this `check`.
    Refute(std::sync::Arc<crate::explain::Check>),
    Cut,
    ForEvery(Box<Branch>, Block),
    /// From, to and step.
    ForRange(Reg, Box<[Expr; 3]>, Block),
    While(Block, Block),
    Repeat(Block, Block),
    Invoke(Expr),
    Halt,
    Ask(usize),
    Restart,
    Builtin(BuiltinProcedure, Box<[Expr]>),
    Host(usize, Box<[Expr]>),
    /// With the first of the registers that take its answer.
    Call(Call, Reg),
    Yield(Box<[Expr]>),
}

#[derive(Debug)]
pub struct Update {
    pub owner: Expr,
    pub column: Column,
    pub kind: ir::Update,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Creation {
    pub into: Reg,
    /// The frame, or else the value that names it.
    pub frame: Result<u32, Expr>,
    pub called: Option<Expr>,
    pub columns: Box<[Column]>,
    pub values: Box<[Expr]>,
}

/// Directives with a frame of their own.
#[derive(Debug)]
pub struct Script {
    pub size: u32,
    pub block: Block,
}
