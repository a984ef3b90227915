//! The table `charges`. A charge is always read with its transactions, from one snapshot.

use chrono::{DateTime, Utc};
use sqlx::PgConnection;
use sqlx::types::Json;
use umavez_domain::{Amount, Charge, Resource};
use uuid::Uuid;

use super::head::operation_row;
use super::{Decoded, Owned, PaymentRow, decode_all};

operation_row!(ChargeRow {
    status: String,
    amount_cents: i64,
    currency: String,
    committed_cents: i64,
    canceled_at: Option<DateTime<Utc>>,
    #[serde(skip)]
    transactions: Option<Json<Vec<PaymentRow>>>,
});

impl ChargeRow {
    pub fn new(account_id: Uuid, charge: &Charge) -> Self {
        Self {
            status: charge.status().as_str().into(),
            amount_cents: charge.amount.cents(),
            currency: charge.amount.currency().into(),
            committed_cents: charge.committed_cents(),
            canceled_at: charge.canceled_at,
            ..Self::with_head(account_id, &charge.head)
        }
    }

    fn into_resource(mut self) -> Decoded<Resource> {
        let rows = self.transactions.take().unwrap_or_default().0.into_iter();
        let transactions = rows.map(|row| Ok(row.into_resource()?.try_into()?));
        Ok(Resource::from(Charge {
            head: self.take_head(),
            amount: Amount::new(self.amount_cents, self.currency.parse()?)?,
            canceled_at: self.canceled_at,
            transactions: transactions.collect::<Decoded<_>>()?,
        }))
    }
}

pub(super) async fn read(connection: &mut PgConnection, ids: &[Uuid]) -> sqlx::Result<Vec<Owned>> {
    let query = sqlx::query_as!(
        ChargeRow,
        r#"SELECT *, (SELECT json_agg(transactions ORDER BY id) FROM transactions
                      WHERE charge_id = charges.id) AS "transactions: _"
           FROM charges WHERE id = ANY ($1)"#,
        ids
    );
    decode_all(query.fetch_all(connection).await?, |row| (row.account_id, row.into_resource()))
}

pub(super) async fn lock(connection: &mut PgConnection, id: Uuid) -> sqlx::Result<()> {
    let query = sqlx::query!("SELECT FROM charges WHERE id = $1 FOR NO KEY UPDATE", id);
    query.execute(connection).await.map(drop)
}

/// Does nothing for a payment that stands alone.
pub(super) async fn lock_parent(
    connection: &mut PgConnection,
    payment_id: Uuid,
) -> sqlx::Result<()> {
    let query = sqlx::query!(
        "SELECT FROM charges WHERE id = (SELECT charge_id FROM transactions WHERE id = $1) FOR NO KEY UPDATE",
        payment_id
    );
    query.execute(connection).await.map(drop)
}
