//! The directives that write a slot.

use stagecue_dsl::ir::{self, Comparison, Operator};

use super::failure::Ending;
use crate::Session;
use crate::board::{Column, Word};
use crate::compile::Code;
use crate::compile::form::{Expr, Update};
use crate::error::{Fallible, Fault};

impl Session {
    #[inline(always)]
    pub(super) fn update_slot(&mut self, code: &Code, update: &Update) -> Fallible<Ending> {
        let owner = match update.owner {
            Expr::Reg(reg) => self.reg(reg),
            ref owner => self.eval_apart(code, owner)?,
        };
        let value = self.eval(code, &update.value)?;
        self.update_plainly(code, update, owner, value)
    }

    /// Each call here is its last act, so it has no registers to save.
    #[inline(never)]
    fn update_plainly(&mut self, code: &Code, update: &Update, owner: Word, value: Word) -> Fallible<Ending> {
        let Some((place, old)) = self.plain_place(owner, &update.column) else {
            return self.update_with_care(code, update, owner, &update.column, value);
        };
        let new = match update.kind {
            ir::Update::Becomes if value.is_known() && Word::are_plain(old, value) => Some(value),
            ir::Update::Add if Word::are_small(old, value) => Word::try_small(old.bits() + value.bits()),
            ir::Update::Subtract if Word::are_small(old, value) => Word::try_small(old.bits() - value.bits()),
            _ => None,
        };
        match new {
            Some(new) => self.write_plainly(code, (owner, &update.column), place, (new != old).then_some(new)),
            None => self.update_with_care(code, update, owner, &update.column, value),
        }
    }

    /// Updates the slot that a value names, instead of the update's own.
    pub(super) fn update_any_slot(&mut self, code: &Code, slot: &Expr, update: &Update) -> Fallible<Ending> {
        let slot = self.eval(code, slot)?;
        let name = slot.as_object().filter(|_| self.board.heap.text(slot).is_some());
        let name =
            name.ok_or_else(|| Fault::new(format!("a slot is a name, not {}", self.board.heap.describe(slot))))?;
        let (owner, value) = (self.eval(code, &update.owner)?, self.eval(code, &update.value)?);
        self.update_with_care(code, update, owner, &Column::anywhere(name), value)
    }

    #[inline(never)]
    fn update_with_care(
        &mut self,
        code: &Code,
        update: &Update,
        owner: Word,
        &column: &Column,
        value: Word,
    ) -> Fallible<Ending> {
        let value = match update.kind {
            ir::Update::Becomes => value,
            ir::Update::Add | ir::Update::Subtract => {
                let old = Some(self.slot_value(code, owner, column)?).filter(|old| old.is_known());
                let operator = if update.kind == ir::Update::Add { Operator::Add } else { Operator::Subtract };
                self.arithmetic(old.unwrap_or(Word::ZERO), operator, value, &update.value)?
            }
            ir::Update::Include | ir::Update::Remove => {
                let list = self.slot_value(code, owner, column)?;
                self.edited_list(list, update, value)?
            }
        };
        if !owner.is_known() {
            self.no_value(&update.owner)?;
        }
        self.write(code, owner, column, value).map(Ending::from)
    }

    #[inline(never)]
    fn edited_list(&mut self, list: Word, update: &Update, item: Word) -> Fallible<Word> {
        if !item.is_known() {
            return self.no_value(&update.value);
        }
        let is_other = |other: &Word| self.compare(*other, Comparison::NotEqual, item).unwrap_or(true);
        let items: Box<[Word]> = match (update.kind == ir::Update::Include, self.includes(list, item)) {
            (true, false) => self.items(&list).iter().copied().chain([item]).collect(),
            (false, true) => self.items(&list).iter().copied().filter(is_other).collect(),
            _ if list.is_known() => return Ok(list),
            _ => Box::default(),
        };
        self.board.heap.list(items)
    }
}
