//! Task frames, limbs, procedures, updates and states.

use crate::play::{PROBES, Play, contest, contest_with};

#[test]
fn a_plain_task_reads_the_eighteen_general_defaults() {
    Play::new("use stage . instance t is a task .").expect(
        "t's state is start_st and t's state is start and t's type is task and t's ruleset is task_control and
         t's param is nothing and t's template is nothing and t's parent is nobody and t's root is nothing and
         t's start_time is 0 and t's final_time is 0 and t's resource_allocation is fixed and t's resource_list is nothing and
         t's resource_select is arm and t's arm is nothing and t's used_resc is nothing and t's category is primary and
         t's fork_task is nothing and t's gesture_task is nothing and t's assoc_task is nothing",
    );
}

#[test]
fn a_derived_task_inherits_adds_and_overrides_without_changing_the_general_one() {
    let mut play = contest(&[(0, "script", "[signal_t, [head]]")]).to(0);
    play.expect("T is a signal_t and T's type is task and T's frames is 10 and T's category is signal");
    play.expect("task's category is primary and task's ruleset is task_control and task's frames is unknown");
}

#[test]
fn two_agents_running_one_task_have_their_own_slots() {
    let scene = "instance mary is an agent .
        script(1, time(0), action(john, a_t, [[head], 5, 10])), script(1, time(0), action(mary, a_t, [[head], 5, 100])) .";
    contest_with(scene, &[]).to(25).expect(
        "J is an a_t whose agent is john and J's steps is 3 and M is an a_t whose agent is mary and M's steps is 5",
    );
}

#[test]
fn a_task_has_its_parents_parameters_and_reaches_its_root_and_is_destroyed_at_its_end() {
    let scene = "frame outer_i is a kind of instruction ; default limbs is [head] and default plan is [inner_i, b_t] .
        frame inner_i is a kind of instruction ; default pace is 7 and default plan is [[a_t, limbs, 1, pace]] .";
    let mut play = contest_with(scene, &[(0, "script", "outer_i")]).to(0);
    play.expect(
        "T is an a_t and T's resource_list is [head] and T's frames is 7 and T's param is [[head], 1, 7] and T's parent is an inner_i and
         T's parent's parent is an outer_i and T's root is a process and T's root's current_instance is T and T's root's source is script",
    );
    play.expect("T is an a_t and not [ N is a control_node whose parent is T ]");
    let mut play = play.to(7);
    play.expect("not T is an a_t and not I is an inner_i and B is a b_t");
    assert_eq!(play.steps("a_t")[0].plan, ["outer_i", "inner_i", "a_t"]);
}

#[test]
fn control_takes_no_time() {
    let play =
        contest(&[(3, "script", "[sequence_i, [straight_up_i, [a_t, [head]], straight_up_i, [b_t, [head]]]]")]).to(40);
    assert_eq!((play.starts("a_t"), play.starts("b_t"), play.noted("sequence_i is done")), (vec![3], vec![13], 23));
}

#[test]
fn a_tasks_times_are_those_of_its_grant_and_its_end() {
    let scene = "demon report when T's final_time changes to End and T is a b_t then remember that times(T's start_time, End) .";
    let entries = [(0, "script", "[a_t, [head], 1, 15]"), (10, "script", "[b_t, [head], 1, 12]")];
    contest_with(scene, &entries).to(30).expect("times(15, 27)");
}

#[test]
fn an_agent_has_six_limbs_and_a_task_is_recorded_in_those_that_it_owns() {
    let all = "[a_t, [l_arm, r_arm, l_leg, r_leg, head, torso]]";
    let mut play = contest(&[(1, "script", all)]).to(0);
    play.expect("john's resources_used is nothing and john's r_leg is st(straight, nobody)");
    let mut play = play.to(1);
    play.expect("T is an a_t and length(john's resources_used) is 6 and john's resources_used is T's used_resc and john's r_leg is st(straight, T)");
    play.to(11).expect("john's resources_used is nothing and john's head is st(_, nobody)");
}

#[test]
fn limbs_are_fixed_or_selected_or_both() {
    for arm in ["l_arm", "r_arm"] {
        for (mode, limbs) in [
            ("fixed", vec!["torso"]),
            ("selected", vec![arm]),
            ("mixed", vec!["torso", arm]),
            ("both", vec!["torso", arm]),
        ] {
            let goal = format!("[a_t, [torso], attr(resource_allocation, {mode}), attr(arm, {arm})]");
            assert_eq!(contest(&[(0, "script", &goal)]).to(0).steps("a_t")[0].limbs, limbs);
        }
    }
}

#[test]
fn nothing_moves_until_a_task_sends_and_then_only_the_joints_of_its_limbs() {
    use stagecue_bas::Joint;
    let play = contest(&[(20, "script", "[wave_t, attr(arm, l_arm)]")]).to(0);
    let rest = play.body("john").pose().clone();
    let play = play.to(20);
    assert_eq!(*play.body("john").pose(), rest);
    let play = play.to(35);
    let moved: Vec<_> =
        Joint::ALL.into_iter().filter(|&joint| play.body("john").pose().joint(joint) != rest.joint(joint)).collect();
    let left_arm = [Joint::LeftShoulder, Joint::LeftUpperArm, Joint::LeftLowerArm, Joint::LeftHand];
    assert!(moved.contains(&Joint::LeftHand) && moved.iter().all(|joint| left_arm.contains(joint)), "{moved:?}");
}

const SENDER: &str = "
    frame shelf ; default object_list is [old] and default calls is nothing and default label is blank .
    instance top is a shelf .
    action record_call(Word) ; do top's calls becomes append(top's calls, [Word]) .
    frame two_t is a kind of task ; default resource_list is [head, r_arm] .
    relation two_t(Agent, Instance)
      if send(Agent, Instance, cmd3(turn_head, 20, 0), {attr(top, label, first), exclude(old, top), exec(record_call(one))}) and
        send(Agent, Instance, cmd2(wave, r_arm), {attr(top, label, second), include(new, top), attr(Agent, r_arm, up), exec(record_call(two))}) .";

#[test]
fn two_sends_are_two_motions_whose_updates_apply_once_and_in_order_when_both_have_ended() {
    let play = contest_with(SENDER, &[(0, "script", "two_t")]).to(0);
    let steps = play.steps("two_t");
    assert_eq!((steps.len(), play.stage().moving_tasks().count()), (2, 2));
    assert!(steps[0].until < steps[1].until);
    let mut play = play.to(steps[1].until - 1);
    play.expect("top's label is blank and top's object_list is [old] and top's calls is nothing and john's r_arm is st(rest, T) and T is a two_t");
    assert_eq!(play.rules("task_control"), ["task_start"]);
    let mut play = play.to(steps[1].until);
    play.expect("top's label is second and top's object_list is [new] and top's calls is [one, two] and john's r_arm is st(up, nobody)");
    assert_eq!(play.rules("task_control"), ["task_start", "task_end"]);
    play.to(200).expect("top's calls is [one, two]");
}

#[test]
fn a_second_send_for_the_same_limb_follows_the_first() {
    let scene = "frame twice_t is a kind of task ; default resource_list is [head] .
        relation twice_t(A, T) if send(A, T, cmd3(turn_head, 40, 0), {}) and send(A, T, cmd1(look_ahead), {}) .";
    let steps = contest_with(scene, &[(0, "script", "twice_t")]).to(90).steps("twice_t");
    assert_eq!((steps.len(), steps[1].frame), (2, steps[0].until));
}

#[test]
fn a_task_may_be_written_as_rules_alone_with_or_without_a_ruleset() {
    let rules = "frame ruled_t is a kind of task ; default resource_list is [head] .
        rule first_half if task T is on focus and T is a ruled_t and T's state is start
          then send(T's agent, T, cmd2(pause, 5), {}) and T's state becomes halfway .
        rule second_half if task T is on focus and T's state is halfway then send(T's agent, T, cmd2(pause, 7), {attr(T, state, end)}) .";
    for ruleset in
        ["", "ruleset ruled_t contains first_half, second_half .", "extend ruleset task_control with second_half ."]
    {
        let play = contest_with(&format!("{rules}{ruleset}"), &[(0, "script", "ruled_t")]).to(20);
        assert_eq!((play.starts("ruled_t"), play.noted("ruled_t is done")), (vec![0, 5], 12), "{ruleset}");
    }
}

#[test]
fn a_broken_constraint_fails_the_task_or_goes_to_its_own_handler_and_sends_nothing() {
    let scene = |state: &str| {
        format!(
            "frame picky_t is a kind of task ; default resource_list is [head] .
             relation picky_t(_, Instance) if Instance's state becomes {state} and ! and fail .
             rule cope if task T is on focus and T's state is coping then remember that coped(T's agent) and T's state becomes end ."
        )
    };
    for state in ["fail", "failed", "state failed"] {
        let play = contest_with(&scene(state), &[(0, "script", "picky_t")]).to(5);
        assert_eq!(play.rules("task_control"), ["task_start", "task_fail"]);
        assert_eq!((play.noted("picky_t fails:"), play.steps("").len()), (0, 0));
    }
    let mut play = contest_with(&scene("coping"), &[(0, "script", "picky_t")]).to(5);
    play.expect("coped(john)");
    assert_eq!(play.rules("task_control"), ["task_start", "task_end"]);
}

/// The first of two tasks in a plan is put in a state while its first step is in flight.
fn after_state(state: &str) -> Play {
    let entries =
        [(0, "script", "[sequence_i, [[a_t, [head], 3], [b_t, [head]]]]"), (1, "default", "[gesture_t, [torso]]")];
    let play = contest(&entries).to(4).run(&format!("check T is an a_t and T's state becomes {state}")).to(9);
    assert_eq!(play.rules("task_control"), ["task_start", "task_start"], "nothing fires off focus");
    play.to(10)
}

#[test]
fn end_hands_control_back_to_the_parent() {
    let play = after_state("end");
    assert_eq!(play.rules("task_control")[2..], ["task_end", "task_start"]);
    assert_eq!(play.starts("b_t"), [10]);
}

#[test]
fn stop_ends_the_whole_process() {
    let mut play = after_state("stop");
    assert_eq!(play.rules("task_control")[2..], ["task_stop"]);
    play.expect("john's head is st(_, nobody) and john's work is nothing and john's primary is nobody");
    assert!(play.to(50).starts("b_t").is_empty());
}

#[test]
fn fail_tells_the_parent() {
    let mut play = after_state("fail");
    assert_eq!(play.rules("task_control")[2..], ["task_fail"]);
    assert_eq!(play.noted("sequence_i fails:"), 10);
    play.expect("john's head is st(_, nobody) and john's work is nothing");
}

#[test]
fn interrupt_gives_the_limbs_up_and_starts_again() {
    let play = after_state("interrupt");
    assert_eq!(play.rules("task_control")[2..], ["task_interrupt", "task_start"]);
    assert_eq!(play.to(60).starts("a_t"), [0, 10, 20]);
}

#[test]
fn a_task_that_ends_releases_its_limbs_before_it_is_finished_and_its_waiters_start_in_that_frame() {
    let scene = "demon report when T's final_time changes and T is a signal_t then remember that left(john's head) .";
    let mut play = contest_with(scene, &[(0, "script", "[signal_t, [head]]"), (1, "script", "[a_t, [head]]")]).to(10);
    play.expect("left(st(_, nobody))");
    assert_eq!(play.starts("a_t"), [10]);
}

#[test]
fn a_higher_waiter_is_called_back_before_control_returns_to_the_parent() {
    let play =
        contest(&[(0, "script", "[sequence_i, [[a_t, [head]], [b_t, [torso]]]]"), (1, "script", "[signal_t, [head]]")])
            .to(10);
    assert_eq!(
        (play.main_tasks("john"), play.starts("b_t")),
        (["a_t", "signal_t", "b_t"].map(String::from).into(), vec![10])
    );
}

#[test]
fn a_stop_from_the_script_waits_for_the_step_in_flight() {
    let mut play = Play::new(&format!(
        "{PROBES} script(1, time(0), action(john, a_t, [[head], 5])), script(2, time(13), stop(john)) ."
    ))
    .to(60);
    assert_eq!((play.starts("a_t"), play.noted("a_t is stopped")), (vec![0, 10], 20));
    play.expect("not P is a process");
}
