//! What an editor asks about a program. It comes from the same passes as [`load`](crate::load), and works on a program
//! with errors too.

mod complete;
mod describe;
mod highlight;

use rustc_hash::FxHashMap;

pub use complete::Completion;

use crate::ir::{GLOBAL, Name};
use crate::link::{self, Files, Heading, Side};
use crate::parse::{Mention, Role};
use crate::scan::{Kind, Scan, Token};
use crate::{Checked, Diagnostic, Environment, Reader, Source, Span};

/// What a word is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Keyword,
    Comment,
    /// Quoted or free text.
    Text,
    Number,
    Operator,
    Variable,
    Constant,
    Frame,
    Instance,
    Slot,
    Global,
    Synonym,
    Group,
    /// A rule, or another sentence that runs by itself, such as a demon or a test.
    Rule,
    Ruleset,
    /// A relation, an action or a function, also a built-in one.
    Callable,
    /// The name of a fact or of a term.
    Fact,
}

/// A definition, as an outline lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// The word that opens the sentence, or `slot`.
    pub keyword: String,
    pub class: Class,
    pub name: Name,
    pub name_span: Span,
    pub span: Span,
    pub children: Vec<Item>,
}

/// One thing that names can mean, under its name in the program.
type Symbol = (Class, Name);

struct Occurrence {
    symbol: Symbol,
    span: Span,
    /// Which of the headings it is the name or a slot of.
    defines: Option<usize>,
}

pub struct Analysis {
    checked: Checked,
    diagnostics: Vec<Diagnostic>,
    scans: Vec<Scan>,
    headings: Vec<Heading>,
    /// In order of file and place.
    occurrences: Vec<Occurrence>,
    by_symbol: FxHashMap<Symbol, Vec<usize>>,
}

impl Analysis {
    pub fn new(sources: &[Source], environment: &Environment, reader: Reader<'_>) -> Self {
        let mut faults = Vec::new();
        let files = Files::gather(sources, environment, reader, &mut faults);
        let mut linked = link::link_files(files, environment, true, faults);
        let (mut mentions, mut headings) = (std::mem::take(&mut linked.mentions), std::mem::take(&mut linked.headings));
        let scans = std::mem::take(&mut linked.scans);
        mentions.sort_by_key(|mention| (mention.span.file, mention.span.start));
        headings.sort_by_key(|heading| (heading.span.file, heading.span.start));
        let (checked, mut diagnostics) = Checked::new(linked);
        if diagnostics.is_empty() {
            diagnostics = checked.warnings();
        }
        let (occurrences, by_symbol) = Default::default();
        let mut analysis = Self { checked, diagnostics, scans, headings, occurrences, by_symbol };
        analysis.occurrences = mentions.iter().map(|mention| analysis.occurrence(mention)).collect();
        for (index, occurrence) in analysis.occurrences.iter().enumerate() {
            analysis.by_symbol.entry(occurrence.symbol.clone()).or_default().push(index);
        }
        analysis
    }

    /// The files, indexed by [`Span::file`]. Those that were given come first.
    pub fn sources(&self) -> &[Source] {
        &self.checked.program.sources
    }

    pub fn is_library(&self, file: u32) -> bool {
        self.checked.is_library(file)
    }

    /// The errors, or if there are none, the warnings.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Where the word at a place is defined. A phrase leads to what its template stands for, or else to the template.
    pub fn definitions(&self, file: u32, offset: u32) -> Vec<Span> {
        if let Some(uses) = self.variable_at(file, offset) {
            return uses.into_iter().take(1).collect();
        }
        let Some(occurrence) = self.occurrence_at(file, offset) else { return Vec::new() };
        let mut definitions: Vec<_> = self.defining(&occurrence.symbol).collect();
        if definitions.iter().any(|(_, heading)| heading.keyword != "template") {
            definitions.retain(|(_, heading)| heading.keyword != "template");
        }
        // A fact or a global that nothing defines has at least a first mention.
        let first =
            self.uses(&occurrence.symbol).next().filter(|_| matches!(occurrence.symbol.0, Class::Fact | Class::Global));
        let first = first.filter(|_| definitions.is_empty()).map(|first| first.span);
        definitions.into_iter().map(|(span, _)| span).chain(first).collect()
    }

    /// Every word that means what the one at a place does, each with whether it is a definition.
    pub fn references(&self, file: u32, offset: u32) -> Vec<(Span, bool)> {
        if let Some(uses) = self.variable_at(file, offset) {
            return uses.into_iter().enumerate().map(|(index, span)| (span, index == 0)).collect();
        }
        let uses = self.occurrence_at(file, offset).into_iter().flat_map(|occurrence| self.uses(&occurrence.symbol));
        uses.map(|occurrence| (occurrence.span, occurrence.defines.is_some())).collect()
    }

    pub fn outline(&self, file: u32) -> Vec<Item> {
        let mut items: Vec<Item> = Vec::new();
        for occurrence in self.occurrences.iter().filter(|occurrence| occurrence.span.file == file) {
            let Some(heading) = occurrence.defines.map(|index| &self.headings[index]) else { continue };
            let (class, name_span) = (occurrence.symbol.0, occurrence.span);
            let item = |keyword: &str, name: Name, span| Item {
                keyword: keyword.into(),
                class,
                name,
                name_span,
                span,
                children: Vec::new(),
            };
            match items.last_mut().filter(|last| last.span == heading.span) {
                Some(frame) => frame.children.push(item("slot", self.text(name_span).into(), name_span)),
                None => items.push(item(&heading.keyword, heading.name.clone(), heading.span)),
            }
        }
        items
    }

    fn text(&self, span: Span) -> &str {
        &self.sources()[span.file as usize].text[span.start as usize..span.end as usize]
    }

    fn uses(&self, symbol: &Symbol) -> impl Iterator<Item = &Occurrence> + use<'_> {
        self.by_symbol.get(symbol).into_iter().flatten().map(|&index| &self.occurrences[index])
    }

    fn defining(&self, symbol: &Symbol) -> impl Iterator<Item = (Span, &Heading)> + use<'_> {
        self.uses(symbol).filter_map(|occurrence| Some((occurrence.span, &self.headings[occurrence.defines?])))
    }

    fn occurrence_at(&self, file: u32, offset: u32) -> Option<&Occurrence> {
        let after = self.occurrences.partition_point(|it| (it.span.file, it.span.start) <= (file, offset));
        self.occurrences[..after].last().filter(|it| it.span.file == file && offset <= it.span.end)
    }

    /// The tokens of the sentence that has begun at a place.
    fn sentence_at(&self, file: u32, offset: u32) -> &[Token] {
        let Some(scan) = self.scans.get(file as usize) else { return &[] };
        let after = scan.sentences.partition_point(|tokens| tokens[0].start <= offset);
        scan.sentences[..after].last().map_or(&[], |tokens| tokens)
    }

    /// Every use, in its sentence, of the variable at a place.
    fn variable_at(&self, file: u32, offset: u32) -> Option<Vec<Span>> {
        let variables = self.sentence_at(file, offset).iter().filter(|token| token.kind == Kind::Variable);
        let spans = variables.map(|token| Span { file, start: token.start, end: token.end });
        let spelling = self.text(spans.clone().find(|span| (span.start..=span.end).contains(&offset))?);
        Some(spans.filter(|&span| self.text(span) == spelling && spelling != "_").collect())
    }

    fn occurrence(&self, Mention { role, name, span }: &Mention) -> Occurrence {
        let after = self.headings.partition_point(|it| (it.span.file, it.span.start) <= (span.file, span.start));
        let within = after
            .checked_sub(1)
            .filter(|&it| self.headings[it].span.file == span.file && span.end <= self.headings[it].span.end);
        let heading = within.map(|index| &self.headings[index]);
        let is_title = heading.is_some_and(|heading| heading.name_span == *span);
        let keyword = heading.filter(|_| is_title).map_or("", |heading| &heading.keyword);
        let side = self.checked.symbols.side(span.file);
        let symbol = match (role, keyword) {
            (_, "instance") => (Class::Instance, name.clone()),
            (_, "relation" | "action" | "function") | (Role::Functor, _) => self.callable(name, side),
            (Role::NewSlot, _) if heading.is_some_and(|heading| &*heading.name == GLOBAL) => self.value(name, side),
            (Role::Slot | Role::NewSlot, _) => (Class::Slot, name.clone()),
            (Role::Frame, _) => (Class::Frame, name.clone()),
            (Role::Ruleset, _) => (Class::Ruleset, name.clone()),
            (Role::Title | Role::Member, "rule" | "")
                if let Some(linked) = self.checked.symbols.scopes[side].rules.get(name) =>
            {
                (Class::Rule, linked.clone())
            }
            (Role::Title, _) => (Class::Rule, name.clone()),
            (Role::Member, _) if self.checked.symbols.groups.contains(name) => (Class::Group, name.clone()),
            (Role::Member | Role::Value, _) => self.value(name, side),
        };
        Occurrence { symbol, span: *span, defines: within.filter(|_| is_title || *role == Role::NewSlot) }
    }

    fn callable(&self, name: &Name, side: Side) -> Symbol {
        let scope = &self.checked.symbols.scopes[side];
        match scope.relations.any_arity(name).or(scope.functions.any_arity(name)) {
            Some((_, linked)) => (Class::Callable, linked.clone()),
            None if describe::is_builtin(name) || self.checked.symbols.host.keys().any(|(host, _)| host == name) => {
                (Class::Callable, name.clone())
            }
            None => (Class::Fact, name.clone()),
        }
    }

    fn value(&self, name: &Name, side: Side) -> Symbol {
        let symbols = &self.checked.symbols;
        let scope = &symbols.scopes[side];
        let class = match scope.globals.get(name) {
            _ if scope.synonyms.contains_key(name) => Class::Synonym,
            Some(linked) => return (Class::Global, linked.clone()),
            None if symbols.instances.contains(name) => Class::Instance,
            None if symbols.frames.contains(name) => Class::Frame,
            None if symbols.rulesets.contains(name) => Class::Ruleset,
            None if scope.relations.get(name, 0).or(scope.functions.get(name, 0)).is_some() || &**name == "nl" => {
                return self.callable(name, side);
            }
            None if scope.stated.contains(&(name.clone(), 0)) => Class::Fact,
            None => Class::Constant,
        };
        (class, name.clone())
    }
}
