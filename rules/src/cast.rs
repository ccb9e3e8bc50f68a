//! Which instance on the blackboard is which body, prop or piece of furniture.

use std::sync::Arc;

use indexmap::{Equivalent, IndexMap};
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use stagecue_bas::{AgentId, FurnitureId, PropId};
use stagecue_engine::Value;

pub(crate) type Map<K, V> = IndexMap<K, V, FxBuildHasher>;

/// An instance, in a form that can be saved: its name, or its frame and serial number.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Handle(Arc<str>, Option<u64>);

/// A [`Handle`] to look up, which hashes as one does and need not be cloned.
#[derive(Hash)]
struct Borrowed<'a>(&'a Arc<str>, Option<u64>);

impl<'a> Borrowed<'a> {
    fn of(value: &'a Value) -> Option<Self> {
        match value {
            Value::Name(name) => Some(Self(name, None)),
            Value::Instance { frame, serial } => Some(Self(frame, Some(*serial))),
            _ => None,
        }
    }
}

impl Equivalent<Handle> for Borrowed<'_> {
    fn equivalent(&self, handle: &Handle) -> bool {
        self.1 == handle.1 && *self.0 == handle.0
    }
}

impl Handle {
    pub fn of(value: &Value) -> Option<Self> {
        Borrowed::of(value).map(|Borrowed(name, serial)| Self(name.clone(), serial))
    }

    pub fn into_value(self) -> Value {
        match self {
            Self(name, None) => Value::Name(name),
            Self(frame, Some(serial)) => Value::Instance { frame, serial },
        }
    }
}

/// Something in the animation system's world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Part {
    Agent(AgentId),
    Prop(PropId),
    Furniture(FurnitureId),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cast {
    #[serde(with = "indexmap::map::serde_seq")]
    parts: Map<Handle, Part>,
    #[serde(with = "indexmap::map::serde_seq")]
    instances: Map<Part, Handle>,
}

impl Cast {
    pub fn add(&mut self, instance: &Value, part: Part) {
        if let Some(handle) = Handle::of(instance) {
            self.parts.insert(handle.clone(), part);
            self.instances.insert(part, handle);
        }
    }

    pub fn remove(&mut self, instance: &Value) -> Option<Part> {
        let part = self.parts.swap_remove(&Borrowed::of(instance)?)?;
        self.instances.swap_remove(&part);
        Some(part)
    }

    pub fn part(&self, instance: &Value) -> Option<Part> {
        self.parts.get(&Borrowed::of(instance)?).copied()
    }

    pub fn instance(&self, part: Part) -> Option<Value> {
        self.instances.get(&part).cloned().map(Handle::into_value)
    }
}
