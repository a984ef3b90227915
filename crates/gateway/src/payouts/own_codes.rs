//! Transfers to BR Codes that this gateway issued. It is the bank at both ends, so the transfer
//! pays the charge behind the code, whichever account that belongs to.

use umavez_domain::brazil::BrCode;
use umavez_domain::{Destination, Payment, PixCode, PixTransfer, Refusal, Status};
use uuid::Uuid;

use crate::unit_of_work::{Origin, UnitOfWork};
use crate::{Account, Cause, Failure, Gateway};

/// The code that a transfer pays, if it is in the form that this gateway issues.
pub(crate) fn in_transfer(transfer: &PixTransfer) -> Option<&BrCode> {
    own_code(&transfer.destination)
}

fn own_code(destination: &Destination) -> Option<&BrCode> {
    destination.br_code().filter(|code| PixCode::payment_id_in(code).is_some())
}

impl Gateway {
    /// Refuses a transfer that is already known to fail. Two that race both pass, and the second
    /// then fails when it is sent.
    pub(super) async fn check_own_code(&self, destination: &Destination) -> Result<(), Failure> {
        let Some(code) = own_code(destination) else { return Ok(()) };
        match self.issued(code).await? {
            Some((payee, pix)) if pix.status() == Status::Pending && !pix.has_lapsed(payee.now) => {
                Ok(())
            }
            _ => Err(Refusal::CodeNotPayable.into()),
        }
    }

    /// Returns whether this transfer paid the code. The payment remembers which one did, so
    /// repeating this after a crash gives the same answer.
    pub(super) async fn pay_own_code(
        &self,
        payer: &Account,
        code: &BrCode,
        transfer_id: Uuid,
    ) -> Result<bool, Failure> {
        let Some((payee, pix)) = self.issued(code).await? else { return Ok(false) };
        // Within one account, both ends of the Pix happen at the time that it fell due.
        let payee = if payee.id == payer.id { payer } else { &payee };
        let mut unit = UnitOfWork::new(self, payee, None);
        let paid = async {
            unit.change_payment(pix.meta.id, |unit, pix| {
                if pix.pix_code().and_then(|code| code.paid_by_transfer_id) != Some(transfer_id) {
                    unit.post(pix.pay_by_transfer(transfer_id, payee.now)?);
                }
                Ok(())
            })
            .await?;
            unit.commit_without_key(Origin::Job).await
        };
        match paid.await {
            Ok(()) => Ok(true),
            Err(failure) if matches!(failure.cause, Cause::InvalidState | Cause::AccountReset) => {
                Ok(false)
            }
            Err(failure) => Err(failure),
        }
    }

    /// The payment that was issued exactly this code, with its account.
    async fn issued(&self, code: &BrCode) -> Result<Option<(Account, Payment)>, Failure> {
        let Some(id) = PixCode::payment_id_in(code) else { return Ok(None) };
        let found = self.payment_in_any_account(id).await?;
        Ok(found.filter(|(_, pix)| pix.pix_code().is_some_and(|issued| issued.br_code == *code)))
    }
}
