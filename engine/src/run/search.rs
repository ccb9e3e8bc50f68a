//! One search of a query: what it wants, and what it has found.

use std::ops::{Deref, DerefMut};

use super::join::BATCH;
use super::probe::Lookup;
use super::tabling::Suspensions;
use crate::Session;
use crate::board::{Sum, Word};
use crate::compile::Code;
use crate::compile::form::{Query, Reg};
use crate::compile::plan::{Node, Step};
use crate::error::{Fallible, Fault};
use crate::network::Subject;

/// What becomes of each match.
#[repr(u8)]
pub enum Sink<'c> {
    /// Any one will do, and only what it read need be watched.
    Witness,
    Count,
    Sum(Reg, &'c std::cell::RefCell<Sum>),
    /// Keeps its order and these registers.
    Gather(&'c [Reg]),
    /// Makes a record of it in the rule's queue.
    Queue(&'c crate::compile::Rule),
    /// Adds its element to the rule's line.
    Line(&'c crate::compile::Rule),
    /// Stops at the first choice, and keeps its item, the subject and mask to watch it by, and its candidates.
    Candidates(Option<(u32, Subject, u64)>),
}

/// The stamps that a rule's search admits. Each new match belongs to the first of its elements that is new, so those
/// before the seed must be old.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub seed: u32,
    pub before: u64,
    pub until: u64,
}

impl Window {
    pub const OPEN: Self = Self { seed: 0, before: u64::MAX, until: u64::MAX };

    #[inline]
    pub fn latest(self, item: u32) -> u64 {
        if item < self.seed { self.before } else { self.until }
    }
}

/// As wide as a fault, so that a result is returned in registers.
#[derive(Clone, Copy, PartialEq)]
#[repr(usize)]
pub enum Flow {
    Go,
    /// Enough matches were found, and every other comes later in the order.
    Enough,
    Witness,
    /// The rule's only match is in the frame, and has not been queued.
    Held,
}

/// Which elements a search is about, which is all that its steps need to know of it.
#[derive(Clone, Copy)]
pub struct Scope<'c> {
    pub query: &'c Query,
    /// The rule whose cells to use. Without one, a cell's condition is evaluated afresh.
    pub rule: Option<u32>,
    pub window: Window,
    pub newest_first: bool,
    /// How many of the session's floors are this search's.
    pub floors: u32,
}

/// Where a search has come to by the steps and joins that have a single outcome.
pub enum Fork<'c> {
    Match,
    /// A bucket of the node's first choice.
    Bucket(&'c Node, Lookup),
    /// A first choice that has not been looked at.
    Choice(&'c Node),
    /// With the item that raised it.
    Fault(&'c Node, u32, Fault),
}

pub struct Search<'c> {
    pub scope: Scope<'c>,
    pub sink: Sink<'c>,
    pub found: usize,
    pub wanted: usize,
    pub out: Vec<Word>,
    /// The order of the last match that an earlier search gave.
    pub after: &'c [Word],
    /// How far above its own register a thing of a recalled match is given.
    pub shadow: u32,
    /// The calls of recursive relations that are waiting for answers, if a table is being filled.
    pub suspended: Option<Box<Suspensions<'c>>>,
    /// How many enclosing loops run out of order, and whether any has.
    pub shuffling: u32,
    pub shuffled: bool,
    /// The last record that went straight into the queue.
    pub last_queued: Option<u32>,
    /// The order of the last match that went into the line.
    pub last_in_line: Option<Word>,
    /// A match that is found now is the last, and if it is also the first, it fires next.
    pub may_hold: bool,
}

impl<'c> Deref for Search<'c> {
    type Target = Scope<'c>;

    #[inline(always)]
    fn deref(&self) -> &Scope<'c> {
        &self.scope
    }
}

impl DerefMut for Search<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.scope
    }
}

impl<'c> Search<'c> {
    #[inline(always)]
    pub fn new(query: &'c Query, sink: Sink<'c>) -> Self {
        Self::within(Scope { query, rule: None, window: Window::OPEN, newest_first: false, floors: 0 }, sink)
    }

    #[inline(always)]
    pub fn within(scope: Scope<'c>, sink: Sink<'c>) -> Self {
        Self {
            scope,
            sink,
            found: 0,
            wanted: usize::MAX,
            out: Vec::new(),
            after: &[],
            shadow: 0,
            suspended: None,
            shuffling: 0,
            shuffled: false,
            last_queued: None,
            last_in_line: None,
            may_hold: false,
        }
    }

    /// How many candidates a loop takes at first. It doubles, so that little is wasted on a search that ends early.
    #[inline(always)]
    pub(super) fn first_batch(&self) -> usize {
        if let Sink::Witness = self.sink { 1 } else { self.wanted.saturating_sub(self.found).clamp(1, BATCH) }
    }

    #[inline(always)]
    pub(super) fn has_enough(&self) -> bool {
        self.found >= self.wanted && self.shuffling == 0
    }

    pub(super) fn is_ordered(&self) -> bool {
        matches!(self.sink, Sink::Gather(_) | Sink::Queue(_) | Sink::Line(_))
    }
}

/// Matches in firing order, each as its order and then its results.
pub struct Solutions {
    pub words: Vec<Word>,
    pub count: usize,
    order: usize,
    stride: usize,
}

impl Solutions {
    #[inline]
    pub fn results(&self, index: usize) -> &[Word] {
        &self.words[index * self.stride..][self.order..self.stride]
    }
}

impl Session {
    /// Runs a search in the present frame.
    #[inline(always)]
    pub(crate) fn search<'c>(&mut self, code: &'c Code, search: &mut Search<'c>, node: &'c Node) -> Fallible<Flow> {
        self.flush(code);
        self.searching += 1;
        let flow = self.descend(code, search, node);
        self.searching -= 1;
        flow
    }

    /// Runs a search for a witness.
    #[inline(always)]
    pub(crate) fn finds<'c>(&mut self, code: &'c Code, search: &mut Search<'c>, node: &'c Node) -> Fallible<bool> {
        Ok(self.search(code, search, node)? != Flow::Go)
    }

    #[inline(always)]
    pub(crate) fn exists(&mut self, code: &Code, query: &Query) -> Fallible<bool> {
        self.finds(code, &mut Search::new(query, Sink::Witness), query.root(&code.symbols))
    }

    /// Runs a search that gathers. Hand the words back with [`Session::recycle`].
    #[inline]
    pub(crate) fn gather<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        node: &'c Node,
    ) -> Fallible<Solutions> {
        search.out = self.spare.pop().unwrap_or_default();
        self.search(code, search, node)?;
        let order = search.query.order.len();
        let stride = order + if let Sink::Gather(results) = search.sink { results.len() } else { 0 };
        let mut words = std::mem::take(&mut search.out);
        if search.shuffled && search.found > 1 && order > 0 {
            let mut rows: Vec<&[Word]> = words.chunks_exact(stride).collect();
            rows.sort_unstable_by_key(|row| &row[..order]);
            words = rows.concat();
        }
        Ok(Solutions { words, count: search.found, order, stride })
    }

    #[inline]
    pub(crate) fn recycle(&mut self, mut words: Vec<Word>) {
        if (1..=1 << 16).contains(&words.capacity()) && self.spare.len() < 16 {
            words.clear();
            self.spare.push(words);
        }
    }

    #[inline(always)]
    pub(crate) fn descend<'c>(&mut self, code: &'c Code, search: &mut Search<'c>, node: &'c Node) -> Fallible<Flow> {
        self.descend_by(code, search, node, &node.steps)
    }

    /// Runs a node, of whose steps these are still to pass.
    #[inline(never)]
    pub(crate) fn descend_by<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        node: &'c Node,
        steps: &'c [Step],
    ) -> Fallible<Flow> {
        match self.follow(code, search, node, steps) {
            Some(fork) => self.go_on(code, search, fork),
            None => Ok(Flow::Go),
        }
    }

    #[inline(always)]
    pub(crate) fn go_on<'c>(&mut self, code: &'c Code, search: &mut Search<'c>, fork: Fork<'c>) -> Fallible<Flow> {
        match fork {
            Fork::Match => self.accept(search),
            Fork::Bucket(node, lookup) => self.short_loop(code, search, node, &lookup, 0),
            Fork::Choice(node) => self.choose(code, search, node),
            Fork::Fault(node, item, fault) => self.object(code, search, node, item, fault),
        }
    }

    /// Hands the match in the present frame to the sink.
    #[inline(always)]
    pub(super) fn accept(&mut self, search: &mut Search) -> Fallible<Flow> {
        match search.sink {
            Sink::Witness => Ok(Flow::Witness),
            Sink::Queue(_) if search.may_hold && search.found == 0 => Ok(Flow::Held),
            Sink::Queue(rule) => {
                self.enqueue(search, rule);
                Ok(Flow::Go)
            }
            Sink::Line(rule) => {
                self.line_up(search, rule);
                Ok(Flow::Go)
            }
            _ => self.emit(search),
        }
    }

    #[inline(never)]
    fn emit(&mut self, search: &mut Search) -> Fallible<Flow> {
        match search.sink {
            Sink::Sum(reg, sum) => sum.borrow_mut().add(self.term(self.reg(reg))?, 1),
            Sink::Gather(results) => {
                search.query.order.iter().chain(results).for_each(|&reg| search.out.push(self.reg(reg)))
            }
            _ => {}
        }
        search.found += 1;
        Ok(Flow::Go)
    }

    /// Raises an error if everything to the left of its item passes. If not, the item simply fails.
    #[cold]
    pub(super) fn object<'c>(
        &mut self,
        code: &'c Code,
        search: &Search<'c>,
        node: &'c Node,
        item: u32,
        fault: Fault,
    ) -> Fallible<Flow> {
        let mut left = Search::within(Scope { window: Window::OPEN, floors: 0, ..search.scope }, Sink::Witness);
        left.shadow = search.shadow;
        if fault.is_interruption()
            || !self.is_forgiving
                && self.descend(code, &mut left, node.guard(item, search.query, &code.symbols))? != Flow::Go
        {
            let fault = fault.at(search.query.items[item as usize].span);
            return Err(if let Sink::Queue(rule) | Sink::Line(rule) = search.sink {
                self.blame(fault, rule, item)
            } else {
                fault
            });
        }
        Ok(Flow::Go)
    }
}
