//! The heads of sentences, for an editor. They are found even where the rest of the sentence is broken.

use super::files::{Files, Sentence};
use super::symbols::Symbols;
use crate::Span;
use crate::ir::Name;
use crate::parse::{Notes, Role};

pub struct Heading {
    pub keyword: String,
    pub name: Name,
    pub name_span: Span,
    /// The sentence, without its full stop.
    pub span: Span,
}

pub fn headings(files: &Files, symbols: &Symbols) -> Vec<Heading> {
    files.sentences().filter_map(|sentence| heading(sentence, symbols)).collect()
}

fn heading(sentence: Sentence<'_>, symbols: &Symbols) -> Option<Heading> {
    let Sentence { file, tokens, .. } = sentence;
    let keyword = sentence.opening();
    let mut notes = Notes::new(true);
    let mut parser = sentence.parser(&symbols.scopes[symbols.side(file)].vocabulary, &mut notes);
    let defined = match keyword {
        "" | "do" | "export" => return None,
        "relation" | "action" | "function" => parser.defined_name()?,
        _ => parser.name_at(if keyword == "extend" { 2 } else { 1 })?,
    };
    // In a head that a template spells, the name is the template's first word.
    let mentions = notes.mentions?;
    let is_name = |role| mentions.iter().find(|mention| mention.name == defined.name && mention.role == role);
    let name_span = is_name(Role::Functor).map_or(defined.span, |mention| mention.span);
    let span = Span { file, start: tokens[0].start, end: tokens[tokens.len() - 2].end };
    Some(Heading { keyword: keyword.into(), name: defined.name, name_span, span })
}
