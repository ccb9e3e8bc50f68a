//! Conditions of every kind, nested.

use super::plan::Feature;
use super::writer::{Kind, LAYERS, MOODS, Writer};

impl Writer<'_> {
    /// One to three conditions, of which the first mostly runs through something.
    pub fn conjunction(&mut self, depth: u8) -> String {
        let mut all = vec![if self.one_in(4) { self.condition(depth) } else { self.source() }];
        all.extend((0..self.pick(&[0, 0, 1, 1, 2])).map(|_| self.condition(depth)));
        all.join(" and ")
    }

    pub fn source(&mut self) -> String {
        if self.dice.bool() { self.instance() } else { self.fact() }
    }

    pub fn condition(&mut self, depth: u8) -> String {
        self.any(|w| match w.dice.u32(..26) {
            0 | 1 => Some(w.instance()),
            2 | 3 => Some(w.fact()),
            5 if w.one_in(2) => Some(w.difference()),
            4 | 5 => Some(w.comparison()),
            6 => Some(w.binding()),
            7..=10 if depth > 0 && w.has(Feature::Negation) => Some(w.quantifier(depth - 1)),
            12 if w.has(Feature::Or) && w.one_in(2) => Some(w.tie_break()),
            11 | 12 if depth > 0 && w.has(Feature::Or) => Some(w.either(depth - 1)),
            13..=15 if depth > 0 && w.has(Feature::Aggregates) => Some(w.aggregate(depth - 1)),
            16 | 17 if w.has(Feature::Relations) => w.relation(),
            18 if w.has(Feature::Recursion) => Some(w.recursion()),
            19 if w.has(Feature::Chains) => Some(w.link()),
            20 if w.has(Feature::Structures) => w.structure(),
            21 if w.has(Feature::Unknowns) => {
                let subject = if w.one_in(4) { "u".into() } else { format!("{}'s z", w.reference()) };
                Some(format!("{subject} is {}", w.pick(&["known", "unknown"])))
            }
            22 if w.has(Feature::Guards) => Some(w.guarded()),
            24 => w.state(),
            25 if w.has(Feature::Conclusions) && w.layers.0 > 0 => Some(format!("liked({})", w.thing_pattern())),
            23 if w.has(Feature::Negation) => Some(format!("not {}", w.negated(Self::fact))),
            _ => None,
        })
    }

    fn operator(&mut self) -> &'static str {
        self.pick(&["is", "is", "is not", "is not", "<", "=<", "=<", ">", ">=", ">="])
    }

    fn comparison(&mut self) -> String {
        format!("{} {} {}", self.reading(), self.operator(), self.reading())
    }

    fn difference(&mut self) -> String {
        let sum = format!("{} {} {}", self.reading(), self.pick(&["+", "-", "-"]), self.reading());
        let sum = if self.one_in(3) { format!("abs({sum})") } else { sum };
        let (other, operator) = (self.reading(), self.operator());
        if self.dice.bool() { format!("{sum} {operator} {other}") } else { format!("{other} {operator} {sum}") }
    }

    /// Names as values, as slots and as frames.
    fn state(&mut self) -> Option<String> {
        let (thing, mood) = (self.bound(&[Kind::Thing])?, self.pick(&MOODS));
        Some(match self.dice.u32(..6) {
            0 => {
                let slot = self.fresh(Kind::Other);
                format!("[ [x, y] includes {slot} and {thing}'s {slot} {} {} ]", self.operator(), self.reading())
            }
            1 => format!("{thing}'s mood {} {}'s mood", self.operator(), self.reference()),
            2 if self.has(Feature::Inheritance) => format!("frame_of({thing}) is a kind of {}", self.frame()),
            _ => format!("{thing}'s mood {} {mood}", self.operator()),
        })
    }

    fn binding(&mut self) -> String {
        let (value, variable) = (self.reading(), self.fresh(Kind::Number));
        if self.dice.bool() { format!("{variable} is {value}") } else { format!("{value} = {variable}") }
    }

    fn instance(&mut self) -> String {
        let joins = self.pick(if self.scope.is_empty() { &[0, 0, 1] } else { &[0, 1, 1, 1, 2] });
        let tests: Vec<_> =
            (0..joins).map(|_| format!("whose {} {} {}", self.slot(), self.operator(), self.reading())).collect();
        let article = if self.one_in(5) && self.bound(&[Kind::Thing]).is_some() { "another" } else { "a" };
        let text = format!("{} is {article} {} {}", self.fresh(Kind::Thing), self.frame(), tests.join(" and "));
        text.trim_end().into()
    }

    /// Patterns for numbers. Variables come into scope afterwards, as a call takes its arguments all at once.
    fn patterns(&mut self, count: usize) -> String {
        let mut fresh: Vec<String> = Vec::new();
        let pattern = |_| match self.dice.u32(..12) {
            0 => "_".into(),
            1 if !fresh.is_empty() => fresh[0].clone(),
            2..=6 if !self.scope.is_empty() || self.one_in(4) => self.reading(),
            _ => {
                fresh.push(self.name(Kind::Number));
                fresh[fresh.len() - 1].clone()
            }
        };
        let text = (0..count).map(pattern).collect::<Vec<_>>().join(", ");
        self.scope.extend(fresh.into_iter().map(|name| (name, Kind::Number)));
        text
    }

    fn fact(&mut self) -> String {
        let layer = self.pick(&[0, 0, 0, 1, 1, 1, 2]).min(self.layers.0);
        let (name, arity) = self.pick(LAYERS[layer]);
        format!("{name}({})", self.patterns(arity))
    }

    fn negated<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.inside(|w| {
            (w.layers.0, w.fence, w.ordered) = (w.layers.1, None, false);
            write(w)
        })
    }

    fn quantifier(&mut self, depth: u8) -> String {
        match self.dice.u32(..5) {
            0 => self.inside(|w| {
                (w.fence, w.ordered) = (None, false);
                format!("exists [ {} ]", w.conjunction(depth))
            }),
            1 => self.negated(|w| format!("every [ {} ] satisfies [ {} ]", w.conjunction(depth), w.condition(depth))),
            2 if self.bound(&[Kind::Thing]).is_some() => self.negated(|w| {
                let (thing, slot) = (w.bound(&[Kind::Thing]).unwrap_or_default(), w.slot());
                let key = if w.dice.bool() { format!(" and whose y is {thing}'s y") } else { String::new() };
                let (other, side) = (w.fresh(Kind::Thing), w.pick(&["<", ">"]));
                format!("not [ {other} is a {} whose {slot} {side} {thing}'s {slot}{key} ]", w.frame())
            }),
            _ => self.negated(|w| format!("not [ {} ]", w.conjunction(depth))),
        }
    }

    fn tie_break(&mut self) -> String {
        let (left, right, first, second) = (self.reading(), self.reading(), self.operator(), self.operator());
        let (a, b) = if self.one_in(4) { (&right, &left) } else { (&left, &right) };
        format!("[ {left} {first} {right} or {a} {second} {b} and {} ]", self.comparison())
    }

    fn either(&mut self, depth: u8) -> String {
        let shared =
            self.pick(&[None, None, Some(Kind::Number), Some(Kind::Thing)]).map(|kind| (self.name(kind), kind));
        let branch = |w: &mut Self| {
            w.fence = w.fence.or(Some(w.scope.len()));
            let Some((variable, kind)) = &shared else { return w.conjunction(depth) };
            let binder =
                if *kind == Kind::Thing { format!("{variable} is a {}", w.frame()) } else { w.binder(variable) };
            w.scope.push((variable.clone(), *kind));
            if w.dice.bool() { binder } else { format!("{binder} and {}", w.condition(depth)) }
        };
        let branches: Vec<_> = (0..self.pick(&[2, 2, 3])).map(|_| self.inside(branch)).collect();
        self.scope.extend(shared);
        format!("[ {} ]", branches.join(" or "))
    }

    /// Binds this number if it is free, and tests it if not.
    pub fn binder(&mut self, variable: &str) -> String {
        match self.dice.u32(..6) {
            0 => format!("q({variable})"),
            1 => format!("p({variable}, {})", self.patterns(1)),
            2 => format!("p({}, {variable})", self.patterns(1)),
            3 if self.layers.0 > 0 => format!("c1({variable})"),
            4 => format!("{variable} is {}", self.reading()),
            _ => {
                let thing = self.fresh(Kind::Thing);
                format!("{thing} is a {} and {variable} is {thing}'s {}", self.frame(), self.slot())
            }
        }
    }

    fn aggregate(&mut self, depth: u8) -> String {
        let fold = self.pick(&["number", "number", "sum", "sum", "minimum", "maximum", "average", "list", "set"]);
        let visible = self.fence.unwrap_or(self.scope.len());
        let value = self.negated(|w| {
            w.scope.truncate(visible);
            w.ordered = matches!(fold, "list" | "set");
            w.fence = w.ordered.then_some(visible);
            let over = w.conjunction(depth);
            let of = if fold == "number" { String::new() } else { format!("({}) for ", w.number()) };
            format!("the {fold} of {of}[ {over} ]")
        });
        match fold {
            "list" | "set" => format!("{} is {value}", self.fresh(Kind::List)),
            _ if self.one_in(3) => format!("{value} {} {}", self.operator(), self.reading()),
            "average" => format!("{} is {value}", self.fresh(Kind::Other)),
            _ => format!("{} is {value}", self.fresh(Kind::Number)),
        }
    }

    fn relation(&mut self) -> Option<String> {
        Some(match self.dice.usize(..5) {
            0 if self.relations > 0 => format!("rel0({})", self.patterns(1)),
            1 if self.relations > 1 => format!("rel1({})", self.patterns(2)),
            2 if self.relations > 2 => {
                let number = self.patterns(1);
                format!("rel2({}, {number})", self.thing_pattern())
            }
            3 if !self.concludes && self.relations > 2 => format!("grade({}, {})", self.number(), self.patterns(1)),
            4 if self.layers.0 > 0 => format!("claimed({})", self.patterns(1)),
            4 => format!("between({}, {}, {})", self.number(), self.number(), self.number()),
            _ => return None,
        })
    }

    fn thing_pattern(&mut self) -> String {
        if self.dice.bool() { self.reference() } else { self.fresh(Kind::Reference) }
    }

    fn recursion(&mut self) -> String {
        if self.uses(Feature::Chains, 4) {
            return format!("follows({}, {})", self.reference(), self.reference());
        }
        let name = if self.layers.0 > 0 && self.one_in(3) {
            "implies"
        } else {
            self.pick(&["reaches", "leads", "odd_path", "spans"])
        };
        if !self.ordered {
            return format!("{name}({})", self.patterns(2));
        }
        let from = self.reading();
        if self.fence.is_some() || self.dice.bool() {
            return format!("{name}({from}, {})", self.reading());
        }
        let to = self.fresh(Kind::Number);
        self.unordered.push(to.clone());
        format!("{name}({from}, {to})")
    }

    fn link(&mut self) -> String {
        match self.dice.u32(..5) {
            0 => format!("{} {} {}", self.reference(), self.pick(&["is", "is not"]), self.reference()),
            1 => format!("{}'s link = {}", self.reference(), self.fresh(Kind::Reference)),
            2 => format!("{} is a {}", self.reference(), self.frame()),
            3 => {
                let target = self.reference();
                format!("{} is a {} whose link is {target}", self.fresh(Kind::Thing), self.frame())
            }
            _ => {
                let number = self.patterns(1);
                format!("owns({}, {number})", self.thing_pattern())
            }
        }
    }

    fn structure(&mut self) -> Option<String> {
        let list = match self.dice.u32(..4) {
            0 => self.bound(&[Kind::List])?,
            1 => format!("[{}, {}]", self.number(), self.number()),
            _ => format!("{}'s tags", self.reference()),
        };
        Some(match self.dice.u32(..8) {
            0 | 1 => format!("{list} includes {}", self.fresh(Kind::Number)),
            2 => format!("{} is included in {list}", self.reading()),
            3 => format!("{list} does not include {}", self.reading()),
            4 => format!("{list} = [{}]", self.patterns(2)),
            5 => format!("box(pair({}))", self.patterns(2)),
            6 => format!("box([{}])", self.patterns(1)),
            _ => format!("box({})", self.fresh(Kind::Other)),
        })
    }

    /// A test that would be an error but for the one before it.
    fn guarded(&mut self) -> String {
        let (value, limit) = (self.reading(), self.constant());
        match self.dice.u32(..3) {
            0 => format!("[ {value} is not 0 and 12 / {value} > {limit} ]"),
            1 => {
                let thing = self.reference();
                format!("[ {thing}'s mixed is not none and {thing}'s mixed {} {value} ]", self.operator())
            }
            _ => {
                let tag = self.fresh(Kind::Other);
                format!("[ tagged({tag}) and type_of({tag}) is number and {tag} {} {value} ]", self.operator())
            }
        }
    }
}
