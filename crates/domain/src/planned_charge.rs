//! A charge that is made now and confirmed later, as Stripe's payment intents and Mercado Pago's
//! orders are. Each confirmation makes one attempt, for the whole amount.

use chrono::{DateTime, Utc};
use uuid::Uuid;

use crate::merchant::replace;
use crate::noun::link_to;
use crate::{
    Amount, Currency, Kind, Link, Method, Noun, Payment, PaymentMethod, Refusal, ResourceMeta,
    ResourceState, Status, Terms, Transactions,
};

/// Only its last attempt can be open or paid. It is stored and shown under the kind `charge`.
#[derive(Clone, Debug, PartialEq)]
pub struct PlannedCharge {
    pub meta: ResourceMeta,
    /// It is random, so that only the buyer's browser can be given it.
    pub client_secret: Uuid,
    pub transactions: Transactions,
    amount: Amount,
    settings: AttemptSettings,
    canceled_at: Option<DateTime<Utc>>,
}

/// How the next attempt will be made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AttemptSettings {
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
pub struct AttemptChange {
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

impl Default for AttemptSettings {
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

impl AttemptSettings {
    /// Applies all of the change but the amount and currency, which belong to the charge.
    pub fn change(&mut self, change: &AttemptChange) {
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

impl PlannedCharge {
    pub fn open(
        meta: ResourceMeta,
        amount: Amount,
        settings: AttemptSettings,
        client_secret: Uuid,
    ) -> Self {
        Self::restore(meta, amount, settings, client_secret, Transactions::default(), None)
    }

    /// A planned charge as it was stored.
    pub fn restore(
        meta: ResourceMeta,
        amount: Amount,
        settings: AttemptSettings,
        client_secret: Uuid,
        transactions: Transactions,
        canceled_at: Option<DateTime<Utc>>,
    ) -> Self {
        Self { meta, client_secret, transactions, amount, settings, canceled_at }
    }

    /// After an attempt has failed the charge is pending again, unless it may make only one.
    pub fn status(&self) -> Status {
        match self.last_attempt() {
            _ if self.canceled_at.is_some() => Status::Canceled,
            Some(last) if self.settings.single_attempt || last.paid().is_some() => last.status(),
            Some(_) | None => Status::Pending,
        }
    }

    /// Returns whether the change outdates an attempt that awaits the payer, which the caller must
    /// then cancel.
    pub fn change(&mut self, change: &AttemptChange) -> Result<bool, Refusal> {
        self.check_open()?;
        let old = self.amount;
        let amount = Amount::positive(
            change.amount_cents.unwrap_or(old.cents()),
            change.currency.unwrap_or(old.currency()),
        );
        self.amount = amount.map_err(|_| Refusal::AmountOutOfRange)?;
        self.settings.change(change);
        Ok(self.amount != old
            || change.payment_method_id.is_some()
            || self.open_attempt().is_some_and(|attempt| !self.allows(attempt)))
    }

    /// The method that a confirmation would pay with. It is `None` if the charge has no new method and
    /// an attempt awaits the payer, since confirming again then changes nothing.
    pub fn method_to_confirm(&self) -> Result<Option<Uuid>, Refusal> {
        self.check_open()?;
        match self.settings.payment_method_id {
            None if self.open_attempt().is_none() => Err(Refusal::NoPaymentMethod),
            method_id => Ok(method_id),
        }
    }

    /// Uses the method up, and returns the terms of the attempt to make with it.
    pub fn confirm(&mut self, method: &PaymentMethod) -> Result<Terms, Refusal> {
        self.check_open()?;
        let settings = &mut self.settings;
        if !settings.takes(method.method()) {
            return Err(Refusal::MethodNotAllowed);
        }
        if !settings.capture && method.card().is_none() {
            return Err(Refusal::OnlyCardsAreHeld);
        }
        settings.payment_method_id = None;
        Ok(Terms {
            capture: settings.capture,
            installments: settings.installments,
            pix_lifetime_seconds: settings.pix_lifetime_seconds,
            boleto_term_days: settings.boleto_term_days,
            return_url: settings.return_url.clone(),
            allows_challenge: settings.allows_challenge,
            ..Terms::new(method.method(), self.amount)
        })
    }

    /// Whether one more attempt may be added. Two that were open at once could both be paid.
    pub fn admit_attempt(&self) -> Result<(), Refusal> {
        self.open_attempt().map_or(Ok(()), |_| Err(Refusal::ExceedsCharge { open_cents: 0 }))?;
        self.transactions.check_room_for(1)
    }

    /// The caller then ends the open attempt.
    pub fn cancel(&mut self, now: DateTime<Utc>) -> Result<(), Refusal> {
        if !self.status().is_open() {
            return Err(Refusal::Ended);
        }
        self.transactions.check_cancelable()?;
        self.canceled_at = Some(now);
        Ok(())
    }

    /// The charge ends with its authorization, when that lapses or is released.
    pub fn end_with_authorization(&mut self, now: DateTime<Utc>) {
        let has_lapsed = |last: &Payment| {
            last.authorized_cents().is_some() && !last.status().is_open() && last.paid().is_none()
        };
        if !self.settings.single_attempt && self.last_attempt().is_some_and(has_lapsed) {
            self.canceled_at.get_or_insert(now);
        }
    }

    /// The method and the customer to attach it to, once the charge's card has been approved.
    pub fn method_to_save(&self) -> Option<(Uuid, Uuid)> {
        let attempt = self.last_attempt().filter(|attempt| attempt.method().uses_card())?;
        let ids = (attempt.used_method.as_ref()?.id, self.meta.merchant.customer_id?);
        (attempt.was_approved() && self.settings.saves_method).then_some(ids)
    }

    pub fn last_attempt(&self) -> Option<&Payment> {
        self.transactions.last().map(|last| &last.payment)
    }

    pub fn amount(&self) -> Amount {
        self.amount
    }

    pub fn settings(&self) -> &AttemptSettings {
        &self.settings
    }

    pub fn canceled_at(&self) -> Option<DateTime<Utc>> {
        self.canceled_at
    }

    pub fn updated_at(&self) -> DateTime<Utc> {
        let changes = self.transactions.payments().map(Payment::updated_at);
        changes.chain(self.canceled_at).max().unwrap_or(self.meta.created_at)
    }

    fn open_attempt(&self) -> Option<&Payment> {
        self.last_attempt().filter(|last| last.status().is_open())
    }

    /// Whether the charge, as it is now, could have made this attempt. It may gain a customer, but
    /// an attempt that was made for one never passes to another.
    fn allows(&self, attempt: &Payment) -> bool {
        let (settings, customer_id) = (&self.settings, attempt.meta.merchant.customer_id);
        settings.takes(attempt.method())
            && settings.capture
                == attempt.instrument().card_payment().is_none_or(|card| card.capture)
            && (settings.allows_challenge || attempt.status() != Status::RequiresAction)
            && (customer_id.is_none() || customer_id == self.meta.merchant.customer_id)
    }

    /// Refuses any change once an attempt holds money or may be about to.
    fn check_open(&self) -> Result<(), Refusal> {
        let is_final = |last: &Payment| {
            self.settings.single_attempt
                || last.paid().is_some()
                || matches!(last.status(), Status::Processing | Status::Authorized)
        };
        match self.canceled_at {
            Some(_) => Err(Refusal::ChargeCanceled),
            None if self.last_attempt().is_some_and(is_final) => Err(Refusal::ChargeConfirmed),
            None => Ok(()),
        }
    }
}

impl Noun for PlannedCharge {
    const KIND: Kind = Kind::Charge;

    fn state(&self) -> ResourceState<'_> {
        let Self { meta, amount, transactions, .. } = self;
        ResourceState::Receivable {
            meta,
            amount: *amount,
            status: self.status(),
            transactions,
            due_at: None,
        }
    }

    fn links(&self) -> Vec<Link> {
        link_to(self.settings.payment_method_id, &[Kind::PaymentMethod])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::brazil::DeclineReason;
    use crate::{Rate, Transaction, Transition};

    fn planned(attempt: Option<(Method, &[Transition])>) -> PlannedCharge {
        let (amount, settings) = (Amount::from_cents(100).unwrap(), AttemptSettings::default());
        let mut charge =
            PlannedCharge::open(ResourceMeta::example(), amount, settings, Uuid::nil());
        if let Some((method, steps)) = attempt {
            let payment = Payment::example(method, 100, false, steps);
            charge.transactions.put(Transaction { charge_id: charge.meta.id, payment });
        }
        charge
    }

    fn new_amount() -> AttemptChange {
        AttemptChange { amount_cents: Some(200), ..AttemptChange::default() }
    }

    #[test]
    fn each_attempt_needs_its_own_method() {
        let (mut charge, method) = (planned(None), PaymentMethod::example());
        let payment_method_id = Some(Some(method.meta.id));
        charge.change(&AttemptChange { payment_method_id, ..new_amount() }).unwrap();
        assert_eq!(charge.method_to_confirm(), Ok(Some(method.meta.id)));
        assert_eq!(charge.confirm(&method).unwrap().amount.cents(), 200);
        assert_eq!(charge.method_to_confirm(), Err(Refusal::NoPaymentMethod));
    }

    #[test]
    fn the_plan_is_fixed_while_an_attempt_holds_money_or_may() {
        let declined = [Transition::Decline(DeclineReason::Generic)];
        for (method, steps, expected) in [
            (Method::CreditCard, &declined[..], Ok(true)),
            (Method::CreditCard, &[Transition::Challenge], Ok(true)),
            (Method::Pix, &[Transition::Approve], Ok(true)),
            (Method::CreditCard, &[Transition::DEFER], Err(Refusal::ChargeConfirmed)),
            (Method::CreditCard, &[Transition::Approve], Err(Refusal::ChargeConfirmed)),
            (Method::Pix, &[Transition::Approve, Transition::Pay], Err(Refusal::ChargeConfirmed)),
        ] {
            assert_eq!(planned(Some((method, steps))).change(&new_amount()), expected, "{steps:?}");
        }
    }

    #[test]
    fn a_single_attempt_gives_the_charge_its_status_and_is_the_last() {
        let mut charge = planned(Some((Method::Pix, &[Transition::Approve, Transition::Expire])));
        charge.settings.single_attempt = true;
        assert_eq!(charge.status(), Status::Expired);
        assert_eq!(charge.change(&new_amount()), Err(Refusal::ChargeConfirmed));
    }

    #[test]
    fn a_pix_cannot_pay_a_plan_that_is_for_cards_or_only_holds_money() {
        for (settings, expected) in [
            (
                AttemptSettings { methods: vec![Method::CreditCard], ..AttemptSettings::default() },
                Refusal::MethodNotAllowed,
            ),
            (
                AttemptSettings { capture: false, ..AttemptSettings::default() },
                Refusal::OnlyCardsAreHeld,
            ),
        ] {
            let mut charge = PlannedCharge { settings, ..planned(None) };
            assert_eq!(charge.confirm(&PaymentMethod::example()), Err(expected));
        }
    }

    #[test]
    fn a_partial_capture_pays_the_charge_and_leaves_no_room_for_more() {
        let mut charge = planned(Some((Method::CreditCard, &[Transition::Approve])));
        let now = charge.meta.created_at;
        charge.transactions[0].payment.capture(Some(60), Rate::DEFAULT_FEE, now).unwrap();
        assert_eq!((charge.status(), charge.transactions.paid_cents()), (Status::Paid, 60));
        assert_eq!(charge.method_to_confirm(), Err(Refusal::ChargeConfirmed));
    }

    #[test]
    fn it_ends_with_its_authorization_but_outlives_a_challenge() {
        for (first, expected) in
            [(Transition::Approve, Status::Canceled), (Transition::Challenge, Status::Pending)]
        {
            let mut charge = planned(Some((Method::CreditCard, &[first, Transition::Expire])));
            charge.end_with_authorization(charge.meta.created_at);
            assert_eq!(charge.status(), expected);
        }
    }
}
