//! What a merchant can do to a stored payment.

use async_trait::async_trait;
use umavez_domain::{Resource, Transition};
use umavez_evidence::Stage;

use crate::run::{Applied, Execution, ProcessorUse, Subject, UseCase, purchase};
use crate::unit_of_work::UnitOfWork;
use crate::{Failure, Profile, Purchase, Target};

/// Captures an authorized card, or marks a Pix or boleto as paid.
pub struct CollectPayment(pub Target);

#[async_trait]
impl UseCase for CollectPayment {
    type ProcessorReply = ();

    fn subject(&self) -> Subject {
        Subject::Stored(self.0)
    }

    fn references(&self) -> Vec<Target> {
        Vec::new()
    }

    fn purchase(&self, _: &dyn Profile, referenced: &[Resource]) -> Option<Purchase> {
        Some(purchase::on(self.0, self.0.kind, None, referenced))
    }

    fn processor_use(&self) -> ProcessorUse {
        ProcessorUse::NoDecision
    }

    async fn ask_processor(&self, _: &mut Execution<'_>) -> Result<(), Failure> {
        Ok(())
    }

    async fn apply(
        &self,
        _: &Execution<'_>,
        unit: &mut UnitOfWork<'_>,
        (): (),
    ) -> Result<Applied, Failure> {
        unit.transition_payment(self.0.id, |_| Ok(Transition::Pay)).await.map(Applied::Done)
    }
}

/// Captures an authorized card.
pub struct CapturePayment {
    pub payment: Target,
    /// `None` is all of it.
    pub amount_cents: Option<i64>,
}

#[async_trait]
impl UseCase for CapturePayment {
    type ProcessorReply = ();

    fn subject(&self) -> Subject {
        Subject::Stored(self.payment)
    }

    fn references(&self) -> Vec<Target> {
        Vec::new()
    }

    fn purchase(&self, _: &dyn Profile, referenced: &[Resource]) -> Option<Purchase> {
        let whole = purchase::on(self.payment, self.payment.kind, None, referenced);
        Some(Purchase { stage: Stage::Confirmation, ..whole })
    }

    fn processor_use(&self) -> ProcessorUse {
        ProcessorUse::NoDecision
    }

    async fn ask_processor(&self, _: &mut Execution<'_>) -> Result<(), Failure> {
        Ok(())
    }

    async fn apply(
        &self,
        _: &Execution<'_>,
        unit: &mut UnitOfWork<'_>,
        (): (),
    ) -> Result<Applied, Failure> {
        let captured = unit
            .change_payment(self.payment.id, |unit, card| unit.capture(card, self.amount_cents));
        captured.await.map(Applied::Done)
    }
}

pub struct CancelPayment(pub Target);

#[async_trait]
impl UseCase for CancelPayment {
    type ProcessorReply = ();

    fn subject(&self) -> Subject {
        Subject::Stored(self.0)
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

    async fn ask_processor(&self, _: &mut Execution<'_>) -> Result<(), Failure> {
        Ok(())
    }

    async fn apply(
        &self,
        _: &Execution<'_>,
        unit: &mut UnitOfWork<'_>,
        (): (),
    ) -> Result<Applied, Failure> {
        unit.transition_payment(self.0.id, |_| Ok(Transition::Cancel)).await.map(Applied::Done)
    }
}
