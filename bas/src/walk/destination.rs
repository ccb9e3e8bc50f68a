//! Where to stand, to be at a goal.

use std::f32::consts::TAU;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::crowd::{Claim, SEPARATION};
use crate::body::legs::Legs;
use crate::body::posture::Posture;
use crate::math::{OUT_OF_BOUNDS, direction, flat, heading};
use crate::motion::reach::bend_to_reach;
use crate::{AgentId, Goal, Refusal, Side, Spot, Target, World};

/// Distances to talk at: face to face, or else across a table or a counter.
const TALKING: [f32; 3] = [0.95, 1.35, 1.8];

/// Handicaps, in metres of walking, of a place with furniture in the way, and of one where somebody stands.
const DETOUR: f32 = 2.5;
const TAKEN: f32 = 1000.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Destination {
    pub at: Vec2,
    /// `None` if any direction will do.
    pub yaw: Option<f32>,
}

impl From<Spot> for Destination {
    fn from(spot: Spot) -> Self {
        Self { at: spot.at, yaw: Some(spot.yaw) }
    }
}

fn ring(centre: Vec2, radius: f32, from: Vec2) -> impl Iterator<Item = Vec2> {
    let first = heading(from - centre);
    (0..12_u8).map(move |index| centre + direction(first + TAU * f32::from(index) / 12.0) * radius)
}

impl World {
    /// Somebody who stands at a point, or is about to, rather than just passing.
    pub(super) fn squatter(&self, at: Vec2, except: AgentId) -> Option<AgentId> {
        let claim = Claim::line(at, at);
        let mut near = self.neighbours(at, SEPARATION).filter(|&(id, _)| id != except);
        let found =
            near.find(|(_, agent)| match agent.journey.as_ref().filter(|journey| journey.is_live(self.frame)) {
                Some(journey) if agent.chair.is_none() => {
                    journey.destination.at.distance(at) < SEPARATION && agent.claim.conflicts_with(&claim)
                }
                _ => agent.claim.conflicts_with(&claim),
            });
        found.map(|(id, _)| id)
    }

    /// The best place for a goal, other than those `rejected`: free before taken, then near before far.
    pub(super) fn best_destination(
        &self,
        id: AgentId,
        from: Spot,
        goal: Goal,
        rejected: &[Destination],
    ) -> Result<Destination, Refusal> {
        if let Goal::Facing(target) = goal {
            let point = self.locate(target)?;
            let is_facing = from.bearing(point).abs() < 5.0 || flat(point).distance(from.at) < 0.01;
            return Ok(if is_facing { from } else { Spot::looking(from.at, flat(point)) }.into());
        }
        let mut options = self.options(id, from.at, goal)?;
        options.retain(|(option, _)| !rejected.contains(option));
        options.iter_mut().for_each(|(option, cost)| *cost += option.at.distance(from.at));
        options.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut best = (None, f32::MAX);
        for (option, cost) in options {
            // What follows is dear to work out, and can only add to the cost.
            if cost >= best.1 {
                break;
            }
            if !self.suits(option, goal) {
                continue;
            }
            let is_straight = self.room.is_clear(option.at, option.at.move_towards(from.at, 2.0), -0.1);
            let cost =
                cost + if is_straight { 0.0 } else { DETOUR } + self.squatter(option.at, id).map_or(0.0, |_| TAKEN);
            if cost < best.1 {
                best = (Some(option), cost);
            }
        }
        best.0.ok_or(if matches!(goal, Goal::Prop(_)) { Refusal::OutOfReach } else { Refusal::NoRoom })
    }

    /// The places that might do for a goal, each with a handicap in metres of walking.
    fn options(&self, id: AgentId, from: Vec2, goal: Goal) -> Result<Vec<(Destination, f32)>, Refusal> {
        Ok(match goal {
            Goal::Spot(spot) if !spot.is_in_bounds() => return Err(OUT_OF_BOUNDS),
            Goal::Spot(spot) => vec![(spot.into(), 0.0)],
            Goal::Facing(_) => Vec::new(),
            Goal::Near(point) => {
                let point = flat(self.locate(Target::Point(point))?);
                let around = [0.6, 1.2, 1.8].into_iter().flat_map(|radius| ring(point, radius, from));
                around.chain([point]).map(|at| (Destination { at, yaw: None }, 4.0 * at.distance(point))).collect()
            }
            Goal::Furniture(piece) => self.places(piece)?.into_iter().map(|spot| (spot.into(), 0.0)).collect(),
            Goal::Agent(other) if other == id => return Err(Refusal::Invalid("an agent cannot walk to itself")),
            Goal::Agent(other) => {
                let them = self.agent(other)?.spot();
                let around = TALKING.into_iter().flat_map(|radius| ring(them.at, radius, from));
                let here = (from.distance(them.at) < TALKING[1]).then_some(from);
                let handicap =
                    |at: Vec2| 2.5 * at.distance(them.at) - (at - them.at).normalize().dot(direction(them.yaw));
                around.chain(here).map(|at| (Spot::looking(at, them.at).into(), handicap(at))).collect()
            }
            Goal::Prop(prop) => {
                let point = flat(self.prop(prop)?.grip());
                let places = self.spots_at(self.surface_of(prop)?.ok_or(Refusal::Taken)?, 0.2)?;
                let near = places.into_iter().filter(|place| place.at.distance(point) < 0.9);
                near.map(|place| (Spot::looking(place.at, point).into(), 4.0 * place.at.distance(point))).collect()
            }
        })
    }

    fn suits(&self, option: Destination, goal: Goal) -> bool {
        self.room.slack(option.at) >= 0.0
            && match goal {
                Goal::Agent(other) => {
                    self.agent(other).is_ok_and(|other| !self.room.is_walled_off(option.at, other.spot().at))
                }
                Goal::Prop(prop) => self.prop(prop).is_ok_and(|prop| {
                    let legs = Legs::standing(Spot::looking(option.at, flat(prop.grip())));
                    bend_to_reach(&Posture { legs, ..Posture::default() }, Side::Right, prop.grip()).is_some()
                }),
                _ => true,
            }
    }
}
