//! The payment method that a request gives, which is either stored or brought with it.

use chrono::TimeDelta;
use umavez_domain::{
    Card, Kind, MerchantFields, MethodDetails, PaymentMethod, Refusal, Resource, ResourceMeta,
};
use uuid::Uuid;

use crate::run::Execution;
use crate::unit_of_work::UnitOfWork;
use crate::{Failure, Target};

#[derive(Clone)]
pub enum MethodSource {
    Stored(Uuid),
    /// It is stored with the rest of the use case's work.
    New(Box<NewPaymentMethod>),
}

#[derive(Clone)]
pub struct NewPaymentMethod {
    pub details: NewMethodDetails,
    /// Only its description, metadata and details are kept.
    pub merchant: MerchantFields,
    /// How long it can wait for its first use. `None` is for ever.
    pub lifetime: Option<TimeDelta>,
}

#[derive(Clone)]
pub enum NewMethodDetails {
    Card(Card),
    Pix,
    Boleto,
}

impl From<NewPaymentMethod> for MethodSource {
    fn from(new: NewPaymentMethod) -> Self {
        Self::New(Box::new(new))
    }
}

/// A [`MethodSource`] whose card, if it brought one, has been exchanged for the processor's reference.
#[derive(Clone)]
pub(crate) enum GivenMethod {
    Stored(Uuid),
    New(Box<PaymentMethod>),
}

impl MethodSource {
    pub(crate) fn references(source: Option<&Self>) -> Vec<Target> {
        let id = if let Some(Self::Stored(id)) = source { Some(*id) } else { None };
        Target::of(Kind::PaymentMethod, id)
    }

    /// A new method gets `new_id`.
    pub(crate) async fn vault(
        &self,
        run: &Execution<'_>,
        new_id: Uuid,
    ) -> Result<GivenMethod, Failure> {
        let new = match self {
            Self::Stored(id) => return Ok(GivenMethod::Stored(*id)),
            Self::New(new) => new,
        };
        let details = match &new.details {
            NewMethodDetails::Card(card) => {
                MethodDetails::Card(run.gateway.processor.vault(card).await?)
            }
            NewMethodDetails::Pix => MethodDetails::Pix,
            NewMethodDetails::Boleto => MethodDetails::Boleto,
        };
        let meta = ResourceMeta { id: new_id, ..run.meta(&new.merchant) };
        let expires_at = new.lifetime.map(|lifetime| run.account.now + lifetime);
        Ok(GivenMethod::New(PaymentMethod::open(meta, details, expires_at).into()))
    }
}

impl GivenMethod {
    /// For a use case whose subject is not the method, and that may be given none.
    pub async fn of(
        source: Option<&MethodSource>,
        run: &Execution<'_>,
    ) -> Result<Option<Self>, Failure> {
        let Some(source) = source else { return Ok(None) };
        source.vault(run, Uuid::now_v7()).await.map(Some)
    }

    pub fn id(&self) -> Uuid {
        match self {
            Self::Stored(id) => *id,
            Self::New(method) => method.meta.id,
        }
    }

    /// Checks its card with the issuer, as is done before a card is attached to a customer.
    pub async fn verify(&self, run: &Execution<'_>) -> Result<(), Failure> {
        let card = match self {
            Self::Stored(id) => run.stored_card(*id),
            Self::New(method) => method.card(),
        };
        let Some(card) = card else { return Ok(()) };
        let decline = run.gateway.processor.verify(card).await?;
        decline.map_or(Ok(()), |reason| Err(Refusal::CardDeclined(reason).into()))
    }

    /// Returns what the method was, if it is stored, and the method to change and save.
    pub async fn lock(
        self,
        unit: &mut UnitOfWork<'_>,
    ) -> Result<(Option<Resource>, PaymentMethod), Failure> {
        match self {
            Self::New(method) => Ok((None, *method)),
            Self::Stored(id) => {
                let method: PaymentMethod = unit.writes.lock(id).await?;
                Ok((Some(method.clone().into()), method))
            }
        }
    }
}
