//! The fenced finish: one transaction that ends a claim and stores all that its request changed.
//!
//! A claim's fence is a random value that a takeover replaces. The finish first updates the key where
//! the fence is still its own. If no row matches, another holder has the key, and nothing is written.
//! If one does, the row stays locked until the commit, so no takeover can come between.
//!
//! Several units of work may share the transaction. Each passes or fails its fence by itself.

use async_trait::async_trait;
use sqlx::{Connection, PgConnection};
use uuid::Uuid;

use crate::batch::{Batched, column};
use crate::json::AsJson;
use crate::writes::Changes;
use crate::{Result, StoreError, events, jobs, journal, ledger, tables};

#[async_trait]
impl Batched for Changes {
    type Output = Result<()>;

    async fn run(units: &[Self], connection: &mut PgConnection) -> sqlx::Result<Vec<Result<()>>> {
        let mut transaction = connection.begin().await?;
        let results = write(units, &mut transaction).await?;
        transaction.commit().await?;
        Ok(results)
    }
}

/// Writes the changes of each unit that passes its fence. A step with no rows sends no statement.
pub(crate) async fn write(
    units: &[Changes],
    transaction: &mut PgConnection,
) -> sqlx::Result<Vec<Result<()>>> {
    let results = end_claims(units, transaction).await?;
    let passed = units.iter().zip(&results).filter(|(_, result)| result.is_ok());
    let passed = Vec::from_iter(passed.map(|(unit, _)| unit));

    let resources = rows(&passed, |unit| &unit.resources);
    for (table, resources) in tables::by_table(resources, |(_, resource)| resource.kind()) {
        table.save(transaction, &resources).await?;
    }
    let credits = rows(&passed, |unit| unit.credit.as_slice());
    ledger::post(transaction, &rows(&passed, |unit| &unit.entries), &credits).await?;
    events::publish(transaction, &rows(&passed, |unit| &unit.events)).await?;
    jobs::end(transaction, &rows(&passed, |unit| &unit.ended_jobs)).await?;
    jobs::schedule(transaction, &rows(&passed, |unit| &unit.jobs)).await?;
    journal::add_unconfirmed(transaction, &rows(&passed, |unit| unit.journal.as_slice())).await?;
    Ok(results)
}

/// The fence. `hold_accounts` keeps a reset out until the commit, and gives null for an account that
/// was reset since the unit read it. A unit with no claim has no fence to pass.
async fn end_claims(
    units: &[Changes],
    transaction: &mut PgConnection,
) -> sqlx::Result<Vec<Result<()>>> {
    let query = sqlx::query!(
        r#"WITH unit AS MATERIALIZED (
               SELECT * FROM unnest(hold_accounts($1, $2), $1, $3::text[], $4::text[], $5::uuid[], $6::text[],
                                    $7::json[], $8::timestamptz[])
               WITH ORDINALITY unit (now, account_id, space, key, fence, state, snapshot, expires_at, position)
           ),
           ended AS (
               UPDATE idempotency_keys stored
               SET state = unit.state, snapshot = unit.snapshot, expires_at = unit.expires_at,
                   request = CASE WHEN unit.state = 'in_flight' THEN request END
               FROM unit
               WHERE (stored.account_id, stored.space, stored.key) = (unit.account_id, unit.space, unit.key)
                 AND stored.fence = unit.fence AND stored.state = 'in_flight' AND unit.now IS NOT NULL
               RETURNING position
           )
           SELECT now IS NOT NULL AS "has_account!", fence IS NULL OR position IN (TABLE ended) AS "has_key!"
           FROM unit ORDER BY position"#,
        &column(units, |unit| unit.account_id),
        &column(units, |unit| unit.epoch),
        column(units, |unit| Some(&unit.claim.as_ref()?.space)) as _,
        column(units, |unit| Some(&unit.claim.as_ref()?.key)) as _,
        column(units, |unit| Some(unit.claim.as_ref()?.fence)) as _,
        column(units, |unit| unit.ending.state()) as _,
        column(units, |unit| unit.ending.snapshot().map(AsJson)) as _,
        column(units, |unit| unit.ending.expires_at()) as _
    );
    let query = query.map(|row| match (row.has_account, row.has_key) {
        (false, _) => Err(StoreError::AccountGone),
        (true, false) => Err(StoreError::Fenced),
        (true, true) => Ok(()),
    });
    query.fetch_all(transaction).await
}

/// The rows that all the units have for one table, each with its account's id.
fn rows<'a, Row>(units: &[&'a Changes], of: fn(&Changes) -> &[Row]) -> Vec<(Uuid, &'a Row)> {
    units.iter().flat_map(|unit| of(unit).iter().map(|row| (unit.account_id, row))).collect()
}
