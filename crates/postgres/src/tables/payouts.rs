//! The table `payouts`, whose partitions are `refunds`, `withdrawals` and `pix_transfers`.

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use sqlx::PgConnection;
use umavez_domain::brazil::{BrCode, PixKey};
use umavez_domain::{
    Amount, Destination, Kind, Payout, PayoutState, PixTransfer, Price, Refund, Resource, Status,
    Withdrawal, WrongKind,
};
use uuid::Uuid;

use super::row::{Decoded, Row, decode, decode_all, encode, operation_row, required};
use super::{Budget, List, Matches, Owned, Period, Table, TakeSummary};

pub(super) struct Payouts;

#[async_trait]
impl Table for Payouts {
    fn name(&self) -> &'static str {
        "payouts"
    }

    async fn read(
        &self,
        connection: &mut PgConnection,
        _account_ids: &[Uuid],
        ids: &[Uuid],
        budget: &mut Budget,
    ) -> sqlx::Result<Vec<Owned>> {
        let query = sqlx::query_as!(PayoutRow, "SELECT * FROM payouts WHERE id = ANY ($1)", ids);
        decode_all(query.fetch(connection), budget).await
    }

    async fn lock(
        &self,
        connection: &mut PgConnection,
        _account_id: Uuid,
        id: Uuid,
    ) -> sqlx::Result<Option<Owned>> {
        let query =
            sqlx::query_as!(PayoutRow, "SELECT * FROM payouts WHERE id = $1 FOR NO KEY UPDATE", id);
        query.fetch_optional(connection).await?.map(decode).transpose()
    }

    async fn save(
        &self,
        connection: &mut PgConnection,
        resources: &[(Uuid, &Resource)],
    ) -> sqlx::Result<()> {
        let query = sqlx::query!(
            "INSERT INTO payouts SELECT * FROM json_populate_recordset(NULL::payouts, $1)
             ON CONFLICT (id, kind) DO UPDATE
             SET status = excluded.status, send_at = excluded.send_at, is_sending = excluded.is_sending,
                 updated_at = excluded.updated_at",
            encode::<PayoutRow>(resources)? as _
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
        period.summarize(connection, &Kind::PAYOUTS, take).await
    }

    async fn clear(&self, connection: &mut PgConnection, account_id: Uuid) -> sqlx::Result<()> {
        let query = sqlx::query!("DELETE FROM payouts WHERE account_id = $1", account_id);
        query.execute(connection).await.map(drop)
    }
}

operation_row!(PayoutRow {
    required {
        kind: String,
        status: String,
        amount_cents: i64,
        currency: String,
        fee_cents: i64,
        cover_fee: bool,
        outlook: String,
        is_sending: bool,
        updated_at: DateTime<Utc>,
    }
    nullable {
        payment_id: Uuid,
        charge_id: Uuid,
        reason: String,
        pix_key: String,
        br_code: String,
        send_at: DateTime<Utc>,
    }
});

impl Row for PayoutRow {
    fn new(account_id: Uuid, resource: &Resource) -> Result<Self, WrongKind> {
        let payout = resource.payout().ok_or(WrongKind(resource.kind()))?;
        let mut row = Self {
            kind: resource.kind().as_str().into(),
            status: payout.status().as_str().into(),
            amount_cents: payout.price.amount.cents(),
            currency: payout.price.amount.currency().into(),
            fee_cents: payout.price.fee_cents,
            cover_fee: payout.price.cover_fee,
            payment_id: resource.parent_id(),
            charge_id: resource.charge_id(),
            outlook: <&str>::from(payout.outlook).into(),
            send_at: payout.due_at(),
            is_sending: matches!(payout.state(), PayoutState::Sending { .. }),
            updated_at: payout.updated_at(),
            ..Self::with_whole_meta(account_id, &payout.meta)
        };
        #[expect(clippy::wildcard_enum_match_arm, reason = "any other type is an error")]
        match resource {
            Resource::Refund(refund) => row.reason.clone_from(&refund.reason),
            Resource::Withdrawal(withdrawal) => {
                row.pix_key = Some(withdrawal.pix_key.as_str().into())
            }
            Resource::PixTransfer(transfer) => match &transfer.destination {
                Destination::PixKey(key) => row.pix_key = Some(key.as_str().into()),
                Destination::BrCode(code) => row.br_code = Some(code.as_str().into()),
            },
            other => return Err(WrongKind(other.kind())),
        }
        Ok(row)
    }

    fn account_id(&self) -> Uuid {
        self.account_id
    }

    fn into_resource(mut self) -> Decoded<Resource> {
        let amount = Amount::new(self.amount_cents, self.currency.parse()?)?;
        let price = Price { amount, fee_cents: self.fee_cents, cover_fee: self.cover_fee };
        let (outlook, state) = (self.outlook.parse()?, self.state()?);
        let payout =
            Payout::restore(self.take_whole_meta(), price, outlook, state, self.updated_at);
        let pix_key = self.pix_key.map(PixKey::from_stored);
        Ok(match self.kind.as_str() {
            "refund" => {
                let payment_id = required(self.payment_id, "payment_id")?;
                Refund { payment_id, charge_id: self.charge_id, reason: self.reason, payout }.into()
            }
            "withdrawal" => Withdrawal { pix_key: required(pix_key, "pix_key")?, payout }.into(),
            "pix_transfer" => {
                let code = self.br_code.map(BrCode::from_stored).map(Destination::BrCode);
                let destination = required(code.or(pix_key.map(Destination::PixKey)), "pix_key")?;
                PixTransfer { destination, payout }.into()
            }
            other => return Err(format!("{other} is no kind of payout").into()),
        })
    }
}

impl PayoutRow {
    fn state(&self) -> Decoded<PayoutState> {
        Ok(match (self.status.parse()?, self.send_at) {
            (Status::Processing, Some(send_at)) if self.is_sending => {
                PayoutState::Sending { send_at }
            }
            (Status::Processing, Some(send_at)) => PayoutState::Held { send_at },
            (Status::Paid, None) => PayoutState::Sent,
            (Status::Failed, None) => PayoutState::Failed,
            _ => return Err("a payout's status does not fit its send_at".into()),
        })
    }
}

/// Reads the newest `limit` refunds of each payment.
pub(crate) async fn read_refunds_of(
    connection: &mut PgConnection,
    payment_ids: &[Uuid],
    limit: i64,
    budget: &mut Budget,
) -> sqlx::Result<Vec<Owned>> {
    let query = sqlx::query_as!(
        PayoutRow,
        "SELECT * FROM payouts WHERE kind = 'refund' AND id = ANY (ARRAY(
             SELECT id FROM unnest($1::uuid[]) wanted_id,
                 LATERAL (SELECT id FROM refunds WHERE payment_id = wanted_id ORDER BY id DESC LIMIT $2) newest))",
        payment_ids,
        limit
    );
    decode_all(query.fetch(connection), budget).await
}

/// How many refunds a payment has besides these.
pub(crate) async fn count_other_refunds(
    connection: &mut PgConnection,
    payment_id: Uuid,
    refund_ids: &[Uuid],
) -> sqlx::Result<i64> {
    let query = sqlx::query_scalar!(
        r#"SELECT count(*) AS "count!" FROM payouts WHERE kind = 'refund' AND payment_id = $1 AND id <> ALL ($2)"#,
        payment_id,
        refund_ids
    );
    query.fetch_one(connection).await
}
