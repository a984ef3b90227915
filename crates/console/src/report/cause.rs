//! One cause, with its trial as a card of the console's timeline.

use maud::{Markup, html};
use umavez_check::report::Entry;
use umavez_check::report::outline::Cause;
use umavez_evidence::{Evidence, Operation, Request};
use umavez_gateway::{Flag, short_id};
use umavez_verdict::wording;

use super::{Grade, sequence};
use crate::badges::{self, badge};
use crate::page::money;
use crate::steps::{self, Reception, RequestRow};
use crate::{findings, names};

pub fn section(cause: &Cause) -> Markup {
    let Cause { case, evidence, .. } = cause;
    let flags = Flag::all(case.findings.to_vec(), evidence);
    let ids = Vec::from_iter(evidence.operations.iter().map(Operation::shown_id));
    let scenario = Vec::from_iter(case.steps.iter().map(|step| step.description)).join(" Then: ");
    let grade = Grade::of(case);
    html! {
        article.card.purchase.failed[grade == Grade::Fail].doubled[flags.iter().any(findings::is_double)] {
            header {
                (grade.badge())
                h2 { (sequence(case)) }
                (findings::stamps(&flags))
                p.muted { @if scenario.is_empty() { "Nothing goes wrong." } @else { (scenario) } }
            }
            div.findings {
                @if let Some(note) = case.note { div.info { b { "Problem." } " " (note) } }
                @for flag in &flags { div.(findings::tone(flag)) { (findings::sentence(flag, &ids)) } }
            }
            (timeline(&cause.timeline, evidence))
            dl.facts.attempt {
                @if let Some(fix) = &cause.fix { dt { "Fix" } dd { (fix) } }
                @if !cause.output.is_empty() { dt { "Output" } dd { pre.block { (cause.output.join("\n")) } } }
                dt { "Repeat" } dd { pre.block { (case.repeat) } }
                @if cause.others > 0 { dt { "Also in" } dd { (wording::count(cause.others, "other sequence")) } }
            }
        }
    }
}

/// In the order of time, which matters most here, with a new part wherever the key changes.
fn timeline(entries: &[Entry], evidence: &Evidence) -> Markup {
    let mut parts: Vec<(Option<Option<&str>>, Vec<&Entry>)> = Vec::new();
    for entry in entries {
        let key = match entry {
            Entry::Request { request, .. } => key_of(request),
            Entry::Note(_) => None,
        };
        match parts.last_mut() {
            Some((heading, part)) if key.is_none() || key == *heading => part.push(entry),
            _ => parts.push((key, vec![entry])),
        }
    }
    html! {
        @for (heading, entries) in parts {
            section.attempt {
                @if let Some(key) = heading { (steps::key_heading(key)) }
                @for entry in entries {
                    @match entry {
                        Entry::Request { request, times, .. } => (row(request, *times, evidence)),
                        Entry::Note(text) => p.gap { (names::capitalized(text)) }
                    }
                }
            }
        }
    }
}

/// `None` unless it has a key or moves money.
fn key_of(request: &Request) -> Option<Option<&str>> {
    let key = request.key.as_ref().map(|key| &key.value).or(request.ignored_key.as_ref());
    (key.is_some() || request.purchase.is_some()).then(|| key.map(|key| key.as_str()))
}

fn row(request: &Request, times: usize, evidence: &Evidence) -> Markup {
    let why = umavez_check::report::deed(request).unwrap_or_default();
    let row = RequestRow {
        since: evidence.requests.first().map(|first| request.arrived_at - first.arrived_at),
        method: &request.method,
        target: request.path.to_string(),
        decision: request.decision,
        reception: Reception {
            status: request.status,
            delivered: request.delivered,
            faults: &request.faults,
            is_open: false,
            hold: None,
        },
        why: &if why.is_empty() { why } else { format!("Gateway: {why}") },
        times: (times > 1).then(|| format!("{times} times")),
    };
    html! {
        div.step { (row.cells()) }
        @for made in evidence.operations.iter().filter(|each| each.request_id == request.id) {
            div.operation {
                span.kind { b { (names::capitalized(&made.noun)) } " " code { (short_id(&made.shown_id())) } }
                (money(made.amount_cents, made.currency))
                span.muted { "in the end " (badge(badges::tone(made.standing), &made.standing.to_string())) }
            }
        }
    }
}
