//! The verdict, and a finding wherever it is shown.

use maud::{Markup, html};
use umavez_domain::Resource;
use umavez_gateway::RECENT_REQUESTS;
use umavez_verdict::{Finding, Outcome, wording};
use uuid::Uuid;

use crate::Shown;
use crate::badges::badge;
use crate::layout::{Frame, heading, short, short_link};
use crate::scope::Scope;

const MAX_FINDINGS: usize = 100;
const MAX_LINKS: usize = 6;

pub async fn show(scope: Scope) -> Shown {
    let (gateway, account, all) = (&scope.gateway, &scope.account, scope.query.has("all"));
    let (verdict, whole) = if all {
        (gateway.verdict(account).await?, true)
    } else {
        gateway.recent_verdict(account).await?
    };
    let errors = verdict.findings.iter().filter(|finding| finding.is_error()).count();
    let warnings = verdict.findings.len() - errors;
    let (tone, result, meaning) = match verdict.result {
        Outcome::Fail => ("bad", "Fail", "This client can pay twice, or pay the wrong thing."),
        _ if !whole => ("info", "No recent errors", "Older requests may still have some."),
        Outcome::Pass => ("good", "Pass", "Nothing that this client did so far can pay twice."),
        Outcome::Inconclusive => ("warn", "Inconclusive", "There is too little to judge."),
    };
    let judge_all = html! { @if !whole || all { a.button href="?all" { "Judge every request" } } };
    let about = if whole {
        "Whether this account's client can pay twice, judged from the journal.".into()
    } else {
        format!(
            "Judged from the newest {RECENT_REQUESTS} requests. The whole journal takes a few seconds."
        )
    };
    let content = html! {
        (heading("Verdict", &about, judge_all))
        section #result.notice.result.(tone) {
            p.figure { (result) }
            p { (meaning) " " (wording::count(errors, "error")) " and " (wording::count(warnings, "warning")) "." }
            @if whole { @for note in &verdict.notes { p { (note) } } }
        }
        @for finding in verdict.findings.iter().take(MAX_FINDINGS) { (card(&scope, finding)) }
        @if verdict.findings.len() > MAX_FINDINGS {
            p.muted { "These are the gravest " (MAX_FINDINGS) ". " code { "umavez verdict" } " prints them all." }
        }
    };
    Frame { live: !all, ..Frame::of("Verdict") }.around(&scope, content).await
}

fn card(scope: &Scope, finding: &Finding) -> Markup {
    let ids = &finding.request_ids;
    html! {
        article.card.padded.finding {
            div.row {
                (badge(tone(finding), &finding.severity.to_string()))
                h2 { (finding.rule.title()) }
                code.muted { (finding.rule) }
            }
            p { (finding.explanation) }
            p { b { "Fix: " } (finding.advice) }
            @if let Some(first) = ids.first() {
                div.row {
                    a.button href=(scope.search_url(&first.to_string())) { "Show in the timeline" }
                    span.muted { (wording::count(ids.len(), "request")) ":" }
                    @for id in ids.iter().take(MAX_LINKS) { (short_link(scope.url_of("requests", *id), *id)) }
                }
            }
        }
    }
}

/// A finding inside its purchase's card. It names `operations` as the card does.
pub fn brief(finding: &Finding, operations: &[Resource]) -> Markup {
    let shorten = |text: String, id: Uuid| text.replace(&id.to_string(), &short(id));
    let explanation =
        operations.iter().map(Resource::id).fold(finding.explanation.clone(), shorten);
    html! {
        details.(tone(finding)) {
            summary { b { (finding.rule.title()) "." } " " (explanation) " " u { "How to fix it" } }
            p { (finding.advice) }
        }
    }
}

fn tone(finding: &Finding) -> &'static str {
    if finding.is_error() { "bad" } else { "warn" }
}
