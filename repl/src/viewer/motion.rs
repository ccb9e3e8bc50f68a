//! Baked motion, packed so that the page can play it without unpacking it first.
//!
//! A track's channels are a position and then quaternions (and a prop's fill), as whole numbers of `1 / UNIT`. Frames
//! go in blocks, any of which can be read alone. A block has a row for the values in its first frame, a row for their
//! change since the frame before, and for each further frame a row for the change in that change. A row is zigzag
//! varints, and a zero is followed by a byte that counts the further zeros, so a limb at rest costs next to nothing.

use serde::Serialize;
use stagecue_bas::{Quat, Recording, Vec3};

/// Keeps every joint well within a millimetre.
const UNIT: f32 = 8192.0;
const BLOCK: usize = 64;

#[derive(Serialize)]
pub struct Motion<'a> {
    unit: f32,
    block: usize,
    agents: Vec<Track<'a>>,
    props: Vec<Track<'a>>,
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

#[derive(Serialize)]
struct Track<'a> {
    name: &'a str,
    first: u64,
    frames: usize,
    /// Where each block begins among the bytes.
    blocks: Vec<usize>,
}

impl<'a> Motion<'a> {
    pub fn of(recording: &'a Recording) -> Self {
        let mut bytes = Vec::new();
        let track =
            |name, first, frames, blocks| Track { name, first: recording.start() + first as u64, frames, blocks };
        let agents = recording.agents().iter().map(|agent| {
            let frames = agent.poses.iter().map(|pose| (pose.hips, &pose.rotations[..], None));
            track(&agent.name, agent.first, agent.poses.len(), pack(frames, &mut bytes))
        });
        let agents = agents.collect();
        let props = recording.props().iter().map(|prop| {
            let frames =
                prop.states.iter().map(|(at, fill)| (at.position, std::slice::from_ref(&at.rotation), Some(*fill)));
            track(&prop.name, prop.first, prop.states.len(), pack(frames, &mut bytes))
        });
        Self { unit: UNIT, block: BLOCK, agents, props: props.collect(), bytes }
    }
}

/// Appends a track, and returns where its blocks begin.
fn pack<'a>(frames: impl Iterator<Item = (Vec3, &'a [Quat], Option<f32>)>, bytes: &mut Vec<u8>) -> Vec<usize> {
    let (mut blocks, mut aligned, mut values, mut speeds) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (index, (position, rotations, fill)) in frames.enumerate() {
        // In one hemisphere, so that the page can blend successive frames.
        aligned.resize(rotations.len(), Quat::IDENTITY);
        for (last, &next) in aligned.iter_mut().zip(rotations) {
            *last = if last.dot(next) < 0.0 { -next } else { next };
        }
        let channels =
            position.to_array().into_iter().chain(aligned.iter().flat_map(|turn| turn.to_array())).chain(fill);
        let next: Vec<_> = channels.map(|value| (value * UNIT).round() as i32).collect();
        let change = difference(&next, if index == 0 { &next } else { &values });
        if index % BLOCK == 0 {
            blocks.push(bytes.len());
            pack_row(&next, bytes);
            pack_row(&change, bytes);
        } else {
            pack_row(&difference(&change, &speeds), bytes);
        }
        (values, speeds) = (next, change);
    }
    blocks
}

fn difference(new: &[i32], old: &[i32]) -> Vec<i32> {
    new.iter().zip(old).map(|(new, old)| new - old).collect()
}

fn pack_row(row: &[i32], bytes: &mut Vec<u8>) {
    for run in row.chunk_by(|&a, &b| a == 0 && b == 0) {
        let mut code = ((run[0] << 1) ^ (run[0] >> 31)) as u32;
        while code >= 128 {
            bytes.push(code as u8 | 128);
            code >>= 7;
        }
        bytes.push(code as u8);
        bytes.extend((run[0] == 0).then_some(run.len() as u8 - 1));
    }
}
