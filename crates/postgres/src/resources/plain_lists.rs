//! Lists of operations with no rare filter. One plan suits them all, so requests share the statement.

use std::cmp::Reverse;

use async_trait::async_trait;
use futures_util::TryStreamExt;
use sqlx::postgres::PgRow;
use sqlx::{AssertSqlSafe, FromRow, PgConnection, Row};
use umavez_domain::{Kind, Resource, Status};
use uuid::Uuid;

use super::{Budget, ChargeRow, OperationRows, PaymentRow, PayoutRow};
use crate::batch::{Batched, column};
use crate::parts::{arguments, for_kinds};
use crate::{Page, Paging, Result, Store, StoreError};

/// A profile's name, a kind and a status: one range of an index.
pub type State<'a> = (&'a str, Kind, Status);

pub(crate) struct PlainList {
    account_id: Uuid,
    /// These three have one item for each [`State`]. Commas separate them, since PostgreSQL has no array of arrays.
    profiles: String,
    kinds: Vec<Kind>,
    statuses: String,
    paging: Paging,
}

impl Store {
    /// The newest operations that are in any of these states.
    pub async fn operations_in(
        &self,
        account_id: Uuid,
        states: &[State<'_>],
        paging: Paging,
    ) -> Result<Page<Resource>> {
        let list = PlainList {
            account_id,
            profiles: column(states, |state| state.0).join(","),
            kinds: column(states, |state| state.1),
            statuses: column(states, |state| state.2.as_str()).join(","),
            paging,
        };
        let (mut items, mut budget) = (Vec::new(), Budget::for_page(paging.limit.into()));
        for row in self.batchers.lists.run(list).await?? {
            let item = OperationRows::from_row(&row)?.into_resource()?;
            if item.as_ref().is_some_and(|item| !budget.spend(item)) {
                return Err(StoreError::PageTooLarge);
            }
            items.extend(item);
        }
        items.sort_by_cached_key(|item| Reverse(item.id()));
        Ok(paging.cut(items, Resource::id))
    }
}

#[async_trait]
impl Batched for PlainList {
    /// The caller decodes them, so that the next batch does not wait for that.
    type Output = Result<Vec<PgRow>>;

    /// A page has many rows, and a small one should not wait long for large ones.
    const MAX_BATCH: usize = 4;
    const LANES: usize = 3;

    async fn run(lists: &[Self], connection: &mut PgConnection) -> sqlx::Result<Vec<Self::Output>> {
        let mut kinds = Vec::from(Kind::OPERATIONS);
        kinds.retain(|kind| lists.iter().any(|list| list.kinds.contains(kind)));
        let any_kinds = sqlx::query_file!(
            "src/resources/plain_lists.sql",
            &column(lists, |list| list.account_id),
            column(lists, |list| &list.profiles) as _,
            &column(lists, |list| column(&list.kinds, |kind| kind.as_str()).join(",")),
            column(lists, |list| &list.statuses) as _,
            &column(lists, |list| list.paging.before()),
            &column(lists, |list| list.paging.rows()),
            column(&kinds, |kind| kind.as_str()) as _
        );
        let these_kinds = AssertSqlSafe(for_kinds(include_str!("plain_lists.sql"), "$7", &kinds));
        let query = sqlx::query_with(these_kinds, arguments(any_kinds)?);
        let mut found =
            column(lists, |list| (Budget::for_page(list.paging.limit.into()), Vec::new()));
        let mut rows = query.fetch(connection);
        while let Some(row) = rows.try_next().await? {
            let n: i64 = row.try_get("n")?;
            let (budget, page) = &mut found[n as usize - 1];
            if budget.spend_bytes(row_bytes(&row)) { page.push(row) } else { page.clear() }
        }
        Ok(found.into_iter().map(|(budget, page)| budget.check(page)).collect())
    }
}

fn row_bytes(row: &PgRow) -> usize {
    let values = (0..row.len()).filter_map(|index| row.try_get_raw(index).ok()?.as_bytes().ok());
    values.map(<[u8]>::len).sum()
}
