//! From Rust data to values.

use std::borrow::Cow;

use serde::ser::{self, Serialize};

use super::option::{is_option, is_optional_collection};
use super::value::{INSTANCE, TERM};
use super::{deeper, mismatch, rule_name};
use crate::{Error, Value};

pub type Key = Cow<'static, str>;
pub type Fields = Vec<(Key, Data)>;

/// Rust data, before it is settled which of its structs are instances.
pub enum Data {
    Value(Value),
    /// A field that is `None`, and would read as `None` if it were `nothing`.
    Blank,
    /// A field that `skip_serializing_if` left out.
    Skipped,
    /// A term, or without a name a list.
    Compound(Option<Key>, Vec<Data>),
    /// A struct, or without a name a map whose keys are all text.
    Record(Option<&'static str>, Fields),
}

/// Offered each struct's name and fields. It takes the fields if it makes an instance of them.
type Make<'a> = &'a mut dyn FnMut(&str, &mut Fields) -> Result<Option<Value>, Error>;

impl Data {
    pub fn of<T: Serialize + ?Sized>(data: &T) -> Result<Self, Error> {
        data.serialize(Writer { depth: 0, is_value: false })
    }

    pub fn into_fields(self) -> Result<Fields, Error> {
        match self {
            Self::Record(_, mut fields) => {
                fields.retain(|(_, data)| !matches!(data, Self::Skipped));
                Ok(fields)
            }
            _ => Err(mismatch("the slots of an instance come from a struct, or a map whose keys are text")),
        }
    }

    /// A struct that is not made an instance becomes a term.
    pub fn lower(self, make: Make) -> Result<Value, Error> {
        let (name, items): (_, Vec<Self>) = match self {
            Self::Value(value) => return Ok(value),
            Self::Blank | Self::Skipped => return Ok(Value::Unknown),
            Self::Compound(name, items) => (name, items),
            Self::Record(None, fields) => {
                (None, fields.into_iter().map(|(key, data)| Self::pair(Self::name(&key), data)).collect())
            }
            Self::Record(Some(name), mut fields) => match make(name, &mut fields)? {
                Some(instance) => return Ok(instance),
                None => (Some(rule_name(name)), fields.into_iter().map(|(_, data)| data).collect()),
            },
        };
        let known = |value| if matches!(value, Value::Unknown) { Value::List(Vec::new()) } else { value };
        let items = items.into_iter().map(|item| item.lower(make).map(known)).collect::<Result<_, _>>()?;
        Ok(match name {
            Some(name) => Value::fact(name.into(), items),
            None => Value::List(items),
        })
    }

    fn name(text: &str) -> Self {
        Self::Value(text.into())
    }

    fn pair(key: Self, value: Self) -> Self {
        Self::Compound(None, vec![key, value])
    }

    fn as_name(&self) -> Option<&str> {
        if let Self::Value(value) = self { value.as_name() } else { None }
    }
}

#[derive(Clone, Copy)]
struct Writer {
    depth: u32,
    /// It is writing an instance or a term, which come apart only for a format that people do not read.
    is_value: bool,
}

impl Writer {
    fn inner(self) -> Result<Self, Error> {
        Ok(Self { depth: deeper(self.depth)?, is_value: false })
    }

    fn items(self, name: Option<&'static str>, length: usize) -> Result<Items, Error> {
        Ok(Items { writer: self.inner()?, name: name.map(rule_name), items: Vec::with_capacity(length) })
    }
}

macro_rules! integers {
    ($($method:ident($type:ty))*) => {$(
        fn $method(self, int: $type) -> Result<Data, Error> {
            let too_large = |_| mismatch(format!("{int} does not fit in a 64-bit signed integer"));
            i64::try_from(int).map(|int| Data::Value(Value::Int(int))).map_err(too_large)
        }
    )*};
}

impl ser::Serializer for Writer {
    type Ok = Data;
    type Error = Error;
    type SerializeSeq = Items;
    type SerializeTuple = Items;
    type SerializeTupleStruct = Items;
    type SerializeTupleVariant = Items;
    type SerializeStructVariant = Items;
    type SerializeMap = Items;
    type SerializeStruct = Record;

    integers! {
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
    }

    fn serialize_bool(self, truth: bool) -> Result<Data, Error> {
        Ok(Data::Value(truth.into()))
    }

    /// By way of its digits, or `0.1` would not equal the rules' `0.1`.
    fn serialize_f32(self, float: f32) -> Result<Data, Error> {
        self.serialize_f64(float.to_string().parse().map_err(mismatch)?)
    }

    fn serialize_f64(self, float: f64) -> Result<Data, Error> {
        let infinite = || mismatch(format!("a number must be finite, and {float} is not"));
        float.is_finite().then_some(Data::Value(float.into())).ok_or_else(infinite)
    }

    fn serialize_char(self, letter: char) -> Result<Data, Error> {
        self.serialize_str(letter.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, text: &str) -> Result<Data, Error> {
        Ok(Data::name(text))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Data, Error> {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Result<Data, Error> {
        Ok(Data::Value(Value::Unknown))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, data: &T) -> Result<Data, Error> {
        data.serialize(self.inner()?)
    }

    fn serialize_unit(self) -> Result<Data, Error> {
        self.serialize_none()
    }

    fn serialize_unit_struct(self, name: &'static str) -> Result<Data, Error> {
        Ok(Data::Record(Some(name), Vec::new()))
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &'static str) -> Result<Data, Error> {
        Ok(Data::name(&rule_name(variant)))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, data: &T) -> Result<Data, Error> {
        let is_value = name == INSTANCE || name == TERM;
        let data = data.serialize(Self { is_value, ..self.inner()? })?;
        if !is_value {
            return Ok(data);
        }
        let Data::Compound(_, parts) = data else { return Ok(data) };
        match <[Data; 2]>::try_from(parts) {
            Ok([Data::Value(Value::Name(frame)), Data::Value(Value::Int(serial))]) => {
                Ok(Data::Value(Value::Instance { frame, serial: serial as u64 }))
            }
            Ok([Data::Value(Value::Name(name)), Data::Compound(_, arguments)]) => {
                Ok(Data::Compound(Some(name.to_string().into()), arguments))
            }
            _ => Err(mismatch(format!("the name `{name}` is reserved"))),
        }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        data: &T,
    ) -> Result<Data, Error> {
        let mut items = self.items(Some(variant), 1)?;
        items.push(data)?;
        items.finish()
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Items, Error> {
        self.items(None, length.unwrap_or_default())
    }

    fn serialize_tuple(self, length: usize) -> Result<Items, Error> {
        self.items(None, length)
    }

    fn serialize_tuple_struct(self, name: &'static str, length: usize) -> Result<Items, Error> {
        self.items(Some(name), length)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &'static str, length: usize) -> Result<Items, Error> {
        self.items(Some(variant), length)
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &'static str, length: usize) -> Result<Items, Error> {
        self.items(Some(variant), length)
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Items, Error> {
        self.items(None, 2 * length.unwrap_or_default())
    }

    fn serialize_struct(self, name: &'static str, length: usize) -> Result<Record, Error> {
        Ok(Record { writer: self.inner()?, name, fields: Vec::with_capacity(length) })
    }

    fn is_human_readable(&self) -> bool {
        !self.is_value
    }
}

/// The items of a list, the arguments of a term, or a map's keys and values by turns.
struct Items {
    writer: Writer,
    name: Option<Key>,
    items: Vec<Data>,
}

impl Items {
    fn push<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
        self.items.push(item.serialize(self.writer).map_err(|error| error.under(self.items.len()))?);
        Ok(())
    }

    fn finish(self) -> Result<Data, Error> {
        Ok(Data::Compound(self.name, self.items))
    }
}

macro_rules! sequences {
    ($($trait:ident::$method:ident)*) => {$(
        impl ser::$trait for Items {
            type Ok = Data;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
                self.push(item)
            }

            fn end(self) -> Result<Data, Error> {
                self.finish()
            }
        }
    )*};
}

sequences! {
    SerializeSeq::serialize_element SerializeTuple::serialize_element
    SerializeTupleStruct::serialize_field SerializeTupleVariant::serialize_field
}

impl ser::SerializeStructVariant for Items {
    type Ok = Data;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, _: &'static str, item: &T) -> Result<(), Error> {
        self.push(item)
    }

    /// The arguments after it keep their places.
    fn skip_field(&mut self, _: &'static str) -> Result<(), Error> {
        self.push(&())
    }

    fn end(self) -> Result<Data, Error> {
        self.finish()
    }
}

impl ser::SerializeMap for Items {
    type Ok = Data;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.push(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
        let key = self.items.last().and_then(Data::as_name).unwrap_or("value");
        self.items.push(item.serialize(self.writer).map_err(|error| error.under(key))?);
        Ok(())
    }

    fn end(self) -> Result<Data, Error> {
        let keys: Option<Vec<Key>> =
            self.items.iter().step_by(2).map(|key| Some(key.as_name()?.to_owned().into())).collect();
        let mut items = self.items.into_iter();
        let entries = std::iter::from_fn(|| items.next().zip(items.next()));
        Ok(match keys {
            Some(keys) => Data::Record(None, keys.into_iter().zip(entries.map(|(_, data)| data)).collect()),
            None => Data::Compound(None, entries.map(|(key, data)| Data::pair(key, data)).collect()),
        })
    }
}

struct Record {
    writer: Writer,
    name: &'static str,
    fields: Fields,
}

impl ser::SerializeStruct for Record {
    type Ok = Data;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &'static str, item: &T) -> Result<(), Error> {
        let data = match item.serialize(self.writer).map_err(|error| error.under(key))? {
            Data::Value(Value::Unknown) if is_option::<T>() && !is_optional_collection::<T>() => Data::Blank,
            data => data,
        };
        self.fields.push((key.into(), data));
        Ok(())
    }

    /// In a term, the arguments after it keep their places.
    fn skip_field(&mut self, key: &'static str) -> Result<(), Error> {
        self.fields.push((key.into(), Data::Skipped));
        Ok(())
    }

    fn end(self) -> Result<Data, Error> {
        Ok(Data::Record(Some(self.name), self.fields))
    }
}
