//! Turns a session's events into a story.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use stagecue_bas::Limb;
use stagecue_engine::ir::{self, Name};
use stagecue_engine::{Event, Session, Value};

use super::plans::{Plans, field, items};
use super::story::{Bar, Entry, Firing, Kind, Step, Story};
use crate::colours;

/// A firing in progress.
#[derive(Clone, Default)]
struct Context {
    agent: Option<Value>,
    /// None for the controller's own.
    firing: Option<Arc<Firing>>,
}

/// Follows the whole run, since a plan may have been chosen long before, and tells of the wanted frames and agents.
pub struct Teller {
    frames: Range<u64>,
    /// Empty for all.
    chosen: HashSet<String>,
    is_bookkeeping: Box<dyn Fn(&Event) -> bool + Send>,
    agent_frames: HashSet<Name>,
    agents: HashSet<Value>,
    /// None while the program loads.
    now: Option<u64>,
    plans: Plans,
    contexts: Vec<Context>,
    /// The bar of each task that has limbs.
    holds: HashMap<Value, usize>,
    /// The entry of each process that waits, and of each that is suspended.
    delays: HashMap<(Value, bool), usize>,
    steps: usize,
    story: Story,
}

impl Teller {
    pub fn new(session: &Session, frames: Range<u64>, agents: &[String]) -> Self {
        let mut agent_frames = HashSet::from(["agent".into()]);
        for (name, frame) in &session.program().checked().program.frames {
            if frame.parents.iter().any(|parent| agent_frames.contains(parent)) {
                agent_frames.insert(name.clone());
            }
        }
        Self {
            frames,
            chosen: agents.iter().cloned().collect(),
            is_bookkeeping: Box::new(stagecue_rules::is_bookkeeping(session.program())),
            agent_frames,
            agents: session.instances("agent").into_iter().collect(),
            now: None,
            plans: Plans::default(),
            contexts: Vec::new(),
            holds: HashMap::new(),
            delays: HashMap::new(),
            steps: 0,
            story: Story::default(),
        }
    }

    pub fn story(&self) -> &Story {
        &self.story
    }

    pub fn events(&self) -> usize {
        self.story.entries.len() + self.steps
    }

    pub fn hear(&mut self, event: &Event) {
        match event {
            Event::Host { kind, fields } if &**kind == "frame" => self.begin_frame(frame_in(fields, "frame")),
            Event::Host { kind, fields } if &**kind == "step" => drop(self.step(fields)),
            Event::Fire { .. } if (self.is_bookkeeping)(event) => self.contexts.push(Context::default()),
            Event::Fire { ruleset, rule, bindings } => self.fire(ruleset, rule, bindings),
            Event::Fired => drop(self.contexts.pop()),
            Event::Create { instance, frame, .. } if self.agent_frames.contains(frame) => {
                self.agents.insert(instance.clone());
            }
            Event::Create { instance, frame, slots } => self.plans.create(instance, frame, slots),
            Event::Destroy { instance } => {
                self.let_go(instance);
                [false, true].into_iter().for_each(|is_suspension| self.end_delay(instance, is_suspension));
                self.plans.destroy(instance);
            }
            Event::Write { owner, slot, to, .. } => self.write(owner, slot, to),
            Event::Note { values } => self.note(values),
            Event::Output { text } if !text.trim().is_empty() => self.tell(Kind::Output, None, text.trim_end().into()),
            _ => {}
        }
        self.change(event);
    }

    fn frame(&self) -> u64 {
        self.now.unwrap_or_default()
    }

    fn is_wanted(&self, agent: Option<&Value>) -> bool {
        let is_chosen = |agent: &Value| self.chosen.is_empty() || self.chosen.contains(&agent.to_string());
        self.frame() < self.frames.end && agent.is_none_or(is_chosen)
    }

    fn begin_frame(&mut self, frame: u64) {
        if self.now.is_some_and(|now| frame <= now) {
            // The program has restarted, and the recording with it.
            (self.story, self.holds, self.delays, self.steps) = Default::default();
            self.plans.forget_levels();
        }
        self.now = Some(frame);
        if frame <= self.frames.start {
            // Of all that comes before the first wanted frame, only what still goes on is kept.
            self.story.keep(self.holds.values_mut(), self.delays.values_mut());
            self.plans.forget_levels();
            self.steps = 0;
        }
    }

    fn fire(&mut self, ruleset: &Name, rule: &Name, bindings: &[(Name, Value)]) {
        let values = || bindings.iter().map(|(_, value)| value);
        let node = values().find(|value| self.plans.node(value).is_some());
        let agent = node.and_then(|node| Some(&self.plans.node(node)?.agent));
        let agent = agent.or_else(|| values().find(|value| self.agents.contains(value))).cloned();
        if !self.is_wanted(agent.as_ref()) {
            return self.contexts.push(Context { agent, firing: None });
        }
        let bindings = bindings.iter().map(|(name, value)| (name.clone(), value.to_string())).collect();
        let firing = Arc::new(Firing { frame: self.frame(), ruleset: ruleset.clone(), rule: rule.clone(), bindings });
        let kind = if &**ruleset == "task_control" { Kind::Control } else { Kind::Rule };
        if let Some(node) = node.filter(|_| kind == Kind::Rule) {
            self.plans.decide(node, &firing);
        }
        self.contexts.push(Context { agent: agent.clone(), firing: (kind == Kind::Rule).then(|| firing.clone()) });
        let entry = Entry { kind, frame: self.frame(), agent, firing: Some(firing), ..Entry::default() };
        self.story.entries.push(entry);
    }

    fn write(&mut self, owner: &Value, slot: &str, value: &Value) {
        self.plans.write(owner, slot, value);
        match slot {
            "used_resc" => {
                self.let_go(owner);
                self.take_limbs(owner, limb_bits(value));
            }
            "blocked_by" if *value == Value::Unknown => self.end_delay(owner, false),
            "suspended" if value.as_name() == Some("no") => self.end_delay(owner, true),
            "colour" => {
                let colouring = colours::parse(value).map(|colour| (owner.to_string(), (self.frame(), colour)));
                self.story.colourings.extend(colouring);
            }
            _ => {}
        }
    }

    fn take_limbs(&mut self, task: &Value, limbs: u8) -> Option<()> {
        let agent = self.plans.node(task).map(|node| node.agent.clone());
        let agent = agent.filter(|agent| limbs != 0 && self.is_wanted(Some(agent)))?;
        let level = self.plans.level(task, &mut self.story.levels)?;
        let process = self.plans.process_of(task)?;
        let (source, category) = (process.source.clone(), process.category.clone());
        let (from, until) = (self.frame(), self.frames.end);
        self.holds.insert(task.clone(), self.story.bars.len());
        self.story.bars.push(Bar { agent, level, limbs, from, until, source, category, steps: Vec::new() });
        Some(())
    }

    fn let_go(&mut self, task: &Value) {
        if let Some(bar) = self.holds.remove(task) {
            self.story.bars[bar].until = self.frame();
        }
    }

    fn step(&mut self, fields: &[(Name, Value)]) -> Option<()> {
        let task = self.plans.find(field(fields, "agent")?, field(fields, "task")?, None)?;
        let bar = *self.holds.get(task).filter(|_| self.is_wanted(None))?;
        let name = field(fields, "command")?;
        let command = items(field(fields, "arguments")?).map_or(name.to_string(), |given| format!("{name}({given})"));
        let firing = self.contexts.last().and_then(|context| context.firing.clone());
        let step = Step { command, from: self.frame(), until: frame_in(fields, "until"), firing };
        self.story.bars[bar].steps.push(step);
        self.steps += 1;
        Some(())
    }

    /// The controller's notes begin with an agent, a kind of task or instruction, and a verb.
    fn note(&mut self, values: &[Value]) {
        let agent = values.first().filter(|first| self.agents.contains(first));
        let (words, limbs) = match &values[usize::from(agent.is_some())..] {
            [words @ .., over, Value::List(limbs)] if limbs.is_empty() && over.as_name() == Some("over") => (words, 0),
            words => (words, words.last().map_or(0, limb_bits)),
        };
        let kind = match words.get(1).and_then(Value::as_name).filter(|_| agent.is_some()) {
            Some("waits for" | "is held up by" | "needs") => Kind::Wait,
            Some("interrupts") => Kind::Interruption,
            Some("is suspended") => Kind::Suspension,
            Some("is dropped for" | "times out") => Kind::Drop,
            Some("fails:") => Kind::Failure,
            _ => Kind::Note,
        };
        let text: Vec<_> = words.iter().map(|word| items(word).unwrap_or_else(|| word.to_string())).collect();
        let index = self.story.entries.len();
        self.tell(kind, agent, text.join(" "));
        if let Some(agent) = agent.filter(|_| index < self.story.entries.len()) {
            self.story.entries[index].limbs = (limbs != 0).then_some(limbs);
            self.tie_to_plan(index, agent, words);
        }
    }

    fn tie_to_plan(&mut self, index: usize, agent: &Value, words: &[Value]) -> Option<()> {
        let node = self.plans.find(agent, words.first()?, None)?.clone();
        let process = self.plans.node(&node)?.process.clone();
        let rival = words.get(2).and_then(|kind| self.plans.find(agent, kind, Some(&process)));
        let entry = &mut self.story.entries[index];
        entry.rival = rival.and_then(|rival| self.plans.process_of(rival)).map(|process| process.number);
        entry.level = self.plans.level(&node, &mut self.story.levels);
        let is_suspension = entry.kind == Kind::Suspension;
        if is_suspension || words.get(1)?.as_name() == Some("waits for") {
            entry.until = Some(self.frames.end);
            self.end_delay(&process, is_suspension);
            self.delays.insert((process, is_suspension), index);
        }
        Some(())
    }

    fn end_delay(&mut self, process: &Value, is_suspension: bool) {
        if let Some(entry) = self.delays.remove(&(process.clone(), is_suspension)) {
            self.story.entries[entry].until = Some(self.frame());
        }
    }

    fn change(&mut self, event: &Event) {
        let is_change = matches!(event, Event::Write { .. } | Event::Remember { .. } | Event::Forget { .. });
        if !is_change || self.now.is_none() || (self.is_bookkeeping)(event) {
            return;
        }
        let (owner, text) = match event {
            Event::Write { owner, slot, to, .. } if owner.as_name() == Some(ir::GLOBAL) => {
                (None, format!("{slot} becomes {to}"))
            }
            Event::Write { owner, slot, to, .. } => (Some(owner), format!("{owner}'s {slot} becomes {to}")),
            Event::Remember { fact, .. } => (None, format!("remember {fact}")),
            Event::Forget { fact, .. } => (None, format!("forget {fact}")),
            _ => return,
        };
        self.tell(Kind::Change, owner.filter(|owner| self.agents.contains(owner)), text);
    }

    /// What names no agent belongs to the one whose rule is firing. A change that belongs to none may be anyone's, so
    /// it is left out of a page of chosen agents.
    fn tell(&mut self, kind: Kind, agent: Option<&Value>, text: String) {
        let agent = agent.or_else(|| self.contexts.last()?.agent.as_ref());
        if self.is_wanted(agent) && (agent.is_some() || kind != Kind::Change || self.chosen.is_empty()) {
            let entry =
                Entry { kind, frame: self.frame(), agent: agent.cloned(), text: Some(text), ..Entry::default() };
            self.story.entries.push(entry);
        }
    }
}

fn frame_in(fields: &[(Name, Value)], name: &str) -> u64 {
    field(fields, name).and_then(Value::as_i64).unwrap_or_default() as u64
}

fn limb_bits(limbs: &Value) -> u8 {
    let limbs = limbs.as_list().into_iter().flatten().filter_map(|limb| Limb::named(limb.as_name()?));
    limbs.fold(0, |bits, limb| bits | 1 << limb as u8)
}
