//! Frames, instances and facts, each oldest first.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use stagecue_dsl::ir::{Name, Table};

use super::value::Value;

#[derive(Clone, Default)]
pub struct Blackboard {
    /// Frames and living instances.
    pub objects: IndexMap<Value, Object, FxBuildHasher>,
    pub facts: Table<Name, Vec<Fact>>,
    serials: Table<Name, u64>,
    facts_made: u64,
}

#[derive(Clone)]
pub struct Object {
    /// None for a frame.
    pub frame: Option<Name>,
    pub slots: Table<Name, Value>,
}

#[derive(Clone)]
pub struct Fact {
    pub id: u64,
    pub arguments: Vec<Value>,
    pub remembered: bool,
}

impl Blackboard {
    pub fn add_frame(&mut self, name: &Name) {
        self.objects.insert(Value::Name(name.clone()), Object { frame: None, slots: Table::default() });
    }

    pub fn add_instance(&mut self, frame: &Name, called: Option<Value>) -> Value {
        let instance = called.unwrap_or_else(|| {
            let serial = self.serials.entry(frame.clone()).or_default();
            *serial += 1;
            Value::Instance(frame.clone(), *serial)
        });
        self.objects.insert(instance.clone(), Object { frame: Some(frame.clone()), slots: Table::default() });
        instance
    }

    pub fn store(&mut self, owner: &Value, slot: &Name, value: Value) {
        let slots = &mut self.objects[owner].slots;
        if value.is_known() {
            slots.insert(slot.clone(), value);
        } else {
            slots.swap_remove(slot);
        }
    }

    /// Adds the fact unless it is there, and gives its number.
    pub fn add_fact(&mut self, name: &Name, arguments: Vec<Value>, remembered: bool) -> u64 {
        let facts = self.facts.entry(name.clone()).or_default();
        if let Some(fact) = facts.iter_mut().find(|fact| fact.arguments == arguments) {
            fact.remembered |= remembered;
            return fact.id;
        }
        self.facts_made += 1;
        facts.push(Fact { id: self.facts_made, arguments, remembered });
        self.facts_made
    }

    pub fn facts_named(&self, name: &Name) -> &[Fact] {
        self.facts.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn remove_facts(&mut self, ids: &[u64]) {
        self.facts.values_mut().for_each(|facts| facts.retain(|fact| !ids.contains(&fact.id)));
    }
}
