//! The recognise-act cycle.

use std::collections::VecDeque;
use std::time::Instant;

use stagecue_dsl::ir::Reordering;

use super::exec::Activation;
use super::failure::Ending;
use super::select::Selection;
use crate::board::Word;
use crate::compile::{Code, Rule, Ruleset};
use crate::error::{Cause, Fallible, Fault, undefined};
use crate::network::Front;
use crate::session::OBSERVED;
use crate::{Event, Session, Stop};

/// How many firings before the limit are looked at, to name the rules that loop.
const SAMPLE: u64 = 200;

/// A ruleset that is running.
#[derive(Clone, Debug, PartialEq)]
pub struct Invocation {
    pub ruleset: usize,
    /// The places of its rules in their present order, if firings change that.
    pub places: Option<VecDeque<u32>>,
}

/// Why the run is over, if it is; or a fault in selecting, after which it may go on.
type Turn = Fallible<Option<Stop>>;

impl Session {
    pub(super) fn invoke_named(&mut self, code: &Code, name: Word) -> Fallible<()> {
        let unknown =
            || undefined("ruleset", &self.board.heap.excerpt(name), code.program().rulesets.keys().map(|name| &**name));
        let ruleset = *code.ruleset_named.get(&name).ok_or_else(unknown)?;
        if self.io.inspector.is_some() {
            self.inspect(&code.rulesets[ruleset].name);
        }
        self.nested(|this| this.invoke(code, ruleset, &mut None, u64::MAX, false).map(drop))
    }

    /// Starts a ruleset, or goes on with an `invocation` of it, for at most `budget` firings of its own.
    pub(crate) fn invoke(
        &mut self,
        code: &Code,
        ruleset: usize,
        invocation: &mut Option<Invocation>,
        budget: u64,
        may_pause: bool,
    ) -> Fallible<Stop> {
        let outer_turns = (self.invocations == 0).then(|| std::mem::take(&mut self.turns));
        let outer_halted = std::mem::take(&mut self.halted);
        self.has_invoked = true;
        self.invocations += 1;
        let mut run = || {
            let set = &code.rulesets[ruleset];
            // An interruption may have left a change unsettled.
            self.settle(code)?;
            if invocation.is_none() {
                set.initiate.iter().try_for_each(|initiate| self.run_script(code, initiate))?;
            }
            let places = || set.reordering.map(|_| (0..set.rules.len() as u32).collect());
            let invocation = invocation.get_or_insert_with(|| Invocation { ruleset, places: places() });
            self.in_frame(set.size, |this| this.cycle(code, invocation, budget, may_pause))
        };
        let stop = run();
        self.invocations -= 1;
        self.halted = outer_halted;
        self.turns = outer_turns.unwrap_or(self.turns);
        stop
    }

    /// Each turn begins with all that may end the run, or takes care; then fires for as long as nothing does.
    fn cycle(&mut self, code: &Code, invocation: &mut Invocation, mut budget: u64, may_pause: bool) -> Fallible<Stop> {
        let (set, mut call) = (&code.rulesets[invocation.ruleset], Activation::default());
        self.flush(code);
        loop {
            if self.halted {
                return Ok(Stop::Halted);
            }
            if self.remote.is_signalled() {
                self.check_interrupt()?;
                if may_pause && self.remote.take_pause() {
                    return Ok(Stop::Paused);
                }
            }
            self.collect_if_due(code);
            let stop = match self.terminates(code, set) {
                Ok(true) => Ok(Some(Stop::Terminated)),
                Ok(false) if set.is_in_firing_order() && self.may_hurry(budget) => {
                    self.fire_in_order(code, set, &mut budget, &mut call)?
                }
                Ok(false) => self.fire_the_best(code, invocation, &mut budget, &mut call)?,
                Err(fault) => Err(fault),
            };
            match stop {
                Ok(Some(stop)) => return Ok(stop),
                Ok(None) => {}
                Err(fault) if budget == 0 && matches!(fault.cause(), Cause::Unanswered(_)) => return Ok(Stop::Budget),
                Err(fault) => {
                    self.recover(code, fault)?;
                    self.flush(code);
                }
            }
        }
    }

    /// Whether the next match is sure to be fired, as it stands, with no profile or ledger to keep.
    #[inline(always)]
    fn may_hurry(&self, budget: u64) -> bool {
        budget > 0 && self.turns + SAMPLE < self.max_turns && self.profile.is_none() && self.journal.ledger.is_empty()
    }

    /// Fires the first rule that has a match, again and again. One that has none falls asleep, so the first that is
    /// awake is always the next to ask.
    #[inline(never)]
    fn fire_in_order(&mut self, code: &Code, set: &Ruleset, budget: &mut u64, call: &mut Activation) -> Fallible<Turn> {
        while let Some(place) = self.network.awake.first(set.first_bit, set.rules.len()) {
            let (index, bit) = (set.rules[place], set.first_bit + place);
            let rule = &code.rules[index as usize];
            match self.front(code, rule, index, set.order_for(rule), true) {
                Ok(Front::NONE) => self.sleep(index, bit),
                Ok(front) => {
                    (*budget, self.turns) = (*budget - 1, self.turns + 1);
                    self.fire(code, set, (rule, index), front, call)?;
                    self.rest(code, index, bit);
                    let is_calm = !self.halted && !self.remote.is_signalled() && !self.is_collection_due();
                    if !(is_calm && self.may_hurry(*budget)) || self.may_terminate(set) {
                        return Ok(Ok(None));
                    }
                }
                Err(fault) => return Ok(Err(fault)),
            }
        }
        Ok(Ok(Some(Stop::NoMatch)))
    }

    #[inline(never)]
    fn fire_the_best(
        &mut self,
        code: &Code,
        invocation: &mut Invocation,
        budget: &mut u64,
        call: &mut Activation,
    ) -> Fallible<Turn> {
        let set = &code.rulesets[invocation.ruleset];
        let Selection { rule, index, place, turn, front } = match self.weigh_rules(code, set, invocation) {
            Ok(Some(_)) if *budget == 0 => return Ok(Ok(Some(Stop::Budget))),
            Ok(Some(selection)) => selection,
            Ok(None) => return Ok(Ok(Some(Stop::NoMatch))),
            Err(fault) => return Ok(Err(fault)),
        };
        *budget -= 1;
        self.count_turn(code, Some(index)).map_err(|fault| fault.at(rule.span))?;
        if let Some((places, reordering)) = invocation.places.as_mut().zip(set.reordering) {
            reorder(places, turn as usize, reordering);
        }
        let started = self.profile.is_some().then(Instant::now);
        let outcome = self.fire(code, set, (rule, index), front, call);
        if let Some((started, profile)) = started.zip(self.profile.as_mut()) {
            let cost = &mut profile[index as usize];
            (cost.firings, cost.acting) = (cost.firings + 1, cost.acting + started.elapsed());
        }
        outcome?;
        self.rest(code, index, set.first_bit + place as usize);
        Ok(Ok(None))
    }

    #[inline(always)]
    fn fire(
        &mut self,
        code: &Code,
        set: &Ruleset,
        (rule, index): (&Rule, u32),
        front: Front,
        call: &mut Activation,
    ) -> Fallible<()> {
        self.firings += 1;
        self.take(rule, index, front);
        if self.elaborate == OBSERVED {
            self.announce_firing(code, set, rule, index);
        }
        let outcome = match code.symbols.concludes {
            false => self.run_in_place(code, &rule.body, None, call),
            true => self.run_concluding(code, rule, index, call),
        };
        match outcome {
            Ok(Ending::Success) if self.elaborate != OBSERVED => Ok(()),
            outcome => self.close_firing(code, set, rule, outcome),
        }
    }

    #[inline(never)]
    fn announce_firing(&mut self, code: &Code, set: &Ruleset, rule: &Rule, index: u32) {
        if self.journal.is_on() {
            self.enter_fired(code, index);
        }
        self.report(|this| Event::Fire {
            ruleset: set.name.clone(),
            rule: rule.name.clone(),
            bindings: this.bindings(rule),
        });
    }

    #[inline(never)]
    fn close_firing(&mut self, code: &Code, set: &Ruleset, rule: &Rule, outcome: Fallible<Ending>) -> Fallible<()> {
        let outcome = match outcome {
            Ok(Ending::Success) => Ok(()),
            Ok(Ending::Failure) => self.misfire(code, set, rule),
            Err(fault) => Err(fault),
        };
        self.report(|_| Event::Fired);
        outcome.map_err(|fault| self.blame(fault, rule, u32::MAX))
    }

    #[inline(never)]
    fn run_concluding(&mut self, code: &Code, rule: &Rule, index: u32, call: &mut Activation) -> Fallible<Ending> {
        self.begin_firing(rule, index);
        let outcome = self.run_block(code, &rule.body, call);
        let settled = self.end_firing(code);
        outcome.and_then(|succeeded| settled.map(|()| succeeded.into()))
    }

    #[cold]
    fn misfire(&mut self, code: &Code, set: &Ruleset, rule: &Rule) -> Fallible<()> {
        self.report(|_| Event::Misfire { rule: rule.name.clone() });
        match &set.on_misfire {
            Some(handler) => self.run_script(code, handler),
            None => Err(self.failure.take().prefixed(&format!("rule `{}` misfired: ", rule.name))),
        }
    }

    /// The variables of the rule whose frame this is, as far as they are bound.
    pub(crate) fn bindings(&self, rule: &Rule) -> Vec<(stagecue_dsl::ir::Name, crate::Value)> {
        let known = rule.variables.iter().filter(|(_, reg)| self.reg(*reg).is_known());
        known.map(|(name, reg)| (name.clone(), self.board.heap.export(self.reg(*reg)))).collect()
    }

    /// Names the rule whose frame this is in a fault, with the bindings made to the left of an item.
    #[cold]
    pub(crate) fn blame(&self, fault: Fault, rule: &Rule, item: u32) -> Fault {
        fault.in_rule(|| {
            let known =
                rule.variables.iter().filter(|(_, reg)| rule.query.setter(*reg).is_some_and(|setter| setter < item));
            let bindings: Vec<_> =
                known.map(|(name, reg)| format!("{name} = {}", self.board.heap.excerpt(self.reg(*reg)))).collect();
            format!(
                "in rule `{}`{}{}",
                rule.name,
                if bindings.is_empty() { "" } else { ", with " },
                bindings.join(", ")
            )
        })
    }

    /// Counts a firing of a rule, or a turn of a loop.
    #[inline(always)]
    pub(super) fn count_turn(&mut self, code: &Code, rule: Option<u32>) -> Fallible<()> {
        self.turns += 1;
        if self.turns + SAMPLE > self.max_turns { self.near_limit(code, rule) } else { Ok(()) }
    }

    #[cold]
    fn near_limit(&mut self, code: &Code, rule: Option<u32>) -> Fallible<()> {
        if self.turns == 1 || self.turns + SAMPLE == self.max_turns + 1 {
            self.looping.clear();
        }
        self.looping.extend(rule.filter(|rule| !self.looping.contains(rule)));
        if self.turns <= self.max_turns {
            return Ok(());
        }
        let names: Vec<_> =
            self.looping.iter().take(12).map(|&rule| format!("`{}`", code.rules[rule as usize].name)).collect();
        let culprits = match &names[..] {
            [] => "this loop does not end".into(),
            [only] => format!("the rule {only} keeps firing"),
            several => format!("the rules {} keep firing", several.join(", ")),
        };
        let remedy = "add a condition that ends it, or raise --max-firings (0 lifts it)";
        Err(Fault::new(format!("limit reached after {} firings and loop turns: {culprits}; {remedy}", self.max_turns)))
    }

    #[inline]
    pub(crate) fn check_interrupt(&self) -> Fallible<()> {
        if self.remote.take_interrupt() { Err(Cause::Interrupted.into()) } else { Ok(()) }
    }
}

fn reorder(places: &mut VecDeque<u32>, fired: usize, reordering: Reordering) {
    if reordering == Reordering::Rotate {
        return places.rotate_left(fired + 1);
    }
    match (places.remove(fired), reordering) {
        (Some(place), Reordering::Promote) => places.push_front(place),
        (Some(place), Reordering::Demote) => places.push_back(place),
        _ => {}
    }
}
