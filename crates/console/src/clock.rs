//! The account's clock.

use axum::response::Redirect;
use chrono::{TimeDelta, Utc};
use maud::{Markup, html};
use serde::Deserialize;
use umavez_gateway::{Account, ClockState, SettingsChange};
use umavez_http::input;
use umavez_http::sandbox::Advance;
use umavez_verdict::wording;

use crate::action::{self, Action};
use crate::badges::badge;
use crate::layout::{Frame, heading, moment};
use crate::scope::Scope;
use crate::{PageResult, labels};

const STEPS: [(u32, &str, &str); 7] = [
    (1, "1 second", "Refunds and payouts settle."),
    (30, "30 seconds", "By default, a dead request's lease on its key ends."),
    (300, "5 minutes", "Undecided operations succeed."),
    (3_600, "1 hour", "Card forms and most 3DS challenges expire."),
    (86_400, "1 day", "A Pix expires, and so do keys that are kept for a day."),
    (604_800, "7 days", "An uncaptured authorization expires."),
    // It falls due in 3 days, and lasts to the end of a business day, which Carnival puts off by 4 more.
    (
        691_200,
        "8 days",
        "A boleto with the default term expires, whatever weekend or holiday intervenes.",
    ),
];

pub async fn show(scope: Scope) -> PageResult {
    let (account, url) = (&scope.account, scope.url("/clock"));
    let clock = scope.gateway.clock(account).await?;
    let freeze = html! {
        form id={ "frozen-" (account.clock_frozen) } method="post" action={ (url) "/frozen" } data-done="Done." {
            (action::guards(&scope, ""))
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
            p.figure { (moment(clock.now)) " UTC" }
            p.muted {
                @if account.clock_frozen { (badge("info", "frozen")) } @else { (badge("good", "running")) }
                " " @if clock.advancing.is_some() { (progress(&clock)) } @else { (distance_from_real_time(clock.now - Utc::now())) }
            }
        }
        section.card.padded.stack {
            div { h2 { "Advance" } p.muted { "All that falls due on the way runs, in order. Only a reset turns it back." } }
            form.advances method="post" action=(url) data-done="The clock has moved." data-busy="Advancing the clock…" {
                (action::guards(&scope, clock.version))
                @for (seconds, label, effect) in STEPS {
                    button name="seconds" value=(seconds) { "+ " (label) } span.muted { (effect) }
                }
            }
            form.advances method="post" action=(url) data-done="The clock has moved." data-busy="Advancing the clock…" {
                (action::guards(&scope, clock.version))
                input type="number" name="seconds" min="0" required aria-label=(labels::SECONDS) placeholder=(labels::SECONDS);
                div { button { "Advance" } }
            }
        }
    };
    Frame::of("Clock").around(&scope, content).await
}

fn progress(ClockState { now, advancing, .. }: &ClockState) -> Markup {
    html! {
        @if let Some(span) = advancing {
            "Advancing to " (moment(span.end)) " UTC "
            progress aria-label="Advance" max=((span.end - span.start).num_milliseconds().max(1))
                value=((*now - span.start).num_milliseconds()) {}
        }
    }
}

fn distance_from_real_time(lead: TimeDelta) -> String {
    let side = if lead > TimeDelta::zero() { "ahead of" } else { "behind" };
    // Real time is read a moment after the clock, which would make a lead of one day show as 23 hours.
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

pub async fn advance(action: Action) -> PageResult<Redirect> {
    let Advance { seconds } = input::from_form(action.form.to_json())?;
    let (version, next) = (action.form.seen()?, action.scope.url("/clock"));
    let work = action.run(next, move |gateway, account| async move {
        gateway.advance_clock(&account, Some(version), seconds.0).await
    });
    work.await
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Frozen,
    Running,
}

#[derive(Deserialize)]
struct ModeChange {
    clock: Mode,
}

pub async fn set_frozen(action: Action) -> PageResult<Redirect> {
    let frozen = action.form.fields::<ModeChange>()?.clock == Mode::Frozen;
    let change = SettingsChange { clock_frozen: Some(frozen), ..SettingsChange::default() };
    let next = action.scope.url("/clock");
    let work = action.run(next, move |gateway, account| async move {
        let is_as_seen = |now: &Account| now.clock_frozen != frozen;
        let changed = gateway.change_account_if(&account, change, &is_as_seen);
        let already =
            if frozen { "the clock was already frozen" } else { "the clock was already running" };
        changed.await?.then_some(()).ok_or_else(|| action::out_of_date(already))
    });
    work.await
}
