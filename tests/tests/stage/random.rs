//! Scripts made at random, to find what no chosen scene would.

use std::fmt::Write;
use std::ops::Range;
use std::thread;

use crate::play::Play;

const CAST: [(&str, &str); 6] = [
    ("sam", "barman"),
    ("walter", "waiter"),
    ("john", "customer"),
    ("mary", "customer"),
    ("peter", "customer"),
    ("anna", "agent"),
];
const SOURCES: [&str; 6] = ["special", "script", "message", "reaction", "default", "continuation"];
const LAST_ENTRY: u64 = 1500;

struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) % limit
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }

    fn agent(&mut self) -> &'static str {
        self.pick(&CAST).0
    }

    /// An instruction and its arguments.
    fn goal(&mut self) -> (&'static str, String) {
        let (other, arm) = (self.agent(), self.pick(&["l_arm", "r_arm", "[]"]));
        let glass = self.pick(&["glass_a", "glass_c", "glass_e", "glass_g"]);
        let place = self.pick(&["counter", "table_a", "table_b", "table_c"]);
        match self.below(16) {
            0 => ("sit_i", self.pick(&["[]", "green_chair", "chair_a1"]).into()),
            1 => ("stand_up_i", "[]".into()),
            2 => ("walk_to_i", self.pick(&[place, other, glass, "door_a", "restaurant_area"]).into()),
            3 | 4 => ("pick_up_i", format!("{glass}, {arm}")),
            5 => ("put_i", self.pick(&[place, "[]"]).into()),
            6 | 7 => ("drink_i", self.pick(&[glass, "[]"]).into()),
            8 | 9 => ("wave_i", format!("{other}, {arm}")),
            10 => ("meet_i", other.into()),
            11 => ("call_i", other.into()),
            12 => ("cheer_i", other.into()),
            13 => ("glance_i", other.into()),
            14 => ("order_i", "[]".into()),
            _ => ("look_around_i", "[]".into()),
        }
    }
}

fn script(seed: u64) -> String {
    let dice = &mut Dice(seed);
    let mut text =
        "use bar_room .\naction begin(Agent, Source, Goal) ; do remember that candidate(Agent, Source, Goal) .\n"
            .to_string();
    for (name, role) in CAST {
        writeln!(text, "script(0, time({}), create({name}, {role}, [attr(place, door_a)])) .", dice.below(100))
            .unwrap();
    }
    for number in 1..=40 {
        let (agent, (kind, arguments)) = (dice.agent(), dice.goal());
        let when = match dice.below(6) {
            0 => format!("followup({})", dice.below(number)),
            _ => format!("time({})", 100 + dice.below(LAST_ENTRY - 100)),
        };
        let what = match dice.below(12) {
            0 => format!("stop({agent})"),
            1..6 => format!("exec(begin({agent}, {}, [{kind}, {arguments}]))", dice.pick(&SOURCES)),
            _ => format!("action({agent}, {kind}, [{arguments}])"),
        };
        writeln!(text, "script({number}, {when}, {what}) .").unwrap();
    }
    text
}

/// The invariants hold throughout, and every entry comes to an end.
fn play_script(seed: u64) {
    let mut play = Play::prepared(&script(seed), |session| session.set_seed(seed)).to(LAST_ENTRY as i64);
    while !play.session.instances("cue").is_empty() {
        assert!(play.frame() < 12_000, "the script never ends\n{}", script(seed));
        play.tick();
    }
}

fn play_scripts(seeds: Range<u64>) {
    let fails = |&seed: &u64| {
        let thread = thread::Builder::new().name(format!("seed {seed}"));
        thread.spawn(move || play_script(seed)).unwrap().join().is_err()
    };
    assert_eq!(seeds.filter(fails).collect::<Vec<_>>(), [0; 0]);
}

#[test]
fn a_few_random_scripts_break_no_invariant() {
    play_scripts(0..4);
}

#[test]
#[ignore = "takes minutes"]
fn two_hundred_random_scripts_break_no_invariant() {
    play_scripts(4..204);
}
