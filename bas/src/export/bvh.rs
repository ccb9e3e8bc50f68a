//! Biovision hierarchy: one skeleton's motion, as text.

use std::f64::consts::{PI, TAU};
use std::fmt::{self, Display, Formatter};

use glam::{DVec3, EulerRot, Quat, Vec3, vec3};

use super::{AgentTrack, Recording};
use crate::{FRAME_RATE, Joint};

struct Bvh<'a> {
    track: &'a AgentTrack,
    frames: usize,
}

impl Recording {
    /// One of its agents as a BVH file, in centimetres. All its files have the same frames, so that they play together:
    /// an agent holds its first pose until it comes in, and its last after it leaves.
    pub fn bvh<'a>(&self, track: &'a AgentTrack) -> impl Display + 'a {
        Bvh { track, frames: self.frames }
    }
}

impl Display for Bvh<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "HIERARCHY")?;
        write_joint(f, Joint::Hips, 0)?;
        writeln!(f, "MOTION\nFrames: {}\nFrame Time: {:.7}", self.frames, 1.0 / f64::from(FRAME_RATE))?;
        let mut angles = [DVec3::ZERO; Joint::COUNT];
        for frame in 0..self.frames {
            let Some(pose) = self.track.poses.get(frame.saturating_sub(self.track.first)).or(self.track.poses.last())
            else {
                break;
            };
            let hips = pose.hips.as_dvec3() * 100.0;
            write!(f, "{:.3} {:.3} {:.3}", hips.x, hips.y, hips.z)?;
            for (angles, &rotation) in angles.iter_mut().zip(&pose.rotations) {
                *angles = nearest_angles(rotation, *angles);
                for angle in angles.to_array() {
                    write!(f, " {}", (angle.to_degrees() * 1000.0).round() / 1000.0 + 0.0)?;
                }
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

/// Of all the Z, X, Y angles that make this rotation, those nearest to the last frame's.
fn nearest_angles(rotation: Quat, last: DVec3) -> DVec3 {
    let (z, x, y) = rotation.as_dquat().normalize().to_euler(EulerRot::ZXY);
    let [direct, flipped] = [DVec3::new(z, x, y), DVec3::new(z + PI, PI - x, y + PI)]
        .map(|angles| angles - ((angles - last) / TAU).round() * TAU);
    if direct.distance(last) <= flipped.distance(last) { direct } else { flipped }
}

fn write_joint(f: &mut Formatter, joint: Joint, depth: usize) -> fmt::Result {
    let indent = "\t".repeat(depth);
    let offset =
        |metres: Vec3| format!("OFFSET {:.1} {:.1} {:.1}", metres.x * 100.0, metres.y * 100.0, metres.z * 100.0);
    let (keyword, place, channels) = match joint {
        Joint::Hips => ("ROOT", "OFFSET 0 0 0".into(), "6 Xposition Yposition Zposition"),
        _ => ("JOINT", offset(joint.offset()), "3"),
    };
    writeln!(f, "{indent}{keyword} {}\n{indent}{{\n{indent}\t{place}", joint.name())?;
    writeln!(f, "{indent}\tCHANNELS {channels} Zrotation Xrotation Yrotation")?;
    joint.children().try_for_each(|child| write_joint(f, child, depth + 1))?;
    let tip = match joint {
        Joint::Head => Some(vec3(0.0, 0.22, 0.0)),
        Joint::LeftHand | Joint::RightHand => Some(joint.offset() / 2.0),
        Joint::LeftToes | Joint::RightToes => Some(vec3(0.0, 0.0, 0.07)),
        _ => None,
    };
    if let Some(tip) = tip {
        writeln!(f, "{indent}\tEnd Site\n{indent}\t{{\n{indent}\t\t{}\n{indent}\t}}", offset(tip))?;
    }
    writeln!(f, "{indent}}}")
}
