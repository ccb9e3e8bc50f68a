//! Truth maintenance.

use super::{Machine, Step, Stop};

impl Machine<'_> {
    /// Follows every change: ends matches, and withdraws the conclusions that have lost their ground.
    pub fn changed(&mut self) -> Step {
        self.rescan()?;
        self.withdraw_unfounded()
    }

    pub fn withdraw_unfounded(&mut self) -> Step {
        let unfounded = self.unfounded()?;
        self.remove_facts(&unfounded)
    }

    /// The language does not say in which order facts go that go together, so three orders must agree.
    pub fn remove_facts(&mut self, facts: &[u64]) -> Step {
        if facts.is_empty() {
            return Ok(());
        }
        let mut outcomes = Vec::new();
        if facts.len() > 1 {
            for order in [facts.to_vec(), facts.iter().rev().copied().collect()] {
                let before = self.state.clone();
                for fact in order {
                    self.state.board.remove_facts(&[fact]);
                    self.rescan()?;
                }
                outcomes.push(std::mem::replace(&mut self.state, before).standing);
            }
        }
        self.state.board.remove_facts(facts);
        self.rescan()?;
        if outcomes.iter().any(|standing| *standing != self.state.standing) {
            return Err(Stop::Open("it matters in which order facts go"));
        }
        self.withdraw_unfounded()
    }

    /// Doubts every conclusion, then accepts those of each match that holds without the doubted, until none is left.
    fn unfounded(&self) -> Step<Vec<u64>> {
        let facts = self.state.board.facts.values().flatten();
        let mut doubted: Vec<u64> = facts.filter(|fact| !fact.remembered).map(|fact| fact.id).collect();
        doubted.sort_unstable();
        loop {
            let before = doubted.len();
            for (rule, standing) in self.state.standing.iter().enumerate() {
                let claims = standing.iter().flat_map(|standing| standing.conclusions.iter().chain(&standing.earlier));
                if !claims.into_iter().any(|fact| doubted.contains(fact)) {
                    continue;
                }
                let founded = self.matches(rule, self.view().doubting(&doubted))?;
                for standing in standing.iter().filter(|s| founded.iter().any(|m| m.bindings.things == s.things)) {
                    doubted.retain(|fact| !standing.conclusions.contains(fact) && !standing.earlier.contains(fact));
                }
            }
            if doubted.len() == before {
                return Ok(doubted);
            }
        }
    }
}
