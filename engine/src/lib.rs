//! A forward-chaining rule engine with an English-like rule language.

#![warn(missing_docs)]

mod board;
mod compile;
mod error;
mod event;
mod history;
mod limits;
mod network;
mod program;
mod run;
mod session;
mod trace;
mod value;

pub use error::Error;
pub use event::Event;
pub use history::{Change, Checkpoint, Saved};
pub use program::{Builder, Program};
pub use session::{Activation, Loader, Matches, Outcome, Remote, RuleCost, Session, SlotView, Stop};
pub use stagecue_dsl::{Diagnostic, Label, Severity, Source, Span, ir};
pub use trace::Trace;
pub use value::Value;
