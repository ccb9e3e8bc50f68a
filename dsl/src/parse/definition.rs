//! What a sentence says.

use crate::Span;
use crate::ir::{Body, Case, Clause, Expr, Frame, Goal, Launch, Name, Question, Rule, Ruleset, Trigger};

/// A name, and where it is written.
#[derive(Clone, Debug)]
pub struct Named {
    pub name: Name,
    pub span: Span,
}

/// An item of a group, a ruleset or a question's choices: a name or a number.
#[derive(Clone, Debug)]
pub struct Entry {
    pub value: Expr,
    pub span: Span,
}

#[derive(Debug)]
pub enum Members {
    AllRules,
    /// The rules that no ruleset lists.
    AllOtherRules,
    Listed(Vec<Entry>),
}

#[derive(Debug)]
pub enum Definition {
    Frame(Named, Frame),
    FrameExtension(Named, Frame),
    Instance(Named, Goal),
    Facts(Vec<Goal>),
    Rule(Named, Rule),
    Ruleset(Named, Members, Box<Ruleset>),
    /// The rules to add, and the one that they go before.
    RulesetExtension(Named, Vec<Entry>, Option<Named>),
    Relation(Named, Clause),
    Action(Named, Clause),
    Function(Named, Case),
    /// A case without a head.
    Synonym(Named, Case),
    Launch(Named, Launch),
    Constraint(Named, Box<Trigger>),
    Demon(Named, Box<Trigger>),
    /// The choices are still to be put in.
    Question(Named, Question, Vec<Entry>),
    Group(Named, Vec<Entry>),
    Data(Named, Body),
    Do(Body),
    Test(Named, Body),
}

impl Definition {
    /// The kind and the name of what this defines, if there can be only one such.
    pub fn title(&self) -> Option<(&'static str, &Named)> {
        Some(match self {
            Self::Frame(named, _) => ("frame", named),
            Self::Instance(named, _) => ("instance", named),
            Self::Rule(named, _) => ("rule", named),
            Self::Ruleset(named, ..) => ("ruleset", named),
            Self::Action(named, _) => ("action", named),
            Self::Synonym(named, _) => ("synonym", named),
            Self::Launch(named, _) => ("launch", named),
            Self::Constraint(named, _) => ("constraint", named),
            Self::Demon(named, _) => ("demon", named),
            Self::Question(named, ..) => ("question", named),
            Self::Group(named, _) => ("group", named),
            Self::Data(named, _) => ("data", named),
            Self::Test(named, _) => ("test", named),
            _ => return None,
        })
    }
}
