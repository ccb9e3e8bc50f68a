//! Diagnostics in the making: cheap to build, and tied to their source only when reported.

use crate::ir::Name;
use crate::scan::{Kind, Scan, unquote};
use crate::{Diagnostic, Label, Severity, Source, Span};

/// Past this many, more diagnostics help nobody.
const MOST_REPORTED: usize = 500;

#[derive(Clone, Debug)]
pub struct Fault(Box<Parts>);

#[derive(Clone, Debug)]
struct Parts {
    message: String,
    marks: Vec<Mark>,
    notes: Vec<String>,
    is_final: bool,
}

#[derive(Clone, Debug)]
struct Mark {
    span: Span,
    /// The checked program has spans for goals alone, so a word inside one is looked up when it is reported.
    word: Option<Name>,
    text: String,
}

impl Fault {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        let marks = vec![Mark { span, word: None, text: String::new() }];
        Self(Box::new(Parts { message: message.into(), marks, notes: Vec::new(), is_final: false }))
    }

    /// Narrows the latest place to a word inside it.
    pub fn on(mut self, word: &str) -> Self {
        self.latest().word = Some(word.into());
        self
    }

    /// Says something about the latest place.
    pub fn label(mut self, text: impl Into<String>) -> Self {
        self.latest().text = text.into();
        self
    }

    /// Labels the latest place with the candidate that `word` most likely meant, if there is one.
    pub fn suggest<'a>(self, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(word, candidates) {
            Some(meant) => self.label(format!("did you mean `{meant}`?")),
            None => self,
        }
    }

    /// Adds another place.
    pub fn also(mut self, span: Span, text: impl Into<String>) -> Self {
        self.0.marks.push(Mark { span, word: None, text: text.into() });
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    /// Marks a fault that no other reading of the phrase can avoid.
    pub fn finally(mut self) -> Self {
        self.0.is_final = true;
        self
    }

    pub fn is_final(&self) -> bool {
        self.0.is_final
    }

    pub fn span(&self) -> Span {
        self.0.marks[0].span
    }

    fn latest(&mut self) -> &mut Mark {
        let last = self.0.marks.len() - 1;
        &mut self.0.marks[last]
    }
}

/// Whether so much is wrong already that looking for more is a waste of time.
pub fn is_plenty(faults: &[Fault]) -> bool {
    faults.len() > MOST_REPORTED
}

/// Puts faults in reading order, without repeats.
pub fn report<'a>(mut faults: Vec<Fault>, severity: Severity, source: impl Fn(u32) -> &'a Source) -> Vec<Diagnostic> {
    faults.sort_by_key(|fault| (fault.span().file, fault.span().start));
    faults.dedup_by(|a, b| a.span() == b.span() && a.0.message == b.0.message);
    if is_plenty(&faults) {
        faults.truncate(MOST_REPORTED);
        faults[MOST_REPORTED - 1].0.notes.push(format!("there are more; only {MOST_REPORTED} are shown"));
    }
    let label = |mark: Mark| {
        let source = source(mark.span.file);
        let span = mark.word.and_then(|word| find_word(source, mark.span, &word)).unwrap_or(mark.span);
        Label::new(source, span, mark.text)
    };
    let diagnostic = |Fault(parts): Fault| {
        let Parts { message, marks, notes, .. } = *parts;
        Diagnostic { severity, message, labels: marks.into_iter().map(label).collect(), notes }
    };
    faults.into_iter().map(diagnostic).collect()
}

fn find_word(source: &Source, within: Span, word: &str) -> Option<Span> {
    let text = source.text.get(within.start as usize..within.end as usize)?;
    let found =
        *Scan::of(text).tokens().find(|token| token.kind != Kind::Prose && unquote(token.text(text)) == word)?;
    Some(Span { file: within.file, start: within.start + found.start, end: within.start + found.end })
}

/// The candidate that a misspelt word most likely meant.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 100;
    let lowercase = word.to_lowercase();
    let length = word.chars().count();
    let tolerance = if length < 3 { 0 } else { (length / 3).min(3) };
    candidates
        .into_iter()
        .filter(|candidate| *candidate != word && length <= LONGEST)
        .filter(|candidate| candidate.chars().count().abs_diff(length) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&lowercase, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

/// "1 argument", "2 arguments".
pub fn arguments(count: usize) -> String {
    format!("{count} argument{}", if count == 1 { "" } else { "s" })
}

/// "`a` → `b` → `a`", with the middle of a long cycle left out.
pub fn cycle<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 8;
    let mut steps: Vec<String> = names.into_iter().take(SHOWN + 1).map(|name| format!("`{name}`")).collect();
    if steps.len() > SHOWN {
        steps[SHOWN] = "…".into();
    }
    steps.extend(steps.first().cloned());
    steps.join(" → ")
}
