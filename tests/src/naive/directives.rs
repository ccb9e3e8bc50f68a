//! Directives, and the launches, constraints and demons that they set off.

use std::slice::from_ref;

use stagecue_dsl::ir::{Body, BuiltinProcedure, Expr, Goal, GoalKind, Name, Operator, Place, Trigger, Update};

use super::solve::Bindings;
use super::value::{Value, joined};
use super::{Machine, Step, Stop};

impl Machine<'_> {
    pub fn perform_body(&mut self, body: &Body) -> Step {
        self.must_perform(&body.goals, &mut Bindings::new(&body.variables))
    }

    fn must_perform(&mut self, goals: &[Goal], bindings: &mut Bindings) -> Step {
        if self.perform(goals, bindings)? { Ok(()) } else { Err(Stop::Open("a directive fails outside a rule")) }
    }

    /// False if a directive fails.
    pub fn perform(&mut self, goals: &[Goal], bindings: &mut Bindings) -> Step<bool> {
        for goal in goals {
            self.view().spend()?;
            if !self.directive(goal, bindings)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn directive(&mut self, goal: &Goal, bindings: &mut Bindings) -> Step<bool> {
        let program = self.program;
        match &goal.kind {
            GoalKind::Update(place, update, value) => return self.update(place, *update, value, bindings),
            GoalKind::Create { into, frame, called, slots } => {
                let frame = self.view().value(frame, bindings)?;
                let called = called.as_ref().map(|name| self.view().value(name, bindings)).transpose()?;
                let values = slots.iter().map(|(slot, value)| Ok((slot, self.view().value(value, bindings)?)));
                let instance = self.create(frame.name()?, called, values.collect::<Step<_>>()?)?;
                return self.view().unify(into, &instance, bindings);
            }
            GoalKind::Destroy(instance) => {
                let instance = self.living(instance, bindings)?;
                self.state.board.objects.shift_remove(&instance);
                self.changed()?;
            }
            GoalKind::Remember(name, arguments) => {
                let arguments = self.arguments(arguments, bindings)?;
                self.state.board.add_fact(name, arguments, true);
                self.changed()?;
            }
            GoalKind::Conclude(name, arguments) => self.conclude(name, self.arguments(arguments, bindings)?)?,
            GoalKind::Forget(name, patterns) => self.forget(name, patterns, bindings)?,
            GoalKind::Check(conditions) => return self.check(conditions, bindings),
            GoalKind::If { condition, then, otherwise } => {
                return match self.view().first(condition, bindings)? {
                    Some(mut found) => self.perform(then, &mut found),
                    None => self.perform(otherwise, &mut bindings.clone()),
                };
            }
            GoalKind::ForEvery(conditions, body) => {
                for mut found in self.view().collect(conditions, bindings, |found| Ok(found.clone()))? {
                    if !self.perform(body, &mut found)? {
                        return Ok(false);
                    }
                }
            }
            GoalKind::ForRange { counter, from, to, step, body } if **step == Expr::Int(1) => {
                let (from, to) = (self.view().value(from, bindings)?, self.view().value(to, bindings)?);
                for turn in from.number()? as i64..=to.number()? as i64 {
                    let mut inner = bindings.clone();
                    inner.bind(*counter, Value::int(turn));
                    if !self.perform(body, &mut inner)? {
                        return Ok(false);
                    }
                }
            }
            GoalKind::While(conditions, body) => {
                while let Some(mut found) = self.view().first(conditions, bindings)? {
                    if !self.perform(body, &mut found)? {
                        return Ok(false);
                    }
                }
            }
            GoalKind::Invoke(name) => self.invoke(&program.rulesets[self.view().value(name, bindings)?.name()?])?,
            GoalKind::Halt => self.halted = true,
            GoalKind::Builtin(procedure, arguments) => {
                let values = self.arguments(arguments, bindings)?;
                self.output += &match procedure {
                    BuiltinProcedure::Write => joined(&values, ""),
                    BuiltinProcedure::Nl | BuiltinProcedure::Echo => joined(&values, " ") + "\n",
                    _ => return Err(Stop::Unsupported),
                };
            }
            GoalKind::Call(name, patterns) if program.relations[&(name.clone(), patterns.len())].has_effects => {
                return self.act(name, patterns, bindings);
            }
            _ => return self.check(from_ref(goal), bindings),
        }
        Ok(true)
    }

    fn arguments(&self, exprs: &[Expr], bindings: &mut Bindings) -> Step<Vec<Value>> {
        self.view().known(exprs, bindings)?.ok_or(Stop::Open("a directive uses an unknown value"))
    }

    fn living(&self, expr: &Expr, bindings: &mut Bindings) -> Step<Value> {
        let owner = Some(self.view().value(expr, bindings)?);
        owner.filter(|owner| self.state.board.objects.contains_key(owner)).ok_or(Stop::Open("no such instance"))
    }

    fn check(&self, conditions: &[Goal], bindings: &mut Bindings) -> Step<bool> {
        Ok(self.view().first(conditions, bindings)?.map(|found| *bindings = found).is_some())
    }

    fn act(&mut self, name: &Name, patterns: &[Expr], bindings: &mut Bindings) -> Step<bool> {
        let relation = &self.program.relations[&(name.clone(), patterns.len())];
        if !relation.is_action || patterns.iter().any(|pattern| bindings.is_open(pattern)) {
            return Err(Stop::Unsupported);
        }
        let (given, clause) = (self.arguments(patterns, bindings)?, &relation.clauses[0]);
        let inner = &mut Bindings::new(&clause.body.variables);
        Ok(self.view().enter(&clause.head, &given, inner)? && self.perform(&clause.body.goals, inner)?)
    }

    fn create(&mut self, frame: &Name, called: Option<Value>, slots: Vec<(&Name, Value)>) -> Step<Value> {
        let instance = self.state.board.add_instance(frame, called);
        slots.into_iter().for_each(|(slot, value)| self.state.board.store(&instance, slot, value));
        self.changed()?;
        for launch in &self.program.launches {
            let mut bindings = Bindings::new(&launch.body.variables);
            bindings.bind(launch.instance, instance.clone());
            if self.view().descends(frame, &launch.frame) && self.check(&launch.conditions, &mut bindings)? {
                self.must_perform(&launch.body.goals, &mut bindings)?;
            }
        }
        Ok(instance)
    }

    fn conclude(&mut self, name: &Name, arguments: Vec<Value>) -> Step {
        if self.firing_match().is_none() {
            return Ok(());
        }
        let fact = self.state.board.add_fact(name, arguments, false);
        if let Some(standing) = self.firing_match() {
            standing.conclusions.push(fact);
        }
        self.changed()
    }

    fn forget(&mut self, name: &Name, patterns: &[Expr], bindings: &mut Bindings) -> Step {
        let (view, mut doomed) = (self.view(), Vec::new());
        for fact in view.board.facts_named(name) {
            if bindings.scoped(|bindings| view.unify_all(patterns, &fact.arguments, bindings))? {
                doomed.push(fact.id);
            }
        }
        self.remove_facts(&doomed)
    }

    fn update(&mut self, place: &Place, update: Update, value: &Expr, bindings: &mut Bindings) -> Step<bool> {
        let (owner, slot) = (self.living(&place.owner, bindings)?, self.view().value(&place.slot, bindings)?);
        let old = self.view().read(&owner, slot.name()?)?;
        let operand = match value {
            Expr::Unknown => Value::Unknown,
            _ => self.arguments(from_ref(value), bindings)?.remove(0),
        };
        let start = if old.is_known() { old.clone() } else { Value::int(0) };
        let new = match update {
            Update::Becomes => operand,
            Update::Add => start.apply(Operator::Add, &operand)?,
            Update::Subtract => start.apply(Operator::Subtract, &operand)?,
            Update::Include if old.items()?.contains(&operand) => old.clone(),
            Update::Include => Value::List([old.items()?, &[operand]].concat()),
            Update::Remove => Value::List(old.items()?.iter().filter(|item| **item != operand).cloned().collect()),
        };
        self.write(&owner, slot.name()?, &old, new)
    }

    fn write(&mut self, owner: &Value, slot: &Name, old: &Value, new: Value) -> Step<bool> {
        let program = self.program;
        for constraint in &program.constraints {
            if let Some(mut bindings) = self.triggered(constraint, owner, slot, old, &new)?
                && !self.view().holds(&constraint.check, &mut bindings)?
            {
                self.must_perform(&constraint.body.goals, &mut bindings)?;
                return Ok(false);
            }
        }
        self.state.board.store(owner, slot, new);
        let new = self.view().read(owner, slot)?;
        // A frame's heirs may see a change where the frame does not.
        if new != *old || self.state.board.objects[owner].frame.is_none() {
            self.changed()?;
        }
        for demon in &program.demons {
            if let Some(mut bindings) = self.triggered(demon, owner, slot, old, &new)? {
                self.must_perform(&demon.body.goals, &mut bindings)?;
            }
        }
        Ok(true)
    }

    fn triggered(&self, on: &Trigger, owner: &Value, slot: &Name, old: &Value, new: &Value) -> Step<Option<Bindings>> {
        if on.slot != *slot || old == new {
            return Ok(None);
        }
        let bindings = &mut Bindings::new(&on.body.variables);
        for (pattern, value) in [(&on.owner, owner), (&on.from, old), (&on.to, new)] {
            if *pattern != Expr::Wildcard && !value.is_known() {
                return Err(Stop::Open("a trigger meets an unknown value"));
            }
            if *pattern != Expr::Wildcard && !self.view().unify(pattern, value, bindings)? {
                return Ok(None);
            }
        }
        self.view().first(&on.conditions, bindings)
    }
}
