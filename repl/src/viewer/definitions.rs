//! The text of the rules, tasks and instructions that a story mentions. The rest of the program stays out of the page.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;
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
    text: &'a str,
    place: String,
}

impl<'a> Definitions<'a> {
    pub fn behind(story: &'a Story, program: &'a Program) -> Self {
        let rules: BTreeSet<&Name> = story.firings().map(|firing| &firing.rule).collect();
        let kinds: BTreeSet<&Name> = story.levels.iter().map(|level| &level.kind).collect();
        let rule = |name: &'a Name| Some((&**name, Definition::at(program, program.rules.get(name)?.span)?));
        let kind = |name: &'a Name| Some((&**name, Definition::at(program, span_of_kind(program, name)?)?));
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
    fn at(program: &'a Program, span: Span) -> Option<Self> {
        let source = program.sources.get(span.file as usize)?;
        let text = source.text.get(span.start as usize..span.end as usize)?;
        Some(Self { text, place: format!("{}:{}", file_name(&source.name), source.line_and_column(span.start).0) })
    }
}

/// A page is for sharing, and should not tell where its author keeps their files.
fn file_name(path: &str) -> &str {
    Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path)
}
