//! How far the search has come, on standard error.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

const ERASE_LINE: &str = "\r\x1b[K";

/// A log keeps every line, so it gets one only this often.
const LOG_EVERY: Duration = Duration::from_secs(10);

pub struct Progress {
    is_terminal: bool,
    last_logged: Instant,
}

impl Default for Progress {
    fn default() -> Self {
        Self { is_terminal: io::stderr().is_terminal(), last_logged: Instant::now() }
    }
}

// A reader that has gone, as `head` does, is no reason to stop the check half cleaned up.
impl Progress {
    /// More are found as the search goes on, so `left` is an estimate.
    pub(crate) fn searching(&mut self, done: usize, left: usize) {
        let line = format!("{done} sequences played, about {left} left");
        self.status(&line);
        if !self.is_terminal && self.last_logged.elapsed() >= LOG_EVERY {
            self.say(&line);
        }
    }

    /// Writes a line that stays.
    pub fn say(&mut self, line: &str) {
        self.status("");
        self.last_logged = Instant::now();
        let _ = writeln!(io::stderr(), "{line}");
    }

    /// Replaces the line that a terminal shows.
    pub fn status(&self, line: &str) {
        if self.is_terminal {
            let _ = write!(io::stderr(), "{ERASE_LINE}{line}");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.status("");
    }
}
