//! Sending money from the balance to someone's Pix key or code.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use umavez_domain::brazil::PixKey;
use umavez_domain::{
    Amount, Destination, Kind, MerchantFields, Outlook, PayoutSchedule, PixTransfer, Rate,
    Resource, ResourceMeta, Withdrawal,
};

use crate::processor::Recipient;
use crate::run::{Applied, Execution, ProcessorUse, Subject, UseCase, purchase};
use crate::unit_of_work::UnitOfWork;
use crate::{Failure, Profile, Purchase, Target};

pub struct Withdraw {
    pub merchant: MerchantFields,
    pub amount: Amount,
    pub pix_key: PixKey,
}

#[async_trait]
impl UseCase for Withdraw {
    type ProcessorReply = PayoutSchedule;

    fn subject(&self) -> Subject {
        Subject::New(Kind::Withdrawal)
    }

    fn references(&self) -> Vec<Target> {
        Vec::new()
    }

    fn purchase(&self, profile: &dyn Profile, _: &[Resource]) -> Option<Purchase> {
        let purchase = purchase::new(profile, Kind::Withdrawal, self.amount, &self.merchant);
        Some(Purchase { party: Some(self.pix_key.as_str().into()), ..purchase })
    }

    fn processor_use(&self) -> ProcessorUse {
        ProcessorUse::PayoutSchedule
    }

    async fn ask_processor(&self, run: &mut Execution<'_>) -> Result<PayoutSchedule, Failure> {
        run.schedule_payout(Recipient::PixKey(&self.pix_key)).await
    }

    async fn apply(
        &self,
        run: &Execution<'_>,
        unit: &mut UnitOfWork<'_>,
        schedule: PayoutSchedule,
    ) -> Result<Applied, Failure> {
        let (meta, pix_key) = (run.meta(&self.merchant), self.pix_key.clone());
        let withdrawal = Withdrawal::open(meta, self.amount, run.account.fee, pix_key, schedule)?;
        unit.hold_funds(&withdrawal.payout).await?;
        unit.save(None, withdrawal).map(Applied::Done)
    }
}

/// Claims keep it as JSON, so a change to its form needs a migration.
#[derive(Serialize, Deserialize)]
pub struct TransferPix {
    #[serde(rename = "order")]
    pub merchant: MerchantFields,
    pub amount: Amount,
    pub cover_fee: bool,
    pub destination: Destination,
}

#[async_trait]
impl UseCase for TransferPix {
    type ProcessorReply = PayoutSchedule;

    fn subject(&self) -> Subject {
        Subject::New(Kind::PixTransfer)
    }

    fn references(&self) -> Vec<Target> {
        Vec::new()
    }

    fn purchase(&self, profile: &dyn Profile, _: &[Resource]) -> Option<Purchase> {
        let purchase = purchase::new(profile, Kind::PixTransfer, self.amount, &self.merchant);
        Some(Purchase { party: Some(self.destination.address().into()), ..purchase })
    }

    fn processor_use(&self) -> ProcessorUse {
        ProcessorUse::PayoutSchedule
    }

    async fn ask_processor(&self, run: &mut Execution<'_>) -> Result<PayoutSchedule, Failure> {
        run.gateway.check_own_code(&self.destination).await?;
        run.schedule_payout((&self.destination).into()).await
    }

    async fn apply(
        &self,
        run: &Execution<'_>,
        unit: &mut UnitOfWork<'_>,
        schedule: PayoutSchedule,
    ) -> Result<Applied, Failure> {
        let (meta, to) = (run.meta(&self.merchant), self.destination.clone());
        let transfer =
            PixTransfer::open(meta, self.amount, run.account.fee, self.cover_fee, to, schedule)?;
        unit.hold_funds(&transfer.payout).await?;
        unit.save(None, transfer).map(Applied::Done)
    }
}

impl TransferPix {
    /// The transfer as it looks before the network has answered.
    pub(crate) fn draft(self, meta: ResourceMeta, fee: Rate) -> Option<Resource> {
        let Self { merchant, amount, cover_fee, destination } = self;
        let schedule = PayoutSchedule { outlook: Outlook::Undecided, send_at: meta.created_at };
        let meta = ResourceMeta { merchant, ..meta };
        Some(PixTransfer::open(meta, amount, fee, cover_fee, destination, schedule).ok()?.into())
    }
}
