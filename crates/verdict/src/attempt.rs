//! An attempt is one try at one payment: the requests that share a key, or a single one with none.

use std::collections::HashMap;
use std::sync::Arc;

use smallvec::SmallVec;
use uuid::Uuid;

use crate::{Evidence, Key, Operation, Purchase, Request, Stage, Time};

type Operations<'e> = SmallVec<[&'e Operation; 2]>;

pub struct PaymentAttempt<'e> {
    /// In order of arrival. Empty when the journal has dropped them.
    pub requests: SmallVec<[&'e Request; 2]>,
    pub purchase: Arc<Purchase>,
    /// The operations that it made, all in one request: a charge comes with its transactions.
    pub made: Operations<'e>,
    /// The request that made them.
    pub creator: Option<&'e Request>,
    /// The attempt that had this key until the gateway forgot it.
    pub previous_use: Option<usize>,
}

impl<'e> PaymentAttempt<'e> {
    pub fn key(&self) -> Option<&'e Key> {
        self.requests.first()?.key.as_ref()
    }

    pub fn began_at(&self) -> Time {
        self.requests.first().map_or(Time::MIN_UTC, |request| request.arrived_at)
    }

    /// What it made of the kind that it asked for: the charge, without its transactions.
    pub fn payments(&self) -> impl Iterator<Item = &'e Operation> {
        self.made.iter().copied().filter(|operation| operation.kind == self.purchase.kind)
    }

    /// A charge stays open when its transactions fail, so a charge that has any is judged by them.
    pub fn left_something_live(&self) -> bool {
        let counts = |made: &&&Operation| made.moves_money() || self.made.len() == 1;
        self.made.iter().filter(counts).any(|made| made.standing.is_live())
    }

    pub fn is_named_by_key(&self) -> bool {
        self.requests.first().is_some_and(|request| request.named_by_key)
    }

    /// The purchase's identity, unless it is blank.
    pub fn identity(&self) -> Option<&str> {
        self.purchase.identity.as_deref().filter(|identity| !identity.trim().is_empty())
    }

    /// What a lookup would ask for: the reference, or where the key is saved as one, the key.
    pub fn name(&self) -> Option<&str> {
        match self.key() {
            Some(key) if self.is_named_by_key() => Some(&key.value),
            _ => self.identity(),
        }
    }

    /// An attempt known only by its operations, because the journal has dropped its requests.
    fn without_requests(made: Operations<'e>) -> Option<Self> {
        let first = made.iter().min_by_key(|operation| operation.kind)?;
        let purchase = Arc::new(Purchase {
            kind: first.kind,
            stage: Stage::Whole,
            amount_cents: Some(first.amount_cents),
            currency: Some(first.currency),
            identity: first.identity.as_deref().map(str::to_owned),
            party: None,
            description: None,
            target_id: first.parent_id,
        });
        Some(Self { requests: SmallVec::new(), purchase, made, creator: None, previous_use: None })
    }
}

/// Every attempt, in the order in which they began.
pub fn gather(evidence: &Evidence) -> Vec<PaymentAttempt<'_>> {
    let mut made_by: HashMap<Uuid, Operations> = HashMap::new();
    for operation in &evidence.operations {
        made_by.entry(operation.request_id).or_default().push(operation);
    }
    let journalled: Vec<_> = evidence
        .requests
        .iter()
        .filter_map(|request| {
            Some((request, request.purchase.as_ref()?, made_by.remove(&request.id)))
        })
        .collect();

    let without_requests =
        evidence.operations.iter().filter_map(|operation| made_by.remove(&operation.request_id));
    let mut attempts: Vec<PaymentAttempt> =
        without_requests.filter_map(PaymentAttempt::without_requests).collect();
    drop(made_by);
    attempts.reserve_exact(journalled.len());
    let mut by_key: HashMap<(&str, &Key), usize> = HashMap::new();
    for (request, purchase, made) in journalled {
        let scope = request.key.as_ref().map(|key| (request.profile.as_str(), key));
        let holder = scope.and_then(|scope| by_key.get(&scope).copied());
        let index = match holder {
            // A key makes operations a second time only once the gateway has forgotten it.
            Some(index) if made.is_none() || attempts[index].made.is_empty() => index,
            previous_use => {
                let purchase = purchase.clone();
                attempts.push(PaymentAttempt {
                    requests: SmallVec::new(),
                    purchase,
                    made: SmallVec::new(),
                    creator: None,
                    previous_use,
                });
                by_key.extend(scope.map(|scope| (scope, attempts.len() - 1)));
                attempts.len() - 1
            }
        };
        let attempt = &mut attempts[index];
        attempt.requests.push(request);
        if let Some(made) = made {
            (attempt.made, attempt.creator, attempt.purchase) =
                (made, Some(request), purchase.clone());
        }
    }
    attempts
}
