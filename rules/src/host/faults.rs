//! Mistakes in a scene that show only when it is played. They are found deep in a library, and are reported at the line
//! of the scene that they most likely come from.

use std::sync::{Arc, PoisonError};

use stagecue_dsl::Span;
use stagecue_engine::{Builder, Error, Event, Session, Value};

use crate::Stage;
use crate::check::no_such;
use crate::scene::Scene;

pub(super) fn install(builder: Builder) -> Builder {
    builder
        .procedure("scene_error", 2, |session, values| Err(blame(session, &values[0], values[1].to_string())))
        .procedure("check_callable", 1, |session, values| check_callable(session, &values[0]))
        .procedure("watch_firings", 0, |session, _| watch_firings(session))
        .sensor("watched_firings", 0, |session, _| watched_firings(session))
}

/// An error at the place where the scene defines the culprit, or else first mentions it.
pub(super) fn blame(session: &Session, culprit: &Value, message: String) -> Error {
    let scene = Scene(&session.program().checked().program);
    at(scene, scene.place_of(culprit), message)
}

/// An error at the `send` of a command.
pub(super) fn in_command(session: &mut Session, task: &Value, command: &Value, why: &str) -> Error {
    let kind = session.get(task, "kind").unwrap_or(Value::Unknown);
    let scene = Scene(&session.program().checked().program);
    let place = scene.place_of_send(&kind, command).or_else(|| scene.place_of(&kind));
    at(scene, place, format!("`{kind}` cannot send `{command}`: {why}"))
}

/// `call` would report this at its own line, which is the library's.
fn check_callable(session: &Session, call: &Value) -> Result<(), Error> {
    let (name, arity) = match call {
        Value::Name(name) => (name, 0),
        Value::Term(name, arguments) => (name, arguments.len()),
        _ => return Err(blame(session, call, format!("`{call}` cannot be called"))),
    };
    if session.can_call(name, arity) {
        return Ok(());
    }
    let facts = session.predicates();
    let known = || session.program().checked().program.relations.keys().chain(&facts);
    let message = match known().find(|(other, _)| other == name) {
        Some((_, takes)) => format!("`{name}` takes {takes} arguments, but was given {arity}"),
        None => no_such("action, relation or fact", name, known().map(|(name, _)| &**name)),
    };
    Err(blame(session, call, message))
}

fn at(scene: Scene, place: Option<Span>, message: String) -> Error {
    match place {
        Some(span) => Error::Run(Box::new(scene.error(span, message))),
        None => Error::Invalid(message),
    }
}

fn watch_firings(session: &mut Session) -> Result<(), Error> {
    let watched = &mut Stage::in_mut(session)?.scratch.watched;
    *watched = Arc::default();
    let watched = Arc::downgrade(watched);
    session.listen(move |event| {
        if let (Event::Fire { ruleset, rule, .. }, Some(watched)) = (event, watched.upgrade()) {
            let (mut watched, firing) =
                (watched.lock().unwrap_or_else(PoisonError::into_inner), (ruleset.clone(), rule.clone()));
            if !watched.contains(&firing) {
                watched.push(firing);
            }
        }
    });
    Ok(())
}

/// The dispatcher's rules are in every loop, so they are named only if there are no others.
fn watched_firings(session: &Session) -> Result<Value, Error> {
    let watched = Stage::in_ref(session)?.scratch.watched.lock().unwrap_or_else(PoisonError::into_inner);
    let (dispatch, others): (Vec<_>, Vec<_>) = watched.iter().partition(|(ruleset, _)| &**ruleset == "stage_control");
    let named = if others.is_empty() { dispatch } else { others };
    Ok(Value::List(named.into_iter().map(|(_, rule)| format!("`{rule}`").into()).collect()))
}
