//! Loops straight through a table or the instances, for as long as that has cost less than an index would.
//!
//! So a question that is asked once of a million facts builds nothing, and a loop over all of them never needs to.

use super::adaptive::Loop;
use super::join::{BATCH, DEEP};
use super::search::{Flow, Search, Sink};
use crate::Session;
use crate::board::{CACHED, Column, Domain, Sieve};
use crate::compile::Code;
use crate::compile::plan::{Node, Probe};
use crate::error::Fallible;

const LARGE: usize = 16 * CACHED;

/// How many members a scan passes over for the price of trying one.
const PASSES_PER_VISIT: usize = 8;

/// The same for filing one, a price that cache misses raise in a large index.
fn passes_per_filing(size: usize) -> usize {
    if size > LARGE { 16 } else { 8 }
}

impl Session {
    /// Only an index can tell a watcher of changes, and only some domains lie in order of age.
    #[inline(never)]
    pub(super) fn may_scan(&mut self, search: &Search, node: &Node, probe: &Probe) -> bool {
        if self.tracking {
            return false;
        }
        let domain = probe.shape.domain;
        let needs_order = !matches!(search.sink, Sink::Count | Sink::Sum(..))
            || node.choices.len() > 1
            || search.query.items.iter().any(|item| item.observable);
        // Rules ask again and again, so among few members they are better off with the index at once.
        let is_likely_repeated = self.invocations > 0
            && (!probe.keys.is_empty() || !probe.bounds.is_empty())
            && !self.board.is_retired(probe.number);
        (!is_likely_repeated || self.board.size(domain) > LARGE)
            && node.choices[0].generator.item < DEEP
            && domain != Domain::Owners
            && (!needs_order || self.board.is_in_order(domain))
            && !self.board.is_worth_having(probe.number, domain, 0)
    }

    #[inline(never)]
    pub(super) fn scan<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        node: &'c Node,
        probe: &Probe,
    ) -> Fallible<Flow> {
        self.check_interrupt()?;
        let (domain, choice) = (probe.shape.domain, &node.choices[0]);
        // If the key cannot be computed, every member is tried, and the test that it comes from will say why.
        let has_key = self.key(code, probe)?.is_some();
        let first = probe.keys.first().filter(|_| has_key).map(|first| self.eval_apart(code, first)).transpose()?;
        let offset = |column: Option<&Column>| column.filter(|_| has_key)?.offset();
        let telltale = first.filter(|first| first.is_plain_and_known()).zip(offset(probe.shape.keys.first()));
        let band = offset(probe.shape.ranked.as_ref()).map(|offset| (self.band(code, probe), offset));
        let (from, newest_first) = (self.resumed_age(search, &choice.generator), search.newest_first);
        let places = self.board.store().places_from(domain, from, newest_first);
        let (extent, mut sieve) = (places.len(), Sieve { domain, telltale, band, newest_first, places, block: (0, 0) });
        let is_exact = telltale.is_some_and(|(value, _)| !value.is_small());
        let mut progress = Loop::new(code, search, node, choice, is_exact, self.board.size(domain), 0);
        let (mut members, mut batch, mut listed) = ([0; BATCH], search.first_batch(), 0);
        let flow = loop {
            if sieve.is_spent() {
                break Ok(Flow::Go);
            }
            // Without this look ahead, a search that has enough would scan on to learn that there is no more.
            if search.has_enough() {
                break Ok(Flow::Enough);
            }
            let count = self.board.store().sift(&mut sieve, &mut members[..batch]);
            (listed, batch) = (listed + count, BATCH.min(2 * batch));
            if let Some(flow) = self.candidates(code, search, &mut progress, &members[..count]).transpose() {
                break flow;
            }
        };
        // An index with more to go by than the telltale would have spared the loop some of those that failed at once.
        let is_finer =
            probe.shape.keys.len() > usize::from(telltale.is_some()) || probe.shape.ranked.is_some() && band.is_none();
        let passes =
            extent - sieve.places.len() - listed + if is_finer { PASSES_PER_VISIT * progress.barren } else { 0 };
        let wasted = 1 + passes / passes_per_filing(self.board.size(domain));
        self.board.is_worth_having(probe.number, domain, wasted as u64);
        flow
    }
}
