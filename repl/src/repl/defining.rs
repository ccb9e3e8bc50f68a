//! Changing the program and the data under a running session: definitions, `:drop`, `:reload`, `:load` and `:reset`.

use std::rc::Rc;

use stagecue_engine::{Program, Source};
use stagecue_rules::{Stage, uses_stage};

use super::saving::path_of;
use super::screen;
use super::setup::{Definition, Setup, Typed};
use super::timeline::{Deed, Focus};
use super::workbench::{self, Workbench};
use crate::console::counted;
use crate::data::DataFile;
use crate::failure::{Failure, Result};
use crate::{diagnostics, files};

impl Workbench {
    pub fn define(&mut self, sentences: &[&str]) -> Result {
        let (mut setup, first) = (Setup::clone(&self.setup), self.setup.typed.len());
        let number = |typed: &Typed| typed.place.trim_matches(|c: char| !c.is_ascii_digit()).parse::<usize>().ok();
        let last = setup.typed.iter().filter_map(number).max().unwrap_or_default();
        setup.typed.extend(sentences.iter().zip(last + 1..).map(|(&text, number)| Typed {
            place: format!("<typed {number}>").into(),
            text: text.into(),
            keyword: text.split_whitespace().next().unwrap_or_default().into(),
            name: text.split_whitespace().nth(1).unwrap_or_default().trim_matches(['\'', '"', '.']).into(),
        }));
        let program = setup.compile()?;
        let definitions = setup.definitions();
        let mut said = Vec::new();
        for typed in &mut setup.typed[first..] {
            let own = definitions.iter().find(|it| it.place == typed.place);
            typed.name = own.map_or(typed.name.clone(), |own| own.name.clone());
            let same = definitions.iter().filter(|it| it.keyword == typed.keyword && it.name == typed.name).count();
            said.push(match (typed.keyword.as_str(), &typed.name) {
                ("use", name) => format!("Using {name}."),
                ("extend", name) => format!("Extended {name}."),
                ("relation", name) if same > 1 => {
                    format!("Added a clause to {name}; `:drop {name}` removes those typed.")
                }
                (keyword, name) if same > 1 => format!("Redefined {keyword} {name}."),
                (keyword, name) => format!("Defined {keyword} {name}."),
            });
        }
        let is_new = |source: &Source| setup.typed[first..].iter().any(|typed| typed.place == source.name);
        let mut warnings = program.checked().warnings();
        warnings.retain(|warning| warning.labels.first().is_some_and(|label| is_new(&label.source)));
        // The program's text does not show the facts that were typed or loaded, or are about to be.
        warnings.retain(|warning| !warning.message.contains("nothing states"));
        self.transact(Deed::Edit, |this| this.switch(setup, &program))?;
        diagnostics::report(&warnings);
        said.into_iter().for_each(screen::remark);
        Ok(())
    }

    /// Goes on with another program. One that brings in the stage has to set it.
    fn switch(&mut self, setup: Setup, program: &Program) -> Result {
        let brings_stage = uses_stage(program) && !self.is_stage();
        self.session.reload(program)?;
        self.setup = Rc::new(setup);
        if brings_stage {
            self.session.finish_loading()?;
        } else if !uses_stage(program) {
            self.session.take_host::<Stage>();
        }
        Ok(())
    }

    pub fn drop_definition(&mut self, name: &str) -> Result {
        let mut setup = Setup::clone(&self.setup);
        setup.typed.retain(|typed| &*typed.name != name);
        let dropped = self.setup.typed.len() - setup.typed.len();
        if dropped == 0 {
            let typed = setup.typed.iter().map(|typed| &*typed.name);
            return Err(Failure::unknown(format_args!("you have typed no definition of `{name}`"), name, typed));
        }
        let program = setup.compile()?;
        self.transact(Deed::Edit, |this| this.switch(setup, &program))?;
        screen::remark(format_args!("Dropped {} of {name}.", counted(dropped, "typed definition")));
        Ok(())
    }

    pub fn reload(&mut self, _: &str) -> Result {
        if self.is_unloaded {
            *self = Self::open(&self.options, true)?;
            screen::remark(self.greeting());
            return Ok(());
        }
        let files = self.options.files.iter().map(|path| files::read(path)).collect::<Result<_>>()?;
        let mut setup = Setup { files, used: Vec::new(), ..Setup::clone(&self.setup) };
        let mut program = setup.compile()?;
        if setup.used == self.setup.used {
            screen::remark("The files have not changed.");
            return Ok(());
        }
        let in_files = |setup: &Setup| {
            let mut definitions = setup.definitions();
            definitions.retain(|it| setup.typed.iter().all(|typed| typed.place != it.place));
            definitions
        };
        let (old, new) = (in_files(&self.setup), in_files(&setup));
        let (changed, removed) = differences(&old, &new);
        let is_outdated = |it: &Typed| changed.iter().any(|new| (&new.keyword, &new.name) == (&it.keyword, &it.name));
        let outdated: Vec<_> = setup.typed.extract_if(.., |typed| is_outdated(typed)).collect();
        if !outdated.is_empty() {
            program = setup.compile()?;
        }
        // Only the prompt may define a name twice.
        if !setup.typed.is_empty()
            && let Err(Failure::Load(mut errors)) = (Setup { typed: Vec::new(), ..setup.clone() }).compile()
        {
            errors.retain(|error| error.message.contains("twice"));
            errors.is_empty().then_some(()).ok_or(Failure::Load(errors))?;
        }
        self.transact(Deed::Edit, |this| this.switch(setup, &program))?;
        diagnostics::report(&program.checked().warnings());
        screen::remark(format_args!("Reloaded.{}{}", listed("New or changed", &changed), listed("Gone", &removed)));
        for Typed { keyword, name, .. } in outdated {
            screen::remark(format_args!("The file's {keyword} {name} replaces the one that you typed."));
        }
        for instance in
            changed.iter().filter(|it| it.keyword == "instance" && old.iter().any(|old| old.name == it.name))
        {
            screen::remark(format_args!("{} keeps the slots that it has; `:reset` starts afresh.", instance.name));
        }
        Ok(())
    }

    pub fn load(&mut self, argument: &str) -> Result {
        let is_name = |(name, _): &(&str, &str)| !name.trim().contains(['/', '.', ' ']) && !name.is_empty();
        let split = argument.split_once('=').filter(is_name).or_else(|| argument.split_once(' ').filter(is_name));
        let (name, path) = split.ok_or_else(|| {
            let for_rules = if argument.ends_with(".ksl") {
                format!("; for rules, type `use '{argument}' .`")
            } else {
                String::new()
            };
            Failure::usage(format_args!("usage: :load NAME=FILE{for_rules}"))
        })?;
        let table = DataFile::read(name.trim(), &path_of(path.trim())?)?.into_table(&self.ir().frames)?;
        table.check_target(self.session.program())?;
        let mut setup = Setup::clone(&self.setup);
        let supplied = table.supply(Program::builder()).environment().supplied.clone();
        supplied.into_iter().for_each(|(name, columns)| setup.supply(&name, columns));
        let is_ready = table.fits(self.session.program()) || setup.supplied.len() == self.setup.supplied.len();
        let program = (!is_ready).then(|| setup.compile()).transpose()?;
        // A launch's output could not be taken back.
        table.check()?;
        let rows = self.transact(Deed::Edit, |this| {
            program.map_or(Ok(()), |program| this.switch(setup, &program))?;
            table.load(&mut this.session)
        })?;
        screen::remark(format_args!("Loaded {} into {}.", counted(rows, "row"), name.trim()));
        Ok(())
    }

    pub fn reset(&mut self, _: &str) -> Result {
        self.transact(Deed::Leap, |this| {
            this.project.program = this.session.program().clone();
            let mut fresh = workbench::load(&this.project, &this.provenance)?;
            this.session.restore(&fresh.save()?)?;
            fresh.take_host::<Stage>().into_iter().for_each(|stage| this.session.set_host(stage));
            this.focus = Focus::default();
            Ok(())
        })?;
        screen::remark("The blackboard is as it was after loading.");
        Ok(())
    }
}

/// The definitions that are new or changed, and those that are gone.
fn differences<'a>(old: &'a [Definition], new: &'a [Definition]) -> (Vec<&'a Definition>, Vec<&'a Definition>) {
    let texts: std::collections::HashSet<_> = old.iter().map(|it| &it.text).collect();
    let names: std::collections::HashSet<_> = new.iter().map(|it| (&it.keyword, &it.name)).collect();
    let changed = new.iter().filter(|it| !texts.contains(&it.text));
    (changed.collect(), old.iter().filter(|it| !names.contains(&(&it.keyword, &it.name))).collect())
}

fn listed(heading: &str, definitions: &[&Definition]) -> String {
    const NAMED: usize = 6;
    let names: Vec<_> = definitions.iter().take(NAMED).map(|it| format!("{} {}", it.keyword, it.name)).collect();
    match definitions.len() {
        0 => String::new(),
        1..=NAMED => format!(" {heading}: {}.", names.join(", ")),
        all => format!(" {heading}: {} and {} more.", names.join(", "), all - NAMED),
    }
}
