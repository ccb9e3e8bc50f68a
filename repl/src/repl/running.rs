//! `:run`, `:step`, `:tick` and `:main`, and the ways to watch them.

use stagecue_engine::ir::Name;
use stagecue_engine::{Error, Outcome, Stop};
use stagecue_rules::Stage;

use super::commands::count;
use super::timeline::{self, Deed, Focus};
use super::watch::Notes;
use super::workbench::Workbench;
use super::{interrupt, screen};
use crate::console::{self, counted};
use crate::failure::{Failure, Result};
use crate::{script, stats};

/// How many frames a step on a stage waits for a rule to fire: a minute.
const IDLE_FRAMES: u64 = 1800;

impl Workbench {
    pub fn run(&mut self, ruleset: &str) -> Result {
        let ruleset = self.chosen_ruleset(ruleset)?;
        let (outcome, notes) = self.fire(ruleset.clone(), u64::MAX, false)?;
        self.report(ruleset, outcome, &notes);
        Ok(())
    }

    pub fn step(&mut self, arguments: &str) -> Result {
        let (numbers, names): (Vec<_>, Vec<_>) =
            arguments.split_whitespace().partition(|it| !it.starts_with(char::is_alphabetic));
        let (steps, ruleset) = (count(&numbers.join(" "))?, self.chosen_ruleset(&names.join(" "))?);
        self.command = ":step".into();
        if self.is_stage() && ruleset.is_none() {
            return self.step_stage(steps);
        }
        // Each step is a moment of its own, except for those that the history would drop anyway.
        let bulk = steps.saturating_sub(timeline::KEPT as u64);
        for budget in Some(bulk).filter(|&bulk| bulk > 0).into_iter().chain((bulk..steps).map(|_| 1)) {
            let (outcome, notes) = self.fire(ruleset.clone(), budget, true)?;
            if outcome.stop != Stop::Budget || notes.hit.is_some() {
                self.report(ruleset, Outcome { firings: 0, ..outcome }, &notes);
                break;
            }
        }
        Ok(())
    }

    /// The one that is named, or else one that was stopped with more to do. None is all the user's rules.
    pub fn chosen_ruleset(&self, name: &str) -> Result<Option<Name>> {
        match name {
            "" => Ok(self
                .focus
                .ruleset
                .clone()
                .filter(|it| self.focus.is_unfinished && self.ir().rulesets.contains_key(it))),
            "all" if !self.ir().rulesets.contains_key(name) => Ok(None),
            name => self.ruleset(name).map(Some),
        }
    }

    fn fire(&mut self, ruleset: Option<Name>, budget: u64, is_shown: bool) -> Result<(Outcome, Notes)> {
        let (outcome, notes) = self.observe(is_shown, |this| this.session.run_for(ruleset.as_deref(), budget));
        let is_unfinished = matches!(outcome, Ok(Outcome { stop: Stop::Budget | Stop::Paused, .. }));
        self.focus = Focus { ruleset: ruleset.clone(), is_unfinished };
        // A run in which nothing happened leaves nothing to undo, and spares what could be redone.
        let outcome =
            if notes.has_heard { self.record(Deed::Run(ruleset, notes.outermost), &notes, outcome)? } else { outcome? };
        Ok((outcome, notes))
    }

    fn report(&self, ruleset: Option<Name>, Outcome { firings, stop }: Outcome, notes: &Notes) {
        let is_idle = !notes.has_heard;
        let ending = match (&notes.hit, stop) {
            (Some(hit), _) => format!("Stopped: {hit}."),
            (_, Stop::Budget | Stop::Paused) => "Stopped by Ctrl-C; `:run` goes on.".into(),
            (_, Stop::Halted) => "A rule ran `halt`.".into(),
            (_, Stop::Terminated) => format!("The `terminate when` of {} holds.", ruleset.unwrap_or_default()),
            (_, Stop::NoMatch) if is_idle && self.is_stage() => "No rule can fire; `:tick` plays the stage.".into(),
            (_, Stop::NoMatch) if is_idle => "No rule can fire; `:whynot RULE` says why.".into(),
            (_, Stop::NoMatch) => "No match is left.".into(),
        };
        screen::remark(if firings == 0 {
            ending
        } else {
            format!("{}. {ending}", counted(firings as usize, "firing"))
        });
    }

    pub fn tick(&mut self, frames: &str) -> Result {
        let notes = self.play(count(frames)?, false)?;
        self.report_frame(&notes);
        Ok(())
    }

    fn step_stage(&mut self, steps: u64) -> Result {
        for _ in 0..steps {
            let notes = self.play(IDLE_FRAMES, true)?;
            if notes.telling == 0 && notes.hit.is_none() && !interrupt::is_requested() {
                screen::remark(format_args!("No rule fired in {IDLE_FRAMES} frames."));
            }
            if notes.telling == 0 || notes.hit.is_some() || interrupt::is_requested() {
                self.report_frame(&notes);
                break;
            }
        }
        Ok(())
    }

    /// A step ends with the first frame in which a rule fires.
    fn play(&mut self, frames: u64, is_step: bool) -> Result<Notes> {
        let start = self.frames_played()?;
        let (outcome, notes) = self.observe(is_step, |this| {
            for _ in 0..frames {
                Stage::tick(&mut this.session)?;
                let notes = this.watch.notes();
                if notes.hit.is_some() || is_step && notes.telling > 0 || interrupt::is_requested() {
                    break;
                }
            }
            Ok::<_, Error>(())
        });
        let played = self.frames_played()? - start;
        if played > 0 {
            self.record(Deed::Tick(played), &notes, outcome)?;
        }
        Ok(notes)
    }

    pub fn frames_played(&self) -> Result<u64> {
        let stage = Stage::of(&self.session).map(Stage::frames_played);
        stage.ok_or_else(|| Failure::usage("there is no stage, since the program does not `use stage`"))
    }

    fn report_frame(&self, notes: &Notes) {
        let cause = notes.hit.as_deref().or(interrupt::is_requested().then_some("Ctrl-C"));
        let stop = cause.map(|cause| format!(" Stopped: {cause}.")).unwrap_or_default();
        screen::remark(format_args!("{}{stop}", self.whereabouts().trim_start()));
    }

    /// ` At frame 12.` on a stage.
    pub fn whereabouts(&self) -> String {
        match Stage::of(&self.session).map(Stage::frames_played) {
            None => String::new(),
            Some(0) => " No frame has been played.".into(),
            Some(played) => format!(" At frame {}.", played - 1),
        }
    }

    pub fn main(&mut self, _: &str) -> Result {
        if self.ir().main.is_empty() {
            screen::remark("The files have no `do` sentence; `:run` fires the rules.");
            return Ok(());
        }
        self.perform(Deed::Main)
    }

    /// Runs directives, which cannot be paused.
    pub fn perform(&mut self, deed: Deed) -> Result {
        let (outcome, notes) = self.observe(false, |this| deed.perform(&mut this.session));
        if let Some(hit) = &notes.hit {
            screen::remark(format_args!("Passed a breakpoint: {hit}. Only `:run`, `:step` and `:tick` can stop."));
        }
        self.record(deed, &notes, outcome)
    }

    pub fn trace(&mut self, argument: &str) -> Result {
        let names: Vec<_> = argument.split([' ', ',']).filter(|name| !name.is_empty()).map(String::from).collect();
        self.traced = match argument {
            "" if self.traced.is_some() => None,
            "off" => None,
            "" | "on" => Some(Vec::new()),
            _ => script::check_traceable(&self.session, &names).map(|()| Some(names)).map_err(Failure::usage)?,
        };
        screen::remark(match self.traced.as_deref() {
            None => "The trace is off.".into(),
            Some([]) => "The trace is on.".into(),
            Some(names) => format!("The trace is on for {}.", names.join(", ")),
        });
        Ok(())
    }

    pub fn profile(&mut self, argument: &str) -> Result {
        match argument {
            "" if self.is_profiling => match stats::costliest_rules(&self.session).trim_start() {
                "" => screen::remark("No rule has run since profiling began."),
                table => console::print(table),
            },
            "" | "on" => {
                self.session.start_profile();
                self.is_profiling = true;
                screen::remark("Profiling. Run some rules, and `:profile` shows the costliest.");
            }
            "off" => {
                self.session.stop_profile();
                self.is_profiling = false;
                screen::remark("Profiling is off.");
            }
            _ => return Err(Failure::usage("usage: :profile [on|off]")),
        }
        Ok(())
    }
}
