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
const PERSON_RADIUS: f32 = SEPARATION + 0.03;
/// Overestimating what is left makes the search head for the goal, at the price of a slightly longer route.
const GREED: f32 = 1.8;
/// The cells that a first search may visit, and then a second one: those of a 35 m square. A long way gets more.
const PATIENCE: [f32; 2] = [1_000.0, 30_000.0];
const PATIENCE_PER_METRE: f32 = 100.0;

/// A point of the search, in millimetres. `None` is where it starts, which is off the grid.
type Node = Option<IVec2>;

/// The furniture, and any people to go round.
pub(super) struct Floor<'a> {
    pub room: &'a Room,
    pub people: &'a [Vec2],
}

fn place(node: Node, start: Vec2) -> Vec2 {
    node.map_or(start, |node| node.as_vec2() / 1000.0)
}

fn cost(metres: f32) -> u32 {
    (metres * 100.0) as u32
}

impl Floor<'_> {
    pub fn is_clear(&self, from: Vec2, to: Vec2, slack: f32) -> bool {
        // A line may start or end beside somebody, so long as it comes no nearer in between.
        let passes = |&person: &Vec2| {
            distance_to_segment(person, from, to)
                >= PERSON_RADIUS.min(person.distance(from).min(person.distance(to)) - 1e-4)
        };
        self.people.iter().all(passes) && self.room.is_clear(from, to, slack)
    }

    /// Where a walker can stand for a cell, and its slack. In a gap too narrow for the grid, that is on the gap's midline.
    fn foothold(&self, cell: Vec2) -> Option<(Vec2, f32)> {
        let mut at = cell * CELL;
        let mut slack = self.room.slack(at);
        if slack < SLACK {
            at = (slack > -0.75 * CELL).then(|| self.room.middle_of_gap(at, 1.5 * CELL))??;
            slack = Some(self.room.slack(at)).filter(|&slack| slack >= TOLERANCE / 2.0)?.min(0.0);
        }
        let slack = self.people.iter().try_fold(slack, |slack, person| {
            Some(person.distance(at) - PERSON_RADIUS).filter(|&spare| spare >= SLACK).map(|spare| slack.min(spare))
        });
        Some((at, slack?))
    }

    /// The nodes that can be walked to from one, with their costs.
    fn exits(&self, node: Node, start: Vec2) -> impl Iterator<Item = (Node, u32)> + use<'_> {
        let from = place(node, start);
        let (middle, reach) = ((from / CELL).round(), if node.is_some() { 1_i8 } else { 2 });
        let is_on_grid = node.is_some() && from.distance(middle * CELL) < 0.001;
        let around = (-reach..=reach).flat_map(move |x| (-reach..=reach).map(move |z| Vec2::new(x.into(), z.into())));
        around.filter(move |&offset| offset != Vec2::ZERO || !is_on_grid).filter_map(move |offset| {
            let (to, slack) = self.foothold(middle + offset)?;
            let toll = if slack <= 0.0 {
                3.0
            } else if slack < 0.15 {
                1.3
            } else {
                1.0
            };
            let is_open =
                (is_on_grid && slack > 0.0) || self.is_clear(from, to, TOLERANCE.min(self.room.slack(from) - 0.001));
            is_open.then(|| (Some((to * 1000.0).round().as_ivec2()), cost(from.distance(to) * toll)))
        })
    }

    /// The corners of a way, last first, starting with `to` and leaving out `from`.
    pub fn route(&self, from: Vec2, to: Vec2) -> Option<Vec<Vec2>> {
        if self.is_clear(from, to, -0.001) {
            return Some(vec![to]);
        }
        let [mut first, mut second] = PATIENCE.map(|cells| (cells + PATIENCE_PER_METRE * from.distance(to)) as u32);
        let points = self.search(from, to, &mut first).or_else(|| {
            // Searching back from the goal soon ends if the goal is shut in. People are not worth a long way round.
            let mut points = (first == 0 && self.people.is_empty()).then(|| self.search(to, from, &mut second))??;
            points.reverse();
            Some(points)
        });
        Some(self.straighten(points?))
    }

    fn search(&self, from: Vec2, to: Vec2, budget: &mut u32) -> Option<Vec<Vec2>> {
        let exits = |&node: &Node| {
            *budget = budget.saturating_sub(1);
            self.exits(node, from).take(if *budget > 0 { usize::MAX } else { 0 })
        };
        let left = |&node: &Node| place(node, from).distance(to);
        let slack = TOLERANCE.min(self.room.slack(to) - 0.001);
        let arrives = |node: &Node| left(node) < 0.45 && self.is_clear(place(*node, from), to, slack);
        let (nodes, _) = astar(&None, exits, |node| cost(left(node) * GREED), arrives)?;
        Some(nodes.into_iter().map(|node| place(node, from)).chain([to]).collect())
    }

    /// A way, as from [`route`](Self::route), to the nearest point within a few metres that is `wanted`.
    pub fn refuge(&self, from: Vec2, wanted: impl Fn(Vec2) -> bool) -> Option<Vec<Vec2>> {
        let exits = |&node: &Node| self.exits(node, from).filter(|(next, _)| place(*next, from).distance(from) < 5.0);
        let (nodes, _) = dijkstra(&None, exits, |&node| node.is_some() && wanted(place(node, from)))?;
        Some(self.straighten(nodes.into_iter().map(|node| place(node, from)).collect()))
    }

    fn straighten(&self, mut points: Vec<Vec2>) -> Vec<Vec2> {
        /// Looking no further ahead keeps the cost of a long route linear.
        const SIGHT: usize = 40;
        let mut corners = Vec::new();
        while let [_, .., corner] = points[..] {
            let (last, room_at_corner) = (points.len() - 1, self.room.slack(corner));
            corners.push(corner);
            let slack = |point: Vec2| (self.room.slack(point).min(room_at_corner) - 0.01).clamp(0.0, 0.08);
            let in_sight = |&index: &usize| self.is_clear(points[index], corner, slack(points[index]));
            let candidates =
                (last.saturating_sub(SIGHT)..last - 1).rev().filter(|index| index % 3 == 0 || last - index < 5);
            points.truncate(candidates.take_while(in_sight).last().unwrap_or(last - 1) + 1);
        }
        corners
    }
}
