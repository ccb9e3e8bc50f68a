//! Programs large enough, or odd enough, to reach the matcher's shortcuts.

use stagecue_tests::naive;

use crate::{compile, output_of};

/// It must print what the naive matcher does, in so many lines.
#[track_caller]
fn assert_agrees(text: &str, lines: usize) {
    let output = output_of(text);
    assert_eq!(output, naive::run(&compile(text).checked().program, u64::MAX).output.trim_end());
    assert_eq!(output.lines().count(), lines);
}

#[test]
fn a_changed_element_takes_its_turn_among_those_that_are_lined_up() {
    for preference in ["", "; prefer newest"] {
        let text = format!(
            "frame job ; slots id, left .
            data jobs for I from 1 to 40 do J is a new job whose id is I and whose left is I mod 2 end for .
            action help(N) ; do for every K is a job whose id is N do add 1 to K's left end for .
            rule work if J is a job whose left > 0
            then echo(J's id) and J's left becomes 0 and if J's id mod 4 = 1 then help((7 * J's id + 1) mod 40) end if
            {preference} ."
        );
        assert_agrees(&text, 29);
    }
}

#[test]
fn new_facts_that_wait_their_turn_meet_each_later_fact_once() {
    let text = "tag(0), wave(1) .
        rule pair if item(I) and tag(T) and I mod 100 < 2
        then echo(I, T) and if I = 300 and T < 2 then remember that tag(T + 1) and forget item(401) end if .
        rule flood if wave(_) then for I from 1 to 700 do remember that item(I) end for .";
    assert_agrees(text, 39);
}

#[test]
fn an_index_that_costs_more_than_it_saves_gives_way_to_scans_of_the_same_members() {
    let text = "frame global ; default now is 0 . frame agent ; slots id, state, due . frame other ; slots a, state .
        data agents for I from 1 to 120 do A is a new agent whose id is I and whose due is 0 and
          whose state is (if I mod 2 = 0 then 1.0 else 0) and O is a new other whose state is 1 end for .
        rule odd if A is an agent whose state is 1 and whose due =< now
        then A's state becomes 0 and A's due becomes now + 1 and echo(A's id) .
        rule even if A is an agent whose state is 0 and whose due =< now
        then A's state becomes 1 and A's due becomes now + 1 and echo(A's id) ; prefer newest .
        rule tick if now < 19 then add 1 to now .";
    assert_agrees(text, 2400);
}

#[test]
fn integers_may_outgrow_a_word_in_the_middle_of_a_sum() {
    let text = "p(562949953421311) . rule r if p(X) then echo(X * 1000 - X * 999, 3 * (X + 1) mod -7, -X * 4) .";
    assert_eq!(output_of(text), "562949953421311 -1 -2251799813685244");
}
