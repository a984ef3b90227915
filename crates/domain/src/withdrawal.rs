//! Money that the merchant takes out of its balance.

use crate::brazil::PixKey;
use crate::{
    Amount, Kind, Link, Noun, Payout, PayoutSchedule, Price, Rate, Refusal, ResourceMeta,
    ResourceState,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Withdrawal {
    pub pix_key: PixKey,
    pub payout: Payout,
}

impl Withdrawal {
    /// The fee comes out of the amount.
    pub fn open(
        meta: ResourceMeta,
        amount: Amount,
        fee: Rate,
        pix_key: PixKey,
        schedule: PayoutSchedule,
    ) -> Result<Self, Refusal> {
        let price = Price::new(amount.in_reais()?, fee, false);
        Ok(Self { pix_key, payout: Payout::open(meta, price, schedule) })
    }

    pub fn end_to_end_id(&self) -> Option<String> {
        self.payout.end_to_end_id()
    }
}

impl Noun for Withdrawal {
    const KIND: Kind = Kind::Withdrawal;

    fn state(&self) -> ResourceState<'_> {
        ResourceState::Payout(&self.payout)
    }

    fn links(&self) -> Vec<Link> {
        Vec::new()
    }
}
