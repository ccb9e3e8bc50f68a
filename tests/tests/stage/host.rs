//! A stage in a Rust program.

use stagecue_bas::{Angles, Command};
use stagecue_engine::{Program, Source};
use stagecue_rules::{Motions, Stage, check_scene, uses_stage};

use crate::play::{Play, compile, example};

#[test]
fn a_host_can_add_a_motion_command() {
    let scene = "use stage . instance john is an agent .
        frame bow_t is a kind of task ; default resource_list is [torso] .
        relation bow_t(Agent, Instance) if send(Agent, Instance, cmd2(bow, 30), {}) .
        script(1, time(0), action(john, bow_t, [])) .";
    let motions =
        Motions::default().with("bow", 1, |given| Ok(Command::Bend(Angles { turn: 0.0, lean: given.number(0)? })));
    let program = motions.install(Program::builder()).source(Source::new("scene.ksl", scene)).compile().unwrap();
    assert_eq!((motions.check_scene(program.checked()).len(), check_scene(program.checked()).len()), (0, 1));
    let mut session = program.session().unwrap();
    Stage::play(&mut session, 60).unwrap();
    assert!(!Stage::of(&session).unwrap().agent(&"john".into()).unwrap().is_upright());
}

#[test]
fn a_stage_that_is_saved_and_restored_in_mid_step_plays_on_as_before() {
    let mut play = Play::new(example("bar")).to(500);
    let saved = serde_json::to_string(play.stage()).unwrap();
    play.session.set_host(serde_json::from_str::<Stage>(&saved).unwrap());
    assert!(play.to(900).stage().world() == Play::new(example("bar")).to(900).stage().world());
}

#[test]
fn restart_empties_the_stage_and_plays_the_scene_again() {
    let mut session = compile(example("drink")).unwrap().session().unwrap();
    Stage::play(&mut session, 100).unwrap();
    let first = Stage::of(&session).unwrap().world().clone();
    session.execute(Source::new("again", "restart and play(100)")).unwrap();
    assert!(*Stage::of(&session).unwrap().world() == first);
}

#[test]
fn a_program_without_a_stage_says_so_when_it_is_ticked() {
    let program = compile("play(hamlet) . rule r if play(Title) then echo(Title) .").unwrap();
    assert!(!uses_stage(&program));
    assert!(Stage::tick(&mut program.session().unwrap()).unwrap_err().to_string().contains("`use stage`"));
}
