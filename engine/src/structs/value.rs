//! A [`Value`] inside Rust data. Instances and terms travel under reserved names, which other formats ignore.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, EnumAccess, SeqAccess, VariantAccess};
use serde::ser::{Serialize, Serializer};

use crate::Value;

pub const VALUE: &str = "stagecue::Value";
pub const INSTANCE: &str = "stagecue::Instance";
pub const TERM: &str = "stagecue::Term";

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unknown => serializer.serialize_none(),
            Self::Int(int) => serializer.serialize_i64(*int),
            Self::Float(float) => serializer.serialize_f64(*float),
            Self::Name(name) => serializer.serialize_str(name),
            Self::List(items) => serializer.collect_seq(items),
            Self::Instance { frame, serial } => {
                serializer.serialize_newtype_struct(INSTANCE, &Parts(self, (frame, serial)))
            }
            Self::Term(name, arguments) => serializer.serialize_newtype_struct(TERM, &Parts(self, (name, arguments))),
        }
    }
}

/// A value as it prints, or where nobody reads the result, in its parts.
struct Parts<'a, T>(&'a Value, T);

impl<T: Serialize> Serialize for Parts<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() { serializer.collect_str(self.0) } else { self.1.serialize(serializer) }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(VALUE, Visitor)
    }
}

struct Visitor;

impl<'de> de::Visitor<'de> for Visitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number, a text or a list")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Unknown)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Value, E> {
        Ok(truth.into())
    }

    fn visit_i64<E>(self, int: i64) -> Result<Value, E> {
        Ok(int.into())
    }

    fn visit_u64<E: de::Error>(self, int: u64) -> Result<Value, E> {
        let too_large = |_| E::invalid_value(de::Unexpected::Unsigned(int), &"a 64-bit signed integer");
        i64::try_from(int).map(Value::Int).map_err(too_large)
    }

    fn visit_f64<E>(self, float: f64) -> Result<Value, E> {
        Ok(float.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Value::List)
    }

    /// The variant is a frame with a serial number, or a term's name with a list.
    fn visit_enum<A: EnumAccess<'de>>(self, parts: A) -> Result<Value, A::Error> {
        let (name, rest) = parts.variant::<String>()?;
        match rest.newtype_variant()? {
            Value::Int(serial) => Ok(Value::Instance { frame: name.into(), serial: serial as u64 }),
            Value::List(arguments) => Ok(Value::Term(name.into(), arguments)),
            _ => Err(de::Error::invalid_type(de::Unexpected::Enum, &self)),
        }
    }
}
