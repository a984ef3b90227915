//! Money given back to whoever made a payment.

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::json;
use uuid::Uuid;

use crate::noun::link_to;
use crate::{
    Kind, Link, MerchantChange, Method, Noun, Payment, Payout, PayoutSchedule, Price, Refusal,
    ResourceState,
};

const METHOD_DETAIL: &str = "refunded_method";

/// It costs nothing, and the payment's fee is not returned.
#[derive(Clone, Debug, PartialEq)]
pub struct Refund {
    pub payment_id: Uuid,
    /// The charge of the payment, if that is a transaction.
    pub charge_id: Option<Uuid>,
    pub reason: Option<String>,
    pub payout: Payout,
}

/// All that it takes to open a refund, besides its payment.
pub struct NewRefund<'a> {
    pub id: Uuid,
    pub request_id: Uuid,
    /// `None` is all that is left.
    pub amount_cents: Option<i64>,
    pub reason: Option<String>,
    /// How its merchant's fields differ from the payment's.
    pub merchant: &'a MerchantChange,
    pub schedule: PayoutSchedule,
}

impl Refund {
    /// Also sets the amount aside on the payment, which must be saved with the refund.
    pub fn open(
        payment: &mut Payment,
        charge_id: Option<Uuid>,
        new: NewRefund<'_>,
        now: DateTime<Utc>,
    ) -> Result<Self, Refusal> {
        let amount = payment.reserve_refund(new.amount_cents, now)?;
        let mut meta = payment.meta.child(new.id, new.request_id, now);
        // The description says what was bought, and so belongs to the payment alone.
        meta.merchant.description = None;
        meta.merchant.change(new.merchant)?;
        if let Some(used) = &payment.used_method {
            meta.merchant.details.insert(METHOD_DETAIL.into(), json!((used.id, payment.method())));
        }
        let payout = Payout::open(meta, Price::free(amount), new.schedule);
        Ok(Self { payment_id: payment.meta.id, charge_id, reason: new.reason, payout })
    }

    /// The stored method that the money goes back to, and its kind. It is only ever shown.
    pub fn method(&self) -> Option<(Uuid, Method)> {
        Deserialize::deserialize(self.payout.meta.merchant.details.get(METHOD_DETAIL)?).ok()
    }
}

impl Noun for Refund {
    const KIND: Kind = Kind::Refund;

    fn state(&self) -> ResourceState<'_> {
        ResourceState::Payout(&self.payout)
    }

    fn links(&self) -> Vec<Link> {
        [link_to(Some(self.payment_id), &Kind::PAYMENTS), link_to(self.charge_id, &[Kind::Charge])]
            .concat()
    }
}
