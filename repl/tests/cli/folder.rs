//! A scratch folder in which to run the binary.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, thread};

use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_stagecue");

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The files below a folder of the workspace that have this ending, in order.
pub fn files_below(folder: &str, ending: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(workspace().join(folder)).sort_by_file_name().into_iter();
    entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.extension() == Some(ending.as_ref())).collect()
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder with this program as `main.ksl`.
    pub fn with(program: &str) -> Self {
        let folder = Self::new();
        folder.write("main.ksl", program);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Runs `stagecue` with these arguments, split as a shell would.
    pub fn run(&self, arguments: &str) -> Outcome {
        self.pipe(arguments, "")
    }

    pub fn pipe(&self, arguments: &str, input: &str) -> Outcome {
        Outcome::of(&mut stagecue(self.0.path(), arguments), input)
    }
}

pub fn stagecue(folder: &Path, arguments: &str) -> Command {
    let mut command = command(BINARY, folder);
    command.args(shlex::split(arguments).unwrap());
    command
}

/// A command that the developer's own settings do not reach.
pub fn command(program: &str, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env_remove("CI").env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
    command
}

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub output: String,
    pub errors: String,
}

impl Outcome {
    pub fn of(command: &mut Command, input: &str) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let done = thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            child.wait_with_output().unwrap()
        });
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: done.status.code(), output: text(done.stdout), errors: text(done.stderr) }
    }

    /// The output of a run that must have succeeded with nothing to report.
    #[track_caller]
    pub fn ok(self) -> String {
        assert!(self.status == Some(0) && self.errors.is_empty(), "{:?}\n{}{}", self.status, self.output, self.errors);
        self.output
    }

    /// Asserts the status, and that each of these texts is in the output or the errors.
    #[track_caller]
    pub fn ends(self, status: i32, texts: &[&str]) -> Self {
        let all = format!("{}{}", self.output, self.errors);
        assert_eq!(self.status, Some(status), "{all}");
        for text in texts {
            assert!(all.contains(text), "no `{text}` in:\n{all}");
        }
        self
    }
}
