//! Why a rule is not the next to fire.

use stagecue_dsl::ir::{self, Name, Selection};

use super::attempt::{Attempt, Inquiry, Status};
use super::finding::reads;
use super::scope::{Scope, is_written};
use crate::error::undefined;
use crate::{Activation, Error, Session, Value};

/// How many unfired matches are looked through for one with the given bindings.
const SEARCHED: usize = 100_000;

/// The answer to "why does this rule not fire?".
#[derive(Clone, Debug, PartialEq)]
pub struct WhyNot {
    /// The rule that was asked about.
    pub rule: Name,
    /// What stands in its way.
    pub verdict: Verdict,
}

/// What keeps a rule from firing.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields are described with their variants")]
pub enum Verdict {
    /// Its conditions do not hold. This is as close as they come.
    NoMatch(Attempt),
    /// The closest match is stopped by a `not`.
    Blocked(Attempt),
    /// Every match has fired. This is the first, with the slots and globals whose change would let it fire again.
    AlreadyFired { bindings: Vec<(Name, Value)>, watched: Vec<String> },
    /// It has a match, but another comes first: by its score, or else by its place.
    Outranked { own: Activation, winner: Activation, by_score: bool },
    /// The ruleset lacks it. These others have it, and among all the rules it would get this verdict.
    NotInRuleset { ruleset: Name, others: Vec<Name>, otherwise: Box<Verdict> },
    /// It has a match, but the ruleset's `terminate when` holds.
    Terminated { ruleset: Name, test: Attempt },
    /// It has a match, but the ruleset removes each rule that it selects, and has selected this one.
    Removed { ruleset: Name },
    /// Nothing: this match is the next to fire.
    Ready(Activation),
}

impl Verdict {
    /// The closest match, if there is no whole one.
    pub fn closest(&self) -> Option<&Attempt> {
        if let Self::NoMatch(attempt) | Self::Blocked(attempt) = self { Some(attempt) } else { None }
    }
}

impl Session {
    /// Why a rule would not be the next to fire if this ruleset ran now. None is all the program's own rules.
    /// `given` narrows the question to the matches with these bindings.
    pub fn why_not(&mut self, rule: &str, ruleset: Option<&str>, given: &[(Name, Value)]) -> Result<WhyNot, Error> {
        let code = self.program.code.clone();
        let program = code.program();
        let (index, name, definition) = self.enter(None, |_, code| {
            code.ruleset(ruleset)?;
            let found = program.rules.get_full(rule);
            let found = found.ok_or_else(|| undefined("rule", rule, program.rules.keys().map(|name| &**name)))?;
            let variables = || found.2.variables.iter().map(|name| &**name).filter(|name| is_written(name));
            match given.iter().find(|(name, _)| !variables().any(|known| known == &**name)) {
                Some((name, _)) => Err(undefined("variable", name, variables())),
                None => Ok(found),
            }
        })?;
        let verdict = match ruleset.and_then(|ruleset| program.rulesets.get_key_value(ruleset)) {
            Some((ruleset, set)) if !set.rules.contains(&index) => {
                let others = program.rulesets.iter().filter(|(_, set)| set.rules.contains(&index));
                Verdict::NotInRuleset {
                    ruleset: ruleset.clone(),
                    others: others.map(|(name, _)| name.clone()).collect(),
                    otherwise: Box::new(self.judge(rule, definition, given)?),
                }
            }
            set => match self.judge(rule, definition, given)? {
                Verdict::Ready(own) => self.rank(own, index, set)?,
                verdict => verdict,
            },
        };
        Ok(WhyNot { rule: name.clone(), verdict })
    }

    /// The verdict on a rule with no others to compete with.
    fn judge(&mut self, name: &str, rule: &ir::Rule, given: &[(Name, Value)]) -> Result<Verdict, Error> {
        let scope = Scope::new(&rule.variables).with(given.iter().map(|(name, value)| (name, value)));
        let attempt = Inquiry::new(self).attempt(&scope, &rule.conditions, None)?;
        match attempt.obstacle() {
            Some((_, obstacle)) if obstacle.status == Status::Blocked => return Ok(Verdict::Blocked(attempt)),
            Some(_) => return Ok(Verdict::NoMatch(attempt)),
            None => {}
        }
        let mut unfired = self.unfired(name, if given.is_empty() { 1 } else { SEARCHED })?.into_iter();
        if let Some(own) = unfired.find(|it| given.iter().all(|binding| it.bindings.contains(binding))) {
            return Ok(Verdict::Ready(own));
        }
        let matched = scope.with(attempt.bindings.iter().map(|(name, value)| (name, value)));
        let mut watched = Vec::new();
        for condition in &rule.conditions {
            ir::Node::Goal(condition).children(&mut |child| {
                if let ir::Node::Expr(expr) = child {
                    let spelt = reads(expr).into_iter().map(|read| matched.spell(read));
                    spelt.for_each(|read| watched.extend((!watched.contains(&read)).then_some(read)));
                }
            });
        }
        Ok(Verdict::AlreadyFired { bindings: attempt.bindings, watched })
    }

    fn rank(&mut self, own: Activation, rule: usize, set: Option<(&Name, &ir::Ruleset)>) -> Result<Verdict, Error> {
        if let Some((name, set)) = set {
            if let Some(body) = &set.terminate
                && let Some(test) = Inquiry::new(self).witness(&Scope::new(&body.variables), &body.goals, None)?
            {
                return Ok(Verdict::Terminated { ruleset: name.clone(), test });
            }
            let index = self.program.code.program().rulesets.get_index_of(name);
            let left = self.paused.as_ref().filter(|paused| Some(paused.ruleset) == index);
            if let Some(places) = left.and_then(|paused| paused.places.as_ref())
                && !places.iter().any(|&place| set.rules[place as usize] == rule)
            {
                return Ok(Verdict::Removed { ruleset: name.clone() });
            }
        }
        let uses_scores = set.is_none_or(|(_, set)| set.selection != Selection::FirstComeFirstServed);
        Ok(match self.agenda(set.map(|(name, _)| &**name), 1)?.pop() {
            Some(winner) if winner.rule != own.rule || winner.bindings != own.bindings => {
                let by_score = uses_scores && winner.score.as_f64() > own.score.as_f64();
                Verdict::Outranked { own, winner, by_score }
            }
            _ => Verdict::Ready(own),
        })
    }
}
