//! Why a command did not succeed, and the exit status that follows.

use std::fmt::Display;

use stagecue_engine::{Diagnostic, Error, Severity};

use crate::diagnostics;

pub type Result<T = ()> = std::result::Result<T, Failure>;

/// With no diagnostics, the command has already said what went wrong.
#[derive(Debug)]
pub enum Failure {
    /// The program, its data or the command line was refused.
    Load(Vec<Diagnostic>),
    /// The program ran and went wrong.
    Run(Vec<Diagnostic>),
}

impl Failure {
    pub fn usage(message: impl Display) -> Self {
        Self::Load(vec![placeless(message)])
    }

    pub fn run(message: impl Display) -> Self {
        Self::Run(vec![placeless(message)])
    }

    /// Refuses a name that is none of the known ones, and offers the likeliest.
    pub fn unknown<'a>(message: impl Display, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self::usage(suggesting(message, name, known))
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        let (Self::Load(diagnostics) | Self::Run(diagnostics)) = self;
        diagnostics
    }

    pub fn status(&self) -> u8 {
        match self {
            Self::Run(_) => 1,
            Self::Load(_) => 2,
        }
    }

    pub fn report(&self) {
        diagnostics::report(self.diagnostics());
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Load(diagnostics) => Self::Load(diagnostics),
            Error::Run(diagnostic) => Self::Run(vec![*diagnostic]),
            Error::Invalid(message) => Self::usage(message),
            other => Self::run(other),
        }
    }
}

/// A message about a name, and the known name that was most likely meant.
pub fn suggesting<'a>(message: impl Display, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    match stagecue_dsl::closest(name, known) {
        Some(meant) => format!("{message}; did you mean `{meant}`?"),
        None => message.to_string(),
    }
}

fn placeless(message: impl Display) -> Diagnostic {
    Diagnostic { severity: Severity::Error, message: message.to_string(), labels: Vec::new(), notes: Vec::new() }
}
