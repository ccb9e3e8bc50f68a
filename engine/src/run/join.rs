//! The loops of a search over stored elements.

use super::search::{Flow, Search, Sink};
use crate::Session;
use crate::board::{ARRIVAL, Band, Domain, EXISTENCE, IndexShape, Word, fold_key};
use crate::compile::Code;
use crate::compile::form::{Generator, Source};
use crate::compile::plan::{Access, Node, Probe, Step};
use crate::error::{Cause, Fallible};
use crate::network::Subject;

/// The candidates that a loop may waste before it looks at the alternatives.
pub const PATIENCE: u64 = 4;
/// The most entries that are scanned whatever their ranks.
pub const RANKED: usize = 32;
/// From this item on, a search looks whether the native stack has room.
pub const DEEP: u32 = 64;

/// The candidates of a stored generator.
#[derive(Clone, Copy)]
pub struct Lookup {
    pub index: usize,
    pub key: u64,
    pub bucket: Option<usize>,
    pub band: Band,
    pub size: usize,
    /// If the key has one part, every member has it.
    pub is_exact: bool,
}

impl Session {
    #[inline(never)]
    pub(super) fn choose<'c>(&mut self, code: &'c Code, search: &mut Search<'c>, node: &'c Node) -> Fallible<Flow> {
        let step = &node.choices[0];
        let Access::Index(probe) = &step.access else { return self.computed(code, search, node) };
        // A frame of one instance, such as a clock or a phase, is quicker to test than to keep indexed as it changes.
        if let Domain::Instances(frame) = probe.shape.domain
            && let Some(sole) = self.board.sole_instance(frame).filter(|_| !self.tracking && step.item < DEEP)
        {
            let next = node.after(step, search.query, &code.symbols);
            return self.visit(
                code,
                search,
                (step.item, search.query.generator(step.item)),
                sole,
                (next, &next.steps),
                0,
            );
        }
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
            || search.after.is_empty()
                && (node.choices.len() == 1 || lookup.size <= PATIENCE as usize + 2 && !node.is_clumsy)
                && (lookup.size <= RANKED || probe.bounds.is_empty());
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
    pub(super) fn visit<'c>(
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
    pub(super) fn read_bucket(&mut self, search: &Search, generator: &Generator, lookup: Lookup) {
        let (existence, subject) = match search.sink {
            Sink::Witness => (ARRIVAL, Subject::intake(lookup.index, lookup.key)),
            _ => (EXISTENCE, Subject::bucket(lookup.index, lookup.key)),
        };
        let mask = self.watch_mask(generator, lookup, existence);
        self.network.watchers.read_bucket(self.board.indexes[lookup.index].shape.domain, subject, mask);
    }

    /// None if a key cannot be computed. The test that it comes from will say why, if it is reached.
    #[inline(always)]
    pub(super) fn look_up(&mut self, code: &Code, probe: &Probe) -> Fallible<Option<Lookup>> {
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
        let shape = IndexShape::whole(domain);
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

    /// Counts a candidate, and now and then looks whether the host wants the search to end.
    #[inline(always)]
    pub(super) fn toil(&mut self) -> Fallible<()> {
        self.work += 1;
        if self.work & 0xffff == 0 && self.remote.take_interrupt() { Err(Cause::Interrupted.into()) } else { Ok(()) }
    }
}
