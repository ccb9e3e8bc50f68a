//! The lists that groups can stand in: the rules of rulesets, and the choices of questions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::symbols::{Side, Symbols};
use crate::fault::{Fault, is_plenty};
use crate::ir::{Expects, Expr, Name, Program};
use crate::parse::{Entry, Members, Named};

#[derive(Default)]
pub struct Listings {
    pub groups: FxHashMap<(Side, Name), Vec<Entry>>,
    /// In the order of the program's rulesets.
    pub members: Vec<Members>,
    pub extensions: Vec<(Named, Vec<Entry>, Option<Named>)>,
    /// In the order of the program's questions.
    pub choices: Vec<Vec<Entry>>,
}

impl Listings {
    pub fn finish(self, program: &mut Program, symbols: &Symbols, faults: &mut Vec<Fault>) {
        let mut lister = Lister { groups: &self.groups, symbols, faults };
        for (question, choices) in program.questions.values_mut().zip(&self.choices) {
            if let Expects::OneOf(values) | Expects::SomeOf(values) = &mut question.expects {
                *values = lister.choices(choices);
            }
        }
        let own_rules = program.rules.values().enumerate().filter(|(_, it)| symbols.side(it.span.file) == Side::User);
        let own_rules: Vec<usize> = own_rules.map(|(index, _)| index).collect();
        let mut is_listed = vec![false; program.rules.len()];
        for (index, members) in self.members.iter().enumerate() {
            let rules = match members {
                Members::AllRules => own_rules.clone(),
                Members::AllOtherRules => Vec::new(),
                Members::Listed(entries) => lister.rules(entries, program),
            };
            rules.iter().for_each(|&rule| is_listed[rule] = true);
            program.rulesets[index].rules = rules;
        }
        let additions: Vec<_> = self.extensions.iter().map(|(_, entries, _)| lister.rules(entries, program)).collect();
        additions.iter().flatten().for_each(|&rule| is_listed[rule] = true);
        for (ruleset, _) in
            program.rulesets.values_mut().zip(&self.members).filter(|(_, it)| matches!(it, Members::AllOtherRules))
        {
            ruleset.rules = own_rules.iter().copied().filter(|&rule| !is_listed[rule]).collect();
        }
        for ((named, _, before), rules) in self.extensions.iter().zip(additions) {
            lister.extend(program, named, rules, before.as_ref());
        }
    }
}

struct Lister<'a> {
    groups: &'a FxHashMap<(Side, Name), Vec<Entry>>,
    symbols: &'a Symbols,
    faults: &'a mut Vec<Fault>,
}

impl<'a> Lister<'a> {
    fn group(&self, entry: &Entry) -> Option<&'a Vec<Entry>> {
        let Expr::Name(name) = &entry.value else { return None };
        let own = self.groups.get(&(self.symbols.side(entry.span.file), name.clone()));
        own.or_else(|| self.groups.get(&(Side::Library, name.clone())).filter(|_| self.symbols.exports.contains(name)))
    }

    /// The entries with each group opened, once. An entry that `is_item` accepts is not taken for a group.
    fn expand(&self, entries: &'a [Entry], is_item: impl Fn(&Entry) -> bool) -> Vec<&'a Entry> {
        let mut opened = FxHashSet::default();
        let mut pending: Vec<&Entry> = entries.iter().rev().collect();
        let mut items = Vec::new();
        while let Some(entry) = pending.pop() {
            match self.group(entry).filter(|_| !is_item(entry)) {
                Some(group) if opened.insert(group[0].span) => pending.extend(group.iter().rev()),
                Some(_) => {}
                None => items.push(entry),
            }
        }
        items
    }

    fn choices(&mut self, entries: &'a [Entry]) -> Vec<Expr> {
        if let [only @ Entry { value: Expr::Name(name), span }] = entries
            && self.group(only).is_none()
            && !self.symbols.is_in_doubt(name)
        {
            let fault = Fault::new(*span, format!("no group `{name}`"));
            self.faults.push(fault.suggest(name, self.groups.keys().map(|(_, group)| &**group)));
        }
        // A choice that happens to be the name of another group is still a choice.
        let is_item = |entry: &Entry| !entries.iter().any(|listed| listed.span == entry.span) || entries.len() > 1;
        self.expand(entries, is_item).into_iter().map(|entry| entry.value.clone()).collect()
    }

    fn rule(&self, value: &Expr, file: u32, program: &Program) -> Option<usize> {
        let Expr::Name(name) = value else { return None };
        program.rules.get_index_of(self.symbols.scopes[self.symbols.side(file)].rules.get(name)?)
    }

    fn rules(&mut self, entries: &'a [Entry], program: &Program) -> Vec<usize> {
        let mut seen = FxHashSet::default();
        let mut rules = Vec::new();
        for entry in self.expand(entries, |entry| self.rule(&entry.value, entry.span.file, program).is_some()) {
            match (self.rule(&entry.value, entry.span.file, program), &entry.value) {
                (Some(rule), _) => rules.extend(seen.insert(rule).then_some(rule)),
                (None, Expr::Name(name)) => {
                    let known = program.rules.keys().chain(self.groups.keys().map(|(_, group)| group));
                    self.unknown("rule", &Named { name: name.clone(), span: entry.span }, known);
                }
                (None, _) => self.faults.push(Fault::new(entry.span, "expected the name of a rule, found a number")),
            }
        }
        rules
    }

    fn extend(&mut self, program: &mut Program, named: &Named, added: Vec<usize>, before: Option<&Named>) {
        let Some(index) = program.rulesets.get_index_of(&named.name) else {
            return self.unknown("ruleset", named, program.rulesets.keys());
        };
        let moved: FxHashSet<usize> = added.iter().copied().collect();
        program.rulesets[index].rules.retain(|rule| !moved.contains(rule));
        let rules = &program.rulesets[index].rules;
        let name_of = |&rule: &usize| program.rules.get_index(rule).map_or("", |(name, _)| name);
        let mut position = rules.len();
        if let Some(Named { name, span }) = before {
            let unprefixed = |rule| name_of(rule).rsplit('.').next();
            match rules.iter().position(|rule| name_of(rule) == &**name || unprefixed(rule) == Some(name)) {
                Some(found) => position = found,
                None if self.symbols.is_in_doubt(name) => {}
                None => self.faults.push(
                    Fault::new(*span, format!("the ruleset `{}` has no rule `{name}`", named.name))
                        .suggest(name, rules.iter().map(name_of)),
                ),
            }
        }
        program.rulesets[index].rules.splice(position..position, added);
    }

    fn unknown<'b>(&mut self, kind: &str, Named { name, span }: &Named, known: impl Iterator<Item = &'b Name>) {
        if !self.symbols.is_in_doubt(name) && !is_plenty(self.faults) {
            self.faults.push(Fault::new(*span, format!("no {kind} `{name}`")).suggest(name, known.map(|it| &**it)));
        }
    }
}
