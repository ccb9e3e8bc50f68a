//! What a world holds, and the indexes that find it by place.

pub(crate) mod agent;
pub(crate) mod arena;
pub(crate) mod cache;
mod footprint;
pub(crate) mod furniture;
pub(crate) mod grid;
pub(crate) mod obstacle;
pub(crate) mod prop;
pub(crate) mod room;
