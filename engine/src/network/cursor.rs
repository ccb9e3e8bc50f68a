//! The searches that find a rule's new matches, a batch at a time.

use std::cmp::Ordering;

use super::agenda::Order;
use crate::Session;
use crate::board::{Word, Words, few};
use crate::compile::form::Source;
use crate::compile::plan::{Node, Step};
use crate::compile::{Code, Rule};
use crate::error::Fallible;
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

/// One of a rule's seeds, whose element is bound, and what is left of its plan.
struct Sprout<'c> {
    index: u32,
    at: usize,
    node: &'c Node,
    steps: &'c [Step],
    may_hold: bool,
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
        let mut at = 0;
        loop {
            let state = &mut self.network.rules[index as usize];
            let (seed, newest_first) = (state.seeds[at], state.order.newest_first);
            at += 1;
            let is_last = at == state.seeds.len();
            let may_hold = may_hold && is_last && state.queue.len() == 0 && state.cursors.is_empty();
            let flow = match self.sprout(code, rule, &seed, newest_first) {
                None => Flow::Go,
                Some((node, [])) if may_hold && node.choices.is_empty() && self.network.cells.faults == 0 => Flow::Held,
                Some((node, steps)) => self.grow(code, rule, Sprout { index, at: at - 1, node, steps, may_hold })?,
            };
            if is_last {
                let state = &mut self.network.rules[index as usize];
                state.seeds.clear();
                state.horizon = self.board.clock;
                return Ok(flow == Flow::Held);
            }
        }
    }

    /// Binds a seed's element, and takes the first steps from there. None if it is void, or has failed already.
    #[inline(always)]
    fn sprout<'c>(
        &mut self,
        code: &Code,
        rule: &'c Rule,
        seed: &Seed,
        newest_first: bool,
    ) -> Option<(&'c Node, &'c [Step])> {
        let (generator, node) = rule.seeded(&code.symbols, seed.pattern);
        if let Source::Cell(_) = generator.source {
            if !self.is_live(rule, seed) {
                return None;
            }
            // The row of a cell that has run into an error is looked into before anything is tested.
            if self.network.cells.faults > 0 {
                return Some((node, &node.steps));
            }
        }
        if !self.bind_as_at(generator, seed.element, newest_first, seed.stamp) {
            return None;
        }
        Some((node, self.sift(&node.steps)?))
    }

    #[inline(never)]
    fn grow<'c>(&mut self, code: &'c Code, rule: &'c Rule, sprout: Sprout<'c>) -> Fallible<Flow> {
        let Sprout { index, at, node, steps, may_hold } = sprout;
        let state = &self.network.rules[index as usize];
        let seed = state.seeds[at];
        let item = rule.stamped[seed.pattern as usize].item;
        let window = Window { seed: item, before: state.horizon, until: self.board.clock };
        let mut search = rule_search(rule, index, state.order, window, rule.seed_batch);
        search.may_hold = may_hold;
        self.advance(code, rule, Some(&seed), &mut search, (node, steps), rule.seed_batch)
            .inspect_err(|_| self.shelve_seeds(rule, index, at + 1, window))
    }

    #[cold]
    fn shelve_seeds(&mut self, rule: &Rule, index: u32, from: usize, window: Window) {
        let state = &mut self.network.rules[index as usize];
        state.horizon = window.until;
        for seed in std::mem::take(&mut state.seeds).into_iter().skip(from) {
            let window = Window { seed: rule.stamped[seed.pattern as usize].item, ..window };
            self.put_aside(index, Some(seed), window, &[], rule.seed_batch);
        }
    }

    #[inline(never)]
    pub(super) fn resume(&mut self, code: &Code, rule: &Rule, index: u32, cursor: &Cursor) -> Fallible<()> {
        let order = self.network.rules[index as usize].order;
        let start = match &cursor.seed {
            None => Some(rule.query.root(&code.symbols)).map(|root| (root, &root.steps[..])),
            Some(seed) => self.sprout(code, rule, seed, order.newest_first),
        };
        let Some(start) = start else { return Ok(()) };
        let mut search = rule_search(rule, index, order, cursor.window, cursor.batch);
        search.after = &cursor.after;
        self.advance(code, rule, cursor.seed.as_ref(), &mut search, start, cursor.batch).map(drop)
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
        seed: Option<&Seed>,
        search: &mut Search<'c>,
        (node, steps): (&'c Node, &'c [Step]),
        batch: usize,
    ) -> Fallible<Flow> {
        if self.network.cells.faults > 0
            && let Some(seed) = seed
            && !self.is_sound(code, rule, *seed, search, batch)?
        {
            return Ok(Flow::Go);
        }
        self.searching += 1;
        let outcome = self.descend_in_place(code, search, node, steps);
        self.searching -= 1;
        match outcome {
            Ok(flow @ (Flow::Go | Flow::Held)) if self.network.unsorted.is_empty() => Ok(flow),
            outcome => {
                let is_cut_short = outcome.map(|flow| flow != Flow::Go);
                self.end_batch(rule, seed.copied(), search, batch, is_cut_short).map(|()| Flow::Go)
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
        let Source::Cell(_) = generator.source else { return Ok(true) };
        let id = self.network.cells.cell_of(seed.element.bits() as usize, generator.order.is_some());
        let cell = &self.network.cells.cells[id as usize];
        let (Some(fault), index, item) = (cell.fault().cloned(), cell.rule, generator.item) else {
            return Ok(self.bind_as_at(generator, seed.element, search.newest_first, seed.stamp));
        };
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
