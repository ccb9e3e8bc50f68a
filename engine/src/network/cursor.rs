//! The searches that find a rule's new matches, a batch at a time.

use std::cmp::Ordering;

use crate::Session;
use crate::board::{Word, Words};
use crate::compile::form::Source;
use crate::compile::{Code, Rule};
use crate::error::Fallible;
use crate::run::{Search, Sink, Window};

/// The first batch of a seed, which for most is all that they have; and the largest batch of all.
const SEED_BATCH: usize = 8;
const LARGEST_BATCH: usize = 1 << 10;

/// An element that has become news to one of a rule's patterns. It is void once the element changes again.
#[derive(Clone, Copy, Debug)]
pub struct Seed {
    pub item: u32,
    pub element: Word,
    pub stamp: u64,
}

/// A search with matches still to give: those of a seed, or without one, all that existed at some time.
#[derive(Clone, Debug)]
pub struct Cursor {
    pub seed: Option<Seed>,
    pub window: Window,
    /// The order of its last match. All that it has left come later.
    pub after: Words,
    /// How many matches to find next. It grows, so that little is wasted whether one is wanted or all.
    pub batch: usize,
}

impl Ord for Cursor {
    fn cmp(&self, other: &Self) -> Ordering {
        other.after.cmp(&self.after)
    }
}

impl PartialOrd for Cursor {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Cursor {
    fn eq(&self, other: &Self) -> bool {
        self.after == other.after
    }
}

impl Eq for Cursor {}

impl Session {
    #[inline(always)]
    pub(super) fn is_live(&self, rule: &Rule, seed: &Seed) -> bool {
        seed.stamp == self.board.clock || self.is_unchanged(rule.query.generator(seed.item), seed.element, seed.stamp)
    }

    /// Turns a rule's seeds into searches. After an error, the rest are left as cursors.
    #[inline(always)]
    pub(super) fn grow_seeds(&mut self, code: &Code, rule: &Rule, index: u32) -> Fallible<()> {
        let state = &mut self.network.rules[index as usize];
        let (before, until) = (std::mem::replace(&mut state.horizon, self.board.clock), self.board.clock);
        let batch = if rule.has_cells { 2 } else { SEED_BATCH };
        let mut outcome = Ok(());
        for at in 0..state.seeds.len() {
            let seed = self.network.rules[index as usize].seeds[at];
            let window = Window { seed: seed.item, before, until };
            match outcome {
                Ok(()) => outcome = self.advance(code, rule, index, Some(seed), window, &[], batch),
                Err(_) => self.put_aside(index, Some(seed), window, &[], batch),
            }
        }
        let state = &mut self.network.rules[index as usize];
        state.seeds.clear();
        state.tidy_seeds_at = 0;
        outcome
    }

    #[inline(never)]
    pub(super) fn resume(&mut self, code: &Code, rule: &Rule, index: u32, cursor: &Cursor) -> Fallible<()> {
        self.advance(code, rule, index, cursor.seed, cursor.window, &cursor.after, cursor.batch)
    }

    #[inline(never)]
    pub(super) fn put_aside(&mut self, index: u32, seed: Option<Seed>, window: Window, after: &[Word], batch: usize) {
        self.network.rules[index as usize].cursors.push(Cursor { seed, window, after: after.into(), batch });
    }

    /// Queues a cursor's next batch, and puts the cursor aside if it may have more.
    #[inline(always)]
    #[expect(clippy::too_many_arguments, reason = "most seeds end here, and never need to be made into a cursor")]
    fn advance(
        &mut self,
        code: &Code,
        rule: &Rule,
        index: u32,
        seed: Option<Seed>,
        window: Window,
        after: &[Word],
        batch: usize,
    ) -> Fallible<()> {
        let newest_first = self.network.rules[index as usize].order.newest_first;
        let node = match seed {
            None => rule.query.root(&code.symbols),
            Some(seed) if !self.is_live(rule, &seed) => return Ok(()),
            Some(seed) => {
                if self.network.cells.faults > 0
                    && !self
                        .is_sound(code, rule, seed)
                        .inspect_err(|_| self.put_aside(index, Some(seed), window, after, batch))?
                {
                    return Ok(());
                }
                self.bind(rule.query.generator(seed.item), seed.element, newest_first);
                rule.query.seeded(&code.symbols, seed.item)
            }
        };
        let mut search = Search::new(&rule.query, Sink::Queue(rule));
        (search.rule, search.window, search.after, search.newest_first) = (Some(index), window, after, newest_first);
        search.wanted = match () {
            _ if rule.is_volatile => usize::MAX,
            _ if rule.may_ask => 1,
            _ => batch,
        };
        match self.search(code, &mut search, node) {
            Ok(false) if self.network.unsorted.is_empty() => Ok(()),
            outcome => self.end_batch(rule, index, seed, &search, batch, outcome),
        }
    }

    /// Makes a record of the match in the present frame.
    #[inline(never)]
    pub(crate) fn enqueue(&mut self, search: &mut Search, rule: &Rule) {
        let frame = &self.stack[self.base..];
        if !search.after.is_empty() && rule.query.order.iter().map(|&reg| &frame[reg as usize]).le(search.after) {
            return;
        }
        search.found += 1;
        let queue = &mut self.network.rules[search.rule.unwrap_or_default() as usize].queue;
        let (record, words) = queue.add(self.board.clock);
        for (word, &reg) in words[rule.score_words..].iter_mut().zip(&rule.recorded) {
            *word = frame[reg as usize];
        }
        if search.shuffled || rule.is_volatile {
            return self.network.unsorted.push(record);
        }
        queue.push(record);
        search.last_queued = Some(record);
    }

    /// After an error, only what came in order is kept, and the cursor will go on from there.
    #[inline(never)]
    fn end_batch(
        &mut self,
        rule: &Rule,
        index: u32,
        seed: Option<Seed>,
        search: &Search,
        batch: usize,
        is_cut_short: Fallible<bool>,
    ) -> Fallible<()> {
        let (state, unsorted) = (&mut self.network.rules[index as usize], &mut self.network.unsorted);
        let mut last = search.last_queued;
        if is_cut_short.is_err() {
            unsorted.drain(..).for_each(|record| state.queue.release(record));
        } else if rule.is_volatile {
            state.unranked.extend(unsorted.drain(..).map(|record| (record, false)));
        } else {
            unsorted.sort_unstable_by_key(|&record| state.queue.key(record));
            last = unsorted.last().copied().or(last);
            unsorted.drain(..).for_each(|record| state.queue.push(record));
        }
        if !matches!(is_cut_short, Ok(false)) {
            let after = Words::from_slice(last.map_or(search.after, |last| state.queue.key(last)));
            let batch = if is_cut_short.is_ok() { (4 * batch).min(LARGEST_BATCH.max(batch)) } else { batch };
            self.put_aside(index, seed, search.window, &after, batch);
        }
        is_cut_short.map(drop)
    }

    /// A cell that has run into an error has a row only to bring it here. It counts if anything leads to the cell.
    #[cold]
    fn is_sound(&mut self, code: &Code, rule: &Rule, seed: Seed) -> Fallible<bool> {
        if !matches!(rule.query.generator(seed.item).source, Source::Cell(_)) {
            return Ok(true);
        }
        let cell = self.network.cells.rows[seed.element.bits() as usize].cell;
        match self.network.cells.cells[cell as usize].fault.clone() {
            Some(fault) if !self.is_forgiving && self.is_demanded(code, cell)? => {
                Err(self.blame(fault, rule, seed.item))
            }
            fault => Ok(fault.is_none()),
        }
    }
}
