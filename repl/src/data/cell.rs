//! A cell's text and its value, in both directions.

use std::borrow::Cow;

use stagecue_engine::Value;

use super::json;

/// What a cell's text says, before its neighbours are considered.
pub enum Cell {
    Plain(Value),
    /// A number that depends on which mark is the decimal one, as it reads if this one is.
    Decimal {
        value: f64,
        mark: char,
        /// The mark could as well stand between thousands, as in `1,234`.
        may_be_grouped: bool,
    },
    /// `(5)` or `5-`: text, or a negative number as accountants write one.
    Signed,
}

impl Cell {
    #[inline]
    pub fn read(text: &str) -> Self {
        match integer(text) {
            Some(number) => Self::Plain(Value::Int(number)),
            None => Self::read_other(text.trim()),
        }
    }

    fn read_other(text: &str) -> Self {
        let inside = unguarded(text);
        if inside.len() < text.len() {
            return Self::Plain(inside.into());
        }
        Self::unlike_text(text).unwrap_or_else(|| Self::Plain(text.into()))
    }

    /// What trimmed text means, if not itself.
    fn unlike_text(text: &str) -> Option<Self> {
        match text.chars().next() {
            None => Some(Self::Plain(Value::Unknown)),
            // Spreadsheets change the case of these when they save.
            Some('T') if text == "TRUE" || text == "True" => Some(Self::Plain("true".into())),
            Some('F') if text == "FALSE" || text == "False" => Some(Self::Plain("false".into())),
            Some('(') => accountants(text[1..].strip_suffix(')')?),
            Some('0'..='9') if text.ends_with('-') => accountants(&text[..text.len() - 1]),
            Some('0'..='9' | '-' | '.') => number(text),
            Some('−') => number(&text.replacen('−', "-", 1)),
            Some('[' | '{') => json::compound(text).map(Self::Plain),
            Some(_) => None,
        }
    }
}

fn accountants(amount: &str) -> Option<Cell> {
    number(amount).map(|_| Cell::Signed)
}

/// Only an integer that prints as it was typed, so `007`, `+49301234` and a 20-digit code stay text.
#[inline]
fn integer(text: &str) -> Option<i64> {
    match text.as_bytes() {
        [b'0'] => Some(0),
        [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] => text.parse().ok(),
        _ => None,
    }
}

fn number(text: &str) -> Option<Cell> {
    if let Some(number) = integer(text) {
        return Some(Cell::Plain(Value::Int(number)));
    }
    let (sign, unsigned) = text.split_at(usize::from(text.starts_with('-')));
    let (mantissa, exponent) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let float = |whole: &str, fraction: &str| {
        let is_clean = is_digits(whole) && is_digits(fraction) && (whole.len() < 2 || !whole.starts_with('0'));
        let value: f64 = is_clean.then(|| format!("{sign}{whole}.{fraction}{exponent}"))?.parse().ok()?;
        value.is_finite().then_some(value)
    };
    let Some(at) = mantissa.rfind(['.', ',']) else {
        // `12E3` is more often a code than a number.
        let is_scientific = exponent.contains(['+', '-']);
        let value = if is_scientific { Value::Float(float(mantissa, "")?) } else { ungrouped(sign, unsigned)? };
        return Some(Cell::Plain(value));
    };
    let (whole, mark, fraction) = (&mantissa[..at], char::from(mantissa.as_bytes()[at]), &mantissa[at + 1..]);
    if fraction.is_empty() || (whole.is_empty() && mark == ',') {
        return None;
    }
    if is_digits(whole) {
        let may_be_grouped = exponent.is_empty() && groups(mantissa, &[mark]).is_some();
        return Some(Cell::Decimal { value: float(whole, fraction)?, mark, may_be_grouped });
    }
    let other_mark = if mark == '.' { ',' } else { '.' };
    let whole = groups(whole, &[other_mark, ' ']).or_else(|| groups(whole, &THOUSANDS))?;
    Some(Cell::Plain(Value::Float(float(&whole, fraction)?)))
}

/// What spreadsheets put between thousands, and nobody types in a code or a phone number.
const THOUSANDS: [char; 4] = ['\u{a0}', '\u{202f}', '\'', '’'];

fn ungrouped(sign: &str, text: &str) -> Option<Value> {
    integer(&format!("{sign}{}", groups(text, &THOUSANDS)?)).map(Value::Int)
}

/// The digits, if they stand in threes with separators between.
fn groups(text: &str, separators: &[char]) -> Option<String> {
    let (first, rest) = text.split_once(separators)?;
    let starts_well = (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0');
    let is_grouped = starts_well && rest.split(separators).all(|group| group.len() == 3 && is_digits(group));
    is_grouped.then(|| text.replace(separators, ""))
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A value typed on the command line or at a prompt: a number, a list in brackets, or a name, quoted or not.
pub fn typed_value(text: &str) -> Value {
    let text = text.trim();
    let inside = |open: char, close: char| text.strip_prefix(open)?.strip_suffix(close);
    if let Some(name) = inside('\'', '\'').or_else(|| inside('"', '"')) {
        return name.into();
    }
    match (Cell::read(text), inside('[', ']')) {
        _ if text == "nothing" => Value::List(Vec::new()),
        (Cell::Plain(Value::Name(_)), Some(items)) => {
            Value::List(items.split(',').filter(|item| !item.trim().is_empty()).map(typed_value).collect())
        }
        (Cell::Plain(Value::Unknown | Value::Name(_)) | Cell::Signed | Cell::Decimal { mark: ',', .. }, _) => {
            text.into()
        }
        (Cell::Plain(value), _) => value,
        (Cell::Decimal { value, .. }, _) => Value::Float(value),
    }
}

/// The text that [`Cell::read`] turns back into this value.
pub fn write(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Unknown => "".into(),
        Value::Int(number) => number.to_string().into(),
        Value::Float(number) => serde_json::Value::from(*number).to_string().into(),
        Value::Name(name) => guarded(name),
        Value::Instance { .. } => guarded(&value.to_string()).into_owned().into(),
        Value::List(_) | Value::Term(..) => json::encode(value).to_string().into(),
    }
}

/// Puts in single quotes a text that a spreadsheet would run as a formula, or that would not read back as itself.
pub fn guarded(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}'").into() } else { text.into() }
}

/// The reverse of [`guarded`]. Quotes that it would not have put there are part of the text.
pub fn unguarded(text: &str) -> &str {
    unquoted(text).filter(|inside| needs_guard(inside)).unwrap_or(text)
}

fn needs_guard(mut text: &str) -> bool {
    while let Some(inside) = unquoted(text) {
        text = inside;
    }
    text.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        || text.trim().len() < text.len()
        || Cell::unlike_text(text).is_some()
}

fn unquoted(text: &str) -> Option<&str> {
    text.strip_prefix('\'')?.strip_suffix('\'')
}
