//! Why something holds, and why a rule does not fire. Each answer is plain data, and prints as text.
//!
//! ```
//! use stagecue_engine::Program;
//! use stagecue_engine::explain::Verdict;
//!
//! let program = Program::compile(
//!     "frame glass ; default volume is 3 .
//!      instance tall is a glass .
//!      rule refill if G is a glass and G's volume < 1 then G's volume becomes 3 .",
//! )?;
//! let answer = program.session()?.why_not("refill", None, &[])?;
//! assert!(matches!(answer.verdict, Verdict::NoMatch(_)));
//! assert!(answer.to_string().contains("tall's volume is 3, which is not < 1"));
//! # Ok::<(), stagecue_engine::Error>(())
//! ```
//!
//! Nothing here is on the firing path. [`Session::why_not`](crate::Session::why_not) asks the ordinary matcher about
//! parts of a rule, and [`Provenance`] reads the event stream.

mod attempt;
mod check;
mod finding;
mod past;
mod provenance;
mod scope;
mod spelling;
mod text;
mod why;
mod why_not;

pub use attempt::{Attempt, Condition, Status};
pub(crate) use check::{Check, FailedCheck};
pub use finding::{Finding, Reading};
pub use provenance::{Bookmark, Provenance};
pub use why::{Claim, Origin, Why};
pub use why_not::{Verdict, WhyNot};
