//! Reports for people. Whoever reads one may have nothing else: no gateway, and no manual.

use anstyle::{AnsiColor, Style};
use umavez_verdict::{Finding, Outcome, Rule, Verdict, wording};

use super::{Report, Subject, causes, timeline};
use crate::trial::{Trial, TrialResult};

const WIDTH: usize = 100;
const INDENT: &str = "            ";
const OUTPUT_LINES_AT_EACH_END: usize = 5;

const DIM: Style = Style::new().dimmed();
const BOLD: Style = Style::new().bold();
const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const GREEN: Style = AnsiColor::Green.on_default();

fn result_cell(trial: &Trial) -> String {
    let rules = Vec::from_iter(causes::rules(trial).iter().map(ToString::to_string)).join(", ");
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
    let Subject { profile, command, .. } = &report.subject;
    let (date, command) = (report.subject.date(), printable(command));
    let mut text = format!("{DIM}Checked at {date}, in the {profile} profile: {command}{DIM:#}\n");
    if report.depth.is_none() {
        text += &format!("\n{}", table(&report.trials));
    }
    let [warnings, unjudged, failures] =
        [TrialResult::Pass, TrialResult::Inconclusive, TrialResult::Fail]
            .map(|result| causes::of(&report.trials, result));
    // Failures come last, where a terminal leaves the reader. Beside them, a warning gets only its gist.
    for cause in &warnings {
        text += &format!(
            "\n{}",
            if failures.is_empty() {
                details(cause.trial, cause.others)
            } else {
                gist(cause.trial)
            }
        );
    }
    for cause in unjudged.iter().chain(&failures) {
        text += &format!("\n{}", details(cause.trial, cause.others));
    }

    let count = |result| report.trials.iter().filter(|trial| trial.result == result).count();
    let counts = [
        (count(TrialResult::Fail), "failed"),
        (count(TrialResult::Inconclusive), "inconclusive"),
        (if report.depth.is_none() { count(TrialResult::Pass) } else { 0 }, "passed"),
        (if report.depth.is_none() { count(TrialResult::Skipped) } else { 0 }, "skipped"),
    ];
    let counts = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, word)| format!("{count} {word}"));
    let searched = report.depth.map(|depth| {
        format!("{} to depth {depth}", wording::count(report.sequences(), "sequence"))
    });
    let mut clauses = vec![Vec::from_iter(searched.into_iter().chain(counts)).join(", ")];
    clauses.extend((!failures.is_empty()).then(|| wording::count(failures.len(), "cause")));
    clauses.extend((!warnings.is_empty()).then(|| wording::count(warnings.len(), "warning")));
    // What was left out matters only when nothing was found. With `--scenario`, the first clause
    // only says that the other sequences were not played, which the user knows.
    let untested = report
        .untested
        .iter()
        .skip(usize::from(report.depth.is_none() && report.trials[0].result == TrialResult::Pass));
    clauses.extend(untested.filter(|_| failures.is_empty() || report.trials.len() == 1).cloned());
    format!("{text}\n{}: {}.\n", outcome(report.result), clauses.join("; "))
}

fn table(trials: &[Trial]) -> String {
    let place = |trial: &Trial| match &trial.sequence.0[..] {
        [first, ..] if !first.place.is_empty() => trial.route().unwrap_or(&first.place).to_owned(),
        _ => "-".to_owned(),
    };
    let names = trials.iter().map(|trial| trial.sequence.name().len()).fold(18, usize::max);
    let places = trials.iter().map(|trial| place(trial).len()).fold("ROUTE".len(), usize::max);
    let rows = trials.iter().map(|trial| {
        format!(
            "{:names$}  {:places$}  {}\n",
            trial.sequence.name(),
            place(trial),
            result_cell(trial)
        )
    });
    format!(
        "{DIM}{:names$}  {:places$}  RESULT{DIM:#}\n{}",
        "SCENARIO",
        "ROUTE",
        String::from_iter(rows)
    )
}

fn heading(trial: &Trial) -> String {
    let (style, word) = match trial.result {
        TrialResult::Fail => (RED, "FAIL"),
        TrialResult::Inconclusive => (YELLOW, "INCONCLUSIVE"),
        TrialResult::Pass | TrialResult::Skipped => (YELLOW, "WARNING"),
    };
    let steps = trial.sequence.0.iter().map(|step| {
        let place = if step.place.is_empty() {
            String::new()
        } else {
            format!(" on {}", step.shown_place())
        };
        format!("{BOLD}{}{BOLD:#}{place}", step.kind)
    });
    match Vec::from_iter(steps).join(", then ") {
        steps if steps.is_empty() => format!("{style}{word}{style:#} {BOLD}clean{BOLD:#}\n"),
        steps => format!("{style}{word}{style:#} {steps}\n"),
    }
}

fn gist(trial: &Trial) -> String {
    heading(trial) + &String::from_iter(trial.findings.iter().map(cause))
}

/// What happened in order, the cause, the fix, and how to see it again.
pub fn details(trial: &Trial, others: usize) -> String {
    let mut text = heading(trial);
    let steps =
        Vec::from_iter(trial.sequence.kinds().map(|kind| kind.description())).join(" Then: ");
    text += &paragraph("Scenario", if steps.is_empty() { "Nothing goes wrong." } else { &steps });
    text += &block("Timeline", timeline::lines(&trial.record));
    text += &block("Output", command_output(trial));
    text += &block("App", application_output(trial));
    if let Some(note) = &trial.note {
        text += &paragraph("Problem", note);
    }
    text += &String::from_iter(trial.findings.iter().map(cause));
    if let Some(gravest) = trial.findings.first() {
        text += &paragraph("Fix", &causes::fix(trial, gravest));
    }
    if others > 0 {
        text += &paragraph(
            "Also",
            &format!("in {}, which --json lists.", wording::count(others, "other sequence")),
        );
    }
    text + &block("Repeat", [trial.repeat.clone()])
}

pub fn command_output(trial: &Trial) -> Vec<String> {
    let exit = trial.record.exits().filter(|exit| !exit.succeeded() || trial.note.is_some()).last();
    let exit = exit.filter(|_| trial.result != TrialResult::Pass);
    exit.map(|exit| excerpt(&exit.output)).unwrap_or_default()
}

pub fn application_output(trial: &Trial) -> Vec<String> {
    let says_why = trial.note.is_some() || causes::rules(trial).contains(&Rule::HandlerFailed);
    excerpt(if says_why { &trial.record.application_output } else { "" })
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
