//! JSON and JSON Lines.

use std::borrow::Cow;
use std::fmt;

use indexmap::IndexMap;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};
use stagecue_engine::Value;

use super::columns::Target;
use super::{Row, Visit, fault};
use crate::console::counted;
use crate::failure::{Failure, Result};
use crate::files::Text;

/// Where each record of a file starts, and which column each key means.
pub struct Records {
    starts: Vec<u32>,
    columns: IndexMap<String, usize>,
}

impl Records {
    /// Finds the records, and returns the names of the columns too, in order of first appearance.
    pub fn open(file: &Text, target: &Target<'_>) -> Result<(Self, Vec<String>)> {
        let offset = |record: &RawValue| (record.get().as_ptr() as usize - file.text.as_ptr() as usize) as u32;
        let starts = find_records(&file.text, target).map_err(|error| malformed(file, &error))?;
        let mut records = Self { starts: starts.into_iter().map(offset).collect(), columns: IndexMap::new() };
        let mut names = indexmap::IndexSet::new();
        for row in rows(&records.starts) {
            let fields = fields(file, row, target.is_frame())?;
            if fields.is_positional && row.number > 1 && fields.entries.len() != names.len() {
                let (found, wanted) = (counted(fields.entries.len(), "value"), names.len());
                let message = format!("row {} has {found}, but those above it have {wanted}", row.number);
                return Err(row.fault(file, message, "every row of a fact needs the same number"));
            }
            for (position, (key, _)) in fields.entries.into_iter().enumerate() {
                if records.column(&key, position).is_none() {
                    let (column, _) = names.insert_full(target.column(&key));
                    records.columns.insert(key.into_owned(), column);
                }
            }
        }
        Ok((records, names.into_iter().collect()))
    }

    pub fn each(&self, file: &Text, width: usize, visit: Visit<'_>) -> Result {
        let mut values = Vec::new();
        for row in rows(&self.starts) {
            values.clear();
            values.resize(width, Value::Unknown);
            for (position, (key, raw)) in fields(file, row, false)?.entries.into_iter().enumerate() {
                let refuse = |cause: &dyn fmt::Display| {
                    row.fault(
                        file,
                        format_args!("row {} cannot be loaded", row.number),
                        format_args!("`{key}` {cause}"),
                    )
                };
                let Some(column) = self.column(&key, position) else { continue };
                let value = &mut values[column];
                if !matches!(value, Value::Unknown) {
                    return Err(refuse(&"is given twice"));
                }
                *value = decode(raw.get()).map_err(|cause| refuse(&cause))?;
            }
            visit(&values, row)?;
        }
        Ok(())
    }

    /// Records mostly have their keys in one order, which saves hashing them.
    fn column(&self, key: &str, position: usize) -> Option<usize> {
        let usual = self.columns.get_index(position).filter(|(usual, _)| *usual == key);
        usual.map(|(_, column)| column).or_else(|| self.columns.get(key)).copied()
    }
}

fn rows(starts: &[u32]) -> impl Iterator<Item = Row> {
    starts.iter().zip(1..).map(|(&start, number)| Row { number, start: start as usize })
}

/// The records of an array, of an object that only wraps one, or of values that follow each other.
fn find_records<'a>(text: &'a str, target: &Target<'_>) -> serde_json::Result<Vec<&'a RawValue>> {
    let holds_records =
        |text: &str| text.strip_prefix('[').is_some_and(|items| items.trim_start().starts_with(['{', '[', ']']));
    if holds_records(text.trim_start())
        && let Ok(records) = serde_json::from_str(text)
    {
        return Ok(records);
    }
    let values =
        serde_json::Deserializer::from_str(text).into_iter().collect::<serde_json::Result<Vec<&RawValue>>>()?;
    let [only] = values[..] else { return Ok(values) };
    let Ok(Fields { entries, is_positional: false }) = serde_json::from_str(only.get()) else { return Ok(values) };
    let arrays: Vec<_> = entries.iter().filter(|(_, raw)| holds_records(raw.get())).collect();
    match (arrays.iter().find(|(key, _)| key == target.name), &arrays[..]) {
        _ if entries.iter().any(|(key, _)| target.slot(key).is_some()) => Ok(values),
        (Some((_, array)), _) | (None, [(_, array)]) => serde_json::from_str(array.get()),
        _ => Ok(values),
    }
}

fn fields(file: &Text, row: Row, needs_keys: bool) -> Result<Fields<'_>> {
    match Fields::deserialize(&mut serde_json::Deserializer::from_str(&file.text[row.start..])) {
        Ok(fields) if !(fields.is_positional && needs_keys) => Ok(fields),
        _ => {
            let message = format!("row {} is not an object", row.number);
            Err(row.fault(file, message, r#"expected a record such as {"id": 1}; a fact's may also be an array"#))
        }
    }
}

fn malformed(file: &Text, error: &serde_json::Error) -> Failure {
    let line_start: usize = file.text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = line_start + error.column().saturating_sub(1);
    let text = error.to_string();
    let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause);
    let (line, _) = file.source().line_and_column(file.text.floor_char_boundary(at) as u32);
    fault(file, at..at + 1, format_args!("line {line} is not valid JSON"), cause)
}

/// A record's keys and unread values, in the file's order. An array's keys are its positions.
struct Fields<'a> {
    entries: Vec<(Cow<'a, str>, &'a RawValue)>,
    is_positional: bool,
}

#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(Fields { entries: Vec::with_capacity(8), is_positional: false })
    }
}

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> std::result::Result<Self, A::Error> {
        while let Some((Key(key), raw)) = map.next_entry()? {
            self.entries.push((key, raw));
        }
        Ok(self)
    }

    fn visit_seq<A: serde::de::SeqAccess<'de>>(mut self, mut items: A) -> std::result::Result<Self, A::Error> {
        while let Some(raw) = items.next_element()? {
            self.entries.push(((self.entries.len() + 1).to_string().into(), raw));
        }
        Ok(Self { is_positional: true, ..self })
    }
}

/// The value of some JSON. An integer beyond 64 bits stays text, with all its digits.
fn decode(text: &str) -> std::result::Result<Value, String> {
    if text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') {
        return Ok(text.parse().map_or_else(|_| text.into(), Value::Int));
    }
    if let Some(inside) = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'))
        && !inside.contains('\\')
    {
        return Ok(inside.into());
    }
    convert(serde_json::from_str(text).map_err(|error| format!("cannot be read: {error} of its value"))?)
}

fn convert(json: Json) -> std::result::Result<Value, String> {
    let item = |json| match convert(json)? {
        Value::Unknown => Err("has `null` in a list, which cannot hold an unknown value".to_string()),
        value => Ok(value),
    };
    Ok(match json {
        Json::Null => Value::Unknown,
        Json::Bool(truth) => truth.to_string().into(),
        Json::String(text) => text.into(),
        Json::Number(number) => match (number.as_i64(), number.as_f64().filter(|_| number.is_f64())) {
            (Some(integer), _) => Value::Int(integer),
            (None, Some(float)) => Value::Float(float),
            (None, None) => number.to_string().into(),
        },
        Json::Array(items) => Value::List(items.into_iter().map(item).collect::<std::result::Result<_, _>>()?),
        Json::Object(mut object) => match (object.get("term").cloned(), object.len(), object.get_mut("arguments")) {
            (Some(Json::String(name)), 2, Some(Json::Array(items))) => {
                Value::Term(name.into(), items.drain(..).map(item).collect::<std::result::Result<_, _>>()?)
            }
            _ => {
                let known = object.into_iter().filter(|(_, value)| !value.is_null());
                let terms = known.map(|(key, value)| Ok(Value::Term(key.into(), vec![item(value)?])));
                Value::List(terms.collect::<std::result::Result<_, String>>()?)
            }
        },
    })
}

/// The list or term that a cell holds, if it is written as [`encode`] writes one.
pub fn compound(text: &str) -> Option<Value> {
    decode(text).ok().filter(|value| text.starts_with('[') || matches!(value, Value::Term(..)))
}

pub fn encode(value: &Value) -> Json {
    match value {
        Value::Unknown => Json::Null,
        Value::Int(number) => (*number).into(),
        Value::Float(number) => (*number).into(),
        Value::Name(name) => (**name).into(),
        Value::Instance { .. } => value.to_string().into(),
        Value::List(items) => items.iter().map(encode).collect(),
        Value::Term(name, items) => json!({ "term": name, "arguments": items.iter().map(encode).collect::<Json>() }),
    }
}
