//! Which of a stage's events tell its story, and which are the controller keeping its books.

use rustc_hash::FxHashSet;
use stagecue_dsl::ir::{self, GoalKind, Name};
use stagecue_engine::{Event, Program, Session, Trace, Value};

use crate::scene::Scene;
use crate::{library, uses_stage};

/// The frames whose instances are the controller's own records.
const RECORDS: [&str; 4] = ["control_node", "process", "cue", "floor_mark"];
/// Of the slots that the libraries declare, those that say what has happened in the scene.
const TELLING_SLOTS: [&str; 8] = ["volume", "condition", "posture", "place", "holder", "owner", "activity", "colour"];

/// Starts a trace that leaves out the controller's bookkeeping, if the program uses `stage`.
pub fn trace(session: &mut Session) -> Trace {
    let trace = unattached_trace(session.program());
    let listener = trace.clone();
    session.listen(move |event| listener.record(event));
    trace
}

/// The same trace, for a host that passes the events on itself.
pub fn unattached_trace(program: &Program) -> Trace {
    let trace = Trace::default();
    if uses_stage(program) {
        trace.hide(is_bookkeeping(program)).phrase(phrase_step);
    }
    trace
}

/// `john's pick_up_t sends pick_up(r_arm, tall_glass) on [r_arm] until 12`.
fn phrase_step(kind: &str, fields: &[(Name, Value)]) -> Option<String> {
    let field = |wanted| fields.iter().find(|(name, _)| kind == "step" && &**name == wanted).map(|(_, value)| value);
    let motion = match (field("command")?, field("arguments")?.as_list()?) {
        (command, []) => command.clone(),
        (command, arguments) => Value::Term(command.as_name()?.into(), arguments.into()),
    };
    let (agent, task, limbs, until) = (field("agent")?, field("task")?, field("limbs")?, field("until")?);
    Some(format!("{agent}'s {task} sends {motion} on {limbs} until {until}"))
}

/// A test for the events that only the controller cares about: its dispatch, its records, its facts and its slots.
pub fn is_bookkeeping(program: &Program) -> impl Fn(&Event) -> bool + Send + use<> {
    let books = Books::of(Scene(&program.checked().program));
    move |event| books.include(event)
}

struct Books {
    frames: FxHashSet<Name>,
    slots: FxHashSet<Name>,
    facts: FxHashSet<Name>,
}

impl Books {
    fn of(scene: Scene) -> Self {
        let frames = &scene.0.frames;
        let is_the_librarys =
            |span: stagecue_dsl::Span| scene.0.sources.get(span.file as usize).is_some_and(library::owns);
        let of_things = frames.iter().filter(|(name, _)| scene.descends(name, "thing") || &***name == "region");
        let slots = of_things.flat_map(|(_, frame)| {
            let declared = frame.slots.iter();
            declared.filter(|(_, default)| is_the_librarys(default.as_ref().map_or(frame.span, |default| default.span)))
        });
        let facts = scene.0.goals().filter(|goal| is_the_librarys(goal.span)).filter_map(|goal| match &goal.kind {
            GoalKind::Remember(name, _) => Some(name.clone()),
            _ => None,
        });
        Self {
            frames: frames
                .keys()
                .filter(|name| RECORDS.iter().any(|record| scene.descends(name, record)))
                .cloned()
                .collect(),
            slots: slots.map(|(slot, _)| slot.clone()).filter(|slot| !TELLING_SLOTS.contains(&&**slot)).collect(),
            facts: facts.collect(),
        }
    }

    fn include(&self, event: &Event) -> bool {
        match event {
            Event::Fire { ruleset, .. } => &**ruleset == "stage_control",
            Event::Create { frame, .. } => self.frames.contains(frame),
            Event::Destroy { instance } => self.is_record(instance),
            Event::Write { owner, slot, .. } if owner.as_name() == Some(ir::GLOBAL) => &**slot == "now",
            Event::Write { owner, slot, .. } => self.is_record(owner) || self.slots.contains(slot),
            Event::Remember { fact, .. } | Event::Forget { fact, .. } => {
                fact.as_term().is_some_and(|(name, _)| self.facts.contains(name))
            }
            _ => false,
        }
    }

    fn is_record(&self, owner: &Value) -> bool {
        matches!(owner, Value::Instance { frame, .. } | Value::Name(frame) if self.frames.contains(frame))
    }
}
