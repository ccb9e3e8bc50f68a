//! Errors and warnings, each snapshot with its source.

use std::fmt::Write;

use stagecue_dsl::{Diagnostic, Environment, HostKind, Label};

use crate::try_load_in;

/// Each program, followed by its errors or else its warnings.
fn report(programs: &[&str]) -> String {
    let host = [(("clock".into(), 0), HostKind::Sensor), (("beep".into(), 0), HostKind::Procedure)];
    let environment = Environment { host: host.into_iter().collect(), ..Environment::default() };
    let mut out = String::new();
    for text in programs {
        let diagnostics = try_load_in(&environment, text).map_or_else(|errors| errors, |checked| checked.warnings());
        assert!(!diagnostics.is_empty(), "nothing is wrong with: {text}");
        text.lines().for_each(|line| writeln!(out, "| {line}").unwrap());
        for Diagnostic { severity, message, labels, notes } in diagnostics {
            writeln!(out, "{severity:?}: {message}").unwrap();
            for Label { source, range, text } in &labels {
                let (line, column) = source.line_and_column(range.start);
                let marked = &source.text[range.start as usize..range.end as usize];
                writeln!(out, "{}", format!("  {line}:{column} «{marked}» {text}").trim_end()).unwrap();
            }
            notes.iter().for_each(|note| writeln!(out, "  note: {note}").unwrap());
        }
        out.push('\n');
    }
    out
}

#[test]
fn syntax_errors_are_in_the_authors_words() {
    insta::assert_snapshot!(report(&[
        "rule a if then echo(a) .\nrule fine always do echo(fine) .\nframe ; default .",
        "rule a always do echo(a)\nrule b always do echo(B) .",
        "p(1)\nq(2) .",
        "do echo(1)",
        "rlue r if p(X) then echo(X) .",
        "rule r if p(X), q(X) then nl .",
        "rule r if p(X) than echo(X) .",
        "rule r if [ p(X) and q(X) then nl .",
        "do if 1 < 2 then nl .",
        "do echo(1)) .",
        "do echo('it's late') .\ndo echo(fine) .",
        "do nl . /* never closed",
        "do echo(99999999999999999999) .",
        "frame Glass .",
        "frame glass ; defualt volume is 3 .",
        "likes(John, tea) .",
        "ancestor(X, Y) :- parent(X, Y) .",
        "template had ^ had no ^ since ^ .\nrule r if p(A) and A had no tea sinse 3 then nl .",
        "question age How old?.\nquestion size How big? ; input number .",
        "ruleset s contains all rules ; terminat when p .",
        "do echo(the sum of A * 2 for [ p(A) ]) .",
    ]));
}

#[test]
fn conditions_and_directives_keep_to_their_places() {
    insta::assert_snapshot!(report(&[
        "rule r if n becomes 1 then nl .",
        "frame f ; slots s . rule r if X is a f then X's s is 1 .",
        "do 1 < 2 .",
        "do nl or nl .",
        "do X is 1 and X becomes 2 .",
        "p(1) . do p(1) .",
        "frame global ; slots wet . rule r if wet then nl .",
        "do echo(its size) .",
    ]));
}

#[test]
fn unknown_names_come_with_a_suggestion() {
    insta::assert_snapshot!(report(&[
        "frame glass ; default volume is 3 .\nrule dry if G is a glass and G's volmue is 0 then echo(G) .",
        "frame customer .\nrule greet if C is a custmer then echo(C) .",
        "rule greet always do nl . ruleset main contains gret . do invoke ruleset mian .",
        "action greet(X) ; do echo(X) . do gret(a) and greet(a, b) and ask name .",
        "function half(X) = X / 2 . do echo(half(1, 2), the length of [a]) .",
        "group colours red, blue . question q Which? ; choose one of colors .",
        "use 'missing.ksl' . do helper .",
        "use stage .",
    ]));
}

#[test]
fn a_broken_sentence_causes_no_further_errors() {
    insta::assert_snapshot!(report(&[
        "frame glass ; default volume 3 .\nrule r if G is a glass then echo(G's volume, Typo) .",
        "template likes ^ likes ( ^ .\nrule r if A likes B then echo(A, B) .",
    ]));
}

#[test]
fn unbound_variables_are_found_for_each_way_of_calling() {
    insta::assert_snapshot!(report(&[
        "rule r if item(Total) then echo(Totl, Totl) .",
        "rule r if not p(X) then echo(X) .",
        "rule r if p(X) or q(Y) then echo(X) .",
        "rule r if X is Y then nl ; score Z .",
        "relation big(X) if X > 9 .\nrule r if big(N) then echo(N) .",
        "relation any(_) .\ndo any(X) .",
        "do remember p(_) .",
        "p(1) . do call(p, X) and echo(X) .",
        "frame f . do X is 1 and X is a new f .",
    ]));
}

#[test]
fn clashes_and_cycles_name_both_ends() {
    insta::assert_snapshot!(report(&[
        "rule r always do nl .\nrule r always do nl .",
        "action a ; do nl .\nrelation a if p .",
        "frame job ; default state is ready .\naction never ; do ready becomes yes .",
        "frame hen is a kind of egg .\nframe egg is a kind of hen .",
        "synonym a b + 1 .\nsynonym b [a] .",
        "frame box ; default width is its height .\nframe cube is a kind of box ; default height is its width .",
        "frame global ; default a is b and default b is a .",
        "template a ^ likes ^ .\ntemplate b ^ likes ^ .",
        "template a put ^ down ^ .\ntemplate b put ^ ^ gently .\ndo echo(put x down gently) .",
    ]));
}

#[test]
fn effects_are_kept_out_of_conditions() {
    insta::assert_snapshot!(report(&[
        "relation noisy(X) if p(X) and echo(X) .\nrule r if noisy(X) then echo(X) .",
        "function luck = random(6) .\nrule r always do nl ; score luck .",
        "ruleset s contains all rules ; terminate when clock > 9 .",
        "rule r if beep then nl .",
        "action infer ; do conclude that p .\ndo infer .",
        "rule supply if not die(_) then conclude that die(1) .",
    ]));
}

#[test]
fn what_is_left_out_of_flex_says_so() {
    insta::assert_snapshot!(report(&[
        "do consult('rules.pl') .",
        "watchdog w when the balance of account is requested then check that a is b .",
        "fuzzy_variable heat ; ranges from 0 to 100 .",
    ]));
}

#[test]
fn likely_mistakes_draw_warnings() {
    insta::assert_snapshot!(report(&[
        "rule a always do nl ; score 1 . rule b always do nl .\nruleset s contains a ; select rule using first come first served .",
        "order(1, 2) . rule r if order(Price, Count) and Price > 1 then nl .",
        "parent(a, b) . rule r if parnet(_, _) and parent(_) then nl .",
        "p(1) . rule r if p(X) and X > 5 and 3 >= X then nl .",
        "rule r if weather is rainy then nl .",
        "frame cat . frame dog . rule r if X is a cat and X is a dog then nl .",
        "frame f ; slots s . instance john is a f . do jhon's s becomes 1 .",
        "near(a, b) . relation near(X, X) .",
    ]));
}

#[test]
fn a_line_ends_with_a_feed_a_return_or_both() {
    let source = stagecue_dsl::Source::from("a\rb\r\nc\n\réd");
    let places = ['a', 'b', 'c', 'd'].map(|letter| source.line_and_column(source.text.find(letter).unwrap() as u32));
    assert_eq!(places, [(1, 1), (2, 1), (3, 1), (5, 2)]);
}
