//! What holds of every program.

mod history;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};
use stagecue_engine::{Error, Program, Session};
use stagecue_tests::generate::{Plan, Size, plans};
use stagecue_tests::naive::{self, Stop};

use crate::{compile, play};

/// Runs `percent` of `PROPTEST_CASES`, from a fixed seed unless `PROPTEST_RNG_SEED` gives another.
fn share(percent: u32) -> ProptestConfig {
    let config = ProptestConfig::default();
    let rng_seed = if config.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { config.rng_seed };
    let cases = (config.cases * percent).div_ceil(100);
    ProptestConfig { cases, rng_seed, failure_persistence: None, max_shrink_iters: 3000, ..config }
}

/// The output, and whether the run ended in an error. It is cut off after so many lines.
fn engine_run(program: &Program, lines: usize) -> (String, bool) {
    let mut session = Session::new(program).unwrap();
    let (remote, (sender, output), mut seen) = (session.remote(), std::sync::mpsc::channel(), 0);
    session.on_output(move |text| {
        sender.send(text.to_string()).unwrap();
        seen += text.matches('\n').count();
        if seen >= lines {
            remote.interrupt();
        }
    });
    let failed = !matches!(play(&mut session), Ok(()) | Err(Error::Interrupted));
    (output.try_iter().collect(), failed)
}

/// Where 1 and 1.0 are both there to be read, the language lets either be printed.
fn lines(output: &str) -> Vec<String> {
    let plain =
        |line| format!("{line} ").replace(".0 ", " ").replace(".0,", ",").replace(".0]", "]").replace(".0)", ")");
    output.lines().map(plain).collect()
}

fn assert_same_lines(got: &[String], expected: &[String]) -> Result<(), TestCaseError> {
    let place = got.iter().zip(expected).take_while(|(got, expected)| got == expected).count();
    prop_assert_eq!(got.get(place), expected.get(place), "at line {} of the output", place + 1);
    Ok(())
}

fn effort(size: Size) -> u64 {
    if size == Size::Small { 400_000 } else { 5_000_000 }
}

/// Compares as far as the naive matcher gets.
fn agrees_with_the_naive_matcher(plan: &Plan, size: Size) -> Result<(), TestCaseError> {
    let program = compile(&plan.text());
    let naive = naive::run(&program.checked().program, effort(size));
    let expected = lines(&naive.output);
    prop_assert_ne!(naive.end, Err(Stop::Unsupported));
    if let Ok(()) | Err(Stop::Error(_)) = naive.end {
        let (output, failed) = engine_run(&program, expected.len() + 1);
        assert_same_lines(&lines(&output), &expected)?;
        prop_assert_eq!(failed, naive.end.is_err());
    } else if !expected.is_empty() {
        let mut got = lines(&engine_run(&program, expected.len()).0);
        got.truncate(expected.len());
        assert_same_lines(&got, &expected)?;
    }
    Ok(())
}

proptest! {
    #![proptest_config(share(100))]

    #[test]
    fn small_programs_fire_exactly_as_the_naive_matcher_says(plan in plans(Size::Small)) {
        agrees_with_the_naive_matcher(&plan, Size::Small)?;
    }
}

proptest! {
    #![proptest_config(share(10))]

    #[test]
    fn large_programs_fire_exactly_as_the_naive_matcher_says(plan in plans(Size::Large)) {
        agrees_with_the_naive_matcher(&plan, Size::Large)?;
    }

    #[test]
    fn long_runs_fire_exactly_as_the_naive_matcher_says(plan in plans(Size::Long)) {
        agrees_with_the_naive_matcher(&plan, Size::Long)?;
    }
}

proptest! {
    #![proptest_config(share(30))]

    #[test]
    fn a_rule_with_no_effects_changes_no_other_rules_firings(plan in plans(Size::Small), other in plans(Size::Small)) {
        let (without, with) = (compile(&plan.text()), compile(&plan.text_with_idle_rule(&other)));
        prop_assume!(naive::run(&with.checked().program, effort(Size::Small)).end.is_ok());
        assert_same_lines(&lines(&engine_run(&with, usize::MAX).0), &lines(&engine_run(&without, usize::MAX).0))?;
    }
}

/// A comparison of empty or cut-off runs would pass, and prove nothing.
#[test]
fn most_generated_programs_fire_often_and_are_compared_to_their_end() {
    let (mut runner, mut finished, mut firings) = (TestRunner::deterministic(), 0, 0);
    for _ in 0..100 {
        let program = compile(&plans(Size::Small).new_tree(&mut runner).unwrap().current().text());
        let run = naive::run(&program.checked().program, effort(Size::Small));
        finished += u32::from(run.end.is_ok());
        firings += run.firings;
    }
    assert!(finished >= 85 && firings >= 1000, "{finished} finished, with {firings} firings");
}
