//! What the compiler knows of a whole program: its names, tables and frames, and what each definition reaches.

use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use stagecue_dsl::ir::{self, Builtin, BuiltinProcedure, GoalKind, Name, Node, Signature};
use stagecue_dsl::{Checked, HostKind};

use crate::Value;
use crate::board::{Column, EXISTENCE, IndexShape, Names, Predicates, Schema, Word};

#[derive(Debug)]
pub struct Symbols {
    pub checked: Checked,
    pub names: Arc<Names>,
    pub predicates: Arc<Predicates>,
    pub schema: Arc<Schema>,
    hosts: ir::Table<Signature, HostKind>,
    /// Whether there is any `conclude`, and any `restart`.
    pub concludes: bool,
    pub restarts: bool,
    /// What the program's own directives change.
    pub restless: Restless,
    concludes_in_calls: bool,
    /// The definitions that read the blackboard.
    stateful: FxHashSet<Name>,
    /// The definitions, and formulas' slots, that may ask a question, draw a number or read a sensor.
    observable: FxHashSet<Name>,
    shapes: Mutex<IndexSet<IndexShape, FxBuildHasher>>,
}

/// Masks of the slots and the tables that change while rules run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Restless {
    pub slots: u64,
    pub tables: u64,
}

/// A run-time instance that a snippet names, as in `glass#3`.
pub fn instance_literal(expr: &ir::Expr) -> Option<Value> {
    match expr {
        ir::Expr::Term(name, parts) if &**name == "#" => match &parts[..] {
            [ir::Expr::Name(frame), ir::Expr::Int(serial)] => {
                Some(Value::Instance { frame: frame.clone(), serial: *serial as u64 })
            }
            _ => None,
        },
        _ => None,
    }
}

/// Reports the names and the predicate that one node spells.
pub fn spelled<'a>(node: Node<'a>, name: &mut dyn FnMut(&'a Name), predicate: &mut dyn FnMut(&'a Name, usize)) {
    match node {
        Node::Expr(ir::Expr::Name(text) | ir::Expr::Term(text, _) | ir::Expr::Global(text)) => name(text),
        Node::Expr(_) => {}
        Node::Goal(goal) => match &goal.kind {
            GoalKind::Create { slots, .. } => slots.iter().for_each(|(slot, _)| name(slot)),
            GoalKind::Fact(fact, arguments)
            | GoalKind::Remember(fact, arguments)
            | GoalKind::Forget(fact, arguments)
            | GoalKind::Conclude(fact, arguments) => predicate(fact, arguments.len()),
            _ => {}
        },
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Rule,
    Contents,
    Other,
}

/// The definition, or the slot, that a node reads by name.
fn reference(node: Node<'_>) -> Option<&Name> {
    match node {
        Node::Goal(ir::Goal { kind: GoalKind::Call(name, _), .. }) => Some(name),
        Node::Expr(ir::Expr::Function(name, _) | ir::Expr::Global(name)) => Some(name),
        Node::Expr(ir::Expr::Slot(_, slot)) => match &**slot {
            ir::Expr::Name(slot) => Some(slot),
            _ => None,
        },
        _ => None,
    }
}

/// The definitions that hold such a node, or call one that does.
fn reaching(program: &ir::Program, test: impl Fn(Node) -> bool) -> FxHashSet<Name> {
    let (mut callers, mut found) = (FxHashMap::<&Name, Vec<&Name>>::default(), Vec::new());
    for (name, definition) in program.callables().filter_map(|it| Some((it.called?, it))) {
        for node in definition.nodes() {
            node.walk(&mut |node| {
                reference(node).inspect(|callee| callers.entry(callee).or_default().push(name));
                found.extend(test(node).then_some(name));
                true
            });
        }
    }
    let mut reached = FxHashSet::default();
    while let Some(name) = found.pop() {
        if reached.insert(name.clone()) {
            found.extend(callers.get(name).into_iter().flatten());
        }
    }
    reached
}

fn reads_blackboard(node: Node) -> bool {
    match node {
        Node::Goal(goal) => matches!(goal.kind, GoalKind::IsA(..) | GoalKind::Fact(..)),
        Node::Expr(expr) => {
            matches!(expr, ir::Expr::Slot(..) | ir::Expr::Global(_) | ir::Expr::Builtin(Builtin::FrameOf, _))
        }
    }
}

fn observes(program: &ir::Program, hosts: &ir::Table<Signature, HostKind>, node: Node) -> bool {
    match node {
        Node::Expr(ir::Expr::Global(name)) => program.questions.contains_key(name),
        Node::Expr(ir::Expr::Host(name, arguments)) => {
            hosts.get(&(name.clone(), arguments.len())) == Some(&HostKind::Sensor)
        }
        _ => matches!(node, Node::Expr(ir::Expr::Builtin(Builtin::Random, _))),
    }
}

/// What one pass over a program finds.
#[derive(Default)]
struct Survey<'a> {
    slots: Vec<&'a Name>,
    names: IndexSet<&'a Name, FxBuildHasher>,
    predicates: IndexSet<(&'a Name, usize), FxBuildHasher>,
    /// By frame, slots that it does not declare but its instances are given.
    assigned: FxHashMap<&'a str, Vec<&'a Name>>,
    frames_of_variables: Vec<(ir::Var, &'a Name)>,
    concludes: bool,
    concludes_in_calls: bool,
    restarts: bool,
    written: Vec<&'a Name>,
    destroys: bool,

    /// As a mask of places in `predicates`.
    stated: u64,
}

impl<'a> Survey<'a> {
    fn walk(&mut self, nodes: impl Iterator<Item = Node<'a>>, part: Part) {
        self.frames_of_variables.clear();
        nodes.for_each(|node| {
            node.walk(&mut |node| {
                self.see(node, part);
                true
            });
        });
    }

    fn see(&mut self, node: Node<'a>, part: Part) {
        let (names, predicates) = (&mut self.names, &mut self.predicates);
        spelled(node, &mut |name| _ = names.insert(name), &mut |name, arity| _ = predicates.insert((name, arity)));
        let Node::Goal(goal) = node else { return };
        match &goal.kind {
            GoalKind::Update(place, ..) if let ir::Expr::Name(slot) = &place.slot => self.written.push(slot),
            GoalKind::Destroy(_) => self.destroys = true,
            GoalKind::Remember(name, all) | GoalKind::Forget(name, all) | GoalKind::Conclude(name, all)
                if part != Part::Contents =>
            {
                self.stated |= 1 << (self.predicates.get_index_of(&(name, all.len())).unwrap_or_default() % 64);
            }
            _ => {}
        }
        match &goal.kind {
            GoalKind::IsA(ir::Expr::Var(var), frame) => self.frames_of_variables.push((*var, frame)),
            GoalKind::Create { into, frame: ir::Expr::Name(frame), slots, .. } => {
                slots.iter().for_each(|(slot, _)| self.assign(frame, slot));
                if let ir::Expr::Var(var) = into {
                    self.frames_of_variables.push((*var, frame));
                }
            }
            GoalKind::Update(place, ..)
                if let (ir::Expr::Var(var), ir::Expr::Name(slot)) = (&place.owner, &place.slot) =>
            {
                if let Some(&(_, frame)) = self.frames_of_variables.iter().rfind(|known| known.0 == *var) {
                    self.assign(frame, slot);
                }
            }
            GoalKind::Conclude(..) => {
                (self.concludes, self.concludes_in_calls) = (true, self.concludes_in_calls || part != Part::Rule)
            }
            GoalKind::Restart => self.restarts = true,
            _ => {}
        }
    }

    fn assign(&mut self, frame: &'a str, slot: &'a Name) {
        let slots = self.assigned.entry(frame).or_default();
        if !slots.contains(&slot) {
            slots.push(slot);
            self.slots.push(slot);
        }
    }
}

impl Symbols {
    pub fn new(checked: Checked, hosts: ir::Table<Signature, HostKind>) -> Self {
        let program = &checked.program;
        let mut survey = Survey::default();
        program.definitions().for_each(|it| survey.walk(it.nodes(), if it.is_rule { Part::Rule } else { Part::Other }));
        survey.walk(program.contents.iter().map(Node::Goal), Part::Contents);
        // Slots come first, frame by frame, which keeps each frame's table of offsets short and its masks apart.
        let declared = program.frames.values().flat_map(|frame| frame.slots.keys().chain(frame.inherits.keys()));
        let triggers = program.constraints.iter().chain(&program.demons).map(|trigger| &trigger.slot);
        let defined = program.frames.keys().chain(program.rulesets.keys()).chain(triggers);
        let names: Names = declared.chain(survey.slots).chain(defined).chain(survey.names).cloned().collect();
        let bit = |slot: &Name| Column::anywhere(names.get_index_of(slot).unwrap_or_default() as u32).bit();
        let slots =
            survey.written.into_iter().fold(if survey.destroys { EXISTENCE } else { 0 }, |mask, slot| mask | bit(slot));
        let restless = Restless { slots, tables: survey.stated };
        Self {
            schema: Arc::new(Schema::new(program, &names, &survey.assigned)),
            names: Arc::new(names),
            predicates: Arc::new(survey.predicates.into_iter().map(|(name, arity)| (name.clone(), arity)).collect()),
            concludes: survey.concludes,
            concludes_in_calls: survey.concludes_in_calls,
            restarts: survey.restarts,
            restless,
            stateful: reaching(program, reads_blackboard),
            observable: reaching(program, |node| observes(program, &hosts, node)),
            shapes: Mutex::default(),
            hosts,
            checked,
        }
    }

    pub fn program(&self) -> &ir::Program {
        &self.checked.program
    }

    pub fn name(&self, text: &str) -> Option<Word> {
        self.names.get_index_of(text).map(|index| Word::object(index as u32))
    }

    pub fn frame(&self, name: &str) -> u32 {
        self.program().frames.get_index_of(name).unwrap_or_default() as u32
    }

    pub fn host(&self, name: &Name, arity: usize) -> usize {
        self.hosts.get_index_of(&(name.clone(), arity)).unwrap_or_default()
    }

    /// The offset and the slot of a global that is no formula.
    pub fn stored_global(&self, name: &str) -> Option<(u16, u32)> {
        let slot = self.name(name)?.object_index();
        let offset = self.schema.frames[self.schema.global as usize].offset(slot)?;
        (!self.schema.computed.contains(&slot)).then_some((offset, slot))
    }

    /// The number under which every session keeps an index of this shape.
    pub fn index_number(&self, shape: &IndexShape) -> usize {
        self.shapes.lock().unwrap_or_else(PoisonError::into_inner).insert_full(shape.clone()).0
    }

    pub fn callee(&self, goal: &ir::Goal) -> Option<&ir::Relation> {
        let GoalKind::Call(name, arguments) = &goal.kind else { return None };
        self.program().relations.get(&(name.clone(), arguments.len()))
    }

    pub fn has_effects(&self, call: &ir::Goal) -> bool {
        self.callee(call).is_some_and(|callee| callee.has_effects)
    }

    /// Whether a search can do all that the goal asks.
    pub fn is_condition(&self, goal: &ir::Goal) -> bool {
        match &goal.kind {
            GoalKind::IsA(..) | GoalKind::KindOf(..) | GoalKind::Compare(..) | GoalKind::Known(..) => true,
            GoalKind::Includes(..) | GoalKind::Excludes(..) | GoalKind::Fact(..) => true,
            GoalKind::Call(..) => !self.has_effects(goal),
            GoalKind::Not(goals) | GoalKind::Exists(goals) => goals.iter().all(|goal| self.is_condition(goal)),
            GoalKind::Or(branches) => branches.iter().flatten().all(|goal| self.is_condition(goal)),
            _ => false,
        }
    }

    pub fn is_observable(&self, node: Node) -> bool {
        node.any(&mut |node| {
            observes(self.program(), &self.hosts, node)
                || !self.observable.is_empty() && reference(node).is_some_and(|name| self.observable.contains(name))
        })
    }

    /// Whether a condition or a value reads the blackboard in a way that no stamp can cover.
    pub fn is_opaque(&self, node: Node) -> bool {
        let mut opaque = false;
        node.walk(&mut |node| {
            opaque |= match node {
                Node::Expr(ir::Expr::Function(name, _)) => self.stateful.contains(name),
                _ => matches!(node, Node::Expr(ir::Expr::If(..) | ir::Expr::Builtin(Builtin::FrameOf, _))),
            };
            !matches!(node, Node::Expr(ir::Expr::Aggregate(_)))
        });
        opaque
    }

    pub fn may_conclude(&self, node: Node) -> bool {
        let Node::Goal(goal) = node else { return false };
        match goal.kind {
            GoalKind::Conclude(..) => true,
            GoalKind::Call(..) | GoalKind::Builtin(BuiltinProcedure::Call, _) => self.concludes_in_calls,
            GoalKind::Update(..) | GoalKind::Create { .. } | GoalKind::Host(..) => self.concludes_in_calls,
            _ => false,
        }
    }
}
