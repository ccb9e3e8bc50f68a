//! The directive `load(Name, File)`, with which a program or a test names its own data.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use stagecue_engine::{Error, Session, Value, ir};

use super::DataFile;
use crate::failure::Result;

/// Does what `--load Name=File` does.
pub fn load(session: &mut Session, arguments: &[Value]) -> std::result::Result<(), Error> {
    let (Some(name), Some(file)) = (arguments[0].as_name(), arguments[1].as_name()) else {
        return Err(Error::Invalid("`load` takes the name of a frame or a fact, and a file's name in quotes".into()));
    };
    let path = locate(&session.program().checked().program, file)?;
    read(session, name, &path).map_err(|failure| match failure.diagnostics() {
        [first, ..] if first.labels.is_empty() => Error::Invalid(first.message.clone()),
        [first, ..] => Error::Run(Box::new(first.clone())),
        [] => Error::Failed,
    })
}

fn read(session: &mut Session, name: &str, path: &Path) -> Result {
    let program = session.program().clone();
    let table = DataFile::read(name, path)?.into_table(&program.checked().program.frames)?;
    table.check_target(&program)?;
    table.check()?;
    table.load(session).map(drop)
}

/// A file is found beside the rules that name it or, if its name is computed, beside the `load`.
fn locate(program: &ir::Program, file: &str) -> std::result::Result<PathBuf, Error> {
    let (mut naming, mut computing) = (IndexSet::new(), IndexSet::new());
    for goal in program.goals() {
        let ir::GoalKind::Host(name, arguments) = &goal.kind else { continue };
        let beside = || Path::new(&*program.sources[goal.span.file as usize].name).with_file_name(file);
        match (&**name, &arguments[..]) {
            ("load", [_, ir::Expr::Name(named)]) => naming.extend((&**named == file).then(beside)),
            ("load", [_, _]) => computing.extend([beside()]),
            _ => {}
        }
    }
    let mut paths = if naming.is_empty() { computing } else { naming }.into_iter();
    match (paths.next(), paths.next()) {
        (Some(one), Some(other)) => {
            Err(Error::Invalid(format!("`{file}` could be `{}` or `{}`", one.display(), other.display())))
        }
        (path, _) => Ok(path.unwrap_or_else(|| file.into())),
    }
}
