//! Reaching, and what is done with a glass.

use stagecue_bas::Command::*;
use stagecue_bas::Reach::{Leaning, Out, Upright};
use stagecue_bas::*;

use crate::rig::*;

#[test]
fn a_sitter_picks_up_drinks_and_puts_down_with_one_arm_alone() {
    for side in Side::BOTH {
        let Seated { mut rig, john, glass, table, .. } = seated();
        assert_eq!(rig.world.reach(john, side, Target::Prop(glass)), Ok(Upright));
        for command in [PickUp(side, glass), Drink(side), Hold(side), Cheer(side, None)] {
            rig.step(john, side.arm(), &command).unwrap();
            assert_eq!(rig.world.prop(glass).unwrap().holder(), Some((john, side)));
        }
        for command in [Put(side, Place::On(table)), Rest(side)] {
            rig.step(john, side.arm(), &command).unwrap();
        }
        assert_eq!((rig.world.surface_of(glass), rig.agent(john).holding(side)), (Ok(Some(table)), None));
    }
}

#[test]
fn a_far_glass_needs_a_lean_and_one_further_still_is_refused_before_anything_moves() {
    let Seated { mut rig, john, .. } = seated();
    let [far, beyond] = [-0.17, 0.35].map(|z| rig.world.add_glass("far", Vec3::new(-0.1, 0.0, z)).unwrap());
    assert_eq!([far, beyond].map(|glass| rig.world.reach(john, RIGHT, Target::Prop(glass))), [Ok(Leaning), Ok(Out)]);
    let before = rig.world.clone();
    assert_eq!(rig.step(john, Limbs::ALL, &PickUp(RIGHT, beyond)), Err(Refusal::OutOfReach));
    assert_eq!(rig.step(john, Limb::RightArm, &PickUp(RIGHT, far)), Err(Refusal::NeedsLean));
    assert_eq!(rig.world, before);
    rig.step(john, Limb::Torso, &LeanTo(RIGHT, Target::Prop(far))).unwrap();
    rig.step(john, Limb::RightArm, &PickUp(RIGHT, far)).unwrap();
}

#[test]
fn a_glass_anywhere_on_a_counter_or_a_table_with_four_chairs_can_be_fetched_and_put_back() {
    let places = (-2..=2_i8)
        .flat_map(|x| (-2..=2_i8).map(move |z| Vec3::new(f32::from(x) * 0.15 + 0.04, 0.0, f32::from(z) * 0.1 + 0.04)));
    for (at, kind) in places.flat_map(|at| [(at, Kind::TABLE), (at, Kind::Counter { length: 3.0 })]) {
        let mut rig = Rig::default();
        let surface = rig.add(kind, 0.0, 0.0, 0.0);
        for angle in [0.0, 90.0, 180.0, 270.0] {
            if let Some(seat) = rig.world.piece(surface).unwrap().chair_spot(angle) {
                rig.world.add_furniture("chair", Kind::Chair, seat).unwrap();
            }
        }
        let (glass, john) = (rig.world.add_glass("glass", at).unwrap(), rig.enter(0.3, -2.0, 0.0));
        let fetch = [
            Walk(Goal::Prop(glass)),
            PickUp(LEFT, glass),
            UPRIGHT,
            Hold(LEFT),
            Put(LEFT, Place::Anywhere),
            UPRIGHT,
            Rest(LEFT),
        ];
        assert_eq!(rig.play(john, &fetch), Ok(()), "{at} on {kind:?}");
    }
}

#[test]
fn a_customer_leans_over_the_counter_for_a_glass_instead_of_going_round() {
    let mut rig = Rig::default();
    rig.add(Kind::Counter { length: 3.0 }, 0.0, 0.0, 0.0);
    let (glass, john) = (rig.world.add_glass("glass", Vec3::new(0.0, 1.0, -0.17)).unwrap(), rig.enter(0.5, 0.7, 180.0));
    rig.play(john, &[Walk(Goal::Prop(glass)), PickUp(RIGHT, glass)]).unwrap();
    assert!(rig.agent(john).spot().position().z > 0.0);
}

#[test]
fn a_sip_finds_the_mouth_however_the_head_is_turned_and_however_full_the_glass() {
    for (turn, lean, fill) in
        [(70.0, 0.0, 1.0), (-70.0, 0.0, 0.0), (-70.0, 40.0, 1.0), (0.0, -50.0, 0.5), (0.0, 60.0, 0.0)]
    {
        let Seated { mut rig, john, glass, .. } = seated();
        rig.world.set_fill(glass, fill).unwrap();
        rig.play(john, &[PickUp(RIGHT, glass), TurnHead(Angles { turn, lean })]).unwrap();
        rig.step(john, Limb::RightArm, &Drink(RIGHT)).unwrap();
    }
}

#[test]
fn a_glass_that_one_hand_is_going_for_is_taken_and_so_is_the_spot_it_is_going_to() {
    let Seated { mut rig, john, glass, .. } = seated();
    let other = rig.world.add_glass_in_hand("other", john, LEFT).unwrap();
    assert_eq!(rig.play(john, &[PickUp(LEFT, glass)]), Err(Refusal::HandFull(LEFT)));
    assert_eq!(rig.play(john, &[PickUp(RIGHT, other)]), Err(Refusal::Taken));
    let at = rig.world.put_spot(john, LEFT, Place::Anywhere).unwrap();
    rig.world.send(john, Limbs::ALL, &Put(LEFT, Place::At(at))).unwrap();
    assert_eq!(rig.world.add_glass("third", at), Err(Refusal::NoRoom));
    rig.play(john, &[Pause(60)]).unwrap();
    assert!(rig.world.prop(other).unwrap().transform().position.distance(at) < 0.001);
    rig.world.send(john, Limbs::ALL, &PickUp(RIGHT, glass)).unwrap();
    assert_eq!(rig.play(john, &[PickUp(LEFT, glass)]), Err(Refusal::Taken));
}

#[test]
fn attaching_needs_contact_and_detaching_needs_a_surface() {
    let Seated { mut rig, john, glass, .. } = seated();
    assert_eq!(rig.play(john, &[Attach(RIGHT, glass)]), Err(Refusal::OutOfReach));
    rig.play(
        john,
        &[Reach(RIGHT, Target::Prop(glass)), Attach(RIGHT, glass), Detach(RIGHT), Attach(RIGHT, glass), Hold(RIGHT)],
    )
    .unwrap();
    assert_eq!(rig.play(john, &[Detach(RIGHT)]), Err(Refusal::NoSurface));
    assert_eq!(rig.play(john, &[Wave(RIGHT)]), Err(Refusal::HandFull(RIGHT)));
    assert_eq!(rig.play(john, &[Hold(LEFT)]), Err(Refusal::HandEmpty(LEFT)));
}

#[test]
fn a_hand_does_not_go_through_a_wall() {
    let mut rig = Rig::default();
    let wall = rig.add(Kind::Wall { length: 3.0 }, 0.0, 0.52, 0.0);
    let john = rig.enter(0.0, 0.0, 0.0);
    assert_eq!(
        rig.play(john, &[Reach(LEFT, Target::Point(Vec3::new(0.2, 1.3, 0.55)))]),
        Err(Refusal::Obstructed(wall))
    );
}
