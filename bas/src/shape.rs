//! The solids that bodies, furniture and props are made of, and their triangles.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Vec2, Vec3, vec2, vec3};
use serde::{Deserialize, Serialize};

use crate::Transform;

/// A shape in its own space.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Shape {
    /// Stands on the origin, centred in X and Z.
    Box { size: Vec3 },
    /// Stands on the origin, with a radius at the bottom and one at the top.
    Cylinder { height: f32, radii: [f32; 2] },
    /// Joins a ball at the origin to one `length` up Y, and is stretched along X by `width`.
    Capsule { length: f32, radii: [f32; 2], width: f32 },
}

/// What a solid is made of, which decides its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Paint {
    Skin,
    Hair,
    Eyes,
    Lips,
    Shirt,
    Trousers,
    Shoes,
    Wood,
    DarkWood,
    Plaster,
    Glass,
    Drink,
}

impl Paint {
    /// Red, green, blue and opacity in sRGB. Skin, hair and clothes vary with `variant`, such as an agent's number.
    pub fn colour(self, variant: usize) -> [u8; 4] {
        let choices: &[u32] = match self {
            Self::Skin => &[0xe8b996, 0xb9805a, 0xf2cfb4, 0x8a5a3c, 0xd6a077],
            Self::Hair => &[0x4a3222, 0x1f1b1a, 0xb08648, 0x2b2320, 0x7a3b20, 0x8d8d90],
            Self::Eyes => &[0x1c1c22],
            Self::Lips => &[0x9a4f48],
            Self::Shirt => &[0x3f7cc0, 0xd0584a, 0x4b9e6b, 0xe0a83c, 0x8a63b8, 0x38a3a8, 0xd9779f, 0xe6e2d8],
            Self::Trousers => &[0x36415a, 0x4a4a50, 0x6b5b45],
            Self::Shoes => &[0x2a2422],
            Self::Wood => &[0xb98a58],
            Self::DarkWood => &[0x6a4630],
            Self::Plaster => &[0xd9d2c5],
            Self::Glass => &[0xd8ecf2],
            Self::Drink => &[0xe39a1c],
        };
        let [_, red, green, blue] = choices[variant % choices.len()].to_be_bytes();
        [red, green, blue, if self == Self::Glass { 100 } else { 255 }]
    }
}

/// A shape, placed and painted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Solid {
    pub shape: Shape,
    pub transform: Transform,
    pub paint: Paint,
}

/// Triangles, wound anticlockwise as seen from outside.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub indices: Vec<u32>,
}

impl Solid {
    pub(crate) fn block(base: Vec3, size: Vec3, paint: Paint) -> Self {
        Self { shape: Shape::Box { size }, transform: Transform::at(base), paint }
    }

    pub(crate) fn cylinder(bottom: f32, height: f32, radii: [f32; 2], paint: Paint) -> Self {
        Self { shape: Shape::Cylinder { height, radii }, transform: Transform::at(Vec3::Y * bottom), paint }
    }

    /// Its triangles, with [`transform`](Self::transform) applied.
    pub fn mesh(&self) -> Mesh {
        let mut mesh = match self.shape {
            Shape::Box { size } => cuboid(size),
            Shape::Cylinder { height, radii: [bottom, top] } => {
                let (wall, low, high) = (vec2(height, bottom - top), vec2(bottom, 0.0), vec2(top, height));
                let (down, up) = (Vec2::NEG_Y, Vec2::Y);
                lathe(
                    &[(Vec2::ZERO, down), (low, down), (low, wall), (high, wall), (high, up), (up * height, up)],
                    24,
                    1.0,
                )
            }
            Shape::Capsule { length, radii, width } => {
                let ring = |end: usize, quarter: usize| {
                    let normal = Vec2::from_angle(FRAC_PI_2 * (quarter as f32 / 4.0 + end as f32 - 1.0));
                    (normal * radii[end] + Vec2::Y * length * end as f32, normal)
                };
                lathe(&(0..10).map(|index| ring(index / 5, index % 5)).collect::<Vec<_>>(), 16, width)
            }
        };
        mesh.positions.iter_mut().for_each(|position| *position = self.transform.point(*position));
        mesh.normals.iter_mut().for_each(|normal| *normal = (self.transform.rotation * *normal).normalize());
        mesh
    }
}

fn cuboid(size: Vec3) -> Mesh {
    let mut mesh = Mesh::default();
    for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let (normal, u, v) = (Vec3::AXES[axis] * sign, Vec3::AXES[(axis + 1) % 3] * sign, Vec3::AXES[(axis + 2) % 3]);
        let first = mesh.positions.len() as u32;
        mesh.positions.extend([-u - v, u - v, u + v, v - u].map(|corner| (normal + corner + Vec3::Y) * size / 2.0));
        mesh.normals.extend([normal; 4]);
        mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }
    mesh
}

/// Spins an outline of points and normals, from the bottom pole to the top one, about Y.
fn lathe(outline: &[(Vec2, Vec2)], sides: u32, width: f32) -> Mesh {
    let mut mesh = Mesh::default();
    for (point, normal) in outline {
        for side in 0..sides {
            let (sin, cos) = (TAU * side as f32 / sides as f32).sin_cos();
            mesh.positions.push(vec3(point.x * sin * width, point.y, point.x * cos));
            mesh.normals.push(vec3(normal.x * sin / width, normal.y, normal.x * cos));
        }
    }
    for (ring, pair) in (0..).zip(outline.windows(2)).filter(|(_, pair)| pair[0].0 != pair[1].0) {
        for side in 0..sides {
            let (a, b) = (ring * sides + side, ring * sides + (side + 1) % sides);
            let triangles = [(pair[0].0, [a, b, b + sides]), (pair[1].0, [a, b + sides, a + sides])];
            mesh.indices
                .extend(triangles.into_iter().filter(|(edge, _)| edge.x > 1e-6).flat_map(|(_, corners)| corners));
        }
    }
    mesh
}
