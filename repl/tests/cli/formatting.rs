use crate::folder::{Folder, Outcome, stagecue, workspace};

const UNTIDY: &str = "% Kept.\ndo   echo( 1,2 ).";
const TIDY: &str = "% Kept.\ndo echo(1, 2) .\n";

#[test]
fn our_own_rule_files_are_formatted() {
    // The cases are left as they are: some are broken, or oddly written, on purpose.
    Outcome::of(&mut stagecue(workspace(), "fmt --check rules tests/bench tests/programs"), "").ok();
}

#[test]
fn check_shows_what_would_change_and_changes_nothing() {
    let folder = Folder::with(UNTIDY);
    folder.run("fmt --check main.ksl").ends(1, &["main.ksl needs formatting", "+do echo(1, 2) ."]);
    assert_eq!(folder.read("main.ksl"), UNTIDY);
    folder.run("fmt main.ksl").ok();
    assert_eq!((folder.read("main.ksl"), folder.names().len()), (TIDY.into(), 1));
    folder.run("fmt --check main.ksl").ok();
}

#[test]
fn a_file_with_an_error_is_left_untouched_and_the_others_are_formatted() {
    let folder = Folder::with(UNTIDY);
    folder.write("broken.ksl", "rule   broken if .").run("fmt .").ends(2, &["broken.ksl:1:"]);
    assert_eq!((folder.read("broken.ksl"), folder.read("main.ksl")), ("rule   broken if .".into(), TIDY.into()));
}

#[test]
fn a_dash_formats_standard_input_to_standard_output() {
    assert_eq!(Folder::new().pipe("fmt -", UNTIDY).ok(), TIDY);
    assert_eq!(Folder::new().pipe("fmt -", TIDY).ok(), TIDY);
}

#[test]
fn windows_line_ends_are_kept() {
    let folder = Folder::with(&UNTIDY.replace('\n', "\r\n"));
    folder.run("fmt main.ksl").ok();
    assert_eq!(folder.read("main.ksl"), TIDY.replace('\n', "\r\n"));
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_permissions_are_kept() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(UNTIDY);
    fs::set_permissions(folder.path("main.ksl"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("main.ksl", folder.path("link.ksl")).unwrap();
    folder.run("fmt link.ksl").ok();
    assert!(folder.path("link.ksl").is_symlink());
    assert_eq!(folder.read("main.ksl"), TIDY);
    assert_eq!(fs::metadata(folder.path("main.ksl")).unwrap().permissions().mode() & 0o777, 0o640);
}
