//! `drink_i` and `drink_t`.

use stagecue_bas::{Joint, Vec3};

use crate::play::{Play, example};

fn drink_with(from: &str, to: &str) -> Play {
    assert!(example("drink").contains(from));
    Play::new(&example("drink").replace(from, to))
}

const MARY: &str = "instance mary is a customer ; place is far_chair and colour is red and activity is nothing .";
const ENTRY: &str = "script(1, time(0), action(john, drink_i, [tall_glass])) .";

#[test]
fn three_sips_fork_four_holds_of_which_two_are_activated() {
    let mut play = Play::new(example("drink")).to(900);
    assert_eq!(
        play.rules("drink_i"),
        [
            "pick_up_the_drink",
            "have_a_look_around",
            "have_a_sip",
            "have_a_look_around",
            "have_a_sip",
            "end_drink_on_hand"
        ]
    );
    assert_eq!(play.main_tasks("john"), ["pick_up_t", "drink_t", "look_t", "drink_t", "look_t", "drink_t", "put_t"]);
    let sips = play.steps("drink_t");
    let picked = play.steps("pick_up_t")[0].until;
    assert_eq!(play.when("hold_t is forked"), [picked, sips[0].until, sips[1].until, sips[2].until]);
    assert_eq!(play.starts("hold_t"), [sips[0].until, sips[1].until]);
    assert_eq!(play.rules("task_control").iter().filter(|rule| *rule == "task_interrupt").count(), 2);
    assert!(sips.iter().all(|sip| sip.command == "drink" && sip.limbs == ["r_arm"]));
    play.expect("tall_glass's volume is 0 and tall_glass's condition is used and tall_glass's place is corner_table and john's lock_list is nothing");
}

#[test]
fn the_hand_meets_the_glass_and_leaves_it_standing_on_the_table() {
    let play = Play::new(example("drink")).to(0);
    let stood = play.prop("tall_glass").transform().position;
    let play = play.until("tall_glass's holder is john");
    let hollow_of_the_hand = play.body("john").pose().joint(Joint::RightHand).point(Vec3::new(-0.07, -0.052, 0.0));
    assert!(hollow_of_the_hand.distance(stood + Vec3::Y * 0.065) < 0.005);
    let play = play.to(900);
    let glass = play.prop("tall_glass");
    assert!(glass.holder().is_none() && glass.fill() == 0.0 && (glass.transform().position.y - stood.y).abs() < 0.001);
    assert!(play.body("john").pose().joint(Joint::RightHand).position.distance(glass.transform().position) > 0.1);
}

#[test]
fn one_sip_lowers_the_volume_by_one_when_it_ends() {
    let play = Play::new(example("drink")).until("T is a drink_t");
    let until = play.steps("drink_t")[0].until;
    let mut play = play.to(until - 1);
    play.expect("tall_glass's volume is 3 and tall_glass's condition is clean");
    play.to(until).expect("tall_glass's volume is 2 and tall_glass's condition is used");
}

#[test]
fn a_sip_from_an_empty_glass_fails_and_changes_nothing() {
    let scene = "use bar . instance john is an agent . instance cup is a glass ; place is john and volume is 0 .
        script(1, time(5), action(john, drink_t, [attr(drink, cup), attr(drink_hand, r_arm)])) .";
    let mut play = Play::new(scene).to(60);
    assert_eq!((play.noted("drink_t fails: the glass is empty"), play.starts("drink_t")), (5, vec![]));
    play.expect("cup's volume is 0 and cup's condition is clean");
}

#[test]
fn a_glass_with_one_sip_or_none_takes_the_short_ways() {
    assert_eq!(
        drink_with("volume is 3", "volume is 1").to(300).rules("drink_i"),
        ["pick_up_the_drink", "end_drink_on_hand"]
    );
    let play = drink_with("volume is 3", "volume is 0").to(50);
    assert_eq!(
        (play.rules("drink_i"), play.steps("").len(), play.noted("drink_i is done")),
        (vec!["end_drink".into()], 0, 0)
    );
}

#[test]
fn alone_he_waits_thirty_frames_between_sips_while_the_hold_bridges_the_gap() {
    let play = drink_with(MARY, "").to(400);
    let sips = play.steps("drink_t");
    assert_eq!(play.rules("drink_i")[1..3], ["wait_for_sip", "have_a_sip"]);
    assert_eq!((sips[1].frame - sips[0].until, play.starts("hold_t")[0]), (30, sips[0].until));
}

#[test]
fn the_next_sip_is_due_at_thirty_frames_and_not_at_twenty_nine() {
    for (pause, rule) in [(29, "have_a_look_around"), (30, "have_a_sip"), (31, "have_a_sip")] {
        let plan = format!(
            "[[pick_up_i, tall_glass], [drink_t, attr(drink, tall_glass)], [wait_i, {pause}], [drink_i, tall_glass]]"
        );
        let script = format!(
            "frame sequence_i is a kind of instruction ; default plan is {plan} . script(1, time(0), action(john, sequence, [])) ."
        );
        assert_eq!(drink_with(ENTRY, &script).to(200).rules("drink_i")[0], rule);
    }
}

#[test]
fn a_glass_that_needs_a_lean_adds_a_straightening_and_a_third_hold() {
    let play = drink_with("and owner is john", "and x is 0 and z is -0.1").to(500);
    assert_eq!(play.main_tasks("john")[..3], ["lean_pick_up_t", "straighten_t", "drink_t"]);
    assert_eq!(play.steps("hold_t").len(), 3);
}

#[test]
fn a_new_rule_in_the_ruleset_changes_how_he_drinks() {
    let toast = "extend ruleset drink_i with toast before have_a_look_around .
        rule toast if the Agent performs drink_i using Instance and Agent has_drink_on_hand then choose_plan([cheer_i, drink_i]) .";
    let play = drink_with(MARY, &format!("{MARY} {toast}")).to(500);
    assert_eq!(play.main_tasks("john"), ["pick_up_t", "drink_t", "cheer_t", "drink_t", "cheer_t", "drink_t", "put_t"]);
}

#[test]
fn a_scenes_own_sip_finds_the_glass_and_the_hand_by_lookup() {
    let scene = "frame gulp_t is a kind of task ; default resource_allocation is selected and default resource_select is drink_hand .
        relation gulp_t(Agent, Instance)
          if lookup(drink_hand, Instance, Hand) and lookup(drink, Instance, Glass) and lookup(volume, Glass, Volume) and
            if Volume is 0 then Instance's state becomes state failed and ! and fail
            else p_compute(Left, Volume - 3) and send(Agent, Instance, cmd2(drink, Hand), {attr(Glass, volume, Left)}) end if .
        script(1, time(0), action(john, pick_up, [tall_glass, l_arm])), script(2, followup(1), action(john, gulp_t, [])),
        script(3, followup(2), action(john, gulp_t, [])) .";
    let mut play = drink_with(ENTRY, scene).to(300);
    assert_eq!(play.steps("gulp_t").iter().map(|step| &step.limbs).collect::<Vec<_>>(), [&["l_arm"]]);
    assert_eq!(play.noted("gulp_t fails"), play.steps("gulp_t")[0].until);
    play.expect("tall_glass's volume is 0 and tall_glass's holder is john");
}
