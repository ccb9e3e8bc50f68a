//! All that the REPL's program is compiled from.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use stagecue_dsl::analysis::Analysis;
use stagecue_engine::ir::Name;
use stagecue_engine::{Builder, Program, Source};

use crate::failure::{Failure, Result};
use crate::project;

/// The files as they were last read, and what the prompt has added. It is part of each moment in the history.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Setup {
    #[serde(skip)]
    pub files: Vec<Source>,
    /// The files that `use` led to, which only `:reload` reads again.
    #[serde(skip)]
    pub used: Vec<Source>,
    pub typed: Vec<Typed>,
    /// The slots and facts that only data and directives have mentioned.
    pub supplied: Vec<(Name, Vec<Name>)>,
    /// The globals that only directives have assigned.
    pub globals: Vec<Name>,
}

/// One definition that was typed at the prompt.
#[derive(Clone, Serialize, Deserialize)]
pub struct Typed {
    /// What errors call it.
    pub place: Name,
    pub text: Name,
    pub keyword: String,
    pub name: Name,
}

/// A definition in some source.
#[derive(PartialEq)]
pub struct Definition {
    pub place: Name,
    pub keyword: String,
    pub name: Name,
    pub text: String,
}

impl Setup {
    pub fn builder(&self) -> Builder {
        let builder = project::builder(self.sources()).reader(self.reader());
        let builder = self.globals.iter().fold(builder, |builder, global| builder.global(global));
        let builder = self.supplied.iter().fold(builder, |builder, (name, columns)| {
            builder.supplies(name, &columns.iter().map(|column| &**column).collect::<Vec<_>>())
        });
        if self.typed.is_empty() { builder } else { builder.redefining() }
    }

    pub fn compile(&mut self) -> Result<Program> {
        let program = self.builder().compile()?;
        self.adopt(&program)?;
        Ok(program)
    }

    /// Checks the scene of a program that was compiled from this, and keeps the text of its files.
    pub fn adopt(&mut self, program: &Program) -> Result {
        let (checked, mistakes) = (program.checked(), stagecue_rules::check_scene(program.checked()));
        let own = (0..).zip(&checked.program.sources).filter(|(file, _)| !checked.is_library(*file));
        self.used = own.map(|(_, source)| source.clone()).collect();
        if mistakes.is_empty() { Ok(()) } else { Err(Failure::Load(mistakes)) }
    }

    pub fn supply(&mut self, name: &Name, columns: Vec<Name>) {
        let supply = (name.clone(), columns);
        self.supplied.extend((!self.supplied.contains(&supply)).then_some(supply));
    }

    /// Those of the files and the prompt, in order.
    pub fn definitions(&self) -> Vec<Definition> {
        let analysis = Analysis::new(&self.sources(), self.builder().environment(), &mut self.reader());
        let own = (0..).zip(analysis.sources()).filter(|(file, _)| !analysis.is_library(*file));
        let items = own.flat_map(|(file, source)| analysis.outline(file).into_iter().map(move |item| (source, item)));
        let definition = |(source, item): (&Source, stagecue_dsl::analysis::Item)| Definition {
            place: source.name.clone(),
            text: source.text[item.span.start as usize..item.span.end as usize].split_whitespace().collect(),
            keyword: item.keyword,
            name: item.name,
        };
        items.map(definition).collect()
    }

    fn sources(&self) -> Vec<Source> {
        let typed = self.typed.iter().map(|typed| Source::new(typed.place.clone(), typed.text.clone()));
        self.files.iter().cloned().chain(typed).collect()
    }

    fn reader(&self) -> impl Fn(&str, &str) -> std::result::Result<Source, String> + use<> {
        let (used, read) = (self.used.clone(), project::reader(&[&self.files[..], &self.used].concat()));
        move |user, path| {
            let kept = |name: &Path| used.iter().find(|source| Path::new(&*source.name) == name).cloned();
            let beside: PathBuf = Path::new(user).with_file_name(path);
            kept(&beside).map_or_else(|| read(user, path).map(|it| kept(Path::new(&*it.name)).unwrap_or(it)), Ok)
        }
    }
}
