//! Contention for limbs and for the agent's turn: waits, interruptions, callbacks and time-outs.

use crate::play::{contest, contest_with};

const NEVER: [i64; 0] = [];

#[test]
fn tasks_on_different_limbs_move_together_unless_both_are_primary() {
    let play = contest(&[
        (0, "script", "[a_t, [l_leg, r_leg]]"),
        (0, "script", "[signal_t, [r_arm]]"),
        (0, "script", "[b_t, [head]]"),
    ])
    .to(30);
    assert_eq!([play.starts("a_t"), play.starts("signal_t"), play.starts("b_t")], [[0], [0], [10]]);
}

#[test]
fn a_task_takes_no_limb_until_it_can_have_them_all() {
    let mut play = contest(&[(0, "script", "[signal_t, [r_arm]]"), (1, "script", "[a_t, [l_arm, r_arm]]")]).to(9);
    play.expect("john's l_arm is st(_, nobody) and T is an a_t and T's used_resc is nothing and T's state is start");
    assert_eq!(play.starts("a_t"), NEVER);
    assert_eq!(play.noted("john a_t waits for signal_t over [r_arm]"), 1);
    assert_eq!(play.to(10).steps("a_t")[0].limbs, ["l_arm", "r_arm"]);
}

#[test]
fn a_newcomer_is_compared_with_the_highest_holder_and_interrupts_neither() {
    let mut play = contest(&[
        (0, "default", "[signal_t, [l_arm], 6]"),
        (0, "script", "[other_signal_t, [r_arm], 3]"),
        (1, "message", "[third_signal_t, [l_arm, r_arm]]"),
    ])
    .to(29);
    play.expect("N is a process whose source is message and every [ P is a process and P is not N ] satisfies [ P's callback is [N] and P's interrupt_requested is no ]");
    assert_eq!([play.starts("signal_t"), play.starts("other_signal_t")], [[0, 10, 20]; 2]);
}

#[test]
fn an_equal_newcomer_waits_on_the_callback_list_once() {
    let mut play = contest(&[
        (0, "script", "[signal_t, [head, torso], 3]"),
        (1, "script", "[other_signal_t, [head, torso]]"),
        (12, "script", "[a_t, [l_arm], 1, 3]"),
    ])
    .to(20);
    play.expect(
        "H is a signal_t whose kind is signal_t and N is an other_signal_t and H's root's callback is [N's root]",
    );
    assert_eq!(play.to(50).starts("other_signal_t"), [30]);
}

#[test]
fn a_lower_or_equal_gesture_is_dropped_and_joins_no_list() {
    for (holder, source) in [
        ("[a_t, [head]]", "script"),
        ("[other_gesture_t, [head]]", "message"),
        ("[other_gesture_t, [head]]", "default"),
        ("[other_gesture_t, [head]]", "reaction"),
    ] {
        let mut play = contest(&[(0, "message", holder), (1, source, "[gesture_t, [head]]")]).to(1);
        assert_eq!(play.noted("john gesture_t is dropped for"), 1);
        play.expect("every [ P is a process ] satisfies [ P's callback is nothing ]");
        assert_eq!(play.to(40).starts("gesture_t"), NEVER);
    }
}

#[test]
fn a_gesture_that_is_interrupted_is_never_called_back() {
    let play = contest(&[(0, "default", "[gesture_t, [head], 5]"), (3, "script", "[other_gesture_t, [head]]")]).to(90);
    assert_eq!([play.starts("gesture_t"), play.starts("other_gesture_t")], [[0], [10]]);
    assert_eq!(play.noted("gesture_t is dropped for other_gesture_t over [head]"), 10);
}

const TWO_HOLDERS: [(i64, &str, &str); 3] = [
    (0, "default", "[a_t, [l_arm], 3, 10]"),
    (0, "default", "[signal_t, [r_arm], 3, 14]"),
    (2, "message", "[other_signal_t, [l_arm, r_arm], 1, 6]"),
];

#[test]
fn two_holders_each_finish_their_step_then_give_way_and_are_called_back() {
    let mut play = contest(&TWO_HOLDERS).to(2);
    play.expect(
        "N is a process whose source is message and length(N's callback) is 2 and
         every [ P is a process and P is not N ] satisfies [ P's interrupt_requested is yes and P's callback is [N] and N's callback includes P ]",
    );
    let mut play = play.to(10);
    play.expect("A is an a_t and A's steps is 2 and A's state is start and A's used_resc is nothing and john's l_arm is st(_, nobody)");
    let play = play.to(80);
    assert_eq!(
        [play.when("a_t is suspended"), play.when("john signal_t is suspended"), play.starts("other_signal_t")],
        [[10], [14], [14]]
    );
    assert_eq!([play.starts("a_t"), play.starts("signal_t")], [[0, 20, 30], [0, 20, 34]]);
    assert_eq!(play.noted("other_signal_t interrupts a_t over [l_arm]"), 2);
}

#[test]
fn a_suspended_task_waits_again_if_a_higher_one_has_arrived() {
    let play = contest(&[&TWO_HOLDERS[..], &[(16, "reaction", "[third_signal_t, [l_arm], 1, 5]")]].concat()).to(80);
    assert_eq!((play.starts("third_signal_t"), play.starts("a_t")), (vec![20], vec![0, 25, 35]));
}

#[test]
fn a_limb_that_has_come_free_is_kept_for_the_waiter_that_is_about_to_start() {
    let play = contest(&[&TWO_HOLDERS[..], &[(11, "script", "[gesture_t, [l_arm], 9]")]].concat()).to(80);
    assert_eq!((play.starts("gesture_t"), play.starts("other_signal_t")), (vec![], vec![14]));
}

#[test]
fn a_lower_newcomer_starts_when_both_holders_have_finished() {
    let play = contest(&[
        (0, "script", "[signal_t, [l_arm], 2, 10]"),
        (0, "script", "[other_signal_t, [r_arm], 2, 14]"),
        (2, "script", "[a_t, [l_arm, r_arm]]"),
    ])
    .to(60);
    assert_eq!(play.starts("a_t"), [28]);
}

#[test]
fn the_interrupter_goes_first_then_the_rest_of_the_holder_then_its_waiter() {
    let play =
        contest(&[(0, "message", "[a_t, [head], 3]"), (1, "message", "[b_t, [head]]"), (2, "script", "[c_t, [head]]")])
            .to(80);
    assert_eq!([play.starts("c_t"), play.starts("a_t"), play.starts("b_t")], [vec![10], vec![0, 20, 30], vec![40]]);
}

#[test]
fn waiters_are_called_back_highest_first_and_then_in_order_of_arrival() {
    let play = contest(&[
        (0, "script", "[signal_t, [head]]"),
        (1, "message", "[a_t, [head]]"),
        (2, "script", "[b_t, [head]]"),
        (3, "script", "[c_t, [head]]"),
    ])
    .to(60);
    assert_eq!(play.main_tasks("john"), ["signal_t", "b_t", "c_t", "a_t"]);
}

#[test]
fn a_process_resumes_where_it_stopped_and_two_primaries_never_alternate() {
    let play = contest(&[
        (0, "default", "[sequence_i, [[a_t, [head]], [b_t, [head], 2]]]"),
        (12, "script", "[sequence_i, [[c_t, [l_arm]], [wait_i, 15], [c_t, [r_arm]]]]"),
    ])
    .to(100);
    assert_eq!([play.starts("a_t"), play.starts("b_t"), play.starts("c_t")], [vec![0], vec![10, 55], vec![20, 45]]);
}

#[test]
fn a_process_that_is_interrupted_while_it_sleeps_keeps_its_place_in_line() {
    let play = contest(&[
        (0, "message", "[sequence_i, [[wait_i, 40], [a_t, [head]]]]"),
        (1, "message", "[b_t, [head]]"),
        (5, "script", "[c_t, [head]]"),
    ])
    .to(100);
    assert_eq!([play.starts("c_t"), play.starts("a_t"), play.starts("b_t")], [[5], [40], [50]]);
}

#[test]
fn a_finished_step_is_not_repeated_after_an_interruption() {
    let play =
        contest(&[(0, "default", "[sequence_i, [[a_t, [head]], [b_t, [head]]]]"), (5, "script", "[signal_t, [head]]")])
            .to(60);
    assert_eq!([play.starts("a_t"), play.starts("signal_t"), play.starts("b_t")], [[0], [10], [20]]);
}

#[test]
fn an_interrupter_that_times_out_leaves_nobody_asleep() {
    let play = contest(&[
        (0, "default", "[a_t, [l_arm], 2, 10]"),
        (0, "default", "[signal_t, [r_arm], 2, 50]"),
        (2, "reaction", "[other_signal_t, [l_arm, r_arm]]"),
    ])
    .to(120);
    assert_eq!(
        (play.noted("other_signal_t times out"), play.starts("a_t"), play.starts("signal_t")),
        (33, vec![0, 33], vec![0, 50])
    );
}

#[test]
fn a_waiter_does_not_wait_on_a_suspended_task_for_a_limb_that_is_free() {
    let play = contest(&[
        (0, "message", "[signal_t, [l_arm, r_arm], 3]"),
        (1, "script", "[a_t, [l_arm]]"),
        (2, "script", "[other_signal_t, [r_arm], 1, 40]"),
    ])
    .to(20);
    assert_eq!(play.starts("a_t"), [10]);
}

#[test]
fn the_root_decides_the_rank_and_not_the_task() {
    let under = |category| {
        let goal = format!("[sequence_i, [[b_t, [head]]], attr(category, {category})]");
        contest(&[(0, "script", "[a_t, [head], 3]"), (1, "message", &goal)]).to(60).starts("b_t")
    };
    assert_eq!([under("signal"), under("primary"), under("secondary")], [vec![10], vec![30], vec![]]);
}

#[test]
fn a_signal_from_any_source_interrupts_a_primary_which_then_resumes() {
    let play = contest(&[(0, "script", "[a_t, [head], 3]"), (4, "default", "[signal_t, [head], 1, 5]")]).to(60);
    assert_eq!(
        (play.starts("signal_t"), play.starts("a_t"), play.noted("a_t resumes")),
        (vec![10], vec![0, 15, 25], 15)
    );
}

#[test]
fn each_source_takes_over_from_those_below_it_and_waits_for_the_whole_process_of_the_rest() {
    let sources = ["special", "script", "message", "reaction", "default"];
    for (held, holder) in sources.into_iter().enumerate() {
        for (new, newcomer) in sources.into_iter().enumerate() {
            let play = contest(&[
                (0, holder, "[sequence_i, [[a_t, [head]], [a_t, [head]]]]"),
                (4, newcomer, "[b_t, [torso]]"),
            ])
            .to(50);
            assert_eq!(play.steps("b_t")[0].source, newcomer);
            assert_eq!(play.starts("b_t"), [if new < held { 10 } else { 20 }], "{newcomer} against {holder}");
        }
    }
}

#[test]
fn an_associated_action_ranks_below_everything() {
    for source in ["continuation", "default", "reaction"] {
        let play = contest(&[(0, source, "[gesture_t, [head]]"), (1, "associated", "[a_t, [head]]")]).to(30);
        assert_eq!((play.noted("a_t is dropped"), play.starts("a_t")), (1, vec![]));
    }
}

#[test]
fn nothing_starts_during_a_special_action() {
    let play = contest(&[
        (0, "special", "[a_t, [head], 3]"),
        (1, "script", "[signal_t, [l_arm]]"),
        (1, "script", "[b_t, [r_arm]]"),
    ])
    .to(60);
    assert_eq!([play.starts("signal_t"), play.starts("b_t")], [[30], [30]]);
}

#[test]
fn a_signal_on_other_limbs_gives_way_to_a_special_action_at_the_end_of_its_step() {
    let play = contest(&[(0, "script", "[signal_t, [l_arm], 2]"), (1, "special", "[a_t, [head], 3]")]).to(60);
    assert_eq!(play.starts("signal_t"), [0, 31]);
}

#[test]
fn each_source_times_out_in_its_own_time_and_what_times_out_never_moves() {
    let play = contest(&[
        (0, "script", "[a_t, [head], 40]"),
        (5, "reaction", "[b_t, [head]]"),
        (5, "message", "[c_t, [head]]"),
        (6, "reaction", "[gesture_t, [head]]"),
        (7, "script", "[probe_t, [head]]"),
    ])
    .to(450);
    assert_eq!(["b_t", "c_t", "gesture_t"].map(|task| play.noted(&format!("{task} times out"))), [36, 306, 37]);
    assert_eq!(play.main_tasks("john"), ["a_t", "probe_t"]);
}

#[test]
fn a_process_that_started_in_time_survives_any_suspension() {
    let play = contest(&[(0, "reaction", "[a_t, [head], 2]"), (5, "script", "[b_t, [head], 100]")]).to(1100);
    assert_eq!(play.starts("a_t"), [0, 1010]);
}

#[test]
fn a_scene_can_add_a_source() {
    let alarm = "instance alarm is a source ; priority is 65 and timeout is 12 .";
    let play = contest_with(
        alarm,
        &[(0, "script", "[a_t, [head], 3]"), (1, "alarm", "[b_t, [head], 3]"), (11, "alarm", "[c_t, [head]]")],
    )
    .to(80);
    assert_eq!((play.starts("b_t"), play.noted("c_t times out")), (vec![10, 20, 30], 24));
}
