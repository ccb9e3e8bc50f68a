//! Questions about a world, which plans are chosen by. Each looks only at what is nearby.

use glam::{Vec2, Vec3};

use crate::body::posture::{HEAD_RANGE, Posture};
use crate::math::{OUT_OF_BOUNDS, flat, is_in_bounds, raise};
use crate::motion::reach::bend_to_reach;
use crate::scene::prop::{GLASS_GRIP, GLASS_RADIUS};
use crate::walk::crowd::Claim;
use crate::{AgentId, FurnitureId, Kind, Place, PropId, Refusal, Side, Spot, Target, World};

/// Glasses are put this far apart, so that a hand fits between them, and this far in from an edge.
const GLASS_SPACING: f32 = 0.15;
const GLASS_INSET: f32 = 0.075;
/// Places at a counter or table are this far apart.
const PLACE_SPACING: f32 = 0.75;

/// Whether a hand can get to something from where its agent is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// With the arm alone.
    Upright,
    /// If the task owns the torso too.
    Leaning,
    /// Not from here.
    Out,
}

impl World {
    /// The point that a target stands for.
    pub fn locate(&self, target: Target) -> Result<Vec3, Refusal> {
        match target {
            Target::Point(point) => is_in_bounds(point).then_some(point).ok_or(OUT_OF_BOUNDS),
            Target::Agent(id) => Ok(self.agent(id)?.eyes()),
            Target::Prop(id) => Ok(self.prop(id)?.grip()),
            Target::Furniture(id) => {
                self.piece(id).map(|piece| raise(piece.spot.at, piece.surface_height().unwrap_or(1.5)))
            }
        }
    }

    /// Degrees that an agent must turn to face a target, from -180 to 180; positive is to its left.
    pub fn bearing(&self, agent: AgentId, target: Target) -> Result<f32, Refusal> {
        Ok(self.agent(agent)?.spot().bearing(self.locate(target)?))
    }

    /// Metres along the floor from an agent to a target.
    pub fn distance(&self, agent: AgentId, target: Target) -> Result<f32, Refusal> {
        Ok(self.agent(agent)?.spot().at.distance(flat(self.locate(target)?)))
    }

    /// Whether the head alone can look at a target.
    pub fn is_in_view(&self, agent: AgentId, target: Target) -> Result<bool, Refusal> {
        Ok(self.agent(agent)?.posture_at(u64::MAX).aim(self.locate(target)?).abs().cmple(HEAD_RANGE).all())
    }

    /// Whether a hand can reach a target, once the steps in flight have ended.
    pub fn reach(&self, agent: AgentId, side: Side, target: Target) -> Result<Reach, Refusal> {
        let posture = self.agent(agent)?.posture_at(u64::MAX);
        Ok(match bend_to_reach(&posture, side, self.locate(target)?) {
            Some(torso) if torso == posture.torso => Reach::Upright,
            Some(_) => Reach::Leaning,
            None => Reach::Out,
        })
    }

    /// The other agents within `radius` metres (at most 50), nearest first.
    pub fn agents_near(&self, agent: AgentId, radius: f32) -> Result<Vec<AgentId>, Refusal> {
        let (here, radius) = (self.agent(agent)?.spot().at, radius.min(50.0));
        let distances = self.neighbours(here, radius).map(|(id, other)| (other.spot().at.distance(here), id));
        let mut near: Vec<_> = distances.filter(|&(distance, id)| distance <= radius && id != agent).collect();
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(near.into_iter().map(|(_, id)| id).collect())
    }

    /// Whether an agent could stand at a point on the floor now, clear of furniture and of people and their next steps.
    pub fn is_free(&self, point: Vec3) -> bool {
        let at = flat(point);
        is_in_bounds(point) && self.room.slack(at) >= 0.0 && self.claimant(&Claim::line(at, at), None).is_none()
    }

    /// Where agents can stand to use a piece, facing it, whether or not anyone is there. A counter's are along its
    /// front, then its back, then at its ends; a chair's are beside it; a door's is its doorway.
    pub fn places(&self, id: FurnitureId) -> Result<Vec<Spot>, Refusal> {
        let mut spots = self.spots_at(id, PLACE_SPACING)?;
        spots.retain(|spot| self.room.slack(spot.at) >= 0.0);
        Ok(spots)
    }

    pub(crate) fn spots_at(&self, id: FurnitureId, spacing: f32) -> Result<Vec<Spot>, Refusal> {
        let piece = self.piece(id)?;
        Ok(match piece.kind {
            Kind::Door => vec![piece.spot],
            Kind::Chair => self.chair_entries(id)?,
            _ => piece.spots_around(piece.outline().clearance + 0.04, spacing),
        })
    }

    /// The agent on a chair, or between it and its table.
    pub fn occupant(&self, chair: FurnitureId) -> Result<Option<AgentId>, Refusal> {
        let mut near = self.neighbours(self.chair(chair)?.at, 0.0);
        Ok(near.find(|(_, agent)| agent.chair == Some(chair)).map(|(id, _)| id))
    }

    /// The surface that a prop stands on; `None` while it is held.
    pub fn surface_of(&self, prop: PropId) -> Result<Option<FurnitureId>, Refusal> {
        let prop = self.prop(prop)?;
        Ok(self.room.surface_under(prop.transform.position).filter(|_| prop.holder.is_none()).map(|(id, _)| id))
    }

    /// The free spot for a glass on a surface that is nearest to a point, for stocking it.
    pub fn free_spot(&self, surface: FurnitureId, near: Vec3) -> Result<Vec3, Refusal> {
        let piece = self.piece(surface)?;
        let height = piece.surface_height().ok_or(Refusal::NoSurface)?;
        let rows = [GLASS_INSET, GLASS_INSET + GLASS_SPACING + 0.01].map(|inset| piece.spots_around(-inset, 0.16));
        let mut spots: Vec<Vec2> = rows.iter().flatten().map(|spot| spot.at).collect();
        spots.sort_by(|a, b| a.distance_squared(flat(near)).total_cmp(&b.distance_squared(flat(near))));
        let is_free =
            |at: &Vec2| piece.outline().distance(*at) < -GLASS_RADIUS && self.is_vacant(*at, GLASS_SPACING, None);
        spots.into_iter().find(is_free).map(|at| raise(at, height)).ok_or(Refusal::NoRoom)
    }

    /// Where [`Command::Put`](crate::Command::Put) would stand a glass from this hand, leaning if need be.
    pub fn put_spot(&self, agent: AgentId, side: Side, place: Place) -> Result<Vec3, Refusal> {
        let agent = self.agent(agent)?;
        self.berths_for(&agent.posture_at(u64::MAX), side, place, agent.holding(side))?.next().ok_or(Refusal::NoRoom)
    }

    /// Whether a hand can set a glass down at its [`put_spot`](Self::put_spot).
    pub fn reach_to_put(&self, agent: AgentId, side: Side, place: Place) -> Result<Reach, Refusal> {
        self.reach(agent, side, Target::Point(self.put_spot(agent, side, place)? + Vec3::Y * GLASS_GRIP))
    }

    /// Free spots within reach, the handiest first.
    pub(crate) fn berths_for(
        &self,
        posture: &Posture,
        side: Side,
        place: Place,
        prop: Option<PropId>,
    ) -> Result<impl Iterator<Item = Vec3>, Refusal> {
        let body = posture.legs.centre;
        let mut spots = Vec::new();
        if let Place::At(point) = place {
            spots.push(self.berth_under(self.locate(Target::Point(point))?, prop)?);
        }
        let wanted = |id: FurnitureId| place == Place::Anywhere || place == Place::On(id);
        for (id, print) in self.room.near(body.at).iter().filter(|(id, _)| wanted(*id)) {
            let Some(height) = self.piece(*id)?.surface_height() else { continue };
            let lattice =
                (-6..=6).flat_map(|x| (0..12).map(move |z| Vec2::new(x as f32 * 0.08, 0.31 + z as f32 * 0.04)));
            let frame = body.transform();
            let points = lattice.map(|point| frame.point(raise(point, height)));
            spots.extend(points.filter(|point| print.distance(flat(*point)) <= -GLASS_INSET));
        }
        if spots.is_empty() {
            return Err(if place == Place::Anywhere { Refusal::NoSurface } else { Refusal::OutOfReach });
        }
        let handiest = body.offset(side.sign() * 0.15, 0.25);
        spots.sort_by(|a, b| flat(*a).distance_squared(handiest).total_cmp(&flat(*b).distance_squared(handiest)));
        let is_given = matches!(place, Place::At(_));
        Ok(spots.into_iter().filter(move |&spot| {
            is_given
                || self.is_vacant(flat(spot), GLASS_SPACING, prop)
                    && bend_to_reach(posture, side, spot + Vec3::Y * GLASS_GRIP).is_some()
        }))
    }

    /// The point on the surface under `point`, if a glass fits there.
    pub(crate) fn berth_under(&self, point: Vec3, prop: Option<PropId>) -> Result<Vec3, Refusal> {
        let (_, height) = self.room.surface_under(point).ok_or(Refusal::NoSurface)?;
        self.is_vacant(flat(point), 2.0 * GLASS_RADIUS, prop).then_some(point.with_y(height)).ok_or(Refusal::NoRoom)
    }

    fn is_vacant(&self, at: Vec2, spacing: f32, except: Option<PropId>) -> bool {
        let others = self.berths.near(at, spacing).filter(|&id| Some(id) != except);
        others.filter_map(|id| self.props.get(id.0)?.berth).all(|berth| berth.distance(at) >= spacing)
    }
}
