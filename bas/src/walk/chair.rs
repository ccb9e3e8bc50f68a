//! Edging sideways into and out of the gap in front of a chair, which is too narrow to walk or turn in.

use glam::Vec2;

use super::crowd::Claim;
use super::footstep::{Stance, is_same};
use super::journey::{Journey, Next};
use super::route::Floor;
use super::steer::Walker;
use crate::body::legs::SEAT_TO_FEET;
use crate::{Agent, AgentId, FurnitureId, Refusal, Spot, World};

/// How far to the side of a chair an agent starts to edge in.
const ENTRY: f32 = 0.64;
/// How near to a table a thigh lets the middle of the body come.
const SQUEEZE: f32 = 0.13;

impl World {
    pub(super) fn front_of(&self, chair: FurnitureId) -> Result<Spot, Refusal> {
        Ok(self.chair(chair)?.shifted(0.0, SEAT_TO_FEET))
    }

    /// The spots beside a chair from which the way to its front is clear.
    pub(crate) fn chair_entries(&self, chair: FurnitureId) -> Result<Vec<Spot>, Refusal> {
        let front = self.front_of(chair)?;
        let fits = |point: Vec2| {
            self.room.near(point).iter().all(|(id, print)| {
                *id == chair || print.distance(point) > SQUEEZE + if print.is_tall() { 0.3 } else { 0.0 }
            })
        };
        let is_clear = |entry: &Spot| {
            self.room.slack(entry.at) >= 0.0
                && [0.0, 0.25, 0.5, 0.75].iter().all(|&share| fits(front.at.lerp(entry.at, share)))
        };
        Ok([ENTRY, -ENTRY].map(|side| front.shifted(side, 0.0)).into_iter().filter(is_clear).collect())
    }

    /// Whether the agent has edged all the way out from a chair that it does not want.
    pub(super) fn is_out_of_gap(&self, agent: &Agent, wanted: Option<FurnitureId>) -> bool {
        let front = agent.chair.filter(|&chair| Some(chair) != wanted).and_then(|chair| self.front_of(chair).ok());
        front.is_some_and(|front| Stance::of(agent, self.frame).base.at.distance(front.at) > ENTRY - 0.001)
    }

    /// The side to leave a chair by: one that leads on to the destination, then one that is free, then the nearer.
    pub(super) fn exit(&self, walker: &Walker, chair: FurnitureId, journey: &mut Journey) -> Result<Spot, Refusal> {
        let (here, there) = (walker.stance.base.at, journey.destination.at);
        let is_taken = |exit: &Spot| self.claimant(&Claim::line(here, exit.at), Some(walker.id)).is_some();
        if let Some(exit) = journey.exit.filter(|exit| !is_taken(exit)) {
            return Ok(exit);
        }
        let cost = |exit: &Spot| 2.0 * exit.at.distance(here) + exit.at.distance(there);
        let mut exits = self.chair_entries(chair)?;
        exits.sort_by(|a, b| is_taken(a).cmp(&is_taken(b)).then(cost(a).total_cmp(&cost(b))));
        let floor = Floor { room: &self.room, people: &[] };
        journey.exit = exits.iter().find(|exit| floor.route(exit.at, there).is_some()).or(exits.first()).copied();
        journey.exit.ok_or(Refusal::NoRoom)
    }

    /// One side-step. The whole way is claimed, as there is no room to pass in it.
    pub(super) fn edge(&mut self, id: AgentId, chair: FurnitureId, to: Spot) -> Result<Next, Refusal> {
        let agent = self.agent(id)?;
        let stance = Stance::of(agent, self.frame);
        if is_same(stance.base, to) {
            return Ok(Next::Arrived);
        }
        let claim = Claim([self.chair(chair)?.at, self.front_of(chair)?.at, agent.spot().at, to.at]);
        let (footstep, blocker) = (stance.shuffle(to), self.claimant(&claim, Some(id)));
        if blocker.is_some() || !self.has_room_for(agent, &footstep) {
            return Ok(Next::Wait(blocker));
        }
        self.set_claim(id, claim);
        self.agent_mut(id)?.chair = Some(chair);
        Ok(Next::Step(footstep))
    }
}
