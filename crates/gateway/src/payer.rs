//! Playing the other side: the payer, the issuer or the bank.

use umavez_domain::brazil::{Boleto, BrCode, DeclineReason};
use umavez_domain::{Card, Charge, Refusal, Resource, Status, Step, Transaction};
use uuid::Uuid;

use crate::use_cases::Attempt;
use crate::work::{Origin, Work};
use crate::{Account, Cause, Failure, Gateway};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Succeeded,
    Failed,
    Expired,
}

impl Outcome {
    fn step(self, transaction: &Transaction) -> Step {
        match (self, transaction.status) {
            (Self::Succeeded, _) => transaction.hoped_step(),
            (Self::Failed, Status::RequiresAction) => {
                Step::Decline(DeclineReason::AuthenticationFailed)
            }
            (Self::Failed, _) => Step::Decline(DeclineReason::Generic),
            (Self::Expired, _) => Step::Expire,
        }
    }
}

/// What a payer can do on their page.
pub enum PayerAction {
    /// Pays the Pix or boleto.
    Pay,
    AnswerChallenge {
        passed: bool,
    },
    SubmitCard(Card),
}

impl Gateway {
    /// Ends an operation's present wait. On a charge, it ends that of every open transaction.
    pub async fn settle(
        &self,
        account: &Account,
        id: Uuid,
        outcome: Outcome,
    ) -> Result<Resource, Failure> {
        let mut work = Work::new(self, account, None);
        let settled = match self.operation(account, id).await? {
            Resource::Charge(_) => settle_charge(&mut work, id, outcome).await.map(Resource::from),
            Resource::Payout(_) => {
                work.end_payout(id, outcome == Outcome::Succeeded).await.map(Resource::from)
            }
            _ => work
                .step_transaction(id, |transaction| Ok(outcome.step(transaction)))
                .await
                .map(Resource::from),
        };
        let settled = settled.map_err(|failure| conflict(failure, "the operation has ended"))?;
        work.commit(Origin::Control).await?;
        Ok(settled)
    }

    /// Pays one of this account's BR Codes or boleto lines, as a banking app would.
    pub async fn pay_code(&self, account: &Account, code: &str) -> Result<Resource, Failure> {
        let invalid =
            |error: &dyn std::fmt::Display| Cause::Invalid.because(format!("code {error}"));
        // A BR Code starts with its format indicator, and no bank has the number 000.
        let (id, code) = if code.trim_start().starts_with("0002") {
            let code = BrCode::parse(code).map_err(|error| invalid(&error))?;
            (Transaction::id_in(&code), code.as_str().to_owned())
        } else {
            let line = Boleto::parse_line(code).map_err(|error| invalid(&error))?;
            (self.store.boleto_id(&line).await?, line)
        };
        let issued = |transaction: &Transaction| {
            transaction.br_code.as_ref().is_some_and(|issued| issued.as_str() == code)
                || transaction.boleto.as_ref().is_some_and(|issued| issued.line == code)
        };
        let id = match self.store.resource(account.id, id.unwrap_or_default()).await? {
            Some(Resource::Transaction(transaction)) if issued(&transaction) => transaction.head.id,
            _ => return Err(Failure::not_found("Pix or boleto code")),
        };
        let mut work = Work::new(self, account, None);
        let paid = work.step_transaction(id, |_| Ok(Step::Pay)).await;
        let paid = paid.map_err(|failure| {
            conflict(failure, "this code was paid or canceled, or has expired")
        })?;
        work.commit(Origin::Control).await?;
        Ok(paid.into())
    }

    /// The transaction behind a payer's link, with its account.
    pub async fn payer_transaction(
        &self,
        id: Uuid,
        secret: Uuid,
    ) -> Result<(Account, Transaction), Failure> {
        let unknown = || Cause::NotFound.because("there is no payment at this address");
        let account =
            self.store.account(self.store.owner_of(id).await?.ok_or_else(unknown)?).await?;
        match self.store.resource(account.id, id).await? {
            Some(Resource::Transaction(transaction)) if transaction.payer_secret == secret => {
                Ok((account, *transaction))
            }
            _ => Err(unknown()),
        }
    }

    /// `Conflict` when the transaction is not waiting for this action, as after a second click.
    pub async fn act_as_payer(
        &self,
        id: Uuid,
        secret: Uuid,
        action: PayerAction,
    ) -> Result<Transaction, Failure> {
        let (account, transaction) = self.payer_transaction(id, secret).await?;
        let mut attempt = Attempt::default();
        if let (PayerAction::SubmitCard(card), true) = (&action, transaction.awaits_card()) {
            // One key for the form, so a double submit authorizes once.
            let (key, card) = (format!("{id}/form"), self.processor.vault(card).await);
            let authorization =
                self.processor.authorize(&key, &transaction.terms, Some(&card), account.now).await;
            attempt = Attempt { card: Some(card), authorization: Some((key, authorization)) };
        }
        let choose = |transaction: &mut Transaction| match action {
            PayerAction::Pay if transaction.status == Status::Pending => Ok(Step::Pay),
            PayerAction::AnswerChallenge { passed }
                if transaction.status == Status::RequiresAction =>
            {
                Ok(if passed { Outcome::Succeeded } else { Outcome::Failed }.step(transaction))
            }
            PayerAction::SubmitCard(_) if transaction.awaits_card() => {
                attempt.record_on(transaction).ok_or(Refusal::Ended)
            }
            _ => Err(Refusal::Ended),
        };
        let mut work = Work::new(self, &account, None);
        let transaction = work.step_transaction(id, choose).await;
        let transaction = transaction
            .map_err(|failure| conflict(failure, "the payment is not waiting for this"))?;
        work.commit(Origin::Control).await?;
        Ok(transaction)
    }
}

async fn settle_charge(work: &mut Work<'_>, id: Uuid, outcome: Outcome) -> Result<Charge, Failure> {
    let mut charge: Charge = work.lock(id).await?;
    let before = charge.status();
    if work.step_open_transactions(&mut charge, |transaction| outcome.step(transaction))? == 0 {
        return Err(Cause::Conflict.because("the charge has no open transaction"));
    }
    work.save_charge(&charge, before)?;
    Ok(charge)
}

fn conflict(failure: Failure, message: &str) -> Failure {
    if failure.cause == Cause::InvalidState { Cause::Conflict.because(message) } else { failure }
}
