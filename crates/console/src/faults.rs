//! Arming, releasing and deleting faults.

use std::collections::BTreeSet;

use axum::response::Redirect;
use maud::{Markup, html};
use umavez_gateway::FaultKind::{self, *};
use umavez_gateway::{Fault, FaultHolds, Point};
use umavez_http::input;
use umavez_http::profile::Profiles;
use umavez_http::sandbox::FaultInput;

use crate::action::{self, Action};
use crate::badges::{self, badge};
use crate::layout::{Frame, heading, table};
use crate::scope::Scope;
use crate::{PageResult, labels};

const KINDS: [(&str, &[(FaultKind, &str)]); 4] = [
    (
        "After the payment is made",
        &[
            (DropResponse, "the connection closes with no response"),
            (TruncateResponse, "half of the body arrives"),
            (ErrorAfterCommit, "a proxy answers 504 with an HTML page"),
            (DelayResponse, "the response waits, until released or for the longest wait"),
            (LoseResult, "a replay finds no result, where the provider has an error for that"),
        ],
    ),
    (
        "While it is being made",
        &[
            (Hold, "it waits with its key in flight, until released or for the longest wait"),
            (DropInFlight, "as hold, but the connection closes at once"),
            (Fail, "it fails with a 500"),
            (Crash, "the gateway dies, and the key stays in flight"),
            (Decline, "the payment is declined or the payout fails"),
            (Undecided, "it stays undecided until settled"),
        ],
    ),
    (
        "Before anything runs",
        &[
            (Reject, "it is refused with a 503"),
            (DropRequest, "the connection closes with no response"),
            (
                StallRequest,
                "it waits, until released or for the longest wait, and gets no response",
            ),
            (ProxyReject, "a proxy answers 403 with an HTML page"),
            (StoreUnavailable, "the key cannot be recorded"),
        ],
    ),
    (
        "On a webhook",
        &[
            (WebhookDuplicate, "it is sent twice at once"),
            (WebhookDrop, "it is never sent"),
            (WebhookHold, "it waits until released, so later ones overtake it"),
            (WebhookEarly, "it arrives before the API's response"),
            (WebhookRepeat, "it is sent again after it was acknowledged"),
            (ForgeEvent, "when released, a forged one says that an open payment is paid"),
        ],
    ),
];

pub async fn show(scope: Scope) -> PageResult {
    let page = scope.gateway.faults(&scope.account, scope.query.paging()?).await?;
    let ids = Vec::from_iter(page.items.iter().map(|fault| fault.id));
    let holds = scope.gateway.holds_of_faults(&scope.account, &ids).await?;
    let holds_of = |fault: &Fault| holds.iter().find(|holds| holds.fault_id == fault.id);
    let rows = html! { @for fault in &page.items { (row(&scope, fault, holds_of(fault))) } };
    let content = html! {
        (heading("Faults", "A fault hits the next requests that match it, exactly. Your client stays as it ships.", html! {}))
        (form(&scope))
        @if !page.items.is_empty() { (table(&["Fault", "State", "Hits", "Matches", ""], rows)) }
        (scope.query.pager(page.next_cursor))
    };
    Frame::of("Faults").around(&scope, content).await
}

fn form(scope: &Scope) -> Markup {
    html! {
        form #arm.card.padded.stack method="post" action=(scope.url("/faults")) data-done="Armed." {
            (action::guards(scope, ""))
            div.inputs {
                label.double {
                    (labels::KIND)
                    select name="kind" {
                        @for (group, kinds) in KINDS {
                            optgroup label=(group) {
                                @for (kind, effect) in kinds {
                                    option value=(kind) { (kind) ": " (effect) }
                                }
                            }
                        }
                    }
                }
                label.double { (labels::ROUTE) (select("path", "Any that moves money", paths(&scope.profiles))) }
            }
            div.inputs {
                label { (labels::TIMES) input type="number" name="times" min="1" placeholder="1"; }
                label { (labels::SKIP) input type="number" name="skip" min="0" placeholder="0"; }
                label { (labels::STATUS) input type="number" name="status" min="400" max="599" placeholder="The kind's own"; }
                label { (labels::LONGEST_WAIT) input type="number" name="ms" min="0" placeholder="20000"; }
                label { (labels::EVENT) (select("event", "Any", event_types(&scope.profiles))) }
            }
            div { button.primary { "Arm" } }
        }
    }
}

fn select(name: &str, any: &str, options: BTreeSet<String>) -> Markup {
    html! { select name=(name) { option value="" { (any) } @for option in options { option { (option) } } } }
}

fn paths(profiles: &Profiles) -> BTreeSet<String> {
    profiles
        .routes()
        .iter()
        .filter(|each| each.method != "GET")
        .map(|each| each.pattern.clone())
        .collect()
}

fn event_types(profiles: &Profiles) -> BTreeSet<String> {
    profiles.event_types().into_iter().map(Into::into).collect()
}

fn row(scope: &Scope, fault: &Fault, holds: Option<&FaultHolds>) -> Markup {
    let (plan, url) = (&fault.plan, scope.url_of("faults", fault.id));
    let held = match plan.kind {
        WebhookHold => (fault.fired - fault.released).into(),
        _ => holds.map_or(0, |holds| holds.waiting),
    };
    let on_events = Point::of(plan.kind).is_on_events();
    html! {
        tr id={ "fault-" (fault.id) } {
            td { (badges::fault(plan.kind)) }
            td {
                @if held > 0 {
                    (badge("info", &format!("holding {held}")))
                    @if let Some(seconds) = holds.and_then(|holds| holds.seconds_left) {
                        " " span.muted { (seconds) " s left" }
                    }
                } @else {
                    @if fault.fired < fault.times { (badge("warn", "armed")) } @else { (badge("plain", "done")) }
                    @if holds.is_some_and(|holds| holds.last_timed_out) { " " span.muted { "its wait ran out" } }
                }
            }
            td {
                "fired " (fault.fired) " of " (fault.times)
                @if fault.skip > 0 { span.muted { ", skipped " (fault.skipped) " of " (fault.skip) } }
            }
            td.wide {
                @if on_events { code { (plan.event.as_deref().unwrap_or("any event")) } " " }
                @if let Some(path) = &plan.path {
                    code { (plan.method) " " (path) }
                } @else if !on_events {
                    @if plan.method == "GET" { "any GET" } @else { "any request that moves money" }
                }
                @if let Some(status) = plan.status { span.muted { ", with " (status) } }
                @if let Some(wait) = fault.wait() { span.muted { ", for at most " (wait.as_millis()) " ms" } }
            }
            td.controls {
                div.row {
                    @if held > 0 {
                        (action::button(scope, format!("{url}/release"), fault.fired, "Release", "Released."))
                    }
                    (action::button(scope, format!("{url}/delete"), "", "Delete", "Deleted."))
                }
            }
        }
    }
}

/// The form has the control API's fields, and the same rules.
pub async fn arm(action: Action) -> PageResult<Redirect> {
    let (profiles, fields) = (&action.scope.profiles, action.form.to_json());
    if fields["path"].as_str().is_some_and(|path| !paths(profiles).contains(path)) {
        return Err(input::invalid("path", "must be in the list").into());
    }
    let (plan, skip, times) = input::from_form::<FaultInput>(fields)?.plan(profiles)?;
    let next = action.scope.url("/faults");
    let work = action.run(next, move |gateway, account| async move {
        gateway.arm_fault(&account, &plan, skip, times).await
    });
    work.await
}

/// It lets go of the hits that the page had counted, and of no later one.
pub async fn release(action: Action) -> PageResult<Redirect> {
    let (id, last_hit, next) = (action.scope.id, action.form.seen()?, action.scope.url("/faults"));
    let work = action.run(next, move |gateway, account| async move {
        gateway.release_hits(&account, id, last_hit).await
    });
    work.await
}

pub async fn delete(action: Action) -> PageResult<Redirect> {
    let (id, next) = (action.scope.id, action.scope.url("/faults"));
    let work = action
        .run(next, move |gateway, account| async move { gateway.remove_fault(&account, id).await });
    work.await
}
