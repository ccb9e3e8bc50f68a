//! Analytic inverse kinematics for two bones and a hinge.

use glam::Vec3;

/// An arm or a leg, bent to span a distance.
pub(super) struct Bent {
    /// The direction of the upper bone.
    pub upper: Vec3,
    /// The sine and cosine of half the hinge's bend: the parts of its quaternion.
    pub half_bend: (f32, f32),
}

/// `along` points at the target and `pole`, at right angles to it, to where the hinge sticks out.
pub(super) fn two_bones(upper: f32, lower: f32, distance: f32, along: Vec3, pole: Vec3) -> Bent {
    let (upper2, lower2, distance2) = (upper * upper, lower * lower, distance * distance);
    let cos_root = ((upper2 + distance2 - lower2) / (2.0 * upper * distance)).clamp(-1.0, 1.0);
    let cos_bend = ((distance2 - upper2 - lower2) / (2.0 * upper * lower)).clamp(-1.0, 1.0);
    Bent {
        upper: along * cos_root + pole * (1.0 - cos_root * cos_root).sqrt(),
        half_bend: ((0.5 - 0.5 * cos_bend).sqrt(), (0.5 + 0.5 * cos_bend).sqrt()),
    }
}
