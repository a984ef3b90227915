//! The table `payouts`, whose partitions are `refunds`, `withdrawals` and `pix_transfers`.

use chrono::{DateTime, Utc};
use sqlx::PgConnection;
use umavez_domain::brazil::{BrCode, PixKey};
use umavez_domain::{
    Amount, Destination, Kind, Payout, PayoutState, PixTransfer, Price, Refund, Resource, Status,
    Withdrawal,
};
use uuid::Uuid;

use super::head::operation_row;
use super::{Budget, Decoded, Owned, decode_all, required};

operation_row!(PayoutRow in "payouts" {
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

impl PayoutRow {
    /// `payout` is the one inside `resource`.
    pub fn new(account_id: Uuid, resource: &Resource, payout: &Payout) -> Self {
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
            ..Self::with_whole_head(account_id, &payout.head)
        };
        match resource {
            Resource::Refund(refund) => row.reason.clone_from(&refund.reason),
            Resource::Withdrawal(withdrawal) => {
                row.pix_key = Some(withdrawal.pix_key.as_str().into())
            }
            Resource::PixTransfer(transfer) => match &transfer.destination {
                Destination::PixKey(key) => row.pix_key = Some(key.as_str().into()),
                Destination::BrCode(code) => row.br_code = Some(code.as_str().into()),
            },
            _ => {}
        }
        row
    }

    pub(super) fn into_resource(mut self) -> Decoded<Resource> {
        let amount = Amount::new(self.amount_cents, self.currency.parse()?)?;
        let price = Price { amount, fee_cents: self.fee_cents, cover_fee: self.cover_fee };
        let (outlook, state) = (self.outlook.parse()?, self.state()?);
        let payout =
            Payout::restore(self.take_whole_head(), price, outlook, state, self.updated_at);
        let pix_key = self.pix_key.map(PixKey::from_stored);
        Ok(match self.kind.parse()? {
            Kind::Refund => {
                let payment_id = required(self.payment_id, "payment_id")?;
                Refund { payment_id, charge_id: self.charge_id, reason: self.reason, payout }.into()
            }
            Kind::Withdrawal => {
                Withdrawal { pix_key: required(pix_key, "pix_key")?, payout }.into()
            }
            _ => {
                let code = self.br_code.map(BrCode::from_stored).map(Destination::BrCode);
                let destination = required(code.or(pix_key.map(Destination::PixKey)), "pix_key")?;
                PixTransfer { destination, payout }.into()
            }
        })
    }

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

pub(super) async fn read(
    connection: &mut PgConnection,
    ids: &[Uuid],
    budget: &mut Budget,
) -> sqlx::Result<Vec<Owned>> {
    let query = sqlx::query_as!(PayoutRow, "SELECT * FROM payouts WHERE id = ANY ($1)", ids);
    budget.decode(query.fetch(connection), |row| (row.account_id, row.into_resource())).await
}

/// The newest `limit` of each payment.
pub(super) async fn read_refunds_of(
    connection: &mut PgConnection,
    payment_ids: &[Uuid],
    limit: i64,
    budget: &mut Budget,
) -> sqlx::Result<Vec<Owned>> {
    let query = sqlx::query_scalar!(
        r#"SELECT refund AS "refund!: PayoutRow" FROM unnest($1::uuid[]) wanted_id,
               LATERAL (SELECT payouts AS refund FROM payouts WHERE kind = 'refund' AND payment_id = wanted_id
                        ORDER BY id DESC LIMIT $2) newest"#,
        payment_ids,
        limit
    );
    budget.decode(query.fetch(connection), |row| (row.account_id, row.into_resource())).await
}

/// How many refunds a payment has besides these.
pub(super) async fn count_other_refunds(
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

pub(super) async fn lock(connection: &mut PgConnection, id: Uuid) -> sqlx::Result<Vec<Owned>> {
    let query =
        sqlx::query_as!(PayoutRow, "SELECT * FROM payouts WHERE id = $1 FOR NO KEY UPDATE", id);
    decode_all(query.fetch_all(connection).await?, |row| (row.account_id, row.into_resource()))
}
