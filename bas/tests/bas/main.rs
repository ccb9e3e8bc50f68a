//! The animation system, through its public API. Every frame that is played is held to the motion limits.

mod commands;
mod crowds;
mod export;
mod hands;
mod patrons;
mod rig;
mod walking;
