//! Doing past commands again. The same state and answers always give the same run, so nothing need be recorded as it
//! happens for `:back`, for `:out`, or for `:whynot` to look into an invocation that has ended.

use stagecue_engine::{Error, Session};

use super::interrupt;
use super::timeline::{Deed, Moment};
use super::workbench::Workbench;
use crate::export::Export;
use crate::failure::{Failure, Result};
use crate::questions::Answers;
use crate::{files, stage};

impl Deed {
    pub fn perform(&self, session: &mut Session) -> std::result::Result<(), Error> {
        match self {
            Self::Run(ruleset, firings) => session.run_for(ruleset.as_deref(), *firings).map(drop),
            Self::Tick(frames) => stage::play(session, *frames, || {}),
            Self::Main => session.run_main(),
            Self::Sentences(source) => session.execute_sentences(source.clone()),
            Self::Directives(source) => session.execute(source.clone()),
            Self::Edit | Self::Leap => Ok(()),
        }
    }

    /// How many firings or frames it is made of.
    pub fn length(&self) -> u64 {
        if let Self::Run(_, length) | Self::Tick(length) = self { *length } else { 1 }
    }

    pub fn with_length(&self, length: u64) -> Self {
        match self {
            Self::Run(ruleset, _) => Self::Run(ruleset.clone(), length),
            Self::Tick(_) => Self::Tick(length),
            whole => whole.clone(),
        }
    }
}

impl Moment {
    /// Does the first part of its deed again, from the state before it. An error that it met then is met again, quietly.
    pub fn replay(&self, session: &mut Session, length: u64) -> Result {
        let mut answers = self.answers.clone().into_iter();
        session.on_question(move |_, _| answers.next().ok_or_else(|| "it was not answered the first time".into()));
        let outcome = self.deed.with_length(length).perform(session);
        Answers::resume(session);
        match outcome {
            _ if interrupt::is_requested() => Err(Failure::run("interrupted; nothing has changed")),
            Err(refusal @ Error::Load(_)) => Err(refusal.into()),
            _ => Ok(()),
        }
    }

    /// How much of its deed a replay can do.
    pub fn whole_length(&self) -> u64 {
        self.deed.length().saturating_sub(self.was_interrupted.into())
    }
}

impl Workbench {
    /// Runs on a silent copy of the session, which Ctrl-C can stop.
    pub fn on_fork<T>(&self, run: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        let mut fork = self.session.clone();
        fork.on_output(|_| {});
        let _busy = interrupt::busy(fork.remote());
        run(&mut fork)
    }

    /// Does the command that led to one moment of the timeline again.
    pub fn replay_on(&self, fork: &mut Session, index: usize) -> Result {
        let moment = self.timeline.at(index);
        if moment.whole_length() == 0 || matches!(moment.deed, Deed::Edit | Deed::Leap) {
            return Ok(());
        }
        self.timeline.at(index - 1).state.apply(fork)?;
        moment.replay(fork, moment.whole_length())
    }

    pub fn out(&mut self, path: &str) -> Result {
        let (played, path) = (self.frames_played()?, self.output_path(path)?);
        files::check_writable(&path)?;
        let frames_at = |index: usize| self.timeline.at(index).state.stage.as_ref().map_or(0, |it| it.frames_played());
        let present = self.timeline.present();
        let start = (0..=present).rfind(|&index| matches!(self.timeline.at(index).deed, Deed::Leap)).unwrap_or(0);
        let first = frames_at(start);
        if first == played {
            return Err(Failure::usage("the history holds no frame to export; `:tick N` plays some"));
        }
        self.on_fork(|fork| {
            self.timeline.at(start).state.apply(fork)?;
            let export = Export::new(fork, std::slice::from_ref(&path), Some(first..played), &[])?;
            fork.set_host(export.clone());
            let mut playing = (start + 1..=present).filter(|&index| frames_at(index) > frames_at(index - 1));
            playing.try_for_each(|index| self.replay_on(fork, index))?;
            stagecue_rules::Stage::of(fork).map_or(Ok(()), |stage| export.write(stage))
        })?;
        super::screen::remark(format_args!("Exported frames {first} to {}.", played - 1));
        Ok(())
    }
}
