//! Evaluates compiled values, queries and directives against a session's blackboard.
//!
//! Each function takes the shared [`Code`](crate::compile::Code) beside the session, so that it can hold references
//! into the code while it changes the session.

mod adaptive;
mod aggregate;
mod arithmetic;
mod builtin;
mod call;
mod change;
mod collect;
mod computed;
mod element;
mod eval;
mod exec;
mod facts;
mod failure;
mod invoke;
mod join;
mod life;
mod look;
mod probe;
mod procedure;
mod scan;
mod search;
mod select;
mod stack;
mod step;
mod tabling;
mod tuples;
mod update;

pub use failure::Failure;
pub use invoke::Invocation;
pub use look::Sight;
pub use search::{Flow, Fork, Scope, Search, Sink, Solutions, Window};
pub use select::Standings;
