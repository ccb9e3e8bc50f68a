//! `stagecue run`.

use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use stagecue_engine::{Event, Session, Source, Trace};
use stagecue_rules::{Stage, uses_stage};

use crate::arguments::RunOptions;
use crate::data::Dump;
use crate::export::Export;
use crate::failure::{Failure, Result};
use crate::project::Project;
use crate::{console, files, script, stage, stats};

/// Half a minute.
const FRAMES: u64 = 900;

pub fn run(options: &RunOptions) -> Result {
    let started = Instant::now();
    // The process is about to end, and freeing a large program or blackboard piece by piece takes time.
    let mut project = ManuallyDrop::new(Project::load(&options.files, &options.inputs)?);
    let directives: Vec<_> = options.directives.iter().map(|text| Source::new("--do", text.as_str())).collect();
    for source in &directives {
        project.program.checked().directives(source.clone()).map_err(Failure::Load)?;
    }
    let mut session = ManuallyDrop::new(project.session()?);
    let dumps = options.dump.iter().map(|dump| Dump::plan(dump, &session)).collect::<Result<Vec<_>>>()?;
    let traced = options.trace.as_deref().unwrap_or_default();
    script::check_traceable(&session, traced).map_err(Failure::usage)?;
    let export = plan_export(&mut session, options)?;
    let outputs = options.out.iter().chain(&options.events).map(PathBuf::as_path);
    check_outputs(&project, options, outputs.chain(dumps.iter().map(Dump::path)))?;
    if let Some(export) = &export {
        session.set_host(export.clone());
    }

    let log = options.events.as_deref().map(|path| EventLog::attach(&mut session, path)).transpose()?;
    if options.stats {
        session.start_profile();
    }
    let populated = project.populate(&mut session);
    project.tables.clear();
    let trace = options.trace.is_some().then(|| print_trace(&mut session, traced));
    let loading = started.elapsed();

    let outcome = populated.and_then(|()| perform(&project, &mut session, directives, options.frames));
    if let Some(trace) = trace {
        console::print(trace.to_string());
    }
    if options.stats {
        console::tell(stats::report(&session, loading, started.elapsed() - loading));
    }
    outcome.and(log.map_or(Ok(()), EventLog::finish))?;
    dumps.iter().try_for_each(|dump| dump.write(&mut session))?;
    export.zip(Stage::of(&session)).map_or(Ok(()), |(export, stage)| export.write(stage))
}

fn perform(project: &Project, session: &mut Session, directives: Vec<Source>, frames: Option<u64>) -> Result {
    session.finish_loading()?;
    session.run_main()?;
    directives.into_iter().try_for_each(|source| session.execute(source))?;
    if project.runs_all_rules(session) {
        session.run(None)?;
    } else if uses_stage(&project.program) {
        stage::play_with_progress(session, frames.unwrap_or(FRAMES))?;
    }
    Ok(())
}

fn plan_export(session: &mut Session, options: &RunOptions) -> Result<Option<Export>> {
    if options.out.is_empty() {
        return Ok(None);
    }
    if !uses_stage(session.program()) {
        return Err(Failure::usage(
            "`--out` exports motion, and this program does not `use stage`; `--dump` writes data",
        ));
    }
    Export::new(session, &options.out, options.out_frames.clone(), &options.out_agents).map(Some)
}

/// Refuses, before the run, a file that could not be written or whose loss nobody could have meant.
fn check_outputs<'a>(project: &Project, options: &RunOptions, outputs: impl Iterator<Item = &'a Path>) -> Result {
    let mut written = Vec::new();
    for path in outputs.filter(|path| !files::is_standard_stream(path)) {
        let file = files::identity(path);
        let is_same = |other: &str| files::identity(Path::new(other)) == file;
        // Only a frame's own table may replace the file that it came from.
        let replaces_data = options.inputs.load.iter().filter(|load| is_same(&load.value)).any(|load| {
            !options.dump.iter().any(|dump| dump.strip_prefix(&format!("{}=", load.name)).is_some_and(is_same))
        });
        if replaces_data || project.ir().sources.iter().any(|source| is_same(&source.name)) {
            return Err(Failure::usage(format_args!("`{}` is an input, and would be overwritten", path.display())));
        }
        if written.contains(&file) && (path.is_file() || !path.exists()) {
            return Err(Failure::usage(format_args!("`{}` would be written twice", path.display())));
        }
        files::check_writable(path)?;
        console::outlive_pipe();
        written.push(file);
    }
    Ok(())
}

/// Prints the trace as it grows. The program's output goes through it, so that neither breaks the other's lines.
fn print_trace(session: &mut Session, rulesets: &[String]) -> Trace {
    let trace = script::trace(session);
    trace.leave_output_unmarked();
    if !rulesets.is_empty() {
        trace.only(rulesets);
    }
    let printed = trace.clone();
    session.listen(move |_| console::print(printed.take()));
    session.on_output(|_| {});
    trace
}

/// `--events`: a line of JSON for each event.
struct EventLog {
    path: PathBuf,
    /// After a write fails, its error.
    writer: Arc<Mutex<io::Result<Box<dyn Write + Send>>>>,
}

#[derive(serde::Serialize)]
struct Framed<'a> {
    #[serde(flatten)]
    event: &'a Event,
    #[serde(skip_serializing_if = "Option::is_none")]
    frame: Option<i64>,
}

impl EventLog {
    fn attach(session: &mut Session, path: &Path) -> Result<Self> {
        let stream = files::stream(path).map_err(|error| Failure::usage(files::cannot_write(path, &error)))?;
        let writer = Arc::new(Mutex::new(Ok(stream)));
        let log = Self { path: path.into(), writer: writer.clone() };
        let (mut frame, mut line) = (uses_stage(session.program()).then_some(0), Vec::new());
        session.listen(move |event| {
            let own_frame = match event {
                Event::Host { fields, .. } => fields.iter().find(|(name, _)| &**name == "frame"),
                _ => None,
            };
            frame = own_frame.and_then(|(_, frame)| frame.as_i64()).or(frame);
            let framed = Framed { event, frame: frame.filter(|_| own_frame.is_none()) };
            let mut writer = writer.lock().unwrap_or_else(PoisonError::into_inner);
            let Ok(stream) = &mut *writer else { return };
            line.clear();
            let encoded = serde_json::to_writer(&mut line, &framed).map_err(io::Error::from);
            line.push(b'\n');
            if let Err(error) = encoded.and_then(|()| stream.write_all(&line)) {
                *writer = Err(error);
            }
        });
        Ok(log)
    }

    fn finish(self) -> Result {
        let failure = |error: &io::Error| Failure::run(files::cannot_write(&self.path, error));
        match &mut *self.writer.lock().unwrap_or_else(PoisonError::into_inner) {
            Ok(stream) => stream.flush().map_err(|error| failure(&error)),
            Err(error) => Err(failure(error)),
        }
    }
}
