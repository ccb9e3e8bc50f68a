//! What a page tells of a run: the bars of the limb lanes, the entries of the list beside them, and the plans behind both.

use std::collections::HashMap;
use std::iter;
use std::sync::Arc;

use serde::Serialize;
use stagecue_engine::Value;
use stagecue_engine::ir::Name;

use super::Colouring;

#[derive(Default, Serialize)]
pub struct Story {
    pub levels: Vec<Level>,
    pub bars: Vec<Bar>,
    pub entries: Vec<Entry>,
    #[serde(skip)]
    pub colourings: Vec<(String, Colouring)>,
}

#[derive(Serialize)]
pub struct Firing {
    pub frame: u64,
    pub ruleset: Name,
    pub rule: Name,
    pub bindings: Vec<(Name, String)>,
}

/// One goal of a plan, as it was when it led to a task or a note.
#[derive(Clone, Serialize)]
pub struct Level {
    pub kind: Name,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<usize>,
    pub process: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub firing: Option<Arc<Firing>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<String>,
}

/// A task's hold on some limbs.
#[derive(Serialize)]
pub struct Bar {
    pub agent: Value,
    pub level: usize,
    pub limbs: u8,
    pub from: u64,
    pub until: u64,
    pub source: Value,
    pub category: Value,
    pub steps: Vec<Step>,
}

#[derive(Serialize)]
pub struct Step {
    pub command: String,
    pub from: u64,
    pub until: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub firing: Option<Arc<Firing>>,
}

#[derive(Default, Serialize)]
pub struct Entry {
    pub kind: Kind,
    pub frame: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub firing: Option<Arc<Firing>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limbs: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rival: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Rule,
    Control,
    Wait,
    Interruption,
    Suspension,
    Drop,
    Failure,
    #[default]
    Note,
    Change,
    Output,
}

impl Story {
    /// Keeps only the bars and entries with these indices, which it corrects, and the levels that explain them.
    pub fn keep<'a>(
        &mut self,
        bars: impl Iterator<Item = &'a mut usize>,
        entries: impl Iterator<Item = &'a mut usize>,
    ) {
        retain(&mut self.bars, bars);
        retain(&mut self.entries, entries);
        let old = std::mem::take(&mut self.levels);
        let of_bars = self.bars.iter_mut().map(|bar| &mut bar.level);
        for index in of_bars.chain(self.entries.iter_mut().filter_map(|entry| entry.level.as_mut())) {
            let stack = iter::successors(Some(&old[*index]), |level| Some(&old[level.parent?]));
            *index = self.levels.len();
            for level in stack {
                self.levels.push(Level { parent: level.parent.map(|_| self.levels.len() + 1), ..level.clone() });
            }
        }
    }

    pub fn firings(&self) -> impl Iterator<Item = &Firing> {
        let steps = self.bars.iter().flat_map(|bar| &bar.steps).map(|step| &step.firing);
        let others =
            self.levels.iter().map(|level| &level.firing).chain(self.entries.iter().map(|entry| &entry.firing));
        steps.chain(others).filter_map(Option::as_deref)
    }
}

fn retain<'a, T>(items: &mut Vec<T>, indices: impl Iterator<Item = &'a mut usize>) {
    let mut kept: HashMap<usize, &mut usize> = indices.map(|index| (*index, index)).collect();
    for (old, item) in std::mem::take(items).into_iter().enumerate() {
        if let Some(index) = kept.remove(&old) {
            *index = items.len();
            items.push(item);
        }
    }
}
