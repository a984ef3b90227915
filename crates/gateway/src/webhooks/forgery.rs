//! A forged event: it says that an open operation is paid, and has a wrong signature or none.
//!
//! It shows whether a handler checks signatures. Nothing is stored, and it is never retried.

use chrono::Utc;
use umavez_domain::{Kind, Resource, Status};
use uuid::Uuid;

use super::receiver;
use crate::admission::Activity;
use crate::receivers::random_secret;
use crate::{Account, Cause, Failure, Gateway, Message, Notice, Occasion};

pub struct ForgedEvent {
    pub event_type: &'static str,
    /// Whether it had a wrong signature, or none at all.
    pub is_signed: bool,
    /// The receiver's status, or why it gave none.
    pub reply: Result<u16, String>,
}

impl Gateway {
    /// Sends each event that the operation's payment would cause, with a wrong signature and then with none.
    pub async fn forge_events(
        &self,
        account: &Account,
        id: Uuid,
    ) -> Result<Vec<ForgedEvent>, Failure> {
        let _ticket = self.admission.begin(account.id, Activity::Resend)?;
        let operation = self.operation(account, id).await?;
        let url = receiver(account, operation.meta().merchant.webhook_url.clone())?;
        let profile = self.profile(&operation.meta().profile)?;

        let mut sent = Vec::new();
        for resource in self.as_if_paid(account, operation).await? {
            let Some(event_type) = profile.event_type(resource.kind(), Status::Paid) else {
                continue;
            };
            let (id, view) = (Uuid::now_v7(), self.view(Occasion::Lookup));
            let body = profile.webhook_body(&Notice {
                id,
                event_type,
                at: account.now,
                resource: &resource,
                before: None,
                view,
            });
            let message = Message {
                event_id: id,
                event_type,
                body: body.get(),
                secret: &random_secret(),
                unix_time: Utc::now().timestamp(),
            };
            let signed = self.webhook_client.send(&url, profile, &message).await;
            let unsigned = self.webhook_client.send_unsigned(&url, profile, &message).await;
            sent.extend([(true, signed), (false, unsigned)].map(|(is_signed, reply)| {
                ForgedEvent { event_type, is_signed, reply: reply.map(|reply| reply.status) }
            }));
        }
        Ok(sent)
    }

    /// A copy of the operation as it would stand if it were paid, and of its charge if that would be too.
    async fn as_if_paid(
        &self,
        account: &Account,
        mut operation: Resource,
    ) -> Result<Vec<Resource>, Failure> {
        let not_open = || {
            Cause::Conflict.because("only an open payment, refund or payout can be forged as paid")
        };
        if let Ok(payout) = operation.payout_mut() {
            payout.settle(true, account.now).map_err(|_| not_open())?;
            return Ok(vec![operation]);
        }
        let payment = operation.payment_mut().map_err(|_| not_open())?;
        // An undecided Pix is first approved and then paid.
        loop {
            let posting = payment
                .apply(payment.successful_transition(), account.now)
                .map_err(|_| not_open())?;
            if posting.is_some() {
                break;
            }
        }
        let mut paid = vec![operation.clone()];
        if let (Some(charge_id), Resource::Transaction(transaction)) =
            (operation.parent_id(), operation)
            && let Some(mut charge) =
                self.store.resource(account.id, charge_id, &[Kind::Charge]).await?
        {
            charge.transactions_mut()?.put(*transaction);
            paid.extend((charge.status() == Some(Status::Paid)).then_some(charge));
        }
        Ok(paid)
    }
}
