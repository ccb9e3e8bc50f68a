//! The commands that run to an end, one to a file.

mod check;

mod example;
mod fmt;
mod run;
mod test;

use clap::CommandFactory;
use clap_complete::Shell;

pub use check::check;

pub use example::example;
pub use fmt::fmt;
pub use run::run;
pub use test::test;

use crate::arguments::Arguments;
use crate::console::Console;

pub fn completions(shell: Shell) {
    clap_complete::generate(shell, &mut Arguments::command(), "stagecue", &mut Console);
}
