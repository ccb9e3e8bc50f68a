//! Checks on the linked program.

mod bindings;
mod conclusions;
mod contradictions;
mod defaults;
mod effects;
mod warnings;

pub use warnings::warnings;

use crate::Span;
use crate::fault::Fault;
use crate::ir::{Body, Goal, Node, Program};
use crate::link::{Reading, Symbols};

/// Reports what is wrong, and marks each relation with its effects and its cycle.
pub fn program(program: &mut Program, symbols: &Symbols, faults: &mut Vec<Fault>) {
    bindings::program(program, faults);
    effects::program(program, symbols, faults);
    conclusions::program(program, faults);
    defaults::program(program, faults);
}

pub fn snippet(body: &Body, reading: Reading, given: usize, program: &Program, faults: &mut Vec<Fault>) {
    bindings::snippet(body, given, program, faults);
    effects::snippet(body, reading, program, faults);
}

/// Visits every node in some goals.
fn walk<'a>(goals: &'a [Goal], mut visit: impl FnMut(Node<'a>)) {
    for goal in goals {
        Node::Goal(goal).walk(&mut |node| {
            visit(node);
            true
        });
    }
}

/// Visits every node, with the span of the goal that it stands in.
fn with_spans<'a>(node: Node<'a>, outer: Span, visit: &mut impl FnMut(Node<'a>, Span)) {
    let span = if let Node::Goal(goal) = node { goal.span } else { outer };
    visit(node, span);
    node.children(&mut |child| with_spans(child, span, visit));
}
