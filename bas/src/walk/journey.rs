//! What a walker remembers from one footstep to the next.
//!
//! A journey starts with a route round the furniture alone, and swerves round people as it meets them. When it stops
//! getting nearer, it plans again with the people nearby as obstacles. If they leave no way, one of two walkers stands
//! aside for the other. It fails after too long without progress or too many plans, so every walk ends.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::destination::Destination;
use super::footstep::{Footstep, is_same};
use super::route::{Floor, TOLERANCE};
use super::steer::Walker;
use crate::math::distance_to_segment;
use crate::{Agent, AgentId, Goal, Refusal, Spot};

/// Frames without progress before planning again, before standing aside out of turn, and before failing.
const RETHINK: u64 = 45;
const GIVE_WAY: u64 = 240;
const PATIENCE: u64 = 450;
/// Plans allowed, besides one for each metre of the way.
const PLANS: f32 = 30.0;
/// How near a walker comes to a place that is taken, to wait for it.
const QUEUE_DISTANCE: f32 = 1.7;

/// How far from another's route a walker stands aside.
const ASIDE_DISTANCE: f32 = 0.7;

pub(super) enum Next {
    Arrived,
    Step(Footstep),
    Wait(Option<AgentId>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Journey {
    pub(super) goal: Goal,
    pub(super) destination: Destination,
    /// The corners ahead, last first.
    route: Vec<Vec2>,
    /// Where the agent to be met stood when the destination was chosen.
    quarry: Option<Vec2>,
    /// The least of the route that has been left, and when that was.
    best: f32,
    progressed: u64,
    /// Put off by progress, and by standing aside.
    deadline: u64,
    planned: u64,
    plans_left: f32,
    /// Until this frame it keeps to a route that was planned round people, and does not swerve.
    careful_until: u64,
    /// Until this frame its route leads out of somebody's way, and not to the destination.
    aside_until: u64,
    is_queueing: bool,
    /// The side by which it is leaving a chair.
    pub(super) exit: Option<Spot>,
    /// When its latest step ends.
    pub(super) due: u64,
}

impl Journey {
    pub(super) fn start(walker: &Walker, goal: Goal) -> Result<Self, Refusal> {
        let (now, base) = (walker.world.frame, walker.stance.base);
        Ok(Self {
            goal,
            destination: walker.world.best_destination(walker.id, base, goal, &[])?,
            route: Vec::new(),
            quarry: Self::quarry(walker, goal),
            best: f32::MAX,
            progressed: now,
            deadline: now + PATIENCE,
            planned: now,
            plans_left: PLANS,
            careful_until: 0,
            aside_until: 0,
            is_queueing: false,
            exit: None,
            due: now,
        })
    }

    /// Whether it is still being followed, and was not dropped or put off.
    pub(super) fn is_live(&self, frame: u64) -> bool {
        frame <= self.due + 2
    }

    pub(super) fn has_run_out(&self, frame: u64) -> bool {
        frame > self.deadline || self.plans_left < 0.0
    }

    fn quarry(walker: &Walker, goal: Goal) -> Option<Vec2> {
        let Goal::Agent(other) = goal else { return None };
        walker.world.agent(other).ok().map(|other| other.spot().at)
    }

    pub(super) fn next(&mut self, walker: &Walker) -> Result<Next, Refusal> {
        let (now, base) = (walker.world.frame, walker.stance.base);
        let squatter = self.review_destination(walker)?;
        let Destination { at, yaw } = self.destination;
        if is_same(base, Spot { at, yaw: yaw.unwrap_or(base.yaw) }) {
            return Ok(Next::Arrived);
        }
        if self.aside_until != 0 && now >= self.aside_until {
            (self.aside_until, self.route) = (0, Vec::new());
        }
        self.is_queueing = squatter.is_some();
        if self.aside_until == 0 && now >= self.progressed.max(self.planned) + RETHINK {
            self.rethink(walker);
        }
        self.follow_route(walker)?;
        let corner = self.route[self.route.len() - 1];
        let beyond: f32 = self.route.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
        let left = beyond + base.at.distance(corner);
        if self.best == f32::MAX {
            self.best = left;
        } else if left < self.best - 0.25 && self.aside_until == 0 {
            (self.best, self.progressed, self.deadline) = (left, now, now + PATIENCE);
        }
        let step = match self.aside_until {
            0 if self.is_queueing => Err(squatter),
            1.. if left < 0.05 => Err(None),
            _ => {
                let yaw = yaw.filter(|_| self.route.len() == 1 && self.aside_until == 0);
                walker.towards(Destination { at: corner, yaw }, beyond, now >= self.careful_until)
            }
        };
        if self.has_run_out(now) {
            return Err(Refusal::Blocked(step.err().flatten()));
        }
        Ok(step.map_or_else(Next::Wait, Next::Step))
    }

    /// Chooses again if the agent to be met has moved or the place is taken. Returns who has it, if all are taken.
    fn review_destination(&mut self, walker: &Walker) -> Result<Option<AgentId>, Refusal> {
        let (world, base) = (walker.world, walker.stance.base);
        let distance = base.at.distance(self.destination.at);
        let squatter =
            |at: Vec2| (base.at.distance(at) < QUEUE_DISTANCE).then(|| world.squatter(at, walker.id)).flatten();
        let quarry = Self::quarry(walker, self.goal);
        let has_moved = match (quarry, self.quarry) {
            (Some(now), Some(then)) => now.distance(then) > 0.4 + distance / 4.0,
            (now, then) => now != then,
        };
        if !has_moved && (distance < 0.001 || squatter(self.destination.at).is_none()) {
            return Ok(None);
        }
        let best = world.best_destination(walker.id, base, self.goal, &[])?;
        if has_moved || world.squatter(best.at, walker.id).is_none() {
            (self.destination, self.quarry, self.aside_until) = (best, quarry, 0);
            self.route.clear();
        }
        Ok(squatter(self.destination.at))
    }

    fn adopt(&mut self, route: Vec<Vec2>) {
        (self.route, self.best) = (route, f32::MAX);
        self.plans_left -= 1.0;
    }

    /// Drops the corners that can be cut, and plans afresh if the next is out of sight.
    fn follow_route(&mut self, walker: &Walker) -> Result<(), Refusal> {
        let (world, here) = (walker.world, walker.stance.base.at);
        let people = if world.frame < self.careful_until { walker.people() } else { Vec::new() };
        let floor = Floor { room: &world.room, people: &people };
        while let [.., next, corner] = self.route[..]
            && (here.distance(corner) < 0.02
                || here.distance(corner) < 1.5 && floor.is_clear(here, here.move_towards(next, 3.0), 0.0))
        {
            self.route.pop();
        }
        let slack = TOLERANCE.min(world.room.slack(here)) - 0.005;
        if self.route.last().is_some_and(|&corner| world.room.is_clear(here, here.move_towards(corner, 1.5), slack)) {
            return Ok(());
        }
        let route = self.plan(walker)?;
        if self.plans_left == PLANS {
            self.plans_left += here.distance(self.destination.at);
        }
        self.adopt(route);
        self.aside_until = 0;
        Ok(())
    }

    /// A route round the furniture, to another destination if this one is shut in.
    fn plan(&mut self, walker: &Walker) -> Result<Vec<Vec2>, Refusal> {
        let (floor, base, mut rejected) =
            (Floor { room: &walker.world.room, people: &[] }, walker.stance.base, Vec::new());
        while rejected.len() < 4 {
            if let Some(route) = floor.route(base.at, self.destination.at) {
                return Ok(route);
            }
            rejected.push(self.destination);
            let Ok(other) = walker.world.best_destination(walker.id, base, self.goal, &rejected) else { break };
            self.destination = other;
        }
        Err(Refusal::NoPath)
    }

    fn rethink(&mut self, walker: &Walker) {
        let (now, here, people) = (walker.world.frame, walker.stance.base.at, walker.people());
        let floor = Floor { room: &walker.world.room, people: &people };
        self.planned = now;
        if !self.is_queueing
            && let Some(route) = floor.route(here, self.destination.at)
        {
            self.adopt(route);
            self.careful_until = now + 120;
            return;
        }
        let ways: Vec<_> =
            walker.neighbours.iter().filter_map(|&(id, agent)| self.way_to_clear(walker, id, agent)).collect();
        let is_aside = |point: Vec2| {
            ways.iter()
                .flat_map(|way| way.windows(2))
                .all(|ends| distance_to_segment(point, ends[0], ends[1]) > ASIDE_DISTANCE)
        };
        if !is_aside(here)
            && let Some(route) = floor.refuge(here, is_aside)
        {
            let until = now + 2 * RETHINK + (here.distance(route[0]) * RETHINK as f32) as u64;
            self.adopt(route);
            (self.aside_until, self.careful_until, self.deadline) = (until, until, until + PATIENCE);
        }
    }

    /// The route of another walker who is held up, if it is for this one to stand aside.
    fn way_to_clear(&self, walker: &Walker, id: AgentId, other: &Agent) -> Option<Vec<Vec2>> {
        let now = walker.world.frame;
        let theirs = other.journey.as_ref().filter(|theirs| theirs.is_live(now) && theirs.aside_until == 0)?;
        let is_held_up = !theirs.is_queueing && now > theirs.progressed + RETHINK / 2;
        let goes_first =
            self.is_queueing || other.chair.is_some() || id < walker.id || now > self.progressed + GIVE_WAY;
        let corners = theirs.route.iter().copied().chain(theirs.exit.map(|exit| exit.at));
        (is_held_up && goes_first).then(|| corners.chain([other.spot().at]).collect())
    }
}

impl Walker<'_> {
    /// Where the neighbours who are not striding away will stand.
    fn people(&self) -> Vec<Vec2> {
        let standing = self
            .neighbours
            .iter()
            .filter(|(_, agent)| agent.stride.is_none_or(|stride| stride.velocity.truncate().length() < 0.025));
        standing
            .flat_map(|(_, agent)| [Some(agent.claim.end()), agent.chair.map(|_| agent.claim.0[0])])
            .flatten()
            .collect()
    }
}
