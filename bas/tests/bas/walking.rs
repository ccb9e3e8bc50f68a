//! One walker.

use stagecue_bas::Command::*;
use stagecue_bas::*;

use crate::rig::*;

#[test]
fn a_walk_ends_exactly_at_its_goal_in_any_direction_and_at_any_distance() {
    for (distance, angle) in [0.0, 0.05, 0.3, 0.5, 0.7, 3.0]
        .into_iter()
        .flat_map(|distance| (0..8_u8).map(move |angle| (distance, f32::from(angle))))
    {
        let mut rig = Rig::default();
        let (john, goal) =
            (rig.enter(0.0, 0.0, 0.0), Spot::new(distance * angle.sin(), distance * angle.cos(), angle * 100.0));
        assert_eq!(rig.walk_all(&[(john, Goal::Spot(goal))]), [Ok(())]);
        let end = rig.agent(john).spot();
        assert!(end.position().distance(goal.position()) < 0.001 && (end.facing() - goal.facing()).abs() < 0.1);
        assert!(rig.world.frame() < 260, "{distance} m at {angle} took {} frames", rig.world.frame());
    }
}

#[test]
fn the_feet_take_turns_the_arms_swing_against_them_and_the_hips_keep_their_speed() {
    let mut rig = Rig::default();
    let john = rig.enter(0.0, 0.0, 0.0);
    let (mut hips, mut leads) = (vec![rig.agent(john).pose().hips; 2], Vec::new());
    while let Ok(Sent::Moving { frames, .. }) = rig.world.send(john, Limbs::LEGS, &Walk(spot(0.0, 5.0, 0.0))) {
        Side::BOTH.into_iter().for_each(|side| _ = rig.world.send(john, side.arm(), &Swing(side)).unwrap());
        for _ in 0..frames {
            rig.tick();
            hips.push(rig.agent(john).pose().hips);
        }
        let ahead = |left, right| rig.joint(john, left).z - rig.joint(john, right).z;
        if let Some(lead) = rig.agent(john).leading_foot() {
            assert!(ahead(Joint::LeftFoot, Joint::RightFoot) * ahead(Joint::LeftHand, Joint::RightHand) < -0.05);
            leads.push(lead);
        }
    }
    assert!(leads.len() == 9 && leads.windows(2).all(|pair| pair[0] != pair[1]));
    assert!(hips.windows(3).all(|three| (three[0].z - 2.0 * three[1].z + three[2].z).abs() < 0.005));
    assert!(hips.iter().all(|hips| hips.y > 0.89), "the walk crouches");
}

#[test]
fn an_interrupted_walk_ends_on_both_feet() {
    let mut rig = Rig::default();
    let john = rig.enter(0.0, 0.0, 0.0);
    (0..3).for_each(|_| _ = rig.step(john, Limbs::LEGS, &Walk(spot(0.0, 9.0, 0.0))).unwrap());
    assert_eq!(rig.play(john, &[Reach(LEFT, Target::Agent(john))]), Err(Refusal::Walking));
    assert!(rig.step(john, Limbs::LEGS, &Halt).unwrap() > 0);
    let apart = rig.joint(john, Joint::LeftFoot) - rig.joint(john, Joint::RightFoot);
    assert!(apart.y.abs() < 0.001 && apart.z.abs() < 0.001);
    assert_eq!(rig.step(john, Limbs::LEGS, &Halt), Ok(0));
}

#[test]
fn a_walker_finds_the_door_in_a_long_wall() {
    let mut rig = Rig::default();
    rig.add(Kind::Wall { length: 20.0 }, -2.95, 0.0, 0.0);
    rig.add(Kind::Door, 8.0, 0.0, 0.0);
    rig.add(Kind::Wall { length: 20.0 }, 18.95, 0.0, 0.0);
    let john = rig.enter(0.0, -2.0, 0.0);
    rig.play(john, &[Walk(spot(0.0, 2.0, 0.0))]).unwrap();
    assert!(rig.world.frame() < 700);
}

#[test]
fn a_gap_narrower_than_the_search_grid_is_found() {
    let mut rig = Rig::default();
    let block = Kind::Block { size: Vec3::new(40.0, 0.8, 1.0) };
    [-20.27, 20.47].into_iter().for_each(|x| _ = rig.add(block, x, 0.0, 0.0));
    let john = rig.enter(-2.0, -2.0, 0.0);
    rig.play(john, &[Walk(spot(-2.0, 2.0, 0.0))]).unwrap();
    assert!(rig.world.frame() < 400);
}

#[test]
fn a_goal_that_is_shut_in_or_inside_furniture_is_refused() {
    let mut rig = Rig::default();
    for (x, z, facing) in [(0.0, 1.0, 0.0), (0.0, -1.0, 0.0), (1.0, 0.0, 90.0), (-1.0, 0.0, 90.0)] {
        rig.add(Kind::Wall { length: 2.0 }, x, z, facing);
    }
    let john = rig.enter(0.0, -5.0, 0.0);
    assert_eq!(rig.play(john, &[Walk(spot(0.0, 0.0, 0.0))]), Err(Refusal::NoPath));
    assert_eq!(rig.play(john, &[Walk(spot(0.0, 1.0, 0.0))]), Err(Refusal::NoRoom));
    assert_eq!(rig.play(john, &[Walk(Goal::Near(Vec3::ZERO))]), Ok(()));
}

#[test]
fn sitting_and_walking_each_need_their_posture() {
    let Seated { mut rig, john, chair, glass, .. } = seated();
    assert_eq!(rig.play(john, &[Walk(spot(3.0, 0.0, 0.0))]), Err(Refusal::Seated));
    rig.play(john, &[PickUp(LEFT, glass), Hold(LEFT), Stand, Walk(spot(3.0, 0.0, 0.0))]).unwrap();
    assert_eq!((rig.play(john, &[Sit(chair)]), rig.world.occupant(chair)), (Err(Refusal::NotAtChair), Ok(None)));
    rig.play(john, &[Walk(Goal::Furniture(chair)), Sit(chair)]).unwrap();
    assert_eq!(rig.agent(john).seat(), Some(chair));
    let mary = rig.enter(3.0, 0.0, 0.0);
    assert_eq!(rig.play(mary, &[Walk(Goal::Furniture(chair))]), Err(Refusal::Taken));
}

#[test]
fn feet_stay_planted_at_the_edge_of_the_world() {
    let mut rig = Rig::default();
    let john = rig.enter(WORLD_RADIUS - 1.0, 1.0 - WORLD_RADIUS, 0.0);
    assert_eq!(rig.walk_all(&[(john, spot(WORLD_RADIUS - 4.0, 3.0 - WORLD_RADIUS, 70.0))]), [Ok(())]);
}
