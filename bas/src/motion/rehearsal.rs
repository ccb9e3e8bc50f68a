//! Plays a motion through before it is accepted, to see that the upper body stays out of the furniture.
//!
//! A walk keeps room for a compact body, so footsteps are rehearsed only while an arm or the torso sticks out. Whatever
//! is accepted in mid-stride is rehearsed with a closing step after it, so that stopping is always safe.

use std::ops::Range;

use glam::{Vec2, Vec3};

use super::step::{Beat, Motion, Step};
use crate::body::arm::grip;
use crate::body::figure::BALLS;
use crate::body::posture::Posture;
use crate::scene::prop::GLASS_GRIP;
use crate::{Agent, FurnitureId, Joint, Limb, Limbs, Refusal, Side, Solid, Transform, World};

/// How deep the body may go into furniture.
const GRAZE: f32 = 0.004;
/// While the body is further than this from the furniture, every other frame is enough.
const WIDE_BERTH: f32 = 0.045;
/// No part of a joint's solids, nor a glass in the hand, is further than this from the joint.
const JOINT_REACH: f32 = 0.36;

impl Agent {
    /// Whether its arms and torso are, and will stay, within the room that a walk keeps.
    pub(crate) fn is_compact(&self) -> bool {
        self.posture.torso == Vec2::ZERO
            && self.posture.arms.iter().all(|arm| arm.is_compact())
            && self.steps.iter().all(Step::is_compact)
    }
}

impl World {
    pub(crate) fn rehearse(&self, agent: &Agent, step: &Step) -> Result<(), Refusal> {
        let steps = || agent.steps.iter().chain([step]);
        let closing = steps().find_map(|step| match &step.motion {
            Motion::Footstep(footstep) => Some((footstep.closing()?, step.end)),
            _ => None,
        });
        let closing = closing.or_else(|| {
            Some((agent.closing_step(self.frame)?, self.frame)).filter(|_| !step.limbs.overlaps(Limbs::LEGS))
        });
        let closing = closing.map(|(footstep, start)| Step {
            start,
            end: start + footstep.frames as u64,
            motion: Motion::Footstep(footstep),
            ..*step
        });
        let end = steps().chain(&closing).fold(0, |end, step| step.end.max(end));
        self.check(agent, Limbs::ALL, agent.posture, step.start..end, |frame, posture| {
            steps().chain(&closing).for_each(|step| _ = step.play(frame, posture));
        })
    }

    /// Rehearses a beat that starts from `posture`, after the frame `start`.
    pub(super) fn rehearse_beat(
        &self,
        agent: &Agent,
        beat: &Beat,
        start: u64,
        posture: Posture,
    ) -> Result<(), Refusal> {
        if !beat.limbs().overlaps(Limb::Torso | Limb::LeftArm | Limb::RightArm) {
            return Ok(());
        }
        self.check(agent, beat.limbs(), posture, start..start + u64::from(beat.frames), |frame, posture| {
            agent.steps.iter().for_each(|step| _ = step.play(frame, posture));
            beat.play((frame - start) as f32 / beat.frames as f32, posture);
        })
    }

    /// Looks at the frames after the start of `frames`, up to and including its end.
    fn check(
        &self,
        agent: &Agent,
        moved: Limbs,
        mut posture: Posture,
        frames: Range<u64>,
        play: impl Fn(u64, &mut Posture),
    ) -> Result<(), Refusal> {
        let is_carried = |limb: Limb| !Limbs::LEGS.contains(limb) && moved.overlaps(limb | Limb::Torso);
        let (mut pose, mut legs, mut solids) = (agent.pose.clone(), None, Vec::new());
        let mut frame = frames.start + 1;
        while frame <= frames.end {
            play(frame, &mut posture);
            let legs_moved = legs.replace(posture.legs) != Some(posture.legs);
            if legs_moved {
                solids = self.room.solids_near(posture.legs.centre.at).collect();
            }
            let mut gap = f32::MAX;
            if !solids.is_empty() {
                posture.solve(if legs_moved { Limbs::ALL } else { moved }, &mut pose);
                gap = least_gap(agent, &pose.joints(), is_carried, &solids)?;
            }
            frame += if gap > WIDE_BERTH && frame + 1 < frames.end { 2 } else { 1 };
        }
        Ok(())
    }
}

fn least_gap(
    agent: &Agent,
    joints: &[Transform],
    matters: impl Fn(Limb) -> bool,
    solids: &[(FurnitureId, &Solid)],
) -> Result<f32, Refusal> {
    let mut least = f32::MAX;
    for joint in Joint::ALL.into_iter().filter(|joint| joint.limb().is_some_and(&matters)) {
        let place = joints[joint as usize];
        let carrying =
            Side::BOTH.into_iter().find(|&side| joint == Joint::arm(side)[3] && agent.holding(side).is_some());
        let glass = carrying.map(|side| (grip(place, side) - Vec3::Y * (GLASS_GRIP - 0.03), 0.03));
        for &(id, solid) in solids.iter().filter(|(_, solid)| solid.distance(place.position) < JOINT_REACH) {
            let balls = BALLS[joint as usize].iter().map(|ball| (place.point(ball.centre), ball.radius)).chain(glass);
            least = balls.fold(least, |least, (centre, radius)| least.min(solid.distance(centre) - radius));
            if least < -GRAZE {
                return Err(Refusal::Obstructed(id));
            }
        }
    }
    Ok(least)
}
