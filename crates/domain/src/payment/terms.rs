//! What the merchant asks for when it starts a payment.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};
use uuid::Uuid;

use crate::{Amount, Fields, SplitRule};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, EnumString, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Method {
    CreditCard,
    DebitCard,
    Pix,
    Boleto,
    /// The payer types the card on a page of ours.
    HostedForm,
}

impl Method {
    pub fn uses_card(self) -> bool {
        !matches!(self, Self::Pix | Self::Boleto)
    }
}

/// A payment keeps only the terms that apply to its method.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pub method: Method,
    pub amount: Amount,
    pub installments: u8,
    /// False stops an approved card at `Authorized`.
    pub capture: bool,
    pub cover_fee: bool,
    pub split: Vec<SplitRule>,
    pub pix_lifetime_seconds: u32,
    pub return_url: Option<String>,
    // Terms are serialized only when a claim keeps its request. That is always for a Pix, which needs
    // none of the fields below.
    #[serde(skip)]
    pub boleto_term_days: u16,
    /// False declines a card whose issuer wants a 3DS challenge.
    #[serde(skip)]
    pub allows_challenge: bool,
    /// False declines a card that the network cannot decide at once.
    #[serde(skip)]
    pub allows_wait: bool,
}

impl Terms {
    pub const DEFAULT_PIX_LIFETIME_SECONDS: u32 = 86_400;
    pub const DEFAULT_BOLETO_TERM_DAYS: u16 = 3;

    pub fn new(method: Method, amount: Amount) -> Self {
        Self {
            method,
            amount,
            installments: 1,
            capture: true,
            cover_fee: false,
            split: Vec::new(),
            pix_lifetime_seconds: Self::DEFAULT_PIX_LIFETIME_SECONDS,
            return_url: None,
            boleto_term_days: Self::DEFAULT_BOLETO_TERM_DAYS,
            allows_challenge: true,
            allows_wait: true,
        }
    }
}

/// What a payment keeps of the method that it was made with, as that was at the time.
#[derive(Clone, Debug, PartialEq)]
pub struct UsedMethod {
    pub id: Uuid,
    pub details: Fields,
}

/// How long a card may wait for the payer or the merchant. The provider sets these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lifetimes {
    pub challenge: TimeDelta,
    pub authorization: TimeDelta,
}

impl Lifetimes {
    pub const DEFAULT: Self =
        Self { challenge: TimeDelta::hours(1), authorization: TimeDelta::days(7) };
}
