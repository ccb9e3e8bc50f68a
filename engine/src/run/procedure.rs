//! Calls that may have effects: clauses, the built-in procedures, the host's code, and questions.

use stagecue_dsl::ir::BuiltinProcedure;

use super::call::signature;
use super::exec::Activation;
use super::tuples::TupleSet;
use crate::board::{Column, Word, Words};
use crate::compile::Code;
use crate::compile::form::{Body, Call, Expr, Routine, Target};
use crate::error::{Fallible, Fault, undefined};
use crate::program::HostCode;
use crate::{Error, Event, Session};

impl Session {
    /// Tries clauses until one gives an answer; or with a set for `all` answers, until there are no more.
    pub(crate) fn run_clauses(
        &mut self,
        code: &Code,
        routine: &Routine,
        inputs: &[Word],
        all: Option<TupleSet>,
    ) -> Fallible<Option<Activation>> {
        let Body::Clauses(clauses) = &routine.body else { return Ok(None) };
        self.in_routine(routine, inputs, |this| {
            let mut call = Activation { all: all.map(Box::new), ..Activation::default() };
            for clause in clauses {
                if this.run_block(code, clause, &mut call)? {
                    return Ok(Some(call));
                }
                if call.cuts > 0 {
                    break;
                }
            }
            Ok(call.all.is_some().then_some(call))
        })
    }

    /// The answer of an action, or of a relation that has effects.
    pub(super) fn call_clauses(&mut self, code: &Code, call: &Call, inputs: &[Word]) -> Fallible<Option<Words>> {
        let outcome =
            self.calling(code, call, inputs, |this| this.run_clauses(code, code.routine(call), inputs, None))?;
        if outcome.is_none()
            && matches!(call.target, Target::Relation(index, _) if code.program().relations[index].is_action)
        {
            let account = self.failure.take().inside(|| self.describe_call(code, call, inputs));
            self.failure.explain(account);
        }
        Ok(outcome.map(|call| call.answer))
    }

    /// The answers of a relation that uses `!`, `if` or `check`, but has no effects.
    pub(super) fn clause_answers(
        &mut self,
        code: &Code,
        call: &Call,
        inputs: &[Word],
        wants_one: bool,
    ) -> Fallible<TupleSet> {
        let routine = code.routine(call);
        // A call that is reached again from inside itself can add nothing, and would not end.
        let key = self.board.heap.key_of_all(std::ptr::from_ref(routine).addr() as u64, inputs);
        if !self.open_calls.insert(key) {
            return Ok(TupleSet::default());
        }
        self.searching += 1;
        let outcome = self.run_clauses(code, routine, inputs, (!wants_one).then(TupleSet::default));
        self.searching -= 1;
        self.open_calls.remove(&key);
        let Some(Activation { all, answer, .. }) = outcome? else { return Ok(TupleSet::default()) };
        Ok(all.map(|all| *all).unwrap_or_else(|| {
            let mut only = TupleSet::default();
            if !answer.contains(&Word::UNKNOWN) {
                only.insert(&self.board.heap, &answer);
            }
            only
        }))
    }

    /// Runs a launch, a constraint or a demon. Returns whether it succeeded.
    pub(super) fn react(&mut self, code: &Code, reaction: usize, inputs: &[Word]) -> Fallible<bool> {
        let reaction = &code.reactions[reaction];
        let outcome = self.nested(|this| this.run_clauses(code, &reaction.routine, inputs, None));
        if matches!(outcome, Ok(Some(_))) {
            return Ok(true);
        }
        let context = format!("in {}, for {}", reaction.title, self.board.heap.excerpt(inputs[0]));
        outcome.map_err(|fault| fault.inside(|| context.clone()))?;
        let account = self.failure.take().inside(|| context);
        self.failure.explain(account);
        Ok(false)
    }

    pub(super) fn builtin_procedure(
        &mut self,
        code: &Code,
        procedure: BuiltinProcedure,
        arguments: &[Expr],
    ) -> Fallible<bool> {
        if procedure == BuiltinProcedure::Note && !self.is_heard() {
            return Ok(true);
        }
        // Whether anybody listens must not change a run, so a note can raise no error for want of a value.
        let lenient = u32::from(procedure == BuiltinProcedure::Note);
        self.searching += lenient;
        let values = self.eval_all(code, arguments);
        self.searching -= lenient;
        let values = values?;
        match procedure {
            BuiltinProcedure::Write => self.output(&self.printed(&values, "")?),
            BuiltinProcedure::Nl => self.output("\n"),
            BuiltinProcedure::Echo => self.output(&(self.printed(&values, " ")? + "\n")),
            BuiltinProcedure::Note => self.report(|this| Event::Note { values: this.board.heap.export_all(&values) }),
            BuiltinProcedure::RaiseError => return Err(Fault::new(self.printed(&values, " ")?)),
            BuiltinProcedure::Call => {
                let term = self.board.heap.as_compound(values[0]).filter(|term| term.functor != Word::NOTHING);
                let (name, own) = term.map_or((values[0], &[][..]), |term| (term.functor, &term.items));
                let arguments: Words = own.iter().chain(&values[1..]).copied().collect();
                let text = self.board.heap.text(name).cloned();
                let text = text.ok_or_else(|| Fault::new(format!("cannot call {}", self.board.heap.describe(name))))?;
                return self.call_by_name(code, &text, &arguments, true);
            }
        }
        Ok(true)
    }

    /// Calls an action, a relation or a host procedure. Failing those, it may test a fact.
    pub(crate) fn call_by_name(
        &mut self,
        code: &Code,
        name: &stagecue_dsl::ir::Name,
        arguments: &[Word],
        or_fact: bool,
    ) -> Fallible<bool> {
        let (program, wanted) = (code.program(), (name.clone(), arguments.len()));
        if let Some(relation) = program.relations.get_index_of(&wanted) {
            let call =
                Call { target: Target::Relation(relation, vec![true; arguments.len()].into()), inputs: Vec::new() };
            return match program.relations[relation].has_effects {
                true => Ok(self.call_clauses(code, &call, arguments)?.is_some()),
                false => self.holds(code, &call, arguments),
            };
        }
        if let Some((host, _, HostCode::Procedure(_))) = code.hosts.get_full(&wanted) {
            return Ok(self.call_host(code, host, arguments)?.is_some());
        }
        match self.board.predicates.get_index_of(&wanted).filter(|_| or_fact).map(|table| table as u32) {
            Some(table) => Ok(self.board.find_fact(table, self.board.tuple_key(table, arguments), arguments).is_some()),
            None => match program.relations.keys().find(|other| other.0 == *name) {
                Some((_, arity)) => {
                    Err(Fault::new(format!("`{name}` takes {arity} arguments, but was given {}", arguments.len())))
                }
                None => Err(undefined("action or relation", name, program.relations.keys().map(|other| &*other.0))),
            },
        }
    }

    /// Returns None if a procedure failed.
    pub(super) fn call_host(&mut self, code: &Code, host: usize, arguments: &[Word]) -> Fallible<Option<Word>> {
        let values = self.board.heap.export_all(arguments);
        let outcome = match &code.hosts[host] {
            HostCode::Function(function) => function(&values),
            HostCode::Sensor(sensor) => sensor(self, &values),
            HostCode::Procedure(procedure) => {
                self.nested(|this| Ok(procedure(this, &values)))?.map(|()| crate::Value::Unknown)
            }
        };
        match outcome {
            Ok(value) => self.board.heap.import(&value).map(Some),
            Err(Error::Failed) => Ok(None),
            Err(error @ Error::Run(_)) => {
                let name = code.hosts.get_index(host).map_or("", |((name, _), _)| name);
                Err(Fault::from(error)
                    .inside(|| format!("in `{}`", signature(name, values.iter().map(ToString::to_string)))))
            }
            Err(error) => Err(error.into()),
        }
    }

    pub(super) fn ask(&mut self, code: &Code, question: usize) -> Fallible<()> {
        let Some((name, question)) = code.program().questions.get_index(question) else { return Ok(()) };
        let unanswered =
            |why: &str| Fault::new(format!("the question `{name}` got no answer: {why}")).at(question.span);
        let asker = self.io.asker.as_mut().ok_or_else(|| unanswered("there is nobody to ask"))?;
        let value = asker(name, question).map_err(|why| unanswered(&why))?;
        let answer = self.board.heap.import(&value)?;
        self.report(|_| Event::Answer { question: name.clone(), value });
        let slot = self.board.heap.name(name)?.object_index();
        let (global, column) = (Word::object(self.global_object), Column::anywhere(slot));
        match answer.is_known() && self.write(code, global, column, answer)? {
            true => Ok(()),
            false => Err(unanswered("the answer was refused")),
        }
    }
}
