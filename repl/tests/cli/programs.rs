//! Whole programs of the kind that users write, which name their own data.

use crate::folder::{Folder, Outcome, stagecue, workspace};

fn run(arguments: &str) -> String {
    Outcome::of(stagecue(&workspace().join("tests"), arguments).env("CI", "1"), "").ok()
}

#[test]
fn the_payroll_and_the_gallery_pass_their_tests_with_every_rule_fired() {
    let report = run("test programs --coverage");
    assert!(report.contains("4 passed, 0 failed") && !report.contains("never fired"), "{report}");
}

#[test]
fn they_draw_no_warnings() {
    for program in ["payroll/this_week.ksl", "gallery/gallery.ksl"] {
        assert!(!run(&format!("check programs/{program}")).contains("warning"));
    }
}

#[test]
fn the_payroll_reports_and_dumps_its_payslips() {
    let output = run("run programs/payroll/this_week.ksl --dump payslip=-");
    for line in ["kitchen is over budget by 243.50", "001,Cook,kitchen,1202.5,280.58,30,payable,951.92"] {
        assert!(output.lines().any(|it| it == line), "{output}");
    }
}

#[test]
fn a_table_is_found_beside_the_file_that_names_it() {
    let folder = Folder::with("use 'parts/rates.ksl' . do load(rate, 'own.csv') . rule show if rate(R) then echo(R) .");
    folder.write("parts/rates.ksl", "do load(rate, 'rates.csv') and load(rate, concat(more, '.json')) .");
    folder.write("parts/rates.csv", "rate\n1\n").write("parts/more.json", "[[2]]").write("own.csv", "rate\n3\n");
    assert_eq!(folder.run("run main.ksl").ok(), "1\n2\n3\n");
    folder.write("main.ksl", "use 'parts/rates.ksl' . do load(rate, 'rates.csv') .");
    folder.run("run main.ksl").ends(1, &["`rates.csv` could be"]);
}

#[test]
fn a_table_that_is_missing_or_ragged_is_an_error_with_its_place() {
    let folder = Folder::with("frame part ; slots a, b .\ndo load(part, 'parts.csv') .");
    folder.run("run main.ksl").ends(1, &["parts.csv", "main.ksl:2:4"]);
    folder.write("parts.csv", "a,b\n1,2\n3\n");
    folder.run("run main.ksl").ends(1, &["row 3 has 1 cell", "parts.csv:3:1"]);
}

#[test]
fn a_global_read_as_a_slot_is_called_a_global() {
    let folder = Folder::with("frame global ; default first is 1 and default last is its first + 6 .");
    folder.run("check main.ksl").ends(2, &["`first` is a global"]);
}
