//! One search of a query: what it wants, what it has found, and the steps that have a single outcome.

use super::tabling::Suspension;
use crate::Session;
use crate::board::{Column, Domain, FactId, Sum, Word, copy_few};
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
    Sum(Reg, &'c std::cell::RefCell<Sum>),
    /// Keeps its order and these registers.
    Gather(&'c [Reg]),
    /// Makes a record of it in the rule's queue.
    Queue(&'c crate::compile::Rule),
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
    pub after: &'c [Word],
    /// How far above its own register a thing of a recalled match is given.
    pub shadow: u32,
    /// The calls of recursive relations that are waiting for answers, if a table is being filled.
    pub suspended: Option<Vec<Suspension<'c>>>,
    /// How many enclosing loops run out of order, and whether any has.
    pub shuffling: u32,
    pub shuffled: bool,
    /// How many of the session's floors are this search's.
    pub(super) floors: usize,
    /// The last record that went straight into the queue.
    pub last_queued: Option<u32>,
}

impl<'c> Search<'c> {
    #[inline(always)]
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
            after: &[],
            shadow: 0,
            suspended: None,
            shuffling: 0,
            shuffled: false,
            floors: 0,
            last_queued: None,
        }
    }

    pub(super) fn is_ordered(&self) -> bool {
        matches!(self.sink, Sink::Gather(_) | Sink::Queue(_))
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
    /// Runs a search in the present frame. Returns whether it stopped early.
    #[inline(always)]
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

    #[inline(never)]
    pub(super) fn descend<'c>(&mut self, code: &'c Code, search: &mut Search<'c>, node: &'c Node) -> Fallible<Flow> {
        self.descend_by(code, search, node, &node.steps)
    }

    /// Runs a node, of whose steps these are still to pass.
    #[inline(always)]
    pub(super) fn descend_by<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        node: &'c Node,
        steps: &'c [Step],
    ) -> Fallible<Flow> {
        for step in steps {
            match self.passes(code, search, step) {
                Ok(true) => {}
                Ok(false) => return Ok(Flow::Go),
                Err(fault) => return self.object(code, search, node, step, fault),
            }
        }
        match search.sink {
            _ if !node.choices.is_empty() => self.choose(code, search, node),
            Sink::Witness => Ok(Flow::Witness),
            Sink::Queue(rule) => {
                self.enqueue(search, rule);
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
        step: &'c Step,
        fault: Fault,
    ) -> Fallible<Flow> {
        let mut left = Search { rule: search.rule, shadow: search.shadow, ..Search::new(search.query, Sink::Witness) };
        left.newest_first = search.newest_first;
        if fault.is_interruption()
            || !self.is_forgiving
                && self.descend(code, &mut left, node.guard(step, search.query, &code.symbols))? != Flow::Go
        {
            let fault = fault.at(search.query.items[step.item as usize].span);
            return Err(if let Sink::Queue(rule) = search.sink { self.blame(fault, rule, step.item) } else { fault });
        }
        Ok(Flow::Go)
    }

    #[inline(always)]
    fn passes(&mut self, code: &Code, search: &Search, step: &Step) -> Fallible<bool> {
        match &step.access {
            Access::Compare(test) => {
                let (left, right) = (self.eval(code, &test.0)?, self.eval(code, &test.2)?);
                self.compare(left, test.1, right)
            }
            _ => self.passes_rarer(code, search, step),
        }
    }

    #[inline(never)]
    fn passes_rarer(&mut self, code: &Code, search: &Search, step: &Step) -> Fallible<bool> {
        Ok(match &search.query.items[step.item as usize].kind {
            ItemKind::Compare(..) => unreachable!("a comparison is planned as an access"),
            ItemKind::Match(value, crate::compile::form::Pattern::Bind(reg)) => {
                let value = self.eval(code, value)?;
                self.set_reg(*reg, value);
                value.is_known()
            }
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
                self.with_values(code, &call.inputs, |this, inputs| this.holds(code, call, inputs))? == *expected
            }
            ItemKind::Generate(generator) => return self.single(code, search, step, generator),
        })
    }

    /// Runs a generator that has at most one candidate.
    #[inline(never)]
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
                self.with_values(code, values, |this, tuple| {
                    let key = this.board.tuple_key(table, tuple);
                    if this.tracking {
                        this.network.watchers.read_tuple(table, key, 0);
                    }
                    Ok(this.board.find_fact(table, key, tuple).map(|fact| Word::small(fact.row.into())))
                })?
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
    #[inline(always)]
    pub(crate) fn admit(&mut self, search: &Search, item: u32, generator: &Generator, element: Word) -> bool {
        let latest = search.window.latest(item);
        if latest < self.board.clock && self.stamp(generator, element) > latest {
            return false;
        }
        self.bind(generator, element, search.newest_first);
        search.floors == 0 && !self.network.beliefs.is_weighing
            || self.clears_floors_and_is_visible(search, item, generator, element)
    }

    #[inline(never)]
    fn clears_floors_and_is_visible(
        &mut self,
        search: &Search,
        item: u32,
        generator: &Generator,
        element: Word,
    ) -> bool {
        let clears = |&(floored, floor): &(u32, Word)| {
            floored != item || generator.order.is_some_and(|it| self.reg(it.1) > floor)
        };
        self.floors[self.floors.len() - search.floors..].iter().all(clears)
            && match generator.source {
                Source::Stored(Domain::Facts(table), _) if self.network.beliefs.is_weighing => {
                    self.weigh_premise(FactId { table, row: element.bits() as u32 })
                }
                _ => true,
            }
    }

    /// Fills a generator's registers from a stored element or a cell's row.
    #[inline(always)]
    pub(crate) fn bind(&mut self, generator: &Generator, element: Word, newest_first: bool) {
        self.set_reg(generator.element, element);
        let age = match generator.source {
            Source::Stored(Domain::Facts(table), _) => {
                let (born, tuple) = self.board.facts[table as usize].row(element.bits() as u32);
                copy_few(&mut self.stack[self.base + generator.columns as usize..], tuple);
                born
            }
            Source::Stored(..) if generator.order.is_some() => self.board.objects.get(element.object_index()).born,
            Source::Cell(_) => {
                return self.network.cells.load(element.bits() as usize, generator, &mut self.stack[self.base..]);
            }
            _ => return,
        };
        if let Some((_, reg)) = generator.order {
            self.set_reg(reg, place_of(age, newest_first));
        }
    }

    /// When an element last became news to a rule's pattern.
    #[inline(always)]
    pub(crate) fn stamp(&self, generator: &Generator, element: Word) -> u64 {
        match &generator.source {
            Source::Stored(Domain::Instances(_), watched) => self.board.objects.stamp(element.object_index(), watched),
            &Source::Stored(Domain::Facts(table), _) => self.board.born(FactId { table, row: element.bits() as u32 }),
            Source::Stored(Domain::Owners, watched) => self.owner_stamp(element, watched),
            _ => self.network.cells.rows.get(element.bits() as usize).map_or(u64::MAX, |row| row.stamp),
        }
    }

    #[inline(never)]
    fn owner_stamp(&self, owner: Word, watched: &[Column]) -> u64 {
        watched.iter().map(|&column| self.board.objects.read(owner, column).stamp()).max().unwrap_or(0)
    }

    /// Whether an element is as it was at some time.
    #[inline(always)]
    pub(crate) fn is_unchanged(&self, generator: &Generator, element: Word, since: u64) -> bool {
        match generator.source {
            Source::Cell(_) => {
                self.network.cells.rows.get(element.bits() as usize).is_some_and(|row| row.made <= since)
            }
            _ => self.stamp(generator, element) <= since,
        }
    }

    /// Notes that what is being tracked depends on one stored element.
    #[inline(never)]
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
                    self.network.watchers.read_existence(object);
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
