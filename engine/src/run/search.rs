//! One search of a query: what it wants, what it has found, and the steps that have a single outcome.

use smallvec::SmallVec;

use super::tabling::Suspension;
use crate::Session;
use crate::board::{Column, Domain, EXISTENCE, FactId, Sum, Word, Words};
use crate::compile::Code;
use crate::compile::form::{Generator, ItemKind, Query, Reg, Source};
use crate::compile::plan::{Access, Node, Step};
use crate::error::{Fallible, Fault};
use crate::network::Subject;

/// What becomes of each match.
pub enum Sink<'c> {
    /// Any one will do, and only what it read need be watched.
    Witness,
    Count,
    Sum(Reg, Box<Sum>),
    /// Keeps its order and these registers.
    Gather(&'c [Reg]),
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
    const OPEN: Self = Self { seed: 0, before: u64::MAX, until: u64::MAX };

    #[inline]
    pub fn latest(self, item: u32) -> u64 {
        if item < self.seed { self.before } else { self.until }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Go,
    /// Enough matches were found, and every other comes later in the order.
    Enough,
    Witness,
}

pub struct Search<'c> {
    pub query: &'c Query,
    pub sink: Sink<'c>,
    pub found: usize,
    pub wanted: usize,
    pub out: Vec<Word>,
    pub newest_first: bool,
    /// The rule whose cells to use. Without one, a cell's condition is evaluated afresh.
    pub rule: Option<u32>,
    pub window: Window,
    /// The order of the last match that an earlier search gave.
    pub after: Words,
    /// How far above its own register a thing of a recalled match is given.
    pub shadow: u32,
    /// The calls of recursive relations that are waiting for answers, if a table is being filled.
    pub suspended: Option<Vec<Suspension<'c>>>,
    /// How many enclosing loops run out of order, and whether any has.
    pub(super) shuffling: u32,
    pub(super) shuffled: bool,
    /// Generators whose candidates up to a place in the order have been dealt with.
    pub(super) floors: SmallVec<[(u32, Word); 2]>,
}

impl<'c> Search<'c> {
    #[inline]
    pub fn new(query: &'c Query, sink: Sink<'c>) -> Self {
        Self {
            query,
            sink,
            found: 0,
            wanted: usize::MAX,
            out: Vec::new(),
            newest_first: false,
            rule: None,
            window: Window::OPEN,
            after: Words::new(),
            shadow: 0,
            suspended: None,
            shuffling: 0,
            shuffled: false,
            floors: SmallVec::new(),
        }
    }

    pub(super) fn is_ordered(&self) -> bool {
        matches!(self.sink, Sink::Gather(_))
    }
}

/// Matches in firing order, each as its order and then its results.
pub struct Solutions {
    pub words: Vec<Word>,
    pub count: usize,
    order: usize,
    stride: usize,
    /// There may be more.
    pub is_cut_short: bool,
}

impl Solutions {
    #[inline]
    pub fn whole(&self, index: usize) -> &[Word] {
        &self.words[index * self.stride..][..self.stride]
    }

    pub fn order(&self, index: usize) -> &[Word] {
        &self.whole(index)[..self.order]
    }

    #[inline]
    pub fn results(&self, index: usize) -> &[Word] {
        &self.whole(index)[self.order..]
    }
}

impl Session {
    /// Runs a search in the present frame. Returns whether it stopped early.
    #[inline]
    pub(crate) fn search<'c>(&mut self, code: &'c Code, search: &mut Search<'c>, node: &'c Node) -> Fallible<bool> {
        self.flush(code);
        self.searching += 1;
        let flow = self.descend(code, search, node);
        self.searching -= 1;
        Ok(flow? != Flow::Go)
    }

    pub(crate) fn exists(&mut self, code: &Code, query: &Query) -> Fallible<bool> {
        self.search(code, &mut Search::new(query, Sink::Witness), query.root(&code.symbols))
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
        let is_cut_short = self.search(code, search, node)?;
        let order = search.query.order.len();
        let stride = order + if let Sink::Gather(results) = search.sink { results.len() } else { 0 };
        let mut words = std::mem::take(&mut search.out);
        if search.shuffled && search.found > 1 && order > 0 {
            let mut rows: Vec<&[Word]> = words.chunks_exact(stride).collect();
            rows.sort_unstable_by_key(|row| &row[..order]);
            words = rows.concat();
        }
        Ok(Solutions { words, count: search.found, order, stride, is_cut_short })
    }

    #[inline]
    pub(crate) fn recycle(&mut self, mut words: Vec<Word>) {
        if words.capacity() <= 1 << 16 && self.spare.len() < 16 {
            words.clear();
            self.spare.push(words);
        }
    }

    #[inline]
    pub(super) fn descend<'c>(&mut self, code: &'c Code, search: &mut Search<'c>, node: &'c Node) -> Fallible<Flow> {
        for step in &node.steps {
            match self.passes(code, search, step) {
                Ok(true) => {}
                Ok(false) => return Ok(Flow::Go),
                Err(fault) => return self.object(code, search, node, step, fault),
            }
        }
        if node.choices.is_empty() { self.emit(search) } else { self.choose(code, search, node) }
    }

    #[inline]
    fn emit(&mut self, search: &mut Search) -> Fallible<Flow> {
        match &mut search.sink {
            Sink::Witness => return Ok(Flow::Witness),
            Sink::Count | Sink::Candidates(_) => {}
            Sink::Sum(reg, sum) => sum.add(self.term(self.reg(*reg))?, 1),
            Sink::Gather(results) => {
                let frame = &self.stack[self.base..];
                let order = search.query.order.iter().map(|&reg| frame[reg as usize]);
                if !search.after.is_empty() && order.clone().le(search.after.iter().copied()) {
                    return Ok(Flow::Go);
                }
                search.out.extend(order);
                search.out.extend(results.iter().map(|&reg| frame[reg as usize]));
            }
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
        step: &'c Step,
        fault: Fault,
    ) -> Fallible<Flow> {
        let mut left = Search { rule: search.rule, shadow: search.shadow, ..Search::new(search.query, Sink::Witness) };
        left.newest_first = search.newest_first;
        if fault.is_interruption()
            || !self.is_forgiving
                && self.descend(code, &mut left, node.guard(step, search.query, &code.symbols))? != Flow::Go
        {
            return Err(fault.at(search.query.items[step.item as usize].span));
        }
        Ok(Flow::Go)
    }

    #[inline(always)]
    fn passes(&mut self, code: &Code, search: &Search, step: &Step) -> Fallible<bool> {
        match &search.query.items[step.item as usize].kind {
            ItemKind::Compare(left, comparison, right) => {
                let (left, right) = (self.eval(code, left)?, self.eval(code, right)?);
                self.compare(left, *comparison, right)
            }
            kind => self.passes_rarer(code, search, step, kind),
        }
    }

    fn passes_rarer(&mut self, code: &Code, search: &Search, step: &Step, kind: &ItemKind) -> Fallible<bool> {
        Ok(match kind {
            ItemKind::Compare(..) => return self.passes(code, search, step),
            ItemKind::Same(left, right, exact) => {
                let (left, right) = (self.eval(code, left)?, self.eval(code, right)?);
                if *exact { self.board.heap.identical(left, right) } else { self.board.heap.equal(left, right) }
            }
            ItemKind::Known(value, known) => self.eval(code, value)?.is_known() == *known,
            ItemKind::Member(list, item, expected) => {
                let (list, item) = (self.eval(code, list)?, self.eval(code, item)?);
                list.is_known() && item.is_known() && self.includes(list, item) == *expected
            }
            ItemKind::Match(value, pattern) => {
                let value = self.eval(code, value)?;
                value.is_known() && self.matches(code, value, pattern)?
            }
            ItemKind::Holds(call, expected) => {
                let inputs = self.eval_all(code, &call.inputs)?;
                self.holds(code, call, &inputs)? == *expected
            }
            ItemKind::Generate(generator) => return self.single(code, search, step, generator),
        })
    }

    /// Runs a generator that has at most one candidate.
    fn single(&mut self, code: &Code, search: &Search, step: &Step, generator: &Generator) -> Fallible<bool> {
        let element = match (&step.access, &generator.source) {
            (Access::Identity(value), Source::Stored(domain, _)) => {
                let element = self.eval(code, value)?;
                if self.tracking {
                    self.read_element(generator, element);
                }
                Some(element).filter(|_| self.is_member(*domain, element))
            }
            (Access::Tuple(values), &Source::Stored(Domain::Facts(table), _)) => {
                let tuple = self.eval_all(code, values)?;
                let key = self.board.tuple_key(table, &tuple);
                if self.tracking {
                    self.network.watchers.read_tuple(table, key, 0);
                }
                self.board.find_fact(table, key, &tuple).map(|fact| Word::small(fact.row.into()))
            }
            (_, Source::Cell(site)) => return self.single_row(code, search, step.item, generator, site),
            _ => None,
        };
        Ok(element.is_some_and(|element| self.admit(search, step.item, generator, element)))
    }

    #[inline]
    pub(crate) fn is_member(&self, domain: Domain, element: Word) -> bool {
        match domain {
            Domain::Instances(frame) => {
                element.as_object().is_some_and(|object| self.board.objects.is_a(object, frame))
            }
            Domain::Owners => true,
            Domain::Facts(table) => self.board.born(FactId { table, row: element.bits() as u32 }) != crate::board::GONE,
        }
    }

    /// Binds a generator to a stored element or a cell's row, unless this search is not about it.
    #[inline]
    pub(crate) fn admit(&mut self, search: &Search, item: u32, generator: &Generator, element: Word) -> bool {
        let latest = search.window.latest(item);
        if latest < self.board.clock && self.stamp(generator, element) > latest {
            return false;
        }
        self.bind(generator, element, search.newest_first);
        if let Source::Stored(Domain::Facts(table), _) = generator.source
            && self.network.beliefs.is_weighing
            && !self.weigh_premise(FactId { table, row: element.bits() as u32 })
        {
            return false;
        }
        search.floors.is_empty()
            || search
                .floors
                .iter()
                .all(|&(floored, floor)| floored != item || generator.order.is_some_and(|it| self.reg(it.1) > floor))
    }

    /// Fills a generator's registers from a stored element or a cell's row.
    #[inline]
    pub(crate) fn bind(&mut self, generator: &Generator, element: Word, newest_first: bool) {
        let frame = &mut self.stack[self.base..];
        frame[generator.element as usize] = element;
        let age = match generator.source {
            Source::Stored(Domain::Facts(table), _) => {
                let fact = FactId { table, row: element.bits() as u32 };
                frame[generator.columns as usize..]
                    .iter_mut()
                    .zip(self.board.tuple(fact))
                    .for_each(|(reg, &value)| *reg = value);
                self.board.born(fact)
            }
            Source::Stored(..) if generator.order.is_some() => self.board.objects.get(element.object_index()).born,
            Source::Cell(_) => return self.network.cells.load(element.bits() as usize, generator, frame),
            _ => return,
        };
        if let Some((_, reg)) = generator.order {
            frame[reg as usize] = place_of(age, newest_first);
        }
    }

    /// When an element last became news to a rule's pattern.
    #[inline]
    pub(crate) fn stamp(&self, generator: &Generator, element: Word) -> u64 {
        let latest = |born, watched: &[Column]| {
            watched.iter().fold(born, |stamp: u64, &column| stamp.max(self.board.objects.read(element, column).stamp()))
        };
        match &generator.source {
            Source::Stored(Domain::Instances(_), watched) => {
                latest(self.board.objects.get(element.object_index()).born, watched)
            }
            &Source::Stored(Domain::Facts(table), _) => self.board.born(FactId { table, row: element.bits() as u32 }),
            Source::Stored(Domain::Owners, watched) => latest(0, watched),
            _ => self.network.cells.rows.get(element.bits() as usize).map_or(u64::MAX, |row| row.stamp),
        }
    }

    /// Notes that what is being tracked depends on one stored element.
    pub(crate) fn read_element(&mut self, generator: &Generator, element: Word) {
        match (&generator.source, element.as_object()) {
            (&Source::Stored(Domain::Facts(table), _), _) => {
                let key = self.board.tuple_key(table, self.board.tuple(FactId { table, row: element.bits() as u32 }));
                self.network.watchers.read_tuple(table, key, 0);
            }
            (Source::Stored(domain, watched), Some(object)) => {
                watched.iter().for_each(|column| self.read_slot(object, column.slot));
                // Destruction changes every slot that has a value, so one of those tells of it too.
                let is_implied = self.is_member(*domain, element)
                    && watched.iter().any(|&column| self.board.objects.read(element, column).value.is_known());
                if !is_implied && *domain != Domain::Owners {
                    self.network.watchers.read(Subject::object(object), EXISTENCE);
                }
            }
            _ => {}
        }
    }
}

/// An age as a word of order.
#[inline]
pub(super) fn place_of(age: u64, newest_first: bool) -> Word {
    Word::raw(if newest_first { -(age as i64) } else { age as i64 })
}
