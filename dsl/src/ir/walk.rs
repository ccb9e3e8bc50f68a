//! One traversal for every analysis.

use super::{Expr, Goal, GoalKind};

/// A goal or a value, seen during a walk.
#[derive(Clone, Copy, Debug)]
pub enum Node<'a> {
    Goal(&'a Goal),
    Expr(&'a Expr),
}

impl<'a> From<&'a Goal> for Node<'a> {
    fn from(goal: &'a Goal) -> Self {
        Self::Goal(goal)
    }
}

/// The goals among these nodes and inside them, in reading order.
pub fn goals_in<'a>(nodes: impl IntoIterator<Item: Into<Node<'a>>>) -> impl Iterator<Item = &'a Goal> {
    let mut goals = Vec::new();
    nodes.into_iter().for_each(|node| {
        node.into().walk(&mut |node| {
            if let Node::Goal(goal) = node {
                goals.push(goal);
            }
            true
        });
    });
    goals.into_iter()
}

impl<'a> Node<'a> {
    /// Visits this node and, if `visit` returns true, those inside it, in reading order.
    pub fn walk(self, visit: &mut impl FnMut(Node<'a>) -> bool) {
        if visit(self) {
            self.children(&mut |child| child.walk(visit));
        }
    }

    /// Whether this node or one inside it passes the test.
    pub fn any(self, test: &mut impl FnMut(Node<'a>) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |node| {
            found = found || test(node);
            !found
        });
        found
    }

    /// How many levels there are, from this node down.
    pub fn height(self) -> usize {
        let mut below = 0;
        self.children(&mut |child| below = below.max(child.height()));
        below + 1
    }

    /// Visits the nodes directly inside this one.
    #[inline]
    pub fn children(self, visit: &mut impl FnMut(Node<'a>)) {
        let mut all = |exprs: &[&'a Expr], goals: &[&'a [Goal]]| {
            exprs.iter().for_each(|expr| visit(Node::Expr(expr)));
            goals.iter().copied().flatten().for_each(|goal| visit(Node::Goal(goal)));
        };
        match self {
            Node::Expr(expr) => match expr {
                Expr::Int(_) | Expr::Float(_) | Expr::Name(_) | Expr::Global(_) => {}
                Expr::Unknown | Expr::Var(_) | Expr::Wildcard => {}
                Expr::List(items)
                | Expr::Term(_, items)
                | Expr::Builtin(_, items)
                | Expr::Function(_, items)
                | Expr::Host(_, items) => items.iter().for_each(|item| all(&[item], &[])),
                Expr::Slot(owner, slot) => all(&[owner, slot], &[]),
                Expr::Negate(operand) => all(&[operand], &[]),
                Expr::Arithmetic(first, rest) => {
                    all(&[first], &[]);
                    rest.iter().for_each(|(_, operand)| all(&[operand], &[]));
                }
                Expr::If(condition, then, otherwise) => {
                    all(&[], &[condition]);
                    all(&[then, otherwise], &[]);
                }
                Expr::Aggregate(aggregate) => {
                    all(&[], &[&aggregate.over]);
                    all(&[&aggregate.of], &[]);
                }
            },
            Node::Goal(goal) => match &goal.kind {
                GoalKind::Fail | GoalKind::Cut | GoalKind::Halt | GoalKind::Ask(_) | GoalKind::Restart => {}
                GoalKind::IsA(only, _)
                | GoalKind::Known(only, _)
                | GoalKind::Destroy(only)
                | GoalKind::Invoke(only) => {
                    all(&[only], &[]);
                }
                GoalKind::KindOf(left, right)
                | GoalKind::Compare(left, _, right)
                | GoalKind::Includes(left, right)
                | GoalKind::Excludes(left, right) => all(&[left, right], &[]),
                GoalKind::Fact(_, arguments)
                | GoalKind::Call(_, arguments)
                | GoalKind::Remember(_, arguments)
                | GoalKind::Forget(_, arguments)
                | GoalKind::Conclude(_, arguments)
                | GoalKind::Builtin(_, arguments)
                | GoalKind::Host(_, arguments) => arguments.iter().for_each(|argument| all(&[argument], &[])),
                GoalKind::Not(goals) | GoalKind::Exists(goals) | GoalKind::Check(goals) => all(&[], &[goals]),
                GoalKind::Or(branches) => branches.iter().for_each(|branch| all(&[], &[branch])),
                GoalKind::Update(place, _, value) => all(&[&place.owner, &place.slot, value], &[]),
                GoalKind::Create { into, frame, called, slots } => {
                    all(&[frame], &[]);
                    called.iter().for_each(|name| all(&[name], &[]));
                    slots.iter().for_each(|(_, value)| all(&[value], &[]));
                    all(&[into], &[]);
                }
                GoalKind::If { condition, then, otherwise } => all(&[], &[condition, then, otherwise]),
                GoalKind::ForEvery(first, second)
                | GoalKind::While(first, second)
                | GoalKind::Repeat(first, second) => {
                    all(&[], &[first, second]);
                }
                GoalKind::ForRange { from, to, step, body, .. } => all(&[from, to, step], &[body]),
            },
        }
    }
}
