//! CSV and TSV: the separator, the header, and the values under it.

use std::cmp::Reverse;
use std::collections::HashSet;

use stagecue_engine::Value;

use super::cell::Cell;
use super::columns::Target;
use super::marks::Marks;
use super::rows::{Rows, is_blank, is_hint, text_of};
use super::{Row, Visit};
use crate::console::counted;
use crate::failure::{Failure, Result};
use crate::files::Text;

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
    pub fn open(file: &Text, target: &Target<'_>, is_tsv: bool) -> Result<(Self, Vec<String>)> {
        let separator = separator(&file.text, target).unwrap_or(if is_tsv { b'\t' } else { b',' });
        let Some((header, cells)) = find_header(file, separator, target)? else {
            return Ok((Self { separator, header: None, is_named: Vec::new() }, Vec::new()));
        };
        let is_named = cells.iter().map(|cell| !is_blank(cell)).collect();
        let headings = || cells.iter().filter(|cell| !is_blank(cell));
        if headings().all(|cell| target.slot(cell).is_none() && is_number(cell)) {
            let message = format!("row {} holds numbers where the header should be", header.number);
            return Err(header.fault(file, message, "put a row above it that names the columns"));
        }
        let columns: Vec<_> = headings().map(|heading| target.column(heading)).collect();
        let mut seen = HashSet::new();
        if let Some(twice) = columns.iter().find(|column| !seen.insert(*column)) {
            let message = format!("the header in row {} has two columns for `{twice}`", header.number);
            return Err(header.fault(file, message, "rename or remove one"));
        }
        Ok((Self { separator, header: Some(header), is_named }, columns))
    }

    pub fn each(&self, file: &Text, columns: &[String], visit: Visit<'_>) -> Result {
        let Some(header) = self.header else { return Ok(()) };
        let mut rows = Rows::new(file, self.separator, header);
        rows.advance()?;
        let mut marks = Marks::new(self.separator, columns.len());
        let mut values = vec![Value::Unknown; columns.len()];
        while let Some(row) = rows.advance()? {
            let mut column = 0;
            for (index, text) in rows.cells().enumerate() {
                if self.is_named.get(index) == Some(&true) {
                    marks.read(text, column, row, &mut values[column]);
                    column += 1;
                } else if !is_blank(text) {
                    return Err(self.ragged(file, header, row, &rows));
                }
            }
            if column < columns.len() {
                return Err(self.ragged(file, header, row, &rows));
            }
            visit(&values, row)?;
        }
        marks.check(file, columns)
    }

    fn ragged(&self, file: &Text, header: Row, row: Row, rows: &Rows<'_>) -> Failure {
        let cells: Vec<_> = rows.cells().collect();
        let (found, wanted) = (counted(cells.len(), "cell"), self.is_named.len());
        let unnamed = (0..wanted.min(cells.len())).find(|&index| !self.is_named[index] && !is_blank(cells[index]));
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
        row.fault(file, format_args!("row {} {cause}", row.number), remedy)
    }
}

/// The sniffer takes the comma of a title for the separator, and needs milliseconds to start. So it sees the file from the
/// line with the most slots in it, and only if that line leaves a choice.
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

/// The first row that names one of the frame's slots, else the first that is not empty.
fn find_header(file: &Text, separator: u8, target: &Target<'_>) -> Result<Option<(Row, Vec<String>)>> {
    let mut rows = Rows::new(file, separator, Row { number: 1, start: 0 });
    let mut first = None;
    for _ in 0..if target.has_slots() { LONGEST_TITLE } else { 1 } {
        let Some(row) = rows.advance()? else { break };
        let cells: Vec<_> = rows.cells().map(text_of).map(String::from).collect();
        if cells.iter().any(|cell| target.slot(cell).is_some()) {
            return Ok(Some((row, cells)));
        }
        first.get_or_insert((row, cells));
    }
    Ok(first)
}

fn is_number(cell: &str) -> bool {
    matches!(Cell::read(cell), Cell::Plain(Value::Int(_) | Value::Float(_)) | Cell::Decimal { .. })
}
