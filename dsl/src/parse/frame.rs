//! The `frame` and `instance` sentences.

use super::{Definition, Parsed, Parser, Role};
use crate::fault::Fault;
use crate::ir::{Expr, Formula, Frame, Goal, GoalKind};
use crate::scan::Kind;

impl Parser<'_> {
    pub(super) fn frame(&mut self, is_extension: bool) -> Parsed<Definition> {
        let named = self.name(Role::Frame, "a name for the frame")?;
        let mut frame = Frame::default();
        if self.eat("is") {
            if !self.eat("an") {
                self.expect("a")?;
            }
            self.eat_all(&["kind", "of"]);
            while frame.parents.is_empty() || self.eat(",") || !self.sees_frame_section(1) && self.eat("and") {
                frame.parents.push(self.name(Role::Frame, "a frame")?.name);
            }
        }
        let mut in_defaults = false;
        loop {
            let is_joined = self.eat_any(&[";", "and", ","]);
            if self.sees_frame_section(0) {
                in_defaults = self.word(0) == "default";
                self.frame_section(&mut frame)?;
            } else if is_joined && in_defaults && self.word(1) == "is" {
                self.default(&mut frame)?;
            } else if is_joined && self.kind(0) != Kind::Stop {
                let fault = self.expected("`slots`, `default`, `inherit` or `do not inherit`");
                return Err(fault.suggest(self.word(0), ["slots", "default", "inherit"]));
            } else {
                break;
            }
        }
        frame.span = self.since(0);
        Ok(if is_extension { Definition::FrameExtension(named, frame) } else { Definition::Frame(named, frame) })
    }

    fn sees_frame_section(&self, ahead: usize) -> bool {
        match self.word(ahead) {
            "default" | "slots" | "slot" | "inherit" => {
                self.is_name(ahead + 1) || self.kind(ahead + 1) == Kind::Variable
            }
            word => word == "do" && self.word(ahead + 1) == "not",
        }
    }

    fn frame_section(&mut self, frame: &mut Frame) -> Parsed<()> {
        if self.eat("default") {
            return self.default(frame);
        }
        if self.eat_any(&["slots", "slot"]) {
            loop {
                frame.slots.entry(self.name(Role::NewSlot, "the name of a slot")?.name).or_default();
                if self.sees_frame_section(1) || !self.eat_any(&[",", "and"]) {
                    return Ok(());
                }
            }
        }
        let is_refusal = self.eat_all(&["do", "not"]);
        self.expect("inherit")?;
        self.skip_the();
        let slot = self.name(Role::Slot, "the name of a slot")?.name;
        let source = if is_refusal {
            None
        } else {
            self.expect("from")?;
            Some(self.name(Role::Frame, "a frame")?.name)
        };
        frame.inherits.insert(slot, source);
        Ok(())
    }

    fn default(&mut self, frame: &mut Frame) -> Parsed<()> {
        let start = self.at;
        let slot = self.slot_with_is(Role::NewSlot)?;
        self.variable("its");
        self.reads_its = Some(false);
        let value = self.value()?;
        let reads_its = self.reads_its.take() == Some(true);
        let formula = Formula { variables: self.take_variables(), value, reads_its, span: self.since(start) };
        match frame.slots.insert(slot.name.clone(), (formula.value != Expr::Unknown).then_some(formula)) {
            Some(Some(first)) => Err(Fault::new(slot.span, format!("the slot `{}` has two defaults", slot.name))
                .also(first.span, "the first is here")),
            _ => Ok(()),
        }
    }

    pub(super) fn instance(&mut self) -> Parsed<Definition> {
        let named = self.name(Role::Value, "a name for the instance")?;
        self.expect("is")?;
        if !self.eat("an") {
            self.expect("a")?;
        }
        let _ = self.eat_all(&["instance", "of"]) || self.eat_all(&["kind", "of"]);
        let frame = Expr::Name(self.name(Role::Frame, "a frame")?.name);
        let mut slots = Vec::new();
        while self.eat_any(&[";", "and", ","]) && self.kind(0) != Kind::Stop
            || slots.is_empty() && (self.word(0) == "whose" || self.word(1) == "is")
        {
            if self.word(1) != "is" {
                self.eat("whose");
            }
            slots.push(self.slot_value()?);
        }
        self.refuse_variables(0, "an instance")?;
        let called = Some(Expr::Name(named.name.clone()).into());
        let kind = GoalKind::Create { into: Expr::Wildcard, frame, called, slots: slots.into() };
        Ok(Definition::Instance(named, Goal { kind, span: self.since(0) }))
    }
}
