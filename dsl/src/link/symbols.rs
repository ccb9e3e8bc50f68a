//! What each name means, to the user's files and to the libraries'.

use std::ops::{Index, IndexMut};

use rustc_hash::{FxHashMap, FxHashSet};

use super::files::Files;
use super::synonyms::Synonym;
use crate::ir::{Name, Signature, Table};
use crate::parse::Vocabulary;
use crate::{Environment, HostKind, Span};

/// Libraries see all of each other and nothing of the user's files, which see what the libraries export.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    User,
    Library,
}

#[derive(Debug, Default)]
pub struct Sides<T> {
    pub user: T,
    pub library: T,
}

impl<T> Sides<T> {
    pub fn new(make: impl Fn() -> T) -> Self {
        Self { user: make(), library: make() }
    }
}

impl<T> Index<Side> for Sides<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::User => &self.user,
            Side::Library => &self.library,
        }
    }
}

impl<T> IndexMut<Side> for Sides<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        match side {
            Side::User => &mut self.user,
            Side::Library => &mut self.library,
        }
    }
}

/// Things with arguments: for each name as written and each arity, the name in the program.
#[derive(Debug, Default)]
pub struct Callables(FxHashMap<Name, Vec<(usize, Name)>>);

impl Callables {
    pub fn get(&self, name: &str, arity: usize) -> Option<&Name> {
        self.0.get(name)?.iter().find(|(known, _)| *known == arity).map(|(_, linked)| linked)
    }

    /// Keeps what is there already.
    pub fn add(&mut self, name: &Name, arity: usize, linked: &Name) {
        if self.get(name, arity).is_none() {
            self.0.entry(name.clone()).or_default().push((arity, linked.clone()));
        }
    }

    pub fn any_arity(&self, name: &str) -> Option<&(usize, Name)> {
        self.0.get(name)?.first()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(|name| &**name)
    }
}

/// The names that one side sees. Each table leads to the name in the program, which for something private to a library
/// may have the library's name before it: `stage.queue`.
#[derive(Debug, Default)]
pub struct Scope {
    pub vocabulary: Vocabulary,
    pub globals: Table<Name, Name>,
    pub synonyms: FxHashMap<Name, Synonym>,
    pub relations: Callables,
    pub functions: Callables,
    pub rules: FxHashMap<Name, Name>,
    pub stated: FxHashSet<Signature>,
}

#[derive(Debug, Default)]
pub struct Symbols {
    pub scopes: Sides<Scope>,
    pub exports: FxHashSet<Name>,
    pub frames: FxHashSet<Name>,
    pub instances: FxHashSet<Name>,
    pub slots: FxHashSet<Name>,
    pub rulesets: FxHashSet<Name>,
    pub groups: FxHashSet<Name>,
    pub questions: FxHashSet<Name>,
    /// The globals that nothing declares, each with its first assignment.
    pub undeclared: FxHashMap<Name, Span>,
    pub host: Table<Signature, HostKind>,
    /// The words of broken sentences.
    pub doubtful: FxHashSet<Name>,
    /// Where those broke off.
    pub breaks: Vec<Span>,
    pub is_incomplete: bool,
    origins: Vec<Option<Name>>,
}

impl Symbols {
    pub fn new(files: &Files, environment: &Environment) -> Self {
        let (origins, host) = (files.origins.clone(), environment.host.clone());
        Self { origins, host, is_incomplete: files.is_incomplete, ..Self::default() }
    }

    pub fn library_of(&self, file: u32) -> Option<&Name> {
        self.origins.get(file as usize)?.as_ref()
    }

    pub fn side(&self, file: u32) -> Side {
        if self.library_of(file).is_some() { Side::Library } else { Side::User }
    }

    /// Whether a name could be unknown only because of an error that is reported already.
    pub fn is_in_doubt(&self, name: &str) -> bool {
        self.is_incomplete || self.doubtful.contains(name)
    }
}
