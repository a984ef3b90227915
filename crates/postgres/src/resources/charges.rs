//! The table `charges`. A charge is always read with its transactions, from one snapshot.

use chrono::{DateTime, Utc};
use sqlx::PgConnection;
use umavez_domain::{Amount, Charge, Plan, Resource};
use uuid::Uuid;

use super::head::operation_row;
use super::{Budget, Decoded, Owned, PaymentRow, required};

operation_row!(ChargeRow in "charges" {
    required {
        status: String,
        amount_cents: i64,
        currency: String,
        committed_cents: i64,
    }
    nullable {
        canceled_at: DateTime<Utc>,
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
    }
});

impl ChargeRow {
    pub fn new(account_id: Uuid, charge: &Charge) -> Self {
        let plan = charge.plan.as_ref();
        Self {
            status: charge.status().as_str().into(),
            amount_cents: charge.amount.cents(),
            currency: charge.amount.currency().into(),
            committed_cents: charge.committed_cents(),
            canceled_at: charge.canceled_at,
            payment_method_id: plan.and_then(|plan| plan.payment_method_id),
            methods: plan
                .map(|plan| plan.methods.iter().map(|each| <&str>::from(each).into()).collect()),
            single_attempt: plan.map(|plan| plan.single_attempt),
            capture: plan.map(|plan| plan.capture),
            installments: plan.map(|plan| plan.installments.into()),
            pix_lifetime_seconds: plan.map(|plan| plan.pix_lifetime_seconds.into()),
            boleto_term_days: plan.map(|plan| plan.boleto_term_days.into()),
            return_url: plan.and_then(|plan| plan.return_url.clone()),
            allows_challenge: plan.map(|plan| plan.allows_challenge),
            saves_method: plan.map(|plan| plan.saves_method),
            ..Self::with_whole_head(account_id, &charge.head)
        }
    }

    pub(super) fn into_resource(mut self, mut transactions: Vec<PaymentRow>) -> Decoded<Resource> {
        transactions.sort_unstable_by_key(|row| row.id);
        let transactions =
            transactions.into_iter().map(|row| Ok(row.into_resource()?.try_into()?));
        Ok(Resource::from(Charge {
            head: self.take_whole_head(),
            amount: Amount::new(self.amount_cents, self.currency.parse()?)?,
            canceled_at: self.canceled_at,
            plan: self.take_plan()?,
            transactions: transactions.collect::<Decoded<_>>()?,
        }))
    }

    fn take_plan(&mut self) -> Decoded<Option<Plan>> {
        let Some(capture) = self.capture else { return Ok(None) };
        let pix_lifetime_seconds = required(self.pix_lifetime_seconds, "pix_lifetime_seconds")?;
        Ok(Some(Plan {
            payment_method_id: self.payment_method_id,
            methods: self
                .methods
                .iter()
                .flatten()
                .map(|each| each.parse())
                .collect::<Result<_, _>>()?,
            single_attempt: required(self.single_attempt, "single_attempt")?,
            capture,
            installments: required(self.installments, "installments")?.try_into()?,
            pix_lifetime_seconds: pix_lifetime_seconds.try_into()?,
            boleto_term_days: required(self.boleto_term_days, "boleto_term_days")?.try_into()?,
            return_url: self.return_url.take(),
            allows_challenge: required(self.allows_challenge, "allows_challenge")?,
            saves_method: required(self.saves_method, "saves_method")?,
        }))
    }
}

pub(super) async fn read(
    connection: &mut PgConnection,
    ids: &[Uuid],
    budget: &mut Budget,
) -> sqlx::Result<Vec<Owned>> {
    let query = sqlx::query!(
        r#"SELECT charge AS "charge!: ChargeRow",
                  ARRAY(SELECT part FROM payments part
                        WHERE kind = 'transaction' AND charge_id = charge.id) AS "transactions!: Vec<PaymentRow>"
           FROM charges charge WHERE id = ANY ($1)"#,
        ids
    );
    let rows = query.fetch(connection);
    budget
        .decode(rows, |row| (row.charge.account_id, row.charge.into_resource(row.transactions)))
        .await
}

pub(super) async fn lock(connection: &mut PgConnection, id: Uuid) -> sqlx::Result<()> {
    let query =
        sqlx::query_as!(ChargeRow, "SELECT * FROM charges WHERE id = $1 FOR NO KEY UPDATE", id);
    query.fetch_optional(connection).await.map(drop)
}

/// Does nothing for a payment that stands alone.
pub(super) async fn lock_parent(
    connection: &mut PgConnection,
    payment_id: Uuid,
) -> sqlx::Result<()> {
    let query = sqlx::query!(
        "SELECT FROM charges WHERE id = (SELECT charge_id FROM transactions WHERE id = $1) FOR NO KEY UPDATE",
        payment_id
    );
    query.execute(connection).await.map(drop)
}
