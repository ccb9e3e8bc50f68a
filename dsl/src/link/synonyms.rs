//! Synonyms, each resolved once and after those that it uses.

use rustc_hash::FxHashMap;

use super::resolve::Resolver;
use super::symbols::{Side, Symbols};
use crate::fault::{Fault, cycle};
use crate::graph::Graph;
use crate::ir::{Expr, Name, Node, Rewriter};
use crate::parse::{Definition, MAX_NESTING};

/// How many values a synonym may stand for. Synonyms that each use the last one twice would otherwise fill memory.
const LARGEST: usize = 10_000;

#[derive(Clone, Debug)]
pub struct Synonym {
    pub value: Expr,
    pub variables: Vec<Name>,
}

impl Default for Synonym {
    fn default() -> Self {
        Self { value: Expr::Int(0), variables: Vec::new() }
    }
}

pub fn define(definitions: &mut [(Side, Definition)], symbols: &mut Symbols, faults: &mut Vec<Fault>) {
    let mut synonyms: Vec<_> = definitions
        .iter_mut()
        .filter_map(
            |(side, it)| if let Definition::Synonym(named, case) = it { Some((*side, &*named, case)) } else { None },
        )
        .collect();
    let mut index = FxHashMap::default();
    for (number, (side, named, _)) in synonyms.iter().enumerate() {
        index.extend(symbols.seen_from(*side, &named.name).map(|side| ((side, named.name.clone()), number)));
    }
    let uses = |side: Side, value: &Expr| {
        let mut used = Vec::new();
        Node::Expr(value).walk(&mut |node| {
            if let Node::Expr(Expr::Global(name)) = node {
                used.extend(index.get(&(side, name.clone())));
            }
            true
        });
        used
    };
    let graph = Graph(synonyms.iter().map(|(side, _, case)| uses(*side, &case.value)).collect());
    let mut sizes = vec![1; synonyms.len()];
    for component in graph.components() {
        let number = component[0];
        let named = synonyms[number].1;
        if let Some(way) = graph.cycle(&component) {
            let way = cycle(way.iter().map(|&step| &*synonyms[step].1.name));
            faults.push(Fault::new(named.span, format!("the synonym `{}` stands for itself: {way}", named.name)));
            continue;
        }
        let (side, _, case) = &mut synonyms[number];
        let borrowed: usize = graph.0[number].iter().map(|&used| sizes[used]).sum();
        if borrowed <= LARGEST {
            Resolver::new(symbols, *side, faults).within(&mut case.variables, case.span).value(&mut case.value);
        }
        if borrowed > LARGEST || Node::Expr(&case.value).height() > MAX_NESTING {
            faults.push(Fault::new(named.span, format!("the synonym `{}` stands for too large a value", named.name)).note(
                format!("the synonyms in it may come to {LARGEST} values, nested {MAX_NESTING} deep; a function has no such limit"),
            ));
            continue;
        }
        Node::Expr(&case.value).walk(&mut |_| {
            sizes[number] += 1;
            true
        });
        for side in symbols.seen_from(*side, &named.name).filter(|&side| index[&(side, named.name.clone())] == number) {
            let synonym = Synonym { value: case.value.clone(), variables: case.variables.clone() };
            symbols.scopes[side].synonyms.insert(named.name.clone(), synonym);
        }
    }
}
