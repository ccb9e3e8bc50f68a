//! One body: its skeleton, its shape, and the solver that turns a posture into joint rotations.

pub(crate) mod arm;
pub(crate) mod figure;
mod ik;
pub(crate) mod legs;
pub(crate) mod limb;
pub(crate) mod posture;
pub(crate) mod skeleton;
