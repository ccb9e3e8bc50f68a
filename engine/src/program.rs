//! A compiled program, and how to make one.

use std::sync::Arc;

use stagecue_dsl::ir::{Frame, Name, Signature, Table};
use stagecue_dsl::{Checked, Environment, HostKind, Library, Source};

use crate::compile::Code;
use crate::{Error, Session, Value};

type Function = dyn Fn(&[Value]) -> Result<Value, Error> + Send + Sync;
type Sensor = dyn Fn(&Session, &[Value]) -> Result<Value, Error> + Send + Sync;
type Procedure = dyn Fn(&mut Session, &[Value]) -> Result<(), Error> + Send + Sync;
type Reader = dyn Fn(&str, &str) -> Result<Source, String> + Send + Sync;

/// Rust code that rules can call.
#[derive(Clone)]
pub(crate) enum HostCode {
    Function(Arc<Function>),
    Sensor(Arc<Sensor>),
    Procedure(Arc<Procedure>),
}

impl HostCode {
    pub fn kind(&self) -> HostKind {
        match self {
            Self::Function(_) => HostKind::Function,
            Self::Sensor(_) => HostKind::Sensor,
            Self::Procedure(_) => HostKind::Procedure,
        }
    }
}

/// Rules that have been checked and compiled. A clone is a handle to the same code, for any thread.
#[derive(Clone)]
pub struct Program {
    pub(crate) code: Arc<Code>,
    /// The facts that the host has announced, which the rules need not mention.
    pub(crate) supplied: Arc<[Signature]>,
}

impl Program {
    /// Compiles one text that needs no other files, libraries or host code.
    pub fn compile(text: &str) -> Result<Self, Error> {
        Self::builder().source(Source::new("rules.ksl", text)).compile()
    }

    /// Starts a program of several parts.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// The definitions, and the warnings about them.
    pub fn checked(&self) -> &Checked {
        &self.code.symbols.checked
    }

    /// A session with the program's instances and facts, after its `data` sentences and before its `do` sentences.
    pub fn session(&self) -> Result<Session, Error> {
        let mut session = Session::new(self)?;
        session.populate()?;
        session.finish_loading()?;
        Ok(session)
    }
}

/// Gathers the texts of a program, and what the host offers it.
#[derive(Clone, Default)]
#[must_use]
pub struct Builder {
    sources: Vec<Source>,
    environment: Environment,
    hosts: Table<Signature, HostCode>,
    reader: Option<Arc<Reader>>,
}

impl Builder {
    /// Adds a file.
    pub fn source(mut self, source: impl Into<Source>) -> Self {
        self.sources.push(source.into());
        self
    }

    /// Offers a library to `use name`.
    pub fn library(mut self, name: &str, files: Vec<Source>) -> Self {
        self.environment.libraries.push((name.into(), Library::Files(files)));
        self
    }

    /// Offers a library whose files, each a name and a text, are part of the executable. They are copied only if used.
    pub fn embedded_library(mut self, name: &str, files: &'static [(&str, &str)]) -> Self {
        self.environment.libraries.push((name.into(), Library::Embedded(files)));
        self
    }

    /// Finds the file for a `use 'path'`, given the name of the file that it stands in, and the path.
    pub fn reader(mut self, read: impl Fn(&str, &str) -> Result<Source, String> + Send + Sync + 'static) -> Self {
        self.reader = Some(Arc::new(read));
        self
    }

    /// Says that the host will load these columns into a frame or a fact, so that rules may read them undeclared.
    pub fn supplies(mut self, frame_or_fact: &str, columns: &[&str]) -> Self {
        self.environment.supplied.push((frame_or_fact.into(), columns.iter().map(|&column| column.into()).collect()));
        self
    }

    /// Declares a global that the host will set.
    pub fn global(mut self, name: &str) -> Self {
        self.environment.globals.push(name.into());
        self
    }

    /// Offers a function. Its value must follow from its arguments alone, as matching may call it any number of times.
    pub fn function(
        self,
        name: &str,
        arity: usize,
        code: impl Fn(&[Value]) -> Result<Value, Error> + Send + Sync + 'static,
    ) -> Self {
        self.host(name, arity, HostCode::Function(Arc::new(code)))
    }

    /// Offers a function that reads the host's state. Directives may use it; a rule's conditions may not.
    pub fn sensor(
        self,
        name: &str,
        arity: usize,
        code: impl Fn(&Session, &[Value]) -> Result<Value, Error> + Send + Sync + 'static,
    ) -> Self {
        self.host(name, arity, HostCode::Sensor(Arc::new(code)))
    }

    /// Offers a directive. It may use the session in any way, and fails by returning [`Error::Failed`].
    pub fn procedure(
        self,
        name: &str,
        arity: usize,
        code: impl Fn(&mut Session, &[Value]) -> Result<(), Error> + Send + Sync + 'static,
    ) -> Self {
        self.host(name, arity, HostCode::Procedure(Arc::new(code)))
    }

    /// Lets a later definition replace an earlier one of the same name, as at a prompt, rather than be an error.
    pub fn redefining(mut self) -> Self {
        self.environment.redefines = true;
        self
    }

    fn host(mut self, name: &str, arity: usize, code: HostCode) -> Self {
        self.environment.host.insert((name.into(), arity), code.kind());
        self.hosts.insert((name.into(), arity), code);
        self
    }

    /// Checks and compiles the program, or reports every error in it.
    pub fn compile(&self) -> Result<Program, Error> {
        let mut read = |from: &str, path: &str| self.read(from, path);
        let checked = stagecue_dsl::load(&self.sources, &self.environment, &mut read).map_err(Error::Load)?;
        let facts = self.environment.supplied.iter().filter(|(name, _)| !checked.program.frames.contains_key(name));
        let supplied = facts.map(|(name, columns)| (name.clone(), columns.len())).collect();
        Ok(Program { code: Arc::new(Code::new(checked, self.hosts.clone())), supplied })
    }

    /// The frames of the program, even if it has errors, such as slots that only its data will supply.
    pub fn frames(&self) -> Table<Name, Frame> {
        stagecue_dsl::frames(&self.sources, &self.environment, &mut |from, path| self.read(from, path))
    }

    /// The files that have been added.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// All that has been offered to the program besides its own text.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    fn read(&self, from: &str, path: &str) -> Result<Source, String> {
        self.reader.as_ref().ok_or("this program was not loaded from files")?(from, path)
    }
}
