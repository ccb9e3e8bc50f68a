//! Finds the mistakes in a scene that its text alone shows. Whatever is computed is left to be found when it is played.

mod script;
mod tasks;

use std::slice;

use indexmap::{IndexMap, IndexSet};
use stagecue_bas::Limb;
use stagecue_dsl::ir::{self, Expr, Goal, GoalKind, Node};
use stagecue_dsl::{Diagnostic, Span};

use crate::scene::{Scene, created_by, entry_in, name_in};
use crate::{Motions, library};

type Verdict = Result<(), String>;

/// The slots of a task or an instruction whose values are few.
const CHOICES: [(&str, &[&str]); 2] = [
    ("resource_allocation", &["fixed", "selected", "mixed", "both"]),
    ("category", &["primary", "secondary", "signal"]),
];

/// The facts that the scheduler reads, and their arguments.
const CLAUSES: [(&str, &str); 6] = [
    ("script", "Number, When, What"),
    ("agenda", "Number, When, What"),
    ("candidate", "Agent, Source, Goal"),
    ("request", "Sender, Receiver, Goal"),
    ("acknowledgement", "Executor, Requester, Goal"),
    ("broadcast", "Event, Mover, Region"),
];

pub(crate) fn scene(program: &ir::Program, motions: &Motions) -> Vec<Diagnostic> {
    if !library::is_used(program) {
        return Vec::new();
    }
    let scene = Scene(program);
    let checker = Checker::new(scene, motions);
    let goals = scene.goals().map(|goal| (goal.span, checker.goal(goal)));
    let mut faults: Vec<_> = goals
        .chain(checker.defaults())
        .chain(checker.procedures())
        .chain(checker.states())
        .filter_map(|(span, verdict)| Some((span, verdict.err()?)))
        .collect();
    faults.sort_by_key(|(span, _)| (span.file, span.start));
    faults.dedup();
    faults.into_iter().map(|(span, message)| scene.error(span, message)).collect()
}

pub(crate) fn no_such<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let suggestion = stagecue_dsl::closest(name, known).map(|closest| format!("; did you mean `{closest}`?"));
    format!("there is no {what} `{name}`{}", suggestion.unwrap_or_default())
}

struct Checker<'a> {
    scene: Scene<'a>,
    motions: &'a Motions,
    /// Each named instance, with its frame unless that is computed.
    instances: IndexMap<&'a str, Option<&'a str>>,
    /// Whether the scene makes instances or script entries that cannot be listed.
    is_open: bool,
    entry_numbers: IndexSet<i64>,
    /// The tasks and instructions.
    kinds: IndexSet<&'a str>,
    /// The slots of things, and those that the scene declares or reads.
    slots: IndexSet<&'a str>,
    facts_read: IndexSet<(&'a str, usize)>,
}

impl<'a> Checker<'a> {
    fn new(scene: Scene<'a>, motions: &'a Motions) -> Self {
        let frames = scene.0.frames.keys().filter(|frame| scene.descends(frame, "control_node"));
        let (mut slots, mut facts_read) = (IndexSet::new(), IndexSet::new());
        for (name, frame) in &scene.0.frames {
            if scene.owns(frame.span) || scene.descends(name, "thing") {
                slots.extend(frame.slots.keys().map(|slot| &**slot));
            }
        }
        for goal in scene.goals() {
            Node::Goal(goal).walk(&mut |node| {
                match node {
                    Node::Expr(Expr::Slot(_, slot)) => slots.extend(name_in(slot)),
                    Node::Goal(Goal { kind: GoalKind::Fact(name, arguments), .. }) => {
                        _ = facts_read.insert((&**name, arguments.len()))
                    }
                    _ => {}
                }
                true
            });
        }
        Self {
            scene,
            slots,
            facts_read,
            motions,
            instances: scene.0.goals().filter_map(created_by).map(|(name, frame)| (name, name_in(frame))).collect(),
            is_open: scene.is_open(),
            entry_numbers: scene.goals().filter_map(entry_in).filter_map(|[number, ..]| integer_in(number)).collect(),
            kinds: frames.chain(scene.0.rulesets.keys()).map(|name| &**name).collect(),
        }
    }

    fn goal(&self, goal: &Goal) -> Verdict {
        if let Some([_, condition, command]) = entry_in(goal) {
            return self.condition(condition).and(self.script_command(command));
        }
        match &goal.kind {
            GoalKind::Call(name, arguments) | GoalKind::Fact(name, arguments) => match (&**name, &arguments[..]) {
                ("send", [_, _, command, updates]) => self.send(command, updates),
                ("choose_plan", [plan]) => self.plan(plan),
                ("performs" | "had_no", [_, kind, _]) | ("did_not_just_do", [_, kind]) => {
                    one_of("task or instruction", kind, self.kinds.iter().copied())
                }
                _ => Ok(()),
            },
            GoalKind::Remember(name, arguments) => self.clause(name, arguments),
            GoalKind::Create { frame: Expr::Name(frame), slots, .. } => {
                slots.iter().try_for_each(|(slot, value)| self.slot(frame, slot, value))
            }
            _ => Ok(()),
        }
    }

    /// With another number of arguments a clause means nothing to the scheduler, though it may to the scene.
    fn clause(&self, name: &str, arguments: &[Expr]) -> Verdict {
        let Some((_, parts)) = CLAUSES.iter().find(|(clause, _)| *clause == name) else { return Ok(()) };
        match arguments {
            [_, _, goal] if parts.ends_with("Goal") => self.step(goal),
            [_, _, _] => Ok(()),
            _ if self.facts_read.contains(&(name, arguments.len())) => Ok(()),
            _ => Err(format!("nothing reads this fact: the scheduler's is {name}({parts})")),
        }
    }

    /// `attr` may write any slot, so only a near miss that nothing declares or reads is taken for a mistake.
    fn slot_name(&self, slot: &Expr) -> Verdict {
        let is_declared = |name: &str| self.scene.0.frames.values().any(|frame| frame.slots.contains_key(name));
        let Some(name) = name_in(slot).filter(|name| !self.slots.contains(name) && !is_declared(name)) else {
            return Ok(());
        };
        let alike = || self.slots.iter().copied().filter(|known| known.chars().next() == name.chars().next());
        stagecue_dsl::closest(name, alike()).map_or(Ok(()), |_| Err(no_such("slot", name, alike())))
    }

    /// Whether a name is that of an instance of the frame, or with `thing`, of any instance.
    fn thing(&self, expr: &Expr, frame: &str) -> Verdict {
        let Some(name) = name_in(expr) else { return Ok(()) };
        let fits = |its: &Option<&str>| {
            frame == "thing"
                || its.is_none_or(|its| self.scene.descends(its, frame) || !self.scene.0.frames.contains_key(its))
        };
        match self.instances.get(name) {
            Some(its) if fits(its) => Ok(()),
            Some(_) => Err(format!("`{name}` is no {frame}")),
            None if self.is_open || self.is_mark_of_a_counter(name) => Ok(()),
            None => {
                Err(no_such(frame, name, self.instances.iter().filter(|(_, its)| fits(its)).map(|(name, _)| *name)))
            }
        }
    }

    fn is_mark_of_a_counter(&self, name: &str) -> bool {
        const SIDES: [&str; 7] =
            ["_front_left", "_front_middle", "_front_right", "_back_left", "_back_middle", "_back_right", "_end"];
        let mut frames = SIDES.iter().filter_map(|side| *self.instances.get(name.strip_suffix(side)?)?);
        frames.any(|frame| self.scene.descends(frame, "serving_counter"))
    }

    fn resolve(&self, name: &str) -> Option<&'a str> {
        self.kinds.get(name).or_else(|| self.kinds.get(&*format!("{name}_i"))).copied()
    }

    fn kind(&self, kind: &Expr) -> Verdict {
        match name_in(kind) {
            Some(name) if self.resolve(name).is_none() => {
                let short = self.kinds.iter().filter_map(|kind| kind.strip_suffix("_i"));
                Err(no_such("task or instruction", name, self.kinds.iter().copied().chain(short)))
            }
            _ => Ok(()),
        }
    }

    fn step(&self, step: &Expr) -> Verdict {
        items_in(step).first().map_or(Ok(()), |kind| self.kind(kind))
    }

    fn plan(&self, plan: &Expr) -> Verdict {
        items_in(plan).iter().try_for_each(|step| self.step(step))
    }

    fn defaults(&self) -> impl Iterator<Item = (Span, Verdict)> {
        self.scene.0.frames.iter().flat_map(move |(name, frame)| {
            let defaults = frame.slots.iter().filter_map(|(slot, default)| Some((slot, default.as_ref()?)));
            let own = defaults.filter(|(_, default)| self.scene.owns(default.span));
            own.map(move |(slot, default)| (default.span, self.slot(name, slot, &default.value)))
        })
    }

    fn slot(&self, frame: &str, slot: &str, value: &Expr) -> Verdict {
        let is_a = |ancestor| self.scene.descends(frame, ancestor);
        match slot {
            "resource_list" | "arm" | "drink_hand" if is_a("task") => items_in(value).iter().try_for_each(limb),
            "fork_task" | "gesture_task" | "secondary" | "plan" if is_a("control_node") => self.plan(value),
            "alternative" if is_a("control_node") => self.step(value),
            "activity" | "reaction" | "when_called" if is_a("agent") => self.step(value),
            "place" if is_a("thing") && name_in(value) != Some("nowhere") => self.thing(value, "thing"),
            "table" if is_a("chair") => self.thing(value, "table"),
            "ruleset" if is_a("control_node") => {
                one_of("ruleset", value, self.scene.0.rulesets.keys().map(|name| &**name))
            }
            _ => match CHOICES.iter().find(|(name, _)| *name == slot) {
                Some((_, choices)) if is_a("control_node") => one_of(slot, value, choices.iter().copied()),
                _ => Ok(()),
            },
        }
    }
}

fn limb(expr: &Expr) -> Verdict {
    one_of("limb", expr, Limb::ALL.into_iter().map(Limb::name))
}

fn one_of<'a>(what: &str, expr: &Expr, known: impl Iterator<Item = &'a str> + Clone) -> Verdict {
    match name_in(expr) {
        Some(name) if known.clone().all(|known| known != name) => Err(no_such(what, name, known)),
        _ => Ok(()),
    }
}

/// The items of a list. Anything else is a list of one.
fn items_in(expr: &Expr) -> &[Expr] {
    if let Expr::List(items) = expr { items } else { slice::from_ref(expr) }
}

fn integer_in(expr: &Expr) -> Option<i64> {
    if let Expr::Int(number) = expr { Some(*number) } else { None }
}
