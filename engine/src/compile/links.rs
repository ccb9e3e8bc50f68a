//! What a query's tests say about its values, from which a planner takes keys and bounds.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use stagecue_dsl::ir::Comparison;

use super::form::{Expr, ItemKind, Pattern, Query, Reg};

/// A register, or a slot of the element in one.
pub type Term = (Reg, Option<u32>);

pub fn term(expr: &Expr) -> Option<Term> {
    match expr {
        Expr::Reg(reg) => Some((*reg, None)),
        Expr::Field(reg, column) => Some((*reg, Some(column.slot))),
        _ => None,
    }
}

/// A value, and the items that must run before it can be read.
#[derive(Debug)]
pub struct Operand(pub Expr, pub SmallVec<[u32; 4]>);

/// What the equalities and inequalities of a query say about its terms.
#[derive(Debug, Default)]
pub struct Links {
    pub class_of: FxHashMap<Term, usize>,
    /// Values that are all equal in a match.
    pub classes: Vec<Vec<Operand>>,
    /// A term, a limit on it, whether that is a lower one, and whether it is strict.
    pub limits: Vec<(Term, Operand, bool, bool)>,
    /// A term that is taken apart, the place of one part counted from 1, and the register that takes it.
    pub parts: Vec<(Term, u8, Reg)>,
}

impl Links {
    pub fn new(query: &Query) -> Self {
        let mut links = Self::default();
        let end = query.items.iter().take_while(|item| !item.observable).count();
        for item in &query.items[..end] {
            match &item.kind {
                ItemKind::Compare(a, Comparison::Equal, b) | ItemKind::Same(a, b, _) => links.equate(query, a, b),
                ItemKind::Match(value, Pattern::Bind(reg)) => links.equate(query, &Expr::Reg(*reg), value),
                ItemKind::Match(value, Pattern::Compound(_, parts)) => {
                    for (place, part) in (1..=u8::MAX).zip(parts) {
                        if let (Some(whole), Pattern::Bind(reg)) = (term(value), part) {
                            links.parts.push((whole, place, *reg));
                        }
                    }
                }
                ItemKind::Compare(a, comparison, b) => links.limit(query, a, *comparison, b),
                _ => {}
            }
        }
        for (_, a, comparison, b) in query.implied.iter().filter(|implied| (implied.0 as usize) < end) {
            links.limit(query, a, *comparison, b);
        }
        links.classes.iter_mut().for_each(Vec::shrink_to_fit);
        links.classes.shrink_to_fit();
        links.limits.shrink_to_fit();
        links
    }

    fn limit(&mut self, query: &Query, a: &Expr, comparison: Comparison, b: &Expr) {
        let (is_lower, strict) = match comparison {
            Comparison::Equal | Comparison::NotEqual => return,
            Comparison::Greater => (true, true),
            Comparison::AtLeast => (true, false),
            Comparison::Less => (false, true),
            Comparison::AtMost => (false, false),
        };
        for (limited, limit, is_lower) in [(a, b, is_lower), (b, a, !is_lower)] {
            self.limits.extend(term(limited).map(|term| (term, operand(query, limit), is_lower, strict)));
        }
    }

    fn class(&mut self, query: &Query, expr: &Expr) -> Option<usize> {
        Some(*self.class_of.entry(term(expr)?).or_insert_with(|| {
            self.classes.push(vec![operand(query, expr)]);
            self.classes.len() - 1
        }))
    }

    fn equate(&mut self, query: &Query, a: &Expr, b: &Expr) {
        match (self.class(query, a), self.class(query, b)) {
            (Some(first), Some(second)) if first != second => {
                let (from, to) = if self.classes[first].len() < self.classes[second].len() {
                    (first, second)
                } else {
                    (second, first)
                };
                let moved = std::mem::take(&mut self.classes[from]);
                self.class_of.extend(moved.iter().filter_map(|member| term(&member.0)).map(|term| (term, to)));
                self.classes[to].extend(moved);
            }
            (Some(class), None) => self.classes[class].push(operand(query, b)),
            (None, Some(class)) => self.classes[class].push(operand(query, a)),
            _ => {}
        }
    }

    pub fn are_equal(&self, a: Term, b: Term) -> bool {
        a == b || self.class_of.get(&a).is_some_and(|class| self.class_of.get(&b) == Some(class))
    }
}

pub fn operand(query: &Query, expr: &Expr) -> Operand {
    let mut needs = SmallVec::new();
    query.needs_of(expr, &mut needs);
    Operand(expr.clone(), needs)
}
