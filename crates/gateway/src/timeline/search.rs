//! Finding purchases and operations by what the console shows of them.

use std::ops::RangeInclusive;
use std::sync::Arc;

use umavez_domain::{Kind, Resource};
use umavez_postgres::{ReferenceMatch, RequestSelectors};
use uuid::Uuid;

use super::loader::HistoryLoader;
use super::{PURCHASES_PER_PAGE, PurchaseHistory, Timeline};
use crate::{Account, Failure, Gateway, JournalEntry, Page, Paging};

pub struct SearchResults {
    pub timeline: Timeline,
    /// Nothing had the whole text, so these have a reference or a description that starts with it.
    pub is_by_prefix: bool,
}

/// A UUID as its time, by which an index can find it, and its last digits, which tell it from those
/// of the same millisecond. An id of any other form is left whole.
pub fn short_id(id: &str) -> String {
    match id.parse::<uuid::fmt::Hyphenated>() {
        Ok(_) => format!("{}…{}", &id[..13], &id[32..]),
        Err(_) => id.to_owned(),
    }
}

/// The ids of a short id's millisecond, and its last digits. Its ellipsis may be typed as dots.
fn read_short_id(text: &str) -> Option<(RangeInclusive<Uuid>, String)> {
    let (time, rest) = text.split_at_checked(13)?;
    let bound = |rest: &str| Uuid::try_parse(&format!("{time}-{rest}")).ok();
    let range = bound("0000-0000-000000000000")?..=bound("ffff-ffff-ffffffffffff")?;
    Some((range, rest.trim_start_matches(['…', '.']).to_ascii_lowercase()))
}

/// Whether a search for `prefix` has found this purchase on a page that is newer than `cursor`.
fn matches_since(history: &PurchaseHistory, prefix: &str, cursor: Uuid) -> bool {
    let orders = history.operations.iter().filter(|operation| operation.parent_id().is_none());
    let made = orders.map(Resource::meta).map(|meta| {
        (meta.id, meta.merchant.reference.as_deref().or(meta.merchant.description.as_deref()))
    });
    let asked = history.requests.iter();
    let asked = asked.filter(|entry| entry.method != "GET" && !entry.leads_to_operation());
    made.chain(asked.map(|entry| (entry.id, entry.order_name())))
        .any(|(id, name)| id >= cursor && name.is_some_and(|name| name.starts_with(prefix)))
}

impl Gateway {
    /// The histories with this key, reference or short id, or with a request or an operation whose
    /// id is `id`. Failing those, the ones whose reference, or else whose description, starts with the text.
    pub async fn search<'a>(
        self: &'a Arc<Self>,
        account: &'a Account,
        text: &str,
        id: Option<Uuid>,
        cursor: Option<Uuid>,
    ) -> Result<SearchResults, Failure> {
        let (mut requests, mut operation_ids) = self.exact_matches(account, text, id).await?;
        let is_by_prefix = requests.is_empty() && operation_ids.is_empty();
        let mut next_cursor = None;
        if is_by_prefix {
            let paging = Paging { cursor, limit: PURCHASES_PER_PAGE };
            Page { items: operation_ids, next_cursor } =
                self.store.by_prefix(account.id, text, paging).await?;
            let selectors =
                RequestSelectors { request_ids: operation_ids.clone(), ..Default::default() };
            requests = self.store.requests_by(account.id, &selectors).await?;
        }
        let mut timeline = HistoryLoader::new(self, account).load(requests, operation_ids).await?;
        if let Some(cursor) = cursor.filter(|_| is_by_prefix) {
            timeline.page.items.retain(|history| !matches_since(history, text, cursor));
        }
        timeline.page.next_cursor = next_cursor;
        Ok(SearchResults { timeline, is_by_prefix })
    }

    /// The event that has this id, or whose body has the text as its number.
    pub async fn search_event(
        &self,
        account: &Account,
        text: &str,
        id: Option<Uuid>,
    ) -> Result<Option<Uuid>, Failure> {
        if let Some(id) = id
            && self.store.event(account.id, id).await?.is_some()
        {
            return Ok(Some(id));
        }
        Ok(self.store.event_by_number(account.id, text).await?)
    }

    /// The history that holds this operation.
    pub async fn history_of<'a>(
        self: &'a Arc<Self>,
        account: &'a Account,
        id: Uuid,
    ) -> Result<Timeline, Failure> {
        HistoryLoader::new(self, account).load(Vec::new(), vec![id]).await
    }

    async fn exact_matches(
        &self,
        account: &Account,
        text: &str,
        id: Option<Uuid>,
    ) -> Result<(Vec<JournalEntry>, Vec<Uuid>), Failure> {
        let (ids, names) = (Vec::from_iter(id), vec![text.to_owned()]);
        let is_named = |each: &ReferenceMatch| {
            each.reference == text || self.identity(&each.profile, &each.reference) == text
        };
        let named = self.store.by_reference(account.id, &names).await?.into_iter().filter(is_named);
        let mut operation_ids = Vec::from_iter(named.map(|each| each.id));
        let by_id = self.store.resources_by_id(account.id, ids.clone(), &Kind::OPERATIONS).await?;
        operation_ids.extend(by_id.iter().map(Resource::id));
        if let Some((range, ending)) = read_short_id(text) {
            operation_ids.extend(self.store.by_id_range(account.id, range, &ending).await?);
        }
        // The journal has a UUID key in one spelling, whichever the client sent.
        let keys = ids.iter().map(Uuid::to_string).chain(names.clone()).collect();
        let selectors =
            RequestSelectors { request_ids: ids.clone(), keys, operation_ids: ids, names };
        Ok((self.store.requests_by(account.id, &selectors).await?, operation_ids))
    }
}
