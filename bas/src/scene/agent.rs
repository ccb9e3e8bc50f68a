//! A body in a world, and the steps it is making.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::arena::Key;
use crate::body::legs::Legs;
use crate::body::posture::Posture;
use crate::body::skeleton::EYES;
use crate::motion::step::Step;
use crate::walk::Journey;
use crate::walk::crowd::Claim;
use crate::walk::footstep::Stride;
use crate::{FurnitureId, Joint, Limbs, Pose, PropId, Side, Spot, StepId, Transform};

/// Names an agent. It never comes to name another, even after the agent is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AgentId(pub(crate) Key);

/// A prop, and where it is in the space of the hand that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Held {
    pub prop: PropId,
    pub in_hand: Transform,
}

/// A person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub(crate) name: Arc<str>,
    pub(crate) posture: Posture,
    pub(crate) pose: Pose,
    /// In flight, ordered so that each is played after those that move what it hangs from.
    /// A walker has three. They are kept inline, so that a tick reads memory in order.
    pub(crate) steps: SmallVec<[Step; 3]>,
    pub(crate) held: [Option<Held>; 2],
    /// How the last footstep leaves the feet, unless side by side.
    pub(crate) stride: Option<Stride>,
    pub(crate) claim: Claim,
    pub(crate) journey: Option<Journey>,
    /// The chair it sits on, stands in front of, or is edging into or out of.
    pub(crate) chair: Option<FurnitureId>,
    pub(crate) is_seated: bool,
}

impl Agent {
    pub(crate) fn new(name: &str, legs: Legs, chair: Option<FurnitureId>) -> Self {
        let posture = Posture { legs, ..Posture::default() };
        let mut pose = Pose::default();
        posture.solve(Limbs::ALL, &mut pose);
        Self {
            name: name.into(),
            posture,
            pose,
            steps: SmallVec::new(),
            held: [None; 2],
            stride: None,
            claim: Claim::line(legs.centre.at, legs.feet[0].station.at),
            journey: None,
            chair,
            is_seated: chair.is_some(),
        }
    }

    /// The name it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its pose in this frame.
    pub fn pose(&self) -> &Pose {
        &self.pose
    }

    /// The floor under its hips, and the way they face.
    pub fn spot(&self) -> Spot {
        self.posture.legs.centre
    }

    /// The point between its eyes.
    pub fn eyes(&self) -> Vec3 {
        self.pose.joint(Joint::Head).point(EYES)
    }

    /// The chair it is sitting on, from the end of sitting down to the end of standing up.
    pub fn seat(&self) -> Option<FurnitureId> {
        self.chair.filter(|_| self.is_seated)
    }

    /// The prop in a hand.
    pub fn holding(&self, side: Side) -> Option<PropId> {
        self.held[side as usize].map(|held| held.prop)
    }

    /// The foot that the last footstep puts down, or `None` if that leaves the feet side by side.
    pub fn leading_foot(&self) -> Option<Side> {
        self.stride.map(|stride| stride.lead)
    }

    /// Whether its torso is neither leaning nor twisted.
    pub fn is_upright(&self) -> bool {
        self.posture.torso == glam::Vec2::ZERO
    }

    /// The limbs that have a step in flight.
    pub fn busy(&self) -> Limbs {
        self.steps.iter().fold(Limbs::NONE, |limbs, step| limbs | step.limbs)
    }

    /// Its steps in flight.
    pub fn steps(&self) -> impl Iterator<Item = StepId> {
        self.steps.iter().map(|step| step.id)
    }

    pub(crate) fn hand(&self, side: Side) -> Transform {
        self.pose.joint(Joint::arm(side)[3])
    }

    /// The posture at a later frame, if nothing more is sent.
    pub(crate) fn posture_at(&self, frame: u64) -> Posture {
        let mut posture = self.posture;
        self.steps.iter().for_each(|step| _ = step.play(frame, &mut posture));
        posture
    }
}
