//! Whole states: saving, restoring, and moving to another version of the program.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use stagecue_dsl::ir::{Expr, Goal, GoalKind};

use super::records::{Image, Progress};
use crate::compile::{Code, routine};
use crate::error::{Fallible, Fault};
use crate::{Error, Program, Session};

const VERSION: u32 = 1;

/// A session's whole state, for any self-describing serde format. It holds no program, listeners or host state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Saved {
    version: Version,
    progress: Progress,
    state: Image,
    /// What `restart` returns to.
    loaded: Option<Arc<Image>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "u32")]
struct Version(u32);

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        match version {
            VERSION => Ok(Self(version)),
            _ => Err(format!("the state has format version {version}, and this Stagecue reads only up to {VERSION}")),
        }
    }
}

impl Session {
    /// The blackboard, what has fired, what supports each conclusion, and the random numbers to come.
    pub fn save(&mut self) -> Result<Saved, Error> {
        self.at_rest("save", |this, code| {
            this.settle(code)?;
            Ok(Saved {
                version: Version(VERSION),
                progress: this.progress(code),
                state: this.image(code)?,
                loaded: this.loaded.clone(),
            })
        })
    }

    /// Takes on a saved state, and keeps its listeners and host state. Rules that have been edited since count as new.
    /// On an error nothing changes.
    pub fn restore(&mut self, saved: &Saved) -> Result<(), Error> {
        let restored = Self::restored(&self.program, saved)?;
        self.take_over(restored)
    }

    /// Goes on with another version of the program. The blackboard stays, rules that are unchanged do not fire again,
    /// and `instance` and fact sentences that are new are run. On an error nothing changes.
    pub fn reload(&mut self, program: &Program) -> Result<(), Error> {
        let mut reloaded = Self::restored(program, &self.save()?)?;
        let text = |goal: &Goal| match &goal.kind {
            GoalKind::Create { called, .. } => format!("{called:?}"),
            fact => format!("{fact:?}"),
        };
        let known: rustc_hash::FxHashSet<String> = self.program.code.program().contents.iter().map(text).collect();
        let exists = |goal: &Goal| match &goal.kind {
            GoalKind::Create { called: Some(called), .. } if let Expr::Name(name) = &**called => {
                self.frame_of(&name.clone().into()).is_some()
            }
            _ => false,
        };
        let added = program.code.program().contents.iter().filter(|goal| !known.contains(&text(goal)) && !exists(goal));
        let script = routine::script(&program.code.symbols, None, &[], &added.cloned().collect::<Vec<_>>());

        // The new sentences are heard, and may call on the host.
        std::mem::swap(&mut self.io, &mut reloaded.io);
        let outcome = reloaded.enter(None, |this, code| this.run_script(code, &script));
        std::mem::swap(&mut self.io, &mut reloaded.io);
        outcome.and_then(|()| self.take_over(reloaded))
    }

    fn restored(program: &Program, saved: &Saved) -> Result<Self, Error> {
        let mut session = Self::new(program)?;
        session.enter(None, |this, code| {
            this.apply_image(code, &saved.state).map(|()| this.set_progress(code, &saved.progress))
        })?;
        session.loaded = saved.loaded.clone();
        Ok(session)
    }

    /// Takes over another session's state, and keeps what the host has set.
    pub(super) fn take_over(&mut self, other: Self) -> Result<(), Error> {
        self.at_rest("replace the state", |_, _| Ok(()))?;
        let old = std::mem::replace(self, other);
        (self.io, self.remote, self.max_turns) = (old.io, old.remote, old.max_turns);
        match old.profile {
            Some(_) if !Arc::ptr_eq(&self.program.code, &old.program.code) => self.start_profile(),
            profile => self.profile = profile,
        }
        Ok(())
    }

    /// Does something that a procedure in the middle of a firing may not.
    pub(super) fn at_rest<T>(
        &mut self,
        what: &str,
        run: impl FnOnce(&mut Self, &Code) -> Fallible<T>,
    ) -> Result<T, Error> {
        self.enter(None, |this, code| match this.depth {
            0 => run(this, code),
            _ => Err(Fault::new(format!("cannot {what} while the program is running"))),
        })
    }
}
