//! The searches that find a rule's new matches, a batch at a time.

use std::cmp::Ordering;

use super::agenda::{LEAST_BACKLOG, Order};
use crate::Session;
use crate::board::{Word, Words, few};
use crate::compile::form::Source;
use crate::compile::{Code, Rule};
use crate::error::{Fallible, Fault};
use crate::run::{Flow, Search, Sink, Window};

const LARGEST_BATCH: usize = 1 << 10;

/// An element that has become news to one of a rule's patterns. It is void once the element changes again.
#[derive(Clone, Copy, Debug)]
pub struct Seed {
    /// A place among the rule's stamped generators.
    pub pattern: u32,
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
        seed.stamp == self.board.clock
            || self.is_unchanged(&rule.stamped[seed.pattern as usize], seed.element, seed.stamp)
    }

    /// Turns a rule's seeds into searches. After an error, the rest are left as cursors.
    ///
    /// If `may_hold`, and the rule proves to have just one match, that may be left in the frame. Returns whether it is.
    #[inline(always)]
    pub(super) fn grow_seeds(&mut self, code: &Code, rule: &Rule, index: u32, may_hold: bool) -> Fallible<bool> {
        let (state, until) = (&mut self.network.rules[index as usize], self.board.clock);
        let (before, count) = (std::mem::replace(&mut state.horizon, until), state.seeds.len());
        let mut search = rule_search(rule, index, state.order, Window { seed: 0, before, until }, rule.seed_batch);
        let mut flow = Flow::Go;
        for at in 0..count {
            let state = &self.network.rules[index as usize];
            search.may_hold = may_hold && at + 1 == count && state.queue.len() == 0 && state.cursors.is_empty();
            flow = match self.advance(code, rule, Some(state.seeds[at]), &mut search, rule.seed_batch) {
                Ok(flow) => flow,
                Err(fault) => return Err(self.shelve_seeds(rule, index, at + 1, search.window, fault)),
            };
        }
        let state = &mut self.network.rules[index as usize];
        state.seeds.clear();
        state.tidy_seeds_at = LEAST_BACKLOG;
        Ok(flow == Flow::Held)
    }

    #[cold]
    fn shelve_seeds(&mut self, rule: &Rule, index: u32, from: usize, window: Window, fault: Fault) -> Fault {
        for seed in std::mem::take(&mut self.network.rules[index as usize].seeds).into_iter().skip(from) {
            self.put_aside(index, Some(seed), window, &[], rule.seed_batch);
        }
        fault
    }

    #[inline(never)]
    pub(super) fn resume(&mut self, code: &Code, rule: &Rule, index: u32, cursor: &Cursor) -> Fallible<()> {
        let mut search =
            rule_search(rule, index, self.network.rules[index as usize].order, cursor.window, cursor.batch);
        search.after = &cursor.after;
        self.advance(code, rule, cursor.seed, &mut search, cursor.batch).map(drop)
    }

    #[inline(never)]
    pub(super) fn put_aside(&mut self, index: u32, seed: Option<Seed>, window: Window, after: &[Word], batch: usize) {
        self.network.rules[index as usize].cursors.push(Cursor { seed, window, after: few(after), batch });
    }

    /// Queues the next batch of a seed's matches, or of all; and leaves a cursor if there may be more.
    #[inline(always)]
    fn advance<'c>(
        &mut self,
        code: &'c Code,
        rule: &'c Rule,
        seed: Option<Seed>,
        search: &mut Search<'c>,
        batch: usize,
    ) -> Fallible<Flow> {
        (search.found, search.shuffled, search.last_queued) = (0, false, None);
        let node = match seed {
            None => rule.query.root(&code.symbols),
            Some(seed) => {
                let generator = &rule.stamped[seed.pattern as usize];
                let is_live = match generator.source {
                    Source::Cell(_) if !self.is_live(rule, &seed) => false,
                    Source::Cell(_)
                        if self.network.cells.faults > 0 && !self.is_sound(code, rule, seed, search, batch)? =>
                    {
                        false
                    }
                    _ => self.bind_as_at(generator, seed.element, search.newest_first, seed.stamp),
                };
                if !is_live {
                    return Ok(Flow::Go);
                }
                search.window.seed = generator.item;
                rule.query.seeded(&code.symbols, generator.item)
            }
        };
        match self.search(code, search, node) {
            Ok(flow @ (Flow::Go | Flow::Held)) if self.network.unsorted.is_empty() => Ok(flow),
            outcome => {
                self.end_batch(rule, seed, search, batch, outcome.map(|flow| flow != Flow::Go)).map(|()| Flow::Go)
            }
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
        queue.push_after(search.last_queued.replace(record), record);
    }

    /// After an error, only what came in order is kept, and the cursor will go on from there.
    #[inline(never)]
    fn end_batch(
        &mut self,
        rule: &Rule,
        seed: Option<Seed>,
        search: &Search,
        batch: usize,
        is_cut_short: Fallible<bool>,
    ) -> Fallible<()> {
        let index = search.rule.unwrap_or_default();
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
            let after: Words = few(last.map_or(search.after, |last| state.queue.key(last)));
            let batch = if is_cut_short.is_ok() { (4 * batch).min(LARGEST_BATCH.max(batch)) } else { batch };
            self.put_aside(index, seed, search.window, &after, batch);
        }
        is_cut_short.map(drop)
    }

    /// A cell that has run into an error has a row only to bring it here. It counts if anything leads to the cell.
    #[cold]
    fn is_sound(&mut self, code: &Code, rule: &Rule, seed: Seed, search: &Search, batch: usize) -> Fallible<bool> {
        let generator = &rule.stamped[seed.pattern as usize];
        let id = self.network.cells.cell_of(seed.element.bits() as usize, generator.order.is_some());
        let cell = &self.network.cells.cells[id as usize];
        let (Some(fault), index, item) = (cell.fault().cloned(), cell.rule, generator.item) else { return Ok(true) };
        let fault = match if self.is_forgiving { Ok(false) } else { self.is_demanded(code, id) } {
            Ok(false) => return Ok(false),
            Ok(true) => self.blame(fault, rule, item),
            Err(other) => other,
        };
        self.put_aside(index, Some(seed), search.window, search.after, batch);
        Err(fault)
    }
}

#[inline(always)]
fn rule_search(rule: &Rule, index: u32, order: Order, window: Window, batch: usize) -> Search<'_> {
    let mut search = Search::new(&rule.query, Sink::Queue(rule));
    (search.rule, search.window, search.newest_first) = (Some(index), window, order.newest_first);
    search.wanted = rule.fixed_batch.unwrap_or(batch);
    search
}
