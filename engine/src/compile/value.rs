//! Compiles values and patterns.

use stagecue_dsl::ir::{self, Comparison, Operator};

use super::form::{Body, Call, Case, Expr, Generator, ItemKind, Pattern, Reg, SiteKind, Source};
use super::scope::{Compiler, Role};
use super::symbols::instance_literal;
use crate::board::{Column, Domain, Word};

impl Compiler<'_> {
    pub fn expr(&mut self, expr: &ir::Expr) -> Expr {
        self.expr_at(self.level(), expr)
    }

    pub fn exprs(&mut self, exprs: &[ir::Expr]) -> Box<[Expr]> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    /// Only a plain chain of slots is ever compiled for a level other than the innermost.
    fn expr_at(&mut self, level: usize, expr: &ir::Expr) -> Expr {
        match expr {
            ir::Expr::Int(int) => Word::try_small(*int).map_or(Expr::Large(*int), Expr::Const),
            ir::Expr::Float(float) if float.is_finite() => Expr::Const(Word::float(*float)),
            ir::Expr::Float(_) => Expr::Invalid("this number is too large".into()),
            ir::Expr::Name(name) => Expr::Const(self.name(name)),
            ir::Expr::Unknown => Expr::Const(Word::UNKNOWN),
            ir::Expr::Wildcard => Expr::Invalid("`_` stands for any value, but one is needed here".into()),
            ir::Expr::Var(var) => match self.lookup(*var) {
                Some((owner, binding)) => self.capture(Expr::Reg(binding.reg), owner, level),
                None => Expr::Invalid(format!("`{}` has no value here", self.variables[var.0 as usize]).into()),
            },
            ir::Expr::Global(name) => {
                let global = self.global(level, name);
                match self.symbols.program().questions.get_index_of(name) {
                    Some(question) => Expr::Question(question, Box::new(global)),
                    None => global,
                }
            }
            ir::Expr::List(items) if items.is_empty() => Expr::Const(Word::NOTHING),
            ir::Expr::List(items) => Expr::Compound(Word::NOTHING, self.exprs(items)),
            ir::Expr::Term(name, items) => match instance_literal(expr) {
                Some(instance) => Expr::Const(
                    self.locals.and_then(|it| it.instances.get(&instance).copied()).unwrap_or(Word::UNKNOWN),
                ),
                None => Expr::Compound(self.name(name), self.exprs(items)),
            },
            ir::Expr::Slot(owner, slot) => match self.home(expr) {
                Some(home) if home < level => {
                    let value = self.expr_at(home, expr);
                    self.capture(value, home, level)
                }
                _ => self.slot(level, owner, slot),
            },
            ir::Expr::Negate(operand) => {
                Expr::arithmetic(Expr::Const(Word::ZERO), vec![(Operator::Subtract, self.expr(operand))])
            }
            ir::Expr::Arithmetic(first, rest) => {
                let first = self.expr(first);
                Expr::arithmetic(
                    first,
                    rest.iter().map(|(operator, operand)| (*operator, self.expr(operand))).collect(),
                )
            }
            ir::Expr::Builtin(builtin, arguments) => Expr::Builtin(*builtin, self.exprs(arguments)),
            ir::Expr::Function(name, arguments) => {
                let function = self.symbols.program().functions.get_index_of(&(name.clone(), arguments.len()));
                Expr::Function(function.unwrap_or_default(), self.exprs(arguments))
            }
            ir::Expr::Host(name, arguments) => {
                Expr::Host(self.symbols.host(name, arguments.len()), self.exprs(arguments))
            }
            ir::Expr::If(condition, then, otherwise) => {
                let call = self.inner(|this| Body::Cases(vec![this.case(condition, then)]));
                Expr::If(Box::new(call), Box::new(self.expr(otherwise)))
            }
            ir::Expr::Aggregate(aggregate) => {
                let call = self.inner(|this| {
                    this.conditions(&aggregate.over);
                    let term = (aggregate.fold != ir::Fold::Number).then(|| this.known(&aggregate.of));
                    Body::Fold(aggregate.fold, this.branch(term.into_iter().collect()))
                });
                self.value_cell(call).map_or_else(|call| Expr::Aggregate(Box::new(call)), Expr::Reg)
            }
        }
    }

    /// The value for the first match of some conditions, which continue the query in hand.
    pub fn case(&mut self, conditions: &[ir::Goal], value: &ir::Expr) -> Case {
        self.conditions(conditions);
        let guard = self.branch_since(0);
        Case { guard, value: self.expr(value), span: None }
    }

    /// The register of a value, without which the query in hand has no match.
    pub fn known(&mut self, value: &ir::Expr) -> Reg {
        self.observable = self.symbols.is_observable(ir::Node::Expr(value));
        let value = self.expr(value);
        let reg = self.scope().registers(1);
        self.item(ItemKind::Match(value, Pattern::Bind(reg)));
        reg
    }

    /// In a rule's conditions, reads a value through a cell. Elsewhere, hands the call back.
    fn value_cell(&mut self, call: Call) -> Result<Reg, Call> {
        match self.scope().role {
            Role::Network { lenient } => Ok(self.cell(call, SiteKind::Value { lenient }, 1)),
            _ => Err(call),
        }
    }

    /// One side of an equality. If a function there reads the blackboard, a rule gives its value a cell: as the other
    /// side stays what it is, another value is another answer.
    pub fn side(&mut self, value: &ir::Expr) -> Expr {
        if !matches!(self.scope().role, Role::Network { .. }) || !self.symbols.is_opaque(ir::Node::Expr(value)) {
            return self.expr(value);
        }
        let call = self.inner(|this| Body::Cases(vec![this.case(&[], value)]));
        Expr::Reg(self.cell(call, SiteKind::Value { lenient: false }, 1))
    }

    pub fn global(&mut self, level: usize, name: &str) -> Expr {
        match self.symbols.stored_global(name) {
            Some((offset, slot)) => Expr::Global(offset, slot),
            None => self.slot(level, &ir::Expr::Name(ir::GLOBAL.into()), &ir::Expr::Name(name.into())),
        }
    }

    /// The outermost level at which a chain of stored slots can be read. Reading it there makes it an input of the
    /// routines below, so a rule's stamps cover it and its cells are shared by value.
    pub fn home(&self, expr: &ir::Expr) -> Option<usize> {
        match expr {
            ir::Expr::Name(_) => Some(0),
            ir::Expr::Global(name) if !self.symbols.program().questions.contains_key(name) => {
                self.symbols.stored_global(name).map(|_| 0)
            }
            ir::Expr::Var(var) => self.lookup(*var).map(|(level, _)| level),
            ir::Expr::Slot(owner, slot) => self.stored_slot(slot).and_then(|_| self.home(owner)),
            _ => None,
        }
    }

    /// A slot that is named outright and is nowhere a formula.
    fn stored_slot(&self, slot: &ir::Expr) -> Option<u32> {
        let ir::Expr::Name(name) = slot else { return None };
        self.name(name).as_object().filter(|slot| !self.symbols.schema.computed.contains(slot))
    }

    /// The register and frame of a variable that is known to be an instance.
    pub fn instance(&self, level: usize, owner: &ir::Expr) -> Option<(Reg, u32)> {
        let ir::Expr::Var(var) = owner else { return None };
        let binding = self.scopes[level].find(*var)?;
        Some((binding.reg, binding.frame?))
    }

    fn slot(&mut self, level: usize, owner: &ir::Expr, slot: &ir::Expr) -> Expr {
        let stored = self.stored_slot(slot);
        if let Some((slot, (reg, frame))) = stored.zip(self.instance(level, owner))
            && let Some(field) = self.field(level, reg, self.symbols.schema.column(frame, slot))
        {
            return field;
        }
        let (owner, slot) = (self.expr_at(level, owner), self.expr_at(level, slot));
        if !matches!(self.scopes[level].role, Role::Network { .. }) {
            return Expr::slot(owner, slot);
        }
        if let Some(slot) = stored {
            let reg = self.owner_pattern(level, owner);
            return self.field(level, reg, Column::anywhere(slot)).unwrap_or(Expr::Const(Word::UNKNOWN));
        }
        let read = Expr::Slot(Box::new([owner.clone(), slot.clone()]));
        if let Some((_, reg)) = self.scope().cells.iter().find(|(other, _)| other.same(&read)) {
            return Expr::Reg(*reg);
        }
        let call = self.inner(|this| {
            let [owner, slot] = [owner, slot].map(|input| this.capture(input, level, level + 1));
            let value = Expr::slot(owner, slot);
            Body::Cases(vec![Case { guard: this.branch(Vec::new()), value, span: None }])
        });
        let reg = self.value_cell(call).unwrap_or_default();
        if self.scope().role == (Role::Network { lenient: false }) {
            self.scope().cells.push((read, reg));
        }
        Expr::Reg(reg)
    }

    /// Reads a slot of a pattern's element, and has the pattern watch it.
    fn field(&mut self, level: usize, reg: Reg, column: Column) -> Option<Expr> {
        let scope = &mut self.scopes[level];
        if let Some(setter) = scope.draft.setter(reg)
            && let ItemKind::Generate(Generator { source: Source::Stored(_, watched), .. }) =
                &mut scope.draft.items[setter as usize].kind
            && !watched.contains(&column)
        {
            if scope.role == Role::Score {
                return None;
            }
            watched.push(column);
        }
        Some(Expr::Field(reg, column))
    }

    /// The element of a pattern that stands for whatever this value is, so that its slots have stamps and indexes.
    fn owner_pattern(&mut self, level: usize, owner: Expr) -> Reg {
        let known = self.scopes[level].draft.items.windows(2).find_map(|pair| match (&pair[0].kind, &pair[1].kind) {
            (
                ItemKind::Generate(Generator { source: Source::Stored(Domain::Owners, _), element, .. }),
                ItemKind::Same(_, other, _),
            ) => other.same(&owner).then_some(*element),
            _ => None,
        });
        known.unwrap_or_else(|| {
            let (element, _) = self.generate(level, Source::Stored(Domain::Owners, Default::default()), 0, 0);
            self.scopes[level].draft.push(ItemKind::Same(Expr::Reg(element), owner, false), self.span, false);
            element
        })
    }

    /// Matches a register against a pattern, in the query in hand.
    pub fn unify(&mut self, reg: Reg, pattern: &ir::Expr) {
        match pattern {
            ir::Expr::Wildcard => {}
            ir::Expr::Var(var) if !self.is_ground(pattern) => self.bind(*var, reg, None),
            _ => self.match_value(Expr::Reg(reg), pattern),
        }
    }

    pub fn match_value(&mut self, value: Expr, pattern: &ir::Expr) {
        if self.is_ground(pattern) {
            let other = self.side(pattern);
            return self.item(ItemKind::Compare(value, Comparison::Equal, other));
        }
        let mut values = Vec::new();
        let shape = self.shape(pattern, &mut values);
        self.item(ItemKind::Match(value, shape));
        values.into_iter().for_each(|(reg, value)| self.unify(reg, value));
    }

    /// Takes a value apart. The parts that must equal something are compared afterwards, since that something may
    /// read the pattern's own variables.
    fn shape<'e>(&mut self, pattern: &'e ir::Expr, values: &mut Vec<(Reg, &'e ir::Expr)>) -> Pattern {
        let (functor, parts) = match pattern {
            ir::Expr::Wildcard => return Pattern::Any,
            ir::Expr::Name(_) | ir::Expr::Int(_) => return Pattern::Equal(self.expr(pattern)),
            ir::Expr::List(parts) if !self.is_ground(pattern) => (Word::NOTHING, parts),
            ir::Expr::Term(name, parts) if !self.is_ground(pattern) => (self.name(name), parts),
            _ => {
                let reg = self.scope().registers(1);
                values.push((reg, pattern));
                return Pattern::Bind(reg);
            }
        };
        Pattern::Compound(functor, parts.iter().map(|part| self.shape(part, values)).collect())
    }
}
