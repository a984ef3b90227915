//! One run of a use case: who it is for, and what it may ask of the processor.

use std::collections::BTreeSet;

use umavez_domain::{MerchantFields, PayoutSchedule, Resource, ResourceMeta, Terms, VaultedCard};
use umavez_postgres::Claim;
use uuid::Uuid;

use crate::processor::{self, Authorization, AuthorizationRequest, Recipient};
use crate::{Account, Failure, FaultKind, Gateway, Profile};

pub(crate) struct Execution<'a> {
    pub gateway: &'a Gateway,
    pub account: &'a Account,
    pub profile: &'static dyn Profile,
    /// The id of the resource that it makes, if it makes one. A takeover has the same id, so it
    /// repeats the same processor calls.
    pub id: Uuid,
    pub request_id: Uuid,
    /// Its target and its references, as they were read before any lock.
    pub referenced: &'a [Resource],
    pub claim: Option<&'a Claim>,
    pub faults: InjectedFaults,
    /// The numbers of the authorizations for which the processor may hold money.
    pub open_authorizations: BTreeSet<usize>,
}

/// What armed faults want of one execution.
#[derive(Clone, Copy, Default)]
pub(crate) struct InjectedFaults {
    /// It fails before the processor is asked.
    pub fail: bool,
    /// This fault changes the processor's answer.
    pub processor: Option<FaultKind>,
}

impl<'a> Execution<'a> {
    /// An execution with no references, no claim and no faults.
    pub fn new(
        gateway: &'a Gateway,
        account: &'a Account,
        profile: &'static dyn Profile,
        id: Uuid,
        request_id: Uuid,
    ) -> Self {
        let (faults, open_authorizations) = Default::default();
        let (referenced, claim) = (&[], None);
        Self {
            gateway,
            account,
            profile,
            id,
            request_id,
            referenced,
            claim,
            faults,
            open_authorizations,
        }
    }

    /// What the resource that it makes starts with.
    pub fn meta(&self, merchant: &MerchantFields) -> ResourceMeta {
        ResourceMeta {
            id: self.id,
            profile: self.profile.name().into(),
            request_id: self.request_id,
            merchant: merchant.clone(),
            created_at: self.account.now,
        }
    }

    /// The card of a card token or a payment method that the use case refers to.
    pub fn stored_card(&self, id: Uuid) -> Option<&'a VaultedCard> {
        let resource = self.referenced.iter().find(|resource| resource.id() == id)?;
        if let Resource::CardToken(token) = resource {
            return Some(&token.card);
        }
        if let Resource::PaymentMethod(method) = resource { method.card() } else { None }
    }

    /// Asks for the use case's authorization with this number, and returns the key that names it.
    pub async fn authorize(
        &mut self,
        number: usize,
        terms: &Terms,
        card: Option<&VaultedCard>,
    ) -> (String, Authorization) {
        let key = self.processor_key(number);
        let request = AuthorizationRequest {
            key: &key,
            method: terms.method,
            amount: terms.amount,
            installments: terms.installments,
            allows_challenge: terms.allows_challenge,
            capture: terms.capture,
            card,
            at: self.account.now,
        };
        let answer =
            processor::authorize(&*self.gateway.processor, &request, self.faults.processor).await;
        match answer {
            Authorization::Declined(_) => self.open_authorizations.remove(&number),
            Authorization::Approved
            | Authorization::Challenge
            | Authorization::Undecided { .. } => self.open_authorizations.insert(number),
        };
        (key, answer)
    }

    pub async fn schedule_payout(
        &self,
        recipient: Recipient<'_>,
    ) -> Result<PayoutSchedule, Failure> {
        let (processor, fault) = (&*self.gateway.processor, self.faults.processor);
        Ok(processor::schedule_payout(processor, recipient, self.account.now, fault).await?)
    }

    pub(super) fn processor_key(&self, number: usize) -> String {
        format!("{}/{number}", self.id)
    }
}
