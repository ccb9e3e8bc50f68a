//! What can be asked of a body, and what it answers.

use glam::Vec3;
use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::{AgentId, FurnitureId, Limb, Limbs, PropId, Side, Spot};

/// One short step that cannot be interrupted. It starts from the present pose, and lasts as long as its distance and
/// angle need. Angles are degrees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// **Legs.** One footstep of a walk, or of a turn in place. Send it again with the same goal after each step, until
    /// the answer is [`Sent::Done`]. It finds the path, avoids people, and edges into and out of the gap at a chair.
    Walk(Goal),
    /// **Legs.** The closing step of a walk that is cut short. [`Sent::Done`] if the feet are already side by side.
    Halt,
    /// **Legs.** Sits down, after walking to [`Goal::Furniture`] of this chair.
    Sit(FurnitureId),
    /// **Legs.** Stands up.
    Stand,
    /// **Arm.** Swings it against the legs until the footstep in flight ends. Send it after each footstep, the closing
    /// one too. With no footstep in flight, it is [`Command::Rest`].
    Swing(Side),
    /// **Arm**, and the torso if it is owned and the target needs a lean. Brings the grip to the target.
    Reach(Side, Target),
    /// **Arm**, and the torso as for `Reach`. Reaches for a prop, and attaches it as the step ends.
    PickUp(Side, PropId),
    /// **Arm**, and the torso as for `Reach`. Sets the held prop down, and detaches it as the step ends. The hand stays
    /// there: follow with `Rest`.
    Put(Side, Place),
    /// **Arm.** Attaches a prop that is within 5 mm of the grip. Takes no time.
    Attach(Side, PropId),
    /// **Arm.** Detaches a prop that is within 5 mm of standing on a surface. Takes no time.
    Detach(Side),
    /// **Arm.** Brings the held prop to the carrying position, where it stays upright with no further step.
    Hold(Side),
    /// **Arm.** Lets an empty hand hang, or lie in the lap. With a full hand, it is [`Command::Hold`].
    Rest(Side),
    /// **Arm**, and the head if it is owned. One sip, ending as after `Rest`. An empty hand mimes it.
    Drink(Side),
    /// **Arm.** Raises the held glass, towards a target if there is one, and lowers it.
    Cheer(Side, Option<Target>),
    /// **Arm.** Raises an empty hand, if it is not up, and waves once to and fro. It stays up: repeat, then `Rest`.
    Wave(Side),
    /// **Head**, and the torso if it is owned and the target is more than 70° round. Aims the eyes at the target.
    Look(Target),
    /// **Head.** Turns it to these angles from the chest. The default looks ahead.
    TurnHead(Angles),
    /// **Torso.** Twists and leans it to these angles from the hips. The default straightens it.
    Bend(Angles),
    /// **Torso.** Twists it as far towards the target as it goes.
    TwistTo(Target),
    /// **Torso.** Leans just far enough for this hand to reach the target; [`Sent::Done`] if it already can.
    LeanTo(Side, Target),
    /// **The limbs that its keys name.** Moves through key poses: a motion command made of data.
    Gesture(Vec<Key>),
    /// **No limb.** Lets this many frames pass.
    Pause(u32),
}

impl Command {
    /// The limbs that the sender must own. Some commands use another too, if it is owned.
    pub fn limbs(&self) -> Limbs {
        use Command::*;
        match self {
            Walk(_) | Halt | Sit(_) | Stand => Limbs::LEGS,
            Swing(side)
            | Reach(side, _)
            | PickUp(side, _)
            | Put(side, _)
            | Attach(side, _)
            | Detach(side)
            | Hold(side)
            | Rest(side)
            | Drink(side)
            | Cheer(side, _)
            | Wave(side) => side.arm().into(),
            Look(_) | TurnHead(_) => Limb::Head.into(),
            Bend(_) | TwistTo(_) | LeanTo(..) => Limb::Torso.into(),
            Gesture(keys) => Key::limbs(keys),
            Pause(_) => Limbs::NONE,
        }
    }
}

/// Something to look at, face or reach for. One that moves is taken where it is when the command is sent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    /// A point in the world.
    Point(Vec3),
    /// An agent's eyes.
    Agent(AgentId),
    /// The middle of a prop.
    Prop(PropId),
    /// The middle of a surface, or a point at eye level over other furniture.
    Furniture(FurnitureId),
}

/// Where a walk ends.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Goal {
    /// Exactly here, facing this way. The walker waits nearby while somebody else stands there.
    Spot(Spot),
    /// At this point on the floor, or as near as there is room, facing any way.
    Near(Vec3),
    /// In front of a chair, ready to sit; or at the nearest free one of any other piece's [`places`](crate::World::places).
    Furniture(FurnitureId),
    /// Where either hand can reach this prop, with a lean if need be.
    Prop(PropId),
    /// Face to face with this agent, at talking distance, following it if it moves.
    Agent(AgentId),
    /// Where the walker is, turned to face the target.
    Facing(Target),
}

/// Where to put a prop.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Place {
    /// The handiest free spot on any surface within reach.
    Anywhere,
    /// The handiest free spot on this surface.
    On(FurnitureId),
    /// On the surface under this point.
    At(Vec3),
}

/// How the torso or the head is held, in degrees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Angles {
    /// To the left: up to 50 either way for the torso, and 70 for the head.
    pub turn: f32,
    /// Forward: from -15 to 70 for the torso, and up to 60 either way for the head.
    pub lean: f32,
}

/// How an arm is held in a [`Key`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Hand {
    /// As after [`Command::Rest`].
    Rest,
    /// With the wrist at a given place. A glass in the hand stays upright.
    At {
        /// Metres outwards, up and forward from the shoulder, so one key suits either arm. From 0.15 to 0.54 away.
        wrist: Vec3,
        /// Degrees that the elbow is lifted outwards, from -30 to 90.
        elbow: f32,
        /// Degrees that the forearm is rolled, up to 90 either way: held forward, 90 is palm down and 0 is thumb up.
        roll: f32,
    },
}

/// One pose of a [`Command::Gesture`]. A limb that it leaves out stays as it was.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[allow(missing_docs)]
pub struct Key {
    pub left: Option<Hand>,
    pub right: Option<Hand>,
    pub torso: Option<Angles>,
    pub head: Option<Angles>,
    /// The least number of frames to take in getting there. It takes more if the limits on speed need more.
    pub frames: u32,
}

impl Key {
    pub(crate) fn limbs(keys: &[Self]) -> Limbs {
        let named = |key: &Self| {
            Limbs::upper(key.torso.is_some(), key.head.is_some(), [key.left.is_some(), key.right.is_some()])
        };
        keys.iter().fold(Limbs::NONE, |limbs, key| limbs | named(key))
    }
}

/// Names a step. Later steps have greater numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StepId(pub u64);

/// The answer to a command that was accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Sent {
    /// There is nothing more to do: the walker has arrived, the limb is already there, or the command takes no time.
    Done,
    /// The step will be reported by the `frames`th tick from now, and `frames` is at least 1.
    Moving { step: StepId, frames: u32 },
    /// The walker's way is blocked, so it stands still for a step, which is reported like any other.
    Waiting { step: StepId, frames: u32, by: Option<AgentId> },
}

/// A step that has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Finished {
    pub agent: AgentId,
    pub step: StepId,
}

/// Why a command, a query or a change to the world was refused. Nothing has moved.
#[derive(Clone, Copy, Debug, PartialEq, Error)]
#[allow(missing_docs)]
pub enum Refusal {
    #[error("there is no such {0}")]
    Unknown(&'static str),
    #[error("{0}")]
    Invalid(&'static str),
    #[error("the task does not own {0}")]
    NotOwned(Limb),
    #[error("{0} is in the middle of a step")]
    Busy(Limb),
    #[error("it is out of reach")]
    OutOfReach,
    #[error("it is out of reach without a lean, and the task does not own the torso")]
    NeedsLean,
    #[error("it is out of view without turning")]
    OutOfView,
    #[error("furniture is in the way")]
    Obstructed(FurnitureId),
    #[error("an arm cannot move that way")]
    Awkward,
    #[error("the {0} hand is full")]
    HandFull(Side),
    #[error("the {0} hand is empty")]
    HandEmpty(Side),
    #[error("somebody else has it")]
    Taken,
    #[error("there is no surface there")]
    NoSurface,
    #[error("there is no room")]
    NoRoom,
    #[error("the agent is seated")]
    Seated,
    #[error("the agent is in mid-stride")]
    Walking,
    #[error("the agent is not standing in front of the chair")]
    NotAtChair,
    #[error("there is no way there")]
    NoPath,
    #[error("the way stayed blocked")]
    Blocked(Option<AgentId>),
}

impl Refusal {
    /// One word for rules to match, such as `out_of_reach`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Unknown(_) => "unknown",
            Self::Invalid(_) => "invalid",
            Self::NotOwned(_) => "not_owned",
            Self::Busy(_) => "busy",
            Self::OutOfReach => "out_of_reach",
            Self::NeedsLean => "needs_lean",
            Self::OutOfView => "out_of_view",
            Self::Obstructed(_) => "obstructed",
            Self::Awkward => "awkward",
            Self::HandFull(_) => "hand_full",
            Self::HandEmpty(_) => "hand_empty",
            Self::Taken => "taken",
            Self::NoSurface => "no_surface",
            Self::NoRoom => "no_room",
            Self::Seated => "seated",
            Self::Walking => "walking",
            Self::NotAtChair => "not_at_chair",
            Self::NoPath => "no_path",
            Self::Blocked(_) => "blocked",
        }
    }
}
