//! The REPL's listener: it prints output and the trace, notices breakpoints, and notes what a command did.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexSet;
use stagecue_engine::ir::Name;
use stagecue_engine::{Event, Remote, Session, Trace, Value};

use super::breakpoints::Breakpoint;
use crate::console;

pub type Filter = Box<dyn Fn(&Event) -> bool + Send>;

#[derive(Clone, Default)]
pub struct Watch(Arc<Mutex<Notes>>);

/// How to treat the events of one command, and what they came to.
#[derive(Default)]
pub struct Notes {
    pub trace: Option<Trace>,
    pub is_quiet: bool,
    pub breakpoints: Vec<Breakpoint>,
    /// Says which firings are a library's own dispatch.
    pub is_bookkeeping: Option<Filter>,

    pub has_heard: bool,
    /// The firings inside no other.
    pub outermost: u64,
    /// The firings that are not bookkeeping.
    pub telling: u64,
    pub invoked: IndexSet<Name>,
    pub answers: Vec<Value>,
    /// What set off the first breakpoint.
    pub hit: Option<String>,

    pub firing: Vec<Name>,
    pub is_mid_line: bool,
}

impl Watch {
    pub fn attach(&self, session: &mut Session) {
        let (watch, remote) = (self.clone(), session.remote());
        session.on_output(|_| {});
        session.listen(move |event| watch.notes().hear(event, &remote));
        let watch = self.clone();
        session.on_invoke(move |_, ruleset| {
            let invoked = &mut watch.notes().invoked;
            let (index, _) = invoked.insert_full(ruleset.clone());
            invoked.move_index(index, invoked.len() - 1);
        });
    }

    pub fn notes(&self) -> MutexGuard<'_, Notes> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ends the line that the program was writing, and hands over the notes.
    pub fn finish(&self) -> Notes {
        let notes = std::mem::take(&mut *self.notes());
        console::print(notes.trace.as_ref().map(Trace::to_string).unwrap_or_default());
        console::print(if notes.is_mid_line { "\n" } else { "" });
        notes
    }
}

impl Notes {
    fn hear(&mut self, event: &Event, remote: &Remote) {
        self.has_heard = true;
        match event {
            Event::Fire { rule, .. } => {
                self.outermost += u64::from(self.firing.is_empty());
                self.telling += u64::from(!self.is_bookkeeping.as_ref().is_some_and(|is_it| is_it(event)));
                self.firing.push(rule.clone());
            }
            Event::Fired => drop(self.firing.pop()),
            Event::Answer { value, .. } => self.answers.push(value.clone()),
            Event::Output { text } if !self.is_quiet && !text.is_empty() => {
                self.is_mid_line = !text.ends_with('\n');
                console::print(if self.trace.is_none() { text } else { "" });
            }
            _ => {}
        }
        if let Some(trace) = &self.trace {
            trace.record(event);
            console::print(trace.take());
        }
        if self.hit.is_none() {
            self.hit = self.breakpoints.iter().find_map(|breakpoint| breakpoint.hit_by(event, self.firing.last()));
            self.hit.iter().for_each(|_| remote.pause());
        }
    }
}
