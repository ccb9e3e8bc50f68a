//! What each word of a file is, for colouring.

use super::{Analysis, Class};
use crate::Span;
use crate::scan::Kind;

impl Analysis {
    /// Every token and comment but brackets and punctuation, in order.
    pub fn highlights(&self, file: u32) -> Vec<(Span, Class)> {
        let Some(scan) = self.scans.get(file as usize) else { return Vec::new() };
        let mut found = Vec::new();
        for token in scan.tokens().chain(&scan.comments) {
            let span = Span { file, start: token.start, end: token.end };
            let meaning = self.occurrence_at(file, span.start).filter(|it| it.span == span).map(|it| it.symbol.0);
            let class = match (token.kind, meaning) {
                (Kind::Quoted, Some(Class::Constant) | None) | (Kind::Prose | Kind::Unclosed, _) => Class::Text,
                (_, Some(class)) => class,
                (Kind::Variable, _) => Class::Variable,
                (Kind::Number, _) => Class::Number,
                (Kind::Comment, _) => Class::Comment,
                (Kind::Word, _) if !self.was_read(span) => continue,
                (Kind::Word | Kind::Opening, _) => Class::Keyword,
                (Kind::Symbol, _) if !matches!(self.text(span), "," | ";") => Class::Operator,
                _ => continue,
            };
            found.push((span, class));
        }
        found.sort_by_key(|(span, _)| span.start);
        found
    }

    /// Whether the parser got as far as a word. One that it passed without a mention is a keyword.
    fn was_read(&self, word: Span) -> bool {
        let start = self.sentence_at(word.file, word.start).first().map_or(0, |first| first.start);
        !self.checked.symbols.breaks.iter().any(|at| at.file == word.file && (start..=word.start).contains(&at.start))
    }
}
