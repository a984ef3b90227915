//! Holding a payout's funds, sending them, and ending the payout.

use umavez_domain::{
    Amount, Kind, Outlook, Payout, PayoutState, Posting, Refusal, Resource, Status,
};
use uuid::Uuid;

use crate::processor::Recipient;
use crate::unit_of_work::{Origin, UnitOfWork};
use crate::{Account, Failure, Gateway};

impl UnitOfWork<'_> {
    /// Locks a payout and ends it as `end` says. A refund's payment learns of it in the same commit.
    pub async fn end_payout(
        &mut self,
        id: Uuid,
        end: impl FnOnce(&mut Payout) -> Result<Posting, Refusal>,
    ) -> Result<Resource, Failure> {
        let before = self.writes.lock_payout(id).await?;
        let mut resource = before.clone();
        self.post(Some(end(resource.payout_mut()?)?));
        if let Resource::Refund(refund) = &resource {
            let (amount, settled) =
                (refund.payout.price.amount, refund.payout.status() == Status::Paid);
            let stored = self.writes.lock_payment(refund.payment_id).await?;
            let mut payment = stored.clone();
            payment.payment_mut()?.end_refund(amount, settled, self.account.now);
            self.update_charge_of(&payment).await?;
            self.save(Some(&stored), payment)?;
        }
        self.save(Some(&before), resource)
    }

    pub(super) async fn hold_funds(&mut self, payout: &Payout) -> Result<(), Failure> {
        let available_cents = self.writes.lock_balance(payout.price.amount.currency()).await?;
        self.post(Some(payout.hold(available_cents)?));
        Ok(())
    }
}

impl Gateway {
    /// What a payout does when its time comes.
    pub(crate) async fn run_payout(
        &self,
        account: &Account,
        payout: &Payout,
    ) -> Result<(), Failure> {
        let id = payout.meta.id;
        if payout.outlook == Outlook::Doomed && matches!(payout.state(), PayoutState::Held { .. }) {
            let mut unit = UnitOfWork::new(self, account, None);
            unit.end_payout(id, |payout| payout.settle(false, account.now)).await?;
            return unit.commit_without_key(Origin::Job).await;
        }
        self.send_payout(account, id, Origin::Job).await.map(drop)
    }

    /// Sends a payout in three steps, since no lock may be held while the bank is called. The first
    /// commit marks it as being sent, so nothing else can fail it and return its funds meanwhile.
    pub(crate) async fn send_payout(
        &self,
        account: &Account,
        id: Uuid,
        origin: Origin<'_>,
    ) -> Result<Resource, Failure> {
        let mut unit = UnitOfWork::new(self, account, None);
        let mut resource = unit.writes.lock_payout(id).await?;
        resource.payout_mut()?.start_sending()?;
        // Its job stays as it is, so that it runs again if this gateway dies before the last step.
        unit.writes.save(resource.clone());
        unit.commit_without_key(origin).await?;

        let arrived = self.tell_bank(account, &resource).await?;

        let mut unit = UnitOfWork::new(self, account, None);
        let ended = unit.end_payout(id, |payout| payout.end_sending(arrived, account.now)).await?;
        unit.commit_without_key(origin).await?;
        Ok(ended)
    }

    /// The merchant has been told that this refund succeeded, so a refusal is for people to mend.
    pub(crate) async fn send_settled_refund(
        &self,
        account: &Account,
        id: Uuid,
    ) -> Result<(), Failure> {
        if let Some(refund) = self.store.resource(account.id, id, &[Kind::Refund]).await?
            && !self.tell_bank(account, &refund).await?
        {
            tracing::error!(refund = %id, "the bank refused a refund that was settled");
        }
        Ok(())
    }

    /// Returns whether the money arrived.
    async fn tell_bank(&self, account: &Account, resource: &Resource) -> Result<bool, Failure> {
        let payment;
        #[expect(clippy::wildcard_enum_match_arm, reason = "any other type is an error")]
        let (payout, recipient) = match resource {
            Resource::Withdrawal(withdrawal) => {
                (&withdrawal.payout, Recipient::PixKey(&withdrawal.pix_key))
            }
            Resource::PixTransfer(transfer) => match super::own_codes::in_transfer(transfer) {
                Some(code) => return self.pay_own_code(account, code, resource.id()).await,
                None => (&transfer.payout, (&transfer.destination).into()),
            },
            Resource::Refund(refund) => {
                payment =
                    self.store.resource(account.id, refund.payment_id, &Kind::PAYMENTS).await?;
                let key = payment.as_ref().and_then(|payment| payment.payment()?.processor_key());
                (&refund.payout, Recipient::Payer(key))
            }
            _ => return Err(Failure::internal()),
        };
        // A fee of 100% leaves nothing to send.
        let Ok(net) = Amount::positive(payout.price.net_cents(), payout.price.amount.currency())
        else {
            return Ok(true);
        };
        Ok(self.processor.send(resource.id(), net, recipient).await?)
    }
}
