//! `stagecue test`: each `test` sentence on a fresh blackboard, compared with its snapshot.

mod coverage;
mod snapshot;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use stagecue_engine::{Session, Trace};

use self::coverage::Coverage;
use self::snapshot::{Snapshot, Verdict};
use crate::arguments::TestOptions;
use crate::console::{self, counted};
use crate::failure::{Failure, Result};
use crate::project::{self, Project};
use crate::questions::Answers;
use crate::{files, script};

/// A test that loops must not fill the memory with its trace.
const LARGEST_TRACE: usize = 64 << 20;

pub fn test(options: &TestOptions) -> Result {
    console::outlive_pipe();
    let mut runner = Runner { options, tally: Tally::default(), coverage: Coverage::default(), owners: HashMap::new() };
    let paths = files::rule_files(&options.paths)?;
    for path in &paths {
        if let Err(failure) = runner.test_file(path) {
            failure.report();
            runner.tally.broken_files += 1;
        }
    }
    if options.filter.is_none() && runner.tally.broken_files == 0 {
        let snapshots = paths.iter().flat_map(|path| snapshot::all_of(path));
        for unused in snapshots.filter(|path| !runner.owners.contains_key(&owner_key(path))) {
            console::print(format!("unused   {} belongs to no test\n", unused.display()));
        }
    }
    runner.finish()
}

struct Runner<'a> {
    options: &'a TestOptions,
    tally: Tally,
    coverage: Coverage,
    /// The test that each snapshot belongs to.
    owners: HashMap<String, String>,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    updated: usize,
    failed: usize,
    unaccepted: usize,
    broken_files: usize,
}

impl Runner<'_> {
    fn test_file(&mut self, path: &PathBuf) -> Result {
        let source = files::read(path)?;
        // A file without tests may be a part that does not load alone.
        if !self.options.paths.contains(path) && !project::has_word(&source.text, "test") {
            return Ok(());
        }
        let project = Project::compile(project::builder(vec![source.clone()]), &self.options.inputs)?;
        let program = project.ir();
        let own = program.tests.iter().filter(|(_, body)| program.sources[body.span.file as usize].name == source.name);
        for (name, _) in own {
            let title = format!("{}: {name}", source.name);
            if self.options.filter.as_ref().is_none_or(|filter| title.contains(filter)) {
                self.test_one(&project, path, name, title)?;
            }
        }
        Ok(())
    }

    fn test_one(&mut self, project: &Project, path: &Path, name: &str, title: String) -> Result {
        let snapshot = Snapshot::new(path, name);
        let file = snapshot.path.display();
        if let Some(other) = self.owners.insert(owner_key(&snapshot.path), title.clone()) {
            return Err(Failure::usage(format_args!("`{title}` and `{other}` would share {file}; rename one")));
        }
        let mut session = project.session()?;
        if self.options.coverage {
            session.start_profile();
        }
        let trace = perform(project, &mut session, name);
        if self.options.coverage {
            self.coverage.add(&session);
        }
        let tally = &mut self.tally;
        let (count, line) = match trace.and_then(|trace| snapshot.settle(&trace, self.options.update)) {
            Ok(Verdict::Same) => (&mut tally.passed, format!("ok       {title}\n")),
            Ok(Verdict::Updated) => (&mut tally.updated, format!("updated  {title}\n")),
            Ok(Verdict::Missing(diff)) => (&mut tally.unaccepted, format!("FAILED   {title} has no {file}\n{diff}")),
            Ok(Verdict::Differs(diff)) => {
                (&mut tally.unaccepted, format!("FAILED   {title} differs from {file}\n{diff}"))
            }
            Err(refusal @ Failure::Load(_)) => return Err(refusal),
            Err(failure) => {
                console::print(format!("FAILED   {title}\n"));
                failure.report();
                (&mut tally.failed, String::new())
            }
        };
        *count += 1;
        console::print(line);
        Ok(())
    }

    fn finish(self) -> Result {
        let Tally { passed, updated, failed, unaccepted, broken_files } = self.tally;
        if passed + updated + failed + unaccepted + broken_files == 0 {
            return Err(Failure::usage(match &self.options.filter {
                Some(filter) => format!("no test has `{filter}` in its name"),
                None => "there are no tests here; a test is a sentence such as `test sums ; do check that 1 + 1 = 2 .`"
                    .into(),
            }));
        }
        if self.options.coverage {
            console::print(self.coverage.report());
        }
        let mut summary = format!("{passed} passed, {} failed", failed + unaccepted);
        if updated > 0 {
            summary += &format!(", {updated} updated");
        }
        if broken_files > 0 {
            summary += &format!(", {} did not load", counted(broken_files, "file"));
        }
        if unaccepted > 0 {
            summary += "; if the new traces are right, accept them with `--update`";
        }
        console::print(summary + "\n");
        match (broken_files, failed + unaccepted) {
            (0, 0) => Ok(()),
            (0, _) => Err(Failure::Run(Vec::new())),
            _ => Err(Failure::Load(Vec::new())),
        }
    }
}

/// Some file systems take no notice of case.
fn owner_key(snapshot: &Path) -> String {
    snapshot.to_string_lossy().to_lowercase()
}

/// Runs a test as `run` would run its directives, and returns the trace.
fn perform(project: &Project, session: &mut Session, name: &str) -> Result<String> {
    session.on_output(|_| {});
    if let Some(answers) = session.host::<Answers>() {
        answers.leave_unattended();
    }
    project.populate(session)?;
    let trace = script::trace(session);
    let (watched, remote) = (trace.clone(), session.remote());
    session.listen(move |_| {
        if watched.size() > LARGEST_TRACE {
            remote.interrupt();
        }
    });
    let outcome = (session.finish_loading())
        .and_then(|()| session.run_test(name))
        .and_then(|()| if project.runs_all_rules(session) { session.run(None).map(drop) } else { Ok(()) });
    if trace.size() > LARGEST_TRACE {
        return Err(too_long(&trace));
    }
    outcome?;
    Ok(trace.to_string())
}

fn too_long(trace: &Trace) -> Failure {
    let text = trace.take();
    let mut last: Vec<_> = text.lines().rev().take(6).collect();
    last.reverse();
    let (limit, last) = (LARGEST_TRACE >> 20, last.join("\n"));
    Failure::run(format_args!("the trace passed {limit} MiB; if this is no loop, narrow it with `trace_only`:\n{last}"))
}
