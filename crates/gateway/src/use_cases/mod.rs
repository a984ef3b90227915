//! What each command does: first ask the processor, outside any transaction, then change state
//! under the row locks.

mod charges;
mod payouts;
mod transactions;

use chrono::{DateTime, Utc};
use umavez_domain::brazil::DeclineReason;
use umavez_domain::{
    CardToken, Charge, Head, Kind, Method, Order, Outlook, Payout, Price, Resource, Step, Terms,
    ThreeDsSession, Transaction, VaultedCard,
};
use umavez_idempotency::{Abandoned, OnFailure, Policy};
use umavez_postgres::{Claim, Ending, Task};
use uuid::Uuid;

use crate::work::{Origin, Work};
use crate::{
    Account, Authorization, CardSource, Command, Failure, FaultKind, Gateway, Payment, Profile,
};

/// One run of a command. A takeover has the same `id`, so it repeats the same processor calls.
pub(crate) struct Execution<'a> {
    pub gateway: &'a Gateway,
    pub account: &'a Account,
    pub profile: &'static dyn Profile,
    pub command: &'a Command,
    /// The id of the resource that it makes, if it makes one.
    pub id: Uuid,
    pub request_id: Uuid,
    pub claim: Option<(&'a Claim, Policy)>,
}

/// What the processor said.
pub(crate) struct Advice {
    /// One for each of the command's payments.
    attempts: Vec<Attempt>,
    outlook: Outlook,
    vaulted: Option<VaultedCard>,
}

#[derive(Default)]
pub(crate) struct Attempt {
    pub card: Option<VaultedCard>,
    /// With the key that the processor knows it by. `None` for a form that has no card yet.
    pub authorization: Option<(String, Authorization)>,
}

pub(crate) struct Done {
    pub resource: Resource,
    /// Every payment was declined: a failure, though one that is recorded.
    pub declined: bool,
}

impl<'a> Execution<'a> {
    pub fn work(&self) -> Work<'a> {
        Work::new(self.gateway, self.account, self.claim.map(|(claim, _)| claim))
    }

    /// `needed` holds the card token that the command names. A fault answers in the processor's place.
    pub async fn consult(&self, needed: &[Resource], fault: Option<FaultKind>) -> Advice {
        let processor = &self.gateway.processor;
        let mut advice = Advice { attempts: Vec::new(), outlook: Outlook::Clear, vaulted: None };
        for (index, payment) in self.command.payments().iter().enumerate() {
            advice
                .attempts
                .push(self.attempt(format!("{}/{index}", self.id), payment, needed, fault).await);
        }
        if let Some(destination) = self.command.destination() {
            advice.outlook = match fault {
                Some(FaultKind::Decline) => Outlook::Doomed,
                Some(_) => Outlook::Undecided,
                None => processor.outlook(destination).await,
            };
        }
        if let Command::TokenizeCard(card) = self.command {
            advice.vaulted = Some(processor.vault(card).await);
        }
        advice
    }

    async fn attempt(
        &self,
        key: String,
        payment: &Payment,
        needed: &[Resource],
        fault: Option<FaultKind>,
    ) -> Attempt {
        let processor = &self.gateway.processor;
        if payment.terms.method == Method::HostedForm {
            return Attempt::default();
        }
        let card = match &payment.card {
            Some(CardSource::Typed(card)) => Some(processor.vault(card).await),
            Some(CardSource::Token { .. }) => needed.iter().find_map(|resource| match resource {
                Resource::CardToken(token) => Some(token.card.clone()),
                _ => None,
            }),
            None => None,
        };
        let authorization = match fault {
            Some(FaultKind::Decline) => Authorization::Declined(DeclineReason::Generic),
            Some(_) => Authorization::Undecided,
            None => {
                processor.authorize(&key, &payment.terms, card.as_ref(), self.account.now).await
            }
        };
        Attempt { card, authorization: Some((key, authorization)) }
    }

    /// Checks the business rules and stages the changes in `work`.
    pub async fn apply(&self, work: &mut Work<'_>, advice: &Advice) -> Result<Done, Failure> {
        let now = work.now;
        let head = |kind: Kind, order: &Order| self.head(kind, order, now);
        let resource: Resource = match self.command {
            Command::OpenCharge { order, amount, payments } => {
                let charge = Charge::open(head(Kind::Charge, order), *amount);
                work.pay_charge(charge, payments, &advice.attempts, self.request_id)?.into()
            }
            Command::PayCharge { charge_id, payments } => {
                let charge = work.lock(*charge_id).await?;
                let charge =
                    work.pay_charge(charge, payments, &advice.attempts, self.request_id)?;
                return Ok(Done {
                    resource: charge.into(),
                    declined: advice.attempts.iter().all(Attempt::is_declined),
                });
            }
            Command::CancelCharge { charge_id } => work.cancel_charge(*charge_id).await?.into(),
            Command::Collect { kind, order, payment } => {
                work.spend_three_ds_session(payment).await?;
                work.collect(head(*kind, order), payment, &advice.attempts[0])?.into()
            }
            Command::Pay(target) => {
                work.step_transaction(target.id, |_| Ok(Step::Pay)).await?.into()
            }
            Command::Cancel(target) => {
                work.step_transaction(target.id, |_| Ok(Step::Cancel)).await?.into()
            }
            Command::Refund { payment, amount, reason, shows_payment } => {
                let transaction: Transaction = work.lock(payment.id).await?;
                let mut head = transaction.head.child(self.id, Kind::Refund, self.request_id, now);
                head.order.description.clone_from(reason);
                let (transaction, refund) =
                    work.refund(transaction, head, *amount, advice.outlook).await?;
                if *shows_payment { transaction.into() } else { refund.into() }
            }
            Command::PayOut { kind, order, amount, cover_fee, destination } => {
                let price = Price::new(*amount, self.account.fee, *cover_fee);
                work.pay_out(Payout::open(
                    head(*kind, order),
                    price,
                    destination.clone(),
                    advice.outlook,
                ))
                .await?
                .into()
            }
            Command::TokenizeCard(_) => {
                let card = advice.vaulted.clone().ok_or_else(Failure::internal)?;
                let token = CardToken { head: head(Kind::CardToken, &Order::default()), card };
                work.save(token.clone());
                token.into()
            }
            Command::OpenThreeDsSession { card_token_id, amount } => {
                let head = head(Kind::ThreeDsSession, &Order::default());
                let session = ThreeDsSession {
                    head,
                    card_token_id: *card_token_id,
                    amount: *amount,
                    used: false,
                };
                work.save(session.clone());
                session.into()
            }
        };
        Ok(Done { resource, declined: false })
    }

    /// After a failure that is known to have committed nothing: spends or frees the key, and voids
    /// what the processor approved.
    pub async fn give_up(&self, advice: Option<&Advice>) -> Result<(), Failure> {
        let mut work = self.work();
        for attempt in advice
            .iter()
            .flat_map(|advice| &advice.attempts)
            .filter(|attempt| !attempt.is_declined())
        {
            if let Some((key, _)) = &attempt.authorization {
                work.instruct(Task::Void { processor_key: key.clone() });
            }
        }
        if let Some((_, policy)) = self.claim {
            work.unit.end_key(if policy.on_failure == OnFailure::Spend {
                Ending::Spent
            } else {
                Ending::Freed
            });
            if policy.abandoned == Abandoned::Finish {
                work.unit.end_job(self.id);
            }
        }
        work.commit(Origin::Job).await
    }

    /// The operation as it looks before the network has answered, to show while it is in flight.
    pub fn draft(&self, now: DateTime<Utc>) -> Option<Resource> {
        match self.command {
            Command::Collect { kind, order, payment } => {
                let terms = Terms { split: Vec::new(), ..payment.terms.clone() };
                Transaction::open(
                    self.head(*kind, order, now),
                    terms,
                    self.account.fee,
                    Uuid::nil(),
                )
                .ok()
                .map(Into::into)
            }
            Command::PayOut { kind, order, amount, cover_fee, destination } => {
                let price = Price::new(*amount, self.account.fee, *cover_fee);
                Some(
                    Payout::open(
                        self.head(*kind, order, now),
                        price,
                        destination.clone(),
                        Outlook::Undecided,
                    )
                    .into(),
                )
            }
            _ => None,
        }
    }

    fn head(&self, kind: Kind, order: &Order, now: DateTime<Utc>) -> Head {
        Head {
            id: self.id,
            kind,
            profile: self.profile.name().into(),
            parent_id: None,
            root_id: self.id,
            request_id: self.request_id,
            order: order.clone(),
            created_at: now,
        }
    }
}

impl Attempt {
    fn is_declined(&self) -> bool {
        matches!(self.authorization, Some((_, Authorization::Declined(_))))
    }
}
