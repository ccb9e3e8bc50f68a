//! CSV and TSV.

use std::cmp::Reverse;
use std::collections::HashSet;

use csv::{ReaderBuilder, StringRecord};
use stagecue_engine::{Source, Value};

use super::cell::Cell;
use super::columns::Target;
use super::{Row, Visit};
use crate::console::counted;
use crate::failure::{Failure, Result};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How many bytes decide the separator.
const SAMPLE: usize = 32 << 10;
/// How many rows may stand above the header.
const LONGEST_TITLE: usize = 100;

/// Where a file's rows start and how they are split.
pub struct Delimited {
    separator: u8,
    /// None in a file with nothing in it.
    header: Option<Row>,
    /// For each of the header's cells, whether it has a name. The others must head empty columns.
    is_named: Vec<bool>,
}

impl Delimited {
    /// Finds the separator and the header, and returns the names of the columns too.
    pub fn open(source: &Source, target: &Target<'_>, is_tsv: bool) -> Result<(Self, Vec<String>)> {
        let separator = separator(&source.text, target).unwrap_or(if is_tsv { b'\t' } else { b',' });
        let Some((header, cells)) = find_header(source, separator, target)? else {
            return Ok((Self { separator, header: None, is_named: Vec::new() }, Vec::new()));
        };
        let is_named = cells.iter().map(|cell| !is_blank(cell)).collect();
        let headings = || cells.iter().filter(|cell| !is_blank(cell));
        if headings().all(|cell| target.slot(cell).is_none() && is_number(cell)) {
            let message = format!("row {} holds numbers where the header should be", header.number);
            return Err(header.fault(source, message, "put a row above it that names the columns"));
        }
        let columns: Vec<_> = headings().map(|heading| target.column(heading)).collect();
        let mut seen = HashSet::new();
        if let Some(twice) = columns.iter().find(|column| !seen.insert(*column)) {
            let message = format!("the header in row {} has two columns for `{twice}`", header.number);
            return Err(header.fault(source, message, "rename or remove one"));
        }
        Ok((Self { separator, header: Some(header), is_named }, columns))
    }

    pub fn each(&self, source: &Source, columns: &[String], visit: Visit<'_>) -> Result {
        let Some(header) = self.header else { return Ok(()) };
        let mut reader = Reader::new(source, self.separator, header);
        reader.next()?;
        let mut marks = Marks::new(self.separator, columns.len());
        let mut values = Vec::with_capacity(columns.len());
        while let Some(row) = reader.next()? {
            values.clear();
            for (index, text) in reader.record.iter().enumerate() {
                if self.is_named.get(index) == Some(&true) {
                    values.push(marks.value(text, values.len(), row));
                } else if !is_blank(text) {
                    return Err(self.ragged(source, header, row, &reader.record));
                }
            }
            if values.len() < columns.len() {
                return Err(self.ragged(source, header, row, &reader.record));
            }
            visit(&values, row)?;
        }
        marks.check(source, columns)
    }

    fn ragged(&self, source: &Source, header: Row, row: Row, cells: &StringRecord) -> Failure {
        let (found, wanted) = (counted(cells.len(), "cell"), self.is_named.len());
        let unnamed = (0..wanted.min(cells.len())).find(|&index| !self.is_named[index] && !is_blank(&cells[index]));
        let cause = match unnamed {
            Some(index) => {
                format!("has a value in column {}, which the header (row {}) does not name", index + 1, header.number)
            }
            None => format!("has {found}, but the header (row {}) has {wanted}", header.number),
        };
        let remedy = match self.is_named.iter().filter(|is_named| **is_named).count() {
            1 => format!("if row {} is a title, remove it, or declare a frame with these slots", header.number),
            _ if cells.len() > wanted => "a cell that holds the separator needs double quotes around it".into(),
            _ => "every column needs a name, and every row a cell for each, empty or not".into(),
        };
        row.fault(source, format_args!("row {} {cause}", row.number), remedy)
    }
}

/// The sniffer is misled by a title and takes milliseconds to start, so it sees the file from the line with the most
/// slots in it, and only if that line leaves a choice.
fn separator(text: &str, target: &Target<'_>) -> Option<u8> {
    let text = &text[..text.floor_char_boundary(SAMPLE)];
    let cells = |line| str::split(line, SEPARATORS.map(char::from)).map(|cell| cell.trim_matches('"'));
    let lines = text.split(['\r', '\n']).filter(|line| !is_hint(line) && !cells(line).all(is_blank));
    let named = |line: &_| Reverse(cells(*line).filter_map(|cell| target.slot(cell)).collect::<HashSet<_>>().len());
    let header = lines.take(LONGEST_TITLE).min_by_key(named)?;
    let possible: Vec<_> = SEPARATORS.into_iter().filter(|separator| header.as_bytes().contains(separator)).collect();
    if possible.len() < 2 {
        return possible.first().copied();
    }
    // It cannot be told to leave spaces, slashes and the like out of its guesses, so they are hidden from it.
    let is_shown = |byte: &u8| byte.is_ascii_alphanumeric() || b"\r\n\".-".contains(byte) || possible.contains(byte);
    let sample: Vec<_> = text[text.find(header)?..].bytes().filter(is_shown).collect();
    Some(csv_nose::Sniffer::new().sniff_bytes(&sample).ok()?.dialect.delimiter)
}

/// Excel's `sep=;` on a line of its own.
fn is_hint(line: &str) -> bool {
    line.starts_with("sep=") && line.len() <= "sep=;".len()
}

/// The first row that names one of the frame's slots, else the first that is not empty.
fn find_header(source: &Source, separator: u8, target: &Target<'_>) -> Result<Option<(Row, StringRecord)>> {
    let mut reader = Reader::new(source, separator, Row { number: 1, start: 0 });
    let mut first = None;
    for _ in 0..if target.has_slots() { LONGEST_TITLE } else { 1 } {
        let Some(row) = reader.next()? else { break };
        if reader.record.iter().any(|cell| target.slot(cell).is_some()) {
            return Ok(Some((row, reader.record)));
        }
        first.get_or_insert_with(|| (row, reader.record.clone()));
    }
    Ok(first)
}

fn is_blank(cell: &str) -> bool {
    cell.chars().all(char::is_whitespace)
}

fn is_number(cell: &str) -> bool {
    matches!(Cell::read(cell), Cell::Plain(Value::Int(_) | Value::Float(_)) | Cell::Decimal { .. })
}

/// The rows that are not empty, each with its place.
struct Reader<'a> {
    source: &'a Source,
    csv: csv::Reader<&'a [u8]>,
    record: StringRecord,
    origin: usize,
    next_number: usize,
}

impl<'a> Reader<'a> {
    fn new(source: &'a Source, separator: u8, first: Row) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true);
        let csv = builder.from_reader(&source.text.as_bytes()[first.start..]);
        Self { source, csv, record: StringRecord::new(), origin: first.start, next_number: first.number }
    }

    fn next(&mut self) -> Result<Option<Row>> {
        let text = self.source.text.as_bytes();
        loop {
            // The parser passes over empty lines, which a spreadsheet counts as rows.
            let mut start = self.position();
            while let Some(&byte @ (b'\r' | b'\n')) = text.get(start) {
                self.next_number += usize::from(byte == b'\r' || start == 0 || text[start - 1] != b'\r');
                start += 1;
            }
            let row = Row { number: self.next_number, start };
            self.next_number += 1;
            let unreadable = |error| row.fault(self.source, format_args!("row {} cannot be read", row.number), error);
            if !self.csv.read_record(&mut self.record).map_err(unreadable)? {
                return Ok(None);
            }
            if self.position() == text.len() && self.has_open_quote(row) {
                let message = format!("row {} has a quote that is never closed", row.number);
                return Err(row.fault(self.source, message, "the rest of the file would be one cell"));
            }
            if !self.record.iter().all(is_blank) && (row.number > 1 || !is_hint(self.record.as_slice())) {
                return Ok(Some(row));
            }
        }
    }

    fn position(&self) -> usize {
        self.origin + self.csv.position().byte() as usize
    }

    /// The parser lets a quoted cell run to the end of the file.
    fn has_open_quote(&self, last: Row) -> bool {
        let cell = self.record.iter().next_back().unwrap_or_default();
        let typed = &self.source.text[last.start..];
        typed.matches('"').count() % 2 == 1 && typed.ends_with(&format!("\"{}", cell.replace('"', "\"\"")))
    }
}

/// Which decimal marks a file uses. Each cell is read on its own, and the file is refused if they do not agree.
struct Marks {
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
    fn new(separator: u8, columns: usize) -> Self {
        Self { separator, columns: vec![Seen::default(); columns] }
    }

    #[inline]
    fn value(&mut self, text: &str, column: usize, row: Row) -> Value {
        let seen = &mut self.columns[column];
        match Cell::read(text) {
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
        }
    }

    fn check(&self, source: &Source, names: &[String]) -> Result {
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
