//! Response bodies.

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use umavez_domain::{self as domain, Method, Resource, Status};
use umavez_gateway::{Occasion, View};
use umavez_http::wire::{Card, Customer, Decline};
use utoipa::ToSchema;
use uuid::Uuid;

/// `partially_paid` while its paid transactions cover only part of it.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ChargeStatus {
    Pending,
    PartiallyPaid,
    Paid,
    Refunded,
    Canceled,
}

/// `pending` awaits the payer, `requires_action` a 3DS challenge, `processing` the network, and
/// `authorized` a capture. Only a full refund makes it `refunded`.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TransactionStatus {
    Pending,
    RequiresAction,
    Processing,
    Authorized,
    Paid,
    Declined,
    Expired,
    Canceled,
    Refunded,
}

impl ChargeStatus {
    pub fn of(status: Status) -> Self {
        match status {
            Status::PartiallyPaid => Self::PartiallyPaid,
            Status::Paid => Self::Paid,
            Status::Refunded => Self::Refunded,
            Status::Canceled => Self::Canceled,
            _ => Self::Pending,
        }
    }
}

impl TransactionStatus {
    pub fn of(status: Status) -> Self {
        match status {
            Status::Pending | Status::PartiallyPaid => Self::Pending,
            Status::RequiresAction => Self::RequiresAction,
            Status::Processing => Self::Processing,
            Status::Authorized => Self::Authorized,
            Status::Paid => Self::Paid,
            Status::Failed => Self::Declined,
            Status::Expired => Self::Expired,
            Status::Canceled => Self::Canceled,
            Status::Refunded => Self::Refunded,
        }
    }
}

/// `smart_form` is a hosted card form.
#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PaymentMethod {
    CreditCard,
    DebitCard,
    Pix,
    Boleto,
    SmartForm,
}

impl From<PaymentMethod> for Method {
    fn from(method: PaymentMethod) -> Self {
        match method {
            PaymentMethod::CreditCard => Self::CreditCard,
            PaymentMethod::DebitCard => Self::DebitCard,
            PaymentMethod::Pix => Self::Pix,
            PaymentMethod::Boleto => Self::Boleto,
            PaymentMethod::SmartForm => Self::HostedForm,
        }
    }
}

impl From<Method> for PaymentMethod {
    fn from(method: Method) -> Self {
        match method {
            Method::CreditCard => Self::CreditCard,
            Method::DebitCard => Self::DebitCard,
            Method::Pix => Self::Pix,
            Method::Boleto => Self::Boleto,
            Method::HostedForm => Self::SmartForm,
        }
    }
}

/// An amount owed. Amounts are in centavos.
#[derive(Serialize, ToSchema)]
pub struct Charge<'a> {
    uuid: Uuid,
    status: ChargeStatus,
    amount: i64,
    /// Refunds do not lower it.
    paid_amount: i64,
    refunded_amount: i64,
    #[schema(required)]
    reference: Option<&'a str>,
    #[schema(required)]
    description: Option<&'a str>,
    customer: Customer<'a>,
    /// Oldest first.
    transactions: Vec<Transaction<'a>>,
    created_at: DateTime<Utc>,
    updated_at: DateTime<Utc>,
}

/// A page of charges, newest first.
#[derive(Serialize, ToSchema)]
pub struct ChargeList<'a> {
    pub data: Vec<Charge<'a>>,
    /// Null on the last page.
    #[schema(required)]
    pub next_cursor: Option<Uuid>,
}

/// One attempt to pay part of a charge. Amounts are in centavos.
#[derive(Serialize, ToSchema)]
pub struct Transaction<'a> {
    uuid: Uuid,
    charge_uuid: Uuid,
    method: PaymentMethod,
    status: TransactionStatus,
    amount: i64,
    /// What the gateway keeps of `amount`.
    fee: i64,
    /// It moves when a refund settles.
    refunded_amount: i64,
    installments: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    card: Option<Card<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    decline: Option<Decline<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pix: Option<Pix<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    boleto: Option<Boleto<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    three_ds: Option<ThreeDs>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    smart_form: Option<SmartForm>,
    created_at: DateTime<Utc>,
    updated_at: DateTime<Utc>,
}

/// What the payer needs to pay by Pix.
#[derive(Serialize, ToSchema)]
struct Pix<'a> {
    /// The BR Code.
    copy_paste: &'a str,
    expires_at: DateTime<Utc>,
}

/// What the payer needs to pay by boleto.
#[derive(Serialize, ToSchema)]
struct Boleto<'a> {
    /// The 47 digits that a payer types.
    line: &'a str,
    /// The 44 digits of the barcode.
    barcode: &'a str,
    /// A day in São Paulo.
    due_date: NaiveDate,
}

/// Only in the first response: no replay or lookup has it (CH-6).
#[derive(Serialize, ToSchema)]
struct ThreeDs {
    /// The page to send the buyer to.
    challenge_url: String,
}

/// Only in the first response: no replay or lookup has it (CH-6).
#[derive(Serialize, ToSchema)]
struct SmartForm {
    /// The page on which the buyer types the card.
    url: String,
}

impl<'a> Charge<'a> {
    pub fn of(resource: &'a Resource, view: View<'_>) -> Option<Self> {
        let Resource::Charge(charge) = resource else { return None };
        let merchant = &charge.meta.merchant;
        Some(Self {
            uuid: charge.meta.id,
            status: ChargeStatus::of(charge.status()),
            amount: charge.amount.cents(),
            paid_amount: charge.transactions.paid_cents(),
            refunded_amount: charge.transactions.refunded_cents(),
            reference: merchant.reference.as_deref(),
            description: merchant.description.as_deref(),
            customer: merchant.customer.as_ref()?.into(),
            transactions: charge
                .transactions
                .iter()
                .map(|each| Transaction::new(each, view))
                .collect(),
            created_at: charge.meta.created_at,
            updated_at: charge.updated_at(),
        })
    }
}

impl<'a> Transaction<'a> {
    pub fn of(resource: &'a Resource, view: View<'_>) -> Option<Self> {
        let Resource::Transaction(transaction) = resource else { return None };
        Some(Self::new(transaction, view))
    }

    fn new(transaction: &'a domain::Transaction, view: View<'_>) -> Self {
        let payment = &transaction.payment;
        let first = view.occasion == Occasion::First(payment.meta.request_id);
        let url = || view.payer_url(payment);
        Self {
            uuid: payment.meta.id,
            charge_uuid: transaction.charge_id,
            method: payment.method().into(),
            status: TransactionStatus::of(payment.status()),
            amount: payment.price.amount.cents(),
            fee: payment.price.fee_cents,
            refunded_amount: payment.refunded_cents(),
            installments: payment.installments(),
            card: payment.card().map(Into::into),
            decline: payment.decline().map(Into::into),
            pix: payment
                .pix_code()
                .map(|code| Pix { copy_paste: code.br_code.as_str(), expires_at: code.expires_at }),
            boleto: payment.boleto().map(|boleto| Boleto {
                line: &boleto.line,
                barcode: &boleto.barcode,
                due_date: boleto.due_date,
            }),
            three_ds: (first && payment.status() == Status::RequiresAction)
                .then(|| ThreeDs { challenge_url: url() }),
            smart_form: (first && payment.awaits_card()).then(|| SmartForm { url: url() }),
            created_at: payment.meta.created_at,
            updated_at: payment.updated_at(),
        }
    }
}
