//! Over generated programs: nothing that the REPL does to a session's state changes what the session does next.

use crate::folder::Folder;

const PROGRAMS: u64 = 16;

struct Dice(u64);

impl Dice {
    fn below(&mut self, sides: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % sides
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }
}

fn program(dice: &mut Dice) -> String {
    let mut text = "frame global ; default n is 0 . frame box ; default size is 1 .
        instance a is a box . instance b is a box ; size is 2 . p(1), p(2), q(2, 3) .\n"
        .to_string();
    for rule in 0..3 + dice.below(4) {
        let first = dice.pick(&["p(X)", "q(X, _)", "B is a box and B's size is X", "p(X) and B is a box"]);
        let test = dice.pick(&[
            "X < 4",
            "not q(_, X)",
            "n < 6",
            "exists [ q(X, _) ]",
            "the number of [ p(_) ] < 5",
            "not r(X)",
        ]);
        let mut deeds = vec![
            "remember that p(random(6))",
            "forget that p(X)",
            "remember that q(X, random(4)) and forget that q(_, X)",
            "add 1 to n and remember that p(n mod 5)",
            "C is a new box whose size is random(5)",
            "box's size becomes (X + 1) mod 4",
            "echo(X, random(100))",
        ];
        deeds.extend(first.contains("B is").then_some(["destroy B", "add 1 to B's size"]).into_iter().flatten());
        deeds.extend((test != "not r(X)").then_some("conclude that r(X)"));
        let score = dice.pick(&["", "", " ; score X", " ; prefer newest"]);
        text += &format!("rule r{rule} if {first} and {test} then {}{score} .\n", dice.pick(&deeds));
    }
    let order =
        ["", " ; update ruleset by demoting each selected rule", " ; update ruleset by cyclic rotation of rules"];
    text + &format!("ruleset main contains all rules{} .\n", dice.pick(&order))
}

/// What the steps after a detour print, and the blackboard that they leave.
fn rest(folder: &Folder, detour: &str) -> String {
    let printed = folder.pipe("repl main.ksl", &format!("{detour}\n? 1 is 1\n:step 25 main\n:facts\n:facts box\n"));
    assert!(!printed.errors.contains("error"), "{}\n{detour}\n{}", folder.read("main.ksl"), printed.errors);
    printed.output.split_once("Yes.\n").unwrap().1.into()
}

#[test]
fn undoing_saving_and_reloading_leave_the_rest_of_the_trace_unchanged() {
    let mut firings = 0;
    for seed in 0..PROGRAMS {
        let mut dice = Dice(seed);
        let (text, steps) = (program(&mut dice), 1 + dice.below(8));
        let folder = Folder::with(&text);
        let start = format!(":step {steps} main");
        let straight = rest(&folder, &start);
        let ahead = straight.lines().filter(|line| line.starts_with("[main]")).count().min(4);
        firings += ahead;
        let detours = [
            format!("{start}\n:step {ahead} main\n:undo {ahead}"),
            format!("{start}\n:undo 3\n:redo 3"),
            format!("{start}\n:mark m\n:step 9 main\np(9) .\n:reset\n:goto m"),
            format!("{start}\n:save s.json\n:step 5 main\n:restore s.json"),
            ":restore s.json".into(),
            format!("{start}\n:reload"),
            format!("{start}\nfunction unused(X) = X .\n:drop unused"),
            format!("{start}\n:agenda main\n:whynot r0\n:whynot r2 in main\n:why p(_)\n:why a's size\n:diff"),
        ];
        for detour in detours {
            assert_eq!(rest(&folder, &detour), straight, "seed {seed}\n{text}\n{detour}");
        }
    }
    assert!(firings > PROGRAMS as usize, "the programs hardly run");
}

#[test]
fn going_back_into_a_run_is_the_same_as_stepping_there() {
    let folder = Folder::with(
        "frame global ; default n is 0 . frame box .
         rule count if n < 20 then add 1 to n and remember that rolled(n, random(1000)) .
         ruleset main contains count .",
    );
    assert_eq!(rest(&folder, ":run main\n:back 13"), rest(&folder, ":step 7 main"));
    assert_eq!(rest(&folder, ":run main\n:back 13\n:redo"), rest(&folder, ":run main"));
    assert_eq!(rest(&folder, ":run main\n:back 3\n:redo\n:back 5"), rest(&folder, ":step 15 main"));
}

#[test]
fn a_stage_goes_on_alike_after_undo_back_and_restore_in_the_middle_of_a_motion() {
    let folder = Folder::with(stagecue_rules::Example::named("drink").unwrap().text);
    let rest = |detour: &str| {
        let script = format!("{detour}\n? 1 is 1\n:trace on\n:tick 150\n:save end.json\n");
        let trace = folder.pipe("repl main.ksl", &script).ok().split_once("Yes.\n").unwrap().1.to_string();
        let saved: serde_json::Value = serde_json::from_str(&folder.read("end.json")).unwrap();
        (trace, saved["stage"]["world"].clone())
    };
    let straight = rest(":tick 40\n:save s.json");
    assert!(straight.0.contains("tall_glass's volume") && !straight.1.is_null());
    for detour in [":tick 40\n:tick 100\n:undo", ":tick 200\n:back 160", ":restore s.json", ":tick 9\n:reset\n:tick 40"]
    {
        assert_eq!(rest(detour), straight, "{detour}");
    }
}

#[test]
fn the_export_holds_the_frames_that_lead_to_the_present() {
    let folder = Folder::with(stagecue_rules::Example::named("drink").unwrap().text);
    folder.run("run main.ksl --frames 90 --out run.bvh").ends(0, &[]);
    folder.pipe("repl main.ksl", ":tick 30\n:tick 50\n:undo\ndo play(20) .\n:tick 60\n:back 20\n:out repl.bvh\n").ok();
    assert_eq!(folder.read("repl.john.bvh"), folder.read("run.john.bvh"));
}
