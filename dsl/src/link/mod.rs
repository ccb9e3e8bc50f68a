//! Files to one program: reading them, deciding what each name means, and putting the definitions together.

mod assemble;
mod files;
mod fingerprint;
mod frames;
mod names;
mod read;
mod resolve;
mod rulesets;
mod snippet;
mod symbols;
mod synonyms;

pub use snippet::{Reading, snippet};
pub use symbols::{Side, Symbols};

use crate::fault::Fault;
use crate::ir::Program;
use crate::parse::Mention;
use crate::{Environment, Reader, Source};

/// All that can be made of some files, however broken they are.
pub struct Linked {
    pub program: Program,
    pub symbols: Symbols,
    pub faults: Vec<Fault>,
    pub mentions: Vec<Mention>,
}

pub fn link(sources: &[Source], environment: &Environment, reader: Reader<'_>, with_mentions: bool) -> Linked {
    let mut faults = Vec::new();
    let files = files::Files::gather(sources, environment, reader, &mut faults);
    let mut symbols = Symbols::new(&files, environment);
    let mut read = read::read(&files, &mut symbols, environment.redefines, with_mentions, &mut faults);
    let program = Program { sources: files.sources, libraries: files.libraries, ..Program::default() };
    drop(files.scans);
    symbols.declare(&mut read, environment, &mut faults);
    synonyms::define(&mut read.definitions, &mut symbols, &mut faults);
    let program = assemble::assemble(program, read.definitions, &symbols, environment, &mut faults);
    Linked { program, symbols, faults, mentions: read.mentions }
}
