//! Lists of operations with no rare filter. One plan suits them all, so requests share the statement.

use std::cmp::Reverse;

use sqlx::{AssertSqlSafe, PgConnection};
use umavez_domain::{Kind, Resource};
use uuid::Uuid;

use super::{ChargeRow, Filter, OperationRows, PaymentRow, PayoutRow};
use crate::batch::{Batched, column};
use crate::parts::{arguments, for_kinds};
use crate::{Page, Paging};

pub(crate) struct PlainList {
    account_id: Uuid,
    /// These two are separated by commas, since PostgreSQL has no array of arrays.
    profiles: String,
    statuses: String,
    kinds: Vec<Kind>,
    paging: Paging,
}

#[derive(sqlx::FromRow)]
struct ListRow {
    /// Which list it is for, from 1.
    n: i64,
    #[sqlx(flatten)]
    operation: OperationRows,
}

impl PlainList {
    pub(super) fn new(account_id: Uuid, filter: &Filter<'_>, paging: Paging) -> Self {
        let (profiles, statuses) = (filter.profiles.join(","), filter.statuses().join(","));
        Self { account_id, profiles, statuses, kinds: filter.kinds.into(), paging }
    }
}

impl Batched for PlainList {
    type Output = Page<Resource>;

    /// A page has many rows, and a small one should not wait long for large ones.
    const MAX_BATCH: usize = 8;

    async fn run(lists: &[Self], connection: &mut PgConnection) -> sqlx::Result<Vec<Self::Output>> {
        let kinds = Vec::from_iter(lists.iter().flat_map(|list| list.kinds.iter().copied()));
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
        let query = sqlx::query_as_with::<_, ListRow, _>(these_kinds, arguments(any_kinds)?);
        let mut found = vec![Vec::new(); lists.len()];
        for ListRow { n, operation } in query.fetch_all(connection).await? {
            found[n as usize - 1].extend(operation.into_resource()?);
        }
        let page = |(list, mut items): (&Self, Vec<Resource>)| {
            items.sort_by_key(|item| Reverse(item.id()));
            list.paging.cut(items, Resource::id)
        };
        Ok(lists.iter().zip(found).map(page).collect())
    }
}
