//! The examples that are scenes.

use stagecue_rules::{Stage, trace};

use crate::play::{Play, compile, example};

fn traced(name: &str, seed: u64, frames: u64) -> String {
    let mut session = compile(example(name)).unwrap().session().unwrap();
    session.set_seed(seed);
    let trace = trace(&mut session);
    Stage::play(&mut session, frames).unwrap();
    trace.to_string()
}

#[test]
fn the_trace_of_a_drink_tells_its_story() {
    insta::assert_snapshot!("drink", traced("drink", 0, 900));
}

#[test]
fn a_bow_interrupts_two_tasks_which_both_resume() {
    let play = Play::new(example("interruption")).to(400);
    let story = ["wave_t is suspended", "sway_t is suspended", "bow_t is done", "wave_t resumes", "sway_t is done"];
    assert!(story.map(|note| play.noted(note)).is_sorted());
}

#[test]
fn the_waiter_with_full_hands_tells_his_story() {
    let play = Play::new(example("full_hands")).to(1200);
    let notes = play.notes("").into_iter().filter(|(_, note)| {
        !["swing_t", "hold_t", "is forked", "by default", "activity_i is done"].iter().any(|word| note.contains(word))
    });
    insta::assert_snapshot!("full_hands", notes.map(|(frame, note)| format!("{frame}: {note}\n")).collect::<String>());
}

const CUSTOMERS: [&str; 5] = ["john", "mary", "peter", "anna", "omar"];

/// Everyone does everything that the role is for, between these frames.
fn assert_lively(play: &Play, since: i64) {
    let steps: Vec<_> = play.steps("").into_iter().filter(|step| step.frame >= since).collect();
    let did = |agent: &str, kind: &str| {
        steps.iter().any(|step| step.agent == agent && step.plan.iter().any(|planned| planned == kind))
    };
    for kind in ["call_i", "walk_t", "sit_t", "drink_t", "look_around_i"] {
        CUSTOMERS.iter().for_each(|customer| assert!(did(customer, kind), "{customer} never did {kind}"));
    }
    assert!(CUSTOMERS.iter().any(|customer| did(customer, "cheer_t")));
    assert!(
        did("sam", "serve_i")
            && did("sam", "refill_t")
            && did("walter", "collect_i")
            && did("walter", "dispose_of_glasses_i")
    );
}

#[test]
fn the_bar_runs_itself_from_a_script_that_only_lets_people_in() {
    let play = Play::new(example("bar")).to(6000);
    assert_lively(&play, 0);
    assert!(play.firings("customer_activity_i").iter().any(|(_, rule)| rule == "greet_on_arrival"));
    assert!(
        CUSTOMERS.iter().any(|customer| !play.notes(&format!("{customer} swing_t is dropped for hold_t")).is_empty())
    );
}

#[test]
#[ignore = "plays for nearly an hour of scene time"]
fn the_bar_is_still_lively_after_100_000_frames_and_has_not_grown() {
    let size = |play: &Play| {
        let facts = play.session.predicates().into_iter().map(|(name, arity)| play.session.facts(&name, arity).len());
        facts.sum::<usize>() + play.session.instances("control_node").len() + play.session.instances("process").len()
    };
    let play = Play::new(example("bar")).to(20_000);
    let early = size(&play);
    let play = play.to(100_000);
    assert!(size(&play) < early + 60, "{} against {early}", size(&play));
    assert_lively(&play, 92_000);
}

#[test]
fn one_seed_gives_one_trace() {
    assert_eq!(traced("bar", 7, 2500), traced("bar", 7, 2500));
    assert_ne!(traced("bar", 7, 2500), traced("bar", 8, 2500));
}

#[test]
fn everyone_in_a_crowd_walks_sits_and_drinks() {
    let play = Play::prepared(example("crowd"), |session| session.set_global("agents", 10).unwrap()).to(1500);
    for task in ["walk_t", "sit_t", "drink_t", "stand_t"] {
        let mut agents: Vec<_> = play.steps(task).into_iter().map(|step| step.agent).collect();
        agents.sort();
        agents.dedup();
        assert_eq!(agents.len(), 10, "{task}");
    }
}

#[test]
#[ignore = "checks 300 agents on every frame"]
fn a_large_crowd_keeps_the_limits_and_the_invariants() {
    let play = Play::prepared(example("crowd"), |session| session.set_global("agents", 300).unwrap()).to(1200);
    assert_eq!(play.stage().world().agents().count(), 300);
}
