//! A report as plain data, for whoever presents it in another form.

use umavez_evidence::Evidence;
use umavez_verdict::{Finding, Outcome};

use super::timeline::{self, Entry};
use super::{Report, Subject, causes, text};
use crate::trial::{Trial, TrialResult};

pub struct Outline<'a> {
    pub result: Outcome,
    pub subject: &'a Subject,
    /// `None` when `--scenario` chose the sequences.
    pub depth: Option<usize>,
    /// Failures, then what could not be judged, then warnings.
    pub causes: Vec<Cause<'a>>,
    /// The shortest first.
    pub cases: Vec<Case<'a>>,
    /// Each is a clause that starts with what was not tested.
    pub untested: &'a [String],
}

/// One sequence that was tried.
pub struct Case<'a> {
    pub steps: Vec<Step>,
    pub result: TrialResult,
    pub findings: &'a [Finding],
    /// Why it was skipped or inconclusive.
    pub note: Option<&'a str>,
    /// The shell command that plays it alone.
    pub repeat: &'a str,
}

pub struct Step {
    pub name: String,
    /// A method and a route, an event's type, or nothing for a step between runs.
    pub place: String,
    pub description: &'static str,
}

/// The shortest sequence that shows one bug.
pub struct Cause<'a> {
    pub case: Case<'a>,
    /// How many other sequences show it.
    pub others: usize,
    pub fix: Option<String>,
    pub evidence: &'a Evidence,
    pub timeline: Vec<Entry<'a>>,
    /// Lines that the command and the application printed.
    pub output: Vec<String>,
}

impl Report {
    pub fn outline(&self) -> Outline<'_> {
        let results = [TrialResult::Fail, TrialResult::Inconclusive, TrialResult::Pass];
        let causes = results.into_iter().flat_map(|result| causes::of(&self.trials, result));
        Outline {
            result: self.result,
            subject: &self.subject,
            depth: self.depth,
            causes: causes.map(cause).collect(),
            cases: self.trials.iter().map(case).collect(),
            untested: &self.untested,
        }
    }
}

fn case(trial: &Trial) -> Case<'_> {
    let steps = trial.sequence.0.iter().map(|step| Step {
        name: step.kind.to_string(),
        place: step.shown_place(),
        description: step.kind.description(),
    });
    Case {
        steps: steps.collect(),
        result: trial.result,
        findings: &trial.findings,
        note: trial.note.as_deref(),
        repeat: &trial.repeat,
    }
}

fn cause(causes::Cause { trial, others }: causes::Cause<'_>) -> Cause<'_> {
    Cause {
        case: case(trial),
        others,
        fix: trial.findings.first().map(|gravest| causes::fix(trial, gravest)),
        evidence: trial.record.evidence(),
        timeline: timeline::entries(&trial.record),
        output: [text::command_output(trial), text::application_output(trial)].concat(),
    }
}
