//! A step in flight. It is planned in full when it is sent, and then only played.

use glam::{FloatExt, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::body::arm::{Arm, ArmGoal};
use crate::body::legs::Legs;
use crate::body::posture::{HeadGoal, Posture};
use crate::math::{DEGREE, bump, ease, ease_between};
use crate::walk::footstep::Footstep;
use crate::{Limbs, PropId, Side, Spot, StepId};

/// The eyes find a point within this share of a beat, which leaves time to catch up with it if the body turns.
pub(super) const GLANCE: f32 = 0.75;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Step {
    pub id: StepId,
    pub limbs: Limbs,
    /// The last frame before it moves. That is later than its sending if it has to let another step end first.
    pub start: u64,
    pub end: u64,
    pub motion: Motion,
    pub effect: Effect,
    /// Limbs that must keep still while it plays, because it was planned against where they are.
    pub pins: Limbs,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Motion {
    Still,
    Footstep(Footstep),
    Seat { seat: Spot, is_rising: bool },
    Swing { side: Side, from: f32, to: f32 },
    Beats(Vec<Beat>),
}

/// What a step leaves behind as it ends.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Effect {
    None,
    Attach(Side, PropId),
    /// With the berth that it has booked for the prop.
    Detach(Side, Vec2),
    Seated(bool),
    /// This and the next two change nothing. They say what the step was for, so that it can be held to the limits.
    Gaze(Vec3),
    Touch(Side, Vec3),
    Sip(Side),
    /// The feet are side by side, so the floor swept on the way is free again.
    Stopped,
}

/// One eased move of the upper body, each part from somewhere to somewhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Beat {
    pub frames: u32,
    pub arms: [Option<Arm>; 2],
    pub torso: Option<(Vec2, Vec2)>,
    pub head: Option<(Vec2, HeadGoal)>,
}

impl Beat {
    pub fn limbs(&self) -> Limbs {
        Limbs::upper(self.torso.is_some(), self.head.is_some(), self.arms.each_ref().map(Option::is_some))
    }

    pub fn is_compact(&self) -> bool {
        self.torso.is_none() && self.arms.iter().flatten().all(Arm::is_compact)
    }

    pub fn play(&self, t: f32, posture: &mut Posture) {
        let progress = ease(t);
        if let Some((from, to)) = self.torso {
            posture.torso = from.lerp(to, progress);
        }
        if let Some((from, to)) = self.head {
            match to {
                HeadGoal::Point(_) => posture.turn_head_towards(from.lerp(posture.head_angles(to), ease(t / GLANCE))),
                HeadGoal::Angles(to) => posture.head = from.lerp(to, progress),
            }
        }
        for (arm, moving) in posture.arms.iter_mut().zip(&self.arms) {
            if let Some(moving) = moving {
                *arm = Arm { progress, ..*moving };
            }
        }
    }
}

impl Step {
    pub fn beats(&self) -> &[Beat] {
        if let Motion::Beats(beats) = &self.motion { beats } else { &[] }
    }

    pub fn is_compact(&self) -> bool {
        self.beats().iter().all(Beat::is_compact)
    }

    /// Writes its limbs' part of the posture at a frame, and returns the limbs that it wrote.
    pub fn play(&self, frame: u64, posture: &mut Posture) -> Limbs {
        if frame <= self.start {
            return Limbs::NONE;
        }
        let mut elapsed = (frame.min(self.end) - self.start) as f32;
        let t = elapsed / (self.end - self.start) as f32;
        match &self.motion {
            Motion::Still => return Limbs::NONE,
            Motion::Footstep(footstep) => posture.legs = footstep.at(t),
            Motion::Seat { seat, is_rising } => posture.legs = sitting(*seat, if *is_rising { 1.0 - t } else { t }),
            Motion::Swing { side, from, to } => {
                let amount = if t < 1.0 { from.lerp(*to, ease(t)) } else { *to };
                posture.arms[*side as usize] = Arm::at(ArmGoal::swung(amount));
            }
            Motion::Beats(beats) => {
                for beat in beats {
                    if elapsed > 0.0 {
                        beat.play(elapsed / beat.frames as f32, posture);
                    }
                    elapsed -= beat.frames as f32;
                }
            }
        }
        self.limbs
    }
}

/// Part of the way from standing to seated: the hips go back and down while the body leans to stay over the feet.
fn sitting(seat: Spot, t: f32) -> Legs {
    let seated = Legs::seated(seat);
    let standing = Legs::standing(seated.feet[0].station);
    Legs {
        centre: standing.centre.towards(seat, ease_between(0.0, 0.66, t)),
        height: standing.height.lerp(seated.height, ease_between(0.04, 0.74, t)),
        pitch: seated.pitch * ease(t) + 30.0 * DEGREE * bump(t),
        settled: ease_between(0.55, 1.0, t),
        ..seated
    }
}
