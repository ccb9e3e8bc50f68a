//! Changes to the blackboard. Each is stamped, told to the network and the listeners, and settled before the next.

use crate::board::{Column, Domain, FactId, GONE, Slot, Word};
use crate::compile::Code;
use crate::error::{Fallible, Fault, undefined};
use crate::{Event, Session};

impl Session {
    /// Writes a slot, or with an unknown value clears it. Returns false if a constraint or a demon failed.
    pub(crate) fn write(&mut self, code: &Code, owner: Word, column: Column, value: Word) -> Fallible<bool> {
        Ok(self.write_plainly(code, owner, column, |_| value.is_known().then_some(value))?
            || self.write_with_care(code, owner, column, value)?)
    }

    /// Replaces a slot's value if that takes no more than a store, and says whether it did.
    #[inline(always)]
    pub(super) fn write_plainly(
        &mut self,
        code: &Code,
        owner: Word,
        column: Column,
        new: impl FnOnce(Word) -> Option<Word>,
    ) -> Fallible<bool> {
        let bit = column.bit();
        if bit & code.elaborate != 0 || self.is_heard() || self.journal.is_on() {
            return Ok(false);
        }
        let board = &mut self.board;
        let stamping = (&board.heap, &mut board.clock);
        let Some(changes) = board.objects.rewrite((owner, column), self.global_object, stamping, new) else {
            return Ok(false);
        };
        if changes {
            self.slot_changed(code, owner.object_index(), column);
            self.settle_slots(code, bit)?;
        }
        Ok(true)
    }

    #[inline(never)]
    fn write_with_care(&mut self, code: &Code, owner: Word, column: Column, value: Word) -> Fallible<bool> {
        let (index, frame) = self.writable(owner, column.slot)?;
        let is_instance = self.board.objects.get(index).instance_of().is_some();
        let stored = if value.is_known() { value } else { self.inherited(code, index, frame, column.slot) };
        let mut from = self.effective(code, owner, self.board.objects.read(owner, column));
        let to = self.effective(code, owner, stored);
        let triggers = code.triggers.get(&column.slot).filter(|_| !self.board.heap.equal(from, to));
        // What is held only here must outlive any collection that a trigger starts.
        self.in_frame(0, |this| {
            [owner, stored, from, to].into_iter().for_each(|word| this.hold(word));
            for &constraint in triggers.iter().flat_map(|triggers| &triggers.constraints) {
                if !this.react(code, constraint, &[owner, from, to])? {
                    let (place, value) = (this.place_name(owner, column.slot), this.board.heap.excerpt(to));
                    this.failure.explain(Fault::new(format!(
                        "the {} does not let `{place}` become `{value}`",
                        code.reactions[constraint].title
                    )));
                    return Ok(false);
                }
                this.writable(owner, column.slot)?;
                from = this.effective(code, owner, this.board.objects.read(owner, column));
                this.set_reg(2, from);
            }
            let changes = !this.board.heap.equal(from, to);
            if changes {
                this.report(|this| {
                    let [owner, from, to] = [owner, from, to].map(|word| this.board.heap.export(word));
                    Event::Write { owner, slot: this.board.heap.spelling(column.slot), from, to }
                });
            }
            this.store(code, index, column, stored, value.is_known());
            if !is_instance {
                this.hand_down(code, frame, column.slot);
            }
            this.settle_slots(code, column.bit())?;
            for &demon in triggers.iter().filter(|_| changes).flat_map(|triggers| &triggers.demons) {
                if !this.react(code, demon, &[owner, from, to])? {
                    return Ok(false);
                }
            }
            Ok(true)
        })
    }

    /// An instance or a frame, and the frame that lays it out.
    fn writable(&self, owner: Word, slot: u32) -> Fallible<(u32, u32)> {
        let object = owner.as_object().map(|index| (index, self.board.objects.get(index)));
        let why = match object.map(|(index, object)| (index, object.born, object.layout())) {
            Some((_, GONE, _)) => "it has been destroyed".into(),
            Some((index, _, Some(frame))) => return Ok((index, frame)),
            _ => format!("{} is neither an instance nor a frame", self.board.heap.describe(owner)),
        };
        Err(Fault::new(format!("cannot write `{}`: {why}", self.place_name(owner, slot))))
    }

    /// What a read would give if this were stored. A formula that cannot be worked out counts as unknown.
    fn effective(&mut self, code: &Code, owner: Word, stored: Word) -> Word {
        stored.as_formula().map_or(stored, |formula| self.call_formula(code, formula, owner).unwrap_or(Word::UNKNOWN))
    }

    /// Puts a word in a slot, and tells the network if that changes it.
    pub(crate) fn store(&mut self, code: &Code, index: u32, column: Column, stored: Word, own: bool) {
        self.journal.note_object(index);
        let board = &mut self.board;
        if board.objects.put_slot(index, column, Slot { value: stored, is_own: own }, &board.heap, &mut board.clock) {
            self.slot_changed(code, index, column);
        }
    }

    /// What an instance of a frame, or the frame itself, has in a slot if it has no value of its own.
    pub(crate) fn inherited(&self, code: &Code, index: u32, frame: u32, slot: u32) -> Word {
        match code.symbols.schema.frames[frame as usize].name {
            name if name == index => self.inherited_by_frame(code, frame, slot),
            name => self.board.objects.find(name, slot).value,
        }
    }

    fn inherited_by_frame(&self, code: &Code, frame: u32, slot: u32) -> Word {
        let frames = &code.symbols.schema.frames;
        let sources = frames[frame as usize].sources(slot);
        let mut values =
            sources.iter().map(|&source| self.board.objects.find(frames[source as usize].name, slot).value);
        values.find(|value| value.is_known()).unwrap_or(Word::UNKNOWN)
    }

    /// Copies a frame's slot to every frame and instance that inherits it.
    pub(crate) fn hand_down(&mut self, code: &Code, from: u32, slot: u32) {
        let (frames, column) = (&code.symbols.schema.frames, Column::anywhere(slot));
        let mut changed = vec![from];
        let mut next = 0;
        while let Some(&frame) = changed.get(next) {
            next += 1;
            for &heir in &frames[frame as usize].heirs {
                let (name, value) = (frames[heir as usize].name, self.inherited_by_frame(code, heir, slot));
                let old = self.board.objects.find(name, slot);
                if !old.is_own && !self.board.heap.equal(old.value, value) {
                    self.store(code, name, column, value, false);
                    changed.push(heir);
                }
            }
        }
        changed.sort_unstable();
        let mut covered: Vec<u32> = Vec::new();
        for frame in changed {
            if self.board.population(frame) == 0 || covered.iter().any(|&above| frames[frame as usize].is_a(above)) {
                continue;
            }
            covered.push(frame);
            for index in self.instances_of(code, frame) {
                let own_frame =
                    self.board.objects.get(index).layout().map_or(index, |frame| frames[frame as usize].name);
                let (old, new) = (self.board.objects.find(index, slot), self.board.objects.find(own_frame, slot));
                if !old.is_own && !self.board.heap.equal(old.value, new.value) {
                    self.store(code, index, column, new.value, false);
                }
            }
        }
    }

    fn instances_of(&mut self, code: &Code, frame: u32) -> Vec<u32> {
        self.flush(code);
        let index = self.whole_index(code, Domain::Instances(frame));
        let index = &self.board.indexes[index];
        index.members(index.find(0)).collect()
    }

    #[inline]
    pub(crate) fn frame_named(&self, code: &Code, name: Word) -> Fallible<u32> {
        let frame = name.as_object().and_then(|index| self.board.objects.get(index).as_frame());
        let frames = code.program().frames.keys().map(|name| &**name).filter(|name| *name != stagecue_dsl::ir::GLOBAL);
        frame
            .filter(|&frame| frame != code.symbols.schema.global)
            .ok_or_else(|| undefined("frame", &self.board.heap.excerpt(name), frames))
    }

    /// Makes an instance, as one change. Its launches are for the caller to run.
    #[inline]
    pub(crate) fn create_instance(
        &mut self,
        code: &Code,
        frame: u32,
        name: Option<Word>,
        columns: &[Column],
        values: &[Word],
    ) -> Fallible<Word> {
        let frame_name = code.symbols.schema.frames[frame as usize].name;
        let index = match name {
            Some(name) => self.claim_name(name, frame)?,
            None => {
                self.board.serials[frame as usize] += 1;
                self.board.heap.serial(frame_name, self.board.serials[frame as usize])
            }
        };
        let now = self.board.tick();
        self.board.create(index, frame, now);
        let own = || columns.iter().zip(values).filter(|(_, value)| value.is_known());
        own().for_each(|(&column, &value)| self.board.objects.initialise(index, column, value, now));
        self.report(|this| {
            let heap = &this.board.heap;
            let slots = own().map(|(column, &value)| (heap.spelling(column.slot), heap.export(value))).collect();
            Event::Create { instance: heap.export(Word::object(index)), frame: heap.spelling(frame_name), slots }
        });
        self.object_changed(code, index, name.is_some());
        self.settle_slots(code, !0)?;
        Ok(Word::object(index))
    }

    fn claim_name(&mut self, name: Word, frame: u32) -> Fallible<u32> {
        let heap = &self.board.heap;
        let index = name.as_object().filter(|_| heap.text(name).is_some());
        let index = index
            .ok_or_else(|| Fault::new(format!("an instance is called by a name, not by {}", heap.describe(name))))?;
        let object = self.board.objects.get(index);
        let why = match (object.born, object.layout()) {
            (_, None) => return Ok(index),
            // A running directive may still read it by the offsets of its old frame.
            (GONE, Some(old))
                if (old == frame || !self.stack[..self.top].contains(&name)) && self.board.vacated.remove(&index) =>
            {
                self.board.objects.release(index);
                return Ok(index);
            }
            (GONE, _) => "a destroyed instance had that name, and a name is never used again",
            (0, _) => "a frame has that name",
            _ => "another instance has that name",
        };
        Err(Fault::new(format!("cannot call a new instance `{}`: {why}", heap.excerpt(name))))
    }

    /// Returns false if a launch failed.
    #[inline]
    pub(crate) fn launch(&mut self, code: &Code, frame: u32, instance: Word) -> Fallible<bool> {
        for &launch in &code.launches[frame as usize] {
            if self.board.objects.is_a(instance.object_index(), frame) && !self.react(code, launch, &[instance])? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Destroying an instance again changes nothing.
    pub(crate) fn destroy_instance(&mut self, code: &Code, instance: Word) -> Fallible<()> {
        match instance.as_object().map(|index| (index, self.board.objects.get(index).born)) {
            Some((_, GONE)) => Ok(()),
            Some((index, 1..)) => {
                self.report(|this| Event::Destroy { instance: this.board.heap.export(instance) });
                self.remove_instance(code, index);
                self.settle_slots(code, !0)
            }
            // The host's handle to an instance that is long gone.
            Some((index, _)) if self.board.heap.text_of(index).is_none() => Ok(()),
            _ => {
                Err(Fault::new(format!("cannot destroy {}, which is no instance", self.board.heap.describe(instance))))
            }
        }
    }

    pub(crate) fn remove_instance(&mut self, code: &Code, index: u32) {
        self.board.tick();
        self.object_changed(code, index, true);
        self.board.destroy(index);
    }

    #[inline(always)]
    pub(crate) fn remember_tuple(&mut self, code: &Code, table: u32, tuple: &[Word]) -> Fallible<()> {
        let key = self.board.tuple_key(table, tuple);
        if let Some(fact) = self.board.find_fact(table, key, tuple) {
            self.make_unconditional(fact);
            return Ok(());
        }
        let born = self.board.tick();
        let fact = self.insert_fact(code, table, key, tuple, born);
        self.report(|this| Event::Remember { fact: this.board.export_fact(fact), concluded: false });
        self.settle_facts(code, table)
    }

    #[inline(always)]
    pub(crate) fn insert_fact(&mut self, code: &Code, table: u32, key: u64, tuple: &[Word], born: u64) -> FactId {
        let fact = FactId { table, row: self.board.facts[table as usize].insert(key, tuple, born) };
        self.journal.note_fact(&self.board, fact);
        self.fact_changed(code, fact, key);
        fact
    }

    pub(crate) fn forget_fact(&mut self, code: &Code, fact: FactId) -> Fallible<()> {
        self.report(|this| Event::Forget { fact: this.board.export_fact(fact), unsupported: false });
        self.remove_fact(code, fact);
        self.settle_facts(code, fact.table)
    }

    pub(crate) fn remove_fact(&mut self, code: &Code, fact: FactId) {
        self.journal.note_fact(&self.board, fact);
        self.make_unconditional(fact);
        let key = self.board.tuple_key(fact.table, self.board.tuple(fact));
        let now = self.board.tick();
        self.board.facts[fact.table as usize].remove(key, fact.row, now);
        self.fact_changed(code, fact, key);
    }

    #[inline(always)]
    fn settle_slots(&mut self, code: &Code, changed: u64) -> Fallible<()> {
        if self.network.watchers.slots & changed == 0 { Ok(()) } else { self.settle(code) }
    }

    #[inline]
    pub(crate) fn settle_facts(&mut self, code: &Code, table: u32) -> Fallible<()> {
        if self.network.watchers.tables >> (table % 64) & 1 == 0 { Ok(()) } else { self.settle(code) }
    }
}
