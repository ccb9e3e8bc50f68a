//! Rust data in and out of the blackboard, through serde. [`Value::of`] has the table of what becomes what.

mod de;
mod option;
mod ser;
mod value;

use std::borrow::Cow;
use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;

use self::de::{Reader, Row};
use self::ser::{Data, Fields, Key};
use crate::{Error, Query, Session, Value, limits};

impl Value {
    /// Rust data as a value.
    ///
    /// | Rust | Rules |
    /// |---|---|
    /// | numbers, strings | numbers, names |
    /// | `true`, `false` | the names `true` and `false` |
    /// | `None` | unknown; inside a list or a term, `nothing` |
    /// | `Tier::GoldPlus`, `Shape::Circle(2)` | `gold_plus`, `circle(2)` |
    /// | sequences and tuples | lists |
    /// | maps | lists of `[key, value]` |
    /// | `Point { x: 1, y: 2 }` | `point(1, 2)`; [`Session::insert`] makes an instance if there is a frame `point` |
    /// | [`Value`] | itself, so it can refer to an instance |
    pub fn of<T: Serialize + ?Sized>(data: &T) -> Result<Self, Error> {
        Data::of(data)?.lower(&mut |_, _| Ok(None))
    }

    /// The value as Rust data, by the table of [`Value::of`] in reverse. `nothing` is `None` too.
    pub fn to<T: DeserializeOwned>(&self) -> Result<T, Error> {
        T::deserialize(Reader::new(self, None))
    }
}

impl Session {
    /// Makes an instance of a frame from a struct or a map, and runs its launches. `None` leaves a slot at its default.
    ///
    /// A struct inside it becomes an instance too if a frame has its name. A field that is no slot of the program is an
    /// error, and nothing is made.
    pub fn insert<T: Serialize + ?Sized>(&mut self, frame: &str, data: &T) -> Result<Value, Error> {
        self.insert_as(frame, None, data)
    }

    /// Like [`insert`](Self::insert), with a name by which rules and other data can refer to the instance.
    pub fn insert_named<T: Serialize + ?Sized>(&mut self, frame: &str, name: &str, data: &T) -> Result<Value, Error> {
        self.insert_as(frame, Some(name), data)
    }

    fn insert_as<T: Serialize + ?Sized>(&mut self, frame: &str, name: Option<&str>, data: &T) -> Result<Value, Error> {
        let fields = Data::of(data)?.into_fields()?;
        if fields.iter().any(|(_, data)| !matches!(data, Data::Value(_) | Data::Blank)) {
            self.check_creation(frame, name)?;
            self.check_fields(frame, &fields)?;
        }
        self.insert_fields(frame, name, fields)
    }

    /// Finds what would stop the outer instance from being made, before the inner ones are.
    fn check_fields(&self, frame: &str, fields: &Fields) -> Result<(), Error> {
        let frame = Value::from(frame);
        fields.iter().try_for_each(|(slot, data)| {
            self.check_slot(&frame, slot)?;
            self.check_data(data)
        })
    }

    fn check_data(&self, data: &Data) -> Result<(), Error> {
        match data {
            Data::Value(_) | Data::Blank | Data::Skipped => Ok(()),
            Data::Compound(_, items) => items.iter().try_for_each(|item| self.check_data(item)),
            Data::Record(Some(name), fields) if self.has_frame(name) => self.check_fields(&rule_name(name), fields),
            Data::Record(_, fields) => fields.iter().try_for_each(|(_, item)| self.check_data(item)),
        }
    }

    fn has_frame(&self, rust_name: &str) -> bool {
        self.program.code.program().frames.contains_key(&*rule_name(rust_name))
    }

    fn insert_fields(&mut self, frame: &str, name: Option<&str>, fields: Fields) -> Result<Value, Error> {
        let mut slots = Vec::with_capacity(fields.len());
        for (slot, data) in fields {
            let value = data.lower(&mut |name, fields| match self.has_frame(name) {
                true => self.insert_fields(&rule_name(name), None, std::mem::take(fields)).map(Some),
                false => Ok(None),
            })?;
            slots.push((slot, value));
        }
        self.create_from(frame, name, &slots)
    }

    /// Writes the fields of a struct or a map to an instance, a frame, or the name `global`, in order.
    ///
    /// A field that equals what a read gives is passed over, so that a slot which was only read goes on following its
    /// default. `None` clears the slot's own value, unless that is a `nothing` which reads as `None`. If a constraint
    /// refuses a write, the earlier ones stay.
    pub fn update<T: Serialize + ?Sized>(&mut self, owner: &Value, data: &T) -> Result<(), Error> {
        self.check_owner(owner)?;
        let mut changes: Vec<(Key, Value)> = Vec::new();
        for (slot, data) in Data::of(data)?.into_fields()? {
            let is_blank = matches!(data, Data::Blank);
            let value = data.lower(&mut |name, _| match self.has_frame(name) {
                true => Err(mismatch(format!("an update makes no instances; insert the `{name}` and give its value"))),
                false => Ok(None),
            });
            let value = value.map_err(|error| error.under(&slot))?;
            self.check_slot(owner, &slot)?;
            if !self.get(owner, &slot).is_ok_and(|present| present == value || is_blank && present.is_nothing()) {
                changes.push((slot, value));
            }
        }
        changes.into_iter().try_for_each(|(slot, value)| self.set(owner, &slot, value))
    }

    /// Reads an instance, a frame, or the name `global` as a struct or a map, inherited values included.
    ///
    /// A slot that refers to an instance can be read as a [`Value`] or as a struct of its own. `nothing` is `None`,
    /// except that a slot's own `nothing` is an empty `Vec`, set or map inside an `Option` of one.
    pub fn read<T: DeserializeOwned>(&mut self, owner: &Value) -> Result<T, Error> {
        self.check_owner(owner)?;
        T::deserialize(Reader::of_owner(owner, self))
    }

    /// Runs a prepared query with a value for each given variable, and reads its matches in firing order.
    ///
    /// If it binds one variable, a match is that variable's value. If more, a match is a tuple, a `Vec`, or a struct in
    /// which `unit_price` is the variable `UnitPrice`.
    pub fn select<T: DeserializeOwned>(&mut self, query: &Query, given: &[Value]) -> Result<Vec<T>, Error> {
        let matches = self.find(query, given)?;
        let read = |values: &Vec<Value>| match (&matches.variables[..], &values[..]) {
            ([variable], [value]) => T::deserialize(Reader::new(value, Some(self))).map_err(|it| it.under(variable)),
            (variables, values) => T::deserialize(Row { variables, values, session: self }),
        };
        matches.rows.iter().map(read).collect()
    }
}

/// A name in `UpperCamelCase` in `snake_case`, as rules would read it as a variable. Any other name, as it is.
fn rule_name(name: &str) -> Cow<'_, str> {
    let is_camel = name.starts_with(char::is_uppercase)
        && name.contains(char::is_lowercase)
        && name.chars().all(char::is_alphanumeric);
    if !is_camel {
        return name.into();
    }
    let mut snake = String::with_capacity(name.len() + 2);
    for letter in name.chars() {
        snake.extend((letter.is_uppercase() && !snake.is_empty()).then_some('_'));
        snake.extend(letter.to_lowercase());
    }
    snake.into()
}

fn mismatch(message: impl Display) -> Error {
    Error::Mismatch { path: String::new(), message: message.to_string() }
}

/// The depth one level further in.
fn deeper(depth: u32) -> Result<u32, Error> {
    match depth < limits::STRUCT_DEPTH {
        true => Ok(depth + 1),
        false => Err(Error::Invalid(format!(
            "limit reached: Rust data may nest at most {} deep; if instances refer to each other, read one as a `Value`",
            limits::STRUCT_DEPTH
        ))),
    }
}

impl Error {
    /// Says which field, or position, a mismatch was under.
    fn under(mut self, step: impl Display) -> Self {
        if let Self::Mismatch { path, .. } = &mut self {
            *path = if path.is_empty() { step.to_string() } else { format!("{step}.{path}") };
        }
        self
    }
}

impl serde::ser::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        mismatch(message)
    }
}

impl serde::de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        mismatch(message)
    }

    fn missing_field(field: &'static str) -> Self {
        mismatch("there is no value; give it one, or make the field an `Option`").under(field)
    }
}
