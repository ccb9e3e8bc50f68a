//! The running result of a split cell, which matches join and leave one at a time.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashTable;
use smallvec::SmallVec;
use stagecue_dsl::ir::{Fold, Name};

use crate::Session;
use crate::board::{Heap, Marker, Sum, Word};
use crate::compile::Code;
use crate::compile::form::{Body, ROW_ORDER, Routine, Site, SiteKind};
use crate::error::{Fallible, Fault};

type Place = [Word; ROW_ORDER];

/// One match of a member.
#[derive(Clone, Debug)]
pub struct Contribution {
    pub order: Place,
    pub values: SmallVec<[Word; 2]>,
}

/// Orders numbers among numbers and names among names, without the heap.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Magnitude {
    Number([i64; 2]),
    Name(Name, u64),
}

/// A distinct answer, and the place of each match that gives it.
#[derive(Clone, Debug)]
pub struct Answer {
    key: u64,
    values: SmallVec<[Word; 2]>,
    first: Option<Place>,
    others: BTreeSet<Place>,
    has_changed: bool,
}

#[derive(Clone, Debug)]
pub enum Tally {
    /// Whether there should be a match, and how many members have one.
    Holds(bool, i64),
    Count(i64),
    Sum(Fold, Sum),
    Extreme(Fold, BTreeMap<(Magnitude, Place), Word>),
    List(BTreeMap<Place, Word>),
    /// The matches of each distinct value, and the first of each.
    Set(HashTable<(u64, BTreeMap<Place, Word>)>, BTreeMap<Place, Word>),
    /// With the keys of those that have changed.
    Answers(HashTable<Answer>, Vec<u64>),
}

impl Tally {
    pub fn new(site: &Site, routine: &Routine) -> Self {
        match (&site.kind, &routine.body) {
            (SiteKind::Holds(expected), _) => Self::Holds(*expected, 0),
            (_, Body::Fold(Fold::Number, _)) => Self::Count(0),
            (_, Body::Fold(fold @ (Fold::Sum | Fold::Average), _)) => Self::Sum(*fold, Sum::default()),
            (_, Body::Fold(fold @ (Fold::Minimum | Fold::Maximum), _)) => Self::Extreme(*fold, BTreeMap::new()),
            (_, Body::Fold(Fold::List, _)) => Self::List(BTreeMap::new()),
            (_, Body::Fold(Fold::Set, _)) => Self::Set(HashTable::new(), BTreeMap::new()),
            _ => Self::Answers(HashTable::new(), Vec::new()),
        }
    }

    /// Whether each match of a member counts, rather than any one.
    pub fn wants_all(&self) -> bool {
        !matches!(self, Self::Holds(..))
    }

    pub fn follows_rule_order(&self) -> bool {
        matches!(self, Self::Answers(..))
    }

    pub fn mark(&self, marker: &mut Marker) {
        if let Self::Answers(answers, _) = self {
            answers.iter().for_each(|answer| marker.keep(&answer.values));
        }
    }

    /// Adds a contribution if `sign` is 1, and takes it back if -1. An error is for a whole evaluation to explain.
    pub fn add(&mut self, heap: &Heap, Contribution { order, values }: &Contribution, sign: i64) -> Fallible<()> {
        let unfit = || Fault::new("a value does not suit its aggregate");
        match self {
            Self::Holds(_, count) | Self::Count(count) => *count += sign,
            Self::Sum(_, sum) => sum.add(heap.number(values[0]).ok_or_else(unfit)?, sign),
            Self::Extreme(..) if values[0] == Word::NOTHING => {}
            Self::Extreme(fold, all) => {
                let name = |object| Magnitude::Name(heap.title(object).0.into(), heap.title(object).1);
                let number = heap.number(values[0]).map(|number| Magnitude::Number(number.rank()));
                let magnitude = number.or(values[0].as_object().map(name)).ok_or_else(unfit)?;
                // Among equals the first must win, at whichever end of the map that is.
                let place = if *fold == Fold::Maximum { order.map(|word| Word::raw(!word.bits())) } else { *order };
                _ = if sign > 0 { all.insert((magnitude, place), values[0]) } else { all.remove(&(magnitude, place)) };
            }
            Self::List(all) => _ = if sign > 0 { all.insert(*order, values[0]) } else { all.remove(order) },
            Self::Set(groups, firsts) => {
                let key = heap.key_of_all(0, values);
                let is_it = |group: &(u64, BTreeMap<Place, Word>)| {
                    group.1.values().take(1).any(|&it| heap.equal(it, values[0]))
                };
                let mut entry = groups.entry(key, is_it, |group| group.0).or_insert((key, BTreeMap::new()));
                let group = &mut entry.get_mut().1;
                group.first_key_value().map(|(first, _)| firsts.remove(first));
                _ = if sign > 0 { group.insert(*order, values[0]) } else { group.remove(order) };
                match group.first_key_value() {
                    Some((&first, &value)) => _ = firsts.insert(first, value),
                    None => _ = entry.remove(),
                }
            }
            Self::Answers(answers, changed) => {
                let key = heap.key_of_all(0, values);
                let new =
                    || Answer { key, values: values.clone(), first: None, others: BTreeSet::new(), has_changed: false };
                let answer = answers
                    .entry(key, |it| heap.all_equal(&it.values, values), |it| it.key)
                    .or_insert_with(new)
                    .into_mut();
                match answer.first {
                    None => answer.first = Some(*order),
                    Some(first) if sign > 0 => {
                        answer.first = Some(first.min(*order));
                        answer.others.insert(first.max(*order));
                    }
                    Some(first) if first == *order => answer.first = answer.others.pop_first(),
                    Some(_) => _ = answer.others.remove(order),
                }
                changed.extend((!std::mem::replace(&mut answer.has_changed, true)).then_some(key));
            }
        }
        Ok(())
    }
}

impl Session {
    /// Makes a cell's rows agree with its tally. A new tally has not seen the rows that the cell had before.
    pub(super) fn publish_tally(&mut self, code: &Code, cell: u32, tally: &mut Tally, is_new: bool) -> Fallible<()> {
        let value = match tally {
            Tally::Holds(expected, count) => {
                self.publish_one(code, cell, ((*count > 0) == *expected).then_some(&[]), true);
                return Ok(());
            }
            Tally::Count(count) => Word::small(*count),
            Tally::Sum(fold, sum) => self.total(*fold, sum)?,
            // Both ends are folded, so that numbers among names are noticed.
            Tally::Extreme(fold, all) => {
                let ends = [all.first_key_value(), all.last_key_value()].map(|end| end.map(|(_, &value)| value));
                self.fold_values(
                    *fold,
                    if *fold == Fold::Minimum { ends } else { [ends[1], ends[0]] }.into_iter().flatten(),
                )?
            }
            Tally::List(all) | Tally::Set(_, all) => self.fold_values(Fold::List, all.values().copied())?,
            Tally::Answers(answers, changed) => {
                for place in (0..self.network.cells.cells[cell as usize].rows().len()).rev().take_while(|_| is_new) {
                    let (heap, row) = (&self.board.heap, self.network.cells.cells[cell as usize].rows()[place]);
                    let outputs = &self.network.cells.rows[row as usize].outputs;
                    if answers.find(heap.key_of_all(0, outputs), |it| heap.all_equal(&it.values, outputs)).is_none() {
                        self.remove_row(row);
                    }
                }
                for key in changed.drain(..) {
                    let Ok(mut entry) = answers.find_entry(key, |it| it.key == key && it.has_changed) else { continue };
                    let answer = entry.get_mut();
                    answer.has_changed = false;
                    match answer.first {
                        Some(first) => _ = self.publish_answer(code, cell, &answer.values, first, true),
                        None => _ = self.find_answer(cell, &entry.remove().0.values).map(|row| self.remove_row(row)),
                    }
                }
                return Ok(());
            }
        };
        self.publish_one(code, cell, Some(&[value]), true);
        Ok(())
    }
}
