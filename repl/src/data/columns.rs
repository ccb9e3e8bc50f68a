//! Which slot a column's heading means.

use stagecue_engine::ir;

use super::cell;

/// The columns of a dump that say which instance a row is, and of which frame below the one dumped.
pub const NAME_COLUMN: &str = "(name)";
pub const FRAME_COLUMN: &str = "(frame)";

/// The frame or fact that rows are for.
pub struct Target<'a> {
    pub name: &'a str,
    /// A frame's slots, inherited ones included; none for a fact.
    slots: Option<ir::Table<&'a str, String>>,
}

impl<'a> Target<'a> {
    pub fn new(name: &'a str, frames: &'a ir::Table<ir::Name, ir::Frame>) -> Self {
        let slots =
            frames.contains_key(name).then(|| slots_of(name, frames).map(|slot| (slot, squash(slot))).collect());
        Self { name, slots }
    }

    pub fn is_frame(&self) -> bool {
        self.slots.is_some()
    }

    pub fn declares(&self, slot: &str) -> bool {
        self.slots.as_ref().is_some_and(|slots| slots.contains_key(slot))
    }

    pub fn has_slots(&self) -> bool {
        self.slots.as_ref().is_some_and(|slots| !slots.is_empty())
    }

    /// The declared slot that a heading names, whatever its case, spaces and punctuation.
    pub fn slot(&self, heading: &str) -> Option<&'a str> {
        let slots = self.slots.as_ref()?;
        let heading = cell::unguarded(heading.trim());
        if let Some((slot, _)) = slots.get_key_value(heading) {
            return Some(slot);
        }
        let squashed = squash(heading);
        slots.iter().find(|(_, slot)| !squashed.is_empty() && **slot == squashed).map(|(slot, _)| *slot)
    }

    /// The slot for a heading: a declared one, else a new one that a rule can name without quotes.
    pub fn column(&self, heading: &str) -> String {
        let heading = heading.trim();
        if [NAME_COLUMN, FRAME_COLUMN].contains(&heading) {
            return heading.into();
        }
        self.slot(heading).map_or_else(|| new_slot(heading), String::from)
    }
}

/// A frame's slots, from its furthest ancestor's to its own. Some may come twice.
pub fn slots_of<'a>(frame: &'a str, frames: &'a ir::Table<ir::Name, ir::Frame>) -> impl Iterator<Item = &'a str> {
    let mut family = indexmap::IndexSet::from([frame]);
    let mut next = 0;
    while let Some(member) = family.get_index(next) {
        family.extend(frames.get(*member).into_iter().flat_map(|frame| &frame.parents).map(|parent| &**parent));
        next += 1;
    }
    let family = family.into_iter().rev().filter_map(|member| frames.get(member));
    family.flat_map(|frame| frame.slots.keys().chain(frame.inherits.keys())).map(|slot| &**slot)
}

fn squash(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// `Unit Price` and `UnitPrice` are `unit_price`. What is a name already stays as it is.
fn new_slot(heading: &str) -> String {
    if heading.starts_with(char::is_lowercase) && heading.chars().all(|c| c.is_alphanumeric() || c == '_') {
        return heading.into();
    }
    let mut spaced = String::new();
    for c in heading.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    match spaced.to_lowercase().split_whitespace().collect::<Vec<_>>().join("_") {
        slot if slot.is_empty() => cell::unguarded(heading).into(),
        slot => slot,
    }
}
