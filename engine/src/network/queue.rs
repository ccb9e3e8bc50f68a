//! A rule's matches that have been found and have not fired, in firing order.

use std::collections::VecDeque;

use super::watchers::Watch;
use crate::board::Word;

/// Each match is a record of words: its key, its saved registers, when it was found, and what its key depends on.
///
/// Most matches arrive in order, and go through a plain queue. The others go through a heap.
#[derive(Clone, Debug, Default)]
pub struct Queue {
    key: usize,
    stride: usize,
    words: Vec<Word>,
    made: u32,
    /// Reused oldest first, so that a long queue is walked in the order of memory.
    free: VecDeque<u32>,
    run: VecDeque<u32>,
    /// With the first word of each key, which settles most comparisons.
    heap: Vec<(Word, u32)>,
}

impl Queue {
    pub fn new(key: usize, saved: usize) -> Self {
        Self { key, stride: key + saved + 2, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.run.len() + self.heap.len()
    }

    pub fn words(&self) -> &[Word] {
        &self.words
    }

    #[inline(always)]
    fn record(&self, record: u32) -> &[Word] {
        &self.words[record as usize * self.stride..][..self.stride]
    }

    #[inline(always)]
    fn record_mut(&mut self, record: u32) -> &mut [Word] {
        &mut self.words[record as usize * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn key(&self, record: u32) -> &[Word] {
        &self.words[record as usize * self.stride..][..self.key]
    }

    /// Only for a record that is not queued.
    pub fn key_mut(&mut self, record: u32) -> &mut [Word] {
        &mut self.words[record as usize * self.stride..][..self.key]
    }

    #[inline(always)]
    pub fn saved(&self, record: u32) -> &[Word] {
        &self.record(record)[self.key..self.stride - 2]
    }

    /// 0 if a copy has replaced it.
    #[inline(always)]
    pub fn found_at(&self, record: u32) -> u64 {
        self.record(record)[self.stride - 2].bits() as u64
    }

    /// Exchanges what the record's key depends on.
    #[inline]
    pub fn swap_watch(&mut self, record: u32, watch: Watch) -> Watch {
        let place = self.stride - 1;
        Watch(std::mem::replace(&mut self.record_mut(record)[place], Word::small(watch.0.into())).bits() as u32)
    }

    /// Makes a record, not queued yet, and returns the words of its key and registers to be filled in.
    #[inline(always)]
    pub fn add(&mut self, now: u64) -> (u32, &mut [Word]) {
        let record = self.free.pop_front().unwrap_or_else(|| self.grow());
        let [words @ .., found_at, watch] = self.record_mut(record) else { unreachable!("a record ends in two words") };
        (*found_at, *watch) = (Word::small(now as i64), Word::small(Watch::default().0.into()));
        (record, words)
    }

    #[inline(never)]
    fn grow(&mut self) -> u32 {
        self.words.resize(self.words.len() + self.stride, Word::ZERO);
        self.made += 1;
        self.made - 1
    }

    /// Leaves a queued record to be dropped when its turn comes, and returns a copy that is not queued.
    pub fn replace(&mut self, record: u32) -> u32 {
        let (end, found_at) = (self.stride - 2, self.found_at(record));
        let words = crate::board::Words::from_slice(&self.record(record)[..end]);
        self.record_mut(record)[end] = Word::ZERO;
        let (copy, target) = self.add(found_at);
        target.copy_from_slice(&words);
        copy
    }

    /// Frees a record that is not queued.
    #[inline(always)]
    pub fn release(&mut self, record: u32) {
        self.free.push_back(record);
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
        (self.words[record as usize * self.stride], record)
    }

    #[inline(always)]
    pub fn push(&mut self, record: u32) {
        match self.run.back() {
            Some(&last) if self.precedes(self.entry(record), self.entry(last)) => self.push_out_of_turn(record),
            _ => self.run.push_back(record),
        }
    }

    #[inline(never)]
    fn push_out_of_turn(&mut self, record: u32) {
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
        match (self.run.front(), self.heap.first()) {
            (first, None) => first.copied(),
            (Some(&first), Some(&least)) if !self.precedes(least, self.entry(first)) => Some(first),
            (_, Some(least)) => Some(least.1),
        }
    }

    /// Takes the front record out of the queue. It is still to be released.
    #[inline(always)]
    pub fn pop(&mut self, front: u32) {
        if self.heap.first().is_some_and(|least| least.1 == front) { self.pop_heap() } else { _ = self.run.pop_front() }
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
        if self.free.len() == self.made as usize {
            *self = Self { key: self.key, stride: self.stride, ..Self::default() };
        }
    }

    /// Takes every record out of the queue.
    pub fn drain(&mut self) -> Vec<u32> {
        self.run.drain(..).chain(self.heap.drain(..).map(|entry| entry.1)).collect()
    }

    #[inline]
    pub fn clear(&mut self) {
        self.words.clear();
        self.made = 0;
        self.free.clear();
        self.run.clear();
        self.heap.clear();
    }
}
