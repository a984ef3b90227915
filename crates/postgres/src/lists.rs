//! Lists of resources, newest first. The tables find a page's ids, and then read those rows.

use sqlx::PgConnection;
use umavez_domain::{Kind, Resource, Status};
use uuid::Uuid;

use crate::lookups::read_in_order;
use crate::store::with_timeout;
use crate::tables::{Budget, Filter, List, Matches, State, by_table};
use crate::{Page, Paging, Result, Store, StoreError};

impl Store {
    /// Fails with [`StoreError::PageTooLarge`] if the page would take too much memory.
    pub async fn resources(
        &self,
        account_id: Uuid,
        filter: &Filter<'_>,
        paging: Paging,
    ) -> Result<Page<Resource>> {
        if let Some(states) = states_of(filter) {
            return self.operations_in(account_id, &states, paging).await;
        }
        let list = List { account_id, filter: *filter, states: None, paging: Some(paging) };
        read_page(&mut *self.begin_report().await?, list, paging).await
    }

    /// The newest operations that are in any of these states.
    pub async fn operations_in(
        &self,
        account_id: Uuid,
        states: &[State<'_>],
        paging: Paging,
    ) -> Result<Page<Resource>> {
        let mut kinds = Vec::from(Kind::OPERATIONS);
        kinds.retain(|kind| states.iter().any(|(_, wanted, _)| wanted == kind));
        let filter = Filter::of(&kinds);
        let list = List { account_id, filter, states: Some(states), paging: Some(paging) };
        read_page(&mut *self.begin_index_reads().await?, list, paging).await
    }

    /// It costs as much as there is to count.
    pub async fn count_resources(&self, account_id: Uuid, filter: &Filter<'_>) -> Result<i64> {
        let list = List { account_id, filter: *filter, states: None, paging: None };
        Ok(with_timeout(find(&mut *self.begin_report().await?, list)).await?.total)
    }
}

/// The states that a filter asks for, if it asks for nothing else. One plan suits every such list.
/// The plan for any other depends on how rare its values are.
fn states_of<'a>(filter: &Filter<'a>) -> Option<Vec<State<'a>>> {
    let Filter { profiles, kinds, statuses, .. } = *filter;
    let asks_no_more = *filter == Filter { profiles, kinds, statuses, ..Filter::default() };
    (asks_no_more && kinds.iter().all(|kind| kind.role().is_some())).then(|| {
        let pairs = profiles.iter().flat_map(|profile| kinds.iter().map(|kind| (*profile, *kind)));
        let statuses = statuses.unwrap_or(&Status::ALL);
        pairs
            .flat_map(|(name, kind)| statuses.iter().map(move |status| (name, kind, *status)))
            .collect()
    })
}

async fn read_page(
    snapshot: &mut PgConnection,
    list: List<'_>,
    paging: Paging,
) -> Result<Page<Resource>> {
    let mut budget = Budget::for_page(paging.limit.into());
    let ids = with_timeout(find(snapshot, list)).await?.ids;
    let page = paging.cut(ids.into_iter().skip(list.filter.offset as usize), |id| *id);
    let items =
        read_in_order(snapshot, list.account_id, page.items, list.filter.kinds, &mut budget);
    let page = Page { items: with_timeout(items).await?, next_cursor: page.next_cursor };
    if budget.is_exceeded() { Err(StoreError::PageTooLarge) } else { Ok(page) }
}

/// Asks each table that has one of the list's kinds, and merges their answers.
async fn find(snapshot: &mut PgConnection, list: List<'_>) -> sqlx::Result<Matches> {
    let (mut all, tables) =
        (Matches::default(), by_table(list.filter.kinds.iter().copied(), |kind| *kind));
    for (table, kinds) in &tables {
        let filter = Filter { kinds, ..list.filter };
        let Matches { ids, total } = table.list(snapshot, &List { filter, ..list }).await?;
        all.ids.extend(ids);
        all.total += total;
    }
    // One table's ids are already in the order that was asked for, which need not be that of time.
    if tables.len() > 1 {
        all.ids.sort_unstable_by(|a, b| if list.filter.oldest_first { a.cmp(b) } else { b.cmp(a) });
    }
    Ok(all)
}
