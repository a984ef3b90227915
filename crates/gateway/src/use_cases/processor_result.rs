//! Asking the processor about a command, before any row is locked.

use umavez_domain::{
    Head, Means, Method, MethodState, PaymentMethod, PayoutSchedule, Refusal, Resource, Terms,
    VaultedCard,
};
use uuid::Uuid;

use super::plans::Confirmation;
use super::{Execution, payment_to_refund};
use crate::processor::{self, AuthorizationRequest, Recipient};
use crate::{
    Attachment, Authorization, CardSource, Command, Failure, FaultKind, MethodSource, NewMeans,
    NewPaymentMethod,
};

/// What the processor has said so far.
#[derive(Default)]
pub(super) struct ProcessorResult {
    /// One for each of the command's payments, in order, or one for its confirmation.
    pub payments: Vec<PaymentResult>,
    pub confirmation: Option<Confirmation>,
    /// The method that the command brings, ready to be stored.
    pub new_method: Option<PaymentMethod>,
    pub payout_schedule: Option<PayoutSchedule>,
    pub vaulted_card: Option<VaultedCard>,
}

#[derive(Default)]
pub(super) struct PaymentResult {
    pub card: Option<VaultedCard>,
    /// With the key that the processor knows it by. A hosted form has none yet.
    pub authorization: Option<(String, Authorization)>,
}

impl PaymentResult {
    fn is_declined(&self) -> bool {
        matches!(self.authorization, Some((_, Authorization::Declined(_))))
    }
}

impl Execution<'_> {
    /// It fills in `result` as it goes, so that a failure halfway still knows what to void.
    pub(super) async fn ask_processor(
        &self,
        named: &[Resource],
        fault: Option<FaultKind>,
        result: &mut ProcessorResult,
    ) -> Result<(), Failure> {
        let processor = &*self.gateway.processor;
        for (index, payment) in self.command.payments().iter().enumerate() {
            let card = self.card_from(payment.card.as_ref(), named).await?;
            result.payments.push(self.authorize(index, &payment.terms, card, fault).await);
        }
        if let Some(MethodSource::New(new)) = self.command.method_source() {
            result.new_method = Some(self.vault_method(new).await?);
        }
        if self.command.confirms() {
            result.confirmation = self.foresee_confirmation(named, result).await?;
            self.pin_confirmation(result).await?;
        }
        if let Some(Confirmation { terms, method }) = &result.confirmation {
            result.payments.push(self.authorize(0, terms, method.card().cloned(), fault).await);
        }
        let recipient = match self.command {
            Command::TokenizeCard(card) => {
                result.vaulted_card = Some(processor.vault(card).await?);
                return Ok(());
            }
            Command::SaveCustomer { .. }
            | Command::SavePaymentMethod { attachment: Attachment::Attach(_), .. } => {
                return self.verify_given_card(named, result).await;
            }
            Command::Refund(_) => Recipient::Payer(payment_to_refund(named)?.processor_key()),
            Command::Withdraw { pix_key, .. } => Recipient::PixKey(pix_key),
            Command::TransferPix { destination, .. } => {
                self.gateway.check_own_code(destination).await?;
                destination.into()
            }
            _ => return Ok(()),
        };
        let schedule = processor::schedule_payout(processor, recipient, self.account.now, fault);
        result.payout_schedule = Some(schedule.await?);
        Ok(())
    }

    /// Paying a charge fails when every payment is declined, though the declines are recorded.
    pub(super) fn is_declined(&self, result: &ProcessorResult) -> bool {
        matches!(self.command, Command::PayCharge { .. })
            && result.payments.iter().all(PaymentResult::is_declined)
    }

    /// The keys under which the processor may hold money for this command. After a takeover that
    /// includes those that only the first holder asked about.
    pub(super) fn open_authorizations(&self, result: &ProcessorResult) -> Vec<String> {
        let is_takeover = self.claim.is_some_and(|key| key.is_takeover());
        let is_open = |index: &usize| {
            result.payments.get(*index).map_or(is_takeover, |asked| !asked.is_declined())
        };
        let payments = self.command.payments().iter().enumerate();
        let asked = payments.filter(|(_, payment)| payment.terms.method != Method::HostedForm);
        let indexes = asked.map(|(index, _)| index).chain(self.command.confirms().then_some(0));
        indexes.filter(is_open).map(|index| self.processor_key(index)).collect()
    }

    async fn card_from(
        &self,
        source: Option<&CardSource>,
        named: &[Resource],
    ) -> Result<Option<VaultedCard>, Failure> {
        Ok(match source {
            Some(CardSource::Typed(card)) => Some(self.gateway.processor.vault(card).await?),
            Some(CardSource::Token { id, .. } | CardSource::Method(id)) => {
                stored_card(*id, named).cloned()
            }
            None => None,
        })
    }

    async fn vault_method(&self, new: &NewPaymentMethod) -> Result<PaymentMethod, Failure> {
        let means = match &new.means {
            NewMeans::Card(card) => Means::Card(self.gateway.processor.vault(card).await?),
            NewMeans::Pix => Means::Pix,
            NewMeans::Boleto => Means::Boleto,
        };
        let is_subject = matches!(self.command, Command::SavePaymentMethod { .. });
        let id = if is_subject { self.id } else { Uuid::now_v7() };
        Ok(PaymentMethod {
            head: Head { id, ..self.head(&new.order) },
            means,
            state: MethodState::Unused,
            expires_at: new.lifetime.map(|lifetime| self.account.now + lifetime),
        })
    }

    /// A card is checked with its issuer before it is attached to a customer.
    async fn verify_given_card(
        &self,
        named: &[Resource],
        result: &ProcessorResult,
    ) -> Result<(), Failure> {
        let card = match &result.new_method {
            Some(new) => new.card(),
            None => self.given_method_id(result).and_then(|id| stored_card(id, named)),
        };
        let Some(card) = card else { return Ok(()) };
        match self.gateway.processor.verify(card).await? {
            Some(reason) => Err(Refusal::CardDeclined(reason).into()),
            None => Ok(()),
        }
    }

    async fn authorize(
        &self,
        index: usize,
        terms: &Terms,
        card: Option<VaultedCard>,
        fault: Option<FaultKind>,
    ) -> PaymentResult {
        if terms.method == Method::HostedForm {
            return PaymentResult::default();
        }
        let (processor, key) = (&*self.gateway.processor, self.processor_key(index));
        let request = AuthorizationRequest {
            key: &key,
            method: terms.method,
            amount: terms.amount,
            installments: terms.installments,
            allows_challenge: terms.allows_challenge,
            capture: terms.capture,
            card: card.as_ref(),
            at: self.account.now,
        };
        let authorization = processor::authorize(processor, &request, fault).await;
        PaymentResult { card, authorization: Some((key, authorization)) }
    }

    fn processor_key(&self, index: usize) -> String {
        format!("{}/{index}", self.id)
    }
}

fn stored_card(id: Uuid, named: &[Resource]) -> Option<&VaultedCard> {
    match named.iter().find(|resource| resource.id() == id)? {
        Resource::CardToken(token) => Some(&token.card),
        Resource::PaymentMethod(method) => method.card(),
        _ => None,
    }
}
