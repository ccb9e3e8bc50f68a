//! Keeps agents apart. Each claims the floor that its hips may cross, and no two claims come within [`SEPARATION`].

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::math::distance_to_segment;
use crate::{Agent, AgentId, World};

/// The limit of 0.45 m, and room for two bodies to sway and to stray from their claims' straight lines.
pub(super) const SEPARATION: f32 = 0.52;
/// No point of a claim is further than this from its end.
const CLAIM_REACH: f32 = 1.0;

/// A line on the floor, through four points.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Claim(pub [Vec2; 4]);

impl Claim {
    pub fn line(from: Vec2, to: Vec2) -> Self {
        Self([from, to, to, to])
    }

    pub fn end(&self) -> Vec2 {
        self.0[3]
    }

    pub fn distance_to(&self, point: Vec2) -> f32 {
        self.0.windows(2).map(|ends| distance_to_segment(point, ends[0], ends[1])).fold(f32::MAX, f32::min)
    }

    /// Segments are too short to cross without a point of one coming near the other, so points are enough.
    pub(super) fn conflicts_with(&self, other: &Self) -> bool {
        let nears = |a: &Self, b: &Self| a.0.iter().any(|&point| b.distance_to(point) < SEPARATION);
        let span = |claim: &Self| claim.0.iter().map(|point| point.distance(claim.end())).fold(0.0, f32::max);
        self.end().distance(other.end()) < SEPARATION + span(self) + span(other)
            && (nears(self, other) || nears(other, self))
    }
}

impl World {
    /// The agents whose claims may come within `reach` of a point.
    pub(crate) fn neighbours(&self, point: Vec2, reach: f32) -> impl Iterator<Item = (AgentId, &Agent)> {
        self.crowd.near(point, reach + CLAIM_REACH).filter_map(|id| Some((id, self.agents.get(id.0)?)))
    }

    /// Somebody, other than `except`, whose claim rules this one out.
    pub(crate) fn claimant(&self, claim: &Claim, except: Option<AgentId>) -> Option<AgentId> {
        let mut near = self.neighbours(claim.end(), claim.end().distance(claim.0[0]) + SEPARATION);
        near.find(|&(id, agent)| Some(id) != except && agent.claim.conflicts_with(claim)).map(|(id, _)| id)
    }

    pub(crate) fn set_claim(&mut self, id: AgentId, claim: Claim) {
        if let Some(agent) = self.agents.get_mut(id.0) {
            self.crowd.shift(id, agent.claim.end(), claim.end());
            agent.claim = claim;
        }
    }
}
