//! Reading text, and writing files whole. The path `-` is standard input or output.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use indexmap::IndexMap;
use stagecue_engine::Source;
use tempfile::{NamedTempFile, TempPath};
use walkdir::{DirEntry, WalkDir};

use crate::console::Console;
use crate::failure::{Failure, Result};

/// Far above real use, and well inside the 32 bits of a span.
const LARGEST_FILE: u64 = 1 << 30;

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The ending of a file's name, in lower case.
pub fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A program's name for something, made fit to be part of a file's name.
pub fn safe_name(name: &str) -> String {
    name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_")
}

/// One path for each file, whatever it is called.
pub fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}

/// These files, and the rule files below these folders, in order and once each.
pub fn rule_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    // Hidden folders, and those that build tools fill, hold nothing of the user's.
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "target" || name == "node_modules")
    };
    let mut found = IndexMap::new();
    for path in paths {
        if !path.is_dir() {
            found.entry(identity(path)).or_insert(path.clone());
            continue;
        }
        for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_searched) {
            let file = entry.map_err(Failure::usage)?.into_path();
            if ending(&file) == "ksl" && file.is_file() {
                found.entry(identity(&file)).or_insert(file.strip_prefix(".").unwrap_or(&file).into());
            }
        }
    }
    Ok(found.into_values().collect())
}

/// A file's text in the memory that it was read into. A [`Source`] is a copy, which data needs only to show a fault.
pub struct Text {
    pub name: String,
    pub text: String,
}

impl Text {
    /// Reads a rule file or a data file, in whatever encoding it was saved.
    pub fn read(path: &Path) -> std::result::Result<Self, String> {
        let name = if is_standard_stream(path) { "<stdin>".into() } else { path.to_string_lossy() };
        let text = read_bytes(path).and_then(decode).map_err(|error| format!("cannot read `{name}`: {error}"))?;
        Ok(Self { name: name.into(), text })
    }

    pub fn source(&self) -> Source {
        Source::new(&*self.name, &*self.text)
    }
}

pub fn read(path: &Path) -> Result<Source> {
    try_read(path).map_err(Failure::usage)
}

pub fn try_read(path: &Path) -> std::result::Result<Source, String> {
    Text::read(path).map(|text| text.source())
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let (reader, size): (Box<dyn Read>, _) = if is_standard_stream(path) {
        (Box::new(io::stdin()), 0)
    } else {
        (Box::new(File::open(path)?), fs::metadata(path)?.len())
    };
    let mut bytes = Vec::new();
    if size > LARGEST_FILE || {
        bytes.reserve_exact(size as usize);
        reader.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64 > LARGEST_FILE
    } {
        return Err(io::Error::other("it is larger than the limit of 1 GiB"));
    }
    Ok(bytes)
}

fn decode(bytes: Vec<u8>) -> io::Result<String> {
    let (mut text, misfit) =
        String::from_utf8(bytes).map_or_else(|other| convert(other.as_bytes()), |text| (text, None));
    if text.contains('\0') {
        return Err(io::Error::other("it holds NUL bytes, so it is not text; save it as plain text or CSV, in UTF-8"));
    }
    if let Some(encoding) = misfit {
        let (line, _) = Source::from(&*text).line_and_column(text.find('\u{fffd}').unwrap_or_default() as u32);
        return Err(io::Error::other(format!("line {line} is not {} like the lines above it", encoding.name())));
    }
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(text)
}

/// Decodes what is not all UTF-8. If some of it does not fit the likeliest encoding, returns that too.
fn convert(bytes: &[u8]) -> (String, Option<&'static Encoding>) {
    // The detector is slow, and learns nothing from ASCII. The Western domain settles short texts as Windows-1252.
    let sample = &bytes[..bytes.len().min(Encoding::ascii_valid_up_to(bytes) + (16 << 10))];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, false);
    let (text, encoding, is_malformed) = detector.guess(Some(b"fr"), Utf8Detection::Allow).decode(bytes);
    (text.into(), is_malformed.then_some(encoding))
}

/// Writes a file whole or not at all: a reader sees the old content until the new is complete.
pub fn write(path: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
    let mut batch = Batch::default();
    batch.write(path, content)?;
    batch.commit()
}

/// Files that belong together. None takes its place until all are complete, and if the batch is dropped none does.
#[derive(Default)]
pub struct Batch(Vec<(PathBuf, Replacement)>);

impl Batch {
    pub fn write(&mut self, path: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
        let written = || {
            let mut draft = Draft::new(path)?;
            content(draft.writer())?;
            draft.finish()
        };
        let replacement = written().map_err(|error| Failure::run(cannot_write(path, &error)))?;
        self.0.extend(replacement.map(|replacement| (path.into(), replacement)));
        Ok(())
    }

    pub fn commit(self) -> Result {
        self.0.into_iter().try_for_each(|(path, Replacement { draft, target })| {
            draft.persist(target).map_err(|refusal| Failure::run(cannot_write(&path, &refusal.error)))
        })
    }
}

/// A complete draft. It is closed, since a batch may have more files than a process can keep open.
struct Replacement {
    draft: TempPath,
    target: PathBuf,
}

/// Refuses, before any long work, a path that could not be written.
pub fn check_writable(path: &Path) -> Result {
    if path.exists() && !path.is_file() && !path.is_dir() {
        return Ok(());
    }
    Draft::new(path).map(drop).map_err(|error| Failure::usage(cannot_write(path, &error)))
}

pub fn cannot_write(path: &Path, error: &io::Error) -> String {
    format!("cannot write `{}`: {error}", path.display())
}

/// Opens a file that is written as things happen, and so is worth having even if cut short.
pub fn stream(path: &Path) -> io::Result<Box<dyn Write + Send>> {
    Ok(if is_standard_stream(path) { Box::new(Console) } else { Box::new(BufWriter::new(File::create(path)?)) })
}

/// New content for a path, while it is being written.
enum Draft {
    Beside(BufWriter<NamedTempFile>, PathBuf),
    /// A pipe or a device cannot be replaced.
    Direct(Box<dyn Write + Send>),
}

impl Draft {
    fn new(path: &Path) -> io::Result<Self> {
        let old = fs::metadata(path).ok();
        if is_standard_stream(path) || old.as_ref().is_some_and(|old| !old.is_file()) {
            return Ok(Self::Direct(stream(path)?));
        }
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::other("it is read-only"));
        }
        let target = std::path::absolute(identity(path))?;
        let folder = target.parent().unwrap_or(&target);
        let file = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
        if let Some(old) = old {
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self::Beside(BufWriter::new(file), target))
    }

    fn finish(self) -> io::Result<Option<Replacement>> {
        match self {
            Self::Direct(mut writer) => writer.flush().map(|()| None),
            Self::Beside(writer, target) => {
                let file = writer.into_inner()?;
                file.as_file().sync_data()?;
                Ok(Some(Replacement { draft: file.into_temp_path(), target }))
            }
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Beside(writer, _) => writer,
            Self::Direct(writer) => writer,
        }
    }
}
