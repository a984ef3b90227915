//! The webhook outbox, and the history of attempts to deliver it.
//!
//! Lock order, when attempts are recorded: account (shared), then the event's job.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sqlx::PgConnection;
use sqlx::types::Json;
use umavez_domain::Standing;
use uuid::Uuid;

use crate::batch::column;
use crate::json::AsJson;
use crate::store::with_timeout;
use crate::{Account, FaultKind, Page, Paging, Result, Store};

/// The status with which a receiver asks for no more events.
const GONE: u16 = 410;

#[derive(Debug)]
pub struct NewEvent {
    pub id: Uuid,
    pub operation_id: Uuid,
    pub profile: String,
    pub event_type: String,
    pub shown: Vec<(Uuid, Standing)>,
    /// Where its next attempt will go, or else where its last one went.
    pub url: Option<String>,
    /// Its operation named the URL, so the account's does not apply.
    pub has_own_url: bool,
    pub fault: Option<FaultKind>,
    pub body: Box<RawValue>,
    pub created_at: DateTime<Utc>,
}

impl NewEvent {
    pub fn own_url(&self) -> Option<String> {
        self.url.clone().filter(|_| self.has_own_url)
    }
}

/// Puts events in the outbox. Each comes with its account's id.
pub(crate) async fn publish(
    connection: &mut PgConnection,
    events: &[(Uuid, &NewEvent)],
) -> sqlx::Result<()> {
    if events.is_empty() {
        return Ok(());
    }
    let query = sqlx::query!(
        "INSERT INTO events (account_id, id, operation_id, profile, event_type, shown, url, has_own_url, fault, body, created_at)
         SELECT * FROM unnest($1::uuid[], $2::uuid[], $3::uuid[], $4::text[], $5::text[], $6::json[], $7::text[],
                              $8::boolean[], $9::text[], $10::json[], $11::timestamptz[])",
        &column(events, |(account_id, _)| *account_id),
        &column(events, |(_, event)| event.id),
        &column(events, |(_, event)| event.operation_id),
        column(events, |(_, event)| &event.profile) as _,
        column(events, |(_, event)| &event.event_type) as _,
        column(events, |(_, event)| AsJson(&event.shown)) as _,
        column(events, |(_, event)| &event.url) as _,
        &column(events, |(_, event)| event.has_own_url),
        column(events, |(_, event)| event.fault.map(|kind| kind.to_string())) as _,
        column(events, |(_, event)| AsJson(&event.body)) as _,
        &column(events, |(_, event)| event.created_at)
    );
    query.execute(connection).await.map(drop)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DeliveryAttempt {
    pub id: Uuid,
    /// `None` if there was none to send to.
    pub url: Option<String>,
    /// On the account's clock.
    pub at: DateTime<Utc>,
    pub real_at: DateTime<Utc>,
    pub duration_ms: i32,
    /// All that is kept of the receiver's reply.
    pub status: Option<u16>,
    pub error: Option<String>,
}

impl DeliveryAttempt {
    /// A 2xx that the event's provider does not count has an error.
    pub fn succeeded(&self) -> bool {
        self.error.is_none() && self.status.is_some_and(|status| (200..300).contains(&status))
    }

    /// The receiver has the event, or wants no more.
    pub fn ends_retries(&self) -> bool {
        self.succeeded() || self.status == Some(GONE)
    }
}

/// `held` and `dropped` are the work of a fault. `failed` means that no attempt is left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = EventStatus)]
pub enum DeliveryState {
    /// Neither the operation nor the account has a webhook URL.
    NoReceiver,
    Pending,
    Held,
    Dropped,
    Delivered,
    /// No attempt succeeded, and none is left.
    Failed,
}

#[derive(Debug)]
pub struct Event {
    pub content: NewEvent,
    /// Oldest first.
    pub attempts: Vec<DeliveryAttempt>,
    pub next_attempt_at: Option<DateTime<Utc>>,
    held: bool,
}

impl Event {
    pub fn state(&self) -> DeliveryState {
        match self {
            _ if self.attempts.iter().any(DeliveryAttempt::succeeded) => DeliveryState::Delivered,
            Self { held: true, .. } => DeliveryState::Held,
            Self { next_attempt_at: Some(_), .. } => DeliveryState::Pending,
            _ if self.content.url.is_none() => DeliveryState::NoReceiver,
            _ if self.attempts.is_empty() => DeliveryState::Dropped,
            _ => DeliveryState::Failed,
        }
    }
}

/// A row of the view `event_histories`.
struct HistoryRow {
    id: Uuid,
    operation_id: Uuid,
    profile: String,
    event_type: String,
    shown: Json<Vec<(Uuid, Standing)>>,
    url: Option<String>,
    has_own_url: bool,
    fault: Option<Json<FaultKind>>,
    body: Json<Box<RawValue>>,
    created_at: DateTime<Utc>,
    account_url: Option<String>,
    next_attempt_at: Option<DateTime<Utc>>,
    held_by: Option<Uuid>,
    attempts: Json<Vec<DeliveryAttempt>>,
}

impl From<HistoryRow> for Event {
    fn from(row: HistoryRow) -> Self {
        let held = row.held_by.is_some();
        let url = match row.attempts.last() {
            _ if row.has_own_url => row.url,
            _ if held || row.next_attempt_at.is_some() => row.account_url,
            Some(last) => last.url.clone(),
            None => row.url,
        };
        let content = NewEvent {
            id: row.id,
            operation_id: row.operation_id,
            profile: row.profile,
            event_type: row.event_type,
            shown: row.shown.0,
            url,
            has_own_url: row.has_own_url,
            fault: row.fault.map(|fault| fault.0),
            body: row.body.0,
            created_at: row.created_at,
        };
        Self { content, attempts: row.attempts.0, next_attempt_at: row.next_attempt_at, held }
    }
}

impl Store {
    pub async fn event(&self, account_id: Uuid, id: Uuid) -> Result<Option<Event>> {
        let query = sqlx::query_as!(
            HistoryRow,
            r#"SELECT id AS "id!", operation_id AS "operation_id!", profile AS "profile!", event_type AS "event_type!",
                      shown AS "shown!: _", url, has_own_url AS "has_own_url!", to_json(fault) AS "fault: _",
                      body AS "body!: _", created_at AS "created_at!", account_url, next_attempt_at, held_by,
                      attempts AS "attempts!: _"
               FROM event_histories WHERE account_id = $1 AND id = $2"#,
            account_id,
            id
        );
        Ok(with_timeout(query.fetch_optional(&self.pool)).await?.map(Event::from))
    }

    pub async fn events(&self, account_id: Uuid, paging: Paging) -> Result<Page<Event>> {
        let query = sqlx::query_as!(
            HistoryRow,
            r#"SELECT id AS "id!", operation_id AS "operation_id!", profile AS "profile!", event_type AS "event_type!",
                      shown AS "shown!: _", url, has_own_url AS "has_own_url!", to_json(fault) AS "fault: _",
                      body AS "body!: _", created_at AS "created_at!", account_url, next_attempt_at, held_by,
                      attempts AS "attempts!: _"
               FROM event_histories WHERE account_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3"#,
            account_id,
            paging.before(),
            paging.rows()
        );
        let events = with_timeout(query.fetch_all(&self.pool)).await?.into_iter().map(Event::from);
        Ok(paging.cut(events, |event| event.content.id))
    }

    /// Whether the last reply that the account had from this URL was 410 Gone.
    pub async fn receiver_is_gone(&self, account_id: Uuid, url: &str) -> Result<bool> {
        let query = sqlx::query_scalar!(
            "SELECT status FROM delivery_attempts
             WHERE account_id = $1 AND hashtextextended(url, 0) = hashtextextended($2, 0) AND url = $2
               AND status IS NOT NULL
             ORDER BY id DESC LIMIT 1",
            account_id,
            url
        );
        Ok(with_timeout(query.fetch_optional(&self.pool)).await?.flatten() == Some(GONE.into()))
    }

    /// With `end_retries`, the same statement removes the event's job.
    pub async fn record_attempts(
        &self,
        account: &Account,
        event_id: Uuid,
        attempts: &[DeliveryAttempt],
        end_retries: bool,
    ) -> Result<()> {
        let query = sqlx::query!(
            "WITH account AS (SELECT FROM hold_account($1, $2)),
                  ended AS (DELETE FROM jobs USING account WHERE id = $3 AND $5)
             INSERT INTO delivery_attempts (account_id, event_id, id, url, at, real_at, duration_ms, status, error)
             SELECT $1, $3, id, url, at, real_at, duration_ms, status, error
             FROM account, json_to_recordset($4) attempt (
                 id uuid, url text, at timestamptz, real_at timestamptz, duration_ms integer, status integer, error text)",
            account.id,
            account.epoch,
            event_id,
            AsJson(attempts) as _,
            end_retries
        );
        with_timeout(query.execute(&self.pool)).await.map(drop)
    }
}
