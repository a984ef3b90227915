//! What the verdict reads of the operations in a table.

use chrono::{DateTime, Utc};
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use sqlx::PgConnection;
use umavez_domain::{Currency, Kind, Method, Outlook, Payment, Resource, Status};
use uuid::Uuid;

const ROWS_PER_TURN: usize = 32;

/// What a verdict needs of an operation.
pub struct OperationSummary {
    pub id: Uuid,
    pub profile: String,
    pub kind: Kind,
    pub status: Status,
    pub parent_id: Option<Uuid>,
    pub request_id: Uuid,
    pub reference: Option<String>,
    pub amount_cents: i64,
    pub currency: Currency,
    /// Only a payment has one.
    pub method: Option<Method>,
    /// Only a payout has these: its outlook, and when it last changed.
    pub payout: Option<(Outlook, DateTime<Utc>)>,
}

impl OperationSummary {
    pub fn of(resource: &Resource) -> Option<Self> {
        let meta = resource.meta();
        Some(Self {
            id: meta.id,
            profile: meta.profile.clone(),
            kind: resource.kind(),
            status: resource.status()?,
            parent_id: resource.parent_id(),
            request_id: meta.request_id,
            reference: meta.merchant.reference.clone(),
            amount_cents: resource.amount()?.cents(),
            currency: resource.amount()?.currency(),
            method: resource.payment().map(Payment::method),
            payout: resource.payout().map(|payout| (payout.outlook, payout.updated_at())),
        })
    }
}

pub(crate) type TakeSummary<'a> = dyn FnMut(OperationSummary) + Send + 'a;

/// The operations that an account's requests made, between two of those requests.
pub(crate) struct Period {
    pub account_id: Uuid,
    pub after: Uuid,
    pub before: Uuid,
    /// It leaves out the operations that have no reference.
    pub only_with_reference: bool,
}

impl Period {
    /// For a table that is in the view `operations`, where it has these kinds.
    pub(super) async fn summarize(
        &self,
        connection: &mut PgConnection,
        kinds: &[Kind],
        take: &mut TakeSummary<'_>,
    ) -> sqlx::Result<()> {
        let query = sqlx::query!(
            r#"SELECT id AS "id!", profile AS "profile!", kind AS "kind!", status AS "status!", parent_id,
                      request_id AS "request_id!", reference, amount_cents AS "amount_cents!",
                      currency AS "currency!", method, outlook, updated_at
               FROM operations
               WHERE account_id = $1 AND kind = ANY ($5) AND id > $2 AND request_id > $2 AND request_id < $3
                 AND (NOT $4 OR reference IS NOT NULL)"#,
            self.account_id,
            self.after,
            self.before,
            self.only_with_reference,
            Vec::from_iter(kinds.iter().map(|kind| kind.as_str())) as _
        );
        let query = query.try_map(|row| {
            let unknown = |error: strum::ParseError| sqlx::Error::Decode(error.into());
            let outlook = row.outlook.map(|word| word.parse()).transpose().map_err(unknown)?;
            Ok(OperationSummary {
                id: row.id,
                profile: row.profile,
                kind: row.kind.parse().map_err(unknown)?,
                status: row.status.parse().map_err(unknown)?,
                parent_id: row.parent_id,
                request_id: row.request_id,
                reference: row.reference,
                amount_cents: row.amount_cents,
                currency: Currency::try_from(row.currency)
                    .map_err(|error| sqlx::Error::Decode(error.into()))?,
                method: row.method.map(|word| word.parse()).transpose().map_err(unknown)?,
                payout: outlook.zip(row.updated_at),
            })
        });
        each_row(query.fetch(connection), take).await
    }
}

/// Rows that have already arrived are read without a wait, so other requests must be given their turns.
pub(crate) async fn each_row<T>(
    rows: BoxStream<'_, sqlx::Result<T>>,
    mut take: impl FnMut(T),
) -> sqlx::Result<()> {
    let mut rows = rows.enumerate();
    while let Some((number, row)) = rows.next().await {
        take(row?);
        if number % ROWS_PER_TURN == ROWS_PER_TURN - 1 {
            tokio::task::yield_now().await;
        }
    }
    Ok(())
}
