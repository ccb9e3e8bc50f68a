//! Finds a generator's candidates in an index, and has the index report what changes among them.

use super::search::{Flow, Search, Sink};
use crate::Session;
use crate::board::{ARRIVAL, Band, Domain, EXISTENCE, Group, IndexShape, Word, fold_key};
use crate::compile::Code;
use crate::compile::form::{Expr, Generator, Source};
use crate::compile::plan::{Choice, Limit, Probe};
use crate::error::{Fallible, Fault};
use crate::network::Subject;

const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// The candidates of a stored generator.
#[derive(Clone, Copy)]
pub struct Lookup {
    pub index: usize,
    pub key: u64,
    pub group: Group,
    pub band: Band,
    /// If the key has one part, every member has it.
    pub is_exact: bool,
}

impl Session {
    #[cold]
    pub(super) fn list_candidates(
        &mut self,
        code: &Code,
        search: &mut Search,
        choice: &Choice,
        index: usize,
    ) -> Fallible<Flow> {
        let lookup = choice.probe.as_ref().map(|probe| self.look_up(code, probe, index)).transpose()?.flatten();
        let lookup = lookup.ok_or_else(|| Fault::new("the candidates have no key"))?;
        let mask = self.watch_mask(&choice.generator, index, EXISTENCE);
        search.sink = Sink::Candidates(Some((choice.generator.item, Subject::bucket(index, lookup.key), mask)));
        search.out.extend(self.board.indexes[index].members(lookup.group).map(|member| Word::small(member.into())));
        Ok(Flow::Go)
    }

    /// A search for any one match cannot gain by a candidate's going.
    #[inline(never)]
    pub(super) fn read_bucket(&mut self, search: &Search, generator: &Generator, index: usize, key: u64) {
        let (existence, subject) = match search.sink {
            Sink::Witness => (ARRIVAL, Subject::intake(index, key)),
            _ => (EXISTENCE, Subject::bucket(index, key)),
        };
        let mask = self.watch_mask(generator, index, existence);
        self.network.watchers.read_bucket(self.board.indexes[index].shape.domain, subject, mask);
    }

    #[inline(always)]
    pub(super) fn look_up(&mut self, code: &Code, probe: &Probe, index: usize) -> Fallible<Option<Lookup>> {
        let Some((key, is_exact)) = self.key(code, probe)? else { return Ok(None) };
        let group = self.board.indexes[index].find(key);
        let band = if matches!(group, Group::Bucket(_)) && !probe.bounds.is_empty() {
            self.band(code, probe)
        } else {
            Band::ALL
        };
        Ok(Some(Lookup { index, key, group, band, is_exact }))
    }

    /// The key, and whether it is exact. None if it cannot be computed: the test that it comes from will say why.
    #[inline(always)]
    pub(super) fn key(&mut self, code: &Code, probe: &Probe) -> Fallible<Option<(u64, bool)>> {
        let (mut key, mut is_exact) = (0, true);
        for expr in &probe.keys {
            let part = match self.eval(code, expr) {
                Ok(value) if value.is_plain_and_known() => value.bits() as u64,
                Ok(Word::UNKNOWN) if probe.shape.domain == Domain::Owners => return Ok(None),
                Ok(value) => {
                    is_exact = false;
                    self.board.heap.key(value)
                }
                Err(fault) => return if fault.is_interruption() { Err(fault) } else { Ok(None) },
            };
            key = fold_key(key, part);
        }
        Ok(Some((key, is_exact)))
    }

    #[inline(never)]
    pub(super) fn band(&mut self, code: &Code, probe: &Probe) -> Band {
        let mut band = Band::ALL;
        for bound in &probe.bounds {
            let (limit, is_strict) = match &bound.limit {
                // `nothing` is below no number, but a bound may stand for an equality too.
                Limit::Exact(value, is_strict) => {
                    (self.eval(code, value).ok().filter(|&it| it != Word::NOTHING), *is_strict)
                }
                Limit::Sum(addends) => (self.rough_sum(code, addends, bound.is_lower), false),
            };
            limit.inspect(|&limit| band.narrow(&self.board.heap, limit, bound.is_lower, is_strict));
        }
        band
    }

    /// Errs to one side by more than any rounding can.
    fn rough_sum(&mut self, code: &Code, addends: &[(f64, Expr)], is_lower: bool) -> Option<Word> {
        let (mut sum, mut size) = (0.0, f64::MIN_POSITIVE);
        for (sign, addend) in addends {
            let value = self.eval(code, addend).ok()?;
            let value = self.board.heap.number(value)?.to_f64();
            (sum, size) = (sum + sign * value, size + value.abs());
        }
        let limit = sum + if is_lower { -ROUNDING } else { ROUNDING } * size;
        limit.is_finite().then(|| Word::float(limit))
    }

    #[cold]
    pub(super) fn everything(&mut self, code: &Code, domain: Domain) -> Lookup {
        let index = self.whole_index(code, domain);
        Lookup { index, key: 0, group: self.board.indexes[index].find(0), band: Band::ALL, is_exact: false }
    }

    /// The index that has all of a domain in one bucket.
    pub(super) fn whole_index(&mut self, code: &Code, domain: Domain) -> usize {
        let shape = IndexShape::whole(domain);
        self.board.index(code.symbols.index_number(&shape), &shape)
    }

    /// The changes in a bucket that matter to a generator. From now on the index reports them.
    fn watch_mask(&mut self, generator: &Generator, index: usize, existence: u64) -> u64 {
        let Source::Stored(domain, watched) = &generator.source else { return 0 };
        let mask = watched.iter().fold(existence, |mask, column| mask | column.bit());
        self.watch_bucket(index, *domain, mask, false);
        mask
    }

    /// Has changes to an index's members reach it, and it report them.
    #[inline]
    pub(super) fn watch_bucket(&mut self, index: usize, domain: Domain, mask: u64, counted: bool) {
        self.board.watch_index(index, mask, counted);
        match domain {
            Domain::Facts(table) => self.network.watchers.tables |= 1 << (table % 64),
            _ => self.network.watchers.slots |= mask | self.board.indexes[index].mask,
        }
    }
}
