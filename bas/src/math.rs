//! Places and orientations. Angles are degrees in the public API and radians inside.

use std::f32::consts::{PI, TAU};
use std::ops::Mul;

use glam::{FloatExt, Quat, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::Refusal;

pub(crate) const DEGREE: f32 = PI / 180.0;

/// A position and an orientation in space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    /// Metres.
    pub position: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
}

impl Transform {
    pub(crate) fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    pub(crate) fn at(position: Vec3) -> Self {
        Self::new(position, Quat::IDENTITY)
    }

    /// Takes a point from this transform's own space into its parent's.
    pub fn point(&self, local: Vec3) -> Vec3 {
        self.position + self.rotation * local
    }

    pub(crate) fn local(&self, point: Vec3) -> Vec3 {
        self.rotation.conjugate() * (point - self.position)
    }

    pub(crate) fn inverse(&self) -> Self {
        Self::new(self.local(Vec3::ZERO), self.rotation.conjugate())
    }
}

impl Mul for Transform {
    type Output = Self;

    fn mul(self, child: Self) -> Self {
        Self::new(self.point(child.position), self.rotation * child.rotation)
    }
}

/// A place on the floor and a direction to face there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    pub(crate) at: Vec2,
    pub(crate) yaw: f32,
}

impl Spot {
    /// `facing` is in degrees: 0 faces +Z and 90 faces +X, so a growing angle turns left.
    pub fn new(x: f32, z: f32, facing: f32) -> Self {
        Self { at: Vec2::new(x, z), yaw: wrap(facing * DEGREE) }
    }

    /// The point on the floor.
    pub fn position(&self) -> Vec3 {
        raise(self.at, 0.0)
    }

    /// The direction in degrees, from -180 to 180.
    pub fn facing(&self) -> f32 {
        wrap(self.yaw) / DEGREE
    }

    /// Degrees to turn to face a point, from -180 to 180; positive is to the left.
    pub fn bearing(&self, point: Vec3) -> f32 {
        wrap(heading(flat(point) - self.at) - self.yaw) / DEGREE
    }

    /// The same place and direction in space.
    pub fn transform(&self) -> Transform {
        Transform::new(self.position(), Quat::from_rotation_y(self.yaw))
    }

    pub(crate) fn looking(at: Vec2, towards: Vec2) -> Self {
        Self { at, yaw: heading(towards - at) }
    }

    pub(crate) fn offset(&self, left: f32, ahead: f32) -> Vec2 {
        let forward = direction(self.yaw);
        self.at + forward * ahead - forward.perp() * left
    }

    pub(crate) fn shifted(&self, left: f32, ahead: f32) -> Self {
        Self { at: self.offset(left, ahead), yaw: self.yaw }
    }

    pub(crate) fn towards(&self, other: Self, t: f32) -> Self {
        Self { at: self.at.lerp(other.at, t), yaw: self.yaw + wrap(other.yaw - self.yaw) * t }
    }

    pub(crate) fn is_in_bounds(&self) -> bool {
        is_in_bounds(self.position()) && self.yaw.is_finite()
    }
}

/// How far from the origin anything may be, in metres. Further out, `f32` cannot keep a foot within a millimetre.
pub const WORLD_RADIUS: f32 = 1000.0;

pub(crate) const OUT_OF_BOUNDS: Refusal = Refusal::Invalid("a position must be within 1000 m of the origin");

pub(crate) fn is_in_bounds(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(WORLD_RADIUS)).all()
}

pub(crate) fn flat(point: Vec3) -> Vec2 {
    Vec2::new(point.x, point.z)
}

pub(crate) fn raise(point: Vec2, height: f32) -> Vec3 {
    Vec3::new(point.x, height, point.y)
}

pub(crate) fn direction(yaw: f32) -> Vec2 {
    yaw.sin_cos().into()
}

pub(crate) fn heading(direction: Vec2) -> f32 {
    direction.x.atan2(direction.y)
}

pub(crate) fn wrap(angle: f32) -> f32 {
    if angle.abs() <= PI { angle } else { angle - TAU * (angle / TAU).round() }
}

/// Rises from 0 to 1 with no speed at either end, and a top speed of [`EASE_PEAK`].
pub(crate) fn ease(t: f32) -> f32 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

pub(crate) const EASE_PEAK: f32 = 1.5;

pub(crate) fn ease_between(start: f32, end: f32, t: f32) -> f32 {
    ease(f32::inverse_lerp(start, end, t))
}

/// Rises from 0 to 1 at the middle and falls again, with no speed at either end.
pub(crate) fn bump(t: f32) -> f32 {
    let arch = 4.0 * t * (1.0 - t);
    arch * arch
}

/// The angle between two orientations, accurate for small angles too.
pub(crate) fn angle_between(a: Quat, b: Quat) -> f32 {
    2.0 * (a.conjugate() * b).xyz().length().min(1.0).asin()
}

pub(crate) fn distance_to_segment(point: Vec2, from: Vec2, to: Vec2) -> f32 {
    let along = to - from;
    let t = ((point - from).dot(along) / along.length_squared().max(1e-12)).clamp(0.0, 1.0);
    point.distance(from + along * t)
}
