//! The account's clock.

use axum::response::Redirect;
use chrono::{TimeDelta, Utc};
use maud::html;
use serde::Deserialize;
use serde_json::Value;
use umavez_gateway::SettingsChange;
use umavez_http::input;
use umavez_http::sandbox::Advance;
use umavez_verdict::wording;

use crate::Shown;
use crate::badges::badge;
use crate::layout::{Frame, heading, moment};
use crate::page::Form;
use crate::scope::Scope;

const STEPS: [(u32, &str, &str); 7] = [
    (1, "1 second", "Refunds and payouts settle."),
    (30, "30 seconds", "By default, a dead request's lease on its key ends."),
    (300, "5 minutes", "Undecided operations succeed."),
    (3_600, "1 hour", "3DS challenges and card forms expire."),
    (86_400, "1 day", "A Pix expires, and so do keys that are kept for a day."),
    (259_200, "3 days", "A boleto expires."),
    (604_800, "7 days", "An uncaptured authorization expires."),
];

pub async fn show(scope: Scope) -> Shown {
    let (account, url) = (&scope.account, scope.url("/clock"));
    let freeze = html! {
        form method="post" action={ (url) "/frozen" } data-done="Done." {
            @if account.clock_frozen {
                button name="clock" value="running" { "Let it run" }
            } @else {
                button name="clock" value="frozen" { "Freeze" }
            }
        }
    };
    let content = html! {
        (heading("Clock", "Expiry, settlement, webhook retries and keys follow this account's own time.", freeze))
        section.card.padded {
            p.figure { (moment(account.now)) " UTC" }
            p.muted {
                @if account.clock_frozen { (badge("info", "frozen")) } @else { (badge("good", "running")) }
                " " (lead(account.now - Utc::now()))
            }
        }
        section.card.padded.stack {
            div { h2 { "Advance" } p.muted { "All that falls due on the way runs, in order. Only a reset turns it back." } }
            form.leaps method="post" action=(url) data-done="The clock has moved." {
                @for (seconds, label, effect) in STEPS {
                    button name="seconds" value=(seconds) { "+ " (label) } span.muted { (effect) }
                }
            }
            form.leaps method="post" action=(url) data-done="The clock has moved." {
                input type="number" name="seconds" min="0" required aria-label="Seconds" placeholder="Seconds";
                div { button { "Advance" } }
            }
        }
    };
    Frame::of("Clock").around(&scope, content).await
}

fn lead(lead: TimeDelta) -> String {
    let side = if lead > TimeDelta::zero() { "ahead of" } else { "behind" };
    // Reading the time takes a little of it, and a day's lead must not show as 23 hours.
    let span = lead.abs() + TimeDelta::seconds(1);
    let units =
        [(span.num_days(), "day"), (span.num_hours(), "hour"), (span.num_minutes(), "minute")];
    match units.into_iter().find(|(count, _)| *count > 0) {
        Some((count, unit)) => {
            format!(
                "About {} {side} real time.",
                wording::count(count.unsigned_abs() as usize, unit)
            )
        }
        None => "Within a minute of real time.".into(),
    }
}

pub async fn advance(scope: Scope, Form(form): Form<Value>) -> Shown<Redirect> {
    let Advance { seconds } = input::from_form(form?)?;
    scope.gateway.advance_clock(&scope.account, seconds.0).await?;
    scope.go_to("/clock")
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Motion {
    Frozen,
    Running,
}

#[derive(Deserialize)]
pub struct Freezing {
    clock: Motion,
}

pub async fn set_frozen(scope: Scope, Form(form): Form<Freezing>) -> Shown<Redirect> {
    let clock_frozen = Some(form?.clock == Motion::Frozen);
    let change = SettingsChange { clock_frozen, ..SettingsChange::default() };
    scope.gateway.change_account(&scope.account, change).await?;
    scope.go_to("/clock")
}
