//! The formatter. It changes only the space between tokens, and moves a comment at most past an `and` or punctuation.

mod comments;
mod plan;
mod print;

use std::ops::Range;

use comments::Comments;
use plan::Plan;

use crate::fault::{Fault, report};
use crate::link::{Files, Sentence};
use crate::parse::{Notes, Shape, Vocabulary};
use crate::scan::{Scan, Token};
use crate::{Diagnostic, Environment, Reader, Severity, Source, Span, with_line_feeds};

/// Lays out files in the one standard way.
#[derive(Debug)]
pub struct Formatter {
    /// The templates of everything that a file might be loaded with.
    companions: Vocabulary,
}

impl Formatter {
    /// A formatter that knows the templates of these files, of those that they use, and of every library.
    pub fn new(sources: &[Source], environment: &Environment, reader: Reader<'_>) -> Self {
        let libraries = environment.libraries.iter().flat_map(|(_, library)| library.files());
        let all: Vec<Source> = libraries.chain(sources.iter().cloned()).collect();
        let files = Files::gather(&all, &Environment::default(), reader, &mut Vec::new());
        Self { companions: vocabulary(&files.sentences().collect::<Vec<_>>()) }
    }

    /// The file in the standard layout, or its syntax errors.
    pub fn format(&self, source: &Source) -> Result<String, Vec<Diagnostic>> {
        let text = &*source.text;
        let scan = Scan::of(text);
        let sentences: Vec<_> = scan.sentences().map(|tokens| Sentence { file: 0, text, tokens }).collect();
        let own = vocabulary(&sentences);
        let lines = with_line_feeds(text);
        let mut comments = Comments::new(&lines, &scan.comments);
        let (mut page, mut faults) = (print::Page::default(), Vec::new());
        for &sentence in &sentences {
            match shapes(sentence, &own).or_else(|fault| shapes(sentence, &self.companions).map_err(|_| fault)) {
                Ok(shapes) => page.sentence(sentence, &Plan::new(sentence, shapes), &mut comments),
                Err(fault) => faults.push(fault),
            }
        }
        let formatted = page.finish(&mut comments);
        if faults.is_empty() && formatted != text {
            faults.extend(first_change(text, &scan, &formatted));
        }
        if faults.is_empty() { Ok(formatted) } else { Err(report(faults, Severity::Error, |_| source)) }
    }
}

fn vocabulary(sentences: &[Sentence<'_>]) -> Vocabulary {
    let (mut vocabulary, mut notes) = (Vocabulary::default(), Notes::default());
    for sentence in sentences.iter().filter(|sentence| sentence.opening() == "template") {
        for form in sentence.parser(&vocabulary, &mut notes).template().into_iter().flatten() {
            vocabulary.templates.add(form);
        }
    }
    for sentence in sentences.iter().filter(|it| matches!(it.opening(), "function" | "action" | "relation")) {
        if let Some(named) = sentence.parser(&vocabulary, &mut notes).defined_name() {
            vocabulary.define(named.name, sentence.opening() == "function");
        }
    }
    vocabulary
}

fn shapes(sentence: Sentence<'_>, vocabulary: &Vocabulary) -> Result<Vec<(Range<usize>, Shape)>, Fault> {
    let mut notes = Notes::with_shapes();
    let mut parser = sentence.parser(vocabulary, &mut notes);
    match sentence.opening() {
        "template" => drop(parser.template()?),
        "use" => drop(parser.uses()?),
        "export" => drop(parser.exports()?),
        _ => drop(parser.sentence(false)?),
    }
    Ok(notes.shapes.unwrap_or_default())
}

/// Where free text ends can depend on its layout, so the result is read back before it is trusted.
fn first_change(text: &str, scan: &Scan, formatted: &str) -> Option<Fault> {
    let again = Scan::of(formatted);
    let mut others = again.tokens();
    let token = scan.tokens().find(|token| {
        let is_same =
            |other: &Token| other.kind == token.kind && other.text(formatted).lines().eq(token.text(text).lines());
        !others.next().is_some_and(is_same)
    })?;
    let span = Span { file: 0, start: token.start, end: token.end };
    Some(Fault::new(span, "this would read differently in the standard layout").note("put free text in quotes"))
}
