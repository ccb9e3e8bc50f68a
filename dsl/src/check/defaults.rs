//! Defaults that are defined by each other.

use rustc_hash::FxHashSet;

use crate::fault::{Fault, cycle};
use crate::graph::Graph;
use crate::ir::{Expr, Formula, GLOBAL, Name, Node, Program, Table, Var};

pub fn program(program: &Program, faults: &mut Vec<Fault>) {
    let all = || {
        let slots = program.frames.iter().flat_map(|(frame, it)| it.slots.iter().map(move |slot| (&**frame, slot)));
        slots.filter_map(|(frame, (slot, formula))| Some(((frame, &**slot), formula.as_ref()?)))
    };
    refuse_cycles(&all().collect(), |_, owner| if let Expr::Name(frame) = owner { Some(frame) } else { None }, faults);

    // Formulas can close a circle across frames, so each frame is checked with what it inherits, but only for the
    // slots that are in a circle when frames are ignored.
    let mut reads = Table::<&str, Vec<&str>>::default();
    for ((_, slot), formula) in all().filter(|(_, formula)| formula.reads_its) {
        reads.entry(slot).or_default().extend(slots_read(formula).into_iter().filter(|it| *it.0 == ITS).map(|it| it.1));
    }
    let graph =
        Graph(reads.values().map(|read| read.iter().filter_map(|it| reads.get_index_of(it)).collect()).collect());
    let in_circles = graph.components().into_iter().filter(|component| graph.is_cycle(component)).flatten();
    let suspects: Vec<&str> = in_circles.filter_map(|index| Some(*reads.get_index(index)?.0)).collect();
    if suspects.is_empty() {
        return;
    }
    for frame in program.frames.keys() {
        let formulas = suspects.iter().filter_map(|&slot| Some(((&**frame, slot), program.default_of(frame, slot)?.1)));
        refuse_cycles(&formulas.collect(), |frame, owner| (*owner == ITS).then_some(frame), faults);
    }
}

const ITS: Expr = Expr::Var(Var(0));

/// The slots that a formula reads whatever its `if`s decide, each with its owner.
fn slots_read(formula: &Formula) -> Vec<(&Expr, &str)> {
    let mut read = Vec::new();
    Node::Expr(&formula.value).walk(&mut |node| {
        match node {
            Node::Expr(Expr::If(..)) => return false,
            Node::Expr(global @ Expr::Global(name)) => read.push((global, &**name)),
            Node::Expr(Expr::Slot(owner, slot)) => {
                if let Expr::Name(slot) = &**slot {
                    read.push((owner, slot));
                }
            }
            _ => {}
        }
        true
    });
    read
}

/// `frame_of` says which frame an owner means, in a formula of a given frame.
fn refuse_cycles<'a>(
    formulas: &Table<(&'a str, &'a str), &'a Formula>,
    frame_of: impl Fn(&'a str, &'a Expr) -> Option<&'a str>,
    faults: &mut Vec<Fault>,
) {
    let keys: Vec<_> = formulas.keys().copied().collect();
    let needs = |(&(frame, _), &formula): (&(&'a str, &'a str), &&'a Formula)| {
        let index = |(owner, slot): (&'a Expr, &'a str)| {
            let is_global = matches!(owner, Expr::Global(name) if std::ptr::eq(&**name, slot));
            formulas.get_index_of(&(if is_global { GLOBAL } else { frame_of(frame, owner)? }, slot))
        };
        slots_read(formula).into_iter().filter_map(index).collect()
    };
    let graph = Graph(formulas.iter().map(needs).collect());
    for way in graph.components().iter().filter_map(|component| graph.cycle(component)) {
        let slot = keys[way[0]].1;
        let message = format!("the default of `{slot}` depends on itself: {}", cycle(way.iter().map(|&it| keys[it].1)));
        faults.push(
            Fault::new(formulas[way[0]].span, message).note("if a name is meant as a constant, put it in quotes"),
        );
    }
}

impl Program {
    /// The default that a frame has or inherits for a slot, and the frame that gives it.
    pub(crate) fn default_of(&self, frame: &str, slot: &str) -> Option<(&Name, &Formula)> {
        let mut seen = FxHashSet::default();
        let mut pending = vec![frame];
        while let Some(name) = pending.pop() {
            let Some((name, frame)) = self.frames.get_key_value(name).filter(|_| seen.insert(name)) else { continue };
            if let Some(Some(formula)) = frame.slots.get(slot) {
                return Some((name, formula));
            }
            match frame.inherits.get(slot) {
                Some(source) => pending.extend(source.as_deref()),
                None => pending.extend(frame.parents.iter().rev().map(|parent| &**parent)),
            }
        }
        None
    }
}
