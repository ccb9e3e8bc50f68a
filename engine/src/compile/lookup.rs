//! Nested conditions that only ask whether something with a given key exists.

use stagecue_dsl::ir::Comparison;

use super::form::{Body, Expr, ItemKind, Routine, Site, SiteKind};
use super::plan::{Access, Choice, Step};
use super::{Code, Symbols};
use crate::board::{IndexShape, Word};

/// One look in an index or a table, which answers such a condition without a frame or a search.
#[derive(Debug)]
pub struct Lookup {
    pub place: Place,
    pub key: Box<[KeyPart]>,
}

#[derive(Debug)]
pub enum Place {
    Table(u32),
    Index(usize, IndexShape),
}

#[derive(Debug)]
pub enum KeyPart {
    Input(usize),
    Const(Word),
}

impl Site {
    /// Its look, if it is one, and the answer that gives it a row.
    #[inline(always)]
    pub fn lookup<'c>(&'c self, code: &'c Code) -> Option<(&'c Lookup, bool)> {
        let SiteKind::Holds(expected) = self.kind else { return None };
        Some((code.routine(&self.call).lookup(&code.symbols)?, expected))
    }
}

impl Routine {
    #[inline(always)]
    pub fn lookup(&self, symbols: &Symbols) -> Option<&Lookup> {
        self.lookup.get_or_init(|| self.as_lookup(symbols).map(Box::new)).as_deref()
    }

    fn as_lookup(&self, symbols: &Symbols) -> Option<Lookup> {
        let Body::Answers { branches, width: 0, .. } = &self.body else { return None };
        let [branch] = &branches[..] else { return None };
        let (_, tests) = branch.query.items.split_first()?;
        let root = branch.query.root(symbols);
        let (place, key) = match (&root.steps[..], &root.choices[..]) {
            ([Step { item: 0, access: Access::Tuple(_, table, values), .. }, ..], _) => (Place::Table(*table), values),
            ([], [Choice { generator, probe: Some(probe), .. }, ..])
                if generator.item == 0 && probe.bounds.is_empty() =>
            {
                (Place::Index(probe.number, probe.shape.clone()), &probe.keys)
            }
            _ => return None,
        };
        let part = |expr: &Expr| match *expr {
            Expr::Const(value) => Some(KeyPart::Const(value)),
            Expr::Reg(reg) => self.inputs.iter().position(|&input| input == reg).map(KeyPart::Input),
            _ => None,
        };
        // Each test must be the one that gives a part of the key.
        let gives_part = |kind: &ItemKind| match kind {
            ItemKind::Compare(a, Comparison::Equal, b) => part(a).is_some() != part(b).is_some(),
            _ => false,
        };
        let is_plain_column = |kind: &ItemKind| {
            matches!(kind, ItemKind::Compare(Expr::Reg(_) | Expr::Field(..), _, Expr::Reg(_) | Expr::Const(_)))
        };
        let is_all =
            tests.len() == key.len() && tests.iter().all(|test| gives_part(&test.kind) && is_plain_column(&test.kind));
        Some(Lookup { place, key: key.iter().map(part).collect::<Option<_>>()? }).filter(|_| is_all)
    }
}
