//! Delimited text as rows of cells.

use std::ops::Range;

use csv::{ReaderBuilder, StringRecord};
use stagecue_engine::Source;

use super::Row;
use crate::failure::Result;

/// The rows that are not empty, each with its place.
pub struct Rows<'a> {
    source: &'a Source,
    separator: u8,
    /// The parser copies each cell, so it is left out for a text without quotes, whose cells can be read in place.
    quoted: Option<Quoted<'a>>,
    /// The present row's, in the parser's record or else in the text.
    cells: Vec<Range<usize>>,
    next: Row,
}

struct Quoted<'a> {
    csv: csv::Reader<&'a [u8]>,
    record: StringRecord,
    origin: usize,
}

impl<'a> Rows<'a> {
    pub fn new(source: &'a Source, separator: u8, first: Row) -> Self {
        let text = &source.text[first.start..];
        let quoted = text.contains('"').then(|| {
            let csv = ReaderBuilder::new()
                .delimiter(separator)
                .has_headers(false)
                .flexible(true)
                .from_reader(text.as_bytes());
            Quoted { csv, record: StringRecord::new(), origin: first.start }
        });
        Self { source, separator, quoted, cells: Vec::new(), next: first }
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
            self.cells.clear();
            let end = match &mut self.quoted {
                Some(quoted) => quoted.split(self.source, row, &mut self.cells)?,
                None => self.split(row),
            };
            self.next = Row { number: row.number + 1, start: end };
            let is_hint = row.number == 1 && is_hint(&self.cells().collect::<String>());
            if !is_hint && !self.cells().all(is_blank) {
                return Ok(Some(row));
            }
        }
    }

    /// The present row's.
    #[inline]
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &str> {
        let text = self.quoted.as_ref().map_or(&*self.source.text, |quoted| quoted.record.as_slice());
        self.cells.iter().map(|cell| &text[cell.clone()])
    }

    /// Finds the cells of a row without quotes, and returns where the next line starts.
    fn split(&mut self, row: Row) -> usize {
        let (text, separator, mut start) = (self.source.text.as_bytes(), self.separator, row.start);
        loop {
            let length = text[start..].iter().position(|&byte| byte == separator || byte == b'\n' || byte == b'\r');
            let end = length.map_or(text.len(), |length| start + length);
            self.cells.push(start..end);
            start = text.len().min(end + 1);
            if text.get(end) != Some(&separator) {
                return start;
            }
        }
    }
}

impl Quoted<'_> {
    /// Finds the cells of any row, and returns where the next line starts.
    fn split(&mut self, source: &Source, row: Row, cells: &mut Vec<Range<usize>>) -> Result<usize> {
        let unreadable = |error| row.fault(source, format_args!("row {} cannot be read", row.number), error);
        self.csv.read_record(&mut self.record).map_err(unreadable)?;
        let end = self.origin + self.csv.position().byte() as usize;
        if end == source.text.len() && self.has_open_quote(&source.text[row.start..]) {
            let message = format!("row {} has a quote that is never closed", row.number);
            return Err(row.fault(source, message, "the rest of the file would be one cell"));
        }
        cells.extend((0..self.record.len()).filter_map(|index| self.record.range(index)));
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
