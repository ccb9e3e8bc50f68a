//! Recordings, and their files as read back by small readers that share no code with the writers.

use glam::{EulerRot, Mat4};
use serde_json::Value;
use stagecue_bas::*;

use crate::patrons::Bar;

const FRAMES: usize = 600;

fn recording() -> Recording {
    let (mut bar, mut recording) = (Bar::new(3, 1), Recording::new());
    for frame in 0..FRAMES {
        if frame % 100 == 0 {
            bar.admit(0);
        }
        recording.capture(&bar.world);
        bar.tick();
    }
    recording
}

struct Glb {
    json: Value,
    buffer: Vec<u8>,
}

fn index(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

impl Glb {
    fn read(file: &[u8]) -> Self {
        let word = |at: usize| u32::from_le_bytes(file[at..at + 4].try_into().unwrap()) as usize;
        assert_eq!((&file[..4], word(8)), (&b"glTF"[..], file.len()));
        let (json, rest) = file[20..].split_at(word(12));
        Self { json: serde_json::from_slice(json).unwrap(), buffer: rest.get(8..).unwrap_or(&[]).into() }
    }

    fn floats(&self, accessor: &Value) -> Vec<f32> {
        let view = &self.json["bufferViews"][index(&self.json["accessors"][index(accessor)]["bufferView"])];
        let bytes = &self.buffer[index(&view["byteOffset"])..][..index(&view["byteLength"])];
        bytes.chunks(4).map(|word| f32::from_le_bytes(word.try_into().unwrap())).collect()
    }

    fn node(&self, name: &str) -> usize {
        self.json["nodes"].as_array().unwrap().iter().position(|node| node["name"] == name).unwrap()
    }

    /// A property's value in each frame. Keys are left out only where nothing changes, so the last one holds.
    fn track(&self, node: usize, path: &str) -> Vec<Vec<f32>> {
        let animation = &self.json["animations"][0];
        let is_it = |channel: &&Value| channel["target"]["node"] == node && channel["target"]["path"] == path;
        let Some(channel) = animation["channels"].as_array().unwrap().iter().find(is_it) else {
            return vec![serde_json::from_value(self.json["nodes"][node][path].clone()).unwrap(); FRAMES];
        };
        let sampler = &animation["samplers"][index(&channel["sampler"])];
        let (times, values) = (self.floats(&sampler["input"]), self.floats(&sampler["output"]));
        let key = |frame: usize| times.partition_point(|time| time * 30.0 < frame as f32 + 0.5).saturating_sub(1);
        (0..FRAMES).map(|frame| values.chunks(values.len() / times.len()).nth(key(frame)).unwrap().into()).collect()
    }

    /// Each frame's world matrix for a node and all below it, depth first.
    fn pose(&self, node: usize, parent: &[Mat4], into: &mut Vec<Vec<Mat4>>) {
        let (moves, turns) = (self.track(node, "translation"), self.track(node, "rotation"));
        assert!(turns.windows(2).all(|pair| Quat::from_slice(&pair[0]).dot(Quat::from_slice(&pair[1])) > 0.0));
        let local = |frame: usize| {
            Mat4::from_rotation_translation(Quat::from_slice(&turns[frame]), Vec3::from_slice(&moves[frame]))
        };
        let world: Vec<_> = (0..FRAMES).map(|frame| parent[frame] * local(frame)).collect();
        into.push(world.clone());
        self.json["nodes"][node]["children"]
            .as_array()
            .into_iter()
            .flatten()
            .for_each(|child| self.pose(index(child), &world, into));
    }
}

#[test]
fn a_glb_puts_every_joint_and_glass_where_it_was_and_hides_latecomers() {
    let recording = recording();
    let file = recording.glb().unwrap();
    let glb = Glb::read(&file);
    for track in recording.agents() {
        let mut joints = Vec::new();
        glb.pose(glb.node(&format!("{}_hips", track.name)), &[Mat4::IDENTITY; FRAMES], &mut joints);
        for (frame, pose) in (track.first..).zip(&track.poses) {
            let read = std::array::from_fn(|joint| joints[joint][frame].w_axis.truncate());
            assert_eq!(Limits::check_export(frame as u64, &track.name, pose, &read), []);
        }
    }
    let scales = glb.track(glb.node("patron1_hips"), "scale");
    assert_eq!((&scales[99][..], &scales[100][..]), (&[0.0; 3][..], &[1.0; 3][..]));
    assert!(recording.props().iter().any(|track| track.states[0] != track.states[FRAMES - 1]));
    for track in recording.props() {
        let read = glb.track(glb.node(&track.name), "translation");
        assert!(track.states.iter().zip(read).all(|((place, _), read)| place.position == Vec3::from_slice(&read)));
    }
    let estimate = Format::Glb.estimate(recording.agents().len(), recording.props().len(), FRAMES as u64);
    assert!((estimate / 4..estimate).contains(&(file.len() as u64)));
}

#[test]
fn a_bvh_puts_every_joint_where_it_was_with_angles_that_never_wrap() {
    let recording = recording();
    let track = &recording.agents()[1];
    let text = recording.bvh(track).to_string();
    let (hierarchy, motion) = text.split_once("MOTION\n").unwrap();
    let numbers = |text: &str| text.split(' ').map(|number| number.parse().unwrap()).collect::<Vec<f32>>();
    let (mut joints, mut open, mut is_joint) = (Vec::new(), Vec::new(), true);
    for line in hierarchy.lines().map(str::trim) {
        match line.split_once(' ').unwrap_or((line, "")) {
            ("ROOT" | "JOINT" | "End", name) => is_joint = name != "Site",
            ("OFFSET", offset) => {
                joints.extend(is_joint.then(|| (open.last().copied(), Vec3::from_slice(&numbers(offset)))));
                open.push(joints.len() - 1);
            }
            ("}", _) => _ = open.pop(),
            _ => {}
        }
    }
    let rows: Vec<_> = motion.lines().skip(2).map(numbers).collect();
    assert_eq!((joints[0], rows.len()), ((None, Vec3::ZERO), FRAMES));
    assert!(rows.windows(2).all(|pair| pair[0].iter().zip(&pair[1]).all(|(a, b)| (a - b).abs() < 120.0)));
    for (row, pose) in rows[track.first..].iter().zip(&track.poses) {
        let mut world: Vec<Mat4> = Vec::new();
        for ((parent, offset), angles) in joints.iter().zip(row[3..].chunks(3)) {
            let turn =
                Quat::from_euler(EulerRot::ZXY, angles[0].to_radians(), angles[1].to_radians(), angles[2].to_radians());
            let base = parent.map_or(Mat4::from_translation(Vec3::from_slice(row)), |parent| world[parent]);
            world.push(base * Mat4::from_rotation_translation(turn, *offset));
        }
        let read = std::array::from_fn(|joint| world[joint].w_axis.truncate() / 100.0);
        assert_eq!(Limits::check_export(0, &track.name, pose, &read), []);
    }
    let estimate = Format::Bvh.estimate(1, 0, FRAMES as u64);
    assert!((estimate / 4..estimate).contains(&(text.len() as u64)));
}

#[test]
fn capturing_a_rewound_world_replaces_what_came_after() {
    let (mut world, mut recording) = (World::new(), Recording::new());
    world.add_agent("john", Spot::default()).unwrap();
    recording.capture(&world);
    world.tick();
    recording.capture(&world);
    let (earlier, expected) = (world.clone(), recording.clone());
    world.tick();
    world.add_agent("mary", Spot::new(1.0, 0.0, 0.0)).unwrap();
    recording.capture(&world);
    assert_eq!((recording.frames(), recording.agents()[1].first), (3, 2));
    recording.capture(&earlier);
    assert_eq!(recording, expected);
}

#[test]
fn a_recording_of_chosen_agents_keeps_only_their_surroundings() {
    let (mut bar, mut recording) = (Bar::new(0, 9), Recording::of_agents(&["patron1"]));
    (0..9).for_each(|bay| bar.admit(bay));
    for _ in 0..100 {
        recording.capture(&bar.world);
        bar.tick();
    }
    assert_eq!(recording.agents().iter().map(|track| &track.name[..]).collect::<Vec<_>>(), ["patron1"]);
    let is_near = |at: Vec3| at.distance(recording.agents()[0].poses[0].hips) < 12.0;
    assert!(!recording.props().is_empty() && recording.props().iter().all(|track| is_near(track.states[0].0.position)));
    assert!(
        recording.furniture().len() > 4 && recording.furniture().iter().all(|piece| is_near(piece.spot().position()))
    );
    assert!(recording.props().iter().all(|track| track.first + track.states.len() == 100));
}

#[test]
fn an_empty_recording_is_a_glb_with_no_empty_lists() {
    let json = Glb::read(&Recording::new().glb().unwrap()).json;
    assert_eq!(json.as_object().unwrap().keys().collect::<Vec<_>>(), ["asset", "scene", "scenes"]);
}

#[test]
fn every_triangle_faces_outwards() {
    let Bar { world, .. } = Bar::new(0, 1);
    let furniture = world.furniture().flat_map(|(_, piece)| piece.solids());
    for solid in furniture.chain(figure().into_iter().map(|(_, solid)| solid)).chain([Prop::glass()]) {
        let Mesh { positions, normals, indices } = solid.mesh();
        for corners in indices.chunks(3) {
            let [a, b, c] = [0, 1, 2].map(|corner| positions[corners[corner] as usize]);
            assert!((b - a).cross(c - a).dot(normals[corners[0] as usize]) > 0.0, "{solid:?}");
        }
    }
}

#[test]
fn a_glb_has_its_colours_in_linear_light() {
    let (mut world, mut recording) = (World::new(), Recording::new());
    world.add_furniture("wall", Kind::Wall { length: 1.0 }, Spot::default()).unwrap();
    recording.capture(&world);
    recording.set_colour("wall", [10, 128, 255]);
    let glb = Glb::read(&recording.glb().unwrap());
    let factor = glb.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"].as_array().unwrap();
    let scaled: Vec<_> = factor.iter().map(|channel| (channel.as_f64().unwrap() * 1e5).round()).collect();
    assert_eq!(scaled, [304.0, 21_586.0, 100_000.0, 100_000.0]);
}
