//! Mistakes in what tasks do: their procedures, their sends and their states.

use indexmap::IndexSet;
use stagecue_dsl::Span;
use stagecue_dsl::ir::{self, Expr, Goal, GoalKind, Node, Var};

use super::{Checker, Verdict, items_in, no_such};
use crate::motions;
use crate::scene::{name_in, sent_by, term_in};

impl Checker<'_> {
    pub(super) fn send(&self, command: &Expr, updates: &Expr) -> Verdict {
        self.motion(command)?;
        items_in(updates).iter().try_for_each(|update| self.update(update))
    }

    pub(super) fn update(&self, update: &Expr) -> Verdict {
        match term_in(update) {
            Some(("attr", [_, slot, _])) => self.slot_name(slot),
            Some(("exec", [call])) => self.callee(call),
            _ => Ok(()),
        }
    }

    /// The host may have procedures of its own, so only a near miss is taken for a mistake.
    fn callee(&self, call: &Expr) -> Verdict {
        let Some(name) = term_in(call).map(|(name, _)| name).or(name_in(call)) else { return Ok(()) };
        let known = || self.scene.0.relations.keys().map(|(name, _)| &**name);
        let is_a_slip =
            name != "echo" && known().all(|known| known != name) && stagecue_dsl::closest(name, known()).is_some();
        if is_a_slip { Err(no_such("action or relation", name, known())) } else { Ok(()) }
    }

    fn motion(&self, command: &Expr) -> Verdict {
        let (name, arguments) = match command {
            Expr::Name(name) => (&**name, 0),
            Expr::Term(name, parts) if !motions::is_wrapper(name, parts.len())? => (&**name, parts.len()),
            Expr::Term(_, parts) if let [Expr::Name(name), rest @ ..] = &parts[..] => (&**name, rest.len()),
            _ => return Ok(()),
        };
        self.motions.reader(name, arguments).map(drop)
    }

    pub(super) fn procedures(&self) -> impl Iterator<Item = (Span, Verdict)> {
        let relations = &self.scene.0.relations;
        let misshapen = relations.iter().filter(|((name, _), _)| {
            self.scene.descends(name, "control_node") && !relations.contains_key(&(name.clone(), 2))
        });
        misshapen.filter_map(|((name, _), relation)| {
            let message = format!(
                "`{name}` has the name of a task or an instruction, so its arguments must be (Agent, Instance)"
            );
            Some((relation.clauses.first()?.body.span, Err(message)))
        })
    }

    /// Each state that a task's procedure or rule puts it in must be one that some rule names.
    pub(super) fn states(&self) -> Vec<(Span, Verdict)> {
        let program = self.scene.0;
        let mut named = IndexSet::from(["parked"]);
        let mut note_names = |node| {
            named.extend(if let Node::Expr(Expr::Name(name)) = node { Some(&**name) } else { None });
            true
        };
        let tests_state = |goal: &&Goal| match &goal.kind {
            GoalKind::Compare(left, _, right) | GoalKind::Includes(left, right) => [left, right]
                .into_iter()
                .any(|side| matches!(side, Expr::Slot(_, slot) if name_in(slot) == Some("state"))),
            _ => false,
        };
        // A rule may test the state through a variable or a relation, so every name in its conditions counts.
        let on_focus = program.rules.values().filter(|rule| task_on_focus(rule).is_some());
        let tests = on_focus.clone().flat_map(|rule| &rule.conditions).chain(self.scene.goals().filter(tests_state));
        tests.for_each(|goal| Node::Goal(goal).walk(&mut note_names));

        let procedures =
            program.relations.iter().filter(|((name, arity), _)| *arity == 2 && self.scene.descends(name, "task"));
        let clauses = procedures
            .flat_map(|(_, relation)| &relation.clauses)
            .map(|clause| (var_in(&clause.head[1]), &clause.body.goals));
        let bodies = clauses.chain(on_focus.map(|rule| (task_on_focus(rule), &rule.directives)));
        let writes = bodies.flat_map(|(task, goals)| {
            ir::goals_in(goals).filter_map(move |goal| Some((goal.span, state_set_by(goal, task?)?)))
        });
        let unhandled = writes.filter(|&(span, state)| self.scene.owns(span) && !named.contains(state));
        unhandled
            .map(|(span, state)| (span, Err(no_such("rule for the task state", state, named.iter().copied()))))
            .collect()
    }
}

fn task_on_focus(rule: &ir::Rule) -> Option<Var> {
    ir::goals_in(&rule.conditions).find_map(|goal| match &goal.kind {
        GoalKind::Fact(name, arguments) if &**name == "on_focus" => var_in(arguments.first()?),
        _ => None,
    })
}

fn state_set_by(goal: &Goal, task: Var) -> Option<&str> {
    let is_state = |owner, slot| var_in(owner) == Some(task) && name_in(slot) == Some("state");
    match &goal.kind {
        GoalKind::Update(place, _, value) if is_state(&place.owner, &place.slot) => name_in(value),
        GoalKind::Call(_, arguments) if sent_by(goal).is_some() => {
            items_in(&arguments[3]).iter().find_map(|update| match term_in(update) {
                Some(("attr", [owner, slot, value])) if is_state(owner, slot) => name_in(value),
                _ => None,
            })
        }
        _ => None,
    }
}

fn var_in(expr: &Expr) -> Option<Var> {
    if let Expr::Var(var) = expr { Some(*var) } else { None }
}
