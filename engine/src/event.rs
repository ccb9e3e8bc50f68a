//! The one stream that traces, logs, coverage and viewers read.

use serde::ser::{Serialize, SerializeMap, Serializer};
use stagecue_dsl::ir::Name;

use crate::Value;

/// Something that happened in a session. It serialises as a map whose `event` is the variant in snake case.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields are described with their variants")]
pub enum Event {
    /// A rule begins to fire.
    Fire { ruleset: Name, rule: Name, bindings: Vec<(Name, Value)> },
    /// The innermost firing has ended. Firings nest through `invoke ruleset`.
    Fired,
    /// A directive of the rule failed.
    Misfire { rule: Name },
    /// A slot took another value. A global's owner is the name `global`.
    Write { owner: Value, slot: Name, from: Value, to: Value },
    /// An instance was made, with these slots of its own.
    Create { instance: Value, frame: Name, slots: Vec<(Name, Value)> },
    /// An instance was destroyed.
    Destroy { instance: Value },
    /// A fact, as a term or a name, was remembered or concluded.
    Remember { fact: Value, concluded: bool },
    /// A fact was forgotten, or lost its last support.
    Forget { fact: Value, unsupported: bool },
    /// The program wrote some text.
    Output { text: String },
    /// A question was answered.
    Answer { question: Name, value: Value },
    /// The blackboard went back to its state after loading.
    Restart,
    /// The program called `note`.
    Note { values: Vec<Value> },
    /// The host announced something. Its `event` is its kind.
    Host { kind: Name, fields: Vec<(Name, Value)> },
}

struct Pairs<'a>(&'a [(Name, Value)]);

impl Serialize for Pairs<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl Serialize for Event {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        macro_rules! entries {
            ($kind:expr $(, $field:ident $(as $wrapper:ident)?)*) => {{
                map.serialize_entry("event", $kind)?;
                $(map.serialize_entry(stringify!($field), &$($wrapper)?($field))?;)*
            }};
        }
        match self {
            Self::Fire { ruleset, rule, bindings } => entries!("fire", ruleset, rule, bindings as Pairs),
            Self::Fired => entries!("fired"),
            Self::Misfire { rule } => entries!("misfire", rule),
            Self::Write { owner, slot, from, to } => entries!("write", owner, slot, from, to),
            Self::Create { instance, frame: of, slots } => entries!("create", instance, of, slots as Pairs),
            Self::Destroy { instance } => entries!("destroy", instance),
            Self::Remember { fact, concluded } => entries!("remember", fact, concluded),
            Self::Forget { fact, unsupported } => entries!("forget", fact, unsupported),
            Self::Output { text } => entries!("output", text),
            Self::Answer { question, value } => entries!("answer", question, value),
            Self::Restart => entries!("restart"),
            Self::Note { values } => entries!("note", values),
            Self::Host { kind, fields } => {
                entries!(kind);
                fields.iter().try_for_each(|(name, value)| map.serialize_entry(name, value))?;
            }
        }
        map.end()
    }
}
