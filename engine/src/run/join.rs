//! The loops of a search, and the choice among them.
//!
//! A loop starts on the next generator in reading order, which yields matches in firing order and can stop early.
//! Only once it has wasted more work than another generator has candidates does it hand the rest over to that one.

use smallvec::SmallVec;

use super::search::{Flow, Search, Sink, place_of};
use super::tabling::Suspension;
use crate::Session;
use crate::board::{Band, Domain, EXISTENCE, Entry, Word, Words, mix};
use crate::compile::Code;
use crate::compile::form::{Call, Generator, Site, SiteKind, Source};
use crate::compile::plan::{Access, Node, Probe, Step};
use crate::error::{Cause, Fallible};
use crate::network::Subject;

/// The candidates that a loop may waste before it looks at the alternatives.
const PATIENCE: u64 = 4;
/// The entries that an ordered loop may pass over before it asks the tree for the rest.
const SCAN: usize = 24;

/// The candidates of a stored generator.
#[derive(Clone, Copy)]
struct Lookup {
    index: usize,
    key: u64,
    bucket: Option<usize>,
    band: Band,
    size: usize,
}

/// A loop's account of itself.
struct Progress {
    /// The place in the order of the last candidate, if candidates come in order.
    last: Option<Word>,
    visited: usize,
    fruitful: u64,
    wasted: u64,
    reconsider_at: u64,
    /// Where the reads of this loop begin.
    reads: usize,
}

impl Session {
    pub(super) fn choose<'c>(&mut self, code: &'c Code, search: &mut Search<'c>, node: &'c Node) -> Fallible<Flow> {
        let step = &node.choices[0];
        if step.item > 64 {
            return stacker::maybe_grow(super::call::RED_ZONE, super::call::SEGMENT, || {
                self.first_choice(code, search, node)
            });
        }
        self.first_choice(code, search, node)
    }

    #[inline(always)]
    fn first_choice<'c>(&mut self, code: &'c Code, search: &mut Search<'c>, node: &'c Node) -> Fallible<Flow> {
        let step = &node.choices[0];
        let Access::Index(probe) = &step.access else { return self.computed(code, search, node) };
        let lookup = self.look_up(code, probe)?;
        if let Sink::Candidates(found) = &mut search.sink {
            let lookup = lookup.ok_or_else(|| crate::error::Fault::new("the candidates have no key"))?;
            *found = Some((
                step.item,
                Subject::bucket(lookup.index, lookup.key),
                self.watch_mask(search.query.generator(step.item), lookup),
            ));
            let bucket = lookup.bucket.map(|bucket| &self.board.indexes[lookup.index].buckets[bucket]);
            search.out.extend(
                bucket.into_iter().flat_map(|bucket| bucket.members()).map(|member| Word::small(member.into())),
            );
            return Ok(Flow::Go);
        }
        let lookup = lookup.unwrap_or_else(|| self.everything(code, probe.shape.domain));
        self.run_loop(code, search, node, step, lookup, true)
    }

    /// None if a key cannot be computed. The test that it comes from will say why, if it is reached.
    #[inline]
    fn look_up(&mut self, code: &Code, probe: &Probe) -> Fallible<Option<Lookup>> {
        let (mut key, mut band) = (0, Band::ALL);
        for expr in &probe.keys {
            match self.eval(code, expr) {
                Ok(Word::UNKNOWN) if probe.shape.domain == Domain::Owners => return Ok(None),
                Ok(value) => key = mix(key, self.board.heap.key(value)),
                Err(fault) => return if fault.is_interruption() { Err(fault) } else { Ok(None) },
            }
        }
        for bound in &probe.bounds {
            if let Ok(value) = self.eval(code, &bound.value) {
                band.narrow(&self.board.heap, value, bound.is_lower, bound.strict);
            }
        }
        let index = self.board.index(probe.number, &probe.shape);
        Ok(Some(self.bucket(index, key, band)))
    }

    #[inline]
    fn bucket(&self, index: usize, key: u64, band: Band) -> Lookup {
        let bucket = self.board.indexes[index].find(key);
        Lookup {
            index,
            key,
            bucket,
            band,
            size: bucket.map_or(0, |bucket| self.board.indexes[index].buckets[bucket].len()),
        }
    }

    #[cold]
    fn everything(&mut self, code: &Code, domain: Domain) -> Lookup {
        let index = self.whole_index(code, domain);
        self.bucket(index, 0, Band::ALL)
    }

    /// The index that has all of a domain in one bucket.
    pub(super) fn whole_index(&mut self, code: &Code, domain: Domain) -> usize {
        let shape = crate::board::IndexShape { domain, keys: SmallVec::new(), ranked: None };
        self.board.index(code.symbols.index_number(&shape), &shape)
    }

    /// The changes in a bucket that matter to a generator. From now on the index reports them.
    fn watch_mask(&mut self, generator: &Generator, lookup: Lookup) -> u64 {
        let Source::Stored(domain, watched) = &generator.source else { return 0 };
        let mask = watched.iter().fold(EXISTENCE, |mask, column| mask | column.bit());
        self.board.indexes[lookup.index].watched |= mask;
        match domain {
            Domain::Facts(table) => self.network.watchers.tables |= 1 << (table % 64),
            _ => self.network.watchers.slots |= mask,
        }
        mask
    }

    #[inline]
    fn run_loop<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        node: &'c Node,
        step: &'c Step,
        lookup: Lookup,
        is_first_choice: bool,
    ) -> Fallible<Flow> {
        let generator = search.query.generator(step.item);
        let reads = self.network.watchers.reads.len();
        if self.tracking {
            let mask = self.watch_mask(generator, lookup);
            self.network
                .watchers
                .reads
                .push(crate::network::Read::new(Subject::bucket(lookup.index, lookup.key), mask));
        }
        let Some(bucket) = lookup.bucket else { return Ok(Flow::Go) };
        let may_switch = is_first_choice && node.choices.len() > 1 && search.suspended.is_none();
        let reconsider_at = match may_switch {
            true if node.is_clumsy => 0,
            true => PATIENCE,
            false => u64::MAX,
        };
        let mut progress = Progress { last: None, visited: 0, fruitful: 0, wasted: 0, reconsider_at, reads };
        let next = node.after(step, search.query, &code.symbols);
        let is_ranked = lookup.band != Band::ALL && lookup.size > 32;

        self.board.indexes[lookup.index].open(bucket);
        let from = self.resumes_at(search, generator).map(|place| place.bits().unsigned_abs());
        let entries = &self.board.indexes[lookup.index].buckets[bucket];
        let has_tree = is_ranked && entries.has_tree();
        let mut walk = entries.walk(search.newest_first, from);
        let mut passed = 0;
        let mut flow = None;
        if !has_tree || search.is_ordered() {
            flow = loop {
                let patience = if has_tree { SCAN + 8 * progress.visited } else { usize::MAX };
                match self.board.indexes[lookup.index].buckets[bucket].next(
                    &mut walk,
                    lookup.band,
                    &mut passed,
                    patience,
                ) {
                    Ok(None) => break Some(Flow::Go),
                    Err(_) => break None,
                    Ok(Some(entry)) => {
                        match self.candidate(code, search, node, step, next, lookup, entry, &mut progress)? {
                            None => progress.last = Some(place_of(entry.age, search.newest_first)),
                            stop => break stop,
                        }
                    }
                }
            };
        }
        self.work += passed as u64 / 8;
        if is_ranked {
            let saved = if flow.is_none() { lookup.size } else { passed + PATIENCE as usize };
            self.board.indexes[lookup.index].buckets[bucket].earn(saved);
        }
        if let Some(flow) = flow {
            return Ok(flow);
        }

        // Nearest the bound first: as a witness, that one is the least likely to go before the thing that it blocks.
        let (mut after, mut most) = (None, if search.is_ordered() { usize::MAX } else { 1 });
        loop {
            let mut entries = SmallVec::<[Entry; 8]>::new();
            self.board.indexes[lookup.index].buckets[bucket].ranked(lookup.band, after, most, &mut entries);
            let is_last = entries.len() < most;
            (after, most) = (entries.last().copied(), most.saturating_mul(8));
            let place = |entry: &Entry, search: &Search| place_of(entry.age, search.newest_first);
            if search.is_ordered() {
                entries.retain(|entry| Some(place(entry, search)) > progress.last);
                entries.sort_unstable_by_key(|entry| place(entry, search));
            } else {
                progress.reconsider_at =
                    progress.reconsider_at.max(if progress.visited == 0 && node.is_clumsy { 0 } else { u64::MAX });
            }
            for entry in entries {
                if let Some(flow) = self.candidate(code, search, node, step, next, lookup, entry, &mut progress)? {
                    return Ok(flow);
                }
                progress.last = Some(place(&entry, search));
                if !search.is_ordered() {
                    progress.reconsider_at = u64::MAX;
                }
            }
            if is_last {
                return Ok(Flow::Go);
            }
        }
    }

    /// Where a loop may start, if all loops around it are still where the earlier search ended.
    #[inline]
    fn resumes_at(&self, search: &Search, generator: &Generator) -> Option<Word> {
        let place = generator.order.filter(|_| !search.after.is_empty() && search.shuffling == 0)?.0;
        let outer = search.query.order[..place].iter().map(|&reg| self.reg(reg));
        outer.eq(search.after[..place].iter().copied()).then(|| search.after[place])
    }

    /// Tries one candidate. Returns a flow if the loop is over.
    #[inline(always)]
    #[expect(clippy::too_many_arguments, reason = "the body of a loop that has two sources of candidates")]
    fn candidate<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        node: &'c Node,
        step: &'c Step,
        next: &'c Node,
        lookup: Lookup,
        entry: Entry,
        progress: &mut Progress,
    ) -> Fallible<Option<Flow>> {
        if search.found >= search.wanted && search.shuffling == 0 {
            return Ok(Some(Flow::Enough));
        }
        if progress.wasted >= progress.reconsider_at
            && lookup.size > progress.visited + 2
            && let Some(flow) = self.reconsider(code, search, node, lookup.size - progress.visited, progress)?
        {
            return Ok(Some(flow));
        }
        let generator = search.query.generator(step.item);
        let element = match generator.source {
            Source::Stored(Domain::Facts(_), _) => Word::small(entry.member.into()),
            _ => Word::object(entry.member),
        };
        let (work, found, reads) = (self.work, search.found, self.network.watchers.reads.len());
        self.toil()?;
        if self.admit(search, step.item, generator, element) {
            match self.descend(code, search, next)? {
                Flow::Go => {}
                Flow::Witness if self.tracking => {
                    self.network.watchers.reads.drain(progress.reads..reads);
                    self.read_element(generator, element);
                    return Ok(Some(Flow::Witness));
                }
                stop => return Ok(Some(stop)),
            }
        }
        progress.visited += 1;
        if search.found == found {
            progress.wasted += self.work - work;
        } else {
            progress.fruitful += 1;
        }
        Ok(None)
    }

    /// Counts a candidate, and now and then looks whether the host wants the search to end.
    #[inline(always)]
    fn toil(&mut self) -> Fallible<()> {
        self.work += 1;
        if self.work & 0xffff == 0 && self.remote.take_interrupt() { Err(Cause::Interrupted.into()) } else { Ok(()) }
    }

    /// Finishes a loop through the generator with the fewest candidates, if that is worth the loss of order.
    #[inline(never)]
    fn reconsider<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        node: &'c Node,
        remaining: usize,
        progress: &mut Progress,
    ) -> Fallible<Option<Flow>> {
        let mut best: Option<(&Step, Lookup)> = None;
        for step in &node.choices[1..] {
            let Access::Index(probe) = &step.access else { continue };
            if !self.board.is_worth_having(
                probe.number,
                probe.shape.domain,
                progress.wasted.max(remaining as u64 * u64::from(node.is_clumsy)),
            ) {
                continue;
            }
            if let Some(lookup) =
                self.look_up(code, probe)?.filter(|lookup| best.is_none_or(|best| lookup.size < best.1.size))
            {
                best = Some((step, lookup));
                if lookup.size <= 1 {
                    break;
                }
            }
        }
        let size = best.map_or(u64::MAX, |(_, lookup)| lookup.size as u64);
        let is_due =
            node.is_clumsy && progress.visited == 0 || progress.wasted >= size.saturating_add(2 * progress.fruitful);
        let Some((step, lookup)) = best.filter(|_| is_due && size < remaining as u64 / 2) else {
            progress.reconsider_at = (4 * progress.wasted).max(PATIENCE);
            return Ok(None);
        };

        let (floors, reads) = (search.floors.len(), self.network.watchers.reads.len());
        search.floors.extend(progress.last.map(|last| (node.choices[0].item, last)));
        let shuffles = u32::from(size > 1);
        search.shuffling += shuffles;
        search.shuffled |= shuffles > 0;
        let flow = self.run_loop(code, search, node, step, lookup, false);
        search.shuffling -= shuffles;
        search.floors.truncate(floors);
        if matches!(flow, Ok(Flow::Witness)) {
            self.network.watchers.reads.drain(progress.reads..reads);
        }
        flow.map(Some)
    }

    /// Loops over a list, a call's answers, or a cell's rows.
    #[inline(never)]
    fn computed<'c>(&mut self, code: &'c Code, search: &mut Search<'c>, node: &'c Node) -> Fallible<Flow> {
        let step = &node.choices[0];
        let (generator, next) = (search.query.generator(step.item), node.after(step, search.query, &code.symbols));
        if matches!(search.sink, Sink::Candidates(_)) {
            return Ok(Flow::Go);
        }
        let (width, first) = match &generator.source {
            Source::Items(_) => (1, generator.element),
            Source::Cell(site) => {
                (generator.width as usize - site.call.inputs.len(), generator.columns + site.call.inputs.len() as u32)
            }
            _ => (generator.width as usize, generator.columns),
        };
        let candidates = match (&generator.source, search.rule) {
            (Source::Items(list), _) => {
                self.eval(code, list).map(|list| self.distinct(self.items(&list))).map(|it| (it.len(), it))
            }
            (Source::Answers(call, recursive), _) => {
                let is_last = next.steps.is_empty() && next.choices.is_empty();
                let wants_one = is_last && (search.wanted == 1 || matches!(search.sink, Sink::Witness));
                self.call_answers(code, search, call, *recursive, wants_one, (first, next))
            }
            (Source::Cell(site), Some(rule)) => match self.demand(code, rule, step.item, site) {
                Ok(cell) => return self.rows(code, search, step.item, next, cell),
                Err(fault) => Err(fault),
            },
            (Source::Cell(site), None) => {
                self.recalled_rows(code, search, generator, site, first..first + width as u32)
            }
            (Source::Stored(..), _) => Ok((0, Vec::new())),
        };
        let (count, words) = match candidates {
            Ok(candidates) => candidates,
            Err(fault) => return self.object(code, search, node, step, fault),
        };
        let start = self.resumes_at(search, generator).map_or(0, |place| place.bits() as usize);
        let mut flow = Flow::Go;
        for place in start..count {
            if search.found >= search.wanted && search.shuffling == 0 {
                flow = Flow::Enough;
                break;
            }
            self.toil()?;
            self.set_regs(first, &words[place * width..][..width]);
            generator.order.inspect(|&(_, reg)| self.set_reg(reg, Word::small(place as i64)));
            flow = self.descend(code, search, next)?;
            if flow != Flow::Go {
                break;
            }
        }
        self.recycle(words);
        Ok(flow)
    }

    fn call_answers<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        call: &'c Call,
        is_recursive: bool,
        wants_one: bool,
        (first, next): (u32, &'c Node),
    ) -> Fallible<(usize, Vec<Word>)> {
        let (inputs, routine) = (self.eval_all(code, &call.inputs)?, code.routine(call));
        if let Some(suspended) =
            search.suspended.as_mut().filter(|_| is_recursive && routine.is_declarative() && !call.lacks_input(&inputs))
        {
            suspended.push(Suspension { call, inputs, frame: self.stack[self.base..].to_vec(), first, next });
            return Ok((0, Vec::new()));
        }
        self.answers(code, call, &inputs, search.newest_first, wants_one)
    }

    fn rows<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        item: u32,
        next: &'c Node,
        cell: usize,
    ) -> Fallible<Flow> {
        search.shuffled = true;
        let mut places = 0..self.network.cells.cells[cell].rows.len();
        if search.shadow > 0 {
            let generator = search.query.generator(item);
            let outputs = generator.columns + self.network.cells.cells[cell].inputs.len() as u32
                ..generator.columns + generator.width;
            let given: Words = outputs.map(|reg| self.reg(reg + search.shadow)).collect();
            let place =
                self.find_answer(cell as u32, &given).map(|row| self.network.cells.rows[row as usize].place as usize);
            places = place.map_or(0..0, |place| place..place + 1);
        }
        for place in places {
            let row = Word::small(self.network.cells.cells[cell].rows[place].into());
            self.toil()?;
            if self.admit(search, item, search.query.generator(item), row)
                && self.descend(code, search, next)? != Flow::Go
            {
                return Ok(Flow::Witness);
            }
        }
        Ok(Flow::Go)
    }

    /// The rows that a cell would have; or if it can be tested alone, just the one that a recalled match is about.
    fn recalled_rows(
        &mut self,
        code: &Code,
        search: &Search,
        generator: &Generator,
        site: &Site,
        outputs: std::ops::Range<u32>,
    ) -> Fallible<(usize, Vec<Word>)> {
        let SiteKind::Answers { confirm: Some(confirm), .. } = &site.kind else {
            let inputs = self.eval_all(code, &site.call.inputs)?;
            self.set_regs(generator.columns, &inputs);
            return self.site_rows(code, site, &inputs, false);
        };
        let given: Words = outputs.clone().map(|reg| self.reg(reg + search.shadow)).collect();
        self.set_regs(outputs.start, &given);
        let inputs = self.eval_all(code, &confirm.inputs)?;
        Ok((usize::from(self.holds(code, confirm, &inputs)?), given.to_vec()))
    }

    /// Runs a cell that has at most one row.
    pub(super) fn single_row(
        &mut self,
        code: &Code,
        search: &Search,
        item: u32,
        generator: &Generator,
        site: &Site,
    ) -> Fallible<bool> {
        let Some(rule) = search.rule else {
            let inputs = self.eval_all(code, &site.call.inputs)?;
            let (count, outputs) = self.site_rows(code, site, &inputs, false)?;
            self.set_regs(generator.columns, &inputs);
            self.set_regs(generator.columns + inputs.len() as u32, &outputs);
            self.recycle(outputs);
            return Ok(count > 0);
        };
        let cell = self.demand(code, rule, item, site)?;
        let row = self.network.cells.cells[cell].rows.first().copied();
        Ok(row.is_some_and(|row| self.admit(search, item, generator, Word::small(row.into()))))
    }
}
