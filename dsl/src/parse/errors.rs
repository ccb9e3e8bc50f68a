//! Syntax errors, in the author's words.

use super::{Form, OPENINGS, Parsed, Parser};
use crate::fault::{Fault, closest};
use crate::scan::Kind;

impl Parser<'_> {
    /// The error for finding the present token where `what` should be.
    pub(super) fn expected(&self, what: &str) -> Fault {
        let found = self.word(0);
        let message = match self.kind(0) {
            Kind::Unread => {
                return Fault::new(self.here(), "the parser ran out of stack, or reached pest's limit on calls")
                    .note("load the program on a thread with a larger stack")
                    .finally();
            }
            Kind::Unclosed if found.starts_with("/*") => return self.unclosed("/*", "comment", "end it with `*/`"),
            Kind::Unclosed => {
                let quote: String = found.chars().take(1).collect();
                return self.unclosed(&quote, "quote", "to put a quote inside quotes, write it twice: 'it''s'");
            }
            Kind::Stop => format!("expected {what}, but the sentence ends here"),
            Kind::End => format!("expected {what}, but the text ends here"),
            Kind::Quoted => format!("expected {what}, found a quoted name"),
            _ => format!("expected {what}, found `{}`", found.replace(char::is_control, "\u{FFFD}")),
        };
        let fault = Fault::new(self.here(), message);
        match self.hint() {
            Some(hint) => fault.note(hint),
            None => fault,
        }
    }

    fn unclosed(&self, opener: &str, what: &str, note: &str) -> Fault {
        let mut span = self.here();
        span.end = span.start + opener.len() as u32;
        Fault::new(span, format!("this {what} is never closed")).note(note).finally()
    }

    fn hint(&self) -> Option<String> {
        let found = self.word(0);
        let previous = self.at.checked_sub(1).and_then(|at| self.tokens.get(at));
        let before = previous.map_or("", |token| token.text(self.text));
        let hint = match found {
            _ if self.kind(0) == Kind::Word
                && previous.is_some_and(|token| token.kind == Kind::Quoted && token.end == self.token(0).start) =>
            {
                "to put a quote inside quotes, write it twice: 'it''s'"
            }
            ":-" => "Prolog clauses are not part of this language: write `relation p(X) if … .`",
            "|" => "a list has no `|`: take it apart with `first_of(L)` and `rest_of(L)`",
            "&" => "write `and`",
            "=>" if before != "then" => "`>=` compares, and `then` leads to a rule's directives",
            "#" => "an instance made at run time has no name that a program can write: bind it to a variable",
            "for" if self.word(1) == "[" => "a compound value takes round brackets: `the sum of (A * B) for [ … ]`",
            _ if matches!(before, "some" | "any" | "every" | "all" | "a" | "an") && self.kind(0) == Kind::Word => {
                return Some(format!("to speak of an instance, bind a variable first: `X is a {found} and X's …`"));
            }
            _ => return self.template_hint(before).or_else(|| self.template_hint(found)),
        };
        Some(hint.into())
    }

    fn template_hint(&self, word: &str) -> Option<String> {
        let forms = self.vocabulary.templates.forms();
        let telling = || forms.iter().flat_map(|form| form.words()).filter(|known| known.len() > 3);
        let meant = telling().find(|known| *known == word).or_else(|| closest(word, telling()));
        let starts_it = |form: &&Form| form.words().next() == Some(word) && !matches!(word, "is" | "and" | "to" | "of");
        let form =
            forms.iter().find(starts_it).or(forms.iter().find(|form| form.words().any(|it| Some(it) == meant)))?;
        Some(format!("the template `{}` reads `{form}`", form.name))
    }

    /// The error for something else where `and` or `closer` should follow a goal.
    pub(super) fn expected_after_goal(&self, closer: &str) -> Fault {
        let fault = self.expected(&format!("`and` or {closer}"));
        match self.word(0) {
            "," => fault.label("join these with `and`"),
            found => fault.suggest(found, ["and", "then", "else", "because", "score", "becomes", "whose"]),
        }
    }

    /// Reads the words that end a list of goals, such as `then` or `end if`.
    pub(super) fn close_goals(&mut self, closer: &[&str], opener: usize) -> Parsed<()> {
        if self.eat_all(closer) {
            return Ok(());
        }
        let fault = self.expected_after_goal(&format!("`{}`", closer.join(" ")));
        Err(self.left_open(fault, opener))
    }

    pub(super) fn left_open(&self, fault: Fault, opener: usize) -> Fault {
        let token = self.tokens[opener];
        let is_closed_later = token.kind == Kind::Open && token.reach > 0 && self.kind(0) != Kind::Close;
        if fault.is_final() || is_closed_later {
            return fault;
        }
        fault.also(self.span_of(token), format!("to go with this `{}`", token.text(self.text)))
    }

    /// Reads the full stop. `more` says what else could have come.
    pub(super) fn finish(&mut self, more: &str) -> Parsed<()> {
        match self.kind(0) {
            Kind::Stop => Ok(()),
            Kind::End if self.is_snippet => Ok(()),
            _ if self.kind(0) == Kind::End || self.sees_next_sentence() => Err(self.missing_stop()),
            Kind::Close => Err(Fault::new(self.here(), format!("this `{}` closes nothing", self.word(0)))),
            _ if more == "`and`" => Err(self.expected_after_goal("a full stop")),
            _ if more.is_empty() => Err(self.expected("a full stop")),
            _ => Err(self.expected(&format!("{more} or a full stop"))),
        }
    }

    pub(super) fn missing_stop(&mut self) -> Fault {
        let last = self.since(self.at.saturating_sub(1));
        let fault = Fault::new(last, "this sentence has no full stop").label("put a `.` after this");
        match self.kind(0) {
            Kind::End => fault,
            _ => {
                self.resumption = OPENINGS.contains(&self.word(0)).then_some(self.at);
                fault.also(self.here(), "the next sentence starts here")
            }
        }
    }

    /// Whether the present token, where this sentence cannot go on, seems to open another.
    pub(super) fn sees_next_sentence(&self) -> bool {
        self.kind(0) == Kind::Word && self.is_name(1) && OPENINGS.contains(&self.word(0))
            || self.starts_line() && (self.word(0) == "do" || self.is_name(0) && self.word(1) == "(" && self.is_facts())
    }

    fn is_facts(&self) -> bool {
        self.tokens[0].kind != Kind::Opening
    }

    pub(super) fn starts_line(&self) -> bool {
        self.text[..self.token(0).start as usize].ends_with(['\n', '\r'])
    }
}

/// Why a word of Flex's is not understood, if it is one that was left out.
pub fn left_out(word: &str) -> Option<&'static str> {
    match word {
        "consult" | "reconsult" | "ensure_loaded" | "reconsult_rules" | "prove" => {
            Some("Flex's escape to Prolog is not supported: load a `.ksl` file with `use 'file.ksl' .`")
        }
        "watchdog" => Some("Flex's watchdogs are not supported: a `constraint` or a `demon` can guard a slot's writes"),
        "fuzzy" | "fuzzy_variable" | "fuzzy_rule" | "fuzzy_matrix" | "fuzzy_hedge" | "uncertainty_rule" => {
            Some("Flex's fuzzy and uncertainty extensions are not supported: keep a degree in a slot or a `score`")
        }
        _ => None,
    }
}
