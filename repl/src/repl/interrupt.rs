//! Ctrl-C. It asks a run to stop between firings or frames, and breaks into one that takes too long about it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{process, thread};

use stagecue_engine::Remote;

use crate::failure::{Failure, Result};

const PATIENCE: Duration = Duration::from_millis(300);

/// The sessions at work, innermost last.
static BUSY: Mutex<Vec<Remote>> = Mutex::new(Vec::new());
static IS_REQUESTED: AtomicBool = AtomicBool::new(false);

fn sessions() -> MutexGuard<'static, Vec<Remote>> {
    BUSY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// With nothing running, Ctrl-C ends a REPL that reads a pipe. At a terminal it is a key, and never gets here.
pub fn install(is_person: bool) -> Result {
    let handler = move || {
        match &sessions()[..] {
            [] if !is_person => process::exit(130),
            busy => {
                IS_REQUESTED.store(!busy.is_empty(), Ordering::Relaxed);
                busy.iter().for_each(Remote::pause);
            }
        }
        thread::sleep(PATIENCE);
        let busy = sessions();
        busy.last().into_iter().filter(|_| is_requested()).for_each(Remote::interrupt);
    };
    ctrlc::set_handler(handler).map_err(Failure::run)
}

/// Whether Ctrl-C was pressed during the present command.
pub fn is_requested() -> bool {
    IS_REQUESTED.load(Ordering::Relaxed)
}

/// Keeps Ctrl-C from breaking into what the present command still has to do, such as recording its outcome.
pub fn dismiss() {
    let busy = sessions();
    IS_REQUESTED.store(false, Ordering::Relaxed);
    busy.iter().for_each(Remote::cancel);
}

/// While it lives, Ctrl-C reaches a session.
pub struct Busy;

pub fn busy(remote: Remote) -> Busy {
    sessions().push(remote);
    Busy
}

impl Drop for Busy {
    fn drop(&mut self) {
        dismiss();
        sessions().pop();
    }
}
