//! Glasses: the things that agents pick up.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::arena::Key;
use crate::{AgentId, Paint, Side, Solid, Transform};

pub(crate) const GLASS_HEIGHT: f32 = 0.13;
/// At the rim.
pub(crate) const GLASS_RADIUS: f32 = 0.036;
/// How far above its base a glass is held.
pub(crate) const GLASS_GRIP: f32 = 0.065;

/// Names a prop. It never comes to name another, even after the prop is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PropId(pub(crate) Key);

/// A glass. Its origin is the middle of its base.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prop {
    pub(crate) name: Arc<str>,
    pub(crate) transform: Transform,
    pub(crate) fill: f32,
    pub(crate) holder: Option<(AgentId, Side)>,
    /// Whether a hand is on its way to pick it up.
    pub(crate) is_wanted: bool,
    /// Where it stands, or is about to be put.
    pub(crate) berth: Option<Vec2>,
}

impl Prop {
    /// The name it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where it is in the world.
    pub fn transform(&self) -> Transform {
        self.transform
    }

    /// From 0 for empty to 1 for full.
    pub fn fill(&self) -> f32 {
        self.fill
    }

    /// The hand it is attached to.
    pub fn holder(&self) -> Option<(AgentId, Side)> {
        self.holder
    }

    /// The shape of a glass, in its own space.
    pub fn glass() -> Solid {
        Solid::cylinder(0.0, GLASS_HEIGHT, [0.03, GLASS_RADIUS], Paint::Glass)
    }

    /// The drink in a full glass, in the glass's space. Scale it along Y by the fill.
    pub fn drink() -> Solid {
        Solid::cylinder(0.006, GLASS_HEIGHT - 0.02, [0.027, 0.0295], Paint::Drink)
    }

    pub(crate) fn grip(&self) -> Vec3 {
        self.transform.point(Vec3::Y * GLASS_GRIP)
    }
}
