//! Finds the inequalities that are hidden in a call or an `or`, so that an index can narrow a search by them.
//!
//! Only the comparisons that a clause or a branch begins with count, since no error can come before those.

use stagecue_dsl::ir::{self, Comparison, GoalKind};

use super::form::Expr;
use super::scope::Compiler;
use crate::board::Word;

fn leading(goals: &[ir::Goal]) -> impl Iterator<Item = (&ir::Expr, Comparison, &ir::Expr)> {
    goals.iter().map_while(|goal| match &goal.kind {
        GoalKind::Compare(left, comparison, right) => Some((left, *comparison, right)),
        _ => None,
    })
}

impl Compiler<'_> {
    /// A relation of one clause holds only under what it begins by saying of its arguments.
    pub(super) fn imply_by_relation(&mut self, call: &ir::Goal, inputs: &[Expr]) {
        let Some([clause]) = self.symbols.callee(call).map(|relation| &relation.clauses[..]) else { return };
        let side = |side: &ir::Expr| match side {
            ir::Expr::Var(_) => {
                let input = &inputs[clause.head.iter().position(|argument| argument == side)?];
                matches!(input, Expr::Const(_) | Expr::Reg(_) | Expr::Field(..)).then(|| input.clone())
            }
            ir::Expr::Int(int) => Word::try_small(*int).map(Expr::Const),
            ir::Expr::Float(float) if float.is_finite() => Some(Expr::Const(Word::float(*float))),
            _ => None,
        };
        let draft = &mut self.scope().draft;
        let item = draft.items.len() as u32;
        let comparisons = leading(&clause.body.goals);
        draft.implied.extend(comparisons.map_while(|(a, comparison, b)| Some((item, side(a)?, comparison, side(b)?))));
    }

    /// `A < B or A = B and …`, which breaks a tie, holds only if `A =< B`.
    pub(super) fn imply_by_branches(&mut self, branches: &[Vec<ir::Goal>]) {
        let firsts: Vec<_> = branches.iter().map_while(|branch| leading(branch).next()).collect();
        let Some(&(a, _, b)) = firsts.first().filter(|_| firsts.len() == branches.len()) else { return };
        if [a, b].iter().any(|side| self.home(side).is_none()) {
            return;
        }
        for (weak, strict) in [(Comparison::AtMost, Comparison::Less), (Comparison::AtLeast, Comparison::Greater)] {
            let agrees = |comparison| [weak, strict, Comparison::Equal].contains(&comparison);
            let implies = |&(left, comparison, right): &(&ir::Expr, Comparison, &ir::Expr)| {
                (left, right) == (a, b) && agrees(comparison)
                    || (left, right) == (b, a) && agrees(comparison.mirrored())
            };
            if firsts.iter().all(implies) {
                let (left, right) = (self.expr(a), self.expr(b));
                let draft = &mut self.scope().draft;
                draft.implied.push((draft.items.len() as u32, left, weak, right));
            }
        }
    }
}
