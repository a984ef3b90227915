//! What one order takes when nothing goes wrong.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use umavez_evidence::{ArcStr, Evidence, Kind, Method, Operation, Request, Role, Standing};
use umavez_verdict::{Expectation, Movement, amounts_of};
use uuid::Uuid;

use super::prices::Price;
use crate::Plan;
use crate::client::ShopState;
use crate::record::{Record, Run, all_shown, money_requests, names_in};
use crate::sequence::place_of;

pub struct Baseline {
    /// The places of the money routes, in order of first use.
    pub routes: Vec<String>,
    pub took: Duration,
    /// The price of each operation of each kind, the smallest first.
    pub(super) prices: BTreeMap<Kind, Vec<Price>>,
    /// How the order is paid.
    pub(super) methods: Vec<Method>,
    /// How many operations of each kind end paid.
    paid: BTreeMap<Kind, usize>,
    pub expected: Vec<Expectation>,
    /// A receiver acknowledged an event.
    pub has_receiver: bool,
    /// The check starts the application, and so can crash it.
    pub has_application: bool,
    /// The places of the routes whose operations wait for a payer.
    pub payer_routes: HashSet<String>,
    /// The payment was made after the command had exited.
    pub is_background: bool,
    pub confirms_plans: bool,
    pub state: Option<ShopState>,
    /// Its keys and references.
    pub names: HashSet<ArcStr>,
    pub(super) unknown_fields: HashSet<ArcStr>,
    /// How far each operation had come when the client last saw it.
    pub(super) progress: Vec<(Kind, Progress)>,
    attempts: BTreeMap<String, usize>,
    nouns: BTreeMap<Kind, ArcStr>,
}

/// How far an operation has come towards moving its money.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    None,
    /// A payout or refund is on its way, as all of them are for a moment.
    Sending,
    Payable,
    Paid,
}

impl Baseline {
    pub fn of(plan: &Plan, clean: &Record) -> Self {
        let evidence = clean.evidence();
        let mut seen = HashSet::new();
        let taken = taken(evidence);
        let prices_of = |operations: &[&Operation]| {
            let mut prices = Vec::from_iter(operations.iter().map(|each| Price::of(each)));
            prices.sort_unstable_by_key(|price| price.cents);
            prices
        };
        let paid_among =
            |operations: &[&Operation]| operations.iter().filter(|each| is_paid(each)).count();
        let is_declared =
            |movement| plan.criteria.expected.iter().any(|each| each.movement == movement);
        let found = movements(evidence).into_iter().filter(|each| !is_declared(each.movement));
        Self {
            routes: money_requests(&evidence.requests)
                .map(place_of)
                .filter(|route| seen.insert(route.clone()))
                .collect(),
            took: clean.exits().map(|exit| exit.took).sum(),
            prices: taken.iter().map(|(&kind, all)| (kind, prices_of(all))).collect(),
            methods: taken.values().flatten().filter_map(|each| each.method).collect(),
            paid: taken.iter().map(|(&kind, all)| (kind, paid_among(all))).collect(),
            expected: plan.criteria.expected.iter().copied().chain(found).collect(),
            has_receiver: plan.webhook_url.is_some() || clean.has_acknowledged_event(),
            has_application: plan.start.is_some(),
            payer_routes: money_requests(&evidence.requests)
                .filter(|request| {
                    clean.runs.iter().any(|run| run.payer_requests.contains(&request.id))
                })
                .map(place_of)
                .collect(),
            is_background: clean.runs.iter().any(Run::went_on_in_background),
            confirms_plans: evidence.confirms_plans(),
            nouns: evidence.operations.iter().map(|each| (each.kind, each.noun.clone())).collect(),
            state: clean.final_state(),
            names: money_requests(&evidence.requests).flat_map(names_in).collect(),
            unknown_fields: evidence
                .requests
                .iter()
                .flat_map(|request| request.ignored_fields.iter().cloned())
                .collect(),
            progress: progress_shown(&evidence.requests, evidence),
            attempts: attempts(evidence),
        }
    }

    /// The profile's word for a kind of operation that an order makes.
    pub(super) fn noun(&self, kind: Kind) -> &str {
        self.nouns.get(&kind).map_or(kind.noun(), ArcStr::as_str)
    }

    /// The kinds of operation that an order makes.
    pub(super) fn kinds(&self) -> impl DoubleEndedIterator<Item = Kind> {
        self.prices.keys().copied()
    }

    pub(super) fn count(&self, kind: Kind) -> usize {
        self.prices.get(&kind).map_or(0, Vec::len)
    }

    /// The authorizations of this kind that the clean run would have captured.
    pub(super) fn uncaptured<'e>(&self, evidence: &'e Evidence, kind: Kind) -> Vec<&'e Operation> {
        let left_open = self.count(kind) - self.paid.get(&kind).copied().unwrap_or_default();
        let of_kind = evidence.operations.iter().filter(|each| each.kind == kind);
        of_kind.filter(|each| each.awaits_capture()).skip(left_open).collect()
    }

    /// The first kind of which the evidence has fewer operations, or less advanced ones, than an
    /// order makes.
    pub(super) fn lacking_kind(&self, evidence: &Evidence) -> Option<Kind> {
        let taken = taken(evidence);
        self.kinds().find(|&kind| {
            taken.get(&kind).map_or(0, Vec::len)
                < self.count(kind) + self.uncaptured(evidence, kind).len()
        })
    }

    /// Whether the evidence has all the operations that an order makes, and all that `--expect` declares.
    pub fn is_completed_in(&self, evidence: &Evidence) -> bool {
        let made = movements(evidence);
        let is_made = |wanted: &Expectation| {
            let count = |all| amounts_of(all, wanted.movement).len();
            count(&made) >= count(&self.expected)
        };
        self.lacking_kind(evidence).is_none() && self.expected.iter().all(is_made)
    }

    /// An order may be paid in equal parts, and the next part looks like a retry of one in doubt. It
    /// was none if no route got more attempts than in the clean run.
    pub(super) fn accounts_for(&self, evidence: &Evidence) -> bool {
        attempts(evidence).iter().all(|(route, count)| Some(count) <= self.attempts.get(route))
    }
}

/// How many attempts each money route got: one for each key, and one for each request with none.
fn attempts(evidence: &Evidence) -> BTreeMap<String, usize> {
    let (mut keys, mut by_route) = (HashSet::new(), BTreeMap::new());
    for request in money_requests(&evidence.requests) {
        if request.key.as_ref().is_none_or(|key| keys.insert(key)) {
            *by_route.entry(place_of(request)).or_default() += 1;
        }
    }
    by_route
}

/// Whether the operation has moved its money, even if that was given back later.
pub fn is_paid(operation: &Operation) -> bool {
    matches!(operation.standing, Standing::Paid | Standing::Refunded)
}

/// The operations that took money or still may. A refunded one took it, and its refund is counted too.
pub fn taken(evidence: &Evidence) -> BTreeMap<Kind, Vec<&Operation>> {
    let standings = evidence.standings();
    let mut by_kind: BTreeMap<Kind, Vec<&Operation>> = BTreeMap::new();
    for operation in &evidence.operations {
        if standings[&operation.id].is_live() || standings[&operation.id] == Standing::Refunded {
            by_kind.entry(operation.kind).or_default().push(operation);
        }
    }
    by_kind
}

/// The same as payments, refunds and payouts. A charge counts only in a flow that never pays it.
pub fn movements(evidence: &Evidence) -> Vec<Expectation> {
    let has_transactions = evidence.operations.iter().any(|each| each.has_role(Role::Attempt));
    let operations = taken(evidence)
        .into_values()
        .flatten()
        .filter(|each| each.moves_money() || !has_transactions);
    operations
        .map(|each| Expectation {
            movement: Movement::of(each.kind),
            amount_cents: each.amount_cents,
        })
        .collect()
}

/// Each operation as these requests' answers last showed it to the client.
pub fn last_shown(requests: &[Request]) -> HashMap<Uuid, Standing> {
    all_shown(requests).collect()
}

/// How far each operation had come, by these requests' answers or by an event that was acknowledged.
pub fn progress_shown(requests: &[Request], evidence: &Evidence) -> Vec<(Kind, Progress)> {
    let answers = last_shown(requests);
    let progress = |operation: &Operation| {
        let events = evidence.deliveries.iter().flat_map(|delivery| &delivery.shown);
        let events = events.filter(|shown| shown.operation_id == operation.id);
        let standings = events.map(|shown| &shown.standing).chain([answers.get(&operation.id)?]);
        let progress = standings.map(|standing| match standing {
            Standing::Paid | Standing::Refunded => Progress::Paid,
            Standing::Payable => Progress::Payable,
            Standing::Undecided if operation.routine => Progress::Sending,
            _ => Progress::None,
        });
        Some((operation.kind, progress.max()?))
    };
    evidence.operations.iter().filter_map(progress).collect()
}
