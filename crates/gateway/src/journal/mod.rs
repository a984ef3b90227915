//! A request's journal entry while it is being filled in.
//!
//! The journal must never claim a delivery that did not happen, since the verdict would then
//! believe that the client knew the outcome. A payment's entry commits with the payment, before
//! anything is sent, so it is stored as unconfirmed and reads as undelivered. The gateway confirms
//! it just before it sends the answer. If the commit's reply is lost, or the gateway dies, the entry
//! stays unconfirmed.

mod explanation;

use chrono::Utc;
pub(crate) use explanation::{Explainer, Explanation};
use serde_json::value::RawValue;
use umavez_evidence::Told;
use umavez_postgres::{Store, StoreError};
use uuid::Uuid;

use crate::outcome::{Outcome, Start};
use crate::{Account, Answer, Bodies, Cause, Decision, Failure, JournalEntry};

/// Larger responses are journalled by their length alone.
const MAX_JOURNALLED_RESPONSE_BYTES: usize = 16 * 1024;
/// Clients poll lists, and storing each page would cost more than reading it.
const MAX_JOURNALLED_READ_BYTES: usize = 4 * 1024;

/// How every PNG begins, in Base64.
const PNG_START: &str = "iVBORw0KGgo";

pub(crate) struct RequestLog {
    pub entry: JournalEntry,
    pub bodies: Bodies,
    explainer: Explainer,
    /// What an error answer tells the client, where the outcome says more than its status can.
    error_means: Option<Told>,
    /// What the profile says that its answer means, which outranks the status and the outcome.
    stated_meaning: Option<Told>,
    /// The journal has the entry as it stands here.
    pub is_stored: bool,
    /// The entry was sent with a commit, so the journal may hold it as unconfirmed.
    pub needs_confirming: bool,
}

impl RequestLog {
    pub fn new(entry: JournalEntry, explainer: Explainer) -> Self {
        let bodies = Bodies::default();
        Self {
            entry,
            bodies,
            explainer,
            error_means: None,
            stated_meaning: None,
            is_stored: false,
            needs_confirming: false,
        }
    }

    pub fn start(&mut self, start: Start, operation_id: Uuid) {
        self.entry.operation_id = Some(operation_id);
        self.say(self.explainer.start(start));
    }

    pub fn explain(&mut self, outcome: &Outcome) {
        if let Some(explanation) = self.explainer.outcome(outcome, self.entry.decision) {
            self.say(explanation);
        }
        self.error_means = error_meaning(outcome);
        self.note_meaning();
    }

    /// Does nothing if the request got far enough to have its own explanation.
    pub fn explain_refusal(&mut self, failure: &Failure) {
        if self.entry.explanation.is_empty() {
            self.say(self.explainer.refusal(failure));
            self.error_means = failure_meaning(failure);
        }
    }

    pub fn say(&mut self, Explanation { decision, rule, text }: Explanation) {
        self.entry.decision = decision;
        self.entry.rule = rule.into();
        self.entry.explanation = text;
    }

    pub fn note_answer(&mut self, answer: &Answer) {
        let Self { entry, bodies, .. } = self;
        entry.status = Some(answer.status);
        entry.error_code = answer.error_code.as_deref().map(str::to_owned);
        entry.retry_after_seconds = answer.retry_after_seconds;
        entry.shown.clone_from(&answer.shown);
        bodies.response_bytes = answer.body.as_ref().map_or(0, |body| body.get().len());
        let limit = if entry.decision == Decision::Read {
            MAX_JOURNALLED_READ_BYTES
        } else {
            MAX_JOURNALLED_RESPONSE_BYTES
        };
        bodies.response = answer
            .body
            .as_ref()
            .filter(|_| bodies.response_bytes <= limit)
            .map(|body| without_images(body));
        self.stated_meaning = answer.told;
        self.note_meaning();
    }

    /// Only statuses that mean the same in all of HTTP are read here. Providers disagree on the rest.
    fn note_meaning(&mut self) {
        let usual = self.entry.status.map(|status| match (status, self.error_means) {
            (202, _) => Told::Undecided,
            (..400, _) => Told::Accepted,
            (500.., _) => Told::ServerError,
            (_, Some(told)) => told,
            (404, None) if self.entry.decision == Decision::Read => Told::NotFound,
            _ => Told::Nothing,
        });
        self.entry.told = self.stated_meaning.or(usual);
    }

    pub fn note_delivery(&mut self, delivered: bool) {
        self.is_stored &= self.entry.delivered == delivered;
        self.entry.delivered = delivered;
        self.entry.answered_at = Some(Utc::now());
    }

    /// Fills the entry in as it will stand if the commit succeeds and its answer is sent.
    pub fn prepare_for_commit(&mut self, outcome: &Outcome) {
        self.explain(outcome);
        self.note_delivery(true);
        self.needs_confirming = true;
    }

    /// The commit that carried the entry has succeeded.
    pub fn note_commit(&mut self) {
        self.is_stored = true;
    }

    /// Stores the entry of a request that is still running or waiting, and so has delivered nothing.
    pub async fn save_unfinished(&mut self, store: &Store, account: &Account) {
        (self.entry.delivered, self.entry.answered_at, self.is_stored) = (false, None, false);
        if let Err(error) = store.journal(account, &self.entry, &self.bodies).await {
            tracing::warn!(%error, request = %self.entry.id, "cannot journal a request");
        }
    }

    /// Stores the final entry. The confirmation comes last, so it never confirms an outdated one.
    pub async fn save(&mut self, store: &Store, account: &Account) -> Result<(), StoreError> {
        if !self.is_stored {
            store.journal(account, &self.entry, &self.bodies).await?;
            self.is_stored = true;
        }
        if self.needs_confirming {
            store.confirm_entry(self.entry.id).await?;
            self.needs_confirming = false;
        }
        Ok(())
    }
}

/// A QR image would be half of the entry, and says no more than the code beside it.
fn without_images(body: &RawValue) -> Box<RawValue> {
    if !body.get().contains(PNG_START) {
        return body.to_owned();
    }
    let is_base64 = |each: &u8| each.is_ascii_alphanumeric() | matches!(each, b'+' | b'/' | b'=');
    let mut parts = body.get().split(PNG_START);
    let mut kept = String::from(parts.next().unwrap_or_default());
    for rest in parts {
        kept.extend(["[PNG image]", &rest[rest.bytes().take_while(is_base64).count()..]]);
    }
    RawValue::from_string(kept).unwrap_or_else(|_| body.to_owned())
}

fn error_meaning(outcome: &Outcome) -> Option<Told> {
    match outcome {
        // A commit answers with an error only for a decline, and a replay repeats that answer.
        Outcome::Committed { .. } | Outcome::Replayed { .. } => Some(Told::Rejected),
        Outcome::Failed { failure, .. } | Outcome::FailureStored { failure, .. } => {
            failure_meaning(failure)
        }
        Outcome::InDoubt(_) => Some(Told::ServerError),
        Outcome::Fenced(Some(present)) => error_meaning(present),
        Outcome::Crashed
        | Outcome::Fenced(None)
        | Outcome::ResultLost
        | Outcome::InFlight { .. }
        | Outcome::Mismatch { .. }
        | Outcome::Spent => None,
    }
}

fn failure_meaning(failure: &Failure) -> Option<Told> {
    // The key may have been recorded, whatever status the provider gives this.
    if failure.cause == Cause::KeyStoreUnavailable {
        return Some(Told::ServerError);
    }
    (failure.cause == Cause::Declined || failure.cause.is_business_rule()).then_some(Told::Rejected)
}
