//! How much of a payment may still go back.

use chrono::{DateTime, Utc};

use super::{Method, Paid, Payment, PaymentState};
use crate::{Amount, Refusal, brazil};

impl Payment {
    pub fn paid(&self) -> Option<Paid> {
        if let PaymentState::Paid(paid) = self.state { Some(paid) } else { None }
    }

    /// It counts only the refunds that have settled.
    pub fn refunded_cents(&self) -> i64 {
        self.paid().map_or(0, |paid| paid.refunded_cents)
    }

    /// Sets aside `cents`, or all that is left, so that a second refund cannot take it too.
    pub(crate) fn reserve_refund(
        &mut self,
        cents: Option<i64>,
        now: DateTime<Utc>,
    ) -> Result<Amount, Refusal> {
        let (is_pix, whole) = (self.method() == Method::Pix, self.price.amount);
        let PaymentState::Paid(paid) = &mut self.state else { return Err(Refusal::NotRefundable) };
        if is_pix && !brazil::refund_window_open(paid.at, now) {
            return Err(Refusal::RefundWindowClosed);
        }
        let refundable_cents = whole.cents() - paid.refunded_cents - paid.refunding_cents;
        let amount = Amount::positive(cents.unwrap_or(refundable_cents), whole.currency())
            .ok()
            .filter(|amount| amount.cents() <= refundable_cents)
            .ok_or(Refusal::RefundExceedsPayment { refundable_cents })?;
        paid.refunding_cents += amount.cents();
        Ok(amount)
    }

    /// A refund of this payment has settled, or has failed and freed its amount.
    pub fn end_refund(&mut self, amount: Amount, settled: bool, now: DateTime<Utc>) {
        let PaymentState::Paid(paid) = &mut self.state else { return };
        paid.refunding_cents -= amount.cents();
        if settled {
            paid.refunded_cents += amount.cents();
            self.updated_at = now;
        }
    }
}
