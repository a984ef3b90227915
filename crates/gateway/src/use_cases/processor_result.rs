//! Asking the processor about a command, before any row is locked.

use umavez_domain::{Method, Payment, PayoutSchedule, Resource, VaultedCard};

use super::Execution;
use crate::processor::{self, AuthorizationRequest, Recipient};
use crate::{Authorization, CardSource, Command, Failure, FaultKind, PaymentRequest};

/// What the processor has said so far.
#[derive(Default)]
pub(super) struct ProcessorResult {
    /// One for each of the command's payments, in order.
    pub payments: Vec<PaymentResult>,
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
            result.payments.push(self.authorize(index, payment, named, fault).await?);
        }
        let recipient = match self.command {
            Command::TokenizeCard(card) => {
                result.vaulted_card = Some(processor.vault(card).await?);
                return Ok(());
            }
            Command::Refund { .. } => Recipient::Payer(
                named.iter().find_map(Resource::payment).and_then(Payment::processor_key),
            ),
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
        let is_open = |(index, payment): &(usize, &PaymentRequest)| {
            payment.terms.method != Method::HostedForm
                && result.payments.get(*index).map_or(is_takeover, |asked| !asked.is_declined())
        };
        let payments = self.command.payments().iter().enumerate();
        payments.filter(is_open).map(|(index, _)| self.processor_key(index)).collect()
    }

    async fn authorize(
        &self,
        index: usize,
        PaymentRequest { terms, card }: &PaymentRequest,
        named: &[Resource],
        fault: Option<FaultKind>,
    ) -> Result<PaymentResult, Failure> {
        if terms.method == Method::HostedForm {
            return Ok(PaymentResult::default());
        }
        let (processor, key) = (&*self.gateway.processor, self.processor_key(index));
        let card = match card {
            Some(CardSource::Typed(card)) => Some(processor.vault(card).await?),
            Some(CardSource::Token { id, .. }) => {
                named.iter().find_map(|resource| match resource {
                    Resource::CardToken(token) if token.head.id == *id => Some(token.card.clone()),
                    _ => None,
                })
            }
            None => None,
        };
        let request = AuthorizationRequest {
            key: &key,
            method: terms.method,
            amount: terms.amount,
            installments: terms.installments,
            capture: terms.capture,
            card: card.as_ref(),
            at: self.account.now,
        };
        let authorization = processor::authorize(processor, &request, fault).await;
        Ok(PaymentResult { card, authorization: Some((key, authorization)) })
    }

    fn processor_key(&self, index: usize) -> String {
        format!("{}/{index}", self.id)
    }
}
