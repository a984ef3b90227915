//! Card tokens, and the 3DS sessions that authenticate one payment with one.

use async_trait::async_trait;
use umavez_domain::{
    Amount, Card, CardToken, Kind, MerchantFields, Resource, ThreeDsSession, VaultedCard,
};
use uuid::Uuid;

use crate::run::{Applied, Execution, ProcessorUse, Subject, UseCase};
use crate::unit_of_work::UnitOfWork;
use crate::{Failure, Profile, Purchase, Target};

pub struct TokenizeCard(pub Card);

#[async_trait]
impl UseCase for TokenizeCard {
    type ProcessorReply = VaultedCard;

    fn subject(&self) -> Subject {
        Subject::New(Kind::CardToken)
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

    async fn ask_processor(&self, run: &mut Execution<'_>) -> Result<VaultedCard, Failure> {
        Ok(run.gateway.processor.vault(&self.0).await?)
    }

    async fn apply(
        &self,
        run: &Execution<'_>,
        unit: &mut UnitOfWork<'_>,
        card: VaultedCard,
    ) -> Result<Applied, Failure> {
        unit.save(None, CardToken { meta: run.meta(&MerchantFields::default()), card })
            .map(Applied::Done)
    }
}

pub struct OpenThreeDsSession {
    pub card_token_id: Uuid,
    pub amount: Amount,
}

#[async_trait]
impl UseCase for OpenThreeDsSession {
    type ProcessorReply = ();

    fn subject(&self) -> Subject {
        Subject::New(Kind::ThreeDsSession)
    }

    fn references(&self) -> Vec<Target> {
        vec![Target { kind: Kind::CardToken, id: self.card_token_id }]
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
        run: &Execution<'_>,
        unit: &mut UnitOfWork<'_>,
        (): (),
    ) -> Result<Applied, Failure> {
        let meta = run.meta(&MerchantFields::default());
        unit.save(None, ThreeDsSession::open(meta, self.card_token_id, self.amount))
            .map(Applied::Done)
    }
}
