//! The blackboard as it was at an earlier moment, and what some conditions rested on then.
//!
//! A firing's record holds only its bindings. The facts and slots behind it are found afterwards, by going through its
//! conditions with each read answered from the record, and all else left to the ordinary matcher.

use stagecue_dsl::Label;
use stagecue_dsl::ir::{Expr, GLOBAL, Goal, GoalKind, Name, Node};

use super::provenance::{Record, key};
use super::scope::{Scope, as_conditions, equal, goal, term};
use crate::{Event, Session, Value};

/// How many ways to satisfy one condition are tried, and how many conditions for one firing.
const WAYS: usize = 32;
const STEPS: usize = 2000;
/// How many of an aggregate's matches count as premises.
const TERMS: usize = 5;
const DEPTH: usize = 32;

/// How many records had been made.
pub type Time = usize;

/// Something that a match rested on.
#[derive(Clone, PartialEq)]
pub enum Premise {
    Fact(Value),
    Slot(Value, Name, Value),
    Instance(Value),
    /// A call, the clause that answered it, and what that rested on.
    Call(Value, Label, Vec<Premise>),
    /// A `not`, or a condition that the record cannot account for.
    Condition(Label),
}

/// Bindings, and what they rest on.
pub type Proof = (Scope, Vec<Premise>);

pub struct Past<'a> {
    pub session: &'a mut Session,
    pub path: &'a [&'a Record],
    keys: Vec<u64>,
    steps: usize,
    calls: Vec<Vec<Value>>,
}

impl<'a> Past<'a> {
    pub fn new(session: &'a mut Session, path: &'a [&'a Record]) -> Self {
        Self { session, path, keys: path.iter().map(|record| record.key).collect(), steps: 0, calls: Vec::new() }
    }

    /// The times of the records with this key, in a range.
    pub fn find(&self, key: u64, times: std::ops::Range<Time>) -> impl DoubleEndedIterator<Item = Time> {
        times.filter(move |&time| self.keys[time] == key)
    }

    /// When a fact or an instance came or went, and which.
    pub fn turns(
        &self,
        subject: &Value,
        times: std::ops::Range<Time>,
    ) -> impl DoubleEndedIterator<Item = (Time, bool)> {
        self.find(key(subject), times).filter_map(move |time| match &self.path[time].event {
            Event::Remember { fact: it, .. } | Event::Create { instance: it, .. } if it == subject => {
                Some((time, true))
            }
            Event::Forget { fact: it, .. } | Event::Destroy { instance: it } if it == subject => Some((time, false)),
            _ => None,
        })
    }

    fn existed(&self, subject: &Value, time: Time, exists_now: bool) -> bool {
        self.turns(subject, time..self.path.len()).next().map_or(exists_now, |(_, came)| !came)
    }

    /// The writes to a slot, with the values before and after.
    fn writes(
        &self,
        owner: &Value,
        slot: &Name,
        times: std::ops::Range<Time>,
    ) -> impl DoubleEndedIterator<Item = (Time, &'a Value, &'a Value)> {
        self.find(key((owner, slot)), times).filter_map(move |time| match &self.path[time].event {
            Event::Write { owner: it, slot: its, from, to } if (it, its) == (owner, slot) => Some((time, from, to)),
            _ => None,
        })
    }

    /// The last record before this time that gave the owner a value of its own.
    pub fn last_set(&self, owner: &Value, slot: &Name, time: Time) -> Option<(Time, &'a Value)> {
        self.writes(owner, slot, 0..time).next_back().map(|(time, _, to)| (time, to)).or_else(|| {
            let (born, _) = self.turns(owner, 0..time).rfind(|(_, came)| *came)?;
            let Event::Create { slots, .. } = &self.path[born].event else { return None };
            slots.iter().find(|(name, _)| name == slot).map(|(_, value)| (born, value))
        })
    }

    /// The frame whose value or formula the owner reads, for want of its own.
    pub fn giver(&mut self, owner: &Value, slot: &Name) -> Option<Name> {
        let mut view = |owner: &Value| self.session.slots(owner).ok()?.into_iter().find(|view| view.name == *slot);
        if let Some(view) = view(owner) {
            return view.inherited_from;
        }
        let Value::Instance { frame, .. } = owner else { return None };
        view(&Value::Name(frame.clone())).map(|view| view.inherited_from.unwrap_or_else(|| frame.clone()))
    }

    pub fn slot(&mut self, owner: &Value, slot: &Name, time: Time) -> Value {
        let giver = self.giver(owner, slot);
        if let Some((_, value)) = self.last_set(owner, slot, time).filter(|_| giver.is_none() || time < self.path.len())
        {
            return value.clone();
        }
        if let Some((_, from, _)) = self.writes(owner, slot, time..self.path.len()).next() {
            return from.clone();
        }
        match giver.filter(|_| time < self.path.len()) {
            Some(frame) => match self.formula(owner, &frame, slot, time) {
                Some((value, _)) => value,
                None => self.slot(&Value::Name(frame), slot, time),
            },
            None => self.session.get(owner, slot).unwrap_or_default(),
        }
    }

    /// What a default over `its` slots came to, and what it read.
    pub fn formula(&mut self, owner: &Value, frame: &str, slot: &Name, time: Time) -> Option<(Value, Vec<Premise>)> {
        let code = self.session.program.code.clone();
        let formula = code.program().frames.get(frame)?.slots.get(slot)?.as_ref().filter(|it| it.reads_its)?;
        if self.calls.len() >= DEPTH {
            return None;
        }
        let mut proof = (Scope::new(&formula.variables).with([(&formula.variables[0], owner)]), Vec::new());
        self.calls.push(Vec::new());
        let settled = self.settle(&formula.value, &mut proof, time);
        self.calls.pop();
        Some((self.session.value_of(&proof.0, &settled), proof.1))
    }

    /// The expression with each read replaced by the value that it gave.
    pub fn settle(&mut self, expr: &Expr, proof: &mut Proof, time: Time) -> Expr {
        let mut all = |items: &[Expr]| items.iter().map(|item| self.settle(item, proof, time)).collect::<Box<_>>();
        let (owner, slot) = match expr {
            Expr::Global(name) => (GLOBAL.into(), Value::Name(name.clone())),
            Expr::Slot(owner, slot) => {
                let parts = all(&[(**owner).clone(), (**slot).clone()]);
                (self.session.value_of(&proof.0, &parts[0]), self.session.value_of(&proof.0, &parts[1]))
            }
            Expr::List(items) => return Expr::List(all(items)),
            Expr::Term(name, items) => return Expr::Term(name.clone(), all(items)),
            Expr::Builtin(builtin, items) => return Expr::Builtin(*builtin, all(items)),
            Expr::Function(name, items) => return Expr::Function(name.clone(), all(items)),
            Expr::Negate(operand) => return Expr::Negate(self.settle(operand, proof, time).into()),
            Expr::Arithmetic(first, rest) => {
                let first = self.settle(first, proof, time);
                let rest = rest.iter().map(|(operator, operand)| (*operator, self.settle(operand, proof, time)));
                return Expr::Arithmetic(first.into(), rest.collect());
            }
            Expr::If(condition, then, otherwise) => {
                let Some(mut met) = self.prove(condition, proof.clone(), time, 1).pop() else {
                    return self.settle(otherwise, proof, time);
                };
                let then = self.settle(then, &mut met, time);
                proof.1 = met.1;
                return proof.0.constant(self.session.value_of(&met.0, &then));
            }
            Expr::Aggregate(aggregate) => {
                for mut term in self.prove(&aggregate.over, (proof.0.clone(), Vec::new()), time, TERMS) {
                    self.settle(&aggregate.of, &mut term, time);
                    proof.1.extend(term.1);
                }
                return expr.clone();
            }
            Expr::Host(name, items) => return Expr::Host(name.clone(), all(items)),
            _ => return expr.clone(),
        };
        let (Value::Name(_) | Value::Instance { .. }, Value::Name(slot)) = (&owner, slot) else { return Expr::Unknown };
        let value = self.slot(&owner, &slot, time);
        proof.1.push(Premise::Slot(owner, slot, value.clone()));
        proof.0.constant(value)
    }

    /// What conditions rested on, given that they held with these bindings.
    pub fn premises(&mut self, goals: &[Goal], scope: Scope, time: Time) -> Proof {
        self.steps = 0;
        goals.iter().fold((scope, Vec::new()), |mut proof, condition| {
            if matches!(condition.kind, GoalKind::Not(_)) {
                proof.1.push(self.unexplained(&proof.0, condition));
                return proof;
            }
            self.ways(condition, proof.clone(), time, 1).pop().unwrap_or_else(|| {
                let mut parts = proof.clone();
                Node::Goal(condition).children(&mut |child| {
                    if let Node::Expr(expr) = child {
                        self.settle(expr, &mut parts, time);
                    }
                });
                // An aggregate is worked out in the present, so its test may fail now; what it read then still stands.
                proof.1 = parts.1;
                proof.1.retain(|premise| !matches!(premise, Premise::Slot(_, _, Value::Unknown)));
                proof.1.push(self.unexplained(&proof.0, condition));
                proof
            })
        })
    }

    fn unexplained(&self, scope: &Scope, condition: &Goal) -> Premise {
        Premise::Condition(scope.place(self.session.program.code.program(), condition.span))
    }

    fn prove(&mut self, goals: &[Goal], proof: Proof, time: Time, most: usize) -> Vec<Proof> {
        let Some((first, rest)) = goals.split_first() else { return vec![proof] };
        let mut proofs = Vec::new();
        for way in self.ways(first, proof, time, if rest.is_empty() { most } else { WAYS }) {
            if proofs.len() < most {
                proofs.extend(self.prove(rest, way, time, most - proofs.len()));
            }
        }
        proofs
    }

    /// The first ways in which one condition held.
    fn ways(&mut self, condition: &Goal, mut proof: Proof, time: Time, most: usize) -> Vec<Proof> {
        self.steps += 1;
        if self.steps > STEPS {
            return Vec::new();
        }
        let mut settle = |expr: &Expr| self.settle(expr, &mut proof, time);
        let test = match &condition.kind {
            GoalKind::Compare(left, comparison, right) => GoalKind::Compare(settle(left), *comparison, settle(right)),
            GoalKind::Known(value, known) => GoalKind::Known(settle(value), *known),
            GoalKind::Includes(list, item) => GoalKind::Includes(settle(list), settle(item)),
            GoalKind::Excludes(list, item) => GoalKind::Excludes(settle(list), settle(item)),
            GoalKind::IsA(subject, frame) => {
                let subject = settle(subject);
                return self.instances(&subject, frame, proof, time, most);
            }
            GoalKind::Fact(name, arguments) | GoalKind::Call(name, arguments) => {
                let arguments: Vec<_> = arguments.iter().map(settle).collect();
                let arguments: Vec<_> = arguments.iter().map(|it| proof.0.without_wildcards(it)).collect();
                return match condition.kind {
                    GoalKind::Fact(..) => self.facts(name, &arguments, proof, time, most),
                    _ => self.answers(name, &arguments, proof, time, most),
                };
            }
            GoalKind::Not(goals) => {
                let holds = self.prove(goals, proof.clone(), time, 1).is_empty();
                proof.1.push(self.unexplained(&proof.0, condition));
                return Vec::from_iter(holds.then_some(proof));
            }
            GoalKind::Exists(goals) => {
                let inside = self.prove(goals, proof.clone(), time, 1).pop();
                return Vec::from_iter(inside.map(|(_, premises)| (proof.0, premises)));
            }
            GoalKind::Or(branches) => {
                let ways = branches.iter().flat_map(|branch| self.prove(branch, proof.clone(), time, most));
                return ways.take(most).collect();
            }
            other => other.clone(),
        };
        let matches = self.session.first_matches(&proof.0, &[goal(test)], most).unwrap_or_default();
        matches.into_iter().map(|scope| (scope, proof.1.clone())).collect()
    }

    fn instances(&mut self, subject: &Expr, frame: &Name, proof: Proof, time: Time, most: usize) -> Vec<Proof> {
        let (mut scope, premises) = proof;
        let subject = scope.without_wildcards(subject);
        let living = self.session.first_matches(&scope, &[goal(GoalKind::IsA(subject.clone(), frame.clone()))], WAYS);
        let is_given = scope.is_ground(&subject);
        let gone = |event: &Event| match event {
            Event::Destroy { instance: it @ Value::Instance { frame: own, .. } } if own == frame => Some(it.clone()),
            Event::Destroy { instance } if is_given => Some(instance.clone()),
            _ => None,
        };
        let then = self.then(&subject, &scope, living.unwrap_or_default(), gone, time, most);
        then.into_iter().map(|(scope, it)| (scope, [&premises[..], &[Premise::Instance(it)]].concat())).collect()
    }

    fn facts(&mut self, name: &Name, arguments: &[Expr], proof: Proof, time: Time, most: usize) -> Vec<Proof> {
        let (scope, premises) = proof;
        let standing =
            self.session.first_matches(&scope, &[goal(GoalKind::Fact(name.clone(), arguments.into()))], WAYS);
        let gone = |event: &Event| match event {
            Event::Forget { fact, .. } if fact.as_fact().is_some_and(|(own, _)| own == &**name) => Some(fact.clone()),
            _ => None,
        };
        let then = self.then(&term(name, arguments), &scope, standing.unwrap_or_default(), gone, time, most);
        then.into_iter().map(|(scope, it)| (scope, [&premises[..], &[Premise::Fact(it)]].concat())).collect()
    }

    /// What matched a pattern at that time: among the present matches, and among what has gone since.
    fn then(
        &mut self,
        pattern: &Expr,
        scope: &Scope,
        present: Vec<Scope>,
        gone: impl Fn(&Event) -> Option<Value>,
        time: Time,
        most: usize,
    ) -> Vec<(Scope, Value)> {
        if scope.is_ground(pattern) {
            let subject = self.session.value_of(scope, pattern);
            return Vec::from_iter(self.existed(&subject, time, !present.is_empty()).then(|| (scope.clone(), subject)));
        }
        let mut found = Vec::new();
        for matched in present {
            let subject = self.session.value_of(&matched, pattern);
            if found.len() < most && self.existed(&subject, time, true) {
                found.push((matched, subject));
            }
        }
        for subject in self.path[time..].iter().filter_map(|record| gone(&record.event)).take(STEPS) {
            let mut scope = scope.clone();
            let test = equal(scope.constant(subject.clone()), pattern.clone());
            if found.len() < most
                && found.iter().all(|(_, known)| *known != subject)
                && let Some(matched) = self.session.first_match(&scope, &[test])
                && self.existed(&subject, time, false)
            {
                found.push((matched, subject));
            }
        }
        found
    }

    fn answers(&mut self, name: &Name, arguments: &[Expr], proof: Proof, time: Time, most: usize) -> Vec<Proof> {
        let given: Vec<_> = arguments.iter().map(|argument| self.session.value_of(&proof.0, argument)).collect();
        let (code, call) = (self.session.program.code.clone(), [&[Value::Name(name.clone())], &given[..]].concat());
        let relation = code.program().relations.get(&(name.clone(), arguments.len()));
        let Some(relation) = relation.filter(|_| self.calls.len() < DEPTH && !self.calls.contains(&call)) else {
            return Vec::new();
        };
        self.calls.push(call);
        let mut proofs = Vec::new();
        for clause in &relation.clauses {
            let Some(start) = self.session.enter_clause(clause, &given).filter(|_| proofs.len() < most) else {
                continue;
            };
            let place = start.place(code.program(), clause.body.span);
            for (inner, premises) in self.prove(&as_conditions(&clause.body.goals), (start, Vec::new()), time, most) {
                let answer = clause.head.iter().zip(&given).map(|(head, given)| match given {
                    Value::Unknown => self.session.value_of(&inner, head),
                    given => given.clone(),
                });
                let (answer, mut scope) = (Value::fact(name.clone(), answer.collect()), proof.0.clone());
                let test = equal(scope.constant(answer.clone()), term(name, arguments));
                let premises = [&proof.1[..], &[Premise::Call(answer, place.clone(), premises)]].concat();
                proofs.extend(self.session.first_match(&scope, &[test]).map(|scope| (scope, premises)));
            }
        }
        self.calls.pop();
        proofs.truncate(most);
        proofs
    }
}
