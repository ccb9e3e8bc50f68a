//! Delimited text as rows of cells.

use csv::{ReaderBuilder, StringRecord};
use stagecue_engine::Source;

use super::Row;
use crate::failure::Result;

/// The rows that are not empty, each with its place.
pub struct Rows<'a> {
    source: &'a Source,
    csv: csv::Reader<&'a [u8]>,
    record: StringRecord,
    origin: usize,
    next: Row,
}

impl<'a> Rows<'a> {
    pub fn new(source: &'a Source, separator: u8, first: Row) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true);
        let csv = builder.from_reader(&source.text.as_bytes()[first.start..]);
        Self { source, csv, record: StringRecord::new(), origin: first.start, next: first }
    }

    /// Moves on to the next row.
    pub fn advance(&mut self) -> Result<Option<Row>> {
        let text = self.source.text.as_bytes();
        loop {
            // The parser passes over empty lines, which a spreadsheet counts as rows.
            let mut row = self.next;
            while let Some(&byte @ (b'\r' | b'\n')) = text.get(row.start) {
                row.number += usize::from(byte == b'\r' || row.start == 0 || text[row.start - 1] != b'\r');
                row.start += 1;
            }
            if row.start == text.len() {
                return Ok(None);
            }
            let end = self.read(row)?;
            self.next = Row { number: row.number + 1, start: end };
            if !(row.number == 1 && is_hint(self.record.as_slice()) || self.cells().all(is_blank)) {
                return Ok(Some(row));
            }
        }
    }

    /// The present row's.
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter()
    }

    /// Reads a row's cells, and returns where the next line starts.
    fn read(&mut self, row: Row) -> Result<usize> {
        let source = self.source;
        let unreadable = |error| row.fault(source, format_args!("row {} cannot be read", row.number), error);
        self.csv.read_record(&mut self.record).map_err(unreadable)?;
        let end = self.origin + self.csv.position().byte() as usize;
        if end == source.text.len() && self.has_open_quote(&source.text[row.start..]) {
            let message = format!("row {} has a quote that is never closed", row.number);
            return Err(row.fault(source, message, "the rest of the file would be one cell"));
        }
        Ok(end)
    }

    /// The parser lets a quoted cell run to the end of the file.
    fn has_open_quote(&self, last_row: &str) -> bool {
        let cell = self.record.iter().next_back().unwrap_or_default();
        last_row.matches('"').count() % 2 == 1 && last_row.ends_with(&format!("\"{}", cell.replace('"', "\"\"")))
    }
}

/// Excel's `sep=;` on a line of its own.
pub fn is_hint(line: &str) -> bool {
    line.starts_with("sep=") && line.len() <= "sep=;".len()
}

#[inline]
pub fn is_blank(cell: &str) -> bool {
    cell.chars().all(char::is_whitespace)
}
