//! A matcher and interpreter that follow the language reference to the letter, and share no code with the engine.
//!
//! There are no indexes and no memories. After every single change, each rule that has fired is matched afresh against
//! the whole blackboard, to see which of its matches still stand.

mod agenda;
mod blackboard;
mod directives;
mod evaluate;
mod refraction;
mod solve;
mod support;
mod value;

use std::cell::Cell;

use stagecue_dsl::ir::Program;

use blackboard::Blackboard;
use refraction::{Standing, Watch};
use solve::{Bindings, View};

/// What a program printed, and how it ended.
#[derive(Debug)]
pub struct Run {
    pub output: String,
    pub firings: u64,
    pub end: Result<(), Stop>,
}

/// Why a run ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stop {
    /// A run-time error, which the engine must raise too.
    Error(&'static str),
    /// The language allows more than one outcome from here on.
    Open(&'static str),
    /// A part of the language that has nothing to do with matching.
    Unsupported,
    /// The run has used up its effort.
    Tired,
}

type Step<T = ()> = Result<T, Stop>;

/// Runs a program as `stagecue run` would, trying at most `effort` conditions and candidates.
pub fn run(program: &Program, effort: u64) -> Run {
    let mut machine = Machine {
        program,
        watches: program.rules.values().map(refraction::watches).collect(),
        state: State { board: Blackboard::default(), standing: vec![Vec::new(); program.rules.len()] },
        firing: None,
        firings: 0,
        halted: false,
        has_invoked: false,
        output: String::new(),
        effort: Cell::new(effort),
    };
    let end = machine.start();
    Run { output: machine.output, firings: machine.firings, end }
}

struct Machine<'p> {
    program: &'p Program,
    watches: Vec<Vec<Watch<'p>>>,
    state: State,
    /// The rule whose directives are running, and the number of that firing.
    firing: Option<(usize, u64)>,
    firings: u64,
    halted: bool,
    has_invoked: bool,
    output: String,
    effort: Cell<u64>,
}

#[derive(Clone)]
struct State {
    board: Blackboard,
    /// For each rule, the matches that have fired.
    standing: Vec<Vec<Standing>>,
}

impl Machine<'_> {
    fn start(&mut self) -> Step {
        let program = self.program;
        for (name, frame) in &program.frames {
            self.state.board.add_frame(name);
            for (slot, default) in &frame.slots {
                if let Some(default) = default.as_ref().filter(|default| !default.reads_its) {
                    let value = self.view().value(&default.value, &mut Bindings::new(&default.variables))?;
                    self.state.board.store(&value::Value::Name(name.clone()), slot, value);
                }
            }
        }
        self.perform(&program.contents, &mut Bindings::new(&[]))?;
        program.data.iter().chain(&program.main).try_for_each(|body| self.perform_body(body))?;
        if self.has_invoked { Ok(()) } else { self.invoke_all_rules() }
    }

    fn view(&self) -> View<'_> {
        View::new(self.program, &self.state.board, &self.effort)
    }
}
