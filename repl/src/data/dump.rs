//! Writing the blackboard, or one frame or fact of it.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde::Serializer;
use stagecue_engine::{Session, Value, ir};

use super::columns::{FRAME_COLUMN, NAME_COLUMN, slots_of};
use super::{cell, json};
use crate::failure::{Failure, Result};
use crate::files;

/// What to write, and where.
pub struct Dump {
    path: PathBuf,
    /// None for the whole blackboard.
    table: Option<(String, Format)>,
}

#[derive(Clone, Copy)]
enum Format {
    Delimited(u8),
    Json,
    JsonLines,
}

impl Dump {
    /// Reads `FILE` or `NAME=FILE`.
    pub fn plan(request: &str, session: &Session) -> Result<Self> {
        let named = request.split_once('=').filter(|(name, _)| !name.contains(['/', '\\']));
        let path = PathBuf::from(named.map_or(request, |(_, path)| path));
        let format = match files::ending(&path).as_str() {
            "json" => Format::Json,
            "jsonl" | "ndjson" => Format::JsonLines,
            "tsv" => Format::Delimited(b'\t'),
            "csv" => Format::Delimited(b','),
            _ if named.is_none() => Format::Json,
            "" => Format::Delimited(b','),
            other => return Err(Failure::usage(format_args!("a table is .csv, .tsv, .json or .jsonl, not .{other}"))),
        };
        match (named, format) {
            (Some((name, _)), _) => {
                let predicates = session.predicates();
                let known =
                    || frames(session).keys().chain(predicates.iter().map(|(name, _)| name)).map(|name| &**name);
                if !known().any(|known| known == name) {
                    return Err(Failure::unknown(format_args!("there is no frame or fact `{name}`"), name, known()));
                }
                Ok(Self { path, table: Some((name.into(), format)) })
            }
            (None, Format::Json) => Ok(Self { path, table: None }),
            (None, _) => {
                Err(Failure::usage(format_args!("a table holds one frame or fact; say which: `NAME={request}`")))
            }
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn write(&self, session: &mut Session) -> Result {
        let Some((name, format)) = &self.table else {
            return files::write(&self.path, |out| write_blackboard(session, out));
        };
        let mut sheet = if frames(session).contains_key(&**name) {
            Sheet::of_frame(session, name)?
        } else {
            Sheet::of_fact(session, name)?
        };
        files::write(&self.path, |out| match *format {
            Format::Delimited(separator) => sheet.write_delimited(separator, out),
            Format::Json => write_list(out, "", sheet.rows.drain(..).map(|row| record(&sheet.columns, &row)))
                .and_then(|()| writeln!(out)),
            Format::JsonLines => {
                sheet.rows.iter().try_for_each(|row| writeln!(out, "{}", record(&sheet.columns, row)?))
            }
        })
    }
}

fn frames(session: &Session) -> &ir::Table<ir::Name, ir::Frame> {
    &session.program().checked().program.frames
}

/// A row may be shorter than the header.
struct Sheet {
    columns: Vec<ir::Name>,
    rows: Vec<Vec<Value>>,
}

impl Sheet {
    fn of_frame(session: &mut Session, frame: &str) -> Result<Self> {
        let instances = session.instances(frame);
        let mut columns: IndexSet<_> = slots_of(frame, frames(session)).map(ir::Name::from).collect();
        let mut rows = Vec::with_capacity(instances.len());
        for instance in &instances {
            let mut row = Vec::with_capacity(columns.len());
            for slot in session.slots(instance)? {
                // A slot mostly follows the one before it.
                let is_next = columns.get_index(row.len()) == Some(&slot.name);
                let column = if is_next { row.len() } else { columns.insert_full(slot.name).0 };
                row.resize(row.len().max(column + 1), Value::Unknown);
                row[column] = slot.value;
            }
            rows.push(row);
        }
        let mut sheet = Self { columns: columns.into_iter().collect(), rows };
        let own_frames: Vec<_> = instances.iter().filter_map(|instance| session.frame_of(instance)).collect();
        let has_names = instances.iter().any(|instance| instance.as_name().is_some()) || {
            let mentioned = sheet.mentioned_instances(session, &own_frames.iter().collect())?;
            !mentioned.is_empty() && instances.iter().any(|instance| mentioned.contains(instance))
        };
        // A row with nothing in it would be passed over when loaded.
        let has_blank_row = !has_names && sheet.rows.iter().any(Vec::is_empty);
        if has_blank_row || own_frames.iter().any(|own| &**own != frame) {
            sheet.prepend(FRAME_COLUMN, own_frames.into_iter().map(Value::Name));
        }
        if has_names {
            sheet.prepend(NAME_COLUMN, instances);
        }
        Ok(sheet)
    }

    fn prepend(&mut self, column: &str, values: impl IntoIterator<Item = Value>) {
        self.columns.insert(0, column.into());
        self.rows.iter_mut().zip(values).for_each(|(row, value)| row.insert(0, value));
    }

    /// The instances without a name that a slot or a fact refers to. Their rows need one for the reference to load back.
    /// The instances of `own_frames` are the sheet's, and are not read again.
    fn mentioned_instances(&self, session: &mut Session, own_frames: &HashSet<&ir::Name>) -> Result<HashSet<Value>> {
        let mut found = HashSet::new();
        self.rows.iter().flatten().for_each(|value| collect_instances(value, &mut found));
        let others: Vec<_> = frames(session).keys().filter(|frame| !own_frames.contains(frame)).cloned().collect();
        for instance in others.iter().flat_map(|frame| own_instances(session, frame)).collect::<Vec<_>>() {
            session.slots(&instance)?.iter().for_each(|slot| collect_instances(&slot.value, &mut found));
        }
        for (name, arity) in session.predicates() {
            session.facts(&name, arity).iter().flatten().for_each(|value| collect_instances(value, &mut found));
        }
        Ok(found)
    }

    fn of_fact(session: &Session, name: &str) -> Result<Self> {
        let arities = session.predicates().into_iter().filter(|(known, _)| &**known == name).map(|(_, arity)| arity);
        let mut tables: Vec<_> = arities.map(|arity| (arity, session.facts(name, arity))).collect();
        tables.sort_by_key(|(_, rows)| !rows.is_empty());
        let (arity, rows) = tables.pop().unwrap_or_default();
        if arity == 0 || tables.iter().any(|(_, rows)| !rows.is_empty()) {
            let need = "a table needs the same number of arguments in each, and at least one";
            return Err(Failure::run(format_args!("cannot dump the facts `{name}`: {need}")));
        }
        Ok(Self { columns: (1..=arity).map(|position| format!("argument_{position}").into()).collect(), rows })
    }

    fn write_delimited(&self, separator: u8, out: &mut dyn Write) -> io::Result<()> {
        let mut write_row = |cells: &mut dyn Iterator<Item = std::borrow::Cow<'_, str>>| {
            for (index, cell) in cells.enumerate() {
                if index > 0 {
                    out.write_all(&[separator])?;
                }
                // Every separator is quoted, since a spreadsheet may split at another and start a cell with a formula.
                if cell.bytes().any(|byte| matches!(byte, b',' | b';' | b'\t' | b'|' | b'"' | b'\r' | b'\n')) {
                    write!(out, "\"{}\"", cell.replace('"', "\"\""))?;
                } else {
                    out.write_all(cell.as_bytes())?;
                }
            }
            out.write_all(b"\n")
        };
        write_row(&mut self.columns.iter().map(|column| cell::guarded(column)))?;
        self.rows.iter().try_for_each(|row| {
            write_row(&mut (0..self.columns.len()).map(|column| row.get(column).map(cell::write).unwrap_or_default()))
        })
    }
}

fn collect_instances(value: &Value, found: &mut HashSet<Value>) {
    match value {
        Value::Instance { .. } => drop(found.insert(value.clone())),
        Value::List(items) | Value::Term(_, items) => items.iter().for_each(|item| collect_instances(item, found)),
        _ => {}
    }
}

/// A frame's instances, without those of the frames below it.
fn own_instances(session: &Session, frame: &ir::Name) -> Vec<Value> {
    let mut instances = session.instances(frame);
    instances.retain(|instance| session.frame_of(instance).as_ref() == Some(frame));
    instances
}

fn write_blackboard(session: &mut Session, out: &mut dyn Write) -> io::Result<()> {
    let by_frame: Vec<_> = frames(session).keys().map(|frame| (frame.clone(), own_instances(session, frame))).collect();
    let mut slots = |owner: &Value| {
        let slots = session.slots(owner).map_err(io::Error::other)?;
        record(slots.iter().map(|slot| &slot.name), slots.iter().map(|slot| &slot.value))
    };
    write!(out, "{{\n  \"globals\": {},\n  \"instances\": ", slots(&ir::GLOBAL.into())?)?;
    let instances = by_frame.iter().flat_map(|(frame, instances)| instances.iter().map(move |one| (frame, one)));
    let instances = instances.map(|(frame, instance)| {
        let (name, frame) = (json::encode(instance), json::encode(&Value::Name(frame.clone())));
        Ok(format!(r#"{{"name":{name},"frame":{frame},"slots":{}}}"#, slots(instance)?))
    });
    write_list(out, "  ", instances)?;
    write!(out, ",\n  \"facts\": ")?;
    let facts = session.predicates().into_iter().flat_map(|(name, arity)| {
        let columns = [ir::Name::from("name"), "arguments".into()];
        let facts = session.facts(&name, arity).into_iter();
        facts.map(move |arguments| record(&columns, &[Value::Name(name.clone()), Value::List(arguments)]))
    });
    write_list(out, "  ", facts)?;
    writeln!(out, "\n}}")
}

/// A JSON array with an item on each line.
fn write_list(out: &mut dyn Write, indent: &str, items: impl Iterator<Item = io::Result<String>>) -> io::Result<()> {
    let mut opening = '[';
    for item in items {
        write!(out, "{opening}\n{indent}  {}", item?)?;
        opening = ',';
    }
    if opening == '[' { write!(out, "[]") } else { write!(out, "\n{indent}]") }
}

/// A JSON object of the values that are known, in order.
fn record<'a>(
    names: impl IntoIterator<Item = &'a ir::Name>,
    values: impl IntoIterator<Item = &'a Value>,
) -> io::Result<String> {
    let known = names.into_iter().zip(values).filter(|(_, value)| !matches!(value, Value::Unknown));
    let mut text = Vec::with_capacity(256);
    serde_json::Serializer::new(&mut text).collect_map(known.map(|(name, value)| (name, json::encode(value))))?;
    String::from_utf8(text).map_err(io::Error::other)
}
