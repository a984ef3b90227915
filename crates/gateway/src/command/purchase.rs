//! What a command sets out to pay, as the journal records it for the verdict.

use umavez_domain::{Charge, Currency, Kind, Resource};
use umavez_evidence::Stage;

use super::{ChargeAction, Command};
use crate::{Profile, Purchase};

impl Command {
    /// `named` holds the resources that it names, once they have been read.
    pub(crate) fn purchase(&self, profile: &dyn Profile, named: &[Resource]) -> Option<Purchase> {
        let charge = match named.first() {
            Some(Resource::Charge(charge)) => Some(&**charge),
            _ => None,
        };
        let paying = self.payments().iter().map(|payment| payment.terms.amount.cents()).sum();
        let (amount_cents, order) = match self {
            Self::CreateCharge { order, amount, .. }
            | Self::PlanCharge { order, amount, .. }
            | Self::Withdraw { order, amount, .. }
            | Self::TransferPix { order, amount, .. } => (Some(amount.cents()), Some(order)),
            Self::CreatePaymentIntent { order, .. } | Self::CreatePixCharge { order, .. } => {
                (Some(paying), Some(order))
            }
            Self::PayCharge { .. } => (Some(paying), None),
            Self::ChangeCharge { change, action: ChargeAction::Confirm, .. } => {
                (change.plan.amount_cents.or(charge.map(|charge| charge.amount.cents())), None)
            }
            Self::Pay(_)
            | Self::Capture { .. }
            | Self::ChangeCharge { action: ChargeAction::Capture(_), .. } => (None, None),
            Self::Refund(refund) => (refund.amount_cents, None),
            _ => return None,
        };
        let party = match self {
            Self::Withdraw { pix_key, .. } => Some(pix_key.as_str().to_owned()),
            Self::TransferPix { destination, .. } => Some(destination.address().to_owned()),
            _ => order.and_then(|order| {
                let document = order.customer.as_ref().map(|buyer| buyer.document.as_str().into());
                document.or(order.customer_id.map(String::from))
            }),
        };
        let description = match self {
            Self::Refund(refund) => refund.reason.clone(),
            _ => order.and_then(|order| order.description.clone()),
        };
        // A capture or a refund is the same whether it names the charge or its attempt.
        let attempt = match self {
            Self::Refund(_) | Self::ChangeCharge { action: ChargeAction::Capture(_), .. } => {
                charge.and_then(Charge::last_attempt)
            }
            _ => None,
        };
        let reference = order.and_then(|order| order.reference.as_deref());
        Some(Purchase {
            kind: match self {
                Self::PayCharge { .. } | Self::ChangeCharge { .. } => Kind::Transaction,
                _ => self.subject_kind(),
            },
            stage: match self {
                Self::PlanCharge { confirm: false, .. } => Stage::Plan,
                Self::ChangeCharge { .. } | Self::Capture { .. } => Stage::Confirmation,
                _ => Stage::Whole,
            },
            amount_cents,
            currency: match self {
                Self::PlanCharge { amount, .. } => Some(amount.currency()),
                _ => charge.map(|charge| charge.amount.currency()),
            }
            .filter(|currency| *currency != Currency::BRL),
            identity: reference.map(|reference| profile.purchase_identity(reference).to_owned()),
            party,
            description,
            target_id: attempt.map(|each| each.head.id).or(self.target().map(|target| target.id)),
        })
    }
}
