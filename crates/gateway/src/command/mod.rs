//! What a request asks for, in the core's terms.

mod changes;
mod purchase;

pub use changes::{
    Attachment, ChargeAction, ChargeChange, CustomerChange, DefaultMethod, MethodSource, NewMeans,
    NewPaymentMethod,
};
use serde::{Deserialize, Serialize};
use umavez_domain::brazil::PixKey;
use umavez_domain::{Amount, Card, Destination, Kind, Method, Order, OrderChange, Plan, Terms};
use uuid::Uuid;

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
    /// Opens a charge that is confirmed now or later.
    #[serde(skip)]
    PlanCharge {
        order: Order,
        amount: Amount,
        plan: Plan,
        method: Option<MethodSource>,
        confirm: bool,
    },
    /// Changes a planned charge, and then acts on it.
    #[serde(skip)]
    ChangeCharge {
        charge_id: Uuid,
        change: ChargeChange,
        action: ChargeAction,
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
    /// Captures an authorized card. `None` is all of it.
    Capture {
        payment: Target,
        amount_cents: Option<i64>,
    },
    Cancel(Target),
    #[serde(skip)]
    Refund(RefundRequest),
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
    /// Makes a customer if there is no `id`, and changes it.
    #[serde(skip)]
    SaveCustomer {
        id: Option<Uuid>,
        change: CustomerChange,
    },
    DeleteCustomer {
        id: Uuid,
    },
    /// Stores a new method or changes a stored one.
    #[serde(skip)]
    SavePaymentMethod {
        method: MethodSource,
        order: OrderChange,
        attachment: Attachment,
    },
    #[serde(skip)]
    TokenizeCard(Card),
    OpenThreeDsSession {
        card_token_id: Uuid,
        amount: Amount,
    },
}

/// A resource that a request names and that must exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    Token {
        id: Uuid,
        three_ds_session_id: Option<Uuid>,
    },
    /// A stored payment method.
    Method(Uuid),
}

#[derive(Clone)]
pub struct RefundRequest {
    /// A payment, or a planned charge, which stands for its paid attempt.
    pub payment: Target,
    /// In the payment's currency. `None` is all that is left.
    pub amount_cents: Option<i64>,
    pub reason: Option<String>,
    /// How the refund's order differs from the payment's.
    pub order: OrderChange,
    /// The answer shows `payment` and not the refund.
    pub shows_payment: bool,
    /// It settles as it is accepted, unless the processor has doubts. The bank is told afterwards.
    pub at_once: bool,
}

impl RefundRequest {
    pub fn new(payment: Target, amount_cents: Option<i64>) -> Self {
        let order = OrderChange::default();
        Self { payment, amount_cents, reason: None, order, shows_payment: false, at_once: false }
    }
}

impl Command {
    /// The resource in the request's path.
    pub(crate) fn target(&self) -> Option<Target> {
        let (kind, id) = match *self {
            Self::PayCharge { charge_id, .. }
            | Self::CancelCharge { charge_id }
            | Self::ChangeCharge { charge_id, .. } => (Kind::Charge, charge_id),
            Self::Pay(target)
            | Self::Cancel(target)
            | Self::Capture { payment: target, .. }
            | Self::Refund(RefundRequest { payment: target, .. }) => return Some(target),
            Self::SaveCustomer { id: Some(id), .. } | Self::DeleteCustomer { id } => {
                (Kind::Customer, id)
            }
            Self::SavePaymentMethod { method: MethodSource::Stored(id), .. } => {
                (Kind::PaymentMethod, id)
            }
            _ => return None,
        };
        Some(Target { kind, id })
    }

    /// Everything that must exist before a key is claimed. The target comes first.
    pub(crate) fn named(&self) -> Vec<Target> {
        let mut named = Vec::from_iter(self.target());
        let mut name = |kind: Kind, id: Option<Uuid>| {
            let target = id.map(|id| Target { kind, id });
            named.extend(target.filter(|target| Some(*target) != self.target()));
        };
        name(Kind::Customer, self.customer_id());
        name(Kind::PaymentMethod, self.method_source().and_then(MethodSource::stored_id));
        match self {
            Self::OpenThreeDsSession { card_token_id, .. } => {
                name(Kind::CardToken, Some(*card_token_id));
            }
            Self::SaveCustomer { change, .. } => {
                name(Kind::PaymentMethod, change.default_method.stored_id());
            }
            _ => {}
        }
        for payment in self.payments() {
            match payment.card {
                Some(CardSource::Token { id, three_ds_session_id }) => {
                    name(Kind::CardToken, Some(id));
                    name(Kind::ThreeDsSession, three_ds_session_id);
                }
                Some(CardSource::Method(id)) => name(Kind::PaymentMethod, Some(id)),
                Some(CardSource::Typed(_)) | None => {}
            }
        }
        named
    }

    /// The stored customer that its body names.
    fn customer_id(&self) -> Option<Uuid> {
        match self {
            Self::PlanCharge { order, .. } | Self::CreatePaymentIntent { order, .. } => {
                order.customer_id
            }
            Self::ChangeCharge { change, .. } => change.order.customer_id?,
            Self::SavePaymentMethod { attachment: Attachment::Attach(id), .. } => Some(*id),
            _ => None,
        }
    }

    /// The payment method that it brings or names.
    pub(crate) fn method_source(&self) -> Option<&MethodSource> {
        match self {
            Self::PlanCharge { method, .. } => method.as_ref(),
            Self::ChangeCharge { change, .. } => change.method.as_ref()?.as_ref(),
            Self::SaveCustomer { change, .. } => change.attach.as_ref(),
            Self::SavePaymentMethod { method, .. } => Some(method),
            _ => None,
        }
    }

    /// Whether it makes an attempt to pay a planned charge.
    pub(crate) fn confirms(&self) -> bool {
        matches!(
            self,
            Self::PlanCharge { confirm: true, .. }
                | Self::ChangeCharge { action: ChargeAction::Confirm, .. }
        )
    }

    /// The kind of resource that it makes or changes.
    pub(crate) fn subject_kind(&self) -> Kind {
        match self {
            Self::CreateCharge { .. }
            | Self::PayCharge { .. }
            | Self::CancelCharge { .. }
            | Self::PlanCharge { .. }
            | Self::ChangeCharge { .. } => Kind::Charge,
            Self::CreatePaymentIntent { .. } => Kind::PaymentIntent,
            Self::CreatePixCharge { .. } => Kind::PixCharge,
            Self::Pay(target) | Self::Cancel(target) | Self::Capture { payment: target, .. } => {
                target.kind
            }
            Self::Refund(_) => Kind::Refund,
            Self::Withdraw { .. } => Kind::Withdrawal,
            Self::TransferPix { .. } => Kind::PixTransfer,
            Self::SaveCustomer { .. } | Self::DeleteCustomer { .. } => Kind::Customer,
            Self::SavePaymentMethod { .. } => Kind::PaymentMethod,
            Self::TokenizeCard(_) => Kind::CardToken,
            Self::OpenThreeDsSession { .. } => Kind::ThreeDsSession,
        }
    }

    /// The resource that it makes or changes, given the id that a new one would have.
    pub(crate) fn subject_id(&self, new_id: Uuid) -> Uuid {
        match (self, self.target()) {
            (Self::Refund(_), _) | (_, None) => new_id,
            (_, Some(target)) => target.id,
        }
    }

    /// The kind of resource that its answer shows, and its id unless it is a new one.
    pub(crate) fn shown(&self) -> (Kind, Option<Uuid>) {
        match (self, self.target()) {
            (Self::Refund(RefundRequest { shows_payment: false, .. }), _) | (_, None) => {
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
            || self.confirms()
            || self.payments().iter().any(|payment| payment.terms.method != Method::HostedForm)
    }
}
