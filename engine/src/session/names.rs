//! Catches the host's misspelt names, which no load-time check can see.

use stagecue_dsl::ir::Name;

use crate::board::Column;
use crate::compile::Code;
use crate::error::{Fallible, Fault, undefined};
use crate::program::HostCode;
use crate::{Error, Session, Value};

impl Session {
    /// A slot is real if the program spells it, or the owner has gained it since.
    pub(crate) fn check_slot(&self, owner: &Value, slot: &str) -> Result<(), Error> {
        let code = &*self.program.code;
        if code.symbols.name(slot).is_some() {
            return Ok(());
        }
        let owner = self.board.heap.find_object(owner);
        let name = self.board.heap.find_name(slot).map(|name| name.object_index());
        if owner.zip(name).is_some_and(|(owner, name)| self.board.objects.slots(owner).any(|(it, _)| it == name)) {
            return Ok(());
        }
        let frame = owner.and_then(|owner| self.board.objects.get(owner).layout());
        Err(no_slot(code, frame, slot).into_error(&code.symbols.checked, None))
    }

    /// Whether `call(…)` would find an action, a relation, a host procedure or a fact of this name and arity.
    pub fn can_call(&self, name: &Name, arity: usize) -> bool {
        let (code, wanted) = (&*self.program.code, (name.clone(), arity));
        code.program().relations.contains_key(&wanted)
            || matches!(code.hosts.get(&wanted), Some(HostCode::Procedure(_)))
            || self.board.predicates.contains(&wanted)
    }

    /// A slot of an instance that is about to be made.
    pub(super) fn new_column(&self, code: &Code, frame: u32, slot: &str) -> Fallible<Column> {
        let slot = code.symbols.name(slot).ok_or_else(|| no_slot(code, Some(frame), slot))?.object_index();
        Ok(Column::new(slot, code.symbols.schema.frames[frame as usize].offset(slot)))
    }

    /// Whether this has slots: a live instance, or a frame.
    pub(crate) fn is_owner(&self, owner: &Value) -> bool {
        let object = self.board.heap.find_object(owner).map(|index| self.board.objects.get(index));
        object.is_some_and(|object| object.instance_of().or(object.as_frame()).is_some())
    }

    pub(crate) fn check_owner(&self, owner: &Value) -> Result<(), Error> {
        match owner {
            _ if self.is_owner(owner) => Ok(()),
            Value::Name(_) | Value::Instance { .. } => Err(Error::Invalid(format!("there is no instance `{owner}`"))),
            _ => Err(Error::Invalid("only an instance or a frame has slots".into())),
        }
    }

    /// Whether an instance of this frame could be made under this name.
    pub(crate) fn check_creation(&mut self, frame: &str, name: Option<&str>) -> Result<(), Error> {
        self.enter(None, |this, code| {
            this.board.heap.name(frame).and_then(|frame| this.frame_named(code, frame))?;
            match name.filter(|&name| this.is_owner(&name.into())) {
                Some(name) => Err(Fault::new(format!("cannot call a new instance `{name}`: the name is taken"))),
                None => Ok(()),
            }
        })
    }
}

#[cold]
fn no_slot(code: &Code, frame: Option<u32>, slot: &str) -> Fault {
    let (symbols, frames) = (&code.symbols, &code.symbols.schema.frames);
    let spelling = |name: u32| symbols.names.get_index(name as usize).map_or("", |name| &**name);
    let Some(layout) = frame.map(|frame| &frames[frame as usize]) else {
        return undefined("slot", slot, frames.iter().flat_map(|layout| &layout.slots).map(|&slot| spelling(slot)));
    };
    let hint = match stagecue_dsl::closest(slot, layout.slots.iter().map(|&slot| spelling(slot))) {
        Some(closest) => format!("did you mean `{closest}`?"),
        None => format!("declare it with `slots {slot}`, or with `Builder::supplies`"),
    };
    Fault::new(format!("no slot `{slot}` in frame `{}`; {hint}", spelling(layout.name)))
}
