//! The REPL, through a pipe. The manual's pages hold more sessions, which `docs.rs` replays.

use crate::folder::Folder;

const COUNTER: &str = "frame global ; default n is 0 . rule count if n < 5 then add 1 to n and echo(n) .";

/// What the last lines print, after the first have run without an error.
#[track_caller]
fn after(folder: &Folder, first: &str, last: &str) -> String {
    let printed = folder.pipe("repl main.ksl", &format!("{first}\n? 1 is 1\n{last}\n")).ok();
    printed.split_once("Yes.\n").unwrap().1.into()
}

#[track_caller]
fn assert_has(text: &str, wanted: &[&str]) {
    wanted.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
}

#[test]
fn do_sentences_wait_for_main() {
    assert_eq!(Folder::with("do echo(hello) .").pipe("main.ksl", "echo(first) .\n:main\n").ok(), "first\nhello\n");
}

#[test]
fn no_error_ends_it() {
    let input =
        "rule broken if .\n:wat\n:step many\ndo echo(1 / 0) .\n:whynot cuont\n:break zebra\nrule open if\n:show n\n";
    let texts = [
        "no command `:wat`",
        "division by zero",
        "did you mean `count`",
        "no rule or slot `zebra`",
        "no full stop",
        "n is 0",
    ];
    Folder::with(COUNTER).pipe("repl main.ksl", input).ends(0, &texts);
}

#[test]
fn a_script_saved_on_windows_reads_like_any_other() {
    let input = "\u{feff}rule a\r\n  if n > 4 % big.\r\n  then echo(big) .\r\n:run\r\n";
    assert_has(&Folder::with(COUNTER).pipe("repl main.ksl", input).ok(), &["5\nbig\n"]);
}

#[test]
fn what_the_prompt_first_writes_can_be_read_afterwards() {
    let first = "frame cat .\ninstance tom is a cat ; mood is calm .\nlives becomes 9 .\nsunny .";
    let last = "rule r if sunny and C is a cat and lives > 1 then echo(C's mood) .\n:run";
    assert_has(&after(&Folder::with(""), first, last), &["calm\n"]);
}

#[test]
fn whynot_tells_the_causes_apart() {
    let folder = Folder::with(
        "p(1), p(7), p(3), veto(3, ann) .
         rule low if p(X) and X < 2 then echo(X) .
         rule high if p(X) then echo(X) ; score 9 .
         rule huge if p(X) and X > 8 then echo(X) .
         rule free if p(X) and X is 3 and not veto(X, _) then echo(X) .
         rule lost if veto(3, bob) then echo(lost) .
         rule wrong if p(X) and 1 / (X - 7) > 5 then echo(X) .
         ruleset main contains low, high .",
    );
    assert_has(&after(&folder, "", ":whynot huge"), &["no match", "X = 7", "X is 7, which is not > 8"]);
    assert_has(&after(&folder, "", ":whynot free"), &["blocked by veto(3, ann)"]);
    assert_has(&after(&folder, "", ":whynot lost"), &["there is no veto(3, bob); nearest: veto(3, ann)"]);
    assert_has(&after(&folder, "", ":whynot wrong"), &["X = 7", "division by zero"]);
    assert_has(&after(&folder, "", ":whynot low in main"), &["outranked by high", "scores 9 against 0"]);
    assert_has(&after(&folder, "", ":whynot high in main"), &["next to fire"]);
    assert_has(&after(&folder, ":run main", ":whynot low"), &["already fired with X = 1"]);
    assert_has(&after(&folder, "do invoke ruleset main .", ":whynot huge"), &["not in the ruleset main"]);
}

#[test]
fn whynot_names_a_ruleset_option_that_stands_in_the_way() {
    let folder = Folder::with(
        "p(1), p(2), q(1) . rule show if p(X) then echo(X) . rule other if q(X) then echo(X) .
         ruleset ended contains show ; terminate when p(2) .
         ruleset once contains show, other ; update ruleset by removing each selected rule .",
    );
    assert_has(&after(&folder, "", ":whynot show in ended"), &["the `terminate when` of ended holds", "p(2)"]);
    assert_has(&after(&folder, ":step 1 once", ":whynot show in once"), &["once has selected it once"]);
}

#[test]
fn whynot_gives_no_values_for_a_comparison_of_constants() {
    let folder = Folder::with("p(1) . rule odd if p(X) and 1 > 2 then echo(X) .");
    assert_has(&after(&folder, "", ":whynot odd"), &["this is never so"]);
}

#[test]
fn profile_counts_each_rules_firings_from_when_it_is_turned_on() {
    let table = after(&Folder::with(COUNTER), ":step 2\n:profile on\n:run", ":profile");
    let row = table.lines().find(|line| line.contains("count")).unwrap();
    assert!(row.split_whitespace().any(|cell| cell == "3"), "{table}");
}

#[test]
fn whynot_ends_on_a_relation_that_goes_round() {
    let folder = Folder::with(
        "edge(a, b), edge(b, a) .
         relation path(X, Y) if edge(X, Y) . relation path(X, Z) if edge(X, Y) and path(Y, Z) .
         rule arrive if path(a, c) then echo(there) .",
    );
    assert_has(&after(&folder, "", ":whynot arrive"), &["there is no edge(a, c)", "there is no edge(b, c)"]);
}

#[test]
fn why_shows_what_a_firing_saw_then_and_follows_undo() {
    let folder = Folder::with(
        "ticket(1) . rule redeem if ticket(_) then forget that ticket(1) and remember that prize(car) .
         rule cheat if bribe(_) then remember that prize(car) . ruleset honest contains redeem . ruleset crooked contains cheat .",
    );
    assert_has(
        &after(&folder, ":run honest", ":why prize(car)"),
        &["by rule redeem", "ticket(1), stated at main.ksl:1"],
    );
    assert_has(&after(&folder, ":run honest", ":why ticket(1)"), &["does not hold, by rule redeem"]);
    let branches = ":run honest\n:mark fair\n:undo\nbribe(5) .\n:run crooked";
    assert_has(&after(&folder, branches, ":why prize(car)"), &["by rule cheat", "bribe(5), by `bribe(5) .`"]);
    assert_has(&after(&folder, branches, ":goto fair\n:why prize(car)"), &["by rule redeem"]);
}

#[test]
fn a_breakpoint_stops_a_run_that_then_goes_on() {
    let printed = after(&Folder::with(COUNTER), ":break n", ":run\n:unbreak\n:run");
    assert_has(&printed, &["1\n1 firing. Stopped: n went from 0 to 1 in rule count.", "5\n4 firings."]);
}

#[test]
fn history_is_bounded_but_a_mark_is_kept() {
    let folder = Folder::with(&COUNTER.replace("< 5", "< 5000"));
    let printed = after(&folder, ":mark start\n:step 1500", ":undo 9999\n:show n\n:goto start\n:show n");
    assert_has(&printed, &["Undid 1000 commands", "n is 500", "n is 0"]);
}

#[test]
fn going_back_does_not_ask_a_question_again() {
    let folder = Folder::with(
        "question size How big? ; input integer . frame global ; default n is 0 . rule count if n < size then add 1 to n .",
    );
    assert_has(&after(&folder, ":run\n6", ":back 2\n:show n"), &["n is 4"]);
}

#[test]
fn a_data_file_loads_whole_or_not_at_all() {
    let folder = Folder::with("frame item ; slots price .");
    folder.write("good.csv", "Price;Colour\n2,5;red\n").write("bad.csv", "price\n1\n2,3\n");
    let input = ":load item=bad.csv\n:load item=good.csv\n? I is an item and I's colour is C and I's price is P\n";
    folder.pipe("repl main.ksl", input).ends(0, &["row 3", "item#1  red  2.5"]);
}

#[test]
fn a_state_of_version_1_is_restored() {
    let folder = Folder::with(COUNTER);
    folder.write("state.json", include_str!("repl-state-1.json"));
    assert_eq!(after(&folder, ":restore state.json", ":run"), "3\n4\n5\n3 firings. No match is left.\n");
    assert_has(&after(&folder, ":restore state.json", ":show seen"), &["rule seen if"]);
}

#[test]
fn a_cut_foreign_or_newer_state_is_refused_and_changes_nothing() {
    let (folder, state) = (Folder::with(COUNTER), include_str!("repl-state-1.json"));
    let newer = state.replacen("\"version\":1", "\"version\":2", 1);
    for (content, cause) in [(&state[..state.len() / 2], "cut short"), ("[1, 2]", "not a state"), (&newer, "version 2")]
    {
        folder.write("state.json", content);
        folder.pipe("repl main.ksl", ":step\n:restore state.json\n:show n\n").ends(0, &[cause, "n is 1"]);
    }
}

#[test]
fn saving_overwrites_nothing_but_an_earlier_state() {
    let folder = Folder::with(COUNTER);
    folder.write("orders.json", "[1]");
    let input = ":save main.ksl\n:save orders.json\n:save s.json\n:save s.json\n";
    let printed = folder.pipe("repl main.ksl", input).ends(0, &["is an input", "holds something else"]);
    assert_eq!(printed.output.matches("Saved").count(), 2);
    assert_eq!([folder.read("main.ksl"), folder.read("orders.json")], [COUNTER, "[1]"]);
}

#[cfg(unix)]
mod live {
    use std::io::{BufRead, BufReader, Write};
    use std::process::{Child, ChildStdout, Command, Stdio};

    use super::*;

    /// A REPL that is talked to while it runs.
    struct Live(Child, BufReader<ChildStdout>);

    impl Live {
        fn start(folder: &Folder) -> Self {
            let mut command = crate::folder::stagecue(&folder.path(""), "repl main.ksl --max-firings 0");
            let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
            let output = BufReader::new(child.stdout.take().unwrap());
            Self(child, output)
        }

        fn send(&mut self, lines: &str) {
            writeln!(self.0.stdin.as_ref().unwrap(), "{lines}").unwrap();
        }

        fn until(&mut self, text: &str) -> String {
            let mut printed = String::new();
            while !printed.contains(text) {
                assert!(self.1.read_line(&mut printed).unwrap() > 0, "no `{text}` in:\n{printed}");
            }
            printed
        }

        fn ask(&mut self, lines: &str) -> String {
            self.send(&format!("{lines}\n? 1 is 1"));
            self.until("Yes.")
        }
    }

    impl Drop for Live {
        fn drop(&mut self) {
            self.0.kill().and_then(|()| self.0.wait()).unwrap();
        }
    }

    #[test]
    fn reloading_fires_only_what_was_edited_and_an_error_changes_nothing() {
        let rules =
            |word: &str| format!("p(1) . rule same if p(X) then echo(same) . rule edited if p(X) then echo({word}) .");
        let folder = Folder::with(&rules("old"));
        let mut repl = Live::start(&folder);
        repl.ask(":run\nrule edited if p(X) then echo(typed) .");
        folder.write("main.ksl", rules("new") + "rule broken if .");
        assert_eq!(repl.ask(":reload\n:run"), "typed\n1 firing. No match is left.\nYes.\n");
        folder.write("main.ksl", rules("new"));
        assert_has(&repl.ask(":reload\n:run"), &["New or changed: rule edited.", "\nnew\n1 firing."]);
    }

    #[test]
    fn ctrl_c_stops_a_runaway_and_keeps_the_state() {
        // Output is buffered in a pipe, so a lot of it shows that the loop is under way.
        let noise = "if n < 3000 then echo('going round and round') end if";
        for runaway in [":run".into(), format!("while n >= 0 do add 1 to n and {noise} end while .")] {
            let folder = Folder::with(&format!(
                "frame global ; default n is 0 . rule r if n >= 0 then add 1 to n and {noise} ."
            ));
            let mut repl = Live::start(&folder);
            repl.send(&runaway);
            repl.until("round");
            Command::new("sh").args(["-c", &format!("kill -INT {}", repl.0.id())]).status().unwrap();
            assert_has(&repl.ask("echo(min(n, 100)) .\n:undo 2\n:show n"), &["\n100\n", "n is 0"]);
        }
    }
}
