//! A game's loop: it ticks a stage, draws the poses, passes on what the player does, and adds a motion command.
//!
//! `cargo run -p stagecue-rules --example game_loop`

use stagecue_bas::{Command, FRAME_RATE, Hand, Joint, Key, Side, Vec3};
use stagecue_engine::{Error, Program, Session};
use stagecue_rules::{Arguments, Motions, Stage};

const SCENE: &str = "
    use stage .

    frame sentry is a kind of agent ; default activity is patrol_i .
    frame patrol_i is a kind of instruction ;
      default plan is [[walk_to_i, spot(3, 0, 90)], [walk_to_i, spot(0, 0, 270)]] .
    instance otto is a sentry .

    frame salute_t is a kind of task ; default resource_list is [r_arm] and default category is signal .
    relation salute_t(Agent, Instance) if send(Agent, Instance, salute(r_arm), {}) .

    rule obey
      if pressed(salute) and S is a sentry
      then forget that pressed(salute) and remember that candidate(S, script, salute_t) .";

/// The frame in which this game's player presses a key.
const KEY_PRESS: u32 = 45;

/// Brings a hand to the brow, holds it there, and lowers it.
fn salute(given: &Arguments) -> Result<Command, Error> {
    let side = given.arm(0)?;
    let brow = Hand::At { wrist: Vec3::new(0.02, 0.2, 0.2), elbow: 60.0, roll: 60.0 };
    let key = |hand| {
        let [left, right] = Side::BOTH.map(|each| (each == side).then_some(hand));
        Key { left, right, frames: 15, ..Key::default() }
    };
    Ok(Command::Gesture(vec![key(brow), key(brow), key(Hand::Rest)]))
}

/// Where a renderer would take every joint of every agent, this takes two.
fn hips_and_hand(session: &Session) -> Option<(Vec3, Vec3)> {
    let pose = Stage::of(session)?.agent(&"otto".into())?.pose();
    Some((pose.hips, pose.joint(Joint::RightHand).position))
}

fn play(mut draw: impl FnMut(u32, Vec3, Vec3)) -> Result<(), Error> {
    let motions = Motions::default().with("salute", 1, salute);
    let mut session = motions.install(Program::builder()).source(SCENE).compile()?.session()?;
    for frame in 0..6 * FRAME_RATE {
        if frame == KEY_PRESS {
            session.remember("pressed", &["salute".into()])?;
        }
        Stage::tick(&mut session)?;
        if let Some((hips, hand)) = hips_and_hand(&session) {
            draw(frame, hips, hand);
        }
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    play(|frame, hips, hand| {
        if frame % 10 == 0 {
            let figure = if hand.y > 1.4 { "o7" } else { "o" };
            println!("{frame:4} |{}{figure}", " ".repeat((10.0 * hips.x + 2.0) as usize));
        }
    })
}

#[test]
fn the_sentry_salutes_on_the_key_and_patrols_on() {
    let mut drawn = Vec::new();
    play(|_, hips, hand| drawn.push((hips.x, hand.y > 1.4))).unwrap();
    let raised: Vec<u32> = (0..).zip(&drawn).filter(|(_, drawn)| drawn.1).map(|(frame, _)| frame).collect();
    assert!(raised.len() >= 15 && raised.iter().all(|frame| (KEY_PRESS..KEY_PRESS + 90).contains(frame)), "{raised:?}");
    assert!(drawn.iter().any(|drawn| drawn.0 > 2.8));
}
