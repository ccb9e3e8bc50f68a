//! Tokens to definitions.
//!
//! The parser builds the types of [`crate::ir`] directly, but knows nothing yet of what names mean. Until `link` has
//! resolved them:
//!
//! - every bare name is an `Expr::Global`, also as the slot of a `Place`, and everything with arguments an `Expr::Term`;
//! - `p(…)` is a `GoalKind::Fact` among conditions, a `GoalKind::Call` among directives, and a `GoalKind::Host` in the
//!   clause of a relation, where it may be either.

mod condition;
mod cursor;
mod definition;
mod directive;
mod errors;
mod frame;
mod notes;
mod phrase;
mod ruleset;
mod sentence;
mod template;
mod trigger;
mod value;

use rustc_hash::FxHashMap;

pub use definition::{Definition, Entry, Members, Named};
pub use errors::left_out;
pub use notes::{Mention, Notes, Role, Shape, Writes};
pub use template::{Form, Vocabulary};

use crate::fault::Fault;
use crate::ir::{Name, Var};
use crate::scan::Token;

/// How deep brackets, blocks and values may nest. Every later pass, and the engine, recurses this deep.
pub const MAX_NESTING: usize = 200;

/// The words that open a sentence.
pub const OPENINGS: [&str; 19] = [
    "frame",
    "instance",
    "rule",
    "ruleset",
    "relation",
    "action",
    "function",
    "template",
    "synonym",
    "launch",
    "constraint",
    "demon",
    "question",
    "group",
    "data",
    "do",
    "use",
    "test",
    "extend",
];

type Parsed<T> = Result<T, Fault>;

/// What may stand in a list of goals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Conditions,
    Directives,
    /// The clause of a relation.
    Mixed,
}

/// Reads one sentence.
pub struct Parser<'a> {
    text: &'a str,
    file: u32,
    /// Never empty: the last one ends the sentence.
    tokens: &'a [Token],
    /// The text of each token, which the parser looks at many times.
    words: Vec<&'a str>,
    at: usize,
    vocabulary: &'a Vocabulary,
    notes: &'a mut Notes,
    /// The variables that `is a` has bound to the left, for `another`.
    instances: Vec<Var>,
    depth: usize,
    /// The word that ends the present value, such as `to` after `add`.
    until: &'a str,
    /// Which template won at each place, so that backtracking never tries twice.
    choices: FxHashMap<phrase::Site<'a>, Option<usize>>,
    /// In a default, whether `its` has been read.
    reads_its: Option<bool>,
    /// Whether `glass#3` may be written.
    is_snippet: bool,
    /// Where the next sentence starts, if this one lacks its full stop.
    resumption: Option<usize>,
}

impl<'a> Parser<'a> {
    pub fn new(
        text: &'a str,
        file: u32,
        tokens: &'a [Token],
        vocabulary: &'a Vocabulary,
        notes: &'a mut Notes,
    ) -> Self {
        notes.variables.clear();
        Self {
            text,
            file,
            tokens,
            words: tokens.iter().map(|token| token.text(text)).collect(),
            at: 0,
            vocabulary,
            notes,
            instances: Vec::new(),
            depth: 0,
            until: "",
            choices: FxHashMap::default(),
            reads_its: None,
            is_snippet: false,
            resumption: None,
        }
    }

    pub fn in_snippet(self) -> Self {
        Self { is_snippet: true, ..self }
    }

    /// Carries on with the variables of an earlier sentence.
    pub fn with_variables(self, variables: Vec<Name>) -> Self {
        self.notes.variables.extend(variables.into_iter().map(|name| (name, ())));
        self
    }

    /// After an error: the index of the token at which another sentence starts.
    pub fn resumption(&self) -> Option<usize> {
        self.resumption
    }

    pub fn take_variables(&mut self) -> Vec<Name> {
        self.instances.clear();
        let mut names = Vec::with_capacity(self.notes.variables.len());
        names.extend(self.notes.variables.drain(..).map(|(name, ())| name));
        names
    }
}
