//! Chooses the next footstep along a route, side-stepping people.

use glam::Vec2;

use super::crowd::Claim;
use super::destination::Destination;
use super::footstep::{Footstep, STRIDE, Stance};
use super::route::TOLERANCE;
use crate::math::{DEGREE, direction, distance_to_segment, heading, wrap};
use crate::{Agent, AgentId, Spot, World};

/// Turns away from the route, in degrees. The right comes first, so that two who meet head on pass each other.
const SWERVES: [f32; 8] = [-15.0, 18.0, -32.0, 36.0, -52.0, 56.0, -78.0, 82.0];
/// How far ahead a walker looks, and how near to people it likes to pass.
const LOOK_AHEAD: f32 = 1.7;
const COMFORT: f32 = 0.72;
const WALKING_SPEED: f32 = STRIDE / 16.0;
/// Nearer than this to a point, a walker shuffles onto it instead of turning to walk there.
const SHUFFLE_RANGE: f32 = 0.4;

pub(super) struct Walker<'a> {
    pub world: &'a World,
    pub id: AgentId,
    agent: &'a Agent,
    pub stance: Stance<'a>,
    pub neighbours: Vec<(AgentId, &'a Agent)>,
}

impl<'a> Walker<'a> {
    pub fn new(world: &'a World, id: AgentId, agent: &'a Agent) -> Self {
        let stance = Stance::of(agent, world.frame);
        let here = stance.base.at;
        let is_near = |&(other, agent): &(AgentId, &Agent)| other != id && agent.claim.end().distance(here) < 2.7;
        Self { world, id, agent, stance, neighbours: world.neighbours(here, LOOK_AHEAD).filter(is_near).collect() }
    }

    /// The footstep, or who is in its way: nobody, if it is furniture.
    fn allow(&self, footstep: Footstep) -> Result<Footstep, Option<AgentId>> {
        let (claim, room, here) = (footstep.claim(), &self.world.room, self.stance.base.at);
        if footstep.stride(0).is_none() {
            return Ok(footstep);
        }
        if !room.is_clear(here, claim.end(), TOLERANCE.min(room.slack(here)) - 0.005)
            || !self.world.has_room_for(self.agent, &footstep)
        {
            return Err(None);
        }
        self.blocker(&claim).map_or(Ok(footstep), |id| Err(Some(id)))
    }

    fn blocker(&self, claim: &Claim) -> Option<AgentId> {
        self.neighbours.iter().find(|(_, other)| other.claim.conflicts_with(claim)).map(|&(id, _)| id)
    }

    /// A footstep towards `corner`, which is `left` metres from the end of the route.
    pub fn towards(&self, corner: Destination, left: f32, may_swerve: bool) -> Result<Footstep, Option<AgentId>> {
        let base = self.stance.base;
        let (distance, straight) = (base.at.distance(corner.at), heading(corner.at - base.at));
        let is_ahead = wrap(straight - base.yaw).abs() < 35.0 * DEGREE;
        if distance < SHUFFLE_RANGE || (distance <= STRIDE && is_ahead) {
            let yaw = corner.yaw.unwrap_or(if is_ahead && distance > 0.1 { straight } else { base.yaw });
            return self.allow(self.stance.shuffle(Spot { at: corner.at, yaw }));
        }
        // Two even steps look better than a long one and a stub.
        let length =
            if left == 0.0 && distance < 2.0 * STRIDE { (distance / 2.0).max(0.3) } else { STRIDE }.min(distance);
        let ahead = (distance + left).min(LOOK_AHEAD);
        let mut options = vec![(self.discomfort(straight, ahead), straight)];
        if may_swerve && options[0].0 > 0.0 {
            let slack = self.world.room.slack(base.at).min(0.02) - 0.001;
            let swerves = SWERVES.iter().map(|swerve| (swerve.abs() / 90.0, straight + swerve * DEGREE));
            let open =
                swerves.filter(|&(_, yaw)| self.world.room.is_clear(base.at, base.at + direction(yaw) * 0.8, slack));
            options.extend(open.map(|(cost, yaw)| (cost + self.discomfort(yaw, ahead), yaw)));
            options.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        let blocker = |yaw: f32| self.blocker(&Claim::line(base.at, base.at + direction(yaw) * length / 2.0));
        let Some(&(_, yaw)) = options.iter().find(|(_, yaw)| blocker(*yaw).is_none()) else {
            return Err(blocker(straight));
        };
        let step = |length: f32| self.allow(self.stance.advance(yaw, length));
        // In a tight spot, turn first and then walk.
        let turn = |by| if wrap(yaw - base.yaw).abs() > 0.1 * DEGREE { step(0.0) } else { Err(by) };
        step(length).or_else(|_| step(length / 2.0)).or_else(turn)
    }

    /// How much too near to people a walk of `length` in a direction would come, if they keep going as they are.
    fn discomfort(&self, yaw: f32, length: f32) -> f32 {
        let (here, own) = (self.stance.base.at, direction(yaw) * length);
        let crowding = |(_, other): &(AgentId, &Agent)| {
            let velocity =
                other.stride.filter(|stride| stride.frame >= self.world.frame).map(|stride| stride.velocity.truncate());
            let theirs = velocity.unwrap_or(Vec2::ZERO) * (length / WALKING_SPEED);
            let there = if velocity.is_some() { other.claim.end() } else { other.spot().at };
            let (apart, nearest) = (here.distance(there), distance_to_segment(there, here, here + own - theirs));
            (COMFORT.min(apart - 0.01) - nearest).max(0.0) * 4.0 / apart.max(1.0)
        };
        self.neighbours.iter().map(crowding).sum()
    }
}
