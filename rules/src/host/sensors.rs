//! Questions about geometry, for procedures and directives.

use stagecue_bas::{Agent, Reach, Side, Spot, Target, Vec3};
use stagecue_engine::{Builder, Error, Value};

use super::{invalid, nothing, rounded, spot_term, term};
use crate::cast::Part;
use crate::{Arguments, Stage};

type Sensor = fn(&Arguments) -> Result<Value, Error>;

const SENSORS: [(&str, usize, Sensor); 12] = [
    ("bas_stance", 1, stance),
    ("bas_swing", 2, swing),
    ("bas_is_upright", 1, |given| Ok(yes_or_no(body(given)?.is_upright()))),
    ("bas_is_in_view", 2, is_in_view),
    ("bas_bearing", 2, bearing),
    ("bas_reach", 3, reach),
    ("bas_reach_to_put", 3, reach_to_put),
    ("bas_resting_place", 1, resting_place),
    ("bas_agents_near", 2, agents_near),
    ("bas_places", 2, places),
    ("bas_chair_spot", 2, chair_spot),
    ("bas_clear_spot", 1, clear_spot),
];

/// A sensor gives `unknown` about a thing that is not on stage.
pub(super) fn install(builder: Builder) -> Builder {
    SENSORS.into_iter().fold(builder, |builder, (name, arity, sensor)| {
        builder.sensor(name, arity, move |session, values| {
            match sensor(&Arguments { stage: Stage::in_ref(session)?, values }) {
                Err(Error::Failed) => Ok(Value::Unknown),
                outcome => outcome,
            }
        })
    })
}

fn yes_or_no(is_so: bool) -> Value {
    if is_so { "yes" } else { "no" }.into()
}

fn body<'a>(given: &'a Arguments) -> Result<&'a Agent, Error> {
    given.stage.world.agent(given.agent(0)?).map_err(invalid)
}

/// `stance(X, Z, Facing, SupportLeg, LeftLeg, RightLeg, Seat)`.
fn stance(given: &Arguments) -> Result<Value, Error> {
    let body = body(given)?;
    let seat = body.seat().and_then(|chair| given.stage.cast.instance(Part::Furniture(chair)));
    let [support, left, right] = match body.leading_foot() {
        Some(Side::Left) => ["l_leg", "forward", "back"],
        Some(Side::Right) => ["r_leg", "back", "forward"],
        None if seat.is_some() => ["both", "bent", "bent"],
        None => ["both", "straight", "straight"],
    }
    .map(Value::from);
    let spot = body.spot();
    let [x, z, facing] = [spot.position().x, spot.position().z, spot.facing()].map(rounded);
    Ok(term("stance", [x, z, facing, support, left, right, seat.unwrap_or_else(nothing)]))
}

/// Where the footstep in flight leaves a swinging arm.
fn swing(given: &Arguments) -> Result<Value, Error> {
    let arm = given.arm(1)?;
    Ok(body(given)?
        .leading_foot()
        .map_or("rest", |foot| if foot == arm { "swung_back" } else { "swung_forward" })
        .into())
}

fn is_in_view(given: &Arguments) -> Result<Value, Error> {
    given.stage.world.is_in_view(given.agent(0)?, given.target(1)?).map(yes_or_no).map_err(invalid)
}

fn bearing(given: &Arguments) -> Result<Value, Error> {
    given.stage.world.bearing(given.agent(0)?, given.target(1)?).map(rounded).map_err(invalid)
}

fn reach_name(reach: Option<Reach>) -> Value {
    match reach {
        Some(Reach::Upright) => "upright",
        Some(Reach::Leaning) => "leaning",
        Some(Reach::Out) | None => "out",
    }
    .into()
}

fn reach(given: &Arguments) -> Result<Value, Error> {
    let agent = given.agent(0)?;
    let asked = given.arm(1).ok().zip(given.target(2).ok());
    Ok(reach_name(asked.and_then(|(arm, target)| given.stage.world.reach(agent, arm, target).ok())))
}

fn reach_to_put(given: &Arguments) -> Result<Value, Error> {
    let agent = given.agent(0)?;
    let asked = given.arm(1).ok().zip(given.place(2).ok());
    Ok(reach_name(asked.and_then(|(arm, place)| given.stage.world.reach_to_put(agent, arm, place).ok())))
}

/// `resting(Surface, X, Y, Z)`, with the point at which the prop is gripped.
fn resting_place(given: &Arguments) -> Result<Value, Error> {
    let (world, prop) = (&given.stage.world, given.prop(0)?);
    let surface =
        world.surface_of(prop).map_err(invalid)?.and_then(|id| given.stage.cast.instance(Part::Furniture(id)));
    let [x, y, z] = world.locate(Target::Prop(prop)).map_err(invalid)?.to_array().map(rounded);
    Ok(term("resting", [surface.ok_or(Error::Failed)?, x, y, z]))
}

fn agents_near(given: &Arguments) -> Result<Value, Error> {
    let (world, radius) = (&given.stage.world, given.number(1)?);
    let near = match given.target(0)? {
        Target::Agent(agent) => world.agents_near(agent, radius).map_err(invalid)?,
        target => world
            .agents()
            .map(|(id, _)| id)
            .filter(|&id| world.distance(id, target).is_ok_and(|d| d <= radius))
            .collect(),
    };
    Ok(Value::List(near.into_iter().filter_map(|id| given.stage.cast.instance(Part::Agent(id))).collect()))
}

/// The few free places to stand at a piece of furniture that are nearest to something.
fn places(given: &Arguments) -> Result<Value, Error> {
    let world = &given.stage.world;
    let near = world.locate(given.target(1)?).map_err(invalid)?.with_y(0.0);
    let mut spots = world.places(given.furniture(0)?).map_err(invalid)?;
    spots.retain(|spot| world.is_free(spot.position()));
    spots.sort_by(|a, b| a.position().distance(near).total_cmp(&b.position().distance(near)));
    Ok(Value::List(spots.into_iter().take(4).map(spot_term).collect()))
}

fn chair_spot(given: &Arguments) -> Result<Value, Error> {
    let table = given.stage.world.piece(given.furniture(0)?).map_err(invalid)?;
    table.chair_spot(given.number(1)?).map(spot_term).ok_or_else(|| given.wrong(0, "a table"))
}

/// The spot itself if an agent can stand there, or else the first that is clear on a spiral round it.
fn clear_spot(given: &Arguments) -> Result<Value, Error> {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let wanted = given.spot(0)?.ok_or_else(|| given.wrong(0, "a spot"))?;
    let spiral = (0..=u16::MAX).map(f32::from).map(|turn| {
        let (sin, cos) = (turn * GOLDEN_ANGLE).sin_cos();
        wanted.position() + Vec3::new(sin, 0.0, cos) * 0.8 * turn.sqrt()
    });
    let mut spots = spiral.map(|at| (at * 1000.0).round() / 1000.0).filter(|&at| given.stage.world.is_free(at));
    Ok(spot_term(spots.next().map_or(wanted, |at| Spot::new(at.x, at.z, wanted.facing()))))
}
