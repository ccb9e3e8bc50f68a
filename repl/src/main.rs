//! The `stagecue` command: everything that touches files or the terminal.
//!
//! This crate owns the command line, the REPL, data files, the test runner, the viewer and the language server. It may
//! use every other crate, and none uses it.
//!
//! [`project`] turns files and options into sessions, for every command alike. [`files`] is the one place where bytes
//! become text, [`console`] the one place that prints, and [`failure`] decides the exit status.

mod arguments;
mod colours;
mod commands;
mod console;
mod data;
mod diagnostics;
mod difference;
mod export;
mod failure;
mod files;
mod lsp;
mod project;
mod questions;
mod repl;
mod script;
mod stage;
mod stats;
mod viewer;

use std::process::ExitCode;

use clap::Parser;

use crate::arguments::{Arguments, Command};
use crate::failure::Result;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = dispatch(arguments.command.unwrap_or(Command::Repl(arguments.repl)));
    console::flush();
    outcome.map_or_else(
        |failure| {
            failure.report();
            ExitCode::from(failure.status())
        },
        |()| ExitCode::SUCCESS,
    )
}

fn dispatch(command: Command) -> Result {
    match command {
        Command::Run(options) => commands::run(&options),
        Command::Check(options) => commands::check(&options),
        Command::Test(options) => commands::test(&options),
        Command::Fmt(options) => commands::fmt(&options),
        Command::Example { name } => commands::example(name.as_deref()),
        Command::Lsp => lsp::serve(),
        Command::Repl(options) => repl::repl(&options),
        Command::Completions { shell } => {
            commands::completions(shell);
            Ok(())
        }
    }
}
