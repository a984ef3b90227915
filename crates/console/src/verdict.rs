//! The verdict.

use maud::{Markup, html};
use umavez_gateway::{Coverage, Flag};
use umavez_verdict::{Outcome, wording};

use crate::badges::badge;
use crate::layout::{Frame, heading, moment};
use crate::scope::Scope;
use crate::{PageResult, findings};

const MAX_LINKS: usize = 6;

pub async fn show(scope: Scope) -> PageResult {
    let verdict = scope.gateway.verdict_view(&scope.account).await?;
    let is_partial = verdict.coverage == Coverage::Partial;
    let (tone, result, meaning) = match verdict.result {
        Outcome::Fail => ("bad", "Fail", "This client can pay twice, or pay the wrong thing."),
        _ if is_partial => {
            ("info", "Judging…", "There is no verdict until every request is judged.")
        }
        Outcome::Pass => ("good", "Pass", "Nothing that this client did so far can pay twice."),
        Outcome::Inconclusive => ("warn", "Inconclusive", "This is no pass, for the reason below."),
    };
    let about = "Whether this account's client can pay twice, judged from the whole journal.";
    let content = html! {
        (heading("Verdict", about, html! {}))
        section #result.notice.result.(tone) {
            p.figure { (result) }
            p {
                (meaning) " " (wording::count(verdict.errors, "error")) " and "
                (wording::count(verdict.warnings, "warning")) @if is_partial { " so far" } "."
            }
            @if !is_partial { @for note in &verdict.notes { p { b { (note) } } } }
        }
        div #findings.stack data-list { @for flag in &verdict.flags { (card(&scope, flag)) } }
        @if verdict.errors + verdict.warnings > verdict.flags.len() {
            p.muted { "These are the gravest " (verdict.flags.len()) ". " code { "umavez verdict" } " prints more." }
        }
        (coverage(verdict.coverage))
    };
    Frame::of("Verdict").around(&scope, content).await
}

/// Says how far a page's findings can be trusted, if they are not of the whole journal as it is now.
pub fn coverage(coverage: Coverage) -> Markup {
    html! {
        @match coverage {
            Coverage::Whole => {}
            Coverage::AsOf(at) => p #coverage.muted {
                "The newest requests are judged live. The whole journal was last judged at " (moment(at)) " UTC."
            }
            Coverage::Partial => p #coverage.notice.info {
                "Some older requests are still being judged, so a finding may be missing."
            }
        }
    }
}

fn card(scope: &Scope, flag: &Flag) -> Markup {
    let (finding, ids) = (&flag.finding, &flag.finding.request_ids);
    html! {
        article.card.padded.finding id=[ids.first().map(|id| format!("{}-{id}", finding.rule))] {
            div.row {
                (badge(findings::tone(flag), &finding.severity.to_string()))
                h2 { (findings::title(flag)) }
                code.muted { (finding.rule) }
            }
            p { (finding.explanation) }
            p { b { "Fix: " } (finding.advice) }
            @if let Some(first) = ids.first() {
                div.row.links {
                    a.button href=(scope.search_url(&first.to_string())) { "Show in the timeline" }
                    @for (number, id) in (1..).zip(ids).take(MAX_LINKS) {
                        a href=(scope.url_of("requests", *id)) { "Request " (number) }
                    }
                }
            }
        }
    }
}
