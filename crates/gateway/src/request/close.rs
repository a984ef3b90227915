//! The end of a request: faults on its response, and its journal entry.

use std::time::Duration;

use super::ActiveRequest;
use crate::{Answer, Failure, FaultKind};

/// How often, and how many times, an entry that PostgreSQL did not take is offered again.
const JOURNAL_RETRY_EVERY: Duration = Duration::from_millis(500);
const JOURNAL_RETRIES: usize = 120;

/// What to do with the connection.
pub enum Delivery {
    Send(Answer),
    /// Send the status, the headers and half of the body, then close.
    Truncate(Answer),
    /// Send a proxy's error page with this status.
    ProxyError(u16),
    /// The connection is closed.
    Nothing,
}

impl ActiveRequest {
    /// The journal has the request by the time this returns, unless the database is down.
    pub async fn close(mut self, result: Result<Answer, Failure>) -> Delivery {
        let store_unreachable = result.as_ref().is_err_and(Failure::is_store_unreachable);
        let answer = result.unwrap_or_else(|failure| {
            self.log.explain_refusal(&failure);
            self.profile.refuse_at(&self.log.entry.path, &failure)
        });
        let faults = &self.log.entry.faults;
        // A proxy's refusal has the status alone, and none of the provider's words.
        let by_proxy = faults.contains(&FaultKind::ProxyReject);
        let answer = if by_proxy { Answer::empty(answer.status) } else { answer };
        if !self.log.is_stored && !faults.iter().any(|kind| kind.cuts_off()) {
            self.log.note_answer(&answer);
        }
        let mut delivery =
            if by_proxy { Delivery::ProxyError(answer.status) } else { Delivery::Send(answer) };
        if self.has_result && !self.connection.is_cancelled() {
            // The work has committed, so a fault whose hit cannot be recorded is skipped, and fails nothing.
            let _ = self.faults_on_response(&mut delivery).await;
        }
        self.gateway.metrics.count_decision(self.profile.name(), self.log.entry.decision);

        let will_send =
            (by_proxy || matches!(delivery, Delivery::Send(_))) && !self.connection.is_cancelled();
        self.log.note_delivery(will_send);
        // A second wait for a database that has just gone silent would make the answer late.
        let mut saved = !store_unreachable && self.save_entry().await;
        if self.connection.is_cancelled() {
            // The client may have left while the entry was being stored.
            delivery = Delivery::Nothing;
            self.log.note_delivery(false);
            saved = saved && self.save_entry().await;
        }
        if matches!(delivery, Delivery::Nothing) {
            self.connection.cancel();
        }
        // The journal may hold an outdated entry for this request, so the save is retried in the background.
        if !saved && (self.log.needs_confirming || !store_unreachable) {
            self.gateway.clone().detach(self.save_entry_later());
        }
        delivery
    }

    async fn save_entry(&mut self) -> bool {
        let saved = self.log.save(&self.gateway.store, &self.account).await;
        let request = self.log.entry.id;
        saved
            .inspect_err(|error| tracing::warn!(%error, %request, "cannot journal a request"))
            .is_ok()
    }

    /// The request still counts towards its account's limit meanwhile, so only so many can wait here.
    async fn save_entry_later(mut self) {
        let stopping = self.gateway.stopping.clone();
        let retries = async {
            for _ in 0..JOURNAL_RETRIES {
                if self.ticket.is_none()
                    || self.log.save(&self.gateway.store, &self.account).await.is_ok()
                {
                    break;
                }
                tokio::time::sleep(JOURNAL_RETRY_EVERY).await;
            }
        };
        stopping.run_until_cancelled(retries).await;
    }
}
