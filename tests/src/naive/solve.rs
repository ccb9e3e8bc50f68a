//! Conditions, as nested loops from left to right.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use stagecue_dsl::ir::{Comparison, Expr, Goal, GoalKind, Name, Program, Relation, Table, Var};

use super::blackboard::Blackboard;
use super::value::{Value, distinct};
use super::{Step, Stop};

/// The variables of a definition, and the choices that led to them.
#[derive(Clone)]
pub struct Bindings {
    /// Unknown while unbound.
    pub values: Vec<Value>,
    /// What each `_` stands for, and which fact each pattern has matched.
    pub wildcards: Vec<Value>,
    /// The instance, fact, item or answer that each loop is at.
    pub things: Vec<Value>,
    /// Whether a loop ran through a recursive relation's answers, whose order is free.
    pub unordered: bool,
    /// Whether the last clause ended at a `!`.
    cut: bool,
    trail: Vec<Var>,
}

impl Bindings {
    pub fn new(variables: &[Name]) -> Self {
        let values = vec![Value::Unknown; variables.len()];
        Self { values, wildcards: Vec::new(), things: Vec::new(), unordered: false, cut: false, trail: Vec::new() }
    }

    pub fn get(&self, variable: Var) -> &Value {
        &self.values[variable.0 as usize]
    }

    pub fn bind(&mut self, variable: Var, value: Value) {
        self.values[variable.0 as usize] = value;
        self.trail.push(variable);
    }

    /// Whether the expression is a pattern with something left to bind.
    pub fn is_open(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Wildcard => true,
            Expr::Var(variable) => !self.get(*variable).is_known(),
            Expr::List(items) | Expr::Term(_, items) => items.iter().any(|item| self.is_open(item)),
            _ => false,
        }
    }

    /// Undoes all that `attempt` binds.
    pub fn scoped<T>(&mut self, attempt: impl FnOnce(&mut Self) -> T) -> T {
        let (bound, wildcards, things) = (self.trail.len(), self.wildcards.len(), self.things.len());
        let unordered = self.unordered;
        let result = attempt(self);
        for variable in self.trail.drain(bound..) {
            self.values[variable.0 as usize] = Value::Unknown;
        }
        self.wildcards.truncate(wildcards);
        self.things.truncate(things);
        self.unordered = unordered;
        result
    }
}

/// Receives each match, and returns true to end the search.
type Next<'n> = &'n mut dyn FnMut(&mut Bindings) -> Step<bool>;

/// The answers so far to each call, by relation and given arguments, while a recursive relation is being solved.
#[derive(Default)]
struct Answers {
    found: Table<(Name, Vec<Value>), Vec<Vec<Value>>>,
    grew: bool,
}

/// A way of looking at the blackboard.
#[derive(Clone, Copy)]
pub struct View<'v> {
    pub program: &'v Program,
    pub board: &'v Blackboard,
    pub newest_first: bool,
    /// Facts that cannot be what a match rests on. They still count under `not` and in values.
    pub doubted: &'v [u64],
    recursion: Option<(u32, &'v RefCell<Answers>)>,
    effort: &'v Cell<u64>,
}

impl<'v> View<'v> {
    pub fn new(program: &'v Program, board: &'v Blackboard, effort: &'v Cell<u64>) -> Self {
        Self { program, board, newest_first: false, doubted: &[], recursion: None, effort }
    }

    pub fn preferring(self, newest_first: bool) -> Self {
        Self { newest_first, ..self }
    }

    pub fn doubting(self, doubted: &'v [u64]) -> Self {
        Self { doubted, ..self }
    }

    pub fn plain(self) -> Self {
        Self::new(self.program, self.board, self.effort)
    }

    pub fn spend(&self) -> Step {
        self.effort.set(self.effort.get().checked_sub(1).ok_or(Stop::Tired)?);
        Ok(())
    }

    pub fn holds(&self, goals: &[Goal], bindings: &mut Bindings) -> Step<bool> {
        self.solve(goals, bindings, &mut |_| Ok(true))
    }

    pub fn first(&self, goals: &[Goal], bindings: &mut Bindings) -> Step<Option<Bindings>> {
        let mut first = None;
        self.solve(goals, bindings, &mut |found| Ok(first.replace(found.clone()).is_none()))?;
        Ok(first)
    }

    pub fn collect<T>(
        &self,
        goals: &[Goal],
        bindings: &mut Bindings,
        mut keep: impl FnMut(&mut Bindings) -> Step<T>,
    ) -> Step<Vec<T>> {
        let mut all = Vec::new();
        self.solve(goals, bindings, &mut |found| {
            all.push(keep(found)?);
            Ok(false)
        })?;
        Ok(all)
    }

    fn solve(&self, goals: &[Goal], bindings: &mut Bindings, next: Next<'_>) -> Step<bool> {
        let Some((goal, rest)) = goals.split_first() else { return next(bindings) };
        self.spend()?;
        let next = &mut |bindings: &mut Bindings| self.solve(rest, bindings, next);
        let holds = match &goal.kind {
            GoalKind::IsA(subject, frame) => return self.instances(subject, frame, bindings, next),
            GoalKind::Fact(name, patterns) => return self.facts(name, patterns, bindings, next),
            GoalKind::Call(name, patterns) => return self.call(name, patterns, bindings, next),
            GoalKind::Or(branches) => return self.either(branches, bindings, next),
            GoalKind::Includes(list, item) => {
                let (items, open) = (distinct(self.value(list, bindings)?.items()?.to_vec()), bindings.is_open(item));
                return self.each(items, bindings, next, |value, bindings| {
                    bindings.things.extend(open.then(|| value.clone()));
                    self.unify(item, &value, bindings)
                });
            }
            GoalKind::Compare(left, Comparison::Equal, right) => {
                let (pattern, given) = if bindings.is_open(right) { (right, left) } else { (left, right) };
                let value = self.value(given, bindings)?;
                return bindings.scoped(|bindings| {
                    // An equality has one outcome, so a `_` in it has no matches to tell apart.
                    let wildcards = bindings.wildcards.len();
                    let fits = self.unify(pattern, &value, bindings)?;
                    bindings.wildcards.truncate(wildcards);
                    Ok(fits && next(bindings)?)
                });
            }
            GoalKind::Compare(left, comparison, right) => {
                compare(&self.value(left, bindings)?, *comparison, &self.value(right, bindings)?)?
            }
            GoalKind::Known(subject, known) => self.value(subject, bindings)?.is_known() == *known,
            GoalKind::Excludes(list, item) => {
                let (list, item) = (self.value(list, bindings)?, self.value(item, bindings)?);
                list.is_known() && item.is_known() && !list.items()?.contains(&item)
            }
            GoalKind::KindOf(below, above) if !bindings.is_open(below) && !bindings.is_open(above) => {
                let (below, above) = (self.value(below, bindings)?, self.value(above, bindings)?);
                below.is_known() && below != above && self.descends(below.name()?, above.name()?)
            }
            GoalKind::Not(inner) => !self.plain().holds(inner, bindings)?,
            GoalKind::Exists(inner) => self.holds(inner, bindings)?,
            GoalKind::Fail => false,
            GoalKind::Cut => {
                next(bindings)?;
                bindings.cut = true;
                return Ok(true);
            }
            _ => return Err(Stop::Unsupported),
        };
        Ok(holds && next(bindings)?)
    }

    /// One loop: goes on to `next` with each candidate that fits.
    fn each<T>(
        &self,
        candidates: impl IntoIterator<Item = T>,
        bindings: &mut Bindings,
        next: Next<'_>,
        mut fits: impl FnMut(T, &mut Bindings) -> Step<bool>,
    ) -> Step<bool> {
        for candidate in candidates {
            self.spend()?;
            if bindings.scoped(|bindings| Ok(fits(candidate, bindings)? && next(bindings)?))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn by_age(&self, count: usize) -> impl Iterator<Item = usize> {
        (0..count).map(move |place| if self.newest_first { count - 1 - place } else { place })
    }

    fn instances(&self, subject: &Expr, frame: &Name, bindings: &mut Bindings, next: Next<'_>) -> Step<bool> {
        let objects = &self.board.objects;
        let places: Vec<usize> = if bindings.is_open(subject) {
            self.by_age(objects.len()).collect()
        } else {
            objects.get_index_of(&self.value(subject, bindings)?).into_iter().collect()
        };
        let candidates = places.into_iter().filter_map(|place| objects.get_index(place));
        self.each(candidates, bindings, next, |(instance, object), bindings| {
            if !object.frame.as_ref().is_some_and(|own| self.descends(own, frame)) {
                return Ok(false);
            }
            bindings.things.push(instance.clone());
            self.unify(subject, instance, bindings)
        })
    }

    fn facts(&self, name: &Name, patterns: &[Expr], bindings: &mut Bindings, next: Next<'_>) -> Step<bool> {
        let facts = self.board.facts_named(name);
        self.each(self.by_age(facts.len()).map(|place| &facts[place]), bindings, next, |fact, bindings| {
            let fits = !self.doubted.contains(&fact.id) && self.unify_all(patterns, &fact.arguments, bindings)?;
            bindings.things.extend(fits.then(|| Value::int(fact.id as i64)));
            bindings.wildcards.extend(fits.then(|| Value::int(fact.id as i64)));
            Ok(fits)
        })
    }

    fn either(&self, branches: &[Vec<Goal>], bindings: &mut Bindings, next: Next<'_>) -> Step<bool> {
        let shared: Vec<Var> = bound_by_all(branches).into_iter().filter(|v| !bindings.get(*v).is_known()).collect();
        let mut rows = Vec::new();
        for branch in branches {
            let row = |found: &mut Bindings| Ok(shared.iter().map(|v| found.get(*v).clone()).collect::<Vec<_>>());
            rows.extend(self.collect(branch, bindings, row)?);
        }
        self.each(distinct(rows), bindings, next, |row, bindings| {
            shared.iter().zip(&row).for_each(|(variable, value)| bindings.bind(*variable, value.clone()));
            bindings.things.extend(row);
            Ok(true)
        })
    }

    /// The arguments of a call, unknown where they are open. None if one that is not open is unknown.
    pub fn given(&self, patterns: &[Expr], bindings: &mut Bindings) -> Step<Option<Vec<Value>>> {
        let mut given = Vec::new();
        for pattern in patterns {
            let open = bindings.is_open(pattern);
            let value = if open { Value::Unknown } else { self.value(pattern, bindings)? };
            if !open && !value.is_known() {
                return Ok(None);
            }
            given.push(value);
        }
        Ok(Some(given))
    }

    pub fn enter(&self, head: &[Expr], given: &[Value], bindings: &mut Bindings) -> Step<bool> {
        for (pattern, value) in head.iter().zip(given) {
            if value.is_known() && !self.unify(pattern, value, bindings)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn call(&self, name: &Name, patterns: &[Expr], bindings: &mut Bindings, next: Next<'_>) -> Step<bool> {
        let Some(given) = self.given(patterns, bindings)? else { return Ok(false) };
        let relation = &self.program.relations[&(name.clone(), given.len())];
        let answers = match (relation.cycle, self.recursion) {
            (None, _) => self.clause_by_clause(relation, &given)?,
            (Some(cycle), Some((current, answers))) if cycle == current => {
                let answers = &mut *answers.borrow_mut();
                let call = (name.clone(), given.clone());
                answers.grew |= !answers.found.contains_key(&call);
                answers.found.entry(call).or_default().clone()
            }
            (Some(cycle), _) => self.until_nothing_is_new(cycle, name, &given)?,
        };
        let unordered = relation.cycle.is_some() && answers.len() > 1;
        self.each(answers, bindings, next, |answer, bindings| {
            let found = answer.iter().zip(&given).filter(|(_, given)| !given.is_known());
            bindings.things.extend(found.map(|(value, _)| value.clone()));
            bindings.unordered |= unordered;
            self.unify_all(patterns, &answer, bindings)
        })
    }

    fn clause_by_clause(&self, relation: &Relation, given: &[Value]) -> Step<Vec<Vec<Value>>> {
        let mut answers = Vec::new();
        for clause in &relation.clauses {
            let bindings = &mut Bindings::new(&clause.body.variables);
            // A preference orders the matches, and may not change which there are.
            let commits = clause.body.goals.iter().any(|goal| goal.kind == GoalKind::Cut);
            let view = self.preferring(self.newest_first && !commits);
            if self.enter(&clause.head, given, bindings)? {
                answers.extend(view.collect(&clause.body.goals, bindings, |found| {
                    let argument = |(pattern, given): (&Expr, &Value)| {
                        if given.is_known() { Ok(given.clone()) } else { self.value(pattern, found) }
                    };
                    clause.head.iter().zip(given).map(argument).collect()
                })?);
            }
            if bindings.cut {
                break;
            }
        }
        Ok(distinct(answers))
    }

    fn until_nothing_is_new(&self, cycle: u32, name: &Name, given: &[Value]) -> Step<Vec<Vec<Value>>> {
        let answers = RefCell::new(Answers { grew: true, ..Answers::default() });
        answers.borrow_mut().found.insert((name.clone(), given.to_vec()), Vec::new());
        let inside = View { recursion: Some((cycle, &answers)), ..*self };
        while std::mem::take(&mut answers.borrow_mut().grew) {
            let calls: Vec<_> = answers.borrow().found.keys().cloned().collect();
            for call in calls {
                let found =
                    inside.clause_by_clause(&self.program.relations[&(call.0.clone(), call.1.len())], &call.1)?;
                let (count, answers) = (found.len(), &mut *answers.borrow_mut());
                answers.grew |= answers.found.insert(call, found).is_some_and(|before| before.len() < count);
            }
        }
        Ok(answers.into_inner().found[0].clone())
    }

    pub fn unify_all(&self, patterns: &[Expr], values: &[Value], bindings: &mut Bindings) -> Step<bool> {
        if patterns.len() != values.len() {
            return Ok(false);
        }
        for (pattern, value) in patterns.iter().zip(values) {
            if !self.unify(pattern, value, bindings)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn unify(&self, pattern: &Expr, value: &Value, bindings: &mut Bindings) -> Step<bool> {
        match (pattern, value) {
            (_, Value::Unknown) => return Ok(false),
            (Expr::Wildcard, _) => bindings.wildcards.push(value.clone()),
            (Expr::Var(variable), _) if bindings.is_open(pattern) => bindings.bind(*variable, value.clone()),
            (Expr::List(patterns), Value::List(items)) => return self.unify_all(patterns, items, bindings),
            (Expr::Term(wanted, patterns), Value::Term(name, arguments)) if wanted == name => {
                return self.unify_all(patterns, arguments, bindings);
            }
            (Expr::List(_) | Expr::Term(..), _) => return Ok(false),
            _ => return Ok(self.value(pattern, bindings)? == *value),
        }
        Ok(true)
    }
}

fn compare(left: &Value, comparison: Comparison, right: &Value) -> Step<bool> {
    Ok(match comparison {
        Comparison::Equal => left.is_known() && left == right,
        Comparison::NotEqual => left.is_known() && right.is_known() && left != right,
        Comparison::Less => left.order(right)?.is_some_and(|order| order.is_lt()),
        Comparison::AtMost => left.order(right)?.is_some_and(|order| order.is_le()),
        Comparison::Greater => left.order(right)?.is_some_and(|order| order.is_gt()),
        Comparison::AtLeast => left.order(right)?.is_some_and(|order| order.is_ge()),
    })
}

/// The variables that are bound once the goal holds.
pub fn bound_by(goal: &Goal) -> BTreeSet<Var> {
    fn inside(pattern: &Expr) -> Vec<Var> {
        match pattern {
            Expr::Var(variable) => vec![*variable],
            Expr::List(items) | Expr::Term(_, items) => items.iter().flat_map(inside).collect(),
            _ => Vec::new(),
        }
    }
    let patterns = match &goal.kind {
        GoalKind::IsA(pattern, _) | GoalKind::Includes(_, pattern) => vec![pattern],
        GoalKind::Compare(left, Comparison::Equal, right) => vec![left, right],
        GoalKind::Fact(_, patterns) | GoalKind::Call(_, patterns) => patterns.iter().collect(),
        GoalKind::Or(branches) => return bound_by_all(branches),
        _ => Vec::new(),
    };
    patterns.into_iter().flat_map(inside).collect()
}

fn bound_by_all(branches: &[Vec<Goal>]) -> BTreeSet<Var> {
    let bound = branches.iter().map(|branch| branch.iter().flat_map(bound_by).collect::<BTreeSet<_>>());
    bound.reduce(|all, one| &all & &one).unwrap_or_default()
}
