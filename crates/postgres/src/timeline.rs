//! Following a purchase through the journal, the resources and the outbox. Every read is bounded and
//! goes through an index, so its cost does not grow with the account.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use sqlx::types::Json;
use umavez_domain::{Kind, Resource, Standing};
use uuid::Uuid;

use crate::journal::NAME_CHARACTERS;
use crate::store::with_timeout;
use crate::{Bodies, DeliveryAttempt, FaultKind, JournalEntry, Result, Store};

/// How many rows are read for one key, operation or name.
pub const MAX_RELATED_ROWS: u16 = 50;
/// How many requests one read gives, however many selectors it has.
const MAX_REQUESTS: i64 = 2_000;

/// Ways to find requests. Any one of them is enough.
#[derive(Default)]
pub struct RequestSelectors {
    pub request_ids: Vec<Uuid>,
    pub keys: Vec<String>,
    /// Finds all but the requests that were answered 201, which have the key of the one that made it.
    /// Those that were aimed at the operation and came to nothing are found too.
    pub operation_ids: Vec<Uuid>,
    /// Finds the requests for these orders that may have made nothing, and the lookups of them.
    pub names: Vec<String>,
}

/// An event without its body.
pub struct EventSummary {
    pub id: Uuid,
    pub operation_id: Uuid,
    pub event_type: String,
    pub shown: Json<Vec<(Uuid, Standing)>>,
    pub has_receiver: bool,
    pub fault: Option<Json<FaultKind>>,
    pub created_at: DateTime<Utc>,
    /// Oldest first.
    pub attempts: Json<Vec<DeliveryAttempt>>,
}

impl Store {
    pub async fn request(
        &self,
        account_id: Uuid,
        id: Uuid,
    ) -> Result<Option<(JournalEntry, Bodies)>> {
        let query = sqlx::query!(
            r#"SELECT entry AS "entry!: Json<JournalEntry>", bodies AS "bodies!: Json<Bodies>"
               FROM journal_entries WHERE account_id = $1 AND id = $2"#,
            account_id,
            id
        );
        Ok(with_timeout(query.fetch_optional(&self.pool))
            .await?
            .map(|row| (row.entry.0, row.bodies.0)))
    }

    /// The newest `count` requests before `id` that are not reads, and those of the journal's newest
    /// `count` that are before it. The newest comes first.
    pub async fn requests_before(
        &self,
        account_id: Uuid,
        id: Uuid,
        count: u16,
    ) -> Result<Vec<JournalEntry>> {
        let query = sqlx::query_scalar!(
            r#"SELECT entry AS "entry!: Json<JournalEntry>"
               FROM (SELECT id FROM (SELECT id FROM journal WHERE account_id = $1 ORDER BY id DESC LIMIT $3) newest
                     WHERE id < $2
                     UNION
                     (SELECT id FROM journal WHERE account_id = $1 AND id < $2 AND NOT is_read
                      ORDER BY id DESC LIMIT $3)) wanted,
                   LATERAL (SELECT entry FROM journal_entries WHERE account_id = $1 AND id = wanted.id LIMIT 1) found
               ORDER BY wanted.id DESC"#,
            account_id,
            id,
            i64::from(count)
        );
        let entries = with_timeout(query.fetch_all(&mut *self.begin_report().await?)).await?;
        Ok(entries.into_iter().map(|entry| entry.0).collect())
    }

    /// The request that comes just before the newest `count`.
    pub async fn request_before_newest(
        &self,
        account_id: Uuid,
        count: u16,
    ) -> Result<Option<Uuid>> {
        let query = sqlx::query_scalar!(
            "SELECT id FROM journal WHERE account_id = $1 ORDER BY id DESC OFFSET $2 LIMIT 1",
            account_id,
            i64::from(count)
        );
        with_timeout(query.fetch_optional(&self.pool)).await
    }

    /// Reads are counted apart and come last, so that no number of them hides another request.
    pub async fn requests_by(
        &self,
        account_id: Uuid,
        selectors: &RequestSelectors,
    ) -> Result<Vec<JournalEntry>> {
        let query = sqlx::query_scalar!(
            r#"WITH sides (reads) AS (VALUES (false), (true)),
               selected AS (
                   SELECT id, 0 AS rank FROM unnest($2::uuid[]) id
                   UNION ALL
                   SELECT id, 2 FROM unnest($3::text[]) wanted,
                       LATERAL (SELECT id FROM journal WHERE account_id = $1 AND key = wanted ORDER BY id DESC LIMIT $6) by_key
                   UNION ALL
                   SELECT id, 1 + 2 * reads::integer FROM unnest($4::uuid[]) wanted, sides,
                       LATERAL (SELECT id FROM journal
                                WHERE operation_id = wanted AND is_read = reads
                                  AND status IS DISTINCT FROM 201
                                ORDER BY id DESC LIMIT $6) by_operation
                   UNION ALL
                   SELECT id, 1 + 2 * reads::integer FROM unnest($4::uuid[]) wanted, sides,
                       LATERAL (SELECT id FROM journal
                                WHERE account_id = $1 AND target_of(entry) = wanted AND is_read = reads
                                  AND (status IS NULL OR status >= 300)
                                ORDER BY id DESC LIMIT $6) by_target
                   UNION ALL
                   SELECT id, 1 + 2 * reads::integer FROM unnest($5::text[]) wanted, sides,
                       LATERAL (SELECT id FROM journal
                                WHERE account_id = $1 AND is_read = reads AND name = left(wanted, $8)
                                ORDER BY id DESC LIMIT $6) by_name
               )
               SELECT entry AS "entry!: Json<JournalEntry>"
               FROM (SELECT id FROM selected GROUP BY id ORDER BY min(rank), id DESC LIMIT $7) wanted,
                   LATERAL (SELECT entry FROM journal_entries WHERE account_id = $1 AND id = wanted.id LIMIT 1) found"#,
            account_id,
            &selectors.request_ids,
            &selectors.keys,
            &selectors.operation_ids,
            &selectors.names,
            i64::from(MAX_RELATED_ROWS),
            MAX_REQUESTS,
            i32::from(NAME_CHARACTERS)
        );
        Ok(with_timeout(query.fetch_all(&mut *self.begin_report().await?))
            .await?
            .into_iter()
            .map(|entry| entry.0)
            .collect())
    }

    /// These resources with their charges, payments and refunds. A charge holds its transactions.
    pub async fn families(&self, account_id: Uuid, ids: &[Uuid]) -> Result<Vec<Resource>> {
        let mut family = BTreeMap::new();
        let mut unread = ids.to_vec();
        // The longest chain is from a refund to its transaction, and on to the charge.
        while !unread.is_empty() {
            let found = self.resources_by_id(account_id, unread, &Kind::OPERATIONS).await?;
            unread = found.iter().filter_map(Resource::parent_id).collect();
            family.extend(found.into_iter().map(|resource| (resource.id(), resource)));
            unread.retain(|id| !family.contains_key(id));
        }
        let members = family.values().flat_map(Resource::standings).map(|(id, _)| id);
        let query = sqlx::query_scalar!(
            r#"SELECT id AS "id!" FROM unnest($1::uuid[]) wanted,
                   LATERAL (SELECT id FROM refunds WHERE payment_id = wanted ORDER BY id DESC LIMIT $2) newest"#,
            &Vec::from_iter(members),
            i64::from(MAX_RELATED_ROWS)
        );
        let refunds = with_timeout(query.fetch_all(&mut *self.begin_report().await?)).await?;
        let refunds = self.resources_by_id(account_id, refunds, &[Kind::Refund]).await?;
        family.extend(refunds.into_iter().map(|refund| (refund.id(), refund)));
        Ok(family.into_values().collect())
    }

    pub async fn events_of(
        &self,
        account_id: Uuid,
        operations: &[Uuid],
    ) -> Result<Vec<EventSummary>> {
        let query = sqlx::query_as!(
            EventSummary,
            r#"SELECT id AS "id!", operation_id AS "operation_id!", event_type AS "event_type!", shown AS "shown!: _",
                      url IS NOT NULL AS "has_receiver!", to_json(fault) AS "fault: _", created_at AS "created_at!",
                      (SELECT coalesce(json_agg(attempt ORDER BY attempt.id), '[]') FROM delivery_attempts attempt
                       WHERE attempt.account_id = $1 AND event_id = found.id) AS "attempts!: _"
               FROM unnest($2::uuid[]) wanted,
                   LATERAL (SELECT id, operation_id, event_type, shown, url, fault, created_at FROM events
                            WHERE operation_id = wanted AND account_id = $1 LIMIT $3) found"#,
            account_id,
            operations,
            i64::from(MAX_RELATED_ROWS)
        );
        with_timeout(query.fetch_all(&mut *self.begin_report().await?)).await
    }
}
