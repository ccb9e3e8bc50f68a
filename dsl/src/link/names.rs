//! Filling the symbol tables from the definitions.

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::read::Read;
use super::symbols::{Side, Symbols};
use crate::fault::Fault;
use crate::ir::{GLOBAL, Name};
use crate::parse::{Definition, Named};
use crate::{Environment, Span};

impl Symbols {
    /// Enters every name, and drops the definitions that repeat one.
    pub fn declare(&mut self, read: &mut Read, environment: &Environment, faults: &mut Vec<Fault>) {
        self.drop_repeats(&mut read.definitions, environment.redefines, faults);
        self.frames.insert(GLOBAL.into());
        for side in [Side::Library, Side::User] {
            self.scopes[side].stated = std::mem::take(&mut read.writes[side].facts);
            self.slots.extend(read.writes[side].slots.drain());
        }
        // The user's go first, since a library gives way in a clash.
        for side in [Side::User, Side::Library] {
            read.definitions.iter().filter(|(own, _)| *own == side).for_each(|(_, it)| self.enter(side, it));
        }
        for (name, columns) in &environment.supplied {
            if self.frames.contains(name) {
                self.slots.extend(columns.iter().cloned());
            } else {
                self.scopes.user.stated.insert((name.clone(), columns.len()));
            }
        }
        environment.globals.iter().for_each(|name| self.enter_global(Side::User, name, Span::default()));
        for side in [Side::Library, Side::User] {
            for (name, &span) in &read.writes[side].globals {
                let is_synonym = self.scopes[side].synonyms.contains_key(name);
                if !is_synonym && !self.scopes[side].globals.contains_key(name) {
                    self.enter_global(side, name, span);
                    self.undeclared.insert(self.scopes[side].globals[name].clone(), span);
                }
            }
        }
    }

    fn enter(&mut self, side: Side, definition: &Definition) {
        match definition {
            Definition::Frame(named, frame) | Definition::FrameExtension(named, frame) if &*named.name == GLOBAL => {
                frame.slots.keys().for_each(|name| self.enter_global(side, name, named.span));
            }
            Definition::Frame(named, frame) => {
                self.frames.insert(named.name.clone());
                self.slots.extend(frame.slots.keys().cloned());
            }
            Definition::FrameExtension(_, frame) => self.slots.extend(frame.slots.keys().cloned()),
            Definition::Instance(named, _) => _ = self.instances.insert(named.name.clone()),
            Definition::Group(named, _) => _ = self.groups.insert(named.name.clone()),
            Definition::Ruleset(named, ..) => _ = self.rulesets.insert(named.name.clone()),
            Definition::Question(named, ..) => {
                self.questions.insert(named.name.clone());
                self.exports.extend((side == Side::Library).then(|| named.name.clone()));
                self.enter_global(side, &named.name, named.span);
            }
            Definition::Synonym(Named { name, .. }, _) => {
                for side in self.seen_from(side, name) {
                    self.scopes[side].synonyms.entry(name.clone()).or_default();
                }
            }
            Definition::Rule(named, _) => {
                let linked = self.unclashed(named, self.scopes.user.rules.contains_key(&named.name));
                self.scopes[side].rules.insert(named.name.clone(), linked.clone());
                self.scopes.user.rules.entry(named.name.clone()).or_insert(linked);
            }
            Definition::Relation(named, clause) | Definition::Action(named, clause) => {
                let (name, arity) = (&named.name, clause.head.len());
                let linked = self.unclashed(named, self.scopes.user.relations.get(name, arity).is_some());
                let is_first = self.scopes[side].relations.get(name, arity).is_none();
                self.scopes[side].relations.add(name, arity, &linked);
                let is_users_fact = self.scopes.user.stated.contains(&(name.clone(), arity));
                if is_first && (self.exports.contains(name) || !is_users_fact) {
                    self.scopes.user.relations.add(name, arity, &linked);
                }
            }
            Definition::Function(named, case) => {
                let (name, arity) = (&named.name, case.head.len());
                let linked = self.unclashed(named, self.scopes.user.functions.get(name, arity).is_some());
                for side in self.seen_from(side, name) {
                    self.scopes[side].functions.add(name, arity, &linked);
                }
            }
            _ => {}
        }
    }

    /// The sides that see what `side` defines under a name.
    pub(super) fn seen_from(&self, side: Side, name: &str) -> impl Iterator<Item = Side> + use<> {
        let is_exported = side == Side::Library && self.exports.contains(name);
        [side].into_iter().chain(is_exported.then_some(Side::User))
    }

    fn enter_global(&mut self, side: Side, name: &Name, span: Span) {
        let linked =
            if side == Side::User { name.clone() } else { self.unclashed(&Named { name: name.clone(), span }, true) };
        for side in self.seen_from(side, name) {
            self.scopes[side].globals.entry(name.clone()).or_insert_with(|| linked.clone());
        }
    }

    /// The name in the program, which for a library's private definition must differ from one that is taken.
    fn unclashed(&self, named: &Named, is_taken: bool) -> Name {
        match self.library_of(named.span.file) {
            Some(library) if is_taken && !self.exports.contains(&named.name) => {
                format!("{library}.{}", named.name).into()
            }
            _ => named.name.clone(),
        }
    }

    fn drop_repeats(&self, definitions: &mut Vec<(Side, Definition)>, redefines: bool, faults: &mut Vec<Fault>) {
        let titles = definitions.iter().filter(|(_, definition)| definition.title().is_some());
        let mut seen = FxHashMap::with_capacity_and_hasher(titles.count(), FxBuildHasher);
        let mut keep = vec![true; definitions.len()];
        for index in 0..definitions.len() {
            let (side, definition) = &definitions[index];
            let Some((kind, named)) = definition.title() else { continue };
            let is_shared = match kind {
                "frame" if &*named.name == GLOBAL => continue,
                "frame" | "instance" | "ruleset" | "question" => true,
                "rule" | "action" => self.exports.contains(&named.name),
                _ => false,
            };
            let arity = if let Definition::Action(_, clause) = definition { clause.head.len() } else { 0 };
            let key = (kind, named.name.clone(), arity, (!is_shared).then_some(*side));
            let (first, first_span) = *seen.entry(key).or_insert((index, named.span));
            if first == index {
                continue;
            }
            keep[index] = false;
            if redefines && definitions[first].0 == *side {
                definitions.swap(first, index);
            } else {
                faults.push(self.repeat(kind, named, first_span));
            }
        }
        let mut keep = keep.into_iter();
        definitions.retain(|_| keep.next() == Some(true));
    }

    /// The error for a second definition of one thing.
    pub(super) fn repeat(&self, kind: &str, Named { name, span }: &Named, first: Span) -> Fault {
        let Some(library) = self.library_of(first.file).filter(|_| self.side(span.file) == Side::User) else {
            return Fault::new(*span, format!("the {kind} `{name}` is defined twice")).also(first, "the first is here");
        };
        let fault = Fault::new(*span, format!("the library `{library}` already has the {kind} `{name}`"))
            .label("choose another name")
            .also(first, "the library's is here");
        match kind {
            "frame" => fault.note(format!("to add slots or change defaults, write `extend frame {name} ; … .`")),
            "ruleset" => fault.note(format!("to add rules to it, write `extend ruleset {name} with … .`")),
            _ => fault,
        }
    }
}
