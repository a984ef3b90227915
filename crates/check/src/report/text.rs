//! Reports for people. Whoever reads one may have nothing else: no gateway, and no manual.

use std::collections::HashSet;

use anstyle::{AnsiColor, Style};
use umavez_verdict::{Finding, Outcome, Verdict, wording};

use super::{Report, timeline};
use crate::{Trial, TrialResult};

const WIDTH: usize = 100;
const INDENT: &str = "            ";
const OUTPUT_LINES_AT_EACH_END: usize = 5;

pub const DIM: Style = Style::new().dimmed();
const BOLD: Style = Style::new().bold();
const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const GREEN: Style = AnsiColor::Green.on_default();

pub fn result_cell(trial: &Trial) -> String {
    let failed = trial.result == TrialResult::Fail;
    let mut rules: Vec<_> = trial
        .findings
        .iter()
        .filter(|each| each.is_error() == failed)
        .map(|each| each.rule)
        .collect();
    rules.dedup();
    let rules = rules.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    match trial.result {
        TrialResult::Pass if rules.is_empty() => format!("{GREEN}pass{GREEN:#}"),
        TrialResult::Pass => format!("{GREEN}pass{GREEN:#}  {YELLOW}warning: {rules}{YELLOW:#}"),
        TrialResult::Fail => format!("{RED}FAIL{RED:#}  {rules}"),
        TrialResult::Inconclusive => format!("{YELLOW}inconclusive{YELLOW:#}"),
        TrialResult::Skipped => {
            format!("{DIM}skipped: {}{DIM:#}", trial.note.as_deref().unwrap_or_default())
        }
    }
}

pub fn check(report: &Report) -> String {
    let with = |result| report.trials.iter().filter(move |trial| trial.result == result);
    // A warning tends to come in many scenarios for one reason, so each rule is shown in full once.
    let mut warned = HashSet::new();
    let warnings = with(TrialResult::Pass).filter(|trial| {
        trial.findings.iter().filter(|finding| warned.insert(finding.rule)).count() > 0
    });
    // Failures come last, where a terminal leaves the reader.
    let shown = warnings.chain(with(TrialResult::Inconclusive)).chain(with(TrialResult::Fail));
    let mut text: String = shown.map(|trial| format!("\n{}", details(trial))).collect();

    let counts = [
        (TrialResult::Fail, "failed"),
        (TrialResult::Inconclusive, "inconclusive"),
        (TrialResult::Pass, "passed"),
        (TrialResult::Skipped, "skipped"),
    ];
    let counts = counts
        .iter()
        .map(|(result, word)| (with(*result).count(), word))
        .filter(|(count, _)| *count > 0);
    let mut summary =
        counts.map(|(count, word)| format!("{count} {word}")).collect::<Vec<_>>().join(", ");
    match with(TrialResult::Pass).filter(|trial| !trial.findings.is_empty()).count() {
        0 => {}
        warned => summary += &format!("; {} with a warning", wording::count(warned, "scenario")),
    }
    if report.trials[0].result != TrialResult::Pass {
        summary += "; the other scenarios wait for a clean run that passes";
    }
    text += &format!("\n{}: {summary}.\n", outcome(report.result));
    text
}

/// The requests in order, the cause, the fix, and how to see it again.
pub fn details(trial: &Trial) -> String {
    let (style, word) = match trial.result {
        TrialResult::Fail => (RED, "FAIL"),
        TrialResult::Inconclusive => (YELLOW, "INCONCLUSIVE"),
        TrialResult::Pass | TrialResult::Skipped => (YELLOW, "WARNING"),
    };
    let route = trial.route.as_ref().map(|route| format!(" on POST {route}")).unwrap_or_default();
    let mut text = format!("{style}{word}{style:#} {BOLD}{}{BOLD:#}{route}\n", trial.scenario);
    text += &paragraph("Scenario", trial.scenario.description());
    text += &block("Requests", timeline::lines(&trial.record));
    for run in trial.record.runs.iter().filter(|run| !run.succeeded() || trial.note.is_some()) {
        text += &block("Output", excerpt(&run.output));
    }
    if let Some(note) = &trial.note {
        text += &paragraph("Problem", note);
    }
    for finding in &trial.findings {
        text += &cause(finding);
    }
    let mut advised = HashSet::new();
    for finding in trial.findings.iter().filter(|finding| advised.insert(&finding.advice)) {
        text += &paragraph("Fix", &finding.advice);
    }
    text + &block("Repeat", [trial.repeat.clone()])
}

fn excerpt(output: &str) -> Vec<String> {
    let lines = output.lines().map(printable).filter(|line| !line.trim().is_empty());
    let mut lines: Vec<String> = lines.collect();
    let middle = OUTPUT_LINES_AT_EACH_END..lines.len().saturating_sub(OUTPUT_LINES_AT_EACH_END);
    if middle.len() > 1 {
        lines.splice(middle, ["...".to_owned()]);
    }
    lines
}

pub fn verdict(verdict: &Verdict) -> String {
    let mut text = String::new();
    for finding in &verdict.findings {
        text += &format!("{}\n", self::finding(finding));
    }
    for note in &verdict.notes {
        text += &format!("{}\n", paragraph("Note", note));
    }
    let errors = verdict.findings.iter().filter(|finding| finding.is_error()).count();
    let warnings = wording::count(verdict.findings.len() - errors, "warning");
    text + &format!(
        "{}: {}, {warnings}.\n",
        outcome(verdict.result),
        wording::count(errors, "error")
    )
}

pub fn finding(finding: &Finding) -> String {
    let requests = wording::list(finding.request_ids.iter().map(ToString::to_string));
    cause(finding) + &paragraph("Fix", &finding.advice) + &paragraph("Requests", &requests)
}

fn cause(finding: &Finding) -> String {
    paragraph(
        if finding.is_error() { "Cause" } else { "Warning" },
        &format!("{}: {}", finding.rule, finding.explanation),
    )
}

fn outcome(outcome: Outcome) -> String {
    let style = match outcome {
        Outcome::Pass => GREEN,
        Outcome::Fail => RED,
        Outcome::Inconclusive => YELLOW,
    };
    format!("{style}{}{style:#}", outcome.to_string().to_uppercase())
}

/// Keys and ids are never split, so that they can be searched for.
fn paragraph(label: &str, text: &str) -> String {
    let whole_words = textwrap::Options::new(WIDTH - INDENT.len())
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    block(label, textwrap::wrap(text, whole_words).into_iter().map(String::from))
}

fn block(label: &str, lines: impl IntoIterator<Item = String>) -> String {
    let margins = [format!("  {BOLD}{label:10}{BOLD:#}")]
        .into_iter()
        .chain(std::iter::repeat(INDENT.to_owned()));
    margins.zip(lines).map(|(margin, line)| format!("{margin}{line}\n")).collect()
}

/// The client's text must not steer the reader's terminal.
pub fn printable(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string().replace(char::is_control, " ")
}
