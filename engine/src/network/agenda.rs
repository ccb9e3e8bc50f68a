//! Finds a rule's next match, doing no more work than that takes.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use hashbrown::HashTable;

use super::queue::Queue;
use super::watchers::{Subject, Watch, Watcher};
use crate::Session;
use crate::board::{EXISTENCE, Marker, Word, Words};
use crate::compile::form::{ROW_ORDER, Source};
use crate::compile::{Code, Rank, Rule, Score, rank};
use crate::error::{Fallible, Fault};
use crate::run::{Search, Sink, Window};

/// How a ruleset wants a rule's matches ordered.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Order {
    pub newest_first: bool,
    pub by_score: bool,
}

/// An element that has become news to one of a rule's patterns. It is void once the element has another stamp.
#[derive(Clone, Copy, Debug)]
pub struct Seed {
    pub item: u32,
    pub element: Word,
    pub stamp: u64,
}

/// A search with matches still to give: those of a seed, or without one, all that existed at some time.
#[derive(Clone, Debug)]
struct Cursor {
    seed: Option<Seed>,
    window: Window,
    /// The order of its last match. All that it has left come later.
    after: Words,
    /// How many matches to find next. It grows, so that little is wasted whether one is wanted or all.
    batch: usize,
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

const LARGEST_BATCH: usize = 1 << 12;
/// The fewest seeds, cursors and matches that are worth looking through for void ones.
const LEAST_BACKLOG: usize = 64;

/// Every match that holds and has not fired is in the queue, ahead of a cursor, or to be found from a seed.
#[derive(Clone, Debug, Default)]
pub struct RuleState {
    /// It may have a match.
    pub is_awake: bool,
    /// All its matches are still to be found: it has never been searched, or a global that it names has changed.
    pub is_fresh: bool,
    pub reset_at: u64,
    /// When it was last asked. Elements stamped since then are in `seeds`.
    horizon: u64,
    pub(super) order: Order,
    seeds: Vec<Seed>,
    cursors: BinaryHeap<Cursor>,
    queue: Queue,
    /// Records whose keys must be worked out, each with whether it is queued under an old one.
    unranked: Vec<(u32, bool)>,
    tidy_seeds_at: usize,
    tidy_queue_at: usize,
    /// Its cells, by item and inputs; those that are out of date; and the work spent on them since the last sweep.
    pub(super) cells: HashTable<(u64, u32)>,
    pub(super) stale: Vec<u32>,
    pub(super) effort: usize,
    pub(super) sweep_at: usize,
}

impl RuleState {
    pub fn new(rule: &Rule) -> Self {
        let queue = Queue::new(rule.score_words() + rule.query.order.len(), rule.saved.len());
        Self { is_awake: true, is_fresh: true, queue, ..Self::default() }
    }

    pub fn mark(&self, marker: &mut Marker) {
        marker.keep(self.queue.words());
        let waiting = self.cursors.iter().filter_map(|cursor| cursor.seed.as_ref());
        self.seeds.iter().chain(waiting).for_each(|seed| marker.keep(&[seed.element]));
    }
}

impl Rule {
    fn score_words(&self) -> usize {
        if matches!(self.score, Score::Computed(_)) { 2 } else { 0 }
    }

    /// Whether a match's key can change while it waits. If so, no search can stop half-way.
    fn is_volatile(&self) -> bool {
        self.has_row_order || self.score_words() > 0
    }
}

impl Session {
    #[inline]
    pub(super) fn wake(&mut self, code: &Code, rule: u32) {
        if !std::mem::replace(&mut self.network.rules[rule as usize].is_awake, true) {
            code.rules[rule as usize].bits.iter().for_each(|&bit| self.network.awake.insert(bit as usize));
        }
    }

    /// Ends all of a rule's matches, so that each one that holds is new.
    #[inline]
    pub(crate) fn reset(&mut self, code: &Code, rule: u32) {
        self.network.rules[rule as usize].reset_at = self.board.clock;
        self.search_afresh(code, rule);
    }

    /// Has a rule find all its matches again. Only the ledger can then tell which have fired.
    #[inline]
    pub(crate) fn search_afresh(&mut self, code: &Code, rule: u32) {
        self.network.rules[rule as usize].is_fresh = true;
        self.wake(code, rule);
    }

    #[inline]
    pub(super) fn sow(&mut self, code: &Code, rule: u32, seed: Seed) {
        let state = &mut self.network.rules[rule as usize];
        state.seeds.push(seed);
        if state.seeds.len() > state.tidy_seeds_at + LEAST_BACKLOG {
            let mut seeds = std::mem::take(&mut state.seeds);
            seeds.retain(|seed| self.is_live(&code.rules[rule as usize], seed));
            let state = &mut self.network.rules[rule as usize];
            (state.tidy_seeds_at, state.seeds) = (2 * seeds.len(), seeds);
        }
        self.wake(code, rule);
    }

    #[inline]
    fn is_live(&self, rule: &Rule, seed: &Seed) -> bool {
        self.stamp(rule.query.generator(seed.item), seed.element) == seed.stamp
    }

    /// Whether the elements of a match are as they were when it was found.
    #[inline]
    pub(crate) fn stands(&self, rule: &Rule, saved: &[Word], found_at: u64) -> bool {
        found_at == self.board.clock
            || found_at > 0
                && rule.stamped.iter().all(|&(item, place)| match rule.query.generator(item) {
                    generator if matches!(generator.source, Source::Stored(..)) => {
                        self.stamp(generator, saved[place]) <= found_at
                    }
                    _ => self
                        .network
                        .cells
                        .rows
                        .get(saved[place].bits() as usize)
                        .is_some_and(|row| row.made <= found_at),
                })
    }

    #[inline]
    fn is_current(&self, rule: &Rule, index: u32, record: u32) -> bool {
        let queue = &self.network.rules[index as usize].queue;
        self.stands(rule, queue.saved(record), queue.found_at(record))
    }

    /// The score of a rule's next match, which is then at the front of its queue.
    #[inline]
    pub(crate) fn best(&mut self, code: &Code, index: u32, order: Order) -> Fallible<Option<Rank>> {
        let rule = &code.rules[index as usize];
        let front = self.in_frame(rule.size, |this| {
            this.front(code, rule, index, order).map_err(|fault| this.blame(fault, rule))
        })?;
        let state = &mut self.network.rules[index as usize];
        let Some(front) = front else {
            state.is_awake = false;
            rule.bits.iter().for_each(|&bit| self.network.awake.remove(bit as usize));
            return Ok(None);
        };
        let key = state.queue.key(front);
        Ok(rule.fixed_score(order.by_score).or_else(|| Some([key[0].bits(), key[1].bits()])))
    }

    #[inline]
    fn front(&mut self, code: &Code, rule: &Rule, index: u32, order: Order) -> Fallible<Option<u32>> {
        if self.network.rules[index as usize].is_fresh {
            self.start_afresh(rule, index);
        }
        if self.network.rules[index as usize].order != order {
            self.reorient(code, rule, index, order)?;
        }
        self.catch_up(code, rule, index)?;
        loop {
            if !self.network.rules[index as usize].unranked.is_empty() {
                self.rerank(code, rule, index)?;
            }
            let state = &mut self.network.rules[index as usize];
            let front = state.queue.front();
            if state
                .cursors
                .peek()
                .is_some_and(|next| front.is_none_or(|front| state.queue.key(front) > &next.after[..]))
                && let Some(cursor) = state.cursors.pop()
            {
                self.advance(code, rule, index, cursor)?;
                continue;
            }
            let Some(front) = front else { return Ok(None) };
            if self.is_current(rule, index, front)
                && (self.journal.ledger.is_empty() || !self.has_fired(code, index, front))
            {
                return Ok(Some(front));
            }
            self.network.rules[index as usize].queue.pop(front);
            self.discard(index, front);
        }
    }

    fn start_afresh(&mut self, rule: &Rule, index: u32) {
        self.network.is_open = true;
        if rule.is_volatile() {
            self.network.rules[index as usize].queue.drain().into_iter().for_each(|record| self.discard(index, record));
        }
        let (state, now) = (&mut self.network.rules[index as usize], self.board.clock);
        state.queue.clear();
        state.unranked.clear();
        state.seeds.clear();
        state.cursors.clear();
        state.cursors.push(Cursor {
            seed: None,
            window: Window { seed: 0, before: now, until: now },
            after: Words::new(),
            batch: 1,
        });
        (state.is_fresh, state.horizon) = (false, now);
    }

    /// Brings the rule's cells up to date, and turns its seeds into searches.
    #[inline]
    fn catch_up(&mut self, code: &Code, rule: &Rule, index: u32) -> Fallible<()> {
        if rule.has_cells {
            self.refresh_cells(code, index)?;
        }
        let state = &mut self.network.rules[index as usize];
        if state.seeds.is_empty() {
            return Ok(());
        }
        let (before, until) = (std::mem::replace(&mut state.horizon, self.board.clock), self.board.clock);
        let mut outcome = Ok(());
        for at in 0..state.seeds.len() {
            let seed = self.network.rules[index as usize].seeds[at];
            let cursor = Cursor {
                seed: Some(seed),
                window: Window { seed: seed.item, before, until },
                after: Words::new(),
                batch: 2,
            };
            match outcome {
                Ok(()) => outcome = self.advance(code, rule, index, cursor),
                Err(_) => self.network.rules[index as usize].cursors.push(cursor),
            }
        }
        let state = &mut self.network.rules[index as usize];
        state.seeds.clear();
        state.tidy_seeds_at = 0;
        if state.queue.len() + state.cursors.len() > state.tidy_queue_at + LEAST_BACKLOG {
            self.tidy(rule, index);
        }
        outcome
    }

    /// Drops void matches and cursors, of which a rule that keeps losing to others would gather ever more.
    #[cold]
    fn tidy(&mut self, rule: &Rule, index: u32) {
        if !self.network.rules[index as usize].unranked.iter().any(|&(_, is_queued)| is_queued) {
            for record in self.network.rules[index as usize].queue.drain() {
                match self.is_current(rule, index, record) {
                    true => self.network.rules[index as usize].queue.push(record),
                    false => self.discard(index, record),
                }
            }
        }
        let mut cursors = std::mem::take(&mut self.network.rules[index as usize].cursors);
        cursors.retain(|cursor| cursor.seed.is_none_or(|seed| self.is_live(rule, &seed)));
        let state = &mut self.network.rules[index as usize];
        (state.tidy_queue_at, state.cursors) = (4 * (state.queue.len() + cursors.len()), cursors);
    }

    /// Queues a cursor's next batch. After an error the cursor is kept as it was.
    #[inline]
    fn advance(&mut self, code: &Code, rule: &Rule, index: u32, mut cursor: Cursor) -> Fallible<()> {
        if cursor.seed.is_some_and(|seed| !self.is_live(rule, &seed)) {
            return Ok(());
        }
        let mut search = Search::new(&rule.query, Sink::Gather(&rule.saved));
        search.newest_first = self.network.rules[index as usize].order.newest_first;
        (search.rule, search.window) = (Some(index), cursor.window);
        search.wanted = match () {
            _ if rule.is_volatile() => usize::MAX,
            _ if rule.query.plans().strict => 1,
            _ => cursor.batch,
        };
        std::mem::swap(&mut search.after, &mut cursor.after);
        let node = match cursor.seed {
            None => rule.query.root(&code.symbols),
            Some(Seed { item, element, .. }) => {
                self.bind(rule.query.generator(item), element, search.newest_first);
                rule.query.seeded(&code.symbols, item)
            }
        };
        let outcome = self
            .check_seed(code, &search, cursor.seed)
            .and_then(|is_sound| if is_sound { self.gather(code, &mut search, node).map(Some) } else { Ok(None) });
        let state = &mut self.network.rules[index as usize];
        let matches = match outcome {
            Ok(Some(matches)) => matches,
            Ok(None) => return Ok(()),
            Err(fault) => {
                state.cursors.push(Cursor { after: search.after, ..cursor });
                return Err(fault);
            }
        };
        for at in 0..matches.count {
            let record = state.queue.add(matches.whole(at), self.board.clock);
            if rule.is_volatile() { state.unranked.push((record, false)) } else { state.queue.push(record) }
        }
        if matches.is_cut_short {
            let (after, batch) = (matches.order(matches.count - 1).into(), (4 * cursor.batch).min(LARGEST_BATCH));
            state.cursors.push(Cursor { after, batch, ..cursor });
        }
        self.recycle(matches.words);
        Ok(())
    }

    /// A cell that has run into an error has a row only to bring it here. It counts if anything leads to the cell.
    #[inline]
    fn check_seed(&mut self, code: &Code, search: &Search, seed: Option<Seed>) -> Fallible<bool> {
        let cells = &self.network.cells;
        let row =
            seed.filter(|seed| cells.faults > 0 && matches!(search.query.generator(seed.item).source, Source::Cell(_)));
        let Some(cell) = row.map(|seed| cells.rows[seed.element.bits() as usize].cell) else { return Ok(true) };
        match cells.cells[cell as usize].fault.clone() {
            Some(fault) if !self.is_forgiving && self.is_demanded(code, cell)? => Err(fault),
            fault => Ok(fault.is_none()),
        }
    }

    #[inline]
    fn discard(&mut self, index: u32, record: u32) {
        let queue = &mut self.network.rules[index as usize].queue;
        self.network.watchers.unwatch(&mut queue.swap_watch(record, Watch::default()));
        queue.release(record);
    }

    /// Something that a queued match's key depends on has changed.
    pub(super) fn unrank(&mut self, index: u32, record: u32) {
        let state = &mut self.network.rules[index as usize];
        let mut watch = state.queue.swap_watch(record, Watch::default());
        if watch != Watch::default() {
            self.network.watchers.unwatch(&mut watch);
            state.unranked.push((record, true));
        }
    }

    fn rerank(&mut self, code: &Code, rule: &Rule, index: u32) -> Fallible<()> {
        // From the back, so that after an error the rest are still listed; and turned round, to queue them in order.
        self.network.rules[index as usize].unranked.reverse();
        while let Some(&(mut record, is_queued)) = self.network.rules[index as usize].unranked.last() {
            if self.is_current(rule, index, record) {
                let start = self.network.watchers.reads.len();
                let key = self
                    .key_of(code, rule, index, record)
                    .inspect_err(|_| self.network.watchers.reads.truncate(start))?;
                let queue = &mut self.network.rules[index as usize].queue;
                if !is_queued || queue.key(record) != &key[..] {
                    record = if is_queued { queue.replace(record) } else { record };
                    queue.key_mut(record).copy_from_slice(&key);
                    queue.push(record);
                }
                queue.swap_watch(
                    record,
                    self.network.watchers.watch(Watcher::Rank(index, record), start, Watch::default()),
                );
            } else if !is_queued {
                self.discard(index, record);
            }
            self.network.rules[index as usize].unranked.pop();
        }
        let state = &self.network.rules[index as usize];
        if state.queue.len() > state.tidy_queue_at + LEAST_BACKLOG {
            self.tidy(rule, index);
        }
        Ok(())
    }

    /// Works out a match's score and the order of its rows, and logs what they depend on.
    fn key_of(&mut self, code: &Code, rule: &Rule, index: u32, record: u32) -> Fallible<Words> {
        self.load(rule, index, record);
        let state = &self.network.rules[index as usize];
        let (mut key, by_score) = (Words::from_slice(state.queue.key(record)), state.order.by_score);
        for generator in rule.stamped.iter().filter(|_| rule.has_row_order).map(|&(item, _)| rule.query.generator(item))
        {
            if let (Source::Cell(_), Some((place, _))) = (&generator.source, generator.order) {
                let row = self.reg(generator.element).bits() as u32;
                key[rule.score_words() + place..][..ROW_ORDER]
                    .copy_from_slice(&self.network.cells.rows[row as usize].order);
                self.network.watchers.reads.push(super::Read::new(Subject::row(row), EXISTENCE));
            }
        }
        if let Score::Computed(score) = &rule.score {
            let score = if by_score { self.tracked(|this| this.eval(code, score)) } else { Ok(Word::ZERO) };
            let heap = &self.board.heap;
            let number = |score| {
                heap.number(score)
                    .ok_or_else(|| Fault::new(format!("a score must be a number, not {}", heap.describe(score))))
            };
            key[..2]
                .copy_from_slice(&rank(score.and_then(number).map_err(|fault| fault.at(rule.span))?).map(Word::raw));
        }
        Ok(key)
    }

    /// Evaluates something as a condition, logging what it reads.
    #[inline]
    pub(super) fn tracked<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.tracking, true);
        self.searching += 1;
        let result = run(self);
        self.searching -= 1;
        self.tracking = outer;
        result
    }

    /// Puts the matches in another order, for a ruleset that wants one. No search can be resumed across that.
    #[cold]
    fn reorient(&mut self, code: &Code, rule: &Rule, index: u32, order: Order) -> Fallible<()> {
        let turns_round = order.newest_first != self.network.rules[index as usize].order.newest_first;
        if turns_round {
            self.catch_up(code, rule, index)?;
            let mut unstarted = Vec::new();
            let mut outcome = Ok(());
            while let Some(cursor) = self.network.rules[index as usize].cursors.pop() {
                match cursor.after.is_empty() {
                    true => unstarted.push(cursor),
                    false => outcome = self.advance(code, rule, index, Cursor { batch: usize::MAX / 4, ..cursor }),
                }
                if outcome.is_err() {
                    break;
                }
            }
            self.network.rules[index as usize].cursors.extend(unstarted);
            outcome?;
            self.unsettle_ordered_cells(code, index);
        }
        let state = &mut self.network.rules[index as usize];
        state.order = order;
        let unqueued = state.unranked.drain(..).filter(|(_, is_queued)| !is_queued).map(|(record, _)| record);
        for record in unqueued.chain(state.queue.drain()).collect::<Vec<_>>() {
            for generator in rule.stamped.iter().filter(|_| turns_round).map(|&(item, _)| rule.query.generator(item)) {
                if let (Source::Stored(..), Some((place, _))) = (&generator.source, generator.order) {
                    let age = &mut state.queue.key_mut(record)[rule.score_words() + place];
                    *age = Word::raw(-age.bits());
                }
            }
            self.network.watchers.unwatch(&mut state.queue.swap_watch(record, Watch::default()));
            if rule.is_volatile() { state.unranked.push((record, false)) } else { state.queue.push(record) }
        }
        Ok(())
    }

    /// Puts a queued match's registers in the present frame.
    #[inline]
    fn load(&mut self, rule: &Rule, index: u32, record: u32) {
        let (saved, frame) = (self.network.rules[index as usize].queue.saved(record), &mut self.stack[self.base..]);
        rule.saved.iter().zip(saved).for_each(|(&reg, &value)| frame[reg as usize] = value);
    }

    /// Takes the match that [`Session::best`] found out of the queue and into the present frame, as fired.
    #[inline]
    pub(crate) fn take_best(&mut self, code: &Code, index: u32) {
        let (rule, queue) = (&code.rules[index as usize], &mut self.network.rules[index as usize].queue);
        let Some(front) = queue.front() else { return };
        queue.pop(front);
        self.load(rule, index, front);
        self.discard(index, front);
        if rule.has_cells {
            self.pin(rule);
        }
        if self.journal.is_on() {
            self.enter_fired(code, index);
        }
    }

    /// Shows a rule's first matches, each in a frame of its own, and leaves them waiting.
    pub(crate) fn peek(
        &mut self,
        code: &Code,
        index: u32,
        order: Order,
        most: usize,
        mut show: impl FnMut(&Self, Rank),
    ) -> Fallible<()> {
        let (rule, mut shown) = (&code.rules[index as usize], Vec::new());
        self.flush(code);
        let outcome = loop {
            let score = match if shown.len() < most { self.best(code, index, order) } else { Ok(None) } {
                Ok(Some(score)) => score,
                Err(fault) if !matches!(fault.cause(), crate::error::Cause::Unanswered(_)) => break Err(fault),
                _ => break Ok(()),
            };
            let queue = &mut self.network.rules[index as usize].queue;
            let Some(front) = queue.front() else { break Ok(()) };
            queue.pop(front);
            shown.push(front);
            self.in_frame(rule.size, |this| {
                this.load(rule, index, front);
                show(this, score);
            });
        };
        for record in shown {
            self.network.rules[index as usize].queue.push(record);
            self.wake(code, index);
        }
        outcome
    }

    /// Whether the ledger has the match as fired already.
    #[cold]
    fn has_fired(&mut self, code: &Code, index: u32, record: u32) -> bool {
        let rule = &code.rules[index as usize];
        self.load(rule, index, record);
        self.is_in_ledger(code, index)
    }

    /// The things that the match in the present frame is about.
    pub(crate) fn things(&mut self, rule: &Rule) -> Words {
        for &(item, _) in &rule.stamped {
            let generator = rule.query.generator(item);
            if generator.width > 0 {
                self.bind(generator, self.reg(generator.element), false);
            }
        }
        rule.things.iter().map(|&reg| self.reg(reg)).collect()
    }
}
