//! What the whole-product tests share: a naive matcher, and a generator of programs to compare it with the engine on.
//!
//! The naive matcher reads the checked program and nothing of the engine.

pub mod generate;
pub mod naive;

#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
struct EmbeddingPage;

#[cfg(doctest)]
#[doc = include_str!("../../docs/motion.md")]
struct MotionPage;
