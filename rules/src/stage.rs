//! The loop that ticks the animation system and the rules together.

use serde::{Deserialize, Serialize};
use stagecue_bas::{Agent, AgentId, FurnitureId, Prop, PropId, StepId, World};
use stagecue_engine::{Error, Session, Value};

use crate::cast::{Cast, Handle, Map, Part};
use crate::host::Scratch;
use crate::scene::{Scene, created_by};

/// The animated side of a scene: the bodies, and the steps that they are making.
///
/// It lives in the host slot of a session whose program uses `stage`. To rewind or save a scene, clone or serialise it
/// along with the session, and put it back with [`Session::set_host`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stage {
    pub(crate) world: World,
    pub(crate) cast: Cast,
    /// The task that sent each step in flight.
    #[serde(with = "indexmap::map::serde_seq")]
    pub(crate) senders: Map<StepId, Handle>,
    frames_played: u64,
    is_in_a_frame: bool,
    #[serde(skip)]
    pub(crate) scratch: Scratch,
}

impl Stage {
    /// The session's stage, once its program has loaded. `None` if the program does not use `stage`.
    pub fn of(session: &Session) -> Option<&Self> {
        session.host()
    }

    /// Plays one frame: moves the bodies, applies the updates of the steps that end, and runs the rules until they rest.
    pub fn tick(session: &mut Session) -> Result<(), Error> {
        let stage = Self::in_mut(session)?;
        if std::mem::replace(&mut stage.is_in_a_frame, true) {
            return Err(Error::Invalid("a frame cannot be played from within a frame".into()));
        }
        let frame = stage.frames_played;
        stage.frames_played += 1;
        let finished = if frame == 0 { Vec::new() } else { stage.world.tick() };
        let tasks: Vec<_> = finished.iter().filter_map(|finished| stage.senders.swap_remove(&finished.step)).collect();
        let outcome = Self::run_rules(session, Value::Int(frame as i64), tasks);
        Self::in_mut(session)?.is_in_a_frame = false;
        outcome
    }

    fn run_rules(session: &mut Session, frame: Value, tasks: Vec<Handle>) -> Result<(), Error> {
        if session.is_heard() {
            session.announce("frame", vec![("frame".into(), frame.clone())]);
        }
        session.call("begin_frame", &[frame])?;
        for task in tasks {
            session.call("motion_ended", &[task.into_value()])?;
        }
        session.call("play_frame", &[])
    }

    /// Plays this many frames.
    pub fn play(session: &mut Session, frames: u64) -> Result<(), Error> {
        (0..frames).try_for_each(|_| Self::tick(session))
    }

    /// How many frames have been played. The first is frame 0.
    pub fn frames_played(&self) -> u64 {
        self.frames_played
    }

    /// Every body, prop and piece of furniture, as of the last frame played.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The body of an agent that is on stage, with its pose.
    pub fn agent(&self, instance: &Value) -> Option<&Agent> {
        self.world.agent(self.agent_id(instance)?).ok()
    }

    /// A prop that is on stage, with its position.
    pub fn prop(&self, instance: &Value) -> Option<&Prop> {
        self.world.prop(self.prop_id(instance)?).ok()
    }

    /// The names of the agents that exist, and of all that the scene can go on to create under a name. `None` if it
    /// computes such names.
    pub fn foreseeable_names(session: &Session) -> Option<Vec<String>> {
        let scene = Scene(&session.program().checked().program);
        let entries = ["script", "agenda"].into_iter().flat_map(|name| session.facts(name, 3));
        let scripted = entries.filter_map(|entry| match entry[2].as_term()? {
            ("create", [name, ..]) => Some(name.clone()),
            _ => None,
        });
        let written = scene.goals().filter_map(created_by).map(|(name, _)| name.into());
        let names = session.instances("agent").into_iter().chain(scripted).chain(written);
        (!scene.is_open()).then(|| names.map(|name| name.to_string()).collect())
    }

    /// The task that sent each motion in flight.
    pub fn moving_tasks(&self) -> impl Iterator<Item = Value> {
        self.senders.values().cloned().map(Handle::into_value)
    }

    pub(crate) fn agent_id(&self, instance: &Value) -> Option<AgentId> {
        if let Part::Agent(id) = self.cast.part(instance)? { Some(id) } else { None }
    }

    pub(crate) fn prop_id(&self, instance: &Value) -> Option<PropId> {
        if let Part::Prop(id) = self.cast.part(instance)? { Some(id) } else { None }
    }

    pub(crate) fn furniture_id(&self, instance: &Value) -> Option<FurnitureId> {
        if let Part::Furniture(id) = self.cast.part(instance)? { Some(id) } else { None }
    }

    pub(crate) fn in_ref(session: &Session) -> Result<&Self, Error> {
        session.host().ok_or_else(no_stage)
    }

    pub(crate) fn in_mut(session: &mut Session) -> Result<&mut Self, Error> {
        session.host_mut().ok_or_else(no_stage)
    }
}

fn no_stage() -> Error {
    Error::Invalid("there is no stage: the program must say `use stage`, `use bar` or `use bar_room`".into())
}
