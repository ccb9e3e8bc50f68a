//! Reads a session's state as records.

use serde::{Deserialize, Serialize};
use stagecue_dsl::ir::Name;

use super::exact::Exact;
use crate::board::{Domain, FactId, GONE, Word};
use crate::compile::Code;
use crate::error::Fallible;
use crate::{Session, Value};

/// What a record is about. A state has at most one record for each.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Object(Value),
    Fact(Value),
    Fired(Match),
    Support(Match),
}

/// A rule, and the things that a match of it is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Match {
    pub rule: Name,
    /// A rule that has been edited is another rule.
    pub fingerprint: u64,
    pub things: Exact,
}

pub type Slots = Vec<(Name, Exact)>;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    /// With the slots that are not as the program has them.
    Frame {
        name: Name,
        slots: Slots,
    },
    /// With its own slots.
    Instance {
        id: Exact,
        frame: Name,
        age: u64,
        slots: Slots,
    },
    /// A name that is never to be used again.
    Destroyed {
        name: Name,
        frame: Name,
    },
    Fact {
        fact: Exact,
        age: u64,
        concluded: bool,
    },
    /// A match that has fired and still stands.
    Fired(Match),
    /// A firing, and the facts that it supports.
    Support(Match, Vec<Exact>),
}

impl Record {
    pub fn key(&self) -> Key {
        match self {
            Self::Frame { name, .. } | Self::Destroyed { name, .. } => Key::Object(name.clone().into()),
            Self::Instance { id, .. } => Key::Object(id.0.clone()),
            Self::Fact { fact, .. } => Key::Fact(fact.0.clone()),
            Self::Fired(fired) => Key::Fired(fired.clone()),
            Self::Support(firing, _) => Key::Support(firing.clone()),
        }
    }
}

/// A whole state.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Image {
    /// How many instances each frame has made.
    pub serials: Vec<(Name, u64)>,
    pub records: Vec<Record>,
}

/// The little state that is no record.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Progress {
    pub random: u64,
    pub firings: u64,
    pub has_invoked: bool,
    /// The ruleset of the paused invocation, and its rules in their present order if firings change that.
    pub paused: Option<(Option<Name>, Option<Vec<Name>>)>,
}

impl Session {
    /// The blackboard and what supports its conclusions, but not which matches have fired.
    pub(crate) fn blackboard_image(&self) -> Image {
        let (board, code) = (&self.board, &*self.program.code);
        let mut objects: Vec<_> = board.objects.with_rows().collect();
        objects.sort_by_key(|&(index, object)| (object.born, board.heap.title(index)));
        let mut records: Vec<_> =
            objects.into_iter().filter_map(|(index, _)| self.object_record(code, index)).collect();
        for table in 0..board.facts.len() as u32 {
            records.extend(
                self.board
                    .oldest_first(Domain::Facts(table))
                    .into_iter()
                    .map(|row| self.fact_record(FactId { table, row })),
            );
        }
        let supports = self.network.beliefs.supports();
        records.extend(supports.filter_map(|support| self.support_record(code, support.rule, &support.things)));
        Image { serials: self.serials(code), records }
    }

    pub(super) fn image(&mut self, code: &Code) -> Fallible<Image> {
        let fired = self.fired_matches(code)?;
        let mut image = self.blackboard_image();
        image.records.extend(fired.into_iter().map(Record::Fired));
        Ok(image)
    }

    pub(super) fn serials(&self, code: &Code) -> Vec<(Name, u64)> {
        code.program()
            .frames
            .keys()
            .cloned()
            .zip(self.board.serials.iter().copied())
            .filter(|(_, made)| *made > 0)
            .collect()
    }

    pub(super) fn progress(&self, code: &Code) -> Progress {
        let paused = self.paused.as_ref().map(|paused| {
            let name =
                |&place: &u32| code.rules[code.rulesets[paused.ruleset].rules[place as usize] as usize].name.clone();
            let ruleset = code.program().rulesets.get_index(paused.ruleset).map(|(name, _)| name.clone());
            (ruleset, paused.places.as_ref().map(|places| places.iter().map(name).collect()))
        });
        Progress { random: self.random, firings: self.firings, has_invoked: self.has_invoked, paused }
    }

    pub(super) fn object_record(&self, code: &Code, index: u32) -> Option<Record> {
        let (heap, object) = (&self.board.heap, self.board.objects.get(index));
        let layout = object.layout()?;
        let frame = heap.spelling(code.symbols.schema.frames[layout as usize].name);
        let slots = self.board.objects.slots(index).filter_map(|(name, slot)| {
            let own = if slot.is_own { slot.value } else { Word::UNKNOWN };
            let usual = if object.born == 0 { self.default_of(code, layout, name) } else { Word::UNKNOWN };
            (!heap.identical(own, usual)).then(|| (heap.spelling(name), Exact(heap.export(own))))
        });
        match object.born {
            0 => Some(slots.collect())
                .filter(|slots: &Slots| !slots.is_empty())
                .map(|slots| Record::Frame { name: frame, slots }),
            GONE if self.board.vacated.contains(&index) => None,
            GONE => Some(Record::Destroyed { name: heap.text_of(index)?.clone(), frame }),
            age => Some(Record::Instance {
                id: Exact(heap.export(Word::object(index))),
                frame,
                age,
                slots: slots.collect(),
            }),
        }
    }

    /// What the program gives a frame as its own value.
    pub(super) fn default_of(&self, code: &Code, frame: u32, slot: u32) -> Word {
        code.default_named.get(&(frame, slot)).map_or(Word::UNKNOWN, |&default| self.defaults[default])
    }

    pub(super) fn fact_record(&self, fact: FactId) -> Record {
        let concluded = self.network.beliefs.is_concluded(fact);
        Record::Fact { fact: Exact(self.board.export_fact(fact)), age: self.board.born(fact), concluded }
    }

    pub(super) fn support_record(&self, code: &Code, rule: u32, things: &[Word]) -> Option<Record> {
        let facts = self.supported(self.latest_support(rule, things)?).map(|fact| Exact(self.board.export_fact(fact)));
        Some(Record::Support(self.match_of(code, rule, things), facts.collect()))
    }

    pub(super) fn match_of(&self, code: &Code, rule: u32, things: &[Word]) -> Match {
        let fingerprint = code.program().rules.get_index(rule as usize).map_or(0, |(_, rule)| rule.fingerprint);
        let things = Exact(Value::List(self.board.heap.export_all(things)));
        Match { rule: code.rules[rule as usize].name.clone(), fingerprint, things }
    }
}
