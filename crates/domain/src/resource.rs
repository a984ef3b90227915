//! Any one of the things that a gateway stores, for code that treats them all alike.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};
use uuid::Uuid;

use crate::{
    Amount, CardToken, Charge, Customer, Head, Payment, PaymentIntent, PaymentMethod, Payout,
    PixCharge, PixTransfer, Refund, Standing, Status, ThreeDsSession, Transaction, Withdrawal,
};

/// Declares [`Kind`], [`Resource`] and the conversions between a resource and each type together.
macro_rules! resources {
    ($($name:ident),*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, Display, EnumString, IntoStaticStr)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum Kind { $($name),* }

        #[derive(Clone, Debug, PartialEq)]
        pub enum Resource { $($name(Box<$name>)),* }

        impl Resource {
            pub fn kind(&self) -> Kind {
                match self { $(Self::$name(_) => Kind::$name),* }
            }
        }

        $(
            impl From<$name> for Resource {
                fn from(value: $name) -> Self {
                    Self::$name(Box::new(value))
                }
            }

            impl TryFrom<Resource> for $name {
                type Error = WrongKind;

                fn try_from(resource: Resource) -> Result<Self, WrongKind> {
                    match resource {
                        Resource::$name(value) => Ok(*value),
                        other => Err(WrongKind(other.kind())),
                    }
                }
            }
        )*
    };
}

resources!(
    Charge,
    Transaction,
    PaymentIntent,
    PixCharge,
    Refund,
    Withdrawal,
    PixTransfer,
    Customer,
    PaymentMethod,
    CardToken,
    ThreeDsSession
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a {0} is not the kind of resource expected here")]
pub struct WrongKind(pub Kind);

impl Kind {
    /// The kinds that are about money.
    pub const OPERATIONS: [Self; 7] = [
        Self::Charge,
        Self::Transaction,
        Self::PaymentIntent,
        Self::Refund,
        Self::Withdrawal,
        Self::PixCharge,
        Self::PixTransfer,
    ];
    /// The kinds that are built on a [`Payment`].
    pub const PAYMENTS: [Self; 3] = [Self::Transaction, Self::PaymentIntent, Self::PixCharge];
    /// The kinds that are built on a [`Payout`].
    pub const PAYOUTS: [Self; 3] = [Self::Refund, Self::Withdrawal, Self::PixTransfer];

    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// What a sentence calls it.
    pub fn noun(self) -> &'static str {
        match self {
            Self::PaymentIntent => "payment intent",
            Self::PixCharge => "Pix charge",
            Self::PixTransfer => "Pix transfer",
            Self::PaymentMethod => "payment method",
            Self::CardToken => "card token",
            Self::ThreeDsSession => "3DS session",
            one_word => one_word.as_str(),
        }
    }
}

impl Resource {
    pub fn head(&self) -> &Head {
        match self {
            Self::Charge(charge) => &charge.head,
            Self::Transaction(transaction) => &transaction.payment.head,
            Self::PaymentIntent(intent) => &intent.payment.head,
            Self::PixCharge(charge) => &charge.payment().head,
            Self::Refund(refund) => &refund.payout.head,
            Self::Withdrawal(withdrawal) => &withdrawal.payout.head,
            Self::PixTransfer(transfer) => &transfer.payout.head,
            Self::Customer(customer) => &customer.head,
            Self::PaymentMethod(method) => &method.head,
            Self::CardToken(token) => &token.head,
            Self::ThreeDsSession(session) => &session.head,
        }
    }

    pub fn id(&self) -> Uuid {
        self.head().id
    }

    pub fn payment(&self) -> Option<&Payment> {
        match self {
            Self::Transaction(transaction) => Some(&transaction.payment),
            Self::PaymentIntent(intent) => Some(&intent.payment),
            Self::PixCharge(charge) => Some(charge.payment()),
            _ => None,
        }
    }

    pub fn payment_mut(&mut self) -> Result<&mut Payment, WrongKind> {
        match self {
            Self::Transaction(transaction) => Ok(&mut transaction.payment),
            Self::PaymentIntent(intent) => Ok(&mut intent.payment),
            Self::PixCharge(charge) => Ok(&mut charge.payment),
            other => Err(WrongKind(other.kind())),
        }
    }

    pub fn payout(&self) -> Option<&Payout> {
        match self {
            Self::Refund(refund) => Some(&refund.payout),
            Self::Withdrawal(withdrawal) => Some(&withdrawal.payout),
            Self::PixTransfer(transfer) => Some(&transfer.payout),
            _ => None,
        }
    }

    pub fn payout_mut(&mut self) -> Result<&mut Payout, WrongKind> {
        match self {
            Self::Refund(refund) => Ok(&mut refund.payout),
            Self::Withdrawal(withdrawal) => Ok(&mut withdrawal.payout),
            Self::PixTransfer(transfer) => Ok(&mut transfer.payout),
            other => Err(WrongKind(other.kind())),
        }
    }

    pub fn is_deleted(&self) -> bool {
        matches!(self, Self::Customer(customer) if customer.is_deleted)
    }

    /// A transaction's charge, or a refund's payment.
    pub fn parent_id(&self) -> Option<Uuid> {
        match self {
            Self::Transaction(transaction) => Some(transaction.charge_id),
            Self::Refund(refund) => Some(refund.payment_id),
            _ => None,
        }
    }

    /// The charge that a transaction, or a refund of one, belongs to.
    pub fn charge_id(&self) -> Option<Uuid> {
        match self {
            Self::Transaction(transaction) => Some(transaction.charge_id),
            Self::Refund(refund) => refund.charge_id,
            _ => None,
        }
    }

    /// The other resources that it names, each with the kinds that it can be.
    pub fn links(&self) -> impl Iterator<Item = (Uuid, &'static [Kind])> {
        let (mut customer_id, mut payment_id) = (self.head().order.customer_id, None);
        let mut method_id = self.payment().and_then(|each| Some(each.used_method.as_ref()?.id));
        match self {
            Self::Charge(charge) => {
                method_id = charge.plan.as_ref().and_then(|plan| plan.payment_method_id);
            }
            Self::Refund(refund) => payment_id = Some(refund.payment_id),
            Self::Customer(customer) => method_id = customer.default_method_id,
            Self::PaymentMethod(method) => customer_id = method.customer_id(),
            _ => {}
        }
        let links: [(_, &[Kind]); 4] = [
            (self.charge_id(), &[Kind::Charge]),
            (payment_id, &Kind::PAYMENTS),
            (customer_id, &[Kind::Customer]),
            (method_id, &[Kind::PaymentMethod]),
        ];
        links.into_iter().filter_map(|(id, kinds)| Some((id?, kinds)))
    }

    /// Only operations have one.
    pub fn status(&self) -> Option<Status> {
        match self {
            Self::Charge(charge) => Some(charge.status()),
            other => other.payment().map(Payment::status).or(other.payout().map(Payout::status)),
        }
    }

    /// Only operations have one.
    pub fn amount(&self) -> Option<Amount> {
        match self {
            Self::Charge(charge) => Some(charge.amount),
            other => {
                let price = other.payment().map(|payment| payment.price);
                Some(price.or(other.payout().map(|payout| payout.price))?.amount)
            }
        }
    }

    /// When it will change by itself, unless something else changes it first.
    pub fn due_at(&self) -> Option<DateTime<Utc>> {
        self.payment().and_then(Payment::due_at).or(self.payout().and_then(Payout::due_at))
    }

    /// This operation and the transactions inside it, each with its standing.
    pub fn standings(&self) -> Vec<(Uuid, Standing)> {
        let mut standings =
            Vec::from_iter(self.status().map(|status| (self.id(), status.standing())));
        if let Self::Charge(charge) = self {
            standings
                .extend(charge.payments().map(|each| (each.head.id, each.status().standing())));
        }
        standings
    }
}
