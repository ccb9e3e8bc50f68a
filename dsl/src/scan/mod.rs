//! Text to sentences of tokens, by the pest grammar.

use std::borrow::Cow;

use pest::Parser;

use grammar::{Grammar, Rule};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "scan/grammar.pest"]
    pub struct Grammar;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The word that says what kind of sentence this is.
    Opening,
    Word,
    Variable,
    Number,
    Quoted,
    Possessive,
    Open,
    Close,
    Symbol,
    /// One word of free text.
    Prose,
    Comment,
    /// A quote or a comment that never ends.
    Unclosed,
    /// All the text from where pest gave up. It does so near the end of the stack, or at a host's `set_call_limit`.
    Unread,
    Stop,
    /// Stands in for the full stop that the last sentence lacks.
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
    /// For an opening bracket, how many tokens further on it closes; 0 if it never does.
    pub reach: u32,
}

impl Token {
    #[inline]
    pub fn text(self, source: &str) -> &str {
        &source[self.start as usize..self.end as usize]
    }

    pub fn ends_sentence(self) -> bool {
        matches!(self.kind, Kind::Stop | Kind::End)
    }
}

/// A text as tokens. Every sentence ends with a [`Kind::Stop`] or a [`Kind::End`].
#[derive(Debug, Default)]
pub struct Scan {
    /// Each stands alone, since small blocks are used again when they are freed, and a large one is not.
    pub sentences: Vec<Box<[Token]>>,
    pub comments: Vec<Token>,
}

impl Scan {
    pub fn of(text: &str) -> Self {
        let mut scanner =
            Scanner { text, offset: 0, tokens: Vec::new(), open: Vec::new(), has_reason: false, scan: Scan::default() };
        let mut entry = Rule::sentence;
        while scanner.offset < text.len() {
            entry = scanner.read(entry);
        }
        let Scanner { mut scan, mut tokens, .. } = scanner;
        if let Some(last) = tokens.last() {
            tokens.push(Token { kind: Kind::End, start: last.end, end: last.end, reach: 0 });
            scan.sentences.push(tokens.into());
        }
        scan
    }

    pub fn sentences(&self) -> impl Iterator<Item = &[Token]> {
        self.sentences.iter().map(|tokens| &**tokens)
    }

    /// All but the comments.
    pub fn tokens(&self) -> impl DoubleEndedIterator<Item = &Token> {
        self.sentences.iter().flatten()
    }
}

struct Scanner<'a> {
    text: &'a str,
    offset: usize,
    /// The present sentence so far.
    tokens: Vec<Token>,
    /// The brackets still open, as indices of tokens.
    open: Vec<usize>,
    has_reason: bool,
    scan: Scan,
}

impl Scanner<'_> {
    /// Reads from one entry point of the grammar, and says which to go on from.
    fn read(&mut self, entry: Rule) -> Rule {
        let base = self.offset;
        let mut start = base;
        let Ok(pairs) = Grammar::parse(entry, &self.text[base..]) else {
            self.offset = self.text.len();
            self.push(Kind::Unread, base);
            return entry;
        };
        for edge in pairs.tokens() {
            match edge {
                pest::Token::Start { pos, .. } => start = base + pos.pos(),
                pest::Token::End { rule, pos } => {
                    self.offset = base + pos.pos();
                    if let Some(next) = self.take(rule, start) {
                        return next;
                    }
                }
            }
        }
        if self.offset == base {
            self.offset = self.text.len();
        }
        Rule::stretch
    }

    /// Takes in what a rule matched. Says where to go on from, if that is not the rest of the present match.
    fn take(&mut self, rule: Rule, start: usize) -> Option<Rule> {
        let kind = match rule {
            Rule::words | Rule::word => return self.take_words(start),
            Rule::symbol | Rule::punctuation => symbol_kind(self.text.as_bytes()[start]),
            Rule::number => Kind::Number,
            Rule::possessive => Kind::Possessive,
            Rule::opening => Kind::Opening,
            Rule::stop => Kind::Stop,
            Rule::quoted => Kind::Quoted,
            Rule::question_word | Rule::reason_word => Kind::Prose,
            Rule::comment => Kind::Comment,
            Rule::unclosed_quote | Rule::unclosed_comment => Kind::Unclosed,
            _ => return None,
        };
        self.push(kind, start)
    }

    /// Splits what the grammar's `words` matched, in which all that is not part of a word is ASCII.
    fn take_words(&mut self, mut start: usize) -> Option<Rule> {
        let words = &self.text.as_bytes()[..self.offset];
        // All that the grammar puts between words is below `0`, or one of these.
        let is_in_word = |byte: &&u8| **byte >= b'0' && !matches!(byte, b'<'..=b'>' | b'[' | b']');
        while let Some(&first) = words.get(start) {
            let word = || 1 + words[start + 1..].iter().take_while(is_in_word).count();
            let (kind, length) = match first {
                b' ' | b'\n' => {
                    start += 1;
                    continue;
                }
                b'\'' => (Kind::Possessive, "'s".len()),
                b'0'..=b'9' => (Kind::Number, word()),
                b'a'..=b'z' => (Kind::Word, word()),
                _ if !is_in_word(&&first) => (symbol_kind(first), 1),
                _ if first == b'_' || self.text[start..].starts_with(char::is_uppercase) => (Kind::Variable, word()),
                _ => (Kind::Word, word()),
            };
            self.offset = start + length;
            if let Some(next) = self.push(kind, start) {
                return Some(next);
            }
            start = self.offset;
        }
        None
    }

    #[inline(always)]
    fn push(&mut self, kind: Kind, start: usize) -> Option<Rule> {
        let token = Token { kind, start: start as u32, end: self.offset as u32, reach: 0 };
        if kind == Kind::Comment {
            self.scan.comments.push(token);
            return None;
        }
        let index = self.tokens.len();
        self.tokens.push(token);
        match kind {
            Kind::Open => self.open.push(index),
            Kind::Close => {
                let opener = self.open.pop()?;
                self.tokens[opener].reach = (index - opener) as u32;
            }
            Kind::Stop => {
                self.scan.sentences.push(self.tokens[..].into());
                self.tokens.clear();
                self.open.clear();
                self.has_reason = false;
                return Some(Rule::sentence);
            }
            Kind::Word if &self.text.as_bytes()[start..self.offset] == b"because" && self.reason_may_start() => {
                self.has_reason = true;
                return Some(Rule::reason);
            }
            _ => {}
        }
        None
    }

    /// Whether the `because` just read starts free text, rather than being a name.
    fn reason_may_start(&self) -> bool {
        let [opening, .., previous, _] = &self.tokens[..] else { return false };
        self.open.is_empty()
            && !self.has_reason
            && matches!(opening.text(self.text), "rule" | "question")
            && previous.kind != Kind::Possessive
            && !matches!(previous.text(self.text), "is" | "becomes" | "whose" | "the" | "if" | "and" | "then" | "=")
    }
}

fn symbol_kind(first: u8) -> Kind {
    match first {
        b'(' | b'[' | b'{' => Kind::Open,
        b')' | b']' | b'}' => Kind::Close,
        _ => Kind::Symbol,
    }
}

/// The name that a word or a quoted token spells.
pub fn unquote(text: &str) -> Cow<'_, str> {
    let mut inside = text.chars();
    let (Some('\'' | '"' | '‘' | '“'), Some(quote)) = (inside.next(), inside.next_back()) else {
        return text.into();
    };
    let inside = inside.as_str();
    if inside.contains([quote, '\r']) {
        inside.replace(&format!("{quote}{quote}"), &quote.to_string()).replace("\r\n", "\n").into()
    } else {
        inside.into()
    }
}
