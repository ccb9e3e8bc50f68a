//! A bar, and patrons who use it at random: a stand-in for the controller, shared by the tests and the benchmark.

use std::collections::{BTreeMap, VecDeque};

use stagecue_bas::*;

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.below(10_000) as f32 / 10_000.0
    }
}

/// One bay of a hall: 10 m by 9 m, with a counter, a door and three tables of four.
pub struct Bay {
    pub counter: FurnitureId,
    pub door: FurnitureId,
    pub chairs: Vec<FurnitureId>,
    pub glasses: Vec<PropId>,
    middle: Vec3,
}

impl Bay {
    pub fn furnish(world: &mut World, x: f32, z: f32, is_walled: bool, random: &mut Random) -> Self {
        let mut add = |name: &str, kind, [dx, dz, facing]: [f32; 3]| {
            world.add_furniture(name, kind, Spot::new(x + dx, z + dz, facing)).unwrap()
        };
        let counter = add("counter", Kind::Counter { length: 4.0 }, [0.0, -3.0, 0.0]);
        let door = add("door", Kind::Door, [-5.0, -1.0, 90.0]);
        if is_walled {
            for (length, at) in [
                (10.0, [0.0, -4.5, 0.0]),
                (10.0, [0.0, 4.5, 0.0]),
                (9.0, [5.0, 0.0, 90.0]),
                (2.55, [-5.0, -3.225, 90.0]),
                (4.55, [-5.0, 2.225, 90.0]),
            ] {
                add("wall", Kind::Wall { length }, at);
            }
        }
        let tables = [[-2.8, 2.3], [0.3, 1.2], [3.1, 2.5]]
            .map(|[dx, dz]| add("table", Kind::TABLE, [dx, dz, random.between(0.0, 90.0)]));
        let mut chairs = Vec::new();
        for (table, angle) in tables.iter().flat_map(|table| [0.0, 90.0, 180.0, 270.0].map(|angle| (*table, angle))) {
            let spot = world.piece(table).unwrap().chair_spot(angle).unwrap();
            chairs.push(world.add_furniture("chair", Kind::Chair, spot).unwrap());
        }
        let stock = |index: usize| {
            let spot = world.free_spot(counter, Vec3::new(x + random.between(-2.0, 2.0), 1.0, z - 2.9)).unwrap();
            world.add_glass(&format!("glass{index}"), spot).unwrap()
        };
        Self { counter, door, chairs, glasses: (0..12).map(stock).collect(), middle: Vec3::new(x, 0.0, z) }
    }
}

struct Patron {
    bay: usize,
    plan: VecDeque<Command>,
    step: Option<StepId>,
}

pub struct Bar {
    pub world: World,
    pub bays: Vec<Bay>,
    patrons: BTreeMap<AgentId, Patron>,
    pub random: Random,
    /// How often each command ended in each way.
    pub outcomes: BTreeMap<(&'static str, &'static str), u32>,
}

impl Bar {
    pub fn new(seed: u64, bays: usize) -> Self {
        let (mut world, mut random) = (World::new(), Random(seed));
        let across = bays.isqrt();
        let bay = |index: usize| {
            Bay::furnish(
                &mut world,
                (index % across) as f32 * 11.0,
                (index / across) as f32 * 9.5,
                bays == 1,
                &mut random,
            )
        };
        let bays = (0..bays).map(bay).collect();
        Self { world, bays, patrons: BTreeMap::new(), random, outcomes: BTreeMap::new() }
    }

    /// Brings a patron in at a bay's door, if that is free.
    pub fn admit(&mut self, bay: usize) {
        self.admit_at(bay, self.world.piece(self.bays[bay].door).unwrap().spot());
    }

    pub fn admit_at(&mut self, bay: usize, spot: Spot) {
        if let Ok(id) = self.world.add_agent(&format!("patron{}", self.patrons.len()), spot) {
            self.patrons.insert(id, Patron { bay, plan: VecDeque::new(), step: None });
            self.advance(id);
        }
    }

    pub fn tick(&mut self) {
        let finished = self.world.tick();
        self.respond(&finished);
    }

    pub fn respond(&mut self, finished: &[Finished]) {
        for &Finished { agent, step } in finished {
            if self.patrons[&agent].step == Some(step) {
                self.advance(agent);
            }
        }
    }

    fn advance(&mut self, id: AgentId) {
        loop {
            let Some(command) = self.patrons.get_mut(&id).unwrap().plan.pop_front() else {
                self.patrons.get_mut(&id).unwrap().plan = self.plan(id).into();
                continue;
            };
            let sent = self.world.send(id, Limbs::ALL, &command);
            let patron = self.patrons.get_mut(&id).unwrap();
            let (name, is_walk) = (name(&command), matches!(command, Command::Walk(_)));
            match sent {
                Ok(Sent::Moving { step, .. } | Sent::Waiting { step, .. }) => {
                    patron.step = Some(step);
                    if is_walk {
                        patron.plan.push_front(command);
                        return self.fidget(id);
                    }
                    *self.outcomes.entry((name, "done")).or_default() += 1;
                    return;
                }
                Ok(Sent::Done) => *self.outcomes.entry((name, "done")).or_default() += 1,
                Err(Refusal::Busy(_)) => {
                    patron.plan = [Command::Pause(3), command].into_iter().chain(patron.plan.drain(..)).collect()
                }
                Err(refusal) => {
                    *self.outcomes.entry((name, refusal.code())).or_default() += 1;
                    if is_walk {
                        patron.plan = [Command::Pause(10)].into();
                    }
                }
            }
        }
    }

    /// What the rest of the body does during a footstep.
    fn fidget(&mut self, id: AgentId) {
        let (side, sight) = (Side::BOTH[self.random.below(2)], self.point(id, 1.5));
        let extra = match self.random.below(60) {
            0 => Command::Wave(side),
            1 => Command::Drink(side),
            2..=4 => Command::Look(Target::Point(sight)),
            5..=30 => Command::TurnHead(Angles::default()),
            _ => Command::Pause(0),
        };
        for command in [extra, Command::Swing(Side::Left), Command::Swing(Side::Right)] {
            _ = self.world.send(id, command.limbs(), &command);
        }
    }

    fn point(&mut self, id: AgentId, height: f32) -> Vec3 {
        self.bays[self.patrons[&id].bay].middle
            + Vec3::new(self.random.between(-4.5, 4.5), height, self.random.between(-4.0, 4.0))
    }

    fn plan(&mut self, id: AgentId) -> Vec<Command> {
        use Command::*;
        let (point, sight) = (self.point(id, 0.0), Target::Point(self.point(id, 1.5)));
        let (agent, bay, random) = (self.world.agent(id).unwrap(), &self.bays[self.patrons[&id].bay], &mut self.random);
        let (upright, ahead) = (Bend(Angles::default()), TurnHead(Angles::default()));
        let full = Side::BOTH.into_iter().find(|&side| agent.holding(side).is_some());
        let side = full.unwrap_or(Side::BOTH[random.below(2)]);
        let (chair, glass) = (bay.chairs[random.below(bay.chairs.len())], bay.glasses[random.below(bay.glasses.len())]);
        let friend = self.world.agents_near(id, 5.0).unwrap().pop();
        let mut plan = match (agent.seat().is_some(), full.is_some(), random.below(8)) {
            (true, _, 0..=1) => vec![Stand, Walk(Goal::Near(point))],
            (true, true, 2) => vec![Put(side, Place::Anywhere), upright.clone(), Rest(side)],
            (true, true, 3) => vec![Cheer(side, Some(sight))],
            (true, true, _) => vec![Drink(side), Look(sight), Pause(20), upright.clone(), ahead],
            (true, false, 2..=3) => vec![Wave(side), Wave(side), Rest(side), Pause(30)],
            (true, false, _) => {
                let near = bay.glasses.iter().find(|&&glass| {
                    self.world.reach(id, side, Target::Prop(glass)).unwrap() != stagecue_bas::Reach::Out
                });
                near.map_or(vec![Pause(40)], |&glass| vec![PickUp(side, glass), upright.clone(), Hold(side)])
            }
            (false, _, 0) => vec![Walk(Goal::Furniture(bay.door)), Walk(Goal::Near(point))],
            (false, _, 1) => friend.map_or(vec![], |friend| {
                vec![Walk(Goal::Agent(friend)), Look(Target::Agent(friend)), Pause(30), ahead]
            }),
            (false, true, 2) => vec![
                Walk(Goal::Furniture(bay.counter)),
                Drink(side),
                Put(side, Place::On(bay.counter)),
                upright.clone(),
                Rest(side),
            ],
            (false, false, 2) => vec![Walk(Goal::Facing(sight)), Wave(side), Rest(side)],
            (false, false, 4..) => vec![Walk(Goal::Prop(glass)), PickUp(side, glass), upright.clone(), Hold(side)],
            (false, ..) => vec![Walk(Goal::Furniture(chair)), Sit(chair)],
        };
        plan.splice(0..0, [upright, Rest(Side::Left), Rest(Side::Right)]);
        plan
    }
}

fn name(command: &Command) -> &'static str {
    match command {
        Command::Walk(Goal::Prop(_)) => "walk to a prop",
        Command::Walk(_) => "walk",
        Command::Sit(_) => "sit",
        Command::Stand => "stand",
        Command::PickUp(..) => "pick up",
        Command::Put(..) => "put",
        Command::Drink(_) => "drink",
        Command::Look(_) => "look",
        Command::Wave(_) | Command::Cheer(..) => "signal",
        _ => "settle",
    }
}
