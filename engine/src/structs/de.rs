//! From values to Rust data.

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};
use serde::forward_to_deserialize_any;
use stagecue_dsl::ir::Name;

use super::option::is_optional_collection;
use super::value::VALUE;
use super::{deeper, mismatch, rule_name};
use crate::{Error, Session, Value};

/// Reads one value. With a session, it can read an instance's slots too.
pub struct Reader<'a> {
    value: &'a Value,
    session: Option<&'a mut Session>,
    depth: u32,
    /// The host asked for its slots, so a type that would take anything gets those rather than its name.
    is_owner: bool,
    /// It is a `nothing` that its owner was given, rather than a default or an item that stands for `None`.
    is_own_nothing: bool,
}

impl<'a> Reader<'a> {
    pub fn new(value: &'a Value, session: Option<&'a mut Session>) -> Self {
        Self { value, session, depth: 0, is_owner: false, is_own_nothing: false }
    }

    pub fn of_owner(owner: &'a Value, session: &'a mut Session) -> Self {
        Self { is_owner: true, ..Self::new(owner, Some(session)) }
    }

    fn inner<'b>(&'b mut self, value: &'b Value) -> Result<Reader<'b>, Error> {
        Ok(Reader { depth: deeper(self.depth)?, ..Reader::new(value, self.session.as_deref_mut()) })
    }

    /// The session, if the value has slots in it.
    fn owning(&mut self) -> Option<&mut Session> {
        self.session.as_deref_mut().filter(|session| session.is_owner(self.value))
    }

    fn items<'de, V: Visitor<'de>>(self, items: &[Value], visitor: V) -> Result<V::Value, Error> {
        let mut access = Items { outer: self, items, next: 0 };
        let data = visitor.visit_seq(&mut access)?;
        match access.next == items.len() {
            true => Ok(data),
            false => Err(mismatch(format!("expected {} items, and found {}", access.next, items.len()))),
        }
    }

    fn entries<'de, V: Visitor<'de>>(
        self,
        entries: impl Iterator<Item = (Key<'a>, &'a Value)>,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_map(Entries { outer: self, entries, present: (Key::Text(""), &Value::Unknown) })
    }

    fn unexpected(&self, expected: &dyn de::Expected) -> Error {
        let found = match self.value {
            Value::Unknown => "no value".into(),
            Value::Int(_) | Value::Float(_) => format!("the number {}", self.value),
            Value::Name(name) => format!("the name `{name:.80}`"),
            Value::Instance { .. } if self.session.as_ref().is_some_and(|it| !it.is_owner(self.value)) => {
                format!("`{}`, which has been destroyed", self.value)
            }
            Value::Instance { .. } => format!("the instance `{}`", self.value),
            Value::List(items) if items.is_empty() => "`nothing`".into(),
            Value::List(_) => "a list".into(),
            Value::Term(name, _) => format!("the term `{name:.80}(…)`"),
        };
        mismatch(format!("expected {expected}, and found {found}"))
    }
}

macro_rules! numbers {
    ($read:ident, $visit:ident: $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            match self.value.$read() {
                Some(number) => visitor.$visit(number),
                None => Err(self.unexpected(&visitor)),
            }
        }
    )*};
}

macro_rules! same_as {
    ($target:ident: $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Error;

    numbers! { as_f64, visit_f64: deserialize_f32 deserialize_f64 }
    numbers! { as_i64, visit_i64:
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    }
    same_as! { deserialize_str: deserialize_string deserialize_char deserialize_identifier }
    same_as! { deserialize_seq: deserialize_bytes deserialize_byte_buf }
    same_as! { deserialize_ignored_any: deserialize_unit }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value {
            _ if self.is_owner => self.deserialize_map(visitor),
            Value::Unknown => visitor.visit_unit(),
            Value::Int(int) => visitor.visit_i64(*int),
            Value::Float(float) => visitor.visit_f64(*float),
            Value::Name(name) if matches!(&**name, "true" | "false") => self.deserialize_bool(visitor),
            Value::List(items) => self.items(items, visitor),
            Value::Name(_) | Value::Instance { .. } | Value::Term(..) => self.deserialize_str(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value.as_name() {
            Some("true" | "yes") => visitor.visit_bool(true),
            Some("false" | "no") => visitor.visit_bool(false),
            _ => Err(self.unexpected(&"`true`, `false`, `yes` or `no`")),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value {
            Value::Name(name) => visitor.visit_str(name),
            Value::Unknown | Value::List(_) => Err(self.unexpected(&visitor)),
            value => visitor.visit_string(value.to_string()),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let is_none = match self.is_own_nothing {
            true => !is_optional_collection::<V::Value>(),
            false => matches!(self.value, Value::Unknown) || self.value.is_nothing(),
        };
        if is_none { visitor.visit_none() } else { visitor.visit_some(Self { depth: deeper(self.depth)?, ..self }) }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &str, visitor: V) -> Result<V::Value, Error> {
        let reader = Self { depth: deeper(self.depth)?, is_owner: self.is_owner && name != VALUE, ..self };
        let (name, rest) = match reader.value {
            Value::Instance { frame, serial } if name == VALUE => (frame, Value::Int(*serial as i64)),
            Value::Term(functor, arguments) if name == VALUE => (functor, Value::List(arguments.clone())),
            _ => return visitor.visit_newtype_struct(reader),
        };
        visitor.visit_enum(Variant { outer: reader, name, arguments: &[rest] })
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.value {
            Value::List(items) => self.items(items, visitor),
            _ => Err(self.unexpected(&visitor)),
        }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        match self.value {
            Value::Term(_, arguments) => self.items(arguments, visitor),
            _ => self.deserialize_seq(visitor),
        }
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, length: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        let value = self.value;
        if let Some(session) = self.owning() {
            let slots = session.slots(value)?;
            return self.inner(value)?.entries(slots.iter().map(|it| (Key::Text(&it.name), &it.value)), visitor);
        }
        let pair = |item| match Value::as_list(item) {
            Some([key, value]) => Some((Key::Value(key), value)),
            _ => None,
        };
        match value.as_list().and_then(|items| items.iter().map(pair).collect::<Option<Vec<_>>>()) {
            Some(pairs) => self.entries(pairs.into_iter(), visitor),
            None => Err(self.unexpected(&"an instance, or a list of `[key, value]`")),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        mut self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let value = self.value;
        if let Value::Term(_, arguments) = value {
            return self.items(arguments, visitor);
        }
        let Some(session) = self.owning() else { return Err(self.unexpected(&visitor)) };
        let values = fields.iter().map(|field| session.get(value, field)).collect::<Result<Vec<_>, _>>()?;
        let known = fields.iter().zip(&values).filter(|(_, value)| !matches!(value, Value::Unknown));
        self.inner(value)?.entries(known.map(|(field, value)| (Key::Text(field), value)), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let Some((name, arguments)) = self.value.as_fact() else { return Err(self.unexpected(&visitor)) };
        let variant = variants.iter().find(|&&variant| variant == name || rule_name(variant) == name);
        // A name that is no variant's goes through, for `#[serde(other)]`.
        visitor.visit_enum(Variant { outer: self, name: variant.unwrap_or(&name), arguments })
    }
}

struct Items<'a, 'i> {
    outer: Reader<'a>,
    items: &'i [Value],
    next: usize,
}

impl<'de> de::SeqAccess<'de> for Items<'_, '_> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Error> {
        let Some(item) = self.items.get(self.next) else { return Ok(None) };
        self.next += 1;
        seed.deserialize(self.outer.inner(item)?).map(Some).map_err(|error| error.under(self.next - 1))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len() - self.next)
    }
}

#[derive(Clone, Copy)]
enum Key<'a> {
    Text(&'a str),
    Value(&'a Value),
}

struct Entries<'a, I> {
    outer: Reader<'a>,
    entries: I,
    present: (Key<'a>, &'a Value),
}

impl<'de, 'a, I: Iterator<Item = (Key<'a>, &'a Value)>> de::MapAccess<'de> for Entries<'a, I> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Error> {
        let Some(entry) = self.entries.next() else { return Ok(None) };
        self.present = entry;
        match entry.0 {
            Key::Text(text) => seed.deserialize(StrDeserializer::new(text)),
            Key::Value(key) => seed.deserialize(self.outer.inner(key)?),
        }
        .map(Some)
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, Error> {
        let (key, value) = self.present;
        let is_own_nothing = match (key, &self.outer.session) {
            (Key::Text(slot), Some(session)) => value.is_nothing() && session.has_own(self.outer.value, slot),
            _ => false,
        };
        seed.deserialize(Reader { is_own_nothing, ..self.outer.inner(value)? }).map_err(|error| match key {
            Key::Text(text) => error.under(text),
            Key::Value(key) => error.under(key),
        })
    }
}

struct Variant<'a, 'v> {
    outer: Reader<'a>,
    name: &'v str,
    arguments: &'v [Value],
}

impl Variant<'_, '_> {
    fn miscounted(&self, expected: &str) -> Error {
        mismatch(format!("expected {expected} for `{}`, and found {}", self.name, self.arguments.len()))
    }
}

impl<'de> de::EnumAccess<'de> for Variant<'_, '_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<(T::Value, Self), Error> {
        Ok((seed.deserialize(StrDeserializer::<Error>::new(self.name))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_, '_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        if self.arguments.is_empty() { Ok(()) } else { Err(self.miscounted("no arguments")) }
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(mut self, seed: T) -> Result<T::Value, Error> {
        let [argument] = self.arguments else { return Err(self.miscounted("1 argument")) };
        seed.deserialize(self.outer.inner(argument)?)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        self.outer.items(self.arguments, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        self.outer.items(self.arguments, visitor)
    }
}

/// Reads one match of a query.
pub struct Row<'a> {
    pub variables: &'a [Name],
    pub values: &'a [Value],
    pub session: &'a mut Session,
}

impl<'de> Deserializer<'de> for Row<'_> {
    type Error = Error;

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit_struct
        newtype_struct enum identifier ignored_any map
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let entries = self.variables.iter().map(|variable| Key::Text(variable)).zip(self.values);
        Reader::new(&Value::Unknown, Some(self.session)).entries(entries, visitor)
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        Reader::new(&Value::Unknown, Some(self.session)).items(self.values, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, _: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let entry = |field: &&'static str| match self.variables.iter().position(|it| letters(it).eq(letters(field))) {
            Some(index) => Ok((Key::Text(field), &self.values[index])),
            None => Err(mismatch(format!("the query has no such variable; it binds {}", self.variables.join(", ")))
                .under(field)),
        };
        let entries = fields.iter().map(entry).collect::<Result<Vec<_>, _>>()?;
        Reader::new(&Value::Unknown, Some(self.session)).entries(entries.into_iter(), visitor)
    }
}

/// What `unit_price`, `UnitPrice` and `Unit_price` have in common.
fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|&letter| letter != '_').flat_map(char::to_lowercase)
}
