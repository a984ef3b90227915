//! Sorts requests, operations, events and findings into one history for each purchase.

use std::collections::HashMap;

use umavez_domain::Resource;
use umavez_postgres::EventSummary;
use umavez_verdict::Rule;
use uuid::Uuid;

use super::Flag;
use super::loader::operations_of;
use crate::{JournalEntry, RequestHold};

/// Requests and operations come oldest first, and flags the gravest first.
#[derive(Default)]
pub struct PurchaseHistory {
    pub requests: Vec<JournalEntry>,
    /// A charge's transactions are here by themselves too.
    pub operations: Vec<Resource>,
    pub events: Vec<EventSummary>,
    pub holds: Vec<RequestHold>,
    pub flags: Vec<Flag>,
    /// It may have more reads and repeats than are here.
    pub is_partial: bool,
}

/// Whatever shares one of these is in one history.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Link {
    Id(Uuid),
    Key {
        profile: String,
        key: String,
    },
    Name {
        profile: String,
        name: String,
    },
    /// For what is about no purchase, such as reads of the balance.
    Path(String),
}

/// The histories in `all` that hold one of `seeds`, in the order of the seeds.
pub fn by_purchase(all: PurchaseHistory, seeds: &[Uuid]) -> Vec<PurchaseHistory> {
    let mut links = Links::default();
    for entry in &all.requests {
        links.join(entry.id, links_of(entry));
    }
    for operation in &all.operations {
        let related = operation.parent_id().into_iter().chain([operation.meta().request_id]);
        links.join(operation.id(), related.map(Link::Id));
    }
    for Flag { finding, .. } in &all.flags {
        if let (true, [first, rest @ ..]) = (joins_requests(finding.rule), &finding.request_ids[..])
        {
            links.join(*first, rest.iter().copied().map(Link::Id));
        }
    }

    let mut positions: HashMap<usize, usize> = HashMap::new();
    for &seed in seeds {
        let next = positions.len();
        positions.entry(links.group(Link::Id(seed))).or_insert(next);
    }
    let mut histories = Vec::from_iter((0..positions.len()).map(|_| PurchaseHistory::default()));
    let mut position = |id: Uuid| positions.get(&links.group(Link::Id(id))).copied();
    for entry in all.requests {
        if let Some(position) = position(entry.id) {
            histories[position].requests.push(entry);
        }
    }
    for operation in all.operations {
        if let Some(position) = position(operation.id()) {
            histories[position].operations.push(operation);
        }
    }
    for event in all.events {
        if let Some(position) = position(event.operation_id) {
            histories[position].events.push(event);
        }
    }
    for hold in all.holds {
        if let Some(position) = position(hold.request_id) {
            histories[position].holds.push(hold);
        }
    }
    for flag in all.flags {
        let ids = &flag.finding.request_ids;
        let mut touched = Vec::from_iter(ids.iter().filter_map(|&id| position(id)));
        touched.sort_unstable();
        touched.dedup();
        touched.into_iter().for_each(|position| histories[position].flags.push(flag.clone()));
    }
    histories.retain(|history| !history.requests.is_empty() || !history.operations.is_empty());
    histories
}

/// With a new key and no reference, only the verdict can tell that it was the same purchase.
pub fn joins_requests(rule: Rule) -> bool {
    matches!(rule, Rule::DuplicatePayment | Rule::NewKeyAfterUnknownOutcome)
}

fn links_of(entry: &JournalEntry) -> Vec<Link> {
    let profile = || entry.profile.clone();
    let mut links = Vec::from_iter(operations_of(entry).map(Link::Id));
    links.extend(entry.key.clone().map(|key| Link::Key { profile: profile(), key }));
    links.extend(
        entry.order_name().map(|name| Link::Name { profile: profile(), name: name.into() }),
    );
    if links.is_empty() && entry.purchase.is_none() {
        links.push(Link::Path(entry.path.clone()));
    }
    links
}

/// Disjoint sets of links.
#[derive(Default)]
struct Links {
    numbers: HashMap<Link, usize>,
    parents: Vec<usize>,
}

impl Links {
    fn join(&mut self, id: Uuid, links: impl IntoIterator<Item = Link>) {
        for link in links {
            let (one, other) = (self.group(Link::Id(id)), self.group(link));
            self.parents[one] = other;
        }
    }

    fn group(&mut self, link: Link) -> usize {
        let mut number = *self.numbers.entry(link).or_insert_with(|| {
            self.parents.push(self.parents.len());
            self.parents.len() - 1
        });
        while self.parents[number] != number {
            number = self.parents[number];
        }
        number
    }
}
