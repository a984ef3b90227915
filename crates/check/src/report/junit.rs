//! JUnit XML. A failure is a failure, what is inconclusive is an error, and a warning is output.

use chrono::{DateTime, Utc};
use quick_junit::{NonSuccessKind, SerializeError, TestCase, TestCaseStatus, TestSuite};
use umavez_verdict::{Finding, Outcome, Verdict};

use super::{Report, Subject, text};
use crate::trial::{Trial, TrialResult};

pub fn check(report: &Report) -> Result<String, SerializeError> {
    let mut cases: Vec<TestCase> = report.trials.iter().map(trial_case).collect();
    if report.result == Outcome::Inconclusive
        && report.trials.iter().all(|each| each.result != TrialResult::Inconclusive)
    {
        cases.push(inconclusive(
            "check",
            "This flow cannot meet any of the scenarios that were asked for.",
        ));
    }
    let Subject { finished_at, profile, command } = &report.subject;
    document("umavez check", *finished_at, &[("profile", profile), ("command", command)], cases)
}

pub fn verdict(verdict: &Verdict) -> Result<String, SerializeError> {
    let finding_case = |finding: &Finding| {
        let details = plain(&text::finding(finding));
        let status =
            if finding.is_error() { failure(finding, &details) } else { TestCaseStatus::success() };
        let mut case = TestCase::new(format!("{}: {}", finding.rule, finding.explanation), status);
        case.set_system_out(details);
        case
    };
    let mut cases: Vec<TestCase> = verdict.findings.iter().map(finding_case).collect();
    match verdict.result {
        Outcome::Pass => cases.push(TestCase::new("verdict", TestCaseStatus::success())),
        Outcome::Inconclusive => cases.push(inconclusive("verdict", &verdict.notes.join(" "))),
        Outcome::Fail => {}
    }
    document("umavez verdict", Utc::now(), &[], cases)
}

fn trial_case(trial: &Trial) -> TestCase {
    let details = plain(&text::details(trial, 0));
    let mut status = match (trial.result, trial.findings.first()) {
        (TrialResult::Fail, Some(gravest)) => failure(gravest, &details),
        (TrialResult::Pass, _) => TestCaseStatus::success(),
        (TrialResult::Skipped, _) => TestCaseStatus::skipped(),
        _ => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    if let Some(note) = trial.note.as_ref().filter(|_| trial.result != TrialResult::Fail) {
        status.set_message(note);
    }
    let name = match &trial.sequence.0[..] {
        [only]
            if (only.run, only.nth) == (1, 1)
                && let Some(route) = trial.route() =>
        {
            format!("{} {route}", only.kind)
        }
        _ => trial.sequence.to_string(),
    };
    let mut case = TestCase::new(name, status);
    case.set_time(trial.took);
    if trial.result == TrialResult::Inconclusive
        || trial.result == TrialResult::Pass && !trial.findings.is_empty()
    {
        case.set_system_out(details);
    }
    case
}

fn failure(finding: &Finding, details: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status
        .set_type(finding.rule.to_string())
        .set_message(&finding.explanation)
        .set_description(details);
    status
}

fn inconclusive(name: &str, why: &str) -> TestCase {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message(why);
    TestCase::new(name, status)
}

fn document(
    name: &str,
    at: DateTime<Utc>,
    properties: &[(&str, &str)],
    cases: Vec<TestCase>,
) -> Result<String, SerializeError> {
    let mut suite = TestSuite::new(name);
    suite.set_timestamp(at).add_properties(properties.iter().copied());
    for mut case in cases {
        case.set_classname(name);
        suite.add_test_case(case);
    }
    let mut report = quick_junit::Report::new(name);
    report.add_test_suite(suite);
    Ok(report.to_string()?.replace(is_forbidden_in_xml, "\u{fffd}"))
}

/// XML 1.0 has no way to write these, even as references.
fn is_forbidden_in_xml(character: char) -> bool {
    matches!(character, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}')
}

fn plain(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}
