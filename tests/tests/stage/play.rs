//! Plays a scene, and keeps what happened for the tests to look at.

use std::sync::{Arc, Mutex};

use stagecue_bas::{Agent, Limits, Prop};
use stagecue_engine::{Error, Event, Program, Session, Source, Value};
use stagecue_rules::{Example, Stage, check_scene, with_stage};

use crate::invariants::Invariants;

/// One agent, and tasks that only take time: `[a_t, Limbs, Steps, Frames]` has so many steps of so many frames each.
pub const PROBES: &str = "
    use stage .
    instance john is an agent .
    frame probe_t is a kind of task ;
      default template is [resource_list, steps, frames] and default steps is 1 and default frames is 10 and
      default ruleset is probing .
    frame a_t is a kind of probe_t .
    frame b_t is a kind of probe_t .
    frame c_t is a kind of probe_t .
    frame signal_t is a kind of probe_t ; default category is signal .
    frame other_signal_t is a kind of signal_t .
    frame third_signal_t is a kind of signal_t .
    frame gesture_t is a kind of probe_t ; default category is secondary .
    frame other_gesture_t is a kind of gesture_t .
    relation probe_t(Agent, T) if probe_once(T) .
    action probe_once(T) ; do
      send(T's agent, T, cmd2(pause, T's frames), {attr(T, steps, T's steps - 1)}) and
      T's state becomes (if T's steps > 1 then probing else end) .
    ruleset probing contains probe_again .
    rule probe_again if task T is on focus and T's state is probing then probe_once(T) .
    frame sequence_i is a kind of instruction ; default template is [plan] .
    action begin(Source, Goal) ; do remember that candidate(john, Source, Goal) .
";

#[derive(Clone, Debug)]
pub struct Step {
    pub agent: String,
    pub task: String,
    pub command: String,
    pub source: String,
    pub category: String,
    pub limbs: Vec<String>,
    pub plan: Vec<String>,
    pub frame: i64,
    pub until: i64,
}

#[derive(Default)]
pub struct Log {
    pub frame: i64,
    pub steps: Vec<Step>,
    /// With their frames.
    pub notes: Vec<(i64, String)>,
    /// The frame, the ruleset and the rule.
    pub firings: Vec<(i64, String, String)>,
    pub volume_changes: Vec<(Value, Value)>,
}

impl Log {
    fn record(&mut self, event: &Event) {
        match event {
            Event::Host { kind, fields } => {
                let field = |name: &str| &fields.iter().find(|(field, _)| &**field == name).unwrap().1;
                self.frame = field("frame").as_i64().unwrap();
                if &**kind == "step" {
                    let [agent, task, command, source, category] =
                        ["agent", "task", "command", "source", "category"].map(|name| field(name).to_string());
                    let (limbs, plan, until) =
                        (texts(field("limbs")), texts(field("plan")), field("until").as_i64().unwrap());
                    self.steps.push(Step {
                        agent,
                        task,
                        command,
                        source,
                        category,
                        limbs,
                        plan,
                        frame: self.frame,
                        until,
                    });
                }
            }
            Event::Note { values } => {
                self.notes.push((self.frame, values.iter().map(Value::to_string).collect::<Vec<_>>().join(" ")));
            }
            Event::Fire { ruleset, rule, .. } if &**ruleset != "stage_control" => {
                self.firings.push((self.frame, ruleset.to_string(), rule.to_string()));
            }
            Event::Write { slot, from, to, .. } if &**slot == "volume" => {
                self.volume_changes.push((from.clone(), to.clone()))
            }
            _ => {}
        }
    }
}

pub fn texts(list: &Value) -> Vec<String> {
    list.as_list().unwrap_or_default().iter().map(Value::to_string).collect()
}

pub fn compile(text: &str) -> Result<Program, Error> {
    let program = with_stage(Program::builder()).source(Source::new("scene.ksl", text)).compile()?;
    let mistakes = check_scene(program.checked());
    if mistakes.is_empty() { Ok(program) } else { Err(Error::Load(mistakes)) }
}

pub fn example(name: &str) -> &'static str {
    Example::named(name).unwrap().text
}

/// Plays the probes, with a process for john at each of these frames, from this source and with this goal.
pub fn contest(entries: &[(i64, &str, &str)]) -> Play {
    contest_with("", entries)
}

pub fn contest_with(more: &str, entries: &[(i64, &str, &str)]) -> Play {
    let entry = |(frame, source, goal): &(i64, &str, &str)| {
        format!("script(0, time({frame}), exec(begin({source}, {goal}))) .\n")
    };
    Play::new(&format!("{PROBES}{more}\n{}", entries.iter().map(entry).collect::<String>()))
}

pub struct Play {
    pub session: Session,
    pub log: Arc<Mutex<Log>>,
    invariants: Invariants,
    limits: Limits,
}

impl Play {
    pub fn new(text: &str) -> Self {
        Self::prepared(text, |_| {})
    }

    /// Lets the caller seed the session or set its globals before the `data` sentences run.
    pub fn prepared(text: &str, prepare: impl FnOnce(&mut Session)) -> Self {
        let mut session = Session::new(&compile(text).unwrap_or_else(|error| panic!("{error}"))).unwrap();
        let log = Arc::<Mutex<Log>>::default();
        let listener = log.clone();
        session.listen(move |event| listener.lock().unwrap().record(event));
        session.populate().unwrap();
        prepare(&mut session);
        session.finish_loading().unwrap();
        session.run_main().unwrap();
        Self { session, log, invariants: Invariants::default(), limits: Limits::new() }
    }

    pub fn tick(&mut self) {
        Stage::tick(&mut self.session).unwrap_or_else(|error| panic!("{error}"));
        let broken = self.limits.check(Stage::of(&self.session).unwrap().world());
        assert!(broken.is_empty(), "{}", broken[0]);
        let log = self.log.lock().unwrap();
        if let Err(broken) = self.invariants.check(&mut self.session, &log) {
            let notes: Vec<_> =
                log.notes.iter().rev().take(25).rev().map(|(frame, note)| format!("{frame}: {note}")).collect();
            panic!("frame {}: {broken}\n{}", log.frame, notes.join("\n"));
        }
    }

    /// Plays up to and including this frame.
    pub fn to(mut self, frame: i64) -> Self {
        while self.stage().frames_played() as i64 <= frame {
            self.tick();
        }
        self
    }

    /// Plays until some conditions hold, which they must within 3,000 frames.
    #[track_caller]
    pub fn until(mut self, conditions: &str) -> Self {
        for _ in 0..3000 {
            self.tick();
            if self.holds(conditions) {
                return self;
            }
        }
        panic!("never: {conditions}\n{:#?}", self.notes(""));
    }

    pub fn frame(&self) -> i64 {
        self.log.lock().unwrap().frame
    }

    pub fn stage(&self) -> &Stage {
        Stage::of(&self.session).unwrap()
    }

    pub fn body(&self, agent: &str) -> &Agent {
        self.stage().agent(&agent.into()).unwrap()
    }

    pub fn prop(&self, prop: &str) -> &Prop {
        self.stage().prop(&prop.into()).unwrap()
    }

    pub fn run(mut self, directives: &str) -> Self {
        self.session.execute(Source::new("directives", directives)).unwrap_or_else(|error| panic!("{error}"));
        self
    }

    pub fn holds(&mut self, conditions: &str) -> bool {
        let matches = self.session.query(Source::new("conditions", conditions));
        !matches.unwrap_or_else(|error| panic!("{error}")).rows.is_empty()
    }

    #[track_caller]
    pub fn expect(&mut self, conditions: &str) {
        assert!(self.holds(conditions), "frame {}: not so: {conditions}\n{:#?}", self.frame(), self.notes(""));
    }

    pub fn steps(&self, task: &str) -> Vec<Step> {
        self.log.lock().unwrap().steps.iter().filter(|step| task.is_empty() || step.task == task).cloned().collect()
    }

    /// The frames at which a task's steps began.
    pub fn starts(&self, task: &str) -> Vec<i64> {
        self.steps(task).iter().map(|step| step.frame).collect()
    }

    /// The tasks that an agent moved in, without repeats in a row, and without gestures and continuations.
    pub fn main_tasks(&self, agent: &str) -> Vec<String> {
        let steps = self.steps("").into_iter().filter(|step| step.agent == agent && step.category != "secondary");
        let mut tasks: Vec<_> = steps.map(|step| step.task).collect();
        tasks.dedup();
        tasks
    }

    pub fn notes(&self, containing: &str) -> Vec<(i64, String)> {
        self.log.lock().unwrap().notes.iter().filter(|(_, note)| note.contains(containing)).cloned().collect()
    }

    /// The frames of the notes that contain this text.
    pub fn when(&self, containing: &str) -> Vec<i64> {
        self.notes(containing).into_iter().map(|(frame, _)| frame).collect()
    }

    /// The frame of the first note that contains this text, of which there must be one.
    #[track_caller]
    pub fn noted(&self, containing: &str) -> i64 {
        match self.when(containing).first() {
            Some(&frame) => frame,
            None => panic!("no note says `{containing}`\n{:#?}", self.notes("")),
        }
    }

    pub fn firings(&self, ruleset: &str) -> Vec<(i64, String)> {
        let log = self.log.lock().unwrap();
        log.firings.iter().filter(|(_, of, _)| of == ruleset).map(|(frame, _, rule)| (*frame, rule.clone())).collect()
    }

    pub fn rules(&self, ruleset: &str) -> Vec<String> {
        self.firings(ruleset).into_iter().map(|(_, rule)| rule).collect()
    }
}
