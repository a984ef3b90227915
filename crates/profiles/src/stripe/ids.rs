//! Ids, which are a prefix for the kind and then the core's UUID in hex.

use umavez_domain::brazil::mask_card_numbers;
use umavez_domain::{Kind, PlannedCharge};
use umavez_gateway::{Cause, Failure};
use umavez_http::context::RequestContext;
use uuid::Uuid;

use super::errors::unimplemented;

/// The core's kind, its prefix, and its name in a "No such" error.
const KINDS: [(Kind, &str, &str); 5] = [
    (Kind::Charge, "pi_", "payment_intent"),
    (Kind::Transaction, "ch_", "charge"),
    (Kind::Refund, "re_", "refund"),
    (Kind::Customer, "cus_", "customer"),
    (Kind::PaymentMethod, "pm_", "PaymentMethod"),
];
/// A balance transaction has the UUID of its charge or refund.
pub const BALANCE_TRANSACTION: &str = "txn_";

pub fn spell(kind: Kind, id: Uuid) -> String {
    format!("{}{}", names(kind).0, id.simple())
}

pub fn client_secret(intent: &PlannedCharge) -> String {
    format!("{}_secret_{}", spell(Kind::Charge, intent.meta.id), intent.client_secret.simple())
}

pub fn parse_any(text: &str) -> Option<Uuid> {
    KINDS.iter().find_map(|(_, prefix, _)| after(prefix, text))
}

pub fn after(prefix: &str, text: &str) -> Option<Uuid> {
    text.strip_prefix(prefix).filter(|hex| hex.len() == 32)?.parse().ok()
}

/// Reads the id in the parameter `param`, or in the path if there is none.
pub fn parse(kind: Kind, text: &str, param: Option<&str>) -> Result<Uuid, Failure> {
    after(names(kind).0, text).ok_or_else(|| {
        // The error quotes the text, which may be a card number that was sent by mistake.
        let shown = mask_card_numbers(text).chars().take(64).collect::<String>();
        no_such(kind, &shown.replace(char::is_control, ""), param)
    })
}

/// It is a 404 for an id in the path, and a 400 for one in a parameter.
pub fn no_such(kind: Kind, id: &str, param: Option<&str>) -> Failure {
    let mut failure = Cause::NotFound.because(format!("No such {}: '{id}'", names(kind).1));
    failure.status = param.map(|_| 400);
    failure.at(param.unwrap_or(match kind {
        Kind::Charge => "intent",
        Kind::PaymentMethod => "payment_method",
        _ => "id",
    }))
}

fn names(kind: Kind) -> (&'static str, &'static str) {
    let found = KINDS.iter().find(|(each, ..)| *each == kind);
    found.map_or(("", "object"), |(_, prefix, name)| (prefix, name))
}

/// The path's parameter as it was sent, since an error quotes it and it may name a test card.
pub struct PathText(pub String);

impl PathText {
    pub fn of(context: &RequestContext) -> Self {
        Self(context.path_text(0).into())
    }

    pub fn id(&self, kind: Kind) -> Result<Uuid, Failure> {
        // Stripe has `/search` where an id would be. A 404 would read as a search that found nothing.
        if self.0 == "search" {
            return Err(unimplemented("", "search"));
        }
        parse(kind, &self.0, None)
    }
}
