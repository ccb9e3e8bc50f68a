//! Plays a motion through before it is accepted, to see that the upper body stays out of the furniture.

use glam::Vec3;

use super::Planner;
use super::step::{Beat, Step};
use crate::body::arm::grip;
use crate::body::figure::BALLS;
use crate::body::posture::Posture;
use crate::scene::prop::GLASS_GRIP;
use crate::{FurnitureId, Joint, Limb, Limbs, Pose, Refusal, Side, Solid};

/// How deep the body may go into furniture in a rehearsed frame: half the limit, as only every other frame is.
const GRAZE: f32 = 0.003;
/// No part of a joint's solids, nor a glass in the hand, is further than this from the joint.
const JOINT_REACH: f32 = 0.34;

impl Planner<'_> {
    pub(super) fn rehearse(&self, step: &Step) -> Result<(), Refusal> {
        let postures = (step.start + 1..=step.end).rev().step_by(2).map(|frame| {
            let mut posture = self.agent.posture_at(frame);
            step.play(frame, &mut posture);
            posture
        });
        self.check(step.limbs, postures)
    }

    /// Rehearses a beat that starts from `posture`, after the frame `start`.
    pub(super) fn rehearse_beat(&self, beat: &Beat, start: u64, mut posture: Posture) -> Result<(), Refusal> {
        let postures = (1..=beat.frames).rev().step_by(2).map(|elapsed| {
            self.agent.steps.iter().for_each(|step| _ = step.play(start + u64::from(elapsed), &mut posture));
            beat.play(elapsed as f32 / beat.frames as f32, &mut posture);
            posture
        });
        self.check(beat.limbs(), postures)
    }

    fn check(&self, moved: Limbs, postures: impl Iterator<Item = Posture>) -> Result<(), Refusal> {
        let carries_all = moved.overlaps(Limbs::LEGS | Limb::Torso);
        let matters = |limb: Limb| !Limbs::LEGS.contains(limb) && (carries_all || moved.contains(limb));
        let (room, here) = (&self.world.room, self.agent.spot().at);
        let near = room.near(here).iter().filter(|(_, print)| print.distance(here) < 1.0);
        let solids: Vec<(FurnitureId, &Solid)> =
            near.flat_map(|&(id, _)| room.solids(id).iter().map(move |solid| (id, solid))).collect();
        if solids.is_empty() || !(carries_all || moved.overlaps(Limb::LeftArm | Limb::RightArm)) {
            return Ok(());
        }
        let (mut pose, mut legs) = (Pose::default(), None);
        for posture in postures {
            let legs_moved = legs.replace(posture.legs) != Some(posture.legs);
            posture.solve(if legs_moved { Limbs::ALL } else { moved }, &mut pose);
            let joints = pose.joints();
            for balls in BALLS.chunk_by(|a, b| a.joint == b.joint) {
                let Some(limb) = balls[0].joint.limb().filter(|&limb| matters(limb)) else { continue };
                let joint = joints[balls[0].joint as usize];
                let carrying =
                    limb.side().filter(|&side| balls[0].joint == Joint::arm(side)[3] && self.has_glass(side));
                for &(id, solid) in solids.iter().filter(|(_, solid)| solid.distance(joint.position) < JOINT_REACH) {
                    let touches = |centre: Vec3, radius: f32| solid.distance(centre) < radius - GRAZE;
                    if balls.iter().any(|ball| touches(joint.point(ball.centre), ball.radius))
                        || carrying.is_some_and(|side| touches(grip(joint, side) - Vec3::Y * (GLASS_GRIP - 0.03), 0.03))
                    {
                        return Err(Refusal::Obstructed(id));
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn has_glass(&self, side: Side) -> bool {
        self.agent.holding(side).is_some()
    }
}
