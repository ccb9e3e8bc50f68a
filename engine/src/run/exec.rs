//! Directives.

use stagecue_dsl::ir::Operator;

use super::failure::Ending;
use super::tuples::TupleSet;
use crate::Session;
use crate::board::{FactId, Word, Words};
use crate::compile::Code;
use crate::compile::form::{Block, Branch, Expr, Script, Statement, StatementKind};
use crate::error::{Cause, Fallible, Fault};

/// The state of one call of a relation or an action.
#[derive(Default)]
pub struct Activation {
    /// How many `!` have been passed. A choice made before one is not gone back to.
    pub cuts: u32,
    pub answer: Words,
    /// Where answers go if all are wanted. Each is then treated as a failure, to find the next.
    pub all: Option<Box<TupleSet>>,
}

/// What is left to run once a branch of an `or` has ended.
pub(super) struct Rest<'a>(&'a [Statement], Option<&'a Rest<'a>>);

impl Session {
    /// Runs directives that may not fail.
    pub(crate) fn run_script(&mut self, code: &Code, script: &Script) -> Fallible<()> {
        self.in_frame(script.size, |this| match this.run_block(code, &script.block, &mut Activation::default())? {
            true => Ok(()),
            false => Err(this.failure.take()),
        })
    }

    /// Returns whether the directives succeeded.
    #[inline(always)]
    pub(crate) fn run_block(&mut self, code: &Code, block: &[Statement], call: &mut Activation) -> Fallible<bool> {
        Ok(self.run_on(code, block, None, call)? == Ending::Success)
    }

    #[inline(never)]
    fn run_on(
        &mut self,
        code: &Code,
        block: &[Statement],
        rest: Option<&Rest>,
        call: &mut Activation,
    ) -> Fallible<Ending> {
        self.run_in_place(code, block, rest, call)
    }

    #[inline(always)]
    pub(super) fn run_in_place(
        &mut self,
        code: &Code,
        mut block: &[Statement],
        rest: Option<&Rest>,
        call: &mut Activation,
    ) -> Fallible<Ending> {
        while let [statement, later @ ..] = block {
            let outcome = match &statement.kind {
                StatementKind::Update(update) => self.update_slot(code, update),
                StatementKind::Remember { table, arguments, concluded } => {
                    self.state_fact(code, *table, arguments, *concluded).map(|()| Ending::Success)
                }
                StatementKind::Each(_) | StatementKind::Or(_) => return self.branch_out(code, block, rest, call),
                kind => self.run_statement(code, kind, call),
            };
            match outcome {
                Ok(Ending::Success) => block = later,
                outcome => return self.stumble(code, block, outcome.err(), rest, call),
            }
        }
        rest.map_or(Ok(Ending::Success), |rest| self.run_rest(code, rest, call))
    }

    /// The first of these statements has several ways on.
    #[inline(never)]
    fn branch_out(
        &mut self,
        code: &Code,
        block: &[Statement],
        rest: Option<&Rest>,
        call: &mut Activation,
    ) -> Fallible<Ending> {
        let outcome = self.backtrack(code, &block[0], &Rest(&block[1..], rest), call);
        outcome.map(Ending::from).or_else(|fault| self.stumble(code, block, Some(fault), rest, call))
    }

    #[inline(never)]
    fn run_rest(&mut self, code: &Code, rest: &Rest, call: &mut Activation) -> Fallible<Ending> {
        self.run_on(code, rest.0, rest.1, call)
    }

    /// The first of these statements has failed, or has raised a fault.
    #[inline(never)]
    fn stumble(
        &mut self,
        code: &Code,
        block: &[Statement],
        fault: Option<Fault>,
        rest: Option<&Rest>,
        call: &mut Activation,
    ) -> Fallible<Ending> {
        let Statement { kind, span } = &block[0];
        if let Some(fault) = fault {
            self.recover(code, fault).map_err(|fault| fault.at(*span))?;
            return super::stack::with_room(|| self.run_on(code, block, rest, call));
        }
        if !kind.fails_inside() {
            self.failure.at(*span);
        }
        Ok(Ending::Failure)
    }

    /// Asks the question that a fault is about, after which the work can be done again. Nothing has an effect before
    /// all its values are known, so that is safe.
    #[cold]
    pub(crate) fn recover(&mut self, code: &Code, fault: Fault) -> Fallible<()> {
        match *fault.cause() {
            Cause::Unanswered(question) if self.searching == 0 => self.ask(code, question),
            _ => Err(fault),
        }
    }

    fn backtrack(&mut self, code: &Code, statement: &Statement, rest: &Rest, call: &mut Activation) -> Fallible<bool> {
        let cuts = call.cuts;
        self.failure.at(statement.span);
        let mut attempt = |this: &mut Self, block: &[Statement]| {
            let succeeded = super::stack::with_room(|| this.run_on(code, block, Some(rest), call))? == Ending::Success;
            Ok((succeeded || call.cuts != cuts).then_some(succeeded))
        };
        let outcome = match &statement.kind {
            StatementKind::Or(blocks) => {
                blocks.iter().find_map(|block| attempt(self, block).transpose()).transpose()?
            }
            StatementKind::Each(branch) => {
                let is_last = rest.1.is_none()
                    && matches!(rest.0.first(), None | Some(Statement { kind: StatementKind::Cut, .. }));
                self.each_match(code, branch, if is_last { 1 } else { usize::MAX }, |this| attempt(this, &[]))?
            }
            _ => None,
        };
        Ok(outcome.unwrap_or(false))
    }

    /// Finds the matches, then visits them in turn until a visit has an outcome.
    #[inline(never)]
    fn each_match(
        &mut self,
        code: &Code,
        branch: &Branch,
        wanted: usize,
        mut visit: impl FnMut(&mut Self) -> Fallible<Option<bool>>,
    ) -> Fallible<Option<bool>> {
        let matches = self.solutions(code, branch, wanted, false)?;
        // On the stack, the matches outlive any collection that a visit starts.
        let (start, count) = (self.top, matches.count);
        (0..count).flat_map(|index| matches.results(index)).for_each(|&word| self.hold(word));
        self.recycle(matches.words);
        let outcome = (0..count).find_map(|index| {
            let values = start + index * branch.results.len();
            (values..).zip(&branch.results).for_each(|(value, &reg)| self.set_reg(reg, self.stack[value]));
            visit(self).transpose()
        });
        self.top = start;
        outcome.transpose()
    }

    #[inline(never)]
    fn run_statement(&mut self, code: &Code, statement: &StatementKind, call: &mut Activation) -> Fallible<Ending> {
        let succeeded = match statement {
            StatementKind::Create(creation) => self.run_creation(code, creation),
            StatementKind::Yield(outputs) if outputs.is_empty() && call.all.is_none() => Ok(true),
            StatementKind::Destroy(instance) => {
                self.eval(code, instance).and_then(|instance| self.destroy_instance(code, instance)).map(|()| true)
            }
            StatementKind::Forget(table, branch) => self.forget_matches(code, *table, branch).map(|()| true),
            StatementKind::Let(reg, value) => self.eval(code, value).map(|value| self.assign(*reg, value)),
            _ => self.run_rarer(code, statement, call),
        };
        succeeded.map(Ending::from)
    }

    #[inline(never)]
    fn state_fact(&mut self, code: &Code, table: u32, arguments: &[Expr], concluded: bool) -> Fallible<()> {
        self.with_values(
            code,
            arguments,
            #[inline(always)]
            |this, tuple| {
                if let Some(unknown) = tuple.iter().position(|value| !value.is_known()) {
                    this.no_value(&arguments[unknown])?;
                }
                if concluded { this.conclude(code, table, tuple) } else { this.remember_tuple(code, table, tuple) }
            },
        )
    }

    #[inline(never)]
    fn forget_matches(&mut self, code: &Code, table: u32, branch: &Branch) -> Fallible<()> {
        let fact = |row: Word| FactId { table, row: row.bits() as u32 };
        if branch.query.root(&code.symbols).choices.is_empty() {
            let is_there = self.exists(code, &branch.query)?;
            return if is_there { self.forget_fact(code, fact(self.reg(branch.results[0]))) } else { Ok(()) };
        }
        let (rows, now) = (self.solutions(code, branch, usize::MAX, false)?, self.board.clock);
        for fact in (0..rows.count).map(|index| fact(rows.results(index)[0])) {
            // It may have gone already, with a fact that supported it.
            if self.board.born(fact) <= now {
                self.forget_fact(code, fact)?;
            }
        }
        self.recycle(rows.words);
        Ok(())
    }

    #[inline(never)]
    fn run_rarer(&mut self, code: &Code, statement: &StatementKind, call: &mut Activation) -> Fallible<bool> {
        match statement {
            StatementKind::First(branch) => return self.first(code, branch),
            StatementKind::If(test, then, otherwise) => {
                let branch = if self.test(code, test)? { then } else { otherwise };
                return self.run_block(code, branch, call);
            }
            StatementKind::UpdateAny(slot, update) => {
                return Ok(self.update_any_slot(code, slot, update)? == Ending::Success);
            }
            StatementKind::Fail => return Ok(false),
            StatementKind::Refute(check) => {
                self.failure.explain(self.failed_check(check));
                return Ok(false);
            }
            StatementKind::Cut => call.cuts += 1,
            StatementKind::ForEvery(branch, body) => {
                let failed = self.each_match(code, branch, usize::MAX, |this| {
                    Ok((!this.turn(code, body, call)?).then_some(false))
                })?;
                return Ok(failed.is_none());
            }
            StatementKind::ForRange(counter, bounds, body) => {
                return self.run_range(code, *counter, bounds, body, call);
            }
            StatementKind::While(test, body) => {
                while self.test(code, test)? {
                    self.count_turn(code, None)?;
                    if !self.turn(code, body, call)? {
                        return Ok(false);
                    }
                }
            }
            StatementKind::Repeat(body, test) => loop {
                self.count_turn(code, None)?;
                if !self.turn(code, body, call)? {
                    return Ok(false);
                }
                if self.test(code, test)? {
                    break;
                }
            },
            StatementKind::Invoke(ruleset) => {
                self.eval(code, ruleset).and_then(|name| self.invoke_named(code, name))?
            }
            StatementKind::Halt => self.halted = true,
            StatementKind::Ask(question) => self.ask(code, *question)?,
            StatementKind::Restart => self.restart(code)?,
            StatementKind::Builtin(procedure, arguments) => return self.builtin_procedure(code, *procedure, arguments),
            StatementKind::Host(host, arguments) => {
                let arguments = self.eval_all(code, arguments)?;
                return Ok(self.call_host(code, *host, &arguments)?.is_some());
            }
            StatementKind::Call(target, first) => {
                let answer =
                    self.with_values(code, &target.inputs, |this, inputs| this.call_clauses(code, target, inputs))?;
                return Ok(answer.map(|answer| self.set_regs(*first, &answer)).is_some());
            }
            StatementKind::Yield(outputs) => {
                call.answer = self.eval_all(code, outputs)?;
                let Some(all) = &mut call.all else { return Ok(true) };
                if !call.answer.contains(&Word::UNKNOWN) {
                    all.insert(&self.board.heap, &call.answer);
                }
                return Ok(false);
            }
            // The common ones have been run before it comes to this.
            StatementKind::Let(..) | StatementKind::Remember { .. } | StatementKind::Update(_) => {}
            StatementKind::Destroy(_) | StatementKind::Forget(..) => {}
            StatementKind::Create(_) | StatementKind::Each(_) | StatementKind::Or(_) => {}
        }
        Ok(true)
    }

    /// Runs the condition of an `if` or a loop, inside which a `!` commits to nothing outside.
    fn test(&mut self, code: &Code, test: &Block) -> Fallible<bool> {
        self.run_block(code, test, &mut Activation::default())
    }

    /// One turn of a loop.
    fn turn(&mut self, code: &Code, body: &Block, call: &mut Activation) -> Fallible<bool> {
        self.check_interrupt()?;
        self.collect_if_due(code);
        self.run_block(code, body, call)
    }

    #[inline(never)]
    fn run_range(
        &mut self,
        code: &Code,
        counter: u32,
        bounds: &[Expr; 3],
        body: &Block,
        call: &mut Activation,
    ) -> Fallible<bool> {
        let values = self.eval_all(code, bounds)?;
        let heap = &self.board.heap;
        let number = |value| {
            heap.number(value)
                .ok_or_else(|| Fault::new(format!("`for` counts with numbers, not {}", heap.describe(value))))
        };
        let (from, to, step) = (number(values[0])?, number(values[1])?, number(values[2])?);
        if step.to_f64() == 0.0 {
            return Err(Fault::new("the step of a `for` loop cannot be 0"));
        }
        let beyond = if step.to_f64() > 0.0 { std::cmp::Ordering::Greater } else { std::cmp::Ordering::Less };
        // Multiplying keeps a fractional step from drifting; a count that overflows is past the end.
        let counts = (0..).map_while(|turn| {
            from.apply(Operator::Add, step.apply(Operator::Multiply, crate::board::Number::Int(turn)).ok()?).ok()
        });
        for count in counts.take_while(|count| count.compare(to) != beyond) {
            let count = self.board.heap.word(count);
            self.set_reg(counter, count);
            if !self.turn(code, body, call)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl StatementKind {
    /// Whether a failure of this statement is that of one inside it, which is the better place to show.
    fn fails_inside(&self) -> bool {
        matches!(self, Self::If(..) | Self::ForEvery(..) | Self::ForRange(..) | Self::While(..) | Self::Repeat(..))
    }
}
