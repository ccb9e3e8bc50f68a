//! Each check is shown a sound motion, which passes, and the same motion with one thing broken, which fails.

use glam::{Quat, Vec3, vec3};

use super::{Check, Limits};
use crate::*;

/// John, at a counter with a glass on it. Mary stands by.
struct Scene {
    world: World,
    john: AgentId,
    mary: AgentId,
    glass: PropId,
}

impl Scene {
    fn new() -> Self {
        let mut world = World::new();
        world.add_furniture("counter", Kind::Counter { length: 2.0 }, Spot::new(0.0, 0.65, 180.0)).unwrap();
        let glass = world.add_glass("glass", vec3(-0.1, 1.0, 0.48)).unwrap();
        let john = world.add_agent("john", Spot::default()).unwrap();
        let mary = world.add_agent("mary", Spot::new(1.0, 0.0, 0.0)).unwrap();
        Self { world, john, mary, glass }
    }

    fn pose(&mut self) -> &mut Pose {
        &mut self.world.agent_mut(self.john).unwrap().pose
    }

    fn turn(&mut self, joint: Joint, axis: Vec3, degrees: f32) {
        self.pose().rotations[joint as usize] *= Quat::from_axis_angle(axis, degrees.to_radians());
    }

    fn glass(&mut self) -> &mut Transform {
        &mut self.world.props.get_mut(self.glass.0).unwrap().transform
    }

    fn is_holding(&self) -> bool {
        self.world.prop(self.glass).unwrap().holder().is_some()
    }

    /// The checks that fail when each frame of the commands is shown with `damage` done to it.
    fn failures(mut self, commands: &[Command], damage: &dyn Fn(&mut Self, f32)) -> Vec<Check> {
        let (mut limits, mut failed) = (Limits::new(), Vec::new());
        assert_eq!(limits.check(&self.world), []);
        for command in commands {
            let Ok(Sent::Moving { frames, .. }) = self.world.send(self.john, Limbs::ALL, command) else {
                panic!("{command:?}")
            };
            for _ in 0..frames {
                self.world.tick();
                let mut shown = Self { world: self.world.clone(), ..self };
                damage(&mut shown, self.world.frame() as f32);
                failed.extend(limits.check(&shown.world).iter().map(|violation| violation.check));
            }
        }
        failed
    }
}

#[track_caller]
fn assert_catches(check: Check, commands: &[Command], damage: impl Fn(&mut Scene, f32)) {
    assert_eq!(Scene::new().failures(commands, &|_, _| ()), []);
    let failed = Scene::new().failures(commands, &damage);
    assert!(failed.contains(&check), "{check:?} is not among {failed:?}");
}

const STAND: &[Command] = &[Command::Pause(20)];

fn sip() -> [Command; 2] {
    [Command::PickUp(Side::Right, Scene::new().glass), Command::Drink(Side::Right)]
}

#[test]
fn a_foot_that_skids_or_creeps_is_caught() {
    assert_catches(Check::SlideInFrame, STAND, |scene, _| scene.pose().hips.x += 0.0015);
    assert_catches(Check::SlideInStance, STAND, |scene, frame| scene.pose().hips.x += 0.0005 * frame);
}

#[test]
fn sinking_and_floating_are_caught() {
    assert_catches(Check::FloorPenetration, STAND, |scene, _| scene.pose().hips.y -= 0.003);
    assert_catches(Check::FootDown, STAND, |scene, _| scene.pose().hips.y += 0.003);
}

#[test]
fn a_foot_that_scuffs_through_its_swing_is_caught() {
    assert_catches(Check::SwingClearance, &[Command::Walk(Goal::Spot(Spot::new(-2.0, 0.0, 0.0)))], |scene, _| {
        let agent = scene.world.agent_mut(scene.john).unwrap();
        agent.posture.legs.feet.iter_mut().for_each(|foot| foot.lift *= 0.4);
        agent.posture.solve(Limbs::ALL, &mut agent.pose);
    });
}

#[test]
fn a_hand_that_misses_is_caught() {
    let miss = |scene: &mut Scene, _| scene.turn(Joint::RightUpperArm, Vec3::Z, 2.0);
    assert_catches(Check::Grip, &sip()[..1], miss);
    assert_catches(Check::Grip, &[Command::Reach(Side::Right, Target::Point(vec3(-0.2, 1.3, 0.5)))], miss);
}

#[test]
fn a_glass_that_jumps_into_the_hand_or_out_of_it_is_caught() {
    let commands = [sip()[0].clone(), Command::Hold(Side::Right), Command::Put(Side::Right, Place::Anywhere)];
    assert_catches(Check::PropJump, &commands[..1], |scene, _| {
        scene.glass().position.x += if scene.is_holding() { 0.002 } else { 0.0 }
    });
    assert_catches(Check::PropJump, &commands, |scene, frame| {
        scene.glass().position.x += if !scene.is_holding() && frame > 30.0 { 0.002 } else { 0.0 };
    });
}

#[test]
fn a_spilling_glass_is_caught() {
    assert_catches(Check::GlassTilt, &sip(), |scene, _| scene.glass().rotation *= Quat::from_rotation_x(0.2));
}

#[test]
fn a_sip_that_misses_the_mouth_is_caught() {
    assert_catches(Check::RimToMouth, &sip(), |scene, _| scene.turn(Joint::Neck, Vec3::X, -30.0));
}

#[test]
fn a_look_that_misses_is_caught() {
    assert_catches(Check::Gaze, &[Command::Look(Target::Point(vec3(2.0, 1.0, 3.0)))], |scene, _| {
        scene.turn(Joint::Head, Vec3::Y, 4.0)
    });
}

#[test]
fn hinges_bent_too_far_or_the_wrong_way_are_caught() {
    assert_catches(Check::ElbowBend, STAND, |scene, _| {
        scene.pose().set(Joint::RightLowerArm, Quat::from_rotation_y(2.65))
    });
    assert_catches(Check::KneeBend, STAND, |scene, _| {
        scene.pose().set(Joint::LeftLowerLeg, Quat::from_rotation_x(2.47))
    });
    assert_catches(Check::OffHinge, STAND, |scene, _| {
        scene.pose().set(Joint::LeftLowerLeg, Quat::from_rotation_x(-0.02))
    });
    assert_catches(Check::OffHinge, STAND, |scene, _| scene.turn(Joint::LeftLowerArm, Vec3::Z, 1.0));
}

#[test]
fn joints_that_snap_are_caught() {
    assert_catches(Check::LimbSpeed, STAND, |scene, _| scene.turn(Joint::LeftHand, Vec3::X, 21.0));
    assert_catches(Check::HeadSpeed, STAND, |scene, _| scene.turn(Joint::Head, Vec3::Y, 13.0));
    assert_catches(Check::TorsoSpeed, STAND, |scene, _| scene.turn(Joint::Chest, Vec3::Y, 7.0));
    assert_catches(Check::HipSpeed, STAND, |scene, _| scene.pose().hips.z -= 0.07);
    assert_catches(Check::JointTravel, STAND, |scene, _| scene.turn(Joint::LeftUpperLeg, Vec3::X, 11.0));
}

#[test]
fn agents_that_crowd_each_other_are_caught() {
    assert_catches(Check::Separation, STAND, |scene, _| scene.world.agent_mut(scene.mary).unwrap().pose.hips.x = 0.44);
}

#[test]
fn a_hand_in_the_counter_is_caught() {
    assert_catches(Check::Furniture, STAND, |scene, _| scene.turn(Joint::LeftUpperArm, Vec3::Y, -40.0));
}

#[test]
fn an_export_that_moves_a_joint_is_caught() {
    let pose = Scene::new().pose().clone();
    let mut read = pose.joints().map(|joint| joint.position);
    assert_eq!(Limits::check_export(7, "john", &pose, &read), []);
    read[Joint::LeftHand as usize].y += 0.002;
    let violations = Limits::check_export(7, "john", &pose, &read);
    assert_eq!(violations[0].to_string(), "frame 7: john, leftHand: Export is 0.0020 m, and the limit is 0.001");
}
