//! Capturing an authorized card, whole or in part.

use chrono::{DateTime, Utc};

use super::{Payment, Transition};
use crate::{Amount, Posting, Price, Rate, Refusal, Status, split};

impl Payment {
    /// `None` captures all of it. A part becomes the payment's amount, with its own fee, and the
    /// rest goes back to the card.
    pub fn capture(
        &mut self,
        part_cents: Option<i64>,
        fee: Rate,
        now: DateTime<Utc>,
    ) -> Result<Option<Posting>, Refusal> {
        if self.status() != Status::Authorized || self.has_lapsed(now) {
            return Err(Refusal::NotCapturable);
        }
        let (authorized_cents, currency) = (self.asked_cents(), self.price.amount.currency());
        if let Some(cents) = part_cents.filter(|cents| *cents != authorized_cents) {
            let part = Amount::positive(cents, currency).ok().filter(|_| cents < authorized_cents);
            let part = part.ok_or(Refusal::CaptureExceedsAuthorization { authorized_cents })?;
            let price = Price::new(part, fee, self.price.cover_fee);
            let rules = Vec::from_iter(self.shares.iter().map(|share| share.rule.clone()));
            (self.price, self.shares) = (price, split::divide(price.net_cents(), &rules)?);
        }
        self.apply(Transition::Pay, now)
    }

    /// What was held for a later capture, if it ever was.
    pub fn authorized_cents(&self) -> Option<i64> {
        self.authorized_cents
    }

    /// Whether it was authorized or paid, whatever became of it later.
    pub fn was_approved(&self) -> bool {
        self.paid().is_some() || self.authorized_cents.is_some()
    }

    /// Its amount before any partial capture.
    pub fn asked_cents(&self) -> i64 {
        self.authorized_cents.unwrap_or(self.price.amount.cents())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Method;

    #[test]
    fn a_partial_capture_collects_its_part_less_that_parts_fee_and_only_once() {
        let mut payment =
            Payment::example(Method::CreditCard, 10_000, false, &[Transition::Approve]);
        let now = payment.updated_at;
        let mut capture = |cents| payment.capture(Some(cents), Rate::DEFAULT_FEE, now);
        let too_much = Refusal::CaptureExceedsAuthorization { authorized_cents: 10_000 };
        assert_eq!(capture(10_001), Err(too_much));
        assert_eq!(capture(6_000).unwrap().unwrap().merchant_cents(), 5_940);
        assert_eq!(capture(1), Err(Refusal::NotCapturable));
        assert_eq!((payment.price.amount.cents(), payment.asked_cents()), (6_000, 10_000));
    }

    #[test]
    fn a_pix_cannot_be_captured() {
        let mut pix = Payment::example(Method::Pix, 100, false, &[Transition::Approve]);
        assert_eq!(
            pix.capture(None, Rate::DEFAULT_FEE, pix.updated_at),
            Err(Refusal::NotCapturable)
        );
    }
}
