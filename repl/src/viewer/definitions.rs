//! The text of the rules, tasks and instructions that a story mentions. The rest of the program stays out of the page.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;
use stagecue_dsl::with_line_feeds;
use stagecue_engine::Span;
use stagecue_engine::ir::{Name, Program};

use super::story::Story;
use crate::diagnostics::Locator;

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
        let mut locator = Locator::default();
        let mut define = |name: &'a Name, span| Some((&**name, Definition::at(program, &mut locator, span)?));
        Self {
            rules: rules.into_iter().filter_map(|name| define(name, program.rules.get(name)?.span)).collect(),
            kinds: kinds.into_iter().filter_map(|name| define(name, span_of_kind(program, name)?)).collect(),
        }
    }
}

/// The clause that does its work, or else its frame.
fn span_of_kind(program: &Program, kind: &Name) -> Option<Span> {
    let procedure = program.relations.get(&(kind.clone(), 2)).and_then(|relation| relation.clauses.last());
    procedure.map(|clause| clause.body.span).or_else(|| Some(program.frames.get(kind)?.span))
}

impl<'a> Definition<'a> {
    fn at(program: &'a Program, locator: &mut Locator, span: Span) -> Option<Self> {
        let source = program.sources.get(span.file as usize)?;
        let text = with_line_feeds(source.text.get(span.start as usize..span.end as usize)?);
        let (line, _) = locator.locate(source, span.start);
        Some(Self { text, place: format!("{}:{line}", file_name(&source.name)) })
    }
}

/// A page is for sharing, and should not tell where its author keeps their files.
fn file_name(path: &str) -> &str {
    Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path)
}
