//! One footstep: where the swinging foot lands, and how the feet and hips get there.

use std::f32::consts::PI;

use glam::{FloatExt, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::crowd::Claim;
use crate::body::legs::{Foot, Legs, STANDING_HEIGHT};
use crate::math::{DEGREE, bump, direction, ease, ease_between, heading, wrap};
use crate::{Agent, Side, Spot};

pub(super) const STRIDE: f32 = 0.56;
const STRIDE_FRAMES: f32 = 16.0;
const SHUFFLE_FRAMES: f32 = 11.0;
/// How far a foot may turn from the other: outwards, and pigeon-toed.
const TURN_OUT: f32 = 55.0 * DEGREE;
const TURN_IN: f32 = 18.0 * DEGREE;
/// The share of a step for which both feet are still down.
const DOUBLE_SUPPORT: f32 = 0.12;
/// The roll of the feet in a full stride: the front one landing, and the back one then and as it leaves the floor.
const HEEL_STRIKE: f32 = -14.0 * DEGREE;
const HEEL_RISE: f32 = 17.0 * DEGREE;
const TOE_OFF: f32 = 42.0 * DEGREE;
const SWAY: f32 = 0.018;

/// The feet apart, at the end of a footstep.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stride {
    pub lead: Side,
    /// The hips' change in a frame along X and Z, and in yaw. It carries into a footstep that starts at `frame`.
    pub velocity: Vec3,
    pub frame: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Footstep {
    swing: Side,
    from: Legs,
    to: Legs,
    /// At the start and the end, as in [`Stride::velocity`].
    velocities: [Vec3; 2],
    pub frames: f32,
}

/// An agent about to take a footstep.
#[derive(Clone, Copy)]
pub(super) struct Stance<'a> {
    legs: &'a Legs,
    lead: Option<Side>,
    velocity: Vec3,
    /// The station of the foot that stays down.
    pub base: Spot,
}

impl<'a> Stance<'a> {
    pub fn of(agent: &'a Agent, frame: u64) -> Self {
        let (legs, lead) = (&agent.posture.legs, agent.leading_foot());
        let velocity = agent.stride.filter(|stride| stride.frame == frame).map_or(Vec3::ZERO, |stride| stride.velocity);
        Self { legs, lead, velocity, base: legs.foot(lead.unwrap_or(Side::Left)).station }
    }

    /// Brings the back foot up beside the front one.
    fn close(&self) -> Option<Footstep> {
        self.lead.map(|lead| self.footstep(lead.other(), self.base))
    }

    /// Walks forward, turning towards `yaw` as far as one footstep can. The more turn is left, the shorter the step.
    pub fn advance(&self, yaw: f32, length: f32) -> Footstep {
        let turn = wrap(yaw - self.base.yaw);
        let swing = self.swing(turn);
        let turned = Self::limit_turn(swing, turn);
        let length = length * (1.0 - (turn - turned).abs() / (50.0 * DEGREE)).max(0.0) * (1.0 - 0.3 * turned.abs());
        let yaw = wrap(self.base.yaw + turned);
        self.footstep(swing, Spot { at: self.base.at + direction(yaw) * length, yaw })
    }

    /// Steps straight towards a nearby spot, sideways or backwards if need be, without crossing the feet.
    pub fn shuffle(&self, to: Spot) -> Footstep {
        let (offset, turn) = (to.at - self.base.at, wrap(to.yaw - self.base.yaw));
        let (sin, cos) = (heading(offset) - self.base.yaw).sin_cos();
        let (left, ahead) = (sin * offset.length(), cos * offset.length());
        let swing = self.swing(if left.abs() > 0.03 { left } else { turn });
        let outwards = left * swing.sign();
        let room = [(ahead, STRIDE), (-ahead, 0.22), (outwards, 0.33), (-outwards, 0.03 + 0.25 * ahead.max(0.0))];
        let share =
            room.iter().filter(|(need, most)| need > most).fold(1.0, |share, (need, most)| (most / need).min(share));
        let turned = Self::limit_turn(swing, turn);
        let is_crossing = outwards < 0.0 && share < 0.5;
        let at = if is_crossing {
            self.base.at
        } else if share < 1.0 {
            self.base.at + offset * share
        } else {
            to.at
        };
        self.footstep(swing, Spot { at, yaw: if turned == turn { to.yaw } else { wrap(self.base.yaw + turned) } })
    }

    /// The back foot, or from a standstill the one on the side of `leftwards`.
    fn swing(&self, leftwards: f32) -> Side {
        self.lead.map_or(if leftwards > 0.0 { Side::Left } else { Side::Right }, Side::other)
    }

    fn limit_turn(swing: Side, turn: f32) -> f32 {
        (turn * swing.sign()).clamp(-TURN_IN, TURN_OUT) * swing.sign()
    }

    fn footstep(&self, swing: Side, landing: Spot) -> Footstep {
        let landing = if is_same(landing, self.base) { self.base } else { landing };
        let offset = landing.at - self.base.at;
        let pace = (offset.dot(direction(landing.yaw)) / STRIDE).clamp(0.0, 1.0);
        let travel = landing.at.distance(self.legs.foot(swing).station.at);
        let frames = SHUFFLE_FRAMES.lerp(STRIDE_FRAMES, (travel / 0.8).min(1.0)).round();
        let mut to = Legs {
            centre: self.base.towards(landing, 0.5 + 0.06 * pace),
            pitch: 3.0 * DEGREE * pace,
            pace,
            ..Legs::standing(self.base)
        };
        to.feet[swing as usize] = Foot { station: landing, roll: HEEL_STRIKE * pace, lift: 0.0 };
        to.feet[swing.other() as usize].roll = HEEL_RISE * pace;
        if landing != self.base {
            to.height = to.hips().position.y;
        }
        // At this speed the hips can either go on evenly, or slow evenly to a stop over the front foot.
        let velocity = offset.extend(wrap(landing.yaw - self.base.yaw) * 0.7) / STRIDE_FRAMES;
        Footstep { swing, from: *self.legs, to, velocities: [self.velocity, velocity], frames }
    }
}

impl Agent {
    pub(crate) fn closing_step(&self, frame: u64) -> Option<Footstep> {
        Stance::of(self, frame).close()
    }
}

pub(super) fn is_same(a: Spot, b: Spot) -> bool {
    a.at.distance(b.at) < 5e-4 && wrap(a.yaw - b.yaw).abs() < 1e-3
}

impl Footstep {
    pub fn landing(&self) -> Spot {
        self.to.foot(self.swing).station
    }

    /// How it leaves the feet if it ends at `frame`, unless side by side.
    pub fn stride(&self, frame: u64) -> Option<Stride> {
        let is_open = self.to.feet[0].station != self.to.feet[1].station;
        is_open.then_some(Stride { lead: self.swing, velocity: self.velocities[1], frame })
    }

    /// The closing step that could follow it at once.
    pub fn closing(&self) -> Option<Self> {
        let lead = self.stride(0)?.lead;
        Stance { legs: &self.to, lead: Some(lead), velocity: self.velocities[1], base: self.landing() }.close()
    }

    /// The floor that the hips cross, in this footstep and in a closing one after it.
    pub fn claim(&self) -> Claim {
        Claim([self.from.centre.at, self.centre(0.5).at, self.to.centre.at, self.landing().at])
    }

    /// How far forward an arm should be as it ends, from -1 to 1: as far as the opposite foot.
    pub fn arm_swing(&self, arm: Side) -> f32 {
        if arm == self.swing { -self.to.pace } else { self.to.pace }
    }

    /// A Hermite curve, so that the hips' velocity is continuous from step to step.
    fn centre(&self, t: f32) -> Spot {
        let drift = (self.velocities[0] * (1.0 - t) - self.velocities[1] * t) * (t * (1.0 - t) * self.frames);
        let eased = self.from.centre.towards(self.to.centre, ease(t));
        Spot { at: eased.at + drift.truncate(), yaw: eased.yaw + drift.z }
    }

    pub fn at(&self, t: f32) -> Legs {
        if t >= 1.0 {
            return self.to;
        }
        let (from, to, stance) = (&self.from, &self.to, self.swing.other());
        let mut centre = self.centre(t);
        let leftwards: Vec2 = -direction(centre.yaw).perp();
        centre.at += leftwards * (stance.sign() * SWAY * bump(t));
        let top = STANDING_HEIGHT - 0.002;
        let height =
            if t < 0.5 { from.height.lerp(top, ease(2.0 * t)) } else { top.lerp(to.height, ease(2.0 * t - 1.0)) };
        let (pitch, pace) = (from.pitch.lerp(to.pitch, ease(t)), from.pace.lerp(to.pace, ease(t)));
        let mut legs = Legs { centre, height, pitch, pace, ..*to };
        legs.feet[stance as usize].roll = from.foot(stance).roll * (1.0 - ease_between(0.0, 0.25, t))
            + to.foot(stance).roll * f32::inverse_lerp(0.55, 1.0, t).max(0.0).powi(2);
        legs.feet[self.swing as usize] = self.swinging_foot(t);
        legs
    }

    fn swinging_foot(&self, t: f32) -> Foot {
        let (from, to) = (self.from.foot(self.swing), self.to.foot(self.swing));
        let flight = f32::inverse_lerp(DOUBLE_SUPPORT, 1.0, t).max(0.0);
        let push = (from.roll * (TOE_OFF / HEEL_RISE)).max(12.0 * DEGREE);
        let roll = if t < 0.3 {
            from.roll.lerp(push, (t / 0.3 * PI / 2.0).sin())
        } else {
            push.lerp(to.roll, ease_between(0.3, 1.0, t))
        };
        Foot { station: from.station.towards(to.station, ease(flight)), roll, lift: 0.034 * (PI * flight).sin() }
    }
}
