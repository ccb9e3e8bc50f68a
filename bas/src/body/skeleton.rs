//! The 22 joints, in a T-pose that faces +Z with identity rest rotations.

use glam::{Quat, Vec3, vec3};
use serde::{Deserialize, Serialize};

use crate::{Limb, Side, Transform};

pub(crate) const UPPER_ARM: f32 = 0.29;
pub(crate) const FOREARM: f32 = 0.26;
pub(crate) const THIGH: f32 = 0.42;
pub(crate) const SHIN: f32 = 0.41;
/// In the head's space.
pub(crate) const EYES: Vec3 = vec3(0.0, 0.105, 0.08);
/// In the head's space.
pub(crate) const MOUTH: Vec3 = vec3(0.0, 0.035, 0.098);

macro_rules! joints {
    ($($joint:ident $name:literal $parent:ident $limb:ident $offset:expr;)*) => {
        /// A joint, named as in the VRM humanoid. `joint as usize` indexes [`Pose::rotations`] and [`Pose::joints`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[allow(missing_docs)]
        pub enum Joint { $($joint),* }

        impl Joint {
            /// Every joint, depth first, so that parents come before their children.
            pub const ALL: [Self; Self::COUNT] = [$(Self::$joint),*];
            const NAMES: [&str; Self::COUNT] = [$($name),*];
            const PARENTS: [Self; Self::COUNT] = [$(Self::$parent),*];
            const LIMBS: [Limb; Self::COUNT] = [$(Limb::$limb),*];
            const OFFSETS: [Vec3; Self::COUNT] = [$(Vec3::from_array($offset)),*];
        }
    };
}

joints! {
    Hips "hips" Hips LeftLeg [0.0, 0.94, 0.0];
    Spine "spine" Hips Torso [0.0, 0.05, 0.0];
    Chest "chest" Spine Torso [0.0, 0.14, 0.0];
    UpperChest "upperChest" Chest Torso [0.0, 0.14, 0.0];
    Neck "neck" UpperChest Head [0.0, 0.19, 0.0];
    Head "head" Neck Head [0.0, 0.07, 0.0];
    LeftShoulder "leftShoulder" UpperChest LeftArm [0.04, 0.125, 0.0];
    LeftUpperArm "leftUpperArm" LeftShoulder LeftArm [0.145, 0.0, 0.0];
    LeftLowerArm "leftLowerArm" LeftUpperArm LeftArm [UPPER_ARM, 0.0, 0.0];
    LeftHand "leftHand" LeftLowerArm LeftArm [FOREARM, 0.0, 0.0];
    RightShoulder "rightShoulder" UpperChest RightArm [-0.04, 0.125, 0.0];
    RightUpperArm "rightUpperArm" RightShoulder RightArm [-0.145, 0.0, 0.0];
    RightLowerArm "rightLowerArm" RightUpperArm RightArm [-UPPER_ARM, 0.0, 0.0];
    RightHand "rightHand" RightLowerArm RightArm [-FOREARM, 0.0, 0.0];
    LeftUpperLeg "leftUpperLeg" Hips LeftLeg [0.09, -0.03, 0.0];
    LeftLowerLeg "leftLowerLeg" LeftUpperLeg LeftLeg [0.0, -THIGH, 0.0];
    LeftFoot "leftFoot" LeftLowerLeg LeftLeg [0.0, -SHIN, 0.0];
    LeftToes "leftToes" LeftFoot LeftLeg [0.0, -0.055, 0.125];
    RightUpperLeg "rightUpperLeg" Hips RightLeg [-0.09, -0.03, 0.0];
    RightLowerLeg "rightLowerLeg" RightUpperLeg RightLeg [0.0, -THIGH, 0.0];
    RightFoot "rightFoot" RightLowerLeg RightLeg [0.0, -SHIN, 0.0];
    RightToes "rightToes" RightFoot RightLeg [0.0, -0.055, 0.125];
}

impl Joint {
    /// How many joints a body has.
    pub const COUNT: usize = 22;

    /// The VRM name, such as `leftHand`.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// `None` for the hips.
    pub fn parent(self) -> Option<Self> {
        (self != Self::Hips).then_some(Self::PARENTS[self as usize])
    }

    /// The joints that hang from this one.
    pub fn children(self) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(move |joint| joint.parent() == Some(self))
    }

    /// The limb it belongs to; `None` for the hips, which go with both legs.
    pub fn limb(self) -> Option<Limb> {
        (self != Self::Hips).then_some(Self::LIMBS[self as usize])
    }

    /// Its rest position in its parent's space, or above the floor for the hips.
    pub fn offset(self) -> Vec3 {
        Self::OFFSETS[self as usize]
    }

    /// Shoulder, upper arm, lower arm and hand.
    pub(crate) fn arm(side: Side) -> [Self; 4] {
        side.pick(Self::LeftShoulder, Self::RightShoulder).chain()
    }

    /// Upper leg, lower leg, foot and toes.
    pub(crate) fn leg(side: Side) -> [Self; 4] {
        side.pick(Self::LeftUpperLeg, Self::RightUpperLeg).chain()
    }

    fn chain(self) -> [Self; 4] {
        std::array::from_fn(|link| Self::ALL[self as usize + link])
    }
}

/// A body at one frame. The default is the T-pose at the origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// Where the hips are in the world.
    pub hips: Vec3,
    /// Each joint's rotation in its parent's space, and the hips' in the world.
    pub rotations: [Quat; Joint::COUNT],
}

impl Default for Pose {
    fn default() -> Self {
        Self { hips: Joint::Hips.offset(), rotations: [Quat::IDENTITY; Joint::COUNT] }
    }
}

impl Pose {
    /// Every joint in the world.
    pub fn joints(&self) -> [Transform; Joint::COUNT] {
        let mut world = [self.local(Joint::Hips); Joint::COUNT];
        for &joint in &Joint::ALL[1..] {
            world[joint as usize] = world[Joint::PARENTS[joint as usize] as usize] * self.local(joint);
        }
        world
    }

    /// One joint in the world.
    pub fn joint(&self, joint: Joint) -> Transform {
        joint.parent().map_or(self.local(joint), |parent| self.joint(parent) * self.local(joint))
    }

    fn local(&self, joint: Joint) -> Transform {
        let position = if joint == Joint::Hips { self.hips } else { joint.offset() };
        Transform::new(position, self.rotations[joint as usize])
    }

    pub(crate) fn set(&mut self, joint: Joint, rotation: Quat) {
        self.rotations[joint as usize] = rotation;
    }
}
