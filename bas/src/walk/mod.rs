//! Walking, one committed footstep at a time.

mod chair;
pub(crate) mod crowd;
mod destination;
pub(crate) mod footstep;
mod journey;
mod route;
mod steer;

use self::footstep::Footstep;
pub(crate) use self::journey::Journey;
use self::journey::Next;
use self::steer::Walker;
use crate::motion::step::{Effect, Motion, Step};
use crate::{Agent, AgentId, Goal, Kind, Limbs, Refusal, Sent, World};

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
        if self.is_out_of_gap(self.agent(id)?, wanted) {
            (self.agent_mut(id)?.chair, *journey) = (None, None);
        }
        let agent = self.agent(id)?;
        let walker = Walker::new(self, id, agent);
        let journey = match journey {
            Some(journey) => journey,
            None => journey.insert(Journey::start(&walker, goal)?),
        };
        let (chair, to) = match (agent.chair, wanted) {
            (Some(chair), _) if wanted == Some(chair) => (chair, self.front_of(chair)?),
            (Some(_), _) if journey.destination == walker.stance.base.into() => return Ok(Next::Arrived),
            (Some(chair), _) => (chair, self.exit(&walker, chair, journey)?),
            (None, _) => match (journey.next(&walker)?, wanted) {
                (Next::Arrived, Some(chair)) if agent.stride.is_none() => (chair, self.front_of(chair)?),
                (next, _) => return Ok(next),
            },
        };
        match self.edge(id, chair, to)? {
            Next::Wait(by) if journey.has_run_out(self.frame) => Err(Refusal::Blocked(by)),
            next => Ok(next),
        }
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
