//! Walking, sitting and the gestures that go with them.

use stagecue_bas::Joint;

use crate::play::{Play, contest_with};

const WALK: (i64, &str, &str) = (0, "script", "[walk_to_i, point(0, 0, 6)]");

fn swings(play: &Play, arm: &str) -> Vec<i64> {
    play.steps("swing_t").iter().filter(|step| step.limbs == [arm]).map(|step| step.frame).collect()
}

#[test]
fn a_walk_is_short_steps_of_alternate_legs_with_the_opposite_arm_forward() {
    let mut play = contest_with("", &[WALK]).to(0);
    let mut leads = Vec::new();
    for _ in 0..6 {
        let until = play.steps("walk_t").pop().unwrap().until;
        play = play.to(until);
        let ahead = |joint| play.body("john").pose().joint(joint).position.z;
        let is_right = ahead(Joint::RightFoot) > ahead(Joint::LeftFoot);
        assert_eq!(is_right, ahead(Joint::LeftHand) > ahead(Joint::RightHand));
        let (leg, arm) = if is_right { ("r_leg", "l_arm") } else { ("l_leg", "r_arm") };
        play.expect(&format!("john's {leg} is st(forward, T) and T is a walk_t and john's support_leg is {leg} and john's {arm} is st(swung_forward, _)"));
        leads.push(is_right);
    }
    assert!(leads.windows(2).all(|pair| pair[0] != pair[1]));
    let mut play = play.until("john's work is nothing");
    play.expect("abs(john's z - 6) < 0.1 and john's r_leg is st(straight, nobody) and not P is a process");
    assert!(play.steps("walk_t").iter().all(|step| step.limbs == ["l_leg", "r_leg"] && step.until - step.frame <= 25));
    assert_eq!([swings(&play, "l_arm"), swings(&play, "r_arm")], [play.starts("walk_t"), play.starts("walk_t")]);
    assert!(play.steps("swing_t").iter().all(|step| step.source == "associated"));
}

#[test]
fn the_blackboard_follows_a_turn() {
    contest_with("", &[(0, "script", "[walk_to_i, spot(2, 0, 90)]")])
        .until("john's work is nothing")
        .expect("john's x is 2 and john's facing is 90");
}

#[test]
fn a_swinging_arm_is_given_up_to_any_task_and_swings_afresh_when_it_is_free() {
    let alone = contest_with("", &[WALK]).to(250);
    let play = contest_with("", &[WALK, (30, "default", "[signal_t, [r_arm], 1, 40]")]).to(250);
    let taken = &play.steps("signal_t")[0];
    assert_eq!(play.starts("walk_t"), alone.starts("walk_t"));
    assert_eq!(Some(taken.frame), play.starts("walk_t").into_iter().find(|&frame| frame >= 30));
    let (busy, free): (Vec<_>, Vec<_>) =
        play.starts("walk_t").into_iter().partition(|frame| (taken.frame..taken.until).contains(frame));
    assert_eq!((swings(&play, "r_arm"), swings(&play, "l_arm")), (free, play.starts("walk_t")));
    assert!(busy.iter().all(|frame| play.when("swing_t is dropped for signal_t over [r_arm]").contains(frame)));
}

#[test]
fn the_swing_stops_and_the_feet_come_together_when_a_walk_is_suspended_stopped_or_fails() {
    let suspend = "remember that candidate(john, special, [a_t, [head], 1, 90])";
    for directives in [suspend, "request_stop(john's primary)", "check T is a walk_t and T's state becomes fail"] {
        let mut play = contest_with("", &[WALK]).to(40).run(directives).to(110);
        play.expect(
            "not T is a swing_t and john's l_arm is st(rest, nobody) and john's support_leg is both and john's z < 3",
        );
        assert_eq!(play.steps("halt_t").len(), 1, "{directives}");
    }
}

#[test]
fn a_twisted_torso_straightens_during_a_walk() {
    let scene = "frame wring_t is a kind of task ; default resource_list is [torso] . relation wring_t(A, T) if send(A, T, cmd3(bend, 40, 0), {}) .";
    let play = contest_with(scene, &[(0, "script", "wring_t"), (60, "script", WALK.2)]).to(59);
    assert!(!play.body("john").is_upright());
    let play = play.to(100);
    assert!(play.body("john").is_upright());
    assert_eq!((play.starts("straighten_t"), &*play.steps("straighten_t")[0].source), (vec![60], "associated"));
}

#[test]
fn walkers_whose_paths_cross_keep_apart_and_both_arrive() {
    let scene = "instance mary is an agent ; x is 0 and z is 6 and facing is 180 . script(1, time(0), action(mary, walk_to, [point(0, 0, -1)])) .";
    let mut play = contest_with(scene, &[(0, "script", "[walk_to_i, point(0, 0, 7)]")]).until("john's z > 2.5");
    play.expect("abs(john's x - mary's x) > 0.3");
    play.to(400).expect("john's z > 6.9 and mary's z < -0.9");
}

#[test]
fn a_seated_agent_stands_up_to_walk() {
    let play = Play::new(
        "use bar_room . instance john is an agent ; place is green_chair . script(1, time(0), action(john, walk_to, [counter])) .",
    );
    let mut play = play.until("john's work is nothing");
    assert_eq!(play.main_tasks("john"), ["stand_t", "walk_t"]);
    play.expect("john's posture is stand and green_chair's occupant is nobody and john's region is bar_area");
}

#[test]
fn of_two_who_want_one_chair_the_second_fails_or_picks_another() {
    let scene = |chair| {
        format!(
            "use bar_room . instance john is an agent ; x is 4 and z is -1 . instance mary is an agent ; x is 4 and z is -1.7 .
             script(1, time(0), action(john, sit, {chair})), script(1, time(0), action(mary, sit, {chair})) ."
        )
    };
    let mut play = Play::new(&scene("[green_chair]")).to(400);
    assert_eq!(play.noted("mary sit_i fails: john has green_chair"), 0);
    play.expect("john's place is green_chair and mary's posture is stand");
    Play::new(&scene("[]"))
        .to(500)
        .expect("john's posture is sit and mary's posture is sit and john's place is not mary's place");
}

#[test]
fn a_customer_takes_another_place_at_the_counter_when_the_nearest_is_engaged() {
    let scene = |script| {
        format!(
            "use bar_room . instance sam is a barman ; place is counter_back_middle .
             instance john is a customer ; x is -6 and z is 0 and activity is nothing . instance mary is an agent ; x is -7 and z is -1 .
             {script} script(2, time(150), action(john, order, [])) ."
        )
    };
    Play::new(&scene("")).until("john's place is a floor_mark").expect("john's place is counter_front_left");
    let engaged = scene("script(1, time(0), action(mary, walk_to, [counter_front_left])) .");
    Play::new(&engaged).until("john's place is a floor_mark").expect("john's place is counter_front_middle");
}
