//! The parameters of `finish.sql`.

use std::sync::LazyLock;

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::value::RawValue;
use sqlx::{AssertSqlSafe, PgConnection};
use umavez_domain::Currency;
use uuid::Uuid;

use super::{KeyEnding, Rows};
use crate::batch::{Batched, column};
use crate::json::AsJson;
use crate::parts::{Parts, arguments};
use crate::{Account, Claim};

pub(crate) struct Finish {
    account_id: Uuid,
    epoch: i32,
    claim: Option<Claim>,
    key_state: &'static str,
    snapshot: Option<AsJson<Box<RawValue>>>,
    expires_at: Option<DateTime<Utc>>,
    rows: Rows,
    credit: Option<(Currency, i64)>,
    /// A stored row is changed only under its lock, so the rows of a unit that took none are all new.
    took_locks: bool,
}

impl Finish {
    pub(super) fn new(
        account: &Account,
        claim: Option<&Claim>,
        ending: KeyEnding,
        rows: Rows,
        credit: Option<(Currency, i64)>,
        took_locks: bool,
    ) -> Self {
        let (key_state, snapshot, expires_at) = match ending {
            KeyEnding::Complete { snapshot, expires_at } => ("completed", snapshot, expires_at),
            KeyEnding::Spend => ("spent", None, None),
            KeyEnding::Free | KeyEnding::Keep => ("in_flight", None, None),
        };
        Self {
            account_id: account.id,
            epoch: account.epoch,
            claim: claim.cloned(),
            key_state,
            snapshot: snapshot.map(AsJson),
            expires_at,
            rows,
            credit,
            took_locks,
        }
    }

    /// Whether it needs the part of the statement that has this name.
    fn needs(&self, part: &str) -> bool {
        let rows = &self.rows;
        match part {
            "charges" => !rows.charges.is_empty(),
            "locked charges" => self.took_locks && self.needs("charges"),
            "payments" => !rows.payments.is_empty(),
            "locked payments" => self.took_locks && self.needs("payments"),
            "payouts" => !rows.payouts.is_empty(),
            "customers" => !rows.customers.is_empty(),
            "payment methods" => !rows.payment_methods.is_empty(),
            "card tokens" => !rows.card_tokens.is_empty(),
            "3DS sessions" => !rows.three_ds_sessions.is_empty(),
            "jobs" => !rows.jobs.is_empty(),
            "ended jobs" => !rows.ended_jobs.is_empty(),
            "credits" => self.credit.is_some(),
            "entries" => !rows.entries.is_empty(),
            "events" => !rows.events.is_empty(),
            _ => true,
        }
    }
}

#[async_trait]
impl Batched for Finish {
    /// `None` when the account is gone, and false when the claim is.
    type Output = Option<bool>;

    async fn run(units: &[Self], connection: &mut PgConnection) -> sqlx::Result<Vec<Self::Output>> {
        static PARTS: LazyLock<Parts> = LazyLock::new(|| Parts::of(include_str!("finish.sql")));
        let journal = column(units, |unit| unit.rows.journal.as_ref());
        let (entry_units, entries) = numbered(units, |rows| &rows.entries);
        let (event_units, events) = numbered(units, |rows| &rows.events);
        let whole = sqlx::query_file!(
            "src/writes/finish.sql",
            // $1: the account and the key.
            &column(units, |unit| unit.account_id),
            &column(units, |unit| unit.epoch),
            column(units, |unit| Some(&unit.claim.as_ref()?.space)) as _,
            column(units, |unit| Some(&unit.claim.as_ref()?.key)) as _,
            column(units, |unit| Some(unit.claim.as_ref()?.fence)) as _,
            column(units, |unit| unit.key_state) as _,
            column(units, |unit| &unit.snapshot) as _,
            column(units, |unit| unit.expires_at) as _,
            // $9: resources, jobs and the credit.
            column(units, |unit| json(&unit.rows.charges)) as _,
            column(units, |unit| json(&unit.rows.payments)) as _,
            column(units, |unit| json(&unit.rows.payouts)) as _,
            column(units, |unit| json(&unit.rows.customers)) as _,
            column(units, |unit| json(&unit.rows.payment_methods)) as _,
            column(units, |unit| json(&unit.rows.card_tokens)) as _,
            column(units, |unit| json(&unit.rows.three_ds_sessions)) as _,
            column(units, |unit| json(&unit.rows.jobs)) as _,
            column(units, |unit| json(&unit.rows.ended_jobs)) as _,
            column(units, |unit| Some(unit.credit.as_ref()?.0.as_str())) as _,
            column(units, |unit| Some(unit.credit?.1)) as _,
            // $20: the journal.
            column(&journal, |row| Some((*row)?.id)) as _,
            column(&journal, |row| (*row)?.key.as_ref()) as _,
            column(&journal, |row| (*row)?.status) as _,
            column(&journal, |row| (*row)?.operation_id) as _,
            column(&journal, |row| Some((*row)?.is_read)) as _,
            column(&journal, |row| (*row)?.name.as_ref()) as _,
            column(&journal, |row| Some(&(*row)?.entry)) as _,
            column(&journal, |row| Some(&(*row)?.bodies)) as _,
            // $28: the ledger.
            &entry_units,
            &column(&entries, |entry| entry.posting_id),
            column(&entries, |entry| <&str>::from(entry.ledger_account)) as _,
            column(&entries, |entry| entry.operation_id) as _,
            &column(&entries, |entry| entry.amount_cents),
            column(&entries, |entry| entry.currency.as_str()) as _,
            &column(&entries, |entry| entry.posted_at),
            // $35: events.
            &event_units,
            &column(&events, |event| event.id),
            &column(&events, |event| event.operation_id),
            column(&events, |event| &event.profile) as _,
            column(&events, |event| &event.event_type) as _,
            column(&events, |event| AsJson(&event.shown)) as _,
            column(&events, |event| &event.url) as _,
            &column(&events, |event| event.has_own_url),
            column(&events, |event| event.fault.map(|kind| kind.to_string())) as _,
            column(&events, |event| AsJson(&event.body)) as _,
            &column(&events, |event| event.created_at)
        );
        let needed = PARTS.keeping(|part| units.iter().any(|unit| unit.needs(part)));
        let query = sqlx::query_as_with(AssertSqlSafe(needed), arguments(whole)?);
        let (live, passed): (Vec<i64>, Vec<i64>) = query.fetch_one(connection).await?;
        Ok((1..).zip(units).map(|(n, _)| live.contains(&n).then(|| passed.contains(&n))).collect())
    }
}

fn json<Row: Serialize>(rows: &[Row]) -> Option<AsJson<&[Row]>> {
    (!rows.is_empty()).then_some(AsJson(rows))
}

/// The rows that all the units have for one table, and the number of each row's unit.
fn numbered<Row>(units: &[Finish], table: fn(&Rows) -> &Vec<Row>) -> (Vec<i64>, Vec<&Row>) {
    (1..).zip(units).flat_map(|(n, unit)| table(&unit.rows).iter().map(move |row| (n, row))).unzip()
}
