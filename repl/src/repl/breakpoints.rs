//! `:break` and `:unbreak`.

use std::fmt;

use stagecue_engine::ir::Name;
use stagecue_engine::{Event, Value};

use super::screen;
use super::workbench::Workbench;
use crate::failure::{Failure, Result};

#[derive(Clone, PartialEq)]
pub enum Breakpoint {
    Rule(Name),
    /// Of one owner, or of any.
    Slot(Option<Value>, Name),
}

impl Breakpoint {
    /// What happened, if the event sets it off.
    pub fn hit_by(&self, event: &Event, firing: Option<&Name>) -> Option<String> {
        match (self, event) {
            (Self::Rule(name), Event::Fire { rule, bindings, .. }) if name == rule => Some(format!(
                "{rule} fired{}{}",
                if bindings.is_empty() { "" } else { " with " },
                screen::pairs(bindings)
            )),
            (Self::Slot(its, name), Event::Write { owner, slot, from, to })
                if name == slot && its.as_ref().is_none_or(|its| its == owner) =>
            {
                let by = firing.map(|rule| format!(" in rule {rule}")).unwrap_or_default();
                Some(format!("{} went from {from} to {to}{by}", screen::slot_of(owner, slot)))
            }
            _ => None,
        }
    }
}

impl fmt::Display for Breakpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rule(rule) => write!(f, "{rule} fires"),
            Self::Slot(Some(owner), slot) => write!(f, "{} changes", screen::slot_of(owner, slot)),
            Self::Slot(None, slot) => write!(f, "{slot} changes"),
        }
    }
}

impl Workbench {
    pub fn set_breakpoint(&mut self, argument: &str) -> Result {
        if argument.is_empty() {
            self.breakpoints.iter().for_each(|breakpoint| screen::say(format_args!("when {breakpoint}")));
            self.breakpoints.is_empty().then(|| screen::remark("There are no breakpoints."));
            return Ok(());
        }
        let breakpoint = self.breakpoint(argument)?;
        screen::remark(format_args!("Will stop when {breakpoint}."));
        self.breakpoints.extend((!self.breakpoints.contains(&breakpoint)).then_some(breakpoint));
        Ok(())
    }

    pub fn clear_breakpoint(&mut self, argument: &str) -> Result {
        let before = self.breakpoints.len();
        let named = (!argument.is_empty()).then(|| self.breakpoint(argument)).transpose()?;
        self.breakpoints.retain(|breakpoint| named.as_ref().is_some_and(|named| named != breakpoint));
        screen::remark(format_args!(
            "Removed {}.",
            crate::console::counted(before - self.breakpoints.len(), "breakpoint")
        ));
        Ok(())
    }

    fn breakpoint(&mut self, text: &str) -> Result<Breakpoint> {
        let program = self.session.program().clone();
        let ir = &program.checked().program;
        if let Some((rule, _)) = ir.rules.get_key_value(text) {
            return Ok(Breakpoint::Rule(rule.clone()));
        }
        let split = ["'s ", "’s ", "`s "].iter().find_map(|possessive| text.rsplit_once(possessive));
        let (owner, slot) = split.map_or((None, text), |(owner, slot)| (Some(owner), slot.trim()));
        // A slot need not be declared, as long as something assigns it.
        if !self.declares_slot(slot) && !ir.sources.iter().any(|source| crate::project::has_word(&source.text, slot)) {
            let slots = ir.frames.values().flat_map(|frame| frame.slots.keys());
            let known = ir.rules.keys().chain(slots).map(|name| &**name);
            return Err(Failure::unknown(format_args!("there is no rule or slot `{slot}`"), slot, known));
        }
        Ok(Breakpoint::Slot(owner.map(|owner| self.evaluate(owner)).transpose()?, slot.into()))
    }
}
