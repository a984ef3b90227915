//! The form of a refund.

use serde::Deserialize;
use umavez_domain::{Kind, MerchantChange};
use umavez_gateway::{Command, RefundPayment, Target};
use umavez_http::input::invalid;
use utoipa::ToSchema;
use uuid::Uuid;

use super::Parsed;
use super::fields::{Cents, Change, Line, Metadata, choice};
use crate::stripe::expand::Shape;
use crate::stripe::ids;

choice!(RefundReason, ["duplicate", "fraudulent", "requested_by_customer"]);

/// A refund of one `charge` or `payment_intent`, unless the path names the charge.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RefundParams {
    /// By default, all that is left.
    amount: Option<Cents>,
    charge: Option<Line>,
    expand: Option<Vec<String>>,
    metadata: Option<Metadata>,
    payment_intent: Option<Line>,
    reason: Option<RefundReason>,
}

impl RefundParams {
    pub fn command(self, charge_in_path: Option<Uuid>) -> Parsed {
        let charge = self.charge.and_then(Line::filled);
        let (kind, id) = match (charge_in_path, charge, self.payment_intent.and_then(Line::filled))
        {
            (Some(id), None, None) => (Kind::Transaction, id),
            (None, Some(id), None) => {
                (Kind::Transaction, ids::parse(Kind::Transaction, &id, None)?)
            }
            (None, None, Some(id)) => (Kind::Charge, ids::parse(Kind::Charge, &id, None)?),
            (None, None, None) => return Err(invalid("charge", "or payment_intent must be given")),
            _ => {
                return Err(invalid(
                    "charge",
                    "and payment_intent name what to refund, so give only one",
                ));
            }
        };
        let refund = RefundPayment {
            reason: self.reason.map(|reason| reason.0),
            // A refund has metadata of its own, and none of its charge's.
            merchant: MerchantChange { clears_metadata: true, ..Change::of(self.metadata).0 },
            at_once: true,
            ..RefundPayment::new(Target { kind, id }, self.amount.map(|amount| amount.0))
        };
        Ok(Command::from(refund).expanding(Shape::Refund.check(self.expand)?))
    }
}
