//! The rows that a unit of work writes, with each table's columns in order. They travel in
//! PostgreSQL's binary form, which spares it parsing a document just to split it into columns.

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use umavez_domain::{Amount, Posting, Resource, Standing, Status};
use uuid::Uuid;

use crate::json::AsJson;
use crate::resources::NO_STATUS;
use crate::{NewEvent, NewJob, Queue, Task};

#[derive(sqlx::Type)]
#[sqlx(type_name = "resources")]
pub(crate) struct ResourceRow {
    id: Uuid,
    account_id: Uuid,
    profile: String,
    kind: String,
    status: String,
    root_id: Uuid,
    charge_id: Option<Uuid>,
    reference: Option<String>,
    boleto_line: Option<String>,
    amount_cents: Option<i64>,
    committed_cents: Option<i64>,
    returned_cents: Option<i64>,
    document: AsJson<Box<RawValue>>,
}

impl ResourceRow {
    pub fn new(account_id: Uuid, resource: &Resource) -> Self {
        let head = resource.head();
        let (charge, transaction) = match resource {
            Resource::Charge(charge) => (Some(charge), None),
            Resource::Transaction(transaction) => (None, Some(transaction)),
            _ => (None, None),
        };
        Self {
            id: head.id,
            account_id,
            profile: head.profile.clone(),
            kind: head.kind.as_str().into(),
            status: resource.status().map_or(NO_STATUS, Status::as_str).into(),
            root_id: head.root_id,
            charge_id: transaction.and(head.parent_id),
            reference: head.order.reference.clone(),
            boleto_line: transaction.and_then(|each| Some(each.boleto.as_ref()?.line.clone())),
            amount_cents: resource.amount().map(Amount::cents),
            committed_cents: charge.map(|charge| charge.committed_cents()),
            returned_cents: transaction.map(|each| each.refunded_cents + each.refunding_cents),
            document: AsJson(to_raw_value(resource).expect("plain data")),
        }
    }
}

#[derive(sqlx::Type)]
#[sqlx(type_name = "ledger_entries")]
pub(crate) struct LedgerRow {
    account_id: Uuid,
    posting_id: Uuid,
    ledger_account: String,
    operation_id: Option<Uuid>,
    amount_cents: i64,
    posted_at: DateTime<Utc>,
}

impl LedgerRow {
    pub fn of(
        account_id: Uuid,
        posting: &Posting,
        posted_at: DateTime<Utc>,
    ) -> impl Iterator<Item = Self> {
        let (posting_id, operation_id) = (Uuid::now_v7(), posting.operation_id);
        posting.entries().iter().map(move |entry| Self {
            account_id,
            posting_id,
            ledger_account: word(entry.account),
            operation_id,
            amount_cents: entry.amount_cents,
            posted_at,
        })
    }
}

#[derive(sqlx::Type)]
#[sqlx(type_name = "new_event")]
pub(crate) struct EventRow {
    account_id: Uuid,
    id: Uuid,
    operation_id: Uuid,
    profile: String,
    event_type: String,
    shown: AsJson<Vec<(Uuid, Standing)>>,
    url: Option<String>,
    has_own_url: bool,
    fault: Option<String>,
    body: AsJson<Box<RawValue>>,
    created_at: DateTime<Utc>,
}

impl EventRow {
    pub fn new(account_id: Uuid, event: NewEvent) -> Self {
        Self {
            account_id,
            id: event.id,
            operation_id: event.operation_id,
            profile: event.profile,
            event_type: event.event_type,
            shown: AsJson(event.shown),
            url: event.url,
            has_own_url: event.has_own_url,
            fault: event.fault.map(word),
            body: AsJson(event.body),
            created_at: event.created_at,
        }
    }
}

#[derive(sqlx::Type)]
#[sqlx(type_name = "new_job")]
pub(crate) struct JobRow {
    id: Uuid,
    account_id: Uuid,
    queue: Queue,
    task: AsJson<Task>,
    receiver: Option<String>,
    due_at: Option<DateTime<Utc>>,
    held_by: Option<Uuid>,
}

impl JobRow {
    pub fn new(account_id: Uuid, job: NewJob) -> Self {
        let NewJob { id, task, receiver, due_at, held_by } = job;
        Self { id, account_id, queue: task.queue(), task: AsJson(task), receiver, due_at, held_by }
    }
}

/// The name that serde reads a unit variant back from.
fn word(variant: impl Serialize) -> String {
    std::fmt::from_fn(|formatter| variant.serialize(formatter)).to_string()
}
