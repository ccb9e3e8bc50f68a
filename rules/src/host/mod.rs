//! What the libraries call: the procedures that change the animation system's world, and the sensors that read it.

mod faults;
mod scenery;
mod send;
mod sensors;

use std::sync::{Arc, Mutex};

use stagecue_bas::{Refusal, Spot};
use stagecue_dsl::ir::Name;
use stagecue_engine::{Builder, Error, Value};

use crate::{Motions, Stage};

/// What the libraries ask for and read back within one frame, so it need not be saved.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch {
    answer: Option<Value>,
    /// The rules that have fired since a loop was suspected, each with its ruleset.
    watched: Arc<Mutex<Vec<(Name, Name)>>>,
}

pub(crate) fn install(builder: Builder, motions: Motions) -> Builder {
    let builder = builder
        .procedure("bas_send", 5, move |session, values| send::send(session, &motions, values))
        .sensor("bas_answer", 0, |session, _| {
            Ok(Stage::in_ref(session)?.scratch.answer.clone().unwrap_or(Value::Unknown))
        })
        .procedure("bas_clear", 0, |session, _| {
            session.set_host(Stage::default());
            Ok(())
        })
        .procedure("play", 1, |session, values| {
            let frames = values[0].as_i64().and_then(|frames| u64::try_from(frames).ok());
            Stage::play(
                session,
                frames.ok_or_else(|| Error::Invalid(format!("`{}` is no number of frames", values[0])))?,
            )
        });
    faults::install(sensors::install(scenery::install(builder)))
}

fn invalid(refusal: Refusal) -> Error {
    Error::Invalid(refusal.to_string())
}

fn term<const N: usize>(name: &str, arguments: [Value; N]) -> Value {
    Value::Term(name.into(), arguments.into())
}

fn nothing() -> Value {
    Value::List(Vec::new())
}

/// To a thousandth, which is finer than any limit on motion and still reads well in a trace.
fn rounded(number: f32) -> Value {
    Value::Float((f64::from(number) * 1000.0).round() / 1000.0 + 0.0)
}

fn spot_term(spot: Spot) -> Value {
    term("spot", [spot.position().x, spot.position().z, spot.facing()].map(rounded))
}
