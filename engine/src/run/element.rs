//! Binds a generator to an element, and tells whether the element is news.

use super::Scope;
use crate::Session;
use crate::board::{Domain, FactId, GONE, Word, unrolled};
use crate::compile::form::{Generator, Source};

impl Session {
    #[inline(always)]
    pub(crate) fn is_member(&self, domain: Domain, element: Word) -> bool {
        match domain {
            Domain::Instances(frame) => {
                element.as_object().is_some_and(|object| self.board.objects.is_a(object, frame))
            }
            Domain::Owners => true,
            Domain::Facts(table) => self.board.born(FactId { table, row: element.bits() as u32 }) != GONE,
        }
    }

    /// Binds a generator to a stored element or a cell's row, unless this search is not about it.
    #[inline(always)]
    pub(crate) fn admit(&mut self, scope: &Scope, generator: &Generator, element: Word) -> bool {
        self.bind_as_at(generator, element, scope.newest_first, scope.window.latest(generator.item))
            && self.is_eligible(scope, generator, element)
    }

    /// Whether a bound element has not been dealt with by another loop, and is no hidden conclusion.
    #[inline(always)]
    pub(super) fn is_eligible(&mut self, scope: &Scope, generator: &Generator, element: Word) -> bool {
        scope.floors == 0 && !self.network.beliefs.is_weighing
            || self.clears_floors_and_is_visible(scope, generator, element)
    }

    #[inline(never)]
    fn clears_floors_and_is_visible(&mut self, scope: &Scope, generator: &Generator, element: Word) -> bool {
        let clears = |&(floored, floor): &(u32, Word)| {
            floored != generator.item || generator.order.is_some_and(|it| self.reg(it.1) > floor)
        };
        self.floors[self.floors.len() - scope.floors as usize..].iter().all(clears)
            && match generator.source {
                Source::Stored(Domain::Facts(table), _) if self.network.beliefs.is_weighing => {
                    self.weigh_premise(FactId { table, row: element.bits() as u32 })
                }
                _ => true,
            }
    }

    /// Fills a generator's registers from a stored element or a cell's row.
    pub(crate) fn bind(&mut self, generator: &Generator, element: Word, newest_first: bool) {
        self.bind_as_at(generator, element, newest_first, u64::MAX);
    }

    /// The same, unless the element has become news to the generator since a time.
    #[inline(always)]
    pub(crate) fn bind_as_at(&mut self, generator: &Generator, element: Word, newest_first: bool, time: u64) -> bool {
        let (board, own) = (&self.board, self.base + generator.element as usize);
        match &generator.source {
            Source::Stored(Domain::Instances(_), watched) => {
                let Some(born) = board.objects.age_if_as_at(element.object_index(), watched, time) else {
                    return false;
                };
                self.stack[own..own + 2].copy_from_slice(&[element, place_of(born, newest_first)]);
                true
            }
            Source::Stored(Domain::Facts(table), _) => {
                let (facts, stack) = (&board.facts[*table as usize], &mut self.stack);
                unrolled(
                    generator.width as usize,
                    #[inline(always)]
                    |arity| {
                        let (born, tuple) = facts.row_of(element.bits() as u32, arity);
                        let registers = &mut stack[own..own + arity + 2];
                        (registers[0], registers[arity + 1]) = (element, place_of(born, newest_first));
                        registers[1..arity + 1].copy_from_slice(tuple);
                        born <= time
                    },
                )
            }
            Source::Stored(Domain::Owners, watched) => {
                self.stack[own] = element;
                board.objects.is_unwritten(element, watched, time)
            }
            _ => {
                self.stack[own] = element;
                let registers = &mut self.stack[own + 1..];
                self.network.cells.load(element.bits() as usize, generator.order.is_some(), registers) <= time
            }
        }
    }

    /// Whether an element is as it was at some time.
    #[inline(always)]
    pub(crate) fn is_unchanged(&self, generator: &Generator, element: Word, since: u64) -> bool {
        match &generator.source {
            Source::Stored(Domain::Facts(table), _) => {
                self.board.facts[*table as usize].has_kept(element.bits() as u32, since)
            }
            Source::Stored(Domain::Instances(_), watched) => {
                self.board.objects.age_if_as_at(element.object_index(), watched, since).is_some()
            }
            Source::Stored(Domain::Owners, watched) => self.board.objects.is_unwritten(element, watched, since),
            _ => self.network.cells.made(element.bits() as usize, generator.order.is_some()) <= since,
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
                    && watched.iter().any(|&column| self.board.objects.read(element, column).is_known());
                if !is_implied && *domain != Domain::Owners {
                    self.network.watchers.read_existence(object);
                }
            }
            _ => {}
        }
    }
}

/// An age as a word of order.
#[inline(always)]
pub(super) fn place_of(age: u64, newest_first: bool) -> Word {
    Word::raw(if newest_first { -(age as i64) } else { age as i64 })
}
