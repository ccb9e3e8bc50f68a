//! Instructions: choosing plans, failing, alternatives, endless plans and default activities.

use crate::play::{Play, contest_with};

const DOOR: &str = "
    frame global ; default lock is shut and default has_window is no .
    frame push_t is a kind of probe_t .
    relation push_t(_, T) if if lock is shut then give_up(T, 'it is locked') else probe_once(T) end if .
    frame unlock_t is a kind of task ; default resource_list is [l_arm] .
    relation unlock_t(A, T) if send(A, T, cmd2(pause, 8), {attr(global, 'lock', open)}) .
    frame leave_i is a kind of instruction ; default alternative is unlock_t .
    ruleset leave_i contains by_the_door, by_the_window .
    rule by_the_door if the Agent performs leave_i using Instance then choose_plan([[push_t, [r_arm]], [a_t, [head]]]) .
    rule by_the_window if the Agent performs leave_i using Instance and has_window is yes then choose_plan([[b_t, [head]]]) .
";

#[test]
fn another_plan_is_preferred_to_the_alternative() {
    let play = contest_with(DOOR, &[(1, "script", "leave_i")]).run("has_window becomes yes").to(60);
    assert_eq!((play.noted("push_t fails: it is locked"), play.main_tasks("john")), (1, vec!["b_t".into()]));
}

#[test]
fn with_no_other_plan_the_alternative_repairs_the_condition_and_the_instruction_goes_on() {
    let play = contest_with(DOOR, &[(1, "default", "leave_i")]).to(60);
    assert_eq!(play.main_tasks("john"), ["unlock_t", "push_t", "a_t"]);
    assert_eq!(
        (play.noted("leave_i needs unlock_t first: it is locked"), &*play.steps("unlock_t")[0].source),
        (1, "special")
    );
}

#[test]
fn an_alternative_that_does_not_help_is_tried_once() {
    let play = contest_with(DOOR, &[(1, "script", "[leave_i, attr(alternative, [c_t, [head]])]")]).to(60);
    assert_eq!((play.starts("c_t"), play.noted("leave_i fails: it is locked")), (vec![1], 11));
}

#[test]
fn an_instruction_with_no_plan_fails_and_the_scene_plays_on() {
    let play = contest_with(
        "frame vague_i is a kind of instruction .",
        &[(0, "script", "vague_i"), (0, "script", "[a_t, [head]]")],
    )
    .to(5);
    assert_eq!((play.noted("vague_i fails: no plan applies"), play.starts("a_t")), (0, vec![0]));
}

#[test]
fn a_ruleset_alone_is_an_instruction() {
    let scene = "ruleset twitch_i contains twitch . rule twitch if the Agent performs twitch_i using Instance then choose_plan([[a_t, [head]]]) .
        script(1, time(2), action(john, twitch, [])) .";
    assert_eq!(contest_with(scene, &[]).to(5).starts("a_t"), [2]);
}

#[test]
fn endless_plans_take_constant_memory() {
    let scene = "frame ping_i is a kind of instruction ; default plan is [[a_t, [head], 1, 2], pong_i] .
        frame pong_i is a kind of instruction ; default plan is [[b_t, [head], 1, 2], ping_i] .";
    let play = contest_with(scene, &[(0, "script", "ping_i")]).to(2002);
    assert_eq!((play.starts("a_t").len(), play.session.instances("control_node").len()), (501, 3));
}

#[test]
fn a_continuation_overlaps_the_later_steps_of_the_plan_that_forked_it() {
    let scene = "frame forking_t is a kind of probe_t ; default fork_task is [[c_t, [l_arm], 3]] .";
    let play = contest_with(scene, &[(0, "script", "[sequence_i, [[forking_t, [l_arm]], [a_t, [head]]]]")]).to(60);
    assert_eq!(
        (play.starts("a_t"), play.starts("c_t"), play.noted("sequence_i is done")),
        (vec![10], vec![10, 20, 30], 20)
    );
    assert_eq!((&*play.steps("c_t")[0].source, &play.steps("c_t")[0].plan), ("continuation", &vec!["c_t".to_string()]));

    let play = contest_with(scene, &[(0, "script", "[sequence_i, [[forking_t, [l_arm]], [a_t, [l_arm]]]]")]).to(60);
    assert_eq!((play.noted("c_t is dropped for sequence_i"), play.starts("c_t")), (10, vec![]));
}

#[test]
fn a_tasks_secondary_movements_may_be_tasks_or_instructions() {
    for slot in ["gesture_task", "secondary"] {
        let scene = format!(
            "frame lively_t is a kind of probe_t ; default {slot} is [[a_t, [l_arm]], [sequence_i, [[b_t, [head]]]]] ."
        );
        let mut play = contest_with(&scene, &[(0, "script", "[lively_t, [torso], 2, 12]")]).to(0);
        play.expect("T is a lively_t and length(T's assoc_task) is 2");
        let play = play.to(60);
        assert_eq!([play.starts("a_t"), play.starts("b_t")], [[0, 12]; 2]);
    }
}

const HABITS: &str = "
    frame habits_i is a kind of instruction .
    frame rare_i is a kind of instruction ; default plan is [[a_t, [head]]] .
    frame common_i is a kind of instruction ; default plan is [[b_t, [head]]] .
    ruleset habits_i contains rarely, commonly, otherwise_wait .
    rule rarely if the Agent performs habits_i using I and Agent had_no rare_i since 100 frames ago then choose_plan([rare_i]) .
    rule commonly if the Agent performs habits_i using I and Agent did_not_just_do common_i then choose_plan([common_i]) .
    rule otherwise_wait if the Agent performs habits_i using I then choose_plan([[wait_i, 10]]) .
    do john's activity becomes habits_i .
";

#[test]
fn a_default_starts_only_when_all_work_has_ended() {
    let play = contest_with(HABITS, &[(0, "script", "[c_t, [head]]"), (0, "script", "[c_t, [torso]]")]).to(25);
    assert_eq!((play.when("habits_i is scheduled by default"), play.starts("a_t")), (vec![20], vec![20]));
}

#[test]
fn default_choices_do_not_repeat_themselves() {
    let play = contest_with(HABITS, &[]).to(250);
    assert_eq!(play.starts("a_t"), [0, 110, 220]);
    assert_eq!(play.starts("b_t")[..5], [10, 30, 50, 70, 90]);
}

#[test]
fn a_default_that_fails_is_not_retried_at_once() {
    let play = Play::new(
        "use stage . frame vague_i is a kind of instruction . instance john is an agent ; activity is vague_i .",
    )
    .to(70);
    assert_eq!(play.when("vague_i fails"), [0, 30, 60]);
}

#[test]
fn a_rule_in_no_ruleset_runs_on_every_frame() {
    let scene = "rule answer if john's head is st(_, T) and T is an a_t then remember that candidate(john, reaction, [signal_t, [l_arm]]) .";
    assert_eq!(contest_with(scene, &[(7, "script", "[a_t, [head]]")]).to(30).starts("signal_t"), [7]);
}
