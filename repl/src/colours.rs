//! The `colour` slots of the things in a scene.

use stagecue_bas::Recording;
use stagecue_engine::{Session, Value};

/// Softer than their namesakes in CSS, which glare on a lit figure.
const SHADES: [(&str, u32); 12] = [
    ("black", 0x2c2e36),
    ("blue", 0x3f7cd0),
    ("brown", 0x80553a),
    ("gray", 0x8b9099),
    ("green", 0x4b9e6b),
    ("grey", 0x8b9099),
    ("orange", 0xe8893a),
    ("pink", 0xe58ab0),
    ("purple", 0x8a63c0),
    ("red", 0xd04f45),
    ("white", 0xeeebe4),
    ("yellow", 0xe8c547),
];

/// Any colour of CSS, in sRGB.
pub fn parse(value: &Value) -> Option<[u8; 3]> {
    let name = value.as_name()?;
    let [red, green, blue, _] = match SHADES.iter().find(|(shade, _)| shade.eq_ignore_ascii_case(name)) {
        Some((_, shade)) => (shade << 8).to_be_bytes(),
        None => csscolorparser::parse(name).ok()?.to_rgba8(),
    };
    Some([red, green, blue])
}

/// Gives each thing in a recording the colour that it has when it first appears.
#[derive(Default)]
pub struct Painter {
    /// How many agents, props and pieces of furniture have been seen.
    seen: [usize; 3],
}

impl Painter {
    pub fn paint(&mut self, recording: &mut Recording, session: &mut Session) {
        if recording.frames() == 1 {
            self.seen = [0; 3];
        }
        let agents = recording.agents().iter().skip(self.seen[0]).map(|track| track.name.as_str());
        let props = recording.props().iter().skip(self.seen[1]).map(|track| track.name.as_str());
        let pieces = recording.furniture().iter().skip(self.seen[2]).map(|piece| piece.name());
        let mut colour_of =
            |name: &str| instances_called(name).find_map(|thing| parse(&session.get(&thing, "colour").ok()?));
        let new: Vec<_> =
            agents.chain(props).chain(pieces).filter_map(|name| Some((name.to_owned(), colour_of(name)?))).collect();
        new.iter().for_each(|(name, colour)| recording.set_colour(name, *colour));
        self.seen = [recording.agents().len(), recording.props().len(), recording.furniture().len()];
    }
}

/// The values that print as this name.
fn instances_called(name: &str) -> impl Iterator<Item = Value> {
    let made = name
        .rsplit_once('#')
        .and_then(|(frame, serial)| Some(Value::Instance { frame: frame.into(), serial: serial.parse().ok()? }));
    made.into_iter().chain([name.into()])
}
