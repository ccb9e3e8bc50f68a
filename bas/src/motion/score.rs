//! Builds a step of the upper body beat by beat, timing each beat and finding the hands a way round the furniture.

use glam::{Vec2, Vec3, vec3};

use super::step::{Beat, Effect, GLANCE, Motion, Step};
use super::{Planned, Planner};
use crate::body::arm::{Arm, ArmGoal, ArmSpace};
use crate::body::posture::{HeadGoal, Posture, Trunk};
use crate::math::{DEGREE, EASE_PEAK, angle_between, ease};
use crate::{Limbs, Refusal, Side};

/// Top speeds in a frame. They are well inside the limits, to leave room for other limbs that move at the same time.
const ARM_SPEED: f32 = 12.0 * DEGREE;
const HEAD_SPEED: f32 = 6.0 * DEGREE;
const TORSO_SPEED: f32 = 3.6 * DEGREE;
const WRIST_SPEED: f32 = 0.06;
/// Even a small move takes this many frames, or it would look like a twitch.
pub(super) const SHORTEST_BEAT: u32 = 6;
const SLOWEST_ARM: u32 = 60;
const LONGEST_STEP: u64 = 300;

/// Ways for a wrist to go if it cannot go straight, in the order they are tried: ever higher and nearer to the body.
const ARCS: [Vec3; 7] = [
    vec3(0.01, 0.06, -0.04),
    vec3(0.03, 0.11, -0.09),
    vec3(0.07, 0.15, -0.15),
    vec3(0.0, 0.16, 0.0),
    vec3(0.14, 0.2, -0.2),
    vec3(0.22, 0.12, -0.2),
    vec3(0.12, 0.3, -0.3),
];

/// Where the parts of the upper body go in one beat.
#[derive(Clone, Copy, Default)]
pub(super) struct Move {
    pub arms: [Option<ArmGoal>; 2],
    pub torso: Option<Vec2>,
    pub head: Option<HeadGoal>,
    /// The least number of frames.
    pub frames: u32,
    /// How far the wrists rise halfway, even with nothing in their way.
    pub lift: f32,
}

impl Move {
    pub fn arm(side: Side, goal: ArmGoal) -> Self {
        Self { arms: Side::BOTH.map(|each| (each == side).then_some(goal)), ..Self::default() }
    }
}

pub(super) struct Score<'a> {
    planner: Planner<'a>,
    /// The step so far, less its beats.
    step: Step,
    beats: Vec<Beat>,
    /// The body after the beats so far.
    pub posture: Posture,
}

impl<'a> Score<'a> {
    pub fn new(planner: Planner<'a>, limbs: Limbs, pins: Limbs) -> Self {
        let mut step = planner.world.step(planner.agent, limbs, pins, 0, Motion::Still);
        step.start = step.start.max(planner.not_before);
        step.end = step.start;
        Self { planner, posture: planner.agent.posture_at(step.start), step, beats: Vec::new() }
    }

    /// Adds a beat, by the first arc that keeps the body out of the furniture.
    pub fn then(mut self, to: Move) -> Result<Self, Refusal> {
        let attempt = |arc: Vec3| {
            let beat = self.beat(to, arc)?;
            self.planner.world.rehearse_beat(self.planner.agent, &beat, self.step.end, self.posture).map(|()| beat)
        };
        let detours = ARCS.into_iter().filter(|_| to.arms != [None; 2]);
        let beat =
            attempt(Vec3::ZERO).or_else(|refusal| detours.filter_map(|arc| attempt(arc).ok()).next().ok_or(refusal))?;
        self.push(beat);
        Ok(self)
    }

    fn push(&mut self, beat: Beat) {
        beat.play(1.0, &mut self.posture);
        self.step.end += u64::from(beat.frames);
        self.beats.extend((beat.frames > 0).then_some(beat));
    }

    pub fn finish(self, effect: Effect) -> Planned {
        // An effect needs a step to end with, however little there is to move.
        let frames = (self.step.end - self.step.start).max((effect != Effect::None).into());
        if frames == 0 {
            return Ok(None);
        }
        let step = Step { end: self.step.start + frames, motion: Motion::Beats(self.beats), effect, ..self.step };
        // The beats were rehearsed one by one, but not what they do to other steps, or those steps go on to do to them.
        let Planner { world, agent, .. } = self.planner;
        let has_company = agent.stride.is_some()
            || agent.steps.iter().any(|other| other.end > step.start && other.motion != Motion::Still);
        if has_company && !agent.is_compact_with(Some(&step)) {
            world.rehearse(agent, &step)?;
        }
        Ok(Some(step))
    }

    fn beat(&self, to: Move, arc: Vec3) -> Result<Beat, Refusal> {
        if self.step.end - self.step.start + u64::from(to.frames) > LONGEST_STEP {
            return Err(Refusal::Invalid("a step may last at most 300 frames"));
        }
        let (from, trunk) = (&self.posture, self.posture.trunk());
        let arm = |side: Side| {
            let (from, goal) = (from.arms[side as usize].to, to.arms[side as usize]?);
            (from != goal).then(|| {
                let arc = arc + Vec3::Y * to.lift;
                Arm { from, to: goal, arc, progress: 0.0 }.clear_of_shoulder(&ArmSpace::new(&trunk, side))
            })
        };
        let mut beat = Beat {
            frames: to.frames,
            arms: Side::BOTH.map(arm),
            torso: to.torso.filter(|&to| to != from.torso).map(|to| (from.torso, to)),
            head: to.head.filter(|&to| to != HeadGoal::Angles(from.head)).map(|to| (from.head, to)),
        };
        if beat.limbs() != Limbs::NONE {
            beat.frames = self.frames_needed(&beat, &trunk)?;
        }
        Ok(beat)
    }

    fn frames_needed(&self, beat: &Beat, trunk: &Trunk) -> Result<u32, Refusal> {
        let end = Posture { torso: beat.torso.map_or(self.posture.torso, |(_, to)| to), ..self.posture };
        let torso = self.posture.torso.distance(end.torso) / TORSO_SPEED;
        let head = beat.head.map_or(0.0, |(from, to)| {
            let share = if matches!(to, HeadGoal::Point(_)) { GLANCE } else { 1.0 };
            from.distance(end.head_angles(to)) / HEAD_SPEED / share
        });
        let least = beat.frames.max(SHORTEST_BEAT).max((EASE_PEAK * torso.max(head)).ceil() as u32);
        Side::BOTH.into_iter().try_fold(least, |least, side| {
            beat.arms[side as usize].map_or(Ok(least), |arm| arm_frames(arm, &ArmSpace::new(trunk, side), least))
        })
    }
}

/// Joint angles are far from linear in the wrist's path, so the move is tried out, and slowed until it is within the
/// speeds. That never happens on a path that flips a joint, which is refused.
fn arm_frames(arm: Arm, space: &ArmSpace, least: u32) -> Result<u32, Refusal> {
    let (from, to) = (space.resolve(arm.from), space.resolve(arm.to));

    let arm = Arm { from: ArmGoal::Fixed(from), to: ArmGoal::Fixed(to), ..arm };
    let mut frames = least.max((EASE_PEAK * from.wrist.distance(to.wrist) / WRIST_SPEED).ceil() as u32);
    while frames <= least.max(SLOWEST_ARM) {
        let sample = |frame: u32| {
            let pose = Arm { progress: ease(frame as f32 / frames as f32), ..arm }.pose(space);
            (pose.wrist, pose.rotations())
        };
        let (mut last, mut haste) = (sample(0), 0.0_f32);
        for next in (1..=frames).map(sample) {
            let turn = last.1.iter().zip(next.1).map(|(&a, b)| angle_between(a, b)).fold(0.0, f32::max);
            haste = haste.max(turn / ARM_SPEED).max(last.0.distance(next.0) / WRIST_SPEED);
            last = next;
        }
        if haste <= 1.1 {
            return Ok(frames);
        }
        frames = (frames as f32 * haste).ceil() as u32;
    }
    Err(Refusal::Awkward)
}
