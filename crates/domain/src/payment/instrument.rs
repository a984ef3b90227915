//! What a payment is made with: a card, a Pix or a boleto.

use chrono::{DateTime, TimeDelta, Utc};
use uuid::Uuid;

use super::{Method, Terms};
use crate::VaultedCard;
use crate::brazil::{self, Boleto, BrCode};

/// `.invalid` never resolves, so no bank can pay these codes.
const PIX_LOCATION: &str = "pix.umavez.invalid/qr/";

/// A Pix and a boleto have no code until the network has registered them.
#[derive(Clone, Debug, PartialEq)]
pub enum Instrument {
    Card(CardPayment),
    Pix {
        lifetime_seconds: u32,
        code: Option<PixCode>,
    },
    /// It falls due `term_days` after it is issued.
    Boleto {
        term_days: u16,
        slip: Option<Boleto>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct CardPayment {
    pub entry: CardEntry,
    pub installments: u8,
    /// False stops an approved card at `Authorized`.
    pub capture: bool,
    /// A hosted form has none until the payer types it.
    pub card: Option<VaultedCard>,
}

/// How the card reaches the gateway.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CardEntry {
    Credit,
    Debit,
    HostedForm,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PixCode {
    pub br_code: BrCode,
    pub expires_at: DateTime<Utc>,
    /// Set when one of the gateway's own transfers paid it.
    pub paid_by_transfer_id: Option<Uuid>,
}

impl PixCode {
    /// The payment that a BR Code points to, if the code is in the form that this gateway issues.
    pub fn payment_id_in(code: &BrCode) -> Option<Uuid> {
        code.location()?.strip_prefix(PIX_LOCATION)?.parse().ok()
    }
}

impl Instrument {
    pub(super) fn new(terms: &Terms, card: Option<VaultedCard>) -> Self {
        let entry = match terms.method {
            Method::Pix => {
                return Self::Pix { lifetime_seconds: terms.pix_lifetime_seconds, code: None };
            }
            Method::Boleto => {
                return Self::Boleto { term_days: terms.boleto_term_days, slip: None };
            }
            Method::CreditCard => CardEntry::Credit,
            Method::DebitCard => CardEntry::Debit,
            Method::HostedForm => CardEntry::HostedForm,
        };
        let (installments, capture) = (terms.installments, terms.capture);
        Self::Card(CardPayment { entry, installments, capture, card })
    }

    pub fn method(&self) -> Method {
        match self {
            Self::Card(CardPayment { entry: CardEntry::Credit, .. }) => Method::CreditCard,
            Self::Card(CardPayment { entry: CardEntry::Debit, .. }) => Method::DebitCard,
            Self::Card(CardPayment { entry: CardEntry::HostedForm, .. }) => Method::HostedForm,
            Self::Pix { .. } => Method::Pix,
            Self::Boleto { .. } => Method::Boleto,
        }
    }

    pub fn card_payment(&self) -> Option<&CardPayment> {
        match self {
            Self::Card(card) => Some(card),
            Self::Pix { .. } | Self::Boleto { .. } => None,
        }
    }

    pub(super) fn issue_code(&mut self, payment_id: Uuid, cents: i64, now: DateTime<Utc>) {
        match self {
            Self::Pix { lifetime_seconds, code } => {
                let location = format!("{PIX_LOCATION}{}", payment_id.simple());
                *code = Some(PixCode {
                    br_code: BrCode::dynamic(&location, "Umavez Sandbox", "Sao Paulo", cents),
                    expires_at: now + TimeDelta::seconds((*lifetime_seconds).into()),
                    paid_by_transfer_id: None,
                });
            }
            Self::Boleto { term_days, slip } => {
                let due_date = brazil::sao_paulo_date(now + TimeDelta::days((*term_days).into()));
                *slip = Some(Boleto::issue(cents, due_date, payment_id.as_u128()));
            }
            Self::Card(_) => {}
        }
    }
}
