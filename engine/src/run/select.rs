//! Which rule fires next.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::Invocation;
use crate::compile::{Code, Rank, Rule, Ruleset};
use crate::error::Fallible;
use crate::network::Order;
use crate::{Session, Stop};

/// Rules with computed scores that have a match, so that a large ruleset need not ask each before every firing.
///
/// A score here is an upper bound: whatever could raise it wakes the rule.
#[derive(Clone, Default)]
pub struct Standings {
    /// The ruleset's first bit, the score, the place in the file's order, and the rule's bit.
    ranked: BTreeSet<(usize, Rank, u32, usize)>,
    scores: FxHashMap<usize, Rank>,
}

impl Ruleset {
    pub fn order_for(&self, rule: &Rule) -> Order {
        Order { newest_first: self.prefer_newest || rule.prefer_newest, by_score: self.uses_scores }
    }
}

impl Session {
    /// The rule to fire, with its place in the present order; or why there is none.
    #[inline(always)]
    pub(super) fn select_rule(
        &mut self,
        code: &Code,
        set: &Ruleset,
        invocation: &Invocation,
    ) -> Fallible<Result<(u32, usize), Stop>> {
        self.flush(code);
        if let Some(test) = set.terminate
            && self.network.rules[test as usize].is_awake
            && self.best_of(code, test, Order::default())?.is_some()
        {
            return Ok(Err(Stop::Terminated));
        }
        if !set.is_presorted {
            return self.weigh_rules(code, set, invocation);
        }
        let leader = if set.computed > 0 { self.leader(code, set)? } else { None };
        // A rule that has no match falls asleep, so the first that is awake is always the next to ask.
        while let Some(bit) = self.network.awake.next(set.first_bit + set.computed, set.first_bit + set.rules.len()) {
            let (index, place) = (set.rules[bit - set.first_bit], bit - set.first_bit);
            let rule = &code.rules[index as usize];
            if leader.is_some_and(|(score, own, _)| (Some(score), own) < (rule.fixed_score(true), set.places[place])) {
                break;
            }
            if self.best_of(code, index, set.order_for(rule))?.is_some() {
                return Ok(Ok((index, 0)));
            }
        }
        Ok(leader.map(|(.., index)| (index, 0)).ok_or(Stop::NoMatch))
    }

    /// The best of the rules whose scores are computed: its score, its place in the file's order, and itself.
    #[inline(never)]
    fn leader(&mut self, code: &Code, set: &Ruleset) -> Fallible<Option<(Rank, u32, u32)>> {
        let first = |this: &Self| {
            let from = (set.first_bit, [i64::MIN; 2], 0, 0);
            this.standings.ranked.range(from..).next().copied().filter(|entry| entry.0 == set.first_bit)
        };
        loop {
            let woken = self.network.awake.next(set.first_bit, set.first_bit + set.computed);
            let Some(bit) = woken.or_else(|| Some(first(self)?.3)) else { return Ok(None) };
            let (index, place) = (set.rules[bit - set.first_bit], set.places[bit - set.first_bit]);
            let score = self.best_of(code, index, set.order_for(&code.rules[index as usize]))?;
            let Standings { ranked, scores } = &mut self.standings;
            let old = match score {
                Some(score) => scores.insert(bit, score),
                None => scores.remove(&bit),
            };
            if old == score && woken.is_none() {
                return Ok(score.map(|score| (score, place, index)));
            }
            old.map(|old| ranked.remove(&(set.first_bit, old, place, bit)));
            ranked.extend(score.map(|score| (set.first_bit, score, place, bit)));
            self.network.awake.remove(bit);
            self.network.rules[index as usize].is_awake = false;
        }
    }

    /// Selects by asking each rule in turn that could still win.
    #[inline(never)]
    fn weigh_rules(
        &mut self,
        code: &Code,
        set: &Ruleset,
        invocation: &Invocation,
    ) -> Fallible<Result<(u32, usize), Stop>> {
        let mut best: Option<(Rank, u32, usize)> = None;
        let mut next = 0;
        loop {
            let (turn, place) = match &invocation.places {
                None => match self.network.awake.next(set.first_bit + next, set.first_bit + set.rules.len()) {
                    Some(bit) => (bit - set.first_bit, bit - set.first_bit),
                    None => break,
                },
                Some(places) => match places.get(next) {
                    Some(&place) => (next, place as usize),
                    None => break,
                },
            };
            next = turn + 1;
            let index = set.rules[place];
            let rule = &code.rules[index as usize];
            let cannot_win =
                |(score, ..): (Rank, u32, usize)| rule.fixed_score(set.uses_scores).is_some_and(|own| own >= score);
            if !self.network.awake.contains(set.first_bit + place) || best.is_some_and(cannot_win) {
                continue;
            }
            let Some(score) = self.best_of(code, index, set.order_for(rule))? else { continue };
            if score <= set.best || set.threshold.is_some_and(|threshold| score < threshold) {
                return Ok(Ok((index, turn)));
            }
            best = best.filter(|best| best.0 <= score).or(Some((score, index, turn)));
        }
        Ok(best.map(|(_, rule, turn)| (rule, turn)).ok_or(Stop::NoMatch))
    }

    #[inline(always)]
    fn best_of(&mut self, code: &Code, rule: u32, order: Order) -> Fallible<Option<Rank>> {
        if self.profile.is_some() {
            return self.timed(rule, |cost| &mut cost.matching, |this| this.best(code, rule, order));
        }
        self.best(code, rule, order)
    }
}
