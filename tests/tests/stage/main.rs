//! Scenes played under the full controller. Every frame of every one is held to the controller's invariants and to the
//! limits on motion.

mod drinking;
mod examples;
mod handling;
mod host;
mod invariants;
mod messages;
mod mistakes;
mod plans;
mod play;
mod priorities;
mod random;
mod scripts;
mod tasks;
mod walking;
