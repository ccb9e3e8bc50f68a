//! Baked motion, and the files it is written as.

mod bvh;
mod glb;
mod gltf;

use std::collections::{BTreeMap, BTreeSet};

use crate::{AgentId, Furniture, FurnitureId, Joint, Pose, PropId, Transform, World};

/// How near to a chosen agent things come, to be recorded with it.
const SURROUNDINGS: f32 = 6.0;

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
    pieces: BTreeSet<FurnitureId>,
    colours: BTreeMap<String, [u8; 3]>,
    /// The names of the agents to record, if not all.
    chosen: Option<BTreeSet<String>>,
}

impl Recording {
    /// A recording of no frames.
    pub fn new() -> Self {
        Self::default()
    }

    /// A recording of the agents with these names alone. Props and furniture join it as they come within about 6 m of one.
    pub fn of_agents(names: &[impl AsRef<str>]) -> Self {
        Self { chosen: Some(names.iter().map(|name| name.as_ref().into()).collect()), ..Self::default() }
    }

    /// Records the world's present frame. After a rewind, that replaces the frames from there on. Frames that were
    /// skipped are not made up: the recording starts again.
    pub fn capture(&mut self, world: &World) {
        match world.frame.checked_sub(self.start).map(|frames| frames as usize) {
            Some(frames) if frames == self.frames => {}
            Some(frames) if frames < self.frames => self.truncate(frames),
            _ => *self = Self { start: world.frame, chosen: self.chosen.take(), ..Self::default() },
        }
        let first = self.frames;
        let (mut props, mut pieces) = (BTreeSet::new(), Vec::new());
        for (id, agent) in world.agents() {
            if let Some(chosen) = &self.chosen {
                if !chosen.contains(agent.name()) {
                    continue;
                }
                props.extend(
                    world
                        .berths
                        .near(agent.spot().at, SURROUNDINGS)
                        .chain(agent.held.iter().flatten().map(|held| held.prop)),
                );
                pieces.extend(world.room.pieces_near(agent.spot().at, SURROUNDINGS));
            }
            let track = *self.agent_tracks.entry(id).or_insert_with(|| {
                self.agents.push(AgentTrack { id, name: agent.name().into(), first, poses: Vec::new() });
                self.agents.len() - 1
            });
            self.agents[track].poses.push(agent.pose.clone());
        }
        for (id, prop) in world.props() {
            if self.chosen.is_some() && !props.contains(&id) && !self.prop_tracks.contains_key(&id) {
                continue;
            }
            let track = *self.prop_tracks.entry(id).or_insert_with(|| {
                self.props.push(PropTrack { id, name: prop.name().into(), first, states: Vec::new() });
                self.props.len() - 1
            });
            self.props[track].states.push((prop.transform, prop.fill));
        }
        if self.chosen.is_none() {
            pieces.extend(world.furniture().skip(self.furniture.len()).map(|(id, _)| id));
        }
        let new = pieces.into_iter().filter(|&id| self.pieces.insert(id));
        self.furniture.extend(new.filter_map(|id| world.piece(id).ok().cloned()));
        self.frames += 1;
    }

    fn truncate(&mut self, frames: usize) {
        self.frames = frames;
        if self.chosen.is_none() {
            (self.furniture, self.pieces) = Default::default();
        }
        // Tracks are in order of their first frames, so those that go are the last.
        self.agents.retain(|track| track.first < frames);
        self.agents.iter_mut().for_each(|track| track.poses.truncate(frames - track.first));
        self.agent_tracks.retain(|_, track| *track < self.agents.len());
        self.props.retain(|track| track.first < frames);
        self.props.iter_mut().for_each(|track| track.states.truncate(frames - track.first));
        self.prop_tracks.retain(|_, track| *track < self.props.len());
    }

    /// Gives an agent's shirt, a glass or a piece of furniture a colour of its own, in sRGB.
    pub fn set_colour(&mut self, name: &str, colour: [u8; 3]) {
        self.colours.insert(name.into(), colour);
    }

    /// The things that have a colour of their own.
    pub fn colours(&self) -> &BTreeMap<String, [u8; 3]> {
        &self.colours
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
