//! What a payment does when its deadline comes.

use async_trait::async_trait;
use umavez_domain::brazil::DeclineReason;
use umavez_domain::{Kind, Payment, Resource, Status, Transition};

use crate::processor::{Authorization, AuthorizationRequest};
use crate::run::{Applied, Execution, ProcessorUse, Subject, UseCase};
use crate::unit_of_work::UnitOfWork;
use crate::{Failure, Profile, Purchase, Target};

/// Asks the processor about an undecided payment, and lets any other expire.
pub(crate) struct EndWait {
    pub kind: Kind,
    /// The payment as it was read before any lock.
    pub payment: Payment,
}

pub(crate) enum Inquiry {
    NotNeeded,
    /// The processor never got the payment's request.
    NeverArrived,
    Answered(Authorization),
}

#[async_trait]
impl UseCase for EndWait {
    type ProcessorReply = Inquiry;

    fn subject(&self) -> Subject {
        Subject::Stored(Target { kind: self.kind, id: self.payment.meta.id })
    }

    fn references(&self) -> Vec<Target> {
        Vec::new()
    }

    fn purchase(&self, _: &dyn Profile, _: &[Resource]) -> Option<Purchase> {
        None
    }

    fn processor_use(&self) -> ProcessorUse {
        ProcessorUse::NoDecision
    }

    async fn ask_processor(&self, run: &mut Execution<'_>) -> Result<Inquiry, Failure> {
        let is_undecided = self.payment.status() == Status::Processing;
        let Some(request) = AuthorizationRequest::of(&self.payment).filter(|_| is_undecided) else {
            return Ok(Inquiry::NotNeeded);
        };
        let answer = run.gateway.processor.inquire(&request, run.account.now).await?;
        Ok(answer.map_or(Inquiry::NeverArrived, Inquiry::Answered))
    }

    async fn apply(
        &self,
        run: &Execution<'_>,
        unit: &mut UnitOfWork<'_>,
        inquiry: Inquiry,
    ) -> Result<Applied, Failure> {
        let ended = unit.change_payment(self.payment.meta.id, |unit, payment| {
            match (payment.status(), inquiry) {
                (Status::Processing, Inquiry::Answered(answer)) => {
                    unit.take_authorization(payment, answer)
                }
                // The void that follows has the request declined, should it still arrive.
                (Status::Processing, Inquiry::NeverArrived) => {
                    unit.transition(payment, Transition::Decline(DeclineReason::Generic))
                }
                _ if payment.has_lapsed(run.account.now) => {
                    unit.transition(payment, Transition::Expire)
                }
                // Its deadline is later than this job thought, or it has ended.
                _ => Ok(()),
            }
        });
        ended.await.map(Applied::Done)
    }
}
