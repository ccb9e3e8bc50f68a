//! Source text, and places in it.

use std::borrow::Cow;
use std::sync::Arc;

/// One file, or other piece of text, under the name that errors show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub name: Arc<str>,
    pub text: Arc<str>,
}

impl Source {
    pub fn new(name: impl Into<Arc<str>>, text: impl Into<Arc<str>>) -> Self {
        Self { name: name.into(), text: text.into() }
    }

    /// The line and the column in characters, both from 1, of a byte offset.
    pub fn line_and_column(&self, offset: u32) -> (usize, usize) {
        let text = with_line_feeds(&self.text);
        let before = text.get(..offset as usize).unwrap_or(&text);
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
    }
}

/// The text with a line feed in place of each lone carriage return, so that one ends every line. No offset moves.
pub fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if text.split('\r').skip(1).all(|rest| rest.starts_with('\n')) {
        return text.into();
    }
    text.split("\r\n").map(|piece| piece.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n").into()
}

impl From<&str> for Source {
    fn from(text: &str) -> Self {
        Self::new("<text>", text)
    }
}

impl From<String> for Source {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

/// A range of bytes in one of a program's sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

/// The files of a library.
#[derive(Clone, Debug)]
pub enum Library {
    Files(Vec<Source>),
    /// Names and texts that are part of the executable. They cost nothing unless a program uses them.
    Embedded(&'static [(&'static str, &'static str)]),
}

impl Library {
    pub fn files(&self) -> Vec<Source> {
        match self {
            Self::Files(files) => files.clone(),
            Self::Embedded(files) => files.iter().map(|&(name, text)| Source::new(name, text)).collect(),
        }
    }
}
