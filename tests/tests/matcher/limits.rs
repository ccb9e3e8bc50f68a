//! Past a limit there is an error that names it; below, large is ordinary.

use crate::{error_of, output_of};

#[track_caller]
fn assert_refused(text: &str, words: &[&str]) {
    let error = format!("{:?}", error_of(text));
    assert!(words.iter().all(|word| error.contains(word)), "{words:?} not all in {error:.2000}");
    assert!(error.len() < 10_000, "the error is {} bytes long", error.len());
}

fn joined(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

#[test]
fn endless_recursion_of_any_kind_is_an_error_that_names_the_culprit() {
    for text in [
        "function again(N) = 1 + again(N + 1) . do echo(again(0)) .",
        "action again(N) ; do again(N + 1) and nl . do again(0) .",
        "relation again(N) if again(N + 1) . do check that again(0) .",
        "relation again(N) if again(N + 1) . rule r if again(0) then nl .",
        "frame f ; slots n . instance i is a f . demon again when X's n changes then add 1 to X's n . do i's n becomes 1 .",
        "frame f . launch again when X is a new f then Y is a new f . do X is a new f .",
        "frame f ; slots n . instance i is a f . do i's n becomes 1 .
         constraint again when X's n changes to N then check that N < 0 otherwise X's n becomes N + 1 .",
        "ruleset again contains r ; initiate by doing invoke ruleset again . rule r always do nl . do invoke ruleset again .",
        "frame f ; slots next ; default again is its next's again + 1 . instance i is a f ; next is i . do echo(i's again) .",
    ] {
        assert_refused(text, &["again", "deep"]);
    }
}

#[test]
fn recursion_thirty_thousand_deep_is_ordinary() {
    let chain = "do for I from 1 to 30000 do remember next(I, I + 1) end for .";
    for text in [
        "function depth(N) = if N = 0 then 0 else 1 + depth(N - 1) . do echo(depth(30000)) .",
        "action count(N) ; do if N < 30000 then count(N + 1) else echo(N) end if . do count(0) .",
        "frame global ; default n is 0 . demon up when n changes to N and N < 30000 then add 1 to n .
         do n becomes 1 and echo(n) .",
        "frame global ; default n is 0 . rule r if n < 30000 then add 1 to n and invoke ruleset s .
         ruleset s contains r . do invoke ruleset s and echo(n) .",
        &format!(
            "relation ends(30001) if 1 < 2 . relation ends(A) if next(A, B) and ends(B) . {chain}
             rule r if ends(1) then echo(30000) ."
        ),
        &format!(
            "relation reaches(A, B) if next(A, B) . relation reaches(A, C) if reaches(A, B) and next(B, C) . {chain}
             do echo(the number of [ reaches(1, _) ]) ."
        ),
    ] {
        assert_eq!(output_of(text), "30000", "{text}");
    }
}

#[test]
fn turns_of_a_loop_count_as_firings() {
    assert_refused("do while 1 < 2 do check that 1 < 2 end while .", &["--max-firings"]);
    assert_refused("do repeat check that 1 < 2 until 1 > 2 end repeat .", &["--max-firings"]);
    assert_refused("rule spin always do while 1 < 2 do check that 1 < 2 end while .", &["--max-firings", "spin"]);
    assert_eq!(output_of("do n becomes 0 and while n < 1000000 do add 1 to n end while and echo(n) ."), "1000000");
}

#[test]
fn a_range_with_no_step_is_an_error() {
    assert_refused("do S is 0 and for I from 1 to 2 step S do nl end for .", &["step"]);
}

#[test]
fn a_range_may_end_at_the_largest_integer() {
    let text = "do for I from 9223372036854775806 to 9223372036854775807 do write(I mod 10) end for .";
    assert_eq!(output_of(text), "67");
}

#[test]
fn a_value_that_keeps_growing_meets_a_limit() {
    let growing = |start, next| format!("do v becomes {start} and for I from 1 to 5000 do v becomes {next} end for .");
    assert_refused(&growing("x", "f(v)"), &["deep"]);
    assert_refused(&growing("x", "[v]"), &["deep"]);
    assert_refused(&growing("x", "f(v, v)"), &["items"]);
    assert_refused(&growing("[x]", "append(v, v)"), &["items"]);
    assert_refused(&growing("x", "concat(v, v)"), &["text"]);
    assert_refused(&growing("xx", "replace_text(v, x, v)"), &["text"]);
    assert_refused(&growing("xx", "join_text(numbers_from(1, 1000), v)"), &["text"]);
    assert_refused("do echo(numbers_from(1, 1000000000000)) .", &["items"]);
    assert_refused("p(x) . rule wrap if p(X) then remember p(f(X)) .", &["deep", "wrap"]);
}

#[test]
fn a_list_of_a_million_items_is_ordinary() {
    let text = "do L is reverse(numbers_from(1, 1000000)) and echo(nth(sort(L), 7), length(distinct(append(L, L))),
        length(without(L, rest_of(L))), length(intersection(L, L)), the sum of X for [ L includes X ]) .";
    assert_eq!(output_of(text), "7 1000000 1 1000000 500000500000");
}

const SPREADING: &str = "rule seed if root(X) then conclude that live(X) .
    ruleset all contains all rules .
    do remember root(1) and invoke ruleset all and echo(the number of [ live(_) ])
      and forget root(1) and echo(the number of [ live(_) ]) .";

#[test]
fn a_chain_of_half_a_million_conclusions_goes_with_its_root() {
    let text = format!("{SPREADING} rule spread if live(X) and X < 500000 then conclude that live(X + 1) .");
    assert_eq!(output_of(&text), "500000\n0");
}

#[test]
fn a_long_ring_of_conclusions_that_support_each_other_goes_with_its_root() {
    let rule = "rule spread if live(X) then conclude that live((X + 1) mod 100000) and conclude that live((X - 1) mod 100000) .";
    assert_eq!(output_of(&format!("{SPREADING} {rule}")), "100000\n0");
}

#[test]
fn one_conclusion_may_lose_a_hundred_thousand_supports_one_by_one() {
    let text = "rule any if p(_) then conclude that some(p) . ruleset all contains any .
        do for I from 1 to 100000 do remember p(I) end for and invoke ruleset all
          and for I from 1 to 99999 do forget p(I) end for and echo(the number of [ some(_) ])
          and forget p(_) and echo(the number of [ some(_) ]) .";
    assert_eq!(output_of(text), "1\n0");
}

#[test]
fn twenty_four_nested_brackets_are_ordinary() {
    for opening in ["[ ", "not [ ", "exists [ p(_) and ", "[ p(3) or ", "not [ p(1) and "] {
        let text = format!("p(1) . rule r if p(X) and {}p(X){} then echo(X) .", opening.repeat(24), " ]".repeat(24));
        assert_eq!(output_of(&text), "1", "{opening}");
    }
}

#[test]
fn thirty_or_groups_in_one_rule_are_ordinary() {
    let tests = joined(30, " and ", |_| "[ p(X) or q(X) ]".into());
    assert_eq!(output_of(&format!("p(1), q(1) . rule r if {tests} then echo(X) .")), "1");
    let binders = joined(30, " and ", |n| format!("[ p(X{n}) or q(X{n}) ]"));
    assert_eq!(output_of(&format!("p(1), q(1) . rule r if {binders} then echo(X29) .")), "1");
}

#[test]
fn a_rule_of_two_hundred_joins_is_ordinary() {
    let (facts, joins) =
        (joined(200, ", ", |n| format!("e({n}, {})", n + 1)), joined(200, " and ", |n| format!("e(X{n}, X{})", n + 1)));
    assert_eq!(output_of(&format!("{facts} . rule r if {joins} then echo(X0, X200) .")), "0 200");
}

#[test]
fn a_sum_of_five_thousand_terms_is_ordinary() {
    let sum = joined(5000, " + ", |_| "X".into());
    assert_eq!(output_of(&format!("p(2) . rule r if p(X) and {sum} > 0 then echo({sum}) .")), "10000");
}

#[test]
fn a_sentence_of_two_hundred_thousand_facts_is_ordinary() {
    let facts = joined(200_000, ", ", |n| format!("p({n})"));
    assert_eq!(output_of(&format!("{facts} . do echo(the number of [ p(_) ]) .")), "200000");
}

#[test]
fn a_tower_of_diamonds_in_the_frames_is_ordinary() {
    let diamond = |n| {
        format!(
            "frame l{n} is a kind of f{n} . frame r{n} is a kind of f{n} . frame f{} is a kind of l{n}, r{n} .",
            n + 1
        )
    };
    let text = format!(
        "frame f0 ; slots none ; default x is 7 . {} instance i is a f60 .
         rule r if I is a f0 and I's none is unknown then echo(I's x) .",
        joined(60, " ", diamond)
    );
    assert_eq!(output_of(&text), "7");
}
