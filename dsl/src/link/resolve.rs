//! Deciding what each name in a goal or a value means.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::symbols::{Scope, Side, Symbols};
use crate::fault::{Fault, arguments, closest, is_plenty};
use crate::ir::{Builtin, BuiltinProcedure, Expr, GLOBAL, Goal, GoalKind, Name, Place, Rewriter, Update, Var};
use crate::parse::{Mode, Writes, left_out};
use crate::{HostKind, Span};

pub struct Resolver<'a> {
    symbols: &'a Symbols,
    scope: &'a Scope,
    faults: &'a mut Vec<Fault>,
    /// What a snippet writes, which the program knows nothing of.
    snippet: Option<&'a Writes>,
    variables: Option<&'a mut Vec<Name>>,
    /// The frames that `is a` gave to variables, for messages.
    frames: Vec<(Var, Name)>,
    span: Span,
}

impl<'a> Resolver<'a> {
    pub fn new(symbols: &'a Symbols, side: Side, faults: &'a mut Vec<Fault>) -> Self {
        let scope = &symbols.scopes[side];
        Self { symbols, scope, faults, snippet: None, variables: None, frames: Vec::new(), span: Span::default() }
    }

    /// Sets the definition being resolved, which synonyms may add variables to.
    pub fn within(self, variables: &'a mut Vec<Name>, span: Span) -> Self {
        Self { variables: Some(variables), span, ..self }
    }

    pub fn in_snippet(self, writes: &'a Writes) -> Self {
        Self { snippet: Some(writes), ..self }
    }

    /// Reports that `name`, in the present goal, is not one of `known`.
    fn unknown<'b>(
        &mut self,
        name: &str,
        message: String,
        known: impl IntoIterator<Item = &'b str>,
        note: Option<String>,
    ) {
        if !self.symbols.is_in_doubt(name) && !is_plenty(self.faults) {
            let fault = Fault::new(self.span, message).on(name);
            self.faults.push(match (closest(name, known), note) {
                (Some(meant), _) => fault.label(format!("did you mean `{meant}`?")),
                (None, Some(note)) => fault.note(note),
                (None, None) => fault,
            });
        }
    }

    fn require(&mut self, kind: &str, name: &str, known: &FxHashSet<Name>) {
        if !known.contains(name) {
            self.unknown(name, format!("no {kind} `{name}`"), known.iter().map(|it| &**it), None);
        }
    }

    pub fn frame(&mut self, name: &str) {
        self.require("frame", name, &self.symbols.frames);
    }

    pub fn slot(&mut self, owner: &Expr, name: &str) {
        let slots = &self.symbols.slots;
        let known = || slots.iter().map(|it| &**it);
        // A session may have gained slots since the program was loaded.
        let may_be_new = |writes: &Writes| writes.slots.contains(name) || closest(name, known()).is_none();
        if slots.contains(name) || self.snippet.is_some_and(may_be_new) {
            return;
        }
        let frame = self.frames.iter().rev().find(|(variable, _)| Expr::Var(*variable) == *owner);
        let message = match frame {
            Some((_, frame)) if self.symbols.frames.contains(frame) => format!("no slot `{name}` in frame `{frame}`"),
            _ => format!("no slot `{name}` in any frame"),
        };
        let note = match Builtin::named(name) {
            Some(_) => format!("the built-in function is written `{name}(…)`"),
            None if self.scope.globals.contains_key(name) => {
                format!("`{name}` is a global, which is written bare; a synonym names a value that follows it")
            }
            None => format!("nothing declares, defaults or assigns it; add `slots {name}` to its frame"),
        };
        self.unknown(name, message, known(), Some(note));
    }

    fn find_global(&self, name: &Name) -> Option<Name> {
        let is_new = self.snippet.is_some_and(|writes| writes.globals.contains_key(name));
        self.scope.globals.get(name).or(is_new.then_some(name)).cloned()
    }

    /// The name in the program of what must be a global.
    pub fn global(&mut self, name: &Name) -> Name {
        self.find_global(name).unwrap_or_else(|| {
            let note = format!("declare it: `frame global ; slots {name} .`");
            self.unknown(name, format!("no global `{name}`"), self.scope.globals.keys().map(|it| &**it), Some(note));
            name.clone()
        })
    }

    fn bare_name(&mut self, name: &Name) -> Expr {
        if let Some(synonym) = self.scope.synonyms.get(name) {
            let mut value = synonym.value.clone();
            if let Some(variables) = self.variables.as_mut().filter(|_| !synonym.variables.is_empty()) {
                Renumber(variables.len() as u32).value(&mut value);
                let first = variables.len();
                variables.extend(synonym.variables.iter().map(|it| format!("_{it}#{first}").into()));
            }
            return value;
        }
        self.find_global(name).map_or_else(|| self.application(name, Box::default()), Expr::Global)
    }

    /// Resolves something that has slots. There a frame or an instance hides a global of the same name.
    pub fn owner(&mut self, owner: &mut Expr) {
        match owner {
            Expr::Global(name) if self.symbols.frames.contains(name) || self.symbols.instances.contains(name) => {
                *owner = Expr::Name(name.clone());
            }
            _ => self.value(owner),
        }
    }

    fn application(&mut self, name: &Name, values: Box<[Expr]>) -> Expr {
        let arity = values.len();
        if let Some(linked) = self.scope.functions.get(name, arity) {
            return Expr::Function(linked.clone(), values);
        }
        if self.host(name, arity).is_some_and(|kind| kind != HostKind::Procedure) {
            return Expr::Host(name.clone(), values);
        }
        if arity == 0 {
            return Expr::Name(name.clone());
        }
        if let Some(builtin) = Builtin::named(name).filter(|builtin| builtin.arity().contains(&arity)) {
            return Expr::Builtin(builtin, values);
        }
        if let Some(&(wanted, _)) = self.scope.functions.any_arity(name) {
            self.wrong_arity(name, wanted, arity);
        }
        Expr::Term(name.clone(), values)
    }

    fn host(&self, name: &Name, arity: usize) -> Option<HostKind> {
        let host = &self.symbols.host;
        if host.is_empty() { None } else { host.get(&(name.clone(), arity)).copied() }
    }

    fn wrong_arity(&mut self, name: &str, wanted: usize, given: usize) {
        self.unknown(name, format!("`{name}` takes {}, not {given}", arguments(wanted)), [], None);
    }

    /// `p(…)` as a goal.
    fn call(&mut self, name: Name, values: Vec<Expr>, mode: Mode) -> GoalKind {
        let arity = values.len();
        if let Some(linked) = self.scope.relations.get(&name, arity) {
            return GoalKind::Call(linked.clone(), values);
        }
        if mode != Mode::Directives && self.is_stated(&name, arity) {
            return GoalKind::Fact(name, values);
        }
        if self.host(&name, arity) == Some(HostKind::Procedure) {
            return GoalKind::Host(name, values);
        }
        let builtin = BuiltinProcedure::named(&name);
        let could_be_fact = mode == Mode::Conditions && builtin == Some(BuiltinProcedure::Note);
        if let Some(builtin) = builtin.filter(|builtin| builtin.arity().contains(&arity) && !could_be_fact) {
            return GoalKind::Builtin(builtin, values);
        }
        let is_function = self.scope.functions.get(&name, arity).is_some() || self.host(&name, arity).is_some();
        match self.scope.relations.any_arity(&name) {
            Some(&(wanted, _)) if mode == Mode::Directives || arity > 0 => self.wrong_arity(&name, wanted, arity),
            _ if is_function => {
                let note = format!("use its value, as in `V is {name}(…)`");
                self.unknown(&name, format!("`{name}` is a function, so it cannot stand alone"), [], Some(note));
            }
            _ if mode == Mode::Directives => self.no_action(&name, arity, builtin),
            _ if arity == 0 && self.scope.globals.contains_key(&name) => {
                let note = format!("compare it, as in `{name} is yes`, or write `{name} is known`");
                self.unknown(&name, format!("the global `{name}` is a value, not a condition"), [], Some(note));
            }
            _ => {}
        }
        GoalKind::Fact(name, values)
    }

    fn is_stated(&self, name: &Name, arity: usize) -> bool {
        let signature = (name.clone(), arity);
        self.scope.stated.contains(&signature) || self.snippet.is_some_and(|writes| writes.facts.contains(&signature))
    }

    fn no_action(&mut self, name: &Name, arity: usize, builtin: Option<BuiltinProcedure>) {
        if let Some(builtin) = builtin {
            return self.wrong_arity(name, *builtin.arity().start(), arity);
        }
        if let Some(why) = left_out(name) {
            return self.faults.push(Fault::new(self.span, why).on(name));
        }
        let note = self.is_stated(name, arity).then(|| {
            format!("it is a fact: state it with `remember that {name}(…)`, or test it with `check that {name}(…)`")
        });
        let builtins = BuiltinProcedure::ALL.iter().map(|builtin| builtin.name());
        let host = self.symbols.host.keys().map(|(name, _)| &**name);
        let known = self.scope.relations.names().chain(builtins).chain(host).chain(["halt", "restart", "fail"]);
        self.unknown(name, format!("no action or relation `{name}`"), known, note);
    }

    fn place(&mut self, place: &mut Place) {
        let Expr::Global(name) = &place.slot else {
            self.owner(&mut place.owner);
            if let (true, Expr::Name(name)) = (is_global_frame(&place.owner), &mut place.slot) {
                *name = self.global(name);
            }
            return;
        };
        match self.bare_name(name) {
            Expr::Global(linked) => place.slot = Expr::Name(linked),
            Expr::Slot(owner, slot) => *place = Place::of(owner, slot),
            _ => self.unknown(name, format!("the synonym `{name}` is a constant, which cannot change"), [], None),
        }
    }

    /// Refuses a global that only an assignment makes one, where a constant was probably meant.
    pub fn refuse_capture(&mut self, value: &Expr, usage: &str) {
        match value {
            Expr::List(items) => items.iter().for_each(|item| self.refuse_capture(item, usage)),
            Expr::Global(linked) => {
                let name = linked.rsplit('.').next().unwrap_or(linked);
                let Some(&assigned) = self.symbols.undeclared.get(linked) else { return };
                self.faults.push(
                    Fault::new(self.span, format!("`{name}` could be a constant or a global"))
                        .on(name)
                        .label(format!("it is {usage} a slot here"))
                        .also(assigned, "and assigned here, which would make it a global everywhere")
                        .note(format!("for a global, declare it: `frame global ; slots {name} .`"))
                        .note(format!("for the constant, put it in quotes: `'{name}'`")),
                );
            }
            _ => {}
        }
    }

    /// Resolves the parts of a goal that are not plain values, and says whether that was all of it.
    fn special_parts(&mut self, kind: &mut GoalKind) -> bool {
        match kind {
            GoalKind::Update(place, update, value) => {
                self.place(place);
                self.value(value);
                if !is_global_frame(&place.owner) && !matches!(update, Update::Add | Update::Subtract) {
                    self.refuse_capture(value, "stored in");
                }
                return true;
            }
            GoalKind::IsA(subject, frame) => {
                self.frame(frame);
                if let Expr::Var(variable) = subject {
                    self.frames.push((*variable, frame.clone()));
                }
            }
            GoalKind::Invoke(ruleset) => match ruleset {
                Expr::Global(name) if self.symbols.rulesets.contains(name) => *ruleset = Expr::Name(name.clone()),
                _ => {}
            },
            GoalKind::KindOf(frame, ancestor) => {
                self.owner(frame);
                self.owner(ancestor);
                if let Expr::Name(name) = ancestor {
                    self.frame(name);
                }
                return true;
            }
            GoalKind::Ask(question) => self.require("question", question, &self.symbols.questions),
            _ => {}
        }
        false
    }
}

impl Rewriter for Resolver<'_> {
    fn value(&mut self, value: &mut Expr) {
        match value {
            Expr::Global(name) => *value = self.bare_name(name),
            Expr::Term(name, values) => {
                self.values(values.iter_mut());
                *value = self.application(name, std::mem::take(values));
            }
            Expr::Slot(owner, slot) => {
                // A variable needs no resolving, and so stays shared.
                if !matches!(**owner, Expr::Var(_)) {
                    self.owner(Arc::make_mut(owner));
                }
                match &**slot {
                    Expr::Name(name) if is_global_frame(owner) => *value = Expr::Global(self.global(name)),
                    Expr::Name(name) => self.slot(owner, name),
                    _ => {}
                }
            }
            _ => self.inside_value(value),
        }
    }

    fn goal(&mut self, goal: &mut Goal) {
        let outer = std::mem::replace(&mut self.span, goal.span);
        if !self.special_parts(&mut goal.kind) {
            self.inside_goal(goal);
        }
        let mut call =
            |name: &Name, values: &mut Vec<Expr>, mode| self.call(name.clone(), std::mem::take(values), mode);
        match &mut goal.kind {
            GoalKind::Fact(name, values) => goal.kind = call(name, values, Mode::Conditions),
            GoalKind::Call(name, values) => goal.kind = call(name, values, Mode::Directives),
            GoalKind::Host(name, values) => goal.kind = call(name, values, Mode::Mixed),
            GoalKind::Compare(Expr::Slot(..), _, other)
            | GoalKind::Compare(other, _, Expr::Slot(..))
            | GoalKind::Includes(Expr::Slot(..), other)
            | GoalKind::Excludes(Expr::Slot(..), other) => self.refuse_capture(other, "compared with"),
            GoalKind::Create { frame, slots, .. } => {
                if let Expr::Name(name) = frame {
                    self.frame(name);
                }
                slots.iter().for_each(|(_, value)| self.refuse_capture(value, "stored in"));
            }
            GoalKind::Invoke(Expr::Name(name)) => self.require("ruleset", name, &self.symbols.rulesets),
            _ => {}
        }
        self.span = outer;
    }
}

pub fn is_global_frame(owner: &Expr) -> bool {
    matches!(owner, Expr::Name(name) if &**name == GLOBAL)
}

/// Moves the variables of a synonym past those of the definition that uses it.
struct Renumber(u32);

impl Rewriter for Renumber {
    fn value(&mut self, value: &mut Expr) {
        match value {
            Expr::Var(variable) => variable.0 += self.0,
            _ => self.inside_value(value),
        }
    }

    fn goal(&mut self, goal: &mut Goal) {
        self.inside_goal(goal);
    }
}
