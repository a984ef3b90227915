//! Planned charges: making one, changing it, and confirming, capturing or cancelling it.

use async_trait::async_trait;
use umavez_domain::{
    Amount, AttemptChange, AttemptSettings, Kind, MerchantChange, MerchantFields, PlannedCharge,
    Refusal, Resource, Transition,
};
use umavez_evidence::Stage;
use uuid::Uuid;

use super::confirmation::{Attempt, confirm, prepare_attempt};
use crate::customers::{GivenMethod, MethodSource};
use crate::run::{Applied, Execution, ProcessorUse, Subject, UseCase, purchase};
use crate::unit_of_work::UnitOfWork;
use crate::{Failure, Profile, Purchase, Target};

/// The method that the request gave, and the attempt that a confirmation prepared.
type Reply = (Option<GivenMethod>, Option<Attempt>);

/// Makes a charge that is confirmed now or later.
pub struct PlanCharge {
    pub merchant: MerchantFields,
    pub amount: Amount,
    pub settings: AttemptSettings,
    pub method: Option<MethodSource>,
    pub confirm: bool,
}

impl PlanCharge {
    fn open(
        &self,
        run: &Execution<'_>,
        given: Option<&GivenMethod>,
    ) -> Result<PlannedCharge, Failure> {
        let amount = self.amount.at_least(run.profile.least_cents(self.amount.currency()))?;
        let settings = AttemptSettings {
            payment_method_id: given.map(GivenMethod::id),
            ..self.settings.clone()
        };
        Ok(PlannedCharge::open(run.meta(&self.merchant), amount, settings, Uuid::new_v4()))
    }
}

#[async_trait]
impl UseCase for PlanCharge {
    type ProcessorReply = Reply;

    fn subject(&self) -> Subject {
        Subject::New(Kind::Charge)
    }

    fn references(&self) -> Vec<Target> {
        let method = MethodSource::references(self.method.as_ref());
        [Target::of(Kind::Customer, self.merchant.customer_id), method].concat()
    }

    fn purchase(&self, profile: &dyn Profile, _: &[Resource]) -> Option<Purchase> {
        let stage = if self.confirm { Stage::Whole } else { Stage::Plan };
        Some(Purchase {
            stage,
            ..purchase::new(profile, Kind::Charge, self.amount, &self.merchant)
        })
    }

    fn processor_use(&self) -> ProcessorUse {
        if self.confirm { ProcessorUse::Authorizations(vec![0]) } else { ProcessorUse::NoDecision }
    }

    async fn ask_processor(&self, run: &mut Execution<'_>) -> Result<Reply, Failure> {
        let given = GivenMethod::of(self.method.as_ref(), run).await?;
        if !self.confirm {
            return Ok((given, None));
        }
        let attempt = prepare_attempt(run, self.open(run, given.as_ref())?, given.as_ref()).await?;
        Ok((given, attempt))
    }

    async fn apply(
        &self,
        run: &Execution<'_>,
        unit: &mut UnitOfWork<'_>,
        (given, attempt): Reply,
    ) -> Result<Applied, Failure> {
        let mut charge = self.open(run, given.as_ref())?;
        if self.confirm {
            confirm(run, unit, &mut charge, attempt).await?;
        } else {
            keep_method(unit, &charge, given).await?;
        }
        unit.save(None, charge).map(Applied::Done)
    }
}

/// Changes a planned charge, and then acts on it.
pub struct ChangeCharge {
    pub charge_id: Uuid,
    pub change: ChargeChange,
    pub action: ChargeAction,
}

/// `None` leaves a field as it is, and `Some(None)` clears it.
#[derive(Clone, Default)]
pub struct ChargeChange {
    pub merchant: MerchantChange,
    pub attempt: AttemptChange,
    /// It takes the place of `attempt.payment_method_id`.
    pub method: Option<Option<MethodSource>>,
    pub check: Option<MerchantCheck>,
}

/// A provider's rule about fields that only it reads. It is given them as a change leaves them.
pub type MerchantCheck = fn(&MerchantFields) -> Result<(), Failure>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChargeAction {
    Keep,
    Confirm,
    /// So many cents of its authorized attempt. `None` is all of it.
    Capture(Option<i64>),
    Cancel,
}

impl ChangeCharge {
    fn method(&self) -> Option<&MethodSource> {
        self.change.method.as_ref()?.as_ref()
    }

    /// Returns whether the change outdates an attempt that awaits the payer.
    fn change(
        &self,
        run: &Execution<'_>,
        charge: &mut PlannedCharge,
        given: Option<&GivenMethod>,
    ) -> Result<bool, Failure> {
        let ChargeChange { merchant, attempt, method, check } = &self.change;
        let payment_method_id = method.as_ref().map(|_| given.map(GivenMethod::id));
        let mut attempt = AttemptChange { payment_method_id, ..attempt.clone() };
        charge.meta.merchant.change(merchant)?;
        if let Some(methods) = &mut attempt.methods {
            methods.retain(|method| run.profile.allows_method(&charge.meta.merchant, *method));
            if methods.is_empty() {
                return Err(Refusal::NoMethodAllowed.into());
            }
        }
        // A description or metadata can change in any state.
        let changes_terms = attempt != AttemptChange::default() || merchant.customer_id.is_some();
        let outdates_attempt = changes_terms && charge.change(&attempt)?;
        check.map_or(Ok(()), |check| check(&charge.meta.merchant))?;
        charge.amount().at_least(run.profile.least_cents(charge.amount().currency()))?;
        Ok(outdates_attempt)
    }
}

#[async_trait]
impl UseCase for ChangeCharge {
    type ProcessorReply = Reply;

    fn subject(&self) -> Subject {
        Subject::Stored(Target { kind: Kind::Charge, id: self.charge_id })
    }

    fn references(&self) -> Vec<Target> {
        let customer = Target::of(Kind::Customer, self.change.merchant.customer_id.flatten());
        [customer, MethodSource::references(self.method())].concat()
    }

    fn purchase(&self, _: &dyn Profile, referenced: &[Resource]) -> Option<Purchase> {
        let (target, kind) = (self.subject().target()?, Kind::Transaction);
        let purchase = match self.action {
            ChargeAction::Confirm => {
                let stored_cents = referenced.first().and_then(Resource::amount).map(Amount::cents);
                purchase::on(
                    target,
                    kind,
                    self.change.attempt.amount_cents.or(stored_cents),
                    referenced,
                )
            }
            ChargeAction::Capture(_) => purchase::on_attempt(target, kind, None, referenced),
            ChargeAction::Keep | ChargeAction::Cancel => return None,
        };
        Some(Purchase { stage: Stage::Confirmation, ..purchase })
    }

    fn processor_use(&self) -> ProcessorUse {
        match self.action {
            ChargeAction::Confirm => ProcessorUse::Authorizations(vec![0]),
            ChargeAction::Keep | ChargeAction::Capture(_) | ChargeAction::Cancel => {
                ProcessorUse::NoDecision
            }
        }
    }

    async fn ask_processor(&self, run: &mut Execution<'_>) -> Result<Reply, Failure> {
        let given = GivenMethod::of(self.method(), run).await?;
        if self.action != ChargeAction::Confirm {
            return Ok((given, None));
        }
        let mut charge = run.referenced[0].clone().try_into()?;
        self.change(run, &mut charge, given.as_ref())?;
        let attempt = prepare_attempt(run, charge, given.as_ref()).await?;
        Ok((given, attempt))
    }

    async fn apply(
        &self,
        run: &Execution<'_>,
        unit: &mut UnitOfWork<'_>,
        (given, attempt): Reply,
    ) -> Result<Applied, Failure> {
        let mut charge: PlannedCharge = unit.writes.lock(self.charge_id).await?;
        let before = charge.clone().into();
        if self.change(run, &mut charge, given.as_ref())? {
            unit.transition_open_transactions(&mut charge.transactions, |_| Transition::Cancel)?;
        }
        match self.action {
            ChargeAction::Keep => {
                update_waiting_attempt(unit, &mut charge)?;
                keep_method(unit, &charge, given).await?;
            }
            ChargeAction::Confirm => {
                update_waiting_attempt(unit, &mut charge)?;
                confirm(run, unit, &mut charge, attempt).await?;
            }
            ChargeAction::Capture(part_cents) => {
                let attempt = charge.transactions.last_mut().ok_or(Refusal::NotCapturable)?;
                let authorized = attempt.clone().into();
                unit.capture(&mut attempt.payment, part_cents)?;
                unit.save(Some(&authorized), attempt.clone())?;
            }
            ChargeAction::Cancel => {
                charge.cancel(run.account.now)?;
                unit.transition_open_transactions(&mut charge.transactions, |_| {
                    Transition::Cancel
                })?;
            }
        }
        unit.save(Some(&before), charge).map(Applied::Done)
    }
}

/// Stores the method that a later confirmation will pay with.
async fn keep_method(
    unit: &mut UnitOfWork<'_>,
    charge: &PlannedCharge,
    given: Option<GivenMethod>,
) -> Result<(), Failure> {
    let Some(given) = given else { return Ok(()) };
    let (before, method) = given.lock(unit).await?;
    method.check_usable(charge.meta.merchant.customer_id, unit.account.now)?;
    unit.save(before.as_ref(), method).map(drop)
}

/// An attempt that waits for the payer takes on what the merchant now says of its charge, such as its
/// metadata. Once the payer has acted, the attempt keeps what it has.
fn update_waiting_attempt(
    unit: &mut UnitOfWork<'_>,
    charge: &mut PlannedCharge,
) -> Result<(), Failure> {
    if let Some(attempt) = charge.transactions.last_mut()
        && attempt.payment.status().awaits_payer()
        && attempt.payment.meta.merchant != charge.meta.merchant
    {
        let before = attempt.clone().into();
        attempt.payment.meta.merchant.clone_from(&charge.meta.merchant);
        unit.save(Some(&before), attempt.clone())?;
    }
    Ok(())
}
