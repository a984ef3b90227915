//! What a check or a verdict says to a person, and to CI.
//!
//! Text carries terminal styles. It is written through `anstream`, which drops them where they do
//! not belong.

mod causes;
mod junit;
pub mod outline;
mod progress;
mod text;
mod timeline;
mod untested;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use chrono::{DateTime, SecondsFormat, Utc};
use serde_json::{Value, json};
use umavez_verdict::Outcome;

pub use junit::verdict as verdict_junit;
pub use progress::Progress;
pub use text::verdict as verdict_text;
pub use timeline::{Entry, deed};

use crate::Plan;
use crate::judgement::{Baseline, Variation};
use crate::trial::Trial;
pub use crate::trial::TrialResult;

pub struct Report {
    pub result: Outcome,
    subject: Subject,
    /// The shortest first, so the clean run leads.
    trials: Vec<Trial>,
    /// `None` when `--scenario` chose the sequences.
    depth: Option<usize>,
    untested: Vec<String>,
}

/// What was checked and when, so that nobody takes an old report for a new one.
pub struct Subject {
    pub finished_at: DateTime<Utc>,
    pub profile: String,
    /// As a shell would read it.
    pub command: String,
}

impl Subject {
    pub fn date(&self) -> String {
        self.finished_at.to_rfc3339_opts(SecondsFormat::Secs, true)
    }
}

impl Report {
    pub(crate) fn new(
        plan: &Plan,
        baseline: &Baseline,
        mut trials: Vec<Trial>,
        variation: Variation,
    ) -> Self {
        let depth = plan.scenarios.is_empty().then_some(plan.depth);
        let untested = untested::list(plan, baseline, &trials, variation);
        // The search also tries steps that turn out not to apply. Only the basic ones are worth a line.
        trials.retain(|trial| {
            let is_basic = matches!(&trial.sequence.0[..], [only] if only.kind.is_basic());
            trial.result != TrialResult::Skipped || depth.is_none() || is_basic
        });
        let any = |result| trials.iter().any(|trial| trial.result == result);
        // Asked for scenarios that this flow cannot meet, the check has proved nothing.
        let all_skipped = trials.len() > 1
            && trials[1..].iter().all(|trial| trial.result == TrialResult::Skipped);
        let result = match () {
            () if any(TrialResult::Fail) => Outcome::Fail,
            () if any(TrialResult::Inconclusive) || all_skipped => Outcome::Inconclusive,
            () => Outcome::Pass,
        };
        let subject = Subject {
            finished_at: Utc::now(),
            profile: plan.profile.name.clone(),
            command: plan.command_line(),
        };
        Self { result, subject, depth, untested, trials }
    }

    /// How many sequences were played to their last step.
    fn sequences(&self) -> usize {
        self.trials.iter().filter(|trial| trial.result != TrialResult::Skipped).count()
    }

    pub fn text(&self) -> String {
        text::check(self)
    }

    pub fn json(&self) -> Value {
        let scenario = |trial: &Trial| {
            json!({
                "name": trial.sequence.name(),
                "route": trial.route(),
                "sequence": trial.sequence.to_string(),
                "result": trial.result,
                "findings": trial.findings,
                "note": trial.note,
                "repeat": trial.repeat,
            })
        };
        let causes = causes::of(&self.trials, TrialResult::Fail).into_iter().map(|cause| {
            let causes::Cause { trial, others } = cause;
            json!({"rules": causes::rules(trial), "sequence": trial.sequence.to_string(), "others": others, "repeat": trial.repeat})
        });
        json!({
            "result": self.result,
            "date": self.subject.date(),
            "profile": self.subject.profile,
            "command": self.subject.command,
            "depth": self.depth,
            "sequences": self.sequences(),
            "untested": self.untested,
            "causes": Value::from_iter(causes),
            "scenarios": Value::from_iter(self.trials.iter().map(scenario)),
        })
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
