//! The report of `umavez check --html`: one file, with no script and nothing to fetch.

mod cause;
mod grid;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use umavez_check::report::TrialResult;
use umavez_check::report::outline::{Case, Outline};
use umavez_verdict::{Outcome, wording};

use crate::assets::{CONSOLE_CSS, ICON, PAGE_CSS, TIMELINE_CSS};
use crate::badges::badge;
use crate::layout::table;
use crate::names::capitalized;

/// Even if text did become markup, it could run nothing and fetch nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

pub fn check_report(outline: &Outline) -> String {
    let styles = [PAGE_CSS, CONSOLE_CSS, TIMELINE_CSS, include_str!("report.css")];
    let (tone, result, meaning) = match outline.result {
        Outcome::Fail => {
            ("bad", "Fail", "Each cause below has the shortest sequence of failures that shows it.")
        }
        Outcome::Pass => ("good", "Pass", "No sequence that was tried made this client do harm."),
        Outcome::Inconclusive => {
            ("warn", "Inconclusive", "This is no pass: not all could be judged.")
        }
    };
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (result) " · umavez check" }
                style { (PreEscaped(styles.concat())) }
            }
            body {
                header.top { div.bar { span.brand { (PreEscaped(ICON)) b { "Umavez" } } h1.crumb.name { "Check report" } } }
                main #main.stack {
                    section #result.notice.result.(tone) { p.figure { (result) } p { (counts(outline)) " " (meaning) } }
                    p #subject.muted {
                        "Checked at " time { (outline.subject.date()) } ", in the " b { (outline.subject.profile) }
                        " profile: " code { (outline.subject.command) }
                    }
                    @for each in &outline.causes { (cause::section(each)) }
                    (grid::all(&outline.cases))
                    @if !outline.untested.is_empty() {
                        section.card.padded.stack {
                            h2 { "Not tested" }
                            ul { @for gap in outline.untested { li { (capitalized(gap)) "." } } }
                        }
                    }
                    details {
                        summary { "Every sequence" }
                        (table(&["Result", "Sequence", "Found"], html! { @for case in &outline.cases { (row(case)) } }))
                    }
                }
            }
        }
    };
    document.into_string()
}

fn counts(outline: &Outline) -> String {
    let count = |result| outline.cases.iter().filter(|case| case.result == result).count();
    let played = wording::count(outline.cases.len() - count(TrialResult::Skipped), "sequence");
    let depth = outline.depth.map(|depth| format!(" to depth {depth}")).unwrap_or_default();
    let (failed, unjudged) = (count(TrialResult::Fail), count(TrialResult::Inconclusive));
    let unjudged =
        if unjudged > 0 { format!(", and {unjudged} could not be judged") } else { String::new() };
    format!("{played}{depth}: {failed} failed{unjudged}.")
}

/// How a sequence ended, the worst last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Grade {
    Skipped,
    Pass,
    Warning,
    Inconclusive,
    Fail,
}

impl Grade {
    const ALL: [Self; 5] =
        [Self::Pass, Self::Warning, Self::Inconclusive, Self::Fail, Self::Skipped];

    fn of(case: &Case) -> Self {
        match case.result {
            TrialResult::Skipped => Self::Skipped,
            TrialResult::Pass if case.findings.is_empty() => Self::Pass,
            TrialResult::Pass => Self::Warning,
            TrialResult::Inconclusive => Self::Inconclusive,
            TrialResult::Fail => Self::Fail,
        }
    }

    /// Its word, its tone, and a sign for a reader who cannot tell the tones apart.
    fn look(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Skipped => ("skipped", "plain", "–"),
            Self::Pass => ("pass", "good", "✓"),
            Self::Warning => ("warning", "warn", "!"),
            Self::Inconclusive => ("inconclusive", "info", "?"),
            Self::Fail => ("fail", "bad", "✕"),
        }
    }

    fn badge(self) -> Markup {
        let (word, tone, _) = self.look();
        badge(tone, word)
    }
}

fn row(case: &Case) -> Markup {
    let mut rules = Vec::from_iter(case.findings.iter().map(|finding| finding.rule.to_string()));
    rules.dedup();
    html! {
        tr {
            td { (Grade::of(case).badge()) }
            td.wide { (sequence(case)) }
            td.muted.found { (case.note.map_or_else(|| rules.join(", "), String::from)) }
        }
    }
}

fn sequence(case: &Case) -> Markup {
    html! {
        @if case.steps.is_empty() { b { "clean" } }
        @for (position, step) in case.steps.iter().enumerate() {
            @if position > 0 { ", then " }
            b { (step.name) } @if !step.place.is_empty() { " on " (step.place) }
        }
    }
}
