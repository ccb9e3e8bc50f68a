//! The formatter: one layout, with the meaning and every comment kept.

use proptest::prelude::*;
use stagecue_dsl::{Environment, Formatter, Source};

use crate::checked;
use crate::notation::without_places;

/// Every kind of sentence, with a space wherever layout is free.
pub const SAMPLE: &str = include_str!("sample.ksl");

fn formatter(companion: &str) -> Formatter {
    Formatter::new(&[Source::new("other.ksl", companion)], &Environment::default(), &mut |_, _| Err(String::new()))
}

fn format(text: &str) -> String {
    formatter("").format(&Source::new("test.ksl", text)).unwrap_or_else(|errors| panic!("{}\n{text}", errors[0]))
}

#[test]
fn the_sample_is_laid_out_from_one_long_line() {
    insta::assert_snapshot!(format(&SAMPLE.replace('\n', " ")));
}

#[test]
fn comments_stay_with_what_they_describe() {
    let text = "% head\r\n\r\n\r\nframe f ; default a is 1 % one\n and default long is 2 . % two\n% about r\n\
                rule r if p(1 , /* in */ 2)\n% why\nthen nl.\n/* the\n   end */";
    insta::assert_snapshot!(format(text));
}

#[test]
fn a_long_value_breaks_at_its_loosest_place() {
    let text = "do Out is a new ray whose base is P and whose tip is Q and whose dx is B's x - A's x and whose slope is \
                B's y - A's y .
                function gap(One, Other) = if A is located(One) and B is located(Other) and Across is A's x - B's x and \
                Along is A's z - B's z then sqrt(Across * Across + Along * Along) else 1000000 .
                do Total is Order's quantity * Order's item's price + Order's weight * Order's carrier's rate_by_weight * \
                surcharge(Order's region, Order's date) .
                do echo(Surface's x - sin(in_radians(Surface's facing)), Surface's height_above_the_floor, Surface's z - \
                cos(in_radians(Surface's facing))) .
                do give_up(Instance, if Instance's reply is known then Instance's reply else concat(Instance's receiver, \
                ' did not answer in time')) .";
    let formatted = format(text);
    assert_eq!(format(&formatted), formatted);
    insta::assert_snapshot!(formatted);
}

#[test]
fn a_file_with_a_syntax_error_is_refused_but_one_with_an_unknown_name_is_not() {
    assert_eq!(formatter("").format(&Source::new("test.ksl", "do echo( .")).unwrap_err().len(), 1);
    assert_eq!(format("do missing(X)."), "do missing(X) .\n");
}

#[test]
fn templates_may_come_from_a_companion_file() {
    let source = Source::new("test.ksl", "ann  likes  tea.");
    assert!(formatter("").format(&source).is_err());
    assert_eq!(formatter("template likes ^ likes ^ .").format(&source).unwrap(), "ann likes tea .\n");
}

fn gaps(choices: &'static [&'static str]) -> impl Strategy<Value = Vec<&'static str>> {
    let gap = prop_oneof![6 => Just(" "), 1 => prop::sample::select(choices)];
    prop::collection::vec(gap, SAMPLE.split_whitespace().count())
}

/// The sample with other gaps between its words. Each `#` in a gap becomes a number of its own.
fn respaced(gaps: &[&str]) -> String {
    let words = SAMPLE.split_whitespace().zip(gaps).enumerate();
    words.map(|(index, (word, gap))| word.to_owned() + &gap.replace('#', &format!("<{index}>"))).collect()
}

fn comment_numbers(text: &str) -> Vec<&str> {
    text.split("c<").skip(1).filter_map(|rest| rest.split('>').next()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

    #[test]
    fn layout_makes_no_difference(gaps in gaps(&["\n", "\t", "   ", "\r\n  ", "\u{a0}"])) {
        prop_assert_eq!(format(&respaced(&gaps)), format(&respaced(&vec![" "; gaps.len()])));
    }

    #[test]
    fn meaning_and_comments_are_kept_and_a_second_run_changes_nothing(
        gaps in gaps(&["\n", "\n\n\n", " % c#\n", "\n// c#\r\n", " /* c# */ ", "\n\n/* c#\n more */\n", " % c#\n % c#\n"])
    ) {
        let text = respaced(&gaps);
        let formatted = format(&text);
        prop_assert_eq!(without_places(&checked(&formatted).program), without_places(&checked(SAMPLE).program));
        prop_assert_eq!(comment_numbers(&formatted), comment_numbers(&text));
        prop_assert_eq!(format(&formatted), formatted);
    }
}
