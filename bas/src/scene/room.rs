//! All the furniture, indexed by place.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::footprint::Footprint;
use super::grid::Grid;
use super::obstacle::Obstacle;
use crate::math::flat;
use crate::{Furniture, FurnitureId, Refusal};

/// Each cell lists the furniture within this distance of it: as far as a leaning agent reaches.
const HORIZON: f32 = 1.1;
/// [`Room::slack`] tells no more than this.
const AMPLE: f32 = 0.6;

/// Only the pieces are saved; the rest is worked out again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Furniture>", into = "Vec<Furniture>")]
pub(crate) struct Room {
    pub pieces: Vec<Furniture>,
    obstacles: Vec<Vec<Obstacle>>,
    grid: Grid<(FurnitureId, Footprint), 1>,
}

impl TryFrom<Vec<Furniture>> for Room {
    type Error = Refusal;

    fn try_from(pieces: Vec<Furniture>) -> Result<Self, Refusal> {
        let mut room = Self::default();
        for piece in pieces {
            room.add(Furniture::new(&piece.name, piece.kind, piece.spot)?);
        }
        Ok(room)
    }
}

impl From<Room> for Vec<Furniture> {
    fn from(room: Room) -> Self {
        room.pieces
    }
}

impl Room {
    pub fn add(&mut self, piece: Furniture) -> FurnitureId {
        let id = FurnitureId(self.pieces.len() as u32);
        for print in piece.footprints() {
            self.grid.cover((id, print), print.centre, print.extent(), HORIZON, |point| print.distance(point));
        }
        self.obstacles.push(piece.solids().iter().map(|solid| Obstacle::new(id, solid)).collect());
        self.pieces.push(piece);
        id
    }

    pub fn near(&self, point: Vec2) -> &[(FurnitureId, Footprint)] {
        self.grid.at(point)
    }

    /// The pieces within about `reach` of a point, some of them more than once.
    pub fn pieces_near(&self, point: Vec2, reach: f32) -> impl Iterator<Item = FurnitureId> {
        self.grid.near(point, reach - HORIZON).map(|(id, _)| id)
    }

    /// The solids that a body standing at a point could touch.
    pub fn obstacles_near(&self, point: Vec2) -> impl Iterator<Item = &Obstacle> {
        let near = self.near(point).iter().filter(move |(_, print)| print.distance(point) < HORIZON);
        near.flat_map(|&(id, _)| &self.obstacles[id.0 as usize])
    }

    /// How much further than need be a walker here is from the furniture; negative if too near.
    pub fn slack(&self, point: Vec2) -> f32 {
        self.near(point).iter().fold(AMPLE, |least, (_, print)| least.min(print.distance(point) - print.clearance))
    }

    /// The point beside this one that is halfway between two pieces, if they leave a walker less than `width` of play.
    pub fn middle_of_gap(&self, point: Vec2, width: f32) -> Option<Vec2> {
        let slacks = || self.near(point).iter().map(|(_, print)| (print.distance(point) - print.clearance, print));
        let (least, nearest) = slacks().min_by(|a, b| a.0.total_cmp(&b.0))?;
        let play = least + slacks().filter(|(_, print)| *print != nearest).map(|(slack, _)| slack).reduce(f32::min)?;
        (play < width && play > -width / 2.0).then(|| point + nearest.outwards(point) * (play / 2.0 - least))
    }

    /// Whether a straight walk keeps at least `slack` all the way.
    pub fn is_clear(&self, from: Vec2, to: Vec2, slack: f32) -> bool {
        let length = from.distance(to);
        let mut gone = 0.0_f32;
        loop {
            let spare = self.slack(from.move_towards(to, gone)) - slack;
            if spare < 0.0 || gone >= length {
                return spare >= 0.0;
            }
            gone += spare.max(0.08);
        }
    }

    /// Whether something at head height stands between two points that are a few steps apart.
    pub fn is_walled_off(&self, from: Vec2, to: Vec2) -> bool {
        let mut points = (1..20_u8).map(|index| from.lerp(to, f32::from(index) / 20.0));
        points.any(|point| self.near(point).iter().any(|(_, print)| print.is_tall() && print.distance(point) < 0.0))
    }

    /// The surface under a point, and its height.
    pub fn surface_under(&self, point: Vec3) -> Option<(FurnitureId, f32)> {
        let under = self.near(flat(point)).iter().filter(|(_, print)| print.distance(flat(point)) <= 0.0);
        under.filter_map(|&(id, _)| Some((id, self.pieces[id.0 as usize].surface_height()?))).next()
    }
}
