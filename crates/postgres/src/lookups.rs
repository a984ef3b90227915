//! Reading resources by id.

use std::collections::HashMap;

use async_trait::async_trait;
use sqlx::PgConnection;
use umavez_domain::{Kind, Payment, Resource, numeric_id};
use uuid::Uuid;

use crate::batch::{Batched, column};
use crate::store::with_timeout;
use crate::tables::{Budget, by_table, table_of};
use crate::{Result, Store};

/// One resource that an account wants.
pub(crate) struct Lookup {
    pub account_id: Uuid,
    pub id: Uuid,
    /// Only the tables of these kinds are read.
    pub kinds: Vec<Kind>,
}

#[async_trait]
impl Batched for Lookup {
    type Output = Option<Resource>;

    async fn run(calls: &[Self], connection: &mut PgConnection) -> sqlx::Result<Vec<Self::Output>> {
        Self::read(calls, connection, &mut Budget::unlimited()).await
    }
}

impl Lookup {
    /// Answers each call, with one statement for each table that an unanswered call may be in.
    pub async fn read(
        calls: &[Self],
        connection: &mut PgConnection,
        budget: &mut Budget,
    ) -> sqlx::Result<Vec<Option<Resource>>> {
        let mut found: HashMap<(Uuid, Uuid), Resource> = HashMap::new();
        let places = calls.iter().flat_map(|call| call.kinds.iter().map(move |kind| (call, *kind)));
        for (table, mut wanted) in by_table(places, |(_, kind)| *kind) {
            wanted.dedup_by_key(|(call, _)| (call.account_id, call.id));
            wanted.retain(|(call, _)| !found.contains_key(&(call.account_id, call.id)));
            if !wanted.is_empty() {
                let account_ids = column(&wanted, |(call, _)| call.account_id);
                let ids = column(&wanted, |(call, _)| call.id);
                let rows = table.read(connection, &account_ids, &ids, budget).await?.into_iter();
                found.extend(rows.map(|row| ((row.account_id, row.resource.id()), row.resource)));
            }
        }
        let answer = |call: &Self| {
            let resource = found.get(&(call.account_id, call.id));
            resource.filter(|resource| call.kinds.contains(&resource.kind())).cloned()
        };
        Ok(calls.iter().map(answer).collect())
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
            table_of(Kind::Transaction)
                .read(&mut *self.pool.acquire().await?, &[], &[id], budget)
                .await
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

pub(crate) async fn read_in_order(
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
