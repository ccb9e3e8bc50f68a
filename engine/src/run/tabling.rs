//! Recursive relations.
//!
//! Each distinct call gets a table of answers. A clause that reaches a recursive call is put aside, and is taken up
//! again once for each answer that the call's table has or gains. No call is evaluated twice and no answer is used
//! twice, so the work ends on cyclic data, and the native stack does not grow with the recursion.

use smallvec::SmallVec;

use super::tuples::TupleSet;
use super::{Search, Sink};
use crate::board::{KeyTable, Word, Words, few};
use crate::compile::Code;
use crate::compile::form::{Body, Branch, Call, Reg, Routine};
use crate::compile::plan::Node;
use crate::error::{Fallible, Fault};
use crate::{Session, limits};

/// A search that has reached a recursive call.
struct Suspension<'c> {
    call: &'c Call,
    /// Where its call's inputs are kept, and then its frame.
    kept: usize,
    /// Where an answer goes, and what follows.
    first: Reg,
    next: &'c Node,
}

/// The searches that have just been put aside, and the words of all that ever were.
#[derive(Default)]
pub struct Suspensions<'c> {
    new: Vec<Suspension<'c>>,
    words: Vec<Word>,
}

impl<'c> Suspensions<'c> {
    pub fn add(&mut self, call: &'c Call, inputs: &[Word], frame: &[Word], first: Reg, next: &'c Node) {
        self.new.push(Suspension { call, kept: self.words.len(), first, next });
        self.words.extend_from_slice(inputs);
        self.words.extend_from_slice(frame);
    }
}

struct Table<'c> {
    call: &'c Call,
    routine: &'c Routine,
    inputs: Words,
    answers: TupleSet,
    consumers: SmallVec<[usize; 2]>,
    depth: u32,
}

struct Consumer<'c> {
    suspension: Suspension<'c>,
    /// The table and the branch that it is working for, and the table that it takes answers from.
    owner: usize,
    branch: &'c Branch,
    source: usize,
    taken: usize,
    is_due: bool,
}

enum Task {
    /// A table, and which of its branches to start.
    Start(usize, usize),
    Resume(usize),
}

#[derive(Default)]
struct Solver<'c> {
    tables: Vec<Table<'c>>,
    by_call: KeyTable,
    consumers: Vec<Consumer<'c>>,
    /// A stack, so that clauses are tried in order and depth first.
    tasks: Vec<Task>,
    /// Lent to each search in turn.
    suspensions: Option<Box<Suspensions<'c>>>,
    size: usize,
}

impl Session {
    pub(super) fn solve(&mut self, code: &Code, call: &Call, inputs: &[Word], wants_one: bool) -> Fallible<TupleSet> {
        // Most recursions are small, and would otherwise spend more on growing these than on searching.
        let (tables, consumers, tasks) = (Vec::with_capacity(16), Vec::with_capacity(16), Vec::with_capacity(16));
        let suspensions = Some(Box::new(Suspensions { new: Vec::new(), words: Vec::with_capacity(256) }));
        let mut solver = Solver { tables, consumers, tasks, suspensions, ..Solver::default() };
        self.table(code, &mut solver, call, few(inputs), 0)?;
        while let Some(task) = solver.tasks.pop().filter(|_| !wants_one || solver.tables[0].answers.count == 0) {
            let owner = match task {
                Task::Start(table, _) => table,
                Task::Resume(consumer) => solver.consumers[consumer].owner,
            };
            self.check_interrupt()?;
            if let Err(fault) = self.work_on(code, &mut solver, owner, task) {
                let table = &solver.tables[owner];
                return Err(if owner == 0 {
                    fault
                } else {
                    fault.inside(|| self.describe_call(code, table.call, &table.inputs))
                });
            }
        }
        Ok(solver.tables.swap_remove(0).answers)
    }

    fn table<'c>(
        &self,
        code: &'c Code,
        solver: &mut Solver<'c>,
        call: &'c Call,
        inputs: Words,
        depth: u32,
    ) -> Fallible<usize> {
        let (routine, heap) = (code.routine(call), &self.board.heap);
        let key = heap.key_of_all(std::ptr::from_ref(routine).addr() as u64, &inputs);
        let is_it = |table: &Table| {
            std::ptr::eq(table.routine, routine)
                && table.inputs.iter().zip(&inputs).all(|(&a, &b)| heap.identical(a, b))
        };
        if let Some(table) = solver.by_call.find(key, |table| is_it(&solver.tables[table as usize])) {
            return Ok(table as usize);
        }
        if depth > limits::RECURSION_DEPTH {
            let most = limits::RECURSION_DEPTH;
            return Err(Fault::new(format!(
                "limit reached: a relation may recur at most {most} deep; is the recursion endless?"
            )));
        }
        let table = solver.tables.len();
        solver.tables.push(Table {
            call,
            routine,
            inputs,
            answers: TupleSet::default(),
            consumers: SmallVec::new(),
            depth,
        });
        solver.by_call.insert(key, table as u32);
        solver.tasks.push(Task::Start(table, 0));
        Ok(table)
    }

    fn work_on<'c>(&mut self, code: &'c Code, solver: &mut Solver<'c>, owner: usize, task: Task) -> Fallible<()> {
        let Table { routine, depth, .. } = solver.tables[owner];
        let Body::Answers { branches, width, .. } = &routine.body else { return Ok(()) };
        // A test needs no second proof.
        if *width == 0 && solver.tables[owner].answers.count > 0 {
            return Ok(());
        }
        let inputs = few::<4>(&solver.tables[owner].inputs);
        let suspensions = solver.suspensions.take().unwrap_or_default();
        let (branch, suspensions, matches) = self.in_routine(routine, &inputs, |this| {
            let (branch, node) = match task {
                Task::Start(_, index) => {
                    solver.tasks.extend((index + 1 < branches.len()).then_some(Task::Start(owner, index + 1)));
                    (&branches[index], branches[index].query.root(&code.symbols))
                }
                Task::Resume(index) => {
                    let consumer = &mut solver.consumers[index];
                    let answers = &solver.tables[consumer.source].answers;
                    let width = answers.words.len() / answers.count;
                    let frame = consumer.suspension.kept + consumer.suspension.call.inputs.len();
                    this.set_regs(0, &suspensions.words[frame..][..routine.size as usize]);
                    this.set_regs(consumer.suspension.first, &answers.words[consumer.taken * width..][..width]);
                    consumer.taken += 1;
                    consumer.is_due = consumer.taken < answers.count;
                    solver.tasks.extend(consumer.is_due.then_some(Task::Resume(index)));
                    (consumer.branch, consumer.suspension.next)
                }
            };
            let mut search = Search::new(&branch.query, Sink::Gather(&branch.results));
            search.suspended = Some(suspensions);
            this.gather(code, &mut search, node).map(|matches| (branch, search.suspended.take(), matches))
        })?;

        let mut suspensions = suspensions.unwrap_or_default();
        solver.size += suspensions.new.len();
        while let Some(suspension) = suspensions.new.pop() {
            let inputs = few(&suspensions.words[suspension.kept..][..suspension.call.inputs.len()]);
            let source = self.table(code, solver, suspension.call, inputs, depth + 1)?;
            let is_due = solver.tables[source].answers.count > 0;
            solver.tasks.extend(is_due.then_some(Task::Resume(solver.consumers.len())));
            solver.tables[source].consumers.push(solver.consumers.len());
            solver.consumers.push(Consumer { suspension, owner, branch, source, taken: 0, is_due });
        }
        solver.suspensions = Some(suspensions);
        let table = &mut solver.tables[owner];
        let new =
            (0..matches.count).filter(|&index| table.answers.insert(&self.board.heap, matches.results(index))).count();
        self.recycle(matches.words);
        for &consumer in table.consumers.iter().rev().filter(|_| new > 0) {
            if !std::mem::replace(&mut solver.consumers[consumer].is_due, true) {
                solver.tasks.push(Task::Resume(consumer));
            }
        }
        solver.size += new;
        if solver.size > limits::RECURSION_SIZE {
            let most = limits::RECURSION_SIZE;
            return Err(Fault::new(format!(
                "limit reached: a recursive relation may lead to at most {most} calls and answers"
            )));
        }
        Ok(())
    }
}
