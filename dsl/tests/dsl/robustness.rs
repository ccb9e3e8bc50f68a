//! No text makes any part of the crate panic.

use proptest::prelude::*;
use stagecue_dsl::analysis::Analysis;
use stagecue_dsl::{Environment, Formatter, Input, Source};

use crate::formatting::SAMPLE;
use crate::{checked, try_load_in};

/// Does everything with a text, and checks that each place reported lies in it.
fn exercise(text: &str) {
    let (environment, source) = (Environment::default(), Source::new("test.ksl", text));
    for diagnostic in try_load_in(&environment, text).map_or_else(|errors| errors, |checked| checked.warnings()) {
        assert!(
            diagnostic
                .labels
                .iter()
                .all(|label| text.get(label.range.start as usize..label.range.end as usize).is_some())
        );
    }
    let formatter = Formatter::new(&[], &environment, &mut |_, _| Err(String::new()));
    if let Ok(formatted) = formatter.format(&source) {
        assert_eq!(formatter.format(&Source::new("again.ksl", &*formatted)).as_ref(), Ok(&formatted));
    }
    let analysis = Analysis::new(std::slice::from_ref(&source), &environment, &mut |_, _| Err(String::new()));
    let _ = (analysis.outline(0), analysis.highlights(0), Input::of(text));
    for offset in (0..=text.len() as u32).step_by(1 + text.len() / 40) {
        let _ = (analysis.definitions(0, offset), analysis.describe(0, offset), analysis.completions(0, offset));
    }
    let empty = checked("");
    let _ = (empty.directives(source.clone()), empty.conditions(source.clone()), empty.sentences(source));
}

#[test]
fn a_definition_after_directives_with_variables_is_refused_in_a_snippet() {
    let text = "do X is a new thing . rule r always do nl .";
    assert!(checked("frame thing .").sentences(Source::new("typed", text)).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_program_with_words_swapped_and_dropped_is_survived(
        edits in prop::collection::vec(any::<(prop::sample::Index, Option<prop::sample::Index>)>(), 1..6)
    ) {
        let mut words: Vec<&str> = SAMPLE.split(' ').collect();
        for (place, other) in edits {
            let word = other.map_or("", |other| *other.get(&words));
            *place.get_mut(&mut words) = word;
        }
        exercise(&words.join(" "));
    }

    #[test]
    fn a_half_typed_program_is_survived(length in 0..SAMPLE.len()) {
        exercise(&SAMPLE[..length]);
    }

    #[test]
    fn noise_is_survived(text in "(rule |do |question |because |[a-cX_0-2 .,;'’\"%/*^()\\[\\]\n-]|\\PC){0,40}") {
        exercise(&text);
    }
}
