//! Values and tests.

use stagecue_dsl::ir::{Comparison, Operator};

use crate::Session;
use crate::board::{Column, Word, Words, modulo};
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

    #[inline(always)]
    pub(crate) fn eval(&mut self, code: &Code, expr: &Expr) -> Fallible<Word> {
        match *expr {
            Expr::Reg(reg) => Ok(self.reg(reg)),
            Expr::Field(reg, column) => Ok(self.board.objects.read(self.reg(reg), column)),
            Expr::Const(value) => Ok(value),
            _ => self.compute(code, expr),
        }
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

    /// Only chooses, so that each kind pays for no registers but its own.
    #[inline(never)]
    fn compute(&mut self, code: &Code, expr: &Expr) -> Fallible<Word> {
        match expr {
            Expr::Global(offset, _) if !self.tracking => Ok(self.board.objects.global(*offset)),
            Expr::Named(reg, column) => self.named_slot(code, self.reg(*reg), *column),
            Expr::Binary(operator, operands) => self.binary(code, *operator, operands, expr),
            Expr::Chain(first, rest) => self.chain(code, first, rest, expr),
            _ => self.compute_rarer(code, expr),
        }
    }

    #[inline(never)]
    fn named_slot(&mut self, code: &Code, owner: Word, column: Column) -> Fallible<Word> {
        self.slot_value(code, owner, column)
    }

    #[inline(never)]
    fn binary(&mut self, code: &Code, operator: Operator, [left, right]: &[Expr; 2], whole: &Expr) -> Fallible<Word> {
        let (left, right) = (self.eval(code, left)?, self.eval(code, right)?);
        self.arithmetic(left, operator, right, whole)
    }

    #[inline(never)]
    fn chain(&mut self, code: &Code, first: &Expr, rest: &[(Operator, Expr)], whole: &Expr) -> Fallible<Word> {
        let mut left = self.eval(code, first)?;
        for (operator, operand) in rest {
            let right = self.eval(code, operand)?;
            left = self.arithmetic(left, *operator, right, whole)?;
        }
        Ok(left)
    }

    #[inline(never)]
    fn compute_rarer(&mut self, code: &Code, expr: &Expr) -> Fallible<Word> {
        match expr {
            Expr::Slot(parts) => {
                let (owner, slot) = (self.eval(code, &parts[0])?, self.eval(code, &parts[1])?);
                slot.as_object().map_or(Ok(Word::UNKNOWN), |slot| self.named_slot(code, owner, Column::anywhere(slot)))
            }
            Expr::Global(_, slot) => self.named_slot(code, Word::object(self.global_object), Column::anywhere(*slot)),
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
            Expr::Const(_) | Expr::Reg(_) | Expr::Named(..) | Expr::Field(..) | Expr::Binary(..) | Expr::Chain(..) => {
                self.eval(code, expr)
            }
        }
    }

    /// What a read of a slot gives.
    #[inline(always)]
    pub(crate) fn slot_value(&mut self, code: &Code, owner: Word, column: Column) -> Fallible<Word> {
        if let Some(object) = owner.as_object().filter(|_| self.tracking) {
            self.read_slot(object, column.slot);
        }
        let stored = self.board.objects.read_named(owner, column.slot);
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

    #[inline(always)]
    pub(crate) fn arithmetic(&mut self, left: Word, operator: Operator, right: Word, expr: &Expr) -> Fallible<Word> {
        if Word::are_small(left, right) {
            let (a, b) = (left.bits(), right.bits());
            let result = match operator {
                Operator::Add => Some(a + b),
                Operator::Subtract => Some(a - b),
                Operator::Multiply => a.checked_mul(b),
                Operator::Modulo if b != 0 => Some(modulo(a, b)),
                _ => None,
            };
            if let Some(result) = result.and_then(Word::try_small) {
                return Ok(result);
            }
        }
        self.general_arithmetic(left, operator, right, expr)
    }

    #[inline(never)]
    fn general_arithmetic(&mut self, left: Word, operator: Operator, right: Word, expr: &Expr) -> Fallible<Word> {
        let heap = &mut self.board.heap;
        if let (Some(a), Some(b)) = (heap.number(left), heap.number(right)) {
            return Ok(heap.word(a.apply(operator, b)?));
        }
        if [left, right].contains(&Word::UNKNOWN) || [left, right].contains(&Word::NOTHING) && self.searching > 0 {
            return self.no_value(expr);
        }
        let culprit = if heap.number(left).is_none() { left } else { right };
        Err(Fault::new(format!("arithmetic needs numbers, but was given {}", heap.describe(culprit))))
    }

    #[inline(always)]
    pub(crate) fn compare(&self, left: Word, comparison: Comparison, right: Word) -> Fallible<bool> {
        let order = if Word::are_small(left, right) {
            left.cmp(&right)
        } else if matches!(comparison, Comparison::Equal | Comparison::NotEqual) {
            let is_wanted = self.board.heap.equal(left, right) == (comparison == Comparison::Equal);
            return Ok(is_wanted && left.is_known() && right.is_known());
        } else if [left, right].iter().any(|&side| side == Word::UNKNOWN || side == Word::NOTHING) {
            return Ok(false);
        } else {
            self.board.heap.order(left, right)?
        };
        // A bit each for less, equal and greater, which spares a branch that could go any of six ways.
        let admitted: u8 = match comparison {
            Comparison::Less => 0b001,
            Comparison::Equal => 0b010,
            Comparison::AtMost => 0b011,
            Comparison::Greater => 0b100,
            Comparison::NotEqual => 0b101,
            Comparison::AtLeast => 0b110,
        };
        Ok(admitted >> (order as i8 + 1) & 1 == 1)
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
