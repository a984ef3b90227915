//! Arranges a purchase's history by key, and folds the requests that only repeat one another.

use std::collections::BTreeMap;

use umavez_domain::{Resource, Standing};
use umavez_gateway::{Decision, EventSummary, JournalEntry, PurchaseHistory};
use uuid::Uuid;

/// The requests with one key, or one payment with none, and all that followed from them.
#[derive(Default)]
pub struct Attempt<'a> {
    pub first: Option<&'a JournalEntry>,
    /// Ids are in the order of real time, which also holds between requests and events.
    steps: BTreeMap<Uuid, Step<'a>>,
    pub operations: Vec<&'a Resource>,
}

#[derive(Clone, Copy)]
pub enum Step<'a> {
    /// The first of `times` requests that asked the same and were told the same.
    Request {
        entry: &'a JournalEntry,
        times: usize,
    },
    Event(&'a EventSummary),
}

pub fn of(history: &PurchaseHistory) -> Vec<Attempt<'_>> {
    let mut attempts: Vec<Attempt> = Vec::new();
    let holder_of = |attempts: &[Attempt], operation_id: Uuid| {
        let operation = history.operations.iter().find(|each| each.id() == operation_id)?;
        attempts.iter().position(|each| each.steps.contains_key(&operation.meta().request_id))
    };
    for entry in &history.requests {
        let is_like = |each: &Attempt| {
            each.first.is_some_and(|first| {
                first.key == entry.key && (entry.key.is_some() || first.purchase.is_none())
            })
        };
        let position = match (&entry.key, &entry.purchase) {
            (None, Some(_)) => None,
            (Some(_), _) => attempts.iter().position(is_like),
            (None, None) => entry
                .operation_id
                .or(entry.target_id)
                .and_then(|id| holder_of(&attempts, id))
                .or_else(|| attempts.iter().position(is_like)),
        };
        let attempt = get_or_add(&mut attempts, position);
        attempt.first.get_or_insert(entry);
        attempt.steps.insert(entry.id, Step::Request { entry, times: 1 });
    }
    for operation in &history.operations {
        let home = holder_of(&attempts, operation.id()).unwrap_or(attempts.len());
        get_or_add(&mut attempts, Some(home)).operations.push(operation);
        for event in history.events.iter().filter(|event| event.operation_id == operation.id()) {
            let cause = last_to_change(history, operation, event.id);
            let position = attempts.iter().position(|each| each.steps.contains_key(&cause));
            attempts[position.unwrap_or(home)].steps.insert(event.id, Step::Event(event));
        }
    }
    attempts
}

/// The last request before the id `before` that made or changed the operation, as a capture under a
/// key of its own does. A request to its charge counts, unless it made another transaction.
fn last_to_change(history: &PurchaseHistory, operation: &Resource, before: Uuid) -> Uuid {
    let made_one = |id| history.operations.iter().any(|each| each.meta().request_id == id);
    let changes = history.requests.iter().filter(|entry| {
        let is_on_parent = || entry.operation_id == operation.parent_id() && !made_one(entry.id);
        let is_on_it = entry.operation_id.is_some_and(|id| id == operation.id() || is_on_parent());
        entry.id < before && entry.decision.ran() && entry.status.is_some() && is_on_it
    });
    changes.map(|entry| entry.id).fold(operation.meta().request_id, Ord::max)
}

/// The attempt at `position`. With no position, or one past the end, it adds a new attempt.
fn get_or_add<'v, 'a>(
    attempts: &'v mut Vec<Attempt<'a>>,
    position: Option<usize>,
) -> &'v mut Attempt<'a> {
    let position = position.unwrap_or(attempts.len());
    attempts.resize_with(attempts.len().max(position + 1), Attempt::default);
    &mut attempts[position]
}

impl<'a> Attempt<'a> {
    /// In order. Among polls with nothing else between them, those that are alike are one step.
    pub fn steps(&self) -> Vec<Step<'a>> {
        let (mut folded, mut run_start) = (Vec::new(), 0);
        for &step in self.steps.values() {
            let Some(poll) = step.as_poll() else {
                folded.push(step);
                run_start = folded.len();
                continue;
            };
            let run = &mut folded[run_start..];
            match run.iter_mut().find(|earlier| earlier.as_poll().as_ref() == Some(&poll)) {
                Some(Step::Request { times, .. }) => *times += 1,
                _ => folded.push(step),
            }
        }
        folded
    }
}

/// What a poll asked, and what it was told.
#[derive(PartialEq, Hash)]
pub struct Poll<'a> {
    method: &'a str,
    path: &'a str,
    query: Option<&'a str>,
    decision: Decision,
    status: Option<u16>,
    shown: &'a [(Uuid, Standing)],
}

impl<'a> Step<'a> {
    /// A poll is a read, or a retry that changed nothing, whose answer arrived in the usual way.
    pub fn as_poll(self) -> Option<Poll<'a>> {
        let Self::Request { entry, .. } = self else { return None };
        let JournalEntry { method, path, query, decision, status, shown, .. } = entry;
        let is_idle = matches!(decision, Decision::Read | Decision::Replayed | Decision::InFlight);
        (is_idle && entry.delivered && entry.faults.is_empty()).then(|| Poll {
            method,
            path,
            query: query.as_deref(),
            decision: *decision,
            status: *status,
            shown,
        })
    }
}
