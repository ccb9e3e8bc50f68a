//! The floor that a piece of furniture takes up.

use glam::{Vec2, Vec3, vec2};

use crate::Spot;
use crate::math::{direction, flat};

/// How far a walker's centre stays from furniture that a carried glass passes over, and from taller things.
const CLEARANCE: f32 = 0.35;
const TALL_CLEARANCE: f32 = 0.45;

/// A rounded rectangle on the floor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Footprint {
    pub centre: Vec2,
    forward: Vec2,
    pub half: Vec2,
    pub radius: f32,
    pub clearance: f32,
}

impl Footprint {
    /// Of something of this size, with its corners then rounded outwards by `radius`.
    pub fn new(spot: Spot, size: Vec3, radius: f32) -> Self {
        let clearance = if size.y > 1.05 { TALL_CLEARANCE } else { CLEARANCE };
        Self { centre: spot.at, forward: direction(spot.yaw), half: flat(size) / 2.0, radius, clearance }
    }

    fn local(&self, point: Vec2) -> Vec2 {
        let offset = point - self.centre;
        vec2(offset.perp_dot(self.forward), offset.dot(self.forward))
    }

    /// Negative inside.
    pub fn distance(&self, point: Vec2) -> f32 {
        let beyond = self.local(point).abs() - self.half;
        beyond.max(Vec2::ZERO).length() + beyond.max_element().min(0.0) - self.radius
    }

    /// The direction straight away from it, at a point outside.
    pub fn outwards(&self, point: Vec2) -> Vec2 {
        let local = self.local(point);
        let away = (local - local.clamp(-self.half, self.half)).normalize_or_zero();
        self.forward * away.y - self.forward.perp() * away.x
    }

    pub fn is_tall(&self) -> bool {
        self.clearance == TALL_CLEARANCE
    }

    /// Half the size of a rectangle round it, along the world's axes.
    pub fn extent(&self) -> Vec2 {
        self.forward.abs() * self.half.y + self.forward.perp().abs() * self.half.x + self.radius
    }
}
