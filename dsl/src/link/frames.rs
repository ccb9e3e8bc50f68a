//! Putting frames together: extensions, the merged `global`, and parents before children.

use super::resolve::Resolver;
use super::symbols::{Side, Symbols};
use crate::Environment;
use crate::fault::{Fault, cycle};
use crate::graph::Graph;
use crate::ir::{Expr, Formula, Frame, GLOBAL, Name, Rewriter, Table};
use crate::parse::Named;

#[derive(Default)]
pub struct Frames {
    defined: Table<Name, Frame>,
    /// `extend frame`, and every `frame global`, which may not change another's default.
    additions: Vec<(Name, Frame, bool)>,
}

impl Frames {
    pub fn define(&mut self, named: Named, frame: Frame, symbols: &Symbols, faults: &mut Vec<Fault>) {
        let frame = resolve(&named, frame, symbols, faults);
        if &*named.name == GLOBAL {
            self.additions.push((named.name, frame, false));
        } else {
            self.defined.insert(named.name, frame);
        }
    }

    pub fn extend(&mut self, named: Named, frame: Frame, symbols: &Symbols, faults: &mut Vec<Fault>) {
        let frame = resolve(&named, frame, symbols, faults);
        self.additions.push((named.name, frame, true));
    }

    pub fn finish(self, symbols: &Symbols, environment: &Environment, faults: &mut Vec<Fault>) -> Table<Name, Frame> {
        let mut frames = Table::from_iter([(GLOBAL.into(), Frame::default())]);
        frames.extend(self.defined);
        for (name, addition, may_override) in self.additions {
            let Some(frame) = frames.get_mut(&name) else { continue };
            if frame.span.end == 0 {
                frame.span = addition.span;
            }
            frame.parents.extend(addition.parents);
            frame.inherits.extend(addition.inherits);
            for (slot, formula) in addition.slots {
                let default = frame.slots.entry(slot.clone()).or_default();
                let Some(formula) = formula else { continue };
                let span = formula.span;
                let is_own = |first: &Formula| symbols.side(first.span.file) == symbols.side(span.file);
                if let Some(first) =
                    default.replace(formula).filter(|it| is_own(it) && !may_override && !environment.redefines)
                {
                    let message = format!("the global `{slot}` has two defaults");
                    faults.push(Fault::new(span, message).also(first.span, "the first is here"));
                }
            }
        }
        let globals = [Side::Library, Side::User].into_iter().flat_map(|side| symbols.scopes[side].globals.values());
        globals.for_each(|name| _ = frames[0].slots.entry(name.clone()).or_default());
        for (name, columns) in &environment.supplied {
            if let Some(frame) = frames.get_mut(name) {
                columns.iter().for_each(|column| _ = frame.slots.entry(column.clone()).or_default());
            }
        }
        parents_first(frames, faults)
    }
}

fn resolve(named: &Named, mut frame: Frame, symbols: &Symbols, faults: &mut Vec<Fault>) -> Frame {
    let side = symbols.side(named.span.file);
    let mut no_variables = Vec::new();
    let mut resolver = Resolver::new(symbols, side, faults).within(&mut no_variables, frame.span);
    let mentioned = frame.parents.iter().chain(frame.inherits.values().flatten()).chain([&named.name]);
    mentioned.for_each(|name| resolver.frame(name));
    frame.inherits.keys().for_each(|slot| resolver.slot(&Expr::Wildcard, slot));
    let is_global = &*named.name == GLOBAL;
    if frame.parents.iter().any(|parent| is_global || &**parent == GLOBAL) {
        faults.push(Fault::new(named.span, "the frame `global` takes no part in inheritance"));
        frame.parents.clear();
    }
    for formula in frame.slots.values_mut().flatten() {
        let mut resolver = Resolver::new(symbols, side, faults).within(&mut formula.variables, formula.span);
        resolver.value(&mut formula.value);
        if !is_global {
            resolver.refuse_capture(&formula.value, "stored in");
        }
    }
    if is_global {
        let globals = &symbols.scopes[side].globals;
        frame.slots = frame.slots.into_iter().map(|(name, formula)| (globals[&name].clone(), formula)).collect();
    }
    frame
}

/// Orders the frames. A parent that is unknown or in a cycle is dropped, so that later checks can trust the rest.
fn parents_first(frames: Table<Name, Frame>, faults: &mut Vec<Fault>) -> Table<Name, Frame> {
    let indices = |names: &mut dyn Iterator<Item = &Name>| names.filter_map(|name| frames.get_index_of(name)).collect();
    let graph = Graph(frames.values().map(|frame| indices(&mut frame.parents.iter())).collect());
    let mut frames: Vec<(Name, Frame)> = frames.into_iter().collect();
    let mut ordered = Table::<Name, Frame>::default();
    for component in graph.components() {
        if let Some(way) = graph.cycle(&component) {
            let (name, frame) = &frames[way[0]];
            let message =
                format!("the frame `{name}` is a kind of itself: {}", cycle(way.iter().map(|&it| &*frames[it].0)));
            faults.push(Fault::new(frame.span, message).on(name));
        }
        for index in component {
            let mut frame = std::mem::take(&mut frames[index].1);
            frame.parents.retain(|parent| ordered.contains_key(parent));
            ordered.insert(frames[index].0.clone(), frame);
        }
    }
    ordered
}
