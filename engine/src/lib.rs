//! A forward-chaining rule engine with an English-like rule language.
//!
//! ```
//! use stagecue_engine::Program;
//!
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Order { total: f64, discount: Option<f64> }
//!
//! let program = Program::compile("
//!     frame order ; slots total, discount .
//!     rule bulk if O is an order whose total > 100 then O's discount becomes O's total / 10 .")?;
//! let mut session = program.session()?;
//! let order = session.insert("order", &Order { total: 250.0, discount: None })?;
//! session.run(None)?;
//! assert_eq!(session.read::<Order>(&order)?.discount, Some(25.0));
//! # Ok::<(), stagecue_engine::Error>(())
//! ```
//!
//! Compile a [`Program`] once and share it between threads. Each [`Session`] is one blackboard: it is cheap to make, it
//! is `Send`, and a clone of it is a fork.
//!
//! | To | Use |
//! |---|---|
//! | put data in | [`Session::insert`], [`update`](Session::update), [`remember`](Session::remember), [`loader`](Session::loader) |
//! | run rules | [`Session::run`], or with a budget [`run_for`](Session::run_for); the [`Outcome`] says why it stopped |
//! | get data out | [`Session::read`], or [`Program::prepare`] and [`Session::select`] |
//! | let rules call Rust | [`Builder::function`], [`sensor`](Builder::sensor), [`procedure`](Builder::procedure) |
//! | see what happens | [`Session::listen`] |
//!
//! This crate owns the blackboard, the match network, the agenda, directives, history and explanation. It gets checked
//! programs from `stagecue-dsl`. It does no file or terminal I/O, starts no threads and holds no process-wide state.
//! Bad rules and bad values come back as an [`Error`], never as a panic.

#![warn(missing_docs)]

mod board;
mod compile;
mod error;
mod event;
pub mod explain;
mod history;
mod limits;
mod network;
mod program;
mod run;
mod session;
mod structs;
mod trace;
mod value;

pub use error::Error;
pub use event::Event;
pub use history::{Change, Checkpoint, Saved};
pub use program::{Builder, Program};
pub use session::{Activation, Loader, Matches, Outcome, Query, Remote, RuleCost, Session, SlotView, Stop};
pub use stagecue_dsl::{Diagnostic, Label, Severity, Source, Span, ir};
pub use trace::Trace;
pub use value::Value;
