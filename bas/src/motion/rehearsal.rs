//! Plays a motion through before it is accepted, to see that the upper body stays out of the furniture, and that
//! motions which add up stay within the limits on speed.
//!
//! A walk keeps room for a compact body, so footsteps are rehearsed only while an arm or the torso sticks out. Whatever
//! is accepted in mid-stride is rehearsed with a closing step after it, so that stopping is always safe.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3A};

use super::step::{Beat, Effect, Motion, Step};
use crate::body::arm::grip;
use crate::body::figure::{BALLS, HULLS};
use crate::body::posture::Posture;
use crate::math::DEGREE;
use crate::scene::obstacle::Obstacle;
use crate::scene::prop::GLASS_GRIP;
use crate::{Agent, Joint, Limb, Limbs, Refusal, Side, Transform, World};

/// How deep the body may go into furniture.
const GRAZE: f32 = 0.004;
/// A little under the limits on a joint in a frame.
const TOP_SPEED: f32 = 0.135;
const TOP_TURN: f32 = 18.0 * DEGREE;
/// While the body is slow, and further than this from the furniture, every other frame is enough.
const WIDE_MARGIN: f32 = 0.045;

impl Agent {
    /// Whether its arms and torso are, and will stay, within the room that a walk keeps.
    pub(crate) fn is_compact(&self) -> bool {
        self.is_compact_with(None)
    }

    pub(super) fn is_compact_with(&self, another: Option<&Step>) -> bool {
        let steps = || self.steps.iter().chain(another);
        let is_sip = |step: &Step| matches!(step.effect, Effect::Sip(_));
        let chases_mouth = steps().any(is_sip) && steps().any(|step| !is_sip(step) && step.limbs.contains(Limb::Head));
        self.posture.torso == Vec2::ZERO
            && self.posture.arms.iter().all(|arm| arm.is_compact())
            && steps().all(Step::is_compact)
            && !chases_mouth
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
        if beat.is_compact() && agent.is_compact() && posture.torso == Vec2::ZERO {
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
        let carried: Vec<Joint> = Joint::ALL.into_iter().filter(|joint| joint.limb().is_some_and(is_carried)).collect();
        let (mut pose, mut legs) = (agent.pose.clone(), None);
        let (mut obstacles, mut close, mut hulls) = (Vec::<&Obstacle>::new(), Vec::new(), Vec::new());
        let (mut frame, mut stride, mut last) = (frames.start + 1, 1.0, [None; Joint::COUNT]);
        while frame <= frames.end {
            play(frame, &mut posture);
            let legs_moved = legs.replace(posture.legs) != Some(posture.legs);
            if legs_moved {
                obstacles.clear();
                obstacles.extend(self.room.obstacles_near(posture.legs.centre.at));
            }
            posture.solve(if legs_moved { Limbs::ALL } else { moved }, &mut pose);
            let (joints, mut is_easy) = (pose.joints(), frame + 1 < frames.end);
            hulls.clear();
            hulls.extend(carried.iter().map(|&joint| Hull::at(joint, joints[joint as usize])));
            // A table and its chairs are dozens of solids, and few of them come near the upper body.
            let (middle, half) = bounds(&hulls);
            close.clear();
            close.extend(obstacles.iter().filter(|obstacle| obstacle.may_touch(middle, half)));
            for (&joint, hull) in carried.iter().zip(&hulls) {
                let (place, rotation) = (joints[joint as usize], pose.rotations[joint as usize]);
                let now = Transform::new(place.position, rotation);
                let haste = last[joint as usize].replace(now).map_or(1.0, |before| haste(before, now)) / stride;
                if haste > 1.0 {
                    return Err(Refusal::Awkward);
                }
                is_easy &= haste < 0.3;
                is_easy &= keeps_clear(agent, joint, place, hull, &close, if is_easy { WIDE_MARGIN } else { 0.0 })?;
            }
            stride = if is_easy { 2.0 } else { 1.0 };
            frame += stride as u64;
        }
        Ok(())
    }
}

/// How fast a joint moves or turns in going between two places in one frame, as a share of what is allowed.
fn haste(from: Transform, to: Transform) -> f32 {
    let turn = 2.0 * (from.rotation.conjugate() * to.rotation).xyz().length();
    (from.position.distance(to.position) / TOP_SPEED).max(turn / TOP_TURN)
}

/// A ball round the solids of a joint, in the world.
struct Hull {
    middle: Vec3A,
    radius: f32,
}

impl Hull {
    fn at(joint: Joint, place: Transform) -> Self {
        let hull = &HULLS[joint as usize];
        Self { middle: place.point(hull.centre).into(), radius: hull.radius }
    }
}

/// The middle and half the size of a box that gives them all a [`WIDE_MARGIN`].
fn bounds(hulls: &[Hull]) -> (Vec3A, Vec3A) {
    let (low, high) = hulls.iter().fold((Vec3A::MAX, Vec3A::MIN), |(low, high), hull| {
        (low.min(hull.middle - hull.radius), high.max(hull.middle + hull.radius))
    });
    ((low + high) / 2.0, (high - low) / 2.0 + WIDE_MARGIN)
}

/// Whether the solids of a joint are more than `margin` from the furniture. Refused if they are in it.
fn keeps_clear(
    agent: &Agent,
    joint: Joint,
    place: Transform,
    hull: &Hull,
    obstacles: &[&Obstacle],
    margin: f32,
) -> Result<bool, Refusal> {
    let reach = hull.radius + margin;
    let is_near = |obstacle: &&&Obstacle| {
        obstacle.may_touch(hull.middle, Vec3A::splat(reach)) && obstacle.distance(hull.middle.into()) < reach
    };
    obstacles.iter().filter(is_near).try_fold(true, |is_clear, obstacle| {
        let carrying =
            Side::BOTH.into_iter().find(|&side| joint == Joint::arm(side)[3] && agent.holding(side).is_some());
        let glass = carrying.map(|side| (grip(place, side) - Vec3::Y * (GLASS_GRIP - 0.03), 0.03));
        let balls = BALLS[joint as usize].iter().map(|ball| (place.point(ball.centre), ball.radius)).chain(glass);
        let least = balls.fold(f32::MAX, |least, (centre, radius)| least.min(obstacle.distance(centre) - radius));
        if least < -GRAZE { Err(Refusal::Obstructed(obstacle.piece)) } else { Ok(is_clear && least > margin) }
    })
}
