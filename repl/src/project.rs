//! From files and options to sessions. Every command loads a program this way.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use stagecue_engine::{Builder, Program, Session, Source, Value, ir};

use crate::arguments::{Inputs, Pair};
use crate::data::{self, DataFile, Table};
use crate::failure::{Failure, Result};
use crate::questions::{self, Answers};
use crate::{console, files, script};

/// A compiled program, with the data and settings that each of its sessions starts from.
pub struct Project {
    pub program: Program,
    pub tables: Vec<Table>,
    inputs: Inputs,
}

impl Project {
    pub fn load(paths: &[PathBuf], inputs: &Inputs) -> Result<Self> {
        let data_paths = inputs.load.iter().map(|load| Path::new(&load.value));
        if paths.iter().map(PathBuf::as_path).chain(data_paths).filter(|path| files::is_standard_stream(path)).count()
            > 1
        {
            return Err(Failure::usage("only one file can be `-`, standard input"));
        }
        let sources = paths.iter().map(|path| files::read(path)).collect::<Result<_>>()?;
        Self::compile(builder(sources), inputs)
    }

    /// Compiles with the globals that `--set` names and the columns that `--load` supplies.
    pub fn compile(builder: Builder, inputs: &Inputs) -> Result<Self> {
        let builder = inputs.set.iter().fold(builder, |builder, set| builder.global(&set.name));
        let data = inputs.load.iter().map(|load| DataFile::read(&load.name, Path::new(&load.value)));
        let (program, tables) = data::compile(builder, data.collect::<Result<_>>()?)?;
        let mistakes = stagecue_rules::check_scene(program.checked());
        if !mistakes.is_empty() {
            return Err(Failure::Load(mistakes));
        }
        let project = Self { program, tables, inputs: inputs.clone() };
        inputs.set.iter().try_for_each(|set| project.check_global(&set.name))?;
        project.given_answers()?;
        Ok(project)
    }

    pub fn ir(&self) -> &ir::Program {
        &self.program.checked().program
    }

    /// A session that prints to the console and asks on standard input. It is empty, so that listeners can be attached.
    pub fn session(&self) -> Result<Session> {
        let mut session = Session::new(&self.program)?;
        session.on_output(|text| console::print(text));
        Answers::attach(&mut session, self.given_answers()?);
        if let Some(seed) = self.inputs.seed {
            session.set_seed(seed);
        }
        if let Some(limit) = self.inputs.max_firings {
            session.set_max_firings(limit);
        }
        Ok(session)
    }

    /// Creates the program's instances and facts, and applies `--set` and `--load`. `finish_loading` comes next.
    pub fn populate(&self, session: &mut Session) -> Result {
        // A table is otherwise checked as it loads, in one pass, since nobody sees a session that failed to load.
        if session.is_heard() || !self.ir().launches.is_empty() {
            self.tables.iter().try_for_each(Table::check)?;
        }
        session.populate()?;
        for Pair { name, value } in &self.inputs.set {
            let value = if self.ir().questions.contains_key(&**name) {
                self.answer(name, value)?
            } else {
                data::typed_value(value)
            };
            session.set_global(name, value)?;
        }
        self.tables.iter().try_for_each(|table| table.load(session).map(drop))
    }

    /// Whether it is left to the command to run the rules, once the directives have run.
    pub fn runs_all_rules(&self, session: &Session) -> bool {
        !session.has_invoked() && !stagecue_rules::uses_stage(&self.program)
    }

    /// A misspelt `--set` would otherwise make a new global that nothing reads.
    fn check_global(&self, name: &str) -> Result {
        if self.ir().sources.iter().any(|source| has_word(&source.text, name)) {
            return Ok(());
        }
        let globals =
            self.ir().frames[ir::GLOBAL].slots.keys().map(|global| &**global).filter(|global| *global != name);
        Err(Failure::unknown(format_args!("`--set` names `{name}`, which the program never mentions"), name, globals))
    }

    fn given_answers(&self) -> Result<Vec<(String, Value)>> {
        let given = self.inputs.answer.iter();
        given.map(|Pair { name, value }| Ok((name.clone(), self.answer(name, value)?))).collect()
    }

    fn answer(&self, name: &str, text: &str) -> Result<Value> {
        let questions = &self.ir().questions;
        let question = questions.get(name).ok_or_else(|| {
            Failure::unknown(format_args!("there is no question `{name}`"), name, questions.keys().map(|name| &**name))
        })?;
        questions::parse(question, text).map_err(|fault| Failure::usage(format_args!("question `{name}`: {fault}")))
    }
}

/// These sources, with the built-in libraries, the procedures for tests, and files on disk for `use`.
pub fn builder(sources: Vec<Source>) -> Builder {
    let builder = script::register(stagecue_rules::with_stage(Program::builder()))
        .procedure("load", 2, data::load)
        .reader(reader(&sources));
    let mut seen = HashSet::new();
    sources.into_iter().filter(|source| seen.insert(identity(source))).fold(builder, Builder::source)
}

/// Reads the files that `use` names. Several paths can lead to one file, which keeps the name that it first had.
pub fn reader(sources: &[Source]) -> impl Fn(&str, &str) -> std::result::Result<Source, String> + use<> {
    let names: Mutex<HashMap<_, _>> =
        Mutex::new(sources.iter().rev().map(|source| (identity(source), source.name.clone())).collect());
    move |user, path| {
        let source = files::try_read(&Path::new(user).with_file_name(path))?;
        let mut names = names.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(Source { name: names.entry(identity(&source)).or_insert(source.name).clone(), text: source.text })
    }
}

fn identity(source: &Source) -> PathBuf {
    files::identity(Path::new(&*source.name))
}

/// Whether the word stands in the text, other than as part of a longer one.
pub fn has_word(text: &str, word: &str) -> bool {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word)
        .any(|(at, _)| !text[..at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter))
}
