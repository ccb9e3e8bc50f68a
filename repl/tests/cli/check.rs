use serde_json::{Value, json};

use crate::folder::Folder;

const MISSPELT: &str =
    "frame glass ; default volume is 3 .\nrule dry if G is a glass and G's volmue is 0 then echo(G) .\n";

#[test]
fn an_error_shows_its_line_with_a_caret() {
    let caret = format!("  | {}^^^^^^ did you mean `volume`?", " ".repeat(33));
    Folder::with(MISSPELT).run("check main.ksl").ends(2, &["--> main.ksl:2:34\n", "2 | rule dry if", &caret]);
}

#[test]
fn every_kind_of_line_end_gives_the_same_report() {
    let reports = |end| {
        let folder = Folder::with(&format!("% glasses\n\n{MISSPELT}do nl\ndo nl .\n").replace('\n', end));
        folder.write("tidy.ksl", "% one\n\ndo nl .  % two\n% three\n".replace('\n', end));
        let errors = folder.run("check main.ksl").ends(2, &["main.ksl:4:34", "4 | rule dry if"]).errors;
        folder.run("fmt tidy.ksl").ok();
        (errors, folder.run("check main.ksl --format json").output, folder.read("tidy.ksl").replace("\r\n", "\n"))
    };
    assert_eq!(reports("\r"), reports("\n"));
    assert_eq!(reports("\r\n"), reports("\n"));
}

#[test]
fn checking_runs_nothing_and_a_warning_is_no_failure() {
    let folder = Folder::with("rule greet if guest(G) then echo(G) . do echo(ran) .");
    assert_eq!(folder.run("check main.ksl").ends(0, &["warning", "guest"]).output, "");
}

#[test]
fn json_gives_each_diagnostic_with_its_range() {
    let outcome = Folder::with(MISSPELT).run("check main.ksl --format json").ends(2, &[]);
    let found: Value = serde_json::from_str(&outcome.output).unwrap();
    let fields = ["severity", "file", "line", "column", "end_line", "end_column"].map(|field| &found[0][field]);
    assert_eq!((json!(fields), outcome.errors), (json!(["error", "main.ksl", 2, 34, 2, 40]), String::new()));
    assert_eq!(Folder::with("do nl .").run("check main.ksl --format json").ok(), "[]\n");
}

#[test]
fn an_error_deep_in_a_very_long_line_is_short_and_has_the_right_column() {
    let program = format!("/* {} */ do echo(Unbound) .", "é".repeat(500_000));
    let outcome = Folder::with(&program).run("check main.ksl").ends(2, &["main.ksl:1:500016", "echo(Unbound)"]);
    assert!(outcome.errors.len() < 1500, "{}", outcome.errors);
}

#[test]
fn hundreds_of_errors_are_cut_short_as_text_and_all_there_as_json() {
    let folder = Folder::with(&"do echo(Unbound) .\n".repeat(450));
    let text = folder.run("check main.ksl").ends(2, &["main.ksl:200:9", "and 250 more"]).errors;
    assert!(text.len() < 50_000, "{} bytes", text.len());
    let found: Vec<Value> = serde_json::from_str(&folder.run("check main.ksl --format json").output).unwrap();
    assert_eq!((found.len(), &found[449]["line"]), (450, &json!(450)));
}

#[test]
fn checking_reads_the_data_too() {
    let folder = Folder::with("frame item ; slots id . do for every I is an item do echo(I's colour) end for .");
    folder.write("good.csv", "id,colour\n1,red\n").write("ragged.csv", "id,colour\n1,red\n2\n");
    folder.run("check main.ksl").ends(2, &["colour"]);
    folder.run("check main.ksl --load item=good.csv").ok();
    folder.run("check main.ksl --load item=ragged.csv").ends(2, &["row 3"]);
}
