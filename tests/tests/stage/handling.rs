//! Picking up, holding and putting down, and what may follow a hold.

use stagecue_bas::{Joint, Side};

use crate::play::{PROBES, Play, example};

/// John sits at a table with a glass in reach of either hand.
fn at_the_table(script: &str) -> Play {
    let probes = PROBES.replace("use stage .", "use bar .").replace("instance john is an agent .", "");
    Play::new(&format!(
        "{probes}
         instance near is a table . instance seat is a chair ; table is near and angle is 180 . instance far is a table ; x is 5 .
         instance john is an agent ; place is seat . instance mary is an agent ; x is 0 and z is 4 .
         instance cup is a glass ; place is near and owner is john . {script}"
    ))
}

fn holding(script: &str) -> Play {
    at_the_table(&format!("script(1, time(0), action(john, pick_up, [cup, r_arm])) . {script}"))
}

#[test]
fn a_pick_up_owns_one_arm_and_records_where_the_glass_now_is() {
    for (arm, hold, side) in [("l_arm", "l_hold", Side::Left), ("r_arm", "r_hold", Side::Right)] {
        let mut play =
            at_the_table(&format!("script(1, time(0), action(john, pick_up, [near, cup, clean, {arm}])) .")).to(0);
        play.expect("near's object_list is [cup] and john's lock_list is nothing");
        let mut play = play.until("cup's state is held");
        play.expect(&format!(
            "john's {arm} is st(extended, _) and cup's holder is john and cup's place is john and john's {hold} is cup and
             near's object_list is nothing and john's lock_list is [{arm}]"
        ));
        assert_eq!(play.steps("pick_up_t").iter().map(|step| &step.limbs).collect::<Vec<_>>(), [&[arm]]);
        assert_eq!(play.prop("cup").holder().unwrap().1, side);
    }
}

#[test]
fn a_scenes_own_task_can_reach_for_a_glass_and_take_hold_of_it() {
    let scene = |height: &str| {
        format!(
            "frame grab_t is a kind of task ; default resource_allocation is selected and default arm is r_arm .
             relation grab_t(Agent, Instance) if Arm is Instance's arm and Place is cup's place and
               send(Agent, Instance, cmd5(arm_reach_goal, Arm, cup's x, cup's y + {height}, cup's z),
                 {{attr(Agent, Arm, extended), attr(cup, state, held), attr(cup, holder, Agent), attr(Agent, r_hold, cup), attr(cup, place, Agent),
                  exclude(cup, Place), exec(p_hold_object(Agent, Arm, cup)), exec(fork_new(Instance, Agent))}}) .
             script(1, time(0), action(john, grab_t, [])) ."
        )
    };
    at_the_table(&scene("0"))
        .to(60)
        .expect("cup's holder is john and john's r_arm is st(holding, T) and T is a hold_t");
    let mut play = at_the_table(&scene("0.15")).to(60);
    play.noted("grab_t fails: the hand is not on cup");
    play.expect("cup's place is near and john's r_hold is nothing");
}

#[test]
fn a_hold_outlives_its_plan_for_as_long_as_nothing_wants_the_arm() {
    let mut play = holding("").to(2000);
    play.expect(
        "john's work is nothing and john's r_arm is st(holding, T) and T is a hold_t and john's lock_list is [r_arm]",
    );
    assert_eq!(play.starts("hold_t"), [play.steps("pick_up_t")[0].until]);
}

#[test]
fn a_glass_is_held_steady_for_a_whole_walk_while_the_other_arm_swings() {
    let plan =
        "script(1, time(0), action(john, sequence, [[[pick_up_i, cup, r_arm], [walk_to_i, far], [put_i, far]]])) .";
    let mut play = at_the_table(plan).until("T is a walk_t");
    let in_hand = |play: &Play| {
        let hand = play.body("john").pose().joint(Joint::RightHand);
        hand.rotation.inverse() * (play.prop("cup").transform().position - hand.position)
    };
    let grip = in_hand(&play);
    while play.holds("T is a walk_t") {
        play.expect("john's r_arm is st(holding, T) and T is a hold_t");
        assert!(in_hand(&play).distance(grip) < 0.0001);
        play.tick();
    }
    let put_at = play.frame();
    let mut play = play.until("john's work is nothing");
    play.expect("cup's place is far and far's object_list is [cup] and john's lock_list is nothing");
    assert!(play.steps("swing_t").len() > 5 && play.steps("swing_t").iter().all(|step| step.limbs == ["l_arm"]));
    assert_eq!(
        (play.steps("hold_t").len(), play.steps("").iter().find(|step| step.command == "put").unwrap().frame),
        (1, put_at)
    );
}

#[test]
fn an_arm_stays_held_while_the_task_that_wants_it_waits_for_another_limb() {
    let script = "script(2, time(100), action(john, a_t, [[head], 1, 40])),
        script(3, time(101), action(john, signal_t, [[head, r_arm], attr(accepts, [holding])])) .";
    let mut play = holding(script).to(139);
    play.expect("john's r_arm is st(holding, T) and T is a hold_t");
    assert_eq!(play.to(150).starts("signal_t"), [140]);
}

#[test]
fn a_put_fails_unless_the_hand_is_holding() {
    let play = at_the_table("script(1, time(0), action(john, put_t, [near, r_arm])) .").to(5);
    assert_eq!((play.noted("put_t fails: there is nothing in the hand"), play.steps("").len()), (0, 0));
}

#[test]
fn a_cheer_follows_a_hold_directly() {
    let mut play = holding("script(2, time(100), action(john, cheer, [mary])) .").to(200);
    assert_eq!(
        (play.main_tasks("john"), play.starts("cheer_t")),
        (vec!["pick_up_t".into(), "cheer_t".into()], vec![100])
    );
    play.expect("cup's holder is john and john's r_arm is st(holding, T) and T is a hold_t");
}

#[test]
fn a_locked_arm_goes_only_to_a_task_that_has_both_the_priority_and_the_continuity() {
    let taken = |source: &str, accepts: &str| {
        let play = holding(&format!(
            "script(2, time(100), exec(begin({source}, [a_t, [r_arm], attr(accepts, {accepts})]))) ."
        ))
        .to(100);
        play.starts("a_t") == [100]
    };
    assert_eq!(
        [
            taken("default", "[holding]"),
            taken("default", "[]"),
            taken("associated", "[holding]"),
            taken("associated", "[]")
        ],
        [true, false, false, false]
    );
}

#[test]
fn a_wave_takes_the_free_arm_unless_the_full_one_is_named_and_then_the_glass_is_put_aside() {
    let play = holding("script(2, time(100), action(john, wave, [mary])) .").to(200);
    assert_eq!((play.starts("wave_t")[0], &play.steps("wave_t")[0].limbs), (100, &vec!["l_arm".to_string()]));

    let mut play = holding("script(2, time(100), action(john, wave, [mary, r_arm])) .").to(200);
    let put = &play.steps("put_t")[0];
    assert_eq!((&*put.source, put.frame, put.until), ("special", 100, play.starts("wave_t")[0]));
    play.expect("cup's place is near");
}

#[test]
fn a_higher_action_that_arrives_during_the_put_aside_goes_before_the_wave() {
    let script = "script(2, time(100), exec(begin(message, [wave_i, mary, r_arm]))), script(3, time(103), action(john, signal_t, [[r_arm]])) .";
    assert_eq!(holding(script).to(250).main_tasks("john"), ["pick_up_t", "put_t", "signal_t", "wave_t"]);
}

#[test]
fn a_drinker_does_not_take_the_glass_back_before_the_wave() {
    let play = Play::new(example("put_aside")).to(600);
    let mut tasks = play.main_tasks("john");
    tasks.retain(|task| task != "look_t");
    tasks.dedup();
    assert_eq!(tasks, ["pick_up_t", "drink_t", "put_t", "wave_t", "pick_up_t", "drink_t", "put_t"]);
    assert_eq!(play.steps("drink_t").len(), 3);
}

#[test]
fn with_nowhere_to_put_the_glass_the_wave_fails_with_the_reason() {
    let scene = "use bar . instance john is an agent . instance cup is a glass ; place is john . script(1, time(5), action(john, wave, [[], r_arm])) .";
    let play = Play::new(scene).to(30);
    assert_eq!(play.noted("wave_i fails: put_aside_i did not help: there is no surface to put it on"), 5);
}

#[test]
fn of_two_who_reach_for_one_glass_only_one_gets_it() {
    let script = "instance other_seat is a chair ; table is near and angle is 110 . instance peter is an agent ; place is other_seat .
        script(2, time(0), action(peter, pick_up, [cup])) .";
    let mut play = holding(script).to(200);
    play.noted("peter pick_up_i fails");
    play.expect("cup's holder is john");
}

#[test]
fn a_surface_is_cleared_only_if_something_is_on_it() {
    let scene = |glass| {
        format!(
            "use bar_room . instance walter is a waiter ; activity is nothing . {glass} script(1, time(0), action(walter, collect, [table_a])) ."
        )
    };
    let play = Play::new(&scene("")).to(5);
    assert_eq!((play.noted("collect_i fails: there is nothing to collect"), play.steps("").len()), (0, 0));
    let mut play = Play::new(&scene("instance empty is a glass ; place is table_a and volume is 0 ."))
        .until("walter's work is nothing");
    play.expect("empty's place is counter and table_a's object_list is nothing");
}

#[test]
fn a_waiter_with_full_hands_disposes_of_the_glasses_and_then_serves() {
    let mut play = Play::new(example("full_hands")).to(1500);
    let story = [
        "pick_up_i fails: both hands are full",
        "serve_i needs dispose_of_glasses_i first",
        "dispose_of_glasses_i is done",
        "serve_i is done",
    ];
    assert!(story.map(|note| play.noted(note)).is_sorted());
    play.expect("john's drink's place is table_b and john's drink's volume is 3");
}
