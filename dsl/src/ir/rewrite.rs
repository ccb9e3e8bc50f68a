//! The traversal for passes that change what they visit.

use std::sync::Arc;

use super::{Expr, Goal, GoalKind};

pub(crate) trait Rewriter {
    fn value(&mut self, value: &mut Expr);

    fn goal(&mut self, goal: &mut Goal);

    fn values<'a>(&mut self, values: impl IntoIterator<Item = &'a mut Expr>) {
        values.into_iter().for_each(|value| self.value(value));
    }

    fn goals<'a>(&mut self, goals: impl IntoIterator<Item = &'a mut Goal>) {
        goals.into_iter().for_each(|goal| self.goal(goal));
    }

    fn inside_value(&mut self, value: &mut Expr) {
        match value {
            Expr::Int(_) | Expr::Float(_) | Expr::Name(_) | Expr::Global(_) => {}
            Expr::Unknown | Expr::Var(_) | Expr::Wildcard => {}
            Expr::List(items)
            | Expr::Term(_, items)
            | Expr::Builtin(_, items)
            | Expr::Function(_, items)
            | Expr::Host(_, items) => self.values(items),
            Expr::Slot(owner, slot) => self.values([owner, slot].map(Arc::make_mut)),
            Expr::Negate(operand) => self.value(operand),
            Expr::Arithmetic(first, rest) => {
                self.value(first);
                self.values(rest.iter_mut().map(|(_, operand)| operand));
            }
            Expr::If(condition, then, otherwise) => {
                self.goals(condition);
                self.values([&mut **then, otherwise]);
            }
            Expr::Aggregate(aggregate) => {
                self.goals(&mut aggregate.over);
                self.value(&mut aggregate.of);
            }
        }
    }

    fn inside_goal(&mut self, goal: &mut Goal) {
        match &mut goal.kind {
            GoalKind::Fail | GoalKind::Cut | GoalKind::Halt | GoalKind::Ask(_) | GoalKind::Restart => {}
            GoalKind::IsA(only, _) | GoalKind::Known(only, _) | GoalKind::Destroy(only) | GoalKind::Invoke(only) => {
                self.value(only);
            }
            GoalKind::KindOf(left, right)
            | GoalKind::Compare(left, _, right)
            | GoalKind::Includes(left, right)
            | GoalKind::Excludes(left, right) => self.values([left, right]),
            GoalKind::Fact(_, arguments)
            | GoalKind::Call(_, arguments)
            | GoalKind::Remember(_, arguments)
            | GoalKind::Forget(_, arguments)
            | GoalKind::Conclude(_, arguments)
            | GoalKind::Builtin(_, arguments)
            | GoalKind::Host(_, arguments) => self.values(arguments),
            GoalKind::Not(goals) | GoalKind::Exists(goals) | GoalKind::Check(goals) => self.goals(goals),
            GoalKind::Or(branches) => self.goals(branches.iter_mut().flatten()),
            GoalKind::Update(place, _, value) => self.values([&mut place.owner, &mut place.slot, value]),
            GoalKind::Create { into, frame, called, slots } => {
                self.values([into, frame].into_iter().chain(called.as_deref_mut()));
                self.values(slots.iter_mut().map(|(_, value)| value));
            }
            GoalKind::If { condition, then, otherwise } => {
                self.goals([condition, then, otherwise].into_iter().flatten())
            }
            GoalKind::ForEvery(first, second) | GoalKind::While(first, second) | GoalKind::Repeat(first, second) => {
                self.goals(first.iter_mut().chain(second));
            }
            GoalKind::ForRange { from, to, step, body, .. } => {
                self.values([&mut **from, to, step]);
                self.goals(body);
            }
        }
    }
}
