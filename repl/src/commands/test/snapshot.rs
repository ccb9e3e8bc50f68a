//! Snapshot files, in the format of the `insta` crate.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::failure::{Failure, Result};
use crate::{difference, files};

/// `snapshots/FILE__TEST.snap`, beside the file.
pub struct Snapshot {
    pub path: PathBuf,
    header: String,
}

pub enum Verdict {
    Same,
    Updated,
    /// With the difference, which for a missing snapshot is the whole trace.
    Missing(String),
    Differs(String),
}

impl Snapshot {
    pub fn new(file: &Path, test: &str) -> Self {
        let source = file.file_name().unwrap_or_default().to_string_lossy();
        Self {
            path: folder(file).join(format!("{}{}.snap", prefix(file), files::safe_name(test))),
            header: format!("---\nsource: {}\nexpression: {}\n---\n", yaml(&source), yaml(test)),
        }
    }

    /// Compares, or with `updates` accepts. A trace that differs is left as `.snap.new` for `cargo insta review`.
    pub fn settle(&self, trace: &str, updates: bool) -> Result<Verdict> {
        let (new, old) = (normalised(trace), self.read()?);
        let pending = self.path.with_extension("snap.new");
        let verdict = match old {
            Some(old) if old == new => Verdict::Same,
            _ if updates => self.write(&self.path, &new).map(|()| Verdict::Updated)?,
            Some(old) => Verdict::Differs(difference::between(&old, &new)),
            None => Verdict::Missing(difference::between("", &new)),
        };
        // The pending file is a courtesy, and the verdict stands even in a folder that cannot be written.
        match verdict {
            Verdict::Same | Verdict::Updated => drop(fs::remove_file(pending)),
            _ if !is_ci() => drop(self.write(&pending, &new)),
            _ => {}
        }
        Ok(verdict)
    }

    fn read(&self) -> Result<Option<String>> {
        if !self.path.exists() {
            return Ok(None);
        }
        let text = normalised(&files::read(&self.path)?.text);
        let body = text.strip_prefix("---").and_then(|rest| rest.split_once("\n---\n")).map(|(_, body)| body);
        Ok(Some(body.unwrap_or(&text).into()))
    }

    fn write(&self, path: &Path, trace: &str) -> Result {
        let failure = |error: io::Error| Failure::run(files::cannot_write(path, &error));
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(failure)?;
        files::write(path, |out| writeln!(out, "{}{}", self.header, trace.trim_end()))
    }
}

/// The snapshots that are named for this file.
pub fn all_of(file: &Path) -> Vec<PathBuf> {
    let (folder, prefix) = (folder(file), prefix(file));
    let names = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let is_ours = |name: &str| name.starts_with(&prefix) && name.ends_with(".snap");
    let mut paths: Vec<_> =
        names.filter(|name| is_ours(&name.to_string_lossy())).map(|name| folder.join(name)).collect();
    paths.sort();
    paths
}

/// As `insta` reads the variable.
fn is_ci() -> bool {
    env::var_os("CI").is_some_and(|value| !["", "0", "false"].iter().any(|no| value == *no))
}

fn folder(file: &Path) -> PathBuf {
    file.with_file_name("snapshots")
}

fn prefix(file: &Path) -> String {
    format!("{}__", file.file_stem().unwrap_or_default().to_string_lossy())
}

/// Editors and version control change line ends and trailing spaces, so neither counts.
fn normalised(text: &str) -> String {
    text.trim_end().lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

/// A JSON string is also a YAML one.
fn yaml(text: &str) -> String {
    let is_plain = text.contains(['_', '.']) && text.starts_with(char::is_alphabetic);
    if is_plain && text.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c)) {
        text.into()
    } else {
        serde_json::Value::from(text).to_string()
    }
}
