//! The protocol's URIs and UTF-16 positions, to and from paths and byte offsets.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use line_index::{LineIndex, TextSize, WideEncoding, WideLineCol};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Serialize;
use serde_json::Value;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b':');

/// The path of a `file:` URI. Any other, such as that of an unsaved buffer, stands for itself.
pub fn path_of(uri: &str) -> PathBuf {
    let Some(path) = uri.strip_prefix("file:") else { return uri.into() };
    // `file:/a`, `file:///a` and `file://localhost/a` are one file.
    let local = ["//localhost", "//"].iter().find_map(|host| path.strip_prefix(host).filter(|it| it.starts_with('/')));
    let path = local.unwrap_or(path);
    let path = percent_decode_str(path).decode_utf8_lossy();
    if cfg!(windows) && !path.starts_with("//") { path.trim_start_matches('/').into() } else { path.as_ref().into() }
}

pub fn uri_of(path: &Path) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED))
}

#[derive(Serialize)]
pub struct Range {
    start: Position,
    end: Position,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

pub struct Lines {
    text: Arc<str>,
    index: LineIndex,
}

impl Lines {
    pub fn new(text: &Arc<str>) -> Self {
        // To the protocol a lone carriage return ends a line, and to the index it does not.
        let text: Arc<str> = stagecue_dsl::with_line_feeds(text).into();
        Self { index: LineIndex::new(&text), text }
    }

    /// With a line feed at the end of every line, and each offset where it was.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn position(&self, offset: u32) -> Position {
        let wide = self.index.try_line_col(offset.into()).and_then(|at| self.index.to_wide(WideEncoding::Utf16, at));
        wide.map(|at| Position { line: at.line, character: at.col }).unwrap_or_default()
    }

    pub fn range(&self, start: u32, end: u32) -> Range {
        Range { start: self.position(start), end: self.position(end) }
    }

    /// A position past the end of its line means that end.
    pub fn offset(&self, position: &Value) -> Option<u32> {
        let [line, col] = ["line", "character"].map(|field| u32::try_from(position[field].as_u64()?).ok());
        let whole = self.index.line(line?)?;
        let length = TextSize::of(self.text[whole].trim_end_matches(['\r', '\n']));
        let at = self.index.to_utf8(WideEncoding::Utf16, WideLineCol { line: line?, col: col?.min(length.into()) })?;
        Some((whole.start() + length.min(at.col.into())).into())
    }
}
