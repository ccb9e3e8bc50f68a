//! Text that is read against a finished program.

use super::resolve::Resolver;
use super::symbols::{Side, Symbols};
use crate::Span;
use crate::fault::Fault;
use crate::ir::{Body, Goal, Rewriter};
use crate::parse::{Definition, Mode, Notes, Parser};
use crate::scan::Scan;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Conditions,
    Directives,
    /// Facts, `instance` and `do`.
    Sentences,
}

pub fn snippet(
    text: &str,
    file: u32,
    reading: Reading,
    given: &[&str],
    symbols: &Symbols,
    faults: &mut Vec<Fault>,
) -> Body {
    let scan = Scan::of(text);
    let mut notes = Notes::default();
    let variables = given.iter().map(|&name| name.into()).collect();
    let mut body = Body { variables, goals: Vec::new(), span: Span { file, start: 0, end: text.len() as u32 } };
    if scan.sentences.is_empty() && reading == Reading::Conditions {
        faults.push(Fault::new(body.span, "expected a condition, but there is no text"));
    }
    for tokens in scan.sentences() {
        let parser = Parser::new(text, file, tokens, &symbols.scopes.user.vocabulary, &mut notes);
        let mut parser = parser.in_snippet().with_variables(std::mem::take(&mut body.variables));
        let goals = match reading {
            Reading::Conditions => parser.snippet(Mode::Conditions),
            Reading::Directives => parser.snippet(Mode::Directives),
            Reading::Sentences if tokens[0].text(text) == "do" => parser.snippet(Mode::Directives),
            Reading::Sentences => parser.sentence(false).and_then(|definition| contents(definition, body.span)),
        };
        body.variables = parser.take_variables();
        match goals {
            Ok(goals) => body.goals.extend(goals),
            Err(fault) => faults.push(fault),
        }
    }
    let resolver = Resolver::new(symbols, Side::User, faults).in_snippet(&notes.writes);
    resolver.within(&mut body.variables, body.span).goals(&mut body.goals);
    body
}

fn contents(definition: Definition, span: Span) -> Result<Vec<Goal>, Fault> {
    match definition {
        Definition::Facts(goals) => Ok(goals),
        Definition::Instance(_, goal) => Ok(vec![goal]),
        _ => Err(Fault::new(span, "only facts, `instance` and `do` can run on their own")),
    }
}
