//! The programs in `tests/cases`, each of which says in its own comments what it must do:
//!
//! | Mark | Meaning |
//! |---|---|
//! | `%> text` | a line of standard output |
//! | `%< text` | a line of standard input |
//! | `%! STATUS text` | the exit status, and a text in standard error |
//! | `%$ arguments` | more arguments for `stagecue run` |

use std::fs;
use std::path::Path;

use crate::folder::{Outcome, files_below, stagecue};

fn fault(path: &Path) -> Option<String> {
    let bytes = fs::read(path).unwrap();
    let name = path.file_name().unwrap().to_str().unwrap();
    let encoding = if name.contains("cp1252") { encoding_rs::WINDOWS_1252 } else { encoding_rs::UTF_8 };
    let (text, ..) = encoding.decode(&bytes);
    let marked = |mark: &str| -> Vec<&str> {
        let rests = text.lines().filter_map(|line| line.strip_prefix(mark));
        rests.map(|rest| rest.strip_prefix(' ').unwrap_or(rest)).collect()
    };
    let errors: Vec<_> = marked("%!").into_iter().map(|line| line.split_once(' ').unwrap()).collect();
    let input: String = marked("%<").iter().map(|line| format!("{line}\n")).collect();
    let arguments = format!("run {name} {}", marked("%$").join(" "));

    let outcome = Outcome::of(&mut stagecue(path.parent().unwrap(), &arguments), &input);
    let holds = outcome.status == Some(errors.first().map_or(0, |(status, _)| status.parse().unwrap()))
        && errors.iter().all(|(_, wanted)| outcome.errors.contains(wanted))
        && outcome.output.lines().eq(marked("%>"));
    (!holds).then(|| format!("{name} ended with {:?}:\n{}{}", outcome.status, outcome.output, outcome.errors))
}

#[track_caller]
fn all_hold(folder: &str) {
    let cases = files_below(folder, "ksl");
    let faults: Vec<_> = cases.iter().filter_map(|path| fault(path)).collect();
    assert!(!cases.is_empty() && faults.is_empty(), "{} of {} fail\n{}", faults.len(), cases.len(), faults.join("\n"));
}

#[test]
fn each_part_of_the_language_works() {
    all_hold("tests/cases/language");
}

#[test]
fn rules_fire_exactly_when_they_should() {
    all_hold("tests/cases/matching");
}

#[test]
fn generated_programs_give_their_recorded_output() {
    all_hold("tests/cases/generated");
}

#[test]
fn mistakes_are_reported_with_their_place_and_status() {
    all_hold("tests/cases/errors");
}
