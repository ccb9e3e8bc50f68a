//! Which rule fires.

use rustc_hash::FxHashSet;
use stagecue_dsl::ir::{Reordering, Ruleset, Selection};

use super::refraction::{Match, Standing};
use super::solve::Bindings;
use super::{Machine, Step, Stop};

/// A rule's best unfired match.
struct Choice {
    place: usize,
    score: f64,
    best: Match,
    /// Another match may come first just as well.
    is_open: bool,
}

impl Machine<'_> {
    pub fn invoke_all_rules(&mut self) -> Step {
        self.invoke(&Ruleset { rules: (0..self.program.rules.len()).collect(), ..Ruleset::default() })
    }

    pub fn invoke(&mut self, ruleset: &Ruleset) -> Step {
        self.has_invoked = true;
        let outer_halted = std::mem::take(&mut self.halted);
        let mut order = ruleset.rules.clone();
        ruleset.initiate.iter().try_for_each(|body| self.perform_body(body))?;
        while !self.halted && !self.terminates(ruleset)? {
            let Some(Choice { place, best, is_open, .. }) = self.select(ruleset, &order)? else { break };
            if is_open {
                return Err(Stop::Open("the order of a recursive relation shows"));
            }
            if !self.fire(order[place], best)? {
                self.perform_body(ruleset.on_misfire.as_ref().ok_or(Stop::Error("a misfire"))?)?;
            }
            match ruleset.reordering {
                Some(Reordering::Remove) => drop(order.remove(place)),
                Some(Reordering::Promote) => order[..=place].rotate_right(1),
                Some(Reordering::Demote) => order[place..].rotate_left(1),
                Some(Reordering::Rotate) => order.rotate_left(place + 1),
                None => {}
            }
        }
        self.halted = outer_halted;
        Ok(())
    }

    fn terminates(&self, ruleset: &Ruleset) -> Step<bool> {
        let Some(test) = &ruleset.terminate else { return Ok(false) };
        self.view().holds(&test.goals, &mut Bindings::new(&test.variables))
    }

    fn select(&self, ruleset: &Ruleset, order: &[usize]) -> Step<Option<Choice>> {
        let mut highest: Option<Choice> = None;
        for (place, rule) in order.iter().enumerate() {
            let beaten =
                self.program.rules[*rule].score.is_none() && highest.as_ref().is_some_and(|best| best.score >= 0.0);
            if beaten {
                continue;
            }
            let Some(choice) = self.best_match(ruleset, *rule, place)? else { continue };
            match ruleset.selection {
                Selection::FirstComeFirstServed => return Ok(Some(choice)),
                Selection::Threshold(threshold) if choice.score > threshold => return Ok(Some(choice)),
                _ if highest.as_ref().is_none_or(|highest| choice.score > highest.score) => highest = Some(choice),
                _ => {}
            }
        }
        Ok(highest)
    }

    fn best_match(&self, ruleset: &Ruleset, index: usize, place: usize) -> Step<Option<Choice>> {
        let rule = &self.program.rules[index];
        let fired: FxHashSet<_> = self.state.standing[index].iter().flat_map(|standing| &standing.identity).collect();
        let mut choice: Option<Choice> = None;
        for mut found in self.matches(index, self.view().preferring(rule.prefer_newest || ruleset.prefer_newest))? {
            if fired.contains(&found.identity) {
                continue;
            }
            let score = match &rule.score {
                Some(score) if ruleset.selection != Selection::FirstComeFirstServed => {
                    let score = self.view().value(score, &mut found.bindings)?;
                    score.number().map_err(|_| Stop::Open("a score may raise an error"))?
                }
                _ => 0.0,
            };
            match &mut choice {
                Some(choice) if score == choice.score => choice.is_open |= choice.best.bindings.unordered,
                Some(choice) if score < choice.score => {}
                _ => choice = Some(Choice { place, score, best: found, is_open: false }),
            }
        }
        Ok(choice)
    }

    /// False if it misfires.
    fn fire(&mut self, rule: usize, Match { mut bindings, identity }: Match) -> Step<bool> {
        self.firings += 1;
        let (firing, things, all) = (self.firings, bindings.things.clone(), &mut self.state.standing[rule]);
        let earlier = all.extract_if(.., |old| old.things == things).flat_map(|old| old.conclusions).collect();
        all.push(Standing { firing, identity: Some(identity), things, conclusions: Vec::new(), earlier });

        let outer = self.firing.replace((rule, firing));
        let succeeded = self.perform(&self.program.rules[rule].directives, &mut bindings)?;
        if self.firing_match().is_some_and(|standing| !std::mem::take(&mut standing.earlier).is_empty()) {
            self.withdraw_unfounded()?;
        }
        self.firing = outer;
        Ok(succeeded)
    }

    /// The match whose directives are running, if it still holds.
    pub fn firing_match(&mut self) -> Option<&mut Standing> {
        let (rule, firing) = self.firing?;
        self.state.standing[rule].iter_mut().find(|standing| standing.firing == firing)
    }
}
