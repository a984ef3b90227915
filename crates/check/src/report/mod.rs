//! What a check or a verdict says to a person, and to CI.
//!
//! Text carries terminal styles. It is written through `anstream`, which drops them where they do
//! not belong.

mod junit;
mod progress;
mod text;
mod timeline;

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
