//! What each command does. It first asks the processor, outside any transaction, and then changes
//! state under the row locks.

mod charges;
mod customers;
mod finish;
pub(crate) mod own_codes;
mod payments;
mod payouts;
mod plans;
mod processor_result;

use chrono::{DateTime, Utc};
pub(crate) use finish::{InjectedFaults, OwnedKey};
use processor_result::{PaymentResult, ProcessorResult};
use umavez_domain::{
    CardToken, Charge, Head, NewPayment, NewRefund, Order, Outlook, Payment, PaymentIntent,
    PayoutSchedule, PixCharge, PixTransfer, Rate, Refusal, Resource, Step, Terms, ThreeDsSession,
    Withdrawal,
};
use uuid::Uuid;

use crate::request::StoredRequest;
use crate::unit_of_work::UnitOfWork;
use crate::{Account, ChargeAction, Command, Failure, Gateway, Profile, Route};

/// One run of a command. A takeover has the same `id`, so it repeats the same processor calls.
pub(crate) struct Execution<'a> {
    pub gateway: &'a Gateway,
    pub account: &'a Account,
    pub profile: &'static dyn Profile,
    pub route: &'static Route,
    pub command: &'a Command,
    /// The id of the resource that it makes, if it makes one.
    pub id: Uuid,
    pub request_id: Uuid,
    /// The links that its answer shows whole; see [`View`](crate::View).
    pub expand: &'a [String],
    pub claim: Option<&'a OwnedKey>,
}

impl Execution<'_> {
    /// Checks the business rules, stages the changes in `unit`, and returns what the answer shows.
    async fn apply(
        &self,
        unit: &mut UnitOfWork<'_>,
        named: &[Resource],
        result: &ProcessorResult,
    ) -> Result<Resource, Failure> {
        let fee = self.account.fee;
        let head = |order: &Order| self.head(order);
        let schedule = || result.payout_schedule.ok_or_else(Failure::internal);
        Ok(match self.command {
            Command::CreateCharge { order, amount, payments } => {
                let mut charge = Charge::open(head(order), *amount);
                unit.pay_charge(&mut charge, payments, &result.payments, self.request_id).await?;
                unit.save(None, charge)?
            }
            Command::PayCharge { charge_id, payments } => {
                let mut charge = unit.writes.lock_charge(*charge_id).await?;
                let before = charge.clone().into();
                unit.pay_charge(&mut charge, payments, &result.payments, self.request_id).await?;
                unit.save(Some(&before), charge)?
            }
            Command::CancelCharge { charge_id } => unit.cancel_charge(*charge_id).await?,
            Command::PlanCharge { confirm, .. } => {
                let action = if *confirm { ChargeAction::Confirm } else { ChargeAction::Keep };
                self.apply_plan(unit, action, result).await?
            }
            Command::ChangeCharge { action, .. } => self.apply_plan(unit, *action, result).await?,
            Command::CreatePaymentIntent { order, payment } => {
                let payment = unit.open_payment(head(order), payment, &result.payments[0]).await?;
                unit.save(None, PaymentIntent { payment })?
            }
            Command::CreatePixCharge { order, payment } => {
                let payment = unit.open_payment(head(order), payment, &result.payments[0]).await?;
                unit.save(None, PixCharge::new(payment)?)?
            }
            Command::Pay(target) => unit.step_payment(target.id, |_| Ok(Step::Pay)).await?,
            Command::Capture { payment, amount_cents } => {
                unit.change_payment(payment.id, |unit, card| unit.capture(card, *amount_cents))
                    .await?
            }
            Command::Cancel(target) => unit.step_payment(target.id, |_| Ok(Step::Cancel)).await?,
            Command::Refund(request) => {
                let refund = NewRefund {
                    id: self.id,
                    request_id: self.request_id,
                    amount_cents: request.amount_cents,
                    reason: request.reason.clone(),
                    order: &request.order,
                    schedule: schedule()?,
                };
                unit.refund(payment_to_refund(named)?.head.id, request, refund).await?
            }
            Command::Withdraw { order, amount, pix_key } => {
                let withdrawal =
                    Withdrawal::open(head(order), *amount, fee, pix_key.clone(), schedule()?)?;
                unit.open_payout(withdrawal.into()).await?
            }
            Command::TransferPix { order, amount, cover_fee, destination } => {
                let to = destination.clone();
                let transfer =
                    PixTransfer::open(head(order), *amount, fee, *cover_fee, to, schedule()?)?;
                unit.open_payout(transfer.into()).await?
            }
            Command::SaveCustomer { id, change } => {
                self.save_customer(unit, *id, change, result).await?
            }
            Command::DeleteCustomer { id } => unit.delete_customer(*id).await?,
            Command::SavePaymentMethod { order, attachment, .. } => {
                self.save_payment_method(unit, order, *attachment, named, result).await?
            }
            Command::TokenizeCard(_) => {
                let card = result.vaulted_card.clone().ok_or_else(Failure::internal)?;
                unit.save(None, CardToken { head: head(&Order::default()), card })?
            }
            Command::OpenThreeDsSession { card_token_id, amount } => {
                let (head, card_token_id) = (head(&Order::default()), *card_token_id);
                unit.save(
                    None,
                    ThreeDsSession { head, card_token_id, amount: *amount, used: false },
                )?
            }
        })
    }

    fn head(&self, order: &Order) -> Head {
        head(self.id, self.profile.name(), self.request_id, order, self.account.now)
    }
}

/// A refund's target is a payment, or a charge that stands for its paid attempt.
fn payment_to_refund(named: &[Resource]) -> Result<&Payment, Refusal> {
    let payment = match named.first() {
        Some(Resource::Charge(charge)) => charge.payments().find(|each| each.paid().is_some()),
        target => target.and_then(Resource::payment),
    };
    payment.ok_or(Refusal::NotRefundable)
}

/// The operation that a request in flight will make, as it looks before the network has answered.
pub(crate) fn draft(request: StoredRequest, id: Uuid, fee: Rate) -> Option<Resource> {
    let head = |order: &Order| head(id, &request.profile, request.request_id, order, request.at);
    Some(match request.command {
        Command::CreatePixCharge { order, payment } => {
            let payment = Payment::open(NewPayment {
                head: head(&order),
                // The split may yet be refused, so a draft does not show it.
                terms: &Terms { split: Vec::new(), ..payment.terms },
                fee,
                payer_secret: Uuid::nil(),
                card: None,
                processor_key: None,
            });
            PixCharge::new(payment.ok()?).ok()?.into()
        }
        Command::TransferPix { order, amount, cover_fee, destination } => {
            let schedule = PayoutSchedule { outlook: Outlook::Undecided, send_at: request.at };
            PixTransfer::open(head(&order), amount, fee, cover_fee, destination, schedule)
                .ok()?
                .into()
        }
        _ => return None,
    })
}

fn head(id: Uuid, profile: &str, request_id: Uuid, order: &Order, now: DateTime<Utc>) -> Head {
    Head { id, profile: profile.into(), request_id, order: order.clone(), created_at: now }
}
