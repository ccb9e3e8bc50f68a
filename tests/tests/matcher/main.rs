//! The engine against the language reference: properties over generated programs, and cases with known answers.
//!
//! The properties try the same few hundred programs on every run. To try many others:
//!
//! ```sh
//! PROPTEST_CASES=100000 PROPTEST_RNG_SEED=$RANDOM cargo test --release -p stagecue-tests --test matcher properties
//! ```

mod errors;
mod functions;
mod limits;
mod oracle;
mod properties;
mod questions;
mod regressions;
mod shortcuts;

use stagecue_engine::{Diagnostic, Error, Program, Session};

fn compile(text: &str) -> Program {
    Program::compile(text).unwrap_or_else(|error| panic!("{error:?} in\n{text:.4000}"))
}

/// What `stagecue run` does with a new session.
fn play(session: &mut Session) -> Result<(), Error> {
    session.populate()?;
    session.finish_loading()?;
    session.run_main()?;
    if session.has_invoked() { Ok(()) } else { session.run(None).map(drop) }
}

fn output_of(text: &str) -> String {
    let mut session = Session::new(&compile(text)).unwrap();
    play(&mut session).unwrap_or_else(|error| panic!("{error:?} in\n{text:.4000}"));
    session.take_output().trim_end().into()
}

/// The run-time error that a program ends with, under a limit of 100,000 firings.
fn error_of(text: &str) -> Diagnostic {
    let end = Session::new(&compile(text)).and_then(|mut session| {
        session.set_max_firings(100_000);
        play(&mut session)
    });
    match end {
        Err(Error::Run(diagnostic)) => *diagnostic,
        other => panic!("{other:?} is no run-time error, in\n{text:.4000}"),
    }
}
