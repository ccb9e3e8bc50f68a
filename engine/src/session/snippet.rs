//! Directives and conditions that are no part of the program.

use stagecue_dsl::Source;
use stagecue_dsl::ir::{self, Name, Node};

use crate::compile::form::Branch;
use crate::compile::{Code, Locals, instance_literal, routine, spelled};
use crate::error::Fallible;
use crate::{Error, Session, Value};

/// The matches of some conditions, in firing order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matches {
    /// The variables that the conditions bind.
    pub variables: Vec<Name>,
    /// For each match, the value of each variable.
    pub rows: Vec<Vec<Value>>,
}

/// Compiled conditions, the size of their frame, and the variable that each result is.
pub(super) type Conditions = (Branch, u32, Vec<ir::Var>);

impl Session {
    /// Runs directives, such as `remember that edge(a, b) and invoke ruleset paths`.
    pub fn execute(&mut self, directives: impl Into<Source>) -> Result<(), Error> {
        let snippet = self.program.checked().directives(directives.into()).map_err(Error::Load)?;
        self.run_snippet(&snippet)
    }

    /// Runs facts, `instance` sentences and `do` sentences, as they would be written in a file.
    pub fn execute_sentences(&mut self, sentences: impl Into<Source>) -> Result<(), Error> {
        let snippet = self.program.checked().sentences(sentences.into()).map_err(Error::Load)?;
        self.run_snippet(&snippet)
    }

    fn run_snippet(&mut self, snippet: &stagecue_dsl::Snippet) -> Result<(), Error> {
        self.with_locals(&snippet.body, Some(&snippet.source), |this, code, locals| {
            this.run_script(
                code,
                &routine::script(&code.symbols, Some(locals), &snippet.body.variables, &snippet.body.goals),
            )
        })
    }

    /// Finds the matches of conditions, such as `C is a customer and C's balance > 100`.
    pub fn query(&mut self, conditions: impl Into<Source>) -> Result<Matches, Error> {
        self.query_first(conditions, usize::MAX)
    }

    /// Finds the first matches of conditions, and looks no further.
    pub fn query_first(&mut self, conditions: impl Into<Source>, most: usize) -> Result<Matches, Error> {
        let snippet = self.program.checked().conditions(conditions.into()).map_err(Error::Load)?;
        self.matches_of(&snippet.body, Some(&snippet.source), &[], most)
    }

    /// The arguments of the oldest facts with this name and arity.
    pub fn first_facts(&mut self, name: &str, arity: usize, most: usize) -> Vec<Vec<Value>> {
        let arguments = (0..arity as u32).map(|index| ir::Expr::Var(ir::Var(index))).collect();
        let goals = vec![ir::Goal { kind: ir::GoalKind::Fact(name.into(), arguments), span: Default::default() }];
        let body = ir::Body { variables: vec!["#".into(); arity], goals, span: Default::default() };
        self.matches_of(&body, None, &[], most).map_or_else(|_| Vec::new(), |matches| matches.rows)
    }

    /// The first matches of checked conditions, with some of their variables given.
    pub(crate) fn matches_of(
        &mut self,
        body: &ir::Body,
        source: Option<&Source>,
        given: &[(ir::Var, Value)],
        most: usize,
    ) -> Result<Matches, Error> {
        self.with_locals(body, source, |this, code, locals| {
            let variables: Vec<_> = given.iter().map(|(var, _)| *var).collect();
            let compiled = routine::question(&code.symbols, locals, body, &variables);
            this.matches_for(code, body, &compiled, given.iter().map(|(_, value)| value), most)
        })
    }

    pub(super) fn matches_for<'v>(
        &mut self,
        code: &Code,
        body: &ir::Body,
        (branch, size, shown): &Conditions,
        given: impl Iterator<Item = &'v Value>,
        most: usize,
    ) -> Fallible<Matches> {
        self.in_frame(*size, |this| {
            for (reg, value) in (0..).zip(given) {
                let value = this.board.heap.import(value)?;
                this.set_reg(reg, value);
            }
            let matches = this.solutions(code, branch, most, false)?;
            Ok(Matches {
                variables: shown.iter().map(|var| body.variables[var.0 as usize].clone()).collect(),
                rows: (0..matches.count.min(most))
                    .map(|index| this.board.heap.export_all(matches.results(index)))
                    .collect(),
            })
        })
    }

    /// Gives what the goals spell a place in this session, and keeps it there while they run.
    fn with_locals<T>(
        &mut self,
        body: &ir::Body,
        source: Option<&Source>,
        run: impl FnOnce(&mut Self, &Code, &Locals) -> Fallible<T>,
    ) -> Result<T, Error> {
        let (mut names, mut instances, mut predicates) = (Vec::new(), Vec::new(), Vec::new());
        for goal in &body.goals {
            Node::Goal(goal).walk(&mut |node| {
                spelled(node, &mut |name| names.push(name), &mut |name, arity| predicates.push((name.clone(), arity)));
                instances.extend(if let Node::Expr(expr) = node { instance_literal(expr) } else { None });
                true
            });
        }
        self.enter(source, |this, code| {
            let mut locals = Locals::default();
            for name in names {
                locals.names.insert(name.clone(), this.board.heap.name(name)?);
            }
            for instance in instances {
                locals.instances.insert(instance.clone(), this.board.heap.import(&instance)?);
            }
            for (name, arity) in predicates {
                locals.tables.insert((name.clone(), arity), this.board.table(&name, arity));
            }
            this.in_frame(0, |this| {
                locals.names.values().chain(locals.instances.values()).for_each(|&word| this.hold(word));
                run(this, code, &locals)
            })
        })
    }
}
