//! Money given back to whoever made a payment.

use chrono::{DateTime, Utc};
use uuid::Uuid;

use crate::{Amount, Payment, Payout, PayoutSchedule, Price, Refusal};

/// It costs nothing, and the payment's fee is not returned.
#[derive(Clone, Debug, PartialEq)]
pub struct Refund {
    pub payment_id: Uuid,
    pub reason: Option<String>,
    pub payout: Payout,
}

/// All that it takes to open a refund, besides its payment.
pub struct NewRefund {
    pub id: Uuid,
    pub request_id: Uuid,
    /// `None` is all that is left.
    pub amount: Option<Amount>,
    pub reason: Option<String>,
    pub schedule: PayoutSchedule,
}

impl Refund {
    /// Also sets the amount aside on the payment, which must be saved with the refund.
    pub fn open(
        payment: &mut Payment,
        new: NewRefund,
        now: DateTime<Utc>,
    ) -> Result<Self, Refusal> {
        let amount = payment.reserve_refund(new.amount, now)?;
        let mut head = payment.head.child(new.id, new.request_id, now);
        // The description says what was bought, and so belongs to the payment alone.
        head.order.description = None;
        let payout = Payout::open(head, Price::free(amount), new.schedule);
        Ok(Self { payment_id: payment.head.id, reason: new.reason, payout })
    }
}
