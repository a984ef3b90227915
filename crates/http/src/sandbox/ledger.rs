//! The ledger.

use axum::Json;
use chrono::{DateTime, Utc};
use serde::Serialize;
use umavez_domain::LedgerAccount;
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::Control;
use super::extract::{Owner, PageQuery, Params};
use crate::errors::Error;

pub fn add_routes(api: Control) -> Control {
    api.route(routes!(get_ledger), &[])
}

/// Get the ledger
///
/// Its entries, newest first. `limit` counts postings, so a page never splits one and always sums to zero.
#[utoipa::path(
    get, path = "/ledger", tag = "ledger", params(PageQuery),
    responses((status = 200, body = Ledger, description = "The balance and a page of entries."))
)]
async fn get_ledger(
    Owner(gateway, account): Owner,
    Params(page): Params<PageQuery>,
) -> Result<Json<Ledger>, Error> {
    let (audit, page) =
        (gateway.audit(&account).await?, gateway.postings(&account, page.into()).await?);
    let data = page.items.into_iter().flatten().map(|entry| LedgerEntry {
        posting_id: entry.posting_id,
        operation_id: entry.operation_id,
        account: entry.ledger_account,
        amount_cents: entry.amount_cents,
        currency: entry.currency.into(),
        at: entry.posted_at,
    });
    let (balance_cents, balanced) = (audit.available_cents, audit.balanced);
    Ok(Json(Ledger {
        balance_cents,
        balanced,
        data: data.collect(),
        next_cursor: page.next_cursor,
    }))
}

/// An account's double-entry ledger.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Ledger {
    /// In reais.
    balance_cents: i64,
    /// Computed from all the entries: each posting sums to zero, and those of `merchant` sum to the balance of their currency.
    balanced: bool,
    data: Vec<LedgerEntry>,
    /// Null on the last page.
    #[schema(required)]
    next_cursor: Option<Uuid>,
}

/// One line of a posting.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct LedgerEntry {
    posting_id: Uuid,
    /// Null for the opening balance and other adjustments.
    #[schema(required)]
    operation_id: Option<Uuid>,
    account: LedgerAccount,
    amount_cents: i64,
    /// Its ISO 4217 code, such as `BRL`.
    currency: String,
    at: DateTime<Utc>,
}
