//! A cell's text and its value, in both directions.

use std::borrow::Cow;

use stagecue_engine::Value;

use super::json;

/// What a cell's text says, before its neighbours are considered.
pub enum Cell<'a> {
    Text(&'a str),
    /// Any other value that needs no neighbours.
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

impl<'a> Cell<'a> {
    pub fn read(text: &'a str) -> Self {
        let text = text.trim();
        let inside = unguarded(text);
        if inside.len() < text.len() {
            return Self::Text(inside);
        }
        Self::unlike_text(text).unwrap_or(Self::Text(text))
    }

    /// What trimmed text means, if not itself.
    fn unlike_text(text: &str) -> Option<Self> {
        match text.chars().next() {
            None => Some(Self::Plain(Value::Unknown)),
            // Spreadsheets change the case of these when they save.
            Some('T') if text == "TRUE" || text == "True" => Some(Self::Text("true")),
            Some('F') if text == "FALSE" || text == "False" => Some(Self::Text("false")),
            Some('(') => accountants(text[1..].strip_suffix(')')?),
            Some('0'..='9') if text.ends_with('-') => accountants(&text[..text.len() - 1]),
            Some('0'..='9' | '-' | '.') => number(text),
            Some('−') => number(&text.replacen('−', "-", 1)),
            Some('[' | '{') => json::compound(text).map(Self::Plain),
            Some(_) => None,
        }
    }
}

fn accountants(amount: &str) -> Option<Cell<'static>> {
    number(amount).map(|_| Cell::Signed)
}

/// Only an integer that prints as it was typed, so `007`, `+49301234` and a 20-digit code stay text.
#[inline]
pub fn integer(text: &[u8]) -> Option<i64> {
    match text {
        [b'1'..=b'9', ..] => 0i64.checked_add_unsigned(magnitude(text)?),
        [b'0'] => Some(0),
        [b'-', digits @ ..] if !digits.starts_with(b"0") => 0i64.checked_sub_unsigned(magnitude(digits)?),
        _ => None,
    }
}

#[inline]
fn magnitude(digits: &[u8]) -> Option<u64> {
    // So few cannot overflow.
    let digits = Some(digits).filter(|digits| (1..=19).contains(&digits.len()))?;
    digits.iter().try_fold(0, |sum, digit| digit.is_ascii_digit().then(|| sum * 10 + u64::from(digit - b'0')))
}

fn number(text: &str) -> Option<Cell<'static>> {
    let (whole, rest) = split_digits(text.strip_prefix('-').unwrap_or(text));
    let (fraction, exponent) = split_digits(rest.get(1..).unwrap_or_default());
    let finite = |text: &str| text.parse().ok().filter(|value: &f64| value.is_finite());
    match rest.as_bytes() {
        [] => integer(text.as_bytes()).map(Value::Int).map(Cell::Plain),
        _ if whole.len() > 1 && whole.starts_with('0') => None,
        // Without a sign, `12E3` is more often a code than a number.
        [b'e' | b'E', b'+' | b'-', ..] => finite(text).map(Value::Float).map(Cell::Plain),
        [b',', ..] if whole.is_empty() => None,
        &[mark @ (b'.' | b','), b'0'..=b'9', ..] if exponent.is_empty() || exponent.starts_with(['e', 'E']) => {
            let value = if mark == b'.' { finite(text) } else { finite(&text.replace(',', ".")) }?;
            let may_be_grouped = is_first_group(whole) && fraction.len() == 3 && exponent.is_empty();
            Some(Cell::Decimal { value, mark: mark.into(), may_be_grouped })
        }
        _ if is_first_group(whole) => grouped(text).map(Cell::Plain),
        _ => None,
    }
}

/// A number with marks between its thousands that cannot be taken for decimal ones.
fn grouped(text: &str) -> Option<Value> {
    let (sign, unsigned) = text.split_at(usize::from(text.starts_with('-')));
    let Some((whole, fraction)) = unsigned.rsplit_once(['.', ',']) else {
        return integer(format!("{sign}{}", groups(unsigned, &THOUSANDS)?).as_bytes()).map(Value::Int);
    };
    let other_mark = if unsigned[whole.len()..].starts_with('.') { ',' } else { '.' };
    let whole = groups(whole, &[other_mark, ' ']).or_else(|| groups(whole, &THOUSANDS))?;
    let value: f64 = format!("{sign}{whole}.{fraction}").parse().ok()?;
    (is_digits(fraction) && value.is_finite()).then_some(Value::Float(value))
}

/// What spreadsheets put between thousands, and nobody types in a code or a phone number.
const THOUSANDS: [char; 4] = ['\u{a0}', '\u{202f}', '\'', '’'];

/// The digits, if they stand in threes with separators between.
fn groups(text: &str, separators: &[char]) -> Option<String> {
    let (first, rest) = text.split_once(separators)?;
    let is_grouped = is_first_group(first) && rest.split(separators).all(|group| group.len() == 3 && is_digits(group));
    is_grouped.then(|| text.replace(separators, ""))
}

fn is_first_group(text: &str) -> bool {
    text.len() <= 3 && is_digits(text) && !text.starts_with('0')
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && split_digits(text).1.is_empty()
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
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
        (Cell::Text(_), Some(items)) => {
            Value::List(items.split(',').filter(|item| !item.trim().is_empty()).map(typed_value).collect())
        }
        (Cell::Text(_) | Cell::Plain(Value::Unknown) | Cell::Signed | Cell::Decimal { mark: ',', .. }, _) => {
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
