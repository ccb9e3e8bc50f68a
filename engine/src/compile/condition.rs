//! Compiles conditions into the items of a query.

use std::sync::Arc;

use stagecue_dsl::ir::{self, Comparison, GoalKind, Node, Var};

use super::form::{Body, Call, Expr, ItemKind, ROW_ORDER, Reg, Site, SiteKind, Source, Target};
use super::scope::{Compiler, Role};
use crate::board::{Domain, Word};

impl Compiler<'_> {
    pub fn conditions(&mut self, goals: &[ir::Goal]) {
        goals.iter().for_each(|goal| self.condition(goal));
    }

    pub fn condition(&mut self, goal: &ir::Goal) {
        self.span = goal.span;
        self.observable = self.symbols.is_observable(Node::Goal(goal));
        match &goal.kind {
            GoalKind::IsA(subject, frame) => self.is_a(subject, frame),
            GoalKind::KindOf(below, above) => {
                let frame = if self.is_ground(below) {
                    self.expr(below)
                } else {
                    Expr::Reg(self.each(Expr::Frames(None), below))
                };
                self.includes(Expr::Frames(Some(Box::new(frame))), above);
            }
            GoalKind::Compare(left, Comparison::Equal, right) => {
                let (value, pattern) = if self.is_ground(left) { (left, right) } else { (right, left) };
                let value = self.side(value);
                self.match_value(value, pattern);
            }
            GoalKind::Compare(left, comparison, right) => {
                let test = ItemKind::Compare(self.expr(left), *comparison, self.expr(right));
                self.item(test);
            }
            GoalKind::Known(value, known) => {
                let value =
                    if let ir::Expr::Global(name) = value { self.global(self.level(), name) } else { self.expr(value) };
                self.item(ItemKind::Known(value, *known));
            }
            GoalKind::Includes(list, item) => {
                let list = self.expr(list);
                self.includes(list, item);
            }
            GoalKind::Excludes(list, item) => {
                let test = ItemKind::Member(self.expr(list), self.expr(item), false);
                self.item(test);
            }
            GoalKind::Fact(name, arguments) => drop(self.fact(name, arguments)),
            GoalKind::Call(..) if self.symbols.has_effects(goal) => {
                self.invalid("a call with effects cannot be searched")
            }
            GoalKind::Call(name, arguments) => {
                let (call, outputs) = self.call(name, arguments);
                if outputs.is_empty() {
                    self.imply_by_relation(goal, &call.inputs);
                }
                let recursive = self.is_recursive(goal);
                self.answers(call, &outputs, recursive, true, |this| this.call(name, arguments).0);
            }
            GoalKind::Not(goals) => {
                let (call, _) = self.alternatives(std::slice::from_ref(goals), false);
                self.holds(call, false);
            }
            GoalKind::Exists(goals) => self.nested(std::slice::from_ref(goals), false),
            GoalKind::Or(branches) => {
                self.imply_by_branches(branches);
                self.nested(branches, true);
            }
            GoalKind::Fail => self.item(ItemKind::Known(Expr::Const(Word::UNKNOWN), true)),
            _ => self.invalid("a directive cannot stand among conditions that are searched"),
        }
    }

    fn invalid(&mut self, message: &str) {
        self.item(ItemKind::Known(Expr::Invalid(message.into()), true));
    }

    fn is_a(&mut self, subject: &ir::Expr, frame: &str) {
        let (level, frame) = (self.level(), self.symbols.frame(frame));
        let known = self.is_ground(subject).then(|| self.expr(subject));
        let source = Source::Stored(Domain::Instances(frame), Default::default());
        let (element, _) = self.generate(level, source, 0, usize::from(known.is_none()));
        match (known, subject) {
            (Some(value), _) => self.item(ItemKind::Compare(Expr::Reg(element), Comparison::Equal, value)),
            (None, ir::Expr::Var(_)) => {}
            (None, _) => self.unify(element, subject),
        }
        if let ir::Expr::Var(var) = subject
            && self.lookup(*var).is_none_or(|(owner, _)| owner == level)
        {
            self.bind(*var, element, Some(frame));
        }
    }

    /// Returns the register of the fact's row.
    pub fn fact(&mut self, name: &ir::Name, arguments: &[ir::Expr]) -> Reg {
        let source = Source::Stored(Domain::Facts(self.table(name, arguments.len())), Default::default());
        let (element, columns) = self.generate(self.level(), source, arguments.len(), 1);
        (columns..).zip(arguments).for_each(|(reg, argument)| self.unify(reg, argument));
        element
    }

    fn includes(&mut self, list: Expr, item: &ir::Expr) {
        if self.is_ground(item) {
            let test = ItemKind::Member(list, self.expr(item), true);
            self.item(test);
        } else {
            self.each(list, item);
        }
    }

    fn each(&mut self, list: Expr, pattern: &ir::Expr) -> Reg {
        let (element, _) = self.generate(self.level(), Source::Items(list), 0, 1);
        self.unify(element, pattern);
        element
    }

    /// A call of a relation, and the patterns among its arguments, which its answers are matched against.
    pub fn call(&mut self, name: &ir::Name, arguments: &[ir::Expr]) -> (Call, Vec<ir::Expr>) {
        let relation = self.symbols.program().relations.get_index_of(&(name.clone(), arguments.len()));
        let given = arguments.iter().map(|argument| self.is_ground(argument)).collect();
        let (inputs, outputs): (Vec<_>, Vec<_>) = arguments.iter().partition(|argument| self.is_ground(argument));
        let inputs = inputs.into_iter().map(|input| self.expr(input)).collect();
        let call = Call { target: Target::Relation(relation.unwrap_or_default(), given), inputs };
        (call, outputs.into_iter().cloned().collect())
    }

    /// Whether the goal leads back to the relation in hand, other than through a negation or a value.
    pub fn is_recursive(&self, goal: &ir::Goal) -> bool {
        self.cycle.is_some()
            && match &goal.kind {
                GoalKind::Call(..) => self.symbols.callee(goal).is_some_and(|callee| callee.cycle == self.cycle),
                GoalKind::Exists(goals) => goals.iter().any(|goal| self.is_recursive(goal)),
                GoalKind::Or(branches) => branches.iter().flatten().any(|goal| self.is_recursive(goal)),
                _ => false,
            }
    }

    /// Branches as a relation without a name. If they `share`, its outputs are the variables that all of them bind.
    pub fn nested(&mut self, branches: &[Vec<ir::Goal>], share: bool) {
        let (call, shared) = self.alternatives(branches, share);
        let Target::Inner(routine) = &call.target else { return };
        let Body::Answers { branches: compiled, tabled, .. } = &routine.body else { return };
        let (recursive, many) =
            (*tabled, compiled.len() > 1 || compiled.iter().any(|branch| !branch.query.order.is_empty()));
        let outputs: Vec<_> = shared.into_iter().map(ir::Expr::Var).collect();
        self.answers(call, &outputs, recursive, many, |this| this.alternatives(branches, false).0);
    }

    fn alternatives(&mut self, branches: &[Vec<ir::Goal>], share: bool) -> (Call, Vec<Var>) {
        let mut shared = Vec::new();
        let call = self.inner(|this| {
            let compile = |goals: &Vec<ir::Goal>| {
                this.conditions(goals);
                (std::mem::take(&mut this.scope().bindings), this.branch(Vec::new()))
            };
            let (bindings, mut compiled): (Vec<_>, Vec<_>) = branches.iter().map(compile).unzip();
            for binding in bindings.iter().take(usize::from(share)).flatten() {
                let everywhere = bindings.iter().map(|others| others.iter().rfind(|other| other.var == binding.var));
                if let Some(everywhere) =
                    everywhere.collect::<Option<Vec<_>>>().filter(|_| !shared.contains(&binding.var))
                {
                    shared.push(binding.var);
                    compiled.iter_mut().zip(everywhere).for_each(|(branch, binding)| branch.results.push(binding.reg));
                }
            }
            let tabled = branches.iter().flatten().any(|goal| this.is_recursive(goal));
            Body::Answers { branches: compiled, width: shared.len(), tabled }
        });
        (call, shared)
    }

    fn holds(&mut self, call: Call, expected: bool) {
        match self.scope().role {
            Role::Network { .. } => drop(self.cell(call, SiteKind::Holds(expected), 0)),
            _ => self.item(ItemKind::Holds(call, expected)),
        }
    }

    /// `again` compiles the call once more, when its outputs are bound.
    fn answers(
        &mut self,
        call: Call,
        outputs: &[ir::Expr],
        recursive: bool,
        many: bool,
        again: impl FnOnce(&mut Self) -> Call,
    ) {
        if outputs.is_empty() && !recursive {
            return self.holds(call, true);
        }
        let in_network = matches!(self.scope().role, Role::Network { .. });
        let first = if in_network {
            self.cell(call, SiteKind::Answers { many, confirm: None }, outputs.len())
        } else {
            self.generate(self.level(), Source::Answers(call, recursive), outputs.len(), 1).1
        };
        let setter = self.scope().draft.setter(first);
        (first..).zip(outputs).for_each(|(reg, output)| self.unify(reg, output));
        if in_network
            && many
            && self.symbols.concludes
            && outputs.iter().all(|output| matches!(output, ir::Expr::Var(_)))
        {
            // The test must add no items of its own.
            let role = std::mem::take(&mut self.scope().role);
            let call = again(self);
            self.scope().role = role;
            if let Some(setter) = setter
                && let ItemKind::Generate(generator) = &mut self.scope().draft.items[setter as usize].kind
                && let Source::Cell(site) = &mut generator.source
                && let Some(Site { kind: SiteKind::Answers { confirm, .. }, .. }) = Arc::get_mut(site)
            {
                *confirm = Some(call);
            }
        }
    }

    /// Adds a remembered call to a rule's conditions, and returns the register of its first output.
    pub fn cell(&mut self, call: Call, kind: SiteKind, outputs: usize) -> Reg {
        let order = if matches!(kind, SiteKind::Answers { many: true, .. }) { ROW_ORDER } else { 0 };
        let inputs = call.inputs.clone();
        let width = inputs.len();
        let (_, columns) =
            self.generate(self.level(), Source::Cell(Arc::new(Site { call, kind })), width + outputs, order);
        let span = self.span;
        (columns..)
            .zip(inputs)
            .for_each(|(reg, input)| self.scope().draft.push(ItemKind::Same(Expr::Reg(reg), input, true), span, false));
        columns + width as u32
    }
}
