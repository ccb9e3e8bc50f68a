//! The animator's script.

use crate::play::{Play, Step, contest_with};

#[test]
fn entries_are_issued_at_their_time_on_their_event_or_after_the_entry_they_follow() {
    let play = Play::new(
        "use bar_room .
        script(1, time(1), create(john, customer, [attr(colour, blue), attr(place, door_a)])),
        script(1, time(1), action(john, sit_i, [])),
        script(2, event clause(john, posture(sit)), action(mary, meet, [john])),
        script(3, followup(2), action(john, call, [supplier])),
        script(4, time(100), action(peter, sit, [green_chair])) .
        script(5, time(1), create(mary, customer, [attr(place, door_a)])),
        script(5, time(1), create(peter, customer, [attr(place, door_a)])),
        script(5, time(1), create(supplier, barman, [attr(place, door_a)])) .",
    );
    let mut play = play.to(0);
    play.expect("not C is a customer");
    let mut play = play.to(1);
    play.expect("john is a customer and john's colour is blue");
    assert_eq!((play.starts("walk_t"), &*play.steps("walk_t")[0].source), (vec![1], "script"));

    let play = play.until("john's posture is sit");
    assert_eq!(play.noted("script 2 is issued"), play.frame());
    let mut play = play.until("john's drink is a glass").to(2500);
    assert_eq!(play.noted("script 3 is issued"), play.noted("mary meet_i is done"));
    assert!((100..400).contains(&play.noted("script 4 is issued")), "peter must first get through the door");
    assert_eq!(play.notes("has ended").len(), 4);
    assert_eq!(play.notes("has ended: done").len(), 4, "{:#?}", play.notes("fails"));
    let peter_sat = play.noted("peter sit_i is done");
    let is_peter_rising = |step: &&Step| step.agent == "peter" && (peter_sat..peter_sat + 500).contains(&step.frame);
    assert_eq!(play.steps("stand_t").iter().filter(is_peter_rising).count(), 0);
    assert!(peter_sat < play.noted("script 3 has ended"));
    play.expect("not Cue is a cue");
}

#[test]
fn a_dense_script_keeps_its_times_and_reports_what_is_late() {
    let scene = "agenda(1, time(100), action(john, a_t, [[head]])), agenda(2, time(110), action(john, b_t, [[head]])),
        agenda(3, time(115), action(john, c_t, [[head]])) .";
    let play = contest_with(scene, &[]).to(200);
    assert_eq!(["a_t", "b_t", "c_t"].map(|task| play.starts(task)), [[100], [110], [120]]);
    assert_eq!(play.notes("late"), [(120, "john c_t starts late by 5 frames".into())]);
}

#[test]
fn a_long_line_of_entries_is_played_in_order() {
    let entries: String =
        (0..60).map(|n| format!("script({n}, time(0), action(john, a_t, [[head], 1, {}])) .", n + 1)).collect();
    let lengths: Vec<_> =
        contest_with(&entries, &[]).to(1830).steps("a_t").iter().map(|step| step.until - step.frame).collect();
    assert_eq!(lengths, Vec::from_iter(1..=60));
}

#[test]
fn an_entry_can_print() {
    let mut play = contest_with("script(1, time(3), exec(echo(take, 2))) .", &[]).to(3);
    assert_eq!(play.session.take_output(), "take 2\n");
}

#[test]
fn a_followup_waits_for_its_whole_group_whatever_the_outcome() {
    let scene = "script(1, time(0), action(john, a_t, [[head]])), script(1, time(30), action(john, sit, [])),
        script(2, followup(1), action(john, b_t, [[head]])) .";
    let play = contest_with(scene, &[]).to(60);
    assert_eq!((play.noted("sit_i fails: no chair is free"), play.starts("b_t")), (30, vec![30]));
}

#[test]
fn an_event_may_be_any_fact_and_is_issued_once() {
    let scene = "action ring ; do forget that bell(_) and remember that bell(front) .
        script(1, time(7), exec(ring)), script(1, time(30), exec(ring)), script(2, event(bell(front)), action(john, a_t, [[head]])) .";
    assert_eq!(contest_with(scene, &[]).to(60).starts("a_t"), [7]);
}

#[test]
fn later_plans_see_what_the_script_has_changed() {
    let scene = "extend frame agent ; default mood is glum .
        ruleset react_i contains beam, sulk .
        rule beam if the Agent performs react_i using I and Agent's mood is glad then choose_plan([[a_t, [head]]]) .
        rule sulk if the Agent performs react_i using I then choose_plan([[b_t, [head]]]) .
        script(1, time(0), action(john, react, [])), script(2, time(20), attr(john, mood, glad)), script(3, time(30), action(john, react, [])) .";
    assert_eq!(contest_with(scene, &[]).to(60).main_tasks("john"), ["b_t", "a_t"]);
}

#[test]
fn agents_queue_at_a_door_and_one_who_stands_in_it_makes_way() {
    let entries =
        ["ann", "bob", "cy"].map(|name| format!("script(1, time(0), create({name}, agent, [attr(place, door_a)])) ."));
    let play = Play::new(&format!("use bar_room . {}", entries.concat())).to(400);
    let entrances = ["ann", "bob", "cy"].map(|name| play.noted(&format!("{name} enters bar_area")));
    assert!(entrances[0] == 0 && entrances.is_sorted_by(|a, b| a < b), "{entrances:?}");
}

#[test]
fn an_agent_that_is_destroyed_leaves_nothing_behind() {
    let play = Play::new(crate::play::example("drink")).until("tall_glass's holder is john");
    let mut play = play.run("destroy john").to(200);
    play.expect("not P is a process and not G is a glass and near_chair's occupant is nobody");
    assert_eq!(play.stage().world().agents().count(), 1);
}

#[test]
fn an_agent_that_is_destroyed_in_a_step_leaves_no_motion_in_flight() {
    let play = Play::new("use stage . instance ann is an agent . script(1, time(0), action(ann, nod, [])) .").to(1);
    assert_eq!(play.stage().moving_tasks().count(), 1);
    assert_eq!(play.run("destroy ann").to(2).stage().moving_tasks().count(), 0);
}
