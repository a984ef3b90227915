//! One word and one colour for each state, the same on every page.

use maud::{Markup, html};
use umavez_domain::{Resource, Standing};
use umavez_gateway::{Decision, FaultKind, Gateway};

use crate::names;

pub fn badge(tone: &str, text: &str) -> Markup {
    html! { span.badge.(tone) { (text) } }
}

/// In the profile's own word, which is the one that the client sees.
pub fn status(gateway: &Gateway, operation: &Resource) -> Markup {
    let status = operation.status().zip(names::status(gateway, operation));
    html! { @if let Some((status, name)) = status { (badge(tone(status.standing()), name)) } }
}

pub fn tone(standing: Standing) -> &'static str {
    match standing {
        Standing::Paid => "good",
        Standing::Payable => "info",
        Standing::Undecided => "warn",
        Standing::Failed => "bad",
        Standing::Expired | Standing::Canceled | Standing::Refunded => "plain",
    }
}

pub fn decision(decision: Decision) -> Markup {
    let tone = match decision {
        Decision::Executed | Decision::TakenOver => "good",
        Decision::Replayed => "info",
        Decision::ExecutedWithoutKey | Decision::KeyIgnored | Decision::InFlight => "warn",
        Decision::Mismatch | Decision::Spent | Decision::Refused => "bad",
        Decision::Read => "plain",
    };
    badge(tone, &decision.as_str().replace('_', " "))
}

pub fn fault(kind: FaultKind) -> Markup {
    html! { span.badge.fault title="A fault" { (kind) } }
}
