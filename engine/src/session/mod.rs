//! A session: one blackboard, run by one program. These files are the host's ways in.

mod agenda;
mod data;
mod io;
mod loader;
mod names;
mod query;
mod remote;
mod running;
mod snippet;

use std::sync::Arc;

pub use agenda::Activation;
pub use data::SlotView;
pub use loader::Loader;
pub use query::Query;
pub use remote::Remote;
pub use running::{Outcome, RuleCost, Stop};
use rustc_hash::FxHashSet;
pub use snippet::Matches;
use stagecue_dsl::Source;

use crate::board::{Board, Column, Word};
use crate::compile::Code;
use crate::error::Fallible;
use crate::history::{Image, Journal};
use crate::network::Network;
use crate::run::{Failure, Invocation};
use crate::{Error, Program, limits};

/// The mask of every slot.
pub(crate) const OBSERVED: u64 = u64::MAX;

/// A blackboard, and the state of a program's rules on it. It is `Send`, and shares nothing but the program.
///
/// A clone is a fork: it goes on by itself from the same state, without the listeners or the host's state.
#[derive(Clone)]
pub struct Session {
    pub(crate) program: Program,
    pub(crate) board: Board,
    pub(crate) network: Network,
    pub(crate) standings: crate::run::Standings,
    pub(crate) journal: Journal,
    pub(crate) global_object: u32,
    /// The slots whose writes are more than a store. [`OBSERVED`] while anything listens or keeps a journal.
    pub(crate) elaborate: u64,
    /// The value of each of the program's defaults.
    pub(crate) defaults: Vec<Word>,

    /// The frames of registers, and where the innermost begins and ends. A new frame holds leftovers.
    pub(crate) stack: Vec<Word>,
    pub(crate) base: usize,
    pub(crate) top: usize,
    /// For the searches in progress: generators whose candidates up to a place in the order have been dealt with.
    pub(crate) floors: Vec<(u32, Word)>,
    pub(crate) depth: usize,
    /// How many conditions are being evaluated. While any is, the blackboard must not change.
    pub(crate) searching: u32,
    /// Reads are being logged for a watcher.
    pub(crate) tracking: bool,
    /// A condition that raises an error is taken as false.
    pub(crate) is_forgiving: bool,
    /// Counts the candidates that searches have tried, as a measure of cost that is the same on every run.
    pub(crate) work: u64,
    pub(crate) spare: Vec<Vec<Word>>,
    pub(crate) open_calls: FxHashSet<u64>,
    pub(crate) failure: Failure,
    pub(crate) collect_at: usize,

    pub(crate) random: u64,
    pub(crate) firings: u64,
    pub(crate) turns: u64,
    pub(crate) max_turns: u64,
    pub(crate) looping: Vec<u32>,
    pub(crate) invocations: usize,
    pub(crate) halted: bool,
    pub(crate) has_invoked: bool,
    /// The invocation that a budget or a pause has stopped.
    pub(crate) paused: Option<Invocation>,
    /// What `restart` returns to.
    pub(crate) loaded: Option<Arc<Image>>,

    pub(crate) profile: Option<Vec<RuleCost>>,
    pub(crate) remote: remote::Signals,
    pub(crate) io: io::Io,
}

impl Session {
    /// A session with the program's frames and defaults alone, to which listeners can be attached before anything
    /// happens. Go on with [`populate`](Self::populate), or use [`Program::session`] for all the steps at once.
    pub fn new(program: &Program) -> Result<Self, Error> {
        let symbols = &program.code.symbols;
        let mut session = Self {
            board: Board::new(symbols.names.clone(), symbols.schema.clone(), symbols.predicates.clone()),
            network: Network::new(&program.code),
            standings: Default::default(),
            journal: Journal::default(),
            global_object: symbols.schema.frames[symbols.schema.global as usize].name,
            elaborate: program.code.elaborate,
            program: program.clone(),
            defaults: Vec::new(),
            is_forgiving: false,
            stack: Vec::new(),
            base: 0,
            top: 0,
            floors: Vec::new(),
            depth: 0,
            searching: 0,
            tracking: false,
            work: 0,
            spare: Vec::new(),
            open_calls: FxHashSet::default(),
            failure: Failure::default(),
            collect_at: 0,
            random: 0,
            firings: 0,
            turns: 0,
            max_turns: limits::FIRINGS,
            looping: Vec::new(),
            invocations: 0,
            halted: false,
            has_invoked: false,
            paused: None,
            loaded: None,
            profile: None,
            remote: remote::Signals::default(),
            io: io::Io::default(),
        };
        session.board.notable = program.code.dispatch.mask;
        session.enter(None, Self::set_defaults)?;
        Ok(session)
    }

    fn set_defaults(&mut self, code: &Code) -> Fallible<()> {
        for (index, default) in code.defaults.iter().enumerate() {
            let value = match default.is_formula {
                true => Word::formula(index),
                false => self.value(code, &default.routine, &[Word::UNKNOWN])?.unwrap_or(Word::UNKNOWN),
            };
            self.defaults.push(value);
            if value.is_known() {
                let frame = &code.symbols.schema.frames[default.frame as usize];
                self.store(code, frame.name, Column::anywhere(default.slot), value, true);
                self.hand_down(code, default.frame, default.slot);
            }
        }
        Ok(())
    }

    /// Creates the program's instances and facts, in file order.
    pub fn populate(&mut self) -> Result<(), Error> {
        self.enter(None, |this, code| this.run_script(code, &code.contents))
    }

    /// Marks the state that `restart` returns to, and runs the `data` sentences.
    pub fn finish_loading(&mut self) -> Result<(), Error> {
        self.enter(None, |this, code| {
            if code.symbols.restarts {
                this.loaded = Some(Arc::new(this.blackboard_image()));
            }
            code.data.iter().try_for_each(|data| this.run_script(code, data))
        })
    }

    /// The program that this session runs.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Seeds `random`. The seed is 0 to begin with.
    pub fn set_seed(&mut self, seed: u64) {
        self.random = crate::board::mix(seed, 0) ^ crate::board::mix(0, 0);
    }

    /// Limits the firings and loop turns of one top-level invocation. The default is 10 million, and 0 lifts it.
    pub fn set_max_firings(&mut self, most: u64) {
        self.max_turns = if most == 0 { u64::MAX } else { most };
    }

    /// Does something for the host, which may itself have been called by a rule.
    #[inline]
    pub(crate) fn enter<T>(
        &mut self,
        snippet: Option<&Source>,
        run: impl FnOnce(&mut Self, &Code) -> Fallible<T>,
    ) -> Result<T, Error> {
        let code = self.program.code.clone();
        self.elaborate = if self.is_heard() || self.journal.is_on() { OBSERVED } else { code.elaborate };
        self.collect_if_due(&code);
        self.failure = Failure::default();
        let outer_turns = (self.invocations == 0).then(|| std::mem::take(&mut self.turns));
        let outcome = run(self, &code);
        self.turns = outer_turns.unwrap_or(self.turns);
        outcome.map_err(|fault| {
            fault.with_account(|check| self.account_for(check, snippet)).into_error(&code.symbols.checked, snippet)
        })
    }
}
