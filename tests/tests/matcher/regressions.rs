//! Programs on which the engine once differed from the naive matcher, shrunk.

use stagecue_tests::naive;

use crate::{compile, output_of};

/// Both must print these words.
#[track_caller]
fn assert_prints(text: &str, expected: &str) {
    let words = |output: String| output.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(words(naive::run(&compile(text).checked().program, u64::MAX).output), expected, "the naive matcher");
    assert_eq!(words(output_of(text)), expected, "the engine");
}

#[test]
fn a_wildcard_tells_matches_apart_beside_a_function_call() {
    let functions = "function partner(N) = if p(N, M) then M else 0 . function fan(N) = the number of [ p(N, _) ] .
        relation pair(A, B) if p(A, B) . p(0, 2), p(2, 1), p(2, 2) .";
    for condition in ["p(_, partner(partner(2) - 1))", "p(fan(2), _)", "pair(fan(2), _)"] {
        assert_prints(&format!("{functions} rule r if {condition} then echo(r) ."), "r r");
    }
}

#[test]
fn a_relation_is_false_of_an_argument_that_holds_an_unknown_value() {
    let text = "frame thing ; slots x . instance a is a thing ; x is 1 . instance b is a thing .
        relation any(A, B) if T is a thing and B is T's x .
        rule r if T is a thing and any(f(T's x), _) then echo(T) .";
    assert_prints(text, "a");
}

#[test]
fn a_sweep_keeps_a_cell_whose_present_value_matches_nothing() {
    let text = "frame global ; default n is 0 . frame probe ; slots id . frame target ; slots v .
        instance kept is a probe ; id is 0 . instance one is a target ; v is 1 . instance two is a target ; v is 2 .
        rule r if A is a probe and B is a target whose v is the number of [ p(A's id, _) ] then echo(A, B) .
        rule drop if A is a probe whose id > 0 then destroy A .
        rule make if n < 700 then add 1 to n and A is a new probe whose id is n .
        rule last always do remember p(0, x) .";
    assert_prints(text, "kept one");
}

#[test]
fn a_formula_that_is_a_join_key_is_still_followed_after_many_instances_have_come_and_gone() {
    let text = "frame thing ; default x is 0 and default lift is its x + 1 . instance a is a thing . q(1) .
        rule r if q(N) and T is a thing whose lift is N then echo(T) . ruleset all contains r .
        do for I from 1 to 1000 do T is a new thing whose x is 5 and invoke ruleset all and destroy T end for
          and a's x becomes 7 and invoke ruleset all and echo(again) and a's x becomes 0 and invoke ruleset all .";
    assert_prints(text, "a again a");
}

#[test]
fn a_function_in_a_pattern_that_leads_to_another_fact_gives_another_match() {
    let text = "function partner(N) = if p(N, M) then M else 0 . q(0), q(1) .
        rule r if q(partner(0)) then echo(r) . rule link always do remember p(0, 1) .";
    assert_prints(text, "r r");
}

#[test]
fn a_witness_found_in_another_join_order_still_depends_on_what_its_key_read() {
    let text = "frame global ; default h is 2 . frame thing ; slots x . edge(2, 1), edge(0, 3) .
        data things for I from 0 to 5 do T is a new thing whose x is 5 - I end for .
        rule r if exists [ T is a thing and edge(T's x, _) and edge(h, _) ] then echo(h) and h becomes 3 .";
    assert_prints(text, "2");
}

#[test]
fn a_search_that_resumes_in_another_join_order_loses_no_match() {
    let text = "frame global ; default fuel is 0 and default limit is 0 . frame thing ; slots y . edge(2, 0), edge(0, 0) .
        data things for every [2, 1.0, 3, 4, 5, 6, 7, 8, 9] includes I do T is a new thing whose y is (if I is 2 or I is 9 then 2 else 1) end for .
        rule r if A is a thing and edge(M, N) and B is a thing whose y =< A's y and whose y >= A's y
          then add 1 to fuel and remember seen(A, M, B) .
        ruleset main contains r ; terminate when fuel >= limit .
        do limit becomes 30 and invoke ruleset main and forget edge(0, 0) and limit becomes 999 and invoke ruleset main
          and echo(the number of [ seen(_, 2, _) ]) .";
    assert_prints(text, "53");
}

#[test]
fn an_or_that_breaks_a_tie_still_holds_of_two_empty_lists() {
    let text = "frame job ; slots rank, id .
        data jobs for I from 1 to 3 do J is a new job whose rank is [] and whose id is I end for .
        rule first if J is a job and not [ K is a job and [ K's rank < J's rank or K's rank = J's rank and K's id < J's id ] ]
          then echo(J's id) .";
    assert_prints(text, "1");
}

#[test]
fn a_join_on_a_part_of_a_term_passes_over_other_shapes() {
    let text =
        "box(pair(1, a)), box(1), box([1, b]), box(other(1, c)), box(pair(1)), box(pair(1.0, d)), box(pair(2, e)) .
        rule r if box(pair(N, What)) and wanted(N) then echo(What) . rule want always do remember wanted(1) .";
    assert_prints(text, "a d");
}

#[test]
fn a_scan_that_resumes_among_gaps_and_other_frames_loses_no_match() {
    for (preference, expected) in [("", "1 2 4 5 7 8"), ("; prefer newest", "8 7 5 4 2 1")] {
        let text = format!(
            "frame job ; slots id . frame tool .
            data jobs for I from 1 to 9 do J is a new job whose id is I and T is a new tool end for
              and for every J is a job and J's id mod 3 = 0 do destroy J end for .
            rule r if J is a job then echo(J's id) {preference} ."
        );
        assert_prints(&text, expected);
    }
}

#[test]
fn a_sum_that_is_solved_for_an_index_keeps_what_rounding_lets_match() {
    let text = "p(0.1), p(0.00000000000000000001), p(0), p(2), p(-1) .
        rule r if p(X) and q(X + 1) then echo(if X > 0 then above else zero) . rule state always do remember q(1) and remember q(1.1) .";
    assert_prints(text, "above above zero");
}
