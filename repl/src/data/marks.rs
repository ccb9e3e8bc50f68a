//! Numbers whose meaning depends on the rest of their file.

use stagecue_engine::{Source, Value};

use super::Row;
use super::cell::{self, Cell};
use crate::failure::Result;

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
}

impl Marks {
    pub fn new(separator: u8, columns: usize) -> Self {
        Self { separator, columns: vec![Seen::default(); columns] }
    }

    /// Reads a cell over the value of the one above it, which often saves making a new one.
    #[inline]
    pub fn read(&mut self, text: &str, column: usize, row: Row, value: &mut Value) {
        match (cell::integer(text), value) {
            (Some(number), Value::Int(above)) => *above = number,
            (_, value) => self.read_other(text, column, row, value),
        }
    }

    fn read_other(&mut self, text: &str, column: usize, row: Row, value: &mut Value) {
        let seen = &mut self.columns[column];
        *value = match Cell::read(text) {
            Cell::Text(text) if value.as_name() == Some(text) => return,
            Cell::Text(text) => text.into(),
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

    pub fn check(&self, source: &Source, names: &[String]) -> Result {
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
                    source,
                    message,
                    format_args!("{reason}; write numbers plainly, like 1200 or -3.5"),
                ));
            }
        }
        Ok(())
    }
}
