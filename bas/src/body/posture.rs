//! The few numbers that steps write, and the solver that turns them into a pose.

use glam::{Quat, Vec2, Vec3, vec2};
use serde::{Deserialize, Serialize};

use super::arm::{Arm, ArmSpace};
use super::legs::Legs;
use super::skeleton::EYES;
use crate::math::{DEGREE, ease_between, flat, heading};
use crate::{Joint, Limb, Limbs, Pose, Side, Transform};

/// The most that the head turns left or right, and up or down, from the chest.
pub(crate) const HEAD_RANGE: Vec2 = vec2(70.0 * DEGREE, 60.0 * DEGREE);
/// The eyes cannot be aimed at anything nearer.
pub(crate) const NEAREST_SIGHT: f32 = 0.25;
pub(crate) const MAX_TWIST: f32 = 50.0 * DEGREE;
pub(crate) const MAX_LEAN: f32 = 70.0 * DEGREE;
pub(crate) const MAX_LEAN_BACK: f32 = 15.0 * DEGREE;
/// A head that follows a point while the body turns falls behind rather than turn faster than this in a frame.
const HEAD_TOP_SPEED: f32 = 11.5 * DEGREE;
/// The share of twist and of lean reached at each joint of the spine. A back bends mostly at its base.
const SPINE: [(Joint, Vec2); 3] =
    [(Joint::Spine, vec2(0.6, 0.72)), (Joint::Chest, vec2(0.85, 0.9)), (Joint::UpperChest, Vec2::ONE)];
const NECK_SHARE: f32 = 0.4;

/// A turn to the left by `x`, then a nod forward by `y`.
fn turn_and_nod(angles: Vec2) -> Quat {
    Quat::from_rotation_y(angles.x) * Quat::from_rotation_x(angles.y)
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum HeadGoal {
    /// A turn and a nod from the chest.
    Angles(Vec2),
    Point(Vec3),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Posture {
    pub legs: Legs,
    /// Twist to the left, and lean forward.
    pub torso: Vec2,
    /// Turn to the left, and nod forward.
    pub head: Vec2,
    pub arms: [Arm; 2],
}

/// The parts of a posture that arms are placed from.
pub(crate) struct Trunk {
    pub hips: Transform,
    pub chest: Transform,
    pub head: Transform,
    /// The way the chest faces, without its lean.
    pub level: Quat,
    pub settled: f32,
    pub pace: f32,
    /// From 0 to 1 as the torso leans forward.
    pub stoop: f32,
}

impl Posture {
    pub fn trunk(&self) -> Trunk {
        self.trunk_on(self.legs.hips(), |_, _| ())
    }

    fn trunk_on(&self, hips: Transform, mut set: impl FnMut(Joint, Quat)) -> Trunk {
        let mut extend = |base: Transform, links: &[(Joint, Vec2)], angles: Vec2| {
            // Most bodies are upright and look ahead, most of the time.
            if angles == Vec2::ZERO {
                links.iter().for_each(|&(joint, _)| set(joint, Quat::IDENTITY));
                return Transform::new(base.point(links.iter().map(|(joint, _)| joint.offset()).sum()), base.rotation);
            }
            let (mut end, mut reached) = (base, Quat::IDENTITY);
            for &(joint, share) in links {
                let rotation = turn_and_nod(angles * share);
                set(joint, reached.conjugate() * rotation);
                (end, reached) = (Transform::new(end.point(joint.offset()), base.rotation * rotation), rotation);
            }
            end
        };
        let chest = extend(hips, &SPINE, self.torso);
        let head = extend(chest, &[(Joint::Neck, Vec2::splat(NECK_SHARE)), (Joint::Head, Vec2::ONE)], self.head);
        let level = Quat::from_rotation_y(self.legs.centre.yaw + self.torso.x);
        Trunk {
            hips,
            chest,
            head,
            level,
            settled: self.legs.settled,
            pace: self.legs.pace,
            stoop: ease_between(0.0, 35.0 * DEGREE, self.torso.y),
        }
    }

    /// The head angles that would aim the eyes at a point, which may be out of range.
    pub fn aim(&self, point: Vec3) -> Vec2 {
        let (mut posture, hips) = (*self, self.legs.hips());
        // The eyes move as the head turns. Sighting from the head's axis, level with them, settles in a few rounds.
        for _ in 0..3 {
            let trunk = posture.trunk_on(hips, |_, _| ());
            let sight = trunk.chest.rotation.conjugate() * (point - trunk.head.point(EYES.with_z(0.0)));
            posture.head = vec2(heading(flat(sight)), (-sight.y).atan2(flat(sight).length()));
        }
        posture.head
    }

    pub fn head_angles(&self, goal: HeadGoal) -> Vec2 {
        match goal {
            HeadGoal::Angles(angles) => angles,
            HeadGoal::Point(point) => {
                let aim = self.aim(point);
                // The head lets go of a point that passes behind it, instead of whipping round to the other side.
                aim.clamp(-HEAD_RANGE, HEAD_RANGE) * (1.0 - ease_between(100.0 * DEGREE, 180.0 * DEGREE, aim.x.abs()))
            }
        }
    }

    pub fn turn_head_towards(&mut self, angles: Vec2) {
        self.head = self.head.move_towards(angles, HEAD_TOP_SPEED);
    }

    /// Brings `pose` up to date after the `moved` limbs have changed.
    pub fn solve(&self, moved: Limbs, pose: &mut Pose) {
        if moved.overlaps(Limbs::LEGS) {
            self.legs.solve(pose);
        }
        let trunk = self.trunk_on(pose.joint(Joint::Hips), |joint, rotation| pose.set(joint, rotation));
        for side in Side::BOTH {
            if moved.overlaps(Limbs::LEGS | Limb::Torso | side.arm()) {
                let space = ArmSpace::new(&trunk, side);
                space.solve(&self.arms[side as usize].pose(&space), pose);
            }
        }
    }
}
