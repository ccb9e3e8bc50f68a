//! Reading entries: a command, a query, or whole sentences, from a terminal or a pipe.

use std::cell::RefCell;
use std::io::{self, BufRead};
use std::path::PathBuf;
use std::rc::Rc;

use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};
use stagecue_dsl::Input;

use super::completion::Assistant;
use super::screen;
use super::workbench::Workbench;
use crate::failure::{Failure, Result};

pub struct Reader {
    terminal: Option<Box<Editor<Assistant, FileHistory>>>,
    /// Lines that were pasted or read ahead, last first.
    waiting: Vec<String>,
}

enum Line {
    Text(String),
    Cancelled,
    End,
}

impl Reader {
    pub fn piped() -> Self {
        Self { terminal: None, waiting: Vec::new() }
    }

    pub fn terminal(bench: Rc<RefCell<Workbench>>) -> Result<Self> {
        let config = Config::builder().completion_type(CompletionType::List).max_history_size(2000);
        let mut editor = config.and_then(|config| Editor::with_config(config.build())).map_err(Failure::run)?;
        editor.set_helper(Some(Assistant::new(bench)));
        // There is no history the first time, and the REPL works without one.
        let _ = history_file().map(|path| editor.load_history(&path));
        Ok(Self { terminal: Some(Box::new(editor)), waiting: Vec::new() })
    }

    /// None once the input has ended.
    pub fn next_entry(&mut self) -> Result<Option<String>> {
        let mut entry = String::new();
        loop {
            match self.line(if entry.is_empty() { "> " } else { "| " })? {
                Line::End => return Ok(Some(entry).filter(|entry| !entry.is_empty())),
                Line::Cancelled => entry.clear(),
                // The sentence lacks its full stop, and must not swallow the command.
                Line::Text(line) if !entry.is_empty() && starts_command(&line) => {
                    self.waiting.push(line);
                    break;
                }
                Line::Text(line) if entry.is_empty() && Input::of(&line) == Input::Empty => {}
                Line::Text(line) => {
                    entry += if entry.is_empty() { "" } else { "\n" };
                    entry += &line;
                    let is_pasted_on = self.waiting.last().is_some_and(|next| !starts_command(next));
                    if is_whole(&entry, &line) && (starts_command(&entry) || !is_pasted_on) {
                        break;
                    }
                }
            }
        }
        if let Some(editor) = &mut self.terminal {
            let _ = editor.add_history_entry(entry.trim_end());
            let _ = history_file().map(|path| editor.append_history(&path));
        }
        Ok(Some(entry))
    }

    fn line(&mut self, prompt: &str) -> Result<Line> {
        if let Some(line) = self.waiting.pop() {
            return Ok(Line::Text(line));
        }
        let Some(editor) = &mut self.terminal else { return piped_line() };
        match editor.readline(prompt) {
            Ok(text) => {
                self.waiting.extend(text.lines().rev().map(String::from));
                Ok(Line::Text(self.waiting.pop().unwrap_or_default()))
            }
            Err(ReadlineError::Interrupted) if prompt.starts_with('>') => {
                screen::remark("To leave, press Ctrl-D or type :quit.");
                Ok(Line::Cancelled)
            }
            Err(ReadlineError::Interrupted) => Ok(Line::Cancelled),
            Err(ReadlineError::Eof) => Ok(Line::End),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => Ok(Line::Cancelled),
            Err(error) => Err(Failure::run(format_args!("cannot read the terminal: {error}"))),
        }
    }
}

/// Standard input is shared with the program's questions, so no more than a line is taken.
fn piped_line() -> Result<Line> {
    let mut bytes = Vec::new();
    let read = io::stdin().lock().read_until(b'\n', &mut bytes);
    if read.map_err(|error| Failure::run(format_args!("cannot read standard input: {error}")))? == 0 {
        return Ok(Line::End);
    }
    Ok(match String::from_utf8(bytes) {
        Ok(line) => Line::Text(line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).into()),
        Err(error) => {
            let line = screen::printable(String::from_utf8_lossy(error.as_bytes()).trim_end());
            Failure::usage(format_args!("this line is not UTF-8, and is passed over: {line}")).report();
            Line::Cancelled
        }
    })
}

fn starts_command(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with('?') || line.starts_with(':') && !line.starts_with(":=")
}

fn is_whole(entry: &str, last_line: &str) -> bool {
    match entry.trim_start().chars().next() {
        Some(':') => true,
        Some('?') => {
            let is_open = entry.matches(['[', '(', '{']).count() > entry.matches([']', ')', '}']).count();
            let goes_on = last_line.split_whitespace().last().is_some_and(|word| ["and", "or", "not"].contains(&word));
            last_line.trim().is_empty() || !is_open && !goes_on
        }
        _ if super::commands::bare(entry).is_some() => true,
        // Scanning the whole entry at each line would be quadratic in a long list of facts.
        _ => {
            let may_end = last_line.contains("*/") || last_line.contains('.') && !last_line.trim_end().ends_with(',');
            may_end && Input::of(entry) != Input::Incomplete
        }
    }
}

fn history_file() -> Option<PathBuf> {
    let chosen = std::env::var_os("STAGECUE_HISTORY").map(PathBuf::from);
    chosen.or_else(|| Some(std::env::home_dir()?.join(".stagecue_history"))).filter(|path| path != &PathBuf::new())
}
