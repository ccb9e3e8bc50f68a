//! Parsing every sentence, after the few that change how the others are read.

use rustc_hash::FxHashSet;

use super::files::{Files, Sentence};
use super::symbols::{Side, Sides, Symbols};
use crate::fault::{Fault, is_plenty};
use crate::ir::Name;
use crate::parse::{Definition, Form, Mention, Notes, Writes};
use crate::scan::{Kind, unquote};

pub struct Read {
    pub definitions: Vec<(Side, Definition)>,
    pub writes: Sides<Writes>,
    pub mentions: Vec<Mention>,
}

pub fn read(
    files: &Files,
    symbols: &mut Symbols,
    redefines: bool,
    with_mentions: bool,
    faults: &mut Vec<Fault>,
) -> Read {
    let notes = Sides::new(|| Notes::new(with_mentions));
    let definitions = Vec::with_capacity(files.sentences().len());
    let mut reader = SentenceReader { symbols, notes, faults, definitions, lost_phrases: FxHashSet::default() };
    reader.templates(files, redefines);
    reader.heads(files);
    files.sentences().filter(|it| !matches!(it.opening(), "template" | "export")).for_each(|it| reader.definition(it));
    let SentenceReader { notes: Sides { user, library }, definitions, .. } = reader;
    let mentions = user.mentions.into_iter().chain(library.mentions).flatten().collect();
    Read { definitions, writes: Sides { user: user.writes, library: library.writes }, mentions }
}

struct SentenceReader<'a> {
    symbols: &'a mut Symbols,
    notes: Sides<Notes>,
    faults: &'a mut Vec<Fault>,
    definitions: Vec<(Side, Definition)>,
    /// The words of broken templates, at which every use of them would fail.
    lost_phrases: FxHashSet<Name>,
}

impl SentenceReader<'_> {
    fn templates(&mut self, files: &Files, redefines: bool) {
        let mut forms: Sides<Vec<Form>> = Sides::default();
        for sentence in files.sentences().filter(|it| matches!(it.opening(), "template" | "export")) {
            let side = self.symbols.side(sentence.file);
            let mut parser = sentence.parser(&self.symbols.scopes[side].vocabulary, &mut self.notes[side]);
            let result = match (sentence.opening(), side) {
                ("template", _) => parser.template().map(|read| forms[side].extend(read)),
                (_, Side::Library) => {
                    parser.exports().map(|names| self.symbols.exports.extend(names.into_iter().map(|it| it.name)))
                }
                (_, Side::User) => parser.exports().map(drop),
            };
            if let Err(fault) = result {
                self.give_up(sentence, fault);
                let words = sentence.tokens.iter().filter(|token| token.kind == Kind::Word);
                self.lost_phrases.extend(words.map(|token| token.text(sentence.text).into()));
            }
        }
        let exported = forms.library.iter().filter(|form| self.symbols.exports.contains(&form.name)).cloned();
        let visible = Sides { user: exported.chain(forms.user).collect(), library: forms.library };
        for (side, forms) in [(Side::Library, visible.library), (Side::User, visible.user)] {
            for form in forms {
                let (name, span, is_negative) = (form.name.clone(), form.span, form.is_negative);
                let Some(hidden) = self.symbols.scopes[side].vocabulary.templates.add(form) else { continue };
                let means_the_same = hidden.name == name && hidden.is_negative == is_negative;
                if !(redefines || means_the_same || self.symbols.side(hidden.span.file) != self.symbols.side(span.file))
                {
                    self.faults.push(
                        Fault::new(
                            span,
                            format!("the templates `{}` and `{name}` tie: both read `{hidden}`", hidden.name),
                        )
                        .also(hidden.span, "the other is here"),
                    );
                }
            }
        }
    }

    fn heads(&mut self, files: &Files) {
        let mut heads = Vec::new();
        let mut scratch = Notes::default();
        for sentence in files.sentences().filter(|it| matches!(it.opening(), "function" | "action" | "relation")) {
            let side = self.symbols.side(sentence.file);
            let head = sentence.parser(&self.symbols.scopes[side].vocabulary, &mut scratch).defined_name();
            heads.extend(head.map(|named| (side, sentence.opening() == "function", named.name)));
        }
        for (side, is_function, name) in heads {
            for side in self.symbols.seen_from(side, &name) {
                self.symbols.scopes[side].vocabulary.define(name.clone(), is_function);
            }
        }
    }

    fn definition(&mut self, mut sentence: Sentence<'_>) {
        let side = self.symbols.side(sentence.file);
        let mut is_resumed = false;
        while !is_plenty(self.faults) {
            let mut parser = sentence.parser(&self.symbols.scopes[side].vocabulary, &mut self.notes[side]);
            let fault = match parser.sentence(is_resumed) {
                Ok(definition) => return self.definitions.push((side, definition)),
                Err(fault) => fault,
            };
            let is_plain = |&next: &usize| {
                !matches!(sentence.tokens[next].text(sentence.text), "template" | "question" | "use" | "export")
            };
            let Some(next) = parser.resumption().filter(is_plain) else { return self.give_up(sentence, fault) };
            self.give_up(Sentence { tokens: &sentence.tokens[..next], ..sentence }, fault);
            (sentence.tokens, is_resumed) = (&sentence.tokens[next..], true);
        }
    }

    /// Reports a broken sentence. It might have defined any of its words, so none of them is reported as unknown.
    fn give_up(&mut self, sentence: Sentence<'_>, fault: Fault) {
        let blamed = sentence.text.get(fault.span().start as usize..fault.span().end as usize).unwrap_or_default();
        let is_echo = self.symbols.is_incomplete || self.lost_phrases.contains(blamed);
        let names =
            sentence.tokens.iter().filter(|token| matches!(token.kind, Kind::Word | Kind::Quoted | Kind::Prose));
        self.symbols.doubtful.extend(names.map(|token| unquote(token.text(sentence.text)).into()));
        self.symbols.breaks.push(fault.span());
        if !is_echo {
            self.faults.push(fault);
        }
    }
}
