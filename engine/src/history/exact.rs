//! Values in saved files, where nothing may be lost.
//!
//! A number or a name is itself. Anything else is one flat sequence in prefix order, since readers limit nesting:
//! `f(1, [a])` is `[{"term": ["f", 2]}, 1, {"list": 1}, "a"]`.

use serde::de::{self, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize, Serializer};
use stagecue_dsl::ir::Name;

use crate::{Value, limits};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Exact(pub Value);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Marker {
    List(usize),
    Term(Name, usize),
    Instance(Name, u64),
}

#[derive(Serialize)]
#[serde(untagged)]
enum Token {
    Plain(Value),
    Marker(Marker),
}

fn flatten(value: &Value, tokens: &mut Vec<Token>) {
    let (marker, items) = match value {
        Value::List(items) => (Marker::List(items.len()), &items[..]),
        Value::Term(name, items) => (Marker::Term(name.clone(), items.len()), &items[..]),
        Value::Instance { frame, serial } => (Marker::Instance(frame.clone(), *serial), &[][..]),
        plain => return tokens.push(Token::Plain(plain.clone())),
    };
    tokens.push(Token::Marker(marker));
    items.iter().for_each(|item| flatten(item, tokens));
}

impl Serialize for Exact {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut tokens = Vec::new();
        flatten(&self.0, &mut tokens);
        if let [only] = &tokens[..] { only.serialize(serializer) } else { tokens.serialize(serializer) }
    }
}

/// Makes the value that begins with this token. `next` gives those that follow.
fn build<E: Error>(token: Token, next: &mut impl FnMut() -> Result<Option<Token>, E>, depth: u32) -> Result<Value, E> {
    // A match's things are a list around values that may themselves be as deep as values go.
    if depth > limits::VALUE_DEPTH + 2 {
        return Err(E::custom("a value is nested too deep"));
    }
    let mut item = |_| build(next()?.ok_or_else(|| E::custom("a list or a term is cut short"))?, next, depth + 1);
    Ok(match token {
        Token::Plain(value) => value,
        Token::Marker(Marker::Instance(frame, serial)) => Value::Instance { frame, serial },
        Token::Marker(Marker::List(length)) => Value::List((0..length).map(&mut item).collect::<Result<_, _>>()?),
        Token::Marker(Marker::Term(name, arity)) => {
            Value::Term(name, (0..arity).map(&mut item).collect::<Result<_, _>>()?)
        }
    })
}

struct TokenVisitor;

impl<'de> Visitor<'de> for TokenVisitor {
    type Value = Token;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a saved value")
    }

    fn visit_unit<E: Error>(self) -> Result<Token, E> {
        Ok(Token::Plain(Value::Unknown))
    }

    fn visit_i64<E: Error>(self, int: i64) -> Result<Token, E> {
        Ok(Token::Plain(int.into()))
    }

    fn visit_u64<E: Error>(self, int: u64) -> Result<Token, E> {
        self.visit_i64(int.try_into().map_err(E::custom)?)
    }

    fn visit_f64<E: Error>(self, float: f64) -> Result<Token, E> {
        Ok(Token::Plain(float.into()))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Token, E> {
        Ok(Token::Plain(text.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Token, A::Error> {
        Marker::deserialize(de::value::MapAccessDeserializer::new(map)).map(Token::Marker)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut tokens: A) -> Result<Token, A::Error> {
        let first = tokens.next_element()?.ok_or_else(|| A::Error::custom("a value is empty"))?;
        build(first, &mut || tokens.next_element(), 0).map(Token::Plain)
    }
}

impl<'de> Deserialize<'de> for Token {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TokenVisitor)
    }
}

impl<'de> Deserialize<'de> for Exact {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        build(Token::deserialize(deserializer)?, &mut || Ok(None), 0).map(Self)
    }
}
