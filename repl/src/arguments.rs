//! What the command line accepts.

use std::ops::Range;
use std::path::PathBuf;
use std::str::FromStr;

use clap::{Args, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;

const EXAMPLES: &str = "\
Examples:
  stagecue example pricing > pricing.ksl    Start from an example
  stagecue run pricing.ksl --trace          Run it, and see each rule fire
  stagecue pricing.ksl                      Explore it in the REPL
  stagecue test                             Run the tests below this folder

Exit status: 0 done; 1 a run-time error, a limit or a failed test; 2 a load or usage error.";

const RUN_EXAMPLES: &str = "\
Examples:
  stagecue run pricing.ksl --load order=orders.csv --dump bill=bills.csv
  stagecue run advisor.ksl --answer weather=rainy --trace
  stagecue run drink.ksl --frames 900 --out drink.html
  echo 'do echo(6 * 7) .' | stagecue run -";

/// A forward-chaining rule engine with an English-like rule language.
#[derive(Parser)]
#[command(name = "stagecue", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub repl: ReplOptions,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a program
    #[command(after_help = RUN_EXAMPLES)]
    Run(RunOptions),
    /// Report a program's errors and warnings without running it
    #[command(after_help = "Example:\n  stagecue check pricing.ksl --load order=orders.csv --format json")]
    Check(CheckOptions),
    /// Run `test` sentences and compare their traces with snapshots
    #[command(
        after_help = "Examples:\n  stagecue test --coverage\n  stagecue test pricing.ksl --filter discount --update"
    )]
    Test(TestOptions),
    /// Lay out rule files in the standard way
    #[command(after_help = "Examples:\n  stagecue fmt pricing.ksl\n  stagecue fmt --check .")]
    Fmt(FmtOptions),
    /// Print an example program, or list them all
    #[command(after_help = "Example:\n  stagecue example advisor > advisor.ksl")]
    Example { name: Option<String> },
    /// Explore a program interactively (the default)
    Repl(ReplOptions),
    /// Serve an editor over the Language Server Protocol
    Lsp,
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(stagecue completions bash)")]
    Completions { shell: Shell },
}

/// What a program is given besides its text.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Input")]
pub struct Inputs {
    /// Set a global before the program runs
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<Pair>,
    /// Answer a question in advance
    #[arg(long, value_name = "QUESTION=VALUE")]
    pub answer: Vec<Pair>,
    /// Make an instance or a fact of each row of a CSV, TSV, JSON or JSON Lines file
    #[arg(long, value_name = "NAME=FILE")]
    pub load: Vec<Pair>,
    /// Stop a ruleset after this many firings; 0 for no limit [default: 10000000]
    #[arg(long, value_name = "N")]
    pub max_firings: Option<u64>,
    /// Seed `random`
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

#[derive(Args)]
pub struct RunOptions {
    /// Rule files; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Run these directives after the program's `do` sentences
    #[arg(long = "do", value_name = "DIRECTIVES")]
    pub directives: Vec<String>,
    #[command(flatten)]
    pub inputs: Inputs,
    /// Print each firing and what it changed; `--trace=A,B` keeps to those rulesets
    #[arg(long, value_name = "RULESETS", num_args = 0.., require_equals = true, value_delimiter = ',')]
    #[arg(help_heading = "Output")]
    pub trace: Option<Vec<String>>,
    /// Write every event as a line of JSON
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub events: Option<PathBuf>,
    /// Write the final blackboard as JSON, or with NAME= one frame or fact as a table
    #[arg(long, value_name = "[NAME=]FILE", help_heading = "Output")]
    pub dump: Vec<String>,
    /// Report firings, time, memory and the costliest rules
    #[arg(long, help_heading = "Output")]
    pub stats: bool,
    /// Play this many frames, at 30 a second [default: 900]
    #[arg(long, value_name = "N", help_heading = "Stage")]
    pub frames: Option<u64>,
    /// Export the motion as a page (.html), a scene (.glb), or a file for each agent (.bvh)
    #[arg(long, value_name = "FILE", help_heading = "Stage")]
    pub out: Vec<PathBuf>,
    /// Export only these frames; either end may be left out
    #[arg(long, value_name = "FIRST..LAST", value_parser = frame_range, requires = "out", help_heading = "Stage")]
    pub out_frames: Option<Range<u64>>,
    /// Export only these agents, and the props and furniture near them
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',', requires = "out", help_heading = "Stage")]
    pub out_agents: Vec<String>,
}

#[derive(Args)]
pub struct CheckOptions {
    /// Rule files, checked together as one program; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// How to report
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    #[command(flatten)]
    pub inputs: Inputs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Args)]
pub struct TestOptions {
    /// Rule files, or folders to search for them
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
    /// Accept each new or changed trace as the snapshot
    #[arg(long)]
    pub update: bool,
    /// List the rules that no test fired
    #[arg(long)]
    pub coverage: bool,
    /// Run only the tests with this text in their name or their file's
    #[arg(long, short, value_name = "TEXT")]
    pub filter: Option<String>,
    #[command(flatten)]
    pub inputs: Inputs,
}

#[derive(Args)]
pub struct FmtOptions {
    /// Rule files, or folders to search for them; `-` formats standard input to standard output
    #[arg(required = true, value_name = "FILE")]
    pub paths: Vec<PathBuf>,
    /// Change nothing: show what would change, and exit 1 if anything would
    #[arg(long)]
    pub check: bool,
}

#[derive(Args, Clone)]
pub struct ReplOptions {
    /// Rule files to load into the REPL
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub inputs: Inputs,
}

fn frame_range(text: &str) -> Result<Range<u64>, &'static str> {
    let end = |text: &str, default| if text.is_empty() { Some(default) } else { text.parse::<u64>().ok() };
    let ends = text.split_once("..").and_then(|(first, last)| end(first, 0).zip(end(last, u64::MAX)));
    let range = ends.filter(|(first, last)| first <= last).map(|(first, last)| first..last.saturating_add(1));
    range.ok_or("expected the first frame and the last, such as 300..599")
}

/// `NAME=VALUE`.
#[derive(Clone)]
pub struct Pair {
    pub name: String,
    pub value: String,
}

impl FromStr for Pair {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('=') {
            Some((name, value)) if !name.trim().is_empty() => {
                Ok(Self { name: name.trim().into(), value: value.into() })
            }
            _ => Err("expected a name, then `=`, then its value"),
        }
    }
}
