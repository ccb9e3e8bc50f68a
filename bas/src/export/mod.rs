//! Baked motion, and the files it is written as.

mod bvh;
mod glb;
mod gltf;

use std::collections::BTreeMap;

use crate::{AgentId, Furniture, Joint, Pose, PropId, Transform, World};

/// One agent's poses, for the frames in which it is there.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct AgentTrack {
    pub id: AgentId,
    pub name: String,
    /// The frame of the recording, counted from 0, that `poses` starts at.
    pub first: usize,
    pub poses: Vec<Pose>,
}

/// One prop's place and fill, for the frames in which it is there.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct PropTrack {
    pub id: PropId,
    pub name: String,
    /// The frame of the recording, counted from 0, that `states` starts at.
    pub first: usize,
    pub states: Vec<(Transform, f32)>,
}

/// What a recording can be kept as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// The [`Recording`] itself, in memory.
    Memory,
    /// [`Recording::glb`].
    Glb,
    /// [`Recording::bvh`], for all agents together.
    Bvh,
}

impl Format {
    /// The most bytes, near enough, that a recording takes, leaving out its furniture. Idle joints take less in GLB.
    pub fn estimate(self, agents: usize, props: usize, frames: u64) -> u64 {
        let (fixed, per_agent, per_prop): (u64, (u64, usize), (u64, usize)) = match self {
            Self::Memory => (0, (0, size_of::<Pose>()), (0, size_of::<(Transform, f32)>())),
            Self::Glb => (150_000, (14_000, 20 * Joint::COUNT + 16), (2_500, 52)),
            Self::Bvh => (0, (4_000, 8 * (3 * Joint::COUNT + 3)), (0, 0)),
        };
        let total = |count: usize, (once, each): (u64, usize)| {
            frames.saturating_mul(each as u64).saturating_add(once).saturating_mul(count as u64)
        };
        total(agents, per_agent).saturating_add(total(props, per_prop)).saturating_add(fixed)
    }
}

/// Successive frames of a world, with every pose baked.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording {
    start: u64,
    frames: usize,
    agents: Vec<AgentTrack>,
    props: Vec<PropTrack>,
    furniture: Vec<Furniture>,
    agent_tracks: BTreeMap<AgentId, usize>,
    prop_tracks: BTreeMap<PropId, usize>,
}

impl Recording {
    /// A recording of no frames.
    pub fn new() -> Self {
        Self::default()
    }

    /// Records the world's present frame. After a rewind, that replaces the frames from there on. Frames that were
    /// skipped are not made up: the recording starts again.
    pub fn capture(&mut self, world: &World) {
        match world.frame.checked_sub(self.start).map(|frames| frames as usize) {
            Some(frames) if frames == self.frames => {}
            Some(frames) if frames < self.frames => self.truncate(frames),
            _ => *self = Self { start: world.frame, ..Self::default() },
        }
        let first = self.frames;
        for (id, agent) in world.agents() {
            let track = *self.agent_tracks.entry(id).or_insert_with(|| {
                self.agents.push(AgentTrack { id, name: agent.name().into(), first, poses: Vec::new() });
                self.agents.len() - 1
            });
            self.agents[track].poses.push(agent.pose.clone());
        }
        for (id, prop) in world.props() {
            let track = *self.prop_tracks.entry(id).or_insert_with(|| {
                self.props.push(PropTrack { id, name: prop.name().into(), first, states: Vec::new() });
                self.props.len() - 1
            });
            self.props[track].states.push((prop.transform, prop.fill));
        }
        if self.furniture.len() != world.room.pieces.len() {
            self.furniture.clone_from(&world.room.pieces);
        }
        self.frames += 1;
    }

    fn truncate(&mut self, frames: usize) {
        self.frames = frames;
        self.furniture.clear();
        // Tracks are in order of their first frames, so those that go are the last.
        self.agents.retain(|track| track.first < frames);
        self.agents.iter_mut().for_each(|track| track.poses.truncate(frames - track.first));
        self.agent_tracks.retain(|_, track| *track < self.agents.len());
        self.props.retain(|track| track.first < frames);
        self.props.iter_mut().for_each(|track| track.states.truncate(frames - track.first));
        self.prop_tracks.retain(|_, track| *track < self.props.len());
    }

    /// The world's frame that the recording starts at.
    pub fn start(&self) -> u64 {
        self.start
    }

    /// How many frames it has.
    pub fn frames(&self) -> usize {
        self.frames
    }

    /// The agents, in the order they came in. An agent's index is its variant for [`Paint::colour`](crate::Paint::colour).
    pub fn agents(&self) -> &[AgentTrack] {
        &self.agents
    }

    /// The props, in the order they came in.
    pub fn props(&self) -> &[PropTrack] {
        &self.props
    }

    /// The furniture, as in the last frame.
    pub fn furniture(&self) -> &[Furniture] {
        &self.furniture
    }
}
