//! What a body looks like, which is also what must stay out of the furniture.

use std::sync::LazyLock;

use glam::{Quat, Vec3};

use super::skeleton::{FOREARM, SHIN, THIGH, UPPER_ARM};
use crate::{Joint, Paint, Shape, Side, Solid, Transform};

/// The solids that make a body, each in the space of the joint that carries it.
pub fn figure() -> Vec<(Joint, Solid)> {
    use {Joint::*, Paint::*};
    let mut solids = Vec::new();
    let mut add = |joint, paint, from: [f32; 3], to: [f32; 3], radii, width, sign: f32| {
        let [from, to] = [from, to].map(|[x, y, z]| Vec3::new(x * sign, y, z));
        let (along, length) = (to - from).normalize_and_length();
        // Hands are broad from thumb to little finger; everything else from side to side.
        let turn = if along.x.abs() > 0.9 { Quat::from_rotation_y(90_f32.to_radians()) } else { Quat::IDENTITY };
        let transform = Transform::new(from, Quat::from_rotation_arc(Vec3::Y, along) * turn);
        solids.push((joint, Solid { shape: Shape::Capsule { length, radii, width }, transform, paint }));
    };
    add(Hips, Trousers, [0.0, -0.02, 0.0], [0.0, 0.02, 0.0], [0.098, 0.09], 1.58, 1.0);
    add(Spine, Shirt, [0.0, 0.0, 0.0], [0.0, 0.14, 0.0], [0.102, 0.098], 1.5, 1.0);
    add(Chest, Shirt, [0.0, 0.0, 0.0], [0.0, 0.14, 0.003], [0.098, 0.106], 1.5, 1.0);
    add(UpperChest, Shirt, [0.0, 0.0, 0.003], [0.0, 0.1, 0.0], [0.106, 0.092], 1.5, 1.0);
    add(Neck, Skin, [0.0, -0.02, 0.0], [0.0, 0.08, 0.0], [0.045, 0.042], 1.0, 1.0);
    add(Head, Skin, [0.0, 0.055, 0.022], [0.0, 0.115, 0.005], [0.074, 0.092], 0.9, 1.0);
    add(Head, Hair, [0.0, 0.085, -0.032], [0.0, 0.136, -0.008], [0.07, 0.094], 0.98, 1.0);
    add(Head, Lips, [-0.014, 0.036, 0.089], [0.014, 0.036, 0.089], [0.005, 0.005], 1.0, 1.0);
    add(Head, Skin, [0.0, 0.075, 0.095], [0.0, 0.098, 0.09], [0.012, 0.007], 1.0, 1.0);
    for side in Side::BOTH {
        let ([shoulder, upper_arm, lower_arm, hand], sign) = (Joint::arm(side), side.sign());
        add(Head, Eyes, [0.031, 0.103, 0.083], [0.031, 0.107, 0.083], [0.009, 0.009], 1.0, sign);
        add(shoulder, Shirt, [0.0, 0.03, -0.005], [0.14, 0.0, 0.0], [0.056, 0.051], 1.0, sign);
        add(upper_arm, Shirt, [0.0; 3], [UPPER_ARM, 0.0, 0.0], [0.052, 0.041], 1.0, sign);
        add(lower_arm, Skin, [0.0; 3], [FOREARM, 0.0, 0.0], [0.036, 0.025], 1.0, sign);
        add(hand, Skin, [0.03, 0.0, 0.0], [0.115, -0.012, 0.0], [0.021, 0.016], 1.9, sign);
        add(hand, Skin, [0.025, -0.01, 0.022], [0.05, -0.05, 0.04], [0.014, 0.01], 1.0, sign);
        let [upper_leg, lower_leg, foot, toes] = Joint::leg(side);
        add(upper_leg, Trousers, [0.0, -THIGH, 0.0], [0.0; 3], [0.054, 0.076], 1.0, sign);
        add(lower_leg, Trousers, [0.0, 0.02 - SHIN, 0.0], [0.0; 3], [0.038, 0.054], 1.0, sign);
        add(foot, Shoes, [0.0, -0.042, -0.025], [0.0, -0.055, 0.125], [0.038, 0.025], 1.25, sign);
        add(foot, Shoes, [0.0, -0.052, 0.1], [0.0, -0.01, 0.005], [0.026, 0.038], 1.15, sign);
        add(toes, Shoes, [0.0; 3], [0.0, -0.004, 0.05], [0.025, 0.021], 1.6, sign);
    }
    solids
}

/// A ball, in a joint's space.
pub(crate) struct Ball {
    pub centre: Vec3,
    pub radius: f32,
}

/// Each joint's part of the figure as overlapping balls, whose distance to furniture is simple to measure.
pub(crate) static BALLS: LazyLock<[Vec<Ball>; Joint::COUNT]> = LazyLock::new(|| {
    let mut balls = [const { Vec::new() }; Joint::COUNT];
    for (joint, solid) in figure() {
        let Shape::Capsule { length, radii: [start, end], width } = solid.shape else { continue };
        let gaps = (length / start.min(end).max(0.035)).ceil();
        let across: &[f32] = if width > 1.3 { &[-1.0, 1.0] } else { &[0.0] };
        for t in (0..=gaps as usize).map(|ball| ball as f32 / gaps) {
            let radius = start + (end - start) * t;
            let centre = |x: f32| solid.transform.point(Vec3::new(x * radius * (width - 1.0), length * t, 0.0));
            balls[joint as usize].extend(across.iter().map(|&x| Ball { centre: centre(x), radius }));
        }
    }
    balls
});

/// A ball round all the [`BALLS`] of each joint, and round a glass in the hand.
pub(crate) static HULLS: LazyLock<[Ball; Joint::COUNT]> = LazyLock::new(|| {
    Joint::ALL.map(|joint| {
        let balls = &BALLS[joint as usize];
        let centre = balls.iter().map(|ball| ball.centre).sum::<Vec3>() / balls.len() as f32;
        let least = if matches!(joint, Joint::LeftHand | Joint::RightHand) { 0.12 } else { 0.0 };
        Ball {
            centre,
            radius: balls.iter().map(|ball| ball.centre.distance(centre) + ball.radius).fold(least, f32::max),
        }
    })
});
