//! An arm, posed from where its wrist is.
//!
//! Arm space has its origin at the shoulder and turns with the chest, but stays level. So a hanging arm keeps hanging
//! and a glass stays upright however the body leans. It is mirrored for the right arm: +X is always outwards.

use glam::{FloatExt, Quat, Vec3, vec3};
use serde::{Deserialize, Serialize};

use super::ik::two_bones;
use super::posture::Trunk;
use super::skeleton::{FOREARM, MOUTH, UPPER_ARM};
use crate::math::{DEGREE, flat, heading};
use crate::scene::prop::{GLASS_GRIP, GLASS_HEIGHT, GLASS_RADIUS};
use crate::{Joint, Pose, Side, Transform};

/// The span from shoulder to wrist with the elbow bent to just under 150°, and nearly straight.
pub(crate) const SPAN: std::ops::RangeInclusive<f32> = 0.15..=0.547;
/// The middle of a held glass, in the left hand's space.
const GRIP: Vec3 = vec3(0.07, -0.052, 0.0);
/// The left hand with its fingers forward and its thumb up.
const THUMB_UP: Quat = Quat::from_xyzw(-0.5, -0.5, -0.5, 0.5);

/// The middle of a glass in this hand.
pub(crate) fn grip(hand: Transform, side: Side) -> Vec3 {
    hand.point(mirror(GRIP, side))
}

fn mirror(point: Vec3, side: Side) -> Vec3 {
    point.with_x(point.x * side.sign())
}

fn mirror_rotation(rotation: Quat, side: Side) -> Quat {
    Quat::from_vec4(glam::Vec4::from(rotation) * glam::vec4(1.0, side.sign(), side.sign(), 1.0))
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ArmPose {
    pub wrist: Vec3,
    /// How far the elbow swings outwards, about the line from shoulder to wrist.
    pub elbow: f32,
    /// The turn of a loose hand about the forearm; positive turns the palm down.
    pub roll: f32,
    /// At 0 the hand follows the forearm. At 1 it is thumb up, turned by `yaw` and then by `tip`.
    pub steady: f32,
    pub yaw: f32,
    /// An axis scaled by an angle.
    pub tip: Vec3,
}

impl ArmPose {
    pub const HANGING: Self = Self::loose(vec3(0.055, -0.54, 0.04), 0.2, 0.0);
    pub const HOLDING: Self = Self { steady: 1.0, yaw: -0.35, ..Self::loose(vec3(-0.01, -0.185, 0.235), 0.3, 0.0) };

    pub const fn loose(wrist: Vec3, elbow: f32, roll: f32) -> Self {
        Self { wrist, elbow, roll, steady: 0.0, yaw: 0.0, tip: Vec3::ZERO }
    }

    /// The hand round an upright glass whose middle is at `point`.
    pub fn gripping(point: Vec3) -> Self {
        let yaw = heading(flat(point) + glam::vec2(0.0, 0.1)).clamp(-1.2, 1.6);
        Self { yaw, elbow: 0.45, ..Self::HOLDING }.with_grip_at(point)
    }

    fn with_grip_at(self, point: Vec3) -> Self {
        Self { wrist: point - self.steady_hand() * GRIP, ..self }
    }

    fn steady_hand(&self) -> Quat {
        Quat::from_scaled_axis(self.tip) * Quat::from_rotation_y(self.yaw) * THUMB_UP
    }

    pub fn towards(&self, other: &Self, t: f32) -> Self {
        Self {
            wrist: self.wrist.lerp(other.wrist, t),
            elbow: self.elbow.lerp(other.elbow, t),
            roll: self.roll.lerp(other.roll, t),
            steady: self.steady.lerp(other.steady, t),
            yaw: self.yaw.lerp(other.yaw, t),
            tip: self.tip.lerp(other.tip, t),
        }
    }

    /// The upper arm in arm space, then the elbow and the wrist in their parents' spaces.
    pub fn rotations(&self) -> [Quat; 3] {
        let (along, distance) = self.wrist.normalize_and_length();
        // Carried from "forward, elbow down" by the shortest turn, the pole flips only straight behind the shoulder.
        let low = (along + Vec3::Z) * (along.y / (1.0 + along.z).max(1e-3)) - Vec3::Y;
        let (sin, cos) = self.elbow.sin_cos();
        let pole = (low * cos + along.cross(low) * sin).normalize();
        let bent = two_bones(UPPER_ARM, FOREARM, distance.clamp(*SPAN.start(), *SPAN.end()), along, pole);
        let hinge = along.cross(pole);
        let upper = Quat::from_mat3(&glam::mat3(bent.upper, hinge, bent.upper.cross(hinge)));
        let elbow = Quat::from_xyzw(0.0, -bent.half_bend.0, 0.0, bent.half_bend.1);
        let mut wrist = Quat::from_rotation_x(self.roll);
        if self.steady > 0.0 {
            wrist = wrist.lerp((upper * elbow).conjugate() * self.steady_hand(), self.steady);
        }
        [upper, elbow, wrist]
    }
}

/// Where an arm is meant to be. All but `Fixed` follow the rest of the body as it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum ArmGoal {
    /// Hanging, or in the lap.
    #[default]
    Relaxed,
    /// Relaxed, but swung forward by this much, from -1 to 1. The swing dies away as the walk does.
    Swung(f32),
    Fixed(ArmPose),
    /// With the rim of a glass at the lips, tipped by this angle.
    AtMouth(f32),
}

impl ArmGoal {
    pub fn swung(amount: f32) -> Self {
        if amount == 0.0 { Self::Relaxed } else { Self::Swung(amount) }
    }

    pub fn swing(&self) -> Option<f32> {
        match *self {
            Self::Relaxed => Some(0.0),
            Self::Swung(amount) => Some(amount),
            Self::Fixed(_) | Self::AtMouth(_) => None,
        }
    }
}

/// Arm space, placed in the world.
pub(crate) struct ArmSpace<'a> {
    trunk: &'a Trunk,
    origin: Transform,
    side: Side,
}

impl<'a> ArmSpace<'a> {
    pub fn new(trunk: &'a Trunk, side: Side) -> Self {
        let [shoulder, upper_arm, ..] = Joint::arm(side);
        let position = trunk.chest.point(shoulder.offset() + upper_arm.offset());
        Self { trunk, origin: Transform::new(position, trunk.level), side }
    }

    pub fn local(&self, point: Vec3) -> Vec3 {
        mirror(self.origin.local(point), self.side)
    }

    pub fn resolve(&self, goal: ArmGoal) -> ArmPose {
        match goal {
            ArmGoal::Fixed(pose) => pose,
            ArmGoal::Relaxed if self.trunk.settled == 0.0 => self.hanging(),
            ArmGoal::Relaxed => self.in_lap(),
            ArmGoal::Swung(amount) => self.swung(amount),
            ArmGoal::AtMouth(tip) => self.at_mouth(tip),
        }
    }

    /// As the body stoops, the hand stays back beside the thigh, and not over whatever is being leant across.
    fn hanging(&self) -> ArmPose {
        if self.trunk.stoop == 0.0 {
            return ArmPose::HANGING;
        }
        let beside = self.local(self.trunk.hips.point(mirror(vec3(0.24, -0.08, 0.08), self.side)));
        ArmPose {
            wrist: ArmPose::HANGING.wrist.lerp(beside.clamp_length_max(0.535), self.trunk.stoop),
            ..ArmPose::HANGING
        }
    }

    fn swung(&self, amount: f32) -> ArmPose {
        let amount = amount * (4.0 * self.trunk.pace).min(1.0);
        let relaxed = self.resolve(ArmGoal::Relaxed);
        // The elbow bends on the way forward.
        let wrist = Quat::from_rotation_x(-amount * 18.0 * DEGREE) * relaxed.wrist * (1.0 - 0.025 * amount.max(0.0));
        ArmPose { wrist, ..relaxed }
    }

    fn in_lap(&self) -> ArmPose {
        let settled = self.trunk.settled;
        let lap = self.local(self.trunk.hips.point(mirror(vec3(0.13, 0.075, 0.21), self.side)));
        let mut pose = self.hanging().towards(&ArmPose::loose(lap, 0.4, 1.1), settled);
        // Round the outside of the thigh, not through it.
        pose.wrist += vec3(0.07, 0.06, 0.0) * (4.0 * settled * (1.0 - settled));
        pose
    }

    fn at_mouth(&self, tip: f32) -> ArmPose {
        let head = self.trunk.head;
        let facing = (self.local(head.point(Vec3::Z)) - self.local(head.position)).with_y(0.0).normalize();
        let tip = facing.cross(Vec3::Y) * tip;
        let lips_to_grip = facing * GLASS_RADIUS - Vec3::Y * (GLASS_HEIGHT - GLASS_GRIP);
        let grip = self.local(head.point(MOUTH)) + Quat::from_scaled_axis(tip) * lips_to_grip;
        // With the head turned to this side, the hand comes from the front, or the elbow could not bend enough.
        let turn = heading(flat(facing));
        let yaw = -0.4 + 0.1 * turn - 0.5 * turn * turn;
        ArmPose { tip, yaw, elbow: 0.3, ..ArmPose::HOLDING }.with_grip_at(grip)
    }

    pub fn solve(&self, arm: &ArmPose, pose: &mut Pose) {
        let [upper, elbow, wrist] = arm.rotations().map(|rotation| mirror_rotation(rotation, self.side));
        let [_, upper_arm, lower_arm, hand] = Joint::arm(self.side);
        pose.set(upper_arm, self.trunk.chest.rotation.conjugate() * self.trunk.level * upper);
        pose.set(lower_arm, elbow);
        pose.set(hand, wrist);
    }
}

/// An arm on its way between two goals, or resting at one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Arm {
    pub from: ArmGoal,
    pub to: ArmGoal,
    /// How far the wrist strays from the straight line, halfway.
    pub arc: Vec3,
    pub progress: f32,
}

impl Arm {
    pub fn at(goal: ArmGoal) -> Self {
        Self { from: goal, to: goal, arc: Vec3::ZERO, progress: 1.0 }
    }

    /// Whether it stays low by the side, or high in front with a glass: places that a walk and a seat keep room for.
    pub fn is_compact(&self) -> bool {
        let is_low = |goal: &ArmGoal| goal.swing().is_some();
        let is_high = |goal: &ArmGoal| matches!(goal, ArmGoal::AtMouth(_)) || *goal == ArmGoal::Fixed(ArmPose::HOLDING);
        let ends = if self.progress >= 1.0 { [self.to; 2] } else { [self.from, self.to] };
        ends.iter().all(is_low) || ends.iter().all(is_high)
    }

    /// Bows the path forward if it would pass so near to the shoulder that the arm would have to flip.
    pub fn clear_of_shoulder(mut self, space: &ArmSpace) -> Self {
        let (from, to) = (space.resolve(self.from).wrist, space.resolve(self.to).wrist);
        let clearance = from.length().min(to.length()).min(0.24) - 0.02;
        for t in [0.5, 0.33, 0.67, 0.2, 0.8] {
            let share = 4.0 * t * (1.0 - t);
            let wrist = from.lerp(to, t) + self.arc * share;
            if wrist.length() < clearance {
                self.arc.z += ((clearance * clearance - wrist.truncate().length_squared()).sqrt() - wrist.z) / share;
            }
        }
        self
    }

    pub fn pose(&self, space: &ArmSpace) -> ArmPose {
        let (to, t) = (space.resolve(self.to), self.progress);
        if t >= 1.0 {
            return to;
        }
        let mut pose = space.resolve(self.from).towards(&to, t);
        pose.wrist += self.arc * (4.0 * t * (1.0 - t));
        pose
    }
}
