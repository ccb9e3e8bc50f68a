//! Delimited text as rows of cells.

use csv::{ByteRecord, ReaderBuilder};

use super::Row;
use crate::failure::Result;
use crate::files::Text;

/// The rows that are not empty, each with its place.
pub struct Rows<'a> {
    file: &'a Text,
    csv: csv::Reader<&'a [u8]>,
    record: ByteRecord,
    origin: usize,
    next: Row,
}

impl<'a> Rows<'a> {
    pub fn new(file: &'a Text, separator: u8, first: Row) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true);
        let csv = builder.from_reader(&file.text.as_bytes()[first.start..]);
        Self { file, csv, record: ByteRecord::new(), origin: first.start, next: first }
    }

    /// Moves on to the next row.
    #[inline]
    pub fn advance(&mut self) -> Result<Option<Row>> {
        let text = self.file.text.as_bytes();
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
            let joined = self.record.as_slice();
            if !(row.number == 1 && is_hint(text_of(joined)) || is_blank(joined)) {
                return Ok(Some(row));
            }
        }
    }

    /// The present row's. Most are only compared or read as integers, so they are not checked again for UTF-8.
    #[inline]
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        self.record.iter()
    }

    /// Reads a row's cells, and returns where the next line starts.
    #[inline]
    fn read(&mut self, row: Row) -> Result<usize> {
        let file = self.file;
        let unreadable = |error| row.fault(file, format_args!("row {} cannot be read", row.number), error);
        self.csv.read_byte_record(&mut self.record).map_err(unreadable)?;
        let end = self.origin + self.csv.position().byte() as usize;
        if end == file.text.len() && self.has_open_quote(&file.text[row.start..]) {
            let message = format!("row {} has a quote that is never closed", row.number);
            return Err(row.fault(file, message, "the rest of the file would be one cell"));
        }
        Ok(end)
    }

    /// The parser lets a quoted cell run to the end of the file.
    #[cold]
    fn has_open_quote(&self, last_row: &str) -> bool {
        let cell = text_of(self.cells().next_back().unwrap_or_default());
        last_row.matches('"').count() % 2 == 1 && last_row.ends_with(&format!("\"{}", cell.replace('"', "\"\"")))
    }
}

/// Excel's `sep=;` on a line of its own.
pub fn is_hint(line: &str) -> bool {
    line.starts_with("sep=") && line.len() <= "sep=;".len()
}

#[inline]
pub fn is_blank(cell: impl AsRef<[u8]>) -> bool {
    let cell = cell.as_ref();
    !cell.first().is_some_and(u8::is_ascii_graphic) && text_of(cell).trim_start().is_empty()
}

/// A cell is text, since it was cut from text at ASCII characters.
pub fn text_of(cell: &[u8]) -> &str {
    str::from_utf8(cell).unwrap_or_default()
}
