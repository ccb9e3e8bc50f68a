//! Answers a nested condition by one look in an index or a table.

use crate::Session;
use crate::board::{EXISTENCE, Group, Word, Words, fold_key};
use crate::compile::Code;
use crate::compile::lookup::{KeyPart, Lookup, Place};
use crate::network::Subject;

pub struct Sight {
    pub holds: bool,
    /// The index that was looked in, if the answer is no more than whether the key has a member there.
    pub index: Option<u32>,
}

impl Session {
    /// None if the bucket holds a stranger, which only a search can tell from the others.
    #[inline(always)]
    pub(crate) fn look(&mut self, code: &Code, lookup: &Lookup, inputs: &[Word]) -> Option<Sight> {
        self.flush(code);
        let part = |part: &KeyPart| match *part {
            KeyPart::Input(input) => inputs[input],
            KeyPart::Const(value) => value,
        };
        let (number, shape) = match &lookup.place {
            Place::Index(number, shape) => (*number, shape),
            &Place::Table(table) => {
                let mut tuple = Words::new();
                lookup.key.iter().for_each(|it| tuple.push(part(it)));
                let key = self.board.tuple_key(table, &tuple);
                if self.tracking {
                    self.network.watchers.read_tuple(table, key, 0);
                }
                return Some(Sight { holds: self.board.find_fact(table, key, &tuple).is_some(), index: None });
            }
        };
        let mut key = 0;
        for value in lookup.key.iter().map(part) {
            if !value.is_known() {
                return Some(Sight { holds: false, index: None });
            }
            key = fold_key(key, self.board.heap.key(value));
        }
        let index = self.board.index(number, shape);
        let (board, kept) = (self.board.store(), &self.board.indexes[index]);
        let group = kept.find(key);
        let is_exact = matches!(&*lookup.key, [only] if part(only).is_plain());
        let fits = |member| {
            let mut columns = shape.keys.iter().zip(&lookup.key);
            let member = board.member(shape.domain, member);
            columns.all(|(column, value)| self.board.heap.equal(board.column(member, column), part(value)))
        };
        if !is_exact && !kept.members(group).next_back().is_none_or(fits) {
            return None;
        }
        if self.tracking {
            self.watch_bucket(index, shape.domain, 0, true);
            self.network.watchers.read_bucket(shape.domain, Subject::occupancy(index, key), EXISTENCE);
        }
        Some(Sight { holds: group != Group::Empty, index: is_exact.then_some(index as u32) })
    }
}
