//! Following `use` from file to file.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::fault::Fault;
use crate::ir::Name;
use crate::parse::{Named, Notes, Parser, Vocabulary};
use crate::scan::{Kind, Scan, Token};
use crate::{Environment, Reader, Source, Span};

/// Spans count bytes in 32 bits.
const LARGEST_FILE: usize = 1 << 30;

/// Every file of a program.
#[derive(Default)]
pub struct Files {
    pub sources: Vec<Source>,
    pub scans: Vec<Scan>,
    /// For each file, the library that it belongs to.
    pub origins: Vec<Option<Name>>,
    pub libraries: Vec<Name>,
    /// Whether a `use` failed, so that any name may be missing.
    pub is_incomplete: bool,
    /// A file and a sentence of it. Libraries come first, and a file's sentences stand in place of its `use`.
    order: Vec<(usize, usize)>,
    by_name: FxHashMap<Arc<str>, usize>,
}

#[derive(Clone, Copy)]
pub struct Sentence<'a> {
    pub file: u32,
    pub text: &'a str,
    pub tokens: &'a [Token],
}

impl<'a> Sentence<'a> {
    /// The word that gives its kind; empty for facts.
    pub fn opening(self) -> &'a str {
        if self.tokens[0].kind == Kind::Opening { self.tokens[0].text(self.text) } else { "" }
    }

    pub fn parser(self, vocabulary: &'a Vocabulary, notes: &'a mut Notes) -> Parser<'a> {
        Parser::new(self.text, self.file, self.tokens, vocabulary, notes)
    }
}

impl Files {
    pub fn gather(given: &[Source], environment: &Environment, reader: Reader<'_>, faults: &mut Vec<Fault>) -> Self {
        let mut files = Self::default();
        let mut pending: Vec<usize> = given.iter().map(|source| files.add(source, None, faults)).collect();
        pending.reverse();
        // A file is pending once for each way to reach it, and `progress` makes sure that it is read only once.
        let mut progress: Vec<usize> = Vec::new();
        while let Some(&file) = pending.last() {
            progress.resize(files.sources.len(), 0);
            let index = progress[file];
            if index == files.scans[file].sentences.len() {
                pending.pop();
                continue;
            }
            progress[file] += 1;
            let sentence = files.sentence(file, index);
            if sentence.opening() != "use" {
                files.order.push((file, index));
                continue;
            }
            let used = sentence.parser(&Vocabulary::default(), &mut Notes::default()).uses();
            match used.and_then(|used| files.follow(file, used, environment, reader, faults)) {
                Ok(reached) => {
                    let is_unread = |file: &usize| progress.get(*file).is_none_or(|&read| read == 0);
                    pending.extend(reached.into_iter().rev().filter(is_unread));
                }
                Err(fault) => {
                    files.is_incomplete = true;
                    faults.push(fault);
                }
            }
        }
        files.order.sort_by_key(|&(file, _)| files.origins[file].is_none());
        files
    }

    fn follow(
        &mut self,
        user: usize,
        used: Vec<(Named, bool)>,
        environment: &Environment,
        reader: Reader<'_>,
        faults: &mut Vec<Fault>,
    ) -> Result<Vec<usize>, Fault> {
        let mut reached = Vec::new();
        for (Named { name, span }, is_quoted) in used {
            if let Some((_, library)) = environment.libraries.iter().find(|(known, _)| *known == name) {
                if !self.libraries.contains(&name) {
                    reached.extend(library.files().iter().map(|source| self.add(source, Some(&name), faults)));
                    self.libraries.push(name);
                }
            } else if is_quoted {
                let source = reader(&self.sources[user].name, &name)
                    .map_err(|why| Fault::new(span, format!("cannot use `{name}`: {why}")))?;
                reached.push(self.add(&source, None, faults));
            } else {
                let known: Vec<&str> = environment.libraries.iter().map(|(library, _)| &**library).collect();
                let fault = Fault::new(span, format!("no built-in library `{name}`"))
                    .suggest(&name, known.iter().copied())
                    .note(format!("a file's name stands in quotes: `use '{name}.ksl' .`"));
                return Err(match known[..] {
                    [] => fault,
                    _ => fault.note(format!("the libraries are `{}`", known.join("`, `"))),
                });
            }
        }
        Ok(reached)
    }

    fn add(&mut self, source: &Source, library: Option<&Name>, faults: &mut Vec<Fault>) -> usize {
        let file = self.sources.len();
        if library.is_none() {
            match self.by_name.get(&source.name) {
                Some(&known) if self.sources[known].text == source.text => return known,
                _ => self.by_name.insert(source.name.clone(), file),
            };
        }
        let fits = source.text.len() <= LARGEST_FILE;
        if !fits {
            faults.push(Fault::new(Span { file: file as u32, start: 0, end: 0 }, "a file may hold at most 1 GiB"));
        }
        self.scans.push(if fits { Scan::of(&source.text) } else { Scan::default() });
        self.sources.push(source.clone());
        self.origins.push(library.cloned());
        file
    }

    fn sentence(&self, file: usize, index: usize) -> Sentence<'_> {
        Sentence { file: file as u32, text: &self.sources[file].text, tokens: &self.scans[file].sentences[index] }
    }

    /// Every sentence but `use`, in the program's order.
    pub fn sentences(&self) -> impl ExactSizeIterator<Item = Sentence<'_>> {
        self.order.iter().map(|&(file, index)| self.sentence(file, index))
    }
}
