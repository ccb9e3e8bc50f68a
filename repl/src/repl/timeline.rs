//! The moments that a session has been through.

use std::collections::VecDeque;
use std::rc::Rc;

use indexmap::IndexMap;
use stagecue_engine::explain::Bookmark;
use stagecue_engine::ir::Name;
use stagecue_engine::{Checkpoint, Error, Session, Source, Value};
use stagecue_rules::Stage;

use super::setup::Setup;

/// How many commands can be taken back.
pub const KEPT: usize = 1000;

/// All that a command can change.
#[derive(Clone)]
pub struct State {
    pub checkpoint: Checkpoint,
    pub stage: Option<Rc<Stage>>,
    pub bookmark: Bookmark,
    pub setup: Rc<Setup>,
    pub focus: Focus,
}

impl State {
    /// Brings a session, or a fork of it, to this state.
    pub fn apply(&self, session: &mut Session) -> Result<(), Error> {
        session.rewind(&self.checkpoint)?;
        match &self.stage {
            Some(stage) => session.set_host(Stage::clone(stage)),
            None => drop(session.take_host::<Stage>()),
        }
        Ok(())
    }
}

/// The ruleset that commands mean when they name none.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Focus {
    /// The last that `:run` or `:step` named.
    pub ruleset: Option<Name>,
    /// It was stopped with more to do.
    pub is_unfinished: bool,
}

/// What a command did, in a form that can be done again.
#[derive(Clone)]
pub enum Deed {
    /// So many firings of a ruleset's own.
    Run(Option<Name>, u64),
    Tick(u64),
    Main,
    Sentences(Source),
    Directives(Source),
    /// It changed the program or the data, and ran no rules.
    Edit,
    /// It put another state in place of the old.
    Leap,
}

/// A state, and the command that led to it.
#[derive(Clone)]
pub struct Moment {
    pub state: State,
    pub command: String,
    pub deed: Deed,
    /// The rulesets that directives invoked, by their last invocation.
    pub invoked: Vec<Name>,
    /// The answers that its questions got.
    pub answers: Vec<Value>,
    /// It ended in the middle of a firing or a frame, at a point that a replay would not find.
    pub was_interrupted: bool,
}

type Line = VecDeque<Rc<Moment>>;

/// One line of moments, of which those after the present can be redone. A mark keeps the line that led to it.
pub struct Timeline {
    line: Line,
    present: usize,
    marks: IndexMap<String, Line>,
}

impl Timeline {
    pub fn new(first: Moment) -> Self {
        Self { line: [Rc::new(first)].into(), present: 0, marks: IndexMap::new() }
    }

    pub fn present(&self) -> usize {
        self.present
    }

    pub fn last(&self) -> usize {
        self.line.len() - 1
    }

    pub fn at(&self, index: usize) -> Rc<Moment> {
        self.line[index].clone()
    }

    pub fn now(&self) -> Rc<Moment> {
        self.at(self.present)
    }

    pub fn move_to(&mut self, index: usize) {
        self.present = index;
    }

    pub fn push(&mut self, moment: Moment) {
        self.line.truncate(self.present + 1);
        self.insert(moment);
    }

    /// Makes two moments of the one after the present, and moves to the first.
    pub fn split_next(&mut self, first: Moment, second: Moment) {
        self.line[self.present + 1] = Rc::new(second);
        self.insert(first);
    }

    fn insert(&mut self, moment: Moment) {
        self.present += 1;
        self.line.insert(self.present, Rc::new(moment));
        if self.present > KEPT {
            self.line.pop_front();
            self.present -= 1;
        }
    }

    pub fn mark(&mut self, name: &str) {
        self.marks.insert(name.into(), self.line.range(..=self.present).cloned().collect());
    }

    pub fn marks(&self) -> impl Iterator<Item = &str> {
        self.marks.keys().map(String::as_str)
    }

    pub fn marked(&self, name: &str) -> Option<Rc<Moment>> {
        self.marks.get(name)?.back().cloned()
    }

    /// The mark `-` is left where the present was.
    pub fn move_to_mark(&mut self, name: &str) {
        let Some(line) = self.marks.get(name).cloned() else { return };
        self.mark("-");
        match self.line.iter().position(|moment| Rc::ptr_eq(moment, &line[line.len() - 1])) {
            Some(index) => self.present = index,
            None => (self.present, self.line) = (line.len() - 1, line),
        }
    }
}
