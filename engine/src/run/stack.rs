//! Frames of registers, and the depth of calls.

use crate::board::Word;
use crate::compile::form::Routine;
use crate::error::{Fallible, Fault};
use crate::{Session, limits};

/// The stack that must be left when a call begins, and how much is added if it is not.
const RED_ZONE: usize = 768 << 10;
const SEGMENT: usize = 8 << 20;

/// Runs something that recurs, on a native stack that has room for it.
#[inline(always)]
pub fn with_room<T>(run: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(RED_ZONE, SEGMENT, run)
}

impl Session {
    /// Runs something in a new frame of registers.
    #[inline(always)]
    pub(crate) fn in_frame<T>(&mut self, size: u32, run: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, base) = (self.base, self.top);
        (self.base, self.top) = (base, base + size as usize);
        if self.top > self.stack.len() {
            self.grow_stack();
        }
        let result = run(self);
        (self.base, self.top) = (outer, base);
        result
    }

    #[cold]
    fn grow_stack(&mut self) {
        self.stack.resize(2 * self.top + 16, Word::UNKNOWN);
    }

    /// Adds a word to the innermost frame, where it outlives any collection.
    pub(crate) fn hold(&mut self, word: Word) {
        self.top += 1;
        if self.top > self.stack.len() {
            self.grow_stack();
        }
        self.stack[self.top - 1] = word;
    }

    #[inline(always)]
    pub(crate) fn in_routine<T>(&mut self, routine: &Routine, inputs: &[Word], run: impl FnOnce(&mut Self) -> T) -> T {
        self.in_frame(routine.size, |this| {
            routine.inputs.iter().zip(inputs).for_each(|(&reg, &input)| this.set_reg(reg, input));
            run(this)
        })
    }

    /// Runs something that may lead to itself.
    #[inline]
    pub(crate) fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        if self.depth >= limits::CALL_DEPTH {
            return Err(Fault::new(format!(
                "limit reached: calls may nest at most {} deep; is a recursion endless?",
                limits::CALL_DEPTH
            )));
        }
        self.check_interrupt()?;
        self.depth += 1;
        let result = with_room(|| run(self));
        self.depth -= 1;
        result
    }
}
