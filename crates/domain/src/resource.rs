//! The list of the types that a gateway stores, as one enum.

use chrono::{DateTime, Utc};
use uuid::Uuid;

use crate::noun::link_to;
use crate::{
    Amount, Kind, Link, Noun, Payment, Payout, ResourceMeta, ResourceState, Role, Standing, Status,
    Transaction, Transactions,
};

/// Declares [`Resource`], and the conversions between it and each type.
macro_rules! resources {
    ($($name:ident,)*) => {
        #[derive(Clone, Debug, PartialEq)]
        pub enum Resource { $($name(Box<crate::$name>)),* }

        impl Resource {
            pub fn kind(&self) -> Kind {
                match self { $(Self::$name(_) => crate::$name::KIND),* }
            }

            pub fn state(&self) -> ResourceState<'_> {
                match self { $(Self::$name(noun) => Noun::state(&**noun)),* }
            }

            fn own_links(&self) -> Vec<Link> {
                match self { $(Self::$name(noun) => noun.links()),* }
            }
        }

        $(
            impl From<crate::$name> for Resource {
                fn from(noun: crate::$name) -> Self {
                    Self::$name(Box::new(noun))
                }
            }

            impl TryFrom<Resource> for crate::$name {
                type Error = WrongKind;

                fn try_from(resource: Resource) -> Result<Self, WrongKind> {
                    let Resource::$name(noun) = resource else { return Err(WrongKind(resource.kind())) };
                    Ok(*noun)
                }
            }
        )*
    };
}

resources! {
    Charge,
    PlannedCharge,
    Transaction,
    PaymentIntent,
    PixCharge,
    Refund,
    Withdrawal,
    PixTransfer,
    Customer,
    PaymentMethod,
    CardToken,
    ThreeDsSession,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a {0} is not the kind of resource expected here")]
pub struct WrongKind(pub Kind);

impl Resource {
    pub fn meta(&self) -> &ResourceMeta {
        match self.state() {
            ResourceState::Payment(payment) => &payment.meta,
            ResourceState::Payout(payout) => &payout.meta,
            ResourceState::Receivable { meta, .. } | ResourceState::Record { meta, .. } => meta,
        }
    }

    pub fn id(&self) -> Uuid {
        self.meta().id
    }

    pub fn payment(&self) -> Option<&Payment> {
        if let ResourceState::Payment(payment) = self.state() { Some(payment) } else { None }
    }

    pub fn payout(&self) -> Option<&Payout> {
        if let ResourceState::Payout(payout) = self.state() { Some(payout) } else { None }
    }

    /// The attempts that it holds, oldest first.
    pub fn transactions(&self) -> &[Transaction] {
        let ResourceState::Receivable { transactions, .. } = self.state() else { return &[] };
        transactions
    }

    pub fn is_deleted(&self) -> bool {
        matches!(self.state(), ResourceState::Record { is_deleted: true, .. })
    }

    /// Only an operation has one.
    pub fn status(&self) -> Option<Status> {
        match self.state() {
            ResourceState::Payment(payment) => Some(payment.status()),
            ResourceState::Payout(payout) => Some(payout.status()),
            ResourceState::Receivable { status, .. } => Some(status),
            ResourceState::Record { .. } => None,
        }
    }

    /// Only an operation has one.
    pub fn amount(&self) -> Option<Amount> {
        match self.state() {
            ResourceState::Payment(payment) => Some(payment.price.amount),
            ResourceState::Payout(payout) => Some(payout.price.amount),
            ResourceState::Receivable { amount, .. } => Some(amount),
            ResourceState::Record { .. } => None,
        }
    }

    /// When it will change by itself, unless something else changes it first.
    pub fn due_at(&self) -> Option<DateTime<Utc>> {
        match self.state() {
            ResourceState::Payment(payment) => payment.due_at(),
            ResourceState::Payout(payout) => payout.due_at(),
            ResourceState::Receivable { due_at, .. } => due_at,
            ResourceState::Record { .. } => None,
        }
    }

    /// A transaction's charge, or a refund's payment.
    pub fn parent_id(&self) -> Option<Uuid> {
        self.kind().role().is_some_and(Role::has_parent).then(|| self.own_links()[0].0)
    }

    /// The charge that a transaction, or a refund of one, belongs to.
    pub fn charge_id(&self) -> Option<Uuid> {
        self.own_links().into_iter().find(|(_, kinds)| *kinds == [Kind::Charge]).map(|(id, _)| id)
    }

    /// Every other resource that it names.
    pub fn links(&self) -> Vec<Link> {
        let method_id = self.payment().and_then(|payment| Some(payment.used_method.as_ref()?.id));
        let customer = link_to(self.meta().merchant.customer_id, &[Kind::Customer]);
        [self.own_links(), customer, link_to(method_id, &[Kind::PaymentMethod])].concat()
    }

    /// This operation and the transactions inside it, each with its standing.
    pub fn standings(&self) -> Vec<(Uuid, Standing)> {
        let own = self.status().map(|status| (self.id(), status.standing()));
        let payments = self.transactions().iter().map(|transaction| &transaction.payment);
        own.into_iter()
            .chain(payments.map(|each| (each.meta.id, each.status().standing())))
            .collect()
    }
}

#[expect(clippy::wildcard_enum_match_arm, reason = "any other type is an error, never a guess")]
impl Resource {
    pub fn payment_mut(&mut self) -> Result<&mut Payment, WrongKind> {
        match self {
            Self::Transaction(transaction) => Ok(&mut transaction.payment),
            Self::PaymentIntent(intent) => Ok(&mut intent.payment),
            Self::PixCharge(charge) => Ok(&mut charge.payment),
            other => Err(WrongKind(other.kind())),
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

    pub fn transactions_mut(&mut self) -> Result<&mut Transactions, WrongKind> {
        match self {
            Self::Charge(charge) => Ok(&mut charge.transactions),
            Self::PlannedCharge(charge) => Ok(&mut charge.transactions),
            other => Err(WrongKind(other.kind())),
        }
    }
}
