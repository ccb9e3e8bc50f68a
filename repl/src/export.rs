//! `--out`: a scene's motion as a page, a GLB file, or BVH files.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indicatif::HumanBytes;
use stagecue_bas::{AgentTrack, Format, Recording};
use stagecue_engine::Session;
use stagecue_rules::Stage;

use crate::colours::Painter;
use crate::console::counted;
use crate::failure::{Failure, Result};
use crate::files::{self, Batch};
use crate::viewer::Page;

/// The most that a recording may take in memory.
const LARGEST_RECORDING: u64 = 2 << 30;
const MOST_BVH_FILES: usize = 1000;

/// A file to export to.
struct Target {
    path: PathBuf,
    kind: Kind,
}

enum Kind {
    Html(Page),
    Glb,
    Bvh,
}

/// How much a recording holds, or will.
#[derive(Clone, Copy)]
struct Extent {
    agents: usize,
    props: usize,
    frames: u64,
}

impl Target {
    fn new(path: &Path, attach_page: impl FnOnce() -> Page) -> Result<Self> {
        let kind = match files::ending(path).as_str() {
            "html" => Kind::Html(attach_page()),
            "glb" => Kind::Glb,
            "bvh" => Kind::Bvh,
            _ => return Err(Failure::usage(format_args!("`{}` must end in .html, .glb or .bvh", path.display()))),
        };
        Ok(Self { path: path.into(), kind })
    }

    /// Refuses an export that the programs which read its format would choke on.
    fn check_size(&self, Extent { agents, props, frames }: Extent) -> Result {
        let (size, limit) = match self.kind {
            Kind::Html(_) => (Page::estimate(agents, props, frames), Page::LARGEST),
            Kind::Glb => (Format::Glb.estimate(agents, props, frames), 512 << 20),
            Kind::Bvh => (Format::Bvh.estimate(agents, props, frames), 1 << 30),
        };
        let memory = Format::Memory.estimate(agents, props, frames);
        let excess = if size > limit {
            format!("about {}, and the limit is {}", HumanBytes(size), HumanBytes(limit))
        } else if memory > LARGEST_RECORDING {
            format!("{} of memory, and the limit is {}", HumanBytes(memory), HumanBytes(LARGEST_RECORDING))
        } else if matches!(self.kind, Kind::Bvh) && agents > MOST_BVH_FILES {
            format!("{agents} files, and the limit is {MOST_BVH_FILES}")
        } else if matches!(&self.kind, Kind::Html(page) if page.events() > Page::MOST_EVENTS) {
            format!("more firings, notes and steps than the limit of {}", Page::MOST_EVENTS)
        } else {
            return Ok(());
        };
        Err(Failure::usage(format_args!(
            "`{}`, with {} over {frames} frames, would take {excess}\n\
             narrow it with `--out-frames FIRST..LAST` or `--out-agents NAME,NAME`",
            self.path.display(),
            counted(agents, "agent"),
        )))
    }

    fn write(&self, recording: &Recording, batch: &mut Batch) -> Result {
        match &self.kind {
            Kind::Html(page) => {
                let title = self.path.file_stem().unwrap_or_default().to_string_lossy();
                batch.write(&self.path, |out| page.write(&title, recording, out))
            }
            Kind::Glb => {
                let bytes = recording.glb().map_err(Failure::run)?;
                batch.write(&self.path, |out| out.write_all(&bytes))
            }
            Kind::Bvh => self.write_bvh(recording, batch),
        }
    }

    /// `scene.john.bvh` for `scene.bvh`. An agent's name is the program's text, and must not steer the path.
    fn write_bvh(&self, recording: &Recording, batch: &mut Batch) -> Result {
        if recording.agents().is_empty() {
            return Err(Failure::run(format_args!("there is no agent to write to `{}`", self.path.display())));
        }
        let mut taken = HashSet::new();
        let path_of = |track: &AgentTrack| {
            let mut name = files::safe_name(&track.name);
            while !taken.insert(name.to_lowercase()) {
                name += &format!("_{}", taken.len() + 1);
            }
            self.path.with_extension(name + ".bvh")
        };
        let paths: Vec<_> = recording.agents().iter().map(path_of).collect();
        // These paths were not known when the others were checked.
        paths.iter().try_for_each(|path| files::check_writable(path))?;
        let mut tracks = paths.iter().zip(recording.agents());
        tracks.try_for_each(|(path, track)| batch.write(path, |out| write!(out, "{}", recording.bvh(track))))
    }
}

/// Records the chosen frames and agents while a stage plays, and then writes them. Clones share one recording.
#[derive(Clone)]
pub struct Export {
    targets: Arc<[Target]>,
    frames: Range<u64>,
    /// Empty for all.
    agents: Arc<[String]>,
    recording: Arc<Mutex<Recording>>,
    painter: Arc<Mutex<Painter>>,
}

impl Export {
    /// Call it before the session is populated, so that a page hears all that happens.
    pub fn new(
        session: &mut Session,
        paths: &[PathBuf],
        frames: Option<Range<u64>>,
        agents: &[String],
    ) -> Result<Self> {
        let recording = if agents.is_empty() { Recording::new() } else { Recording::of_agents(agents) };
        let frames = frames.unwrap_or(0..u64::MAX);
        let target = |path: &PathBuf| Target::new(path, || Page::attach(session, frames.clone(), agents));
        Ok(Self {
            targets: paths.iter().map(target).collect::<Result<_>>()?,
            frames,
            painter: Arc::default(),
            agents: agents.into(),
            recording: Arc::new(Mutex::new(recording)),
        })
    }

    /// Takes the world's present frame if it is wanted. Given the frame that play will stop before, it refuses as soon as
    /// the export is bound to be too large.
    pub fn capture(&self, session: &mut Session, end: u64) -> Result {
        let Some(world) = Stage::of(session).map(Stage::world) else { return Ok(()) };
        let mut recording = self.recording();
        if self.frames.contains(&world.frame()) {
            recording.capture(world);
        }
        let frames = self.frames.end.min(end).saturating_sub(self.frames.start);
        let extent = if self.agents.is_empty() && recording.frames() == 0 {
            Extent { agents: world.agents().count(), props: world.props().count(), frames }
        } else {
            Extent { agents: recording.agents().len(), props: recording.props().len(), frames }
        };
        self.painter.lock().unwrap_or_else(PoisonError::into_inner).paint(&mut recording, session);
        self.targets.iter().try_for_each(|target| target.check_size(extent))
    }

    /// Refuses, before the frames are played, a chosen agent that the scene can never bring on.
    pub fn check_agents(&self, session: &Session) -> Result {
        let Some(known) = Stage::foreseeable_names(session) else { return Ok(()) };
        let (recording, frames) = (self.recording(), &session.program().checked().program.frames);
        // One without a name, such as `guest#7`, may be made at any time.
        let is_numbered = |name: &str| name.rsplit_once('#').is_some_and(|(frame, _)| frames.contains_key(frame));
        match unrecorded(&self.agents, &recording).find(|name| !known.contains(name) && !is_numbered(name)) {
            Some(name) => Err(Failure::unknown(
                format_args!("there is no agent `{name}` to export"),
                name,
                known.iter().map(String::as_str),
            )),
            None => Ok(()),
        }
    }

    pub fn write(&self, stage: &Stage) -> Result {
        let recording = self.recording();
        if recording.frames() == 0 {
            let played = counted(stage.frames_played() as usize, "frame");
            return Err(Failure::usage(format_args!("there is no frame to export among the {played} played")));
        }
        if let Some(name) = unrecorded(&self.agents, &recording).next() {
            let known = stage.world().agents().map(|(_, agent)| agent.name()).filter(|known| known != name);
            return Err(Failure::unknown(
                format_args!("there is no agent `{name}` in the frames to export"),
                name,
                known,
            ));
        }
        let mut batch = Batch::default();
        self.targets.iter().try_for_each(|target| target.write(&recording, &mut batch))?;
        batch.commit()
    }

    fn recording(&self) -> MutexGuard<'_, Recording> {
        self.recording.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn unrecorded<'a>(names: &'a [String], recording: &Recording) -> impl Iterator<Item = &'a String> {
    names.iter().filter(|name| recording.agents().iter().all(|track| track.name != **name))
}
