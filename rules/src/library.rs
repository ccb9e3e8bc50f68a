//! The libraries' text.

use stagecue_dsl::{Source, ir};
use stagecue_engine::Builder;

/// A file's name in errors, and its text.
type File = (&'static str, &'static str);

macro_rules! name {
    ($path:literal) => {
        concat!("<library>/", $path)
    };
}

macro_rules! files {
    ($($path:literal),* $(,)?) => { &[$((name!($path), include_str!(concat!("../library/", $path)))),*] };
}

const LIBRARIES: [(&str, &[File]); 3] = [
    (
        "stage",
        files![
            "stage/control.ksl",
            "stage/scenery.ksl",
            "stage/agent.ksl",
            "stage/node.ksl",
            "stage/task.ksl",
            "stage/limbs.ksl",
            "stage/priority.ksl",
            "stage/motion.ksl",
            "stage/parallel.ksl",
            "stage/instruction.ksl",
            "stage/scheduler.ksl",
            "stage/script.ksl",
            "stage/message.ksl",
            "stage/region.ksl",
            "stage/claim.ksl",
            "stage/entrance.ksl",
            "stage/prop.ksl",
            "stage/exit.ksl",
            "skills/walking.ksl",
            "skills/sitting.ksl",
            "skills/handling.ksl",
            "skills/looking.ksl",
            "skills/signalling.ksl",
            "skills/waiting.ksl",
        ],
    ),
    ("bar", files!["bar/drinking.ksl", "bar/customer.ksl", "bar/serving.ksl", "bar/barman.ksl", "bar/waiter.ksl"]),
    ("bar_room", files!["bar_room.ksl"]),
];

pub(crate) fn install(builder: Builder) -> Builder {
    LIBRARIES.iter().fold(builder, |builder, (name, files)| builder.embedded_library(name, files))
}

pub(crate) fn is_used(program: &ir::Program) -> bool {
    program.libraries.iter().any(|name| &**name == "stage")
}

pub(crate) fn owns(source: &Source) -> bool {
    source.name.starts_with(name!(""))
}
