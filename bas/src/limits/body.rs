//! The limits on one body.

use glam::{Quat, Vec2, Vec3, Vec3A};

use super::{Check, Report};
use crate::body::arm::grip;
use crate::body::figure::{BALLS, HULLS};
use crate::body::legs::HEEL;
use crate::body::posture::{HEAD_RANGE, NEAREST_SIGHT};
use crate::body::skeleton::{EYES, MOUTH};
use crate::math::{angle_between, flat, heading};
use crate::motion::step::Effect;
use crate::scene::prop::{GLASS_HEIGHT, GLASS_RADIUS};
use crate::{Agent, FRAME_RATE, Joint, Limb, Pose, Side, Transform, World};

/// A point this near to the floor is on it.
const ON_FLOOR: f32 = 0.002;
/// Under the ball of the foot, in the toes' space.
const BALL: Vec3 = Vec3::new(0.0, -0.025, 0.0);

/// A body as it was last seen.
#[derive(Clone, Debug)]
pub(super) struct Body {
    pose: Pose,
    pub joints: [Transform; Joint::COUNT],
    feet: [Foot; 2],
    /// When each step in flight ends, and what it is for.
    aims: Vec<(u64, Effect)>,
    /// The nearest that each hand's glass has come to the mouth in this sip.
    rims: [Option<f32>; 2],
}

#[derive(Clone, Debug, Default)]
struct Foot {
    /// For the heel and the ball, while on the floor: where it came down, and where it was last.
    contacts: [Option<(Vec2, Vec2)>; 2],
    /// Its height in each frame since it left the floor.
    flight: Vec<f32>,
}

impl Body {
    pub fn check(world: &World, agent: &Agent, last: Option<Self>, report: &mut Report) -> Self {
        let aims = agent.steps.iter().map(|step| (step.end, step.effect)).collect();
        let joints = agent.pose.joints();
        let has_moved = last.as_ref().is_none_or(|last| last.pose != agent.pose);
        let fresh =
            || Self { pose: agent.pose.clone(), joints, feet: Default::default(), aims: Vec::new(), rims: [None; 2] };
        let mut body = last.unwrap_or_else(fresh);
        if has_moved {
            body.check_speeds(agent, &joints, report);
            (body.pose, body.joints) = (agent.pose.clone(), joints);
            body.check_hinges(agent, report);
            body.check_feet(agent, report);
            body.check_furniture(world, agent, report);
        }
        body.check_aims(world, agent, report);
        Self { aims, ..body }
    }

    fn check_speeds(&self, agent: &Agent, joints: &[Transform; Joint::COUNT], report: &mut Report) {
        let mut measure = |check, measured, joint: Joint| report.measure(check, measured, agent.name(), joint.name());
        for joint in Joint::ALL {
            let index = joint as usize;
            let travel = joints[index].position.distance(self.joints[index].position);
            measure(Check::JointTravel, travel, joint);
            // The head and the torso are each measured as a whole, from what they stand on.
            let (check, base) = match joint.limb() {
                Some(Limb::Head) => (Check::HeadSpeed, Some(Joint::UpperChest)),
                Some(Limb::Torso) => (Check::TorsoSpeed, Some(Joint::Hips)),
                _ => (Check::LimbSpeed, joint.parent()),
            };
            let relative = |joints: &[Transform]| {
                base.map_or(Quat::IDENTITY, |base| joints[base as usize].rotation.conjugate()) * joints[index].rotation
            };
            measure(check, angle_between(relative(&self.joints), relative(joints)).to_degrees(), joint);
        }
        measure(Check::HipSpeed, agent.pose.hips.distance(self.pose.hips) * FRAME_RATE as f32, Joint::Hips);
    }

    fn check_hinges(&self, agent: &Agent, report: &mut Report) {
        for side in Side::BOTH {
            let elbow = (Joint::arm(side)[2], Vec3::NEG_Y * side.sign(), Check::ElbowBend);
            for (joint, axis, check) in [elbow, (Joint::leg(side)[1], Vec3::X, Check::KneeBend)] {
                let turn = self.pose.rotations[joint as usize];
                let turn = if turn.w < 0.0 { -turn } else { turn };
                let bend = (2.0 * turn.xyz().dot(axis).atan2(turn.w)).max(0.0);
                report.measure(check, bend.to_degrees(), agent.name(), joint.name());
                let astray = angle_between(Quat::from_axis_angle(axis, bend), turn);
                report.measure(Check::OffHinge, astray.to_degrees(), agent.name(), joint.name());
            }
        }
    }

    fn check_feet(&mut self, agent: &Agent, report: &mut Report) {
        let mut lowest = f32::MAX;
        for (side, foot) in Side::BOTH.into_iter().zip(&mut self.feet) {
            let [.., ankle, toes] = Joint::leg(side);
            let mut measure = |check, measured| report.measure(check, measured, agent.name(), ankle.name());
            let sole = |joint: Joint| {
                let place = self.joints[joint as usize];
                BALLS[joint as usize]
                    .iter()
                    .map(|ball| place.point(ball.centre).y - ball.radius)
                    .fold(f32::MAX, f32::min)
            };
            let height = sole(ankle).min(sole(toes));
            lowest = lowest.min(height);
            measure(Check::FloorPenetration, -height);
            let points = [self.joints[ankle as usize].point(HEEL), self.joints[toes as usize].point(BALL)];
            for (point, contact) in points.into_iter().zip(&mut foot.contacts) {
                let at = flat(point);
                *contact = (point.y <= ON_FLOOR).then(|| {
                    let (first, last) = contact.unwrap_or((at, at));
                    measure(Check::SlideInFrame, at.distance(last));
                    measure(Check::SlideInStance, at.distance(first));
                    (first, at)
                });
            }
            if height > ON_FLOOR {
                foot.flight.push(height);
            } else if !foot.flight.is_empty() {
                measure(Check::SwingClearance, foot.flight[foot.flight.len() / 2]);
                foot.flight.clear();
            }
        }
        report.measure(Check::FootDown, lowest, agent.name(), "both feet");
    }

    fn check_furniture(&self, world: &World, agent: &Agent, report: &mut Report) {
        let hulls =
            Joint::ALL.map(|joint| Vec3A::from(self.joints[joint as usize].point(HULLS[joint as usize].centre)));
        for obstacle in world.room.obstacles_near(flat(self.pose.hips)) {
            let is_near =
                |&joint: &Joint| obstacle.may_touch(hulls[joint as usize], Vec3A::splat(HULLS[joint as usize].radius));
            for joint in Joint::ALL.into_iter().filter(is_near) {
                let place = self.joints[joint as usize];
                let depths =
                    BALLS[joint as usize].iter().map(|ball| ball.radius - obstacle.distance(place.point(ball.centre)));
                let depth = depths.fold(0.0, f32::max);
                if depth > 0.0 {
                    let part = format!("{} in {}", joint.name(), world.room.pieces[obstacle.piece.0 as usize].name());
                    report.measure(Check::Furniture, depth, agent.name(), &part);
                }
            }
        }
    }

    fn check_aims(&mut self, world: &World, agent: &Agent, report: &mut Report) {
        let (head, chest) = (self.joints[Joint::Head as usize], self.joints[Joint::UpperChest as usize]);
        for &(end, effect) in &self.aims {
            match effect {
                Effect::Touch(side, point) if end == world.frame => {
                    report.measure(
                        Check::Grip,
                        grip(agent.hand(side), side).distance(point),
                        agent.name(),
                        side.arm().name(),
                    );
                }
                Effect::Gaze(point) if end == world.frame => {
                    let sight = point - head.point(EYES);
                    let from_chest = chest.rotation.conjugate() * (point - head.point(EYES.with_z(0.0)));
                    let turn = Vec2::new(heading(flat(from_chest)), from_chest.y.atan2(flat(from_chest).length()));
                    if turn.abs().cmple(HEAD_RANGE).all() && sight.length() >= NEAREST_SIGHT {
                        report.measure(
                            Check::Gaze,
                            sight.angle_between(head.rotation * Vec3::Z).to_degrees(),
                            agent.name(),
                            "head",
                        );
                    }
                }
                Effect::Sip(side) => {
                    let nearest = &mut self.rims[side as usize];
                    if let Some(glass) = agent.holding(side).and_then(|id| world.prop(id).ok()) {
                        let mouth = glass.transform.local(head.point(MOUTH));
                        let distance = (flat(mouth).length() - GLASS_RADIUS).hypot(mouth.y - GLASS_HEIGHT);
                        *nearest = Some(nearest.map_or(distance, |nearest| nearest.min(distance)));
                    }
                    if let Some(nearest) = nearest.take_if(|_| end == world.frame) {
                        report.measure(Check::RimToMouth, nearest, agent.name(), side.arm().name());
                    }
                }
                _ => {}
            }
        }
    }
}
