//! The webhook outbox, and the history of attempts to deliver it.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sqlx::types::Json;
use umavez_domain::Standing;
use uuid::Uuid;

use crate::json::AsJson;
use crate::store::timely;
use crate::{Account, FaultKind, Page, Paging, Result, Store};

#[derive(Debug, Serialize, Deserialize)]
pub struct NewEvent {
    pub id: Uuid,
    pub operation_id: Uuid,
    pub profile: String,
    pub event_type: String,
    pub shown: Vec<(Uuid, Standing)>,
    pub url: Option<String>,
    pub fault: Option<FaultKind>,
    pub body: Box<RawValue>,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attempt {
    pub id: Uuid,
    /// On the account's clock.
    pub at: DateTime<Utc>,
    pub real_at: DateTime<Utc>,
    pub duration_ms: i32,
    /// All that is kept of the receiver's reply.
    pub status: Option<u16>,
    pub error: Option<String>,
}

impl Attempt {
    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| (200..300).contains(&status))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DeliveryState {
    /// Neither the operation nor the account has a webhook URL.
    NoReceiver,
    Pending,
    Held,
    Dropped,
    Delivered,
    /// Every retry failed.
    Failed,
}

#[derive(Debug)]
pub struct Event {
    pub content: NewEvent,
    /// Oldest first.
    pub attempts: Vec<Attempt>,
    pub next_attempt_at: Option<DateTime<Utc>>,
    held: bool,
}

impl Event {
    pub fn state(&self) -> DeliveryState {
        match self {
            _ if self.attempts.iter().any(Attempt::succeeded) => DeliveryState::Delivered,
            Self { held: true, .. } => DeliveryState::Held,
            Self { next_attempt_at: Some(_), .. } => DeliveryState::Pending,
            _ if !self.attempts.is_empty() => DeliveryState::Failed,
            _ if self.content.url.is_some() => DeliveryState::Dropped,
            _ => DeliveryState::NoReceiver,
        }
    }
}

impl Store {
    pub async fn event(&self, account_id: Uuid, id: Uuid) -> Result<Option<Event>> {
        let Some(next) = id.as_u128().checked_add(1) else { return Ok(None) };
        let page = self
            .events(account_id, Paging { cursor: Some(Uuid::from_u128(next)), limit: 1 })
            .await?;
        Ok(page.items.into_iter().find(|event| event.content.id == id))
    }

    pub async fn events(&self, account_id: Uuid, paging: Paging) -> Result<Page<Event>> {
        let query = sqlx::query!(
            r#"SELECT to_json(events) AS "content!: Json<NewEvent>", jobs.due_at AS "next_attempt_at?",
                      jobs.held_by IS NOT NULL AS "held!",
                      (SELECT coalesce(json_agg(attempt ORDER BY attempt.id), '[]') FROM delivery_attempts attempt
                       WHERE attempt.account_id = $1 AND event_id = events.id) AS "attempts!: Json<Vec<Attempt>>"
               FROM events LEFT JOIN LATERAL (SELECT due_at, held_by FROM jobs WHERE id = events.id LIMIT 1) jobs ON true
               WHERE account_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3"#,
            account_id,
            paging.before(),
            paging.rows()
        );
        let events = timely(query.fetch_all(&self.pool)).await?.into_iter().map(|row| Event {
            content: row.content.0,
            attempts: row.attempts.0,
            next_attempt_at: row.next_attempt_at,
            held: row.held,
        });
        Ok(paging.cut(events, |event| event.content.id))
    }

    /// A success also ends the event's retries.
    pub async fn record_attempts(
        &self,
        account: &Account,
        event_id: Uuid,
        attempts: &[Attempt],
    ) -> Result<()> {
        let query = sqlx::query!(
            "WITH account AS (SELECT FROM hold_account($1, $2)),
                  ended AS (DELETE FROM jobs USING account WHERE id = $3 AND $5)
             INSERT INTO delivery_attempts (account_id, event_id, id, at, real_at, duration_ms, status, error)
             SELECT $1, $3, id, at, real_at, duration_ms, status, error
             FROM account, json_populate_recordset(NULL::delivery_attempts, $4)",
            account.id,
            account.epoch,
            event_id,
            AsJson(attempts) as _,
            attempts.iter().any(Attempt::succeeded)
        );
        timely(query.execute(&self.pool)).await.map(drop)
    }
}
