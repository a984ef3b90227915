//! Events, and each attempt to deliver them.

use axum::response::Redirect;
use maud::{Markup, html};
use umavez_gateway::{Account, Cause, DeliveryAttempt, DeliveryState, Event, Failure};
use umavez_verdict::wording;

use crate::action::{self, Action};
use crate::badges::{self, badge};
use crate::layout::{Frame, empty, heading, moment, table};
use crate::names::Links;
use crate::scope::Scope;
use crate::{PageResult, json};

pub async fn list(scope: Scope) -> PageResult {
    let page = scope.gateway.events(&scope.account, scope.query.paging()?).await?;
    let ids = page.items.iter().map(|event| event.content.operation_id);
    let links = Links::to(&scope, ids.collect()).await?;
    let rows = html! {
        @for event in &page.items {
            @let content = &event.content;
            tr id={ "event-" (content.id) } {
                td { a.kind href=(scope.url_of("webhooks", content.id)) { b { (content.event_type) } } }
                td { (state(event)) }
                td.wide {
                    @if let Some(last) = event.attempts.last() {
                        (reply(last)) " " span.count.muted { "(" (wording::count(event.attempts.len(), "attempt")) ")" }
                    }
                }
                td { (links.get(content.operation_id)) }
                td.muted { (moment(content.created_at)) }
                td.controls { (resend_button(&scope, event)) }
            }
        }
    };
    let (about, label) = match &scope.account.webhook_url {
        Some(url) => (format!("Sent to the operation's URL, or else to {url}"), "Change the URL"),
        None => (
            "This account has no URL, so only operations with their own are sent.".into(),
            "Set a URL",
        ),
    };
    let content = html! {
        (heading("Webhooks", &about, html! { a.button href=(scope.url("/settings")) { (label) } }))
        @if page.items.is_empty() {
            (empty("No events", "One is recorded when an operation is paid, fails or expires."))
        } @else {
            (table(&["Event", "Delivery", "Last reply", "Operation", "Created (UTC)", ""], rows))
        }
        (scope.query.pager(page.next_cursor))
    };
    Frame::of("Webhooks").around(&scope, content).await
}

pub async fn show(scope: Scope) -> PageResult {
    let event = scope.gateway.find_event(&scope.account, scope.id).await?;
    let event = event.ok_or_else(|| Failure::not_found("event"))?;
    let content = &event.content;
    let body = serde_json::from_str(content.body.get()).map_err(Failure::from)?;
    let links = Links::to(&scope, vec![content.operation_id]).await?;
    let will_be_sent = event.next_attempt_at.is_some() || event.state() == DeliveryState::Held;
    let attempts = html! {
        @for (index, attempt) in event.attempts.iter().enumerate() {
            tr id={ "attempt-" (attempt.id) } {
                td { "Attempt " (index + 1) }
                td.wide {
                    @if let Some(url) = &attempt.url { div { code { (url) } } }
                    (reply(attempt))
                }
                td.muted { (attempt.duration_ms) " ms" }
                td.muted { (moment(attempt.at)) }
            }
        }
    };
    let page = html! {
        (heading(&content.event_type, &content.id.to_string(), resend_button(&scope, &event)))
        section.card.padded {
            dl.facts {
                dt { "Delivery" } dd { (state(&event)) }
                @if let Some(url) = receiver(&scope.account, &event) {
                    dt { @if will_be_sent { "Will go to" } @else { "Resend goes to" } }
                    dd {
                        code { (url) }
                        span.muted { @if content.has_own_url { ", its operation's own URL" } @else { ", the account's present URL" } }
                    }
                }
                dt { "Operation" }
                dd { (links.get(content.operation_id)) }
                dt { "Created" } dd { (moment(content.created_at)) " UTC" }
                @if let Some(at) = event.next_attempt_at { dt { "Next attempt" } dd { (moment(at)) " UTC" } }
            }
        }
        @if !event.attempts.is_empty() { (table(&["", "URL and reply", "Took", "Sent (UTC)"], attempts)) }
        section.card.padded.pane { h3 { "Body" } (json::block(&body, &[])) }
    };
    Frame { title: &content.event_type, ..Frame::of("Webhooks") }.around(&scope, page).await
}

pub async fn resend(action: Action) -> PageResult<Redirect> {
    let (id, seen) = (action.scope.id, action.form.seen::<String>()?);
    let next = action.scope.url_of("webhooks", id);
    let work = action.run(next, move |gateway, account| async move {
        let event = gateway.find_event(&account, id).await?;
        if event.is_some_and(|event| receiver(&account, &event).is_some_and(|url| url != seen)) {
            return Err(action::out_of_date(
                "the webhook URL has changed since this page was shown",
            ));
        }
        match gateway.resend(&account, id).await?.attempts.pop().and_then(|last| last.error) {
            Some(error) => {
                Err(Cause::Conflict
                    .because(format!("it was sent again and not delivered: {error}")))
            }
            None => Ok(()),
        }
    });
    work.await
}

/// Where a retry or a resend would go.
fn receiver(account: &Account, event: &Event) -> Option<String> {
    umavez_gateway::receiver(account, event.content.own_url()).ok()
}

fn resend_button(scope: &Scope, event: &Event) -> Markup {
    let url = scope.url_of("webhooks", event.content.id) + "/resend";
    html! {
        @if let Some(receiver) = receiver(&scope.account, event) {
            (action::button(scope, url, receiver, "Resend", "Sent again, and delivered."))
        }
    }
}

fn state(event: &Event) -> Markup {
    let (tone, text) = match event.state() {
        DeliveryState::Delivered => ("good", "delivered"),
        DeliveryState::Pending if event.attempts.is_empty() => ("info", "sending"),
        DeliveryState::Pending => ("warn", "will retry"),
        DeliveryState::Held => ("warn", "held"),
        DeliveryState::Dropped => ("bad", "never sent"),
        DeliveryState::Failed => ("bad", "failed"),
        DeliveryState::NoReceiver => ("plain", "no webhook URL"),
    };
    html! { (badge(tone, text)) @if let Some(kind) = event.content.fault { " " (badges::fault(kind)) } }
}

fn reply(attempt: &DeliveryAttempt) -> Markup {
    html! {
        @if let Some(error) = &attempt.error {
            span.answer { b.bad { "Failed:" } } " " (error)
        } @else if let Some(status) = attempt.status {
            span.answer { b.good { (status) } }
        }
    }
}
