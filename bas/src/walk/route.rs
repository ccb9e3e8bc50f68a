//! Finds a way across the floor: A* on a grid that exists only where it is searched, then pulled straight.

use glam::{IVec2, Vec2};
use pathfinding::prelude::{astar, dijkstra};

use super::crowd::SEPARATION;
use crate::math::distance_to_segment;
use crate::scene::room::Room;

const CELL: f32 = 0.2;
/// A route keeps this much more than a walker must from the furniture, so that its footsteps need not follow it exactly.
const SLACK: f32 = 0.02;
/// How far a footstep may cut into the clearance.
pub(super) const TOLERANCE: f32 = -0.02;
/// Overestimating what is left makes the search head for the goal, at the price of a slightly longer route.
const GREED: f32 = 1.4;
/// The cells searched before giving up: those of a 35 m square, and more for a long way.
const PATIENCE: f32 = 30_000.0;
const PATIENCE_AMONG_PEOPLE: f32 = 2_500.0;
const PATIENCE_PER_METRE: f32 = 100.0;

/// The furniture, and any people to go round.
pub(super) struct Floor<'a> {
    pub room: &'a Room,
    pub people: &'a [Vec2],
}

fn centre(cell: IVec2) -> Vec2 {
    cell.as_vec2() * CELL
}

fn cost(metres: f32) -> u32 {
    (metres * 100.0) as u32
}

impl Floor<'_> {
    pub fn is_clear(&self, from: Vec2, to: Vec2, slack: f32) -> bool {
        self.people.iter().all(|&person| distance_to_segment(person, from, to) >= SEPARATION + slack)
            && self.room.is_clear(from, to, slack)
    }

    /// The cells that can be walked to from a cell, or from `start` if it is `None`, with their costs.
    fn exits(&self, cell: Option<IVec2>, start: Vec2) -> impl Iterator<Item = (Option<IVec2>, u32)> + use<'_> {
        let (from, reach) = cell.map_or((start, 2), |cell| (centre(cell), 1));
        let middle = (from / CELL).round().as_ivec2();
        let around = (-reach..=reach).flat_map(move |x| (-reach..=reach).map(move |z| middle + IVec2::new(x, z)));
        around.filter(move |&next| Some(next) != cell).filter_map(move |next| {
            let to = centre(next);
            let people = self.people.iter().map(|person| person.distance(to) - SEPARATION);
            let slack = people.fold(self.room.slack(to), f32::min);
            let is_open = slack >= SLACK && (cell.is_some() || self.is_clear(from, to, TOLERANCE));
            is_open.then(|| (Some(next), cost(from.distance(to) * if slack < 0.15 { 1.3 } else { 1.0 })))
        })
    }

    /// The corners of a way, last first, starting with `to` and leaving out `from`.
    pub fn route(&self, from: Vec2, to: Vec2) -> Option<Vec<Vec2>> {
        if self.is_clear(from, to, -0.005) {
            return Some(vec![to]);
        }
        let patience = if self.people.is_empty() { PATIENCE } else { PATIENCE_AMONG_PEOPLE };
        let mut budget = (patience + PATIENCE_PER_METRE * from.distance(to)) as u32;
        let exits = |&cell: &Option<IVec2>| {
            budget = budget.saturating_sub(1);
            self.exits(cell, from).take(if budget > 0 { usize::MAX } else { 0 })
        };
        let left = |cell: &Option<IVec2>| cell.map_or(from, centre).distance(to);
        let arrives =
            |cell: &Option<IVec2>| left(cell) < 0.45 && self.is_clear(cell.map_or(from, centre), to, TOLERANCE);
        let (cells, _) = astar(&None, exits, |cell| cost(left(cell) * GREED), arrives)?;
        Some(self.straighten(cells.into_iter().map(|cell| cell.map_or(from, centre)).chain([to]).collect()))
    }

    /// A way, as from [`route`](Self::route), to the nearest point within a few metres that is `wanted`.
    pub fn refuge(&self, from: Vec2, wanted: impl Fn(Vec2) -> bool) -> Option<Vec<Vec2>> {
        let is_near = |(cell, _): &(Option<IVec2>, u32)| cell.is_some_and(|cell| centre(cell).distance(from) < 5.0);
        let exits = |&cell: &Option<IVec2>| self.exits(cell, from).filter(is_near);
        let (cells, _) = dijkstra(&None, exits, |cell| cell.is_some_and(|cell| wanted(centre(cell))))?;
        Some(self.straighten(cells.into_iter().map(|cell| cell.map_or(from, centre)).collect()))
    }

    fn straighten(&self, mut points: Vec<Vec2>) -> Vec<Vec2> {
        /// Looking no further ahead keeps the cost of a long route linear.
        const SIGHT: usize = 40;
        let mut corners = Vec::new();
        while points.len() > 1 {
            let (last, corner) = (points.len() - 1, points[points.len() - 1]);
            corners.push(corner);
            let slack = |point: Vec2| (self.room.slack(point).min(self.room.slack(corner)) - 0.01).clamp(0.0, 0.08);
            let in_sight = |&index: &usize| self.is_clear(points[index], corner, slack(points[index]));
            let furthest = (last.saturating_sub(SIGHT)..last - 1).rev().take_while(in_sight).last();
            points.truncate(furthest.unwrap_or(last - 1) + 1);
        }
        corners
    }
}
