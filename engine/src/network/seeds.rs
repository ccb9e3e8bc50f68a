//! The news that a rule has had, and how it becomes matches.

use std::ops::Range;

use super::agenda::{Front, LEAST_BACKLOG};
use super::cursor::rule_scope;
use crate::Session;
use crate::board::Word;
use crate::compile::form::Source;
use crate::compile::plan::Node;
use crate::compile::{Code, Rule};
use crate::error::Fallible;
use crate::run::{Flow, Fork, Scope, Window};

/// How many seeds are grown together when the rest can wait, which keeps the queue in the cache.
const CROP: usize = 256;

/// An element that has become news to one of a rule's patterns. It is void once the element changes again.
#[derive(Clone, Copy, Debug)]
pub struct Seed {
    /// A place among the rule's stamped generators.
    pub pattern: u32,
    pub element: Word,
    pub stamp: u64,
}

/// The seeds of one rule, oldest first.
#[derive(Clone, Debug, Default)]
pub struct Seeds {
    all: Vec<Seed>,
    /// How many have been grown, which is never all.
    grown: usize,
    /// Not 0 if some is for another pattern than the first.
    patterns: u32,
    /// Elements stamped since then have their seeds here.
    horizon: u64,
}

impl Seeds {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Seed> {
        self.all[self.grown..].iter()
    }

    #[inline(always)]
    pub fn clear(&mut self, now: u64) {
        self.all.clear();
        (self.grown, self.patterns, self.horizon) = (0, 0, now);
    }

    #[inline(always)]
    fn push(&mut self, seed: Seed) {
        self.all.push(seed);
        self.patterns |= seed.pattern;
    }
}

impl Session {
    #[inline(always)]
    pub(super) fn sow(&mut self, code: &Code, rule: u32, seed: Seed) {
        let state = &mut self.network.rules[rule as usize];
        if state.is_fresh {
            return;
        }
        if state.seeds.all.len() == state.seeds.all.capacity() {
            return self.sow_when_full(code, rule, seed.pattern, seed.element, seed.stamp);
        }
        state.seeds.push(seed);
        self.wake(code, rule);
    }

    /// Drops the void seeds, and leaves room for several times as many as are left.
    #[cold]
    #[inline(never)]
    fn sow_when_full(&mut self, code: &Code, rule: u32, pattern: u32, element: Word, stamp: u64) {
        let mut seeds = std::mem::take(&mut self.network.rules[rule as usize].seeds);
        if seeds.all.len() >= LEAST_BACKLOG {
            seeds.all.drain(..std::mem::take(&mut seeds.grown));
            seeds.all.retain(|seed| self.is_live(&code.rules[rule as usize], seed));
            seeds.all.reserve(seeds.all.len());
        }
        seeds.push(Seed { pattern, element, stamp });
        self.network.rules[rule as usize].seeds = seeds;
        self.wake(code, rule);
    }

    #[inline(always)]
    pub(super) fn is_live(&self, rule: &Rule, seed: &Seed) -> bool {
        seed.stamp >= self.board.eroded_at
            || self.is_unchanged(&rule.stamped[seed.pattern as usize], seed.element, seed.stamp)
    }

    /// Grows a rule's seeds, as far as its next match depends on them. Returns that, if nothing has to be queued for it.
    #[inline(always)]
    pub(super) fn heed_seeds(
        &mut self,
        code: &Code,
        rule: &Rule,
        index: u32,
        may_hold: bool,
    ) -> Fallible<Option<Front>> {
        if !self.network.rules[index as usize].is_drained() {
            if !self.can_wait(rule, index) {
                self.grow_seeds(code, rule, index, false)?;
                self.tidy_if_due(rule, index);
            }
            return Ok(None);
        }
        if may_hold
            && !rule.has_cells
            && let Some(front) = self.try_only_seed(code, rule, index)
        {
            return Ok(Some(front));
        }
        Ok((self.grow_seeds(code, rule, index, may_hold)? == Flow::Held).then_some(Front::HELD))
    }

    /// Whether a rule's seeds are all new facts for its outermost loop, whose matches come after any found so far.
    #[inline(always)]
    fn can_wait(&self, rule: &Rule, index: u32) -> bool {
        let state = &self.network.rules[index as usize];
        rule.leads_with_facts && state.seeds.patterns == 0 && !state.order.newest_first
    }

    /// Whether a seed is the only element that the first pattern can have, such as a phase. All new matches are then its.
    #[inline(always)]
    fn renews_all(&self, rule: &Rule, seed: &Seed) -> bool {
        seed.pattern == 0
            && matches!(rule.stamped[0].source, Source::Stored(domain, _) if self.board.sole_member(domain).is_some())
            && self.is_live(rule, seed)
    }

    /// Settles a lone seed of a rule that has one pattern and no other match, if that takes no call.
    #[inline(always)]
    fn try_only_seed(&mut self, code: &Code, rule: &Rule, index: u32) -> Option<Front> {
        let state = &self.network.rules[index as usize];
        let (&[seed], [pattern]) = (&state.seeds.all[..], &*rule.stamped) else { return None };
        let node = rule.plan_from(&code.symbols, pattern);
        let is_bound = self.bind_as_at(pattern, seed.element, false, seed.stamp);
        let front = match if is_bound { self.sift(&node.steps) } else { None } {
            None => Front::NONE,
            Some([]) if node.choices.is_empty() => Front::HELD,
            Some(_) => return None,
        };
        self.network.rules[index as usize].seeds.clear(self.board.clock);
        Some(front)
    }

    /// Turns a rule's seeds into searches, or the first of them if they can wait. After an error, the rest are left as
    /// cursors.
    ///
    /// If `may_hold`, which needs the rule to be drained, and it proves to have just one match, that may be left in the frame.
    #[inline(always)]
    pub(super) fn grow_seeds(&mut self, code: &Code, rule: &Rule, index: u32, may_hold: bool) -> Fallible<Flow> {
        let state = &self.network.rules[index as usize];
        let (first, count) = (state.seeds.grown, state.seeds.all.len());
        let window = Window { seed: 0, before: state.seeds.horizon, until: self.board.clock };
        let mut scope = rule_scope(rule, index, window, state.order.newest_first);
        let last = state.seeds.all[count - 1];
        self.searching += 1;
        let outcome = match count == 1 || self.renews_all(rule, &last) {
            true => {
                self.network.rules[index as usize].seeds.clear(window.until);
                self.grow(code, rule, &mut scope, &last, may_hold)
            }
            false => self.grow_several(code, rule, &mut scope, first..count, may_hold),
        };
        self.searching -= 1;
        outcome
    }

    #[inline(never)]
    fn grow_several<'c>(
        &mut self,
        code: &'c Code,
        rule: &'c Rule,
        scope: &mut Scope<'c>,
        places: Range<usize>,
        may_hold: bool,
    ) -> Fallible<Flow> {
        let (index, mut flow) = (scope.rule.unwrap_or_default(), Flow::Go);
        let end = if self.can_wait(rule, index) { places.end.min(places.start + CROP) } else { places.end };
        for at in places.start..end {
            let state = &self.network.rules[index as usize];
            let (seed, may_hold) = (state.seeds.all[at], may_hold && at + 1 == places.end && state.is_drained());
            let outcome = self.grow(code, rule, scope, &seed, may_hold);
            flow = outcome.inspect_err(|_| self.shelve_seeds(rule, index, at + 1, scope.window))?;
        }
        let seeds = &mut self.network.rules[index as usize].seeds;
        match end == places.end {
            true => seeds.clear(scope.window.until),
            false => (seeds.grown, seeds.horizon) = (end, seeds.all[end - 1].stamp),
        }
        Ok(flow)
    }

    #[inline(never)]
    fn grow<'c>(
        &mut self,
        code: &'c Code,
        rule: &'c Rule,
        scope: &mut Scope<'c>,
        seed: &Seed,
        may_hold: bool,
    ) -> Fallible<Flow> {
        scope.window.seed = rule.stamped[seed.pattern as usize].item;
        let fork = match self.sprout(code, rule, seed, scope.newest_first) {
            Ok(Some(node)) => self.follow(code, scope, node, &node.steps),
            Ok(None) => None,
            Err(fault) => return self.begin(code, (rule, scope), seed, Err(fault), false),
        };
        match fork {
            None => Ok(Flow::Go),
            Some(Fork::Match) if may_hold => Ok(Flow::Held),
            Some(Fork::Match) if !rule.is_volatile => {
                self.queue_match(rule, scope.rule.unwrap_or_default());
                Ok(Flow::Go)
            }
            Some(fork) => self.begin(code, (rule, scope), seed, Ok(fork), may_hold),
        }
    }

    #[inline(always)]
    pub(super) fn queue_match(&mut self, rule: &Rule, index: u32) {
        let queue = &mut self.network.rules[index as usize].queue;
        let record = queue.record(rule, &self.stack[self.base..], self.board.clock);
        queue.push(record);
    }

    #[cold]
    fn shelve_seeds(&mut self, rule: &Rule, index: u32, from: usize, window: Window) {
        let seeds = &mut self.network.rules[index as usize].seeds;
        let rest = seeds.all.split_off(from);
        seeds.clear(window.until);
        for seed in rest {
            let window = Window { seed: rule.stamped[seed.pattern as usize].item, ..window };
            self.put_aside(index, Some(seed), window, &[], rule.seed_batch);
        }
    }

    /// Binds a seed's element, and returns the plan that goes on from there. None if it is void.
    #[inline(always)]
    pub(super) fn sprout<'c>(
        &mut self,
        code: &Code,
        rule: &'c Rule,
        seed: &Seed,
        newest_first: bool,
    ) -> Fallible<Option<&'c Node>> {
        let pattern = &rule.stamped[seed.pattern as usize];
        if let Source::Cell(_) = pattern.source
            && (!self.is_live(rule, seed) || self.network.cells.faults > 0 && !self.is_sound(code, rule, seed)?)
        {
            return Ok(None);
        }
        let is_bound = self.bind_as_at(pattern, seed.element, newest_first, seed.stamp);
        Ok(is_bound.then(|| rule.plan_from(&code.symbols, pattern)))
    }

    /// A cell that has run into an error has a row only to bring it here. It counts if anything leads to the cell.
    #[cold]
    fn is_sound(&mut self, code: &Code, rule: &Rule, seed: &Seed) -> Fallible<bool> {
        let generator = &rule.stamped[seed.pattern as usize];
        let id = self.network.cells.cell_of(seed.element.bits() as usize, generator.order.is_some());
        match self.network.cells.cells[id as usize].fault().cloned() {
            None => Ok(true),
            Some(fault) if !self.is_forgiving && self.is_demanded(code, id)? => {
                Err(self.blame(fault, rule, generator.item))
            }
            Some(_) => Ok(false),
        }
    }
}
