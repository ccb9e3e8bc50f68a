//! The REPL at a terminal.
#![cfg(target_os = "linux")]

use std::fs::File;
use std::io::{BufRead, BufReader, Write};

use crate::folder::{Folder, stagecue};

#[test]
fn lines_that_are_typed_ahead_are_all_obeyed() {
    let (folder, pty) = (Folder::new(), nix::pty::openpty(None, None).unwrap());
    let (keyboard, terminal) = (File::from(pty.master), File::from(pty.slave));
    (&keyboard).write_all(b"do echo(100 + 11) .\ndo echo(200 + 22) .\n").unwrap();
    let mut repl = stagecue(&folder.path(""), "repl")
        .envs([("TERM", "xterm"), ("STAGECUE_HISTORY", "")])
        .stdin(terminal.try_clone().unwrap())
        .stdout(terminal)
        .spawn()
        .unwrap();
    let mut screen = BufReader::new(&keyboard).lines().map_while(Result::ok);
    assert!(screen.any(|line| line.ends_with("111")));
    (&keyboard).write_all(b":quit\n").unwrap();
    assert!(screen.filter(|line| line.ends_with("222")).count() == 1);
    assert!(repl.wait().unwrap().success());
}
