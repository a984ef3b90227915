//! The points on a request's path at which an armed fault can strike.

use tokio_util::sync::CancellationToken;
use umavez_domain::Standing;
use umavez_postgres::{Hit, StoreError};

use super::{ActiveRequest, Delivery};
use crate::admission::Activity;
use crate::faults::{self, Point};
use crate::journal::Explanation;
use crate::outcome::Outcome;
use crate::run::{InjectedFaults, ProcessorUse};
use crate::{Cause, Command, Failure, FaultKind};

impl ActiveRequest {
    /// The first point of every request that is well formed.
    pub(super) async fn arrive(&mut self) -> Result<(), Failure> {
        if self.ticket.is_none() {
            return Err(Cause::Unavailable.because("this account has too many requests in flight"));
        }
        let Some(hit) = self.fault(Point::Arrival).await? else { return Ok(()) };
        self.log.say(Explanation::stopped_by_fault());
        if hit.plan.kind == FaultKind::StallRequest {
            self.wait_while_connected(&hit).await?;
        }
        if hit.plan.kind.cuts_off() {
            self.hang_up().await;
            return Err(Failure::connection_closed());
        }
        let usual = if hit.plan.kind == FaultKind::ProxyReject { 403 } else { 503 };
        let status = hit.plan.status.unwrap_or(usual);
        let failure = match status {
            429 => Cause::RateLimited.because("too many requests"),
            503 => Cause::Unavailable.because("the service is unavailable"),
            500.. => Failure::internal(),
            401 | 403 => Cause::Unauthenticated.because("the request was not authorized"),
            _ => Cause::Invalid.because("the request was rejected"),
        };
        Err(Failure { status: Some(status), ..failure })
    }

    /// Holds the request if a fault says so, and returns the faults that its execution must meet.
    /// `None` means that it crashed here.
    pub(super) async fn faults_after_claim(
        &mut self,
        command: &Command,
    ) -> Result<Option<InjectedFaults>, Failure> {
        if let Some(hit) = self.fault(Point::Hold).await? {
            // The journal must not say that it ran while it waits, since its gateway may die meanwhile.
            let held = Explanation::held(&self.log.entry.rule);
            let started = std::mem::replace(&mut self.log.entry.explanation, held);
            self.log.save_unfinished(&self.gateway.store, &self.account).await;
            if hit.plan.kind == FaultKind::DropInFlight {
                self.connection.cancel();
            }
            self.wait_for_release(&hit).await?;
            self.log.entry.explanation = started;
        }
        match self.fault(Point::Abort).await?.map(|hit| hit.plan.kind) {
            Some(FaultKind::Crash) => {
                self.log.explain(&Outcome::Crashed);
                self.hang_up().await;
                Ok(None)
            }
            Some(_) => Ok(Some(InjectedFaults { fail: true, processor: None })),
            None if command.processor_use != ProcessorUse::NoDecision => {
                let processor = self.fault(Point::Processor).await?.map(|hit| hit.plan.kind);
                Ok(Some(InjectedFaults { fail: false, processor }))
            }
            None => Ok(Some(InjectedFaults::default())),
        }
    }

    pub(super) async fn faults_on_response(
        &mut self,
        delivery: &mut Delivery,
    ) -> Result<(), Failure> {
        self.forge_later().await?;
        if let Some(hit) = self.fault(Point::Delay).await? {
            self.wait_while_connected(&hit).await?;
        }
        let Some(hit) = self.fault(Point::Response).await? else { return Ok(()) };
        *delivery = match (hit.plan.kind, std::mem::replace(delivery, Delivery::Nothing)) {
            (FaultKind::ErrorAfterCommit, _) => {
                Delivery::ProxyError(hit.plan.status.unwrap_or(504))
            }
            // An answer with no body cannot be cut short, so it is dropped instead.
            (FaultKind::TruncateResponse, Delivery::Send(answer)) if answer.body.is_some() => {
                Delivery::Truncate(answer)
            }
            _ => Delivery::Nothing,
        };
        Ok(())
    }

    /// A forger claims the open operations of this answer, once the client has had time to save them.
    async fn forge_later(&mut self) -> Result<(), Failure> {
        let entry = &self.log.entry;
        let open = Vec::from_iter(entry.shown.iter().filter_map(|&(id, standing)| {
            matches!(standing, Standing::Payable | Standing::Undecided).then_some(id)
        }));
        if open.is_empty() || !entry.decision.ran() {
            return Ok(());
        }
        let Some(hit) = self.fault(Point::Forgery).await? else { return Ok(()) };
        let (gateway, account) = (self.gateway.clone(), self.account.clone());
        self.gateway.detach(async move {
            let _ticket = gateway.admission.begin(account.id, Activity::FaultWait)?;
            // A forged event does not block the request, so no connection can end this wait.
            gateway.wait_for_release(&account, &hit, &CancellationToken::new()).await?;
            for id in open {
                // A charge cannot be forged by itself, and an operation may have ended meanwhile.
                let _ = gateway.forge_events(&account, id).await;
            }
            Ok::<_, Failure>(())
        });
        Ok(())
    }

    /// Counts this request against the faults armed at `point`.
    pub(super) async fn fault(&mut self, point: Point) -> Result<Option<Hit>, Failure> {
        let armed = faults::armed_at(&self.account, point, |plan| {
            faults::matches_request(plan, &self.log.entry)
        });
        if armed.is_empty() {
            return Ok(None);
        }
        let waiter = (point != Point::Forgery).then_some(self.log.entry.id);
        let hit = self.gateway.store.hit_fault(&self.account, &armed, waiter).await?;
        if let Some(hit) = &hit {
            self.log.entry.faults.push(hit.plan.kind);
            self.log.is_stored = false;
        }
        Ok(hit)
    }

    /// Journals the request as it stands, and waits on the fault unless the client leaves.
    async fn wait_while_connected(&mut self, hit: &Hit) -> Result<(), Failure> {
        self.log.save_unfinished(&self.gateway.store, &self.account).await;
        self.wait_for_release(hit).await
    }

    /// Waits on a fault, then reads the account again: its clock and faults may have changed.
    async fn wait_for_release(&mut self, hit: &Hit) -> Result<(), Failure> {
        self.gateway.wait_for_release(&self.account, hit, &self.connection).await?;
        let account = self.gateway.store.account(self.account.id).await?;
        if account.epoch != self.account.epoch {
            return Err(StoreError::AccountGone.into());
        }
        self.account = account;
        Ok(())
    }

    /// Closes the connection, after the journal has what the client could then look for.
    async fn hang_up(&mut self) {
        self.log.save_unfinished(&self.gateway.store, &self.account).await;
        self.connection.cancel();
    }
}
