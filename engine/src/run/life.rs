//! Instances are made and destroyed.

use crate::board::{Column, GONE, Word};
use crate::compile::Code;
use crate::compile::form::Creation;
use crate::error::{Fallible, Fault, no_frame};
use crate::{Event, Session};

impl Session {
    #[inline(always)]
    pub(super) fn run_creation(&mut self, code: &Code, creation: &Creation) -> Fallible<bool> {
        let frame = match &creation.frame {
            Ok(frame) => *frame,
            Err(name) => self.eval(code, name).and_then(|name| self.frame_named(code, name))?,
        };
        let name = creation.called.as_ref().map(|name| self.eval(code, name)).transpose()?;
        let instance = self.with_values(
            code,
            &creation.values,
            #[inline(never)]
            |this, values| this.create_instance(code, frame, name, &creation.columns, values),
        )?;
        if creation.into != u32::MAX {
            self.set_reg(creation.into, instance);
        }
        self.launch(code, frame, instance)
    }

    #[inline]
    pub(crate) fn frame_named(&self, code: &Code, name: Word) -> Fallible<u32> {
        let frame = name.as_object().and_then(|index| self.board.objects.get(index).as_frame());
        frame
            .filter(|&frame| frame != code.symbols.schema.global)
            .ok_or_else(|| no_frame(code.program(), &self.board.heap.excerpt(name)))
    }

    /// Makes an instance, as one change. Its launches are for the caller to run.
    #[inline(always)]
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
                let serial = &mut self.board.serials[frame as usize];
                *serial += 1;
                self.board.heap.serial(frame_name, *serial)
            }
        };
        let now = self.board.tick();
        self.board.create(index, frame, now, columns, values);
        self.report(move |this| {
            let heap = &this.board.heap;
            let own = columns.iter().zip(values).filter(|(_, value)| value.is_known());
            let slots = own.map(|(column, &value)| (heap.spelling(column.slot), heap.export(value))).collect();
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
    #[inline(always)]
    pub(crate) fn launch(&mut self, code: &Code, frame: u32, instance: Word) -> Fallible<bool> {
        if code.launches[frame as usize].is_empty() { Ok(true) } else { self.run_launches(code, frame, instance) }
    }

    #[inline(never)]
    fn run_launches(&mut self, code: &Code, frame: u32, instance: Word) -> Fallible<bool> {
        self.in_frame(0, |this| {
            this.hold(instance);
            for &launch in &code.launches[frame as usize] {
                if this.board.objects.is_a(instance.object_index(), frame) && !this.react(code, launch, &[instance])? {
                    return Ok(false);
                }
            }
            Ok(true)
        })
    }

    /// Destroying an instance again changes nothing.
    #[inline]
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

    #[inline(always)]
    pub(crate) fn remove_instance(&mut self, code: &Code, index: u32) {
        self.board.tick();
        self.object_changed(code, index, true);
        self.board.destroy(index);
    }
}
