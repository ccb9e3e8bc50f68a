//! The difference between a checkpoint and the present.

use stagecue_dsl::ir::{Name, Table};

use super::Checkpoint;
use super::records::{Key, Record};
use crate::compile::Code;
use crate::error::Fallible;
use crate::{Error, Session, Value};

/// One way in which the blackboard differs from a checkpoint.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields are described with their variants")]
pub enum Change {
    /// An instance is new, with these slots of its own.
    Created { instance: Value, frame: Name, slots: Vec<(Name, Value)> },
    /// An instance is gone.
    Destroyed { instance: Value },
    /// A slot of an instance or a frame has another value.
    Written { owner: Value, slot: Name, from: Value, to: Value },
    /// A fact is new.
    Remembered { fact: Value },
    /// A fact is gone.
    Forgotten { fact: Value },
}

impl Session {
    /// How the blackboard has changed since a checkpoint.
    pub fn changes_since(&mut self, from: &Checkpoint) -> Result<Vec<Change>, Error> {
        self.at_rest("compare with a checkpoint", |this, code| {
            let now = this.mark_state(code)?;
            let (old, new) = from.compare(&now);
            let mut pairs = Table::<Key, [Option<&Record>; 2]>::default();
            for (side, records) in [old, new].into_iter().enumerate() {
                records.into_iter().for_each(|record| pairs.entry(record.key()).or_default()[side] = Some(record));
            }
            let mut changes = Vec::new();
            for (key, pair) in pairs {
                match (key, pair) {
                    (Key::Fact(fact), [None, _]) => changes.push(Change::Remembered { fact }),
                    (Key::Fact(fact), [_, None]) => changes.push(Change::Forgotten { fact }),
                    (Key::Object(owner), pair) => this.object_changes(code, owner, pair, &mut changes)?,
                    _ => {}
                }
            }
            Ok(changes)
        })
    }

    fn object_changes(
        &mut self,
        code: &Code,
        owner: Value,
        pair: [Option<&Record>; 2],
        changes: &mut Vec<Change>,
    ) -> Fallible<()> {
        let [old, new] = pair.map(|record| match record {
            Some(Record::Instance { frame, slots, .. }) => (Some(frame), &slots[..]),
            Some(Record::Frame { slots, .. }) => (None, &slots[..]),
            _ => (None, &[][..]),
        });
        if old.0 != new.0 {
            let slots = new.1.iter().map(|(slot, value)| (slot.clone(), value.0.clone())).collect();
            changes.extend(old.0.map(|_| Change::Destroyed { instance: owner.clone() }));
            changes.extend(new.0.map(|frame| Change::Created { instance: owner, frame: frame.clone(), slots }));
            return Ok(());
        }
        let mut slots = Table::<&Name, [Option<&Value>; 2]>::default();
        for (side, own) in [old.1, new.1].into_iter().enumerate() {
            own.iter().for_each(|(slot, value)| slots.entry(slot).or_default()[side] = Some(&value.0));
        }
        for (slot, values) in slots {
            let usual = self.usual_value(code, &owner, slot)?;
            let [from, to] = values.map(|value| value.unwrap_or(&usual).clone());
            changes.extend((from != to).then(|| Change::Written {
                owner: owner.clone(),
                slot: slot.clone(),
                from,
                to,
            }));
        }
        Ok(())
    }

    /// What a slot holds if no record says otherwise.
    fn usual_value(&mut self, code: &Code, owner: &Value, slot: &str) -> Fallible<Value> {
        let (slot, index) = (self.column(slot)?.slot, self.board.heap.import(owner)?.object_index());
        let object = self.board.objects.get(index);
        let default =
            object.as_frame().map(|frame| self.default_of(code, frame, slot)).filter(|value| value.is_known());
        let usual = default.or(object.layout().map(|frame| self.inherited(code, index, frame, slot)));
        Ok(usual.map_or(Value::Unknown, |value| self.board.heap.export(value)))
    }
}
