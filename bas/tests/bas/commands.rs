//! What holds for every command: ownership, timing, refusal and saving.

use stagecue_bas::Command::*;
use stagecue_bas::*;

use crate::patrons::{Bay, Random};
use crate::rig::*;

#[test]
fn a_command_needs_its_limbs_owned_and_idle() {
    let Seated { mut rig, john, .. } = seated();
    assert_eq!(rig.world.send(john, Limb::LeftArm, &Wave(RIGHT)), Err(Refusal::NotOwned(Limb::RightArm)));
    assert_eq!(rig.world.send(john, Limb::LeftLeg, &Stand), Err(Refusal::NotOwned(Limb::RightLeg)));
    rig.world.send(john, Limb::RightArm, &Wave(RIGHT)).unwrap();
    assert_eq!(rig.world.send(john, Limbs::ALL, &Rest(RIGHT)), Err(Refusal::Busy(Limb::RightArm)));
}

#[test]
fn a_step_turns_only_the_joints_of_its_own_limb() {
    let Seated { mut rig, john, glass, .. } = seated();
    for command in [PickUp(RIGHT, glass), Drink(RIGHT), Wave(LEFT), Look(Target::Point(Vec3::new(2.0, 1.0, 2.0)))] {
        let before = rig.agent(john).pose().clone();
        rig.step(john, command.limbs(), &command).unwrap();
        let turned = Joint::ALL
            .into_iter()
            .filter(|&joint| before.rotations[joint as usize] != rig.agent(john).pose().rotations[joint as usize]);
        assert_eq!(turned.map(|joint| joint.limb().unwrap()).collect::<Limbs>(), command.limbs());
    }
}

#[test]
fn steps_that_end_together_are_reported_in_the_order_they_were_sent() {
    let mut rig = Rig::default();
    let agents = [rig.enter(0.0, 0.0, 0.0), rig.enter(1.0, 0.0, 0.0), rig.enter(2.0, 0.0, 0.0)];
    let order = [agents[2], agents[0], agents[1], agents[0]];
    order.iter().for_each(|&id| _ = rig.world.send(id, Limbs::NONE, &Pause(1)).unwrap());
    assert_eq!(rig.tick().iter().map(|finished| finished.agent).collect::<Vec<_>>(), order);
    assert_eq!(rig.tick(), []);
}

#[test]
fn a_longer_way_takes_more_frames_and_no_way_takes_none() {
    let turn = |turn: f32| {
        let Seated { mut rig, john, .. } = seated();
        rig.step(john, Limb::Head, &TurnHead(Angles { turn, lean: 0.0 })).unwrap()
    };
    assert_eq!([turn(0.0), turn(30.0), turn(70.0)], [0, 8, 18]);
}

#[test]
fn standing_up_waits_for_a_reach_that_is_under_way() {
    let Seated { mut rig, john, glass, .. } = seated();
    rig.play(john, &[PickUp(RIGHT, glass)]).unwrap();
    let Ok(Sent::Moving { frames: hold, .. }) = rig.world.send(john, Limb::RightArm, &Hold(RIGHT)) else { panic!() };
    assert_eq!(rig.step(john, Limbs::LEGS, &Stand), Ok(hold + 36));
    assert_eq!(rig.agent(john).seat(), None);
}

#[test]
fn a_look_past_the_heads_range_needs_the_torso_and_then_the_legs() {
    let mut rig = Rig::default();
    let john = rig.enter(0.0, 0.0, 0.0);
    let [beside, behind] = [Vec3::new(3.0, 1.6, 0.0), Vec3::new(0.0, 1.6, -3.0)].map(Target::Point);
    assert_eq!(rig.world.bearing(john, beside), Ok(90.0));
    assert_eq!(rig.step(john, Limb::Head, &Look(beside)), Err(Refusal::OutOfView));
    rig.step(john, Limb::Head | Limb::Torso, &Look(beside)).unwrap();
    assert!(!rig.agent(john).is_upright());
    assert_eq!(rig.play(john, &[Look(behind)]), Err(Refusal::OutOfView));
    rig.play(john, &[UPRIGHT, Walk(Goal::Facing(behind)), Look(behind)]).unwrap();
    assert!(rig.agent(john).spot().position().length() < 0.001);
}

#[test]
fn a_gesture_is_data_and_is_slowed_to_the_limits() {
    let salute: Command = serde_json::from_str(
        r#"{"Gesture": [
            {"right": {"At": {"wrist": [0.05, 0.5, 0.1], "elbow": 20, "roll": 0}}, "head": {"lean": -20}, "frames": 1},
            {"frames": 5}
        ]}"#,
    )
    .unwrap();
    let mut rig = Rig::default();
    let john = rig.enter(0.0, 0.0, 0.0);
    assert_eq!(salute.limbs(), Limb::RightArm | Limb::Head);
    assert!(rig.step(john, salute.limbs(), &salute).unwrap() > 20);
    assert!(rig.joint(john, Joint::RightHand).y > 1.85);
}

#[test]
fn numbers_that_make_no_sense_are_refused() {
    let Seated { mut rig, john, glass, table, .. } = seated();
    let wrist = |wrist| Gesture(vec![Key { left: Some(Hand::At { wrist, elbow: 0.0, roll: 0.0 }), ..Key::default() }]);
    let commands = [
        Look(Target::Point(Vec3::NAN)),
        Reach(LEFT, Target::Point(Vec3::INFINITY)),
        Bend(Angles { turn: f32::NAN, lean: 0.0 }),
        TurnHead(Angles { turn: 71.0, lean: 0.0 }),
        Gesture(vec![Key { frames: u32::MAX, ..Key::default() }]),
        Sit(table),
    ];
    for command in commands {
        assert_eq!(rig.world.send(john, Limbs::ALL, &command).unwrap_err().code(), "invalid", "{command:?}");
    }
    assert_eq!(rig.play(john, &[wrist(Vec3::NAN)]), Err(Refusal::OutOfReach));
    assert_eq!(rig.play(john, &[wrist(Vec3::ZERO)]), Err(Refusal::OutOfReach));
    assert_eq!(rig.play(john, &[Look(Target::Agent(john))]), Err(Refusal::OutOfView));
    assert!(rig.world.set_fill(glass, f32::NAN).is_err());
    assert!(rig.world.add_agent("far", Spot::new(1e9, 0.0, 0.0)).is_err());
    assert!(rig.world.add_furniture("thin", Kind::Wall { length: -1.0 }, Spot::new(9.0, 9.0, 0.0)).is_err());
}

#[test]
fn a_removed_agent_takes_its_glass_and_frees_its_chair_and_its_name_is_never_reused() {
    let Seated { mut rig, john, glass, chair, .. } = seated();
    rig.play(john, &[PickUp(RIGHT, glass)]).unwrap();
    assert_eq!(rig.world.add_seated_agent("mary", chair), Err(Refusal::Taken));
    rig.world.remove_agent(john).unwrap();
    let mary = rig.world.add_seated_agent("mary", chair).unwrap();
    assert_eq!(rig.world.occupant(chair), Ok(Some(mary)));
    assert_eq!(rig.world.send(john, Limbs::ALL, &Stand), Err(Refusal::Unknown("agent")));
    assert_eq!(rig.world.prop(glass), Err(Refusal::Unknown("prop")));
}

/// Any command, to any agent, in any frame, for a task that owns only what it needs or else everything.
struct Chaos {
    rig: Rig,
    bay: Bay,
    random: Random,
    /// Each agent, with the goal that its walks keep to for a while.
    agents: Vec<(AgentId, Goal)>,
}

impl Chaos {
    fn new(seed: u64) -> Self {
        let (mut rig, mut random) = (Rig::default(), Random(seed));
        let bay = Bay::furnish(&mut rig.world, 0.0, 0.0, true, &mut random);
        let agents = (0..6_u8)
            .map(|index| (rig.enter(f32::from(index) - 3.0, -1.5, 0.0), Goal::Prop(bay.glasses[usize::from(index)])))
            .collect();
        Self { rig, bay, random, agents }
    }

    fn order(&mut self, index: usize) -> (AgentId, Limbs, Command) {
        let (Self { rig, bay, random, agents }, side) = (self, Side::BOTH[index % 2]);
        let (id, goal) = &mut agents[index / 2];
        let here = rig.agent(*id).spot().position();
        let mut point = |reach: f32| {
            here + Vec3::new(random.between(-reach, reach), random.between(0.8, 1.7), random.between(-reach, reach))
        };
        let (near, far) = (Target::Point(point(0.7)), point(4.0));
        let glass = bay
            .glasses
            .iter()
            .copied()
            .find(|&glass| rig.world.distance(*id, Target::Prop(glass)).unwrap() < 0.7)
            .unwrap_or(bay.glasses[0]);
        let angles = Angles { turn: random.between(-50.0, 50.0), lean: random.between(-15.0, 55.0) };
        let wrist = Vec3::new(random.between(-0.2, 0.5), random.between(-0.5, 0.5), random.between(-0.1, 0.5));
        let hand = Some(Hand::At { wrist, elbow: random.between(-30.0, 90.0), roll: random.between(-90.0, 90.0) });
        if random.below(1200) == 0 {
            let chair = Goal::Furniture(bay.chairs[random.below(bay.chairs.len())]);
            *goal = [chair, chair, Goal::Prop(bay.glasses[random.below(12)]), Goal::Near(far)][random.below(4)];
        }
        let command = match (random.below(400), *goal) {
            (0, _) => Stand,
            (1, _) => Reach(side, near),
            (2, _) => LeanTo(side, near),
            (3, _) => Put(side, Place::Anywhere),
            (4, _) => Drink(side),
            (5, _) => Cheer(side, Some(Target::Point(far))),
            (6, _) => Wave(side),
            (7, _) => Look(Target::Point(far)),
            (8, _) => TurnHead(angles),
            (9, _) => Bend(angles),
            (10, _) => TwistTo(Target::Point(far)),
            (11, _) => Gesture(vec![if side == LEFT {
                Key { left: hand, ..Key::default() }
            } else {
                Key { right: hand, ..Key::default() }
            }]),
            (12..20, _) => Halt,
            (20..50, _) => PickUp(side, glass),
            (50..70, _) => UPRIGHT,
            (70..90, _) => Rest(side),
            (90..130, _) => Swing(side),
            (130..150, Goal::Furniture(chair)) => Sit(chair),
            _ => Walk(*goal),
        };
        (*id, if random.below(2) == 0 { Limbs::ALL } else { command.limbs() }, command)
    }
}

#[test]
fn any_commands_in_any_order_keep_to_the_limits() {
    let seeds = std::env::var("STAGECUE_SEEDS").map_or(3, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut chaos = Chaos::new(seed);
        for _ in 0..4_000 {
            for index in 0..12 {
                let (id, owned, command) = chaos.order(index);
                _ = chaos.rig.world.send(id, owned, &command);
            }
            chaos.rig.tick();
        }
    }
}

#[test]
fn a_world_restored_from_json_at_any_time_goes_on_identically() {
    fn assert_send(_: &impl Send) {}
    let (mut chaos, mut copy) = (Chaos::new(99), World::new());
    assert_send(&copy);
    for frame in 0..1_500 {
        if frame % 37 == 0 {
            let saved = serde_json::to_string(&chaos.rig.world).unwrap();
            assert!(frame == 0 || saved == serde_json::to_string(&copy).unwrap(), "the copy differs by frame {frame}");
            copy = serde_json::from_str(&saved).unwrap();
        }
        for index in 0..12 {
            let (id, owned, command) = chaos.order(index);
            assert_eq!(chaos.rig.world.send(id, owned, &command), copy.send(id, owned, &command));
        }
        assert_eq!(chaos.rig.world.tick(), copy.tick());
    }
}
