//! Standard output and standard error, kept in order.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Stdout, Write};
use std::process;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError};

use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, WeakProgressBar};

static OUTPUT: LazyLock<Mutex<BufWriter<Stdout>>> = LazyLock::new(|| {
    let capacity = if io::stdout().is_terminal() { 0 } else { 32 << 10 };
    Mutex::new(BufWriter::with_capacity(capacity, io::stdout()))
});

static PROGRESS: Mutex<Option<WeakProgressBar>> = Mutex::new(None);
static OUTLIVES_PIPE: AtomicBool = AtomicBool::new(false);

/// Writes to standard output. If its reader has gone, the process ends quietly.
pub fn print(text: impl AsRef<[u8]>) {
    let write = || with_output(|output| output.write_all(text.as_ref()));
    match PROGRESS.lock().unwrap_or_else(PoisonError::into_inner).as_ref().and_then(WeakProgressBar::upgrade) {
        Some(bar) => bar.suspend(write),
        None => write(),
    }
}

pub fn flush() {
    with_output(Write::flush);
}

/// Writes to standard error, after all that was printed before.
pub fn tell(text: impl AsRef<str>) {
    flush();
    // There is nowhere left to report a failure of standard error.
    let _ = AutoStream::auto(io::stderr()).write_all(text.as_ref().as_bytes());
}

/// Whether standard output should be in colour. It heeds `NO_COLOR`.
pub fn is_coloured() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

/// Keeps a progress bar from being drawn over what the program prints on the same terminal.
pub fn keep_below(bar: &ProgressBar) {
    if io::stdout().is_terminal() {
        *PROGRESS.lock().unwrap_or_else(PoisonError::into_inner) = Some(bar.downgrade());
    }
}

/// Makes a closed pipe discard output instead, for a command that has files to write or a verdict to give.
pub fn outlive_pipe() {
    OUTLIVES_PIPE.store(true, Ordering::Relaxed);
}

fn with_output(write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) {
    match write(&mut OUTPUT.lock().unwrap_or_else(PoisonError::into_inner)) {
        Ok(()) => {}
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            let _ = writeln!(io::stderr(), "error: cannot write to standard output: {error}");
            process::exit(1);
        }
        Err(_) if OUTLIVES_PIPE.load(Ordering::Relaxed) => {}
        Err(_) => process::exit(0),
    }
}

/// Standard output as a writer.
pub struct Console;

impl Write for Console {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        print(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        flush();
        Ok(())
    }
}

/// `1 rule`, `2 rules`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
