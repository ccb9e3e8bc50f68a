//! A question is asked only when the search for the next firing reaches it.

use std::sync::mpsc::channel;

use stagecue_engine::Session;

use crate::{compile, play};

/// The output, with each question's name where it was asked. Every answer is `yes`.
fn dialogue(rules: &str) -> String {
    let questions =
        ["wet", "cold", "windy"].map(|name| format!("question {name} Is it so? ; choose one of answers .\n"));
    let mut session =
        Session::new(&compile(&format!("group answers yes, no .\n{}{rules}", questions.concat()))).unwrap();
    let (printed, dialogue) = channel();
    let asked = printed.clone();
    session.on_output(move |text| printed.send(text.to_string()).unwrap());
    session.on_question(move |name, _| {
        asked.send(format!("{name}? ")).unwrap();
        Ok("yes".into())
    });
    play(&mut session).unwrap();
    dialogue.try_iter().collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn conditions_ask_from_left_to_right_and_only_once() {
    let rules =
        "rule a if cold is yes and wet is yes then echo(a) . rule b if wet is yes and cold is yes then echo(b) .";
    assert_eq!(dialogue(rules), "cold? wet? a b");
}

#[test]
fn a_failed_condition_spares_the_questions_after_it() {
    assert_eq!(dialogue("rule a if wet is no and cold is yes then echo(a) ."), "wet?");
    assert_eq!(dialogue("p(1) . rule a if p(X) and X > 1 and cold is yes then echo(a) ."), "");
}

#[test]
fn a_question_is_asked_even_if_a_later_condition_must_fail() {
    assert_eq!(dialogue("rule a if wet is yes and p(_) then echo(a) ."), "wet?");
}

#[test]
fn a_later_rule_asks_only_once_the_earlier_ones_have_fired() {
    let rules = "rule a if wet is yes then echo(a) . rule b if cold is yes then echo(b) and halt .
        rule c if windy is yes then echo(c) .";
    assert_eq!(dialogue(rules), "wet? a cold? b");
}

#[test]
fn a_later_match_asks_only_once_the_earlier_ones_have_fired() {
    let rules = "p(1), p(2) . relation fit(X) if X = 1 or wet is yes . rule a if p(X) and fit(X) then echo(X) .";
    assert_eq!(dialogue(rules), "1 wet? 2");
}

#[test]
fn a_branch_that_holds_spares_the_other_branches_questions() {
    assert_eq!(dialogue("rule a if wet is yes or cold is yes then echo(a) and halt ."), "wet? a");
}

#[test]
fn asking_whether_it_is_known_does_not_ask() {
    assert_eq!(dialogue("rule a if wet is known then echo(a) . rule b if wet is unknown then echo(b) ."), "b");
}

#[test]
fn an_answer_wakes_an_earlier_rule() {
    assert_eq!(dialogue("rule a if wet is known then echo(a) . rule b if wet is yes then echo(b) ."), "wet? a b");
}

#[test]
fn questions_are_reached_inside_negations_relations_and_functions() {
    let rules = "relation chilly(X) if cold is X . function gusts(N) = if windy is yes then N else 0 .
        rule a if not wet is no and chilly(yes) and gusts(2) > 1 then echo(a) .";
    assert_eq!(dialogue(rules), "wet? cold? windy? a");
}

#[test]
fn a_question_behind_a_join_waits_for_the_join() {
    let rules = "rule a if p(X) and q(X) and wet is yes then echo(a) . ruleset r contains a .
        do remember p(1) and invoke ruleset r and echo(then) and remember q(1) and invoke ruleset r .";
    assert_eq!(dialogue(rules), "then wet? a");
}

#[test]
fn a_written_answer_is_not_asked_for_and_ask_asks_again() {
    assert_eq!(dialogue("do wet becomes no and echo(wet) and ask wet and echo(wet) ."), "no wet? yes");
}

#[test]
fn restart_forgets_the_answers() {
    assert_eq!(dialogue("do echo(wet) and echo(wet) and restart and echo(wet) ."), "wet? yes yes wet? yes");
}
