//! What a query's tests say about its values, from which a planner takes keys and bounds.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use stagecue_dsl::ir::{Builtin, Comparison, Operator};

use super::form::{Expr, ItemKind, Pattern, Query, Reg};
use super::plan::{Bound, Limit};
use crate::board::Word;

/// The longest sum that is solved for its terms.
const MOST_ADDENDS: usize = 5;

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

/// For each of some values, the items that must run before it can be read.
pub type Group = Vec<Vec<u32>>;

/// What the equalities and inequalities of a query say about its terms.
#[derive(Debug, Default)]
pub struct Links {
    pub class_of: FxHashMap<Term, usize>,
    /// Values that are all equal in a match.
    pub classes: Vec<Vec<Operand>>,
    pub limits: Vec<(Term, Bound<Operand>)>,
    /// A term that is taken apart, the place of one part counted from 1, and the register that takes it.
    pub parts: Vec<(Term, u8, Reg)>,
    /// A term, a constant, and whether the term must have it or must not. No key can say either.
    pub filters: Vec<(Term, Word, bool)>,
}

impl Links {
    pub fn new(query: &Query) -> Self {
        let mut links = Self::default();
        let end = query.items.iter().take_while(|item| !item.observable).count();
        for item in &query.items[..end] {
            match &item.kind {
                ItemKind::Same(a, b, _) => links.equate(query, a, b),
                ItemKind::Match(value, Pattern::Bind(reg)) => {
                    links.compare(query, &Expr::Reg(*reg), Comparison::Equal, value)
                }
                ItemKind::Match(value, Pattern::Compound(_, parts)) => {
                    for (place, part) in (1..=u8::MAX).zip(parts) {
                        if let (Some(whole), Pattern::Bind(reg)) = (term(value), part) {
                            links.parts.push((whole, place, *reg));
                        }
                    }
                }
                ItemKind::Compare(a, comparison, b) => links.compare(query, a, *comparison, b),
                ItemKind::Known(value, is_known) => {
                    links.filters.extend(term(value).map(|term| (term, Word::UNKNOWN, !is_known)))
                }
                _ => {}
            }
        }
        for (_, a, comparison, b) in query.implied.iter().filter(|implied| (implied.0 as usize) < end) {
            links.compare(query, a, *comparison, b);
        }

        links
    }

    fn compare(&mut self, query: &Query, a: &Expr, comparison: Comparison, b: &Expr) {
        match comparison {
            Comparison::NotEqual => {
                if let (read, &Expr::Const(value)) | (&Expr::Const(value), read) = (a, b) {
                    self.filters.extend(term(read).map(|term| (term, value, false)));
                }
            }
            Comparison::Equal => {
                self.equate(query, a, b);
                self.solve(query, a, b, 1.0);
                self.solve(query, b, a, 1.0);
            }
            Comparison::Greater | Comparison::AtLeast => self.compare(query, b, comparison.mirrored(), a),
            Comparison::Less | Comparison::AtMost => {
                for (limited, limit, is_lower) in [(a, b, false), (b, a, true)] {
                    let bound = || Bound {
                        limit: Limit::Exact(operand(query, limit), comparison == Comparison::Less),
                        is_lower,
                    };
                    self.limits.extend(term(limited).map(|term| (term, bound())));
                }
                match a {
                    Expr::Builtin(Builtin::Abs, inner) => {
                        [1.0, -1.0].into_iter().for_each(|sign| self.solve(query, &inner[0], b, sign))
                    }
                    _ => self.solve(query, a, b, 1.0),
                }
            }
        }
    }

    /// Solves `sign * low =< high` for each term that is only a part of a sum there, as `I` is in `I + 1 =< J`.
    fn solve(&mut self, query: &Query, low: &Expr, high: &Expr, sign: f64) {
        let mut addends = Vec::new();
        add_up(low, sign, &mut addends);
        add_up(high, -1.0, &mut addends);
        for (place, (own_sign, addend)) in addends.iter().enumerate().filter(|_| addends.len() <= MOST_ADDENDS) {
            let is_whole_side = std::ptr::eq(&**addend, low) || std::ptr::eq(&**addend, high);
            let Some(term) = term(addend).filter(|_| !is_whole_side) else { continue };
            let others = addends.iter().enumerate().filter(|(other, _)| *other != place);
            let sum = others.map(|(_, (sign, other))| (-sign * own_sign, operand(query, other))).collect();
            self.limits.push((term, Bound { limit: Limit::Sum(sum), is_lower: *own_sign < 0.0 }));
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

    /// The sets of values of which some give an index a key or a bound on another.
    pub fn groups(&self, query: &Query) -> impl Iterator<Item = Group> {
        let setter = |(reg, _): Term| Vec::from_iter(query.setter(reg));
        let classes = self.classes.iter().map(|class| class.iter().map(|member| member.1.to_vec()).collect());
        let limits = self.limits.iter().map(move |(term, bound)| {
            let needs = match &bound.limit {
                Limit::Exact(value, _) => value.1.to_vec(),
                Limit::Sum(addends) => addends.iter().flat_map(|(_, value)| value.1.iter().copied()).collect(),
            };
            vec![setter(*term), needs]
        });
        let parts = self.parts.iter().map(move |&(whole, _, part)| vec![setter(whole), setter((part, None))]);
        classes.chain(limits).chain(parts)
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

/// Lists what a sum adds and subtracts, each with its sign.
fn add_up<'e>(expr: &'e Expr, sign: f64, addends: &mut Vec<(f64, Cow<'e, Expr>)>) {
    let sign_of = |operator: &Operator| match operator {
        Operator::Add => Some(sign),
        Operator::Subtract => Some(-sign),
        _ => None,
    };
    match expr {
        Expr::Arithmetic(first, rest) => {
            // The part before the first of the last additions and subtractions counts as one addend.
            let start = rest.iter().rposition(|(operator, _)| sign_of(operator).is_none()).map_or(0, |last| last + 1);
            match start {
                0 => add_up(first, sign, addends),
                _ => addends.push((sign, Cow::Owned(Expr::Arithmetic(first.clone(), rest[..start].into())))),
            }
            for (operator, operand) in &rest[start..] {
                add_up(operand, sign_of(operator).unwrap_or(sign), addends);
            }
        }
        _ => addends.push((sign, Cow::Borrowed(expr))),
    }
}
