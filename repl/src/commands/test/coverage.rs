//! Which rules the tests fired.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use stagecue_engine::{Session, ir};

use crate::console::counted;
use crate::diagnostics::Locator;
use crate::files;

/// The rules of the user's files. A file that several programs use counts once.
#[derive(Default)]
pub struct Coverage {
    rules: IndexMap<(PathBuf, ir::Name), Rule>,
}

struct Rule {
    place: String,
    has_fired: bool,
}

impl Coverage {
    /// Notes what fired in a session that was profiled.
    pub fn add(&mut self, session: &Session) {
        let program = &session.program().checked().program;
        let on_disk = |name: &str| Path::new(name).is_file().then(|| files::identity(Path::new(name)));
        let paths: Vec<_> = program.sources.iter().map(|source| on_disk(&source.name)).collect();
        let key = |name: &ir::Name| Some((paths[program.rules.get(name)?.span.file as usize].clone()?, name.clone()));
        let mut locator = Locator::default();
        for (name, rule) in &program.rules {
            let Some(key) = key(name) else { continue };
            self.rules.entry(key).or_insert_with(|| {
                let place = locator.place(&program.sources[rule.span.file as usize], rule.span.start);
                Rule { place, has_fired: false }
            });
        }
        for key in session.profile().iter().filter(|cost| cost.firings > 0).filter_map(|cost| key(&cost.rule)) {
            self.rules[&key].has_fired = true;
        }
    }

    pub fn report(&self) -> String {
        let unfired = self.rules.iter().filter(|(_, rule)| !rule.has_fired);
        let lines: Vec<_> = unfired.map(|((_, name), rule)| format!("  {} {name} never fired\n", rule.place)).collect();
        let total = self.rules.len();
        format!("{} of {} fired\n{}", total - lines.len(), counted(total, "rule"), lines.concat())
    }
}
