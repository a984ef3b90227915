//! All that a verdict reads of an account, from one snapshot.

use chrono::{DateTime, Utc};
use futures_util::TryStreamExt;
use sqlx::types::Json;
use umavez_domain::{Kind, Resource, Standing, Status};
use uuid::Uuid;

use crate::store::timely;
use crate::{FaultKind, JournalEntry, Result, Store};

pub struct History {
    pub journal: Vec<JournalEntry>,
    /// A charge comes without its transactions, so its status is given beside it.
    pub operations: Vec<(Resource, Status)>,
    pub acknowledgements: Vec<Acknowledgement>,
    /// Each with how often it has fired.
    pub faults: Vec<(FaultKind, i32)>,
}

/// The first attempt to deliver an event that its receiver answered with a 2xx.
pub struct Acknowledgement {
    pub shown: Json<Vec<(Uuid, Standing)>>,
    pub created_at: DateTime<Utc>,
    pub sent_at: DateTime<Utc>,
}

impl Store {
    /// What the account has gained since the request `after`, or all of it. These reads grow with
    /// the account, so they have no deadline.
    pub async fn history(&self, account_id: Uuid, after: Option<Uuid>) -> Result<History> {
        let after = after.unwrap_or_default();
        // An operation without the request that made it would look like one from a trimmed journal.
        let snapshot = self.pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
        let mut snapshot = timely(snapshot).await?;

        let journal = sqlx::query!(
            r#"SELECT entry AS "entry: Json<JournalEntry>" FROM journal WHERE account_id = $1 AND id > $2"#,
            account_id,
            after
        );
        let journal = journal.fetch(&mut *snapshot).map_ok(|row| row.entry.0).try_collect().await?;

        let operations = sqlx::query!(
            r#"SELECT document AS "document: Json<Resource>", to_json(status) AS "status!: Json<Status>"
               FROM resources WHERE account_id = $1 AND kind = ANY ($2) AND id > $3 ORDER BY id"#,
            account_id,
            Kind::OPERATIONS.map(Kind::as_str) as _,
            after
        );
        let operations =
            operations.fetch(&mut *snapshot).map_ok(|row| (row.document.0, row.status.0));
        let operations = operations.try_collect().await?;

        let acknowledgements = sqlx::query_as!(
            Acknowledgement,
            r#"SELECT shown AS "shown: _", created_at, sent_at AS "sent_at!"
               FROM events JOIN (SELECT event_id, min(real_at) AS sent_at FROM delivery_attempts
                                 WHERE account_id = $1 AND event_id > $2 AND status BETWEEN 200 AND 299
                                 GROUP BY event_id) acknowledged ON event_id = id
               WHERE account_id = $1"#,
            account_id,
            after
        );
        let acknowledgements = acknowledgements.fetch_all(&mut *snapshot).await?;

        let faults = sqlx::query!(
            r#"SELECT plan -> 'kind' AS "kind!: Json<FaultKind>", fired
               FROM faults WHERE account_id = $1 AND id > $2 ORDER BY id"#,
            account_id,
            after
        );
        let faults = faults
            .fetch(&mut *snapshot)
            .map_ok(|row| (row.kind.0, row.fired))
            .try_collect()
            .await?;

        snapshot.commit().await?;
        Ok(History { journal, operations, acknowledgements, faults })
    }
}
