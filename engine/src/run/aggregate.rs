//! Aggregates, computed whole.

use stagecue_dsl::ir::Fold;

use super::tuples::TupleSet;
use super::{Search, Sink};
use crate::Session;
use crate::board::{Number, Sum, Word};
use crate::compile::Code;
use crate::compile::form::{Branch, ItemKind, Source};
use crate::error::{Fallible, Fault};

impl Session {
    pub(crate) fn term(&self, value: Word) -> Fallible<Number> {
        let heap = &self.board.heap;
        heap.number(value)
            .ok_or_else(|| Fault::new(format!("only numbers can be summed, not {}", heap.describe(value))))
    }

    pub(super) fn fold(&mut self, code: &Code, fold: Fold, branch: &Branch) -> Fallible<Word> {
        if let (Fold::Number, [only]) = (fold, &branch.query.items[..])
            && let ItemKind::Generate(generator) = &only.kind
            && let Source::Stored(domain, _) = generator.source
            && !self.tracking
        {
            return Ok(Word::small(self.board.size(domain) as i64));
        }
        if matches!(fold, Fold::Number | Fold::Sum | Fold::Average) {
            let sum = std::cell::RefCell::default();
            let mut search =
                Search::new(&branch.query, branch.results.first().map_or(Sink::Count, |&reg| Sink::Sum(reg, &sum)));
            self.search(code, &mut search, branch.query.root(&code.symbols))?;
            return if fold == Fold::Number {
                Ok(Word::small(search.found as i64))
            } else {
                self.total(fold, &sum.borrow())
            };
        }
        let matches = self.solutions(code, branch, usize::MAX, false)?;
        let values: Vec<Word> = (0..matches.count).map(|index| matches.results(index)[0]).collect();
        self.recycle(matches.words);
        self.fold_values(fold, values)
    }

    pub(crate) fn total(&mut self, fold: Fold, sum: &Sum) -> Fallible<Word> {
        let total = if fold == Fold::Sum { Some(sum.total()?) } else { sum.average()? };
        Ok(total.map_or(Word::UNKNOWN, |total| self.board.heap.word(total)))
    }

    /// A list, a set, or the first of the least or of the greatest.
    pub(crate) fn fold_values(&mut self, fold: Fold, values: impl IntoIterator<Item = Word>) -> Fallible<Word> {
        let wanted = match fold {
            Fold::Minimum => std::cmp::Ordering::Less,
            Fold::Maximum => std::cmp::Ordering::Greater,
            Fold::Set => return self.board.heap.list(self.distinct(&Vec::from_iter(values))),
            _ => return self.board.heap.list(Vec::from_iter(values)),
        };
        let mut values = values.into_iter().filter(|&value| value != Word::NOTHING);
        let first = values.next().unwrap_or(Word::UNKNOWN);
        values
            .try_fold(first, |best, value| Ok(if self.board.heap.order(value, best)? == wanted { value } else { best }))
    }

    pub(crate) fn distinct(&self, values: &[Word]) -> Vec<Word> {
        let mut set = TupleSet::default();
        values.iter().for_each(|&value| _ = set.insert(&self.board.heap, &[value]));
        set.words
    }
}
