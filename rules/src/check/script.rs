//! Mistakes in script entries.

use stagecue_bas::Limb;
use stagecue_dsl::ir::Expr;

use super::{Checker, Verdict, items_in, limb, no_such};
use crate::scene::{name_in, term_in};

impl Checker<'_> {
    pub(super) fn condition(&self, condition: &Expr) -> Verdict {
        match term_in(condition) {
            Some(("followup", [Expr::Int(number)])) if !self.is_open && !self.entry_numbers.contains(number) => {
                Err(format!("there is no script entry {number} to follow"))
            }
            Some(("time", [Expr::Name(_)])) => Err("a time is a number of frames".into()),
            Some(("event", [Expr::Term(name, parts)])) if &**name == "clause" && parts.len() == 2 => {
                self.thing(&parts[0], "thing")
            }
            Some(("time" | "event" | "followup", [_])) => Ok(()),
            _ if is_written_out(condition) => {
                Err("an entry's condition is time(Frame), event(Clause) or followup(Number)".into())
            }
            _ => Ok(()),
        }
    }

    pub(super) fn script_command(&self, command: &Expr) -> Verdict {
        match term_in(command) {
            Some(("create", [Expr::Name(name), _, _])) if self.scene.0.frames.contains_key(name) => {
                Err(format!("`{name}` is the name of a frame, so an instance cannot have it"))
            }
            Some(("create", [_, frame, attributes])) => self.creation(frame, attributes),
            Some(("action", [agent, kind, arguments])) => {
                self.thing(agent, "agent")?;
                self.kind(kind)?;
                self.arguments(kind, items_in(arguments))
            }
            Some(("stop", [agent])) => self.thing(agent, "agent"),
            Some(("attr", [_, _, _]) | ("include" | "exclude", [_, _] | [_, _, _]) | ("exec", [_])) => {
                self.update(command)
            }
            _ if is_written_out(command) => Err("an entry's command is create(Name, Frame, Attributes), \
                action(Agent, Instruction, Arguments), stop(Agent), or an update such as attr(Thing, Slot, Value)"
                .into()),
            _ => Ok(()),
        }
    }

    fn creation(&self, frame: &Expr, attributes: &Expr) -> Verdict {
        let (Some(frame), frames) = (name_in(frame), &self.scene.0.frames) else { return Ok(()) };
        if !frames.contains_key(frame) {
            return Err(no_such("frame", frame, frames.keys().map(|name| &**name)));
        }
        items_in(attributes).iter().try_for_each(|attribute| match term_in(attribute) {
            Some(("attr", [slot, value])) => {
                self.slot_name(slot)?;
                name_in(slot).map_or(Ok(()), |slot| self.slot(frame, slot, value))
            }
            _ if is_written_out(attribute) => Err("an attribute is written attr(Slot, Value)".into()),
            _ => Ok(()),
        })
    }

    /// The libraries' own instructions say by their parameters' names which arguments are things.
    fn arguments(&self, kind: &Expr, arguments: &[Expr]) -> Verdict {
        let frame = name_in(kind).and_then(|name| self.resolve(name)).and_then(|name| self.scene.0.frames.get(name));
        let template =
            frame.filter(|frame| !self.scene.owns(frame.span)).and_then(|frame| frame.slots.get("template")?.as_ref());
        let slots = template.into_iter().flat_map(|template| items_in(&template.value)).filter_map(name_in);
        slots.zip(arguments).try_for_each(|(slot, argument)| match slot {
            "arm" => limb(argument),
            "target" | "seat" | "drink" | "place" | "object" | "guest" | "receiver"
                if name_in(argument).and_then(Limb::named).is_none() =>
            {
                self.thing(argument, "thing")
            }
            _ => Ok(()),
        })
    }
}

fn is_written_out(expr: &Expr) -> bool {
    matches!(expr, Expr::Name(_) | Expr::Term(..) | Expr::Int(_) | Expr::Float(_) | Expr::List(_))
}
