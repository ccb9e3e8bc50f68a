//! The REPL: a [`Workbench`] holds the session and its history, and each other file is one family of commands.

mod breakpoints;
mod commands;
mod completion;
mod defining;
mod explaining;
mod input;
mod inspecting;
mod interrupt;
mod replay;
mod running;
mod saving;
mod screen;
mod sentences;
mod setup;
mod timeline;
mod travelling;
mod watch;
mod workbench;

use std::cell::RefCell;
use std::io::{self, IsTerminal};
use std::mem::ManuallyDrop;
use std::rc::Rc;

use self::input::Reader;
use self::workbench::Workbench;
use crate::arguments::ReplOptions;
use crate::failure::{Failure, Result};
use crate::{console, files};

pub fn repl(options: &ReplOptions) -> Result {
    let data = options.inputs.load.iter().map(|load| load.value.as_ref());
    if options.files.iter().map(AsRef::as_ref).chain(data).any(files::is_standard_stream) {
        return Err(Failure::usage("the REPL reads its commands from standard input, so no file can be `-`"));
    }
    let is_person = io::stdin().is_terminal();
    let bench = match Workbench::open(options, is_person) {
        // A person can mend the file and reload. A script's commands would mean nothing.
        Err(failure) if is_person => {
            failure.report();
            screen::remark("Nothing is loaded. Mend that, then `:reload`.");
            Workbench::empty(options)?
        }
        opened => opened?,
    };
    if is_person {
        screen::remark(bench.greeting());
    }
    interrupt::install(is_person)?;
    // The process ends with the loop, and freeing a long history piece by piece takes time.
    let bench = ManuallyDrop::new(Rc::new(RefCell::new(bench)));
    let mut reader = if is_person { Reader::terminal(Rc::clone(&bench))? } else { Reader::piped() };
    while let Some(entry) = reader.next_entry()? {
        let mut bench = bench.borrow_mut();
        let _busy = interrupt::busy(bench.session.remote());
        if let Err(failure) = commands::obey(&mut bench, &entry) {
            failure.report();
        }
        console::flush();
        if bench.is_leaving {
            break;
        }
    }
    Ok(())
}
