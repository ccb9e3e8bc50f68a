//! Carries one motion command to the animation system.

use stagecue_bas::{Command, Limb, Limbs, Refusal, Sent};
use stagecue_engine::{Error, Session, Value};

use super::{faults, nothing, term};
use crate::cast::{Handle, Part};
use crate::{Arguments, Motions, Stage, motions};

/// Takes the agent, the task, the command, the task's limbs, and how many motions the task has in flight. The answer is
/// `moving`, `pausing`, `waiting(Agent)`, `done`, `busy` or `refused(Code, Reason)`.
pub(super) fn send(session: &mut Session, motions: &Motions, values: &[Value]) -> Result<(), Error> {
    let (task, command) = (&values[1], &values[2]);
    let (name, arguments) = match parts(command) {
        Ok(parts) => parts,
        Err(message) => return Err(faults::in_command(session, task, command, &message)),
    };
    let stage = Stage::in_mut(session)?;
    let (answer, frames) = match attempt(stage, motions, values, name, arguments) {
        Ok(outcome) => outcome,
        Err(Error::Failed) => (refused("absent", format!("what `{command}` names is not on stage")), None),
        Err(error) => return Err(faults::in_command(session, task, command, &error.to_string())),
    };
    stage.scratch.answer = Some(answer);
    let frame = stage.world.frame() as i64;
    if let Some(frames) = frames.filter(|_| session.is_heard()) {
        let (root, plan) = (session.get(task, "root")?, plan_above(session, task)?);
        let fields = [
            ("agent", values[0].clone()),
            ("task", session.get(task, "kind")?),
            ("command", name.into()),
            ("arguments", arguments.to_vec().into()),
            ("limbs", values[3].clone()),
            ("frame", frame.into()),
            ("until", (frame + i64::from(frames)).into()),
            ("source", session.get(&root, "source")?),
            ("category", session.get(&root, "category")?),
            ("plan", plan.into()),
        ];
        session.announce("step", fields.map(|(field, value)| (field.into(), value)).into());
    }
    Ok(())
}

/// A command's name and arguments.
fn parts(command: &Value) -> Result<(&str, &[Value]), String> {
    match command {
        Value::Name(name) => Ok((name, &[])),
        Value::Term(name, arguments) if !motions::is_wrapper(name, arguments.len())? => Ok((name, arguments)),
        Value::Term(_, arguments) if let [Value::Name(name), rest @ ..] = &arguments[..] => Ok((name, rest)),
        _ => Err("a motion command looks like `cmd2(drink, r_arm)`".into()),
    }
}

/// The answer, and the length of the step if one began.
fn attempt(
    stage: &mut Stage,
    motions: &Motions,
    values: &[Value],
    name: &str,
    arguments: &[Value],
) -> Result<(Value, Option<u32>), Error> {
    let agent = Arguments { stage, values }.agent(0)?;
    let command =
        motions.reader(name, arguments.len()).map_err(Error::Invalid)?(&Arguments { stage, values: arguments })?;
    let limbs: Limbs =
        values[3].as_list().into_iter().flatten().filter_map(|limb| Limb::named(limb.as_name()?)).collect();
    let (is_moving, is_pause) = (values[4] != Value::Int(0), matches!(command, Command::Pause(_)));
    // A pause moves no limb, so the animation system would play it beside the motion that it is meant to follow.
    if is_moving && is_pause {
        return Ok(("busy".into(), None));
    }
    let (step, frames, answer) = match stage.world.send(agent, limbs, &command) {
        Ok(Sent::Moving { step, frames }) => (step, frames, if is_pause { "pausing" } else { "moving" }.into()),
        Ok(Sent::Waiting { step, frames, by }) => {
            let by = by.and_then(|id| stage.cast.instance(Part::Agent(id)));
            (step, frames, term("waiting", [by.unwrap_or_else(nothing)]))
        }
        Ok(Sent::Done) => return Ok(("done".into(), None)),
        Err(Refusal::Busy(_)) if is_moving => return Ok(("busy".into(), None)),
        Err(refusal @ (Refusal::NotOwned(_) | Refusal::Invalid(_))) => return Err(super::invalid(refusal)),
        Err(refusal) => return Ok((refused(refusal.code(), refusal.to_string()), None)),
    };
    stage.senders.extend(Handle::of(&values[1]).map(|task| (step, task)));
    Ok((answer, Some(frames)))
}

fn refused(code: &str, reason: String) -> Value {
    term("refused", [code.into(), reason.into()])
}

/// The kinds from the process's goal down to the task.
fn plan_above(session: &mut Session, task: &Value) -> Result<Vec<Value>, Error> {
    let (mut kinds, mut node) = (Vec::new(), task.clone());
    while session.frame_of(&node).is_some() {
        kinds.push(session.get(&node, "kind")?);
        node = session.get(&node, "parent")?;
    }
    kinds.reverse();
    Ok(kinds)
}
