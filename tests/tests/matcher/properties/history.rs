//! Going back to a state, by any road, leaves the rest of the trace as it would have been.

use proptest::prelude::*;
use proptest::sample::Index;
use stagecue_engine::{Program, Session, Value};
use stagecue_tests::generate::{Plan, RULESETS, Size, plans};
use stagecue_tests::naive;

use super::{assert_same_lines, effort, lines, share};
use crate::compile;

/// A generated program, played by a host in moves: each step of its script, then two firings twice, so that some moves
/// end in the middle of an invocation.
struct Game {
    text: String,
    program: Program,
    moves: usize,
    /// A move to go back to.
    middle: usize,
    /// What an undisturbed session prints from there on.
    rest: Vec<String>,
}

impl Game {
    fn new(plan: &Plan, middle: Index) -> Result<Self, TestCaseError> {
        prop_assume!(naive::run(&compile(&plan.text()).checked().program, effort(Size::Small)).end.is_ok());
        let (text, steps) = plan.text_with_actions();
        let moves = 3 * steps;
        let mut game = Self { program: compile(&text), text, moves, middle: middle.index(moves), rest: Vec::new() };
        game.rest = game.finish(&mut game.begin());
        Ok(game)
    }

    fn begin(&self) -> Session {
        let mut session = start(&self.program);
        (0..self.middle).for_each(|turn| drop(play(&mut session, turn)));
        session
    }

    fn finish(&self, session: &mut Session) -> Vec<String> {
        (self.middle..self.moves).flat_map(|turn| play(session, turn)).collect()
    }
}

/// A session, without what its launches printed while it loaded.
fn start(program: &Program) -> Session {
    let mut session = program.session().unwrap();
    session.take_output();
    session
}

fn play(session: &mut Session, turn: usize) -> Vec<String> {
    let step = turn / 3;
    if turn.is_multiple_of(3) {
        session.call(&format!("step{step}"), &[]).unwrap();
    } else {
        let fuel = session.global("fuel").unwrap().as_i64().unwrap();
        session.set_global("limit", Value::Int(fuel + 5)).unwrap();
        session.run_for(Some(RULESETS[step % RULESETS.len()]), 2).unwrap();
    }
    lines(&format!("move {turn}\n{}", session.take_output()))
}

proptest! {
    #![proptest_config(share(25))]

    #[test]
    fn saving_and_restoring_leaves_the_rest_of_the_trace_unchanged(plan in plans(Size::Small), middle: Index) {
        let game = Game::new(&plan, middle)?;
        let mut saver = game.begin();
        let file = serde_json::to_string(&saver.save().unwrap()).unwrap();
        assert_same_lines(&game.finish(&mut saver), &game.rest)?;

        for mut session in [start(&compile(&game.text)), saver] {
            session.restore(&serde_json::from_str(&file).unwrap()).unwrap();
            assert_same_lines(&game.finish(&mut session), &game.rest)?;
        }
    }

    #[test]
    fn undoing_or_redoing_leaves_the_rest_of_the_trace_unchanged(plan in plans(Size::Small), middle: Index) {
        let game = Game::new(&plan, middle)?;
        let mut session = start(&game.program);
        let mut mark_and_play = |turn| (session.checkpoint().unwrap(), play(&mut session, turn)).0;
        let marks: Vec<_> = (0..game.moves).map(&mut mark_and_play).collect();
        for by_way_of in [game.middle, 0] {
            session.rewind(&marks[by_way_of]).unwrap();
            session.rewind(&marks[game.middle]).unwrap();
            assert_same_lines(&game.finish(&mut session), &game.rest)?;
        }
    }

    #[test]
    fn reloading_unchanged_text_changes_nothing(plan in plans(Size::Small), middle: Index) {
        let game = Game::new(&plan, middle)?;
        let mut session = game.begin();
        session.reload(&compile(&game.text)).unwrap();
        assert_same_lines(&game.finish(&mut session), &game.rest)?;
    }

    #[test]
    fn looking_at_the_agenda_or_playing_a_copy_changes_nothing(plan in plans(Size::Small), middle: Index) {
        let game = Game::new(&plan, middle)?;
        let mut session = game.begin();
        assert_same_lines(&game.finish(&mut session.clone()), &game.rest)?;
        for ruleset in RULESETS {
            session.agenda(Some(ruleset), 5).unwrap();
        }
        assert_same_lines(&game.finish(&mut session), &game.rest)?;
    }
}
