//! The hips and both legs, posed from where the feet are.

use glam::{Quat, Vec2, Vec3, vec3};
use serde::{Deserialize, Serialize};

use super::ik::two_bones;
use super::skeleton::{SHIN, THIGH};
use crate::math::{DEGREE, flat, raise};
use crate::{Joint, Pose, Side, Spot, Transform};

pub(crate) const STANDING_HEIGHT: f32 = 0.936;
const SEATED_HEIGHT: f32 = 0.56;
/// How far ahead of the seated hips the feet are, and so where an agent stands to sit down.
pub(crate) const SEAT_TO_FEET: f32 = 0.30;
const ANKLE_HEIGHT: f32 = 0.08;
/// The point of the sole that lands first, in the foot's space.
pub(crate) const HEEL: Vec3 = vec3(0.0, -ANKLE_HEIGHT, -0.025);
/// A knee that locks straight snaps, so a leg stays a little shorter than its bones.
const LONGEST_LEG: f32 = THIGH + SHIN - 0.0035;
const TOE_OUT: f32 = 5.0 * DEGREE;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Foot {
    /// Where the body would stand with the other foot beside this one.
    pub station: Spot,
    /// Positive rolls onto the ball of the foot, negative onto the heel.
    pub roll: f32,
    pub lift: f32,
}

impl Foot {
    /// The ankle, and the way the foot points along the floor.
    fn ankle(&self, side: Side) -> (Transform, Quat) {
        let turn = Quat::from_rotation_y(self.station.yaw + side.sign() * TOE_OUT);
        let beside = vec3(Joint::leg(side)[0].offset().x, 0.0, 0.0);
        let level = raise(self.station.at, ANKLE_HEIGHT + self.lift) + turn * beside;
        let pivot = if self.roll > 0.0 { Joint::LeftToes.offset() } else { HEEL };
        let rotation = turn * Quat::from_rotation_x(self.roll);
        (Transform::new(level + turn * pivot - rotation * pivot, rotation), turn)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Legs {
    pub feet: [Foot; 2],
    pub centre: Spot,
    /// The hips go lower than this where a leg could not otherwise reach its foot.
    pub height: f32,
    /// The forward tilt of the pelvis.
    pub pitch: f32,
    /// From 0 to 1 as idle hands come to rest in the lap.
    pub settled: f32,
    /// From 0 when standing or side-stepping to 1 in a full stride.
    pub pace: f32,
}

impl Legs {
    pub fn standing(spot: Spot) -> Self {
        let foot = Foot { station: spot, ..Foot::default() };
        Self { feet: [foot; 2], centre: spot, height: STANDING_HEIGHT, pitch: 0.0, settled: 0.0, pace: 0.0 }
    }

    pub fn seated(seat: Spot) -> Self {
        let standing = Self::standing(seat.shifted(0.0, SEAT_TO_FEET));
        Self { centre: seat, height: SEATED_HEIGHT, pitch: 3.0 * DEGREE, settled: 1.0, ..standing }
    }

    pub fn foot(&self, side: Side) -> &Foot {
        &self.feet[side as usize]
    }

    /// The hips, as high as both feet allow.
    pub fn hips(&self) -> Transform {
        self.hips_over(&Side::BOTH.map(|side| self.foot(side).ankle(side)))
    }

    fn hips_over(&self, ankles: &[(Transform, Quat); 2]) -> Transform {
        let rotation = Quat::from_rotation_y(self.centre.yaw) * Quat::from_rotation_x(self.pitch);
        let height = Side::BOTH.into_iter().fold(self.height, |height, side| {
            let (socket, ankle) = (rotation * Joint::leg(side)[0].offset(), ankles[side as usize].0.position);
            let apart: Vec2 = self.centre.at + flat(socket) - flat(ankle);
            height.min(ankle.y - socket.y + (LONGEST_LEG * LONGEST_LEG - apart.length_squared()).max(0.0).sqrt())
        });
        Transform::new(raise(self.centre.at, height), rotation)
    }

    pub fn solve(&self, pose: &mut Pose) {
        let ankles = Side::BOTH.map(|side| self.foot(side).ankle(side));
        let hips = self.hips_over(&ankles);
        pose.hips = hips.position;
        pose.set(Joint::Hips, hips.rotation);
        for side in Side::BOTH {
            let [upper_leg, lower_leg, foot, toes] = Joint::leg(side);
            let (ankle, turn) = ankles[side as usize];
            let (along, distance) = (ankle.position - hips.point(upper_leg.offset())).normalize_and_length();
            let pole = along.cross(turn * Vec3::X + hips.rotation * Vec3::X).normalize();
            let bent = two_bones(THIGH, SHIN, distance, along, pole);
            let hinge = pole.cross(along);
            let thigh = Quat::from_mat3(&glam::mat3(hinge, -bent.upper, bent.upper.cross(hinge)));
            let knee = Quat::from_xyzw(bent.half_bend.0, 0.0, 0.0, bent.half_bend.1);
            pose.set(upper_leg, hips.rotation.conjugate() * thigh);
            pose.set(lower_leg, knee);
            pose.set(foot, (thigh * knee).conjugate() * ankle.rotation);
            let is_on_ball = self.foot(side).roll > 0.0;
            pose.set(toes, if is_on_ball { ankle.rotation.conjugate() * turn } else { Quat::IDENTITY });
        }
    }
}
