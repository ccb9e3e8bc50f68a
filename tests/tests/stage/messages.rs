//! Requests, acknowledgements, signals, broadcasts and reactions.

use crate::play::{Play, contest_with};

const MARY: &str = "instance mary is an agent ; x is 0 and z is 3 and facing is 180 .";

#[test]
fn a_request_runs_on_the_receiver_and_is_acknowledged_with_a_signal_on_the_requester() {
    let scene = format!("{MARY} script(1, time(0), action(mary, ask, [john, [a_t, [head], 2]])) .");
    let play = contest_with(&scene, &[]).to(60);
    let (request, nod) = (&play.steps("a_t")[0], &play.steps("nod_t")[0]);
    assert_eq!((&*request.agent, &*request.source, &*request.category), ("john", "message", "primary"));
    assert_eq!((&*nod.agent, &*nod.source, &*nod.category, nod.frame), ("mary", "message", "signal", 20));
    assert_eq!((play.steps("nod_t").len(), play.noted("ask_i is done")), (1, 20));
}

#[test]
fn a_request_that_expires_fails_the_wait_of_its_sender() {
    let scene = format!("{MARY} script(1, time(1), action(mary, ask, [john, [a_t, [head]]])) .");
    let play = contest_with(&scene, &[(0, "script", "[b_t, [head], 50]")]).to(400);
    assert_eq!(play.noted("mary ask_i fails: john did not do a_t: it timed out"), 302);
}

#[test]
fn two_agents_who_wait_for_each_other_do_not_wait_for_ever() {
    let scene = format!(
        "{MARY} script(1, time(0), action(mary, ask, [john, [a_t, [head], 2]])), script(1, time(0), action(john, ask, [mary, [a_t, [head]]])) ."
    );
    let mut play = contest_with(&scene, &[]).to(400);
    assert!(!play.notes("ask_i fails").is_empty());
    play.expect("not P is a process");
}

#[test]
fn a_call_is_a_wave_and_a_message() {
    let play = contest_with(&format!("{MARY} script(1, time(0), action(john, call, [mary])) ."), &[]).to(200);
    assert_eq!(play.main_tasks("john"), ["wave_t", "nod_t"]);
    assert_eq!(play.noted("john asks mary for [nod_i, john]"), play.steps("wave_t").last().unwrap().until);
}

#[test]
fn a_wave_turns_the_torso_or_the_whole_body_to_its_target_and_the_torso_turns_back() {
    let wave_at = |x: i32, z: i32| {
        Play::new(&format!(
            "use stage . instance john is an agent . instance mary is an agent ; x is {x} and z is {z} .
             script(1, time(0), action(john, wave, [mary, l_arm])) ."
        ))
        .to(250)
    };
    assert_eq!(wave_at(0, 3).main_tasks("john"), ["wave_t"]);
    assert_eq!(wave_at(0, -3).main_tasks("john"), ["face_t", "wave_t"]);
    let play = wave_at(3, 0);
    let (wave, back) = (play.steps("turn_wave_t").pop().unwrap(), &play.steps("straighten_t")[0]);
    assert_eq!(wave.limbs, ["torso", "l_arm"]);
    assert_eq!((&*back.source, back.frame), ("continuation", wave.until));
    assert!(play.body("john").is_upright() && wave.until < 60);
}

fn john_crosses(script: &str) -> Play {
    Play::new(&format!(
        "use bar_room .
         instance john is an agent ; x is -1.5 and z is 0 and facing is 90 .
         instance mary is a customer ; place is green_chair and activity is nothing .
         instance sam is a barman ; x is 4 and z is 1 and facing is 270 and activity is nothing .
         instance walter is a waiter ; x is 4 and z is -1 and facing is 270 and activity is nothing .
         instance peter is a customer ; x is -3 and z is 2 and activity is nothing .
         script(1, time(0), action(john, walk_to, [point(1.5, 0, 0)])) . {script}"
    ))
}

#[test]
fn those_in_a_region_react_to_a_newcomer_by_role_and_nobody_else_does() {
    let mut play = john_crosses("").to(0);
    play.expect("bar_area's occupants is [john, peter] and john's region is bar_area");
    let mut play = play.until("john's region is restaurant_area");
    play.expect("john's x > 0.2 and bar_area's occupants is [peter] and restaurant_area's occupants includes john");
    let entered = play.frame();
    let play = play.to(300);
    assert_eq!(play.when("enters"), [entered]);
    let reactions = ["mary glance_i", "sam offer_service_i", "walter nod_i"]
        .map(|who| (entered, format!("{who} is scheduled by reaction")));
    assert_eq!(play.notes("by reaction"), reactions);
    assert!(["mary", "sam", "walter"].iter().all(|&agent| play.steps("").iter().any(|step| step.agent == agent)));
}

#[test]
fn a_busy_barman_offers_his_service_only_if_he_is_free_in_time() {
    let play = john_crosses("script(2, time(0), action(sam, wait, [300])) .").to(400);
    assert_eq!(
        (play.noted("sam offer_service_i times out"), play.main_tasks("sam")),
        (play.noted("enters") + 31, vec![])
    );
}

#[test]
fn nobody_reacts_to_the_same_agent_twice_in_a_short_time() {
    let again = "script(2, followup(1), action(john, walk_to, [point(-0.6, 0, 0)])), script(3, followup(2), action(john, walk_to, [point(1, 0, 0)])) .";
    let play = john_crosses(again).to(500);
    assert_eq!((play.when("john enters restaurant_area").len(), play.when("mary glance_i is scheduled").len()), (2, 1));
}
