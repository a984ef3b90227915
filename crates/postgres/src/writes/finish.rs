//! The parameters of `finish.sql`: each is an array, with one element for each unit.

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use sqlx::{AssertSqlSafe, Execute, PgConnection};
use umavez_domain::Currency;
use uuid::Uuid;

use super::{KeyEnding, Rows};
use crate::batch::{Batched, column};
use crate::journal::JournalRow;
use crate::json::AsJson;
use crate::{Account, Claim, NewJob, Queue};

/// The rows for one table, or `None` if there are none.
type Table = Option<AsJson<Box<RawValue>>>;

pub(crate) struct Finish {
    account_id: Uuid,
    epoch: i32,
    claim: Option<Claim>,
    key_state: &'static str,
    snapshot: Option<AsJson<Box<RawValue>>>,
    expires_at: Option<DateTime<Utc>>,
    charges: Table,
    payments: Table,
    payouts: Table,
    customers: Table,
    payment_methods: Table,
    card_tokens: Table,
    three_ds_sessions: Table,
    entries: Table,
    events: Table,
    jobs: Table,
    credit: Option<(Currency, i64)>,
    ended_jobs: Vec<Uuid>,
    journal: Option<JournalRow>,
}

#[derive(Serialize)]
struct JobRow<'a> {
    queue: Queue,
    #[serde(flatten)]
    job: &'a NewJob,
}

impl Finish {
    pub(super) fn new(
        account: &Account,
        claim: Option<&Claim>,
        ending: KeyEnding,
        rows: Rows,
        credit: Option<(Currency, i64)>,
    ) -> Self {
        let (key_state, snapshot, expires_at) = match ending {
            KeyEnding::Complete { snapshot, expires_at } => ("completed", snapshot, expires_at),
            KeyEnding::Spend => ("spent", None, None),
            KeyEnding::Free | KeyEnding::Keep => ("in_flight", None, None),
        };
        let jobs =
            Vec::from_iter(rows.jobs.iter().map(|job| JobRow { queue: job.task.queue(), job }));
        Self {
            account_id: account.id,
            epoch: account.epoch,
            claim: claim.cloned(),
            key_state,
            snapshot: snapshot.map(AsJson),
            expires_at,
            charges: table(&rows.charges),
            payments: table(&rows.payments),
            payouts: table(&rows.payouts),
            customers: table(&rows.customers),
            payment_methods: table(&rows.payment_methods),
            card_tokens: table(&rows.card_tokens),
            three_ds_sessions: table(&rows.three_ds_sessions),
            entries: table(&rows.entries),
            events: table(&rows.events),
            jobs: table(&jobs),
            credit,
            ended_jobs: rows.ended_jobs,
            journal: rows.journal,
        }
    }
}

impl Batched for Finish {
    /// `None` when the account is gone, and false when the claim is.
    type Output = Option<bool>;

    async fn run(units: &[Self], connection: &mut PgConnection) -> sqlx::Result<Vec<Self::Output>> {
        let ended_jobs = (1i64..)
            .zip(units)
            .flat_map(|(number, unit)| unit.ended_jobs.iter().map(move |id| (number, *id)));
        let (ending_units, ended_jobs): (Vec<i64>, Vec<Uuid>) = ended_jobs.unzip();
        let mut whole = sqlx::query_file_scalar!(
            "src/writes/finish.sql",
            &column(units, |unit| unit.account_id),
            &column(units, |unit| unit.epoch),
            column(units, |unit| Some(&unit.claim.as_ref()?.space)) as _,
            column(units, |unit| Some(&unit.claim.as_ref()?.key)) as _,
            column(units, |unit| Some(unit.claim.as_ref()?.fence)) as _,
            column(units, |unit| unit.key_state) as _,
            column(units, |unit| &unit.snapshot) as _,
            column(units, |unit| unit.expires_at) as _,
            column(units, |unit| &unit.charges) as _,
            column(units, |unit| &unit.payments) as _,
            column(units, |unit| &unit.payouts) as _,
            column(units, |unit| &unit.card_tokens) as _,
            column(units, |unit| &unit.three_ds_sessions) as _,
            column(units, |unit| &unit.entries) as _,
            column(units, |unit| &unit.events) as _,
            column(units, |unit| &unit.jobs) as _,
            column(units, |unit| Some(unit.credit.as_ref()?.0.as_str())) as _,
            column(units, |unit| Some(unit.credit?.1)) as _,
            column(units, |unit| Some(unit.journal.as_ref()?.id)) as _,
            column(units, |unit| unit.journal.as_ref()?.key.as_ref()) as _,
            column(units, |unit| unit.journal.as_ref()?.status) as _,
            column(units, |unit| unit.journal.as_ref()?.operation_id) as _,
            column(units, |unit| Some(&unit.journal.as_ref()?.entry)) as _,
            column(units, |unit| Some(&unit.journal.as_ref()?.bodies)) as _,
            &ending_units,
            &ended_jobs,
            column(units, |unit| &unit.customers) as _,
            column(units, |unit| &unit.payment_methods) as _
        );
        let arguments = whole.take_arguments().map_err(sqlx::Error::Encode)?.unwrap_or_default();
        let needed = AssertSqlSafe(needed_parts(units));
        sqlx::query_scalar_with(needed, arguments).fetch_all(connection).await
    }
}

/// The statement, without the parts for which no unit has anything.
fn needed_parts(units: &[Finish]) -> String {
    let needs = |unit: &Finish, parameter: &str| match parameter {
        "$9" => unit.charges.is_some(),
        "$10" => unit.payments.is_some(),
        "$11" => unit.payouts.is_some(),
        "$12" => unit.card_tokens.is_some(),
        "$13" => unit.three_ds_sessions.is_some(),
        "$14" => unit.entries.is_some(),
        "$15" => unit.events.is_some(),
        "$16" => unit.jobs.is_some(),
        "$18" => unit.credit.is_some(),
        "$26" => !unit.ended_jobs.is_empty(),
        "$27" => unit.customers.is_some(),
        "$28" => unit.payment_methods.is_some(),
        _ => true,
    };
    let parts = include_str!("finish.sql").split_inclusive("\n-- when ");
    let is_needed = |part: &&str| {
        let parameter = part.lines().next().unwrap_or_default();
        units.iter().any(|unit| needs(unit, parameter))
    };
    parts.filter(is_needed).collect()
}

fn table(rows: &[impl Serialize]) -> Table {
    (!rows.is_empty()).then(|| AsJson(to_raw_value(rows).expect("rows are plain data")))
}
