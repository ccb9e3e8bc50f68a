//! What could be typed next.

use super::{Analysis, Class};
use crate::Span;
use crate::ir::{Builtin, BuiltinProcedure, GLOBAL, Name};
use crate::parse::OPENINGS;
use crate::scan::{Kind, Token};

const PHRASES: &[&str] = &[
    "and",
    "or",
    "not",
    "if",
    "then",
    "else",
    "end if",
    "is a",
    "is a new",
    "is a kind of",
    "is another",
    "is known",
    "is unknown",
    "whose",
    "becomes",
    "includes",
    "does not include",
    "exists",
    "every",
    "satisfies",
    "the number of",
    "the sum of",
    "the minimum of",
    "the maximum of",
    "the average of",
    "the list of",
    "the set of",
    "remember that",
    "forget that",
    "conclude that",
    "check that",
    "add",
    "subtract",
    "include",
    "remove",
    "destroy",
    "for every",
    "end for",
    "while",
    "end while",
    "repeat",
    "until",
    "end repeat",
    "invoke ruleset",
    "halt",
    "fail",
    "ask",
    "restart",
    "nothing",
    "because",
    "score",
    "prefer newest",
    "always do",
];

const FRAME_PHRASES: &[&str] = &["is a kind of", "slots", "default", "inherit", "do not inherit", "its"];

const RULESET_PHRASES: &[&str] = &[
    "contains",
    "all rules",
    "select rule using conflict resolution",
    "select rule using first come first served",
    "update ruleset by removing each selected rule",
    "update ruleset by promoting each selected rule",
    "update ruleset by demoting each selected rule",
    "update ruleset by cyclic rotation of rules",
    "initiate by doing",
    "terminate when",
    "when a rule misfires do",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub text: String,
    pub class: Class,
    /// For a template, the whole phrase.
    pub detail: Option<String>,
}

fn offer<T: AsRef<str>>(class: Class, texts: impl IntoIterator<Item = T>) -> Vec<Completion> {
    texts.into_iter().map(|text| Completion { text: text.as_ref().into(), class, detail: None }).collect()
}

impl Analysis {
    /// What fits at a place, in alphabetical order. It is not narrowed to the letters typed so far.
    pub fn completions(&self, file: u32, offset: u32) -> Vec<Completion> {
        let Some(scan) = self.scans.get(file as usize) else { return Vec::new() };
        let tokens = self.sentence_at(file, offset);
        let holds_cursor = |token: &Token| token.start < offset && offset <= token.end;
        let is_text = |token: &Token| matches!(token.kind, Kind::Comment | Kind::Prose | Kind::Quoted | Kind::Unclosed);
        if scan.comments.iter().chain(tokens).any(|token| is_text(token) && holds_cursor(token)) {
            return Vec::new();
        }
        let is_word = |token: &Token| matches!(token.kind, Kind::Word | Kind::Variable | Kind::Opening);
        let start =
            tokens.iter().find(|token| is_word(token) && holds_cursor(token)).map_or(offset, |typed| typed.start);
        let before = &tokens[..tokens.partition_point(|token| token.start < start && token.kind != Kind::End)];
        let mut found = self.offers(file, start, before);
        found.sort_by(|a, b| a.text.cmp(&b.text));
        found.dedup_by(|a, b| a.text == b.text);
        found
    }

    fn offers(&self, file: u32, start: u32, before: &[Token]) -> Vec<Completion> {
        let symbols = &self.checked.symbols;
        let scope = &symbols.scopes[symbols.side(file)];
        let text = &self.sources()[file as usize].text;
        let words: Vec<&str> =
            before.iter().map(|it| if it.kind == Kind::Possessive { "'s" } else { it.text(text) }).collect();
        let frames = || offer(Class::Frame, symbols.frames.iter().filter(|frame| &***frame != GLOBAL));
        match words[..] {
            [] | [.., "."] => {
                [offer(Class::Keyword, OPENINGS), offer(Class::Fact, scope.stated.iter().map(|it| &it.0))].concat()
            }
            [.., GLOBAL, "'s"] => offer(Class::Global, scope.globals.keys()),
            [.., "'s" | "whose" | "its"] | ["instance", .., ";" | "and"] | ["frame", .., "default" | "inherit"] => {
                let own = self.frame_before_slot(file, start).map(|frame| self.slots_of(frame)).unwrap_or_default();
                if own.is_empty() { offer(Class::Slot, &symbols.slots) } else { offer(Class::Slot, own.keys()) }
            }
            [.., "is", "a" | "an" | "some" | "another"] => {
                [frames(), offer(Class::Keyword, ["new", "kind of"])].concat()
            }
            [.., "a", "new"] | [.., "kind" | "instance", "of"] | ["extend", "frame"] => frames(),
            [.., "invoke" | "extend", "ruleset"] => offer(Class::Ruleset, &symbols.rulesets),
            [.., "ask"] => offer(Class::Global, &symbols.questions),
            ["ruleset" | "group" | "extend", .., "contains" | "with" | "before" | ","] => [
                offer(Class::Rule, scope.rules.keys()),
                offer(Class::Group, &symbols.groups),
                offer(Class::Keyword, ["all rules"]),
            ]
            .concat(),
            ["ruleset", _] | ["ruleset", .., ";"] => offer(Class::Keyword, RULESET_PHRASES),
            ["frame", _] | ["frame", .., ";" | "and"] => offer(Class::Keyword, FRAME_PHRASES),
            _ => {
                let variables =
                    before.iter().filter(|token| token.kind == Kind::Variable).map(|token| token.text(text));
                [offer(Class::Variable, variables), self.anything(file)].concat()
            }
        }
    }

    fn anything(&self, file: u32) -> Vec<Completion> {
        let symbols = &self.checked.symbols;
        let scope = &symbols.scopes[symbols.side(file)];
        let is_shown = |name: &&str| {
            let is_own = |(span, _): (Span, _)| symbols.side(span.file) == symbols.side(file);
            symbols.exports.contains(*name) || self.defining(&(Class::Callable, Name::from(*name))).any(is_own)
        };
        let builtins = Builtin::ALL.iter().map(|it| it.name()).chain(BuiltinProcedure::ALL.iter().map(|it| it.name()));
        let phrases = scope.vocabulary.templates.forms().iter().map(|form| {
            let words: Vec<&str> =
                form.parts.iter().skip_while(|part| part.is_none()).map_while(|part| part.as_deref()).collect();
            Completion { text: words.join(" "), class: Class::Callable, detail: Some(form.to_string()) }
        });
        [
            phrases.collect(),
            offer(
                Class::Callable,
                scope.relations.names().chain(scope.functions.names()).filter(is_shown).chain(builtins),
            ),
            offer(Class::Fact, scope.stated.iter().map(|(name, _)| name)),
            offer(Class::Global, scope.globals.keys()),
            offer(Class::Synonym, scope.synonyms.keys()),
            offer(Class::Instance, &symbols.instances),
            offer(Class::Frame, &symbols.frames),
            offer(Class::Keyword, PHRASES),
        ]
        .concat()
    }
}
