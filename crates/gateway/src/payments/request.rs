//! One payment that a use case asks for, from its authorization to the payment that it opens.

use serde::{Deserialize, Serialize};
use umavez_domain::brazil::DeclineReason;
use umavez_domain::{
    Card, Kind, Method, NewPayment, Payment, PaymentMethod, ResourceMeta, Terms, ThreeDsSession,
    Transition, VaultedCard,
};
use uuid::Uuid;

use crate::run::{Execution, ProcessorUse};
use crate::unit_of_work::UnitOfWork;
use crate::{Authorization, Failure, Target};

/// It is serialized only so that a claim can keep it, and never with a card.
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

/// What the processor said of one payment.
#[derive(Default)]
pub(crate) struct PaymentReply {
    pub card: Option<VaultedCard>,
    /// The answer, with the key that the processor knows the payment by. A hosted form has none yet.
    pub authorization: Option<(String, Authorization)>,
}

impl PaymentReply {
    pub fn is_declined(&self) -> bool {
        matches!(self.authorization, Some((_, Authorization::Declined(_))))
    }
}

impl PaymentRequest {
    pub(crate) fn references(&self) -> Vec<Target> {
        match self.card {
            Some(CardSource::Token { id, three_ds_session_id }) => [
                Target::of(Kind::CardToken, Some(id)),
                Target::of(Kind::ThreeDsSession, three_ds_session_id),
            ]
            .concat(),
            Some(CardSource::Method(id)) => Target::of(Kind::PaymentMethod, Some(id)),
            Some(CardSource::Typed(_)) | None => Vec::new(),
        }
    }

    /// `number` tells it from the use case's other payments.
    pub(crate) async fn authorize(
        &self,
        run: &mut Execution<'_>,
        number: usize,
    ) -> Result<PaymentReply, Failure> {
        if self.terms.method == Method::HostedForm {
            return Ok(PaymentReply::default());
        }
        let card = match &self.card {
            Some(CardSource::Typed(card)) => Some(run.gateway.processor.vault(card).await?),
            Some(CardSource::Token { id, .. } | CardSource::Method(id)) => {
                run.stored_card(*id).cloned()
            }
            None => None,
        };
        let authorization = Some(run.authorize(number, &self.terms, card.as_ref()).await);
        Ok(PaymentReply { card, authorization })
    }
}

/// A hosted form is authorized only later, when its payer gives a card.
pub(crate) fn authorizations(payments: &[PaymentRequest]) -> ProcessorUse {
    let numbers =
        (0..payments.len()).filter(|each| payments[*each].terms.method != Method::HostedForm);
    let numbers = Vec::from_iter(numbers);
    if numbers.is_empty() {
        ProcessorUse::NoDecision
    } else {
        ProcessorUse::Authorizations(numbers)
    }
}

pub(crate) async fn authorize_all(
    payments: &[PaymentRequest],
    run: &mut Execution<'_>,
) -> Result<Vec<PaymentReply>, Failure> {
    let mut replies = Vec::new();
    for (number, payment) in payments.iter().enumerate() {
        replies.push(payment.authorize(run, number).await?);
    }
    Ok(replies)
}

impl UnitOfWork<'_> {
    /// Uses up the card's session or method. The caller saves the payment, as the kind of resource that it is.
    pub(crate) async fn open_payment(
        &mut self,
        meta: ResourceMeta,
        request: &PaymentRequest,
        reply: PaymentReply,
    ) -> Result<Payment, Failure> {
        let (terms, mut used_method) = (&request.terms, None);
        match request.card {
            Some(CardSource::Token { id, three_ds_session_id: Some(session_id) }) => {
                let mut session: ThreeDsSession = self.writes.lock(session_id).await?;
                let before = session.clone().into();
                session.spend(id, terms.amount)?;
                self.save(Some(&before), session)?;
            }
            Some(CardSource::Method(id)) => {
                let mut method: PaymentMethod = self.writes.lock(id).await?;
                let before = method.clone().into();
                used_method = Some(method.pay(meta.merchant.customer_id, self.account.now)?);
                self.save(Some(&before), method)?;
            }
            Some(CardSource::Token { .. } | CardSource::Typed(_)) | None => {}
        }
        let (processor_key, authorization) = reply.authorization.unzip();
        let mut payment = Payment::open(NewPayment {
            meta,
            terms,
            fee: self.account.fee,
            payer_secret: Uuid::new_v4(),
            card: reply.card,
            processor_key,
        })?;
        payment.used_method = used_method;
        match authorization {
            Some(Authorization::Challenge) if !terms.allows_challenge => {
                self.transition(
                    &mut payment,
                    Transition::Decline(DeclineReason::AuthenticationRequired),
                )?;
            }
            Some(Authorization::Undecided { .. }) if !terms.allows_wait => {
                self.transition(&mut payment, Transition::Decline(DeclineReason::Generic))?;
            }
            Some(authorization) => self.take_authorization(&mut payment, authorization)?,
            None => {}
        }
        Ok(payment)
    }
}
