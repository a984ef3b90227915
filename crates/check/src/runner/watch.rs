//! The account's evidence as last read, and how long it has stood still.

use std::collections::HashSet;
use std::time::Duration;

use tokio::time::Instant;
use umavez_evidence::{ArcStr, Evidence, Standing, Told};
use uuid::Uuid;

use crate::ControlError;
use crate::account::Account;
use crate::record::all_shown;

pub const SHORTEST_PAUSE: Duration = Duration::from_millis(10);
const URGENT_PAUSE: Duration = Duration::from_millis(60);
const USUAL_PAUSE: Duration = Duration::from_millis(360);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

type Lookup = (ArcStr, Option<Told>, Vec<(Uuid, Standing)>);

pub struct Watch {
    pub evidence: Evidence,
    /// Goes up whenever the evidence changes in a way that may have caused an event.
    pub version: usize,
    /// All the time spent waiting for the gateway, which is next to none on an idle machine.
    pub lag: Duration,
    /// The evidence shows all that happened before this.
    known_until: Instant,
    last_request: Instant,
    last_change: Instant,
    answered: HashSet<Uuid>,
    lookups: HashSet<Lookup>,
}

impl Watch {
    pub fn new(is_known_to_confirm: bool) -> Self {
        let (evidence, now) =
            (Evidence { is_known_to_confirm, ..Evidence::default() }, Instant::now());
        Self {
            evidence,
            version: 0,
            lag: Duration::ZERO,
            known_until: now,
            last_request: now,
            last_change: now,
            answered: HashSet::new(),
            lookups: HashSet::new(),
        }
    }

    pub async fn look(&mut self, account: &Account) -> Result<(), ControlError> {
        let asked_at = Instant::now();
        self.update(account.evidence().await?);
        // A gateway that is slow to answer this is as slow to record the client's requests. Only
        // time that is known to have been quiet may count as quiet.
        self.known_until = asked_at - asked_at.elapsed();
        self.lag += asked_at.elapsed();
        Ok(())
    }

    /// A lookup that repeats an earlier one with the same answer is no change. Otherwise an
    /// application that polls for ever would never be quiet.
    fn update(&mut self, evidence: Evidence) {
        let standings = |evidence: &Evidence| {
            Vec::from_iter(evidence.operations.iter().map(|each| each.standing))
        };
        let mut changed = standings(&evidence) != standings(&self.evidence);
        for request in evidence.requests.iter().filter(|request| request.answered_at.is_some()) {
            if self.answered.insert(request.id) {
                self.last_request = Instant::now();
                let shown = request
                    .shown
                    .iter()
                    .map(|shown| (shown.operation_id, shown.standing))
                    .collect();
                changed |= request.method != "GET"
                    || self.lookups.insert((request.path.clone(), request.told, shown));
            }
        }
        self.evidence =
            Evidence { is_known_to_confirm: self.evidence.is_known_to_confirm, ..evidence };
        if changed {
            self.version += 1;
            self.last_change = Instant::now();
        }
    }

    /// The check has done something that the client may react to.
    pub fn restart(&mut self) {
        (self.last_request, self.last_change) = (Instant::now(), Instant::now());
    }

    /// Whether an answer that reached the client showed this operation.
    pub fn was_shown(&self, operation: Uuid) -> bool {
        all_shown(&self.evidence.requests).any(|(id, _)| id == operation)
    }

    pub fn has_open_request(&self) -> bool {
        self.evidence.requests.iter().any(|request| request.answered_at.is_none())
    }

    pub fn unchanged_for(&self) -> Duration {
        self.known_until.saturating_duration_since(self.last_change)
    }

    /// Counts every request, a repeated lookup too.
    pub fn silent_for(&self) -> Duration {
        self.known_until.saturating_duration_since(self.last_request.max(self.last_change))
    }

    /// Many trials are watched at once, so one in which nothing happens is read less and less often.
    pub fn pause(&self, is_urgent: bool) -> Duration {
        self.unchanged_for()
            .clamp(if is_urgent { URGENT_PAUSE } else { USUAL_PAUSE }, LONGEST_PAUSE)
    }
}
