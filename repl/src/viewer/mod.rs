//! `--out scene.html`: one offline page that plays a recording beside the rules that caused it.
//!
//! [`teller`] listens to the session, [`scenery`] and [`motion`] describe the recording, and [`document`] packs all of
//! them with the files in `page/`. The page only plays back what it is given.

mod definitions;
mod document;
mod motion;
mod plans;
mod scenery;
mod story;
mod teller;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use stagecue_bas::{FRAME_RATE, Limb, Recording};
use stagecue_engine::{Program, Session};

use self::definitions::Definitions;
use self::motion::Motion;
use self::scenery::Scenery;
use self::story::Story;
use self::teller::Teller;

/// A page in the making.
pub struct Page {
    program: Program,
    teller: Arc<Mutex<Teller>>,
}

/// What the page's script reads, as `Data` in `page/script/data.js`.
#[derive(Serialize)]
struct Data<'a> {
    title: &'a str,
    start: u64,
    frames: usize,
    rate: u32,
    limbs: [&'static str; 6],
    scenery: Scenery<'a>,
    motion: &'a Motion<'a>,
    colours: Vec<(&'a str, Vec<Colouring>)>,
    story: &'a Story,
    #[serde(flatten)]
    definitions: Definitions<'a>,
}

/// A colour, and the frame from which it holds.
type Colouring = (u64, [u8; 3]);

impl Page {
    /// The largest page, in bytes, that opens within seconds.
    pub const LARGEST: u64 = 64 << 20;
    /// The most firings, notes and steps that a page may tell of.
    pub const MOST_EVENTS: usize = 1_500_000;

    /// Starts to note why things happen in these frames, to these agents or, with none named, to all.
    pub fn attach(session: &mut Session, frames: Range<u64>, agents: &[String]) -> Self {
        let teller = Arc::new(Mutex::new(Teller::new(session, frames, agents)));
        let page = Self { program: session.program().clone(), teller: teller.clone() };
        session.listen(move |event| teller.lock().unwrap_or_else(PoisonError::into_inner).hear(event));
        page
    }

    /// The bytes, near enough, that a page takes when its agents are always busy.
    pub fn estimate(agents: usize, props: usize, frames: u64) -> u64 {
        frames.saturating_mul(38 * agents as u64 + props as u64).saturating_add(200_000)
    }

    /// How many firings, notes and steps it has so far.
    pub fn events(&self) -> usize {
        self.teller().events()
    }

    pub fn write(&self, title: &str, recording: &Recording, out: &mut dyn Write) -> io::Result<()> {
        let (teller, motion) = (self.teller(), Motion::of(recording));
        let story = teller.story();
        let mut colours: BTreeMap<_, _> =
            recording.colours().iter().map(|(name, &colour)| (name.as_str(), vec![(0, colour)])).collect();
        for (name, colouring) in &story.colourings {
            colours.entry(name).or_default().push(*colouring);
        }
        let data = Data {
            title,
            start: recording.start(),
            frames: recording.frames(),
            rate: FRAME_RATE,
            limbs: Limb::ALL.map(Limb::name),
            scenery: Scenery::of(recording),
            motion: &motion,
            colours: colours.into_iter().collect(),
            story,
            definitions: Definitions::behind(story, &self.program.checked().program),
        };
        document::write(&serde_json::to_vec(&data)?, &motion.bytes, out)
    }

    fn teller(&self) -> MutexGuard<'_, Teller> {
        self.teller.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
