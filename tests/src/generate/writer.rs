//! The state of writing one sentence: the dice, and the variables in scope.

use fastrand::Rng;

use super::plan::{Feature, Plan};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Number,
    /// An instance that is known to be alive.
    Thing,
    /// An instance that may have been destroyed.
    Reference,
    List,
    /// Only fit for printing.
    Other,
}

/// Concluded facts lie in layers, and a rule negates or aggregates only layers below the one that it concludes.
pub const LAYERS: [&[(&str, usize)]; 3] =
    [&[("p", 2), ("p", 2), ("q", 1), ("edge", 2)], &[("c1", 1), ("c2", 2)], &[("d1", 1), ("d2", 2)]];

pub const MOODS: [&str; 3] = ["calm", "glad", "sad"];

pub struct Writer<'p> {
    pub plan: &'p Plan,
    pub dice: Rng,
    pub scope: Vec<(String, Kind)>,
    /// The highest layer of facts that may be read here, and the highest that may be negated.
    pub layers: (usize, usize),
    /// How many of the generated relations may be called.
    pub relations: usize,
    /// Inside `or`, how much of the scope an aggregate may use: its result must make sense in every branch.
    pub fence: Option<usize>,
    /// Whether the order of the matches can show.
    pub ordered: bool,
    /// Whether the rule concludes. Its conditions then avoid `!`, as it is open whether such an answer is a value or a thing.
    pub concludes: bool,
    /// Variables that a recursive relation binds, which a score must therefore put in order.
    pub unordered: Vec<String>,
    variables: usize,
}

impl<'p> Writer<'p> {
    pub fn new(plan: &'p Plan, seed: u64) -> Self {
        let top = if plan.features.contains(&Feature::Conclusions) { 2 } else { 0 };
        Self {
            plan,
            dice: Rng::with_seed(seed),
            scope: Vec::new(),
            layers: (top, top),
            relations: 3,
            fence: None,
            ordered: true,
            concludes: false,
            unordered: Vec::new(),
            variables: 0,
        }
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.plan.features.contains(&feature)
    }

    pub fn one_in(&mut self, times: u32) -> bool {
        self.dice.u32(..times) == 0
    }

    /// Rolls whether or not the feature is on, so that shrinking a feature away disturbs little else.
    pub fn uses(&mut self, feature: Feature, one_in: u32) -> bool {
        self.one_in(one_in) && self.has(feature)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.dice.usize(..choices.len())]
    }

    /// Tries forms until one applies.
    pub fn any(&mut self, mut form: impl FnMut(&mut Self) -> Option<String>) -> String {
        loop {
            if let Some(text) = form(self) {
                return text;
            }
        }
    }

    pub fn name(&mut self, kind: Kind) -> String {
        self.variables += 1;
        let letter = match kind {
            Kind::Number => "N",
            Kind::Thing => "T",
            Kind::Reference => "R",
            Kind::List => "L",
            Kind::Other => "V",
        };
        format!("{letter}{}", self.variables)
    }

    pub fn fresh(&mut self, kind: Kind) -> String {
        let name = self.name(kind);
        self.scope.push((name.clone(), kind));
        name
    }

    /// Mostly a recent one, so that conditions join.
    pub fn bound(&mut self, kinds: &[Kind]) -> Option<String> {
        let recent = self.dice.bool();
        let mut names = self.scope.iter().filter(|(_, kind)| kinds.contains(kind)).map(|(name, _)| name.clone());
        if recent { names.next_back() } else { self.dice.choice(names.collect::<Vec<_>>()) }
    }

    /// Variables bound inside stay inside.
    pub fn inside<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.scope.clone(), self.layers, self.fence, self.ordered);
        let text = write(self);
        (self.scope, self.layers, self.fence, self.ordered) = outer;
        text
    }

    pub fn frame(&mut self) -> &'static str {
        if self.uses(Feature::Inheritance, 3) {
            self.pick(&["crimson", "purple", "teal", "red", "blue"])
        } else {
            self.pick(&["thing", "thing", "red", "blue"])
        }
    }

    pub fn constant(&mut self) -> String {
        let number = self.dice.u32(..self.plan.domain);
        if self.uses(Feature::Floats, 4) {
            format!("{number}.{}", self.pick(&[0, 0, 0, 0, 5]))
        } else {
            number.to_string()
        }
    }

    pub fn slot(&mut self) -> &'static str {
        if self.uses(Feature::Formulas, 4) { self.pick(&["area", "lift"]) } else { self.pick(&["x", "y"]) }
    }

    /// A number that is always known.
    pub fn number(&mut self) -> String {
        self.any(|w| match w.dice.u32(..16) {
            0 | 1 => Some(w.constant()),
            2 => Some(w.pick(&["g", "h"]).into()),
            3..=7 => w.bound(&[Kind::Number]),
            8..=12 => Some(format!("{}'s {}", w.bound(&[Kind::Thing])?, w.slot())),
            13 if w.one_in(2) => Some(format!("({} {} {})", w.number(), w.pick(&["+", "-"]), w.number())),
            14 if w.has(Feature::Functions) => {
                Some(format!("{}({})", w.pick(&["shifted", "fan", "partner", "abs", "total"]), w.stored()))
            }
            15 if w.has(Feature::Functions) => Some(format!("weight({})", w.bound(&[Kind::Thing])?)),
            _ => None,
        })
    }

    /// A number inside the domain.
    pub fn stored(&mut self) -> String {
        match self.dice.u32(..4) {
            0 => self.constant(),
            1 => format!("{} mod {}", self.number(), self.plan.domain),
            _ => format!("({} + {}) mod {}", self.number(), self.dice.u32(1..4), self.plan.domain),
        }
    }

    /// An instance that may be gone or unknown.
    pub fn reference(&mut self) -> String {
        self.any(|w| match w.dice.u32(..8) {
            0 if w.one_in(2) => Some(w.pick(&["first", "second"]).into()),
            1 if w.uses(Feature::Chains, 2) => Some("chosen".into()),
            2 if w.has(Feature::Chains) => Some(format!("{}'s link", w.reference())),
            _ => w.bound(&[Kind::Thing, Kind::Reference]),
        })
    }

    /// A number that may be unknown.
    pub fn reading(&mut self) -> String {
        match self.dice.u32(..12) {
            0 | 1 if self.has(Feature::Chains) => format!("{}'s {}", self.reference(), self.slot()),
            2 if self.has(Feature::Unknowns) => format!("{}'s z", self.reference()),
            3 if self.uses(Feature::Unknowns, 3) => "u".into(),
            4 if self.uses(Feature::Inheritance, 3) => format!("{}'s y", self.frame()),
            5 if self.uses(Feature::Formulas, 2) => format!("{}'s far", self.reference()),
            6 if self.one_in(3) => format!("({} + {})", self.reading(), self.constant()),
            _ => self.number(),
        }
    }
}
