//! Measures motion against the limits that make it sound. It judges from the joints, not from how they were planned.

mod body;
mod props;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt;

use glam::Vec3;

use self::body::Body;
use self::props::Sighting;
use crate::math::flat;
use crate::scene::grid::Grid;
use crate::{AgentId, Joint, Pose, PropId, World};

/// One limit on motion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Check {
    SlideInFrame,
    SlideInStance,
    FloorPenetration,
    FootDown,
    SwingClearance,
    Grip,
    PropJump,
    GlassTilt,
    RimToMouth,
    Gaze,
    ElbowBend,
    KneeBend,
    /// An elbow or a knee bent sideways or backwards.
    OffHinge,
    LimbSpeed,
    HeadSpeed,
    TorsoSpeed,
    HipSpeed,
    JointTravel,
    Separation,
    Furniture,
    Export,
}

impl Check {
    /// The limit, and its unit.
    pub fn limit(self) -> (f32, &'static str) {
        match self {
            Self::SlideInFrame | Self::PropJump | Self::Export => (0.001, "m"),
            Self::SlideInStance | Self::Grip => (0.005, "m"),
            Self::FloorPenetration | Self::FootDown => (0.002, "m"),
            Self::SwingClearance | Self::RimToMouth => (0.02, "m"),
            Self::GlassTilt => (10.0, "°"),
            Self::Gaze => (3.0, "°"),
            Self::ElbowBend => (150.0, "°"),
            Self::KneeBend => (140.0, "°"),
            Self::OffHinge => (0.1, "°"),
            Self::LimbSpeed => (20.0, "° a frame"),
            Self::HeadSpeed => (12.0, "° a frame"),
            Self::TorsoSpeed => (6.0, "° a frame"),
            Self::HipSpeed => (2.0, "m/s"),
            Self::JointTravel => (0.15, "m a frame"),
            Self::Separation => (0.45, "m"),
            Self::Furniture => (0.01, "m"),
        }
    }

    fn allows(self, measured: f32) -> bool {
        let is_minimum = matches!(self, Self::SwingClearance | Self::Separation);
        if is_minimum { measured >= self.limit().0 } else { measured <= self.limit().0 }
    }
}

/// A limit that was broken.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Violation {
    pub frame: u64,
    pub check: Check,
    /// The agent or prop, and the joint or whatever else was involved.
    pub subject: String,
    pub measured: f32,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (Self { frame, check, subject, measured }, (limit, unit)) = (self, self.check.limit());
        write!(f, "frame {frame}: {subject}: {check:?} is {measured:.4} {unit}, and the limit is {limit}")
    }
}

struct Report {
    frame: u64,
    violations: Vec<Violation>,
}

impl Report {
    fn measure(&mut self, check: Check, measured: f32, name: &str, part: &str) {
        if !check.allows(measured) {
            self.violations.push(Violation { frame: self.frame, check, subject: format!("{name}, {part}"), measured });
        }
    }
}

/// Holds a world to every [`Check`]. Show it each frame once, at any time between that frame's tick and the next.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    frame: Option<u64>,
    bodies: BTreeMap<AgentId, Body>,
    props: BTreeMap<PropId, Sighting>,
}

impl Limits {
    /// A checker that has seen nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// The limits that this frame breaks. If it does not follow the last one shown, motion is measured afresh from it.
    pub fn check(&mut self, world: &World) -> Vec<Violation> {
        if self.frame.replace(world.frame).is_none_or(|last| last + 1 != world.frame) {
            (self.bodies, self.props) = Default::default();
        }
        let mut report = Report { frame: world.frame, violations: Vec::new() };
        let mut before = std::mem::take(&mut self.bodies);
        let sightings = world
            .props()
            .map(|(id, prop)| (id, Sighting::check(world, prop, self.props.get(&id), &before, &mut report)));
        self.props = sightings.collect();
        let mut centres = Grid::<_, 1>::default();
        for (id, agent) in world.agents() {
            let mut last = before.remove(&id);
            // A glass that was made in a hand sets the scene up, and so does the arm that snapped to it.
            last.take_if(|_| {
                agent.held.iter().flatten().any(|held| self.props.get(&held.prop).is_some_and(|prop| prop.is_new))
            });
            self.bodies.insert(id, Body::check(world, agent, last, &mut report));
            let centre = flat(agent.pose.hips);
            for (name, other) in centres.near(centre, Check::Separation.limit().0) {
                report.measure(Check::Separation, centre.distance(other), agent.name(), name);
            }
            centres.insert((agent.name(), centre), centre);
        }
        report.violations
    }

    /// Compares a pose with the positions of its joints as read back from an exported file.
    pub fn check_export(frame: u64, name: &str, pose: &Pose, read: &[Vec3; Joint::COUNT]) -> Vec<Violation> {
        let mut report = Report { frame, violations: Vec::new() };
        for ((joint, own), read) in Joint::ALL.iter().zip(pose.joints()).zip(read) {
            report.measure(Check::Export, own.position.distance(*read), name, joint.name());
        }
        report.violations
    }
}
