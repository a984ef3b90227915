//! Money going out: reserved under the balance lock, and sent later by a job.

use umavez_domain::{Amount, Destination, Head, Outlook, Payout, Price, Status, Transaction};
use uuid::Uuid;

use crate::Failure;
use crate::work::Work;

impl Work<'_> {
    pub(super) async fn pay_out(&mut self, payout: Payout) -> Result<Payout, Failure> {
        let available_cents = self.unit.lock_balance().await?;
        self.post(&payout.hold(available_cents)?);
        self.save(payout.clone());
        Ok(payout)
    }

    /// The payment is locked.
    pub(super) async fn refund(
        &mut self,
        mut payment: Transaction,
        head: Head,
        amount: Option<Amount>,
        outlook: Outlook,
    ) -> Result<(Transaction, Payout), Failure> {
        let amount = payment.reserve_refund(amount, self.now)?;
        self.save(payment.clone());
        let refund = self
            .pay_out(Payout::open(head, Price::free(amount), Destination::Payer, outlook))
            .await?;
        Ok((payment, refund))
    }

    pub async fn end_payout(&mut self, id: Uuid, sent: bool) -> Result<Payout, Failure> {
        let mut payout: Payout = self.lock(id).await?;
        let posting = payout.end(sent, self.now)?;
        self.post(&posting);
        if let Some(payment_id) = payout.head.parent_id {
            let mut payment: Transaction = self.parent(payment_id).await?;
            payment.end_refund(payout.price.amount, sent, self.now);
            self.update_charge_of(&payment).await?;
            let payment = payment.into();
            if sent {
                self.announce(&payment, Status::Refunded)?;
            }
            self.save(payment);
        }
        let resource = payout.clone().into();
        self.announce(&resource, payout.status)?;
        self.save(resource);
        Ok(payout)
    }
}
