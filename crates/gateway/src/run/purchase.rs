//! The two usual shapes of what a use case sets out to pay.

use umavez_domain::{Amount, Currency, Kind, MerchantFields, Resource};
use umavez_evidence::Stage;

use crate::{Profile, Purchase, Target};

/// A payment or payout that its request describes in full.
pub fn new(
    profile: &dyn Profile,
    kind: Kind,
    amount: Amount,
    merchant: &MerchantFields,
) -> Purchase {
    let document = merchant.customer.as_ref().map(|buyer| buyer.document.as_str().into());
    Purchase {
        kind,
        stage: Stage::Whole,
        amount_cents: Some(amount.cents()),
        currency: unless_reais(amount),
        identity: merchant.reference.as_deref().map(|name| profile.purchase_identity(name).into()),
        party: document.or(merchant.customer_id.map(String::from)),
        description: merchant.description.clone(),
        target_id: None,
    }
}

/// An action on a stored operation. `referenced` starts with that operation, once it has been read.
pub fn on(
    target: Target,
    kind: Kind,
    amount_cents: Option<i64>,
    referenced: &[Resource],
) -> Purchase {
    let charge = referenced.first().filter(|_| target.kind == Kind::Charge);
    Purchase {
        kind,
        stage: Stage::Whole,
        amount_cents,
        currency: charge.and_then(Resource::amount).and_then(unless_reais),
        identity: None,
        party: None,
        description: None,
        target_id: Some(target.id),
    }
}

/// A capture or a refund is the same purchase whether it names a charge or that charge's attempt.
pub fn on_attempt(
    target: Target,
    kind: Kind,
    amount_cents: Option<i64>,
    referenced: &[Resource],
) -> Purchase {
    let attempt = referenced.first().and_then(|charge| charge.transactions().last());
    let id = attempt.map_or(target.id, |attempt| attempt.payment.meta.id);
    Purchase { target_id: Some(id), ..on(target, kind, amount_cents, referenced) }
}

fn unless_reais(amount: Amount) -> Option<Currency> {
    Some(amount.currency()).filter(|currency| *currency != Currency::BRL)
}
