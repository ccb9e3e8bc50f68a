//! The engine as a host sees it.

mod dates_and_money;
mod hostile;
mod hosting;
mod names;
mod queries;
mod structs;

use std::fmt::Debug;

use stagecue_engine::{Error, Program, Session};

fn session(rules: &str) -> Session {
    Program::compile(rules).unwrap().session().unwrap()
}

fn error<T: Debug>(outcome: Result<T, Error>) -> String {
    outcome.unwrap_err().to_string()
}
