//! What a request asks for, in the core's terms.

use serde::{Deserialize, Serialize};
use umavez_domain::{Amount, Card, Destination, Kind, Method, Order, Terms};
use umavez_postgres::Purchase;
use uuid::Uuid;

use crate::Profile;

/// A resource that a request names and that must exist.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Target {
    pub kind: Kind,
    pub id: Uuid,
}

#[derive(Clone)]
pub enum CardSource {
    Typed(Card),
    Token { id: Uuid, three_ds_session_id: Option<Uuid> },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Payment {
    pub terms: Terms,
    #[serde(skip)]
    pub card: Option<CardSource>,
}

/// It is serialized only so that a claim can hold it, and never with a card.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    OpenCharge {
        order: Order,
        amount: Amount,
        payments: Vec<Payment>,
    },
    PayCharge {
        charge_id: Uuid,
        payments: Vec<Payment>,
    },
    CancelCharge {
        charge_id: Uuid,
    },
    /// A transaction that stands alone.
    Collect {
        kind: Kind,
        order: Order,
        payment: Payment,
    },
    /// Captures or pays a transaction.
    Pay(Target),
    Cancel(Target),
    Refund {
        payment: Target,
        amount: Option<Amount>,
        reason: Option<String>,
        /// The answer shows the payment and not the refund.
        shows_payment: bool,
    },
    PayOut {
        kind: Kind,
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
    pub(crate) fn needs(&self) -> Vec<Target> {
        let (token_id, session_id) = match self {
            Self::Collect {
                payment: Payment { card: Some(CardSource::Token { id, three_ds_session_id }), .. },
                ..
            } => (Some(*id), *three_ds_session_id),
            Self::OpenThreeDsSession { card_token_id, .. } => (Some(*card_token_id), None),
            _ => (None, None),
        };
        let token = token_id.map(|id| Target { kind: Kind::CardToken, id });
        let session = session_id.map(|id| Target { kind: Kind::ThreeDsSession, id });
        [self.target(), token, session].into_iter().flatten().collect()
    }

    /// The resource that it makes or changes, given the id that a new one would have.
    pub(crate) fn subject_id(&self, new_id: Uuid) -> Uuid {
        match (self, self.target()) {
            (Self::Refund { .. }, _) | (_, None) => new_id,
            (_, Some(target)) => target.id,
        }
    }

    pub(crate) fn payments(&self) -> &[Payment] {
        match self {
            Self::OpenCharge { payments, .. } | Self::PayCharge { payments, .. } => payments,
            Self::Collect { payment, .. } => std::slice::from_ref(payment),
            _ => &[],
        }
    }

    pub(crate) fn destination(&self) -> Option<&Destination> {
        match self {
            Self::PayOut { destination, .. } => Some(destination),
            Self::Refund { .. } => Some(&Destination::Payer),
            _ => None,
        }
    }

    /// Whether the processor will be asked for a decision.
    pub(crate) fn reaches_processor(&self) -> bool {
        self.destination().is_some()
            || self.payments().iter().any(|payment| payment.terms.method != Method::HostedForm)
    }

    pub(crate) fn purchase(&self, profile: &dyn Profile) -> Option<Purchase> {
        let paying = || self.payments().iter().map(|payment| payment.terms.amount.cents()).sum();
        let (kind, amount_cents, order) = match self {
            Self::OpenCharge { order, amount, .. } => {
                (Kind::Charge, Some(amount.cents()), Some(order))
            }
            Self::PayCharge { .. } => (Kind::Transaction, Some(paying()), None),
            Self::Collect { kind, order, .. } => (*kind, Some(paying()), Some(order)),
            Self::Pay(target) => (target.kind, None, None),
            Self::Refund { amount, .. } => (Kind::Refund, amount.map(Amount::cents), None),
            Self::PayOut { kind, order, amount, .. } => (*kind, Some(amount.cents()), Some(order)),
            _ => return None,
        };
        let party = match self.destination() {
            Some(destination) => destination.address(),
            None => order.and_then(|order| Some(order.customer.as_ref()?.document.as_str())),
        };
        let description = match self {
            Self::Refund { reason, .. } => reason.clone(),
            _ => order.and_then(|order| order.description.clone()),
        };
        let reference = order.and_then(|order| order.reference.as_deref());
        Some(Purchase {
            kind,
            amount_cents,
            identity: reference.map(|reference| profile.purchase_identity(reference).to_owned()),
            party: party.map(str::to_owned),
            description,
            target_id: self.target().map(|target| target.id),
        })
    }
}
