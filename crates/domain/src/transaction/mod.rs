//! One attempt to collect money. A charge holds several; a payment intent and a Pix charge are one.

mod refunds;
#[cfg(test)]
mod tests;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::brazil::{self, Boleto, BrCode, Brand, Decline, DeclineReason};
use crate::split::{self, Share, SplitRule};
use crate::{
    Amount, Head, LedgerAccount, Posting, Price, Rate, Refusal, Status, UNDECIDED_FOR, VaultedCard,
};

const BOLETO_LIFETIME: TimeDelta = TimeDelta::days(3);
const PAYER_PAGE_LIFETIME: TimeDelta = TimeDelta::hours(1);
const AUTHORIZATION_LIFETIME: TimeDelta = TimeDelta::days(7);

/// `.invalid` never resolves, so no bank can pay these codes.
const PIX_LOCATION: &str = "pix.umavez.invalid/qr/";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    CreditCard,
    DebitCard,
    Pix,
    Boleto,
    /// The payer types the card on a page of ours.
    HostedForm,
}

impl Method {
    pub fn uses_card(self) -> bool {
        !matches!(self, Self::Pix | Self::Boleto)
    }
}

/// What the merchant asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pub method: Method,
    pub amount: Amount,
    pub installments: u8,
    /// False stops an approved card at `Authorized`.
    pub capture: bool,
    pub cover_fee: bool,
    pub split: Vec<SplitRule>,
    pub pix_lifetime_seconds: u32,
    pub return_url: Option<String>,
}

impl Terms {
    pub const DEFAULT_PIX_LIFETIME_SECONDS: u32 = 86_400;

    pub fn new(method: Method, amount: Amount) -> Self {
        Self {
            method,
            amount,
            installments: 1,
            capture: true,
            cover_fee: false,
            split: Vec::new(),
            pix_lifetime_seconds: Self::DEFAULT_PIX_LIFETIME_SECONDS,
            return_url: None,
        }
    }
}

/// Something that happens to a transaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// The network accepts it: a card is charged or authorized, a Pix or boleto becomes payable.
    Approve,
    Decline(DeclineReason),
    /// The issuer wants a 3DS challenge.
    Challenge,
    /// The network has no answer yet.
    Defer,
    /// The payer pays the Pix or boleto, or the merchant captures the card.
    Pay,
    Expire,
    Cancel,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transaction {
    pub head: Head,
    pub terms: Terms,
    pub price: Price,
    pub shares: Vec<Share>,
    pub status: Status,
    /// Makes the address of the payer's page unguessable.
    pub payer_secret: Uuid,
    pub card: Option<VaultedCard>,
    /// How the processor knows this attempt.
    pub processor_key: Option<String>,
    pub decline: Option<Decline>,
    pub br_code: Option<BrCode>,
    pub boleto: Option<Boleto>,
    /// When the Pix or boleto stops being payable.
    pub expires_at: Option<DateTime<Utc>>,
    pub paid_at: Option<DateTime<Utc>>,
    pub refunded_cents: i64,
    /// Refunds that have not settled.
    pub refunding_cents: i64,
    pub due_at: Option<DateTime<Utc>>,
    pub updated_at: DateTime<Utc>,
}

impl Transaction {
    /// A hosted form starts by waiting for the payer, and anything else by waiting for the network.
    pub fn open(head: Head, terms: Terms, fee: Rate, payer_secret: Uuid) -> Result<Self, Refusal> {
        let price = Price::new(terms.amount, fee, terms.cover_fee);
        let (now, hosted) = (head.created_at, terms.method == Method::HostedForm);
        let mut transaction = Self {
            shares: split::divide(price.net_cents(), &terms.split)?,
            head,
            terms,
            price,
            status: Status::Processing,
            payer_secret,
            card: None,
            processor_key: None,
            decline: None,
            br_code: None,
            boleto: None,
            expires_at: None,
            paid_at: None,
            refunded_cents: 0,
            refunding_cents: 0,
            due_at: None,
            updated_at: now,
        };
        transaction.enter(if hosted { Status::Pending } else { Status::Processing }, now);
        Ok(transaction)
    }

    /// The state machine. Returns the posting when the step collects the money.
    pub fn apply(&mut self, step: Step, now: DateTime<Utc>) -> Result<Option<Posting>, Refusal> {
        use Status::{
            Authorized, Canceled, Expired, Failed, Paid, Pending, Processing, RequiresAction,
        };

        if !self.status.is_open() || (self.has_lapsed(now) && step != Step::Expire) {
            return Err(if step == Step::Pay { Refusal::NotPayable } else { Refusal::Ended });
        }
        let card = self.terms.method.uses_card();
        let next = match (self.status, step) {
            (_, Step::Decline(reason)) => {
                let brand = self.card.as_ref().map_or(Brand::Unknown, |card| card.brand);
                self.decline = Some(Decline::new(reason, brand));
                Failed
            }
            (_, Step::Expire) => Expired,
            (_, Step::Cancel) => Canceled,
            (Processing, Step::Defer) => Processing,
            (Processing, Step::Approve) if !card => Pending,
            (Pending, Step::Pay) if !card => Paid,
            (Pending, Step::Defer) if card => Processing,
            (Pending | Processing, Step::Challenge) if card => RequiresAction,
            (Pending | Processing | RequiresAction, Step::Approve)
                if card && self.terms.capture =>
            {
                Paid
            }
            (Pending | Processing | RequiresAction, Step::Approve) if card => Authorized,
            (Authorized, Step::Pay) => Paid,
            _ => return Err(Refusal::NotPayable),
        };
        self.enter(next, now);
        Ok((next == Paid).then(|| self.collection()))
    }

    /// The clock decides a race with expiry, however late the job that records it runs.
    pub fn has_lapsed(&self, now: DateTime<Utc>) -> bool {
        self.due_step() == Step::Expire && self.due_at.is_some_and(|due_at| now >= due_at)
    }

    /// What happens at `due_at`.
    pub fn due_step(&self) -> Step {
        if self.status == Status::Processing { Step::Approve } else { Step::Expire }
    }

    /// The step that ends the present wait well.
    pub fn hoped_step(&self) -> Step {
        match self.status {
            Status::Authorized => Step::Pay,
            Status::Pending if !self.terms.method.uses_card() => Step::Pay,
            _ => Step::Approve,
        }
    }

    /// A hosted form that has not been filled in.
    pub fn awaits_card(&self) -> bool {
        self.terms.method == Method::HostedForm && self.status == Status::Pending
    }

    pub fn end_to_end_id(&self) -> Option<String> {
        self.br_code
            .as_ref()
            .and(self.paid_at)
            .map(|paid_at| brazil::end_to_end_id(paid_at, self.head.id))
    }

    /// The transaction that one of our BR Codes points to.
    pub fn id_in(code: &BrCode) -> Option<Uuid> {
        code.location()?.strip_prefix(PIX_LOCATION)?.parse().ok()
    }

    fn enter(&mut self, status: Status, now: DateTime<Utc>) {
        let wait = match (status, self.terms.method) {
            (Status::Pending, Method::Pix) => {
                Some(TimeDelta::seconds(self.terms.pix_lifetime_seconds.into()))
            }
            (Status::Pending, Method::Boleto) => Some(BOLETO_LIFETIME),
            (Status::Pending | Status::RequiresAction, _) => Some(PAYER_PAGE_LIFETIME),
            (Status::Processing, _) => Some(UNDECIDED_FOR),
            (Status::Authorized, _) => Some(AUTHORIZATION_LIFETIME),
            _ => None,
        };
        self.status = status;
        self.updated_at = now;
        self.due_at = wait.map(|wait| now + wait);
        match (status, self.due_at) {
            (Status::Pending, Some(expires_at)) if !self.terms.method.uses_card() => {
                self.issue_code(expires_at)
            }
            (Status::Paid, _) => self.paid_at = Some(now),
            _ => {}
        }
    }

    fn issue_code(&mut self, expires_at: DateTime<Utc>) {
        let (id, cents) = (self.head.id, self.price.gross_cents());
        self.expires_at = Some(expires_at);
        if self.terms.method == Method::Pix {
            let location = format!("{PIX_LOCATION}{}", id.simple());
            self.br_code = Some(BrCode::dynamic(&location, "Umavez Sandbox", "Sao Paulo", cents));
        } else {
            self.boleto =
                Some(Boleto::issue(cents, brazil::sao_paulo_date(expires_at), id.as_u128()));
        }
    }

    fn collection(&self) -> Posting {
        let split_cents: i64 = self.shares.iter().map(|share| share.amount_cents).sum();
        Posting::of(self.head.id)
            .moving(
                self.price.net_cents() - split_cents,
                LedgerAccount::Clearing,
                LedgerAccount::Merchant,
            )
            .moving(self.price.fee_cents, LedgerAccount::Clearing, LedgerAccount::Fees)
            .moving(split_cents, LedgerAccount::Clearing, LedgerAccount::Splits)
    }
}
