//! The loops of a search over stored elements.

use super::failure::Ending;
use super::probe::Lookup;
use super::search::{Flow, Fork, Scope, Search, Sink};
use crate::Session;
use crate::board::{Group, Word};
use crate::compile::Code;
use crate::compile::form::Generator;
use crate::compile::plan::{Choice, Node, Probe, Step};
use crate::error::Fallible;

/// The candidates that a loop may waste before it looks at the alternatives.
pub const PATIENCE: u64 = 4;
/// The most candidates that are listed, and brought into the cache, together.
pub const BATCH: usize = 16;
/// The most entries that are scanned whatever their ranks.
pub const RANKED: usize = 32;
/// From this item on, a search looks whether the native stack has room.
pub const DEEP: u32 = 64;

/// What is the same for each candidate of a loop.
pub struct Visit<'c> {
    pub generator: &'c Generator,
    /// That of member 0.
    first_element: Word,
    /// The latest stamp that the search admits.
    latest: u64,
    next: &'c Node,
    steps: &'c [Step],
    /// Where the loop's reads begin.
    pub reads: usize,
}

impl<'c> Visit<'c> {
    #[inline(always)]
    pub fn new(code: &Code, search: &Search, node: &'c Node, choice: &'c Choice, is_exact: bool, reads: usize) -> Self {
        let (generator, next) = (&choice.generator, node.after(choice, search.query, &code.symbols));
        let first_element = choice.probe.as_ref().map_or(Word::ZERO, |probe| probe.shape.domain.element(0));
        let (latest, steps) = (search.window.latest(generator.item), next.steps_after(is_exact));
        Self { generator, first_element, latest, next, steps, reads }
    }
}

impl Session {
    /// Takes the steps, and the joins with a single candidate, which leave nothing to come back to. None if one fails.
    #[inline(always)]
    pub(crate) fn follow<'c>(
        &mut self,
        code: &'c Code,
        scope: &Scope<'c>,
        mut node: &'c Node,
        mut steps: &'c [Step],
    ) -> Option<Fork<'c>> {
        loop {
            for step in steps {
                match self.passes(code, scope, step) {
                    Ok(Ending::Success) => {}
                    Ok(Ending::Failure) => return None,
                    Err(fault) => return Some(Fork::Fault(node, step.item, fault)),
                }
            }
            let Some(choice) = node.choices.first() else { return Some(Fork::Match) };
            let Some(probe) = choice.probe.as_ref().filter(|_| !self.tracking) else { return Some(Fork::Choice(node)) };
            let (member, is_exact) = match self.board.sole_member(probe.shape.domain) {
                Some(sole) => (sole, false),
                None => {
                    let ready = if probe.filtered.is_none() { self.board.ready_index(probe.number) } else { None };
                    let Some(index) = ready else { return Some(Fork::Choice(node)) };
                    match self.look_up(code, probe, index) {
                        Ok(Some(Lookup { group: Group::Empty, .. })) => return None,
                        Ok(Some(Lookup { group: Group::Lone(member), is_exact, .. })) => (member, is_exact),
                        Ok(Some(lookup)) => return Some(Fork::Bucket(node, lookup)),
                        Ok(None) => return Some(Fork::Choice(node)),
                        Err(fault) => return Some(Fork::Fault(node, choice.generator.item, fault)),
                    }
                }
            };
            self.work += 1;
            if !self.admit(scope, &choice.generator, probe.shape.domain.element(member)) {
                return None;
            }
            node = node.after(choice, scope.query, &code.symbols);
            steps = node.steps_after(is_exact);
        }
    }

    #[inline(always)]
    pub(super) fn choose<'c>(&mut self, code: &'c Code, search: &mut Search<'c>, node: &'c Node) -> Fallible<Flow> {
        match &node.choices[0].probe {
            None => self.computed(code, search, node),
            Some(probe @ Probe { filtered: Some(filtered), .. }) => {
                self.probe_either(code, search, node, probe, filtered)
            }
            Some(probe) => self.probe(code, search, node, probe),
        }
    }

    /// Goes by the filtered index once searches have wasted far more for want of it than it costs.
    #[inline(never)]
    fn probe_either<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        node: &'c Node,
        plain: &Probe,
        filtered: &Probe,
    ) -> Fallible<Flow> {
        if self.board.ready_index(filtered.number).is_some() {
            return self.probe(code, search, node, filtered);
        }
        let (work, found) = (self.work, search.found);
        let flow = self.probe(code, search, node, plain);
        let wasted = (self.work - work).saturating_sub(PATIENCE * (search.found - found) as u64) / PATIENCE;
        if wasted > 0 && self.board.is_worth_having(filtered.number, filtered.shape.domain, wasted) {
            self.board.index(filtered.number, &filtered.shape);
        }
        flow
    }

    /// Goes through the candidates, whether or not there is an index yet, and logs what that reads.
    #[inline(never)]
    fn probe<'c>(&mut self, code: &'c Code, search: &mut Search<'c>, node: &'c Node, probe: &Probe) -> Fallible<Flow> {
        let choice = &node.choices[0];
        let index = match self.board.ready_index(probe.number) {
            Some(index) => index,
            None if self.may_scan(search, node, probe) => return self.scan(code, search, node, probe),
            None => self.board.index(probe.number, &probe.shape),
        };
        if matches!(search.sink, Sink::Candidates(_)) {
            return self.list_candidates(code, search, choice, index);
        }
        let lookup = self.look_up(code, probe, index)?.unwrap_or_else(|| self.everything(code, probe.shape.domain));
        // What the key read stays, since an exact key is not tested again.
        let reads = self.network.watchers.reads.len();
        if self.tracking {
            self.read_bucket(search, &choice.generator, lookup.index, lookup.key);
        }
        match lookup.group {
            Group::Empty => Ok(Flow::Go),
            Group::Lone(member) if choice.generator.item < DEEP => {
                let visit = Visit::new(code, search, node, choice, lookup.is_exact, reads);
                self.visit(code, search, &visit, member)
            }
            _ => self.short_loop(code, search, node, &lookup, reads),
        }
    }

    /// A loop through a bucket that has nothing to decide.
    #[inline(never)]
    pub(super) fn short_loop<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        node: &'c Node,
        lookup: &Lookup,
        reads: usize,
    ) -> Fallible<Flow> {
        self.check_interrupt()?;
        let (choice, index, mut members) = (&node.choices[0], &self.board.indexes[lookup.index], [0; BATCH]);
        let is_simple = |size: usize| {
            size <= 2
                || (node.choices.len() == 1 || size <= PATIENCE as usize + 2 && !node.is_clumsy)
                    && self.resumes_at(search, &choice.generator).is_none()
        };
        let count = match lookup.group {
            Group::Bucket(bucket) if choice.generator.item < DEEP => Some(&index.buckets[bucket as usize])
                .filter(|bucket| is_simple(bucket.len()))
                .and_then(|bucket| bucket.list(lookup.band, search.newest_first, &mut members)),
            _ => None,
        };
        let Some(members) = count.map(|count| &members[..count]) else {
            return self.long_loop(code, search, node, choice, lookup, reads);
        };
        self.board.warm(index.shape.domain, members);
        let (visit, may_hold) = (Visit::new(code, search, node, choice, lookup.is_exact, reads), search.may_hold);
        let mut members = members.iter();
        while let Some(&member) = members.next() {
            search.may_hold = may_hold && members.len() == 0;
            match self.visit(code, search, &visit, member)? {
                Flow::Go => {}
                stop => return Ok(stop),
            }
        }
        Ok(Flow::Go)
    }

    /// Tries one candidate.
    #[inline(always)]
    pub(super) fn visit<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        visit: &Visit<'c>,
        member: u32,
    ) -> Fallible<Flow> {
        if search.has_enough() {
            return Ok(Flow::Enough);
        }
        self.work += 1;
        let element = Word::raw(visit.first_element.bits() + i64::from(member));
        if !self.bind_as_at(visit.generator, element, search.newest_first, visit.latest) {
            return Ok(Flow::Go);
        }
        let Some(steps) = self.sift(visit.steps) else { return Ok(Flow::Go) };
        let failed = visit.reads..self.network.watchers.reads.len();
        if !self.is_eligible(search, visit.generator, element) {
            return Ok(Flow::Go);
        }
        let flow = match steps.is_empty() && visit.next.choices.is_empty() {
            true => self.accept(search)?,
            false => self.descend_by(code, search, visit.next, steps)?,
        };
        if flow == Flow::Witness && self.tracking {
            self.keep_witness(visit.generator, element, failed);
        }
        Ok(flow)
    }

    /// A witness holds whatever becomes of the other candidates.
    #[inline(never)]
    fn keep_witness(&mut self, generator: &Generator, element: Word, failed: std::ops::Range<usize>) {
        self.network.watchers.reads.drain(failed);
        self.read_element(generator, element);
    }
}
