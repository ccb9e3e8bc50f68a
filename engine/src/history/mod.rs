//! A session's state as plain records, and what is built on them: restart, checkpoints, saving and reloading.
//!
//! A record speaks only of names and values, never of handles or stamps, so it means the same in any session. There is
//! one way to read records from a session (`records`) and one to make a session agree with them (`apply`).

mod apply;
mod changes;
mod checkpoint;
mod exact;
mod journal;
mod ledger;
mod records;
mod saved;

pub use changes::Change;
pub use checkpoint::Checkpoint;
pub(crate) use journal::Journal;
pub(crate) use records::Image;
pub use saved::Saved;
