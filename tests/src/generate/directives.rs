//! Directives that change the blackboard.

use super::plan::Feature;
use super::writer::{Kind, LAYERS, MOODS, Writer};

impl Writer<'_> {
    /// A change that destroys nothing and runs no rules, so that every variable stays good.
    pub fn change(&mut self, depth: u8) -> String {
        self.any(|w| match w.dice.u32(..24) {
            0..=4 => Some(format!("{}'s {} becomes {}", w.bound(&[Kind::Thing])?, w.pick(&["x", "y"]), w.stored())),
            5 => Some(format!("{} becomes {}", w.pick(&["g", "h"]), w.stored())),
            6..=8 => Some(format!("remember {}", w.statement(false))),
            9 | 10 => Some(format!("forget {}", w.statement(true))),
            11 => w.undone(),
            12 if w.has(Feature::Lifetimes) => Some(w.creation()),
            13 if w.has(Feature::Inheritance) => w.inherited(),
            14 if w.has(Feature::Unknowns) => {
                let place = if w.one_in(3) { "u".into() } else { format!("{}'s z", w.bound(&[Kind::Thing])?) };
                Some(format!("{place} becomes {}", if w.dice.bool() { "unknown".into() } else { w.stored() }))
            }
            15 | 16 if w.has(Feature::Chains) => w.relink(),
            17 if w.has(Feature::Structures) => Some(match w.dice.u32(..3) {
                0 => format!("include {} in {}'s tags", w.stored(), w.bound(&[Kind::Thing])?),
                1 => format!("remove {} from {}'s tags", w.stored(), w.bound(&[Kind::Thing])?),
                _ => format!("{} {}", w.pick(&["remember", "forget"]), w.boxed()),
            }),
            18 if w.has(Feature::Guards) => {
                let value = if w.dice.bool() { "none".into() } else { w.stored() };
                Some(match w.bound(&[Kind::Thing]) {
                    Some(thing) => format!("{thing}'s mixed becomes {value}"),
                    None => format!("{} tagged({value})", w.pick(&["remember", "forget"])),
                })
            }
            22 => Some(format!("{}'s mood becomes {}", w.bound(&[Kind::Thing])?, w.pick(&MOODS))),
            23 if w.has(Feature::Functions) => {
                Some(format!("nudge({}, {})", w.bound(&[Kind::Thing])?, w.pick(&["x", "y"])))
            }
            19..=21 if depth > 0 => Some(w.control(depth - 1)),
            _ => None,
        })
    }

    pub fn control(&mut self, depth: u8) -> String {
        self.inside(|w| {
            w.fence = Some(w.scope.len());
            if w.one_in(2) {
                let source = w.source();
                // Creating in a loop over instances would double them at each firing.
                let body = w.any(|w| Some(w.inside(|w| w.change(0))).filter(|body| !body.contains("is a new")));
                format!("for every {source} do {body} end for")
            } else {
                format!("if {} then {} end if", w.conjunction(depth), w.change(depth))
            }
        })
    }

    /// Any directive of a rule or of the script.
    pub fn directive(&mut self, depth: u8) -> String {
        if !self.uses(Feature::Lifetimes, 7) {
            return self.change(depth);
        }
        let text = match self.bound(&[Kind::Thing]) {
            Some(thing) => format!("destroy {thing}"),
            None => format!("if Doomed is a {} whose x is {} then destroy Doomed end if", self.frame(), self.stored()),
        };
        self.anything_may_die();
        text
    }

    pub fn anything_may_die(&mut self) {
        self.scope.iter_mut().filter(|(_, kind)| *kind == Kind::Thing).for_each(|(_, kind)| *kind = Kind::Reference);
    }

    fn statement(&mut self, wildcards: bool) -> String {
        let layer = usize::from(self.uses(Feature::Conclusions, 8));
        self.statement_in(layer, wildcards)
    }

    pub fn statement_in(&mut self, layer: usize, wildcards: bool) -> String {
        let fact = self.pick(LAYERS[layer]);
        self.statement_of(fact, wildcards)
    }

    pub fn statement_of(&mut self, (name, arity): (&str, usize), wildcards: bool) -> String {
        let argument = |_| match self.bound(&[Kind::Number]) {
            _ if wildcards && self.one_in(4) => "_".into(),
            Some(variable) if wildcards => variable,
            Some(variable) if self.dice.bool() => format!("{variable} mod {}", self.plan.domain),
            _ => self.stored(),
        };
        format!("{name}({})", (0..arity).map(argument).collect::<Vec<_>>().join(", "))
    }

    pub fn boxed(&mut self) -> String {
        if self.dice.bool() {
            format!("box(pair({}, {}))", self.constant(), self.constant())
        } else {
            format!("box([{}])", self.constant())
        }
    }

    /// A change and its opposite, which counts all the same.
    fn undone(&mut self) -> Option<String> {
        if self.dice.bool() {
            let fact = self.statement(false);
            let (first, second) = self.pick(&[("remember", "forget"), ("forget", "remember")]);
            return Some(format!("{first} {fact} and {second} {fact}"));
        }
        let place = if self.one_in(3) { "g".into() } else { format!("{}'s x", self.bound(&[Kind::Thing])?) };
        Some(format!("add 1 to {place} and subtract 1 from {place}"))
    }

    fn creation(&mut self) -> String {
        let mut slots = format!("whose x is {}", self.stored());
        if self.dice.bool() {
            slots += &format!(" and whose y is {}", self.stored());
        }
        if let Some(other) = self.bound(&[Kind::Thing, Kind::Reference]).filter(|_| self.has(Feature::Chains)) {
            slots += &format!(" and whose link is {other}");
        }
        format!("{} is a new {} {slots}", self.fresh(Kind::Thing), self.frame())
    }

    fn inherited(&mut self) -> Option<String> {
        let slot = self.pick(&["x", "y"]);
        Some(match self.dice.u32(..6) {
            0 => format!("{}'s {slot} becomes unknown", self.bound(&[Kind::Thing])?),
            1 => format!("{}'s {slot} becomes unknown", self.pick(&["red", "blue", "crimson"])),
            2 => format!("marked's {} becomes {}", self.pick(&["y", "z"]), self.stored()),
            3 if self.has(Feature::Formulas) => {
                let value = if self.dice.bool() { "unknown".into() } else { self.stored() };
                format!("{}'s area becomes {value}", self.bound(&[Kind::Thing])?)
            }
            _ => format!("{}'s {slot} becomes {}", self.frame(), self.stored()),
        })
    }

    fn relink(&mut self) -> Option<String> {
        let target = self.bound(&[Kind::Thing, Kind::Reference])?;
        Some(match self.dice.u32(..7) {
            0 => format!("chosen becomes {target}"),
            1 => format!("remember owns({target}, {})", self.stored()),
            2 => format!("forget owns({target}, _)"),
            3 => format!("{}'s link becomes unknown", self.bound(&[Kind::Thing])?),
            4 => format!("if {target}'s link is a thing then {target}'s link's x becomes {} end if", self.stored()),
            _ => format!("{}'s link becomes {target}", self.bound(&[Kind::Thing])?),
        })
    }
}
