//! What the parser records besides definitions.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Span;
use crate::ir::{Expr, Goal, Name, Signature, Table, Var};

/// What outlives the parsing of one sentence.
#[derive(Debug, Default)]
pub struct Notes {
    names: FxHashSet<Name>,
    shared_names: FxHashMap<Name, Arc<Expr>>,
    shared_variables: FxHashMap<Var, Arc<Expr>>,
    /// Those of the present sentence. This and the next two are here so that all sentences work in the same memory.
    pub(super) variables: Table<Name, ()>,
    pub(super) spare_goals: Vec<Goal>,
    pub(super) spare_values: Vec<Expr>,
    pub writes: Writes,
    /// For an editor. Gathered only if present.
    pub mentions: Option<Vec<Mention>>,
    /// For the formatter, as ranges of tokens. Gathered only if present.
    pub shapes: Option<Vec<(Range<usize>, Shape)>>,
}

impl Notes {
    pub fn new(with_mentions: bool) -> Self {
        Self { mentions: with_mentions.then(Vec::new), ..Self::default() }
    }

    pub fn with_shapes() -> Self {
        Self { shapes: Some(Vec::new()), ..Self::default() }
    }

    pub(super) fn intern(&mut self, text: &str) -> Name {
        self.names.get(text).cloned().unwrap_or_else(|| {
            let name = Name::from(text);
            self.names.insert(name.clone());
            name
        })
    }

    /// The read of a slot. It is the commonest value by far, and is mostly made of parts that others have too.
    pub(super) fn read_of(&mut self, owner: Expr, slot: Expr) -> Expr {
        Expr::Slot(self.share(owner), self.share(slot))
    }

    fn share(&mut self, part: Expr) -> Arc<Expr> {
        match &part {
            Expr::Name(name) => self.shared_names.entry(name.clone()).or_insert_with(|| part.into()).clone(),
            Expr::Var(variable) => self.shared_variables.entry(*variable).or_insert_with(|| part.into()).clone(),
            _ => part.into(),
        }
    }
}

/// What the directives of a program write. It decides what names mean elsewhere, so it is gathered while parsing.
#[derive(Debug, Default)]
pub struct Writes {
    /// Each with the place of its first assignment.
    pub globals: Table<Name, Span>,
    pub slots: FxHashSet<Name>,
    pub facts: FxHashSet<Signature>,
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub role: Role,
    pub name: Name,
    pub span: Span,
}

/// What a name does where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A bare name.
    Value,
    /// The name of a term, a fact or a call, or a word of the template that spells it.
    Functor,
    Slot,
    /// A slot after `slots` or `default`.
    NewSlot,
    Frame,
    /// An item of a group or a ruleset.
    Member,
    Ruleset,
    /// The name in the head of a sentence, if it has no other role.
    Title,
}

/// What a run of tokens is. Of two with the same tokens, the one listed first is outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    /// Goals joined by `and` and `or`.
    Goals,
    /// One side of an `or`.
    Branch,
    /// An `if` or a loop, up to its `end`.
    Block,
    /// An `if` that gives a value.
    Choice,
    /// The `if C then E` of a choice.
    Arm,
    /// Brackets around goals.
    Group,
    /// The brackets around the arguments of a term.
    Arguments,
    /// The `and` or the `or` between two goals, or the `then` or the `else` of a choice.
    Joint,
    /// A minus that is a sign.
    Sign,
}
