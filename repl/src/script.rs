//! The procedures with which a `test` sentence sets its scene.

use stagecue_engine::{Builder, Error, Session, Trace, Value};

use crate::questions::Answers;
use crate::stage;

pub fn register(builder: Builder) -> Builder {
    builder.procedure("answer", 1, answer).procedure("trace_only", 1, trace_only).procedure("play", 1, play)
}

/// `play(N)`, in place of the library's own, whose frames no export would see.
fn play(session: &mut Session, arguments: &[Value]) -> Result<(), Error> {
    let frames = arguments[0].as_i64().and_then(|frames| u64::try_from(frames).ok());
    stage::play(
        session,
        frames.ok_or_else(|| Error::Invalid(format!("`{}` is no number of frames", arguments[0])))?,
        || {},
    )
}

/// Starts a trace that `trace_only` can narrow.
pub fn trace(session: &mut Session) -> Trace {
    let trace = stagecue_rules::trace(session);
    session.set_host(trace.clone());
    trace
}

/// `answer(V)`: the next question gets V.
fn answer(session: &mut Session, arguments: &[Value]) -> Result<(), Error> {
    if let Some(answers) = session.host::<Answers>() {
        answers.queue(arguments[0].to_string());
    }
    Ok(())
}

/// `trace_only(R)`, where R is a ruleset or a list of them.
fn trace_only(session: &mut Session, arguments: &[Value]) -> Result<(), Error> {
    let names: Vec<_> = arguments[0].as_list().unwrap_or(arguments).iter().map(Value::to_string).collect();
    check_traceable(session, &names).map_err(Error::Invalid)?;
    if let Some(trace) = session.host::<Trace>() {
        trace.only(names);
    }
    Ok(())
}

/// A misspelt ruleset would leave the trace empty, and a test with nothing to compare.
pub fn check_traceable(session: &Session, names: &[String]) -> Result<(), String> {
    let known: Vec<_> =
        session.program().checked().program.rulesets.keys().map(|name| &**name).chain(["step", "note"]).collect();
    let Some(name) = names.iter().find(|name| !known.contains(&name.as_str())) else { return Ok(()) };
    Err(crate::failure::suggesting(format_args!("there is no ruleset `{name}` to trace"), name, known))
}
