//! A rule's matches that have been found and have not fired, in firing order.

use super::watchers::Watch;
use crate::board::Word;
use crate::compile::Rule;

const NONE: u32 = u32::MAX;

/// The words of a record: the next in its list, when it was found, and its key. Its saved registers follow; and if its
/// key can change, what that depends on.
const NEXT: usize = 0;
const FOUND_AT: usize = 1;
const KEY: usize = 2;

/// Each match is a record of words, and is known by the place of its first.
///
/// Most matches arrive in order, and go through a linked list. The others go through a heap.
#[derive(Clone, Debug)]
pub struct Queue {
    words: Vec<Word>,
    /// Where a record's key ends, and where the record does.
    key_end: u32,
    stride: u32,
    /// The lists of free records and of those in order.
    free: u32,
    first: u32,
    last: u32,
    /// How many records are queued, and how many are not free.
    len: u32,
    in_use: u32,
    /// With the first word of each key, which settles most comparisons.
    heap: Vec<(Word, u32)>,
}

impl Queue {
    pub fn new(rule: &Rule) -> Self {
        let key_end = (KEY + rule.score_words + rule.query.order.len()) as u32;
        let stride = (key_end + rule.saved.len() as u32 + u32::from(rule.is_volatile)).max(KEY as u32 + 1);
        let (words, heap) = Default::default();
        Self { words, key_end, stride, free: NONE, first: NONE, last: NONE, len: 0, in_use: 0, heap }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    pub fn words(&self) -> &[Word] {
        &self.words
    }

    #[inline(always)]
    pub fn key(&self, record: u32) -> &[Word] {
        &self.words[record as usize + KEY..record as usize + self.key_end as usize]
    }

    /// Only for a record that is not queued.
    pub fn key_mut(&mut self, record: u32) -> &mut [Word] {
        &mut self.words[record as usize + KEY..record as usize + self.key_end as usize]
    }

    /// The saved registers, and whatever follows them.
    #[inline(always)]
    pub fn saved(&self, record: u32) -> &[Word] {
        &self.words[record as usize + self.key_end as usize..]
    }

    /// 0 if a copy has replaced it.
    #[inline(always)]
    pub fn found_at(&self, record: u32) -> u64 {
        self.words[record as usize + FOUND_AT].bits() as u64
    }

    /// Exchanges what the record's key depends on. Only for a rule that is volatile.
    #[inline]
    pub fn swap_watch(&mut self, record: u32, watch: Watch) -> Watch {
        let word = &mut self.words[(record + self.stride - 1) as usize];
        Watch(std::mem::replace(word, Word::small(watch.0.into())).bits() as u32)
    }

    #[inline(always)]
    fn next(&self, record: u32) -> u32 {
        self.words[record as usize + NEXT].bits() as u32
    }

    #[inline(always)]
    fn link(&mut self, record: u32, next: u32) {
        self.words[record as usize + NEXT] = Word::small(next.into());
    }

    /// Makes a record, not queued yet, of the match in a frame.
    #[inline(always)]
    pub fn record(&mut self, rule: &Rule, frame: &[Word], now: u64) -> u32 {
        let (record, words) = self.add(now);
        for (word, &reg) in words[rule.score_words..][..rule.recorded.len()].iter_mut().zip(&rule.recorded) {
            *word = frame[reg as usize];
        }
        record
    }

    /// Returns the words of its key and registers, to be filled in.
    #[inline(always)]
    fn add(&mut self, now: u64) -> (u32, &mut [Word]) {
        let record = if self.free == NONE { self.grow() } else { self.free };
        let words = &mut self.words[record as usize..record as usize + self.stride as usize];
        let [next, found_at, rest @ ..] = words else { unreachable!("a record begins with two words") };
        self.free = std::mem::replace(next, Word::small(NONE.into())).bits() as u32;
        self.in_use += 1;
        *found_at = Word::small(now as i64);
        (record, rest)
    }

    /// Adds a free record that watches nothing.
    #[inline(never)]
    fn grow(&mut self) -> u32 {
        let record = self.words.len();
        self.words.resize(record + self.stride as usize, Word::small(NONE.into()));
        record as u32
    }

    /// Leaves a queued record to be dropped when its turn comes, and returns a copy that is not queued.
    pub fn replace(&mut self, record: u32) -> u32 {
        let (start, (copy, _)) = (record as usize, self.add(self.found_at(record)));
        self.words.copy_within(start + KEY..start + self.stride as usize - 1, copy as usize + KEY);
        self.words[start + FOUND_AT] = Word::ZERO;
        copy
    }

    /// Frees a record that is not queued, and watches nothing.
    #[inline(always)]
    pub fn release(&mut self, record: u32) {
        self.link(record, self.free);
        (self.free, self.in_use) = (record, self.in_use - 1);
    }

    #[inline(always)]
    fn precedes(&self, a: (Word, u32), b: (Word, u32)) -> bool {
        a.0 < b.0 || a.0 == b.0 && self.breaks_tie(a.1, b.1)
    }

    #[inline(never)]
    fn breaks_tie(&self, a: u32, b: u32) -> bool {
        self.key(a) < self.key(b)
    }

    #[inline(always)]
    fn entry(&self, record: u32) -> (Word, u32) {
        (self.words[record as usize + KEY], record)
    }

    #[inline(always)]
    pub fn push(&mut self, record: u32) {
        if self.first != NONE && self.precedes(self.entry(record), self.entry(self.last)) {
            return self.push_out_of_turn(record);
        }
        self.append(record);
    }

    /// Queues a record that is known to follow the last in the list.
    #[inline(always)]
    fn append(&mut self, record: u32) {
        match self.first {
            NONE => self.first = record,
            _ => self.link(self.last, record),
        }
        (self.last, self.len) = (record, self.len + 1);
    }

    /// Queues a record that is known to follow another, if there is one.
    #[inline(always)]
    pub fn push_after(&mut self, earlier: Option<u32>, record: u32) {
        if earlier == Some(self.last) { self.append(record) } else { self.push(record) }
    }

    #[inline(never)]
    fn push_out_of_turn(&mut self, record: u32) {
        self.len += 1;
        self.heap.push(self.entry(record));
        self.sift_up(self.heap.len() - 1, self.entry(record));
    }

    fn sift_up(&mut self, mut at: usize, entry: (Word, u32)) {
        while at > 0 && self.precedes(entry, self.heap[(at - 1) / 2]) {
            self.heap[at] = self.heap[(at - 1) / 2];
            at = (at - 1) / 2;
        }
        self.heap[at] = entry;
    }

    #[inline(always)]
    pub fn front(&self) -> Option<u32> {
        match (self.first, self.heap.first()) {
            (NONE, least) => least.map(|least| least.1),
            (first, Some(&least)) if self.precedes(least, self.entry(first)) => Some(least.1),
            (first, _) => Some(first),
        }
    }

    /// Takes the front record out of the queue. It is still to be released.
    #[inline(always)]
    pub fn pop(&mut self, front: u32) {
        self.len -= 1;
        match front == self.first {
            true => self.first = if front == self.last { NONE } else { self.next(front) },
            false => self.pop_heap(),
        }
    }

    #[inline(never)]
    fn pop_heap(&mut self) {
        let Some(last) = self.heap.pop().filter(|_| !self.heap.is_empty()) else { return };
        let mut at = 0;
        while let Some(&left) = self.heap.get(2 * at + 1) {
            let child =
                2 * at + 1 + usize::from(self.heap.get(2 * at + 2).is_some_and(|&right| self.precedes(right, left)));
            (self.heap[at], at) = (self.heap[child], child);
        }
        self.sift_up(at, last);
    }

    /// Gives the memory back, unless some record is still in use.
    pub fn shrink(&mut self) {
        if self.in_use == 0 {
            (self.words, self.heap, self.free) = (Vec::new(), Vec::new(), NONE);
        }
    }

    /// The records that came in order, from the front.
    pub fn listed(&self) -> impl Iterator<Item = u32> {
        let first = Some(self.first).filter(|&first| first != NONE);
        std::iter::successors(first, |&record| (record != self.last).then(|| self.next(record)))
    }

    /// Takes every record out of the queue.
    pub fn drain(&mut self) -> Vec<u32> {
        let records = self.listed().chain(self.heap.iter().map(|entry| entry.1)).collect();
        self.heap.clear();
        (self.first, self.len) = (NONE, 0);
        records
    }

    #[inline]
    pub fn clear(&mut self) {
        self.words.clear();
        self.heap.clear();
        (self.free, self.first, self.len, self.in_use) = (NONE, NONE, 0, 0);
    }
}
