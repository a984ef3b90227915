//! What the commands that change a planned charge, a customer or a payment method are made of.
//!
//! In each, `None` leaves a field as it is, and `Some(None)` clears it.

use chrono::TimeDelta;
use umavez_domain::{Card, Order, OrderChange, PlanChange};
use uuid::Uuid;

use crate::Failure;

#[derive(Clone, Default)]
pub struct ChargeChange {
    pub order: OrderChange,
    pub plan: PlanChange,
    /// It takes the place of `plan.payment_method_id`.
    pub method: Option<Option<MethodSource>>,
    /// For a provider's rule about fields that only it reads. It is given the order as this change
    /// leaves it.
    pub check: Option<OrderCheck>,
}

pub type OrderCheck = fn(&Order) -> Result<(), Failure>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChargeAction {
    Keep,
    Confirm,
    /// So many cents of its authorized attempt. `None` is all of it.
    Capture(Option<i64>),
    Cancel,
}

#[derive(Clone)]
pub enum MethodSource {
    Stored(Uuid),
    /// It is stored with the rest of the command's work.
    New(Box<NewPaymentMethod>),
}

#[derive(Clone)]
pub struct NewPaymentMethod {
    pub means: NewMeans,
    /// Only its description, metadata and details are kept.
    pub order: Order,
    /// How long it can wait for its first use. `None` is for ever.
    pub lifetime: Option<TimeDelta>,
}

#[derive(Clone)]
pub enum NewMeans {
    Card(Card),
    Pix,
    Boleto,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attachment {
    Keep,
    /// To the customer with this id.
    Attach(Uuid),
    Detach,
}

#[derive(Clone, Default)]
pub struct CustomerChange {
    /// Only its description, metadata and details are kept.
    pub order: OrderChange,
    pub email: Option<Option<String>>,
    pub attach: Option<MethodSource>,
    pub default_method: DefaultMethod,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DefaultMethod {
    #[default]
    Keep,
    Clear,
    /// It must be attached to the customer.
    Stored(Uuid),
    /// The one that this same change attaches.
    Attached,
}

impl MethodSource {
    pub(crate) fn stored_id(&self) -> Option<Uuid> {
        match self {
            Self::Stored(id) => Some(*id),
            Self::New(_) => None,
        }
    }
}

impl From<NewPaymentMethod> for MethodSource {
    fn from(new: NewPaymentMethod) -> Self {
        Self::New(Box::new(new))
    }
}

impl DefaultMethod {
    pub(super) fn stored_id(self) -> Option<Uuid> {
        match self {
            Self::Stored(id) => Some(id),
            _ => None,
        }
    }
}
