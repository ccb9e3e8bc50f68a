use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::folder::{Folder, Outcome, stagecue};

const SIPS: &str = "frame glass ; default volume is 2 .
instance tall is a glass .
rule sip if G is a glass and G's volume > 0 then subtract 1 from G's volume and echo(sip) .
ruleset drinking contains sip .
do invoke ruleset drinking .";

#[test]
fn a_run_applies_settings_then_data_then_do_then_its_own_directives_then_the_rules() {
    let folder = Folder::with("rule last always do echo(rule) . do echo(do) . data first echo(data, limit) .");
    assert_eq!(folder.run("run main.ksl --set limit=3 --do 'echo(option)'").ok(), "data 3\ndo\noption\nrule\n");
}

#[test]
fn the_rules_are_left_alone_once_a_ruleset_has_been_invoked() {
    let program = "rule one always do echo(one) . rule two always do echo(two) . ruleset some contains one .";
    assert_eq!(Folder::with(program).run("run main.ksl --do 'invoke ruleset some'").ok(), "one\n");
}

#[test]
fn a_setting_is_a_number_a_list_or_a_name() {
    let folder = Folder::with("do echo(n + 1, length(items), code, concat(quoted, '!'), place) .");
    let settings = r#"--set n=1.5 --set 'items=[a, 2]' --set code=007 --set "quoted='1.50'" --set 'place=New York'"#;
    assert_eq!(folder.run(&format!("run main.ksl {settings}")).ok(), "2.5 2 007 1.50! New York\n");
}

#[test]
fn a_misspelt_setting_is_refused() {
    let folder = Folder::with("frame global ; default limit is 1 . do echo(limit) .");
    folder.run("run main.ksl --set limt=2").ends(2, &["did you mean `limit`?"]);
}

#[test]
fn a_broken_directive_is_refused_before_anything_runs() {
    assert_eq!(Folder::with(SIPS).run("run main.ksl --do 'echo('").ends(2, &["--do:1:"]).output, "");
}

#[test]
fn output_before_a_run_time_error_is_kept() {
    let outcome = Folder::with("do echo(before) and echo(1 / 0) .").run("run main.ksl").ends(1, &["main.ksl:1:"]);
    assert_eq!(outcome.output, "before\n");
}

#[test]
fn a_failed_check_shows_what_it_read_wherever_it_stands() {
    let folder = Folder::with(
        "frame glass ; default volume is 20 + 3 . instance tall is a glass .
         action expect(G, Least) ; do check that [ G is a glass and G's volume > Least ] .
         rule wary if G is a glass then expect(G, 25 * 2) .",
    );
    folder
        .run("run main.ksl")
        .ends(1, &["`wary` misfired", "G = tall, Least = 50", "✓ G is a glass", "tall's volume is 23"]);
    folder
        .run(r#"run main.ksl --do "check that tall's volume is 1""#)
        .ends(1, &["✗ tall's volume is 1", "volume is 23"]);
}

#[test]
fn the_limit_on_firings_can_be_lowered() {
    Folder::with(SIPS).run("run main.ksl --max-firings 1").ends(1, &["sip", "--max-firings"]);
}

#[test]
fn the_seed_decides_the_random_numbers() {
    let folder = Folder::with("do echo(random(1000000), random(1000000)) .");
    let with = |seed| folder.run(&format!("run main.ksl --seed {seed}")).ok();
    assert_eq!(with(1), with(1));
    assert_ne!(with(1), with(2));
}

#[test]
fn a_file_is_used_once_whichever_path_leads_to_it() {
    let folder = Folder::with("use 'parts/one.ksl' . use 'two.ksl' .");
    folder.write("parts/one.ksl", "use '../two.ksl' . use '../main.ksl' .").write("two.ksl", "do echo(two) .");
    assert_eq!(folder.run("run main.ksl ./main.ksl").ok(), "two\n");
}

#[test]
fn a_dash_is_standard_input() {
    assert_eq!(Folder::new().pipe("run -", "do echo(6 * 7) .").ok(), "42\n");
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let folder = Folder::new();
    folder.write("binary.ksl", b"PK\x03\x04\x00\x00").write("folder/inside.ksl", "");
    for name in ["missing.ksl", "binary.ksl", "folder"] {
        folder.run(&format!("run {name}")).ends(2, &[&format!("cannot read `{name}`")]);
    }
}

#[test]
fn short_programs_in_windows_1252_read_as_they_were_typed() {
    for word in ["é", "ñ", "Mildão", "£5", "€", "Größe", "naïve", "Århus", "½", "«oui»", "20°", "þú", "ì", "a–b"]
    {
        let folder = Folder::new();
        folder.write("main.ksl", encoding_rs::WINDOWS_1252.encode(&format!("do echo('{word}') .")).0);
        assert_eq!(folder.run("run main.ksl").ok(), format!("{word}\n"));
    }
}

#[test]
fn the_trace_shows_each_firing_around_the_programs_own_lines() {
    let trace = Folder::with(SIPS).run("run main.ksl --trace").ok();
    let sip = |from, to| format!("[drinking] sip: G = tall\n  tall's volume: {from} -> {to}\nsip\n");
    assert_eq!(trace, sip(2, 1) + &sip(1, 0));
}

#[test]
fn the_trace_never_splits_a_line_of_output() {
    let folder = Folder::with("do write(a) and remember that p(1) and write(b) and nl and write(c) .");
    assert_eq!(folder.run("run main.ksl --trace").ok(), "remember p(1)\nab\nc");
}

#[test]
fn the_trace_nests_and_can_keep_to_some_rulesets() {
    let folder = Folder::with(
        "rule outside always do remember that before(1) and invoke ruleset inner and forget that before(1) .
         rule inside always do remember that within(1) .
         ruleset outer contains outside . ruleset inner contains inside . do invoke ruleset outer .",
    );
    let whole = "[outer] outside\n  remember before(1)\n  [inner] inside\n    remember within(1)\n  forget before(1)\n";
    assert_eq!(folder.run("run --trace main.ksl").ok(), whole);
    assert_eq!(folder.run("run main.ksl --trace=inner").ok(), "[inner] inside\n  remember within(1)\n");
    folder.run("run main.ksl --trace=iner").ends(2, &["did you mean `inner`?"]);
}

#[test]
fn events_are_lines_of_json_and_survive_an_error() {
    let folder = Folder::with(SIPS);
    folder.run("run main.ksl --events log.jsonl --do 'echo(1 / 0)'").ends(1, &[]);
    let events: Vec<Value> = folder.read("log.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let firing = json!({"event": "fire", "ruleset": "drinking", "rule": "sip", "bindings": {"G": "tall"}});
    assert_eq!(events.iter().filter(|event| **event == firing).count(), 2);
}

#[test]
fn statistics_go_to_standard_error() {
    let outcome = Folder::with(SIPS).run("run main.ksl --stats").ends(0, &["firings  2 ", "time ", "\nsip "]);
    assert_eq!(outcome.output, "sip\nsip\n");
}

#[test]
fn an_output_that_would_destroy_an_input_or_cannot_be_written_is_refused_before_the_run() {
    let folder = Folder::with(SIPS);
    folder.write("glasses.json", r#"[{"volume": 1}]"#);
    for (options, cause) in [
        ("--events main.ksl", "is an input"),
        ("--load glass=glasses.json --dump ./glasses.json", "is an input"),
        ("--dump both.json --events both.json", "written twice"),
        ("--dump nowhere/state.json", "cannot write `nowhere/state.json`"),
    ] {
        assert_eq!(folder.run(&format!("run main.ksl {options}")).ends(2, &[cause]).output, "");
    }
    assert_eq!((folder.read("main.ksl"), folder.names().len()), (SIPS.into(), 2));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly_unless_there_is_a_file_to_finish() {
    let folder = Folder::with("do for I from 1 to lines do echo(I) end for .");
    for options in ["--set lines=9000000000 --max-firings 0", "--set lines=100000 --dump state.json"] {
        let mut command = stagecue(&folder.path(""), &format!("run main.ksl {options}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "1");
        let done = child.wait_with_output().unwrap();
        assert_eq!((done.status.code(), done.stderr), (Some(0), Vec::new()));
    }
    assert!(folder.read("state.json").contains("100000"));
}

#[test]
fn colour_is_for_terminals_and_no_color_turns_it_off() {
    let folder = Folder::with("rule broken if .");
    let is_coloured = |settings: &[&str]| {
        let mut command = stagecue(&folder.path(""), "run main.ksl");
        Outcome::of(command.envs(settings.iter().map(|name| (name, "1"))), "").errors.contains('\x1b')
    };
    assert_eq!([&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(is_coloured), [false, true, false]);
}

#[test]
fn help_version_and_completions_are_there() {
    let folder = Folder::new();
    folder.run("--help").ends(0, &["Examples:"]);
    folder.run("run --help").ends(0, &["Examples:", "--max-firings"]);
    folder.run("--version").ends(0, &[env!("CARGO_PKG_VERSION")]);
    folder.run("completions bash").ends(0, &["--max-firings"]);
    folder.run("run").ends(2, &["Usage:"]);
}

#[test]
fn every_example_is_listed_and_passes_its_check_without_a_warning() {
    let folder = Folder::new();
    let list = folder.run("example").ends(0, &["advisor", "pricing", "river"]).output;
    for name in list.lines().filter_map(|line| line.split(' ').next()) {
        folder.pipe("check -", &folder.run(&format!("example {name}")).ok()).ok();
    }
    folder.run("example pricng").ends(2, &["did you mean `pricing`?"]);
}
