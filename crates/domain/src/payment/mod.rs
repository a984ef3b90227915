//! The state machine of money coming in: one attempt to collect one amount.
//!
//! ```text
//!              ┌─ card ─> AwaitingChallenge ─┐
//! Processing ──┼─ card ──────────────────────┴─> Authorized ─> Paid     (or straight to Paid)
//!      ^       └─ Pix, boleto ─> AwaitingPayer ──────────────> Paid
//!      └── a hosted form starts at AwaitingPayer, and comes here when its card is typed
//! ```
//!
//! Every state but `Paid` can also end as `Declined`, `Expired` or `Canceled`, and those are final.

mod capture;
mod instrument;
mod refunds;
mod state;
mod terms;
#[cfg(test)]
mod tests;

use chrono::{DateTime, TimeDelta, Utc};
pub use instrument::{CardEntry, CardPayment, Instrument, PixCode};
pub use state::{IllegalState, Paid, PaymentState, Transition};
pub use terms::{Lifetimes, Method, Terms, UsedMethod};
use uuid::Uuid;

use crate::brazil::{self, Boleto, Brand, Decline};
use crate::split::{self, Share};
use crate::{LedgerAccount, Posting, Price, Rate, Refusal, ResourceMeta, Status, VaultedCard};

const HOSTED_FORM_LIFETIME: TimeDelta = TimeDelta::hours(1);

/// Its instrument and state change only through its methods, so they always fit each other.
#[derive(Clone, Debug, PartialEq)]
pub struct Payment {
    pub meta: ResourceMeta,
    pub price: Price,
    pub shares: Vec<Share>,
    /// Where the payer's page sends the payer afterwards.
    pub return_url: Option<String>,
    /// Makes the address of the payer's page unguessable.
    pub payer_secret: Uuid,
    pub used_method: Option<UsedMethod>,
    authorized_cents: Option<i64>,
    processor_key: Option<String>,
    instrument: Instrument,
    state: PaymentState,
    updated_at: DateTime<Utc>,
}

/// All that it takes to open a payment.
pub struct NewPayment<'a> {
    pub meta: ResourceMeta,
    pub terms: &'a Terms,
    pub fee: Rate,
    pub payer_secret: Uuid,
    pub card: Option<VaultedCard>,
    /// How the processor knows it. A hosted form has none until its card is typed.
    pub processor_key: Option<String>,
}

/// A payment as it was stored, which [`Payment::restore`] checks.
pub struct PaymentParts {
    pub meta: ResourceMeta,
    pub price: Price,
    pub shares: Vec<Share>,
    pub return_url: Option<String>,
    pub payer_secret: Uuid,
    pub used_method: Option<UsedMethod>,
    pub authorized_cents: Option<i64>,
    pub processor_key: Option<String>,
    pub instrument: Instrument,
    pub state: PaymentState,
    pub updated_at: DateTime<Utc>,
}

impl Payment {
    /// A hosted form starts by waiting for the payer, and anything else by waiting for the network.
    pub fn open(new: NewPayment<'_>) -> Result<Self, Refusal> {
        let NewPayment { meta, terms, fee, payer_secret, card, processor_key } = new;
        if !terms.method.uses_card() {
            terms.amount.in_reais()?;
        }
        let (price, now) = (Price::new(terms.amount, fee, terms.cover_fee), meta.created_at);
        Ok(Self {
            shares: split::divide(price.net_cents(), &terms.split)?,
            meta,
            price,
            return_url: terms.return_url.clone(),
            payer_secret,
            used_method: None,
            authorized_cents: None,
            processor_key,
            instrument: Instrument::new(terms, card),
            state: match terms.method {
                Method::HostedForm => PaymentState::AwaitingPayer,
                Method::CreditCard | Method::DebitCard | Method::Pix | Method::Boleto => {
                    PaymentState::Processing { inquire_at: now }
                }
            },
            updated_at: now,
        })
    }

    pub fn restore(parts: PaymentParts) -> Result<Self, IllegalState> {
        parts.state.check(&parts.instrument, parts.price.amount)?;
        Ok(Self {
            meta: parts.meta,
            price: parts.price,
            shares: parts.shares,
            return_url: parts.return_url,
            payer_secret: parts.payer_secret,
            used_method: parts.used_method,
            authorized_cents: parts.authorized_cents,
            processor_key: parts.processor_key,
            instrument: parts.instrument,
            state: parts.state,
            updated_at: parts.updated_at,
        })
    }

    /// Makes the transition with the default lifetimes, which matter only if it begins a challenge or an
    /// authorization.
    pub fn apply(
        &mut self,
        transition: Transition,
        now: DateTime<Utc>,
    ) -> Result<Option<Posting>, Refusal> {
        self.apply_with(Lifetimes::DEFAULT, transition, now)
    }

    /// The state machine. Returns the posting when the transition collects the money.
    pub fn apply_with(
        &mut self,
        lifetimes: Lifetimes,
        transition: Transition,
        now: DateTime<Utc>,
    ) -> Result<Option<Posting>, Refusal> {
        use PaymentState::*;

        if !self.status().is_open() || (self.has_lapsed(now) && transition != Transition::Expire) {
            return Err(if transition == Transition::Pay {
                Refusal::NotPayable
            } else {
                Refusal::Ended
            });
        }
        let paid = Paid(state::Paid { at: now, refunded_cents: 0, refunding_cents: 0 });
        self.state = match (self.state, transition, self.instrument.card_payment()) {
            (_, Transition::Decline(reason), _) => Declined(reason),
            (_, Transition::Expire, _) => Expired,
            (_, Transition::Cancel, _) => Canceled,
            (Processing { .. }, Transition::Defer { inquire_at }, _) => {
                // Nothing changes that the merchant could see, so `updated_at` stays.
                self.state = Processing { inquire_at };
                return Ok(None);
            }

            (Processing { .. }, Transition::Approve, None) => {
                self.instrument.issue_code(self.meta.id, self.price.gross_cents(), now);
                AwaitingPayer
            }
            (AwaitingPayer, Transition::Pay, None) => paid,

            (Processing { .. }, Transition::Challenge, Some(_)) => {
                AwaitingChallenge { expires_at: now + lifetimes.challenge }
            }
            (Authorized { .. }, Transition::Pay, Some(_)) => paid,
            (Authorized { .. }, ..) => return Err(Refusal::NotPayable),
            (_, Transition::Approve, Some(card)) if card.capture => paid,
            (_, Transition::Approve, Some(_)) => {
                self.authorized_cents = Some(self.price.amount.cents());
                Authorized { expires_at: now + lifetimes.authorization }
            }
            _ => return Err(Refusal::NotPayable),
        };
        self.updated_at = now;
        Ok((self.state == paid).then(|| self.collection()))
    }

    /// The payer has typed a card into the hosted form. It is recorded before the processor is
    /// asked, so that nothing can cancel the form while its card is being authorized.
    pub fn submit_card(
        &mut self,
        card: VaultedCard,
        processor_key: String,
        inquire_at: DateTime<Utc>,
        now: DateTime<Utc>,
    ) -> Result<(), Refusal> {
        let awaits_card = self.awaits_card() && !self.has_lapsed(now);
        let (Instrument::Card(form), true) = (&mut self.instrument, awaits_card) else {
            return Err(Refusal::Ended);
        };
        form.card = Some(card);
        self.processor_key = Some(processor_key);
        self.state = PaymentState::Processing { inquire_at };
        self.updated_at = now;
        Ok(())
    }

    /// One of the gateway's own Pix transfers pays this Pix.
    pub fn pay_by_transfer(
        &mut self,
        transfer_id: Uuid,
        now: DateTime<Utc>,
    ) -> Result<Option<Posting>, Refusal> {
        self.pix_code().ok_or(Refusal::NotPayable)?;
        let posting = self.apply(Transition::Pay, now)?;
        if let Instrument::Pix { code: Some(code), .. } = &mut self.instrument {
            code.paid_by_transfer_id = Some(transfer_id);
        }
        Ok(posting)
    }

    /// When it expires or, while it is undecided, when to ask the processor again.
    pub fn due_at(&self) -> Option<DateTime<Utc>> {
        match self.state {
            PaymentState::Processing { inquire_at: at }
            | PaymentState::AwaitingChallenge { expires_at: at }
            | PaymentState::Authorized { expires_at: at } => Some(at),
            PaymentState::AwaitingPayer => {
                let code_expires_at = self.pix_code().map(|code| code.expires_at);
                let expires_at = code_expires_at.or(self.boleto().map(Boleto::expires_at));
                Some(expires_at.unwrap_or(self.meta.created_at + HOSTED_FORM_LIFETIME))
            }
            PaymentState::Paid(_)
            | PaymentState::Declined(_)
            | PaymentState::Expired
            | PaymentState::Canceled => None,
        }
    }

    /// Whether its deadline has passed. It can no longer be paid then, even if the job that marks it
    /// as expired has yet to run.
    pub fn has_lapsed(&self, now: DateTime<Utc>) -> bool {
        self.status() != Status::Processing && self.due_at().is_some_and(|due_at| now >= due_at)
    }

    /// The transition that takes it from its present state towards being paid.
    pub fn successful_transition(&self) -> Transition {
        let is_issued = self.state == PaymentState::AwaitingPayer && !self.awaits_card();
        if is_issued || self.status() == Status::Authorized {
            Transition::Pay
        } else {
            Transition::Approve
        }
    }

    /// A hosted form that has not been filled in.
    pub fn awaits_card(&self) -> bool {
        self.state == PaymentState::AwaitingPayer && self.instrument.card_payment().is_some()
    }

    pub fn status(&self) -> Status {
        self.state.status(self.price.amount)
    }

    pub fn state(&self) -> PaymentState {
        self.state
    }

    pub fn instrument(&self) -> &Instrument {
        &self.instrument
    }

    pub fn updated_at(&self) -> DateTime<Utc> {
        self.updated_at
    }

    /// How the processor knows this payment, once it has been asked about it.
    pub fn processor_key(&self) -> Option<&str> {
        self.processor_key.as_deref()
    }

    pub fn method(&self) -> Method {
        self.instrument.method()
    }

    pub fn installments(&self) -> u8 {
        self.instrument.card_payment().map_or(1, |card| card.installments)
    }

    pub fn card(&self) -> Option<&VaultedCard> {
        self.instrument.card_payment()?.card.as_ref()
    }

    pub fn pix_code(&self) -> Option<&PixCode> {
        if let Instrument::Pix { code, .. } = &self.instrument { code.as_ref() } else { None }
    }

    pub fn boleto(&self) -> Option<&Boleto> {
        if let Instrument::Boleto { slip, .. } = &self.instrument { slip.as_ref() } else { None }
    }

    pub fn decline(&self) -> Option<Decline> {
        let PaymentState::Declined(reason) = self.state else { return None };
        Some(Decline::new(reason, self.card().map_or(Brand::Unknown, |card| card.brand)))
    }

    /// Both ends of a Pix know it by this id.
    pub fn end_to_end_id(&self) -> Option<String> {
        let id = self.pix_code()?.paid_by_transfer_id.unwrap_or(self.meta.id);
        Some(brazil::end_to_end_id(self.paid()?.at, id))
    }

    /// What the merchant keeps, after the fee and any split.
    pub fn merchant_cents(&self) -> i64 {
        self.price.net_cents() - self.shares.iter().map(|share| share.amount_cents).sum::<i64>()
    }

    fn collection(&self) -> Posting {
        use LedgerAccount::{Clearing, Fees, Merchant, Splits};
        Posting::of(self.meta.id, self.price.amount.currency())
            .moving(self.merchant_cents(), Clearing, Merchant)
            .moving(self.price.fee_cents, Clearing, Fees)
            .moving(self.price.net_cents() - self.merchant_cents(), Clearing, Splits)
    }
}
