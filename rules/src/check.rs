//! Finds the mistakes in a scene that its text alone shows. Whatever is computed is left to be found when it is played.

use std::slice;

use indexmap::{IndexMap, IndexSet};
use stagecue_bas::Limb;
use stagecue_dsl::ir::{self, Expr, Goal, GoalKind, Node, Var};
use stagecue_dsl::{Diagnostic, Span};

use crate::scene::{Scene, created_by, entry_in, goals_in, name_in, sent_by, term_in};
use crate::{Motions, library, motions};

type Verdict = Result<(), String>;

/// The slots of a task or an instruction whose values are few.
const CHOICES: [(&str, &[&str]); 2] = [
    ("resource_allocation", &["fixed", "selected", "mixed", "both"]),
    ("category", &["primary", "secondary", "signal"]),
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
}

impl<'a> Checker<'a> {
    fn new(scene: Scene<'a>, motions: &'a Motions) -> Self {
        let is_computed = |goal: &Goal| match (&goal.kind, entry_in(goal)) {
            (GoalKind::Create { called: Some(name), .. }, _) => name_in(name).is_none(),
            (_, Some([number, _, command])) => {
                !matches!(number, Expr::Int(_) | Expr::Name(_))
                    || term_in(command)
                        .is_none_or(|(name, parts)| name == "create" && parts.first().and_then(name_in).is_none())
            }
            _ => false,
        };
        let frames = scene.0.frames.keys().filter(|frame| scene.descends(frame, "control_node"));
        Self {
            scene,
            motions,
            instances: scene.all_goals().filter_map(created_by).map(|(name, frame)| (name, name_in(frame))).collect(),
            is_open: scene.goals().any(is_computed),
            entry_numbers: scene.goals().filter_map(entry_in).filter_map(|[number, ..]| integer_in(number)).collect(),
            kinds: frames.chain(scene.0.rulesets.keys()).map(|name| &**name).collect(),
        }
    }

    fn goal(&self, goal: &Goal) -> Verdict {
        if let Some([_, condition, command]) = entry_in(goal) {
            return self.condition(condition).and(self.script_command(command));
        }
        if let Some(command) = sent_by(goal) {
            return self.motion(command);
        }
        match &goal.kind {
            GoalKind::Call(name, arguments) if &**name == "choose_plan" => {
                arguments.iter().try_for_each(|plan| self.plan(plan))
            }
            GoalKind::Remember(name, arguments)
                if ["candidate", "request"].contains(&&**name) && arguments.len() == 3 =>
            {
                self.step(&arguments[2])
            }
            GoalKind::Create { frame: Expr::Name(frame), slots, .. } => {
                slots.iter().try_for_each(|(slot, value)| self.slot(frame, slot, value))
            }
            _ => Ok(()),
        }
    }

    fn condition(&self, condition: &Expr) -> Verdict {
        match term_in(condition) {
            Some(("followup", [Expr::Int(number)])) if !self.is_open && !self.entry_numbers.contains(number) => {
                Err(format!("there is no script entry {number} to follow"))
            }
            Some(("time", [Expr::Name(_)])) => Err("a time is a number of frames".into()),
            Some(("event", [Expr::Term(name, parts)])) if &**name == "clause" && parts.len() == 2 => {
                self.thing(&parts[0], "thing")
            }
            Some(("time" | "event" | "followup", [_])) => Ok(()),
            _ if is_written_out(condition) => {
                Err("an entry's condition is time(Frame), event(Clause) or followup(Number)".into())
            }
            _ => Ok(()),
        }
    }

    fn script_command(&self, command: &Expr) -> Verdict {
        match term_in(command) {
            Some(("create", [Expr::Name(name), _, _])) if self.scene.0.frames.contains_key(name) => {
                Err(format!("`{name}` is the name of a frame, so an instance cannot have it"))
            }
            Some(("create", [_, frame, attributes])) => self.creation(frame, attributes),
            Some(("action", [agent, kind, arguments])) => {
                self.thing(agent, "agent")?;
                self.kind(kind)?;
                self.arguments(kind, items_in(arguments))
            }
            Some(("stop", [agent])) => self.thing(agent, "agent"),
            Some(("attr", [_, _, _]) | ("include" | "exclude", [_, _] | [_, _, _]) | ("exec", [_])) => Ok(()),
            _ if is_written_out(command) => Err("an entry's command is create(Name, Frame, Attributes), \
                action(Agent, Instruction, Arguments), stop(Agent), or an update such as attr(Thing, Slot, Value)"
                .into()),
            _ => Ok(()),
        }
    }

    fn creation(&self, frame: &Expr, attributes: &Expr) -> Verdict {
        let (Some(frame), frames) = (name_in(frame), &self.scene.0.frames) else { return Ok(()) };
        if !frames.contains_key(frame) {
            return Err(no_such("frame", frame, frames.keys().map(|name| &**name)));
        }
        items_in(attributes).iter().try_for_each(|attribute| match term_in(attribute) {
            Some(("attr", [slot, value])) => name_in(slot).map_or(Ok(()), |slot| self.slot(frame, slot, value)),
            _ if is_written_out(attribute) => Err("an attribute is written attr(Slot, Value)".into()),
            _ => Ok(()),
        })
    }

    /// The libraries' own instructions say by their parameters' names which arguments are things.
    fn arguments(&self, kind: &Expr, arguments: &[Expr]) -> Verdict {
        let frame = name_in(kind).and_then(|name| self.resolve(name)).and_then(|name| self.scene.0.frames.get(name));
        let template =
            frame.filter(|frame| !self.scene.owns(frame.span)).and_then(|frame| frame.slots.get("template")?.as_ref());
        let slots = template.into_iter().flat_map(|template| items_in(&template.value)).filter_map(name_in);
        slots.zip(arguments).try_for_each(|(slot, argument)| match slot {
            "arm" => limb(argument),
            "target" | "seat" | "drink" | "place" | "object" | "guest" | "receiver"
                if name_in(argument).and_then(Limb::named).is_none() =>
            {
                self.thing(argument, "thing")
            }
            _ => Ok(()),
        })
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

    fn motion(&self, command: &Expr) -> Verdict {
        let (name, arguments) = match command {
            Expr::Name(name) => (&**name, 0),
            Expr::Term(name, parts) if !motions::is_wrapper(name, parts.len())? => (&**name, parts.len()),
            Expr::Term(_, parts) if let [Expr::Name(name), rest @ ..] = &parts[..] => (&**name, rest.len()),
            _ => return Ok(()),
        };
        self.motions.reader(name, arguments).map(drop)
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

    /// Each state that a task's procedure or rule puts it in must be one that some rule names.
    fn states(&self) -> Vec<(Span, Verdict)> {
        let program = self.scene.0;
        let mut named = IndexSet::from(["parked"]);
        let mut note_names = |node| {
            named.extend(if let Node::Expr(Expr::Name(name)) = node { Some(&**name) } else { None });
            true
        };
        let tests_state = |goal: &&Goal| match &goal.kind {
            GoalKind::Compare(left, _, right) | GoalKind::Includes(left, right) => [left, right]
                .into_iter()
                .any(|side| matches!(side, Expr::Slot(_, slot) if name_in(slot) == Some("state"))),
            _ => false,
        };
        // A rule may test the state through a variable or a relation, so every name in its conditions counts.
        let on_focus = program.rules.values().filter(|rule| task_on_focus(rule).is_some());
        let tests = on_focus.clone().flat_map(|rule| &rule.conditions).chain(self.scene.goals().filter(tests_state));
        tests.for_each(|goal| Node::Goal(goal).walk(&mut note_names));

        let procedures =
            program.relations.iter().filter(|((name, arity), _)| *arity == 2 && self.scene.descends(name, "task"));
        let clauses = procedures
            .flat_map(|(_, relation)| &relation.clauses)
            .map(|clause| (var_in(&clause.head[1]), &clause.body.goals));
        let bodies = clauses.chain(on_focus.map(|rule| (task_on_focus(rule), &rule.directives)));
        let writes = bodies.flat_map(|(task, goals)| {
            goals.iter().flat_map(goals_in).filter_map(move |goal| Some((goal.span, state_set_by(goal, task?)?)))
        });
        let unhandled = writes.filter(|&(span, state)| self.scene.owns(span) && !named.contains(state));
        unhandled
            .map(|(span, state)| (span, Err(no_such("rule for the task state", state, named.iter().copied()))))
            .collect()
    }
}

fn task_on_focus(rule: &ir::Rule) -> Option<Var> {
    rule.conditions.iter().flat_map(goals_in).find_map(|goal| match &goal.kind {
        GoalKind::Fact(name, arguments) if &**name == "on_focus" => var_in(arguments.first()?),
        _ => None,
    })
}

fn state_set_by(goal: &Goal, task: Var) -> Option<&str> {
    let is_state = |owner, slot| var_in(owner) == Some(task) && name_in(slot) == Some("state");
    match &goal.kind {
        GoalKind::Update(place, _, value) if is_state(&place.owner, &place.slot) => name_in(value),
        GoalKind::Call(_, arguments) if sent_by(goal).is_some() => {
            items_in(&arguments[3]).iter().find_map(|update| match term_in(update) {
                Some(("attr", [owner, slot, value])) if is_state(owner, slot) => name_in(value),
                _ => None,
            })
        }
        _ => None,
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

fn is_written_out(expr: &Expr) -> bool {
    matches!(expr, Expr::Name(_) | Expr::Term(..) | Expr::Int(_) | Expr::Float(_) | Expr::List(_))
}

fn integer_in(expr: &Expr) -> Option<i64> {
    if let Expr::Int(number) = expr { Some(*number) } else { None }
}

fn var_in(expr: &Expr) -> Option<Var> {
    if let Expr::Var(var) = expr { Some(*var) } else { None }
}
