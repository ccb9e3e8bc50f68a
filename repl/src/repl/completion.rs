//! What the line editor offers and colours.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::validate::Validator;
use rustyline::{Context, Helper};
use stagecue_engine::Value;

use super::commands::{self, COMMANDS, Takes};
use super::screen::{self, paint};
use super::workbench::Workbench;

const KEYWORDS: &str = "rule ruleset frame instance relation action function template demon constraint launch question \
    do if then else end and or not exists every satisfies is are becomes whose default contains remember forget \
    conclude that invoke destroy check echo known unknown includes another because score";

pub struct Assistant {
    bench: Rc<RefCell<Workbench>>,
    paths: FilenameCompleter,
}

impl Assistant {
    pub fn new(bench: Rc<RefCell<Workbench>>) -> Self {
        Self { bench, paths: FilenameCompleter::new() }
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '#'
}

fn takes(line: &str) -> Option<Takes> {
    let (name, _) = line.trim_start().strip_prefix(':')?.split_once(' ')?;
    Some(commands::find(name).map_or(Takes::Nothing, |command| command.takes))
}

impl Workbench {
    /// Where the last word of a line starts, and the words that it could be.
    fn completions(&mut self, line: &str) -> (usize, BTreeSet<String>) {
        let before = line.trim_end_matches(is_in_word);
        let (prefix, program) = (&line[before.len()..], self.session.program().clone());
        let ir = &program.checked().program;
        let mut found = BTreeSet::new();
        let mut offer = |words: &mut dyn Iterator<Item = &str>| {
            found.extend(words.filter(|word| word.starts_with(prefix)).map(String::from));
        };
        let mut slots = ir.frames.values().flat_map(|frame| frame.slots.keys()).map(|slot| &**slot);
        let (mut rules, mut rulesets) = (ir.rules.keys().map(|it| &**it), ir.rulesets.keys().map(|it| &**it));
        let owner = ["'s ", "’s ", "`s "].iter().find_map(|possessive| before.strip_suffix(possessive));
        match (takes(line), owner) {
            _ if before.trim_start() == ":" => offer(&mut COMMANDS.iter().map(|command| command.name)),
            (_, Some(owner)) => {
                let owner = Value::from(&owner[owner.trim_end_matches(is_in_word).len()..]);
                match self.session.slots(&owner).unwrap_or_default() {
                    own if own.is_empty() => offer(&mut slots),
                    own => offer(&mut own.iter().map(|slot| &*slot.name)),
                }
            }
            _ if ["is a ", "is an ", "a new ", "another ", "kind of "].iter().any(|words| before.ends_with(words)) => {
                offer(&mut ir.frames.keys().map(|frame| &**frame));
            }
            (Some(Takes::Rule), _) if before.ends_with(" in ") => offer(&mut rulesets),
            (Some(Takes::Ruleset), _) => offer(&mut rulesets),
            (Some(Takes::Rule), _) if before.split_whitespace().count() == 1 => offer(&mut rules),
            (Some(Takes::RuleOrSlot), _) => offer(&mut rules.chain(slots)),
            (Some(Takes::Command), _) => offer(&mut COMMANDS.iter().map(|command| command.name)),
            (Some(Takes::Mark), _) => offer(&mut self.timeline.marks()),
            (Some(Takes::Typed), _) => offer(&mut self.setup.typed.iter().map(|typed| &*typed.name)),
            (Some(Takes::Nothing | Takes::Number | Takes::Path), _) => {}
            (command, None) => {
                let facts = self.session.predicates();
                let signatures = facts.iter().chain(ir.relations.keys()).chain(ir.functions.keys());
                offer(&mut rules.chain(rulesets).chain(signatures.map(|(name, _)| &**name)));
                offer(&mut ir.frames.keys().chain(ir.frames[0].slots.keys()).map(|name| &**name));
                offer(&mut KEYWORDS.split_whitespace().filter(|_| command.is_none()));
                offer(&mut slots.filter(|_| command.is_none()));
                for (frame, _) in ir.frames.iter().filter(|(_, frame)| frame.parents.is_empty()) {
                    let instances = self.session.instances(frame);
                    offer(&mut instances.iter().filter_map(Value::as_name));
                    let numbered = instances.iter().filter(|_| prefix.contains('#')).map(Value::to_string);
                    offer(&mut numbered.collect::<Vec<_>>().iter().map(String::as_str));
                }
            }
        }
        (before.len(), found)
    }
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, position: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        if takes(&line[..position]) == Some(Takes::Path) {
            return self.paths.complete_path(line, position);
        }
        let (start, words) = self.bench.borrow_mut().completions(&line[..position]);
        let space = if line[..start].trim_start() == ":" { " " } else { "" };
        Ok((
            start,
            words.into_iter().map(|word| Pair { replacement: format!("{word}{space}"), display: word }).collect(),
        ))
    }
}

/// A command's arguments, which are shown but cannot be accepted as text.
pub struct Usage(&'static str);

impl rustyline::hint::Hint for Usage {
    fn display(&self) -> &str {
        self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant {
    type Hint = Usage;

    fn hint(&self, line: &str, position: usize, _: &Context<'_>) -> Option<Usage> {
        let name = line.strip_prefix(':')?.strip_suffix(' ').filter(|_| position == line.len())?;
        Some(Usage(commands::find(name).ok()?.arguments))
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        let (mut text, mut rest) = (String::new(), line);
        while let Some(first) = rest.chars().next() {
            let is_command = first == ':' && text.is_empty();
            let tail = &rest[first.len_utf8()..];
            let after = match first {
                '%' => tail.trim_start_matches(|c| c != '\n'),
                _ if is_command || is_in_word(first) => tail.trim_start_matches(is_in_word),
                _ => tail,
            };
            let word = &rest[..rest.len() - after.len()];
            text += &match first {
                '%' => paint(screen::FAINT, word),
                _ if first.is_uppercase() || first == '_' => paint(screen::CYAN, word),
                _ if is_command || KEYWORDS.split_whitespace().any(|it| it == word) => paint(screen::BOLD, word),
                _ => word.into(),
            };
            rest = after;
        }
        text.into()
    }

    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        paint(screen::GREEN, prompt).into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        paint(screen::FAINT, hint).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

impl Validator for Assistant {}

impl Helper for Assistant {}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arguments::ReplOptions;

    #[test]
    fn completion_offers_what_fits_the_place() {
        let mut bench = Workbench::empty(&ReplOptions { files: Vec::new(), inputs: Default::default() }).unwrap();
        let program = "frame glass ; default volume is 3 . frame guest ; slots visits .
            instance gold_cup is a glass . do G is a new glass .
            rule gulp if G is a glass then echo(G) . ruleset gulping contains gulp .";
        for entry in [program, ":mark good"] {
            commands::obey(&mut bench, entry).unwrap();
        }
        let mut offered = |line| bench.completions(line).1.into_iter().collect::<Vec<_>>().join(" ");
        assert_eq!(offered(":wh"), "why whynot");
        assert_eq!(offered(":whynot g"), "gulp");
        assert_eq!(offered(":whynot gulp in g"), "gulping");
        assert_eq!(offered(":goto g"), "good");
        assert_eq!(offered(":show go"), "gold_cup");
        assert_eq!(offered(":show glass#"), "glass#1");
        assert_eq!(offered(":why gold_cup's v"), "volume");
        assert_eq!(offered("? X's v"), "visits volume");
        assert_eq!(offered("? X is a g"), "glass global guest");
        assert_eq!(offered("do reme"), "remember");
    }
}
