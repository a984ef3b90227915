//! Leaves out of a long history the purchases that can take no part in a finding, so that the
//! memory of a verdict follows what went wrong, and not the size of the account.
//!
//! A request is *calm* if it had a key, named no other operation, and was answered at once with a
//! payment that is paid or payable. That leaves the client in no doubt, so it matters only beside
//! another request: one with its key or its name, one that looks like it and was not calm, or one
//! aimed at what it made. A [`Survey`] sets each calm request aside, and keeps only the hashes of those
//! marks. Its [`Selection`] then says which must be read again. Two hashes that collide only keep more.
//!
//! It is not for a verdict with expectations, which any one purchase can fail.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use uuid::Uuid;

use crate::{Decision, Key, Kind, Operation, Purchase, Request, Standing, Told};

/// Something that can tie one purchase to another.
#[derive(Hash)]
enum Mark<'a> {
    Key(&'a Key),
    Name(&'a str),
    /// The kind, amount, target and party.
    Appearance(Kind, Option<i64>, Option<Uuid>, Option<&'a str>),
    Operation(Uuid),
    Request(Uuid),
}

type Hash = u64;

/// The first reading of a history: every request, and every operation that has a name.
#[derive(Default)]
pub struct Survey {
    hasher: RandomState,
    /// Each calm request's key, with its id.
    set_aside: Vec<(Hash, Uuid)>,
    /// Each calm request's key, with each of its marks.
    marks: Vec<(Hash, Hash)>,
    /// Names and keys, each with a request that paid under it.
    uses: Vec<(Hash, Hash)>,
    /// The keys and operations of which the client may have been in doubt.
    doubted: HashSet<Hash>,
    /// Whatever has one of these marks is kept.
    wanted: HashSet<Hash>,
}

/// What to keep in the second reading.
pub struct Selection {
    /// The requests that were set aside, and are needed after all.
    pub needed: Vec<Uuid>,
    /// The lowest and the highest id of those that were set aside.
    pub set_aside: Option<(Uuid, Uuid)>,
    hasher: RandomState,
    wanted: HashSet<Hash>,
}

impl Survey {
    /// False if the request is set aside.
    pub fn keeps_request(&mut self, request: &Request) -> bool {
        let hash = |mark: Mark<'_>| self.hasher.hash_one(mark);
        let own = hash(Mark::Request(request.id));
        let key = request.key.as_ref().map(|key| hash(Mark::Key(key)));
        let purchase = request.purchase.as_deref();
        let name = purchase.and_then(|each| Some(hash(Mark::Name(each.identity.as_deref()?))));
        let marks =
            [own].into_iter().chain(name).chain(purchase.map(|each| hash(appearance(each))));
        let shown =
            request.shown.iter().map(|each| (hash(Mark::Operation(each.operation_id)), each));

        let Some(key) = key.filter(|_| is_calm(request)) else {
            let target = purchase.and_then(|purchase| purchase.target_id);
            self.wanted.extend(marks.chain(target.map(|id| hash(Mark::Operation(id)))));
            let undecided = shown.filter(|(_, shown)| shown.standing == Standing::Undecided);
            self.doubted.extend(undecided.map(|(operation, _)| operation).chain(key));
            return true;
        };
        let marks = marks.chain(shown.map(|(operation, _)| operation));
        self.marks.extend(marks.map(|mark| (key, mark)));
        if request.decision == Decision::Executed {
            self.uses.extend(name.into_iter().chain([key]).map(|mark| (mark, own)));
        }
        self.set_aside.push((key, request.id));
        false
    }

    pub fn add_operation(&mut self, operation: &Operation) {
        let hash = |mark: Mark<'_>| self.hasher.hash_one(mark);
        if let Some(name) = &operation.identity {
            self.uses.push((hash(Mark::Name(name)), hash(Mark::Request(operation.request_id))));
        }
    }

    pub fn finish(self) -> Selection {
        let Self { hasher, set_aside, marks, mut uses, mut doubted, mut wanted } = self;
        let keys_with = |set: &HashSet<Hash>| {
            let found = marks.iter().filter(|(key, mark)| set.contains(key) || set.contains(mark));
            HashSet::<Hash>::from_iter(found.map(|(key, _)| *key))
        };

        // A name or a key that paid more than once.
        uses.sort_unstable();
        uses.dedup();
        wanted.extend(uses.windows(2).filter(|two| two[0].0 == two[1].0).map(|two| two[0].0));

        // A calm request under a key that was in doubt, or whose first use the journal has dropped,
        // makes its own marks wanted.
        let has_paid = |key: &Hash| uses.binary_search_by_key(key, |(mark, _)| *mark).is_ok();
        doubted.extend(set_aside.iter().map(|(key, _)| *key).filter(|key| !has_paid(key)));
        let in_doubt = keys_with(&doubted);
        wanted.extend(marks.iter().filter(|(key, _)| in_doubt.contains(key)).map(|pair| pair.1));

        let payers = uses.iter().filter(|(mark, _)| wanted.contains(mark));
        wanted.extend(Vec::from_iter(payers.map(|(_, request)| *request)));

        // The requests of one key stay together.
        let kept = keys_with(&wanted);
        let needed = set_aside.iter().filter(|(key, _)| kept.contains(key)).map(|(_, id)| *id);
        let needed = Vec::from_iter(needed);
        wanted.extend(needed.iter().map(|id| hasher.hash_one(Mark::Request(*id))));
        let ids = set_aside.iter().map(|(_, id)| *id);
        Selection { needed, set_aside: ids.clone().min().zip(ids.max()), hasher, wanted }
    }
}

impl Selection {
    /// A parent must be offered before its children.
    pub fn keeps_operation(&mut self, operation: &Operation) -> bool {
        let is_kept =
            self.wanted.contains(&self.hasher.hash_one(Mark::Request(operation.request_id)))
                || operation.parent_id.is_some_and(|parent| self.keeps_news_of(parent));
        if is_kept {
            self.wanted.insert(self.hasher.hash_one(Mark::Operation(operation.id)));
        }
        is_kept
    }

    /// Whether it matters what a webhook said of this operation. Every operation must have been offered.
    pub fn keeps_news_of(&self, operation_id: Uuid) -> bool {
        self.wanted.contains(&self.hasher.hash_one(Mark::Operation(operation_id)))
    }
}

fn is_calm(request: &Request) -> bool {
    let is_settled = |standing| matches!(standing, Standing::Paid | Standing::Payable);
    matches!(request.decision, Decision::Executed | Decision::Replayed)
        && request.purchase.as_ref().is_some_and(|purchase| purchase.target_id.is_none())
        && matches!(request.answer(), Some((Told::Accepted, _)))
        && request.faults.is_empty()
        && request.retry_after_seconds.is_none()
        && !request.shown.is_empty()
        && request.shown.iter().all(|shown| is_settled(shown.standing))
}

fn appearance(purchase: &Purchase) -> Mark<'_> {
    Mark::Appearance(
        purchase.kind,
        purchase.amount_cents,
        purchase.target_id,
        purchase.party.as_deref(),
    )
}
