//! Slots are written. Like every change, a write is stamped, told to the network and the listeners, and settled before the next.

use super::failure::Ending;
use crate::board::{Column, Domain, GONE, Slot, Word};
use crate::compile::Code;
use crate::error::{Fallible, Fault};
use crate::{Event, Session};

impl Session {
    /// Writes a slot, or with an unknown value clears it. Returns false if a constraint or a demon failed.
    pub(crate) fn write(&mut self, code: &Code, owner: Word, column: Column, value: Word) -> Fallible<bool> {
        match self.plain_place(owner, &column).filter(|_| value.is_known()) {
            Some((place, old)) => {
                let changes = !self.board.heap.equal(old, value);
                self.write_plainly(code, (owner, &column), place, changes.then_some(value)).map(|_| true)
            }
            None => self.write_with_care(code, owner, column, value),
        }
    }

    /// The place and the value of a slot, if writing it takes no more than a store.
    #[inline(always)]
    pub(super) fn plain_place(&self, owner: Word, column: &Column) -> Option<(usize, Word)> {
        if column.bit() & self.elaborate != 0 {
            return None;
        }
        self.board.objects.writable(owner, column, self.global_object)
    }

    /// Gives such a place another value; or without one, makes the value that it has the owner's own.
    #[inline(always)]
    pub(super) fn write_plainly(
        &mut self,
        code: &Code,
        (owner, column): (Word, &Column),
        place: usize,
        value: Option<Word>,
    ) -> Fallible<Ending> {
        let (object, Some(value)) = (owner.object_index(), value) else {
            self.board.objects.appropriate(place);
            return Ok(Ending::Success);
        };
        let now = self.board.tick();
        self.board.objects.change(object, place, value, now);
        if self.notes_quietly(object, column.bit()) { Ok(Ending::Success) } else { self.publish(code, object, column) }
    }

    #[inline(never)]
    fn publish(&mut self, code: &Code, object: u32, column: &Column) -> Fallible<Ending> {
        self.slot_changed(code, object, column);
        self.settle_slots(code, column.bit()).map(|()| Ending::Success)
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
            board.eroded_at = board.clock;
            self.slot_changed(code, index, &column);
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

    #[inline(always)]
    pub(super) fn settle_slots(&mut self, code: &Code, changed: u64) -> Fallible<()> {
        if self.network.watchers.slots & changed == 0 { Ok(()) } else { self.settle(code) }
    }
}
