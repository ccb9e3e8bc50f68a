//! Values and tests.

use stagecue_dsl::ir::Comparison;

use crate::Session;
use crate::board::{Column, Test, Word, Words};
use crate::compile::Code;
use crate::compile::form::{Expr, Pattern, Reg};
use crate::error::{Cause, Fallible, Fault};

impl Session {
    #[inline(always)]
    pub(crate) fn reg(&self, reg: Reg) -> Word {
        self.stack[self.base + reg as usize]
    }

    #[inline(always)]
    pub(crate) fn set_reg(&mut self, reg: Reg, value: Word) {
        self.stack[self.base + reg as usize] = value;
    }

    #[inline]
    pub(crate) fn set_regs(&mut self, first: Reg, values: &[Word]) {
        (first..).zip(values).for_each(|(reg, &value)| self.set_reg(reg, value));
    }

    /// A value that takes no call to read.
    #[inline(always)]
    pub(super) fn at_hand(&self, expr: &Expr) -> Option<Word> {
        let reg = |reg: Reg| self.stack.get(self.base + reg as usize).copied();
        match expr {
            Expr::Reg(own) => reg(*own),
            Expr::Field(owner, column) => self.board.objects.read_by_offset(reg(*owner)?, column),
            Expr::Const(value) => Some(*value),
            _ if self.tracking => None,
            Expr::Global(offset, _) => self.board.objects.global(*offset),
            _ => None,
        }
    }

    #[inline(always)]
    pub(crate) fn eval(&mut self, code: &Code, expr: &Expr) -> Fallible<Word> {
        self.at_hand(expr).map_or_else(|| self.compute(code, expr), Ok)
    }

    /// The same for a place where that is seldom done.
    #[inline(never)]
    pub(super) fn eval_apart(&mut self, code: &Code, expr: &Expr) -> Fallible<Word> {
        self.eval(code, expr)
    }

    #[inline]
    pub(crate) fn eval_all(&mut self, code: &Code, exprs: &[Expr]) -> Fallible<Words> {
        let mut values = Words::new();
        for expr in exprs {
            values.push(self.eval(code, expr)?);
        }
        Ok(values)
    }

    /// Evaluates values and lends them out. `run` is compiled for each of the usual counts, which unrolls its loops.
    #[inline(always)]
    pub(crate) fn with_values<T>(
        &mut self,
        code: &Code,
        exprs: &[Expr],
        run: impl FnOnce(&mut Self, &[Word]) -> Fallible<T>,
    ) -> Fallible<T> {
        match exprs {
            [a] => {
                let values = [self.eval(code, a)?];
                run(self, &values)
            }
            [a, b] => {
                let values = [self.eval(code, a)?, self.eval(code, b)?];
                run(self, &values)
            }
            _ => {
                let (mut few, mut many) = ([Word::ZERO; 8], Vec::new());
                let values = few.get_mut(..exprs.len()).unwrap_or_else(|| {
                    many.resize(exprs.len(), Word::ZERO);
                    &mut many
                });
                for (value, expr) in values.iter_mut().zip(exprs) {
                    *value = self.eval(code, expr)?;
                }
                run(self, values)
            }
        }
    }

    /// Each call here is its last act, so each kind pays for no registers but its own.
    #[inline(never)]
    fn compute(&mut self, code: &Code, expr: &Expr) -> Fallible<Word> {
        let stored = match expr {
            Expr::Arithmetic(first, rest) => return self.calculate(code, first, rest, expr),
            Expr::Named(reg, column) if self.tracking => return self.named_slot(code, *reg, column),
            Expr::Named(reg, column) | Expr::Field(reg, column) => {
                let owner = self.stack.get(self.base + *reg as usize);
                owner.and_then(|&owner| self.board.objects.read_by_layout(owner, column.slot))
            }
            _ => None,
        };
        match stored.filter(|stored| stored.as_formula().is_none()) {
            Some(value) => Ok(value),
            None => self.compute_rarer(code, expr),
        }
    }

    #[inline(never)]
    fn named_slot(&mut self, code: &Code, owner: Reg, column: &Column) -> Fallible<Word> {
        self.slot_value(code, self.reg(owner), *column)
    }

    #[inline(never)]
    fn compute_rarer(&mut self, code: &Code, expr: &Expr) -> Fallible<Word> {
        match expr {
            Expr::Const(value) => Ok(*value),
            Expr::Reg(reg) => Ok(self.reg(*reg)),
            Expr::Field(reg, column) => Ok(self.board.objects.read(self.reg(*reg), *column)),
            Expr::Named(reg, column) => self.named_slot(code, *reg, column),
            Expr::Arithmetic(first, rest) => self.calculate(code, first, rest, expr),
            Expr::Slot(parts) => {
                let (owner, slot) = (self.eval(code, &parts[0])?, self.eval(code, &parts[1])?);
                slot.as_object().map_or(Ok(Word::UNKNOWN), |slot| self.slot_value(code, owner, Column::anywhere(slot)))
            }
            Expr::Global(_, slot) => self.slot_value(code, Word::object(self.global_object), Column::anywhere(*slot)),
            Expr::Large(int) => Ok(self.board.heap.int(*int)),
            Expr::Question(question, global) => match self.eval(code, global)? {
                Word::UNKNOWN => Err(Cause::Unanswered(*question).into()),
                answer => Ok(answer),
            },
            Expr::Compound(functor, items) => match self.eval_all(code, items)? {
                items if items.contains(&Word::UNKNOWN) => self.no_value(expr),
                items => self.board.heap.compound(*functor, &items[..]),
            },
            Expr::Builtin(builtin, arguments) => match self.eval_all(code, arguments)? {
                arguments if arguments.contains(&Word::UNKNOWN) => self.no_value(expr),
                arguments => self.builtin(code, *builtin, &arguments),
            },
            Expr::Function(function, arguments) => {
                self.with_values(code, arguments, |this, arguments| this.call_function(code, *function, arguments))
            }
            Expr::Host(host, arguments) => match self.eval_all(code, arguments)? {
                arguments if arguments.contains(&Word::UNKNOWN) && self.searching > 0 => Ok(Word::UNKNOWN),
                arguments => self.call_host(code, *host, &arguments).map(|value| value.unwrap_or(Word::UNKNOWN)),
            },
            Expr::Frames(below) => {
                let below = below.as_ref().map(|frame| self.eval(code, frame)).transpose()?;
                let frames = &code.symbols.schema.frames;
                let names: Box<_> = match below.map(|name| self.board.objects.get(name.as_object()?).as_frame()) {
                    None => frames.iter().map(|frame| Word::object(frame.name)).collect(),
                    Some(None) => Box::default(),
                    Some(Some(frame)) => frames[frame as usize].lineage[1..]
                        .iter()
                        .map(|&it| Word::object(frames[it as usize].name))
                        .collect(),
                };
                self.board.heap.list(names)
            }
            Expr::Aggregate(call) => {
                let inputs = self.eval_all(code, &call.inputs)?;
                Ok(self.value(code, code.routine(call), &inputs)?.unwrap_or(Word::UNKNOWN))
            }
            Expr::If(call, otherwise) => {
                let inputs = self.eval_all(code, &call.inputs)?;
                self.value(code, code.routine(call), &inputs)?.map_or_else(|| self.eval(code, otherwise), Ok)
            }
            Expr::Invalid(message) => Err(Fault::new(&**message)),
        }
    }

    /// What a read of a slot gives.
    #[inline(always)]
    pub(crate) fn slot_value(&mut self, code: &Code, owner: Word, column: Column) -> Fallible<Word> {
        if let Some(object) = owner.as_object().filter(|_| self.tracking) {
            self.network.watchers.read_slot(object, column);
        }
        let objects = &self.board.objects;
        let stored =
            objects.read_by_layout(owner, column.slot).unwrap_or_else(|| objects.read_by_name(owner, column.slot));
        stored.as_formula().map_or(Ok(stored), |formula| self.call_formula(code, formula, owner))
    }

    /// The result of working on an unknown value: unknown in a condition, and an error in a directive.
    #[cold]
    pub(crate) fn no_value(&self, expr: &Expr) -> Fallible<Word> {
        if self.searching > 0 {
            return Ok(Word::UNKNOWN);
        }
        let peek = |expr: &Expr| match *expr {
            Expr::Reg(reg) => Some(self.reg(reg)),
            Expr::Const(value) => Some(value),
            _ => None,
        };
        let mut culprit = None;
        expr.each(&mut |part| {
            let read = match part {
                Expr::Field(reg, column) | Expr::Named(reg, column) => Some((self.reg(*reg), column.slot)),
                Expr::Global(_, slot) => Some((Word::object(self.global_object), *slot)),
                Expr::Slot(parts) => peek(&parts[0]).zip(peek(&parts[1]).and_then(Word::as_object)),
                _ => None,
            };
            let is_unknown = |&(owner, slot): &_| !self.board.objects.read(owner, Column::anywhere(slot)).is_known();
            culprit = culprit.or(read.filter(is_unknown));
        });
        Err(Fault::new(match culprit {
            Some((owner, slot)) => format!("`{}` has no value, and one is needed here", self.place_name(owner, slot)),
            None => "this needs a value that is unknown".into(),
        }))
    }

    /// A slot as an author writes it.
    pub(crate) fn place_name(&self, owner: Word, slot: u32) -> String {
        let slot = self.board.heap.excerpt(Word::object(slot));
        if owner == Word::object(self.global_object) {
            slot
        } else {
            format!("{}'s {slot}", self.board.heap.excerpt(owner))
        }
    }

    pub(crate) fn compare(&self, left: Word, comparison: Comparison, right: Word) -> Fallible<bool> {
        if matches!(comparison, Comparison::Equal | Comparison::NotEqual) {
            let is_wanted = self.board.heap.equal(left, right) == (comparison == Comparison::Equal);
            return Ok(is_wanted && left.is_known() && right.is_known());
        }
        if [left, right].iter().any(|&side| side == Word::UNKNOWN || side == Word::NOTHING) {
            return Ok(false);
        }
        let order = Word::small(self.board.heap.order(left, right)? as i64);
        Ok(Test::of(comparison).of_words(order, Word::ZERO) == Some(true))
    }

    /// The items of a value that is used as a list: none if it is unknown, and itself if it is no list.
    pub(crate) fn items<'a>(&'a self, list: &'a Word) -> &'a [Word] {
        self.board.heap.as_list(*list).unwrap_or(if list.is_known() { std::slice::from_ref(list) } else { &[] })
    }

    pub(crate) fn includes(&self, list: Word, item: Word) -> bool {
        self.items(&list).iter().any(|&other| self.board.heap.equal(other, item))
    }

    #[inline(never)]
    pub(crate) fn matches(&mut self, code: &Code, value: Word, pattern: &Pattern) -> Fallible<bool> {
        match pattern {
            Pattern::Any => {}
            Pattern::Bind(reg) => self.set_reg(*reg, value),
            Pattern::Equal(expr) => return self.eval(code, expr).map(|other| self.board.heap.equal(value, other)),
            Pattern::Compound(functor, parts) => {
                let fits = self
                    .board
                    .heap
                    .as_compound(value)
                    .filter(|it| it.functor == *functor && it.items.len() == parts.len());
                let Some(items) = fits.map(|compound| Words::from_slice(&compound.items)) else { return Ok(false) };
                for (&item, part) in items.iter().zip(parts) {
                    if !self.matches(code, item, part)? {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
    }

    /// Notes that what is being tracked has read a slot.
    #[inline(never)]
    pub(crate) fn read_slot(&mut self, owner: u32, slot: u32) {
        self.network.watchers.read_slot(owner, Column::anywhere(slot));
    }
}
