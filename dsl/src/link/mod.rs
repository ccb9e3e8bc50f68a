//! Files to one program: reading them, deciding what each name means, and putting the definitions together.

mod assemble;
mod files;
mod fingerprint;
mod frames;
mod headings;
mod names;
mod read;
mod resolve;
mod rulesets;
mod snippet;
mod symbols;
mod synonyms;

pub use files::{Files, Sentence};
pub use headings::Heading;
pub use snippet::{Reading, snippet};
pub use symbols::{Side, Symbols};

use crate::fault::Fault;
use crate::ir::Program;
use crate::parse::Mention;
use crate::scan::Scan;
use crate::{Environment, Reader, Source};

/// All that can be made of some files, however broken they are.
pub struct Linked {
    pub program: Program,
    pub symbols: Symbols,
    pub faults: Vec<Fault>,
    /// These three are kept only for an editor.
    pub mentions: Vec<Mention>,
    pub headings: Vec<Heading>,
    pub scans: Vec<Scan>,
}

pub fn link(sources: &[Source], environment: &Environment, reader: Reader<'_>) -> Linked {
    let mut faults = Vec::new();
    let files = Files::gather(sources, environment, reader, &mut faults);
    link_files(files, environment, false, faults)
}

pub fn link_files(files: Files, environment: &Environment, is_for_editor: bool, mut faults: Vec<Fault>) -> Linked {
    let mut symbols = Symbols::new(&files, environment);
    let mut read = read::read(&files, &mut symbols, environment.redefines, is_for_editor, &mut faults);
    let headings = if is_for_editor { headings::headings(&files, &symbols) } else { Vec::new() };
    let scans = Some(files.scans).filter(|_| is_for_editor).unwrap_or_default();
    symbols.declare(&mut read, environment, &mut faults);
    synonyms::define(&mut read.definitions, &mut symbols, &mut faults);
    let program = Program { sources: files.sources, libraries: files.libraries, ..Program::default() };
    let program = assemble::assemble(program, read.definitions, &symbols, environment, &mut faults);
    Linked { program, symbols, faults, mentions: read.mentions, headings, scans }
}
