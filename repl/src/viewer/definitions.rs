//! The text of the rules, tasks and instructions that a story mentions. The rest of the program stays out of the page.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

use line_index::LineIndex;
use serde::Serialize;
use stagecue_dsl::with_line_feeds;
use stagecue_engine::Span;
use stagecue_engine::ir::{Name, Program};

use super::story::Story;

#[derive(Serialize)]
pub struct Definitions<'a> {
    rules: Vec<(&'a str, Definition<'a>)>,
    kinds: Vec<(&'a str, Definition<'a>)>,
}

#[derive(Serialize)]
struct Definition<'a> {
    text: Cow<'a, str>,
    place: String,
}

impl<'a> Definitions<'a> {
    pub fn behind(story: &'a Story, program: &'a Program) -> Self {
        let rules: BTreeSet<&Name> = story.firings().map(|firing| &firing.rule).collect();
        let kinds: BTreeSet<&Name> = story.levels.iter().map(|level| &level.kind).collect();
        let lines: Vec<_> =
            program.sources.iter().map(|source| LineIndex::new(&with_line_feeds(&source.text))).collect();
        let at = |span| Definition::at(program, &lines, span);
        let rule = |name: &'a Name| Some((&**name, at(program.rules.get(name)?.span)?));
        let kind = |name: &'a Name| Some((&**name, at(span_of_kind(program, name)?)?));
        Self {
            rules: rules.into_iter().filter_map(rule).collect(),
            kinds: kinds.into_iter().filter_map(kind).collect(),
        }
    }
}

/// The clause that does its work, or else its frame.
fn span_of_kind(program: &Program, kind: &Name) -> Option<Span> {
    let procedure = program.relations.get(&(kind.clone(), 2)).and_then(|relation| relation.clauses.last());
    procedure.map(|clause| clause.body.span).or_else(|| Some(program.frames.get(kind)?.span))
}

impl<'a> Definition<'a> {
    fn at(program: &'a Program, lines: &[LineIndex], span: Span) -> Option<Self> {
        let source = program.sources.get(span.file as usize)?;
        let text = with_line_feeds(source.text.get(span.start as usize..span.end as usize)?);
        let line = lines[span.file as usize].try_line_col(span.start.into())?.line + 1;
        Some(Self { text, place: format!("{}:{line}", file_name(&source.name)) })
    }
}

/// A page is for sharing, and should not tell where its author keeps their files.
fn file_name(path: &str) -> &str {
    Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path)
}
