//! Procedures that add things to the animation system's world, and take them out.

use stagecue_bas::{Command, Kind, Refusal, Target};
use stagecue_engine::{Builder, Error, Session, Value};

use super::{faults, invalid};
use crate::cast::Part;
use crate::{Arguments, Stage};

type Addition = fn(&mut Stage, &[Value]) -> Result<Part, Error>;

pub(super) fn install(builder: Builder) -> Builder {
    let additions: [(&str, usize, Addition); 4] = [
        ("bas_add_furniture", 3, add_furniture),
        ("bas_add_agent", 2, add_agent),
        ("bas_add_prop", 3, add_prop),
        ("bas_give_prop", 3, give_prop),
    ];
    additions
        .into_iter()
        .fold(builder, |builder, (name, arity, addition)| {
            builder.procedure(name, arity, move |session, values| bring_on(session, values, addition))
        })
        .procedure("bas_set_fill", 2, |session, values| set_fill(Stage::in_mut(session)?, values))
        .procedure("bas_attach", 3, |session, values| attach(Stage::in_mut(session)?, values))
        .procedure("bas_remove", 1, |session, values| remove(Stage::in_mut(session)?, &values[0]))
}

fn bring_on(session: &mut Session, values: &[Value], addition: Addition) -> Result<(), Error> {
    let (stage, thing) = (Stage::in_mut(session)?, &values[0]);
    match addition(stage, values) {
        Ok(part) => stage.cast.add(thing, part),
        Err(Error::Invalid(why)) => {
            return Err(faults::blame(session, thing, format!("{thing} cannot be placed: {why}")));
        }
        Err(other) => return Err(other),
    }
    Ok(())
}

fn add_furniture(stage: &mut Stage, values: &[Value]) -> Result<Part, Error> {
    let given = Arguments { stage, values };
    let (name, sizes) = values[1].as_term().unwrap_or((values[1].as_name().unwrap_or_default(), &[]));
    let sizes = Arguments { stage, values: sizes };
    let kind = match name {
        "table" => Kind::Table { radius: sizes.number(0)? },
        "counter" => Kind::Counter { length: sizes.number(0)? },
        "wall" => Kind::Wall { length: sizes.number(0)? },
        "block" => Kind::Block { size: sizes.vector(0)? },
        "chair" => Kind::Chair,
        "door" => Kind::Door,
        _ => return Err(given.wrong(1, "the shape of a table, counter, wall, block, chair or door")),
    };
    let spot = given.spot(2)?.ok_or_else(|| given.wrong(2, "a spot"))?;
    stage.world.add_furniture(&values[0].to_string(), kind, spot).map(Part::Furniture).map_err(invalid)
}

/// At a spot or on a chair. Fails while somebody else is there.
fn add_agent(stage: &mut Stage, values: &[Value]) -> Result<Part, Error> {
    let (given, name) = (Arguments { stage, values }, values[0].to_string());
    let added = match given.spot(1)? {
        Some(spot) => stage.world.add_agent(&name, spot),
        None => {
            let chair = given.furniture(1)?;
            stage.world.add_seated_agent(&name, chair)
        }
    };
    added.map(Part::Agent).map_err(|refusal| if refusal == Refusal::Taken { Error::Failed } else { invalid(refusal) })
}

/// Exactly at a point if a glass fits there, and otherwise as near to the target as the surface has room.
fn add_prop(stage: &mut Stage, values: &[Value]) -> Result<Part, Error> {
    let (given, name) = (Arguments { stage, values }, values[0].to_string());
    let (surface, target) = (given.furniture(1).ok(), given.target(2)?);
    let near = stage.world.locate(target).map_err(invalid)?;
    let exactly =
        if matches!(target, Target::Point(_)) { stage.world.add_glass(&name, near) } else { Err(Refusal::NoRoom) };
    let added = exactly.or_else(|refusal| {
        let free = stage.world.free_spot(surface.ok_or(refusal)?, near)?;
        stage.world.add_glass(&name, free)
    });
    added.map(Part::Prop).map_err(invalid)
}

fn give_prop(stage: &mut Stage, values: &[Value]) -> Result<Part, Error> {
    let given = Arguments { stage, values };
    let (agent, arm) = (given.agent(1)?, given.arm(2)?);
    match stage.world.add_glass_in_hand(&values[0].to_string(), agent, arm) {
        Err(Refusal::Busy(_)) => Err(Error::Failed),
        added => added.map(Part::Prop).map_err(invalid),
    }
}

fn set_fill(stage: &mut Stage, values: &[Value]) -> Result<(), Error> {
    let given = Arguments { stage, values };
    let (prop, fill) = (given.prop(0)?, given.number(1)?);
    stage.world.set_fill(prop, fill.clamp(0.0, 1.0)).map_err(invalid)
}

/// Fails unless the hand has the prop already, or is on it.
fn attach(stage: &mut Stage, values: &[Value]) -> Result<(), Error> {
    let given = Arguments { stage, values };
    let (agent, arm, prop) = (given.agent(0)?, given.arm(1)?, given.prop(2)?);
    if stage.world.prop(prop).map_err(invalid)?.holder() != Some((agent, arm)) {
        stage.world.send(agent, arm.arm(), &Command::Attach(arm, prop)).map_err(|_| Error::Failed)?;
    }
    Ok(())
}

fn remove(stage: &mut Stage, thing: &Value) -> Result<(), Error> {
    match stage.cast.remove(thing) {
        Some(Part::Agent(id)) => {
            // These will never be reported as ended.
            stage.world.agent(id).map_err(invalid)?.steps().for_each(|step| _ = stage.senders.swap_remove(&step));
            stage.world.remove_agent(id).map_err(invalid)
        }
        // A prop has already gone if its holder went first.
        Some(Part::Prop(id)) if stage.world.prop(id).is_ok() => stage.world.remove_prop(id).map_err(invalid),
        Some(Part::Furniture(_)) => {
            Err(Error::Invalid(format!("{thing} was destroyed, but furniture must stay on stage")))
        }
        Some(Part::Prop(_)) | None => Ok(()),
    }
}
