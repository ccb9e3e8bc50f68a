//! A solid of the furniture, in a form that is quick to measure distances to.

use glam::{Vec2, Vec3, Vec3A, vec2};

use crate::math::flat;
use crate::{FurnitureId, Shape, Solid};

/// An upright box, turned about Y, with its upright edges rounded off: a cylinder, if they are rounded all the way.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Obstacle {
    pub piece: FurnitureId,
    centre: Vec3A,
    /// Half the size of a box round it, along the world's axes.
    extent: Vec3A,
    forward: Vec2,
    half: Vec2,
    radius: f32,
}

impl Obstacle {
    /// A tapered or rounded solid counts as the cylinder round it.
    pub fn new(piece: FurnitureId, solid: &Solid) -> Self {
        let (half, radius, bottom, top) = match solid.shape {
            Shape::Box { size } => (flat(size) / 2.0, 0.0, 0.0, size.y),
            Shape::Cylinder { height, radii: [a, b] } => (Vec2::ZERO, a.max(b), 0.0, height),
            Shape::Capsule { length, radii: [a, b], width } => (Vec2::ZERO, a.max(b) * width, -a, length + b),
        };
        let forward = flat(solid.transform.rotation * Vec3::Z);
        let plan = forward.abs() * half.y + forward.perp().abs() * half.x + radius;
        let centre = (solid.transform.position + Vec3::Y * (bottom + top) / 2.0).into();
        Self { piece, centre, extent: Vec3A::new(plan.x, (top - bottom) / 2.0, plan.y), forward, half, radius }
    }

    /// Whether it may reach into a box, which is given by its middle and half its size.
    pub fn may_touch(&self, middle: Vec3A, half: Vec3A) -> bool {
        (middle - self.centre).abs().cmplt(self.extent + half).all()
    }

    /// The distance from a point to its surface, negative inside.
    pub fn distance(&self, point: Vec3) -> f32 {
        let signed = |beyond: Vec2| beyond.max(Vec2::ZERO).length() + beyond.max_element().min(0.0);
        let offset = point - Vec3::from(self.centre);
        let local = vec2(flat(offset).perp_dot(self.forward), flat(offset).dot(self.forward));
        signed(vec2(signed(local.abs() - self.half) - self.radius, offset.y.abs() - self.extent.y))
    }
}
