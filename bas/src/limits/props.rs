//! The limits on props.

use std::collections::BTreeMap;

use glam::Vec3;

use super::body::Body;
use super::{Check, Report};
use crate::body::arm::grip;
use crate::motion::step::Effect;
use crate::scene::prop::GLASS_HEIGHT;
use crate::{AgentId, Joint, Prop, Side, Transform, World};

/// A prop as it was last seen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sighting {
    transform: Transform,
    holder: Option<(AgentId, Side)>,
    pub is_new: bool,
}

/// The furthest that the base or the rim of a glass is moved.
fn gap(a: Transform, b: Transform) -> f32 {
    let rim = Vec3::Y * GLASS_HEIGHT;
    a.position.distance(b.position).max(a.point(rim).distance(b.point(rim)))
}

impl Sighting {
    pub fn check(
        world: &World,
        prop: &Prop,
        last: Option<&Self>,
        bodies: &BTreeMap<AgentId, Body>,
        report: &mut Report,
    ) -> Self {
        let now = prop.transform;
        let holder = prop.holder.and_then(|(id, side)| Some((world.agent(id).ok()?, side)));
        if let Some((agent, side)) = holder {
            report.measure(Check::Grip, grip(agent.hand(side), side).distance(prop.grip()), prop.name(), agent.name());
            if !agent.steps.iter().any(|step| step.effect == Effect::Sip(side)) {
                let tilt = (now.rotation * Vec3::Y).angle_between(Vec3::Y);
                report.measure(Check::GlassTilt, tilt.to_degrees(), prop.name(), agent.name());
            }
        } else {
            let height = world.room.surface_under(now.position).map_or(0.0, |(_, height)| height);
            report.measure(Check::Grip, (now.position.y - height).abs(), prop.name(), "its surface");
        }
        if let Some(last) = last {
            // A prop either stays where it was or moves with a hand. As it changes hands, it may do either.
            let carried = [last.holder, prop.holder].into_iter().flatten().filter_map(|(id, side)| {
                let hand_before = bodies.get(&id)?.joints[Joint::arm(side)[3] as usize];
                Some(world.agent(id).ok()?.hand(side) * (hand_before.inverse() * last.transform))
            });
            let stayed = (last.holder.is_none() || prop.holder.is_none()).then_some(last.transform);
            if let Some(jump) = carried.chain(stayed).map(|expected| gap(expected, now)).reduce(f32::min) {
                report.measure(Check::PropJump, jump, prop.name(), "since the last frame");
            }
        }
        Self { transform: now, holder: prop.holder, is_new: last.is_none() }
    }
}
