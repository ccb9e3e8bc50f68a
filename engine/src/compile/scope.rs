//! The compiler's state: which variable is in which register, and the query that is being drafted.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use stagecue_dsl::Span;
use stagecue_dsl::ir::{self, Name, Signature, Var};

use super::Symbols;
use super::form::{Body, Branch, Call, Expr, Generator, Item, ItemKind, Pattern, Query, Reg, Routine, Source, Target};
use crate::board::{Domain, Word};

/// What a snippet spells and its program does not, as one session knows it.
#[derive(Default)]
pub struct Locals {
    pub names: FxHashMap<Name, Word>,
    pub instances: FxHashMap<crate::Value, Word>,
    pub tables: FxHashMap<Signature, u32>,
}

pub struct Compiler<'a> {
    pub symbols: &'a Symbols,
    pub locals: Option<&'a Locals>,
    pub variables: &'a [Name],
    /// One for each routine that is being compiled, outermost first.
    pub scopes: Vec<Scope>,
    /// The goal in hand.
    pub span: Span,
    pub observable: bool,
    /// The recursion that the relation in hand belongs to.
    pub cycle: Option<u32>,
}

#[derive(Default)]
pub struct Scope {
    pub bindings: Vec<Binding>,
    pub next: Reg,
    pub size: u32,
    /// Values of the enclosing scope, which become the routine's inputs.
    captures: Vec<(Expr, Reg)>,
    pub draft: Query,
    pub role: Role,
    /// Slots read through cells, so that each gets one.
    pub cells: Vec<(Expr, Reg)>,
    /// The variables of a clause's head, which a branch of an `if` may bind for good.
    pub head: Vec<Var>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    /// Its reads may be tracked, so a pattern vouches for its element's slots only within its own query.
    #[default]
    Routine,
    /// Directives, whose reads nobody tracks.
    Directives,
    /// A rule's own conditions, in which all that can change is a stamped element.
    Network { lenient: bool },
    /// A rule's score, which must not add to what the conditions watch.
    Score,
}

#[derive(Clone, Copy)]
pub struct Binding {
    pub var: Var,
    pub reg: Reg,
    /// The frame that it is known to be an instance of.
    pub frame: Option<u32>,
}

impl Scope {
    pub fn find(&self, var: Var) -> Option<Binding> {
        self.bindings.iter().rev().find(|binding| binding.var == var).copied()
    }

    pub fn registers(&mut self, count: usize) -> Reg {
        let first = self.next;
        self.next += count as u32;
        self.size = self.size.max(self.next);
        first
    }
}

impl Query {
    pub fn setter(&self, reg: Reg) -> Option<u32> {
        self.setters.binary_search_by_key(&reg, |setter| setter.0).ok().map(|found| self.setters[found].1)
    }

    pub fn needs_of(&self, expr: &Expr, needs: &mut SmallVec<[u32; 4]>) {
        expr.each(&mut |part| {
            if let Expr::Reg(reg) | Expr::Field(reg, _) | Expr::Named(reg, _) = part {
                needs.extend(self.setter(*reg).filter(|setter| !needs.contains(setter)));
            }
        });
    }

    pub fn push(&mut self, kind: ItemKind, span: Span, observable: bool) {
        let (mut needs, mut sets) = (SmallVec::new(), Vec::new());
        let mut costly = observable;
        let mut read = |expr: &Expr| {
            self.needs_of(expr, &mut needs);
            expr.each(&mut |part| {
                costly |= matches!(part, Expr::Function(..) | Expr::Host(..) | Expr::Aggregate(_) | Expr::If(..))
            });
        };
        match &kind {
            ItemKind::Compare(a, _, b) | ItemKind::Same(a, b, _) | ItemKind::Member(a, b, _) => {
                [a, b].into_iter().for_each(read)
            }
            ItemKind::Known(value, _) => read(value),
            ItemKind::Holds(call, _) => call.inputs.iter().for_each(read),
            ItemKind::Match(value, pattern) => {
                read(value);
                pattern.each(&mut |part| match part {
                    Pattern::Bind(reg) => sets.push(*reg),
                    Pattern::Equal(expr) => read(expr),
                    Pattern::Any | Pattern::Compound(..) => {}
                });
            }
            ItemKind::Generate(generator) => {
                sets.extend(generator.element..generator.columns + generator.width);
                match &generator.source {
                    Source::Stored(..) => {}
                    Source::Items(list) => read(list),
                    Source::Answers(call, _) => call.inputs.iter().for_each(read),
                    Source::Cell(site) => site.call.inputs.iter().for_each(read),
                }
            }
        }
        costly |= matches!(kind, ItemKind::Holds(..) | ItemKind::Generate(Generator { source: Source::Cell(_), .. }));
        for reg in sets {
            let place = self.setters.partition_point(|setter| setter.0 < reg);
            self.setters.insert(place, (reg, self.items.len() as u32));
        }
        self.items.push(Item { kind, span, needs, costly, observable });
    }
}

impl<'a> Compiler<'a> {
    pub fn new(symbols: &'a Symbols, variables: &'a [Name], role: Role) -> Self {
        let scopes = vec![Scope { role, ..Scope::default() }];
        Self { symbols, locals: None, variables, scopes, span: Span::default(), observable: false, cycle: None }
    }

    pub fn level(&self) -> usize {
        self.scopes.len() - 1
    }

    pub fn scope(&mut self) -> &mut Scope {
        let level = self.level();
        &mut self.scopes[level]
    }

    pub fn name(&self, text: &str) -> Word {
        let local = || self.locals?.names.get(text).copied();
        self.symbols.name(text).or_else(local).unwrap_or(Word::UNKNOWN)
    }

    pub fn table(&self, name: &Name, arity: usize) -> u32 {
        let signature = (name.clone(), arity);
        let own = self.symbols.predicates.get_index_of(&signature).map(|table| table as u32);
        own.or_else(|| self.locals?.tables.get(&signature).copied()).unwrap_or_default()
    }

    /// The level of the scope that binds a variable, and how.
    pub fn lookup(&self, var: Var) -> Option<(usize, Binding)> {
        self.scopes.iter().enumerate().rev().find_map(|(level, scope)| Some((level, scope.find(var)?)))
    }

    pub fn bind(&mut self, var: Var, reg: Reg, frame: Option<u32>) {
        self.scope().bindings.push(Binding { var, reg, frame });
    }

    /// Passes a value of one level down to another, as an input of each routine between.
    pub fn capture(&mut self, mut value: Expr, from: usize, to: usize) -> Expr {
        for scope in &mut self.scopes[from + 1..=to] {
            let known = scope.captures.iter().find(|(other, _)| other.same(&value)).map(|capture| capture.1);
            value = Expr::Reg(known.unwrap_or_else(|| {
                let reg = scope.registers(1);
                scope.captures.push((value, reg));
                reg
            }));
        }
        value
    }

    pub fn item(&mut self, kind: ItemKind) {
        self.item_at(self.level(), kind);
    }

    pub fn item_at(&mut self, level: usize, kind: ItemKind) {
        self.scopes[level].draft.push(kind, self.span, self.observable);
    }

    /// Adds a generator with `width` columns and `order` words of order, and returns its element and first column.
    pub fn generate(&mut self, level: usize, source: Source, width: usize, order: usize) -> (Reg, Reg) {
        let scope = &mut self.scopes[level];
        // An instance has a register for its age even where nothing is ordered by it, which spares a branch.
        let element =
            scope.registers(1 + width + order.max(matches!(source, Source::Stored(Domain::Instances(_), _)).into()));
        let (columns, first_word) = (element + 1, element + 1 + width as u32);
        let place = (order > 0).then_some((scope.draft.order.len() as u32, first_word));
        scope.draft.order.extend(first_word..first_word + order as u32);
        let observable = self.observable && !matches!(source, Source::Stored(..));
        let (item, pattern) = (scope.draft.items.len() as u32, scope.draft.patterns);
        scope.draft.patterns += u32::from(matches!(source, Source::Stored(..) | Source::Cell(_)));
        let generator = Generator { item, pattern, source, element, columns, width: width as u32, order: place };
        scope.draft.push(ItemKind::Generate(generator), self.span, observable);
        (element, columns)
    }

    /// Ends the query in hand.
    pub fn branch(&mut self, results: Vec<Reg>) -> Branch {
        let scope = self.scope();
        if scope.role == Role::Routine {
            scope.bindings.iter_mut().for_each(|binding| binding.frame = None);
        }
        scope.draft.items.shrink_to_fit();
        Branch { query: std::mem::take(&mut scope.draft), results }
    }

    /// Ends the query in hand, which is wanted for the variables bound since `mark`.
    pub fn branch_since(&mut self, mark: usize) -> Branch {
        let results = self.scope().bindings[mark..].iter().map(|binding| binding.reg).collect();
        self.branch(results)
    }

    pub fn mark(&mut self) -> usize {
        self.scope().bindings.len()
    }

    /// Compiles something whose variables stay inside it.
    pub fn enclosed<T>(&mut self, compile: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.mark();
        let compiled = compile(self);
        self.scope().bindings.truncate(mark);
        compiled
    }

    /// Compiles a nested routine, whose inputs are whatever it uses from outside.
    pub fn inner(&mut self, compile: impl FnOnce(&mut Self) -> Body) -> Call {
        let goal = (self.span, self.observable);
        self.scopes.push(Scope::default());
        let body = compile(self);
        (self.span, self.observable) = goal;
        let scope = self.scopes.pop().unwrap_or_default();
        let (values, inputs) = scope.captures.into_iter().unzip();
        Call {
            target: Target::Inner(Arc::new(Routine { inputs, size: scope.size, body, lookup: Default::default() })),
            inputs: values,
        }
    }

    /// Whether it can be evaluated here, rather than being a pattern.
    pub fn is_ground(&self, expr: &ir::Expr) -> bool {
        match expr {
            ir::Expr::Wildcard => false,
            ir::Expr::Var(var) => self.lookup(*var).is_some(),
            ir::Expr::List(items) | ir::Expr::Term(_, items) => items.iter().all(|item| self.is_ground(item)),
            _ => true,
        }
    }
}
