//! An attempt is one try at one payment: the requests that share a key, or a single one with none.

use std::collections::HashMap;

use uuid::Uuid;

use crate::{Evidence, Key, Operation, Purchase, Request, Time};

pub struct Attempt<'e> {
    /// In order of arrival. Empty when the journal has dropped them.
    pub requests: Vec<&'e Request>,
    pub purchase: Purchase,
    /// The operations that it made, all in one request: a charge comes with its transactions.
    pub made: Vec<&'e Operation>,
    /// The request that made them.
    pub maker: Option<&'e Request>,
    /// The attempt that had this key until the gateway forgot it.
    pub heir_of: Option<usize>,
}

impl<'e> Attempt<'e> {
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

    /// The reference, or where the key is the operation's name, the key.
    pub fn name(&self) -> Option<&str> {
        match self.key() {
            Some(key) if self.purchase.is_named_by_key() => Some(&key.value),
            _ => self.purchase.reference(),
        }
    }

    /// All that is left of an attempt whose requests the journal has dropped.
    fn remains(made: Vec<&'e Operation>) -> Option<Self> {
        let first = made.iter().min_by_key(|operation| operation.kind)?;
        let purchase = Purchase {
            kind: first.kind,
            amount_cents: Some(first.amount_cents),
            identity: first.identity.clone(),
            party: None,
            description: None,
            target_id: first.parent_id,
        };
        Some(Self { requests: Vec::new(), purchase, made, maker: None, heir_of: None })
    }
}

/// Every attempt, in the order in which they began.
pub fn gather(evidence: &Evidence) -> Vec<Attempt<'_>> {
    let mut made_by: HashMap<Uuid, Vec<&Operation>> = HashMap::new();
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

    let remains =
        evidence.operations.iter().filter_map(|operation| made_by.remove(&operation.request_id));
    let mut attempts: Vec<Attempt> = remains.filter_map(Attempt::remains).collect();
    let mut by_key: HashMap<(&str, &Key), usize> = HashMap::new();
    for (request, purchase, made) in journalled {
        let scope = request.key.as_ref().map(|key| (request.profile.as_str(), key));
        let holder = scope.and_then(|scope| by_key.get(&scope).copied());
        let index = match holder {
            // A key makes operations a second time only once the gateway has forgotten it.
            Some(index) if made.is_none() || attempts[index].made.is_empty() => index,
            heir_of => {
                let purchase = purchase.clone();
                attempts.push(Attempt {
                    requests: Vec::new(),
                    purchase,
                    made: Vec::new(),
                    maker: None,
                    heir_of,
                });
                by_key.extend(scope.map(|scope| (scope, attempts.len() - 1)));
                attempts.len() - 1
            }
        };
        let attempt = &mut attempts[index];
        attempt.requests.push(request);
        if let Some(made) = made {
            (attempt.made, attempt.maker, attempt.purchase) =
                (made, Some(request), purchase.clone());
        }
    }
    attempts
}
