//! The built-in functions.

use std::fmt::Write;

use chrono::{Datelike, NaiveDate, TimeDelta};
use stagecue_dsl::ir::{Builtin, Fold, Name, Operator};

use crate::Session;
use crate::board::{Number, Word, check_size, check_text, mix};
use crate::compile::Code;
use crate::error::{Fallible, Fault};

/// The arguments of one call, each taken as the kind of value that the function needs.
struct Arguments<'a> {
    session: &'a Session,
    builtin: Builtin,
    words: &'a [Word],
}

impl Arguments<'_> {
    fn wrong(&self, at: usize, needed: &str) -> Fault {
        let given = self.session.board.heap.describe(self.words[at]);
        Fault::new(format!("`{}` needs {needed}, but was given {given}", self.builtin.name()))
    }

    fn number(&self, at: usize) -> Fallible<Number> {
        self.session.board.heap.number(self.words[at]).ok_or_else(|| self.wrong(at, "a number"))
    }

    fn whole(&self, at: usize) -> Fallible<i64> {
        self.number(at).ok().and_then(Number::whole).ok_or_else(|| self.wrong(at, "a whole number"))
    }

    fn list(&self, at: usize) -> Fallible<&[Word]> {
        self.session.board.heap.as_list(self.words[at]).ok_or_else(|| self.wrong(at, "a list"))
    }

    /// Only in its one spelling, so that dates which are equal, or in order, are so as texts too.
    fn date(&self, at: usize) -> Fallible<NaiveDate> {
        let text = self.session.board.heap.text(self.words[at]);
        let date = text.and_then(|text| text.parse().ok().filter(|&date| date_text(date).as_deref() == Some(text)));
        date.ok_or_else(|| self.wrong(at, "a date such as '2026-04-06'"))
    }

    /// Any value, as it prints.
    fn text(&self, at: usize) -> Fallible<Name> {
        let name = self.session.board.heap.text(self.words[at]).cloned();
        name.map_or_else(|| Ok(self.session.printed(&self.words[at..=at], "")?.into()), Ok)
    }
}

/// A result that is not in the heap yet.
enum Made {
    Word(Word),
    Number(Number),
    Text(String),
    List(Vec<Word>),
    Texts(Vec<String>),
}

impl Session {
    pub(super) fn builtin(&mut self, code: &Code, builtin: Builtin, words: &[Word]) -> Fallible<Word> {
        let made = match builtin {
            Builtin::Min | Builtin::Max => {
                let values = if let [list] = words { self.items(list) } else { words }.to_vec();
                return self.fold_values(if builtin == Builtin::Min { Fold::Minimum } else { Fold::Maximum }, values);
            }
            Builtin::Random => {
                self.random = self.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
                random(&Arguments { session: self, builtin, words }, mix(mix(self.random, 1), 2))?
            }
            Builtin::FrameOf => {
                let index = words[0].as_object();
                index.filter(|_| self.tracking).inspect(|&index| self.network.watchers.read_existence(index));
                let frame = index.and_then(|index| self.board.objects.get(index).instance_of());
                Made::Word(
                    frame.map_or(Word::UNKNOWN, |frame| Word::object(code.symbols.schema.frames[frame as usize].name)),
                )
            }
            Builtin::MakeTerm => {
                let arguments = Arguments { session: self, builtin, words };
                self.board.heap.text(words[0]).ok_or_else(|| arguments.wrong(0, "a name"))?;
                let items = arguments.list(1)?.to_vec();
                return self.board.heap.compound(words[0], items);
            }
            Builtin::NumbersFrom => {
                let arguments = Arguments { session: self, builtin, words };
                let (from, to) = (arguments.whole(0)?, arguments.whole(1)?);
                check_size(to.saturating_sub(from).max(0) as usize)?;
                Made::List((from..=to).map(|number| self.board.heap.int(number)).collect())
            }
            Builtin::DefinitionsOf => {
                Made::Texts(self.board.heap.text(words[0]).map_or_else(Vec::new, |name| definitions(code, name)))
            }
            // In a condition, arithmetic on `nothing` is as false as on an unknown value.
            _ if is_numeric(builtin) && self.searching > 0 && words.contains(&Word::NOTHING) => {
                Made::Word(Word::UNKNOWN)
            }
            _ if is_numeric(builtin) => Made::Number(numeric(&Arguments { session: self, builtin, words })?),
            _ => structural(&Arguments { session: self, builtin, words })?,
        };
        let heap = &mut self.board.heap;
        match made {
            Made::Word(word) => Ok(word),
            Made::Number(number) => Ok(heap.word(number)),
            Made::Text(text) => heap.name(&text),
            Made::List(items) => heap.list(items),
            Made::Texts(texts) => {
                texts.iter().map(|text| heap.name(text)).collect::<Fallible<Vec<_>>>().and_then(|it| heap.list(it))
            }
        }
    }

    /// Values as they print, with a separator between.
    pub(crate) fn printed(&self, values: &[Word], separator: &str) -> Fallible<String> {
        /// Refuses to grow past the limit, since a short list can hold one long text many times.
        struct Bounded(String);
        impl Write for Bounded {
            fn write_str(&mut self, more: &str) -> std::fmt::Result {
                check_text(self.0.len() + more.len()).map(|()| self.0.push_str(more)).map_err(|_| std::fmt::Error)
            }
        }
        let mut text = Bounded(String::new());
        for (index, &value) in values.iter().enumerate() {
            if write!(text, "{}{}", if index == 0 { "" } else { separator }, self.board.heap.export(value)).is_err() {
                check_text(usize::MAX)?;
            }
        }
        Ok(text.0)
    }
}

fn random(arguments: &Arguments, bits: u64) -> Fallible<Made> {
    Ok(Made::Number(match arguments.number(0)? {
        Number::Int(bound @ 1..) => Number::Int(((u128::from(bits) * bound as u128) >> 64) as i64),
        Number::Float(bound) if bound > 0.0 => Number::Float((bits >> 11) as f64 / (1u64 << 53) as f64 * bound),
        _ => return Err(arguments.wrong(0, "a number above 0")),
    }))
}

fn definitions(code: &Code, name: &str) -> Vec<String> {
    let program = code.program();
    let relations = |is_action| {
        program.relations.iter().any(|((own, _), relation)| &**own == name && relation.is_action == is_action)
    };
    let kinds = [
        ("rule", program.rules.contains_key(name)),
        ("ruleset", program.rulesets.contains_key(name)),
        ("frame", program.frames.contains_key(name)),
        ("action", relations(true)),
        ("relation", relations(false)),
        ("function", program.functions.keys().any(|(own, _)| &**own == name)),
    ];
    kinds.iter().filter(|kind| kind.1).map(|kind| kind.0.into()).collect()
}

fn is_numeric(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(builtin, Abs | Floor | Ceiling | Round | Truncate | Sign | Sqrt | Exp | Ln | Sin | Cos | Tan | Atan2)
}

fn numeric(arguments: &Arguments) -> Fallible<Number> {
    let number = arguments.number(0)?;
    let float = number.to_f64();
    let whole = |round: fn(f64) -> f64| Number::exact(number.whole().or(Number::Float(round(float)).whole()));
    match arguments.builtin {
        Builtin::Abs if float < 0.0 => Number::Int(0).apply(Operator::Subtract, number),
        Builtin::Abs => Ok(number),
        Builtin::Floor => whole(f64::floor),
        Builtin::Ceiling => whole(f64::ceil),
        Builtin::Truncate => whole(f64::trunc),
        Builtin::Round if arguments.words.len() == 1 => whole(f64::round),
        Builtin::Round => round_to(number, arguments.whole(1)?),
        Builtin::Sign => Ok(Number::Int(number.compare(Number::Int(0)) as i64)),
        Builtin::Sqrt if float < 0.0 => Err(arguments.wrong(0, "a number that is not negative")),
        Builtin::Sqrt => Number::finite(float.sqrt()),
        Builtin::Ln if float <= 0.0 => Err(arguments.wrong(0, "a number above 0")),
        Builtin::Ln => Number::finite(float.ln()),
        Builtin::Exp => Number::finite(float.exp()),
        Builtin::Sin => Number::finite(float.sin()),
        Builtin::Cos => Number::finite(float.cos()),
        Builtin::Tan => Number::finite(float.tan()),
        _ => Number::finite(float.atan2(arguments.number(1)?.to_f64())),
    }
}

/// Moves the decimal point in the number as it prints, so that 1.005 rounds up as its author expects.
fn round_to(number: Number, decimals: i64) -> Fallible<Number> {
    let decimals = decimals.clamp(-400, 400);
    let shift = |float: f64, by: i64| format!("{float}e{by}").parse().unwrap_or(float);
    let shifted: f64 = shift(number.to_f64(), decimals);
    match number {
        Number::Int(_) if decimals >= 0 => Ok(number),
        Number::Int(_) => Number::exact(Number::Float(shift(shifted.round(), -decimals)).whole()),
        Number::Float(_) if shifted.abs() >= 1e15 => Ok(number),
        Number::Float(_) => Number::finite(shift(shifted.round(), -decimals) + 0.0),
    }
}

fn with_decimals(arguments: &Arguments) -> Fallible<String> {
    let decimals = arguments.whole(1).ok().filter(|decimals| (0..=100).contains(decimals));
    let decimals = decimals.ok_or_else(|| arguments.wrong(1, "a whole number from 0 to 100"))?;
    // The digits that it prints as, padded, rather than those of its binary value.
    let digits = match round_to(arguments.number(0)?, decimals)? {
        Number::Int(int) => int.to_string(),
        Number::Float(float) => float.to_string(),
    };
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let width = decimals as usize;
    Ok(if width == 0 { whole.into() } else { format!("{whole}.{fraction:0<width$.width$}") })
}

fn date_text(date: NaiveDate) -> Option<String> {
    (0..=9999).contains(&date.year()).then(|| date.to_string())
}

const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// The functions of lists, texts, dates and terms.
fn structural(arguments: &Arguments) -> Fallible<Made> {
    let (session, words) = (arguments.session, arguments.words);
    let heap = &session.board.heap;
    let item = |item: Option<&Word>| Made::Word(item.copied().unwrap_or(Word::UNKNOWN));
    let count = |count: usize| Made::Number(Number::Int(count as i64));
    let is_list = heap.as_list(words[0]).is_some();
    let term = heap.as_compound(words[0]).filter(|_| !is_list);
    Ok(match arguments.builtin {
        Builtin::Length if is_list => count(arguments.list(0)?.len()),
        Builtin::Length => {
            count(heap.text(words[0]).ok_or_else(|| arguments.wrong(0, "a list or a text"))?.chars().count())
        }
        Builtin::Nth => item(arguments.list(0)?.get((arguments.whole(1)? as usize).wrapping_sub(1))),
        Builtin::FirstOf => item(arguments.list(0)?.first()),
        Builtin::LastOf => item(arguments.list(0)?.last()),
        Builtin::RestOf => Made::List(arguments.list(0)?.iter().skip(1).copied().collect()),
        Builtin::Append => {
            let lists = (0..words.len()).map(|at| arguments.list(at)).collect::<Fallible<Vec<_>>>()?;
            check_size(lists.iter().map(|list| list.len()).sum())?;
            Made::List(lists.concat())
        }
        Builtin::Reverse => Made::List(arguments.list(0)?.iter().rev().copied().collect()),
        Builtin::Sort => {
            let mut items = arguments.list(0)?.to_vec();
            items.sort_by(|&a, &b| heap.total_order(a, b));
            Made::List(items)
        }
        Builtin::Distinct => Made::List(session.distinct(arguments.list(0)?)),
        Builtin::Without | Builtin::Intersection => {
            let mut others = super::tuples::TupleSet::default();
            arguments.list(1)?.iter().for_each(|&other| _ = others.insert(heap, &[other]));
            let shared = arguments.builtin == Builtin::Intersection;
            Made::List(
                arguments.list(0)?.iter().copied().filter(|&item| others.contains(heap, &[item]) == shared).collect(),
            )
        }
        Builtin::IndexOf if is_list => {
            count(arguments.list(0)?.iter().position(|&it| heap.equal(it, words[1])).map_or(0, |at| at + 1))
        }
        Builtin::IndexOf => {
            let text = arguments.text(0)?;
            count(text.find(&*arguments.text(1)?).map_or(0, |at| text[..at].chars().count() + 1))
        }
        Builtin::Slice => {
            let (skipped, end) = (arguments.whole(1)?.max(1) as usize - 1, arguments.whole(2)?.max(0) as usize);
            match heap.as_list(words[0]) {
                Some(items) => Made::List(items.iter().take(end).skip(skipped).copied().collect()),
                None => Made::Text(arguments.text(0)?.chars().take(end).skip(skipped).collect()),
            }
        }
        Builtin::Uppercase => Made::Text(arguments.text(0)?.to_uppercase()),
        Builtin::Lowercase => Made::Text(arguments.text(0)?.to_lowercase()),
        Builtin::Trim => Made::Text(arguments.text(0)?.trim().into()),
        Builtin::SplitText => {
            let (text, separator) = (arguments.text(0)?, arguments.text(1)?);
            let parts = || text.split(&*separator).filter(|part| !separator.is_empty() || !part.is_empty());
            check_size(parts().count())?;
            Made::Texts(parts().map(String::from).collect())
        }
        Builtin::JoinText => Made::Text(session.printed(arguments.list(0)?, &arguments.text(1)?)?),
        Builtin::ReplaceText => {
            let (text, old, new) = (arguments.text(0)?, arguments.text(1)?, arguments.text(2)?);
            let matches = text.matches(&*old).count();
            check_text(matches.saturating_mul(new.len()).saturating_add(text.len() - matches * old.len()))?;
            Made::Text(text.replace(&*old, &new))
        }
        Builtin::ToNumber => {
            let text = arguments.text(0)?;
            let float = || Number::finite(text.trim().parse().ok()?).ok();
            text.trim().parse().ok().map(Number::Int).or_else(float).map_or(item(None), Made::Number)
        }
        Builtin::WithDecimals => Made::Text(with_decimals(arguments)?),
        Builtin::DaysBetween => Made::Number(Number::Int((arguments.date(1)? - arguments.date(0)?).num_days())),
        Builtin::AddDays => {
            let (date, days) = (arguments.date(0)?, TimeDelta::try_days(arguments.whole(1)?));
            let text = days.and_then(|days| date_text(date.checked_add_signed(days)?));
            Made::Text(text.ok_or_else(|| arguments.wrong(1, "days that lead to a year from 0 to 9999"))?)
        }
        Builtin::Weekday => Made::Text(WEEKDAYS[arguments.date(0)?.weekday() as usize].into()),
        Builtin::TypeOf => Made::Text(heap.kind(words[0]).name().into()),
        Builtin::TermName => item(term.map(|term| &term.functor).or(heap.text(words[0]).map(|_| &words[0]))),
        Builtin::TermArguments => Made::List(term.map_or_else(Vec::new, |term| term.items.to_vec())),
        _ => Made::Text(session.printed(words, "")?),
    })
}
