//! `stagecue fmt`.

use std::path::Path;

use stagecue_dsl::{Formatter, Source};

use crate::arguments::FmtOptions;
use crate::failure::{Failure, Result};
use crate::{console, difference, files, project};

pub fn fmt(options: &FmtOptions) -> Result {
    console::outlive_pipe();
    let paths = files::rule_files(&options.paths)?;
    let read: Vec<_> = paths.iter().map(|path| files::read(path)).collect();
    let sources: Vec<_> = read.iter().flatten().cloned().collect();
    let formatter =
        Formatter::new(&sources, project::builder(Vec::new()).environment(), &mut project::reader(&sources));
    let (mut errors, mut is_tidy) = (Vec::new(), true);
    for (path, source) in paths.iter().zip(read) {
        match source.and_then(|source| format_file(&formatter, path, &source, options.check)) {
            Ok(was_tidy) => is_tidy &= was_tidy,
            Err(failure) => errors.extend_from_slice(failure.diagnostics()),
        }
    }
    match (errors.is_empty(), is_tidy || !options.check) {
        (false, _) => Err(Failure::Load(errors)),
        (true, false) => Err(Failure::Run(Vec::new())),
        (true, true) => Ok(()),
    }
}

/// Returns whether the file was laid out already. One that was, or that has an error, is not touched.
fn format_file(formatter: &Formatter, path: &Path, source: &Source, only_checks: bool) -> Result<bool> {
    let mut formatted = formatter.format(source).map_err(Failure::Load)?;
    if source.text.split_once('\n').is_some_and(|(first_line, _)| first_line.ends_with('\r')) {
        formatted = formatted.lines().flat_map(|line| [line, "\r\n"]).collect();
    }
    let is_tidy = formatted == *source.text;
    if only_checks && !is_tidy {
        console::print(format!("{} needs formatting\n", source.name));
        console::print(difference::between(&source.text, &formatted));
    } else if !only_checks && (!is_tidy || files::is_standard_stream(path)) {
        files::write(path, |out| out.write_all(formatted.as_bytes()))?;
    }
    Ok(is_tidy)
}
