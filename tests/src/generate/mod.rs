//! Random programs that always load and always end, and that print every firing and their last blackboard.

mod conditions;
mod directives;
mod plan;
mod writer;

use std::fmt;

pub use plan::{Plan, Size, plans};

use plan::{Feature, Part, RulePlan};
use writer::{Kind, LAYERS, MOODS, Writer};

pub const RULESETS: [&str; 3] = ["main", "side", "spare"];

const FRAMES: &str = "\
frame global ; slots u ; default fuel is 0 and default limit is 0 and default g is 1 and default h is 2 and default chosen is first .
frame thing ; slots z, link ; default x is 0 and default y is 1 and default tags is [1, 2] and default mixed is none
  and default area is its x + its y and default lift is its x + g and default mood is calm and default far is its link's x .
frame red is a kind of thing ; default y is 2 .
frame blue is a kind of thing .
frame marked ; default y is 0 and default z is 1 .
frame crimson is a kind of red ; default area is its x * 2 .
frame purple is a kind of blue, marked, red .
frame teal is a kind of blue, marked ; inherit y from marked and do not inherit z .
instance first is a red .
instance second is a blue ; x is 1 and link is first .
";

/// Definitions that a program gets if it names them. Each may use those after it.
const LIBRARY: &[(&str, &str)] = &[
    ("nudge", "action nudge(T, Slot) ; do T's Slot becomes (T's Slot + 1) mod 4 ."),
    ("implies", "relation implies(A, B) if c2(A, B) .\nrelation implies(A, C) if c2(A, B) and implies(B, C) ."),
    ("shifted", "function shifted(N) = N + g ."),
    ("fan", "function fan(N) = the number of [ p(N, _) ] ."),
    ("total", "function total(N) = the sum of T's y for [ T is a thing whose x is N ] ."),
    ("partner", "function partner(N) = if p(N, M) then M else 0 ."),
    ("weight", "function weight(T) = T's x + T's y ."),
    (
        "grade",
        "relation grade(N, 0) if N < h and ! .\nrelation grade(N, M) if p(N, M) and ! .\nrelation grade(N, 1) if N > 0 .",
    ),
    ("between", "relation between(A, N, B) if A < N and N =< B and N \\= 2 ."),
    ("claimed", "relation claimed(N) if c1(N) .\nrelation claimed(N) if c2(N, M) and q(M) ."),
    ("reaches", "relation reaches(A, B) if edge(A, B) .\nrelation reaches(A, C) if reaches(A, B) and edge(B, C) ."),
    ("leads", "relation leads(A, B) if p(A, B) .\nrelation leads(A, C) if edge(A, B) and not q(B) and leads(B, C) ."),
    ("spans", "relation spans(A, B) if edge(A, B) and A < B .\nrelation spans(A, C) if spans(A, B) and spans(B, C) ."),
    (
        "odd_path",
        "relation odd_path(A, B) if edge(A, B) .\nrelation odd_path(A, C) if edge(A, B) and even_path(B, C) .",
    ),
    ("even_path", "relation even_path(A, C) if edge(A, B) and odd_path(B, C) ."),
    (
        "follows",
        "relation follows(A, B) if A's link is B .\nrelation follows(A, C) if B is A's link and follows(B, C) .",
    ),
];

/// Prints the whole blackboard, oldest first.
const REPORT: &str = "echo(g, h, chosen, the list of u for [ u is known ], \
the list of [T, T's x, T's y, T's area, T's tags, T's mixed, T's mood] for [ T is a thing ], \
the list of [T, Z] for [ T is a thing whose z is Z ], the list of [T, L] for [ T is a thing whose link is L ], \
the list of [A, B] for [ owns(A, B) ], the list of A for [ liked(A) ], the list of A for [ box(A) ], the list of A for [ tagged(A) ]";

impl Plan {
    /// The whole program.
    pub fn text(&self) -> String {
        self.spell(None, &self.steps())
    }

    /// The same program with one more rule, which has the other plan's first conditions and does nothing.
    pub fn text_with_idle_rule(&self, other: &Plan) -> String {
        self.spell(Some(&other.rules[0]), &self.steps())
    }

    /// The program with its steps as the actions `step0`, `step1` and so on, for a host to call, and their number.
    pub fn text_with_actions(&self) -> (String, usize) {
        let steps = self.steps();
        let actions: String = steps.iter().enumerate().map(|(n, step)| format!("action step{n} ; {step}\n")).collect();
        (self.spell(None, &[actions]), steps.len())
    }

    fn spell(&self, idle: Option<&RulePlan>, script: &[String]) -> String {
        let mut lines = self.contents();
        lines.extend(self.rules.iter().enumerate().map(|(number, rule)| self.rule(number, rule)));
        lines.extend(idle.map(|rule| {
            let writer = &mut Writer::new(self, rule.seed);
            format!("rule idle if {} then check that 1 < 2{} .", writer.conditions(rule), writer.rank())
        }));
        lines.extend((0..RULESETS.len()).map(|number| self.ruleset(number, idle.map(|rule| rule.seed))));
        lines.extend(self.triggers());
        lines.extend_from_slice(script);

        let mut text = lines.join("\n") + "\n";
        let relations = [2, 1, 0].map(|number| (format!("rel{number}"), self.relation(number)));
        let library = LIBRARY.iter().map(|(name, definition)| (name.to_string(), definition.to_string()));
        for (name, definition) in relations.into_iter().chain(library) {
            if text.contains(&format!("{name}(")) {
                text = format!("{definition}\n{text}");
            }
        }
        format!("{FRAMES}{text}")
    }

    fn contents(&self) -> Vec<String> {
        let mut names = vec!["first".to_string(), "second".to_string()];
        let sentence = |seed: &u64| {
            let w = &mut Writer::new(self, *seed);
            let other = names[w.dice.usize(..names.len())].clone();
            match w.dice.u32(..12) {
                0 if w.has(Feature::Chains) => format!("owns({other}, {}) .", w.constant()),
                1 if w.has(Feature::Structures) => format!("{} .", w.boxed()),
                2 if w.has(Feature::Guards) => format!("tagged({}), tagged(none) .", w.constant()),
                0..=6 => {
                    let (name, arity) = w.pick(LAYERS[0]);
                    format!("{name}({}) .", (0..arity).map(|_| w.constant()).collect::<Vec<_>>().join(", "))
                }
                _ => {
                    let mut slots = vec![format!("x is {}", w.constant())];
                    slots.extend((!w.one_in(3)).then(|| format!("y is {}", w.constant())));
                    slots.extend(w.one_in(2).then(|| format!("mood is {}", w.pick(&MOODS))));
                    slots.extend(w.uses(Feature::Unknowns, 2).then(|| format!("z is {}", w.constant())));
                    slots.extend(w.uses(Feature::Guards, 2).then(|| format!("mixed is {}", w.constant())));
                    slots.extend((!w.one_in(4) && w.has(Feature::Chains)).then(|| format!("link is {other}")));
                    names.push(format!("i{}", names.len()));
                    format!("instance {} is a {} ; {} .", names[names.len() - 1], w.frame(), slots.join(" and "))
                }
            }
        };
        self.contents.iter().map(sentence).collect()
    }

    fn rule(&self, number: usize, rule: &RulePlan) -> String {
        let w = &mut Writer::new(self, rule.seed);
        // The first rule concludes from plain facts, which gives the others something to build on.
        let layer = if number == 0 { Some(1) } else { w.pick(&[None, None, None, Some(1), Some(1), Some(2)]) };
        let layer = layer.filter(|_| w.has(Feature::Conclusions));
        if let Some(layer) = layer {
            (w.layers, w.concludes) = ((layer.min(number), layer - 1), true);
        }
        let conditions = w.conditions(rule);
        let rank = w.rank();
        let shown: String = w.scope.iter().map(|(name, _)| format!(", {name}")).collect();
        let mut directives = vec![format!("add 1 to fuel and echo(r{number}{shown})")];
        for fact in layer.map_or(&[][..], |layer| LAYERS[layer]) {
            directives.push(format!("conclude {}", w.statement_of(*fact, false)));
        }
        let liked = w.bound(&[Kind::Thing, Kind::Reference]).filter(|_| layer == Some(1));
        directives.extend(liked.map(|thing| format!("conclude liked({thing})")));
        // A rule that only concludes leaves its matches standing, which is what truth maintenance needs.
        let count = if layer.is_some() && !w.one_in(3) { 0 } else { rule.directives.len() };
        for part in &rule.directives[..count] {
            w.dice.seed(part.seed);
            directives.push(match layer {
                Some(layer) if w.one_in(3) => format!("conclude {}", w.statement_in(layer, false)),
                None if w.uses(Feature::Nesting, 6) => {
                    w.anything_may_die();
                    format!("invoke ruleset {}", w.pick(&RULESETS))
                }
                _ if w.uses(Feature::Options, 20) => "halt".into(),
                _ if w.uses(Feature::Options, 20) => format!("check that {} < {}", w.number(), w.number()),
                _ => w.directive(part.depth),
            });
        }
        format!("rule r{number} if {conditions}\n  then {}{rank} .", directives.join(" and "))
    }

    fn ruleset(&self, number: usize, idle: Option<u64>) -> String {
        let w = &mut Writer::new(self, self.seed.wrapping_add(number as u64));
        let mut options = String::from(" ; terminate when fuel >= limit");
        if w.uses(Feature::Options, 6) {
            options += &format!(" or {}", w.inside(|w| w.condition(1)));
        }
        if w.uses(Feature::Newest, 3) {
            options += " ; prefer newest";
        }
        if w.uses(Feature::Options, 3) {
            let way = w.pick(&["first come first served", "conflict resolution with threshold 1"]);
            options += &format!(" ; select rule using {way}");
        }
        let update = w.pick(&["removing", "promoting", "demoting", "demoting", "cyclic", "cyclic"]);
        let update = Some(update).filter(|_| w.uses(Feature::Options, 2) || w.one_in(4));
        options += &match update {
            Some("cyclic") => " ; update ruleset by cyclic rotation of rules".into(),
            Some(how) => format!(" ; update ruleset by {how} each selected rule"),
            None => String::new(),
        };
        if w.uses(Feature::Options, 5) {
            options += &format!(" ; initiate by doing {}", w.inside(|w| w.change(1)));
        }
        if w.has(Feature::Options) || w.has(Feature::Triggers) {
            options += " ; when a rule misfires do echo(misfire)";
        }

        let mut rules: Vec<_> = (0..self.rules.len()).map(|rule| format!("r{rule}")).collect();
        if number > 0 {
            w.dice.shuffle(&mut rules);
            rules.truncate(w.dice.usize(1..=rules.len()));
        }
        // Rotation turns on any firing, even one that does nothing.
        if let Some(seed) = idle.filter(|_| update != Some("cyclic")) {
            rules.insert(seed as usize % (rules.len() + 1), "idle".into());
        }
        format!("ruleset {} contains {}{options} .", RULESETS[number], rules.join(", "))
    }

    fn relation(&self, number: usize) -> String {
        let w = &mut Writer::new(self, self.seed.wrapping_add(10 + number as u64));
        (w.layers, w.relations, w.fence) = ((0, 0), number, Some(0));
        let clause = |w: &mut Writer<'_>| {
            let mut body = Vec::new();
            if number == 2 {
                body.push(format!("A is a {}", w.frame()));
                w.scope.push(("A".into(), Kind::Thing));
            }
            let head = ["A", "A, B", "A, B"][number];
            for variable in head.split(", ").skip(body.len()) {
                body.push(w.binder(variable));
                w.scope.push((variable.into(), Kind::Number));
            }
            body.extend(w.dice.bool().then(|| w.condition(1)));
            format!("relation rel{number}({head}) if {} .", body.join(" and "))
        };
        (0..w.pick(&[1, 2, 2])).map(|_| w.inside(clause)).collect::<Vec<_>>().join("\n")
    }

    /// Each writes only what no trigger before it listens to, so that no chain is endless.
    fn triggers(&self) -> Vec<String> {
        let w = &mut Writer::new(self, self.seed.wrapping_add(20));
        w.scope = vec![("T".into(), Kind::Thing), ("N".into(), Kind::Number)];
        w.fence = Some(0);
        let (test, fact, value) = (w.inside(|w| w.condition(1)), w.statement_in(0, true), w.stored());
        let triggers = [
            format!("demon on_x when T's x changes to N and T is a thing and {test} then T's y becomes {value} ."),
            format!("demon on_y when T's y changes from N and T is a red then echo(on_y, T, N) and forget {fact} ."),
            "demon on_h when h changes from M to N then echo(on_h, M, N) and remember q(N) .".into(),
            "launch on_blue when T is a new blue and T's x > 1 then T's y becomes T's x .".into(),
        ];
        triggers.into_iter().filter(|_| w.uses(Feature::Triggers, 2)).collect()
    }

    fn churn(&self) -> String {
        format!(
            "for Round from 1 to {} do T is a new purple whose x is Round mod 7 and remember p(Round + 9, Round mod 3) \
             and limit becomes fuel + 1 and invoke ruleset main \
             and forget p(Round + 9, _) and if T is a thing then destroy T end if end for",
            self.rounds
        )
    }

    fn steps(&self) -> Vec<String> {
        let invoke = |ruleset| format!("limit becomes fuel + {} and invoke ruleset {ruleset}", self.fuel);
        let step = |part: &Part| {
            let w = &mut Writer::new(self, part.seed);
            let change = if w.dice.bool() { w.control(part.depth) } else { w.directive(part.depth) };
            let ruleset = w.pick(&[0, 0, 1, 2]);
            if w.one_in(3) { change } else { format!("{change} and {}", invoke(RULESETS[ruleset])) }
        };
        let facts = LAYERS.iter().flat_map(|layer| layer.iter()).skip(1).map(|(name, arity)| {
            let arguments = ["A", "B"][..*arity].join(", ");
            format!(", the list of [{arguments}] for [ {name}({arguments}) ]")
        });
        let report = format!("{REPORT}{})", facts.collect::<String>());
        let mut steps: Vec<_> =
            [invoke("main")].into_iter().chain(self.script.iter().map(step)).chain([report]).collect();
        if self.rounds > 0 {
            steps.insert(steps.len() / 2, self.churn());
        }
        steps.iter().map(|step| format!("do {step} .")).collect()
    }
}

impl Writer<'_> {
    fn conditions(&mut self, rule: &RulePlan) -> String {
        let condition = |(place, part): (usize, &Part)| {
            self.dice.seed(part.seed);
            let source = (place == 0 && !self.one_in(5)).then(|| self.source());
            source.into_iter().chain([self.condition(part.depth)]).collect::<Vec<_>>()
        };
        let conditions: Vec<_> = rule.conditions.iter().enumerate().flat_map(condition).collect();
        self.dice.seed(!rule.seed);
        conditions.join(" and ")
    }

    /// A rule's score and preference.
    fn rank(&mut self) -> String {
        let mut rank = String::new();
        if !self.unordered.is_empty() {
            let keys = self.scope.iter().filter(|(_, kind)| *kind == Kind::Number).map(|(name, _)| name.clone());
            let score = keys.reduce(|high, low| format!("({high}) * 64 + {low}"));
            rank += &format!(" ; score {}", score.unwrap_or_default());
        } else if self.uses(Feature::Scores, 2) {
            rank += &format!(" ; score {}{}", self.pick(&["", "", "0 - ", "1 - "]), self.number());
        }
        if self.uses(Feature::Newest, 3) {
            rank += " ; prefer newest";
        }
        rank
    }
}

/// A failing plan is shown as its program.
impl fmt::Debug for Plan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "\n{}", self.text())
    }
}
