//! The triangles and colours of figures, glasses and furniture.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use stagecue_bas::{Joint, Kind, Paint, Prop, Quat, Recording, Solid, Transform, Vec3, figure};

/// The variants after which skin, hair and clothes repeat.
const VARIANTS: usize = 120;
/// How far the floor reaches beyond the furniture, and beyond the agents' hips.
const FURNITURE_MARGIN: f32 = 0.15;
const AGENT_MARGIN: f32 = 1.2;

#[derive(Serialize)]
pub struct Scenery<'a> {
    joints: [Link; Joint::COUNT],
    figure: Model,
    glass: Model,
    drink: Model,
    furniture: Vec<Furniture<'a>>,
    bounds: [Vec3; 2],
}

#[derive(Serialize)]
struct Link {
    name: &'static str,
    parent: Option<usize>,
    offset: Vec3,
}

/// The pieces that have one shape.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Furniture<'a> {
    model: Model,
    is_wall: bool,
    pieces: Vec<Piece<'a>>,
}

#[derive(Serialize)]
struct Piece<'a> {
    name: &'a str,
    position: Vec3,
    rotation: Quat,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Model {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    indices: Vec<u32>,
    /// Each vertex's joint and paint.
    parts: Vec<[usize; 2]>,
    palettes: Vec<Vec<[u8; 4]>>,
    own_paint: usize,
}

impl<'a> Scenery<'a> {
    pub fn of(recording: &'a Recording) -> Self {
        let mut furniture = IndexMap::new();
        for piece in recording.furniture() {
            let (kind, Transform { position, rotation }) = (piece.kind(), piece.spot().transform());
            let alike = furniture.entry(format!("{kind:?}")).or_insert_with(|| Furniture {
                model: Model::rigid(&kind.solids()),
                is_wall: matches!(kind, Kind::Wall { .. }),
                pieces: Vec::new(),
            });
            alike.pieces.push(Piece { name: piece.name(), position, rotation });
        }
        let link = |joint: Joint| Link {
            name: joint.name(),
            parent: joint.parent().map(|parent| parent as usize),
            offset: joint.offset(),
        };
        let body = figure().into_iter().map(|(joint, solid)| (joint as usize, solid));
        let furniture: Vec<_> = furniture.into_values().collect();
        Self {
            joints: Joint::ALL.map(link),
            figure: Model::new(body, Paint::Shirt, VARIANTS),
            glass: Model::rigid(&[Prop::glass()]),
            drink: Model::rigid(&[Prop::drink()]),
            bounds: bounds(recording, &furniture),
            furniture,
        }
    }
}

impl Model {
    fn new(solids: impl Iterator<Item = (usize, Solid)>, own_paint: Paint, variants: usize) -> Self {
        let (mut model, mut paints) = (Self::default(), IndexSet::new());
        // Short decimals halve the size of a small page.
        let rounded = |points: Vec<Vec3>, unit: f32| points.into_iter().map(move |point| (point * unit).round() / unit);
        for (joint, solid) in solids {
            let (mesh, paint) = (solid.mesh(), paints.insert_full(solid.paint).0);
            model.indices.extend(mesh.indices.iter().map(|index| index + model.positions.len() as u32));
            model.parts.extend(mesh.positions.iter().map(|_| [joint, paint]));
            model.positions.extend(rounded(mesh.positions, 10_000.0));
            model.normals.extend(rounded(mesh.normals, 100.0));
        }
        model.own_paint = paints.insert_full(own_paint).0;
        model.palettes =
            (0..variants).map(|variant| paints.iter().map(|paint| paint.colour(variant)).collect()).collect();
        model
    }

    fn rigid(solids: &[Solid]) -> Self {
        Self::new(solids.iter().map(|&solid| (0, solid)), solids[0].paint, 1)
    }
}

/// The least and greatest corners of a box round all that happens.
fn bounds(recording: &Recording, furniture: &[Furniture]) -> [Vec3; 2] {
    let corners = furniture.iter().flat_map(|Furniture { model, pieces, .. }| {
        pieces.iter().flat_map(|piece| model.positions.iter().map(|&point| piece.position + piece.rotation * point))
    });
    let hips = recording.agents().iter().flat_map(|track| &track.poses).map(|pose| pose.hips);
    let boxes = corners
        .map(|point| [point - FURNITURE_MARGIN, point + FURNITURE_MARGIN])
        .chain(hips.map(|point| [point - AGENT_MARGIN, point + AGENT_MARGIN]));
    let [least, most] = boxes.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or([Vec3::NEG_ONE, Vec3::ONE]);
    [least.with_y(0.0), most]
}
