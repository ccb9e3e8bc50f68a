//! The loops of a search, and the choice among them.
//!
//! A loop starts on the next generator in reading order, which yields matches in firing order and can stop early.
//! Only once it has wasted more work than another generator has candidates does it hand the rest over to that one.

use smallvec::SmallVec;

use super::search::{Flow, Search, Sink, place_of};
use super::tabling::Suspension;
use crate::Session;
use crate::board::{ARRIVAL, Band, Domain, EXISTENCE, Entry, Word, Words, fold_key};
use crate::compile::Code;
use crate::compile::form::{Call, Generator, Site, SiteKind, Source};
use crate::compile::plan::{Access, Node, Probe, Step};
use crate::error::{Cause, Fallible};
use crate::network::Subject;

/// The candidates that a loop may waste before it looks at the alternatives.
const PATIENCE: u64 = 4;
/// The entries that an ordered loop may pass over before it asks the tree for the rest.
const SCAN: usize = 24;

/// The most entries that are scanned whatever their ranks.
const RANKED: usize = 32;
/// From this item on, a search looks whether the native stack has room.
const DEEP: u32 = 64;

/// The candidates of a stored generator.
#[derive(Clone, Copy)]
struct Lookup {
    index: usize,
    key: u64,
    bucket: Option<usize>,
    band: Band,
    size: usize,
    /// If the key has one part, every member has it.
    is_exact: bool,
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
    #[inline(never)]
    pub(super) fn choose<'c>(&mut self, code: &'c Code, search: &mut Search<'c>, node: &'c Node) -> Fallible<Flow> {
        let step = &node.choices[0];
        let Access::Index(probe) = &step.access else { return self.computed(code, search, node) };
        if matches!(search.sink, Sink::Count | Sink::Sum(..))
            && let Some(flow) = self.sweep_table(code, search, node, probe)?
        {
            return Ok(flow);
        }
        let lookup = self.look_up(code, probe)?;
        if matches!(search.sink, Sink::Candidates(_)) {
            return self.list_candidates(search, step, lookup);
        }
        let lookup = lookup.unwrap_or_else(|| self.everything(code, probe.shape.domain));
        let (generator, reads) = (search.query.generator(step.item), self.network.watchers.reads.len());
        if self.tracking {
            self.read_bucket(search, generator, lookup);
        }
        let Some(bucket) = lookup.bucket else { return Ok(Flow::Go) };
        let is_simple = lookup.size <= 2
            || search.after.is_empty() && node.choices.len() == 1 && (lookup.size <= RANKED || probe.bounds.is_empty());
        let Some(mut places) =
            self.board.indexes[lookup.index].buckets[bucket].single_run().filter(|_| is_simple && step.item < DEEP)
        else {
            return self.long_loop(code, search, node, step, lookup, reads);
        };
        let next = node.after(step, search.query, &code.symbols);
        let steps = &next.steps[if lookup.is_exact { next.implied } else { 0 }..];
        while let Some(place) = if search.newest_first { places.next_back() } else { places.next() } {
            if let Some(member) = self.board.indexes[lookup.index].buckets[bucket].member(place, lookup.band) {
                match self.visit(code, search, (step.item, generator), member, (next, steps), reads)? {
                    Flow::Go => {}
                    stop => return Ok(stop),
                }
            }
        }
        Ok(Flow::Go)
    }

    /// Tries one candidate of a loop whose reads begin at `reads`.
    #[inline(always)]
    fn visit<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        (item, generator): (u32, &Generator),
        member: u32,
        (next, steps): (&'c Node, &'c [Step]),
        reads: usize,
    ) -> Fallible<Flow> {
        if search.found >= search.wanted && search.shuffling == 0 {
            return Ok(Flow::Enough);
        }
        let element = match generator.source {
            Source::Stored(Domain::Facts(_), _) => Word::small(member.into()),
            _ => Word::object(member),
        };
        let failed = reads..self.network.watchers.reads.len();
        self.toil()?;
        if !self.admit(search, item, generator, element) {
            return Ok(Flow::Go);
        }
        let flow = self.descend_by(code, search, next, steps)?;
        if flow == Flow::Witness && self.tracking {
            self.keep_witness(generator, element, failed);
        }
        Ok(flow)
    }

    /// A witness holds whatever becomes of the other candidates.
    #[inline(never)]
    fn keep_witness(&mut self, generator: &Generator, element: Word, failed: std::ops::Range<usize>) {
        self.network.watchers.reads.drain(failed);
        self.read_element(generator, element);
    }

    /// A total over a whole predicate needs no order, so it need not have an index made for it.
    #[inline(never)]
    fn sweep_table<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        node: &'c Node,
        probe: &Probe,
    ) -> Fallible<Option<Flow>> {
        let Domain::Facts(table) = probe.shape.domain else { return Ok(None) };
        let (facts, step) = (&self.board.facts[table as usize], &node.choices[0]);
        if self.tracking
            || node.choices.len() > 1
            || step.item >= DEEP
            || !probe.keys.is_empty()
            || !probe.bounds.is_empty()
            || facts.capacity() > 2 * facts.len()
        {
            return Ok(None);
        }
        let (generator, next) = (search.query.generator(step.item), node.after(step, search.query, &code.symbols));
        for row in 0..facts.capacity() as u32 {
            if self.board.facts[table as usize].born(row) != crate::board::GONE {
                self.visit(code, search, (step.item, generator), row, (next, &next.steps), 0)?;
            }
        }
        Ok(Some(Flow::Go))
    }

    #[cold]
    fn list_candidates(&mut self, search: &mut Search, step: &Step, lookup: Option<Lookup>) -> Fallible<Flow> {
        let lookup = lookup.ok_or_else(|| crate::error::Fault::new("the candidates have no key"))?;
        let mask = self.watch_mask(search.query.generator(step.item), lookup, EXISTENCE);
        search.sink = Sink::Candidates(Some((step.item, Subject::bucket(lookup.index, lookup.key), mask)));
        let bucket = lookup.bucket.map(|bucket| &self.board.indexes[lookup.index].buckets[bucket]);
        search
            .out
            .extend(bucket.into_iter().flat_map(|bucket| bucket.members()).map(|member| Word::small(member.into())));
        Ok(Flow::Go)
    }

    /// A search for any one match cannot gain by a candidate's going.
    #[inline(never)]
    fn read_bucket(&mut self, search: &Search, generator: &Generator, lookup: Lookup) {
        let mask =
            self.watch_mask(generator, lookup, if matches!(search.sink, Sink::Witness) { ARRIVAL } else { EXISTENCE });
        self.network.watchers.reads.push(crate::network::Read::new(Subject::bucket(lookup.index, lookup.key), mask));
    }

    /// None if a key cannot be computed. The test that it comes from will say why, if it is reached.
    #[inline(always)]
    fn look_up(&mut self, code: &Code, probe: &Probe) -> Fallible<Option<Lookup>> {
        let (mut key, mut is_exact) = (0, true);
        for expr in &probe.keys {
            match self.eval(code, expr) {
                Ok(Word::UNKNOWN) if probe.shape.domain == Domain::Owners => return Ok(None),
                Ok(value) => {
                    (key, is_exact) = (fold_key(key, self.board.heap.key(value)), value.is_plain() && value.is_known())
                }
                Err(fault) => return if fault.is_interruption() { Err(fault) } else { Ok(None) },
            }
        }
        let band = if probe.bounds.is_empty() { Band::ALL } else { self.band(code, probe) };
        let index = self.board.index(probe.number, &probe.shape);
        Ok(Some(Lookup { is_exact, ..self.bucket(index, key, band) }))
    }

    #[inline(never)]
    fn band(&mut self, code: &Code, probe: &Probe) -> Band {
        let mut band = Band::ALL;
        for bound in &probe.bounds {
            if let Ok(value) = self.eval(code, &bound.value) {
                band.narrow(&self.board.heap, value, bound.is_lower, bound.strict);
            }
        }
        band
    }

    #[inline(always)]
    fn bucket(&self, index: usize, key: u64, band: Band) -> Lookup {
        let kept = &self.board.indexes[index];
        let bucket = kept.find(key);
        Lookup {
            index,
            key,
            bucket,
            band,
            size: bucket.map_or(0, |bucket| kept.buckets[bucket].len()),
            is_exact: false,
        }
    }

    #[cold]
    fn everything(&mut self, code: &Code, domain: Domain) -> Lookup {
        let index = self.whole_index(code, domain);
        self.bucket(index, 0, Band::ALL)
    }

    /// The index that has all of a domain in one bucket.
    pub(super) fn whole_index(&mut self, code: &Code, domain: Domain) -> usize {
        let shape = crate::board::IndexShape { domain, keys: Vec::new(), ranked: None };
        self.board.index(code.symbols.index_number(&shape), &shape)
    }

    /// The changes in a bucket that matter to a generator. From now on the index reports them.
    fn watch_mask(&mut self, generator: &Generator, lookup: Lookup, existence: u64) -> u64 {
        let Source::Stored(domain, watched) = &generator.source else { return 0 };
        let mask = watched.iter().fold(existence, |mask, column| mask | column.bit());
        self.watch_bucket(lookup.index, *domain, mask, false);
        mask
    }

    /// Has an index report these changes in its buckets; and if `counted`, when one gains or loses its only member.
    #[inline]
    pub(super) fn watch_bucket(&mut self, index: usize, domain: Domain, mask: u64, counted: bool) {
        let index = &mut self.board.indexes[index];
        (index.watched, index.is_counted) = (index.watched | mask, index.is_counted | counted);
        match domain {
            Domain::Facts(table) => self.network.watchers.tables |= 1 << (table % 64),
            _ => self.network.watchers.slots |= mask | index.mask,
        }
    }

    /// A loop that may resume, hand over to another generator, or go by rank.
    #[inline(never)]
    fn long_loop<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        node: &'c Node,
        step: &'c Step,
        lookup: Lookup,
        reads: usize,
    ) -> Fallible<Flow> {
        if step.item >= DEEP {
            return stacker::maybe_grow(super::call::RED_ZONE, super::call::SEGMENT, || {
                self.run_loop(code, search, node, step, lookup, reads)
            });
        }
        self.run_loop(code, search, node, step, lookup, reads)
    }

    #[inline(never)]
    fn run_loop<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        node: &'c Node,
        step: &'c Step,
        lookup: Lookup,
        reads: usize,
    ) -> Fallible<Flow> {
        let (generator, is_first_choice) = (search.query.generator(step.item), step.item == node.choices[0].item);
        let Some(bucket) = lookup.bucket else { return Ok(Flow::Go) };
        let may_switch = is_first_choice && node.choices.len() > 1 && search.suspended.is_none();
        let reconsider_at = match may_switch {
            true if node.is_clumsy => 0,
            true => PATIENCE,
            false => u64::MAX,
        };
        let mut progress = Progress { last: None, visited: 0, fruitful: 0, wasted: 0, reconsider_at, reads };
        let next = node.after(step, search.query, &code.symbols);
        let is_ranked = lookup.band != Band::ALL && lookup.size > RANKED;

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
        if progress.wasted >= progress.reconsider_at
            && lookup.size > progress.visited + 2
            && (search.found < search.wanted || search.shuffling > 0)
            && let Some(flow) = self.reconsider(code, search, node, lookup.size - progress.visited, progress)?
        {
            return Ok(Some(flow));
        }
        let (work, found, steps) =
            (self.work, search.found, &next.steps[if lookup.is_exact { next.implied } else { 0 }..]);
        match self.visit(
            code,
            search,
            (step.item, search.query.generator(step.item)),
            entry.member,
            (next, steps),
            progress.reads,
        )? {
            Flow::Go => {}
            stop => return Ok(Some(stop)),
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

        let (floors, reads) = (self.floors.len(), self.network.watchers.reads.len());
        self.floors.extend(progress.last.map(|last| (node.choices[0].item, last)));
        search.floors += self.floors.len() - floors;
        if self.tracking {
            self.read_bucket(search, search.query.generator(step.item), lookup);
        }
        let shuffles = u32::from(size > 1);
        search.shuffling += shuffles;
        search.shuffled |= shuffles > 0;
        let flow = self.long_loop(code, search, node, step, lookup, reads);
        search.shuffling -= shuffles;
        search.floors -= self.floors.len() - floors;
        self.floors.truncate(floors);
        if matches!(flow, Ok(Flow::Witness)) {
            self.network.watchers.reads.drain(progress.reads..reads);
        }
        flow.map(Some)
    }

    /// Loops over a list, a call's answers, or a cell's rows.
    #[inline(never)]
    fn computed<'c>(&mut self, code: &'c Code, search: &mut Search<'c>, node: &'c Node) -> Fallible<Flow> {
        stacker::maybe_grow(super::call::RED_ZONE, super::call::SEGMENT, || self.computed_loop(code, search, node))
    }

    fn computed_loop<'c>(&mut self, code: &'c Code, search: &mut Search<'c>, node: &'c Node) -> Fallible<Flow> {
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
            suspended.push(Suspension { call, inputs, frame: self.stack[self.base..self.top].to_vec(), first, next });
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
