//! Stagecue's rule libraries and examples, and the [`Stage`] that plays a scene.
//!
//! The controller (tasks, plans, the scheduler) is written in the rule language, in `library/`. The Rust here only
//! carries motion commands to the animation system, answers questions about geometry, and ticks the two together. It
//! builds on `stagecue-engine` and `stagecue-bas`, reads the checked program through `stagecue-dsl` to find a scene's
//! mistakes, does no I/O, and keeps its state in the session.
//!
//! ```
//! use stagecue_engine::{Program, Source};
//! use stagecue_rules::{Stage, with_stage};
//!
//! let scene = "use bar_room .
//!     script(1, time(0), create(john, customer, [attr(place, door_a)])),
//!     script(1, time(0), action(john, sit_i, [green_chair])) .";
//! let program = with_stage(Program::builder()).source(Source::new("scene.ksl", scene)).compile()?;
//! let mut session = program.session()?;
//! Stage::play(&mut session, 600)?;
//!
//! let john = Stage::of(&session).and_then(|stage| stage.agent(&"john".into())).unwrap();
//! assert!(john.seat().is_some());
//! # Ok::<(), stagecue_engine::Error>(())
//! ```

#![warn(missing_docs)]

mod arguments;
mod cast;
mod check;
mod examples;
mod host;
mod library;
mod motions;
mod scene;
mod stage;
mod trace;

use stagecue_dsl::{Checked, Diagnostic};
use stagecue_engine::{Builder, Program};

pub use crate::arguments::Arguments;
pub use crate::examples::{EXAMPLES, Example};
pub use crate::motions::Motions;
pub use crate::stage::Stage;
pub use crate::trace::{is_bookkeeping, trace, unattached_trace};

/// Lets a program `use` the libraries `stage`, `bar` and `bar_room`, with the built-in motion commands.
pub fn with_stage(builder: Builder) -> Builder {
    Motions::default().install(builder)
}

/// Whether a program uses the `stage` library, directly or through another.
pub fn uses_stage(program: &Program) -> bool {
    library::is_used(&program.checked().program)
}

/// The mistakes in a scene that can be known without playing it, given the built-in motion commands.
pub fn check_scene(checked: &Checked) -> Vec<Diagnostic> {
    Motions::default().check_scene(checked)
}
