//! Looking at tokens, and moving over them.

use super::{MAX_NESTING, Mention, Named, Notes, Parsed, Parser, Role, Shape};
use crate::Span;
use crate::fault::Fault;
use crate::ir::{Name, Var};
use crate::scan::{Kind, Token, unquote};

impl<'a> Parser<'a> {
    /// The token so far ahead, or the end of the sentence.
    #[inline]
    pub(super) fn token(&self, ahead: usize) -> Token {
        self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    #[inline]
    pub(super) fn kind(&self, ahead: usize) -> Kind {
        self.token(ahead).kind
    }

    /// A token as it is written. A quoted name keeps its quotes, and so is never taken for a keyword.
    #[inline]
    pub(super) fn word(&self, ahead: usize) -> &'a str {
        self.words[(self.at + ahead).min(self.words.len() - 1)]
    }

    #[inline]
    pub(super) fn sees(&self, words: &[&str]) -> bool {
        words.iter().enumerate().all(|(ahead, word)| self.word(ahead) == *word)
    }

    #[inline]
    pub(super) fn eat(&mut self, word: &str) -> bool {
        self.eat_all(&[word])
    }

    #[inline]
    pub(super) fn eat_all(&mut self, words: &[&str]) -> bool {
        let found = self.sees(words);
        if found {
            self.at += words.len();
        }
        found
    }

    pub(super) fn eat_any(&mut self, words: &[&str]) -> bool {
        words.iter().any(|word| self.eat(word))
    }

    /// Reads the words of `phrase`, which are separated by spaces.
    pub(super) fn expect(&mut self, phrase: &str) -> Parsed<()> {
        for word in phrase.split(' ') {
            if !self.eat(word) {
                return Err(self.expected(&format!("`{phrase}`")).suggest(self.word(0), [word]));
            }
        }
        Ok(())
    }

    pub(super) fn span_of(&self, token: Token) -> Span {
        Span { file: self.file, start: token.start, end: token.end }
    }

    pub(super) fn here(&self) -> Span {
        self.span_of(self.token(0))
    }

    /// From the token at `start` to the last one read.
    pub(super) fn since(&self, start: usize) -> Span {
        let last = self.tokens.len() - 1;
        let end = self.tokens[self.at.saturating_sub(1).max(start).min(last)].end;
        Span { file: self.file, start: self.tokens[start.min(last)].start, end }
    }

    pub(super) fn is_name(&self, ahead: usize) -> bool {
        matches!(self.kind(ahead), Kind::Word | Kind::Quoted)
    }

    /// Reads a word or a quoted name. `what` describes it for the error.
    pub(super) fn name(&mut self, role: Role, what: &str) -> Parsed<Named> {
        if !self.is_name(0) {
            let fault = self.expected(what);
            return Err(match self.kind(0) {
                Kind::Variable => fault.note("a name starts with a small letter, or stands in quotes"),
                _ => fault,
            });
        }
        let named = Named { name: self.notes.intern(&unquote(self.word(0))), span: self.here() };
        self.mention(role, &named.name, named.span);
        self.at += 1;
        Ok(named)
    }

    pub(super) fn mention(&mut self, role: Role, name: &Name, span: Span) {
        if let Some(mentions) = &mut self.notes.mentions {
            mentions.push(Mention { role, name: name.clone(), span });
        }
    }

    /// Records the shape of the tokens from `start` to the last one read.
    pub(super) fn shape(&mut self, start: usize, shape: Shape) {
        if let Some(shapes) = &mut self.notes.shapes {
            shapes.push((start..self.at, shape));
        }
    }

    /// Reads a word that has a shape of its own.
    pub(super) fn eat_as(&mut self, word: &str, shape: Shape) -> bool {
        let found = self.eat(word);
        if found {
            self.shape(self.at - 1, shape);
        }
        found
    }

    pub(super) fn variable(&mut self, spelling: &str) -> Var {
        let index = self.notes.variables.get_index_of(spelling).unwrap_or_else(|| {
            let name = self.notes.intern(spelling);
            self.notes.variables.insert_full(name, ()).0
        });
        Var(index as u32)
    }

    /// A variable for a `_` that must hold a value.
    pub(super) fn hidden_variable(&mut self) -> Var {
        self.variable(&format!("_#{}", self.notes.variables.len()))
    }

    /// Reads a list into spare memory, and returns it in memory of just its size.
    pub(super) fn exactly<T>(
        &mut self,
        spare: fn(&mut Notes) -> &mut Vec<T>,
        read: impl FnOnce(&mut Self, &mut Vec<T>) -> Parsed<()>,
    ) -> Parsed<Vec<T>> {
        let mut items = std::mem::take(spare(self.notes));
        read(self, &mut items)?;
        let mut exact = Vec::with_capacity(items.len());
        exact.append(&mut items);
        *spare(self.notes) = items;
        Ok(exact)
    }

    /// Reads something one level further in, where `until` ends a value.
    pub(super) fn nested<T>(&mut self, until: &'a str, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_NESTING {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let outer = std::mem::replace(&mut self.until, until);
        let result = read(self);
        self.until = outer;
        self.depth -= 1;
        result
    }

    /// Reads something whose variables stay inside it.
    pub(super) fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = self.instances.len();
        let result = self.nested("", read);
        self.instances.truncate(outer);
        result
    }

    pub(super) fn too_deep(&self) -> Fault {
        Fault::new(self.here(), format!("this is nested more than {MAX_NESTING} levels deep"))
            .note("move the inner part to a relation, an action or a function of its own")
            .finally()
    }

    /// Whether a token can only come after a value: punctuation, or a word such as `and`.
    pub(super) fn closes(&self, ahead: usize) -> bool {
        match self.kind(ahead) {
            Kind::Word => match self.word(ahead) {
                "and" | "or" | "then" | "do" | "else" | "until" | "otherwise" | "because" => true,
                "end" => matches!(self.word(ahead + 1), "if" | "for" | "while" | "repeat"),
                _ => false,
            },
            Kind::Symbol => !matches!(self.word(ahead), "-" | "−" | "!"),
            Kind::Close | Kind::Possessive | Kind::Stop | Kind::End => true,
            _ => false,
        }
    }

    /// Whether a token usually comes after a value, though it may be a name too.
    pub(super) fn follows(&self, ahead: usize) -> bool {
        self.closes(ahead)
            || self.is_operator(ahead)
            || matches!(
                self.word(ahead),
                "if" | "to" | "from" | "in" | "step" | "for" | "whose" | "changes" | "satisfies" | "score" | "where"
            )
    }

    /// Whether a token makes the value before it part of a larger one, of a comparison or of an assignment.
    pub(super) fn is_operator(&self, ahead: usize) -> bool {
        match self.kind(ahead) {
            Kind::Possessive => true,
            Kind::Symbol => !matches!(self.word(ahead), "," | ";" | "!"),
            Kind::Word => match self.word(ahead) {
                "is" | "are" | "becomes" | "become" | "includes" | "include" | "does" | "equals" => true,
                "plus" | "minus" | "times" | "divided" | "mod" => true,
                "to" => self.word(ahead + 2) == "power",
                _ => false,
            },
            _ => false,
        }
    }

    /// Whether a value starts here, in a place where none has to.
    pub(super) fn starts_value(&self, ahead: usize) -> bool {
        match self.kind(ahead) {
            Kind::Variable | Kind::Number | Kind::Quoted | Kind::Open => true,
            Kind::Symbol => matches!(self.word(ahead), "-" | "−"),
            Kind::Word => !self.follows(ahead) || self.closes(ahead + 1) || self.word(ahead + 1) == "of",
            _ => false,
        }
    }

    /// Skips a `the` that stands before something.
    pub(super) fn skip_the(&mut self) -> bool {
        self.word(0) == "the" && (!self.closes(1) || self.starts_value(1)) && self.eat("the")
    }

    /// How far ahead the token after a pair of brackets is.
    pub(super) fn past_brackets(&self, ahead: usize) -> usize {
        ahead + self.token(ahead).reach as usize + 1
    }
}
