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
    /// With the place and the name of each column that is not in the frame's layout.
    Frame(u32, Vec<Column>, Vec<(usize, Name)>),
    Facts(u32),
}

impl Loader<'_> {
    /// Makes an instance, in which an unknown value leaves a slot at its default; or remembers a fact.
    #[inline]
    pub fn add(&mut self, values: &[Value]) -> Result<(), Error> {
        self.try_add(values).map_err(|fault| fault.into_error(&self.code.symbols.checked, None))
    }

    #[inline]
    fn try_add(&mut self, values: &[Value]) -> Fallible<()> {
        let (session, code) = (&mut *self.session, &*self.code);
        if values.len() != self.row.len() {
            return Err(Fault::new(format!("a row of {} values does not fit the columns", values.len())));
        }
        for (word, value) in self.row.iter_mut().zip(values) {
            *word = session.board.heap.import(value)?;
        }
        match &mut self.target {
            Target::Frame(frame, columns, strays) => {
                // A launch may have started a collection, and a slot that the program does not spell can be garbage.
                for (place, name) in strays {
                    columns[*place] = session.column(name)?;
                }
                session.create_and_launch(code, *frame, None, columns, &self.row).map(drop)
            }
            Target::Facts(table) => session.remember_known(code, *table, &self.row),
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
                return Ok(Target::Facts(this.board.table(frame_or_fact, columns.len())));
            }
            let frame = this.board.heap.name(frame_or_fact).and_then(|name| this.frame_named(code, name))?;
            let layout = &code.symbols.schema.frames[frame as usize];
            let placed =
                columns.iter().map(|slot| this.column(slot).map(|it| Column::new(it.slot, layout.offset(it.slot))));
            let placed = placed.collect::<Fallible<Vec<_>>>()?;
            let strays = (0..columns.len()).filter(|&place| placed[place].offset().is_none());
            let strays = strays.map(|place| (place, columns[place].into())).collect();
            Ok(Target::Frame(frame, placed, strays))
        })?;
        Ok(Loader { code: self.program.code.clone(), session: self, target, row: vec![Word::UNKNOWN; columns.len()] })
    }
}
