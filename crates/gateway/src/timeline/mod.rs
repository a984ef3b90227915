//! The journal as a person reads it: one history for each purchase, with what the verdict finds in it.
//!
//! The work is bounded however long the journal is. A few requests are the seeds; indexes lead from
//! them to the rest of their purchases; and only the window of journal around them is judged.

mod findings;
mod grouping;
mod loader;

use std::collections::HashSet;

pub use grouping::PurchaseHistory;
use loader::HistoryLoader;
use umavez_postgres::RequestSelectors;
use umavez_verdict::{Criteria, Verdict};
use uuid::Uuid;

use crate::{Account, Failure, Gateway, JournalEntry, Page};

const PURCHASES_PER_PAGE: usize = 25;
const MAX_SEEDS: u16 = 200;
/// How far the judged window goes on either side of the seeds.
const MARGIN: u16 = 200;
/// How many requests [`Gateway::recent_verdict`] judges.
pub const RECENT_REQUESTS: u16 = 1_000;

impl Gateway {
    /// The histories of the newest requests before `cursor`, the latest activity first.
    pub async fn timeline(
        &self,
        account: &Account,
        cursor: Option<Uuid>,
    ) -> Result<Page<PurchaseHistory>, Failure> {
        let (mut loader, cursor) =
            (HistoryLoader::new(self, account), cursor.unwrap_or(Uuid::max()));
        let window = loader.read_window(cursor, MAX_SEEDS + MARGIN, MARGIN).await?;
        let older = Vec::from_iter(window.requests.iter().rev().filter(|entry| entry.id < cursor));
        let mut subjects = HashSet::new();
        let seeds = older.iter().take(MAX_SEEDS.into()).take_while(|entry| {
            subjects.insert(subject(entry));
            subjects.len() <= PURCHASES_PER_PAGE
        });
        let seeds = Vec::from_iter(seeds.map(|&entry| entry.clone()));
        let next_cursor = seeds.last().filter(|_| seeds.len() < older.len()).map(|entry| entry.id);
        let seed_ids = Vec::from_iter(seeds.iter().map(|entry| entry.id));
        loader.load_related(seeds, Vec::new()).await?;
        Ok(Page { items: loader.histories(window, &seed_ids).await?, next_cursor })
    }

    /// The histories with this key, reference, or id of a request or operation. Failing those, the
    /// ones whose reference starts with it.
    pub async fn search(
        &self,
        account: &Account,
        text: &str,
    ) -> Result<Vec<PurchaseHistory>, Failure> {
        let ids = Vec::from_iter(Uuid::try_parse(text));
        // The journal has a UUID key in one spelling, whichever the client sent.
        let keys = ids.iter().map(Uuid::to_string).chain([text.to_owned()]).collect();
        let selectors =
            RequestSelectors { request_ids: ids.clone(), keys, operation_ids: ids.clone() };
        let seeds = self.store.requests_by(account.id, &selectors).await?;
        let mut named = self.store.by_reference_prefix(account.id, &[text.to_owned()]).await?;
        let is_exact = |profile: &str, reference: &str| {
            reference == text || self.identity(profile, reference) == text
        };
        if !seeds.is_empty() || named.iter().any(|each| is_exact(&each.profile, &each.reference)) {
            named.retain(|each| is_exact(&each.profile, &each.reference));
        }
        let operation_ids = Vec::from_iter(named.iter().map(|each| each.id).chain(ids));
        let seed_ids = seeds.iter().map(|entry| entry.id).chain(operation_ids.iter().copied());
        let mut seed_ids = Vec::from_iter(seed_ids);
        seed_ids.sort_unstable_by(|a, b| b.cmp(a));

        let mut loader = HistoryLoader::new(self, account);
        loader.load_related(seeds, operation_ids).await?;
        let window = match loader.newest_purchase() {
            Some(id) => loader.read_window(id, MARGIN, MARGIN + 1).await?,
            None => findings::JournalWindow::default(),
        };
        loader.histories(window, &seed_ids).await
    }

    /// The verdict on the newest requests, and whether those are all that the account has.
    pub async fn recent_verdict(&self, account: &Account) -> Result<(Verdict, bool), Failure> {
        let after = self.store.request_before_newest(account.id, RECENT_REQUESTS).await?;
        Ok((self.judge(account, after, Criteria::default()).await?.value, after.is_none()))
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
