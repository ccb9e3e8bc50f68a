//! `:save` and `:restore`.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use stagecue_engine::Saved;
use stagecue_rules::{Stage, uses_stage};

use super::screen;
use super::setup::Setup;
use super::timeline::{Deed, Focus};
use super::workbench::Workbench;
use crate::failure::{Failure, Result};
use crate::files;

const FORMAT: &str = "stagecue state";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct File {
    format: String,
    version: u64,
    /// The rule files that were loaded, to name in a refusal.
    files: Vec<PathBuf>,
    prompt: Setup,
    focus: Focus,
    stage: Option<Stage>,
    session: Saved,
}

/// What every version of the format starts with.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

/// A path as it is typed or completed: perhaps in quotes, with escaped spaces, or from `~`.
pub fn path_of(text: &str) -> Result<PathBuf> {
    let unquoted = ['\'', '"'].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote));
    let text = unquoted.map_or_else(|| text.trim_end_matches(" .").replace("\\ ", " "), String::from);
    if files::is_standard_stream(Path::new(&text)) {
        return Err(Failure::usage("name a file: `-` is where the REPL's own input and output go"));
    }
    let from_home = text.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    Ok(from_home.unwrap_or_else(|| text.into()))
}

impl Workbench {
    /// Refuses a file whose loss nobody could have meant.
    pub fn output_path(&self, text: &str) -> Result<PathBuf> {
        let path = path_of(text)?;
        let loaded = self.options.inputs.load.iter().map(|load| load.value.as_str());
        let mut inputs = self.setup.used.iter().map(|source| &*source.name).chain(loaded);
        if inputs.any(|input| files::identity(Path::new(input)) == files::identity(&path)) {
            return Err(Failure::usage(format_args!("`{}` is an input, and would be overwritten", path.display())));
        }
        Ok(path)
    }

    pub fn save(&mut self, path: &str) -> Result {
        let path = self.output_path(path)?;
        let is_state = |bytes: Vec<u8>| bytes.is_empty() || String::from_utf8_lossy(&bytes).contains(FORMAT);
        if path.is_file() && !start_of(&path).is_ok_and(is_state) {
            return Err(Failure::usage(format_args!(
                "`{}` holds something else, and would be overwritten",
                path.display()
            )));
        }
        let file = File {
            format: FORMAT.into(),
            version: VERSION,
            files: self.setup.files.iter().map(|source| PathBuf::from(&*source.name)).collect(),
            prompt: Setup::clone(&self.setup),
            focus: self.focus.clone(),
            stage: Stage::of(&self.session).cloned(),
            session: self.session.save()?,
        };
        files::write(&path, |out| {
            let mut out = std::io::BufWriter::new(out);
            serde_json::to_writer(&mut out, &file)?;
            std::io::Write::write_all(out.into_inner()?, b"\n")
        })?;
        screen::remark(format_args!("Saved {}.", path.display()));
        Ok(())
    }

    pub fn restore(&mut self, path: &str) -> Result {
        let path = path_of(path)?;
        let refusal = |cause: String| Failure::usage(format_args!("cannot restore `{}`: {cause}", path.display()));
        let file = parse(&files::read(&path)?.text).map_err(refusal)?;
        let names: Vec<_> = file.files.iter().map(|path| path.display().to_string()).collect();
        let loaded = if names.is_empty() { "no file".into() } else { names.join(", ") };
        let misfit = |cause: &str| refusal(format!("{cause}; it was saved with {loaded} loaded"));
        let first_cause = |failure: Failure| misfit(failure.diagnostics().first().map_or("", |first| &first.message));

        let mut setup = Setup { files: self.setup.files.clone(), used: self.setup.used.clone(), ..file.prompt };
        self.setup.supplied.iter().for_each(|(name, columns)| setup.supply(name, columns.clone()));
        setup
            .globals
            .extend(self.setup.globals.iter().filter(|it| !setup.globals.contains(it)).cloned().collect::<Vec<_>>());
        let program = setup.compile().map_err(first_cause)?;
        if uses_stage(&program) != file.stage.is_some() {
            return Err(misfit("only one of it and this program has a stage"));
        }
        self.transact(Deed::Leap, |this| {
            let mut blank = stagecue_engine::Session::new(&program)?;
            this.session.rewind(&blank.checkpoint()?)?;
            this.session.restore(&file.session).map_err(|error| first_cause(error.into()))?;
            this.session.take_host::<Stage>();
            file.stage.into_iter().for_each(|stage| this.session.set_host(stage));
            this.provenance.go_to(Default::default());
            (this.setup, this.focus) = (Rc::new(setup), file.focus);
            Ok(())
        })?;
        screen::remark(format_args!("Restored {}.{}", path.display(), self.whereabouts()));
        Ok(())
    }
}

fn start_of(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::io::Read::read_to_end(&mut std::io::Read::take(std::fs::File::open(path)?, 200), &mut bytes)?;
    Ok(bytes)
}

fn parse(text: &str) -> std::result::Result<File, String> {
    let fault = match serde_json::from_str::<File>(text) {
        Ok(file) if file.format == FORMAT && file.version == VERSION => return Ok(file),
        other => other.err(),
    };
    Err(match serde_json::from_str::<Header>(text) {
        Err(error) if error.is_eof() => "it is cut short".into(),
        Ok(header) if header.format == FORMAT && header.version != VERSION => {
            format!("it has format version {}, and this Stagecue reads version {VERSION}", header.version)
        }
        _ if let Some(fault) = fault.filter(|_| text.contains(FORMAT)) => format!("it is damaged: {fault}"),
        _ => "it is not a state that `:save` wrote".into(),
    })
}
