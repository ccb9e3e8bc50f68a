//! The checked program: what is left once templates, synonyms, groups and spellings are resolved.

mod body;
mod builtin;
mod definitions;
mod rewrite;
mod walk;

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

pub use body::{Aggregate, Comparison, Expr, Fold, Goal, GoalKind, Operator, Place, Update, Var};
pub use builtin::{Builtin, BuiltinProcedure};
pub use definitions::Definition;
pub(crate) use rewrite::Rewriter;
pub use walk::{Node, goals_in};

use crate::{Source, Span};

/// The text of a name.
pub type Name = Arc<str>;

/// A name and a number of arguments.
pub type Signature = (Name, usize);

/// Definitions by name, in file order.
pub type Table<K, V> = IndexMap<K, V, FxBuildHasher>;

/// The frame whose slots are the globals.
pub const GLOBAL: &str = "global";

/// Every definition of every file, checked.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The files, indexed by [`Span::file`].
    pub sources: Vec<Source>,
    /// The built-in libraries in use, directly or not.
    pub libraries: Vec<Name>,
    /// Parents stand before their children. [`GLOBAL`] is always there, and declares every global.
    pub frames: Table<Name, Frame>,
    /// The `instance` and fact sentences in file order, as [`GoalKind::Create`] and [`GoalKind::Remember`].
    pub contents: Vec<Goal>,
    pub rules: Table<Name, Rule>,
    pub rulesets: Table<Name, Ruleset>,
    /// Relations and actions.
    pub relations: Table<Signature, Relation>,
    pub functions: Table<Signature, Function>,
    pub launches: Vec<Launch>,
    pub constraints: Vec<Trigger>,
    pub demons: Vec<Trigger>,
    pub questions: Table<Name, Question>,
    pub data: Vec<Body>,
    /// The `do` sentences.
    pub main: Vec<Body>,
    pub tests: Table<Name, Body>,
}

/// Goals with variables of their own.
#[derive(Clone, Debug)]
pub struct Body {
    /// Names, indexed by [`Var`].
    pub variables: Vec<Name>,
    pub goals: Vec<Goal>,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub parents: Vec<Name>,
    /// Slots declared or defaulted here, or supplied by the host's data.
    pub slots: Table<Name, Option<Formula>>,
    /// `inherit s from G`, and with no frame, `do not inherit s`.
    pub inherits: Table<Name, Option<Name>>,
    pub span: Span,
}

/// A default. If it reads `its` slots, variable 0 is the instance; if not, it is evaluated once, at the start.
#[derive(Clone, Debug)]
pub struct Formula {
    pub variables: Vec<Name>,
    pub value: Expr,
    pub reads_its: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub variables: Vec<Name>,
    pub conditions: Vec<Goal>,
    pub directives: Vec<Goal>,
    pub because: Option<String>,
    pub score: Option<Expr>,
    pub prefer_newest: bool,
    /// Equal for two rules that mean the same, whatever their layout, comments and place.
    pub fingerprint: u64,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Ruleset {
    /// Indices into [`Program::rules`], without repeats.
    pub rules: Vec<usize>,
    pub selection: Selection,
    pub prefer_newest: bool,
    pub reordering: Option<Reordering>,
    pub initiate: Option<Body>,
    /// Conditions.
    pub terminate: Option<Body>,
    pub on_misfire: Option<Body>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Selection {
    #[default]
    ConflictResolution,
    Threshold(f64),
    FirstComeFirstServed,
}

/// What `update ruleset by …` does to the rule that fired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reordering {
    Remove,
    Promote,
    Demote,
    Rotate,
}

/// A relation, or an action: a relation of one clause whose body is directives.
#[derive(Clone, Debug)]
pub struct Relation {
    pub clauses: Vec<Clause>,
    pub is_action: bool,
    /// It, or something it calls, changes the blackboard, does output, or runs rules. Always true of an action.
    /// `!`, `fail`, `check`, `if` and `V is E` are not effects.
    pub has_effects: bool,
    /// For a recursive relation, a number that it shares with those that it is mutually recursive with.
    pub cycle: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Clause {
    /// Patterns over the body's variables.
    pub head: Vec<Expr>,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub struct Function {
    /// The first whose head matches gives the value.
    pub cases: Vec<Case>,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub variables: Vec<Name>,
    pub head: Vec<Expr>,
    pub value: Expr,
    pub span: Span,
}

/// Its first match, if any, runs just after an instance of `frame` is created.
#[derive(Clone, Debug)]
pub struct Launch {
    pub name: Name,
    pub frame: Name,
    pub instance: Var,
    pub conditions: Vec<Goal>,
    pub body: Body,
}

/// A demon or a constraint. `owner`, `from` and `to` are patterns; one left out is [`Expr::Wildcard`].
/// A trigger on a global has the name [`GLOBAL`] as its owner.
#[derive(Clone, Debug)]
pub struct Trigger {
    pub name: Name,
    pub owner: Expr,
    pub slot: Name,
    pub from: Expr,
    pub to: Expr,
    pub conditions: Vec<Goal>,
    /// What a constraint checks. Empty for a demon.
    pub check: Vec<Goal>,
    /// A demon's directives, or a constraint's `otherwise`.
    pub body: Body,
}

#[derive(Clone, Debug)]
pub struct Question {
    pub text: String,
    pub expects: Expects,
    pub because: Option<String>,
    pub span: Span,
}

/// The kind of answer that a question takes.
#[derive(Clone, Debug, PartialEq)]
pub enum Expects {
    /// Constants: names or numbers.
    OneOf(Vec<Expr>),
    /// `choose some of` and `choose from`.
    SomeOf(Vec<Expr>),
    Number,
    Integer,
    Name,
}
