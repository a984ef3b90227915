//! The stored verdict on a long journal. Its findings and its summary are the gateway's own JSON.
//!
//! Saving one takes no lock on the account, since it can take a while. It locks the verdict's row
//! instead, which a reset deletes before it deletes the findings.

use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use uuid::Uuid;

use crate::json::AsJson;
use crate::store::with_timeout;
use crate::{Account, Result, Store};

pub struct StoredVerdict<S> {
    pub summary: S,
    /// The newest request that it covers.
    pub last_request_id: Uuid,
    pub judged_at: DateTime<Utc>,
    pub age: TimeDelta,
    pub took: TimeDelta,
}

pub struct NewVerdict<S, F> {
    pub summary: S,
    pub last_request_id: Uuid,
    /// The gravest first, each with the requests that show it.
    pub findings: Vec<(F, Vec<Uuid>)>,
    pub took: Duration,
}

impl Store {
    pub async fn stored_verdict<S: DeserializeOwned>(
        &self,
        account_id: Uuid,
    ) -> Result<Option<StoredVerdict<S>>> {
        let query = sqlx::query!(
            r#"SELECT summary AS "summary!", last_request_id AS "last_request_id!", judged_at AS "judged_at!",
                      took_ms AS "took_ms!", now() AS "now!"
               FROM verdicts WHERE account_id = $1 AND judged_at IS NOT NULL"#,
            account_id
        );
        let Some(row) = with_timeout(query.fetch_optional(&self.pool)).await? else {
            return Ok(None);
        };
        Ok(Some(StoredVerdict {
            summary: decode(row.summary)?,
            last_request_id: row.last_request_id,
            judged_at: row.judged_at,
            age: row.now - row.judged_at,
            took: TimeDelta::milliseconds(row.took_ms),
        }))
    }

    /// False while another has begun, and has neither saved its verdict nor outlived its `lease`.
    pub async fn begin_judging(&self, account: &Account, lease: TimeDelta) -> Result<bool> {
        let query = sqlx::query!(
            "INSERT INTO verdicts (account_id, epoch, judging_until)
             SELECT id, epoch, now() + $3::interval FROM hold_account($1, $2)
             WHERE NOT EXISTS (SELECT FROM verdicts WHERE account_id = $1 AND judging_until > now())
             ON CONFLICT (account_id) DO UPDATE SET judging_until = excluded.judging_until
             WHERE verdicts.judging_until IS NULL OR verdicts.judging_until <= now()",
            account.id,
            account.epoch,
            lease as _
        );
        Ok(with_timeout(query.execute(&self.pool)).await?.rows_affected() == 1)
    }

    /// It grows with the findings, so it has no deadline.
    pub async fn save_verdict<S: Serialize, F: Serialize>(
        &self,
        account: &Account,
        verdict: &NewVerdict<S, F>,
    ) -> Result<()> {
        let (mut findings, mut firsts) = (Vec::new(), Vec::new());
        let (mut request_ids, mut positions) = (Vec::new(), Vec::new());
        for ((finding, ids), position) in verdict.findings.iter().zip(1_i64..) {
            findings.push(AsJson(finding));
            firsts.push(ids.iter().min().copied());
            request_ids.extend_from_slice(ids);
            positions.resize(request_ids.len(), position);
        }
        let mut transaction = self.pool.begin().await?;
        let lock = sqlx::query!(
            "SELECT FROM verdicts WHERE account_id = $1 AND epoch = $2 FOR UPDATE",
            account.id,
            account.epoch
        );
        if lock.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(());
        }
        erase_findings(&mut transaction, account.id).await?;
        // The time that this transaction takes is part of the verdict's cost.
        let save = sqlx::query!(
            "WITH found AS (
                 INSERT INTO findings (account_id, position, first_request_id, finding)
                 SELECT $1, position, first_request_id, finding
                 FROM unnest($2::uuid[], $3::json[]) WITH ORDINALITY each (first_request_id, finding, position)
                 RETURNING 1
             ),
             flagged AS (
                 INSERT INTO flagged_requests (account_id, request_id, position)
                 SELECT $1, * FROM unnest($4::uuid[], $5::bigint[]) ON CONFLICT DO NOTHING RETURNING 1
             )
             UPDATE verdicts
             SET judging_until = NULL, judged_at = now(), last_request_id = $6, summary = $7,
                 took_ms = $8::bigint + 1000 * extract(epoch FROM clock_timestamp() - now())
             FROM (SELECT count(*) FROM found) found, (SELECT count(*) FROM flagged) flagged
             WHERE account_id = $1",
            account.id,
            firsts as _,
            findings as _,
            &request_ids,
            &positions,
            verdict.last_request_id,
            AsJson(&verdict.summary) as _,
            i64::try_from(verdict.took.as_millis()).unwrap_or_default()
        );
        save.execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }

    /// The gravest findings. With `before`, only those whose first request came before that one.
    pub async fn gravest_findings<F: DeserializeOwned>(
        &self,
        account_id: Uuid,
        before: Option<Uuid>,
        limit: u16,
    ) -> Result<Vec<F>> {
        let query = sqlx::query_scalar!(
            "SELECT finding FROM findings WHERE account_id = $1 AND ($2::uuid IS NULL OR first_request_id < $2)
             ORDER BY position LIMIT $3",
            account_id,
            before,
            i64::from(limit)
        );
        let findings = with_timeout(query.fetch_all(&mut *self.begin_report().await?)).await?;
        findings.into_iter().map(decode).collect()
    }

    /// The findings that any of these requests shows, each with those of them that do.
    pub async fn findings_on<F: DeserializeOwned>(
        &self,
        account_id: Uuid,
        request_ids: &[Uuid],
    ) -> Result<Vec<(F, Vec<Uuid>)>> {
        let query = sqlx::query!(
            r#"SELECT (SELECT finding FROM findings WHERE (account_id, position) = ($1, flagged.position)) AS "finding!",
                      array_agg(wanted) AS "request_ids!"
               FROM unnest($2::uuid[]) wanted,
                   LATERAL (SELECT position FROM flagged_requests WHERE account_id = $1 AND request_id = wanted
                            ORDER BY position LIMIT 20) flagged
               GROUP BY position ORDER BY position"#,
            account_id,
            request_ids
        );
        let rows = with_timeout(query.fetch_all(&mut *self.begin_report().await?)).await?;
        rows.into_iter().map(|row| Ok((decode(row.finding)?, row.request_ids))).collect()
    }

    /// The accounts that have requests, beyond their newest `keep`, which no stored verdict covers.
    pub async fn accounts_with_unjudged_overflow(&self, keep: i64) -> Result<Vec<Uuid>> {
        let query = sqlx::query_scalar!(
            "SELECT accounts.id FROM accounts LEFT JOIN verdicts ON verdicts.account_id = accounts.id
             WHERE EXISTS (SELECT FROM journal
                           WHERE account_id = accounts.id AND id > coalesce(last_request_id, $2)
                           ORDER BY id OFFSET $1)",
            keep,
            Uuid::nil()
        );
        Ok(query.fetch_all(&self.pool).await?)
    }
}

/// The caller has locked or deleted the verdict's row, in an earlier statement.
pub(crate) async fn erase_findings(
    connection: &mut sqlx::PgConnection,
    account_id: Uuid,
) -> Result<()> {
    let query = sqlx::query!(
        "WITH flags AS (DELETE FROM flagged_requests WHERE account_id = $1) DELETE FROM findings WHERE account_id = $1",
        account_id
    );
    query.execute(connection).await?;
    Ok(())
}

fn decode<T: DeserializeOwned>(json: Value) -> Result<T> {
    Ok(serde_json::from_value(json).map_err(|error| sqlx::Error::Decode(error.into()))?)
}
