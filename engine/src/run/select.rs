//! Which rule fires next.

use std::collections::BTreeSet;
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::Invocation;
use crate::Session;
use crate::compile::{Code, Rank, Rule, Ruleset};
use crate::error::Fallible;
use crate::network::{Front, Order};

/// Rules with computed scores that have a match, so that a large ruleset need not ask each before every firing.
///
/// A score here is an upper bound: whatever could raise it wakes the rule.
#[derive(Clone, Default)]
pub struct Standings {
    /// The ruleset's first bit, the score, the place in the file's order, and the rule's bit.
    ranked: BTreeSet<(usize, Rank, u32, usize)>,
    scores: FxHashMap<usize, Rank>,
}

/// The match to fire.
#[derive(Clone, Copy)]
pub struct Selection<'c> {
    pub rule: &'c Rule,
    pub index: u32,
    /// The rule's place in its ruleset, and in the invocation's present order.
    pub place: u32,
    pub turn: u32,
    pub front: Front,
}

impl Ruleset {
    /// Whether the first rule that has a match is always the one to fire.
    pub(super) fn is_in_firing_order(&self) -> bool {
        self.is_presorted && self.computed == 0
    }

    pub fn order_for(&self, rule: &Rule) -> Order {
        Order { newest_first: self.prefer_newest || rule.prefer_newest, by_score: self.uses_scores }
    }
}

impl Session {
    /// Whether the ruleset has a `terminate when` that may have come to hold.
    #[inline(always)]
    pub(super) fn may_terminate(&self, set: &Ruleset) -> bool {
        set.terminate.is_some() && self.network.awake.contains(set.first_bit + set.rules.len())
    }

    #[inline(always)]
    pub(super) fn terminates(&mut self, code: &Code, set: &Ruleset) -> Fallible<bool> {
        match set.terminate.filter(|_| self.may_terminate(set)) {
            Some(test) => {
                Ok(self.ask_rule(code, test, set.first_bit + set.rules.len(), Order::default())? != Front::NONE)
            }
            None => Ok(false),
        }
    }

    /// Selects by asking each rule in turn that could still win.
    #[inline(always)]
    pub(super) fn weigh_rules<'c>(
        &mut self,
        code: &'c Code,
        set: &Ruleset,
        invocation: &Invocation,
    ) -> Fallible<Option<Selection<'c>>> {
        let mut best = if set.computed > 0 { self.leader(code, set)? } else { None };
        let mut next = set.computed;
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
            let precedence = if set.is_presorted { set.places[place] as usize } else { turn };
            let beats = |score: Rank| best.is_none_or(|(best, first, _)| (score, precedence) < (best, first));
            if !code.rules[set.rules[place] as usize].fixed_score(set.uses_scores).is_none_or(beats) {
                if set.is_presorted { break } else { continue }
            }
            if !self.network.awake.contains(set.first_bit + place) {
                continue;
            }
            let Some((score, selection)) = self.offer(code, set, place)? else { continue };
            let selection = Selection { turn: turn as u32, ..selection };
            if set.is_presorted || score <= set.best || set.threshold.is_some_and(|threshold| score < threshold) {
                return Ok(Some(selection));
            }
            if beats(score) {
                best = Some((score, precedence, selection));
            }
        }
        Ok(best.map(|best| best.2))
    }

    /// The best of the rules whose scores are computed, with its score and its place in the file's order.
    fn leader<'c>(&mut self, code: &'c Code, set: &Ruleset) -> Fallible<Option<(Rank, usize, Selection<'c>)>> {
        let first = |this: &Self| {
            let from = (set.first_bit, [i64::MIN; 2], 0, 0);
            this.standings.ranked.range(from..).next().copied().filter(|entry| entry.0 == set.first_bit)
        };
        loop {
            let woken = self.network.awake.next(set.first_bit, set.first_bit + set.computed);
            let Some(bit) = woken.or_else(|| Some(first(self)?.3)) else { return Ok(None) };
            let (offer, place) = (self.offer(code, set, bit - set.first_bit)?, set.places[bit - set.first_bit]);
            let (Standings { ranked, scores }, score) = (&mut self.standings, offer.map(|offer| offer.0));
            let old = match score {
                Some(score) => scores.insert(bit, score),
                None => scores.remove(&bit),
            };
            if old == score && woken.is_none() {
                return Ok(offer.map(|(score, selection)| (score, place as usize, selection)));
            }
            old.map(|old| ranked.remove(&(set.first_bit, old, place, bit)));
            ranked.extend(score.map(|score| (set.first_bit, score, place, bit)));
            self.sleep(set.rules[bit - set.first_bit], bit);
        }
    }

    /// The next match of the rule at a place in a ruleset, and its score.
    #[inline(always)]
    fn offer<'c>(&mut self, code: &'c Code, set: &Ruleset, place: usize) -> Fallible<Option<(Rank, Selection<'c>)>> {
        let index = set.rules[place];
        let rule = &code.rules[index as usize];
        let order = set.order_for(rule);
        let front = self.ask_rule(code, index, set.first_bit + place, order)?;
        Ok((front != Front::NONE).then(|| {
            (
                self.score(rule, index, order, front),
                Selection { rule, index, place: place as u32, turn: place as u32, front },
            )
        }))
    }

    /// A rule that has no match falls asleep.
    #[inline(always)]
    fn ask_rule(&mut self, code: &Code, rule: u32, bit: usize, order: Order) -> Fallible<Front> {
        let started = self.profile.is_some().then(Instant::now);
        let front = self.queued_front(code, rule, order);
        if let Some((started, profile)) = started.zip(self.profile.as_mut()) {
            profile[rule as usize].matching += started.elapsed();
        }
        let front = front?;
        if front == Front::NONE {
            self.sleep(rule, bit);
        }
        Ok(front)
    }
}
