//! The Stagecue rule language: text in, a checked program out.
//!
//! This crate owns the grammar, templates, name resolution, load errors and warnings, the [`Formatter`], and the
//! [`analysis`] behind an editor. It depends on no other part of Stagecue, does no file or terminal I/O and holds no
//! process-wide state: files arrive as [`Source`]s, and an [`ir::Program`] or [`Diagnostic`]s leave as plain data.
//!
//! ```
//! use stagecue_dsl::{Environment, Source, load};
//!
//! let source = Source::new("hello.ksl", "rule greet if guest(G) then echo(hello, G) .");
//! let checked = load(&[source], &Environment::default(), &mut |_, _| Err("no files here".into())).unwrap();
//! assert_eq!(checked.program.rules["greet"].conditions.len(), 1);
//! ```
//!
//! Text passes through four stages: `scan` (the pest grammar) finds sentences and words, `parse` reads phrases with the
//! program's templates, `link` decides what names mean, and `check` looks at the program as a whole.

pub mod analysis;
mod check;
mod diagnostic;
mod fault;
mod format;
mod graph;
mod input;
pub mod ir;
mod link;
mod parse;
mod scan;
mod source;

use std::sync::Arc;

pub use diagnostic::{Diagnostic, Label, Severity};
pub use fault::closest;
pub use format::Formatter;
pub use input::Input;
use link::{Linked, Reading, Side, Symbols};
pub use source::{Library, Source, Span, with_line_feeds};

/// What a program may rely on beyond its own text.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    /// What `use name` finds.
    pub libraries: Vec<(ir::Name, Library)>,
    pub host: ir::Table<ir::Signature, HostKind>,
    /// The columns of data that the host will load, by frame or fact name.
    pub supplied: Vec<(ir::Name, Vec<ir::Name>)>,
    /// Globals that the host will set.
    pub globals: Vec<ir::Name>,
    /// A later definition replaces an earlier one of the same name, as at a prompt, rather than being an error.
    pub redefines: bool,
}

/// What kind of Rust code the host registered under a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostKind {
    /// A value that depends on its arguments alone.
    Function,
    /// A value that depends on the host's state, which a rule's conditions therefore may not read.
    Sensor,
    Procedure,
}

/// Finds the file that a `use 'path'` names, given the name of the file that it stands in, and the path.
/// One file must always come back under one name.
pub type Reader<'a> = &'a mut dyn FnMut(&str, &str) -> Result<Source, String>;

/// A checked program, and what it takes to read more text against it.
#[derive(Clone, Debug)]
pub struct Checked {
    pub program: ir::Program,
    symbols: Arc<Symbols>,
}

/// Conditions or directives read against a program. Their spans name the file after the program's last.
#[derive(Clone, Debug)]
pub struct Snippet {
    pub source: Source,
    pub body: ir::Body,
}

/// Reads and checks a program, or reports every error in it.
pub fn load(sources: &[Source], environment: &Environment, reader: Reader<'_>) -> Result<Checked, Vec<Diagnostic>> {
    let (checked, errors) = Checked::new(link::link(sources, environment, reader));
    if errors.is_empty() { Ok(checked) } else { Err(errors) }
}

/// The frames of a program that may still have errors, such as slots that only its data will supply.
pub fn frames(sources: &[Source], environment: &Environment, reader: Reader<'_>) -> ir::Table<ir::Name, ir::Frame> {
    link::link(sources, environment, reader).program.frames
}

impl Checked {
    fn new(Linked { mut program, symbols, mut faults, .. }: Linked) -> (Self, Vec<Diagnostic>) {
        check::program(&mut program, &symbols, &mut faults);
        let errors = fault::report(faults, Severity::Error, |file| &program.sources[file as usize]);
        (Self { program, symbols: Arc::new(symbols) }, errors)
    }

    /// Reads directives, with or without a last full stop.
    pub fn directives(&self, source: Source) -> Result<Snippet, Vec<Diagnostic>> {
        self.snippet(source, Reading::Directives, &[])
    }

    /// Reads conditions, with or without a last full stop.
    pub fn conditions(&self, source: Source) -> Result<Snippet, Vec<Diagnostic>> {
        self.query(source, &[])
    }

    /// Reads conditions in which these variables are already bound. They come first in the body's variables.
    pub fn query(&self, source: Source, given: &[&str]) -> Result<Snippet, Vec<Diagnostic>> {
        self.snippet(source, Reading::Conditions, given)
    }

    /// Reads facts, `instance` sentences and `do` sentences as directives.
    pub fn sentences(&self, source: Source) -> Result<Snippet, Vec<Diagnostic>> {
        self.snippet(source, Reading::Sentences, &[])
    }

    fn snippet(&self, source: Source, reading: Reading, given: &[&str]) -> Result<Snippet, Vec<Diagnostic>> {
        let sources = &self.program.sources;
        let mut faults = Vec::new();
        let body = link::snippet(&source.text, sources.len() as u32, reading, given, &self.symbols, &mut faults);
        // After a sentence that was refused, the goals may have lost their variables.
        if faults.is_empty() {
            check::snippet(&body, reading, given.len(), &self.program, &mut faults);
        }
        if faults.is_empty() {
            return Ok(Snippet { source, body });
        }
        Err(fault::report(faults, Severity::Error, |file| sources.get(file as usize).unwrap_or(&source)))
    }

    /// What is legal but probably a mistake, outside the libraries.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut warnings = check::warnings(&self.program, &self.symbols);
        warnings.retain(|warning| !self.is_library(warning.span().file));
        fault::report(warnings, Severity::Warning, |file| &self.program.sources[file as usize])
    }

    /// Whether a file belongs to a built-in library.
    pub fn is_library(&self, file: u32) -> bool {
        self.symbols.side(file) == Side::Library
    }
}
