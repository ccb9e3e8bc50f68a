//! Where to stand, to be at a goal.

use std::f32::consts::TAU;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::crowd::{Claim, SEPARATION};
use crate::body::legs::{Legs, SEAT_TO_FEET};
use crate::body::posture::Posture;
use crate::math::{DEGREE, direction, flat, heading};
use crate::motion::reach::bend_to_reach;
use crate::world::OUT_OF_BOUNDS;
use crate::{AgentId, FurnitureId, Goal, Refusal, Side, Spot, Target, World};

/// How far to the side of a chair an agent starts to edge in.
const CHAIR_ENTRY: f32 = 0.64;
/// Distances to talk at: face to face, or else across a table or a counter.
const TALKING: [f32; 3] = [0.95, 1.35, 1.8];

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
    /// The spots beside a chair from which the way to its front is clear.
    pub(crate) fn chair_entries(&self, chair: FurnitureId, seat: Spot) -> Vec<Spot> {
        let fits =
            |point: Vec2| self.room.near(point).iter().all(|(id, print)| *id == chair || print.distance(point) > 0.13);
        let is_clear = |side: &f32| {
            self.room.slack(seat.offset(*side, SEAT_TO_FEET)) >= 0.0
                && [0.0, 0.25, 0.5, 0.75].iter().all(|share| fits(seat.offset(side * share, SEAT_TO_FEET)))
        };
        [CHAIR_ENTRY, -CHAIR_ENTRY].into_iter().filter(is_clear).map(|side| seat.shifted(side, SEAT_TO_FEET)).collect()
    }

    /// Where a walk to this goal would end if it started now. For a chair, that is beside it.
    pub fn destination(&self, agent: AgentId, goal: Goal) -> Result<Spot, Refusal> {
        let from = self.agent(agent)?.spot();
        let Destination { at, yaw } = self.destinations(agent, from, goal)?[0];
        Ok(Spot { at, yaw: yaw.unwrap_or(heading(at - from.at)) })
    }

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

    /// The places that would do for a goal, the best first: free before taken, then near before far.
    pub(super) fn destinations(&self, id: AgentId, from: Spot, goal: Goal) -> Result<Vec<Destination>, Refusal> {
        // Each with a handicap, in metres of walking.
        let mut options: Vec<(Destination, f32)> = match goal {
            Goal::Spot(spot) if !spot.is_in_bounds() => return Err(OUT_OF_BOUNDS),
            Goal::Spot(spot) => vec![(spot.into(), 0.0)],
            Goal::Facing(target) => {
                let point = self.locate(target)?;
                let is_facing = from.bearing(point).abs() < 5.0 || flat(point).distance(from.at) < 0.01;
                return Ok(vec![if is_facing { from } else { Spot::looking(from.at, flat(point)) }.into()]);
            }
            Goal::Near(point) => {
                let point = flat(self.locate(Target::Point(point))?);
                if self.room.slack(point) >= 0.0
                    && self.squatter(point, id).is_none()
                    && self.room.is_clear(from.at, point, 0.0)
                {
                    return Ok(vec![Destination { at: point, yaw: None }]);
                }
                let around = [0.6, 1.2, 1.8].into_iter().flat_map(|radius| ring(point, radius, from.at));
                around.chain([point]).map(|at| (Destination { at, yaw: None }, 3.0 * at.distance(point))).collect()
            }
            Goal::Furniture(piece) => self.places(piece)?.into_iter().map(|spot| (spot.into(), 0.0)).collect(),
            Goal::Agent(other) if other == id => return Err(Refusal::Invalid("an agent cannot walk to itself")),
            Goal::Agent(other) => {
                let them = self.agent(other)?.spot();
                let around = TALKING.into_iter().flat_map(|radius| ring(them.at, radius, from.at));
                let here = (from.at.distance(them.at) < TALKING[1]).then_some(from.at);
                let handicap =
                    |at: Vec2| 2.5 * at.distance(them.at) - (at - them.at).normalize().dot(direction(them.yaw));
                let in_sight = around.chain(here).filter(|&at| !self.room.is_walled_off(at, them.at));
                in_sight.map(|at| (Spot::looking(at, them.at).into(), handicap(at))).collect()
            }
            Goal::Prop(prop) => {
                let point = self.prop(prop)?.grip();
                let places = self.places_every(self.surface_of(prop)?.ok_or(Refusal::Taken)?, 0.2)?;
                let near = places.into_iter().filter(|place| place.at.distance(flat(point)) < 0.9);
                let reaching = |place: Spot| {
                    let spot = Spot::looking(place.at, flat(point));
                    let posture = Posture { legs: Legs::standing(spot), ..Posture::default() };
                    let [left, right] = Side::BOTH.map(|side| bend_to_reach(&posture, side, point));
                    Some((spot.into(), left?.y.max(right?.y) / (15.0 * DEGREE)))
                };
                near.filter_map(reaching).collect()
            }
        };
        options.retain(|(option, _)| self.room.slack(option.at) >= 0.0);
        for (option, handicap) in &mut options {
            let is_straight = self.room.is_clear(option.at, option.at.move_towards(from.at, 2.0), -0.1);
            *handicap += option.at.distance(from.at) + if is_straight { 0.0 } else { 1.5 };
            *handicap += if self.squatter(option.at, id).is_some() { 1000.0 } else { 0.0 };
        }
        options.sort_by(|a, b| a.1.total_cmp(&b.1));
        if options.is_empty() {
            return Err(if matches!(goal, Goal::Prop(_)) { Refusal::OutOfReach } else { Refusal::NoRoom });
        }
        Ok(options.into_iter().map(|(option, _)| option).collect())
    }
}
