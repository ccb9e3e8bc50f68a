//! Storage whose slots are reused, with keys that never come to mean something else.

use serde::{Deserialize, Serialize};

use super::cache::prefetch;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Key {
    pub slot: u32,
    generation: u32,
}

/// The free list is saved too, so a restored world hands out the keys that the original would have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Arena<T> {
    slots: Vec<(Key, Option<T>)>,
    free: Vec<u32>,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), free: Vec::new() }
    }
}

impl<T> Arena<T> {
    pub fn insert(&mut self, value: T) -> Key {
        if let Some((key, vacant)) = self.free.pop().and_then(|slot| self.slots.get_mut(slot as usize)) {
            key.generation += 1;
            *vacant = Some(value);
            return *key;
        }
        let key = Key { slot: self.slots.len() as u32, generation: 0 };
        self.slots.push((key, Some(value)));
        key
    }

    pub fn remove(&mut self, key: Key) -> Option<T> {
        self.get(key)?;
        self.free.push(key.slot);
        self.slots[key.slot as usize].1.take()
    }

    pub fn get(&self, key: Key) -> Option<&T> {
        self.slots.get(key.slot as usize).filter(|(own, _)| *own == key)?.1.as_ref()
    }

    pub fn get_mut(&mut self, key: Key) -> Option<&mut T> {
        self.slots.get_mut(key.slot as usize).filter(|(own, _)| *own == key)?.1.as_mut()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Key, &T)> {
        self.slots.iter().filter_map(|(key, value)| Some((*key, value.as_ref()?)))
    }

    /// Visits the values in turn. Each is prefetched, and then shown to `prepare` so that what it points to can be.
    pub fn for_each_mut(&mut self, prepare: impl Fn(&T), mut visit: impl FnMut(Key, &mut T)) {
        for slot in 0..self.slots.len() {
            self.slots.get(slot + 6).into_iter().for_each(prefetch);
            self.slots.get(slot + 3).and_then(|(_, value)| value.as_ref()).into_iter().for_each(&prepare);
            if let (key, Some(value)) = &mut self.slots[slot] {
                visit(*key, value);
            }
        }
    }
}
