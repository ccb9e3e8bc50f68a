//! Numbers whose meaning depends on the rest of their file.

use rustc_hash::FxHashMap;
use stagecue_engine::{Value, ir};

use super::Row;
use super::cell::{self, Cell};
use super::rows::text_of;
use crate::failure::Result;
use crate::files::Text;

/// How many of a column's names are remembered, so that rows which repeat one share it.
const FEW_NAMES: usize = 256;

/// Which decimal marks a file uses. Each cell is read on its own, and the file is refused if they do not agree.
pub struct Marks {
    separator: u8,
    columns: Vec<Seen>,
}

/// The first cell of each kind in a column.
#[derive(Clone, Default)]
struct Seen {
    has_number: bool,
    point: Option<(Row, String)>,
    comma: Option<(Row, String)>,
    signed: Option<(Row, String)>,
    /// A mark that cannot be one between thousands.
    has_sure_point: bool,
    has_sure_comma: bool,
    /// What the first few texts were read as.
    names: FxHashMap<Box<[u8]>, ir::Name>,
}

impl Marks {
    pub fn new(separator: u8, columns: usize) -> Self {
        Self { separator, columns: vec![Seen::default(); columns] }
    }

    /// Reads a cell over the value of the one above it, which often saves making a new one.
    #[inline]
    pub fn read(&mut self, text: &[u8], column: usize, row: Row, value: &mut Value) {
        match (cell::integer(text), value) {
            (Some(number), Value::Int(above)) => *above = number,
            (_, value) => self.read_other(text, column, row, value),
        }
    }

    #[inline(never)]
    fn read_other(&mut self, bytes: &[u8], column: usize, row: Row, value: &mut Value) {
        let seen = &mut self.columns[column];
        if let Some(name) = seen.names.get(bytes) {
            if !matches!(value, Value::Name(above) if ir::Name::ptr_eq(above, name)) {
                *value = Value::Name(name.clone());
            }
            return;
        }
        let text = text_of(bytes);
        *value = match Cell::read(text) {
            Cell::Text(text) => {
                let name = ir::Name::from(text);
                if seen.names.len() < FEW_NAMES {
                    seen.names.insert(bytes.into(), name.clone());
                }
                Value::Name(name)
            }
            Cell::Plain(value) => {
                seen.has_number |= matches!(value, Value::Int(_) | Value::Float(_));
                value
            }
            Cell::Signed => {
                seen.signed.get_or_insert_with(|| (row, text.trim().into()));
                text.trim().into()
            }
            Cell::Decimal { value, mark, may_be_grouped } => {
                let (first, is_sure) = match mark {
                    '.' => (&mut seen.point, &mut seen.has_sure_point),
                    _ => (&mut seen.comma, &mut seen.has_sure_comma),
                };
                first.get_or_insert_with(|| (row, text.trim().into()));
                *is_sure |= !may_be_grouped;
                if mark == ',' && self.separator == b',' { text.trim().into() } else { Value::Float(value) }
            }
        };
    }

    pub fn check(&self, file: &Text, names: &[String]) -> Result {
        let has_commas = self.separator != b',' && self.columns.iter().any(|seen| seen.comma.is_some());
        let has_sure_commas = self.columns.iter().any(|seen| seen.has_sure_comma);
        let has_sure_points = self.columns.iter().any(|seen| seen.has_sure_point);
        for (seen, name) in self.columns.iter().zip(names) {
            let doubt = match (&seen.point, &seen.comma) {
                (Some(_), Some(comma)) => Some((comma, "other numbers in this column have a decimal point")),
                (Some(point), None) if has_commas && !seen.has_sure_point => {
                    Some((point, "the file has decimal commas, so this point may mark thousands"))
                }
                (None, Some(comma)) if self.separator == b',' => {
                    seen.has_number.then_some((comma, "this column holds numbers, and its separator is the comma"))
                }
                (None, Some(comma)) if !has_sure_commas && (self.separator != b';' || has_sure_points) => {
                    Some((comma, "this comma may be a decimal one or mark thousands"))
                }
                _ => None,
            };
            let has_numbers = seen.has_number || seen.point.is_some() || seen.comma.is_some();
            let signed = seen.signed.as_ref().filter(|_| has_numbers).map(|cell| (cell, "it may be a negative number"));
            if let Some(((row, text), reason)) = doubt.or(signed) {
                let message = format!("row {}: `{text}` in column `{name}` is ambiguous", row.number);
                return Err(row.fault(
                    file,
                    message,
                    format_args!("{reason}; write numbers plainly, like 1200 or -3.5"),
                ));
            }
        }
        Ok(())
    }
}
