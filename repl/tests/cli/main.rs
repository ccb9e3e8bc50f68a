//! The `stagecue` binary, driven as a user would.

mod cases;
mod check;
mod data;
mod docs;
mod folder;
mod formatting;
mod lsp;
mod page;
mod programs;
mod questions;
mod repl;
mod repl_history;
mod run;
mod stage;
mod terminal;
mod testing;
