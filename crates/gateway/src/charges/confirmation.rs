//! Confirming a planned charge, which makes one attempt to pay it.
//!
//! The processor is asked before any lock is taken, so the attempt is worked out twice: first from the
//! charge as it was read, and again under the lock. If another request changed the charge in between,
//! the confirmation is refused, and what the processor approved is voided. The same holds if the change
//! comes between a key's first holder and its takeover.

use serde_json::json;
use umavez_domain::{Kind, PaymentMethod, PlannedCharge, Refusal, Terms, Transaction};
use uuid::Uuid;

use crate::Failure;
use crate::customers::GivenMethod;
use crate::payments::{PaymentReply, PaymentRequest};
use crate::run::Execution;
use crate::unit_of_work::UnitOfWork;

/// The attempt that the processor was asked about, with its answer.
pub(crate) struct Attempt {
    terms: Terms,
    method: GivenMethod,
    reply: PaymentReply,
}

/// Asks the processor about the attempt that `charge` would make if nothing changed. There is none
/// while an earlier attempt awaits the payer, unless the charge has a new method.
pub(super) async fn prepare_attempt(
    run: &mut Execution<'_>,
    mut charge: PlannedCharge,
    given: Option<&GivenMethod>,
) -> Result<Option<Attempt>, Failure> {
    let Some(method_id) = charge.method_to_confirm()? else {
        return record_request(run, &charge, None).await.map(|()| None);
    };
    let source = given.cloned().unwrap_or(GivenMethod::Stored(method_id));
    let method = read_method(run, &source).await?;
    method.check_usable(charge.meta.merchant.customer_id, run.account.now)?;
    let terms = charge.confirm(&method)?;
    record_request(run, &charge, Some((&terms, &source))).await?;

    let authorization = Some(run.authorize(0, &terms, method.card()).await);
    let reply = PaymentReply { card: method.card().cloned(), authorization };
    Ok(Some(Attempt { terms, method: source, reply }))
}

/// The method of a deleted customer can no longer pay.
async fn read_method(run: &Execution<'_>, source: &GivenMethod) -> Result<PaymentMethod, Failure> {
    let (store, account_id) = (&run.gateway.store, run.account.id);
    let method: PaymentMethod = match source {
        GivenMethod::New(method) => return Ok(PaymentMethod::clone(method)),
        GivenMethod::Stored(id) => {
            let found = store.resource(account_id, *id, &[Kind::PaymentMethod]).await?;
            found.ok_or(Refusal::NoPaymentMethod)?.try_into()?
        }
    };
    if let Some(id) = method.customer_id()
        && let Some(customer) = store.resource(account_id, id, &[Kind::Customer]).await?
        && customer.is_deleted()
    {
        return Err(Refusal::MethodSpent.into());
    }
    Ok(method)
}

/// The processor answers a repeated key as it did the first time, whatever the terms. So the claim
/// records an attempt's terms before they are sent, and a takeover with other terms is refused.
async fn record_request(
    run: &Execution<'_>,
    charge: &PlannedCharge,
    attempt: Option<(&Terms, &GivenMethod)>,
) -> Result<(), Failure> {
    // A new charge's terms come from its request alone, which a takeover must repeat.
    let Some(claim) = run.claim.filter(|_| charge.meta.id != run.id) else { return Ok(()) };
    let request = attempt.map(|(terms, method)| {
        json!({
            "amount": terms.amount, "method": terms.method, "installments": terms.installments,
            "capture": terms.capture, "allows_challenge": terms.allows_challenge,
            // A method that the request brings gets a new id each time.
            "stored_method_id": matches!(method, GivenMethod::Stored(_)).then(|| method.id()),
        })
    });
    let is_same = run.gateway.store.pin_processor_request(run.account, claim, request).await?;
    if is_same { Ok(()) } else { Err(Refusal::ChargeChanged.into()) }
}

/// Adds the prepared attempt to a charge that is new or locked. The caller saves the charge.
pub(super) async fn confirm(
    run: &Execution<'_>,
    unit: &mut UnitOfWork<'_>,
    charge: &mut PlannedCharge,
    attempt: Option<Attempt>,
) -> Result<(), Failure> {
    if charge.method_to_confirm()? != attempt.as_ref().map(|attempt| attempt.method.id()) {
        return Err(Refusal::ChargeChanged.into());
    }
    let Some(Attempt { terms, method, reply }) = attempt else { return Ok(()) };
    let (before, mut method) = method.lock(unit).await?;
    if charge.confirm(&method)? != terms {
        return Err(Refusal::ChargeChanged.into());
    }
    charge.admit_attempt()?;
    let used_method = method.pay(charge.meta.merchant.customer_id, run.account.now)?;

    let meta = charge.meta.child(Uuid::now_v7(), run.request_id, run.account.now);
    let mut payment = unit.open_payment(meta, &PaymentRequest { terms, card: None }, reply).await?;
    payment.used_method = Some(used_method);
    let transaction = unit.save(None, Transaction { charge_id: charge.meta.id, payment })?;
    charge.transactions.put(transaction.try_into()?);
    if let Some((_, customer_id)) = charge.method_to_save() {
        method.keep_for(customer_id);
    }
    unit.save(before.as_ref(), method).map(drop)
}
