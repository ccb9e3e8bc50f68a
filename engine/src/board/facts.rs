//! The facts of one predicate.

use std::ops::Range;

use super::{GONE, Heap, KeyTable, Word, prefetch, unrolled};

/// A set of tuples. A row is reused as soon as it is free; its time of birth tells its tenants apart.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    arity: usize,
    len: usize,
    /// For each row, its time of birth and then its tuple.
    words: Vec<Word>,
    free: Vec<u32>,
    rows: KeyTable,
    /// When a fact last went.
    lost_at: u64,
    /// The latest birth; or [`GONE`], once the rows are not in order of age.
    newest: u64,
}

impl Facts {
    pub fn new(arity: usize) -> Self {
        Self { arity, ..Self::default() }
    }

    /// The time of birth, which is [`GONE`] for a free row, and the tuple.
    #[inline(always)]
    pub fn row(&self, row: u32) -> (u64, &[Word]) {
        self.row_of(row, self.arity)
    }

    /// The same for a caller to which the arity is a constant.
    #[inline(always)]
    pub fn row_of(&self, row: u32, arity: usize) -> (u64, &[Word]) {
        let start = row as usize * (arity + 1);
        let words = &self.words[start..start + arity + 1];
        (words[0].bits() as u64, &words[1..])
    }

    #[inline(always)]
    pub fn tuple(&self, row: u32) -> &[Word] {
        self.row(row).1
    }

    #[inline(always)]
    pub fn born(&self, row: u32) -> u64 {
        self.words[row as usize * (self.arity + 1)].bits() as u64
    }

    /// One argument of each of some rows, free ones included.
    #[inline(always)]
    pub fn column(&self, rows: Range<usize>, position: usize) -> impl ExactSizeIterator<Item = Word> {
        let stride = self.arity + 1;
        self.words[rows.start * stride..rows.end * stride].chunks_exact(stride).map(move |row| row[position + 1])
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// How many rows there are, free ones included.
    pub fn capacity(&self) -> usize {
        self.words.len() / (self.arity + 1)
    }

    pub fn is_in_order(&self) -> bool {
        self.newest != GONE
    }

    #[inline(always)]
    pub fn find(&self, heap: &Heap, key: u64, tuple: &[Word]) -> Option<u32> {
        self.rows.find(
            key,
            #[inline(always)]
            |row| self.has(heap, row, tuple),
        )
    }

    /// The same for a tuple that will be added if it is not there.
    #[inline(always)]
    pub fn find_in_place(&self, heap: &Heap, key: u64, tuple: &[Word]) -> Option<u32> {
        self.rows.find_in_place(
            key,
            #[inline(always)]
            |row| self.has(heap, row, tuple),
        )
    }

    #[inline(always)]
    fn has(&self, heap: &Heap, row: u32, tuple: &[Word]) -> bool {
        heap.all_equal(tuple, self.row_of(row, tuple.len()).1)
    }

    /// Brings into the cache what finding these keys will read. The misses overlap, where one at a time they add up.
    pub fn warm(&self, keys: &[u64]) {
        keys.iter().for_each(|&key| self.rows.expect(key));
        keys.iter().for_each(|&key| self.expect(self.rows.guess(key)));
    }

    /// Starts to bring a row into the cache, if there is such a row.
    #[inline(always)]
    pub fn expect(&self, row: u32) {
        self.words.get(row as usize * (self.arity + 1)).map(prefetch);
    }

    /// Adds a tuple that is not there.
    #[inline(always)]
    pub fn insert(&mut self, key: u64, tuple: &[Word], born: u64) -> u32 {
        self.newest = if self.newest < born && self.free.is_empty() { born } else { GONE };
        let row = match self.free.pop() {
            Some(row) => {
                let start = row as usize * (self.arity + 1);
                self.words[start] = Word::raw(born as i64);
                (start + 1..).zip(tuple).for_each(|(place, &value)| self.words[place] = value);
                row
            }
            None => {
                self.words.push(Word::raw(born as i64));
                unrolled(
                    tuple.len(),
                    #[inline(always)]
                    |arity| self.words.extend_from_slice(&tuple[..arity]),
                );
                self.len as u32
            }
        };
        self.rows.insert(key, row);
        self.len += 1;
        row
    }

    /// Whether a row still has the tenant that it had at a time. Most tables only grow, which spares a cache miss.
    #[inline(always)]
    pub fn has_kept(&self, row: u32, since: u64) -> bool {
        self.lost_at <= since || self.born(row) <= since
    }

    pub fn remove(&mut self, key: u64, row: u32, now: u64) {
        (self.lost_at, self.len) = (now, self.len - 1);
        self.rows.remove(key, row);
        self.words[row as usize * (self.arity + 1)] = Word::raw(GONE as i64);
        self.free.push(row);
    }

    pub fn words(&self) -> &[Word] {
        &self.words
    }
}
