//! A world whose every frame is checked.

use stagecue_bas::*;

pub const RIGHT: Side = Side::Right;
pub const LEFT: Side = Side::Left;
pub const UPRIGHT: Command = Command::Bend(Angles { turn: 0.0, lean: 0.0 });

#[derive(Default)]
pub struct Rig {
    pub world: World,
    limits: Limits,
}

/// John, seated at a table and facing +Z, with a glass in front of him.
pub struct Seated {
    pub rig: Rig,
    pub john: AgentId,
    pub table: FurnitureId,
    pub chair: FurnitureId,
    pub glass: PropId,
}

pub fn seated() -> Seated {
    let mut rig = Rig::default();
    let table = rig.add(Kind::TABLE, 0.0, 0.0, 0.0);
    let seat = rig.world.piece(table).unwrap().chair_spot(180.0).unwrap();
    let chair = rig.world.add_furniture("chair", Kind::Chair, seat).unwrap();
    let glass = rig.world.add_glass("glass", rig.world.free_spot(table, seat.position()).unwrap()).unwrap();
    let john = rig.world.add_seated_agent("john", chair).unwrap();
    Seated { rig, john, table, chair, glass }
}

impl Rig {
    pub fn add(&mut self, kind: Kind, x: f32, z: f32, facing: f32) -> FurnitureId {
        self.world.add_furniture("piece", kind, Spot::new(x, z, facing)).unwrap()
    }

    pub fn enter(&mut self, x: f32, z: f32, facing: f32) -> AgentId {
        self.world.add_agent(&format!("agent{}", self.world.agents().count()), Spot::new(x, z, facing)).unwrap()
    }

    pub fn agent(&self, id: AgentId) -> &Agent {
        self.world.agent(id).unwrap()
    }

    pub fn joint(&self, id: AgentId, joint: Joint) -> Vec3 {
        self.agent(id).pose().joint(joint).position
    }

    #[track_caller]
    pub fn tick(&mut self) -> Vec<Finished> {
        assert_eq!(self.limits.check(&self.world), []);
        self.world.tick()
    }

    /// Sends one command and plays it out. Returns its length.
    #[track_caller]
    pub fn step(&mut self, id: AgentId, owned: impl Into<Limbs>, command: &Command) -> Result<u32, Refusal> {
        let (Sent::Moving { step, frames } | Sent::Waiting { step, frames, .. }) =
            self.world.send(id, owned, command)?
        else {
            return Ok(0);
        };
        for frame in 1..=frames {
            assert_eq!(self.tick().contains(&Finished { agent: id, step }), frame == frames);
        }
        assert_eq!(self.limits.clone().check(&self.world), []);
        Ok(frames)
    }

    /// Plays commands one after another, and each walk to its end.
    #[track_caller]
    pub fn play(&mut self, id: AgentId, commands: &[Command]) -> Result<(), Refusal> {
        for command in commands {
            while self.step(id, Limbs::ALL, command)? > 0 && matches!(command, Command::Walk(_)) {}
        }
        Ok(())
    }

    /// Walks everyone at once, arms swinging, and returns how each walk ended.
    #[track_caller]
    pub fn walk_all(&mut self, walks: &[(AgentId, Goal)]) -> Vec<Result<(), Refusal>> {
        let mut ends = vec![None; walks.len()];
        while ends.contains(&None) {
            for (&(id, goal), end) in walks.iter().zip(&mut ends).filter(|(_, end)| end.is_none()) {
                match self.world.send(id, Limbs::LEGS, &Command::Walk(goal)) {
                    Ok(Sent::Done) => *end = Some(Ok(())),
                    Ok(_) => Side::BOTH
                        .into_iter()
                        .for_each(|side| _ = self.world.send(id, side.arm(), &Command::Swing(side))),
                    Err(Refusal::Busy(_)) => {}
                    Err(refusal) => *end = Some(Err(refusal)),
                }
            }
            self.tick();
        }
        ends.into_iter().flatten().collect()
    }
}

pub fn spot(x: f32, z: f32, facing: f32) -> Goal {
    Goal::Spot(Spot::new(x, z, facing))
}
