//! The repositories of resources: one module for each table, with its row type and its reads.
//! Rows are written by [`crate::PendingWrites`].
//!
//! An operation is read by its id alone, so that its primary key is the only index that fits.
//! Every read therefore returns the row's account too, which is compared before the row is used.

mod budget;
mod cards;
mod charges;
mod customers;
mod head;
mod lists;
mod locks;
mod payment_methods;
mod payments;
mod payouts;
mod plain_lists;
mod record;
mod related;

use std::collections::HashMap;
use std::iter::repeat_n;

use async_trait::async_trait;
use budget::Budget;
pub use budget::MAX_PAGE_MIB;
pub(crate) use cards::{CardTokenRow, ThreeDsSessionRow};
pub(crate) use charges::ChargeRow;
pub(crate) use customers::CustomerRow;
pub use lists::{Filter, PaymentDate, PaymentSearch};
pub(crate) use payment_methods::PaymentMethodRow;
pub(crate) use payments::PaymentRow;
pub(crate) use payouts::PayoutRow;
pub(crate) use plain_lists::{PlainList, State};
pub use related::Related;
use sqlx::PgConnection;
use sqlx::error::BoxDynError;
use umavez_domain::{Kind, Payment, Resource, numeric_id};
use uuid::Uuid;

use crate::batch::Batched;
use crate::store::with_timeout;
use crate::{Result, Store};

/// A row whose columns make no resource is an error, never a guess.
type Decoded<T> = std::result::Result<T, BoxDynError>;

/// A resource with the account that it belongs to.
struct Owned {
    account_id: Uuid,
    resource: Resource,
}

impl Owned {
    fn by(self, account_id: Uuid) -> Option<Resource> {
        (self.account_id == account_id).then_some(self.resource)
    }
}

/// One resource that an account wants.
pub(crate) struct Lookup {
    account_id: Uuid,
    id: Uuid,
    /// Only the tables of these kinds are read.
    kinds: Vec<Kind>,
}

#[async_trait]
impl Batched for Lookup {
    type Output = Option<Resource>;

    async fn run(calls: &[Self], connection: &mut PgConnection) -> sqlx::Result<Vec<Self::Output>> {
        Self::read(calls, connection, &mut Budget::unlimited()).await
    }
}

impl Lookup {
    async fn read(
        calls: &[Self],
        connection: &mut PgConnection,
        budget: &mut Budget,
    ) -> sqlx::Result<Vec<Option<Resource>>> {
        let mut outputs = vec![None; calls.len()];
        let mut positions_by_id: HashMap<Uuid, Vec<usize>> = HashMap::new();
        for (position, call) in calls.iter().enumerate() {
            positions_by_id.entry(call.id).or_default().push(position);
        }
        for table in [
            &Kind::PAYMENTS[..],
            &[Kind::Charge],
            &Kind::PAYOUTS,
            &[Kind::Customer],
            &[Kind::PaymentMethod],
            &[Kind::CardToken],
            &[Kind::ThreeDsSession],
        ] {
            let unanswered = calls.iter().zip(&outputs).filter(|(call, output)| {
                output.is_none() && call.kinds.iter().any(|kind| table.contains(kind))
            });
            let (accounts, ids): (Vec<_>, Vec<_>) =
                unanswered.map(|(call, _)| (call.account_id, call.id)).unzip();
            let found = match table[0] {
                _ if ids.is_empty() => continue,
                Kind::Charge => charges::read(connection, &ids, budget).await?,
                Kind::Customer => customers::read(connection, &ids, budget).await?,
                Kind::PaymentMethod => payment_methods::read(connection, &ids, budget).await?,
                Kind::CardToken => cards::read_tokens(connection, &accounts, &ids).await?,
                Kind::ThreeDsSession => cards::read_sessions(connection, &accounts, &ids).await?,
                kind if Kind::PAYOUTS.contains(&kind) => {
                    payouts::read(connection, &ids, budget).await?
                }
                _ => payments::read(connection, &ids, budget).await?,
            };
            for Owned { account_id, resource } in found {
                let wants = |call: &Self| {
                    (call.id, call.account_id) == (resource.id(), account_id)
                        && call.kinds.contains(&resource.kind())
                };
                let positions = positions_by_id[&resource.id()].iter().copied();
                let positions = Vec::from_iter(positions.filter(|each| wants(&calls[*each])));
                // It is cloned only when several calls want it.
                for (position, copy) in positions.iter().zip(repeat_n(resource, positions.len())) {
                    outputs[*position] = Some(copy);
                }
            }
        }
        Ok(outputs)
    }
}

/// A request for a new numeric id.
pub(crate) struct NumericId;

#[async_trait]
impl Batched for NumericId {
    type Output = Uuid;

    /// The time is the database's too, so that gateways whose clocks differ never make the same id.
    async fn run(calls: &[Self], connection: &mut PgConnection) -> sqlx::Result<Vec<Uuid>> {
        let query = sqlx::query!(
            r#"SELECT clock_timestamp() AS "at!", nextval('numeric_id_counter') AS "counter!"
               FROM generate_series(1, $1::bigint)"#,
            calls.len() as i64
        );
        let query = query.map(|drawn| numeric_id::new(drawn.at, drawn.counter.cast_unsigned()));
        query.fetch_all(connection).await
    }
}

impl Store {
    /// `None` unless the account has a resource with this id, of one of these kinds.
    pub async fn resource(
        &self,
        account_id: Uuid,
        id: Uuid,
        kinds: &[Kind],
    ) -> Result<Option<Resource>> {
        self.batchers.lookups.run(Lookup { account_id, id, kinds: kinds.into() }).await
    }

    /// Those of `ids` that the account has, in the same order.
    pub async fn resources_by_id(
        &self,
        account_id: Uuid,
        ids: impl IntoIterator<Item = Uuid>,
        kinds: &[Kind],
    ) -> Result<Vec<Resource>> {
        let (ids, budget) = (Vec::from_iter(ids), &mut Budget::unlimited());
        let read = async {
            read_in_order(&mut *self.pool.acquire().await?, account_id, ids, kinds, budget).await
        };
        with_timeout(read).await
    }

    /// For a payer, who has no API key. Returns the payment with its account's id.
    pub async fn payment_in_any_account(&self, id: Uuid) -> Result<Option<(Uuid, Payment)>> {
        let budget = &mut Budget::unlimited();
        let found = with_timeout(async {
            payments::read(&mut *self.pool.acquire().await?, &[id], budget).await
        });
        let owned = found.await?.pop();
        Ok(owned.and_then(|owned| Some((owned.account_id, owned.resource.payment()?.clone()))))
    }

    pub async fn new_numeric_id(&self) -> Result<Uuid> {
        self.batchers.numeric_ids.run(NumericId).await
    }

    pub async fn boleto_id(&self, line: &str) -> Result<Option<Uuid>> {
        let query = sqlx::query_scalar!("SELECT id FROM payments WHERE boleto_line = $1", line);
        with_timeout(query.fetch_optional(&self.pool)).await
    }
}

async fn read_in_order(
    connection: &mut PgConnection,
    account_id: Uuid,
    ids: Vec<Uuid>,
    kinds: &[Kind],
    budget: &mut Budget,
) -> sqlx::Result<Vec<Resource>> {
    let lookup = |id: Uuid| Lookup { account_id, id, kinds: kinds.into() };
    let lookups = Vec::from_iter(ids.into_iter().map(lookup));
    Ok(Lookup::read(&lookups, connection, budget).await?.into_iter().flatten().collect())
}

/// One operation of any kind, as a statement returns it. The columns' names give the build their types.
#[derive(sqlx::FromRow)]
pub(crate) struct OperationRows {
    #[sqlx(rename = "charge: ChargeRow")]
    charge: Option<ChargeRow>,
    #[sqlx(rename = "transactions: Vec<PaymentRow>")]
    transactions: Option<Vec<PaymentRow>>,
    #[sqlx(rename = "payment: PaymentRow")]
    payment: Option<PaymentRow>,
    #[sqlx(rename = "payout: PayoutRow")]
    payout: Option<PayoutRow>,
}

impl OperationRows {
    pub fn into_resource(self) -> sqlx::Result<Option<Resource>> {
        let transactions = self.transactions.unwrap_or_default();
        let resource = (self.charge.map(|charge| charge.into_resource(transactions)))
            .or_else(|| self.payment.map(PaymentRow::into_resource))
            .or_else(|| self.payout.map(PayoutRow::into_resource));
        resource.transpose().map_err(sqlx::Error::Decode)
    }
}

fn decode_all<Row>(
    rows: Vec<Row>,
    decode: impl Fn(Row) -> (Uuid, Decoded<Resource>),
) -> sqlx::Result<Vec<Owned>> {
    let owned = rows.into_iter().map(decode).map(|(account_id, resource)| {
        Ok(Owned { account_id, resource: resource.map_err(sqlx::Error::Decode)? })
    });
    owned.collect()
}

/// A column that is null where the rest of its row says that it cannot be.
fn required<T>(value: Option<T>, column: &str) -> Decoded<T> {
    value.ok_or_else(|| format!("{column} does not fit the rest of its row").into())
}
