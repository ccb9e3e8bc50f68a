//! The example programs.

/// A program that comes with Stagecue.
#[derive(Clone, Copy, Debug)]
pub struct Example {
    /// What `stagecue example` calls it.
    pub name: &'static str,
    /// The whole file.
    pub text: &'static str,
}

macro_rules! examples {
    ($($name:literal),* $(,)?) => {
        &[$(Example { name: $name, text: include_str!(concat!("../examples/", $name, ".ksl")) }),*]
    };
}

/// Every example.
pub const EXAMPLES: &[Example] =
    examples!["bar", "drink", "interruption", "put_aside", "full_hands", "crowd", "advisor", "river", "pricing"];

impl Example {
    /// The example of this name.
    pub fn named(name: &str) -> Option<Self> {
        EXAMPLES.iter().find(|example| example.name == name).copied()
    }

    /// What it shows, in one line: the comment that opens the file.
    pub fn description(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches(['%', ' '])
    }
}
