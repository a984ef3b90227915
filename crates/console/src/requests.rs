//! One request: what was sent, what was answered, and on a mismatch what changed.

use maud::{Markup, html};
use serde_json::Value;
use umavez_gateway::{Bodies, Decision, Failure, JournalEntry};

use crate::layout::{Frame, heading, moment};
use crate::names::Links;
use crate::page::copy_button;
use crate::scope::Scope;
use crate::steps::Reception;
use crate::{PageResult, badges, curl, json};

pub async fn show(scope: Scope) -> PageResult {
    let (gateway, account) = (&scope.gateway, &scope.account);
    let found = gateway.find_request(account, scope.id).await?;
    let (entry, bodies) = found.ok_or_else(|| Failure::not_found("request"))?;
    let first = match entry.first_request_id.filter(|_| entry.decision == Decision::Mismatch) {
        Some(id) => gateway.find_request(account, id).await?,
        None => None,
    };
    let (first_entry, first) = first.unzip();
    let first_entry = first_entry.filter(|first| first.path != entry.path);
    let sent = [first.as_ref(), Some(&bodies)].map(|bodies| bodies?.request.as_ref());
    let marked = json::paths_to_mark(&entry.differences, sent);
    let holds = gateway.holds_of_requests(account, std::slice::from_ref(&entry)).await?;
    let links = Links::to(&scope, Vec::from_iter(entry.operation_id)).await?;
    let target = curl::Target::of(&scope).await?;
    let command = curl::repeat(&target, &entry, &bodies).await?;
    let copied = match command.differences.is_empty() {
        true => "Copied.",
        false => "Copied. It differs from what was sent, as the note below it says.",
    };
    let command_id = format!("curl-{}", entry.id);
    let link = html! { a.button href=(scope.search_url(&entry.id.to_string())) { "Show in the timeline" } };
    let content = html! {
        (heading(&format!("{} {}", entry.method, entry.path), &entry.explanation, link))
        section.card.padded { (facts(&scope, &entry, &bodies, Reception::of(&entry, &holds), &links)) }
        section.card.padded {
            // The timeline shows this part inside the request's row.
            div.stack data-part {
                div.panes {
                    @if let Some(first) = &first {
                        (pane("First sent with this key", request(first_entry.as_ref(), first, &marked, "good")))
                    }
                    (pane("This request", request(first_entry.as_ref().and(Some(&entry)), &bodies, &marked, "bad")))
                    (pane("Response", response(&entry, &bodies)))
                    (pane("As curl", html! {
                        pre.block id=(command_id) { (command.text) }
                        @for difference in &command.differences { p.notice.warn { (difference) } }
                        p.muted { "Its fields are sorted by name, and of the headers it has the key, the content type and the user agent." }
                        (target.key_advice())
                    }))
                }
                div.row {
                    (copy_button(&command_id, "Copy as curl", copied))
                    a.button.elsewhere href=(scope.url_of("requests", entry.id)) { "All details" }
                }
            }
        }
    };
    Frame { title: "Request", ..Frame::of("Timeline") }.around(&scope, content).await
}

fn facts(
    scope: &Scope,
    entry: &JournalEntry,
    bodies: &Bodies,
    reception: Reception,
    links: &Links,
) -> Markup {
    let paths = |paths: &[String]| html! { code { (paths.join(", ")) } };
    // A claim has an operation's id before there is any operation, and a card token is none.
    let operation = entry.operation_id.map(|id| links.get(id)).filter(|link| !link.0.is_empty());
    html! {
        dl.facts {
            dt { "Decision" } dd { (reception.decision(entry.decision)) " " (entry.rule) }
            dt { "The client" }
            dd {
                (reception.answer())
                @if let Some(code) = &entry.error_code { " " code { (code) } }
                @if let Some(remark) = reception.remark() { p.muted { (remark) } }
            }
            @if !entry.faults.is_empty() {
                dt { "Faults" } dd.row { @for kind in &entry.faults { (badges::fault(*kind)) } }
            }
            @if let Some(key) = &entry.key { dt { "Key" } dd { code { (key) } } }
            @if !entry.differences.is_empty() { dt { "Changed" } dd { (paths(&entry.differences)) } }
            @if !entry.ignored_fields.is_empty() { dt { "Unknown fields" } dd { (paths(&entry.ignored_fields)) } }
            @if let Some(query) = &entry.query { dt { "Query" } dd { code { (query) } } }
            @if let Some(link) = operation { dt { "Operation" } dd { (link) } }
            @if let Some(id) = entry.first_request_id {
                dt { "Key first used by" } dd { a href=(scope.url_of("requests", id)) { code { (id) } } }
            }
            dt { "Account's time" } dd { (moment(entry.at)) " UTC" }
            dt { "Real time" }
            dd {
                (moment(entry.received_at)) " UTC"
                @if let Some(at) = entry.answered_at {
                    span.muted { ", took " ((at - entry.received_at).num_milliseconds()) " ms" }
                }
            }
            dt { "Request id" } dd { code { (entry.id) } }
            @for (name, value) in &bodies.request_headers {
                @if Some(value) != entry.key.as_ref() { dt { (name) } dd { code { (value) } } }
            }
        }
    }
}

fn pane(title: &str, content: Markup) -> Markup {
    html! { section.pane { h3 { (title) } (content) } }
}

/// `moved` is the request's entry, if its key was used on two paths.
fn request(
    moved: Option<&JournalEntry>,
    bodies: &Bodies,
    changed: &[String],
    tone: &str,
) -> Markup {
    html! {
        @if let Some(entry) = moved {
            div.(tone) { pre.block.json tabindex="0" { (entry.method) " " mark { (entry.path) } } }
        }
        @match &bodies.request {
            Some(body) => div.(tone) { (json::block(body, changed)) }
            None => (absent(bodies.request_bytes)),
        }
    }
}

fn response(entry: &JournalEntry, bodies: &Bodies) -> Markup {
    let body =
        bodies.response.as_ref().and_then(|raw| serde_json::from_str::<Value>(raw.get()).ok());
    html! {
        @match (entry.status, body) {
            (None, _) => p.muted { "None was made." }
            (_, Some(body)) => (json::block(&body, &[])),
            (_, None) => (absent(bodies.response_bytes)),
        }
        @if entry.status.is_some() && !entry.delivered { p.muted { "The client did not get this." } }
    }
}

fn absent(bytes: usize) -> Markup {
    html! { p.muted { @if bytes == 0 { "No body." } @else { "A body of " (bytes) " bytes, which was not kept." } } }
}
