//! Walking, one committed footstep at a time.

pub(crate) mod crowd;
mod destination;
pub(crate) mod footstep;
mod journey;
mod route;
mod steer;

use self::crowd::Claim;
use self::footstep::{Footstep, Stance, is_same};
pub(crate) use self::journey::Journey;
use self::journey::{Next, PATIENCE};
use self::route::Floor;
use self::steer::Walker;
use crate::body::legs::SEAT_TO_FEET;
use crate::motion::step::{Effect, Motion, Step};
use crate::{Agent, AgentId, FurnitureId, Goal, Kind, Limbs, Refusal, Sent, Spot, World};

const WAIT_FRAMES: u64 = 8;

impl World {
    pub(crate) fn halt(&mut self, id: AgentId) -> Result<Sent, Refusal> {
        let closing = self.agent(id)?.closing_step(self.frame);
        self.agent_mut(id)?.journey = None;
        closing.map_or(Ok(Sent::Done), |footstep| self.tread(id, footstep))
    }

    pub(crate) fn walk(&mut self, id: AgentId, goal: Goal) -> Result<Sent, Refusal> {
        let (now, agent) = (self.frame, self.agent_mut(id)?);
        if let Some(seat) = agent.seat() {
            return if goal == Goal::Furniture(seat) { Ok(Sent::Done) } else { Err(Refusal::Seated) };
        }
        let mut journey = agent.journey.take().filter(|journey| journey.goal == goal && journey.is_live(now));
        let next = self.next_footstep(id, goal, &mut journey);

        // Whatever stops a walk, the feet come together first. The next call then finds the same reason again.
        let sent = match next {
            Ok(Next::Step(footstep)) => self.tread(id, footstep)?,
            _ if let Some(footstep) = self.agent(id)?.closing_step(now) => self.tread(id, footstep)?,
            Ok(Next::Arrived) => return Ok(Sent::Done),
            Ok(Next::Wait(by)) => {
                let step = self.step(self.agent(id)?, Limbs::LEGS, Limbs::NONE, WAIT_FRAMES, Motion::Still);
                let sent = Sent::Waiting { step: step.id, frames: (step.end - now) as u32, by };
                self.start(id, step)?;
                sent
            }
            Err(refusal) => return Err(refusal),
        };
        if let (Some(journey), Sent::Moving { frames, .. } | Sent::Waiting { frames, .. }) = (&mut journey, sent) {
            journey.due = now + u64::from(frames);
        }
        self.agent_mut(id)?.journey = journey;
        Ok(sent)
    }

    fn next_footstep(&mut self, id: AgentId, goal: Goal, journey: &mut Option<Journey>) -> Result<Next, Refusal> {
        let wanted = match goal {
            Goal::Furniture(piece) if self.piece(piece)?.kind == Kind::Chair => Some(piece),
            _ => None,
        };
        if let Some(chair) = wanted
            && self.occupant(chair)?.is_some_and(|occupant| occupant != id)
        {
            return Err(Refusal::Taken);
        }
        if let Some(chair) = self.agent(id)?.chair {
            if wanted == Some(chair) {
                return self.edge(id, chair, self.chair(chair)?.shifted(0.0, SEAT_TO_FEET));
            }
            if let Some(next) = self.edge_out(id, chair, goal, journey)? {
                return Ok(next);
            }
        }
        let walker = Walker::new(self, id, self.agent(id)?);
        let journey = match journey {
            Some(journey) => journey,
            None => journey.insert(Journey::start(&walker, goal)?),
        };
        match (journey.next(&walker)?, wanted) {
            (Next::Arrived, Some(chair)) if self.agent(id)?.stride.is_none() => {
                if self.frame > journey.progressed + PATIENCE {
                    return Err(Refusal::Blocked(None));
                }
                self.edge(id, chair, self.chair(chair)?.shifted(0.0, SEAT_TO_FEET))
            }
            (next, _) => Ok(next),
        }
    }

    /// A side-step out from the front of a chair, or `None` once the agent is out.
    fn edge_out(
        &mut self,
        id: AgentId,
        chair: FurnitureId,
        goal: Goal,
        journey: &mut Option<Journey>,
    ) -> Result<Option<Next>, Refusal> {
        let (agent, seat) = (self.agent(id)?, self.chair(chair)?);
        let walker = Walker::new(self, id, agent);
        let (base, mut exits) = (walker.stance.base, self.chair_entries(chair, seat));
        if exits.iter().any(|&exit| is_same(exit, base)) {
            (self.agent_mut(id)?.chair, *journey) = (None, None);
            return Ok(None);
        }
        let journey = match journey {
            Some(journey) => journey,
            None => journey.insert(Journey::start(&walker, goal)?),
        };
        let cost = |exit: &Spot| {
            let is_taken = self.claimant(&Claim::line(base.at, exit.at), Some(id)).is_some();
            2.0 * exit.at.distance(base.at)
                + exit.at.distance(journey.destination.at)
                + if is_taken { 1000.0 } else { 0.0 }
        };
        exits.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        // The nearer side may be a dead end. Once the agent has set off one way, it does not think again.
        let floor = Floor { room: &self.room, people: &[] };
        if let [first, second] = exits[..] {
            if let Some(chosen) =
                journey.exit.filter(|_| agent.spot().at.distance(seat.offset(0.0, SEAT_TO_FEET)) > 0.01)
            {
                exits = vec![chosen];
            } else if floor.route(first.at, journey.destination.at).is_none()
                && floor.route(second.at, journey.destination.at).is_some()
            {
                exits = vec![second];
            }
        }
        journey.exit = exits.first().copied();
        match self.edge(id, chair, *exits.first().ok_or(Refusal::NoRoom)?)? {
            Next::Wait(by) if self.frame > journey.progressed + PATIENCE => Err(Refusal::Blocked(by)),
            next => Ok(Some(next)),
        }
    }

    /// A side-step along the gap in front of a chair. The whole way is claimed, as there is no room to pass in it.
    fn edge(&mut self, id: AgentId, chair: FurnitureId, to: Spot) -> Result<Next, Refusal> {
        let (agent, seat) = (self.agent(id)?, self.chair(chair)?);
        let stance = Stance::of(agent, self.frame);
        if is_same(stance.base, to) {
            return Ok(Next::Arrived);
        }
        let claim = Claim([seat.at, seat.offset(0.0, SEAT_TO_FEET), agent.spot().at, to.at]);
        if let Some(blocker) = self.claimant(&claim, Some(id)) {
            return Ok(Next::Wait(Some(blocker)));
        }
        let footstep = stance.shuffle(to);
        if !self.has_room_for(agent, &footstep) {
            return Ok(Next::Wait(None));
        }
        self.set_claim(id, claim);
        self.agent_mut(id)?.chair = Some(chair);
        Ok(Next::Step(footstep))
    }

    /// Whether an arm or a torso that sticks out would stay clear of the furniture.
    fn has_room_for(&self, agent: &Agent, footstep: &Footstep) -> bool {
        agent.is_compact() || self.rehearse(agent, &self.leg_step(agent, footstep.clone())).is_ok()
    }

    fn leg_step(&self, agent: &Agent, footstep: Footstep) -> Step {
        self.step(agent, Limbs::LEGS, Limbs::NONE, footstep.frames as u64, Motion::Footstep(footstep))
    }

    fn tread(&mut self, id: AgentId, footstep: Footstep) -> Result<Sent, Refusal> {
        let agent = self.agent(id)?;
        let mut step = self.leg_step(agent, footstep.clone());
        let stride = footstep.stride(step.end);
        if agent.chair.is_none() {
            step.effect = if stride.is_none() { Effect::Stopped } else { Effect::None };
            // A closing step keeps to the floor that the step before it claimed.
            if stride.is_some() {
                self.set_claim(id, footstep.claim());
            }
        }
        self.agent_mut(id)?.stride = stride;

        self.start(id, step)
    }
}
