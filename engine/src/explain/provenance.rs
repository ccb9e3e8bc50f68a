//! A bounded record of which firing made each change.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxBuildHasher;
use stagecue_dsl::ir::{Name, Table};

use crate::{Event, Session, Value};

/// How many firings and changes are kept.
const KEPT: usize = 500_000;
/// The key of every firing.
const FIRING: u64 = 0;

/// Remembers what led to what, so that [`why`](Self::why) can tell. It keeps the last 500,000 firings and changes.
///
/// A host that rewinds its session takes a [`Bookmark`] with each checkpoint, and goes back to both together.
/// Clones share one record.
///
/// ```
/// use stagecue_engine::Program;
/// use stagecue_engine::explain::{Origin, Provenance};
///
/// let program = Program::compile("man(socrates) . rule mortality if man(X) then remember that mortal(X) .")?;
/// let (mut session, provenance) = (program.session()?, Provenance::default());
/// provenance.follow(&mut session);
/// session.run(None)?;
/// let why = &provenance.why(&mut session, "mortal(socrates)")?[0];
/// assert!(matches!(&why.origin, Origin::Fired { rule, .. } if &**rule == "mortality"));
/// assert_eq!(why.premises[0].claim.to_string(), "man(socrates)");
/// # Ok::<(), stagecue_engine::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Provenance(Arc<Mutex<Log>>);

/// A moment in a [`Provenance`]. The default is one with no past.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bookmark {
    last: Option<u64>,
    frame: Option<i64>,
}

/// Each record points to the one before it, so the branches that rewinding leaves behind share one queue.
#[derive(Default)]
pub(super) struct Log {
    records: VecDeque<Record>,
    /// The number of the first record that is still kept.
    first: u64,
    now: Bookmark,
    /// The firings in progress, outermost first.
    firings: Vec<u64>,
    occasion: Option<Name>,
}

pub(super) struct Record {
    pub number: u64,
    previous: Option<u64>,
    /// A hash of what the event is about, so that a search need not compare values.
    pub key: u64,
    pub firing: Option<u64>,
    pub frame: Option<i64>,
    pub occasion: Option<Name>,
    pub event: Event,
}

pub(super) fn key(subject: impl Hash) -> u64 {
    FxBuildHasher.hash_one(subject)
}

impl Provenance {
    /// Starts to record what happens in a session.
    pub fn follow(&self, session: &mut Session) {
        let provenance = self.clone();
        session.listen(move |event| provenance.log().record(event));
    }

    /// Names what the host is doing, as the cause of the changes that follow outside any firing.
    pub fn set_occasion(&self, occasion: &str) {
        self.log().occasion = Some(occasion.into());
    }

    /// The present moment.
    pub fn bookmark(&self) -> Bookmark {
        self.log().now
    }

    /// Makes the record what it was at a bookmark, whether that lies behind or ahead.
    pub fn go_to(&self, bookmark: Bookmark) {
        self.log().now = bookmark;
    }

    /// How often each rule has fired, as far back as the record goes.
    pub fn firings(&self) -> Table<Name, u64> {
        let mut counts = Table::default();
        for record in self.log().path().0.into_iter().filter(|record| record.key == FIRING) {
            if let Event::Fire { rule, .. } = &record.event {
                *counts.entry(rule.clone()).or_default() += 1;
            }
        }
        counts
    }

    pub(super) fn log(&self) -> MutexGuard<'_, Log> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Log {
    fn record(&mut self, event: &Event) {
        let key = match event {
            Event::Fire { .. } => FIRING,
            Event::Write { owner, slot, .. } => key((owner, slot)),
            Event::Create { instance: subject, .. }
            | Event::Destroy { instance: subject }
            | Event::Remember { fact: subject, .. }
            | Event::Forget { fact: subject, .. } => key(subject),
            Event::Answer { question, .. } => key(question),
            Event::Fired => return self.firings.truncate(self.firings.len().saturating_sub(1)),
            Event::Restart => return self.now.last = None,
            Event::Host { kind, fields } if &**kind == "frame" => {
                return self.now.frame = fields.first().and_then(|(_, frame)| frame.as_i64());
            }
            // Something that the host has begun, and that ends in a later frame.
            Event::Host { fields, .. } => match fields.iter().find(|(name, _)| &**name == "until") {
                Some((_, until)) => key(("until", until)),
                None => return,
            },
            Event::Misfire { .. } | Event::Output { .. } | Event::Note { .. } => return,
        };
        if self.records.len() == KEPT {
            self.records.pop_front();
            self.first += 1;
        }
        let number = self.first + self.records.len() as u64;
        let firing = self.firings.last().copied();
        self.records.push_back(Record {
            number,
            previous: self.now.last.replace(number),
            key,
            firing,
            frame: self.now.frame,
            occasion: self.occasion.as_ref().filter(|_| firing.is_none()).cloned(),
            event: event.clone(),
        });
        if matches!(event, Event::Fire { .. }) {
            self.firings.push(number);
        }
    }

    /// The records that lead to the present, oldest first, and whether earlier ones have been dropped.
    pub(super) fn path(&self) -> (Vec<&Record>, bool) {
        let (mut path, mut next) = (Vec::new(), self.now.last);
        while let Some(record) = next.and_then(|number| self.records.get(number.checked_sub(self.first)? as usize)) {
            path.push(record);
            next = record.previous;
        }
        path.reverse();
        (path, next.is_some())
    }
}

pub(super) fn ending_key(frame: i64) -> u64 {
    key(("until", Value::Int(frame)))
}
