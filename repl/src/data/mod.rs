//! Data in and out: CSV, TSV, JSON and JSON Lines.
//!
//! A [`DataFile`] is text whose columns are not known yet, because its header is found by the frame's slots. Meeting a
//! program makes it a [`Table`]. A table holds only that text, and reads its rows afresh each time.

mod cell;
mod columns;
mod delimited;
mod directive;
mod dump;
mod json;
mod marks;
mod rows;

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use indexmap::IndexSet;
use stagecue_engine::{Builder, Diagnostic, Error, Label, Program, Session, Severity, Source, Value, ir};

pub use cell::typed_value;
pub use directive::load;
pub use dump::Dump;

use self::columns::{FRAME_COLUMN, NAME_COLUMN, Target};
use self::delimited::Delimited;
use self::json::Records;
use crate::console::counted;
use crate::failure::{Failure, Result};
use crate::files::{self, Text};
use crate::project::has_word;

/// Compiles a program together with the columns that its data supplies.
pub fn compile(builder: Builder, files: Vec<DataFile>) -> Result<(Program, Vec<Table>)> {
    if files.is_empty() {
        return Ok((builder.compile()?, Vec::new()));
    }
    // Only the program can say which names are frames. A guess that proves right saves compiling it a second time.
    let guesses: Vec<_> = files.iter().map(|file| file.likely_arguments(builder.sources())).collect();
    let guessed = || files.iter().zip(&guesses).filter_map(|(file, guess)| Some((&*file.name, guess.as_ref()?)));
    let first = guessed().fold(builder.clone(), |builder, (name, arguments)| {
        builder.supplies(name, &arguments.iter().map(String::as_str).collect::<Vec<_>>())
    });
    let is_borne_out =
        |program: &Program| guessed().all(|(name, _)| !program.checked().program.frames.contains_key(name));
    let first = first.compile().ok().filter(is_borne_out);
    let frames =
        first.as_ref().map_or_else(|| Cow::Owned(builder.frames()), |it| Cow::Borrowed(&it.checked().program.frames));
    let tables = files.into_iter().map(|file| file.into_table(&frames)).collect::<Result<Vec<_>>>()?;
    let is_ready =
        |program: &Program| tables.iter().zip(&guesses).all(|(table, guess)| guess.is_some() || table.fits(program));
    let program = match first.filter(is_ready) {
        Some(program) => program,
        None => tables.iter().fold(builder, |builder, table| table.supply(builder)).compile()?,
    };
    tables.iter().try_for_each(|table| table.check_target(&program))?;
    Ok((program, tables))
}

/// The text of a data file, and the frame or fact that it is meant for.
pub struct DataFile {
    name: String,
    file: Text,
    ending: String,
}

impl DataFile {
    pub fn read(name: &str, path: &Path) -> Result<Self> {
        Ok(Self { name: name.into(), file: Text::read(path).map_err(Failure::usage)?, ending: files::ending(path) })
    }

    pub fn into_table(self, frames: &ir::Table<ir::Name, ir::Frame>) -> Result<Table> {
        let target = Target::new(&self.name, frames);
        let (layout, columns) = if self.is_json() {
            Records::open(&self.file, &target).map(|(records, columns)| (Layout::Json(records), columns))?
        } else {
            let opened = Delimited::open(&self.file, &target, self.ending == "tsv");
            opened.map(|(rows, columns)| (Layout::Delimited(rows), columns))?
        };
        Ok(Table { is_frame: target.is_frame(), name: self.name, columns, file: self.file, layout })
    }

    fn is_json(&self) -> bool {
        match self.ending.as_str() {
            "json" | "jsonl" | "ndjson" => true,
            "csv" | "tsv" => false,
            _ => self.file.text.trim_start().starts_with(['[', '{']),
        }
    }

    /// The columns, if the rules write the name as a fact's. Those of JSON would take a pass over the file to find.
    fn likely_arguments(&self, sources: &[Source]) -> Option<Vec<String>> {
        let opening = format!("{}(", self.name);
        if self.is_json() || !sources.iter().any(|source| source.text.contains(&opening)) {
            return None;
        }
        let opened = Delimited::open(&self.file, &Target::new(&self.name, &ir::Table::default()), self.ending == "tsv");
        opened.ok().map(|(_, columns)| columns)
    }
}

/// Rows for one frame or fact.
pub struct Table {
    name: String,
    is_frame: bool,
    columns: Vec<String>,
    file: Text,
    layout: Layout,
}

enum Layout {
    Delimited(Delimited),
    Json(Records),
}

/// Takes a row's values, with its number and its bytes in the file.
type Visit<'a> = &'a mut dyn FnMut(&[Value], Row) -> Result;

#[derive(Clone, Copy)]
struct Row {
    /// From 1, as a spreadsheet or a person counts.
    number: usize,
    start: usize,
}

impl Table {
    /// Tells a program which slots or arguments will come.
    pub fn supply(&self, builder: Builder) -> Builder {
        builder.supplies(&self.name, &self.slots().map(|(_, slot)| slot).collect::<Vec<_>>())
    }

    /// Reads every row, and loads none.
    pub fn check(&self) -> Result {
        self.rows(&mut |_, _| Ok(()))
    }

    /// Returns the number of rows. A fault leaves those before it loaded, so [`Self::check`] first if that matters.
    pub fn load(&self, session: &mut Session) -> Result<usize> {
        let mut count = 0;
        if self.slots().count() < self.columns.len() {
            self.rows(&mut |values, row| {
                count += 1;
                self.load_identified(session, values).map_err(|error| self.refused(row, error))
            })?;
        } else if !self.columns.is_empty() {
            let columns: Vec<_> = self.columns.iter().map(String::as_str).collect();
            let mut loader = session.loader(&self.name, &columns)?;
            self.rows(&mut |values, row| {
                count += 1;
                loader.add(values).map_err(|error| self.refused(row, error))
            })?;
        }
        Ok(count)
    }

    /// Loads a row that says which instance it is. One that the program already has takes the row's values.
    fn load_identified(&self, session: &mut Session, values: &[Value]) -> std::result::Result<(), Error> {
        let given = |column: &str| values[self.columns.iter().position(|name| name == column)?].as_name();
        let known = self.slots().map(|(index, slot)| (slot, values[index].clone()));
        let slots: Vec<_> = known.filter(|(_, value)| !matches!(value, Value::Unknown)).collect();
        match given(NAME_COLUMN).map(Value::from).filter(|name| session.frame_of(name).is_some()) {
            Some(instance) => slots.into_iter().try_for_each(|(slot, value)| session.set(&instance, slot, value)),
            None => session.create(given(FRAME_COLUMN).unwrap_or(&self.name), given(NAME_COLUMN), &slots).map(drop),
        }
    }

    fn rows(&self, visit: Visit<'_>) -> Result {
        let visit: Visit<'_> = &mut |values, row| {
            let is_empty = |value: &Value| matches!(value, Value::Unknown);
            if !self.is_frame
                && let Some(empty) = values.iter().position(is_empty)
            {
                let message = format!("row {} has no `{}`", row.number, self.columns[empty]);
                return Err(row.fault(&self.file, message, "a fact needs every argument; a frame would have defaults"));
            }
            visit(values, row)
        };
        match &self.layout {
            Layout::Delimited(rows) => rows.each(&self.file, &self.columns, visit),
            Layout::Json(records) => records.each(&self.file, self.columns.len(), visit),
        }
    }

    fn refused(&self, row: Row, error: Error) -> Failure {
        match error {
            Error::Invalid(cause) => row.fault(&self.file, format_args!("row {} cannot be loaded", row.number), cause),
            other => other.into(),
        }
    }

    /// The columns that hold values, each with its position.
    fn slots(&self) -> impl Iterator<Item = (usize, &str)> {
        let columns = self.columns.iter().map(String::as_str).enumerate();
        columns.filter(|(_, column)| !self.is_frame || ![NAME_COLUMN, FRAME_COLUMN].contains(column))
    }

    /// Whether the program is ready for these rows as it is.
    pub fn fits(&self, program: &Program) -> bool {
        let target = Target::new(&self.name, &program.checked().program.frames);
        self.is_frame && self.slots().all(|(_, slot)| target.declares(slot))
    }

    /// Refuses facts that were surely meant for a pattern or a frame that they would miss.
    pub fn check_target(&self, program: &Program) -> Result {
        if self.is_frame || self.columns.is_empty() {
            return Ok(());
        }
        let (program, name) = (&program.checked().program, &*self.name);
        let facts = facts_read(program);
        let mut arities = facts.iter().filter(|(fact, _)| *fact == name).map(|(_, arity)| *arity);
        let known = facts.iter().map(|(fact, _)| *fact).chain(program.frames.keys().map(|frame| &**frame));
        match arities.clone().next() {
            Some(arity) if arities.all(|arity| arity != self.columns.len()) => {
                let (found, wanted) = (counted(self.columns.len(), "column"), counted(arity, "argument"));
                Err(Failure::usage(format_args!("`{}` has {found}, but `{name}` takes {wanted}", self.file.name)))
            }
            None if !program.sources.iter().any(|source| has_word(&source.text, name))
                && stagecue_dsl::closest(name, known.clone()).is_some() =>
            {
                Err(Failure::unknown(format_args!("there is no frame or fact `{name}`"), name, known))
            }
            _ => Ok(()),
        }
    }
}

/// The facts that a program's rules, relations and directives look for.
fn facts_read(program: &ir::Program) -> IndexSet<(&str, usize)> {
    let facts = program.goals().filter_map(|goal| match &goal.kind {
        ir::GoalKind::Fact(name, arguments) => Some((&**name, arguments.len())),
        _ => None,
    });
    facts.collect()
}

impl Row {
    fn fault(self, file: &Text, message: impl Display, label: impl Display) -> Failure {
        let rest = file.text.get(self.start..).unwrap_or_default();
        fault(file, self.start..self.start + rest.find(['\r', '\n']).unwrap_or(rest.len()), message, label)
    }
}

fn fault(file: &Text, bytes: Range<usize>, message: impl Display, label: impl Display) -> Failure {
    let label = Label { source: file.source(), range: bytes.start as u32..bytes.end as u32, text: label.to_string() };
    let (message, labels) = (message.to_string(), vec![label]);
    Failure::Load(vec![Diagnostic { severity: Severity::Error, message, labels, notes: Vec::new() }])
}
