//! Running rules and sentences.

use std::time::Duration;

use stagecue_dsl::ir::Name;

use crate::board::Words;
use crate::compile::{Code, routine};
use crate::error::{Fallible, undefined};
use crate::{Error, Session, Value};

/// How a run went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// How many rules fired, those of nested invocations included.
    pub firings: u64,
    /// Why it stopped.
    pub stop: Stop,
}

/// Why a run stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// No rule has a match that has not fired.
    NoMatch,
    /// The ruleset's `terminate when` holds.
    Terminated,
    /// A rule ran `halt`.
    Halted,
    /// The budget of firings is spent, and there is more to do.
    Budget,
    /// See [`Remote::pause`](crate::Remote::pause).
    Paused,
}

/// What one rule has cost since [`Session::start_profile`].
#[derive(Clone, Debug, Default)]
pub struct RuleCost {
    /// Its name.
    pub rule: Name,
    /// How often it fired.
    pub firings: u64,
    /// The time spent looking for its matches.
    pub matching: Duration,
    /// The time spent in its directives, nested invocations included.
    pub acting: Duration,
}

impl Code {
    /// None is all the user's rules.
    pub(crate) fn ruleset(&self, name: Option<&str>) -> Fallible<usize> {
        let rulesets = &self.program().rulesets;
        let Some(name) = name else { return Ok(rulesets.len()) };
        rulesets.get_index_of(name).ok_or_else(|| undefined("ruleset", name, rulesets.keys().map(|name| &**name)))
    }
}

impl Session {
    /// Runs the program's `do` sentences.
    pub fn run_main(&mut self) -> Result<(), Error> {
        self.enter(None, |this, code| code.main.iter().try_for_each(|main| this.run_script(code, main)))
    }

    /// Runs a `test` sentence.
    pub fn run_test(&mut self, name: &str) -> Result<(), Error> {
        self.enter(None, |this, code| {
            let tests = &code.program().tests;
            let test = tests.get(name).ok_or_else(|| undefined("test", name, tests.keys().map(|name| &**name)))?;
            this.run_script(code, &routine::script(&code.symbols, None, &test.variables, &test.goals))
        })
    }

    /// Whether any ruleset has run.
    pub fn has_invoked(&self) -> bool {
        self.has_invoked
    }

    /// Runs a ruleset to its end. None is all the program's own rules, in file order.
    pub fn run(&mut self, ruleset: Option<&str>) -> Result<Outcome, Error> {
        self.run_for(ruleset, u64::MAX)
    }

    /// Runs a ruleset for at most so many of its own firings. If that, or a pause, stops it, the next run of the same
    /// ruleset goes on with the same invocation.
    pub fn run_for(&mut self, ruleset: Option<&str>, firings: u64) -> Result<Outcome, Error> {
        self.enter(None, |this, code| {
            let (ruleset, before, is_outermost) = (code.ruleset(ruleset)?, this.firings, this.depth == 0);
            let mut invocation = this.paused.take_if(|paused| paused.ruleset == ruleset && is_outermost);
            let stop = this.invoke(code, ruleset, &mut invocation, firings, is_outermost)?;
            if matches!(stop, Stop::Budget | Stop::Paused) && is_outermost {
                this.paused = invocation;
            }
            Ok(Outcome { firings: this.firings - before, stop })
        })
    }

    /// Calls an action or a relation with all its arguments. If it fails, that is an error.
    pub fn call(&mut self, action: &str, arguments: &[Value]) -> Result<(), Error> {
        self.enter(None, |this, code| {
            let arguments = arguments.iter().map(|value| this.board.heap.import(value)).collect::<Fallible<Words>>()?;
            match this.call_by_name(code, &action.into(), &arguments, false)? {
                true => Ok(()),
                false => Err(this.failure.take().prefixed(&format!("`{action}` failed: "))),
            }
        })
    }

    /// How many rules have fired in this session.
    pub fn firings(&self) -> u64 {
        self.firings
    }

    /// Starts timing each rule, or starts again. That slows matching down.
    pub fn start_profile(&mut self) {
        let rules = self.program.code.rules.iter();
        self.profile = Some(rules.map(|rule| RuleCost { rule: rule.name.clone(), ..RuleCost::default() }).collect());
    }

    /// Stops timing the rules, and discards the costs.
    pub fn stop_profile(&mut self) {
        self.profile = None;
    }

    /// The rules that have cost anything since [`start_profile`](Self::start_profile), costliest first.
    pub fn profile(&self) -> Vec<RuleCost> {
        let mut costs: Vec<_> =
            self.profile.iter().flatten().filter(|cost| !cost.matching.is_zero()).cloned().collect();
        costs.sort_by_key(|cost| std::cmp::Reverse(cost.matching + cost.acting));
        costs
    }
}
