//! The glTF container: lists of JSON objects that refer to one another by index, and one buffer of numbers.

use std::collections::BTreeMap;

use glam::Vec3;
use serde_json::{Value, json};

use crate::{FRAME_RATE, Mesh};

const FLOAT: u32 = 5126;
const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_INT: u32 = 5125;
const VERTICES: Option<u32> = Some(34962);
const INDICES: Option<u32> = Some(34963);

#[derive(Default)]
pub(super) struct Gltf {
    lists: BTreeMap<&'static str, Vec<Value>>,
    buffer: Vec<u8>,
    roots: Vec<usize>,
    channels: Vec<Value>,
    samplers: Vec<Value>,
}

impl Gltf {
    pub fn next(&self, list: &str) -> usize {
        self.lists.get(list).map_or(0, Vec::len)
    }

    pub fn add(&mut self, list: &'static str, item: Value) -> usize {
        self.lists.entry(list).or_default().push(item);
        self.next(list) - 1
    }

    /// Adds a node at the root of the scene.
    pub fn add_root(&mut self, node: Value) -> usize {
        self.roots.push(self.next("nodes"));
        self.add("nodes", node)
    }

    fn accessor(&mut self, mut accessor: Value, words: impl Iterator<Item = [u8; 4]>, target: Option<u32>) -> usize {
        let start = self.buffer.len();
        self.buffer.extend(words.flatten());
        let mut view = json!({"buffer": 0, "byteOffset": start, "byteLength": self.buffer.len() - start});
        if let Some(target) = target {
            view["target"] = target.into();
        }
        accessor["bufferView"] = self.add("bufferViews", view).into();
        self.add("accessors", accessor)
    }

    pub fn floats<const N: usize>(&mut self, items: &[[f32; N]], target: Option<u32>) -> usize {
        let kind = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let mut accessor = json!({"componentType": FLOAT, "count": items.len(), "type": kind});
        // Times and vertex positions must state their bounds.
        if N == 1 || target.is_some() {
            let bound = |pick: fn(f32, f32) -> f32| -> Vec<_> {
                (0..N).map(|axis| items.iter().map(|item| item[axis]).reduce(pick)).collect()
            };
            (accessor["min"], accessor["max"]) = (json!(bound(f32::min)), json!(bound(f32::max)));
        }
        self.accessor(accessor, items.iter().flatten().map(|number| number.to_le_bytes()), target)
    }

    /// A primitive with no material. `joints`, unless empty, names the one joint that carries each vertex.
    pub fn primitive(&mut self, mesh: &Mesh, joints: &[u8]) -> Value {
        let mut vectors =
            |vectors: &[Vec3]| self.floats(&vectors.iter().map(Vec3::to_array).collect::<Vec<_>>(), VERTICES);
        let mut attributes = json!({"POSITION": vectors(&mesh.positions), "NORMAL": vectors(&mesh.normals)});
        if !joints.is_empty() {
            let mut bytes = json!({"componentType": UNSIGNED_BYTE, "count": joints.len(), "type": "VEC4"});
            attributes["JOINTS_0"] =
                self.accessor(bytes.clone(), joints.iter().map(|&joint| [joint, 0, 0, 0]), VERTICES).into();
            bytes["normalized"] = true.into();
            attributes["WEIGHTS_0"] = self.accessor(bytes, joints.iter().map(|_| [255, 0, 0, 0]), VERTICES).into();
        }
        let indices = json!({"componentType": UNSIGNED_INT, "count": mesh.indices.len(), "type": "SCALAR"});
        let indices = self.accessor(indices, mesh.indices.iter().map(|index| index.to_le_bytes()), INDICES);
        json!({"attributes": attributes, "indices": indices})
    }

    /// Animates a property of a node through keys of a frame and a value.
    pub fn animate<const N: usize>(
        &mut self,
        node: usize,
        path: &str,
        interpolation: &str,
        keys: &[(usize, [f32; N])],
    ) {
        let times: Vec<_> = keys.iter().map(|(frame, _)| [(*frame as f64 / f64::from(FRAME_RATE)) as f32]).collect();
        let values: Vec<_> = keys.iter().map(|(_, value)| *value).collect();
        let (input, output) = (self.floats(&times, None), self.floats(&values, None));
        self.channels.push(json!({"sampler": self.samplers.len(), "target": {"node": node, "path": path}}));
        self.samplers.push(json!({"input": input, "output": output, "interpolation": interpolation}));
    }

    /// `None` past the 4 GB that the format can hold.
    pub fn into_glb(mut self) -> Option<Vec<u8>> {
        // An empty list is an error in glTF, so each is there only if it has something in it.
        let scene = if self.roots.is_empty() { json!({}) } else { json!({"nodes": self.roots}) };
        self.add("scenes", scene);
        if !self.channels.is_empty() {
            self.add("animations", json!({"name": "scene", "channels": self.channels, "samplers": self.samplers}));
        }
        if !self.buffer.is_empty() {
            self.add("buffers", json!({"byteLength": self.buffer.len()}));
        }
        let mut document = json!({"asset": {"version": "2.0", "generator": "Stagecue"}, "scene": 0});
        self.lists.into_iter().for_each(|(name, list)| document[name] = list.into());
        let mut text = document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let chunks: Vec<_> =
            [(b"JSON", text), (b"BIN\0", self.buffer)].into_iter().filter(|(_, data)| !data.is_empty()).collect();
        let length = u32::try_from(12 + chunks.iter().map(|(_, data)| 8 + data.len()).sum::<usize>()).ok()?;
        let mut file = [*b"glTF", 2_u32.to_le_bytes(), length.to_le_bytes()].concat();
        for (tag, data) in chunks {
            file.extend([(data.len() as u32).to_le_bytes(), *tag].concat());
            file.extend(data);
        }
        Some(file)
    }
}
