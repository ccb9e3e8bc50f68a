//! The match network: for each rule, the matches that have not fired yet.
//!
//! No partial match is stored, and no fired one. A change leaves a *seed* with each rule that it may concern. When the
//! agenda asks that rule for a match, each seed becomes a search for the matches in which it is the first new element.
//! A match is thus found once, and stands for as long as its elements keep their stamps. Conditions that are not
//! stored elements, such as `not`, become *cells*: remembered results with stamps of their own, which watch what they
//! read. `docs/architecture.md` has the whole picture.

mod agenda;
mod beliefs;
mod bits;
mod cells;
mod changes;
mod cursor;
mod foresight;
mod line;
mod members;
mod notify;
mod queue;
mod ranking;
mod refresh;
mod rule_state;
mod seeds;
mod tally;
mod watchers;

pub use agenda::{Front, Order};
use beliefs::Beliefs;
use bits::Bits;
use cells::Cells;
use changes::Touch;
use rule_state::RuleState;
use watchers::Watchers;
pub use watchers::{Read, Subject, Watch, Watcher};

use crate::board::Marker;
use crate::compile::Code;

#[derive(Clone)]
pub struct Network {
    pub rules: Vec<RuleState>,
    /// For each ruleset, which of its rules may have a match.
    pub awake: Bits,
    /// The changes that have not reached the indexes and the rules yet.
    touch: Touch,
    /// Some rule has been searched, so changes may have to leave seeds.
    is_open: bool,
    /// Records of the search in progress that came out of order, or have no key yet.
    unsorted: Vec<u32>,
    pub watchers: Watchers,
    pub cells: Cells,
    pub beliefs: Beliefs,
}

impl Network {
    pub fn new(code: &Code) -> Self {
        Self {
            rules: code.rules.iter().map(RuleState::new).collect(),
            awake: Bits::full(code.rulesets.last().map_or(0, |last| last.first_bit + last.rules.len() + 1)),
            touch: Touch::default(),
            is_open: false,
            unsorted: Vec::new(),
            watchers: Watchers::new(code.symbols.restless),
            cells: Cells::default(),
            beliefs: Beliefs::default(),
        }
    }

    pub fn mark(&self, marker: &mut Marker) {
        self.rules.iter().for_each(|rule| rule.mark(marker));
        self.cells.mark(marker);
        self.beliefs.mark(marker);
    }
}
