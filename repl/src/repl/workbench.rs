//! The session that the REPL works on, and the one way in which commands change it.

use std::rc::Rc;

use stagecue_engine::explain::Provenance;
use stagecue_engine::ir::{self, Name};
use stagecue_engine::{Error, Program, Session, Source};
use stagecue_rules::{Stage, is_bookkeeping, unattached_trace, uses_stage};

use super::breakpoints::Breakpoint;
use super::interrupt;
use super::setup::Setup;
use super::timeline::{Deed, Focus, Moment, State, Timeline};
use super::watch::{Filter, Notes, Watch};
use crate::arguments::{Inputs, ReplOptions};
use crate::console::counted;
use crate::failure::{Failure, Result};
use crate::files;
use crate::project::{self, Project};

/// How many rows of a list a person is shown.
const ROWS: usize = 50;

pub struct Workbench {
    pub session: Session,
    pub setup: Rc<Setup>,
    pub focus: Focus,
    pub provenance: Provenance,
    pub timeline: Timeline,
    pub watch: Watch,

    /// What the command line gave, from which `:reset` starts again.
    pub project: Project,
    pub options: ReplOptions,
    /// The files had an error at the start, and nothing is loaded yet.
    pub is_unloaded: bool,

    /// The rulesets to trace, or none for all.
    pub traced: Option<Vec<String>>,
    pub breakpoints: Vec<Breakpoint>,
    pub is_profiling: bool,
    pub rows: usize,
    pub is_leaving: bool,
    /// The entry in hand, as the history names it.
    pub command: String,
}

impl Workbench {
    pub fn open(options: &ReplOptions, is_person: bool) -> Result<Self> {
        let files: Vec<_> = options.files.iter().map(|path| files::read(path)).collect::<Result<_>>()?;
        let project = Project::compile(project::builder(files.clone()), &options.inputs)?;
        let supplied = project.tables.iter().fold(Program::builder(), |builder, table| table.supply(builder));
        let globals = options.inputs.set.iter().map(|set| set.name.as_str().into()).collect();
        let mut setup = Setup { files, supplied: supplied.environment().supplied.clone(), globals, ..Setup::default() };
        setup.adopt(&project.program)?;
        crate::diagnostics::report(
            &project.program.checked().warnings().into_iter().filter(|_| is_person).collect::<Vec<_>>(),
        );

        let (provenance, watch, setup) = (Provenance::default(), Watch::default(), Rc::new(setup));
        let mut session = load(&project, &provenance)?;
        watch.attach(&mut session);
        let state = capture(&mut session, &provenance, &setup, Focus::default())?;
        let (invoked, answers) = Default::default();
        let first =
            Moment { state, command: "loading".into(), deed: Deed::Leap, invoked, answers, was_interrupted: false };
        Ok(Self {
            session,
            setup,
            focus: Focus::default(),
            provenance,
            timeline: Timeline::new(first),
            watch,
            project,
            options: options.clone(),
            is_unloaded: false,
            traced: None,
            breakpoints: Vec::new(),
            is_profiling: false,
            rows: if is_person { ROWS } else { usize::MAX },
            is_leaving: false,
            command: String::new(),
        })
    }

    /// With no program, until `:reload` finds the files in order.
    pub fn empty(options: &ReplOptions) -> Result<Self> {
        let bench = Self::open(&ReplOptions { files: Vec::new(), inputs: Inputs::default() }, true)?;
        Ok(Self { options: options.clone(), is_unloaded: true, ..bench })
    }

    pub fn greeting(&self) -> String {
        let checked = self.session.program().checked();
        let own = checked.program.rules.values().filter(|rule| !checked.is_library(rule.span.file)).count();
        let loaded = match () {
            () if self.setup.files.is_empty() => String::new(),
            () if self.is_stage() => " A scene is loaded: `:tick` plays it.".into(),
            () if checked.program.main.is_empty() => format!(" Loaded {}: `:run` fires them.", counted(own, "rule")),
            () => format!(" Loaded {}: `:main` runs the `do` sentences.", counted(own, "rule")),
        };
        format!("Stagecue {}.{loaded} `:help` lists the commands.", env!("CARGO_PKG_VERSION"))
    }

    pub fn ir(&self) -> &ir::Program {
        &self.session.program().checked().program
    }

    pub fn is_stage(&self) -> bool {
        Stage::of(&self.session).is_some()
    }

    /// On a stage, a test for the events that only the controller cares about.
    pub fn bookkeeping(&self) -> Option<Filter> {
        let program = self.session.program();
        uses_stage(program).then(|| Box::new(is_bookkeeping(program)) as Filter)
    }

    pub fn source(&self, text: impl Into<Name>) -> Source {
        Source::new("<input>", text)
    }

    pub fn declares_slot(&self, slot: &str) -> bool {
        self.ir().frames.values().any(|frame| frame.slots.contains_key(slot))
    }

    pub fn ruleset(&self, name: &str) -> Result<Name> {
        let rulesets = &self.ir().rulesets;
        rulesets.get_key_value(name).map(|(name, _)| name.clone()).ok_or_else(|| {
            Failure::unknown(format_args!("there is no ruleset `{name}`"), name, rulesets.keys().map(|name| &**name))
        })
    }

    pub fn begin(&mut self, entry: &str) {
        const LONGEST: usize = 60;
        let words: Vec<_> = entry.split_whitespace().take(LONGEST).collect();
        self.command = words.join(" ");
        if let Some((end, _)) = self.command.char_indices().nth(LONGEST) {
            self.command.replace_range(end.., "…");
        }
        self.provenance.set_occasion(&format!("`{}`", self.command));
    }

    /// Runs the program, with its output, the trace and the breakpoints. `is_shown` turns the trace on for this run.
    pub fn observe<T>(&mut self, is_shown: bool, run: impl FnOnce(&mut Self) -> T) -> (T, Notes) {
        let trace = (is_shown || self.traced.is_some()).then(|| unattached_trace(self.session.program()));
        if let Some(trace) = &trace {
            trace.leave_output_unmarked();
            self.traced.as_ref().filter(|names| !names.is_empty()).map(|names| trace.only(names));
        }
        let (breakpoints, is_bookkeeping) = (self.breakpoints.clone(), self.bookkeeping());
        *self.watch.notes() = Notes { trace, breakpoints, is_bookkeeping, ..Notes::default() };
        let outcome = run(self);
        (outcome, self.watch.finish())
    }

    /// Adds the present state to the history. What a failed command did stays, so that it can be looked at.
    pub fn record<T>(&mut self, deed: Deed, notes: &Notes, outcome: std::result::Result<T, Error>) -> Result<T> {
        if outcome.is_ok() || notes.has_heard || matches!(outcome, Err(Error::Interrupted)) {
            let was_interrupted = matches!(outcome, Err(Error::Interrupted));
            let moment = Moment { was_interrupted, ..self.moment(deed, notes)? };
            self.timeline.push(moment);
        }
        outcome.map_err(|error| match error {
            Error::Interrupted => Failure::run("interrupted part of the way through; what was done stays, or `:undo`"),
            error => error.into(),
        })
    }

    pub fn moment(&mut self, deed: Deed, notes: &Notes) -> Result<Moment> {
        Ok(Moment {
            state: capture(&mut self.session, &self.provenance, &self.setup, self.focus.clone())?,
            command: self.command.clone(),
            deed,
            invoked: notes.invoked.iter().cloned().collect(),
            answers: notes.answers.clone(),
            was_interrupted: false,
        })
    }

    /// Makes a change whole or not at all.
    pub fn transact<T>(&mut self, deed: Deed, change: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (outcome, notes) = self.observe(false, change);
        let outcome = outcome.and_then(|value| self.record(deed, &notes, Ok(value)));
        if outcome.is_err() {
            self.enter(&self.timeline.now().state)?;
        }
        outcome
    }

    pub fn enter(&mut self, state: &State) -> Result {
        interrupt::dismiss();
        state.apply(&mut self.session)?;
        self.provenance.go_to(state.bookmark);
        (self.setup, self.focus) = (state.setup.clone(), state.focus.clone());
        Ok(())
    }
}

/// A session as `run` has it before the `do` sentences. What the files and the data state needs no record.
pub fn load(project: &Project, provenance: &Provenance) -> Result<Session> {
    let mut session = project.session()?;
    project.populate(&mut session)?;
    provenance.go_to(Default::default());
    provenance.set_occasion("a `data` sentence");
    provenance.follow(&mut session);
    session.finish_loading()?;
    Ok(session)
}

fn capture(session: &mut Session, provenance: &Provenance, setup: &Rc<Setup>, focus: Focus) -> Result<State> {
    session.remote().cancel();
    Ok(State {
        checkpoint: session.checkpoint()?,
        stage: Stage::of(session).cloned().map(Rc::new),
        bookmark: provenance.bookmark(),
        setup: setup.clone(),
        focus,
    })
}
