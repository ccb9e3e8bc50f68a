//! Stopping a session from outside it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use crate::Session;

const PAUSE: u8 = 1;
const INTERRUPT: u8 = 2;

/// Stops a session from another thread, a signal handler or a listener. Each request is obeyed once.
#[derive(Clone, Debug, Default)]
pub struct Remote(Arc<AtomicU8>);

impl Remote {
    /// Makes [`Session::run`] return [`Stop::Paused`](crate::Stop::Paused) before its next firing.
    pub fn pause(&self) {
        self.0.fetch_or(PAUSE, Ordering::Relaxed);
    }

    /// Makes whatever is running end with [`Error::Interrupted`](crate::Error::Interrupted). What it has done stays.
    pub fn interrupt(&self) {
        self.0.fetch_or(INTERRUPT, Ordering::Relaxed);
    }

    /// Withdraws the requests that have not been obeyed.
    pub fn cancel(&self) {
        self.0.store(0, Ordering::Relaxed);
    }
}

/// The session's end of its remote. A fork gets its own.
#[derive(Default)]
pub struct Signals(Remote);

impl Clone for Signals {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Signals {
    #[inline]
    pub fn is_signalled(&self) -> bool {
        self.0.0.load(Ordering::Relaxed) != 0
    }

    #[inline]
    fn take(&self, signal: u8) -> bool {
        self.is_signalled() && self.0.0.fetch_and(!signal, Ordering::Relaxed) & signal != 0
    }

    #[inline]
    pub fn take_interrupt(&self) -> bool {
        self.take(INTERRUPT)
    }

    pub fn take_pause(&self) -> bool {
        self.take(PAUSE)
    }
}

impl Session {
    /// A handle that can stop this session.
    pub fn remote(&self) -> Remote {
        self.remote.0.clone()
    }
}
