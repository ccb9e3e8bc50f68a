//! Reads the rules' values as things and places in the animation system's world.

use stagecue_bas::{AgentId, Angles, FurnitureId, Goal, Limb, Place, PropId, Side, Spot, Target, Vec3};
use stagecue_engine::{Error, Value};

use crate::Stage;
use crate::cast::Part;

/// The arguments of a motion command, counted from 0 after its name.
///
/// Asking for the wrong kind of value gives an error that stops the scene. Asking for a thing that is not on stage gives
/// [`Error::Failed`], which only fails the task.
pub struct Arguments<'a> {
    pub(crate) stage: &'a Stage,
    pub(crate) values: &'a [Value],
}

impl Arguments<'_> {
    /// An argument as it was given.
    pub fn value(&self, index: usize) -> &Value {
        self.values.get(index).unwrap_or(&Value::Unknown)
    }

    /// A number.
    pub fn number(&self, index: usize) -> Result<f32, Error> {
        self.value(index).as_f64().map(|number| number as f32).ok_or_else(|| self.wrong(index, "a number"))
    }

    /// `l_arm` or `r_arm`.
    pub fn arm(&self, index: usize) -> Result<Side, Error> {
        let limb = self.value(index).as_name().and_then(Limb::named);
        Side::BOTH.into_iter().find(|side| Some(side.arm()) == limb).ok_or_else(|| self.wrong(index, "l_arm or r_arm"))
    }

    /// An agent, a prop, a piece of furniture, `point(X, Y, Z)` or `spot(X, Z, Facing)`.
    pub fn target(&self, index: usize) -> Result<Target, Error> {
        if let Some(point) = self.point(index)? {
            return Ok(Target::Point(point));
        }
        if let Some(spot) = self.spot(index)? {
            return Ok(Target::Point(spot.position().with_y(1.5)));
        }
        Ok(match self.stage.cast.part(self.value(index)).ok_or(Error::Failed)? {
            Part::Agent(id) => Target::Agent(id),
            Part::Prop(id) => Target::Prop(id),
            Part::Furniture(id) => Target::Furniture(id),
        })
    }

    /// A prop.
    pub fn prop(&self, index: usize) -> Result<PropId, Error> {
        self.stage.prop_id(self.value(index)).ok_or(Error::Failed)
    }

    /// A piece of furniture.
    pub fn furniture(&self, index: usize) -> Result<FurnitureId, Error> {
        self.stage.furniture_id(self.value(index)).ok_or(Error::Failed)
    }

    pub(crate) fn agent(&self, index: usize) -> Result<AgentId, Error> {
        self.stage.agent_id(self.value(index)).ok_or_else(|| self.wrong(index, "an agent that is on stage"))
    }

    pub(crate) fn goal(&self, index: usize) -> Result<Goal, Error> {
        if let Some(spot) = self.spot(index)? {
            return Ok(Goal::Spot(spot));
        }
        Ok(match self.target(index)? {
            Target::Point(point) => Goal::Near(point),
            Target::Agent(id) => Goal::Agent(id),
            Target::Prop(id) => Goal::Prop(id),
            Target::Furniture(id) => Goal::Furniture(id),
        })
    }

    pub(crate) fn place(&self, index: usize) -> Result<Place, Error> {
        if self.value(index).as_list().is_some_and(<[Value]>::is_empty) {
            return Ok(Place::Anywhere);
        }
        self.point(index)?.map_or_else(|| self.furniture(index).map(Place::On), |point| Ok(Place::At(point)))
    }

    pub(crate) fn spot(&self, index: usize) -> Result<Option<Spot>, Error> {
        Ok(self.triple(index, "spot")?.map(|numbers| Spot::new(numbers.x, numbers.y, numbers.z)))
    }

    fn point(&self, index: usize) -> Result<Option<Vec3>, Error> {
        self.triple(index, "point")
    }

    fn triple(&self, index: usize, name: &str) -> Result<Option<Vec3>, Error> {
        let term = self.value(index).as_term().filter(|(given, _)| *given == name);
        term.map(|(_, values)| Arguments { values, ..*self }.vector(0)).transpose()
    }

    pub(crate) fn vector(&self, first: usize) -> Result<Vec3, Error> {
        Ok(Vec3::new(self.number(first)?, self.number(first + 1)?, self.number(first + 2)?))
    }

    pub(crate) fn angles(&self, first: usize) -> Result<Angles, Error> {
        Ok(Angles { turn: self.number(first)?, lean: self.number(first + 1)? })
    }

    pub(crate) fn wrong(&self, index: usize, wanted: &str) -> Error {
        Error::Invalid(format!("`{}` should be {wanted}", self.value(index)))
    }
}
