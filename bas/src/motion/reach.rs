//! Hands and props: reaching, picking up and putting down.

use glam::{Vec2, Vec3, vec2};

use super::score::Move;
use super::step::Effect;
use super::{Planned, Planner};
use crate::body::arm::{ArmGoal, ArmPose, ArmSpace, SPAN, grip};
use crate::body::posture::{MAX_LEAN, MAX_TWIST, Posture};
use crate::math::{DEGREE, flat};
use crate::scene::prop::GLASS_GRIP;
use crate::{AgentId, Limb, Limbs, Place, Prop, PropId, Refusal, Sent, Side, World};

/// How near counts as touching.
const CONTACT: f32 = 0.005;
/// An arm at full stretch looks strained, so the torso leans until the wrist is this near to the shoulder.
const EASY_SPAN: f32 = 0.53;

/// For reaching over an edge that a hanging elbow would hit.
const RAISED_ELBOW: f32 = 75.0 * DEGREE;

fn gripping(posture: &Posture, side: Side, point: Vec3) -> Option<ArmPose> {
    let local = ArmSpace::new(&posture.trunk(), side).local(point);
    let arm = ArmPose::gripping(local);
    let is_in_front = local.z > 0.1 || (local.x > 0.2 && local.z > -0.1);
    (is_in_front && (*SPAN.start()..=EASY_SPAN).contains(&arm.wrist.length())).then_some(arm)
}

/// Ways to hold the torso that bring a point within reach: as it is, then ever more bent.
fn bends(posture: &Posture, side: Side, point: Vec3) -> impl Iterator<Item = (Vec2, ArmPose)> {
    let bearing = posture.legs.centre.bearing(point) * DEGREE;
    let is_near = posture.legs.centre.at.distance(flat(point)) < 1.1;
    let bent = (0..=if is_near { 14_u8 } else { 0 }).map(move |notch| {
        let share = f32::from(notch) / 14.0;
        // Turning a little past the point brings the reaching shoulder forward.
        let twist = (bearing - side.sign() * 15.0 * DEGREE) * (share * 4.0).min(1.0);
        vec2(twist.clamp(-MAX_TWIST, MAX_TWIST), MAX_LEAN * share)
    });
    let torsos = std::iter::once(posture.torso).chain(bent);
    torsos.filter_map(move |torso| Some((torso, gripping(&Posture { torso, ..*posture }, side, point)?)))
}

pub(crate) fn bend_to_reach(posture: &Posture, side: Side, point: Vec3) -> Option<Vec2> {
    bends(posture, side, point).next().map(|(torso, _)| torso)
}

impl Planner<'_> {
    pub(super) fn held(&self, side: Side) -> Result<&Prop, Refusal> {
        self.world.prop(self.agent.holding(side).ok_or(Refusal::HandEmpty(side))?)
    }

    fn takeable(&self, side: Side, prop: PropId) -> Result<Vec3, Refusal> {
        let prop = self.world.prop(prop)?;
        if self.has_glass(side) {
            return Err(Refusal::HandFull(side));
        }
        if prop.holder.is_some() || prop.is_wanted { Err(Refusal::Taken) } else { Ok(prop.grip()) }
    }

    pub(super) fn reach(&self, side: Side, point: Vec3, effect: Effect) -> Planned {
        if self.agent.stride.is_some() {
            return Err(Refusal::Walking);
        }
        let pins = Limbs::LEGS | Limb::Torso;
        let posture = self.score(side.arm(), pins).posture;
        let mut planned = Err(Refusal::OutOfReach);
        let elbows = |(torso, arm): (Vec2, ArmPose)| [(torso, arm), (torso, ArmPose { elbow: RAISED_ELBOW, ..arm })];
        for (torso, arm) in bends(&posture, side, point).take(3).flat_map(elbows) {
            let leans = torso != posture.torso;
            if leans && !self.may_use(Limb::Torso) {
                return if planned == Err(Refusal::OutOfReach) { Err(Refusal::NeedsLean) } else { planned };
            }
            let limbs = if leans { side.arm() | Limb::Torso } else { side.arm().into() };
            let to = Move { torso: Some(torso), frames: 12, lift: 0.03, ..Move::arm(side, ArmGoal::Fixed(arm)) };
            planned = self.score(limbs, pins).then(to).and_then(|score| score.finish(effect));
            if planned.is_ok() {
                break;
            }
        }
        planned
    }

    pub(super) fn lean_to(&self, side: Side, point: Vec3) -> Planned {
        let torso = bend_to_reach(&self.agent.posture_at(u64::MAX), side, point).ok_or(Refusal::OutOfReach)?;
        self.score(Limb::Torso, Limbs::NONE).then(Move { torso: Some(torso), ..Move::default() })?.finish(Effect::None)
    }

    pub(super) fn pick_up(&self, side: Side, prop: PropId) -> Planned {
        self.reach(side, self.takeable(side, prop)?, Effect::Attach(side, prop))
    }

    pub(super) fn put(&self, side: Side, place: Place) -> Planned {
        self.held(side)?;
        let posture = self.agent.posture_at(u64::MAX);
        let mut planned = Err(Refusal::NoRoom);
        for berth in self.world.berths_for(&posture, side, place, self.agent.holding(side))?.take(4) {
            planned = self.reach(side, berth + Vec3::Y * GLASS_GRIP, Effect::Detach(side, flat(berth)));
            if planned.is_ok() {
                break;
            }
        }
        planned
    }
}

impl World {
    pub(super) fn attach_now(&mut self, id: AgentId, side: Side, prop: PropId) -> Result<Sent, Refusal> {
        let agent = self.agent(id)?;
        let target = Planner { world: self, agent, owned: Limbs::NONE, not_before: 0 }.takeable(side, prop)?;
        let is_gripping = matches!(agent.posture.arms[side as usize].to, ArmGoal::Fixed(arm) if arm.steady == 1.0);
        if !is_gripping || grip(agent.hand(side), side).distance(target) > CONTACT {
            return Err(Refusal::OutOfReach);
        }
        self.attach(id, side, prop);
        Ok(Sent::Done)
    }

    pub(super) fn detach_now(&mut self, id: AgentId, side: Side) -> Result<Sent, Refusal> {
        let prop = self.agent(id)?.holding(side).ok_or(Refusal::HandEmpty(side))?;
        let base = self.prop(prop)?.transform.position;
        if self.berth_under(base, Some(prop))?.distance(base) > CONTACT {
            return Err(Refusal::NoSurface);
        }
        self.set_berth(prop, Some(flat(base)));
        self.detach(id, side);
        Ok(Sent::Done)
    }
}
