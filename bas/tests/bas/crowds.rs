//! Walkers in one another's way.

use stagecue_bas::*;

use crate::patrons::Bar;
use crate::rig::*;

#[test]
fn two_who_meet_head_on_pass_without_stopping() {
    let mut rig = Rig::default();
    let walks = [(rig.enter(0.0, 0.0, 0.0), spot(0.0, 6.0, 0.0)), (rig.enter(0.0, 6.0, 180.0), spot(0.0, 0.0, 180.0))];
    assert_eq!(rig.walk_all(&walks), [Ok(()); 2]);
    assert!(rig.world.frame() < 240, "{}", rig.world.frame());
}

#[test]
fn a_ring_of_walkers_all_cross_to_the_other_side() {
    for count in [4_u8, 9, 16] {
        let mut rig = Rig::default();
        let cross = |index: u8| {
            let (x, z) = (std::f32::consts::TAU * f32::from(index) / f32::from(count)).sin_cos();
            (rig.enter(4.0 * x, 4.0 * z, 0.0), spot(-4.0 * x, -4.0 * z, 0.0))
        };
        let walks: Vec<_> = (0..count).map(cross).collect();
        assert_eq!(rig.walk_all(&walks), vec![Ok(()); walks.len()]);
    }
}

/// A passage along Z, wide enough for one, in a barrier too long to go round.
fn passage(length: f32) -> Rig {
    let mut rig = Rig::default();
    [-20.45, 20.45]
        .into_iter()
        .for_each(|x| _ = rig.add(Kind::Block { size: Vec3::new(40.0, 1.0, length) }, x, 0.0, 0.0));
    rig
}

#[test]
fn in_a_passage_for_one_somebody_backs_out() {
    for length in [0.5, 2.0, 4.0] {
        let mut rig = passage(length);
        let walks =
            [(rig.enter(0.0, -4.0, 0.0), spot(0.0, 5.0, 0.0)), (rig.enter(0.0, 4.0, 180.0), spot(0.0, -5.0, 180.0))];
        assert_eq!(rig.walk_all(&walks), [Ok(()); 2], "{length} m");
    }
}

#[test]
fn two_groups_get_through_one_door() {
    let mut rig = Rig::default();
    rig.add(Kind::Door, 0.0, 0.0, 0.0);
    [-20.95, 20.95].into_iter().for_each(|x| _ = rig.add(Kind::Wall { length: 40.0 }, x, 0.0, 0.0));
    let starts = [-2.0, -1.0, 0.0, 1.0, 2.0].into_iter().flat_map(|x| [(x, -3.0), (x, 3.0)]);
    let walks: Vec<_> = starts.map(|(x, z)| (rig.enter(x, z, 0.0), spot(x, -1.5 * z, 0.0))).collect();
    assert_eq!(rig.walk_all(&walks), [Ok(()); 10]);
}

#[test]
fn a_walker_blocked_for_good_waits_then_fails_on_both_feet_and_names_who_is_in_the_way() {
    let mut rig = passage(1.0);
    let (idler, john) = (rig.enter(0.0, 0.0, 0.0), rig.enter(0.0, -3.0, 0.0));
    assert_eq!(rig.walk_all(&[(john, spot(0.0, 3.0, 0.0))]), [Err(Refusal::Blocked(Some(idler)))]);
    assert!((450..700).contains(&rig.world.frame()));
    assert_eq!(rig.agent(john).leading_foot(), None);
}

#[test]
fn a_counter_is_shared_out_and_people_meet_face_to_face() {
    let mut rig = Rig::default();
    let counter = rig.add(Kind::Counter { length: 2.4 }, 0.0, 0.0, 0.0);
    let walks = [-0.6, 0.0, 0.6].map(|x| (rig.enter(x + 3.0, 4.0, 0.0), Goal::Furniture(counter)));
    assert_eq!(rig.walk_all(&walks), [Ok(()); 3]);
    let places = rig.world.places(counter).unwrap();
    assert_eq!(places.iter().filter(|place| !rig.world.is_free(place.position())).count(), 3);
    let (john, mary) = (walks[0].0, rig.enter(-5.0, 5.0, 0.0));
    assert_eq!(rig.walk_all(&[(john, Goal::Agent(mary)), (mary, Goal::Agent(john))]), [Ok(()); 2]);
    assert_eq!(rig.world.agents_near(john, 1.5), Ok(vec![mary]));
    assert!(rig.world.bearing(john, Target::Agent(mary)).unwrap().abs() < 30.0);
}

#[test]
fn a_busy_bar_keeps_to_the_limits_and_keeps_moving() {
    for seed in 0..std::env::var("STAGECUE_SEEDS").map_or(2, |seeds| seeds.parse().unwrap()) {
        let (mut bar, mut limits) = (Bar::new(seed, 1), Limits::new());
        for frame in 0..20_000 {
            if bar.world.agents().count() < 9 {
                bar.admit(0);
            }
            if frame == 15_000 {
                bar.outcomes.clear();
            }
            assert_eq!(limits.check(&bar.world), [], "seed {seed}");
            bar.tick();
        }
        let count = |command, outcome| bar.outcomes.get(&(command, outcome)).copied().unwrap_or(0);
        assert!(
            ["sit", "pick up", "drink", "put"].iter().all(|command| count(command, "done") >= 5),
            "seed {seed}: {:?}",
            bar.outcomes
        );
        assert!(count("walk", "blocked") * 20 < count("walk", "done"), "seed {seed}: {:?}", bar.outcomes);
    }
}
