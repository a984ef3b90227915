//! What a request asks for, in the core's terms.

use serde::{Deserialize, Serialize};
use umavez_domain::brazil::PixKey;
use umavez_domain::{Amount, Card, Destination, Kind, Method, Order, Terms};
use uuid::Uuid;

use crate::{Profile, Purchase};

/// It is serialized only so that a claim can keep it, and never with a card.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    CreateCharge {
        order: Order,
        amount: Amount,
        payments: Vec<PaymentRequest>,
    },
    PayCharge {
        charge_id: Uuid,
        payments: Vec<PaymentRequest>,
    },
    CancelCharge {
        charge_id: Uuid,
    },
    CreatePaymentIntent {
        order: Order,
        payment: PaymentRequest,
    },
    CreatePixCharge {
        order: Order,
        payment: PaymentRequest,
    },
    /// Captures an authorized card, or marks a Pix or boleto as paid.
    Pay(Target),
    Cancel(Target),
    Refund {
        payment: Target,
        amount: Option<Amount>,
        reason: Option<String>,
        /// The answer shows the payment and not the refund.
        shows_payment: bool,
    },
    Withdraw {
        order: Order,
        amount: Amount,
        pix_key: PixKey,
    },
    TransferPix {
        order: Order,
        amount: Amount,
        cover_fee: bool,
        destination: Destination,
    },
    #[serde(skip)]
    TokenizeCard(Card),
    OpenThreeDsSession {
        card_token_id: Uuid,
        amount: Amount,
    },
}

/// A resource that a request names and that must exist.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Target {
    pub kind: Kind,
    pub id: Uuid,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PaymentRequest {
    pub terms: Terms,
    #[serde(skip)]
    pub card: Option<CardSource>,
}

#[derive(Clone)]
pub enum CardSource {
    Typed(Card),
    Token { id: Uuid, three_ds_session_id: Option<Uuid> },
}

impl Command {
    /// The resource in the request's path.
    pub(crate) fn target(&self) -> Option<Target> {
        match self {
            Self::PayCharge { charge_id, .. } | Self::CancelCharge { charge_id } => {
                Some(Target { kind: Kind::Charge, id: *charge_id })
            }
            Self::Pay(target) | Self::Cancel(target) | Self::Refund { payment: target, .. } => {
                Some(*target)
            }
            _ => None,
        }
    }

    /// Everything that must exist before a key is claimed.
    pub(crate) fn named(&self) -> Vec<Target> {
        let token = |id: Uuid| Target { kind: Kind::CardToken, id };
        let mut named = Vec::from_iter(self.target());
        if let Self::OpenThreeDsSession { card_token_id, .. } = self {
            named.push(token(*card_token_id));
        }
        for payment in self.payments() {
            if let Some(CardSource::Token { id, three_ds_session_id }) = payment.card {
                named.push(token(id));
                named.extend(
                    three_ds_session_id.map(|id| Target { kind: Kind::ThreeDsSession, id }),
                );
            }
        }
        named
    }

    /// The kind of resource that it makes or changes.
    pub(crate) fn subject_kind(&self) -> Kind {
        match self {
            Self::CreateCharge { .. } | Self::PayCharge { .. } | Self::CancelCharge { .. } => {
                Kind::Charge
            }
            Self::CreatePaymentIntent { .. } => Kind::PaymentIntent,
            Self::CreatePixCharge { .. } => Kind::PixCharge,
            Self::Pay(target) | Self::Cancel(target) => target.kind,
            Self::Refund { .. } => Kind::Refund,
            Self::Withdraw { .. } => Kind::Withdrawal,
            Self::TransferPix { .. } => Kind::PixTransfer,
            Self::TokenizeCard(_) => Kind::CardToken,
            Self::OpenThreeDsSession { .. } => Kind::ThreeDsSession,
        }
    }

    /// The resource that it makes or changes, given the id that a new one would have.
    pub(crate) fn subject_id(&self, new_id: Uuid) -> Uuid {
        match (self, self.target()) {
            (Self::Refund { .. }, _) | (_, None) => new_id,
            (_, Some(target)) => target.id,
        }
    }

    /// The kind of resource that its answer shows, and its id unless it is a new one.
    pub(crate) fn shown(&self) -> (Kind, Option<Uuid>) {
        match (self, self.target()) {
            (Self::Refund { shows_payment: false, .. }, _) | (_, None) => {
                (self.subject_kind(), None)
            }
            (_, Some(target)) => (target.kind, Some(target.id)),
        }
    }

    pub(crate) fn payments(&self) -> &[PaymentRequest] {
        match self {
            Self::CreateCharge { payments, .. } | Self::PayCharge { payments, .. } => payments,
            Self::CreatePaymentIntent { payment, .. } | Self::CreatePixCharge { payment, .. } => {
                std::slice::from_ref(payment)
            }
            _ => &[],
        }
    }

    /// Whether the processor will be asked for a decision.
    pub(crate) fn reaches_processor(&self) -> bool {
        Kind::PAYOUTS.contains(&self.subject_kind())
            || self.payments().iter().any(|payment| payment.terms.method != Method::HostedForm)
    }

    pub(crate) fn purchase(&self, profile: &dyn Profile) -> Option<Purchase> {
        let paying = self.payments().iter().map(|payment| payment.terms.amount.cents()).sum();
        let (amount_cents, order) = match self {
            Self::CreateCharge { order, amount, .. }
            | Self::Withdraw { order, amount, .. }
            | Self::TransferPix { order, amount, .. } => (Some(amount.cents()), Some(order)),
            Self::CreatePaymentIntent { order, .. } | Self::CreatePixCharge { order, .. } => {
                (Some(paying), Some(order))
            }
            Self::PayCharge { .. } => (Some(paying), None),
            Self::Pay(_) => (None, None),
            Self::Refund { amount, .. } => (amount.map(Amount::cents), None),
            _ => return None,
        };
        let party = match self {
            Self::Withdraw { pix_key, .. } => Some(pix_key.as_str()),
            Self::TransferPix { destination, .. } => Some(destination.address()),
            _ => order.and_then(|order| Some(order.customer.as_ref()?.document.as_str())),
        };
        let description = match self {
            Self::Refund { reason, .. } => reason.clone(),
            _ => order.and_then(|order| order.description.clone()),
        };
        let reference = order.and_then(|order| order.reference.as_deref());
        Some(Purchase {
            kind: match self {
                Self::PayCharge { .. } => Kind::Transaction,
                _ => self.subject_kind(),
            },
            amount_cents,
            identity: reference.map(|reference| profile.purchase_identity(reference).to_owned()),
            party: party.map(str::to_owned),
            description,
            target_id: self.target().map(|target| target.id),
        })
    }
}
