//! The controller's live plans, pieced together from the events that make and change its records.

use std::collections::HashMap;
use std::sync::Arc;

use stagecue_engine::Value;
use stagecue_engine::ir::Name;

use super::story::{Firing, Level};

pub struct Process {
    pub number: usize,
    pub source: Value,
    pub category: Value,
    /// When it, or a node of it, last changed.
    touched: usize,
}

/// A task or an instruction.
pub struct Node {
    pub agent: Value,
    pub process: Value,
    kind: Name,
    parent: Value,
    arguments: Value,
    plan: Value,
    firing: Option<Arc<Firing>>,
    /// Its place among the levels, until it decides anew.
    level: Option<usize>,
}

#[derive(Default)]
pub struct Plans {
    processes: HashMap<Value, Process>,
    nodes: HashMap<Value, Node>,
    /// Each agent's nodes, oldest first.
    work: HashMap<Value, Vec<Value>>,
    clock: usize,
}

impl Plans {
    pub fn create(&mut self, instance: &Value, frame: &Name, slots: &[(Name, Value)]) {
        let slot = |name| field(slots, name).cloned();
        self.clock += 1;
        if &**frame == "process" {
            let (source, category) = (slot("source").unwrap_or_default(), Value::Unknown);
            self.processes
                .insert(instance.clone(), Process { number: self.clock, source, category, touched: self.clock });
        } else if let (Some(agent), Some(process)) = (slot("agent"), slot("root")) {
            let kind = if let Some(Value::Name(kind)) = slot("kind") { kind } else { frame.clone() };
            let (parent, arguments, plan) = (slot("parent").unwrap_or_default(), Value::Unknown, Value::Unknown);
            self.work.entry(agent.clone()).or_default().push(instance.clone());
            let node = Node { agent, process, kind, parent, arguments, plan, firing: None, level: None };
            self.nodes.insert(instance.clone(), node);
        }
    }

    pub fn write(&mut self, owner: &Value, slot: &str, value: &Value) {
        let mut process = owner;
        if let Some(node) = self.nodes.get_mut(owner) {
            match slot {
                "param" => (node.arguments, node.level) = (value.clone(), None),
                "chosen_plan" => (node.plan, node.level) = (value.clone(), None),
                // It is about to decide again, and may do so without a rule.
                "state" if value.as_name() == Some("start") && node.firing.is_some() => {
                    (node.firing, node.level) = (None, None)
                }
                _ => {}
            }
            process = &node.process;
        }
        if let Some(process) = self.processes.get_mut(process) {
            self.clock += 1;
            process.touched = self.clock;
            if slot == "category" && !self.nodes.contains_key(owner) {
                process.category = value.clone();
            }
        }
    }

    pub fn destroy(&mut self, instance: &Value) {
        self.processes.remove(instance);
        if let Some(work) = self.nodes.remove(instance).and_then(|node| self.work.get_mut(&node.agent)) {
            work.retain(|node| node != instance);
        }
    }

    /// Notes that a rule is deciding what this node does.
    pub fn decide(&mut self, node: &Value, firing: &Arc<Firing>) {
        if let Some(node) = self.nodes.get_mut(node) {
            (node.firing, node.level) = (Some(firing.clone()), None);
        }
    }

    /// Call this when the levels are thrown away.
    pub fn forget_levels(&mut self) {
        self.nodes.values_mut().for_each(|node| node.level = None);
    }

    pub fn node(&self, instance: &Value) -> Option<&Node> {
        self.nodes.get(instance)
    }

    pub fn process_of(&self, node: &Value) -> Option<&Process> {
        self.processes.get(&self.node(node)?.process)
    }

    /// Notes and steps name a node by its kind. Of several, they mean the one that the controller is working on.
    pub fn find(&self, agent: &Value, kind: &Value, outside: Option<&Value>) -> Option<&Value> {
        let is_meant = |node: &Node| kind.as_name() == Some(&node.kind) && outside != Some(&node.process);
        let candidates = self.work.get(agent)?.iter().filter(|node| self.node(node).is_some_and(is_meant));
        candidates.max_by_key(|node| self.process_of(node).map(|process| process.touched))
    }

    /// Adds a node and those above it to the levels, where they are not there yet, and returns its index.
    pub fn level(&mut self, instance: &Value, levels: &mut Vec<Level>) -> Option<usize> {
        let (mut missing, mut next) = (Vec::new(), instance);
        while let Some(node) = self.node(next).filter(|node| node.level.is_none() && !missing.contains(next)) {
            missing.push(next.clone());
            next = &node.parent;
        }
        let mut parent = self.node(next).and_then(|node| node.level);
        for instance in missing.iter().rev() {
            let process = self.process_of(instance)?.number;
            let node = self.nodes.get_mut(instance)?;
            let (arguments, plan) = (items(&node.arguments), items(&node.plan));
            levels.push(Level {
                kind: node.kind.clone(),
                arguments,
                parent,
                process,
                firing: node.firing.clone(),
                plan,
            });
            node.level = Some(levels.len() - 1);
            parent = node.level;
        }
        parent
    }
}

pub fn field<'a>(fields: &'a [(Name, Value)], name: &str) -> Option<&'a Value> {
    fields.iter().find(|(field, _)| &**field == name).map(|(_, value)| value)
}

/// A list without its brackets, unless it is empty.
pub fn items(list: &Value) -> Option<String> {
    let items: Vec<_> = list.as_list()?.iter().map(Value::to_string).collect();
    (!items.is_empty()).then(|| items.join(", "))
}
