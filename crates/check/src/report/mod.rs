//! What a check or a verdict says to a person, and to CI.
//!
//! Text carries terminal styles. It is written through `anstream`, which drops them where they do
//! not belong.

mod junit;
mod progress;
mod text;
mod timeline;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use umavez_verdict::Outcome;

pub use junit::verdict as verdict_junit;
pub use progress::Progress;
pub use text::verdict as verdict_text;

use crate::{Trial, TrialResult};

#[derive(Serialize)]
pub struct Report {
    pub result: Outcome,
    /// The clean run comes first.
    #[serde(rename = "scenarios")]
    pub trials: Vec<Trial>,
}

impl Report {
    pub(crate) fn new(trials: Vec<Trial>) -> Self {
        let any = |result| trials.iter().any(|trial| trial.result == result);
        // Asked for scenarios that this flow cannot meet, the check has proved nothing.
        let all_skipped = trials.len() > 1
            && trials[1..].iter().all(|trial| trial.result == TrialResult::Skipped);
        let result = match () {
            () if any(TrialResult::Fail) => Outcome::Fail,
            () if any(TrialResult::Inconclusive) || all_skipped => Outcome::Inconclusive,
            () => Outcome::Pass,
        };
        Self { result, trials }
    }

    /// What follows the table: each failure in full, the warnings, and the result.
    pub fn text(&self) -> String {
        text::check(self)
    }

    pub fn junit(&self) -> Result<String, quick_junit::SerializeError> {
        junit::check(self)
    }
}

/// A reader that has gone, as `head` does, must not change the exit code.
pub fn print(text: &str) {
    let _ = anstream::stdout().write_all(text.as_bytes());
}

#[derive(Debug, thiserror::Error)]
#[error("cannot write {path:?}")]
pub struct SaveError {
    path: PathBuf,
    source: io::Error,
}

/// Makes the file's folder too, since in CI it is seldom there yet.
pub fn save(path: &Path, text: &str) -> Result<(), SaveError> {
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    folder
        .and_then(|()| std::fs::write(path, text))
        .map_err(|source| SaveError { path: path.into(), source })
}
