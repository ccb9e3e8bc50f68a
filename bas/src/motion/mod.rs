//! Turns commands into steps. Planning reads the world and changes nothing, so a refusal leaves no trace.

mod gesture;
pub(crate) mod reach;
mod rehearsal;
mod score;
mod seat;
pub(crate) mod step;

use glam::Vec3;

use self::score::Score;
use self::step::{Effect, Motion, Step};
use crate::body::legs::SEAT_TO_FEET;
use crate::walk::crowd::Claim;
use crate::{Agent, AgentId, Command, Key, Limb, Limbs, Refusal, Sent, Side, StepId, World};

/// A step, or `None` if there is nothing to do.
type Planned = Result<Option<Step>, Refusal>;

/// An agent that has been sent a command, with the limbs that the sender owns.
#[derive(Clone, Copy)]
struct Planner<'a> {
    world: &'a World,
    agent: &'a Agent,
    owned: Limbs,
    /// The earliest frame for its step to start at.
    not_before: u64,
}

impl World {
    /// Starts a command for a task that owns the limbs `owned`.
    ///
    /// Steps on different limbs play together, unless one needs the other's limbs to keep still: a hand that reaches
    /// for a glass needs the torso and legs, and sitting or standing needs the torso and arms. The later step then
    /// starts as the earlier one ends, and the wait is part of its `frames`. So does a step that would be safe alone, but
    /// not together with those in flight.
    pub fn send(&mut self, id: AgentId, owned: impl Into<Limbs>, command: &Command) -> Result<Sent, Refusal> {
        let planner = Planner { world: self, agent: self.agent(id)?, owned: owned.into(), not_before: 0 };
        let busy = planner.agent.busy();
        for limb in command.limbs().iter() {
            if !planner.owned.contains(limb) {
                return Err(Refusal::NotOwned(limb));
            }
            if busy.contains(limb) {
                return Err(Refusal::Busy(limb));
            }
        }
        match *command {
            Command::Walk(goal) => return self.walk(id, goal),
            Command::Halt => return self.halt(id),
            Command::Attach(side, prop) => return self.attach_now(id, side, prop),
            Command::Detach(side) => return self.detach_now(id, side),
            _ => {}
        }
        let moving = planner.agent.steps.iter().filter(|step| step.motion != Motion::Still);
        let planned = match (planner.plan(command), moving.map(|step| step.end).max()) {
            (Err(Refusal::Obstructed(_) | Refusal::Awkward), Some(not_before)) => {
                Planner { not_before, ..planner }.plan(command)
            }
            (planned, _) => planned,
        };
        planned?.map_or(Ok(Sent::Done), |step| self.start(id, step))
    }

    /// The first frame from which nothing stands in the way of moving `limbs` while `pins` keep still.
    fn earliest(&self, agent: &Agent, limbs: Limbs, pins: Limbs) -> u64 {
        let in_the_way = agent.steps.iter().filter(|step| step.pins.overlaps(limbs) || step.limbs.overlaps(pins));
        in_the_way.fold(self.frame, |frame, step| frame.max(step.end))
    }

    pub(crate) fn step(&self, agent: &Agent, limbs: Limbs, pins: Limbs, frames: u64, motion: Motion) -> Step {
        let start = self.earliest(agent, limbs, pins);
        Step { id: StepId(self.steps_sent), limbs, start, end: start + frames, motion, effect: Effect::None, pins }
    }

    pub(crate) fn start(&mut self, id: AgentId, step: Step) -> Result<Sent, Refusal> {
        let sent = Sent::Moving { step: step.id, frames: (step.end - self.frame) as u32 };
        if let Effect::Attach(_, prop) = step.effect
            && let Some(prop) = self.props.get_mut(prop.0)
        {
            prop.is_wanted = true;
        }
        if let Effect::Detach(side, berth) = step.effect
            && let Some(prop) = self.agent(id)?.holding(side)
        {
            self.set_berth(prop, Some(berth));
        }
        if let Motion::Seat { seat, .. } = step.motion {
            self.set_claim(id, Claim::line(seat.at, seat.offset(0.0, SEAT_TO_FEET)));
        }
        self.steps_sent += 1;
        let steps = &mut self.agent_mut(id)?.steps;
        // The head aims from where the legs and torso have put it, so it is played after them.
        let index = if step.limbs.contains(Limb::Head) { steps.len() } else { 0 };
        steps.insert(index, step);
        Ok(sent)
    }
}

impl Planner<'_> {
    fn plan(&self, command: &Command) -> Planned {
        let locate = |target| self.world.locate(target);
        match *command {
            // These are not planned here: `send` deals with them.
            Command::Walk(_) | Command::Halt | Command::Attach(..) | Command::Detach(_) | Command::Pause(0) => Ok(None),
            Command::Sit(chair) => self.sit(chair),
            Command::Stand => self.stand(),
            Command::Swing(side) => self.swing(side),
            Command::Reach(side, target) => locate(target).and_then(|at| self.reach(side, at, Effect::Touch(side, at))),
            Command::PickUp(side, prop) => self.pick_up(side, prop),
            Command::Put(side, place) => self.put(side, place),
            Command::Hold(side) => self.held(side).and_then(|_| self.rest(side)),
            Command::Rest(side) => self.rest(side),
            Command::Drink(side) => self.drink(side),
            Command::Cheer(side, target) => self.cheer(side, target.map(locate).transpose()?),
            Command::Wave(side) => self.wave(side),
            Command::Look(target) => self.look(locate(target)?),
            Command::TurnHead(angles) => self.gesture(&[Key { head: Some(angles), ..Key::default() }]),
            Command::Bend(angles) => self.gesture(&[Key { torso: Some(angles), ..Key::default() }]),
            Command::TwistTo(target) => self.twist_to(locate(target)?),
            Command::LeanTo(side, target) => self.lean_to(side, locate(target)?),
            Command::Gesture(ref keys) => self.gesture(keys),
            Command::Pause(frames) => {
                Ok(Some(self.world.step(self.agent, Limbs::NONE, Limbs::NONE, frames.into(), Motion::Still)))
            }
        }
    }

    fn may_use(&self, limb: Limb) -> bool {
        self.owned.contains(limb) && !self.agent.busy().contains(limb)
    }

    fn has_glass(&self, side: Side) -> bool {
        self.agent.holding(side).is_some()
    }

    fn score(&self, limbs: impl Into<Limbs>, pins: Limbs) -> Score<'_> {
        Score::new(*self, limbs.into(), pins)
    }

    fn bearing(&self, point: Vec3) -> f32 {
        self.agent.spot().bearing(point).to_radians()
    }
}
