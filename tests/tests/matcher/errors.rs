//! What a rule author is told when a run goes wrong.

use std::fmt::Write;

use crate::error_of;

/// The program, and its error with the text that each label points at.
fn report(text: &str) -> String {
    let error = error_of(text);
    let mut report = format!("{text}\n=> {}\n", error.message);
    for label in &error.labels {
        let place = &text[label.range.start as usize..label.range.end as usize];
        writeln!(report, "   at `{place}` {}", label.text).unwrap();
    }
    error.notes.iter().for_each(|note| writeln!(report, "   {note}").unwrap());
    report
}

fn reports(texts: &[&str]) -> String {
    texts.iter().map(|text| report(text)).collect::<Vec<_>>().join("\n")
}

#[test]
fn an_error_in_a_condition_names_the_rule_and_its_bindings() {
    let reports = reports(&[
        "stock(nails, 0) . rule ratio if stock(Item, N) and 10 / N > 1 then echo(Item) .",
        "size(large) . rule big if size(S) and S > 10 then echo(S) .",
        "size(large) . rule total if T is the sum of S for [ size(S) ] then echo(T) .",
        "size(large) . relation over(S, N) if S > N . rule big if size(S) and over(S, 10) then echo(S) .",
        "job(wash, high) . rule urgent if job(J, P) then echo(J) ; score P .",
    ]);
    insta::assert_snapshot!(reports);
}

#[test]
fn an_error_in_a_directive_shows_the_chain_of_calls() {
    let reports = reports(&[
        "function share(A, N) = A / N . action pay(N) ; do echo(share(10, N)) . team(0) . rule payday if team(N) then pay(N) .",
        "frame tank ; default level is 1 . instance t is a tank .\n\
         demon gauge when T's level changes to L then echo(1 / L) . rule drain if T is a tank then T's level becomes 0 .",
        "frame box ; default width is 0 and default ratio is 1 / its width . instance b is a box . do echo(b's ratio) .",
        "big(9223372036854775807) . rule grow if big(N) then echo(N + 1) .",
    ]);
    insta::assert_snapshot!(reports);
}

#[test]
fn a_misfire_names_the_directive_that_failed() {
    let reports = reports(&[
        "age(ann, 12) . rule admit if age(P, A) then echo(P) and check that A >= 18 .",
        "age(ann, 12) . action vet(A) ; do check that A >= 18 . rule admit if age(_, A) then vet(A) .",
        "frame tank ; default level is 0 . instance t is a tank .\n\
         constraint cap when T's level changes to L then check that L =< 10 . rule fill always do t's level becomes 11 .",
        "do check that 1 > 2 .",
    ]);
    insta::assert_snapshot!(reports);
}

#[test]
fn using_what_is_not_there_says_what_is_missing() {
    let reports = reports(&[
        "frame cup ; slots volume . instance c is a cup . rule pour if C is a cup then echo(C's volume + 1) .",
        "frame cup ; slots volume . instance c is a cup . rule note if C is a cup then remember holds(C's volume) .",
        "frame cup ; slots volume . rule smash always do C is a new cup and destroy C and C's volume becomes 1 .",
        "frame cup ; slots volume . do C is 3 and C's volume becomes 1 .",
        "rule r always do nl . ruleset tidy contains r . do R is tidi and invoke ruleset R .",
        "frame cup . do F is cap and C is a new F .",
        "function name_of(1) = one . do echo(name_of(2)) .",
        "question age How old? ; input number . rule adult if age > 17 then nl .",
        "rule guard always do raise_error(no, entry, 7) .",
    ]);
    insta::assert_snapshot!(reports);
}

#[test]
fn a_runaway_names_the_rules_that_loop() {
    let reports = reports(&[
        "frame global ; default lamp is dark . rule once always do nl .\n\
         rule switch_on if lamp is dark then lamp becomes lit . rule switch_off if lamp is lit then lamp becomes dark .",
        "function deeper(N) = 1 + deeper(N + 1) . rule dive always do echo(deeper(0)) .",
    ]);
    insta::assert_snapshot!(reports);
}
