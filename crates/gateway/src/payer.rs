//! Playing the other side: the payer, the issuer or the bank.

use umavez_domain::brazil::{Boleto, BrCode, DeclineReason};
use umavez_domain::{
    Card, Kind, Payment, PixCode, Refusal, Resource, ResourceState, Status, Transition,
};
use umavez_postgres::StoreError;
use uuid::Uuid;

use crate::payouts::own_codes;
use crate::processor::{self, AuthorizationRequest};
use crate::unit_of_work::{Origin, UnitOfWork};
use crate::{Account, Cause, Failure, Gateway, Simulator};

/// What the payer or the bank does.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, strum::Display, utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = Outcome)]
pub enum SettlementOutcome {
    Succeeded,
    Failed,
    Expired,
}

impl SettlementOutcome {
    fn transition(self, payment: &Payment) -> Transition {
        match (self, payment.status()) {
            (Self::Succeeded, Status::RequiresAction) => {
                let decline = payment.card().and_then(Simulator::decline_after_challenge);
                decline.map_or(Transition::Approve, Transition::Decline)
            }
            (Self::Succeeded, _) => payment.successful_transition(),
            (Self::Failed, Status::RequiresAction) => {
                Transition::Decline(DeclineReason::AuthenticationFailed)
            }
            (Self::Failed, _) => Transition::Decline(DeclineReason::Generic),
            (Self::Expired, _) => Transition::Expire,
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
    /// A payment can wait several times, so `seen` says which of its waits to end.
    pub async fn settle(
        &self,
        account: &Account,
        id: Uuid,
        seen: Option<Status>,
        outcome: SettlementOutcome,
    ) -> Result<Resource, Failure> {
        let (operation, succeeds) =
            (self.operation(account, id).await?, outcome == SettlementOutcome::Succeeded);
        let mut unit = UnitOfWork::new(self, account, None);
        // Only the charge behind one of our own codes can say whether a transfer to it succeeds.
        if let Resource::PixTransfer(transfer) = &operation
            && succeeds
            && own_codes::in_transfer(transfer).is_some()
        {
            return self.send_payout(account, id, Origin::Control).await.map_err(conflict);
        }
        let settled = match operation.state() {
            ResourceState::Record { .. } => Err(Failure::not_found("operation")),
            ResourceState::Receivable { .. } => settle_charge(&mut unit, id, outcome).await,
            ResourceState::Payout(_) => {
                unit.end_payout(id, |payout| payout.settle(succeeds, account.now)).await
            }
            ResourceState::Payment(_) => {
                let open = |payment: &Payment| match payment.has_lapsed(account.now) {
                    _ if seen.is_some_and(|seen| seen != payment.status()) => Err(Refusal::Ended),
                    false if payment.status().is_open() => Ok(outcome.transition(payment)),
                    true if outcome == SettlementOutcome::Expired => Ok(Transition::Expire),
                    _ => Err(Refusal::Ended),
                };
                unit.transition_payment(id, open).await
            }
        };
        let settled = settled.map_err(conflict)?;
        unit.commit_without_key(Origin::Control).await?;
        Ok(settled)
    }

    /// Pays one of this account's BR Codes or boleto lines, as a banking app would.
    pub async fn pay_code(&self, account: &Account, code: &str) -> Result<Resource, Failure> {
        let invalid =
            |error: &dyn std::fmt::Display| Cause::Invalid.because(format!("code {error}"));
        let digits = code.trim_start_matches(|each: char| !each.is_ascii_digit());
        // A BR Code starts with its format indicator, and no bank has the number 000.
        let (id, code) = if digits.starts_with("0002") {
            let code = BrCode::parse(code).map_err(|error| invalid(&error))?;
            (PixCode::payment_id_in(&code), code.as_str().to_owned())
        } else {
            let line = Boleto::parse_line(code).map_err(|error| invalid(&error))?;
            (self.store.boleto_id(&line).await?, line)
        };
        let was_issued = |payment: &&Payment| {
            payment.pix_code().is_some_and(|issued| issued.br_code.as_str() == code)
                || payment.boleto().is_some_and(|issued| issued.line == code)
        };
        let found =
            self.store.resource(account.id, id.unwrap_or_default(), &Kind::PAYMENTS).await?;
        let payment = found.as_ref().and_then(Resource::payment).filter(was_issued);
        let id = payment.ok_or_else(|| Failure::not_found("Pix or boleto code"))?.meta.id;

        let mut unit = UnitOfWork::new(self, account, None);
        let paid =
            unit.transition_payment(id, |_| Ok(Transition::Pay)).await.map_err(|failure| {
                conflict_saying(failure, "this code was paid or canceled, or has expired")
            })?;
        unit.commit_without_key(Origin::Control).await?;
        Ok(paid)
    }

    /// The payment behind a payer's link, with its account. Its `return_url` is ready to follow.
    pub async fn payer_payment(
        &self,
        id: Uuid,
        secret: Uuid,
    ) -> Result<(Account, Payment), Failure> {
        let found = self.payment_in_any_account(id).await?;
        let (account, mut payment) = found
            .filter(|(_, payment)| payment.payer_secret == secret)
            .ok_or_else(|| Cause::NotFound.because("there is no payment at this address"))?;
        if let Some(Ok(mut url)) = payment.return_url.take().as_deref().map(url::Url::parse)
            && let Some(resource) = self.store.resource(account.id, id, &Kind::PAYMENTS).await?
        {
            let charge = self
                .store
                .resources_by_id(account.id, resource.charge_id(), &[Kind::Charge])
                .await?;
            let query =
                self.profile(&payment.meta.profile)?.return_query(&resource, charge.first());
            url.query_pairs_mut().extend_pairs(query);
            payment.return_url = Some(url.into());
        }
        Ok((account, payment))
    }

    /// `Conflict` when the payment is not waiting for this action, as after a second click.
    pub async fn act_as_payer(
        &self,
        id: Uuid,
        secret: Uuid,
        action: PayerAction,
    ) -> Result<Payment, Failure> {
        let (account, _) = self.payer_payment(id, secret).await?;
        let (awaited, outcome) = match action {
            PayerAction::SubmitCard(card) => return self.submit_card(&account, id, &card).await,
            PayerAction::Pay => (Status::Pending, SettlementOutcome::Succeeded),
            PayerAction::AnswerChallenge { passed } => (
                Status::RequiresAction,
                if passed { SettlementOutcome::Succeeded } else { SettlementOutcome::Failed },
            ),
        };
        self.change_for_payer(&account, id, |unit, payment| {
            if payment.status() != awaited || payment.awaits_card() {
                return Err(Refusal::Ended);
            }
            unit.transition(payment, outcome.transition(payment))
        })
        .await
    }

    pub(crate) async fn payment_in_any_account(
        &self,
        id: Uuid,
    ) -> Result<Option<(Account, Payment)>, Failure> {
        let Some((account_id, payment)) = self.store.payment_in_any_account(id).await? else {
            return Ok(None);
        };
        match self.store.account(account_id).await {
            Err(StoreError::AccountGone) => Ok(None),
            account => Ok(Some((account?, payment))),
        }
    }

    /// The card is recorded before the processor is asked. From then on the payment is undecided,
    /// so its charge cannot be canceled, and an inquiry settles it if this gateway dies.
    async fn submit_card(
        &self,
        account: &Account,
        id: Uuid,
        card: &Card,
    ) -> Result<Payment, Failure> {
        let (card, key) = (self.processor.vault(card).await?, format!("{id}/form"));
        let inquire_at = account.now + self.lease();
        let submitted = self.change_for_payer(account, id, |_, form| {
            form.submit_card(card, key, inquire_at, account.now)
        });
        let submitted = submitted.await?;

        let request = AuthorizationRequest::of(&submitted).ok_or_else(Failure::internal)?;
        let authorization = processor::authorize(&*self.processor, &request, None).await;
        self.change_for_payer(account, id, |unit, form| {
            // A test or an inquiry may have settled it meanwhile, and has then told the processor.
            if form.status() != Status::Processing {
                return Ok(());
            }
            unit.take_authorization(form, authorization)
        })
        .await
    }

    async fn change_for_payer(
        &self,
        account: &Account,
        id: Uuid,
        change: impl FnOnce(&mut UnitOfWork<'_>, &mut Payment) -> Result<(), Refusal>,
    ) -> Result<Payment, Failure> {
        let mut unit = UnitOfWork::new(self, account, None);
        let changed = unit.change_payment(id, change).await;
        let mut changed = changed
            .map_err(|failure| conflict_saying(failure, "the payment is not waiting for this"))?;
        unit.commit_without_key(Origin::Control).await?;
        Ok(changed.payment_mut()?.clone())
    }
}

async fn settle_charge(
    unit: &mut UnitOfWork<'_>,
    id: Uuid,
    outcome: SettlementOutcome,
) -> Result<Resource, Failure> {
    let before = unit.writes.lock_resource(Kind::Charge, id).await?;
    let mut charge = before.clone();
    if unit
        .transition_open_transactions(charge.transactions_mut()?, |each| outcome.transition(each))?
        == 0
    {
        return Err(Cause::Conflict.because("the charge has no open transaction"));
    }
    unit.save_charge(&before, charge).await
}

/// On the control API and the payer's pages, a state that refuses the request is a conflict.
fn conflict(failure: Failure) -> Failure {
    let message = failure.message.clone();
    conflict_saying(failure, &message)
}

fn conflict_saying(failure: Failure, message: &str) -> Failure {
    if failure.cause == Cause::InvalidState { Cause::Conflict.because(message) } else { failure }
}
