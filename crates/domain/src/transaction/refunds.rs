//! How much of a payment may still go back.

use chrono::{DateTime, Utc};

use super::{Method, Transaction};
use crate::{Amount, Refusal, Status, brazil};

impl Transaction {
    /// Sets aside `amount`, or all that is left, so that a second refund cannot take it too.
    pub fn reserve_refund(
        &mut self,
        amount: Option<Amount>,
        now: DateTime<Utc>,
    ) -> Result<Amount, Refusal> {
        let paid_at = self.paid_at.ok_or(Refusal::NotRefundable)?;
        if self.terms.method == Method::Pix && !brazil::refund_window_open(paid_at, now) {
            return Err(Refusal::RefundWindowClosed);
        }
        let refundable_cents =
            self.price.amount.cents() - self.refunded_cents - self.refunding_cents;
        let amount = amount
            .or(Amount::from_cents(refundable_cents).ok())
            .filter(|amount| amount.cents() <= refundable_cents)
            .ok_or(Refusal::RefundExceedsPayment { refundable_cents })?;
        self.refunding_cents += amount.cents();
        Ok(amount)
    }

    pub fn end_refund(&mut self, amount: Amount, settled: bool, now: DateTime<Utc>) {
        self.refunding_cents -= amount.cents();
        if settled {
            self.refunded_cents += amount.cents();
            self.updated_at = now;
        }
        if self.refunded_cents == self.price.amount.cents() {
            self.status = Status::Refunded;
        }
    }
}
