//! What a prompt needs to know about typed text.

use std::ops::Range;

use crate::scan::{Kind, Scan, Token};

/// What some typed text is, judged by its sentences' first and last words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// Only space and comments.
    Empty,
    /// Its last sentence has no full stop yet.
    Incomplete,
    /// It defines something, so that the program must be loaded again with it.
    Definitions,
    /// Only facts, `instance` and `do`, which [`Checked::sentences`](crate::Checked::sentences) makes into directives.
    Runnable,
}

impl Input {
    pub fn of(text: &str) -> Self {
        let scan = Scan::of(text);
        let defines = |token: &Token| token.kind == Kind::Opening && !matches!(token.text(text), "do" | "instance");
        match scan.tokens().next_back() {
            None => Self::Empty,
            Some(last) if last.kind == Kind::End => Self::Incomplete,
            _ if scan.tokens().any(defines) => Self::Definitions,
            _ => Self::Runnable,
        }
    }

    /// The bytes of each sentence, from its first word to its full stop.
    pub fn sentences(text: &str) -> Vec<Range<usize>> {
        let scan = Scan::of(text);
        scan.sentences().map(|tokens| tokens[0].start as usize..tokens[tokens.len() - 1].end as usize).collect()
    }
}
