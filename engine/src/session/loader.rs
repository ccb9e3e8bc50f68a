//! Loading rows in bulk.

use std::sync::Arc;

use stagecue_dsl::ir::Name;

use crate::board::{Column, Word};
use crate::compile::Code;
use crate::error::{Fallible, Fault};
use crate::{Error, Session, Value};

/// Adds many rows to one frame or fact, looking the names up once.
pub struct Loader<'s> {
    session: &'s mut Session,
    code: Arc<Code>,
    target: Target,
    row: Vec<Word>,
}

enum Target {
    Frame(u32, Vec<Column>, Vec<Name>),
    Facts(u32, usize),
}

impl Loader<'_> {
    /// Makes an instance, in which an unknown value leaves a slot at its default; or remembers a fact.
    pub fn add(&mut self, values: &[Value]) -> Result<(), Error> {
        self.try_add(values).map_err(|fault| fault.into_error(&self.code.symbols.checked, None))
    }

    fn try_add(&mut self, values: &[Value]) -> Fallible<()> {
        let (session, code) = (&mut *self.session, &*self.code);
        self.row.clear();
        for value in values {
            self.row.push(session.board.heap.import(value)?);
        }
        match &mut self.target {
            Target::Frame(frame, columns, names) if columns.len() == values.len() => {
                // A launch may have started a collection, and a slot that the program does not spell can be garbage.
                for (column, name) in columns.iter_mut().zip(names).filter(|(column, _)| column.offset().is_none()) {
                    *column = session.column(name)?;
                }
                session.create_and_launch(code, *frame, None, columns, &self.row).map(drop)
            }
            Target::Facts(table, arity) if *arity == values.len() => session.remember_known(code, *table, &self.row),
            _ => Err(Fault::new(format!("a row of {} values does not fit the columns", values.len()))),
        }
    }
}

impl Session {
    /// Starts loading rows with these columns: as instances if the name is a frame's, else as facts.
    ///
    /// A column that the program never mentions becomes a slot. A fact's name is checked as by [`remember`](Self::remember).
    pub fn loader(&mut self, frame_or_fact: &str, columns: &[&str]) -> Result<Loader<'_>, Error> {
        let target = self.enter(None, |this, code| {
            if !code.program().frames.contains_key(frame_or_fact) {
                this.check_fact(frame_or_fact, columns.len(), code.program().frames.keys())?;
                return Ok(Target::Facts(this.board.table(frame_or_fact, columns.len()), columns.len()));
            }
            let frame = this.board.heap.name(frame_or_fact).and_then(|name| this.frame_named(code, name))?;
            let layout = &code.symbols.schema.frames[frame as usize];
            let placed =
                columns.iter().map(|slot| this.column(slot).map(|it| Column::new(it.slot, layout.offset(it.slot))));
            Ok(Target::Frame(
                frame,
                placed.collect::<Fallible<_>>()?,
                columns.iter().map(|&slot| slot.into()).collect(),
            ))
        })?;
        Ok(Loader { code: self.program.code.clone(), session: self, target, row: Vec::new() })
    }
}
