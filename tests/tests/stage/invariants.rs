//! What must be true whenever the controller has settled. It is worked out here from plain slots, the events and the
//! animation system's world, without the library's own relations.

use std::collections::HashMap;

use stagecue_bas::{Limb, Side};
use stagecue_engine::{Session, Value};
use stagecue_rules::Stage;

use crate::play::{Log, Step, texts};

type Verdict = Result<(), String>;

macro_rules! require {
    ($holds:expr, $($message:tt)*) => {
        if !$holds {
            return Err(format!($($message)*));
        }
    };
}

/// A sip, after waiting for the sitting down that it had to follow, with room to spare.
const LONGEST_STEP: i64 = 120;
const CLAUSES: [(&str, usize); 10] = [
    ("on_focus", 1),
    ("awaits_focus", 1),
    ("step_ended", 1),
    ("performs", 3),
    ("waiters_to_reconsider", 1),
    ("broadcast", 3),
    ("idle_agent", 1),
    ("gesture_to_start", 2),
    ("continuation_to_start", 2),
    ("untended", 2),
];

struct Board<'a>(&'a mut Session);

impl Board<'_> {
    fn get(&mut self, owner: &Value, slot: &str) -> Value {
        self.0.get(owner, slot).unwrap_or(Value::Unknown)
    }

    fn is(&mut self, owner: &Value, slot: &str, name: &str) -> bool {
        self.get(owner, slot).as_name() == Some(name)
    }

    fn list(&mut self, owner: &Value, slot: &str) -> Vec<Value> {
        self.get(owner, slot).as_list().unwrap_or_default().to_vec()
    }

    fn number(&mut self, owner: &Value, slot: &str) -> Option<i64> {
        self.get(owner, slot).as_i64()
    }

    fn is_live(&self, instance: &Value) -> bool {
        self.0.frame_of(instance).is_some()
    }

    fn owner(&mut self, agent: &Value, limb: &str) -> Option<Value> {
        Some(self.get(agent, limb).as_term().unwrap().1[1].clone()).filter(|owner| owner.as_list().is_none())
    }

    fn stage(&self) -> &Stage {
        Stage::of(self.0).unwrap()
    }
}

struct Process {
    id: Value,
    node: Value,
    source: String,
    rank: i64,
    wanted: Vec<String>,
    is_secondary: bool,
    is_exclusive: bool,
    is_waiting: bool,
    has_turn: bool,
    has_limbs: bool,
    is_moving: bool,
}

impl Process {
    fn read(board: &mut Board, agent: &Value, id: Value) -> Self {
        let node = board.get(&id, "current_instance");
        let source = board.get(&id, "source").to_string();
        Self {
            rank: board.number(&id, "rank").unwrap(),
            wanted: texts(&board.get(&id, "wanted")),
            is_secondary: board.is(&id, "category", "secondary"),
            is_exclusive: board.is(&id, "category", "primary") || source == "special",
            is_waiting: board.list(agent, "waiting").contains(&id),
            has_turn: board.get(agent, "primary") == id,
            has_limbs: board.is(&node, "granted", "yes"),
            is_moving: board.number(&node, "motions").is_some_and(|motions| motions > 0),
            source,
            node,
            id,
        }
    }

    fn is_incidental(&self) -> bool {
        self.source == "continuation" || self.source == "associated"
    }

    fn shuts_out(&self, other: &Self) -> bool {
        self.is_exclusive && other.is_exclusive || self.source == "special" && !other.is_incidental()
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.wanted.iter().any(|limb| other.wanted.contains(limb))
    }

    fn has_what_is_wanted_by(&self, other: &Self) -> bool {
        self.id != other.id && (self.has_turn && self.shuts_out(other) || self.has_limbs && self.overlaps(other))
    }
}

#[derive(Default)]
pub struct Invariants {
    steps_seen: usize,
    notes_seen: usize,
    volume_changes_seen: usize,
    in_flight: Vec<Step>,
    /// The owner of each limb that has a step in flight, and when that step ends.
    committed: HashMap<(String, String), (Value, i64)>,
    specials: HashMap<String, Value>,
    /// Since when each waiter has outranked everything that it competes with.
    outranking: HashMap<Value, i64>,
    issued: usize,
}

impl Invariants {
    pub fn check(&mut self, session: &mut Session, log: &Log) -> Verdict {
        let (board, now) = (&mut Board(session), log.frame);
        let sent = &log.steps[self.steps_seen..];
        self.sips(log)?;
        self.in_flight.retain(|step| step.until > now);
        self.in_flight.extend_from_slice(sent);
        self.steps_seen = log.steps.len();
        for (name, arity) in CLAUSES {
            require!(board.0.facts(name, arity).is_empty(), "a `{name}` clause is left over");
        }
        self.motions(board)?;
        self.script(board, log)?;
        nodes(board)?;
        props(board)?;

        let mut by_agent: HashMap<Value, Vec<Process>> = HashMap::new();
        for id in board.0.instances("process") {
            let agent = board.get(&id, "agent");
            require!(board.is_live(&agent), "{id} has outlived {agent}");
            by_agent.entry(agent.clone()).or_default().push(Process::read(board, &agent, id));
        }
        self.outranking.retain(|process, _| board.is_live(process));
        for agent in board.0.instances("agent") {
            if board.stage().agent(&agent).is_some() {
                let processes = by_agent.remove(&agent).unwrap_or_default();
                let verdict = limbs(board, &agent, &processes)
                    .and_then(|()| hands(board, &agent))
                    .and_then(|()| body(board, &agent))
                    .and_then(|()| work(board, &agent, &processes, now))
                    .and_then(|()| callbacks(board, &processes))
                    .and_then(|()| self.waiters(board, &agent, &processes, now))
                    .and_then(|()| self.steps_are_whole(board, &agent, sent, now))
                    .and_then(|()| self.specials_run_alone(&agent, &processes, sent));
                verdict.map_err(|broken| format!("{agent}: {broken}"))?;
            }
        }
        Ok(())
    }

    fn sips(&mut self, log: &Log) -> Verdict {
        let falls = log.volume_changes[self.volume_changes_seen..]
            .iter()
            .map(|(from, to)| from.as_f64().unwrap() - to.as_f64().unwrap());
        let drunk: f64 = falls.filter(|&fall| fall > 0.0).sum();
        let sips = self.in_flight.iter().filter(|step| step.task == "drink_t" && step.until == log.frame).count();
        let other_sips = self.in_flight.iter().any(|step| step.command == "drink" && step.task != "drink_t");
        self.volume_changes_seen = log.volume_changes.len();
        require!(
            drunk == sips as f64 || other_sips || log.frame == 0,
            "{sips} sips ended, and volumes fell by {drunk}"
        );
        Ok(())
    }

    fn motions(&mut self, board: &mut Board) -> Verdict {
        self.in_flight.retain(|step| board.0.instances("agent").iter().any(|agent| agent.to_string() == step.agent));
        let senders: Vec<_> = board.stage().moving_tasks().filter(|task| board.is_live(task)).collect();
        require!(
            senders.len() == self.in_flight.len(),
            "{} motions are in flight, of {} sent",
            senders.len(),
            self.in_flight.len()
        );
        for task in board.0.instances("task") {
            let motions = senders.iter().filter(|&sender| *sender == task).count() as i64;
            require!(
                board.number(&task, "motions") == Some(motions),
                "{task} has {motions} motions, and counts otherwise"
            );
            require!(motions == 0 || board.is(&task, "granted", "yes"), "{task} moves without limbs");
            require!(
                motions > 0 || board.list(&task, "updates").is_empty(),
                "{task} has updates that were never applied"
            );
        }
        Ok(())
    }

    fn script(&mut self, board: &mut Board, log: &Log) -> Verdict {
        let entries = [board.0.facts("script", 3), board.0.facts("agenda", 3)].concat();
        for (_, note) in log.notes[self.notes_seen..].iter().filter(|(_, note)| note.contains(" is issued: ")) {
            let is_due = |entry: &Vec<Value>| {
                let is_early =
                    matches!(entry[1].as_term(), Some(("time", [frame])) if frame.as_i64() > Some(log.frame));
                *note == format!("script {} is issued: {}", entry[0], entry[2]) && !is_early
            };
            require!(entries.iter().any(is_due), "early: {note}");
            self.issued += 1;
        }
        self.notes_seen = log.notes.len();
        require!(self.issued <= entries.len(), "an entry was issued twice");
        Ok(())
    }

    fn waiters(&mut self, board: &mut Board, agent: &Value, processes: &[Process], now: i64) -> Verdict {
        let line = board.list(agent, "waiting");
        require!(
            line.len() == processes.iter().filter(|process| process.is_waiting).count(),
            "the line has a dead or a repeated entry"
        );
        let place = |process: &Process| line.iter().position(|waiter| *waiter == process.id);
        for process in processes {
            if !process.is_waiting {
                self.outranking.remove(&process.id);
                let is_asleep = board.number(&process.node, "wakes_at").is_some_and(|frame| frame > now);
                let awaited = board.get(&process.node, "awaiting");
                let is_busy = process.is_moving
                    || is_asleep
                    || board.is_live(&awaited)
                    || board.is(&process.node, "state", "parked");
                require!(is_busy, "{} is stuck at {}", process.id, process.node);
                continue;
            }
            let holders: Vec<_> = processes.iter().filter(|other| other.has_what_is_wanted_by(process)).collect();
            let is_behind = processes.iter().any(|other| {
                other.is_waiting
                    && place(other) < place(process)
                    && (other.shuts_out(process) || other.overlaps(process))
            });
            let is_outranked = holders.iter().any(|holder| holder.rank >= process.rank);
            require!(
                is_behind || is_outranked || holders.iter().any(|holder| holder.is_moving),
                "{} could start",
                process.id
            );
            if is_behind || is_outranked {
                self.outranking.remove(&process.id);
            } else {
                let since = *self.outranking.entry(process.id.clone()).or_insert(now);
                require!(now - since <= LONGEST_STEP, "{} has outranked its blockers since frame {since}", process.id);
            }
        }
        // A wait on a process that is itself waiting must lead, in the end, to one that is not.
        let mut stuck: Vec<_> = processes.iter().filter(|process| process.is_waiting).collect();
        while let Some(free) = stuck.iter().position(|process| {
            !stuck.iter().any(|other| other.has_what_is_wanted_by(process) && other.rank >= process.rank)
        }) {
            stuck.remove(free);
        }
        require!(stuck.is_empty(), "{} waits in a cycle", stuck[0].id);
        Ok(())
    }

    fn steps_are_whole(&mut self, board: &mut Board, agent: &Value, sent: &[Step], now: i64) -> Verdict {
        let name = agent.to_string();
        for limb in Limb::ALL.map(Limb::name) {
            let (key, owner) = ((name.clone(), limb.to_string()), board.owner(agent, limb));
            if let Some((task, until)) = self.committed.get(&key).filter(|(_, until)| *until > now) {
                require!(owner.as_ref() == Some(task), "{task} lost {limb} in a step that ends at {until}");
            }
            for step in sent.iter().filter(|step| step.agent == name && step.limbs.contains(&key.1)) {
                let owner = owner.clone().ok_or(format!("{} moves {limb}, which nobody owns", step.task))?;
                require!(board.is(&owner, "kind", &step.task), "{} moves {limb}, which is {owner}'s", step.task);
                self.committed.insert(key.clone(), (owner, step.until));
            }
        }
        Ok(())
    }

    fn specials_run_alone(&mut self, agent: &Value, processes: &[Process], sent: &[Step]) -> Verdict {
        let name = agent.to_string();
        let before = self.specials.remove(&name);
        if let Some(special) = processes.iter().find(|process| process.has_turn && process.source == "special") {
            let is_allowed =
                |step: &Step| step.agent != name || ["special", "continuation", "associated"].contains(&&*step.source);
            // A look is one step of three commands, and may have begun before the special action did.
            let follows_on = |step: &Step| ["pause", "look_ahead"].contains(&&*step.command) && step.task == "look_t";
            require!(
                before.as_ref() != Some(&special.id) || sent.iter().all(|step| is_allowed(step) || follows_on(step)),
                "something started during {}",
                special.id
            );
            self.specials.insert(name, special.id.clone());
        }
        Ok(())
    }
}

fn nodes(board: &mut Board) -> Verdict {
    let mut reached = 0;
    for process in board.0.instances("process") {
        let mut node = board.get(&process, "current_instance");
        require!(board.is_live(&node), "{process} has no current instance");
        while node.as_list().is_none() {
            require!(board.get(&node, "root") == process, "{node} is in the plan of {process}, and has another root");
            (reached, node) = (reached + 1, board.get(&node, "parent"));
        }
    }
    let live = board.0.instances("control_node");
    require!(live.len() == reached, "only {reached} of {live:?} are in a plan");
    Ok(())
}

fn props(board: &mut Board) -> Verdict {
    let mut listed: HashMap<Value, Vec<Value>> = HashMap::new();
    for surface in board.0.instances("surface") {
        board
            .list(&surface, "object_list")
            .into_iter()
            .for_each(|prop| listed.entry(prop).or_default().push(surface.clone()));
    }
    for prop in board.0.instances("prop") {
        let Some(held) = board.stage().prop(&prop).map(|prop| prop.holder()) else { continue };
        let (place, holder, on) =
            (board.get(&prop, "place"), board.get(&prop, "holder"), listed.remove(&prop).unwrap_or_default());
        let is_in_one_place =
            if held.is_some() { on.is_empty() && place == holder } else { on == [place] && holder.as_list().is_some() };
        require!(is_in_one_place, "{prop} is listed on {on:?}, and held by {holder}");
        require!(board.get(&prop, "volume").as_f64().is_none_or(|volume| volume >= 0.0), "{prop} is less than empty");
    }
    for thing in board.0.instances("thing") {
        let claimant = board.get(&thing, "claimant");
        require!(
            claimant.as_list().is_some() || board.list(&claimant, "claims").contains(&thing),
            "{claimant}'s claim on {thing} is stale"
        );
    }
    Ok(())
}

fn limbs(board: &mut Board, agent: &Value, processes: &[Process]) -> Verdict {
    let mut owned = Vec::new();
    for limb in Limb::ALL {
        let claimants: Vec<_> = processes
            .iter()
            .filter(|process| board.list(&process.node, "used_resc").contains(&limb.name().into()))
            .collect();
        let owner = board.owner(agent, limb.name());
        require!(
            claimants.iter().map(|process| &process.node).eq(&owner),
            "{limb} is owned by {owner:?}, and its tasks disagree"
        );
        let is_busy = board.stage().agent(agent).unwrap().busy().contains(limb);
        require!(!is_busy || claimants.iter().any(|process| process.is_moving), "{limb} moves by itself");
        owned.extend(owner.map(|_| limb.name()));
    }
    let used = texts(&board.get(agent, "resources_used"));
    require!(
        used.len() == owned.len() && owned.iter().all(|limb| used.contains(&limb.to_string())),
        "resources_used is {used:?}"
    );
    for process in processes {
        let has = texts(&board.get(&process.node, "used_resc"));
        require!(
            if process.has_limbs { has == process.wanted } else { has.is_empty() },
            "{} has only {has:?}",
            process.node
        );
    }
    Ok(())
}

fn hands(board: &mut Board, agent: &Value) -> Verdict {
    for (side, slot) in [(Side::Left, "l_hold"), (Side::Right, "r_hold")] {
        let (arm, prop) = (side.arm().name(), board.get(agent, slot));
        let stage = board.stage();
        let attached =
            stage.agent(agent).unwrap().holding(side).map(|id| stage.world().prop(id).unwrap().name().to_string());
        require!(
            attached == board.is_live(&prop).then(|| prop.to_string()),
            "{slot} is {prop}, and {attached:?} is attached"
        );
        require!(
            board.list(agent, "lock_list").contains(&arm.into()) == attached.is_some(),
            "the lock on {arm} is wrong"
        );
        if attached.is_some() {
            require!(board.get(&prop, "holder") == *agent, "{prop} has another holder");
            let task = board.owner(agent, arm).ok_or(format!("nothing holds {prop} up"))?;
            let accepts = texts(&board.get(&task, "accepts")).contains(&"holding".into())
                || board.get(&task, "object") == prop
                || board.is(&task, "resource_select", "drink_hand");
            require!(accepts, "{task} has the locked {arm}");
        }
    }
    Ok(())
}

fn body(board: &mut Board, agent: &Value) -> Verdict {
    let body = board.stage().agent(agent).unwrap();
    if body.busy().contains(Limb::LeftLeg) {
        return Ok(());
    }
    let at = body.spot().position();
    let seat = body.seat().map(|chair| board.stage().world().piece(chair).unwrap().name().to_string());
    let off = |board: &mut Board, thing: &Value| {
        [("x", at.x), ("z", at.z)].map(|(slot, is)| (board.get(thing, slot).as_f64().unwrap() - f64::from(is)).abs())
    };
    require!(
        off(board, agent).iter().all(|&off| off < 0.002),
        "the body is at {at}, and the blackboard has it elsewhere"
    );
    require!(board.is(agent, "posture", "sit") == seat.is_some(), "the posture is wrong");
    require!(seat.is_none_or(|seat| board.get(agent, "place").to_string() == seat), "the seat is wrong");
    let region = board.get(agent, "region");
    if board.is_live(&region) {
        let half = ["width", "depth"].map(|slot| board.get(&region, slot).as_f64().unwrap() / 2.0 + 0.202);
        let [across, along] = off(board, &region);
        require!(
            across <= half[0] && along <= half[1] && board.list(&region, "occupants").contains(agent),
            "it is not in {region}"
        );
    }
    Ok(())
}

fn work(board: &mut Board, agent: &Value, processes: &[Process], now: i64) -> Verdict {
    let running = |process: &&Process| process.is_exclusive && (process.has_limbs || process.has_turn);
    require!(processes.iter().filter(running).count() <= 1, "two primary actions are running");
    for process in processes {
        let deadline = board.number(&process.id, "deadline");
        require!(
            deadline.is_none_or(|deadline| deadline >= now && board.is(&process.id, "started", "no")),
            "{} is past its deadline",
            process.id
        );
        if process.source == "associated" {
            let main = board.get(&process.id, "main_task");
            let is_finishing = board.is(&process.id, "stopping", "yes");
            require!(is_finishing || board.is(&main, "granted", "yes"), "{} has outlived its main task", process.node);
        }
    }
    let has_work = processes.iter().any(|process| !process.is_secondary);
    let is_resting = board.number(agent, "rests_until").is_some_and(|frame| frame > now && frame <= now + 30);
    require!(has_work || is_resting || board.get(agent, "activity") == Value::List(Vec::new()), "it is idle");
    Ok(())
}

fn callbacks(board: &mut Board, processes: &[Process]) -> Verdict {
    if processes.iter().all(|process| !process.is_waiting) {
        return Ok(());
    }
    for process in processes {
        let list = board.list(&process.id, "callback");
        let listed: Vec<_> = list.iter().filter_map(|id| processes.iter().find(|other| other.id == *id)).collect();
        let is_sound = listed.len() == list.len()
            && listed.iter().all(|other| other.id != process.id && !other.is_incidental())
            && list.iter().enumerate().all(|(index, id)| !list[..index].contains(id))
            && listed.is_sorted_by_key(|other| -other.rank);
        require!(is_sound, "the callback list of {} is {list:?}", process.id);
        let has_requester =
            processes.iter().any(|other| (other.is_waiting || other.source == "special") && other.rank > process.rank);
        require!(
            has_requester || board.is(&process.id, "interrupt_requested", "no"),
            "nobody wants to interrupt {}",
            process.id
        );
    }
    Ok(())
}
