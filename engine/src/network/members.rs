//! Split cells, in which a change costs what it touches rather than a whole evaluation.
//!
//! A cell that keeps paying for whole evaluations is split on the first generator of each branch. Each candidate of
//! that generator becomes a *member*, which watches what it read and contributes its matches to the cell's tally.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::tally::{Contribution, Tally};
use super::watchers::{Read, Watch, Watcher, Watchers};
use crate::Session;
use crate::board::{Domain, Marker, Word, few};
use crate::compile::Code;
use crate::compile::form::{Body, Branch, Routine, Source};
use crate::error::Fallible;
use crate::run::{Search, Sink};

/// The members that all split cells together may have: so many for each instance and fact, and so many in any case.
const MEMBERS_PER_ROW: usize = 16;
const LEAST_ROOM: usize = 1 << 18;

/// A branch, and a candidate of its first generator. A branch that has none is its own single member.
type MemberId = (u32, u32);

#[derive(Clone, Debug, Default)]
struct Member {
    watch: Watch,
    contributions: SmallVec<[Contribution; 1]>,
}

#[derive(Clone, Debug)]
pub struct Split {
    /// By branch: the generator that it is split on.
    generators: Vec<Option<u32>>,
    /// By branch.
    watches: Vec<Watch>,
    /// Only those that contribute or watch anything.
    members: FxHashMap<MemberId, Member>,
    stale: IndexSet<MemberId, FxBuildHasher>,
    tally: Tally,
    /// How many candidates it had when it was made.
    pub size: usize,
    /// The cell's rows are still those of its last whole evaluation.
    is_new: bool,
}

impl Split {
    pub fn unsettle(&mut self, id: MemberId, watchers: &mut Watchers) {
        if self.stale.insert(id)
            && let Some(member) = self.members.get_mut(&id)
        {
            watchers.unwatch(&mut member.watch);
        }
    }

    pub fn discard(mut self, watchers: &mut Watchers, members: &mut usize) {
        *members -= self.size;
        self.watches.iter_mut().for_each(|watch| watchers.unwatch(watch));
        self.members.values_mut().for_each(|member| watchers.unwatch(&mut member.watch));
    }

    pub fn mark(&self, marker: &mut Marker) {
        self.members.values().flat_map(|member| &member.contributions).for_each(|it| marker.keep(&it.values));
        self.tally.mark(marker);
    }
}

fn branches(routine: &Routine) -> &[Branch] {
    match &routine.body {
        Body::Answers { branches, tabled: false, .. } => branches,
        Body::Fold(_, branch) => std::slice::from_ref(branch),
        _ => &[],
    }
}

impl Session {
    /// Splits a cell if its refreshes have cost more than that will.
    #[cold]
    pub(super) fn split(&mut self, code: &Code, id: u32) {
        let cell = &self.network.cells.cells[id as usize];
        let (site, inputs, work) = (cell.site(code), few::<4>(cell.inputs()), cell.work);
        let (routine, start) = (code.routine(&site.call), self.network.watchers.reads.len());
        let (mut found, mut stale) = (Vec::new(), IndexSet::default());
        let outcome = self.in_routine(routine, &inputs, |this| -> Fallible<()> {
            for (index, branch) in (0..).zip(branches(routine)) {
                let mut search = Search::new(&branch.query, Sink::Candidates(None));
                this.tracked(|this| this.search(code, &mut search, branch.query.root(&code.symbols)))?;
                let candidates = if let Sink::Candidates(candidates) = search.sink { candidates } else { None };
                found.push(candidates);
                let members = search.out.iter().map(|member| member.bits() as u32).take(work as usize + 1);
                stale.extend(members.chain(candidates.is_none().then_some(0)).map(|member| (index, member)));
            }
            Ok(())
        });

        // Many cells over the same candidates, as in "no other is smaller", would take memory by the square.
        let size = stale.len();
        let rows = self.board.objects.count() + self.board.facts.iter().map(|facts| facts.len()).sum::<usize>();
        let has_room = self.network.cells.members + size <= MEMBERS_PER_ROW * rows + LEAST_ROOM;
        let (cell, watchers) = (&mut self.network.cells.cells[id as usize], &mut self.network.watchers);
        if outcome.is_err() || !has_room || size > work as usize || found.iter().all(Option::is_none) {
            watchers.reads.truncate(start);
            cell.rare().split_at = 2 * work;
            return;
        }
        (cell.work, cell.watch) = (0, watchers.watch(Watcher::Cell(id), start, cell.watch));
        let mut watches = Vec::new();
        for (branch, (_, subject, mask)) in (0..).zip(&found).filter_map(|(branch, found)| Some((branch, (*found)?))) {
            watchers.reads.push(Read::new(subject, mask));
            watches.push(watchers.watch(Watcher::Candidates(id, branch), start, Watch::default()));
        }
        let generators = found.iter().map(|found| found.map(|found| found.0)).collect();
        let tally = Tally::new(site, routine);
        cell.rare().split = Some(Box::new(Split {
            generators,
            watches,
            members: FxHashMap::default(),
            stale,
            tally,
            size,
            is_new: true,
        }));
        self.network.cells.members += size;
    }

    /// Returns false, with the split undone, if an error has to be left to a whole evaluation.
    pub(super) fn refresh_members(&mut self, code: &Code, id: u32) -> Fallible<bool> {
        let cell = &mut self.network.cells.cells[id as usize];
        let Some(mut split) = cell.take_split() else { return Ok(false) };
        let (site, inputs) = (cell.site(code), few::<4>(cell.inputs()));
        let newest_first =
            self.network.rules[cell.rule as usize].order.newest_first && split.tally.follows_rule_order();
        let routine = code.routine(&site.call);
        let outcome = self.in_routine(routine, &inputs, |this| {
            while let Some(member) = split.stale.pop() {
                this.refresh_member(code, id, &mut split, &branches(routine)[member.0 as usize], member, newest_first)?;
            }
            this.publish_tally(code, id, &mut split.tally, std::mem::take(&mut split.is_new))
        });
        let (cell, watchers) = (&mut self.network.cells.cells[id as usize], &mut self.network.watchers);
        let Err(fault) = outcome else {
            cell.rare().split = Some(split);
            return Ok(true);
        };
        split.discard(watchers, &mut self.network.cells.members);
        watchers.unwatch(&mut cell.watch);
        if fault.is_interruption() { Err(fault) } else { Ok(false) }
    }

    fn refresh_member(
        &mut self,
        code: &Code,
        cell: u32,
        split: &mut Split,
        branch: &Branch,
        id: MemberId,
        newest_first: bool,
    ) -> Fallible<()> {
        let start = self.network.watchers.reads.len();
        let found = self.tracked(|this| this.contributions(code, split, branch, id, newest_first));
        let contributions = found.inspect_err(|_| self.network.watchers.reads.truncate(start))?;
        let watch = self.network.watchers.watch(Watcher::Member(cell, id.0, id.1), start, Watch::default());
        let member = Member { watch, contributions };
        let is_idle = member.watch == Watch::default() && member.contributions.is_empty();
        let kept = split.members.entry(id).or_default();
        let old = std::mem::replace(kept, member);
        old.contributions.iter().try_for_each(|it| split.tally.add(&self.board.heap, it, -1))?;
        kept.contributions.iter().try_for_each(|it| split.tally.add(&self.board.heap, it, 1))?;
        if is_idle {
            split.members.remove(&id);
        }
        Ok(())
    }

    fn contributions(
        &mut self,
        code: &Code,
        split: &Split,
        branch: &Branch,
        id: MemberId,
        newest_first: bool,
    ) -> Fallible<SmallVec<[Contribution; 1]>> {
        let query = &branch.query;
        let mut search =
            Search::new(query, if split.tally.wants_all() { Sink::Gather(&branch.results) } else { Sink::Witness });
        search.newest_first = newest_first;
        let mut lead = Word::ZERO;
        let node = match split.generators[id.0 as usize].map(|item| (item, query.generator(item))) {
            None => query.root(&code.symbols),
            Some((item, generator)) => {
                let Source::Stored(domain, _) = generator.source else { return Ok(SmallVec::new()) };
                let element = if let Domain::Facts(_) = domain { Word::small(id.1.into()) } else { Word::object(id.1) };
                if !self.is_candidate(domain, element) {
                    return Ok(SmallVec::new());
                }
                self.bind(generator, element, newest_first);
                lead = generator.order.map_or(lead, |(_, reg)| self.reg(reg));
                query.seeded(&code.symbols, item)
            }
        };
        self.work += 1;
        let contribution = |place: usize, values: &[Word]| Contribution {
            order: [Word::small(id.0.into()), lead, Word::small(place as i64)],
            values: few(values),
        };
        if !split.tally.wants_all() {
            return Ok(self.finds(code, &mut search, node)?.then(|| contribution(0, &[])).into_iter().collect());
        }
        let matches = self.gather(code, &mut search, node)?;
        let mut contributions = SmallVec::new();
        (0..matches.count).for_each(|place| contributions.push(contribution(place, matches.results(place))));
        self.recycle(matches.words);
        Ok(contributions)
    }

    /// Subjects are hashes, so the number that came with a change may be of anything.
    fn is_candidate(&self, domain: Domain, element: Word) -> bool {
        let is_beyond = matches!(domain, Domain::Facts(table) if element.bits() as usize >= self.board.facts[table as usize].capacity());
        !is_beyond && self.is_member(domain, element)
    }
}
