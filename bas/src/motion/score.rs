//! Builds a step of the upper body beat by beat, timing each beat and finding the hands a way round the furniture.

use glam::{Vec2, Vec3, vec3};

use super::step::{Beat, Effect, Motion, Step};
use super::{Planned, Planner};
use crate::body::arm::{Arm, ArmGoal, ArmSpace};
use crate::body::posture::{HeadGoal, Posture};
use crate::math::{DEGREE, EASE_PEAK, angle_between, ease};
use crate::{Limbs, Refusal, Side};

/// Top speeds in a frame. They are well inside the limits, to leave room for other limbs that move at the same time.
const ARM_SPEED: f32 = 13.0 * DEGREE;
const HEAD_SPEED: f32 = 6.0 * DEGREE;
const TORSO_SPEED: f32 = 3.6 * DEGREE;
const WRIST_SPEED: f32 = 0.06;
/// Even a small move takes this many frames, or it would look like a twitch.
const SHORTEST_BEAT: f32 = 6.0;
const LONGEST_STEP: u64 = 300;

/// Ways for a wrist to go, in the order they are tried: straight, then ever higher and nearer to the body.
const ARCS: [Vec3; 8] = [
    vec3(0.0, 0.0, 0.0),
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
        let step = planner.world.step(planner.agent, limbs, pins, 0, Motion::Still);
        Self { planner, posture: planner.agent.posture_at(step.start), step, beats: Vec::new() }
    }

    /// Adds a beat, by the first arc that keeps the body out of the furniture.
    pub fn then(mut self, to: Move) -> Result<Self, Refusal> {
        let mut attempt = Ok(());
        for &arc in if to.arms == [None; 2] { &ARCS[..1] } else { &ARCS } {
            let Some(beat) = self.beat(to, arc) else { break };
            if (self.step.end - self.step.start) + u64::from(beat.frames) > LONGEST_STEP {
                return Err(Refusal::Invalid("a step may last at most 300 frames"));
            }
            attempt = self.planner.rehearse_beat(&beat, self.step.end, self.posture);
            if attempt.is_ok() {
                self.push(beat);
                break;
            }
        }
        attempt.map(|()| self)
    }

    /// Adds a beat that is known to stay clear of the furniture.
    pub fn then_freely(mut self, to: Move) -> Self {
        if let Some(beat) = self.beat(to, Vec3::ZERO) {
            self.push(beat);
        }
        self
    }

    fn push(&mut self, beat: Beat) {
        beat.play(1.0, &mut self.posture);
        self.step.end += u64::from(beat.frames);
        self.beats.push(beat);
    }

    pub fn finish(self, effect: Effect) -> Planned {
        // An effect needs a step to end with, however little there is to move.
        let frames = (self.step.end - self.step.start).max((effect != Effect::None).into());
        Ok((frames > 0).then(|| Step {
            end: self.step.start + frames,
            motion: Motion::Beats(self.beats),
            effect,
            ..self.step
        }))
    }

    /// `None` if it would neither move nor take time.
    fn beat(&self, to: Move, arc: Vec3) -> Option<Beat> {
        let from = &self.posture;
        let arm = |side: Side| {
            let (from, goal) = (from.arms[side as usize].to, to.arms[side as usize]?);
            (from != goal).then_some(Arm { from, to: goal, arc: arc + Vec3::Y * to.lift, progress: 0.0 })
        };
        let mut beat = Beat {
            frames: to.frames,
            arms: Side::BOTH.map(arm),
            torso: to.torso.filter(|&to| to != from.torso).map(|to| (from.torso, to)),
            head: to.head.filter(|&to| to != HeadGoal::Angles(from.head)).map(|to| (from.head, to)),
        };
        if beat.limbs() != Limbs::NONE {
            beat.frames = beat.frames.max(self.frames_needed(&beat).max(SHORTEST_BEAT).ceil() as u32);
        }
        (beat.frames > 0).then_some(beat)
    }

    fn frames_needed(&self, beat: &Beat) -> f32 {
        let end = Posture { torso: beat.torso.map_or(self.posture.torso, |(_, to)| to), ..self.posture };
        let torso = self.posture.torso.distance(end.torso) / TORSO_SPEED;
        let head = beat.head.map_or(0.0, |(from, to)| from.distance(end.head_angles(to)) / HEAD_SPEED);
        let mut frames = EASE_PEAK * torso.max(head);
        for side in Side::BOTH {
            if let Some(arm) = beat.arms[side as usize] {
                frames = frames.max(arm_frames(arm, &ArmSpace::new(&self.posture.trunk(), side)));
            }
        }
        frames
    }
}

/// Joint angles are far from linear in the wrist's path, so the fastest stretch is found by sampling.
fn arm_frames(arm: Arm, space: &ArmSpace) -> f32 {
    const SAMPLES: u8 = 8;
    let sample = |index: u8| {
        let pose = Arm { progress: ease(f32::from(index) / f32::from(SAMPLES)), ..arm }.pose(space);
        (pose.wrist, pose.rotations())
    };
    let (mut last, mut slowest) = (sample(0), 0.0_f32);
    for next in (1..=SAMPLES).map(sample) {
        let turn = last.1.iter().zip(next.1).map(|(&a, b)| angle_between(a, b)).fold(0.0, f32::max);
        slowest = slowest.max(turn / ARM_SPEED).max(last.0.distance(next.0) / WRIST_SPEED);
        last = next;
    }
    slowest * f32::from(SAMPLES)
}
