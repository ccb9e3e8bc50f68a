//! How two texts differ, for a person to read.

use std::fmt::Write;
use std::time::Duration;

use annotate_snippets::renderer::{AnsiColor, Style};
use similar::TextDiff;

use crate::console;

const LONGEST: usize = 200;
/// After this long the diff settles for one that is right but not the shortest.
const PATIENCE: Duration = Duration::from_millis(500);

/// A unified diff for standard output, cut short if it is long.
pub fn between(old: &str, new: &str) -> String {
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(old, new).unified_diff().to_string();
    let is_coloured = console::is_coloured();
    let mut lines = diff.lines();
    let mut text = String::new();
    for line in lines.by_ref().take(LONGEST) {
        let style = match line.chars().next().filter(|_| is_coloured) {
            Some('-') => AnsiColor::Red.on_default(),
            Some('+') => AnsiColor::Green.on_default(),
            Some('@') => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        let _ = writeln!(text, "{style}{line}{style:#}");
    }
    match lines.count() {
        0 => text,
        more => format!("{text}and {}\n", console::counted(more, "more line")),
    }
}
