//! Response bodies.

use chrono::{DateTime, Utc};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use umavez_domain::{
    self as domain, Destination, Portion, Price, Resource, ResourceMeta, Status, reais,
};
use umavez_http::wire::{Customer, qr_png_base64};
use utoipa::ToSchema;
use uuid::Uuid;

/// An expired charge is `cancelled`.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TransactionStatus {
    Pending,
    Approved,
    Cancelled,
    Failed,
}

impl TransactionStatus {
    pub fn of(status: Status) -> Self {
        match status {
            Status::Paid | Status::Refunded => Self::Approved,
            Status::Expired | Status::Canceled => Self::Cancelled,
            Status::Failed => Self::Failed,
            _ => Self::Pending,
        }
    }
}

/// `in` for a charge, `out` for a transfer.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Direction {
    In,
    Out,
}

/// `payment` is a charge.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum TransactionType {
    Payment,
    Transfer,
}

/// Hundredths, written as a JSON number with two decimals and no float on the way.
#[derive(Serialize)]
pub struct Exact(#[serde(with = "rust_decimal::serde::arbitrary_precision")] Decimal);

impl Exact {
    pub fn of(hundredths: i64) -> Self {
        Self(reais(hundredths))
    }
}

impl ToSchema for Exact {}

impl utoipa::PartialSchema for Exact {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        umavez_http::wire::inline(serde_json::json!({ "type": "number" }))
    }
}

/// The one body of 200, 201 and 202.
#[derive(Serialize, ToSchema)]
pub struct TransactionResponse<'a> {
    /// Always true.
    pub success: bool,
    pub data: Transaction<'a>,
    /// True when an earlier request with this key made the transaction.
    pub idempotent: bool,
}

/// A page of transactions, newest first.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TransactionList<'a> {
    pub success: bool,
    pub data: Vec<Transaction<'a>>,
    /// Null on the last page.
    #[schema(required)]
    pub next_cursor: Option<Uuid>,
}

/// The balance, in its envelope.
#[derive(Serialize, ToSchema)]
pub struct BalanceResponse {
    pub success: bool,
    pub data: Balance,
}

/// What transfers can draw on.
#[derive(Serialize, ToSchema)]
pub struct Balance {
    /// In reais.
    pub available: Exact,
}

/// A Pix charge or transfer. Amounts are in reais.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Transaction<'a> {
    id: Uuid,
    /// The idempotency key.
    external_id: &'a str,
    status: TransactionStatus,
    direction: Direction,
    r#type: TransactionType,
    /// As it was requested, whatever `coverFee` is.
    amount: Exact,
    /// What the gateway keeps.
    fee: Exact,
    /// What the receiving side gets, before any split.
    net_amount: Exact,
    cover_fee: bool,
    /// Always `test`.
    #[schema(examples("test"))]
    environment: &'a str,
    /// True when it is `cancelled` because nobody paid in time.
    expired: bool,
    /// `reconciling` while the outcome is unknown, else null.
    #[schema(required, examples("reconciling"))]
    processing_state: Option<&'a str>,
    #[schema(required)]
    description: Option<&'a str>,
    /// Null on a transfer.
    #[schema(required)]
    payer: Option<Customer<'a>>,
    /// Null on a charge.
    #[schema(required)]
    destination: Option<TransferDestination<'a>>,
    /// Null on a transfer and while reconciling.
    #[schema(required)]
    pix: Option<Pix<'a>>,
    split: Vec<Share<'a>>,
    /// Set once it is approved.
    #[schema(required)]
    end_to_end_id: Option<String>,
    /// Null on a transfer.
    #[schema(required)]
    expires_at: Option<DateTime<Utc>>,
    created_at: DateTime<Utc>,
    updated_at: DateTime<Utc>,
}

/// What the payer needs to pay.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Pix<'a> {
    /// The BR Code.
    copy_paste: &'a str,
    /// The same, as a PNG in base64.
    qr_code_base64: String,
}

/// Where a transfer goes, in its canonical form.
#[derive(Serialize, ToSchema)]
struct TransferDestination<'a> {
    /// `pix_key` or `br_code`.
    r#type: &'a str,
    value: &'a str,
}

/// One recipient's part of a split.
#[derive(Serialize, ToSchema)]
struct Share<'a> {
    recipient: &'a str,
    amount: Exact,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    percentage: Option<Exact>,
}

impl<'a> Transaction<'a> {
    pub fn of(resource: &'a Resource) -> Option<Self> {
        match resource {
            Resource::PixCharge(charge) => Self::charge(charge.payment()),
            Resource::PixTransfer(transfer) => Some(Self {
                direction: Direction::Out,
                r#type: TransactionType::Transfer,
                destination: Some(TransferDestination {
                    r#type: if matches!(transfer.destination, Destination::BrCode(_)) {
                        "br_code"
                    } else {
                        "pix_key"
                    },
                    value: transfer.destination.address(),
                }),
                end_to_end_id: transfer.end_to_end_id(),
                ..Self::base(
                    &transfer.payout.meta,
                    transfer.payout.price,
                    transfer.payout.status(),
                    transfer.payout.is_undecided(),
                    transfer.payout.updated_at(),
                )?
            }),
            _ => None,
        }
    }

    pub fn is_reconciling(&self) -> bool {
        self.processing_state.is_some()
    }

    fn charge(charge: &'a domain::Payment) -> Option<Self> {
        let share = |share: &'a domain::Share| Share {
            recipient: share.rule.recipient.as_str(),
            amount: Exact::of(share.amount_cents),
            percentage: match share.rule.portion {
                Portion::Percentage(rate) => Some(Exact::of(rate.bps())),
                Portion::Fixed(_) => None,
            },
        };
        Some(Self {
            pix: charge
                .pix_code()
                .map(|code| &code.br_code)
                .map(|code| Pix { copy_paste: code.as_str(), qr_code_base64: qr_png_base64(code) }),
            split: charge.shares.iter().map(share).collect(),
            end_to_end_id: charge.end_to_end_id(),
            expires_at: charge.pix_code().map(|code| code.expires_at),
            ..Self::base(
                &charge.meta,
                charge.price,
                charge.status(),
                charge.status() == Status::Processing,
                charge.updated_at(),
            )?
        })
    }

    fn base(
        meta: &'a ResourceMeta,
        price: Price,
        status: Status,
        reconciling: bool,
        updated_at: DateTime<Utc>,
    ) -> Option<Self> {
        Some(Self {
            id: meta.id,
            external_id: meta.merchant.reference.as_deref()?,
            status: TransactionStatus::of(status),
            direction: Direction::In,
            r#type: TransactionType::Payment,
            amount: Exact::of(price.amount.cents()),
            fee: Exact::of(price.fee_cents),
            net_amount: Exact::of(price.net_cents()),
            cover_fee: price.cover_fee,
            environment: "test",
            expired: status == Status::Expired,
            processing_state: reconciling.then_some("reconciling"),
            description: meta.merchant.description.as_deref(),
            payer: meta.merchant.customer.as_ref().map(Into::into),
            destination: None,
            pix: None,
            split: Vec::new(),
            end_to_end_id: None,
            expires_at: None,
            created_at: meta.created_at,
            updated_at,
        })
    }
}
