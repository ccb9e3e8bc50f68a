//! Arithmetic on values.

use stagecue_dsl::ir::Operator;

use crate::Session;
use crate::board::{Word, apply_to_ints};
use crate::compile::Code;
use crate::compile::form::Expr;
use crate::error::{Fallible, Fault};

impl Session {
    #[inline(never)]
    pub(super) fn calculate(
        &mut self,
        code: &Code,
        first: &Expr,
        rest: &[(Operator, Expr)],
        whole: &Expr,
    ) -> Fallible<Word> {
        let (mut left, mut rest) = (self.eval(code, first)?, rest.iter());
        if left.is_small() {
            // Integers that outgrow a word on the way are boxed only if they are still that large at the end.
            let mut int = left.bits();
            left = loop {
                let Some((operator, operand)) = rest.next() else { return Ok(self.board.heap.int(int)) };
                let right = self.eval(code, operand)?;
                match apply_to_ints(int, *operator, right.bits()).filter(|_| right.is_small()) {
                    Some(result) => int = result,
                    None => {
                        std::hint::cold_path();
                        let left = self.board.heap.int(int);
                        break self.arithmetic(left, *operator, right, whole)?;
                    }
                }
            };
        }
        self.calculate_on(code, left, rest.as_slice(), whole)
    }

    #[inline(never)]
    fn calculate_on(&mut self, code: &Code, left: Word, rest: &[(Operator, Expr)], whole: &Expr) -> Fallible<Word> {
        rest.iter().try_fold(left, |left, (operator, operand)| {
            self.eval(code, operand).and_then(|right| self.arithmetic(left, *operator, right, whole))
        })
    }

    #[inline(never)]
    pub(crate) fn arithmetic(&mut self, left: Word, operator: Operator, right: Word, expr: &Expr) -> Fallible<Word> {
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
}
