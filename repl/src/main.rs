//! The Stagecue command line and REPL.

fn main() {}
