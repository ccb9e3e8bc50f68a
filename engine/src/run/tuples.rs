//! Distinct answers.

use crate::board::{Heap, KeyTable, Word};

/// Tuples of one width, without repeats, in the order in which they first came.
#[derive(Default)]
pub struct TupleSet {
    pub words: Vec<Word>,
    pub count: usize,
    /// Left empty while a scan is quicker.
    places: KeyTable,
}

impl TupleSet {
    const SCANNED: usize = 8;

    /// An empty set that reuses an empty vector.
    pub fn reusing(words: Vec<Word>) -> Self {
        Self { words, ..Self::default() }
    }

    pub fn contains(&self, heap: &Heap, tuple: &[Word]) -> bool {
        let is_at = |place: usize| heap.all_equal(&self.words[place * tuple.len()..], tuple);
        match self.count <= Self::SCANNED {
            true => (0..self.count).any(is_at),
            false => self.places.find(heap.key_of_all(0, tuple), |place| is_at(place as usize)).is_some(),
        }
    }

    pub fn insert(&mut self, heap: &Heap, tuple: &[Word]) -> bool {
        if self.contains(heap, tuple) {
            return false;
        }
        self.words.extend_from_slice(tuple);
        self.count += 1;
        for place in (self.places.len()..self.count).take_while(|_| self.count > Self::SCANNED) {
            let key = heap.key_of_all(0, &self.words[place * tuple.len()..][..tuple.len()]);
            self.places.insert(key, place as u32);
        }
        true
    }
}
