//! A charge that is planned first and confirmed later, as Stripe's payment intents and Mercado
//! Pago's orders are. Each confirmation makes one attempt, for the whole amount.

use chrono::{DateTime, Utc};
use uuid::Uuid;

use super::Charge;
use crate::order::replace;
use crate::{Amount, Currency, Method, Payment, PaymentMethod, Refusal, Status, Terms};

/// How the next attempt will be made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    /// A confirmation uses it up, so each attempt must be given a method anew.
    pub payment_method_id: Option<Uuid>,
    /// The kinds of method that it may be confirmed with. Empty is any.
    pub methods: Vec<Method>,
    pub capture: bool,
    pub installments: u8,
    pub pix_lifetime_seconds: u32,
    pub boleto_term_days: u16,
    pub return_url: Option<String>,
    pub allows_challenge: bool,
    /// A card that is approved becomes one of the customer's methods.
    pub saves_method: bool,
    /// The charge makes one attempt only, and has that attempt's status.
    pub single_attempt: bool,
}

/// `None` leaves a field as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PlanChange {
    pub amount_cents: Option<i64>,
    pub currency: Option<Currency>,
    pub payment_method_id: Option<Option<Uuid>>,
    pub methods: Option<Vec<Method>>,
    pub capture: Option<bool>,
    pub installments: Option<u8>,
    pub pix_lifetime_seconds: Option<u32>,
    pub boleto_term_days: Option<u16>,
    pub return_url: Option<Option<String>>,
    pub allows_challenge: Option<bool>,
    pub saves_method: Option<bool>,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            payment_method_id: None,
            methods: Vec::new(),
            capture: true,
            installments: 1,
            pix_lifetime_seconds: Terms::DEFAULT_PIX_LIFETIME_SECONDS,
            boleto_term_days: Terms::DEFAULT_BOLETO_TERM_DAYS,
            return_url: None,
            allows_challenge: true,
            saves_method: false,
            single_attempt: false,
        }
    }
}

impl Plan {
    /// Applies all of the change but the amount and currency, which belong to the charge.
    pub fn change(&mut self, change: &PlanChange) {
        replace(&mut self.payment_method_id, &change.payment_method_id);
        replace(&mut self.methods, &change.methods);
        replace(&mut self.capture, &change.capture);
        replace(&mut self.installments, &change.installments);
        replace(&mut self.pix_lifetime_seconds, &change.pix_lifetime_seconds);
        replace(&mut self.boleto_term_days, &change.boleto_term_days);
        replace(&mut self.return_url, &change.return_url);
        replace(&mut self.allows_challenge, &change.allows_challenge);
        replace(&mut self.saves_method, &change.saves_method);
    }

    fn takes(&self, method: Method) -> bool {
        self.methods.is_empty() || self.methods.contains(&method)
    }
}

impl Charge {
    /// Returns whether the change outdates an attempt that awaits the payer, which the caller must
    /// then cancel.
    pub fn replan(&mut self, change: &PlanChange) -> Result<bool, Refusal> {
        let old = self.amount;
        let amount = Amount::new(
            change.amount_cents.unwrap_or(old.cents()),
            change.currency.unwrap_or(old.currency()),
        );
        self.open_plan()?.change(change);
        self.amount = amount.map_err(|_| Refusal::AmountOutOfRange)?;
        let is_outdated = |attempt: &Payment| attempt.status().is_open() && !self.allows(attempt);
        Ok(self.amount != old
            || change.payment_method_id.is_some()
            || self.payments().any(is_outdated))
    }

    /// Whether the charge, as it is now, could have made this attempt. It may gain a customer, but
    /// an attempt that was made for one never passes to another.
    fn allows(&self, attempt: &Payment) -> bool {
        let customer_id = attempt.head.order.customer_id;
        self.plan.as_ref().is_some_and(|plan| {
            plan.takes(attempt.method())
                && plan.capture
                    == attempt.instrument().card_payment().is_none_or(|card| card.capture)
                && (plan.allows_challenge || attempt.status() != Status::RequiresAction)
                && (customer_id.is_none() || customer_id == self.head.order.customer_id)
        })
    }

    /// The method that a confirmation would pay with. It is `None` if the plan has no new method and
    /// an attempt awaits the payer, since confirming again then changes nothing.
    pub fn method_to_confirm(&mut self) -> Result<Option<Uuid>, Refusal> {
        let awaits_payer = self.awaited_cents() > 0;
        match self.open_plan()?.payment_method_id {
            None if !awaits_payer => Err(Refusal::NoPaymentMethod),
            method_id => Ok(method_id),
        }
    }

    /// Takes the method out of the plan, and returns the terms of the attempt to make with it.
    pub fn confirm(&mut self, method: &PaymentMethod) -> Result<Terms, Refusal> {
        let amount = self.amount;
        let plan = self.open_plan()?;
        if !plan.takes(method.method()) {
            return Err(Refusal::MethodNotAllowed);
        }
        if !plan.capture && method.card().is_none() {
            return Err(Refusal::OnlyCardsAreHeld);
        }
        plan.payment_method_id = None;
        Ok(Terms {
            capture: plan.capture,
            installments: plan.installments,
            pix_lifetime_seconds: plan.pix_lifetime_seconds,
            boleto_term_days: plan.boleto_term_days,
            return_url: plan.return_url.clone(),
            allows_challenge: plan.allows_challenge,
            ..Terms::new(method.method(), amount)
        })
    }

    /// Only the last attempt of a planned charge can be open or paid.
    pub fn last_attempt(&self) -> Option<&Payment> {
        self.payments().last()
    }

    /// A planned charge ends with its authorization, when that lapses or is released.
    pub fn end_with_authorization(&mut self, now: DateTime<Utc>) {
        let has_ended =
            |attempt: &Payment| attempt.authorized_cents().is_some() && !attempt.status().is_open();
        let may_try_again = self.plan.as_ref().is_some_and(|plan| !plan.single_attempt);
        if may_try_again && self.paid_cents() == 0 && self.payments().any(has_ended) {
            self.canceled_at.get_or_insert(now);
        }
    }

    /// The method and the customer to attach it to, once the plan's card has been approved.
    pub fn method_to_save(&self) -> Option<(Uuid, Uuid)> {
        let attempt = self.last_attempt().filter(|attempt| attempt.method().uses_card())?;
        let ids = (attempt.used_method.as_ref()?.id, self.head.order.customer_id?);
        (attempt.was_approved() && self.plan.as_ref()?.saves_method).then_some(ids)
    }

    pub(super) fn single_attempt(&self) -> Option<&Payment> {
        self.last_attempt().filter(|_| self.plan.as_ref().is_some_and(|plan| plan.single_attempt))
    }

    /// The plan, while no attempt holds money or may be about to.
    fn open_plan(&mut self) -> Result<&mut Plan, Refusal> {
        let holds_money = |attempt: &Payment| {
            attempt.paid().is_some()
                || matches!(attempt.status(), Status::Processing | Status::Authorized)
        };
        if self.canceled_at.is_some() {
            return Err(Refusal::ChargeCanceled);
        }
        let is_open = self.single_attempt().is_none() && !self.payments().any(holds_money);
        self.plan.as_mut().filter(|_| is_open).ok_or(Refusal::ChargeConfirmed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::brazil::DeclineReason;
    use crate::{Head, Rate, Step, Transaction};

    fn planned(attempt: Option<(Method, &[Step])>) -> Charge {
        let mut charge = Charge::open(Head::example(), Amount::from_cents(100).unwrap());
        charge.plan = Some(Plan::default());
        if let Some((method, steps)) = attempt {
            let payment = Payment::example(method, 100, false, steps);
            charge.put(Transaction { charge_id: charge.head.id, payment });
        }
        charge
    }

    fn new_amount() -> PlanChange {
        PlanChange { amount_cents: Some(200), ..PlanChange::default() }
    }

    #[test]
    fn each_attempt_needs_its_own_method() {
        let (mut charge, method) = (planned(None), PaymentMethod::example());
        let payment_method_id = Some(Some(method.head.id));
        charge.replan(&PlanChange { payment_method_id, ..new_amount() }).unwrap();
        assert_eq!(charge.method_to_confirm(), Ok(Some(method.head.id)));
        assert_eq!(charge.confirm(&method).unwrap().amount.cents(), 200);
        assert_eq!(charge.method_to_confirm(), Err(Refusal::NoPaymentMethod));
    }

    #[test]
    fn the_plan_is_fixed_while_an_attempt_holds_money_or_may() {
        let declined = [Step::Decline(DeclineReason::Generic)];
        for (method, steps, expected) in [
            (Method::CreditCard, &declined[..], Ok(true)),
            (Method::CreditCard, &[Step::Challenge], Ok(true)),
            (Method::Pix, &[Step::Approve], Ok(true)),
            (Method::CreditCard, &[Step::DEFER], Err(Refusal::ChargeConfirmed)),
            (Method::CreditCard, &[Step::Approve], Err(Refusal::ChargeConfirmed)),
            (Method::Pix, &[Step::Approve, Step::Pay], Err(Refusal::ChargeConfirmed)),
        ] {
            assert_eq!(planned(Some((method, steps))).replan(&new_amount()), expected, "{steps:?}");
        }
    }

    #[test]
    fn a_single_attempt_gives_the_charge_its_status_and_is_the_last() {
        let mut charge = planned(Some((Method::Pix, &[Step::Approve, Step::Expire])));
        charge.plan = Some(Plan { single_attempt: true, ..Plan::default() });
        assert_eq!(charge.status(), Status::Expired);
        assert_eq!(charge.replan(&new_amount()), Err(Refusal::ChargeConfirmed));
    }

    #[test]
    fn a_pix_cannot_pay_a_plan_that_is_for_cards_or_only_holds_money() {
        for (plan, expected) in [
            (
                Plan { methods: vec![Method::CreditCard], ..Plan::default() },
                Refusal::MethodNotAllowed,
            ),
            (Plan { capture: false, ..Plan::default() }, Refusal::OnlyCardsAreHeld),
        ] {
            let mut charge = Charge { plan: Some(plan), ..planned(None) };
            assert_eq!(charge.confirm(&PaymentMethod::example()), Err(expected));
        }
    }

    #[test]
    fn a_partial_capture_pays_the_charge_and_leaves_no_room_for_more() {
        let mut charge = planned(Some((Method::CreditCard, &[Step::Approve])));
        let now = charge.head.created_at;
        charge.transactions[0].payment.capture(Some(60), Rate::DEFAULT_FEE, now).unwrap();
        assert_eq!((charge.status(), charge.paid_cents()), (Status::Paid, 60));
        assert!(charge.admit(&[Amount::from_cents(1).unwrap()]).is_err());
    }

    #[test]
    fn it_ends_with_its_authorization_but_outlives_a_challenge() {
        for (first, expected) in
            [(Step::Approve, Status::Canceled), (Step::Challenge, Status::Pending)]
        {
            let mut charge = planned(Some((Method::CreditCard, &[first, Step::Expire])));
            charge.end_with_authorization(charge.head.created_at);
            assert_eq!(charge.status(), expected);
        }
    }
}
