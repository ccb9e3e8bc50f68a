//! `:why` and `:whynot`.

use std::sync::{Arc, Mutex, PoisonError};

use stagecue_engine::Value;
use stagecue_engine::explain::{Finding, Verdict, WhyNot};
use stagecue_engine::ir::Name;
use stagecue_rules::Stage;

use super::screen;
use super::timeline::Deed;
use super::workbench::Workbench;
use crate::failure::{Failure, Result};

/// `RULE [in RULESET] [with X = V, …]`.
#[derive(Clone)]
struct Question {
    rule: Name,
    ruleset: Option<Name>,
    given: Vec<(Name, Value)>,
}

/// An answer as it stood when a directive invoked a ruleset.
struct Sighting {
    ruleset: Name,
    frame: Option<u64>,
    answer: WhyNot,
}

impl Workbench {
    pub fn why(&mut self, subject: &str) -> Result {
        if self.ir().rules.contains_key(subject) && self.evaluate(subject).is_ok_and(|it| it == subject.into()) {
            return self.whynot(subject);
        }
        let source = self.source(subject);
        let is_word = subject.chars().all(|c| c.is_alphanumeric() || c == '_');
        let answers = match self.provenance.why(&mut self.session, source.clone()) {
            Err(_) if is_word => return Err(self.nothing_called(subject)),
            answers => answers?,
        };
        if answers.is_empty() {
            screen::say("That does not hold:");
            screen::marked(self.session.closest(source)?);
        }
        answers.into_iter().for_each(screen::marked);
        Ok(())
    }

    pub fn whynot(&mut self, text: &str) -> Result {
        let (rule, rest) = text.split_once(' ').map_or((text, ""), |(rule, rest)| (rule, rest.trim()));
        let is_word = text.chars().all(|c| c.is_alphanumeric() || c == '_');
        if !self.ir().rules.contains_key(rule) && !is_word && !rest.starts_with("with ") && !rest.starts_with("in ") {
            return self.query(text);
        }
        let question = self.question(rule, rest)?;
        let ruleset = question.ruleset.clone().or_else(|| self.likely_ruleset(rule));
        let answer = self.session.why_not(rule, ruleset.as_deref(), &question.given)?;

        // A fact that lasts only for an invocation is never there at the prompt, and so explains nothing.
        if let Some((reached, obstacle)) = answer.verdict.closest().and_then(|closest| closest.obstacle())
            && let Some(Finding::NoFact { pattern, .. }) = &obstacle.finding
            && let Some(Sighting { ruleset, frame, answer }) = self.last_sighting(&question, reached)?
        {
            let when = frame.map(|frame| format!(", in frame {frame}")).unwrap_or_default();
            screen::remark(format_args!("There is no {pattern} now. When {ruleset} was last invoked with one{when}:"));
            screen::marked(answer);
        } else {
            screen::marked(&answer);
        }
        let namesakes = self.ir().rules.keys().filter(|name| name.split_once('.').is_some_and(|(_, it)| it == rule));
        namesakes.for_each(|name| screen::remark(format_args!("A library has a rule of this name too: {name}.")));
        match self.provenance.firings().get(rule) {
            Some(1) if !matches!(answer.verdict, Verdict::AlreadyFired { .. }) => screen::remark("It has fired once."),
            Some(times @ 2..) => screen::remark(format_args!("It has fired {times} times.")),
            _ => {}
        }
        Ok(())
    }

    fn question(&mut self, rule: &str, rest: &str) -> Result<Question> {
        let usage = || Failure::usage("usage: :whynot RULE [in RULESET] [with X = V, Y = W]");
        let (ruleset, rest) = match rest.strip_prefix("in ").map(str::trim_start) {
            Some(rest) => rest.split_once(' ').map_or((Some(rest), ""), |(name, rest)| (Some(name), rest.trim())),
            None => (None, rest),
        };
        let mut given = Vec::new();
        let mut pairs = if rest.is_empty() { "" } else { rest.strip_prefix("with ").ok_or_else(usage)? };
        // From the right, since a value may have commas of its own.
        while !pairs.is_empty() {
            let (before, value) = pairs.rsplit_once('=').ok_or_else(usage)?;
            let earlier = before.trim_end().trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
            given.push((before[earlier.len()..].trim().into(), self.evaluate(value.trim())?));
            pairs = earlier.trim_end().trim_end_matches(',').trim_end_matches(" and");
        }
        given.reverse();
        Ok(Question { rule: rule.into(), ruleset: ruleset.map(|name| self.ruleset(name)).transpose()?, given })
    }

    fn rulesets_of(&self, rule: &str) -> Vec<Name> {
        let index = self.ir().rules.get_index_of(rule);
        let having = self.ir().rulesets.iter().filter(|(_, it)| index.is_some_and(|index| it.rules.contains(&index)));
        having.map(|(name, _)| name.clone()).collect()
    }

    /// The ruleset in which the user expected the rule to fire: that of the last command which ran any.
    fn likely_ruleset(&self, rule: &str) -> Option<Name> {
        let own = self.rulesets_of(rule);
        if self.is_stage() {
            return own.into_iter().next();
        }
        let moments = (0..=self.timeline.present()).rev().map(|index| self.timeline.at(index));
        let last =
            moments.into_iter().find(|it| matches!(it.deed, Deed::Run(..) | Deed::Leap) || !it.invoked.is_empty());
        let invoked = last.as_ref().map_or(&[][..], |moment| &moment.invoked);
        let is_by_command = last.as_ref().is_none_or(|it| matches!(it.deed, Deed::Run(..) | Deed::Leap));
        let mut ran = invoked.iter().chain(&self.focus.ruleset).filter(|name| self.ir().rulesets.contains_key(*name));
        match ran.clone().rfind(|name| own.contains(name)) {
            None if is_by_command && self.focus.ruleset.is_none() => None,
            None if is_by_command => ran.next_back().cloned(),
            found => found.or(invoked.last()).cloned(),
        }
    }

    /// Replays the history, latest first, for the last invocation at which the rule got further than it does now.
    fn last_sighting(&self, question: &Question, reached: usize) -> Result<Option<Sighting>> {
        let mut rulesets = self.rulesets_of(&question.rule);
        rulesets.retain(|name| question.ruleset.as_ref().is_none_or(|named| named == name));
        let is_same_rule = |index: &usize| {
            let (moment, before) = (self.timeline.at(*index), self.timeline.at(index - 1));
            let texts = |state: &super::timeline::State| state.setup.used.clone();
            !matches!(moment.deed, Deed::Leap) && texts(&moment.state) == texts(&before.state)
        };
        let recent = (1..=self.timeline.present()).rev().take_while(is_same_rule);
        let mut candidates =
            recent.filter(|&it| self.timeline.at(it).invoked.iter().any(|name| rulesets.contains(name))).peekable();
        if candidates.peek().is_none() {
            return Ok(None);
        }
        self.on_fork(|fork| {
            let last = Arc::new(Mutex::new(None));
            let (seen, rulesets, Question { rule, given, .. }) = (last.clone(), rulesets.clone(), question.clone());
            fork.on_invoke(move |session, ruleset| {
                let is_further = |answer: &WhyNot| {
                    let obstacle = answer.verdict.closest().and_then(|closest| closest.obstacle());
                    obstacle.is_none_or(|(index, _)| index > reached)
                };
                if rulesets.contains(ruleset)
                    && let Some(answer) = session.why_not(&rule, Some(ruleset), &given).ok().filter(is_further)
                {
                    let frame = Stage::of(session).and_then(|stage| stage.frames_played().checked_sub(1));
                    *seen.lock().unwrap_or_else(PoisonError::into_inner) =
                        Some(Sighting { ruleset: ruleset.clone(), frame, answer });
                }
            });
            for index in candidates {
                self.replay_on(fork, index)?;
                if let Some(sighting) = last.lock().unwrap_or_else(PoisonError::into_inner).take() {
                    return Ok(Some(sighting));
                }
            }
            Ok(None)
        })
    }
}
