//! Compiles directives, and the clauses that mix them with conditions.

use stagecue_dsl::ir::{self, Comparison, GoalKind, Var};

use super::form::{Block, Creation, Expr, Statement, StatementKind, Update};
use super::scope::{Binding, Compiler};
use crate::board::Column;
use crate::explain::Check;

impl Compiler<'_> {
    /// Goals that run once each.
    pub fn directives(&mut self, goals: &[ir::Goal]) -> Block {
        self.block(goals, false)
    }

    /// Goals in which a failure goes back to the last condition that has another match.
    pub fn attempt(&mut self, goals: &[ir::Goal]) -> Block {
        self.block(goals, true)
    }

    fn block(&mut self, mut goals: &[ir::Goal], backtracks: bool) -> Block {
        let mut block = Block::new();
        while let Some(goal) = goals.first() {
            let most = if backtracks { goals.len() } else { 1 };
            let count = goals.iter().take(most).take_while(|goal| self.symbols.is_condition(goal)).count();
            let (conditions, rest) = goals.split_at(count.max(1));
            if count == 0 {
                self.directive(goal, backtracks, &mut block);
            } else {
                let mut statement = self.search(conditions, backtracks);
                statement.span.end = conditions[count - 1].span.end.max(goal.span.end);
                block.push(statement);
            }
            goals = rest;
        }
        block.shrink_to_fit();
        block
    }

    fn search(&mut self, conditions: &[ir::Goal], backtracks: bool) -> Statement {
        let span = conditions[0].span;
        if let [ir::Goal { kind: GoalKind::Compare(target @ ir::Expr::Var(var), Comparison::Equal, value), .. }] =
            conditions
            && !self.is_ground(target)
            && !backtracks
        {
            let (value, reg) = (self.expr(value), self.scope().registers(1));
            self.bind(*var, reg, None);
            return Statement { kind: StatementKind::Let(reg, value), span };
        }
        let mark = self.mark();
        self.conditions(conditions);
        let branch = Box::new(self.branch_since(mark));
        let has_choices = backtracks && !branch.query.order.is_empty();
        Statement { kind: if has_choices { StatementKind::Each(branch) } else { StatementKind::First(branch) }, span }
    }

    fn refutation(&mut self, check: &ir::Goal, goals: &[ir::Goal]) -> StatementKind {
        let mut given = Vec::new();
        ir::Node::Goal(check).walk(&mut |node| {
            if let ir::Node::Expr(ir::Expr::Var(var)) = node
                && let Some(Binding { reg, .. }) = self.scope().find(*var)
            {
                let binding = (self.variables[var.0 as usize].clone(), reg);
                given.extend((!given.contains(&binding)).then_some(binding));
            }
            true
        });
        StatementKind::Refute(Check { variables: self.variables.into(), goals: goals.into(), given }.into())
    }

    fn directive(&mut self, goal: &ir::Goal, backtracks: bool, block: &mut Block) {
        let span = goal.span;
        self.span = span;
        let fail = || vec![Statement { kind: StatementKind::Fail, span }];
        let kind = match &goal.kind {
            GoalKind::Update(place, kind, value) => {
                let update = |this: &mut Self, column| Update {
                    owner: this.expr(&place.owner),
                    column,
                    kind: *kind,
                    value: this.expr(value),
                };
                match &place.slot {
                    ir::Expr::Name(slot) => StatementKind::Update(update(self, self.column(&place.owner, slot))),
                    slot => StatementKind::UpdateAny(self.expr(slot).into(), update(self, Column::anywhere(0)).into()),
                }
            }
            GoalKind::Create { into, frame, called, slots } => {
                let known = if let ir::Expr::Name(name) = frame {
                    self.symbols.program().frames.get_index_of(name)
                } else {
                    None
                };
                let known = known.map(|frame| frame as u32);
                let creation = Creation {
                    frame: known.filter(|&it| it != self.symbols.schema.global).ok_or_else(|| self.expr(frame)),
                    called: called.as_ref().map(|name| self.expr(name)),
                    columns: slots.iter().map(|(slot, _)| self.column_of(known, slot)).collect(),
                    values: slots.iter().map(|(_, value)| self.expr(value)).collect(),
                    into: if let ir::Expr::Var(_) = into { self.scope().registers(1) } else { u32::MAX },
                };
                if let ir::Expr::Var(var) = into {
                    self.bind(*var, creation.into, known);
                }
                StatementKind::Create(Box::new(creation))
            }
            GoalKind::Destroy(instance) => StatementKind::Destroy(self.expr(instance)),
            GoalKind::Remember(name, arguments) | GoalKind::Conclude(name, arguments) => StatementKind::Remember {
                table: self.table(name, arguments.len()),
                arguments: self.exprs(arguments),
                concluded: matches!(goal.kind, GoalKind::Conclude(..)),
            },
            GoalKind::Forget(name, arguments) => self.enclosed(|this| {
                this.observable = this.symbols.is_observable(ir::Node::Goal(goal));
                let row = this.fact(name, arguments);
                StatementKind::Forget(this.table(name, arguments.len()), Box::new(this.branch(vec![row])))
            }),
            GoalKind::Check(goals) => {
                // Within a clause, failing is only the way to the next one.
                let otherwise =
                    if backtracks { fail() } else { vec![Statement { kind: self.refutation(goal, goals), span }] };
                StatementKind::If(self.attempt(goals), Block::new(), otherwise)
            }
            GoalKind::Not(goals) => StatementKind::If(self.enclosed(|this| this.attempt(goals)), fail(), Block::new()),
            GoalKind::Exists(goals) => {
                StatementKind::If(self.enclosed(|this| this.attempt(goals)), Block::new(), fail())
            }
            GoalKind::Or(branches) => {
                let branches = branches.iter().map(|goals| self.path(|this| this.attempt(goals))).collect();
                StatementKind::Or(self.merge(branches, |_| true))
            }
            GoalKind::If { condition, then, otherwise } => {
                let mut test = Block::new();
                let then = self.path(|this| {
                    test = this.attempt(condition);
                    this.block(then, backtracks)
                });
                let otherwise = self.path(|this| this.block(otherwise, backtracks));
                let head = self.scope().head.clone();
                let mut paths = self.merge(vec![then, otherwise], |var| head.contains(&var)).into_iter();
                StatementKind::If(test, paths.next().unwrap_or_default(), paths.next().unwrap_or_default())
            }
            GoalKind::ForEvery(conditions, body) => self.enclosed(|this| {
                let mark = this.mark();
                this.conditions(conditions);
                StatementKind::ForEvery(Box::new(this.branch_since(mark)), this.directives(body))
            }),
            GoalKind::ForRange { counter, from, to, step, body } => self.enclosed(|this| {
                let bounds = Box::new([from, to, step].map(|bound| this.expr(bound)));
                let reg = this.scope().registers(1);
                this.bind(*counter, reg, None);
                StatementKind::ForRange(reg, bounds, this.directives(body))
            }),
            GoalKind::While(test, body) => {
                self.enclosed(|this| StatementKind::While(this.attempt(test), this.directives(body)))
            }
            GoalKind::Repeat(body, test) => {
                self.enclosed(|this| StatementKind::Repeat(this.directives(body), this.attempt(test)))
            }
            GoalKind::Invoke(ruleset) => StatementKind::Invoke(self.expr(ruleset)),
            GoalKind::Halt => StatementKind::Halt,
            GoalKind::Cut => StatementKind::Cut,
            GoalKind::Restart => StatementKind::Restart,
            GoalKind::Ask(name) => {
                StatementKind::Ask(self.symbols.program().questions.get_index_of(name).unwrap_or_default())
            }
            GoalKind::Builtin(procedure, arguments) => StatementKind::Builtin(*procedure, self.exprs(arguments)),
            GoalKind::Host(name, arguments) => {
                StatementKind::Host(self.symbols.host(name, arguments.len()), self.exprs(arguments))
            }
            GoalKind::Call(name, arguments) => {
                let (call, outputs) = self.call(name, arguments);
                let first = self.scope().registers(outputs.len());
                block.push(Statement { kind: StatementKind::Call(call, first), span });
                return self.matching((first..).zip(&outputs), block);
            }
            _ => StatementKind::Fail,
        };
        block.push(Statement { kind, span });
    }

    /// Matches registers against patterns, with a statement only if that takes any work.
    pub fn matching<'e>(&mut self, patterns: impl Iterator<Item = (u32, &'e ir::Expr)>, block: &mut Block) {
        let mark = self.mark();
        patterns.for_each(|(reg, pattern)| self.unify(reg, pattern));
        if !self.scope().draft.items.is_empty() {
            block.push(Statement { kind: StatementKind::First(Box::new(self.branch_since(mark))), span: self.span });
        }
    }

    /// One of several ways on, with the variables that it binds.
    fn path(&mut self, compile: impl FnOnce(&mut Self) -> Block) -> (Block, Vec<Binding>) {
        let mark = self.mark();
        (compile(self), self.scope().bindings.split_off(mark))
    }

    /// Binds the variables that every path binds, if it does not end in failure, and that may `leave` them.
    fn merge(&mut self, mut paths: Vec<(Block, Vec<Binding>)>, leaves: impl Fn(Var) -> bool) -> Vec<Block> {
        let goes_on = |block: &Block| !matches!(block.last(), Some(Statement { kind: StatementKind::Fail, .. }));
        let mut open: Vec<_> = paths.iter_mut().filter(|(block, _)| goes_on(block)).collect();
        let candidates: Vec<Var> = open.iter().take(1).flat_map(|path| &path.1).map(|binding| binding.var).collect();
        for var in candidates {
            let source =
                |bindings: &[Binding]| bindings.iter().rfind(|binding| binding.var == var).map(|binding| binding.reg);
            let sources: Option<Vec<_>> = open.iter().map(|path| source(&path.1)).collect();
            if let Some(sources) = sources.filter(|_| leaves(var) && self.lookup(var).is_none()) {
                let reg = self.scope().registers(1);
                self.bind(var, reg, None);
                for (path, source) in open.iter_mut().zip(sources) {
                    path.0.push(Statement { kind: StatementKind::Let(reg, Expr::Reg(source)), span: self.span });
                }
            }
        }
        paths.into_iter().map(|(block, _)| block).collect()
    }

    fn column(&self, owner: &ir::Expr, slot: &str) -> Column {
        let frame = match owner {
            ir::Expr::Name(name) if &**name == ir::GLOBAL => Some(self.symbols.schema.global),
            _ => self.instance(self.level(), owner).map(|(_, frame)| frame),
        };
        self.column_of(frame, slot)
    }

    fn column_of(&self, frame: Option<u32>, slot: &str) -> Column {
        let slot = self.name(slot).object_index();
        frame.map_or(Column::anywhere(slot), |frame| self.symbols.schema.column(frame, slot))
    }
}
