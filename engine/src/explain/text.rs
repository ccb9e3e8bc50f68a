//! Explanations as text.

use std::fmt::{self, Display, Formatter};

use stagecue_dsl::Label;
use stagecue_dsl::ir::{Comparison, GLOBAL, Name};

use super::scope::is_written;
use super::spelling::{comparison_sign, quote};
use super::{Attempt, Claim, Condition, Finding, Origin, Reading, Status, Verdict, Why, WhyNot};
use crate::{Activation, Event, Value};

/// Findings line up after conditions of up to this many characters.
const COLUMN: usize = 56;
const LONGEST_VALUE: usize = 120;
const LISTED: usize = 5;

fn brief(value: impl Display) -> String {
    let text = value.to_string().replace('\n', "\\n");
    text.char_indices().nth(LONGEST_VALUE).map_or_else(|| text.clone(), |(end, _)| format!("{}…", &text[..end]))
}

fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<_> = items.into_iter().take(LISTED + 1).map(brief).collect();
    if items.len() > LISTED { format!("{}, …", items[..LISTED].join(", ")) } else { items.join(", ") }
}

/// The bindings after some opening words, or nothing if there are none.
pub fn with(opening: &str, bindings: &[(Name, Value)]) -> String {
    let written = bindings.iter().filter(|(name, _)| is_written(name));
    let pairs: Vec<_> = written.map(|(name, value)| format!("{name} = {}", brief(value))).collect();
    if pairs.is_empty() { String::new() } else { format!("{opening} {}", pairs.join(", ")) }
}

fn line_of(place: &Label) -> String {
    format!("{}:{}", place.source.name, place.source.line_and_column(place.range.start).0)
}

fn made_by(makers: &[Name]) -> String {
    match makers {
        [] => String::new(),
        [only] => format!("; rule {only} can make one"),
        several => format!("; rules {} can make one", list(several)),
    }
}

impl Display for WhyNot {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        verdict(f, &self.rule, &self.verdict)
    }
}

fn verdict(f: &mut Formatter<'_>, rule: &str, verdict: &Verdict) -> fmt::Result {
    match verdict {
        Verdict::NoMatch(closest) => {
            write!(f, "{rule} has no match. Closest{}:\n{closest}", with(", with", &closest.bindings))
        }
        Verdict::Blocked(closest) => {
            let blockers = closest.obstacle().map(|(_, obstacle)| obstacle.blockers()).unwrap_or_default();
            let by = if blockers.is_empty() { String::new() } else { format!(" by {}", list(blockers)) };
            write!(f, "{rule} is blocked{by}. Closest{}:\n{closest}", with(", with", &closest.bindings))
        }
        Verdict::AlreadyFired { bindings, watched } => {
            writeln!(f, "{rule} has already fired{}, and no match of it is left.", with(" with", bindings))?;
            let changes = if watched.is_empty() { String::new() } else { format!(", or {} changes", list(watched)) };
            writeln!(f, "It fires again when a match ends and starts anew{changes}.")
        }
        Verdict::Outranked { own, winner, by_score } => {
            let Activation { rule: other, score, bindings } = winner;
            writeln!(f, "{rule} has a match{},", with(" with", &own.bindings))?;
            writeln!(f, "but is outranked by {other}{},", with(" with", bindings))?;
            match by_score {
                true => writeln!(f, "which scores {score} against {}.", own.score),
                false if *other == own.rule => writeln!(f, "which comes first in the order of its matches."),
                false => writeln!(f, "which stands before it."),
            }
        }
        Verdict::NotInRuleset { ruleset, others, otherwise } => {
            let others = if others.is_empty() { "nor in any other".into() } else { format!("but in {}", list(others)) };
            writeln!(f, "{rule} is not in the ruleset {ruleset}, {others}.")?;
            match &**otherwise {
                Verdict::Ready(own) => writeln!(f, "It does have a match{}.", with(", with", &own.bindings)),
                otherwise => self::verdict(f, "Besides, it", otherwise),
            }
        }
        Verdict::Terminated { ruleset, test } => {
            write!(f, "{rule} has a match, but the `terminate when` of {ruleset} holds:\n{test}")
        }
        Verdict::Removed { ruleset } => {
            writeln!(f, "{rule} has a match, but {ruleset} has selected it once, and so has removed it.")
        }
        Verdict::Ready(own) => writeln!(f, "{rule} is next to fire{}.", with(", with", &own.bindings)),
    }
}

impl Condition {
    /// The facts, or else the instances and values, that a `not` found.
    fn blockers(&self) -> Vec<String> {
        let (mut facts, mut pending) = (Vec::new(), Vec::from_iter(&self.inside));
        while let Some(attempt) = pending.pop() {
            for condition in attempt.conditions.iter().filter(|condition| condition.status == Status::Holds) {
                facts.extend(if let Some(Finding::Fact(fact)) = &condition.finding { Some(brief(fact)) } else { None });
                pending.extend(condition.inside.iter().filter(|inside| inside.obstacle().is_none()));
            }
        }
        let bindings = self.inside.iter().flat_map(|attempt| &attempt.bindings);
        if facts.is_empty() { bindings.map(|(_, value)| brief(value)).collect() } else { facts }
    }

    /// What it all comes down to, if that is one thing.
    fn root_cause(&self) -> Option<&Finding> {
        let [only] = &self.inside[..] else { return self.finding.as_ref() };
        only.obstacle().map(|(_, obstacle)| obstacle).or(only.conditions.last())?.root_cause()
    }

    /// Whether the root cause says all that looking inside would.
    fn is_plain(&self) -> bool {
        match &self.inside[..] {
            [] => true,
            [Attempt { conditions, .. }] => matches!(&conditions[..], [only] if only.is_plain()),
            _ => false,
        }
    }
}

impl Display for Attempt {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write(f, 2)
    }
}

impl Attempt {
    fn write(&self, f: &mut Formatter<'_>, indent: usize) -> fmt::Result {
        let widths = self.conditions.iter().map(|condition| condition.text.chars().count());
        let width = widths.filter(|&width| width <= COLUMN).max().unwrap_or_default();
        for condition in &self.conditions {
            let mark = match condition.status {
                Status::Holds => '✓',
                Status::Fails | Status::Blocked => '✗',
                Status::Untried => '·',
            };
            match condition.root_cause().filter(|_| indent == 2 || condition.is_plain()) {
                Some(finding) => writeln!(f, "{:indent$}{mark} {:width$}    {finding}", "", condition.text)?,
                None => writeln!(f, "{:indent$}{mark} {}", "", condition.text)?,
            }
            for (index, inside) in condition.inside.iter().enumerate().filter(|_| !condition.is_plain()) {
                let heading = match &inside.clause {
                    Some((call, place)) => format!("in {}, {}", brief(call), line_of(place)),
                    None if condition.status == Status::Blocked => "found".into(),
                    None if condition.inside.len() > 1 => format!("branch {}", index + 1),
                    None => "inside".into(),
                };
                writeln!(f, "{:indent$}    {heading}{}:", "", with(", with", &inside.bindings))?;
                inside.write(f, indent + 4)?;
            }
        }
        Ok(())
    }
}

impl Reading {
    /// Whether its text says all that there is to say.
    fn is_literal(&self) -> bool {
        self.value == Value::Unknown || self.is_constant()
    }

    /// `3`, or `limit (3)`.
    fn with_value(&self) -> String {
        if self.is_literal() { brief(&self.text) } else { format!("{} ({})", brief(&self.text), brief(&self.value)) }
    }
}

impl Display for Reading {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} is {}", brief(&self.text), brief(&self.value))
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compared { left, right, holds, .. } if left.is_constant() && right.is_constant() => {
                write!(f, "this is {} so", if *holds { "always" } else { "never" })
            }
            Self::Compared { left, comparison, right, holds, parts } => {
                let (subject, comparison, other) = match left.is_literal() && !right.is_literal() {
                    true => (right, Comparison::mirrored(*comparison), left),
                    false => (left, *comparison, right),
                };
                write!(f, "{subject}")?;
                match (comparison, holds) {
                    (Comparison::Equal, true) => {}
                    (Comparison::NotEqual, false) if other.is_literal() => {}
                    (Comparison::NotEqual, false) => write!(f, ", as is {}", other.text)?,
                    (Comparison::Equal | Comparison::NotEqual, _) => write!(f, ", not {}", other.with_value())?,
                    (order, true) => write!(f, ", which is {} {}", comparison_sign(order), other.with_value())?,
                    (order, false) => write!(f, ", which is not {} {}", comparison_sign(order), other.with_value())?,
                }
                if parts.is_empty() { Ok(()) } else { write!(f, "; {}", list(parts)) }
            }
            Self::Read(reading) => reading.fmt(f),
            Self::Fact(fact) => write!(f, "there is {}", brief(fact)),
            Self::NoFact { pattern, nearest, makers } => {
                let only = if nearest.is_empty() { String::new() } else { format!("; nearest: {}", list(nearest)) };
                write!(f, "there is no {}{only}{}", brief(pattern), made_by(makers))
            }
            Self::NoInstance { frame, makers } => write!(f, "there is no {frame}{}", made_by(makers)),
            Self::OtherFrame { subject, frame } => {
                let subject = if subject.is_literal() { brief(&subject.text) } else { format!("{subject}, which") };
                match frame {
                    Some(frame) => write!(f, "{subject} is an instance of {frame}"),
                    None => write!(f, "{subject} is no instance"),
                }
            }
            Self::NoClause(call) => write!(f, "no clause's head matches {}", brief(call)),
            Self::Error(message) => write!(f, "error: {message}"),
        }
    }
}

impl Display for Claim {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fact { fact, holds: true } | Self::Instance { instance: fact, exists: true } => {
                f.write_str(&brief(fact))
            }
            Self::Fact { fact, .. } => write!(f, "{} does not hold", brief(fact)),
            Self::Instance { instance, .. } => write!(f, "{instance} is gone"),
            Self::Slot { owner, slot, value } if owner.as_name() == Some(GLOBAL) => {
                write!(f, "{slot} is {}", brief(value))
            }
            Self::Slot { owner, slot, value } => write!(f, "{owner}'s {slot} is {}", brief(value)),
            Self::Condition(text) => f.write_str(text),
        }
    }
}

impl Display for Why {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write(f, "", "")
    }
}

impl Why {
    fn write(&self, f: &mut Formatter<'_>, first: &str, indent: &str) -> fmt::Result {
        let when = self.frame.map(|frame| format!(" in frame {frame}")).unwrap_or_default();
        write!(f, "{first}{}", self.claim)?;
        let mut details = Vec::new();
        match &self.origin {
            Origin::Fired { rule, bindings, place, because } => {
                write!(f, ", by rule {rule}{when}{}", with(", with", bindings))?;
                details.extend(place.iter().map(|place| format!("{}  {}", line_of(place), brief(quote(place)))));
                details.extend(because.iter().map(|because| format!("because {because}")));
            }
            Origin::Host { occasion, endings } => {
                write!(f, ", by {}{when}", occasion.as_deref().unwrap_or("the host"))?;
                details.extend(endings.iter().take(LISTED).filter_map(ending));
            }
            Origin::Answered => write!(f, ", as answered{when}")?,
            Origin::Unsupported => write!(f, ", since the last match that concluded it ended{when}")?,
            Origin::Stated(place) => write!(f, ", stated at {}", line_of(place))?,
            Origin::Inherited { frame, default: Some(place) } if matches!(&self.claim, Claim::Slot { owner, .. } if owner.as_name() == Some(frame)) =>
            {
                write!(f, ", its default at {}", line_of(place))?;
            }
            Origin::Inherited { frame, default } => {
                write!(f, ", inherited from {frame}")?;
                default.iter().try_for_each(|place| write!(f, " at {}", line_of(place)))?;
            }
            Origin::Tested(_) if matches!(self.claim, Claim::Condition(_)) => {}
            Origin::Tested(place) => write!(f, ", by the relation at {}", line_of(place))?,
            Origin::Unrecorded { is_dropped: false } => f.write_str(", as loaded")?,
            Origin::Unrecorded { is_dropped: true } => f.write_str(", since before the record begins")?,
            Origin::Never { makers } => write!(f, "{}", made_by(makers))?,
        }
        writeln!(f, "{}", if self.is_cut_short { " …" } else { "" })?;
        let stem = if self.premises.is_empty() { "   " } else { "│  " };
        details.iter().try_for_each(|detail| writeln!(f, "{indent}{stem}{detail}"))?;
        self.premises.iter().enumerate().try_for_each(|(index, premise)| {
            let (branch, stem) =
                if index + 1 == self.premises.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            premise.write(f, &format!("{indent}{branch}"), &format!("{indent}{stem}"))
        })
    }
}

fn ending(event: &Event) -> Option<String> {
    let Event::Host { kind, fields } = event else { return None };
    Some(format!("a {kind} ended then{}", with(":", &fields[..fields.len().min(3)])))
}
