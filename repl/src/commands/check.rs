//! `stagecue check`.

use std::mem::ManuallyDrop;

use crate::arguments::{CheckOptions, Format};
use crate::data::Table;
use crate::failure::{Failure, Result};
use crate::project::Project;
use crate::{console, diagnostics};

pub fn check(options: &CheckOptions) -> Result {
    console::outlive_pipe();
    let warnings = Project::load(&options.files, &options.inputs).and_then(|project| {
        // The process is about to end, and freeing a large program piece by piece takes time.
        let project = ManuallyDrop::new(project);
        project.tables.iter().try_for_each(Table::check)?;
        Ok(project.program.checked().warnings())
    });
    let found = warnings.as_deref().unwrap_or_else(Failure::diagnostics);
    match options.format {
        Format::Text => diagnostics::report(found),
        Format::Json => console::print(format!("{:#}\n", diagnostics::to_json(found))),
    }
    warnings.map(drop).map_err(|_| Failure::Load(Vec::new()))
}
