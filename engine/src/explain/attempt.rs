//! The closest that some conditions come to a match.
//!
//! The longest run of conditions from the left that has a match says which condition fails. Of that run's first few
//! matches, the closest is the one that passes most of the later conditions, and then misses by least.

use stagecue_dsl::ir::{Comparison, Expr, Goal, GoalKind, Name};
use stagecue_dsl::{Label, Source};

use super::finding::{Finding, spell_call};
use super::scope::{Scope, as_conditions};
use super::spelling::quote;
use crate::{Error, Session, Value};

const CANDIDATES: usize = 64;
/// No further candidate is tried once searches have looked at this many facts and instances.
const WORK: u64 = 200_000;
/// How deep relations are opened, and how many clauses and branches in all.
const DEPTH: usize = 6;
const OPENINGS: usize = 24;

/// Conditions, and how far one set of bindings gets through them.
#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    /// For a clause of a relation, the call and where the clause stands.
    pub clause: Option<(String, Label)>,
    /// The variables that were bound on the way.
    pub bindings: Vec<(Name, Value)>,
    /// In the order in which they are written.
    pub conditions: Vec<Condition>,
}

/// One condition of an [`Attempt`].
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    /// As it is written, on one line.
    pub text: String,
    /// Where it is written.
    pub place: Label,
    /// How it fared.
    pub status: Status,
    /// What it saw.
    pub finding: Option<Finding>,
    /// The clauses or branches that failed; or, for a `not`, the match that blocks it.
    pub inside: Vec<Attempt>,
}

/// How a condition fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It holds.
    Holds,
    /// It does not hold.
    Fails,
    /// It is a `not` or an `every`, and what it rules out is there.
    Blocked,
    /// One to its left failed.
    Untried,
}

impl Attempt {
    /// The condition that stopped it, with its index.
    pub fn obstacle(&self) -> Option<(usize, &Condition)> {
        self.conditions.iter().enumerate().find(|(_, it)| matches!(it.status, Status::Fails | Status::Blocked))
    }
}

impl Session {
    /// The first match of conditions such as `C is a customer and C's balance > 100`, or else the closest.
    pub fn closest(&mut self, conditions: impl Into<Source>) -> Result<Attempt, Error> {
        let snippet = self.program.checked().conditions(conditions.into()).map_err(Error::Load)?;
        Inquiry::new(self).attempt(&Scope::of_snippet(&snippet), &snippet.body.goals, None)
    }
}

pub struct Inquiry<'s> {
    session: &'s mut Session,
    /// The calls that are being looked into, outermost first.
    calls: Vec<String>,
    openings: usize,
}

impl<'s> Inquiry<'s> {
    pub fn new(session: &'s mut Session) -> Self {
        Self { session, calls: Vec::new(), openings: 0 }
    }

    /// The bindings of `outer` have been shown already.
    pub fn attempt(&mut self, start: &Scope, goals: &[Goal], outer: Option<&Scope>) -> Result<Attempt, Error> {
        let (mut held, mut scope, mut error) = (0, start.clone(), None);
        while held < goals.len() {
            // Most conditions hold of the match in hand, which spares a search of the whole run.
            let further = match self.session.first_match(&scope, &goals[held..=held]) {
                Some(further) => Ok(Some(further)),
                None => self.session.first_matches(start, &goals[..=held], 1).map(|mut matches| matches.pop()),
            };
            match further {
                Ok(Some(further)) => (held, scope) = (held + 1, further),
                Ok(None) => break,
                Err(Error::Run(diagnostic)) => {
                    error = Some(diagnostic.message);
                    break;
                }
                Err(Error::Invalid(message)) => {
                    error = Some(message);
                    break;
                }
                Err(other) => return Err(other),
            }
        }
        if (1..goals.len()).contains(&held) {
            scope = self.best_candidate(start, goals, held, error.is_some()).unwrap_or(scope);
        }
        let mut conditions: Vec<Condition> = Vec::new();
        for (index, goal) in goals.iter().enumerate() {
            let status = if index < held { Status::Holds } else { Status::Untried };
            let mut condition = self.condition(&scope, goal, status);
            if index == held {
                match error.take() {
                    Some(error) => (condition.status, condition.finding) = (Status::Fails, Some(Finding::Error(error))),
                    None => self.failure(&scope, goal, &mut condition)?,
                }
            }
            // `another` is several goals in one place.
            if conditions.last().is_some_and(|last| last.place.range == condition.place.range) {
                if index != held {
                    continue;
                }
                conditions.pop();
            }
            conditions.push(condition);
        }
        Ok(Attempt { clause: None, bindings: scope.bindings_beyond(outer), conditions })
    }

    fn condition(&mut self, scope: &Scope, goal: &Goal, status: Status) -> Condition {
        let place = scope.place(self.session.program.code.program(), goal.span);
        Condition { text: quote(&place), place, status, finding: None, inside: Vec::new() }
    }

    fn best_candidate(&mut self, start: &Scope, goals: &[Goal], held: usize, has_error: bool) -> Option<Scope> {
        let mut candidates = self.session.first_matches(start, &goals[..held], CANDIDATES).ok()?.into_iter();
        if has_error {
            return candidates.find(|scope| self.session.first_matches(scope, &goals[held..=held], 1).is_err());
        }
        let (budget, mut best) = (self.session.work + WORK, None::<((usize, f64), Scope)>);
        for scope in candidates {
            let merit = (self.later_successes(&scope, &goals[held + 1..]), -self.gap(&scope, &goals[held]));
            if best.as_ref().is_none_or(|(best, _)| merit > *best) {
                best = Some((merit, scope));
            }
            if self.session.work > budget {
                break;
            }
        }
        best.map(|(_, scope)| scope)
    }

    fn later_successes(&mut self, scope: &Scope, goals: &[Goal]) -> usize {
        let mut scope = scope.clone();
        let mut holds = |goal: &&Goal| {
            self.session.first_match(&scope, std::slice::from_ref(*goal)).map(|further| scope = further).is_some()
        };
        goals.iter().filter(|goal| holds(goal)).count()
    }

    /// By how much a comparison of numbers misses.
    fn gap(&mut self, scope: &Scope, goal: &Goal) -> f64 {
        let GoalKind::Compare(left, comparison, right) = &goal.kind else { return f64::INFINITY };
        match [left, right].map(|side| self.session.value_of(scope, side).as_f64()) {
            [Some(left), Some(right)] if *comparison != Comparison::NotEqual => (left - right).abs(),
            _ => f64::INFINITY,
        }
    }

    fn failure(&mut self, scope: &Scope, goal: &Goal, condition: &mut Condition) -> Result<(), Error> {
        condition.status = Status::Fails;
        condition.finding = self.session.finding(scope, goal, false);
        match &goal.kind {
            GoalKind::Not(goals) => {
                condition.status = Status::Blocked;
                condition.inside.extend(self.witness(scope, goals, Some(scope))?);
            }
            GoalKind::Exists(goals) => condition.inside.push(self.attempt(scope, goals, Some(scope))?),
            GoalKind::Or(branches) => {
                for branch in branches {
                    if self.may_open() {
                        condition.inside.push(self.attempt(scope, branch, Some(scope))?);
                    }
                }
            }
            GoalKind::Call(name, arguments) if condition.finding.is_none() => {
                self.open(scope, name, arguments, false, condition)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// The first match of some conditions, with what each of them saw.
    pub fn witness(&mut self, start: &Scope, goals: &[Goal], outer: Option<&Scope>) -> Result<Option<Attempt>, Error> {
        let Some(matched) = self.session.first_match(start, goals) else { return Ok(None) };
        let mut conditions = Vec::new();
        for goal in goals {
            let mut condition = self.condition(&matched, goal, Status::Holds);
            match &goal.kind {
                GoalKind::Call(name, arguments) => self.open(&matched, name, arguments, true, &mut condition)?,
                GoalKind::Not(goals) => {
                    let denied = self.attempt(&matched, goals, Some(&matched))?;
                    // `every` has no `not` in its text: its counterexample is what fails its second part.
                    if condition.text.starts_with("every") || condition.text.starts_with('[') {
                        conditions.extend(denied.conditions);
                        continue;
                    }
                    condition.inside.push(denied);
                }
                GoalKind::Or(branches) => {
                    let branch = branches.iter().find(|branch| self.session.first_match(&matched, branch).is_some());
                    if let Some(branch) = branch {
                        condition.inside.extend(self.witness(&matched, branch, Some(&matched))?);
                    }
                }
                GoalKind::Exists(goals) => condition.inside.extend(self.witness(&matched, goals, Some(&matched))?),
                _ => condition.finding = self.session.finding(&matched, goal, true),
            }
            conditions.push(condition);
        }
        Ok(Some(Attempt { clause: None, bindings: matched.bindings_beyond(outer), conditions }))
    }

    /// Looks inside a relation: at the clause by which it holds, or at each clause that fails.
    fn open(
        &mut self,
        scope: &Scope,
        name: &Name,
        arguments: &[Expr],
        holds: bool,
        condition: &mut Condition,
    ) -> Result<(), Error> {
        let values: Vec<_> = arguments.iter().map(|argument| self.session.value_of(scope, argument)).collect();
        let (call, code) = (spell_call(scope, name, arguments, &values), self.session.program.code.clone());
        let Some(relation) = code.program().relations.get(&(name.clone(), arguments.len())) else { return Ok(()) };
        if self.calls.len() >= DEPTH || self.calls.contains(&call) {
            return Ok(());
        }
        self.calls.push(call.clone());
        let mut is_entered = false;
        for clause in &relation.clauses {
            let Some(start) = self.session.enter_clause(clause, &values) else { continue };
            is_entered = true;
            if !self.may_open() {
                break;
            }
            let goals = as_conditions(&clause.body.goals);
            let attempt = match holds {
                true => self.witness(&start, &goals, None)?,
                false => Some(self.attempt(&start, &goals, None)?),
            };
            let Some(attempt) = attempt else { continue };
            let is_cut = |it: &Condition| it.text == "!" && it.status == Status::Holds;
            let is_last = holds || attempt.conditions.iter().any(is_cut);
            let place = start.place(code.program(), clause.body.span);
            condition.inside.push(Attempt { clause: Some((call.clone(), place)), ..attempt });
            if is_last {
                break;
            }
        }
        self.calls.pop();
        condition.finding = (!is_entered).then_some(Finding::NoClause(call));
        Ok(())
    }

    fn may_open(&mut self) -> bool {
        self.openings += 1;
        self.openings <= OPENINGS
    }
}
