//! Templates: the phrases that a program adds to the language.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Parsed, Parser, Role};
use crate::Span;
use crate::fault::{Fault, arguments};
use crate::ir::Name;
use crate::scan::Kind;

/// What the parser must know of a program before it can read any phrase.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    pub templates: Templates,
    /// A template that spells a function binds tighter than arithmetic.
    pub functions: FxHashSet<Name>,
    /// An action or a relation hides a directive of the same name, such as `check(X)`.
    pub procedures: FxHashSet<Name>,
}

impl Vocabulary {
    pub fn define(&mut self, name: Name, is_function: bool) {
        if is_function { &mut self.functions } else { &mut self.procedures }.insert(name);
    }
}

/// One way to spell a name and its arguments.
#[derive(Clone, Debug)]
pub struct Form {
    pub name: Name,
    /// A word, or `None` for an argument. `the` is left out, since it is optional wherever it stands.
    pub parts: Vec<Option<Name>>,
    pub is_negative: bool,
    pub span: Span,
}

impl Form {
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().flatten().map(|word| &**word)
    }

    pub fn is_infix(&self) -> bool {
        self.parts[0].is_none()
    }

    fn arity(&self) -> usize {
        self.parts.iter().filter(|part| part.is_none()).count()
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<&str> = self.parts.iter().map(|part| part.as_deref().unwrap_or("^")).collect();
        f.write_str(&parts.join(" "))
    }
}

/// Forms, indexed by their first word.
#[derive(Clone, Debug, Default)]
pub struct Templates {
    forms: Vec<Form>,
    by_parts: FxHashMap<Vec<Option<Name>>, usize>,
    prefix: FxHashMap<Name, Vec<usize>>,
    infix: FxHashMap<Name, Vec<usize>>,
}

impl Templates {
    /// Adds a form, in place of one with the same words, which it returns.
    pub fn add(&mut self, form: Form) -> Option<Form> {
        if let Some(&index) = self.by_parts.get(&form.parts) {
            return Some(std::mem::replace(&mut self.forms[index], form));
        }
        let index = if form.is_infix() { &mut self.infix } else { &mut self.prefix };
        index.entry(form.words().next()?.into()).or_default().push(self.forms.len());
        self.by_parts.insert(form.parts.clone(), self.forms.len());
        self.forms.push(form);
        None
    }

    pub fn forms(&self) -> &[Form] {
        &self.forms
    }

    pub(super) fn starting_with(&self, word: &str, is_infix: bool) -> &[usize] {
        if is_infix { &self.infix } else { &self.prefix }.get(word).map_or(&[], Vec::as_slice)
    }
}

impl Parser<'_> {
    /// `template name form [; negative form] .`
    pub fn template(&mut self) -> Parsed<Vec<Form>> {
        self.at = 1;
        let name = self.name(Role::Functor, "the template's name")?.name;
        let mut forms = vec![self.form(&name, false)?];
        if self.eat(";") {
            let negative = self.form(&name, true)?;
            if negative.arity() != forms[0].arity() {
                let message = format!("the negative form of `{name}` must have {}", arguments(forms[0].arity()));
                return Err(Fault::new(negative.span, message).label(format!("this has {}", negative.arity())));
            }
            forms.push(negative);
        }
        self.finish("")?;
        Ok(forms)
    }

    fn form(&mut self, name: &Name, is_negative: bool) -> Parsed<Form> {
        let start = self.at;
        let mut parts = Vec::new();
        while !self.token(0).ends_sentence() && self.word(0) != ";" {
            if self.at > start && self.starts_line() && self.sees_next_sentence() {
                return Err(self.missing_stop());
            }
            match (self.kind(0), self.word(0)) {
                (Kind::Open | Kind::Close | Kind::Unclosed | Kind::Unread, _) => {
                    return Err(self.expected("a word or `^`"));
                }
                (_, "^") => parts.push(None),
                (_, "the") => {}
                (_, word) => {
                    parts.push(Some(self.notes.intern(word)));
                    self.mention(Role::Functor, name, self.here());
                }
            }
            self.at += 1;
        }
        let span = self.since(start);
        match parts[..] {
            [Some(_), ..] | [None, Some(_), ..] => Ok(Form { name: name.clone(), parts, is_negative, span }),
            _ => Err(Fault::new(span, format!("the template `{name}` must have a word first or second"))
                .note(format!("the name comes first, then the phrase: `template {name} ^ {name} ^ .`"))),
        }
    }
}
