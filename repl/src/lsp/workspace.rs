//! The open documents, and the program that each belongs to.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use stagecue_dsl::analysis::Analysis;
use stagecue_dsl::{Diagnostic, Environment, Formatter, Label, Severity, Source, Span};
use tempfile::TempDir;

use super::client::Client;
use super::places::{Lines, Range, path_of, uri_of};
use crate::failure::{Failure, Result};
use crate::{files, project};

struct Document {
    uri: String,
    source: Source,
}

/// The program that starts from one open document.
pub struct Program {
    pub analysis: Analysis,
    files: Vec<File>,
}

struct File {
    path: PathBuf,
    uri: String,
    lines: OnceCell<Lines>,
}

/// A document, as a file of a program.
pub struct View<'a> {
    pub workspace: &'a Workspace,
    pub program: &'a Program,
    pub file: u32,
}

pub struct Workspace {
    pub client: Client,
    environment: Environment,
    /// Read-only copies of the built-in libraries, for an editor to jump into.
    library_folder: TempDir,
    documents: BTreeMap<PathBuf, Document>,
    /// `None` after a change.
    programs: Option<Vec<Program>>,
    /// The URIs that have diagnostics showing.
    marked: BTreeSet<String>,
}

impl Workspace {
    pub fn new(client: Client) -> Result<Self> {
        let environment = project::builder(Vec::new()).environment().clone();
        let library_folder = TempDir::with_prefix("stagecue-library-").map_err(Failure::run)?;
        for source in environment.libraries.iter().flat_map(|(_, library)| library.files()) {
            write_read_only(&copy_of(&source, library_folder.path()), &source.text).map_err(Failure::run)?;
        }
        Ok(Self {
            client,
            environment,
            library_folder,
            documents: BTreeMap::new(),
            programs: None,
            marked: BTreeSet::new(),
        })
    }

    pub fn set(&mut self, uri: &str, text: &str) {
        let path = files::identity(&path_of(uri));
        let source = Source::new(path.to_string_lossy(), text);
        self.documents.insert(path, Document { uri: uri.into(), source });
        self.forget_analyses();
    }

    pub fn close(&mut self, uri: &str) {
        self.documents.retain(|_, document| document.uri != uri);
        self.forget_analyses();
    }

    pub fn forget_analyses(&mut self) {
        self.programs = None;
    }

    /// Analyses what has changed, and returns the diagnostics of each file that must be told.
    pub fn refresh(&mut self) -> BTreeMap<String, Vec<Value>> {
        if self.programs.is_some() {
            return BTreeMap::new();
        }
        let library_folder = files::identity(self.library_folder.path());
        let roots = self.documents.iter().filter(|(path, _)| !path.starts_with(&library_folder));
        let mut programs: Vec<Program> =
            roots.map(|(_, document)| self.analyse(&document.source, &library_folder)).collect();
        // A file that another one uses is judged as part of that one, whose definitions it may rely on.
        programs.sort_by_key(|program| std::cmp::Reverse(program.files.len()));
        let mut covered = BTreeSet::new();
        programs.retain(|program| {
            let is_new = !covered.contains(&program.files[0].path);
            covered.extend(program.files.iter().map(|file| file.path.clone()));
            is_new
        });
        let told = self.documents.values().map(|document| &document.uri).chain(&self.marked);
        let mut report: BTreeMap<String, Vec<Value>> = told.map(|uri| (uri.clone(), Vec::new())).collect();
        for program in &programs {
            for (uri, diagnostic) in program.analysis.diagnostics().iter().filter_map(|it| program.diagnostic(it)) {
                let listed = report.entry(uri.into()).or_default();
                if !listed.contains(&diagnostic) {
                    listed.push(diagnostic);
                }
            }
        }
        self.marked = report.iter().filter(|(_, listed)| !listed.is_empty()).map(|(uri, _)| uri.clone()).collect();
        self.programs = Some(programs);
        report
    }

    fn analyse(&self, root: &Source, library_folder: &Path) -> Program {
        let analysis =
            Analysis::new(std::slice::from_ref(root), &self.environment, &mut |user, path| self.read(user, path));
        let file = |(source, index): (&Source, u32)| {
            let path =
                if analysis.is_library(index) { copy_of(source, library_folder) } else { PathBuf::from(&*source.name) };
            let uri = self.documents.get(&path).map_or_else(|| uri_of(&path), |document| document.uri.clone());
            File { path, uri, lines: OnceCell::new() }
        };
        Program { files: analysis.sources().iter().zip(0..).map(file).collect(), analysis }
    }

    /// Follows a `use`, to the editor's text if it has the file open.
    fn read(&self, user: &str, path: &str) -> std::result::Result<Source, String> {
        let path = files::identity(&Path::new(user).with_file_name(path));
        self.documents.get(&path).map_or_else(|| files::try_read(&path), |document| Ok(document.source.clone()))
    }

    pub fn view(&self, params: &Value) -> Option<View<'_>> {
        let uri = params["textDocument"]["uri"].as_str()?;
        self.programs.iter().flatten().find_map(|program| {
            let file = program.files.iter().position(|file| file.uri == uri)?;
            Some(View { workspace: self, program, file: file as u32 })
        })
    }

    pub fn formatter(&self, program: &Program) -> Formatter {
        Formatter::new(&program.analysis.sources()[..1], &self.environment, &mut |user, path| self.read(user, path))
    }
}

impl Program {
    pub fn lines(&self, file: u32) -> &Lines {
        self.files[file as usize].lines.get_or_init(|| Lines::new(&self.analysis.sources()[file as usize].text))
    }

    pub fn range(&self, span: Span) -> Range {
        self.lines(span.file).range(span.start, span.end)
    }

    pub fn location(&self, span: Span) -> Value {
        json!({ "uri": self.files[span.file as usize].uri, "range": self.range(span) })
    }

    fn span(&self, label: &Label) -> Option<Span> {
        let file = self.analysis.sources().iter().position(|source| source.name == label.source.name)?;
        Some(Span { file: file as u32, start: label.range.start, end: label.range.end })
    }

    fn diagnostic(&self, diagnostic: &Diagnostic) -> Option<(&str, Value)> {
        let (first, others) = diagnostic.labels.split_first()?;
        let span = self.span(first)?;
        let lines = [&diagnostic.message, &first.text].into_iter().chain(&diagnostic.notes);
        let lines: Vec<&str> = lines.map(String::as_str).filter(|line| !line.is_empty()).collect();
        let related =
            |label: &Label| Some(json!({ "location": self.location(self.span(label)?), "message": label.text }));
        let diagnostic = json!({
            "range": self.range(span),
            "severity": if diagnostic.severity == Severity::Error { 1 } else { 2 },
            "source": "stagecue",
            "message": lines.join("\n"),
            "relatedInformation": others.iter().filter_map(related).collect::<Value>(),
        });
        Some((&self.files[span.file as usize].uri, diagnostic))
    }
}

/// Not every file system takes the angle brackets in the name of a library's file.
fn copy_of(source: &Source, library_folder: &Path) -> PathBuf {
    library_folder.join(source.name.replace(['<', '>'], ""))
}

fn write_read_only(path: &Path, text: &str) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, text)?;
    let mut permissions = fs::metadata(path)?.permissions();
    permissions.set_readonly(true);
    fs::set_permissions(path, permissions)
}
