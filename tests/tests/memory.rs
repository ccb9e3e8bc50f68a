//! Long runs hold no more memory than short ones. One test, in a binary of its own, as it counts every allocation.

use std::alloc::System;

use stagecue_engine::Program;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn bytes_held() -> usize {
    let stats = ALLOCATOR.stats();
    stats.bytes_allocated - stats.bytes_deallocated
}

/// Each round makes a text, a list, a term, an instance, a fact and a conclusion, none of which outlives it by long.
/// `starved` and `parked` never get their turn, and `waiting` never matches.
const ROUNDS: &str = "
    frame global ; default n is 0 and default limit is 0 and default served is 0 .
    frame job ; slots label, parts, number .
    relation labelled(J, L) if J is a job whose label is L .
    rule open if J is a job then conclude that open(J's label) ; score J's number .
    rule serve if open(L) and labelled(J, L) and not held(L) and the number of [ seen(L, _) ] > 0
      then add 1 to served and forget seen(L, _) and destroy J .
    rule release if held(L) and J is a job whose number < n - 20 and whose label is L then forget held(L) .
    rule submit if n < limit then add 1 to n and L is concat(job, n) and remember held(L) and remember seen(L, at(n))
      and J is a new job whose label is L and whose parts is [L, n] and whose number is n .
    rule waiting if J is a job and seen(J's label, never) then echo(J) .
    rule starved if J is a job and seen(J's label, _) then echo(J) ; score -1 .
    rule parked if J is a job and not held(J's label) and the set of L for [ open(L) ] includes J's label then nl .
    ruleset work contains open, serve, release, submit, waiting, starved ; terminate when n >= limit .
    ruleset once contains parked, starved .
    action rounds(N) ; do add N to limit and invoke ruleset work .
    do rounds(50) and invoke ruleset once .";

#[test]
fn a_million_rounds_of_create_fire_and_destroy_leave_memory_flat() {
    let mut session = Program::compile(ROUNDS).unwrap().session().unwrap();
    session.run_main().unwrap();
    let mut most_held_in = |batches| {
        let held = (0..batches).map(|_| {
            session.call("rounds", &[1000.into()]).unwrap();
            bytes_held()
        });
        held.max().unwrap()
    };
    let (early, late) = (most_held_in(100), most_held_in(900));
    assert!(session.global("served").unwrap().as_i64().unwrap() >= 1_000_000);
    assert!(late < early + 100_000, "{early} bytes in the first tenth, and {late} later");
}
