//! Catches the host's misspelt names, which no load-time check can see.

use stagecue_dsl::ir::{GLOBAL, Name};

use crate::board::Column;
use crate::compile::Code;
use crate::error::{Fallible, Fault, no_frame, undefined};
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
        Err(self.refusal(no_slot(code, frame, slot)))
    }

    pub(super) fn check_global(&self, name: &str) -> Result<(), Error> {
        let globals = &self.program.code.program().frames[GLOBAL].slots;
        let unknown = || self.refusal(undefined("global", name, globals.keys().map(|name| &**name)));
        globals.contains_key(name).then_some(()).ok_or_else(unknown)
    }

    pub(super) fn check_frame(&self, name: &str) -> Fallible<()> {
        let program = self.program.code.program();
        (name != GLOBAL && program.frames.contains_key(name)).then_some(()).ok_or_else(|| no_frame(program, name))
    }

    /// The table of a fact that the host names.
    pub(super) fn fact_table(&mut self, name: &str, arity: usize) -> Fallible<u32> {
        if let Some(table) = self.board.predicates.get_index_of(&(name.into(), arity)) {
            return Ok(table as u32);
        }
        self.check_fact(name, arity, [])?;
        Ok(self.board.table(name, arity))
    }

    /// Only a near miss of the program's facts, or of these frames, is taken for a mistake.
    pub(super) fn check_fact<'a>(
        &'a self,
        name: &str,
        arity: usize,
        frames: impl IntoIterator<Item = &'a Name>,
    ) -> Fallible<()> {
        let (symbols, wanted) = (&self.program.code.symbols, (name.into(), arity));
        if self.board.predicates.contains(&wanted) || self.program.supplied.contains(&wanted) {
            return Ok(());
        }
        let facts = || symbols.predicates.iter().chain(&*self.program.supplied);
        if let Some((_, takes)) = facts().find(|(known, _)| &**known == name) {
            let noun = if *takes == 1 { "argument" } else { "arguments" };
            return Err(Fault::new(format!("the fact `{name}` takes {takes} {noun}, not {arity}")));
        }
        // A name that the program spells as a value may be reached through `call`.
        let known = facts().map(|(known, _)| known).chain(frames).map(|known| &**known);
        match stagecue_dsl::closest(name, known).filter(|_| symbols.name(name).is_none()) {
            Some(closest) => Err(Fault::new(format!(
                "the program never mentions `{name}`; did you mean `{closest}`? If not, announce it with `Builder::supplies`"
            ))),
            None => Ok(()),
        }
    }

    pub(super) fn refusal(&self, fault: Fault) -> Error {
        fault.into_error(self.program.checked(), None)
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
            Value::Name(_) | Value::Instance { .. } => Err(self.no_owner(owner)),
            _ => Err(Error::Invalid("only an instance or a frame has slots".into())),
        }
    }

    /// A name that the program spells, or that an instance has had, is no slip.
    pub(super) fn is_misspelt_owner(&self, owner: &Value) -> bool {
        let Value::Name(name) = owner else { return false };
        let object = self.board.heap.find_object(owner).map(|index| self.board.objects.get(index));
        self.program.code.symbols.name(name).is_none()
            && object.is_none_or(|object| object.layout().is_none())
            && stagecue_dsl::closest(name, self.named_instances()).is_some()
    }

    pub(super) fn no_owner(&self, owner: &Value) -> Error {
        self.refusal(undefined("instance", &owner.to_string(), self.named_instances()))
    }

    /// The live instances whose names the program spells.
    fn named_instances(&self) -> impl Iterator<Item = &str> {
        let names = self.program.code.symbols.names.iter().zip(0..);
        names.filter(|&(_, index)| self.board.objects.get(index).instance_of().is_some()).map(|(name, _)| &**name)
    }

    /// Whether an instance of this frame could be made under this name.
    pub(crate) fn check_creation(&self, frame: &str, name: Option<&str>) -> Result<(), Error> {
        self.check_frame(frame).map_err(|fault| self.refusal(fault))?;
        match name.filter(|&name| self.is_owner(&name.into())) {
            Some(name) => Err(Error::Invalid(format!("cannot call a new instance `{name}`: the name is taken"))),
            None => Ok(()),
        }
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
