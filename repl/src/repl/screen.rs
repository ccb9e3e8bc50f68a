//! What the REPL prints: plain in a pipe, and in colour at a terminal.

use std::fmt::Display;

use stagecue_engine::Value;
use stagecue_engine::ir::Name;
use unicode_width::UnicodeWidthStr;

use crate::console;

/// The parameters of ANSI styles.
pub const BOLD: &str = "1";
pub const FAINT: &str = "2";
pub const RED: &str = "31";
pub const GREEN: &str = "32";
pub const CYAN: &str = "36";

/// A column is not widened for a cell longer than this.
const WIDEST_COLUMN: usize = 48;

pub fn paint(style: &str, text: impl Display) -> String {
    if console::is_coloured() { format!("\x1b[{style}m{text}\x1b[0m") } else { text.to_string() }
}

/// Prints a line. A value in it can neither start another nor steer the terminal.
pub fn say(line: impl Display) {
    console::print(printable(line) + "\n");
}

/// Prints a line that is about the session, rather than an answer.
pub fn remark(line: impl Display) {
    console::print(paint(FAINT, printable(line)) + "\n");
}

pub fn printable(text: impl Display) -> String {
    let text = text.to_string();
    if !text.contains(char::is_control) {
        return text;
    }
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).collect()
}

/// Prints lines, each coloured by the mark that it starts with.
pub fn marked(text: impl Display) {
    let is_coloured = console::is_coloured();
    for line in text.to_string().lines().map(|line| printable(line.replace('\t', "    "))) {
        let style = match line.trim_start().split(' ').next().filter(|_| is_coloured) {
            Some("✓" | "+") => GREEN,
            Some("✗" | "-") => RED,
            Some("·") => FAINT,
            _ => "",
        };
        console::print(if style.is_empty() { line } else { paint(style, line) } + "\n");
    }
}

/// Prints rows in columns, under a header unless that is empty.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
    let rows = rows.into_iter().map(|row| row.into_iter().map(printable).collect::<Vec<_>>());
    let heading = (!header.is_empty()).then(|| header.iter().map(printable).collect());
    let rows: Vec<_> = heading.into_iter().chain(rows).collect();
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or_default()];
    for (width, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        widths[width] = widths[width].max(Some(cell.width()).filter(|&it| it <= WIDEST_COLUMN).unwrap_or_default());
    }
    for (index, row) in rows.iter().enumerate() {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(&widths) {
            line += cell;
            line.extend(std::iter::repeat_n(' ', width.saturating_sub(cell.width()) + 2));
        }
        let line = line.trim_end();
        console::print(if index == 0 && !header.is_empty() { paint(BOLD, line) } else { line.into() } + "\n");
    }
}

/// `A = 1, B = 2`.
pub fn pairs(pairs: &[(Name, Value)]) -> String {
    let written = pairs.iter().filter(|(name, _)| !name.contains('#'));
    written.map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
}

/// `john's drink`, or a global's name.
pub fn slot_of(owner: &Value, slot: &str) -> String {
    if owner.as_name() == Some(stagecue_engine::ir::GLOBAL) { slot.into() } else { format!("{owner}'s {slot}") }
}
