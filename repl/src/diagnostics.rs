//! Diagnostics as a person or a tool reads them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use serde_json::{Value as Json, json};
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
pub fn render(diagnostics: &[Diagnostic]) -> String {
    let mut locator = Locator::default();
    let mut text = String::new();
    for (index, diagnostic) in diagnostics.iter().take(LISTED).enumerate() {
        if (1..=SHOWN).contains(&index) {
            text.push('\n');
        }
        text += &Renderer::styled().short_message(index >= SHOWN).render(&[group(diagnostic, &mut locator)]);
        text.push('\n');
    }
    if diagnostics.len() > LISTED {
        text += &format!("and {} more; `stagecue check --format json` lists them all\n", diagnostics.len() - LISTED);
    }
    text
}

fn group<'a>(diagnostic: &'a Diagnostic, locator: &mut Locator) -> Group<'a> {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let labels = diagnostic.labels.iter().take(DETAILS).enumerate().flat_map(|(index, label)| {
        excerpt(label, if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context }, locator)
    });
    let notes = diagnostic.notes.iter().take(DETAILS).map(|note| Level::NOTE.message(clip(note)));
    Group::with_title(level.primary_title(clip(&diagnostic.message))).elements(labels).elements(notes)
}

/// The place, and the line on which the label starts. The renderer sees no more, since its cost grows with the source.
fn excerpt<'a>(label: &'a Label, kind: AnnotationKind, locator: &mut Locator) -> [Element<'a>; 2] {
    let text = &*label.source.text;
    let start = text.floor_char_boundary(label.range.start as usize);
    let shown = line_around(text, start);
    let end = text.floor_char_boundary(label.range.end as usize).clamp(start, shown.end);
    let (line, column) = locator.locate(&label.source, label.range.start);
    let annotation = kind.span(start - shown.start..end - shown.start).label(clip(&label.text));
    [
        Origin::path(&*label.source.name).line(line).char_column(column).into(),
        Snippet::source(&text[shown]).line_start(line).annotation(annotation).into(),
    ]
}

fn line_around(text: &str, at: usize) -> Range<usize> {
    let (least, most) = (text.floor_char_boundary(at.saturating_sub(MARGIN)), text.floor_char_boundary(at + MARGIN));
    let start = text[least..at].rfind('\n').map_or(least, |newline| least + newline + 1);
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
    indexes: Vec<(Arc<str>, Vec<Landmark>)>,
}

/// A byte offset, with its line and column.
type Landmark = (usize, (usize, usize));

impl Locator {
    const STRIDE: usize = 512;

    /// The line, and the column in characters, both from 1.
    pub fn locate(&mut self, source: &Source, offset: u32) -> (usize, usize) {
        let text = &source.text;
        let known = self.indexes.iter().position(|(indexed, _)| Arc::ptr_eq(indexed, text));
        let index = known.unwrap_or_else(|| {
            self.indexes.push((text.clone(), vec![(0, (1, 1))]));
            self.indexes.len() - 1
        });
        let landmarks = &mut self.indexes[index].1;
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
