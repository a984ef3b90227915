//! The journal as a person reads it: one history for each purchase, with what the verdict finds in it.
//!
//! The work is bounded however long the journal is. A few requests are the seeds, and indexes lead
//! from them to the rest of their purchases and to their findings.

mod findings;
mod grouping;
mod judging;
mod loader;
mod search;

use std::collections::HashSet;
use std::sync::Arc;

pub use findings::{Coverage, Flag, VerdictView};
pub use grouping::PurchaseHistory;
use loader::HistoryLoader;
pub use search::{SearchResults, short_id};
use uuid::Uuid;

use crate::{Account, Failure, Gateway, JournalEntry, Page};

const PURCHASES_PER_PAGE: u16 = 25;
/// A page starts from at most this many requests of any kind, and as many that are not reads.
const MAX_SEEDS: u16 = 200;
/// How many pages are read in search of one that has a purchase which no newer page has shown.
const MAX_PAGES_READ: usize = 8;

pub struct Timeline {
    pub page: Page<PurchaseHistory>,
    pub coverage: Coverage,
}

impl Gateway {
    /// The histories of the newest requests before `cursor`, the latest activity first. No number of
    /// polls pushes a purchase off the page, and each purchase is on one page only.
    pub async fn timeline<'a>(
        self: &'a Arc<Self>,
        account: &'a Account,
        cursor: Option<Uuid>,
    ) -> Result<Timeline, Failure> {
        let mut timeline = self.timeline_page(account, cursor).await?;
        for _ in 1..MAX_PAGES_READ {
            let Page { items, next_cursor } = &timeline.page;
            if !items.is_empty() || next_cursor.is_none() {
                break;
            }
            timeline = self.timeline_page(account, *next_cursor).await?;
        }
        Ok(timeline)
    }

    async fn timeline_page(
        self: &Arc<Self>,
        account: &Account,
        cursor: Option<Uuid>,
    ) -> Result<Timeline, Failure> {
        let before = cursor.unwrap_or(Uuid::max());
        let mut seeds = self.store.requests_before(account.id, before, MAX_SEEDS).await?;
        let is_whole = cursor.is_none() && seeds.len() < MAX_SEEDS.into();
        let writes = seeds.iter().filter(|entry| entry.method != "GET").count();
        let mut subjects = HashSet::new();
        let on_this_page = seeds.iter().take_while(|entry| {
            subjects.insert(subject(entry));
            subjects.len() <= PURCHASES_PER_PAGE.into()
        });
        let taken = on_this_page.count();
        let has_more = taken < seeds.len() || writes >= MAX_SEEDS.into();
        seeds.truncate(taken);
        let next_cursor = seeds.last().filter(|_| has_more).map(|entry| entry.id);

        let mut timeline = HistoryLoader::new(self, account).load(seeds, Vec::new()).await?;
        if let Some(cursor) = cursor {
            // A read that is older than this has been the seed of no page.
            let horizon = self.store.request_before_newest(account.id, MAX_SEEDS).await?;
            let was_seed = |entry: &JournalEntry| {
                entry.id >= cursor && (entry.method != "GET" || Some(entry.id) > horizon)
            };
            timeline.page.items.retain(|history| !history.requests.iter().any(was_seed));
        }
        for history in &mut timeline.page.items {
            // No index leads to the requests that are about nothing, such as reads of the balance.
            let is_only_seeds = history.operations.is_empty();
            history.is_partial = (!is_whole || has_more) && (history.is_partial || is_only_seeds);
        }
        timeline.page.next_cursor = next_cursor;
        Ok(timeline)
    }

    /// The purchase that a reference names.
    fn identity<'a>(&self, profile: &str, reference: &'a str) -> &'a str {
        self.profile(profile).map_or(reference, |profile| profile.purchase_identity(reference))
    }
}

/// A rough stand-in for the request's purchase, used to count a page's purchases before they are grouped.
fn subject(entry: &JournalEntry) -> String {
    let operation = entry.operation_id.map(String::from);
    operation.or_else(|| entry.key.clone()).unwrap_or_else(|| entry.path.clone())
}
