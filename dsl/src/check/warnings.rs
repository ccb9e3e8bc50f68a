use crate::fault::Fault;
use crate::ir::Program;
use crate::link::Symbols;

pub fn warnings(_: &Program, _: &Symbols) -> Vec<Fault> {
    Vec::new()
}
