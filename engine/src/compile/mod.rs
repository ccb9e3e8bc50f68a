//! Turns a checked program into code that all its sessions share. Plans and relations are compiled on first use.

mod condition;
mod directive;
mod dispatch;
pub mod form;
mod implied;
mod links;
pub mod lookup;
pub mod plan;
mod planner;
pub mod routine;
mod rule;
mod scope;
mod symbols;
mod value;

use std::sync::OnceLock;

use dispatch::Dispatch;
pub use dispatch::{Entrance, Gate, Gates};
use form::{Call, Routine, Script, Target};
pub use rule::{Rank, Rule, Score, rank};
use rustc_hash::FxHashMap;
pub use scope::Locals;
use stagecue_dsl::Checked;
use stagecue_dsl::ir::{self, Name, Signature};
pub use symbols::{Restless, Symbols, instance_literal, spelled};

use crate::board::{Number, Word};
use crate::program::HostCode;

/// The name that events give to the ruleset of all the user's rules.
const ALL_RULES: &str = "all";

const FEW_RULES: usize = 4;

pub struct Code {
    pub symbols: Symbols,
    pub hosts: ir::Table<Signature, HostCode>,
    /// The program's rules, then one for each `terminate when`, which is matched like the others but never fires.
    pub rules: Vec<Rule>,
    /// The program's rulesets, then that of all the user's rules.
    pub rulesets: Vec<Ruleset>,
    pub ruleset_named: FxHashMap<Word, usize>,
    pub dispatch: Dispatch,
    relations: Vec<OnceLock<Box<Mode>>>,
    pub functions: Vec<Routine>,
    pub defaults: Vec<Default>,
    /// By frame and slot.
    pub default_named: FxHashMap<(u32, u32), usize>,
    /// By frame, those of its ancestors included.
    pub launches: Vec<Vec<usize>>,
    pub triggers: FxHashMap<u32, Triggers>,
    /// The slots that have triggers or formulas, so that a write is more than a store.
    pub elaborate: u64,
    pub reactions: Vec<Reaction>,
    pub contents: Script,
    pub data: Vec<Script>,
    pub main: Vec<Script>,
}

pub struct Ruleset {
    pub name: Name,
    /// In file order; or if `is_presorted`, by score first.
    pub rules: Vec<u32>,
    /// The place in the file's order of each rule.
    pub places: Vec<u32>,
    /// If presorted: how many rules stand first because their scores are computed.
    pub computed: usize,
    /// Of the rules with fixed scores, the first that has a match is always the one to fire.
    pub is_presorted: bool,
    pub first_bit: usize,
    pub uses_scores: bool,
    pub threshold: Option<Rank>,
    /// The best score that any of its rules can have.
    pub best: Rank,
    pub prefer_newest: bool,
    pub reordering: Option<ir::Reordering>,
    pub initiate: Option<Script>,
    /// Its bit follows those of the rules.
    pub terminate: Option<u32>,
    /// The most registers that any of its rules needs.
    pub size: u32,
    pub on_misfire: Option<Script>,
}

pub struct Default {
    pub frame: u32,
    pub slot: u32,
    pub is_formula: bool,
    pub routine: Routine,
}

/// A launch, a constraint or a demon.
pub struct Reaction {
    pub title: String,
    pub routine: Routine,
}

/// Places in [`Code::reactions`].
#[derive(std::default::Default)]
pub struct Triggers {
    pub constraints: Vec<usize>,
    pub demons: Vec<usize>,
}

/// A relation compiled for one set of given arguments. The list only grows, so it needs no lock.
struct Mode {
    given: Box<[bool]>,
    routine: Routine,
    next: OnceLock<Box<Mode>>,
}

impl Code {
    pub fn new(checked: Checked, hosts: ir::Table<Signature, HostCode>) -> Self {
        let symbols =
            Symbols::new(checked, hosts.iter().map(|(signature, code)| (signature.clone(), code.kind())).collect());
        let program = symbols.program();
        let name = |text: &str| symbols.name(text).unwrap_or(Word::UNKNOWN);
        let script = |body: &ir::Body| routine::script(&symbols, None, &body.variables, &body.goals);

        let mut rules: Vec<_> = program.rules.iter().map(|(name, rule)| Rule::compile(&symbols, name, rule)).collect();
        let own = (0..rules.len()).filter(|&rule| !symbols.checked.is_library(rules[rule].span.file));
        let all = (&Name::from(ALL_RULES), &ir::Ruleset { rules: own.collect(), ..ir::Ruleset::default() });
        let mut bits = 0;
        let rulesets = program.rulesets.iter().chain([all]);
        let rulesets =
            rulesets.map(|(name, ruleset)| Ruleset::new(&symbols, name, ruleset, &mut rules, &mut bits)).collect();

        // Globals come first, since other defaults may read them.
        let global = symbols.schema.global;
        let mut defaults = Vec::new();
        for frame in [global].into_iter().chain((0..program.frames.len() as u32).filter(|&frame| frame != global)) {
            defaults.extend(program.frames[frame as usize].slots.iter().filter_map(|(slot, default)| {
                let routine = routine::formula(&symbols, default.as_ref()?);
                Some(Default {
                    frame,
                    slot: name(slot).object_index(),
                    is_formula: default.as_ref()?.reads_its,
                    routine,
                })
            }));
        }

        let (mut reactions, mut launches) = (Vec::new(), vec![Vec::new(); program.frames.len()]);
        for launch in &program.launches {
            let family = &symbols.schema.frames[symbols.frame(&launch.frame) as usize].family;
            family.iter().for_each(|&frame| launches[frame as usize].push(reactions.len()));
            reactions.push(Reaction {
                title: format!("launch `{}`", launch.name),
                routine: routine::launch(&symbols, launch),
            });
        }
        let mut triggers = FxHashMap::<u32, Triggers>::default();
        for (kind, all) in [("constraint", &program.constraints), ("demon", &program.demons)] {
            for trigger in all {
                let (of_slot, is_constraint) =
                    (triggers.entry(name(&trigger.slot).object_index()).or_default(), kind == "constraint");
                if is_constraint { &mut of_slot.constraints } else { &mut of_slot.demons }.push(reactions.len());
                let routine = routine::trigger(&symbols, trigger, is_constraint);
                reactions.push(Reaction { title: format!("{kind} `{}`", trigger.name), routine });
            }
        }

        Self {
            dispatch: Dispatch::new(&symbols, &rules),
            ruleset_named: program.rulesets.keys().enumerate().map(|(index, text)| (name(text), index)).collect(),
            default_named: defaults.iter().enumerate().map(|(index, it)| ((it.frame, it.slot), index)).collect(),
            relations: program.relations.iter().map(|_| OnceLock::new()).collect(),
            functions: program
                .functions
                .iter()
                .map(|((_, arity), it)| routine::function(&symbols, it, *arity))
                .collect(),
            elaborate: triggers
                .keys()
                .chain(&symbols.schema.computed)
                .fold(0, |mask, &slot| mask | crate::board::Column::anywhere(slot).bit()),
            contents: routine::script(&symbols, None, &[], &program.contents),
            data: program.data.iter().map(script).collect(),
            main: program.main.iter().map(script).collect(),
            hosts,
            rules,
            rulesets,
            defaults,
            launches,
            triggers,
            reactions,
            symbols,
        }
    }

    pub fn program(&self) -> &ir::Program {
        self.symbols.program()
    }

    #[inline]
    pub fn routine<'c>(&'c self, call: &'c Call) -> &'c Routine {
        match &call.target {
            Target::Inner(routine) => routine,
            Target::Relation(relation, given) => self.relation(*relation, given),
        }
    }

    pub fn relation(&self, relation: usize, given: &[bool]) -> &Routine {
        let mut link = &self.relations[relation];
        loop {
            let mode = link.get_or_init(|| {
                let routine = routine::relation(&self.symbols, &self.program().relations[relation], given);
                Box::new(Mode { given: given.into(), routine, next: OnceLock::new() })
            });
            if mode.given.iter().eq(given) {
                return &mode.routine;
            }
            link = &mode.next;
        }
    }
}

impl Ruleset {
    fn new(symbols: &Symbols, name: &Name, ruleset: &ir::Ruleset, rules: &mut Vec<Rule>, bits: &mut usize) -> Self {
        let uses_scores = ruleset.selection != ir::Selection::FirstComeFirstServed;
        let threshold = if let ir::Selection::Threshold(score) = ruleset.selection {
            Some(rank(Number::Float(score)))
        } else {
            None
        };
        let bound = |rule: &u32| rules[*rule as usize].fixed_score(uses_scores);
        let mut order: Vec<u32> = ruleset.rules.iter().map(|&rule| rule as u32).collect();
        let best = order.iter().map(bound).min().flatten();
        // A few rules are quicker to ask than to keep ranked.
        let is_presorted =
            (best.is_some() || order.len() > FEW_RULES) && threshold.is_none() && ruleset.reordering.is_none();
        let mut places: Vec<u32> = (0..order.len() as u32).collect();
        if is_presorted {
            places.sort_by_key(|&place| bound(&order[place as usize]));
            order = places.iter().map(|&place| order[place as usize]).collect();
        }
        let computed = order.iter().take_while(|rule| is_presorted && bound(rule).is_none()).count();
        let first_bit = *bits;
        *bits += (order.len() + 1).next_multiple_of(64);

        let terminate = ruleset.terminate.as_ref().map(|body| {
            let test = ir::Rule {
                variables: body.variables.clone(),
                conditions: body.goals.clone(),
                directives: Vec::new(),
                because: None,
                score: None,
                prefer_newest: false,
                fingerprint: 0,
                span: body.span,
            };
            rules.push(Rule::compile(symbols, &format!("terminate when of {name}").into(), &test));
            rules.len() as u32 - 1
        });
        let asked = || order.iter().copied().chain(terminate).map(|rule| rule as usize);
        (first_bit as u32..).zip(asked()).for_each(|(bit, rule)| rules[rule].bits.push(bit));
        let size = asked().map(|rule| rules[rule].size).max().unwrap_or(0);
        let script = |body: &Option<ir::Body>| {
            body.as_ref().map(|body| routine::script(symbols, None, &body.variables, &body.goals))
        };
        Self {
            name: name.clone(),
            rules: order,
            places,
            computed,
            is_presorted,
            first_bit,
            uses_scores,
            threshold,
            best: best.unwrap_or([i64::MIN; 2]),
            prefer_newest: ruleset.prefer_newest,
            reordering: ruleset.reordering,
            initiate: script(&ruleset.initiate),
            terminate,
            size,
            on_misfire: script(&ruleset.on_misfire),
        }
    }
}
