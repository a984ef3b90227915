//! What a change to a transaction means for the charge that holds it.

use umavez_domain::{
    Kind, Payment, PaymentMethod, Resource, Transaction, Transactions, Transition,
};

use crate::Failure;
use crate::unit_of_work::UnitOfWork;

impl UnitOfWork<'_> {
    /// Makes the transition that `choose` picks for each open transaction of a locked charge, and
    /// returns how many there were. One whose deadline has passed expires instead.
    pub fn transition_open_transactions(
        &mut self,
        transactions: &mut Transactions,
        choose: impl Fn(&Payment) -> Transition,
    ) -> Result<usize, Failure> {
        let mut count = 0;
        for transaction in transactions.iter_mut().filter(|each| each.payment.status().is_open()) {
            let (before, payment) = (transaction.clone().into(), &mut transaction.payment);
            let has_lapsed = payment.has_lapsed(self.account.now);
            self.transition(
                payment,
                if has_lapsed { Transition::Expire } else { choose(payment) },
            )?;
            self.save(Some(&before), transaction.clone())?;
            count += 1;
        }
        Ok(count)
    }

    /// A charge's status follows from its transactions, so it is saved whenever one of them is.
    /// Returns the charge, if the payment has one.
    pub async fn update_charge_of(
        &mut self,
        payment: &Resource,
    ) -> Result<Option<Resource>, Failure> {
        let Resource::Transaction(transaction) = payment else { return Ok(None) };
        let before = self.writes.lock_resource(Kind::Charge, transaction.charge_id).await?;
        let mut charge = before.clone();
        charge.transactions_mut()?.put(Transaction::clone(transaction));
        self.save_charge(&before, charge).await.map(Some)
    }

    /// Saves a charge whose stored transactions have moved on. A planned charge may end with its
    /// attempt, or attach the attempt's card to its customer.
    pub async fn save_charge(
        &mut self,
        before: &Resource,
        mut charge: Resource,
    ) -> Result<Resource, Failure> {
        if let (Resource::PlannedCharge(old), Resource::PlannedCharge(new)) = (before, &mut charge)
        {
            new.end_with_authorization(self.account.now);
            if let (None, Some((id, customer_id))) = (old.method_to_save(), new.method_to_save()) {
                let mut method: PaymentMethod = self.writes.lock(id).await?;
                let unsaved = method.clone().into();
                method.keep_for(customer_id);
                self.save(Some(&unsaved), method)?;
            }
        }
        self.save(Some(before), charge)
    }
}
