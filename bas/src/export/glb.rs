//! A whole recording as one binary glTF scene.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};

use super::gltf::Gltf;
use super::{AgentTrack, PropTrack, Recording};
use crate::{Joint, Mesh, Paint, Pose, Prop, Refusal, Solid, Transform, figure};

impl Recording {
    /// The scene as a GLB file with one animation. Each agent is a skinned mesh with joints named like `john_leftHand`.
    /// Props are at the scene's root. Whatever is not there in a frame has a scale of 0. Refused past 4 GB.
    pub fn glb(&self) -> Result<Vec<u8>, Refusal> {
        let mut scene = Scene { gltf: Gltf::default(), materials: BTreeMap::new(), frames: self.frames };
        let colour_of = |name: &str| self.colours.get(name).copied();
        let mut meshes = BTreeMap::new();
        for piece in &self.furniture {
            let colour = colour_of(piece.name());
            let mesh = *meshes
                .entry((format!("{:?}", piece.kind), colour))
                .or_insert_with(|| scene.rigid_mesh(&piece.kind.solids(), colour));
            let Transform { position, rotation } = piece.spot.transform();
            scene
                .gltf
                .add_root(json!({"name": piece.name(), "mesh": mesh, "translation": position, "rotation": rotation}));
        }
        if !self.agents.is_empty() {
            let body = scene.body();
            for (variant, track) in self.agents.iter().enumerate() {
                scene.agent(track, &body, variant, colour_of(&track.name));
            }
        }
        if !self.props.is_empty() {
            let (drink, mut glasses) = (scene.rigid_mesh(&[Prop::drink()], None), BTreeMap::new());
            for track in &self.props {
                let colour = colour_of(&track.name);
                let glass = *glasses.entry(colour).or_insert_with(|| scene.rigid_mesh(&[Prop::glass()], colour));
                scene.prop(track, [glass, drink]);
            }
        }
        scene.gltf.into_glb().ok_or(Refusal::Invalid("a GLB file cannot be larger than 4 GB"))
    }
}

/// A material's factors are linear. A plain power of 2.2 would not undo the sRGB curve that a viewer then applies.
fn linear(srgb: f32) -> f32 {
    if srgb <= 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
}

struct Scene {
    gltf: Gltf,
    materials: BTreeMap<[u8; 4], usize>,
    frames: usize,
}

/// The geometry that all agents share.
struct Body {
    primitives: Vec<(Paint, Value)>,
    inverse_binds: usize,
}

impl Scene {
    /// One primitive for each paint.
    fn primitives(&mut self, solids: impl Iterator<Item = (Option<Joint>, Solid)>) -> Vec<(Paint, Value)> {
        let mut groups: BTreeMap<Paint, (Mesh, Vec<u8>)> = BTreeMap::new();
        for (joint, solid) in solids {
            let ((whole, joints), part) = (groups.entry(solid.paint).or_default(), solid.mesh());
            whole.indices.extend(part.indices.iter().map(|index| index + whole.positions.len() as u32));
            joints.extend(part.positions.iter().filter_map(|_| joint).map(|joint| joint as u8));
            whole.positions.extend(part.positions);
            whole.normals.extend(part.normals);
        }
        groups.into_iter().map(|(paint, (mesh, joints))| (paint, self.gltf.primitive(&mesh, &joints))).collect()
    }

    fn mesh(&mut self, primitives: &[(Paint, Value)], variant: usize, own: Option<(Paint, [u8; 3])>) -> usize {
        let painted = primitives.iter().cloned().map(|(paint, mut primitive)| {
            let mut colour = paint.colour(variant);
            if let Some((_, own)) = own.filter(|&(replaced, _)| replaced == paint) {
                colour[..3].copy_from_slice(&own);
            }
            primitive["material"] = self.material(paint, colour).into();
            primitive
        });
        let mesh = json!({"primitives": painted.collect::<Vec<_>>()});
        self.gltf.add("meshes", mesh)
    }

    fn rigid_mesh(&mut self, solids: &[Solid], colour: Option<[u8; 3]>) -> usize {
        let primitives = self.primitives(solids.iter().map(|&solid| (None, solid)));
        self.mesh(&primitives, 0, colour.map(|colour| (solids[0].paint, colour)))
    }

    fn material(&mut self, paint: Paint, colour: [u8; 4]) -> usize {
        *self.materials.entry(colour).or_insert_with(|| {
            let [red, green, blue, opacity] = colour.map(|channel| f32::from(channel) / 255.0);
            let factor = [linear(red), linear(green), linear(blue), opacity];
            let surface = json!({"baseColorFactor": factor, "metallicFactor": 0, "roughnessFactor": 0.8});
            let mode = if opacity < 1.0 { "BLEND" } else { "OPAQUE" };
            self.gltf.add("materials", json!({"name": paint, "pbrMetallicRoughness": surface, "alphaMode": mode}))
        })
    }

    fn body(&mut self) -> Body {
        let rest = Pose::default().joints();
        let at_rest = |(joint, solid): (Joint, Solid)| {
            (Some(joint), Solid { transform: rest[joint as usize] * solid.transform, ..solid })
        };
        let inverse_binds = rest.map(|joint| Mat4::from_translation(-joint.position).to_cols_array());
        Body {
            primitives: self.primitives(figure().into_iter().map(at_rest)),
            inverse_binds: self.gltf.floats(&inverse_binds, None),
        }
    }

    fn agent(&mut self, track: &AgentTrack, body: &Body, variant: usize, colour: Option<[u8; 3]>) {
        let hips = self.gltf.next("nodes");
        for joint in Joint::ALL {
            let mut node = json!({"name": format!("{}_{}", track.name, joint.name()), "translation": joint.offset()});
            let children: Vec<_> = joint.children().map(|child| hips + child as usize).collect();
            if !children.is_empty() {
                node["children"] = children.into();
            }
            let node = if joint == Joint::Hips { self.gltf.add_root(node) } else { self.gltf.add("nodes", node) };
            self.rotate(node, track.first, track.poses.iter().map(|pose| pose.rotations[joint as usize]));
        }
        self.key(hips, "translation", track.first, track.poses.iter().map(|pose| pose.hips.to_array()));
        self.show(hips, track.first..track.first + track.poses.len());
        let joints: Vec<_> = (hips..hips + Joint::COUNT).collect();
        let skin =
            json!({"name": track.name, "joints": joints, "skeleton": hips, "inverseBindMatrices": body.inverse_binds});
        let shirt = colour.map(|colour| (Paint::Shirt, colour));
        let (skin, mesh) = (self.gltf.add("skins", skin), self.mesh(&body.primitives, variant, shirt));
        self.gltf.add_root(json!({"name": track.name, "mesh": mesh, "skin": skin}));
    }

    fn prop(&mut self, track: &PropTrack, [glass, drink]: [usize; 2]) {
        let drink = self.gltf.add("nodes", json!({"name": format!("{}_drink", track.name), "mesh": drink}));
        let at = track.states[0].0.position;
        let glass =
            self.gltf.add_root(json!({"name": track.name, "mesh": glass, "children": [drink], "translation": at}));
        self.key(glass, "translation", track.first, track.states.iter().map(|(place, _)| place.position.to_array()));
        self.rotate(glass, track.first, track.states.iter().map(|(place, _)| place.rotation));
        let scale = |fill: f32| if fill > 0.0 { Vec3::ONE.with_y(fill) } else { Vec3::ZERO };
        self.key(drink, "scale", track.first, track.states.iter().map(|(_, fill)| scale(*fill).to_array()));
        self.show(glass, track.first..track.first + track.states.len());
    }

    /// Keeps successive quaternions in one hemisphere, so that no player takes the long way round.
    fn rotate(&mut self, node: usize, first: usize, rotations: impl Iterator<Item = Quat>) {
        let aligned = rotations.scan(Quat::IDENTITY, |last, rotation| {
            *last = if last.dot(rotation) < 0.0 { -rotation } else { rotation }.normalize();
            Some(last.to_array())
        });
        self.key(node, "rotation", first, aligned);
    }

    /// Keys each frame, but for those in the middle of a still stretch.
    fn key<const N: usize>(&mut self, node: usize, path: &str, first: usize, values: impl Iterator<Item = [f32; N]>) {
        let mut keys: Vec<(usize, [f32; N])> = Vec::new();
        for key in (first..).zip(values) {
            if matches!(keys[..], [.., (_, a), (_, b)] if a == b && b == key.1) {
                keys.pop();
            }
            keys.push(key);
        }
        self.gltf.animate(node, path, "LINEAR", &keys);
    }

    fn show(&mut self, node: usize, frames: Range<usize>) {
        let hidden = |frame: usize, is_hidden: bool| is_hidden.then_some((frame, [0.0; 3]));
        let keys =
            [hidden(0, frames.start > 0), Some((frames.start, [1.0; 3])), hidden(frames.end, frames.end < self.frames)];
        let keys: Vec<_> = keys.into_iter().flatten().collect();
        if keys.len() > 1 {
            self.gltf.animate(node, "scale", "STEP", &keys);
        }
    }
}
