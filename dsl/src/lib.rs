//! The Stagecue rule language: text in, a checked program out.

mod diagnostic;
pub mod ir;
mod source;

pub use diagnostic::{Diagnostic, Label, Severity};
pub use source::{Source, Span};

/// What a program may rely on beyond its own text.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    /// The built-in libraries, each with its files.
    pub libraries: Vec<(ir::Name, Vec<Source>)>,
    pub host: ir::Table<ir::Signature, HostKind>,
    /// The columns of data that the host will load, by frame or fact name.
    pub supplied: Vec<(ir::Name, Vec<ir::Name>)>,
    /// Globals that the host will set.
    pub globals: Vec<ir::Name>,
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
}

/// Conditions or directives read against a program. Their spans name the file after the program's last.
#[derive(Clone, Debug)]
pub struct Snippet {
    pub source: Source,
    pub body: ir::Body,
}

/// Reads and checks a program, or reports every error in it.
pub fn load(_: &[Source], _: &Environment, _: Reader<'_>) -> Result<Checked, Vec<Diagnostic>> {
    Err(Vec::new())
}

impl Checked {
    /// Reads directives, with or without a last full stop.
    pub fn directives(&self, _: Source) -> Result<Snippet, Vec<Diagnostic>> {
        Err(Vec::new())
    }

    /// Reads conditions, with or without a last full stop.
    pub fn conditions(&self, _: Source) -> Result<Snippet, Vec<Diagnostic>> {
        Err(Vec::new())
    }

    /// What is legal but probably a mistake.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        Vec::new()
    }
}

/// The candidate that a misspelt word most likely meant.
pub fn closest<'a>(_: &str, _: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    None
}
