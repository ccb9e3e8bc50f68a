//! The world: what is in it, and the tick that moves it.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::body::arm::{Arm, ArmGoal, ArmPose, grip};
use crate::body::legs::Legs;
use crate::math::{OUT_OF_BOUNDS, flat, is_in_bounds};
use crate::motion::step::Effect;
use crate::scene::agent::Held;
use crate::scene::arena::Arena;
use crate::scene::cache::prefetch;
use crate::scene::grid::Grid;
use crate::scene::prop::GLASS_GRIP;
use crate::scene::room::Room;
use crate::walk::crowd::Claim;
use crate::{
    Agent, AgentId, Finished, Furniture, FurnitureId, Kind, Limbs, Prop, PropId, Refusal, Side, Spot, Transform,
};

/// Agents, furniture and props at one frame, with every step in flight.
///
/// A clone, or a copy restored through serde, goes on exactly as the original does. Clones share the furniture.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct World {
    pub(crate) frame: u64,
    pub(crate) steps_sent: u64,
    pub(crate) room: Arc<Room>,
    pub(crate) agents: Arena<Agent>,
    pub(crate) props: Arena<Prop>,
    /// Agents, by the end of their claims.
    pub(crate) crowd: Grid<AgentId, 3>,
    /// Props, by their berths.
    pub(crate) berths: Grid<PropId, 1>,
}

impl World {
    /// An empty floor at frame 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many ticks have passed.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// Adds furniture, which then never moves. Refused where it would stand on an agent.
    pub fn add_furniture(&mut self, name: &str, kind: Kind, spot: Spot) -> Result<FurnitureId, Refusal> {
        let piece = Furniture::new(name, kind, spot)?;
        for print in piece.footprints() {
            let mut near = self.neighbours(print.centre, print.extent().max_element());
            if near.any(|(_, agent)| print.distance(agent.spot().at) < 0.25) {
                return Err(Refusal::NoRoom);
            }
        }
        Ok(Arc::make_mut(&mut self.room).add(piece))
    }

    /// Brings in a standing agent. [`Refusal::Taken`] while somebody is there, and [`Refusal::NoRoom`] if furniture is.
    pub fn add_agent(&mut self, name: &str, spot: Spot) -> Result<AgentId, Refusal> {
        if !spot.is_in_bounds() {
            return Err(OUT_OF_BOUNDS);
        }
        if self.room.slack(spot.at) < 0.0 {
            return Err(Refusal::NoRoom);
        }
        self.admit(Agent::new(name, Legs::standing(spot), None))
    }

    /// Brings in an agent that is already sitting on a chair.
    pub fn add_seated_agent(&mut self, name: &str, chair: FurnitureId) -> Result<AgentId, Refusal> {
        self.admit(Agent::new(name, Legs::seated(self.chair(chair)?), Some(chair)))
    }

    fn admit(&mut self, agent: Agent) -> Result<AgentId, Refusal> {
        let claim = agent.claim;
        if self.claimant(&claim, None).is_some() {
            return Err(Refusal::Taken);
        }
        let id = AgentId(self.agents.insert(agent));
        self.crowd.insert(id, claim.end());
        Ok(id)
    }

    /// Takes an agent out, with the props in its hands. Its steps in flight are never reported.
    pub fn remove_agent(&mut self, id: AgentId) -> Result<(), Refusal> {
        let agent = self.agents.remove(id.0).ok_or(Refusal::Unknown("agent"))?;
        self.crowd.remove(id, agent.claim.end());
        for step in &agent.steps {
            if let Effect::Attach(_, prop) = step.effect
                && let Some(prop) = self.props.get_mut(prop.0)
            {
                prop.is_wanted = false;
            }
        }
        agent.held.iter().flatten().try_for_each(|held| self.remove_prop(held.prop))
    }

    /// Stands a full glass on the surface under a point, such as one from [`free_spot`](Self::free_spot).
    pub fn add_glass(&mut self, name: &str, at: Vec3) -> Result<PropId, Refusal> {
        if !is_in_bounds(at) {
            return Err(OUT_OF_BOUNDS);
        }
        let id = self.new_glass(name, self.berth_under(at, None)?);
        self.set_berth(id, Some(flat(at)));
        Ok(id)
    }

    /// Gives an agent a full glass, and snaps its arm to the carrying position: for setting a scene up.
    pub fn add_glass_in_hand(&mut self, name: &str, id: AgentId, side: Side) -> Result<PropId, Refusal> {
        let agent = self.agent_mut(id)?;
        if agent.holding(side).is_some() {
            return Err(Refusal::HandFull(side));
        }
        if agent.busy().contains(side.arm()) {
            return Err(Refusal::Busy(side.arm()));
        }
        agent.posture.arms[side as usize] = Arm::at(ArmGoal::Fixed(ArmPose::HOLDING));
        agent.posture.solve(side.arm().into(), &mut agent.pose);
        let base = grip(agent.hand(side), side) - Vec3::Y * GLASS_GRIP;
        let prop = self.new_glass(name, base);
        self.attach(id, side, prop);
        Ok(prop)
    }

    fn new_glass(&mut self, name: &str, base: Vec3) -> PropId {
        let transform = Transform::at(base);
        let glass = Prop { name: name.into(), transform, fill: 1.0, holder: None, is_wanted: false, berth: None };
        PropId(self.props.insert(glass))
    }

    /// Takes a prop out of the world, and out of any hand.
    pub fn remove_prop(&mut self, id: PropId) -> Result<(), Refusal> {
        self.set_berth(id, None);
        let prop = self.props.remove(id.0).ok_or(Refusal::Unknown("prop"))?;
        if let Some((holder, side)) = prop.holder {
            self.detach(holder, side);
        }
        Ok(())
    }

    /// Sets how full a glass looks, from 0 to 1. An emptier glass is tipped further in a sip.
    pub fn set_fill(&mut self, id: PropId, fill: f32) -> Result<(), Refusal> {
        if !(0.0..=1.0).contains(&fill) {
            return Err(Refusal::Invalid("a fill must be between 0 and 1"));
        }
        self.props.get_mut(id.0).ok_or(Refusal::Unknown("prop"))?.fill = fill;
        Ok(())
    }

    /// One agent.
    pub fn agent(&self, id: AgentId) -> Result<&Agent, Refusal> {
        self.agents.get(id.0).ok_or(Refusal::Unknown("agent"))
    }

    /// One prop.
    pub fn prop(&self, id: PropId) -> Result<&Prop, Refusal> {
        self.props.get(id.0).ok_or(Refusal::Unknown("prop"))
    }

    /// One piece of furniture.
    pub fn piece(&self, id: FurnitureId) -> Result<&Furniture, Refusal> {
        self.room.pieces.get(id.0 as usize).ok_or(Refusal::Unknown("furniture"))
    }

    /// Every agent.
    pub fn agents(&self) -> impl Iterator<Item = (AgentId, &Agent)> {
        self.agents.iter().map(|(key, agent)| (AgentId(key), agent))
    }

    /// Every prop.
    pub fn props(&self) -> impl Iterator<Item = (PropId, &Prop)> {
        self.props.iter().map(|(key, prop)| (PropId(key), prop))
    }

    /// Every piece of furniture.
    pub fn furniture(&self) -> impl Iterator<Item = (FurnitureId, &Furniture)> {
        (0..).map(FurnitureId).zip(&self.room.pieces)
    }

    /// Advances one frame, poses every agent that moves, and returns the steps that ended, in the order they were sent.
    pub fn tick(&mut self) -> Vec<Finished> {
        self.frame += 1;
        let (frame, mut ended) = (self.frame, Vec::new());
        let prepare = |agent: &Agent| agent.steps.iter().for_each(|step| prefetch(step.beats()));
        self.agents.for_each_mut(prepare, |key, agent| {
            let moved =
                agent.steps.iter().fold(Limbs::NONE, |moved, step| moved | step.play(frame, &mut agent.posture));
            if moved != Limbs::NONE {
                agent.posture.solve(moved, &mut agent.pose);
                for side in Side::BOTH {
                    if let Some(held) = &agent.held[side as usize]
                        && let Some(prop) = self.props.get_mut(held.prop.0)
                    {
                        prop.transform = agent.hand(side) * held.in_hand;
                    }
                }
            }
            let over = agent.steps.iter().filter(|step| step.end <= frame);
            ended.extend(over.map(|step| (Finished { agent: AgentId(key), step: step.id }, step.effect)));
            agent.steps.retain(|step| step.end > frame);
        });
        ended.sort_unstable_by_key(|(finished, _)| finished.step);
        ended.iter().for_each(|&(finished, effect)| self.conclude(finished.agent, effect));
        ended.into_iter().map(|(finished, _)| finished).collect()
    }

    fn conclude(&mut self, id: AgentId, effect: Effect) {
        let Some(agent) = self.agents.get_mut(id.0) else { return };
        match effect {
            Effect::None | Effect::Sip(_) | Effect::Gaze(_) | Effect::Touch(..) => {}
            Effect::Attach(side, prop) => self.attach(id, side, prop),
            Effect::Detach(side, _) => self.detach(id, side),
            Effect::Seated(is_seated) => agent.is_seated = is_seated,
            Effect::Stopped => {
                let here = agent.spot().at;
                self.set_claim(id, Claim::line(here, here));
            }
        }
    }

    pub(crate) fn attach(&mut self, id: AgentId, side: Side, prop_id: PropId) {
        self.set_berth(prop_id, None);
        if let (Some(agent), Some(prop)) = (self.agents.get_mut(id.0), self.props.get_mut(prop_id.0)) {
            agent.held[side as usize] =
                Some(Held { prop: prop_id, in_hand: agent.hand(side).inverse() * prop.transform });
            (prop.holder, prop.is_wanted) = (Some((id, side)), false);
        }
    }

    pub(crate) fn detach(&mut self, id: AgentId, side: Side) {
        let held = self.agents.get_mut(id.0).and_then(|agent| agent.held[side as usize].take());
        if let Some(prop) = held.and_then(|held| self.props.get_mut(held.prop.0)) {
            prop.holder = None;
            prop.transform.rotation = prop.transform.rotation.normalize();
        }
    }

    pub(crate) fn set_berth(&mut self, id: PropId, berth: Option<Vec2>) {
        let Some(prop) = self.props.get_mut(id.0) else { return };
        if let Some(old) = std::mem::replace(&mut prop.berth, berth) {
            self.berths.remove(id, old);
        }
        if let Some(new) = berth {
            self.berths.insert(id, new);
        }
    }

    pub(crate) fn agent_mut(&mut self, id: AgentId) -> Result<&mut Agent, Refusal> {
        self.agents.get_mut(id.0).ok_or(Refusal::Unknown("agent"))
    }

    pub(crate) fn chair(&self, id: FurnitureId) -> Result<Spot, Refusal> {
        let piece = self.piece(id)?;
        if piece.kind == Kind::Chair { Ok(piece.spot) } else { Err(Refusal::Invalid("only a chair can be sat on")) }
    }
}
