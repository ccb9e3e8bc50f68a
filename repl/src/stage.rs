//! Playing a stage from the command line.

use indicatif::{ProgressBar, ProgressStyle};
use stagecue_engine::{Error, Session};
use stagecue_rules::Stage;

use crate::console;
use crate::export::Export;
use crate::failure::Failure;

/// Plays frames, each of which goes to the session's [`Export`] if it has one. `after_each` follows each frame.
pub fn play(session: &mut Session, frames: u64, mut after_each: impl FnMut()) -> Result<(), Error> {
    let export = session.host::<Export>().cloned();
    let end = Stage::of(session).map_or(0, Stage::frames_played).saturating_add(frames);
    for _ in 0..frames {
        Stage::tick(session)?;
        if let Some(export) = &export {
            export.capture(session, end).map_err(refused)?;
        }
        after_each();
    }
    Ok(())
}

/// Plays with a progress bar, once it is clear that this takes a while.
pub fn play_with_progress(session: &mut Session, frames: u64) -> Result<(), Error> {
    session.host::<Export>().map_or(Ok(()), |export| export.check_agents(session)).map_err(refused)?;
    let style = ProgressStyle::with_template("{bar:40} frame {pos} of {len}, {eta} left");
    let bar = ProgressBar::new(frames).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let mut played = 0;
    let outcome = play(session, frames, || {
        played += 1;
        if bar.elapsed().as_millis() > 500 {
            console::keep_below(&bar);
            bar.set_position(played);
        }
    });
    bar.finish_and_clear();
    outcome
}

fn refused(refusal: Failure) -> Error {
    Error::Load(refusal.diagnostics().into())
}
