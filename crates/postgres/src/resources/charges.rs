//! The table `charges`. A charge is always read with its transactions, from one snapshot.

use chrono::{DateTime, Utc};
use sqlx::PgConnection;
use umavez_domain::{Amount, Charge, Resource};
use uuid::Uuid;

use super::head::operation_row;
use super::{Decoded, Owned, PaymentRow, decode_all};

operation_row!(ChargeRow in "charges" {
    required {
        status: String,
        amount_cents: i64,
        currency: String,
        committed_cents: i64,
    }
    nullable {
        canceled_at: DateTime<Utc>,
    }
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

    pub(super) fn into_resource(mut self, mut transactions: Vec<PaymentRow>) -> Decoded<Resource> {
        transactions.sort_unstable_by_key(|row| row.id);
        let transactions =
            transactions.into_iter().map(|row| Ok(row.into_resource()?.try_into()?));
        Ok(Resource::from(Charge {
            head: self.take_head(),
            amount: Amount::new(self.amount_cents, self.currency.parse()?)?,
            canceled_at: self.canceled_at,
            transactions: transactions.collect::<Decoded<_>>()?,
        }))
    }
}

pub(super) async fn read(connection: &mut PgConnection, ids: &[Uuid]) -> sqlx::Result<Vec<Owned>> {
    let query = sqlx::query!(
        r#"SELECT charge AS "charge!: ChargeRow",
                  ARRAY(SELECT part FROM payments part
                        WHERE kind = 'transaction' AND charge_id = charge.id) AS "transactions!: Vec<PaymentRow>"
           FROM charges charge WHERE id = ANY ($1)"#,
        ids
    );
    let rows = query.fetch_all(connection).await?;
    decode_all(rows, |row| (row.charge.account_id, row.charge.into_resource(row.transactions)))
}

pub(super) async fn lock(connection: &mut PgConnection, id: Uuid) -> sqlx::Result<()> {
    let query =
        sqlx::query_as!(ChargeRow, "SELECT * FROM charges WHERE id = $1 FOR NO KEY UPDATE", id);
    query.fetch_optional(connection).await.map(drop)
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
