//! Errors and warnings, as plain data.

use std::fmt;
use std::ops::Range;

use crate::{Source, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// A stretch of source, with what there is to say about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub source: Source,
    pub range: Range<u32>,
    pub text: String,
}

impl Label {
    pub fn new(source: &Source, span: Span, text: impl Into<String>) -> Self {
        Self { source: source.clone(), range: span.start..span.end, text: text.into() }
    }

    /// `file:line:column`.
    pub fn place(&self) -> String {
        let (line, column) = self.source.line_and_column(self.range.start);
        format!("{}:{line}:{column}", self.source.name)
    }
}

/// A fault in a program, found while loading or running it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// The first is where the fault is.
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(label) = self.labels.first() {
            write!(f, "{}: ", label.place())?;
        }
        f.write_str(&self.message)?;
        for label in self.labels.iter().filter(|label| !label.text.is_empty()) {
            write!(f, "\n  {}: {}", label.place(), label.text)?;
        }
        self.notes.iter().try_for_each(|note| write!(f, "\n  {note}"))
    }
}
