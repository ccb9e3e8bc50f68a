//! Motions of the upper body that touch nothing: swinging, drinking, waving, looking, and key poses.

use glam::{FloatExt, Quat, Vec2, Vec3, vec2, vec3};

use super::score::{Move, SHORTEST_BEAT};
use super::step::{Effect, Motion};
use super::{Planned, Planner};
use crate::body::arm::{ArmGoal, ArmPose, SPAN};
use crate::body::posture::{HEAD_RANGE, HeadGoal, MAX_LEAN, MAX_LEAN_BACK, MAX_TWIST, NEAREST_SIGHT, Posture};
use crate::body::skeleton::EYES;
use crate::math::DEGREE;
use crate::{Angles, Hand, Key, Limb, Limbs, Refusal, Side};

const HOLDING: ArmGoal = ArmGoal::Fixed(ArmPose::HOLDING);

impl Planner<'_> {
    fn resting(&self, side: Side) -> ArmGoal {
        if self.has_glass(side) { HOLDING } else { ArmGoal::Relaxed }
    }

    fn empty_handed(&self, side: Side) -> Result<(), Refusal> {
        if self.has_glass(side) { Err(Refusal::HandFull(side)) } else { Ok(()) }
    }

    pub(super) fn rest(&self, side: Side) -> Planned {
        let to = Move { lift: if self.has_glass(side) { 0.02 } else { 0.0 }, ..Move::arm(side, self.resting(side)) };
        self.score(side.arm(), Limbs::NONE).then(to)?.finish(Effect::None)
    }

    pub(super) fn swing(&self, side: Side) -> Planned {
        self.empty_handed(side)?;
        let footstep = self.agent.steps.iter().find_map(|step| match &step.motion {
            Motion::Footstep(footstep) => Some((footstep.arm_swing(side), step.end)),
            _ => None,
        });
        let Some((amount, end)) = footstep else { return self.rest(side) };
        let frames = (end - self.world.frame) as u32;
        // Nearly every swing comes this way. It needs no timing, and stays within the room that a walk keeps.
        if let Some(from) = self.agent.posture.arms[side as usize].to.swing()
            && self.agent.is_compact()
        {
            let (frames, motion) = (frames.max(SHORTEST_BEAT).into(), Motion::Swing { side, from, to: amount });
            return Ok(Some(self.world.step(self.agent, side.arm().into(), Limbs::NONE, frames, motion)));
        }
        self.score(side.arm(), Limbs::NONE)
            .then(Move { frames, ..Move::arm(side, ArmGoal::swung(amount)) })?
            .finish(Effect::None)
    }

    pub(super) fn drink(&self, side: Side) -> Planned {
        let emptiness = self.held(side).map_or(0.0, |glass| 1.0 - glass.fill);
        let uses_head = self.may_use(Limb::Head);
        let beat = |arm, nod: f32, frames| {
            let head = uses_head.then_some(HeadGoal::Angles(vec2(0.0, nod * DEGREE)));
            Move { head, frames, ..Move::arm(side, arm) }
        };
        let limbs = if uses_head { side.arm() | Limb::Head } else { side.arm().into() };
        let mut score = self.score(limbs, Limbs::NONE);
        if !self.has_glass(side) {
            score = score.then(Move::arm(side, HOLDING))?;
        }
        score
            .then(beat(ArmGoal::AtMouth(25.0 * DEGREE), 0.0, 16))?
            .then(beat(ArmGoal::AtMouth(60.0.lerp(85.0, emptiness) * DEGREE), -8.0 - 12.0 * emptiness, 12))?
            .then(Move { frames: 4, ..Move::default() })?
            .then(beat(HOLDING, 0.0, 18))?
            .then(Move::arm(side, self.resting(side)))?
            .finish(Effect::Sip(side))
    }

    pub(super) fn cheer(&self, side: Side, towards: Option<Vec3>) -> Planned {
        self.held(side)?;
        let outwards = towards.map_or(0.0, |point| side.sign() * (self.bearing(point) - self.agent.posture.torso.x));
        let yaw = outwards.clamp(-0.6, 1.1);
        let raised = |height: f32, frames| {
            let wrist = Quat::from_rotation_y(yaw) * vec3(0.0, height, 0.42);
            Move { frames, ..Move::arm(side, ArmGoal::Fixed(ArmPose { wrist, yaw, ..ArmPose::HOLDING })) }
        };
        self.score(side.arm(), Limbs::NONE)
            .then(raised(0.17, 14))?
            .then(raised(0.14, 8))?
            .then(Move { frames: 14, ..Move::arm(side, HOLDING) })?
            .finish(Effect::None)
    }

    pub(super) fn wave(&self, side: Side) -> Planned {
        self.empty_handed(side)?;
        let [inner, outer] = [(vec3(0.13, 0.2, 0.2), 0.35), (vec3(0.31, 0.17, 0.19), -0.15)].map(|(wrist, elbow)| {
            Move { frames: 7, ..Move::arm(side, ArmGoal::Fixed(ArmPose::loose(wrist, elbow, 0.9))) }
        });
        let mut score = self.score(side.arm(), Limbs::NONE);
        if Some(score.posture.arms[side as usize].to) != outer.arms[side as usize] {
            score = score.then(outer)?;
        }
        score.then(inner)?.then(outer)?.finish(Effect::None)
    }

    pub(super) fn look(&self, point: Vec3) -> Planned {
        let posture = self.agent.posture_at(u64::MAX);
        if point.distance(posture.trunk().head.point(EYES)) < NEAREST_SIGHT {
            return Err(Refusal::OutOfView);
        }
        let sees = |torso: Vec2| Posture { torso, ..posture }.aim(point).abs().cmple(HEAD_RANGE).all();
        let (limbs, torso) = if sees(posture.torso) {
            (Limb::Head.into(), None)
        } else {
            let twist = self.twist(self.bearing(point) * 0.45);
            if !self.may_use(Limb::Torso) || !sees(twist) {
                return Err(Refusal::OutOfView);
            }
            (Limb::Head | Limb::Torso, Some(twist))
        };
        let to = Move { head: Some(HeadGoal::Point(point)), torso, frames: 12, ..Move::default() };
        self.score(limbs, Limbs::NONE).then(to)?.finish(Effect::Gaze(point))
    }

    /// A sitter also leans forward a little, so that its elbow clears the back of the chair.
    fn twist(&self, angle: f32) -> Vec2 {
        let angle = angle.clamp(-MAX_TWIST, MAX_TWIST);
        vec2(angle, if self.agent.is_seated { 0.2 * angle.abs() } else { 0.0 })
    }

    pub(super) fn twist_to(&self, point: Vec3) -> Planned {
        let torso = Some(self.twist(self.bearing(point)));
        self.score(Limb::Torso, Limbs::NONE).then(Move { torso, ..Move::default() })?.finish(Effect::None)
    }

    pub(super) fn gesture(&self, keys: &[Key]) -> Planned {
        let mut score = self.score(Key::limbs(keys), Limbs::NONE);
        for key in keys {
            let arm = |side: Side| side.pick(key.left, key.right).map(|hand| self.arm_goal(side, hand)).transpose();
            let torso = key.torso.map(|angles| {
                within(angles, vec2(-MAX_TWIST, -MAX_LEAN_BACK), vec2(MAX_TWIST, MAX_LEAN))
                    .ok_or(Refusal::Invalid("the torso turns up to 50° either way, and leans from -15° to 70°"))
            });
            let head = key.head.map(|angles| {
                within(angles, -HEAD_RANGE, HEAD_RANGE)
                    .ok_or(Refusal::Invalid("the head turns up to 70° either way, and leans up to 60°"))
            });
            let (arms, head) = ([arm(Side::Left)?, arm(Side::Right)?], head.transpose()?.map(HeadGoal::Angles));
            score = score.then(Move { arms, torso: torso.transpose()?, head, frames: key.frames, lift: 0.0 })?;
        }
        score.finish(Effect::None)
    }

    fn arm_goal(&self, side: Side, hand: Hand) -> Result<ArmGoal, Refusal> {
        let Hand::At { wrist, elbow, roll } = hand else { return Ok(self.resting(side)) };
        if !SPAN.contains(&wrist.length()) || wrist.normalize().z < -0.5 {
            return Err(Refusal::OutOfReach);
        }
        if !(-30.0..=90.0).contains(&elbow) || !(-90.0..=90.0).contains(&roll) {
            return Err(Refusal::Invalid("an elbow lifts from -30° to 90°, and a forearm rolls up to 90° either way"));
        }
        let loose = ArmPose::loose(wrist, elbow * DEGREE, roll * DEGREE);
        let upright = ArmPose { wrist, elbow: loose.elbow, ..ArmPose::gripping(wrist) };
        Ok(ArmGoal::Fixed(if self.has_glass(side) { upright } else { loose }))
    }
}

fn within(angles: Angles, low: Vec2, high: Vec2) -> Option<Vec2> {
    let angles = vec2(angles.turn, angles.lean) * DEGREE;
    (angles.cmpge(low).all() && angles.cmple(high).all()).then_some(angles)
}
