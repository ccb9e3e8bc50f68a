use crate::folder::{Folder, Outcome, stagecue, workspace};

const SIPS: &str = "frame glass ; default volume is 2 .
instance tall is a glass .
rule sip if G is a glass and G's volume > 0 then subtract 1 from G's volume and echo(ah) .
rule spill if G is a glass and G's volume > 9 then echo(oops) .
ruleset drinking contains all rules .
do echo(main) .
test half_full ; do tall's volume becomes 1 and invoke ruleset drinking .
test full ; do invoke ruleset drinking and check that tall's volume is 0 .
";

fn accepted(program: &str) -> Folder {
    let folder = Folder::with(program);
    folder.run("test --update").ends(0, &["updated"]);
    folder
}

#[test]
fn the_libraries_and_examples_pass_their_own_tests() {
    let report = Outcome::of(stagecue(workspace(), "test rules").env("CI", "1"), "").ok();
    assert!(report.contains("pricing.ksl") && !report.contains("unused"), "{report}");
}

#[test]
fn a_missing_snapshot_fails_until_it_is_accepted() {
    let folder = Folder::with(SIPS);
    folder.run("test").ends(1, &["has no snapshots/main__full.snap", "+[drinking] sip: G = tall", "--update"]);
    let pending = folder.read("snapshots/main__half_full.snap.new");
    folder.run("test --update").ends(0, &["2 updated"]);
    folder.run("test").ends(0, &["2 passed, 0 failed"]);
    let trace = "tall's volume: 2 -> 1\n[drinking] sip: G = tall\n  tall's volume: 1 -> 0\n  > ah\n";
    assert_eq!(pending, format!("---\nsource: main.ksl\nexpression: half_full\n---\n{trace}"));
    assert_eq!(folder.read("snapshots/main__half_full.snap"), pending);
    assert!(!folder.path("snapshots/main__half_full.snap.new").exists());
}

#[test]
fn insta_reads_our_snapshots() {
    let folder = accepted(SIPS);
    let snapshot = insta::Snapshot::from_file(&folder.path("snapshots/main__full.snap")).unwrap();
    assert_eq!((snapshot.module_name(), snapshot.snapshot_name()), ("main", Some("full")));
    assert!(snapshot.as_text().unwrap().to_string().starts_with("[drinking] sip: G = tall\n"));
}

#[test]
fn a_change_in_the_firings_fails_with_a_diff() {
    let folder = accepted(SIPS);
    folder.write("main.ksl", SIPS.replace("echo(ah)", "echo(mm)"));
    folder.run("test main.ksl").ends(1, &["half_full differs", "-  > ah\n+  > mm\n", "0 passed, 2 failed"]);
}

#[test]
fn an_unrelated_edit_or_other_line_ends_leave_a_snapshot_standing() {
    let folder = accepted(SIPS);
    folder.write("main.ksl", format!("% A comment.\n\nframe saucer .\n{SIPS}"));
    folder.write("snapshots/main__full.snap", folder.read("snapshots/main__full.snap").replace('\n', "\r\n"));
    folder.run("test").ends(0, &["2 passed"]);
}

#[test]
fn a_failed_check_shows_the_values_and_is_never_accepted() {
    let folder = Folder::with("frame global ; default level is 40 + 1 . test deep ; do check that level is 7 .");
    folder.run("test --update").ends(1, &["FAILED   main.ksl: deep", "main.ksl:1:", "level is 41"]);
    assert!(!folder.path("snapshots").exists());
}

#[test]
fn tests_can_be_chosen_by_name() {
    let folder = accepted(SIPS);
    assert_eq!(folder.run("test --filter half").ok(), "ok       main.ksl: half_full\n1 passed, 0 failed\n");
    folder.run("test --filter empty").ends(2, &["no test has `empty`"]);
}

#[test]
fn coverage_lists_the_rules_that_never_fired() {
    accepted(SIPS).run("test --coverage").ends(0, &["1 of 2 rules fired\n  main.ksl:4:", "spill never fired"]);
}

#[test]
fn a_test_answers_questions_and_never_waits_for_input() {
    let question = "question tins How many? ; input integer . rule buy if tins > 1 then echo(tins) .";
    let folder = accepted(&format!("{question} test some ; do answer(3) ."));
    assert!(folder.read("snapshots/main__some.snap").contains("answer tins = 3\n"));
    folder.write("main.ksl", format!("{question} test some ; do ask tins .")).pipe("test", "3\n").ends(1, &["answer("]);
}

#[test]
fn a_test_can_narrow_its_trace() {
    let folder = accepted(
        "rule one always do remember that p(1) . rule two always do remember that p(2) .
         ruleset first contains one . ruleset second contains two .
         test narrow ; do trace_only(second) and invoke ruleset first and invoke ruleset second .",
    );
    assert!(folder.read("snapshots/main__narrow.snap").ends_with("---\n[second] two\n  remember p(2)\n"));
}

#[test]
fn each_test_belongs_to_its_own_file_and_a_broken_file_does_not_stop_the_rest() {
    let folder = Folder::with("use 'parts/part.ksl' . test whole ; do greet .");
    folder.write("parts/part.ksl", "action greet ; do echo(hello) . test part ; do greet .");
    folder.write("broken.ksl", "test broken ; do echo( .").write("fragment.ksl", "do greet .");
    folder.run("test --update").ends(2, &["broken.ksl:1:", "2 updated, 1 file did not load"]);
    assert!(
        folder.path("parts/snapshots/part__part.snap").exists() && !folder.path("snapshots/main__part.snap").exists()
    );
}

#[test]
fn a_tests_name_cannot_lead_out_of_the_snapshot_folder_or_onto_another_snapshot() {
    assert!(accepted("test '../../up' ; do nl .").path("snapshots/main________up.snap").exists());
    Folder::with("test 'a b' ; do nl . test a_b ; do nl .").run("test --update").ends(2, &["would share"]);
}

#[test]
fn a_snapshot_without_a_test_is_pointed_out() {
    let folder = accepted(SIPS);
    folder.write("main.ksl", SIPS.replace("test full", "% test full"));
    folder.run("test").ends(0, &["unused   snapshots/main__full.snap"]);
}

#[test]
fn a_test_that_loops_fails_before_its_trace_fills_the_memory() {
    let folder = Folder::with(&format!("test endless ; do while 1 = 1 do echo('{}') end while .", "x".repeat(500)));
    folder.run("test").ends(1, &["the trace passed 64 MiB"]);
}

#[test]
fn a_pending_snapshot_is_left_unless_ci_says_so() {
    for (ci, is_left) in [("true", false), ("false", true), ("0", true), ("", true)] {
        let folder = Folder::with("test one ; do echo(1) .");
        Outcome::of(stagecue(&folder.path(""), "test").env("CI", ci), "").ends(1, &["has no"]);
        assert_eq!(folder.path("snapshots/main__one.snap.new").exists(), is_left, "CI={ci}");
    }
}

#[test]
fn spaces_after_a_snapshots_dashes_do_not_count() {
    let folder = Folder::with("test one ; do echo(1) .");
    folder.write("snapshots/main__one.snap", "--- \r\nsource: main.ksl\r\n--- \r\n> 1\r\n");
    folder.run("test").ends(0, &["1 passed"]);
}
