//! The six parts of a body that tasks own.

use std::fmt;
use std::ops::BitOr;

use serde::{Deserialize, Serialize};

/// The agent's own left or right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// +X in the rest pose.
    Left,
    /// -X in the rest pose.
    Right,
}

impl Side {
    /// Left, then right.
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The opposite side.
    pub fn other(self) -> Self {
        self.pick(Self::Right, Self::Left)
    }

    /// The arm on this side.
    pub fn arm(self) -> Limb {
        self.pick(Limb::LeftArm, Limb::RightArm)
    }

    pub(crate) fn sign(self) -> f32 {
        self.pick(1.0, -1.0)
    }

    pub(crate) fn pick<T>(self, left: T, right: T) -> T {
        if self == Self::Left { left } else { right }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.pick("left", "right"))
    }
}

/// A group of joints that one step at a time may move. The hips go with both legs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Limb {
    Torso,
    Head,
    LeftArm,
    RightArm,
    LeftLeg,
    RightLeg,
}

impl Limb {
    /// Every limb.
    pub const ALL: [Self; 6] = [Self::Torso, Self::Head, Self::LeftArm, Self::RightArm, Self::LeftLeg, Self::RightLeg];

    /// `torso`, `head`, `l_arm`, `r_arm`, `l_leg` or `r_leg`.
    pub fn name(self) -> &'static str {
        ["torso", "head", "l_arm", "r_arm", "l_leg", "r_leg"][self as usize]
    }

    /// The limb with this [`name`](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|limb| limb.name() == name)
    }
}

impl fmt::Display for Limb {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A set of limbs. Build one with `|`, `into` or `collect`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limbs(u8);

impl Limbs {
    /// No limb.
    pub const NONE: Self = Self(0);
    /// The whole body.
    pub const ALL: Self = Self(0b11_1111);
    /// Both legs, and so the hips.
    pub const LEGS: Self = Self(1 << Limb::LeftLeg as u8 | 1 << Limb::RightLeg as u8);

    /// Whether the limb is in the set.
    pub fn contains(self, limb: Limb) -> bool {
        self.overlaps(limb.into())
    }

    /// The limbs, in the order of [`Limb::ALL`].
    pub fn iter(self) -> impl Iterator<Item = Limb> {
        Limb::ALL.into_iter().filter(move |&limb| self.contains(limb))
    }

    /// The chosen parts of the upper body.
    pub(crate) fn upper(torso: bool, head: bool, [left, right]: [bool; 2]) -> Self {
        let parts = [(Limb::Torso, torso), (Limb::Head, head), (Limb::LeftArm, left), (Limb::RightArm, right)];
        parts.into_iter().filter_map(|(limb, is_chosen)| is_chosen.then_some(limb)).collect()
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl From<Limb> for Limbs {
    fn from(limb: Limb) -> Self {
        Self(1 << limb as u8)
    }
}

impl<T: Into<Limbs>> BitOr<T> for Limbs {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<Limbs>> BitOr<T> for Limb {
    type Output = Limbs;

    fn bitor(self, other: T) -> Limbs {
        Limbs::from(self) | other
    }
}

impl FromIterator<Limb> for Limbs {
    fn from_iter<I: IntoIterator<Item = Limb>>(limbs: I) -> Self {
        limbs.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}
