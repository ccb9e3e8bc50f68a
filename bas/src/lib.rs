//! The Basic Animation System: motion commands in, poses out.
//!
//! This crate owns geometry: bodies, furniture, props, paths, the limits on motion, and export. It knows nothing of
//! rules, does no I/O and keeps no state outside a [`World`]. Units are metres and degrees, Y is up, and a second is
//! [`FRAME_RATE`] ticks.
//!
//! A [`Command`] is one short step. [`World::send`] plans it in full, and either refuses it before anything moves or
//! says how long it will take. [`World::tick`] plays the steps in flight and reports those that end.
//!
//! ```
//! use stagecue_bas::{Command, Goal, Kind, Limbs, Refusal, Sent, Side, Spot, World};
//!
//! let mut world = World::new();
//! let table = world.add_furniture("table", Kind::TABLE, Spot::new(0.0, 3.0, 0.0))?;
//! let seat = world.piece(table)?.chair_spot(180.0).unwrap();
//! let chair = world.add_furniture("chair", Kind::Chair, seat)?;
//! let glass = world.add_glass("glass", world.free_spot(table, seat.position())?)?;
//! let john = world.add_agent("john", Spot::new(2.0, 0.0, 0.0))?;
//!
//! while world.send(john, Limbs::LEGS, &Command::Walk(Goal::Furniture(chair)))? != Sent::Done {
//!     while world.tick().is_empty() {}
//! }
//! for command in [Command::Sit(chair), Command::PickUp(Side::Right, glass), Command::Drink(Side::Right)] {
//!     world.send(john, Limbs::ALL, &command)?;
//!     while world.tick().is_empty() {}
//! }
//! assert_eq!(world.prop(glass)?.holder(), Some((john, Side::Right)));
//! # Ok::<(), Refusal>(())
//! ```

#![warn(missing_docs)]

mod body;
mod command;
mod export;
mod limits;
mod math;
mod motion;
mod query;
mod scene;
mod shape;
mod walk;
mod world;

pub use glam::{Quat, Vec3};

pub use crate::body::figure::figure;
pub use crate::body::limb::{Limb, Limbs, Side};
pub use crate::body::skeleton::{Joint, Pose};
pub use crate::command::{Angles, Command, Finished, Goal, Hand, Key, Place, Refusal, Sent, StepId, Target};
pub use crate::export::{AgentTrack, Format, PropTrack, Recording};
pub use crate::limits::{Check, Limits, Violation};
pub use crate::math::{Spot, Transform, WORLD_RADIUS};
pub use crate::query::Reach;
pub use crate::scene::agent::{Agent, AgentId};
pub use crate::scene::furniture::{Furniture, FurnitureId, Kind};
pub use crate::scene::prop::{Prop, PropId};
pub use crate::shape::{Mesh, Paint, Shape, Solid};
pub use crate::world::World;

/// Frames in a second.
pub const FRAME_RATE: u32 = 30;
