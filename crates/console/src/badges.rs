//! One word and one colour for each state, the same on every page.

use maud::{Markup, html};
use umavez_domain::{Kind, Resource, Standing};
use umavez_gateway::{Decision, FaultKind, Gateway, JournalEntry};

pub fn badge(tone: &str, text: &str) -> Markup {
    html! { span.badge.(tone) { (text) } }
}

pub fn kind_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Charge => "Charge",
        Kind::Transaction => "Transaction",
        Kind::PaymentIntent => "Payment intent",
        Kind::PixCharge => "Pix charge",
        Kind::Refund => "Refund",
        Kind::Withdrawal => "Withdrawal",
        Kind::PixTransfer => "Pix transfer",
        Kind::Customer => "Customer",
        Kind::PaymentMethod => "Payment method",
        Kind::CardToken => "Card token",
        Kind::ThreeDsSession => "3DS session",
    }
}

/// In the profile's own word, which is the one that the client sees.
pub fn status(gateway: &Gateway, operation: &Resource) -> Markup {
    let head = operation.head();
    let (Some(status), Ok(profile)) = (operation.status(), gateway.profile(&head.profile)) else {
        return html! {};
    };
    let tone = match status.standing() {
        Standing::Paid => "good",
        Standing::Payable => "info",
        Standing::Undecided => "warn",
        Standing::Failed => "bad",
        Standing::Expired | Standing::Canceled | Standing::Refunded => "plain",
    };
    badge(tone, profile.status_name(operation.kind(), status))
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

/// What the client got, which a fault may have made unlike what the gateway answered.
pub fn answer(entry: &JournalEntry) -> Markup {
    let hit = |kind| entry.faults.contains(&kind);
    let cut_off = [FaultKind::DropRequest, FaultKind::DropInFlight, FaultKind::Crash];
    let lost = match () {
        () if hit(FaultKind::ErrorAfterCommit) => "got a proxy error",
        () if hit(FaultKind::TruncateResponse) => "got half an answer",
        () => "got no answer",
    };
    html! {
        span.answer {
            @match entry.status {
                Some(status) if entry.delivered => {
                    span.muted { "got " } b.(if status < 400 { "good" } else { "bad" }) { (status) }
                }
                _ if entry.answered_at.is_none() && !cut_off.into_iter().any(hit) => b.warn { "still waiting" }
                Some(status) => { s.muted title="What the gateway answered" { (status) } " " b.bad { (lost) } }
                None => b.bad { (lost) }
            }
        }
    }
}
