//! Runs the examples in the README and the manual. Each page has a scratch folder, and its fences mean:
//!
//! | Fence | What happens |
//! |---|---|
//! | `ksl drink.ksl`, `csv orders.csv` | it is written under that name |
//! | `ksl`, then `output` | it is run as `example.ksl`, and must print that |
//! | `ksl` alone | it must pass `stagecue check` |
//! | `ksl fragment` | nothing |
//! | `console` | `sh` runs each line after `$ `, and must print the lines that follow |
//!
//! In a `console` block that starts the REPL, the lines after `> ` and `| ` are its input. In what must be printed,
//! `...` stands for any text within a line, or alone for any number of lines.
#![cfg(unix)]

use std::path::Path;
use std::{env, fs};

use crate::folder::{BINARY, Folder, Outcome, command, files_below, workspace};

struct Block<'a> {
    line: usize,
    info: Vec<&'a str>,
    lines: Vec<&'a str>,
}

fn blocks(page: &str) -> Vec<Block<'_>> {
    let mut lines = page.lines().zip(1..);
    let mut blocks = Vec::new();
    while let Some((text, line)) = lines.next() {
        let Some(info) = text.trim_start().strip_prefix("```") else { continue };
        let indent = &text[..text.len() - text.trim_start().len()];
        let inside = lines.by_ref().map(|(text, _)| text).take_while(|text| text.trim() != "```");
        let lines = inside.map(|text| text.strip_prefix(indent).unwrap_or(text)).collect();
        blocks.push(Block { line, info: info.split_whitespace().collect(), lines });
    }
    blocks
}

fn shell(folder: &Folder, script: &str, input: &str) -> Outcome {
    let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), env::var("PATH").unwrap());
    let mut shell = command("sh", &folder.path(""));
    Outcome::of(shell.args(["-c", &format!("exec 2>&1; {script}")]).env("PATH", path), input)
}

fn line_matches(wanted: &str, line: &str) -> bool {
    let Some((head, tail)) = wanted.split_once("...") else { return wanted == line };
    let Some(rest) = line.strip_prefix(head) else { return false };
    (0..=rest.len()).any(|at| rest.get(at..).is_some_and(|rest| line_matches(tail, rest)))
}

fn lines_match(wanted: &[&str], lines: &[&str]) -> bool {
    match (wanted, lines) {
        ([first, rest @ ..], _) if first.trim() == "..." => (0..=lines.len()).any(|at| lines_match(rest, &lines[at..])),
        ([first, rest @ ..], [line, more @ ..]) => {
            line_matches(first.trim_end(), line.trim_end()) && lines_match(rest, more)
        }
        _ => wanted.iter().chain(lines).all(|line| line.trim().is_empty()),
    }
}

fn difference(folder: &Folder, script: &str, input: &str, wanted: &[&str]) -> Option<String> {
    let printed = shell(folder, script, input).output;
    let lines: Vec<_> = printed.lines().collect();
    (!lines_match(wanted, &lines)).then(|| format!("`{script}` printed\n{printed}instead of\n{}", wanted.join("\n")))
}

fn console_faults(folder: &Folder, lines: &[&str]) -> Vec<String> {
    let fault = |lines: &[&str]| {
        let Some(script) = lines[0].strip_prefix("$ ") else { return Some("the block starts with no `$ `".into()) };
        let is_repl = script.starts_with("stagecue repl");
        let is_input = |line: &&str| is_repl && (line.starts_with("> ") || line.starts_with("| "));
        let (typed, wanted): (Vec<&str>, Vec<&str>) = lines[1..].iter().copied().partition(is_input);
        let input: String = typed.iter().flat_map(|line| [&line[2..], "\n"]).collect();
        difference(folder, script, &input, &wanted)
    };
    lines.chunk_by(|_, next| !next.starts_with("$ ")).filter_map(fault).collect()
}

/// How many examples the page has, and what is wrong with them.
fn run_page(page: &str) -> (usize, Vec<String>) {
    let (folder, blocks) = (Folder::new(), blocks(page));
    let (mut examples, mut faults) = (0, Vec::new());
    for (index, block) in blocks.iter().enumerate() {
        let write = |name| folder.write(name, block.lines.join("\n") + "\n");
        let output = blocks.get(index + 1).filter(|next| next.info == ["output"]);
        let found = match (&block.info[..], output) {
            (["ksl"], Some(output)) => {
                Vec::from_iter(difference(write("example.ksl"), "stagecue run example.ksl", "", &output.lines))
            }
            (["ksl"], None) => {
                let checked = write("example.ksl").run("check example.ksl");
                Vec::from_iter((checked.status != Some(0)).then_some(checked.errors))
            }
            (["console"], _) => console_faults(&folder, &block.lines),
            (["output"], _) if index == 0 || blocks[index - 1].info != ["ksl"] => vec!["no program prints this".into()],
            ([_, name], _) if name.contains('.') => {
                write(name);
                continue;
            }
            _ => continue,
        };
        examples += 1;
        faults.extend(found.into_iter().map(|fault| format!("{}: {fault}", block.line)));
    }
    (examples, faults)
}

#[test]
fn every_example_in_the_documentation_prints_what_it_says() {
    let pages = files_below("docs", "md").into_iter().chain([workspace().join("README.md")]);
    let (mut examples, mut faults) = (0, Vec::new());
    for page in pages.filter(|page| page.exists()) {
        let (count, found) = run_page(&fs::read_to_string(&page).unwrap());
        examples += count;
        faults.extend(found.into_iter().map(|fault| format!("{}:{fault}", page.display())));
    }
    assert!(examples > 0 && faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn a_wrong_example_is_noticed() {
    let faults = |page: &str| run_page(page).1.len();
    assert_eq!(faults("```ksl\ndo echo(ab) and echo(c) .\n```\n```output\na...\n...\n```"), 0);
    assert_eq!(faults("```ksl\ndo echo(ab) and echo(c) .\n```\n```output\nab\n```"), 1);
    assert_eq!(faults("```ksl\nrule broken if .\n```"), 1);
    assert_eq!(faults("```console\n$ echo one\none\n$ echo two\nt...x\n```"), 1);
}
