//! Money that the merchant sends to someone else by Pix.

use serde::{Deserialize, Serialize};

use crate::brazil::{BrCode, PixKey};
use crate::{
    Amount, Kind, Link, Noun, Payout, PayoutSchedule, Price, Rate, Refusal, ResourceMeta,
    ResourceState,
};

#[derive(Clone, Debug, PartialEq)]
pub struct PixTransfer {
    pub destination: Destination,
    pub payout: Payout,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Destination {
    PixKey(PixKey),
    BrCode(BrCode),
}

impl PixTransfer {
    /// With `cover_fee` the fee goes on top, so the recipient gets the whole amount. It always
    /// does for a BR Code that states an amount, since the recipient would refuse less.
    pub fn open(
        meta: ResourceMeta,
        amount: Amount,
        fee: Rate,
        cover_fee: bool,
        destination: Destination,
        schedule: PayoutSchedule,
    ) -> Result<Self, Refusal> {
        let states_amount = destination.br_code().and_then(BrCode::amount_cents).is_some();
        let price = Price::new(amount.in_reais()?, fee, cover_fee || states_amount);
        Ok(Self { destination, payout: Payout::open(meta, price, schedule) })
    }

    pub fn end_to_end_id(&self) -> Option<String> {
        self.payout.end_to_end_id()
    }
}

impl Destination {
    /// The Pix key or the BR Code, as text.
    pub fn address(&self) -> &str {
        match self {
            Self::PixKey(key) => key.as_str(),
            Self::BrCode(code) => code.as_str(),
        }
    }

    pub fn br_code(&self) -> Option<&BrCode> {
        match self {
            Self::PixKey(_) => None,
            Self::BrCode(code) => Some(code),
        }
    }
}

impl Noun for PixTransfer {
    const KIND: Kind = Kind::PixTransfer;

    fn state(&self) -> ResourceState<'_> {
        ResourceState::Payout(&self.payout)
    }

    fn links(&self) -> Vec<Link> {
        Vec::new()
    }
}
