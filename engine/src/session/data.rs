//! Reading and changing the blackboard from Rust.

use smallvec::SmallVec;
use stagecue_dsl::ir::{GLOBAL, Name, Signature};

use crate::board::{Column, Domain, FactId, Word, Words};
use crate::compile::Code;
use crate::error::{Fallible, Fault};
use crate::{Error, Session, Value};

/// A slot that has a value, and where the value comes from.
#[derive(Clone, Debug, PartialEq)]
pub struct SlotView {
    /// The slot.
    pub name: Name,
    /// What a read gives.
    pub value: Value,
    /// The frame whose value or formula it is, unless it is the owner's own.
    pub inherited_from: Option<Name>,
}

impl Session {
    /// What a read of a slot gives. A slot without a value is [`Value::Unknown`].
    ///
    /// Here and in [`set`](Self::set) and [`create`](Self::create), a slot that the program never mentions is an error.
    /// So is an owner that does not exist, and whose name is nearly one that the program gives an instance.
    pub fn get(&mut self, owner: &Value, slot: &str) -> Result<Value, Error> {
        self.check_slot(owner, slot)?;
        let value = self.enter(None, |this, code| {
            let (owner, column) = (this.board.heap.import(owner)?, this.column(slot)?);
            this.slot_value(code, owner, column).map(|value| this.board.heap.export(value))
        })?;
        match value {
            Value::Unknown if self.is_misspelt_owner(owner) => Err(self.no_owner(owner)),
            value => Ok(value),
        }
    }

    /// Writes a slot of an instance or a frame, as `becomes` does. A refusal by a constraint is [`Error::Failed`].
    pub fn set(&mut self, owner: &Value, slot: &str, value: impl Into<Value>) -> Result<(), Error> {
        self.check_slot(owner, slot)?;
        let is_done = self.enter(None, |this, code| {
            let (owner, column) = (this.board.heap.import(owner)?, this.column(slot)?);
            let value = this.board.heap.import(&value.into())?;
            this.write(code, owner, column, value)
        })?;
        is_done.then_some(()).ok_or(Error::Failed)
    }

    /// The value of a global.
    pub fn global(&mut self, name: &str) -> Result<Value, Error> {
        self.check_global(name)?;
        self.get(&GLOBAL.into(), name)
    }

    /// Writes a global.
    pub fn set_global(&mut self, name: &str, value: impl Into<Value>) -> Result<(), Error> {
        self.check_global(name)?;
        self.set(&GLOBAL.into(), name, value)
    }

    /// Makes an instance, with a name or without, and runs its launches.
    pub fn create(&mut self, frame: &str, name: Option<&str>, slots: &[(&str, Value)]) -> Result<Value, Error> {
        self.create_from(frame, name, slots)
    }

    pub(crate) fn create_from(
        &mut self,
        frame: &str,
        name: Option<&str>,
        slots: &[(impl AsRef<str>, Value)],
    ) -> Result<Value, Error> {
        self.enter(None, |this, code| {
            let frame = this.board.heap.name(frame).and_then(|name| this.frame_named(code, name))?;
            let name = name.map(|name| this.board.heap.name(name)).transpose()?;
            let columns = slots
                .iter()
                .map(|(slot, _)| this.new_column(code, frame, slot.as_ref()))
                .collect::<Fallible<Vec<_>>>()?;
            let values = this.import_all(slots.iter().map(|(_, value)| value))?;
            this.create_and_launch(code, frame, name, &columns, &values)
                .map(|instance| this.board.heap.export(instance))
        })
    }

    pub(super) fn create_and_launch(
        &mut self,
        code: &Code,
        frame: u32,
        name: Option<Word>,
        columns: &[Column],
        values: &[Word],
    ) -> Fallible<Word> {
        let instance = self.create_instance(code, frame, name, columns, values)?;
        if self.launch(code, frame, instance)? { Ok(instance) } else { Err(self.failure.take()) }
    }

    /// Destroys an instance.
    pub fn destroy(&mut self, instance: &Value) -> Result<(), Error> {
        self.enter(None, |this, code| {
            this.board.heap.import(instance).and_then(|instance| this.destroy_instance(code, instance))
        })
    }

    /// Remembers a fact.
    ///
    /// The program need not mention it, since a query may. But here and in [`forget`](Self::forget), a name that is
    /// nearly one of the program's, or one of them with another number of arguments, is an error unless
    /// [`Builder::supplies`](crate::Builder::supplies) has announced it.
    pub fn remember(&mut self, fact: &str, arguments: &[Value]) -> Result<(), Error> {
        self.enter(None, |this, code| {
            let (table, tuple) = (this.fact_table(fact, arguments.len())?, this.import_all(arguments)?);
            this.remember_known(code, table, &tuple)
        })
    }

    pub(super) fn remember_known(&mut self, code: &Code, table: u32, tuple: &[Word]) -> Fallible<()> {
        if tuple.contains(&Word::UNKNOWN) {
            return Err(Fault::new("a fact cannot hold an unknown value"));
        }
        self.remember_tuple(code, table, tuple)
    }

    /// Forgets a fact, if it is there.
    pub fn forget(&mut self, fact: &str, arguments: &[Value]) -> Result<(), Error> {
        self.enter(None, |this, code| {
            let (table, tuple) = (this.fact_table(fact, arguments.len())?, this.import_all(arguments)?);
            this.board
                .find_fact(table, this.board.tuple_key(table, &tuple), &tuple)
                .map_or(Ok(()), |fact| this.forget_fact(code, fact))
        })
    }

    /// The instances of a frame and of those below it, oldest first. There are none if it is no frame.
    pub fn instances(&self, frame: &str) -> Vec<Value> {
        let frame = self.program.code.program().frames.get_index_of(frame);
        let members = frame.map_or_else(Vec::new, |frame| self.board.oldest_first(Domain::Instances(frame as u32)));
        members.into_iter().map(|index| self.board.heap.export(Word::object(index))).collect()
    }

    /// Like [`instances`](Self::instances), but a name that is no frame's is an error.
    pub fn try_instances(&self, frame: &str) -> Result<Vec<Value>, Error> {
        self.check_frame(frame).map(|()| self.instances(frame)).map_err(|fault| self.refusal(fault))
    }

    /// The frame that a live instance was made from.
    pub fn frame_of(&self, instance: &Value) -> Option<Name> {
        let frame = self.board.objects.get(self.board.heap.find_object(instance)?).instance_of()?;
        Some(self.board.heap.spelling(self.board.objects.schema.frames[frame as usize].name))
    }

    /// The slots of an instance or a frame that have a value.
    pub fn slots(&mut self, owner: &Value) -> Result<Vec<SlotView>, Error> {
        self.enter(None, |this, code| {
            let Some(index) = this.board.heap.import(owner)?.as_object() else { return Ok(Vec::new()) };
            let frame = this.board.objects.get(index).layout();
            // Listed first, since a formula needs the whole session.
            let slots: SmallVec<[_; 16]> = this.board.objects.slots(index).collect();
            let mut views = Vec::with_capacity(slots.len());
            for (slot, stored) in slots {
                let value = match stored.value.as_formula() {
                    Some(_) => this.slot_value(code, Word::object(index), Column::anywhere(slot))?,
                    None => stored.value,
                };
                if value.is_known() {
                    let heap = &this.board.heap;
                    let giver = frame.filter(|_| !stored.is_own).and_then(|frame| this.giver(frame, slot));
                    let inherited_from = giver.map(|name| heap.spelling(name));
                    views.push(SlotView { name: heap.spelling(slot), value: heap.export(value), inherited_from });
                }
            }
            Ok(views)
        })
    }

    /// Whether the value in a slot is the owner's own, and not inherited.
    pub(crate) fn has_own(&self, owner: &Value, slot: &str) -> bool {
        let place = self.board.heap.find_object(owner).zip(self.board.heap.find_name(slot));
        place.is_some_and(|(owner, slot)| self.board.objects.find(owner, slot.object_index()).is_own)
    }

    /// The name of the frame that has, as its own, the value which this frame has in a slot.
    fn giver(&self, mut frame: u32, slot: u32) -> Option<u32> {
        let (objects, frames) = (&self.board.objects, &self.board.objects.schema.frames);
        for _ in frames {
            let layout = &frames[frame as usize];
            if objects.find(layout.name, slot).is_own {
                return Some(layout.name);
            }
            frame = *layout
                .sources(slot)
                .iter()
                .find(|&&source| objects.find(frames[source as usize].name, slot).value.is_known())?;
        }
        None
    }

    /// The names and arities of the facts that the program, or the host, has mentioned.
    pub fn predicates(&self) -> Vec<Signature> {
        self.board.predicates.iter().cloned().collect()
    }

    /// The arguments of each fact with this name and arity, oldest first.
    pub fn facts(&self, name: &str, arity: usize) -> Vec<Vec<Value>> {
        let Some(table) = self.board.predicates.get_index_of(&(name.into(), arity)).map(|table| table as u32) else {
            return Vec::new();
        };
        let rows = self.board.oldest_first(Domain::Facts(table)).into_iter();
        rows.map(|row| self.board.heap.export_all(self.board.tuple(FactId { table, row }))).collect()
    }

    /// Like [`facts`](Self::facts), but the name is checked as by [`remember`](Self::remember).
    pub fn try_facts(&self, name: &str, arity: usize) -> Result<Vec<Vec<Value>>, Error> {
        self.check_fact(name, arity, []).map(|()| self.facts(name, arity)).map_err(|fault| self.refusal(fault))
    }

    pub(crate) fn column(&mut self, slot: &str) -> Fallible<Column> {
        Ok(Column::anywhere(self.board.heap.name(slot)?.object_index()))
    }

    pub(crate) fn import_all<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) -> Fallible<Words> {
        values.into_iter().map(|value| self.board.heap.import(value)).collect()
    }
}
