//! Compiles whole definitions other than rules.

use stagecue_dsl::ir::{self, GoalKind, Node};

use super::Symbols;
use super::form::{Body, Branch, Case, Routine, Script, Statement, StatementKind};
use super::scope::{Compiler, Locals, Role};

impl<'a> Compiler<'a> {
    /// Starts the next clause, whose first registers are the inputs.
    fn clause(&mut self, variables: &'a [ir::Name], span: stagecue_dsl::Span, inputs: usize) {
        (self.variables, self.span, self.observable) = (variables, span, false);
        let scope = self.scope();
        (scope.next, scope.bindings) = (0, Vec::new());
        scope.registers(inputs);
    }

    fn finish(mut self, inputs: usize, body: Body) -> Routine {
        Routine {
            inputs: (0..inputs as u32).collect(),
            size: self.scope().size.max(inputs as u32),
            body,
            lookup: Default::default(),
        }
    }
}

/// A relation for callers that give these of its arguments and want the others.
pub fn relation(symbols: &Symbols, relation: &ir::Relation, given: &[bool]) -> Routine {
    let goals = || relation.clauses.iter().flat_map(|clause| &clause.body.goals);
    let is_declarative = !relation.has_effects && goals().all(|goal| symbols.is_condition(goal));
    let mut compiler = Compiler::new(symbols, &[], if relation.has_effects { Role::Directives } else { Role::Routine });
    compiler.cycle = relation.cycle.filter(|_| is_declarative);
    let inputs = given.iter().filter(|given| **given).count();
    let width = given.len() - inputs;

    let (mut branches, mut blocks) = (Vec::new(), Vec::new());
    for ir::Clause { head, body } in &relation.clauses {
        let part =
            |wanted| head.iter().zip(given).filter(move |(_, given)| **given == wanted).map(|(pattern, _)| pattern);
        compiler.clause(&body.variables, body.span, inputs);
        if is_declarative {
            (0..).zip(part(true)).for_each(|(reg, pattern)| compiler.unify(reg, pattern));
            compiler.conditions(&body.goals);
            compiler.span = body.span;
            let results = part(false).map(|output| compiler.known(output)).collect();
            branches.push(compiler.branch(results));
        } else {
            let mut block = Vec::new();
            compiler.scope().head = part(false).flat_map(|output| variables(Node::Expr(output))).collect();
            compiler.matching((0..).zip(part(true)), &mut block);
            block.extend(if relation.is_action {
                compiler.directives(&body.goals)
            } else {
                compiler.attempt(&body.goals)
            });
            let answer = part(false).map(|output| compiler.expr(output)).collect();
            block.push(Statement { kind: StatementKind::Yield(answer), span: body.span });
            blocks.push(block);
        }
    }
    let tabled = goals().any(|goal| compiler.is_recursive(goal));
    compiler
        .finish(inputs, if is_declarative { Body::Answers { branches, width, tabled } } else { Body::Clauses(blocks) })
}

pub fn variables(node: Node) -> Vec<ir::Var> {
    let mut found = Vec::new();
    node.walk(&mut |node| {
        if let Node::Expr(ir::Expr::Var(var)) = node {
            found.push(*var);
        }
        true
    });
    found
}

pub fn function(symbols: &Symbols, function: &ir::Function, arity: usize) -> Routine {
    let mut compiler = Compiler::new(symbols, &[], Role::Routine);
    let cases = function.cases.iter().map(|case| {
        compiler.clause(&case.variables, case.span, arity);
        (0..).zip(&case.head).for_each(|(reg, pattern)| compiler.unify(reg, pattern));
        Case { span: Some(case.span), ..compiler.case(&[], &case.value) }
    });
    let body = Body::Cases(cases.collect());
    compiler.finish(arity, body)
}

/// A default, whose one input is the instance.
pub fn formula(symbols: &Symbols, formula: &ir::Formula) -> Routine {
    let mut compiler = Compiler::new(symbols, &[], Role::Routine);
    compiler.clause(&formula.variables, formula.span, 1);
    if formula.reads_its {
        compiler.bind(ir::Var(0), 0, None);
    }
    let case = Case { span: Some(formula.span), ..compiler.case(&[], &formula.value) };
    compiler.finish(1, Body::Cases(vec![case]))
}

/// Takes the instance.
pub fn launch(symbols: &Symbols, launch: &ir::Launch) -> Routine {
    reaction(symbols, &[&ir::Expr::Var(launch.instance)], &launch.conditions, &launch.body, launch.body.goals.clone())
}

/// Takes the owner, the old value and the new. A constraint fails if the write is to be refused.
pub fn trigger(symbols: &Symbols, trigger: &ir::Trigger, is_constraint: bool) -> Routine {
    let goal = |kind| ir::Goal { kind, span: trigger.check.first().map_or(trigger.body.span, |check| check.span) };
    let mut goals = trigger.body.goals.clone();
    if is_constraint {
        goals.push(goal(GoalKind::Fail));
        goals = vec![goal(GoalKind::If { condition: trigger.check.clone(), then: Vec::new(), otherwise: goals })];
    }
    reaction(symbols, &[&trigger.owner, &trigger.from, &trigger.to], &trigger.conditions, &trigger.body, goals)
}

fn reaction(
    symbols: &Symbols,
    head: &[&ir::Expr],
    conditions: &[ir::Goal],
    body: &ir::Body,
    goals: Vec<ir::Goal>,
) -> Routine {
    let mut compiler = Compiler::new(symbols, &[], Role::Directives);
    compiler.clause(&body.variables, body.span, head.len());
    let mut test = Vec::new();
    compiler.matching((0..).zip(head.iter().copied()), &mut test);
    test.extend(compiler.attempt(conditions));
    let kinds = [StatementKind::If(test, compiler.directives(&goals), Vec::new()), StatementKind::Yield(Box::new([]))];
    let block = kinds.into_iter().map(|kind| Statement { kind, span: body.span }).collect();
    compiler.finish(head.len(), Body::Clauses(vec![block]))
}

pub fn script(symbols: &Symbols, locals: Option<&Locals>, variables: &[ir::Name], goals: &[ir::Goal]) -> Script {
    let mut compiler = Compiler { locals, ..Compiler::new(symbols, variables, Role::Directives) };
    let block = compiler.directives(goals);
    Script { size: compiler.scope().size, block }
}

/// Conditions that the host asks about, with some of their variables given in the first registers.
/// Returns the size of the frame and the variable that each result is, too.
pub fn question(symbols: &Symbols, locals: &Locals, body: &ir::Body, given: &[ir::Var]) -> (Branch, u32, Vec<ir::Var>) {
    let mut compiler = Compiler { locals: Some(locals), ..Compiler::new(symbols, &[], Role::Directives) };
    compiler.clause(&body.variables, body.span, given.len());
    (0..).zip(given).for_each(|(reg, var)| compiler.bind(*var, reg, None));
    compiler.conditions(&body.goals);
    let (shown, results) = compiler.bound_variables().into_iter().unzip();
    (compiler.branch(results), compiler.scope().size, shown)
}

impl Compiler<'_> {
    /// Each variable once, in the order of binding.
    pub fn bound_variables(&mut self) -> Vec<(ir::Var, u32)> {
        let bound: ir::Table<_, _> = self.scope().bindings.iter().map(|binding| (binding.var, binding.reg)).collect();
        bound.into_iter().collect()
    }
}
