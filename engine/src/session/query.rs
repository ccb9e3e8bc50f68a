//! Conditions that are read once and run often.

use std::sync::Arc;

use stagecue_dsl::ir::{Expr, Node, Var};
use stagecue_dsl::{Snippet, Source};

use super::snippet::Conditions;
use crate::compile::{Locals, instance_literal, routine, spelled};
use crate::{Error, Matches, Program, Session, Value};

/// Conditions made ready by [`Program::prepare`]. One serves every session of the program, on any thread.
#[derive(Clone)]
pub struct Query {
    program: Program,
    snippet: Arc<Snippet>,
    given: usize,
    /// None if it spells a name or a fact that the program does not, which each session numbers in its own way.
    compiled: Option<Arc<Conditions>>,
}

impl Program {
    /// Checks and compiles conditions for [`Session::select`] and [`Session::find`], which give the variables in
    /// `given` their values.
    pub fn prepare(&self, conditions: impl Into<Source>, given: &[&str]) -> Result<Query, Error> {
        let symbols = &self.code.symbols;
        let snippet = self.checked().query(conditions.into(), given).map_err(Error::Load)?;
        let (mut own_names, mut own_facts, mut is_used) = (true, true, vec![false; given.len()]);
        for goal in &snippet.body.goals {
            Node::Goal(goal).walk(&mut |node| {
                spelled(node, &mut |name| own_names &= symbols.name(name).is_some(), &mut |name, arity| {
                    own_facts &= symbols.predicates.contains(&(name.clone(), arity))
                });
                match node {
                    Node::Expr(&Expr::Var(Var(var))) if (var as usize) < given.len() => is_used[var as usize] = true,
                    Node::Expr(expr) => own_names &= instance_literal(expr).is_none(),
                    Node::Goal(_) => {}
                }
                true
            });
        }
        if let Some(unused) = is_used.iter().position(|is_used| !is_used) {
            return Err(Error::Invalid(format!("the query makes no use of a variable `{}`", given[unused])));
        }
        let variables: Vec<_> = (0..given.len() as u32).map(Var).collect();
        let compile = || Arc::new(routine::question(symbols, &Locals::default(), &snippet.body, &variables));
        let compiled = (own_names && own_facts).then(compile);
        Ok(Query { program: self.clone(), snippet: Arc::new(snippet), given: given.len(), compiled })
    }
}

impl Session {
    /// Runs a prepared query with a value for each given variable. The matches hold the other variables.
    pub fn find(&mut self, query: &Query, given: &[Value]) -> Result<Matches, Error> {
        let Snippet { source, body } = &*query.snippet;
        let names = &body.variables[..query.given];
        if given.len() != names.len() {
            let (wanted, count) = (names.join(", "), given.len());
            return Err(Error::Invalid(format!("the query takes values for [{wanted}], and is given {count}")));
        }
        if let Some(index) = given.iter().position(|value| matches!(value, Value::Unknown)) {
            return Err(Error::Invalid(format!("the query's `{}` is given no value", names[index])));
        }
        // After a reload, the same words may mean something else.
        if !Arc::ptr_eq(&query.program.code, &self.program.code) {
            let query = self.program.prepare(source.clone(), &names.iter().map(|name| &**name).collect::<Vec<_>>())?;
            return self.find(&query, given);
        }
        let mut matches = match &query.compiled {
            Some(compiled) => {
                self.enter(Some(source), |this, code| this.matches_for(code, body, compiled, given.iter(), usize::MAX))
            }
            None => {
                let given: Vec<_> = (0..).map(Var).zip(given.iter().cloned()).collect();
                self.matches_of(body, Some(source), &given, usize::MAX)
            }
        }?;
        let is_shown: Vec<_> = matches.variables.iter().map(|it| !names.contains(it) && !it.contains('#')).collect();
        keep(&mut matches.variables, &is_shown);
        matches.rows.iter_mut().for_each(|row| keep(row, &is_shown));
        Ok(matches)
    }
}

fn keep<T>(items: &mut Vec<T>, wanted: &[bool]) {
    let mut wanted = wanted.iter();
    items.retain(|_| wanted.next() == Some(&true));
}
