//! What proptest generates and shrinks: the outline of a program, with a seed for each part of it.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::subsequence;

/// A part of the language that a program may use. Each program draws a few, so that each is tested both nearly alone
/// and among the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Feature {
    Negation,
    Or,
    Aggregates,
    Relations,
    Recursion,
    Functions,
    Conclusions,
    Scores,
    Newest,
    Inheritance,
    Formulas,
    Chains,
    Unknowns,
    Floats,
    Structures,
    Lifetimes,
    Options,
    Nesting,
    Triggers,
    Guards,
}

const FEATURES: &[Feature] = {
    use Feature::*;
    &[
        Negation,
        Or,
        Aggregates,
        Relations,
        Recursion,
        Functions,
        Conclusions,
        Scores,
        Newest,
        Inheritance,
        Formulas,
        Chains,
        Unknowns,
        Floats,
        Structures,
        Lifetimes,
        Options,
        Nesting,
        Triggers,
        Guards,
    ]
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// A handful of instances and facts over four numbers, where rules collide all the time.
    Small,
    /// Dozens of each and hundreds of firings, enough for the engine to change its plans and build its indexes.
    Large,
    /// Few of each, but hundreds that come and go, enough for the engine to throw away what it thinks it no longer needs.
    Long,
}

/// A condition or a directive, which may nest as deep as `depth`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    pub seed: u64,
    pub depth: u8,
}

#[derive(Clone, Debug)]
pub(super) struct RulePlan {
    pub seed: u64,
    pub conditions: Vec<Part>,
    pub directives: Vec<Part>,
}

/// Any part may be taken out of a plan, and it still spells a correct program.
#[derive(Clone)]
pub struct Plan {
    pub(super) seed: u64,
    pub(super) features: Vec<Feature>,
    pub(super) rules: Vec<RulePlan>,
    pub(super) script: Vec<Part>,
    pub(super) contents: Vec<u64>,
    /// Stored numbers lie below this.
    pub(super) domain: u32,
    /// The most firings in one step of the script.
    pub(super) fuel: u32,
    /// How many instances and facts come and go in the middle of the script.
    pub(super) rounds: u32,
}

pub fn plans(size: Size) -> impl Strategy<Value = Plan> {
    let (contents, domain, fuel, steps) = match size {
        Size::Small => (0..40, 3..5_u32, 1..30_u32, 1..24),
        Size::Long => (0..16, 3..5, 1..30, 1..16),
        Size::Large => (0..200, 4..16, 1..80, 1..40),
    };
    let rounds = if size == Size::Long { 400 } else { 0 };
    let seed = || any::<u64>().no_shrink();
    let parts = move |count| vec((seed(), 0..3_u8).prop_map(|(seed, depth)| Part { seed, depth }), count);
    let rule = (seed(), parts(1..4), parts(0..4));
    let rules = vec(rule.prop_map(|(seed, conditions, directives)| RulePlan { seed, conditions, directives }), 1..7);
    let features = subsequence(FEATURES, 0..=FEATURES.len());
    (rules, parts(steps), vec(seed(), contents), features, seed(), domain.no_shrink(), fuel).prop_map(
        move |(rules, script, contents, features, seed, domain, fuel)| Plan {
            rounds,
            seed,
            features,
            rules,
            script,
            contents,
            domain,
            fuel,
        },
    )
}
