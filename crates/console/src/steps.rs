//! The rows of a timeline, which the console's cards and the check's report share.

use chrono::TimeDelta;
use maud::{Markup, html};
use umavez_gateway::{Decision, FaultKind, JournalEntry, RequestHold};

use crate::badges;

/// What became of a request's answer.
#[derive(Clone, Copy)]
pub struct Reception<'a> {
    /// What the gateway answered, which a fault may have kept from the client.
    pub status: Option<u16>,
    pub delivered: bool,
    pub faults: &'a [FaultKind],
    /// The gateway never finished with it, or has yet to.
    pub is_open: bool,
    pub hold: Option<RequestHold>,
}

impl<'a> Reception<'a> {
    pub fn of(entry: &'a JournalEntry, holds: &[RequestHold]) -> Self {
        Self {
            status: entry.status,
            delivered: entry.delivered,
            faults: &entry.faults,
            is_open: entry.answered_at.is_none(),
            hold: holds.iter().find(|hold| hold.request_id == entry.id).copied(),
        }
    }

    fn is_waiting(&self) -> bool {
        let is_closed = [FaultKind::DropInFlight, FaultKind::Crash]
            .iter()
            .any(|kind| self.faults.contains(kind));
        let is_held = self.hold.is_some_and(|hold| hold.gateway_is_running && !hold.client_left);
        self.is_open && is_held && !is_closed
    }

    /// A request that a fault is holding, or that died while held, has been let in but has run nothing.
    pub fn decision(&self, decision: Decision) -> Markup {
        let was_held = [FaultKind::Hold, FaultKind::DropInFlight]
            .iter()
            .any(|kind| self.faults.contains(kind));
        match was_held && self.is_open && self.status.is_none() && decision.ran() {
            true => badges::badge("warn", "held"),
            false => badges::decision(decision),
        }
    }

    /// What the client got.
    pub fn answer(&self) -> Markup {
        let lost = match () {
            () if self.faults.contains(&FaultKind::ErrorAfterCommit) => "got a proxy error",
            () if self.faults.contains(&FaultKind::TruncateResponse) => "got half an answer",
            () => "got no answer",
        };
        html! {
            span.answer {
                @match self.status {
                    Some(status) if self.delivered => {
                        span.muted { "got " } b.(if status < 400 { "good" } else { "bad" }) { (status) }
                    }
                    _ if self.is_waiting() => b.warn { "still waiting" }
                    Some(status) => { s.muted title="What the gateway answered" { (status) } " " b.bad { (lost) } }
                    None => b.bad { (lost) }
                }
            }
        }
    }

    /// How its wait went, unless it was released or is simply going on.
    pub fn remark(&self) -> Option<&'static str> {
        let hold = self.hold?;
        Some(match () {
            () if self.is_open && !hold.gateway_is_running => {
                "The gateway stopped while it waited."
            }
            () if hold.timed_out => "Nobody released it, so its wait ran out.",
            () if hold.client_left && !self.faults.contains(&FaultKind::DropInFlight) => {
                "The client left while it waited."
            }
            () => return None,
        })
    }
}

pub struct RequestRow<'a> {
    /// Real time since the first request, which is what a client's timeouts and retries run on.
    pub since: Option<TimeDelta>,
    pub method: &'a str,
    /// The path with its query.
    pub target: String,
    pub decision: Decision,
    pub reception: Reception<'a>,
    pub why: &'a str,
    /// How often it was sent, if the row stands for several.
    pub times: Option<String>,
}

impl RequestRow<'_> {
    /// The cells of an element with the class `step`.
    pub fn cells(&self) -> Markup {
        let remark = self.reception.remark();
        html! {
            (since(self.since))
            code.what { b { (self.method) } " " (self.target) }
            span.row {
                @if let Some(times) = &self.times { span.times { (times) } }
                @for kind in self.reception.faults { (badges::fault(*kind)) }
                (self.reception.decision(self.decision))
            }
            (self.reception.answer())
            @if !self.why.is_empty() || remark.is_some() {
                span.why { (self.why) @if let Some(remark) = remark { " " b { (remark) } } }
            }
        }
    }
}

pub fn path_with_query(entry: &JournalEntry) -> String {
    entry
        .query
        .as_ref()
        .map_or_else(|| entry.path.clone(), |query| format!("{}?{query}", entry.path))
}

pub fn since(span: Option<TimeDelta>) -> Markup {
    let text = span.map(|span| match span.num_milliseconds().max(0) {
        ms @ ..1_000 => format!("+{ms} ms"),
        ms @ ..120_000 => format!("+{}.{} s", ms / 1000, ms / 100 % 10),
        ..7_200_000 => format!("+{} min", span.num_minutes()),
        _ => format!("+{} h", span.num_hours()),
    });
    html! { span.since title="Real time since the first request" { (text.unwrap_or_default()) } }
}

/// Heads the requests that share a key. `None` is a payment that had none.
pub fn key_heading(key: Option<&str>) -> Markup {
    html! {
        @match key {
            Some(key) => h3 { span.muted { "Key " } code { bdi { (key) } } }
            None => h3.warn { "No key" }
        }
    }
}
