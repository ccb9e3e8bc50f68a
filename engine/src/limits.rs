//! The sizes beyond which a run is refused rather than left to exhaust the machine.

/// Calls of functions, relations, actions, formulas, triggers and rulesets inside one another.
pub const CALL_DEPTH: usize = 100_000;
/// Lists and terms inside one another.
pub const VALUE_DEPTH: u32 = 1_000;
/// Rust structs, sequences and options inside one another, whose serde code runs on the host's stack.
pub const STRUCT_DEPTH: u32 = 256;
/// The items of a list or a term, those of inner ones included.
pub const VALUE_SIZE: usize = 10_000_000;
/// The bytes of one text.
pub const TEXT_LENGTH: usize = 64 << 20;
/// The calls that one call of a recursive relation may lead to, one inside another.
pub const RECURSION_DEPTH: u32 = 1_000_000;
/// The calls and answers that one call of a recursive relation may lead to in all.
pub const RECURSION_SIZE: usize = 10_000_000;
/// The default for firings and loop turns in one top-level invocation.
pub const FIRINGS: u64 = 10_000_000;
