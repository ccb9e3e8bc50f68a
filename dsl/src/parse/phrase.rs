//! Matching templates against the words of a sentence.

use super::template::Form;
use super::{Parsed, Parser, Role};
use crate::fault::Fault;
use crate::ir::Expr;
use crate::scan::Kind;

/// The name of the term that a negative form makes.
pub const NOT: &str = "not";

/// Where in a value a template is looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Position {
    Prefix,
    /// After an operand, where only a function may follow.
    AfterOperand,
    /// After a whole value.
    AfterValue,
}

/// All that the choice of a template depends on.
pub type Site<'a> = (usize, Position, &'a str);

impl<'a> Parser<'a> {
    /// The template with the longest match here: the one that reads furthest, then the one with most words.
    #[inline]
    pub(super) fn find_template(&mut self, position: Position) -> Parsed<Option<&'a Form>> {
        if self.vocabulary.templates.forms().is_empty() { Ok(None) } else { self.choose_template(position) }
    }

    fn choose_template(&mut self, position: Position) -> Parsed<Option<&'a Form>> {
        let vocabulary = self.vocabulary;
        let forms = vocabulary.templates.forms();
        let is_infix = position != Position::Prefix;
        let word = self.word(usize::from(self.word(0) == "the"));
        let candidates = vocabulary.templates.starting_with(word, is_infix);
        if candidates.is_empty() || is_infix && word == self.until {
            return Ok(None);
        }
        let site = (self.at, position, self.until);
        if let Some(choice) = self.choices.get(&site) {
            return Ok(choice.map(|index| &forms[index]));
        }
        let mut matches = Vec::new();
        for &index in candidates {
            if let Some(end) = self.try_form(&forms[index])? {
                matches.push(((end, forms[index].words().count()), index));
            }
        }
        matches.sort_unstable();
        if let [.., (shorter, first), (longest, second)] = matches[..]
            && shorter == longest
        {
            return Err(self.tie(&forms[first], &forms[second]));
        }
        let is_in_place = |&index: &usize| position != Position::AfterOperand || self.spells_function(&forms[index]);
        let choice = matches.last().map(|&(_, index)| index).filter(is_in_place);
        self.choices.insert(site, choice);
        Ok(choice.map(|index| &forms[index]))
    }

    fn spells_function(&self, form: &Form) -> bool {
        self.vocabulary.functions.contains(&form.name)
    }

    fn tie(&self, first: &Form, second: &Form) -> Fault {
        Fault::new(self.here(), format!("the templates `{}` and `{}` both fit this phrase", first.name, second.name))
            .also(first.span, "one is this")
            .also(second.span, "the other is this")
            .note("reword one of them, or write the call with brackets")
            .finally()
    }

    /// Where a form would end, if it fits here. Reads nothing.
    pub(super) fn try_form(&mut self, form: &'a Form) -> Parsed<Option<usize>> {
        let (start, mentioned) = (self.at, self.notes.mentions.as_ref().map_or(0, Vec::len));
        let fits = self.read_parts(form, &mut Vec::new());
        let end = std::mem::replace(&mut self.at, start);
        if let Some(mentions) = &mut self.notes.mentions {
            mentions.truncate(mentioned);
        }
        match fits {
            Err(fault) if fault.is_final() => Err(fault),
            Ok(true) => Ok(Some(end)),
            _ => Ok(None),
        }
    }

    /// Reads a form that is known to fit. `left` is the argument before its first word.
    pub(super) fn phrase(&mut self, form: &'a Form, left: Option<Expr>) -> Parsed<Expr> {
        left.iter().try_for_each(|left| self.make_room_above(left))?;
        let mut arguments = Vec::from_iter(left);
        self.read_parts(form, &mut arguments)?;
        let term = Expr::Term(form.name.clone(), arguments.into());
        Ok(if form.is_negative { Expr::Term(self.notes.intern(NOT), [term].into()) } else { term })
    }

    fn read_parts(&mut self, form: &'a Form, arguments: &mut Vec<Expr>) -> Parsed<bool> {
        for (index, part) in form.parts.iter().enumerate().skip(usize::from(form.is_infix())) {
            if let Some(word) = part {
                self.eat("the");
                let span = self.here();
                if !self.eat(word) {
                    return Ok(false);
                }
                self.mention(Role::Functor, &form.name, span);
                continue;
            }
            if !self.starts_value(0) {
                return Ok(false);
            }
            arguments.push(match form.parts.get(index + 1) {
                Some(next) => self.nested(next.as_deref().unwrap_or(""), Self::arithmetic)?,
                None if self.spells_function(form) => self.nested(self.until, Self::operand)?,
                None => self.nested(self.until, Self::value)?,
            });
        }
        let last_word_leads_on = self.kind(0) == Kind::Possessive || !self.may_follow_phrase();
        Ok(!(form.parts.last().is_some_and(Option::is_some) && last_word_leads_on))
    }

    fn may_follow_phrase(&self) -> bool {
        self.follows(0) || self.word(0) == self.until || self.starts_infix(0) || self.sees_next_sentence()
    }

    pub(super) fn starts_infix(&self, ahead: usize) -> bool {
        !self.vocabulary.templates.starting_with(self.word(ahead), true).is_empty()
    }
}
