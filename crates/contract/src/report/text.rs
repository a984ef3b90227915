//! The report for people: a line for each rule, then the exchange behind each difference.

use anstyle::{AnsiColor, Style};

use super::{CheckReport, Finding, ProfileReport, RuleReport};
use crate::exchange::Message;

const DIM: Style = Style::new().dimmed();
const BOLD: Style = Style::new().bold();

pub fn profile(report: &ProfileReport) -> String {
    let mut text = format!("{BOLD}{} at {}{BOLD:#}\n\n", report.profile, report.base_url);
    let width = report.rules.iter().map(|rule| evidence(rule).len()).max().unwrap_or_default();
    text.extend(report.rules.iter().map(|rule| line(rule, width)));

    for rule in &report.rules {
        let mut differences = rule.checks.iter().filter(|check| check.differs());
        if let Some(first) = differences.next() {
            text += &format!("\n{BOLD}{} differs:{BOLD:#} {}", rule.id, details(first));
        }
        text.extend(differences.map(|other| format!("  Also: {}\n", gist(other))));
    }
    let [held, differing, untested] =
        [Finding::Holds, Finding::Differs, Finding::NotTestable].map(|each| report.count(each));
    if let Some((why, check)) = report.doubt().filter(|_| differing == 0) {
        text += &format!("\n{BOLD}Inconclusive:{BOLD:#} {why}.\n");
        text.extend(check.map(details));
    }
    text.extend(report.notes.iter().map(|note| format!("\n{note}\n")));
    text + &format!(
        "\n{}: {held} hold, {differing} differ, {untested} not testable.\n",
        report.profile
    )
}

fn evidence(rule: &RuleReport) -> String {
    Vec::from_iter(rule.evidence.iter().map(ToString::to_string)).join("+")
}

fn line(rule: &RuleReport, width: usize) -> String {
    let (word, colour) = match rule.result {
        Finding::Holds => ("holds", AnsiColor::Green),
        Finding::Differs => ("differs", AnsiColor::Red),
        Finding::NotTestable => ("not testable", AnsiColor::Yellow),
    };
    let style = colour.on_default();
    let reason =
        rule.reason.as_ref().map(|why| format!(" {DIM}({why}){DIM:#}")).unwrap_or_default();
    let (id, evidence, summary) = (rule.id, evidence(rule), rule.summary);
    format!("{id:<7} {evidence:<width$}  {style}{word:<12}{style:#}  {summary}{reason}\n")
}

fn gist(check: &CheckReport) -> String {
    format!("{}: {}", check.name, check.reason.as_deref().unwrap_or_default())
}

/// It has no styles, so JUnit can take it too.
pub fn details(check: &CheckReport) -> String {
    let mut text = gist(check) + "\n";
    for exchange in &check.exchanges {
        text += &format!("\n{}", message('>', &exchange.request));
        text += &exchange.response.as_ref().map_or("  < no answer\n".into(), |m| message('<', m));
    }
    text
}

fn message(arrow: char, Message { line, headers, body }: &Message) -> String {
    let lines = [line].into_iter().chain(headers).chain([body]).filter(|line| !line.is_empty());
    lines.map(|line| format!("  {arrow} {line}\n")).collect()
}
