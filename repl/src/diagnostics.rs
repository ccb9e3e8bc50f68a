//! Diagnostics as a person or a tool reads them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde_json::{Value as Json, json};
use stagecue_dsl::with_line_feeds;
use stagecue_engine::{Diagnostic, Label, Severity, Source};

use crate::console;

/// How many diagnostics show their source, and how many are listed at all.
const SHOWN: usize = 30;
const LISTED: usize = 200;
/// How many labels and notes one diagnostic shows.
const DETAILS: usize = 24;
/// The most bytes of a source line to show on either side of a place.
const MARGIN: usize = 120;
const LONGEST_MESSAGE: usize = 2000;

/// Prints to standard error, in colour where that is wanted.
pub fn report(diagnostics: &[Diagnostic]) {
    console::tell(render(diagnostics));
}

/// Text with colour codes, of bounded size however many diagnostics there are and however long their lines.
fn render(diagnostics: &[Diagnostic]) -> String {
    let mut locator = Locator::default();
    let shown: Vec<_> = diagnostics.iter().take(SHOWN).map(|diagnostic| in_full(diagnostic, &mut locator)).collect();
    let mut text = shown.join("\n");
    for diagnostic in diagnostics.iter().take(LISTED).skip(SHOWN) {
        let place = diagnostic.labels.first().map(|label| locator.place(&label.source, label.range.start) + ": ");
        let title = Renderer::styled().render(&[title(diagnostic)]);
        text += &format!("{}{title}\n", place.unwrap_or_default());
    }
    if diagnostics.len() > LISTED {
        text += &format!("and {} more; `stagecue check --format json` lists them\n", diagnostics.len() - LISTED);
    }
    text
}

fn title(diagnostic: &Diagnostic) -> Group<'_> {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    Group::with_title(level.primary_title(clip(&diagnostic.message)))
}

/// The renderer sees only the line on which each label starts, since its cost grows with the source.
fn in_full(diagnostic: &Diagnostic, locator: &mut Locator) -> String {
    let mut group = title(diagnostic);
    let mut corrections = Vec::new();
    for (index, Label { source, range, text: remark }) in diagnostic.labels.iter().take(DETAILS).enumerate() {
        let start = source.text.floor_char_boundary(range.start as usize);
        let shown = line_around(&source.text, start);
        let end = source.text.floor_char_boundary(range.end as usize).clamp(start, shown.end);
        let (line, column) = locator.locate(source, range.start);
        let apparent_column = source.text[shown.start..start].chars().count() + 1;
        corrections.push([apparent_column, column].map(|column| format!("{}:{line}:{column}", source.name)));
        let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
        let annotation = kind.span(start - shown.start..end - shown.start).label(clip(remark));
        let snippet = Snippet::source(&source.text[shown]).path(&*source.name).line_start(line);
        group = group.element(snippet.annotation(annotation));
    }
    let notes = diagnostic.notes.iter().take(DETAILS).map(|note| Level::NOTE.message(clip(note)));
    let text = Renderer::styled().render(&[group.elements(notes)]) + "\n";
    // It counts columns from the start of what it sees, which in a very long line is not the start of the line.
    corrections.iter().fold(text, |text, [apparent, real]| text.replacen(apparent, real, 1))
}

fn line_around(text: &str, at: usize) -> Range<usize> {
    let (least, most) = (text.floor_char_boundary(at.saturating_sub(MARGIN)), text.floor_char_boundary(at + MARGIN));
    let start = text[least..at].rfind(['\r', '\n']).map_or(least, |newline| least + newline + 1);
    start..text[at..most].find(['\r', '\n']).map_or(most, |newline| at + newline)
}

fn clip(text: &str) -> Cow<'_, str> {
    if text.len() <= LONGEST_MESSAGE {
        return text.into();
    }
    format!("{}…", &text[..text.floor_char_boundary(LONGEST_MESSAGE)]).into()
}

/// An array with an object for each diagnostic.
pub fn to_json(diagnostics: &[Diagnostic]) -> Json {
    let mut locator = Locator::default();
    let mut place = |label: &Label| {
        let (line, column) = locator.locate(&label.source, label.range.start);
        let (end_line, end_column) = locator.locate(&label.source, label.range.end);
        json!({
            "file": label.source.name, "line": line, "column": column,
            "end_line": end_line, "end_column": end_column, "label": label.text,
        })
    };
    let objects = diagnostics.iter().map(|diagnostic| {
        let mut places = diagnostic.labels.iter().map(&mut place);
        let mut object = places.next().unwrap_or_default();
        object["severity"] = json!(if diagnostic.severity == Severity::Error { "error" } else { "warning" });
        object["message"] = json!(diagnostic.message);
        object["related"] = places.collect();
        object["notes"] = json!(diagnostic.notes);
        object
    });
    objects.collect()
}

/// Finds lines and columns through an index of each source, so that many places cost little more than one.
#[derive(Default)]
pub struct Locator {
    indexes: Vec<Index>,
}

struct Index {
    original: Arc<str>,
    /// With a line feed at the end of every line.
    text: String,
    landmarks: Vec<Landmark>,
}

/// A byte offset, with its line and column.
type Landmark = (usize, (usize, usize));

impl Locator {
    const STRIDE: usize = 512;

    /// `file:line:column`.
    pub fn place(&mut self, source: &Source, offset: u32) -> String {
        let (line, column) = self.locate(source, offset);
        format!("{}:{line}:{column}", source.name)
    }

    /// The line, and the column in characters, both from 1.
    pub fn locate(&mut self, source: &Source, offset: u32) -> (usize, usize) {
        let known = self.indexes.iter().position(|index| Arc::ptr_eq(&index.original, &source.text));
        let index = known.unwrap_or_else(|| {
            let text = with_line_feeds(&source.text).into();
            self.indexes.push(Index { original: source.text.clone(), text, landmarks: vec![(0, (1, 1))] });
            self.indexes.len() - 1
        });
        let Index { text, landmarks, .. } = &mut self.indexes[index];
        let advance = |(from, place): Landmark, to: usize| {
            let to = text.floor_char_boundary(to);
            let step = |(line, column), c| if c == '\n' { (line + 1, 1) } else { (line, column + 1) };
            (to, text[from..to].chars().fold(place, step))
        };
        let nearest = (offset as usize).min(text.len()) / Self::STRIDE;
        for next in landmarks.len()..=nearest {
            landmarks.push(advance(landmarks[next - 1], next * Self::STRIDE));
        }
        advance(landmarks[nearest], offset as usize).1
    }
}
