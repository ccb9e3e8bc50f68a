//! The searches that find a rule's new matches, a batch at a time.

use std::cmp::Ordering;

use super::seeds::Seed;
use crate::Session;
use crate::board::{Word, Words, few};
use crate::compile::{Code, Rule};
use crate::error::Fallible;
use crate::run::{Flow, Fork, Scope, Search, Sink, Window};

const LARGEST_BATCH: usize = 1 << 10;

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
    #[inline(never)]
    pub(super) fn resume(
        &mut self,
        code: &Code,
        rule: &Rule,
        index: u32,
        cursor: &Cursor,
        may_line_up: bool,
    ) -> Fallible<()> {
        let newest_first = self.network.rules[index as usize].order.newest_first;
        let scope = rule_scope(rule, index, cursor.window, newest_first);
        let node = match &cursor.seed {
            None => Ok(Some(rule.query.root(&code.symbols))),
            Some(seed) => self.sprout(code, rule, seed, newest_first),
        };
        let mut search = rule_search(rule, scope, cursor.batch);
        search.after = &cursor.after;
        if may_line_up && cursor.seed.is_none() {
            search.sink = Sink::Line(rule);
            self.network.rules[index as usize].line.found_at = self.board.clock;
        }
        self.searching += 1;
        let outcome = node.and_then(|node| node.map_or(Ok(Flow::Go), |node| self.descend(code, &mut search, node)));
        self.searching -= 1;
        self.end_batch(rule, cursor.seed, &search, cursor.batch, outcome.map(|flow| flow != Flow::Go))
    }

    #[inline(never)]
    pub(super) fn put_aside(&mut self, index: u32, seed: Option<Seed>, window: Window, after: &[Word], batch: usize) {
        self.network.rules[index as usize].cursors.push(Cursor { seed, window, after: few(after), batch });
    }

    /// Queues the first batch of a seed's matches, and leaves a cursor if there may be more.
    #[inline(never)]
    pub(super) fn begin<'c>(
        &mut self,
        code: &'c Code,
        (rule, scope): (&'c Rule, &Scope<'c>),
        seed: &Seed,
        fork: Fallible<Fork<'c>>,
        may_hold: bool,
    ) -> Fallible<Flow> {
        let mut search = rule_search(rule, *scope, rule.seed_batch);
        search.may_hold = may_hold;
        match fork.and_then(
            #[inline(always)]
            |fork| self.go_on(code, &mut search, fork),
        ) {
            Ok(flow @ (Flow::Go | Flow::Held)) if self.network.unsorted.is_empty() => Ok(flow),
            outcome => {
                let is_cut_short = outcome.map(|flow| flow != Flow::Go);
                self.end_batch(rule, Some(*seed), &search, rule.seed_batch, is_cut_short).map(|()| Flow::Go)
            }
        }
    }

    /// Adds the match in the present frame to its rule's line.
    #[inline(always)]
    pub(crate) fn line_up(&mut self, search: &mut Search, rule: &Rule) {
        let generator = &rule.stamped[0];
        let frame = &self.stack[self.base + generator.element as usize..];
        let (element, place) = (frame[0], frame[1 + generator.width as usize]);
        if search.after.first().is_none_or(|&after| place > after) {
            self.network.rules[search.rule.unwrap_or_default() as usize].line.elements.push(element);
            (search.found, search.last_in_line) = (search.found + 1, Some(place));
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
        let record = queue.record(rule, frame, self.board.clock);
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
            let after: Words = few(match (last, &search.last_in_line) {
                (Some(last), _) => state.queue.key(last),
                (_, Some(place)) => std::slice::from_ref(place),
                _ => search.after,
            });
            let batch = if is_cut_short.is_ok() { (4 * batch).min(LARGEST_BATCH.max(batch)) } else { batch };
            self.put_aside(index, seed, search.window, &after, batch);
        }
        is_cut_short.map(drop)
    }
}

#[inline(always)]
pub fn rule_scope(rule: &Rule, index: u32, window: Window, newest_first: bool) -> Scope<'_> {
    Scope { query: &rule.query, rule: Some(index), window, newest_first, floors: 0 }
}

#[inline(always)]
fn rule_search<'c>(rule: &'c Rule, scope: Scope<'c>, batch: usize) -> Search<'c> {
    let mut search = Search::within(scope, Sink::Queue(rule));
    search.wanted = rule.fixed_batch.unwrap_or(batch);
    search
}
