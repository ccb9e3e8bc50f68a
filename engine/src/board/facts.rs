//! The facts of one predicate.

use hashbrown::HashTable;

use super::{GONE, Heap, Word};

/// A set of tuples. A row is reused as soon as it is free; its time of birth tells its tenants apart.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    arity: usize,
    values: Vec<Word>,
    born: Vec<u64>,
    free: Vec<u32>,
    /// Each row with half of its key, so that growing and missing never touch the tuples.
    rows: HashTable<(u32, u32)>,
}

#[inline]
fn spread(half: u32) -> u64 {
    u64::from(half) << 32 | u64::from(half)
}

impl Facts {
    pub fn new(arity: usize) -> Self {
        Self { arity, ..Self::default() }
    }

    #[inline]
    pub fn tuple(&self, row: u32) -> &[Word] {
        &self.values[row as usize * self.arity..][..self.arity]
    }

    /// [`GONE`] for a free row.
    #[inline]
    pub fn born(&self, row: u32) -> u64 {
        self.born[row as usize]
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// How many rows there are, free ones included.
    pub fn capacity(&self) -> usize {
        self.born.len()
    }

    /// The rows in use, in no useful order.
    pub fn rows(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.born).filter(|(_, born)| **born != GONE).map(|(row, _)| row)
    }

    #[inline]
    pub fn find(&self, heap: &Heap, key: u64, tuple: &[Word]) -> Option<u32> {
        let half = key as u32;
        let found =
            self.rows.find(spread(half), |&(row, other)| other == half && heap.all_equal(self.tuple(row), tuple));
        found.map(|&(row, _)| row)
    }

    /// Adds a tuple that is not there.
    #[inline]
    pub fn insert(&mut self, key: u64, tuple: &[Word], born: u64) -> u32 {
        let row = match self.free.pop() {
            Some(row) => {
                self.values[row as usize * self.arity..][..self.arity].copy_from_slice(tuple);
                self.born[row as usize] = born;
                row
            }
            None => {
                self.values.extend(tuple.iter().copied());
                self.born.push(born);
                self.born.len() as u32 - 1
            }
        };
        self.rows.insert_unique(spread(key as u32), (row, key as u32), |&(_, half)| spread(half));
        row
    }

    pub fn remove(&mut self, key: u64, row: u32) {
        if let Ok(entry) = self.rows.find_entry(spread(key as u32), |&(other, _)| other == row) {
            entry.remove();
            self.born[row as usize] = GONE;
            self.values[row as usize * self.arity..][..self.arity].fill(Word::ZERO);
            self.free.push(row);
        }
    }

    pub fn words(&self) -> &[Word] {
        &self.values
    }
}
