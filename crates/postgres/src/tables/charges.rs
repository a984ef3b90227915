//! The table `charges`. A planned charge is a row that has the settings of its next attempt.

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use sqlx::PgConnection;
use sqlx::types::Json;
use umavez_domain::{
    Amount, AttemptSettings, Charge, Kind, PlannedCharge, Resource, Status, Transactions, WrongKind,
};
use uuid::Uuid;

use super::payments::PaymentRow;
use super::row::{Decoded, Row, decode_all, encode, operation_row, required};
use super::{Budget, List, Matches, Owned, Period, Table, TakeSummary};

pub(super) struct Charges;

#[async_trait]
impl Table for Charges {
    fn name(&self) -> &'static str {
        "charges"
    }

    async fn read(
        &self,
        connection: &mut PgConnection,
        _account_ids: &[Uuid],
        ids: &[Uuid],
        budget: &mut Budget,
    ) -> sqlx::Result<Vec<Owned>> {
        // One statement reads a charge and its transactions, so that they agree.
        let query = sqlx::query_as!(
            ChargeRow,
            r#"SELECT *, (SELECT json_agg(attempt ORDER BY id) FROM transactions attempt WHERE charge_id = charges.id)
                         AS "transactions: Json<Vec<PaymentRow>>"
               FROM charges WHERE id = ANY ($1)"#,
            ids
        );
        decode_all(query.fetch(connection), budget).await
    }

    async fn lock(
        &self,
        connection: &mut PgConnection,
        account_id: Uuid,
        id: Uuid,
    ) -> sqlx::Result<Option<Owned>> {
        let query = sqlx::query!("SELECT FROM charges WHERE id = $1 FOR NO KEY UPDATE", id);
        query.execute(&mut *connection).await?;
        // Only a later statement sees the transactions that the last holder of the lock added.
        Ok(self.read(connection, &[account_id], &[id], &mut Budget::unlimited()).await?.pop())
    }

    async fn save(
        &self,
        connection: &mut PgConnection,
        resources: &[(Uuid, &Resource)],
    ) -> sqlx::Result<()> {
        let query = sqlx::query!(
            "INSERT INTO charges SELECT * FROM json_populate_recordset(NULL::charges, $1)
             ON CONFLICT (id) DO UPDATE
             SET status = excluded.status, committed_cents = excluded.committed_cents,
                 canceled_at = excluded.canceled_at, reference = excluded.reference, description = excluded.description,
                 customer_id = excluded.customer_id, metadata = excluded.metadata, details = excluded.details,
                 amount_cents = excluded.amount_cents, currency = excluded.currency,
                 payment_method_id = excluded.payment_method_id, capture = excluded.capture,
                 installments = excluded.installments, pix_lifetime_seconds = excluded.pix_lifetime_seconds,
                 boleto_term_days = excluded.boleto_term_days, return_url = excluded.return_url,
                 allows_challenge = excluded.allows_challenge, saves_method = excluded.saves_method,
                 methods = excluded.methods",
            encode::<ChargeRow>(resources)? as _
        );
        query.execute(connection).await.map(drop)
    }

    async fn list(&self, connection: &mut PgConnection, list: &List<'_>) -> sqlx::Result<Matches> {
        list.operations(connection).await
    }

    async fn summarize(
        &self,
        connection: &mut PgConnection,
        period: &Period,
        take: &mut TakeSummary<'_>,
    ) -> sqlx::Result<()> {
        period.summarize(connection, &[Kind::Charge], take).await
    }

    async fn clear(&self, connection: &mut PgConnection, account_id: Uuid) -> sqlx::Result<()> {
        let query = sqlx::query!("DELETE FROM charges WHERE account_id = $1", account_id);
        query.execute(connection).await.map(drop)
    }
}

operation_row!(ChargeRow {
    required {
        status: String,
        amount_cents: i64,
        currency: String,
        committed_cents: i64,
    }
    nullable {
        canceled_at: DateTime<Utc>,
        client_secret: Uuid,
        payment_method_id: Uuid,
        methods: Vec<String>,
        capture: bool,
        installments: i16,
        pix_lifetime_seconds: i64,
        boleto_term_days: i32,
        return_url: String,
        allows_challenge: bool,
        saves_method: bool,
        single_attempt: bool,
        transactions: Json<Vec<PaymentRow>>,
    }
});

impl Row for ChargeRow {
    fn new(account_id: Uuid, resource: &Resource) -> Result<Self, WrongKind> {
        let row = |amount: Amount, status: Status, transactions: &Transactions| Self {
            status: status.as_str().into(),
            amount_cents: amount.cents(),
            currency: amount.currency().into(),
            committed_cents: transactions.committed_cents(),
            ..Self::with_whole_meta(account_id, resource.meta())
        };
        if let Resource::Charge(charge) = resource {
            let canceled_at = charge.canceled_at();
            return Ok(Self {
                canceled_at,
                ..row(charge.amount, charge.status(), &charge.transactions)
            });
        }
        let Resource::PlannedCharge(charge) = resource else {
            return Err(WrongKind(resource.kind()));
        };
        let settings = charge.settings();
        Ok(Self {
            canceled_at: charge.canceled_at(),
            client_secret: Some(charge.client_secret),
            payment_method_id: settings.payment_method_id,
            methods: Some(settings.methods.iter().map(|each| <&str>::from(each).into()).collect()),
            capture: Some(settings.capture),
            installments: Some(settings.installments.into()),
            pix_lifetime_seconds: Some(settings.pix_lifetime_seconds.into()),
            boleto_term_days: Some(settings.boleto_term_days.into()),
            return_url: settings.return_url.clone(),
            allows_challenge: Some(settings.allows_challenge),
            saves_method: Some(settings.saves_method),
            single_attempt: Some(settings.single_attempt),
            ..row(charge.amount(), charge.status(), &charge.transactions)
        })
    }

    fn account_id(&self) -> Uuid {
        self.account_id
    }

    fn into_resource(mut self) -> Decoded<Resource> {
        let (meta, canceled_at) = (self.take_whole_meta(), self.canceled_at);
        let amount = Amount::new(self.amount_cents, self.currency.parse()?)?;
        let rows = self.transactions.take().into_iter().flat_map(|rows| rows.0);
        let transactions = rows.map(|row| Ok(row.into_resource()?.try_into()?));
        let transactions = transactions.collect::<Decoded<_>>()?;
        let Some(secret) = self.client_secret else {
            return Ok(Charge::restore(meta, amount, transactions, canceled_at).into());
        };
        let settings = self.into_settings()?;
        Ok(PlannedCharge::restore(meta, amount, settings, secret, transactions, canceled_at).into())
    }
}

impl ChargeRow {
    fn into_settings(self) -> Decoded<AttemptSettings> {
        let methods = self.methods.iter().flatten().map(|each| each.parse());
        let pix_lifetime_seconds = required(self.pix_lifetime_seconds, "pix_lifetime_seconds")?;
        Ok(AttemptSettings {
            payment_method_id: self.payment_method_id,
            methods: methods.collect::<Result<_, _>>()?,
            single_attempt: required(self.single_attempt, "single_attempt")?,
            capture: required(self.capture, "capture")?,
            installments: required(self.installments, "installments")?.try_into()?,
            pix_lifetime_seconds: pix_lifetime_seconds.try_into()?,
            boleto_term_days: required(self.boleto_term_days, "boleto_term_days")?.try_into()?,
            return_url: self.return_url,
            allows_challenge: required(self.allows_challenge, "allows_challenge")?,
            saves_method: required(self.saves_method, "saves_method")?,
        })
    }
}
