//! The first page: the newest purchases, a search's results, or what to try on an empty account.

use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use serde::Deserialize;
use umavez_gateway::MAX_RELATED_ROWS;
use umavez_http::wire::Text;
use umavez_verdict::wording;

use crate::layout::{Frame, empty, heading};
use crate::page::copy_button;
use crate::purchase::{self, Length};
use crate::scope::Scope;
use crate::{Shown, badges, curl};

#[derive(Deserialize)]
struct Search {
    q: Option<Text>,
}

pub async fn show(scope: Scope) -> Shown<Response> {
    if let Some(Text(text)) = scope.query.read::<Search>()?.q {
        return search(&scope, &text).await;
    }
    let cursor = scope.query.paging()?.cursor;
    let page = scope.gateway.timeline(&scope.account, cursor).await?;
    let armed = html! {
        @if !scope.account.armed.is_empty() {
            a.muted href=(scope.url("/faults")) { "Armed:" }
            @for fault in scope.account.armed.iter().take(3) { (badges::fault(fault.plan.kind)) }
        }
    };
    let content = html! {
        (heading("Timeline", "What your client sent, by purchase and key. The latest is first.", armed))
        @for history in &page.items { (purchase::card(&scope, history, Length::Short)) }
        @if page.items.is_empty() && cursor.is_none() { (first_steps(&scope).await?) }
        @if scope.account.journal_trimmed && page.next_cursor.is_none() {
            p.muted { "Older requests have been dropped from the journal." }
        }
        (scope.query.pager(page.next_cursor))
    };
    Ok(Frame::of("Timeline").around(&scope, content).await?.into_response())
}

async fn search(scope: &Scope, text: &str) -> Shown<Response> {
    let (gateway, account) = (&scope.gateway, &scope.account);
    // Text copied from JSON or from a finding comes with its quotes.
    let bare = text.trim_matches(['"', '\'', ',']).trim();
    let mut histories = gateway.search(account, text).await?;
    if histories.is_empty() && bare != text && !bare.is_empty() {
        histories = gateway.search(account, bare).await?;
    }
    if let (true, Some(id)) = (histories.is_empty(), scope.profiles.parse_id(bare)) {
        histories = gateway.search(account, &id.to_string()).await?;
    }
    if let (true, Ok(id)) = (histories.is_empty(), bare.parse())
        && gateway.find_event(account, id).await?.is_some()
    {
        return Ok(scope.go_to(format_args!("/webhooks/{id}")).into_response());
    }
    let about = format!("{} for “{text}”.", wording::count(histories.len(), "result"));
    let length = if histories.len() == 1 { Length::Whole } else { Length::Short };
    let content = html! {
        (heading("Search", &about, html! { a.button href=(scope.url("")) { "Clear" } }))
        @for history in &histories { (purchase::card(scope, history, length)) }
        @if histories.is_empty() {
            (empty("Nothing found", "Give a whole idempotency key, the start of a reference, or the id of a request, \
                                     operation or event."))
        } @else if histories.len() > 1 {
            p.muted { "A search reads at most " (MAX_RELATED_ROWS) " operations." }
        }
    };
    let frame = Frame { title: "Search", search: Some(text), ..Frame::of("Timeline") };
    Ok(frame.around(scope, content).await?.into_response())
}

async fn first_steps(scope: &Scope) -> Shown<Markup> {
    let mut all = scope.profiles.all().iter();
    let Some((api, payment)) = all.find_map(|api| Some((api, api.first_payment.as_ref()?))) else {
        return Ok(empty("No requests yet", "They appear here as they arrive."));
    };
    let command = curl::first_payment(&curl::Target::of(scope).await?, api, payment);
    Ok(html! {
        section #first-steps.card.padded.stack {
            div { h2 { "No requests yet" } p.muted { "They appear here as they arrive. Try losing a response:" } }
            ol.steps {
                li {
                    p { b { "Arm a fault." } " The next payment will be made, and its answer will never arrive." }
                    form method="post" action=(scope.url("/faults")) data-done="Armed." {
                        button name="kind" value="drop_response" { "Arm a lost response" }
                    }
                }
                li {
                    p { b { "Send a payment twice." } " The first call gets no answer. The second has the same key, \
                         so it gets the charge that the first one made." }
                    pre #command.block { (command) }
                    div { (copy_button("command", "Copy", "Copied.")) }
                }
                li {
                    p { b { "Make the classic mistake." } " Send it once more with the key " code { (payment.second_key) }
                        ", and see a double payment flagged." }
                }
            }
        }
    })
}
