//! Money that the merchant takes out of its balance.

use crate::brazil::PixKey;
use crate::{Amount, Head, Payout, PayoutSchedule, Price, Rate, Refusal};

#[derive(Clone, Debug, PartialEq)]
pub struct Withdrawal {
    pub pix_key: PixKey,
    pub payout: Payout,
}

impl Withdrawal {
    /// The fee comes out of the amount.
    pub fn open(
        head: Head,
        amount: Amount,
        fee: Rate,
        pix_key: PixKey,
        schedule: PayoutSchedule,
    ) -> Result<Self, Refusal> {
        let price = Price::new(amount.in_reais()?, fee, false);
        Ok(Self { pix_key, payout: Payout::open(head, price, schedule) })
    }

    pub fn end_to_end_id(&self) -> Option<String> {
        self.payout.end_to_end_id()
    }
}
