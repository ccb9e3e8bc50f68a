//! Long loops, which change their method when it proves wasteful.
//!
//! A loop starts on the next generator in reading order, which yields matches in firing order and can stop early.
//! Only once it has wasted more work than another generator has candidates does it hand the rest over to that one.

use smallvec::SmallVec;

use super::element::place_of;
use super::join::{BATCH, DEEP, PATIENCE, RANKED, Visit};
use super::probe::Lookup;
use super::search::{Flow, Search};
use crate::Session;
use crate::board::{Band, Entry, Group, Word};
use crate::compile::Code;
use crate::compile::form::{Generator, Source};
use crate::compile::plan::{Choice, Node};
use crate::error::Fallible;

/// The entries that an ordered loop may pass over before it asks the tree for help.
const SCAN: usize = 24;

/// A long loop, and its account of itself.
pub(super) struct Loop<'c> {
    node: &'c Node,
    visit: Visit<'c>,
    /// At most how many candidates it has.
    size: usize,
    last: Option<u32>,
    visited: usize,
    /// How many candidates led to a match, and how many failed before any further loop.
    fruitful: u64,
    pub(super) barren: usize,
    wasted: u64,
    reconsider_at: u64,
}

impl<'c> Loop<'c> {
    #[inline(always)]
    pub(super) fn new(
        code: &Code,
        search: &mut Search<'c>,
        node: &'c Node,
        choice: &'c Choice,
        is_exact: bool,
        size: usize,
        reads: usize,
    ) -> Self {
        let visit = Visit::new(code, search, node, choice, is_exact, reads);
        let may_switch = node.is_first(choice) && node.choices.len() > 1 && search.suspended.is_none();
        let reconsider_at = match may_switch {
            true if node.is_clumsy => 0,
            true => PATIENCE,
            false => u64::MAX,
        };
        search.may_hold = false;
        Self { node, visit, size, last: None, visited: 0, fruitful: 0, barren: 0, wasted: 0, reconsider_at }
    }
}

impl Session {
    /// A loop that may resume, hand over to another generator, or go by rank.
    #[inline(never)]
    pub(super) fn long_loop<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        node: &'c Node,
        choice: &'c Choice,
        lookup: &Lookup,
        reads: usize,
    ) -> Fallible<Flow> {
        let size = self.board.indexes[lookup.index].size(lookup.group);
        let progress = &mut Loop::new(code, search, node, choice, lookup.is_exact, size, reads);
        let bucket = match lookup.group {
            Group::Bucket(bucket) => bucket,
            Group::Lone(member) => {
                let flow = super::stack::with_room(|| self.candidates(code, search, progress, &[member]))?;
                return Ok(flow.unwrap_or(Flow::Go));
            }
            Group::Empty => return Ok(Flow::Go),
        };
        // Out of turn, the loops before this one in the order have not been bound.
        let from = self.resumed_age(search, &choice.generator).filter(|_| node.is_first(choice));
        if from.is_some() {
            self.board.indexes[lookup.index].upkeep.refund();
        }
        if choice.generator.item >= DEEP {
            return super::stack::with_room(|| self.walk_bucket(code, search, progress, lookup, bucket as usize, from));
        }
        self.walk_bucket(code, search, progress, lookup, bucket as usize, from)
    }

    #[inline(never)]
    fn walk_bucket<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        progress: &mut Loop<'c>,
        lookup: &Lookup,
        bucket: usize,
        from: Option<u64>,
    ) -> Fallible<Flow> {
        let (Lookup { index, band, .. }, is_ranked) = (*lookup, lookup.band != Band::ALL && progress.size > RANKED);
        self.board.indexes[index].open(bucket);
        let (entries, domain) = (&self.board.indexes[index].buckets[bucket], self.board.indexes[index].shape.domain);
        let (has_tree, mut walk) = (is_ranked && entries.tree().is_some(), entries.walk(search.newest_first, from));
        let (mut members, mut batch) = ([0; BATCH], search.first_batch());
        let (mut passed, mut leapt, mut count_at) = (0, 0, 0);
        let mut flow = None;
        while flow.is_none() && (!has_tree || search.is_ordered()) {
            let entries = &mut self.board.indexes[index].buckets[bucket];
            let (count, skipped) =
                entries.take(&mut walk, band, &mut members[..batch], if has_tree { SCAN } else { usize::MAX });
            passed += skipped;
            if count > 0 || walk.len() == 0 {
                batch = BATCH.min(2 * batch);
                self.board.warm(domain, &members[..count]);
                flow = self
                    .candidates(code, search, progress, &members[..count])?
                    .or((walk.len() == 0).then_some(Flow::Go));
                continue;
            }
            // Sorting all that the band holds is quicker once that is less than the walk has cost.
            if passed >= count_at {
                count_at = 4 * passed;
                if entries.tree().is_some_and(|tree| tree.ranked(band, None).nth(passed / 4).is_none()) {
                    break;
                }
            }
            let (steps, distance) = entries.leap(&mut walk, band, 4 * passed);
            (passed, leapt) = (passed + steps, leapt + distance);
        }
        self.work += passed as u64 / 8;
        if is_ranked {
            let saved = if flow.is_none() { progress.size } else { passed + leapt + PATIENCE as usize };
            self.board.indexes[index].buckets[bucket].earn(saved);
        }
        flow.map_or_else(|| self.walk_by_rank(code, search, progress, lookup, bucket), Ok)
    }

    /// Nearest the bound first: as a witness, that one is the least likely to go before the thing that it blocks.
    fn walk_by_rank<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        progress: &mut Loop<'c>,
        lookup: &Lookup,
        bucket: usize,
    ) -> Fallible<Flow> {
        let (mut after, mut most) = (None, if search.is_ordered() { usize::MAX } else { 1 });
        loop {
            let Some(tree) = self.board.indexes[lookup.index].buckets[bucket].tree() else {
                unreachable!("only a change drops a tree")
            };
            let mut entries: SmallVec<[Entry; 8]> = tree.ranked(lookup.band, after).take(most).collect();
            let is_last = entries.len() < most;
            (after, most) = (entries.last().copied(), most.saturating_mul(8));
            if search.is_ordered() {
                let place = |entry: &Entry| place_of(entry.age, search.newest_first);
                let floor = self.floor(search, progress);
                entries.retain(|entry| Some(place(entry)) > floor);
                entries.sort_unstable_by_key(place);
            } else if !progress.node.is_clumsy {
                progress.reconsider_at = u64::MAX;
            }
            let members: SmallVec<[u32; 8]> = entries.iter().map(|entry| entry.member).collect();
            if let Some(flow) = self.candidates(code, search, progress, &members)? {
                return Ok(flow);
            }
            // Candidates that come out of order leave no floor to hand the rest over at. Their first batch is of one.
            if !search.is_ordered() {
                progress.reconsider_at = u64::MAX;
            }
            if is_last {
                return Ok(Flow::Go);
            }
        }
    }

    /// Where a loop may start, if all loops around it are still where the earlier search ended.
    #[inline(always)]
    pub(super) fn resumes_at(&self, search: &Search, generator: &Generator) -> Option<Word> {
        let place = generator.order.filter(|_| !search.after.is_empty() && search.shuffling == 0)?.0 as usize;
        let outer = search.query.order[..place].iter().map(|&reg| self.reg(reg));
        outer.eq(search.after[..place].iter().copied()).then(|| search.after[place])
    }

    /// The same for a stored generator.
    #[inline(always)]
    pub(super) fn resumed_age(&self, search: &Search, generator: &Generator) -> Option<u64> {
        self.resumes_at(search, generator).map(|place| place.bits().unsigned_abs())
    }

    /// Tries candidates in turn. Returns a flow if the loop is over.
    #[inline(never)]
    pub(super) fn candidates<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        progress: &mut Loop<'c>,
        members: &[u32],
    ) -> Fallible<Option<Flow>> {
        for &member in members {
            if progress.wasted >= progress.reconsider_at
                && progress.size > progress.visited + 2
                && !search.has_enough()
                && let Some(flow) = self.reconsider(code, search, progress)?
            {
                return Ok(Some(flow));
            }
            let (work, found) = (self.work, search.found);
            match self.visit(code, search, &progress.visit, member)? {
                Flow::Go => {}
                stop => return Ok(Some(stop)),
            }
            (progress.visited, progress.last) = (progress.visited + 1, Some(member));
            if search.found == found {
                progress.wasted += self.work - work;
                progress.barren += usize::from(self.work == work + 1);
            } else {
                progress.fruitful += 1;
            }
        }
        Ok(None)
    }

    /// The place in the order of a loop's last candidate.
    fn floor(&self, search: &Search, progress: &Loop) -> Option<Word> {
        let Source::Stored(domain, _) = progress.visit.generator.source else { return None };
        Some(place_of(self.board.store().age(domain, progress.last?), search.newest_first))
    }

    /// Finishes a loop through the generator with the fewest candidates, if that is worth the loss of order.
    #[inline(never)]
    fn reconsider<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        progress: &mut Loop<'c>,
    ) -> Fallible<Option<Flow>> {
        let (node, remaining) = (progress.node, progress.size - progress.visited);
        let mut best: Option<(&Choice, Lookup, usize)> = None;
        for choice in &node.choices[1..] {
            let Some(probe) = &choice.probe else { continue };
            if !self.board.is_worth_having(
                probe.number,
                probe.shape.domain,
                progress.wasted.max(remaining as u64 * u64::from(node.is_clumsy)),
            ) {
                continue;
            }
            let index = self.board.index(probe.number, &probe.shape);
            let Some(lookup) = self.look_up(code, probe, index)? else { continue };
            let size = self.board.indexes[lookup.index].size(lookup.group);
            if best.is_none_or(|best| size < best.2) && (size <= 1 || !choice.delays_tests) {
                best = Some((choice, lookup, size));
                if size <= 1 {
                    break;
                }
            }
        }
        let size = best.map_or(u64::MAX, |best| best.2 as u64);
        let is_due =
            node.is_clumsy && progress.visited == 0 || progress.wasted >= size.saturating_add(2 * progress.fruitful);
        let Some((choice, lookup, _)) = best.filter(|_| is_due && size < remaining as u64 / 2) else {
            progress.reconsider_at = (4 * progress.wasted).max(PATIENCE);
            return Ok(None);
        };

        let (floors, reads) = (self.floors.len(), self.network.watchers.reads.len());
        self.floors.extend(self.floor(search, progress).map(|last| (node.choices[0].generator.item, last)));
        search.floors += (self.floors.len() - floors) as u32;
        if self.tracking {
            self.read_bucket(search, &choice.generator, lookup.index, lookup.key);
        }
        // What the key read is dropped with the failed candidates, so a witness must read it again in its tests.
        let lookup = Lookup { is_exact: lookup.is_exact && !self.tracking, ..lookup };
        let shuffles = u32::from(size > 1);
        search.shuffling += shuffles;
        search.shuffled |= shuffles > 0;
        let flow = self.long_loop(code, search, node, choice, &lookup, reads);
        search.shuffling -= shuffles;
        search.floors -= (self.floors.len() - floors) as u32;
        self.floors.truncate(floors);
        if matches!(flow, Ok(Flow::Witness)) {
            self.network.watchers.reads.drain(progress.visit.reads..reads);
        }
        flow.map(Some)
    }
}

#[cfg(test)]
mod tests {
    use crate::Program;

    /// The candidates that a rule tries, after so many values of `K` that lead to nothing.
    fn work(fruitless: usize) -> u64 {
        let text = format!(
            "data numbers for D from 0 to 9 do remember that digit(D) end for
              and for K from 1 to {fruitless} do remember that extra(100 + K) end for .
            rule r if extra(K) and digit(A) and 2 * A * K mod 2 = 1 and digit(B) and digit(C) and digit(D) and
              (A * B * C * D * K) mod 7 = 1
            then echo(K) ."
        );
        let mut session = Program::compile(&text).unwrap().session().unwrap();
        assert_eq!(session.run(None).unwrap().firings, 0);
        session.work
    }

    #[test]
    fn a_fruitless_loop_is_not_put_behind_loops_that_its_tests_would_have_spared() {
        assert!(work(100) <= 100 * 11, "{} candidates", work(100));
    }
}
