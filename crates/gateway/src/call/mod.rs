//! One authenticated request to a profile, from its arrival to its journal entry.

mod claim;
mod close;
mod reads;
mod recorded;
mod runner;

use std::sync::Arc;

use chrono::Utc;
pub(crate) use claim::Held;
pub use close::Delivery;
pub use runner::Request;
use tokio_util::sync::CancellationToken;
use umavez_postgres::Hit;
use uuid::Uuid;

use crate::admission::Ticket;
use crate::faults::{self, Point};
use crate::{
    Account, Bodies, Cause, Decision, Failure, FaultKind, Gateway, JournalEntry, Occasion, Profile,
    Route, View,
};

/// What is known of a request before its body is read. It is journalled, so it holds no secret.
pub struct RequestLine {
    pub id: Uuid,
    pub method: String,
    pub path: String,
    pub query: Option<String>,
    /// The matched route's path, with its parameters in braces.
    pub template: Option<String>,
    pub route: Option<&'static Route>,
}

pub struct Call {
    gateway: Arc<Gateway>,
    profile: &'static dyn Profile,
    route: Option<&'static Route>,
    account: Account,
    /// Keys the fingerprints, so that a copy of the database cannot be searched for a card.
    api_key: String,
    /// Cancelled when the connection closes. A fault cancels it to close the connection.
    connection: CancellationToken,
    entry: JournalEntry,
    bodies: Bodies,
    /// The finish committed an entry that is right unless the answer fails to arrive.
    journalled: bool,
    /// The answer reports a commit, a replay or a read, so faults on the response can hit it.
    has_result: bool,
    ticket: Option<Ticket>,
}

impl Call {
    pub async fn open(
        gateway: Arc<Gateway>,
        profile: &'static dyn Profile,
        api_key: &str,
        line: RequestLine,
        connection: CancellationToken,
    ) -> Result<Self, Failure> {
        let received_at = Utc::now();
        let account = gateway.authenticate(api_key).await?;
        let entry = JournalEntry {
            id: line.id,
            at: account.now,
            received_at,
            profile: profile.name().into(),
            method: line.method,
            path: line.path,
            query: line.query,
            route: line.template,
            moves_money: line.route.is_some_and(|route| route.moves_money),
            takes_key: line.route.and_then(Route::policy).is_some(),
            ..JournalEntry::default()
        };
        Ok(Self {
            ticket: gateway.admission.admit(account.id),
            gateway,
            profile,
            route: line.route,
            account,
            api_key: api_key.into(),
            connection,
            entry,
            bodies: Bodies::default(),
            journalled: false,
            has_result: false,
        })
    }

    /// The caller fills in the request's side, with no card data.
    pub fn bodies(&mut self) -> &mut Bodies {
        &mut self.bodies
    }

    /// Journals the key as it was sent, even if it turns out to be invalid or ignored.
    pub fn saw_key(&mut self, key: String) {
        self.entry.key = Some(key);
    }

    pub fn ignored_fields(&mut self, paths: Vec<String>) {
        self.entry.ignored_fields = paths;
    }

    /// For digests that must not be reversible from the database alone.
    pub fn secret(&self) -> &[u8] {
        self.api_key.as_bytes()
    }

    pub fn lookup_view(&self) -> View<'_> {
        self.gateway.view(Occasion::Lookup)
    }

    fn decide(&mut self, decision: Decision, rule: &str, sentence: &str) {
        self.entry.decision = decision;
        self.entry.rule = rule.into();
        self.entry.explanation = format!("{sentence} ({rule}).");
    }

    /// The first point of every request that is well formed.
    async fn arrive(&mut self) -> Result<(), Failure> {
        if self.ticket.is_none() {
            return Err(Cause::Unavailable.because("this account has too many requests in flight"));
        }
        let Some(hit) = self.fault(Point::Arrival).await? else { return Ok(()) };
        self.decide(
            Decision::Refused,
            "ALL-1",
            "A fault stopped the request before its key was claimed, so nothing ran",
        );
        if hit.plan.kind == FaultKind::DropRequest {
            return Err(self.hang_up().await);
        }
        let status = hit.plan.status.unwrap_or(503);
        let failure = match status {
            429 => Cause::RateLimited.because("too many requests"),
            503 => Cause::Unavailable.because("the service is unavailable"),
            500.. => Failure::internal(),
            401 | 403 => Cause::Unauthenticated.because("the request was not authorized"),
            _ => Cause::Invalid.because("the request was rejected"),
        };
        Err(Failure { status: Some(status), ..failure })
    }

    /// Counts this request against the faults armed at `point`.
    async fn fault(&mut self, point: Point) -> Result<Option<Hit>, Failure> {
        let armed = faults::armed_at(&self.account, point, |plan| {
            faults::matches_request(plan, &self.entry)
        });
        if armed.is_empty() {
            return Ok(None);
        }
        let hit = self.gateway.store.hit_fault(&self.account, &armed).await?;
        self.entry.faults.extend(hit.as_ref().map(|hit| hit.plan.kind));
        Ok(hit)
    }

    /// Waits on a fault, then reads the account again: its clock and faults may have changed.
    async fn sit_out(&mut self, hit: &Hit) -> Result<(), Failure> {
        self.gateway.sit_out(&self.account, hit).await?;
        let account = self.gateway.store.account(self.account.id).await?;
        if account.epoch != self.account.epoch {
            return Err(umavez_postgres::StoreError::AccountGone.into());
        }
        self.account = account;
        Ok(())
    }

    /// Closes the connection, after the journal has what the client could then look for.
    /// The failure that it returns reaches nobody.
    async fn hang_up(&mut self) -> Failure {
        self.write_journal().await;
        self.connection.cancel();
        Cause::Internal.because("the connection was closed")
    }

    async fn write_journal(&self) {
        if let Err(error) =
            self.gateway.store.journal(&self.account, &self.entry, &self.bodies).await
        {
            tracing::warn!(%error, request = %self.entry.id, "cannot journal a request");
        }
    }
}
