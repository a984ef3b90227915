//! The requests that faults have made wait. The hit itself adds each row; see `faults.rs`.

use uuid::Uuid;

use crate::store::with_timeout;
use crate::{Hit, Result, Store};

/// No account has more requests than this waiting in one gateway.
const MAX_WAITING: i32 = 1_024;

/// What became of the waits of one request.
#[derive(Clone, Copy, Debug)]
pub struct RequestHold {
    pub request_id: Uuid,
    pub client_left: bool,
    /// Nobody released it in time.
    pub timed_out: bool,
    pub gateway_is_running: bool,
}

/// What one fault holds now.
#[derive(Clone, Copy, Debug)]
pub struct FaultHolds {
    pub fault_id: Uuid,
    pub waiting: i64,
    /// The number of the oldest hit that is waiting.
    pub oldest_hit: Option<i32>,
    /// Until the first of them ends by itself.
    pub seconds_left: Option<i64>,
    pub last_timed_out: bool,
}

impl Store {
    pub async fn note_client_left(&self, account_id: Uuid, hit: &Hit, ends: bool) -> Result<()> {
        let query = sqlx::query!(
            "UPDATE holds SET client_left = true, ends_at = CASE WHEN $4 THEN now() ELSE ends_at END
             WHERE (account_id, fault_id, hit) = ($1, $2, $3)",
            account_id,
            hit.fault_id,
            hit.number,
            ends
        );
        with_timeout(query.execute(&self.pool)).await.map(drop)
    }

    pub async fn note_timed_out(&self, account_id: Uuid, hit: &Hit) -> Result<()> {
        let query = sqlx::query!(
            "UPDATE holds SET timed_out = true WHERE (account_id, fault_id, hit) = ($1, $2, $3)",
            account_id,
            hit.fault_id,
            hit.number
        );
        with_timeout(query.execute(&self.pool)).await.map(drop)
    }

    pub async fn holds_of_requests(
        &self,
        account_id: Uuid,
        request_ids: &[Uuid],
    ) -> Result<Vec<RequestHold>> {
        let query = sqlx::query_as!(
            RequestHold,
            r#"SELECT request_id AS "request_id!", bool_or(client_left) AS "client_left!", bool_or(timed_out) AS "timed_out!",
                      bool_or(gateway_id IN (TABLE running_gateways)) AS "gateway_is_running!"
               FROM holds WHERE account_id = $1 AND request_id = ANY ($2) GROUP BY request_id"#,
            account_id,
            request_ids
        );
        with_timeout(query.fetch_all(&mut *self.begin_report().await?)).await
    }

    pub async fn holds_of_faults(
        &self,
        account_id: Uuid,
        fault_ids: &[Uuid],
    ) -> Result<Vec<FaultHolds>> {
        let query = sqlx::query_as!(
            FaultHolds,
            r#"WITH running AS MATERIALIZED (TABLE running_gateways)
               SELECT faults.id AS fault_id, waiting AS "waiting!", oldest_hit,
                      ceil(extract(epoch FROM first_end - now()))::bigint AS seconds_left,
                      EXISTS (SELECT FROM holds WHERE (account_id, fault_id, hit) = ($1, faults.id, fired) AND timed_out)
                          AS "last_timed_out!"
               FROM faults, LATERAL (
                   SELECT count(*) AS waiting, min(hit) AS oldest_hit, min(ends_at) AS first_end FROM holds
                   WHERE account_id = $1 AND fault_id = faults.id AND hit > greatest(released, fired - $3)
                     AND ends_at > now() AND gateway_id IN (TABLE running)) held
               WHERE account_id = $1 AND faults.id = ANY ($2)"#,
            account_id,
            fault_ids,
            MAX_WAITING
        );
        with_timeout(query.fetch_all(&mut *self.begin_report().await?)).await
    }
}
