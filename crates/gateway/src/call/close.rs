//! The end of a request: faults on its response, and its journal entry.

use chrono::Utc;

use super::Call;
use crate::faults::Point;
use crate::{Answer, Bodies, Cause, Decision, Failure, FaultKind, JournalEntry};

/// Larger responses are journalled by their length alone.
const MAX_JOURNALLED_RESPONSE_BYTES: usize = 16 * 1024;
/// Clients poll lists, and storing each page would cost more than reading it.
const MAX_JOURNALLED_READ_BYTES: usize = 4 * 1024;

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

impl Call {
    /// The journal has the request by the time this returns, unless the database is down.
    pub async fn close(mut self, result: Result<Answer, Failure>) -> Delivery {
        let store_unreachable = result.as_ref().is_err_and(|failure| failure.store_unreachable);
        let answer = result.unwrap_or_else(|failure| self.refuse(&failure));
        let never_answered = self
            .entry
            .faults
            .iter()
            .any(|kind| matches!(kind, FaultKind::DropRequest | FaultKind::Crash));
        if !never_answered {
            record(&mut self.entry, &mut self.bodies, &answer, false);
        }
        let faults_before = self.entry.faults.len();
        let mut delivery = Delivery::Send(answer);
        if self.has_result && !self.connection.is_cancelled() {
            // The result stands, so a fault that cannot be counted just does not fire.
            let _ = self.spoil(&mut delivery).await;
        }
        if self.connection.is_cancelled() {
            delivery = Delivery::Nothing;
        }
        self.entry.delivered = matches!(delivery, Delivery::Send(_));
        self.entry.answered_at = Some(Utc::now());
        let journal_is_right =
            self.journalled && self.entry.delivered && self.entry.faults.len() == faults_before;
        if !journal_is_right && !store_unreachable {
            self.write_journal().await;
        }
        self.gateway.metrics.count_decision(self.profile.name(), self.entry.decision);
        if matches!(delivery, Delivery::Nothing) {
            self.connection.cancel();
        }
        delivery
    }

    async fn spoil(&mut self, delivery: &mut Delivery) -> Result<(), Failure> {
        if let Some(hit) = self.fault(Point::Delay).await? {
            self.write_journal().await;
            let connection = self.connection.clone();
            connection.run_until_cancelled(self.sit_out(&hit)).await.transpose()?;
        }
        let Some(hit) = self.fault(Point::Response).await? else { return Ok(()) };
        *delivery = match (hit.plan.kind, std::mem::replace(delivery, Delivery::Nothing)) {
            (FaultKind::ErrorAfterCommit, _) => {
                Delivery::ProxyError(hit.plan.status.unwrap_or(504))
            }
            // Half of no body would be a whole response.
            (FaultKind::TruncateResponse, Delivery::Send(answer)) if answer.body.is_some() => {
                Delivery::Truncate(answer)
            }
            _ => Delivery::Nothing,
        };
        Ok(())
    }

    fn refuse(&mut self, failure: &Failure) -> Answer {
        let rules = self.profile.rules();
        if self.entry.explanation.is_empty() {
            let route_rule = self.route.map_or("ALL-1", |route| route.rule);
            let rule = match failure.cause {
                Cause::KeyRequired => route_rule,
                Cause::KeyInvalid => rules.key_format.unwrap_or(route_rule),
                Cause::KeysDiffer => rules.keys_differ,
                Cause::KeyStoreUnavailable => rules.store_unavailable,
                Cause::Invalid if self.entry.takes_key => rules.invalid_body,
                Cause::Invalid | Cause::WrongMethod | Cause::WrongContentType => "ALL-9",
                Cause::BodyTooLarge | Cause::SlowBody | Cause::Unavailable => "ALL-10",
                _ => "ALL-1",
            };
            self.decide(
                Decision::Refused,
                rule,
                &format!("Refused before any key was claimed: {failure}"),
            );
        }
        self.profile.refuse(failure)
    }
}

pub(super) fn record(
    entry: &mut JournalEntry,
    bodies: &mut Bodies,
    answer: &Answer,
    delivered: bool,
) {
    entry.status = Some(answer.status);
    entry.error_code = answer.error_code.map(str::to_owned);
    entry.retry_after_seconds = answer.retry_after_seconds;
    entry.shown.clone_from(&answer.shown);
    entry.delivered = delivered;
    entry.answered_at = delivered.then(Utc::now);
    bodies.response_bytes = answer.body.as_ref().map_or(0, |body| body.get().len());
    let limit = match entry.decision {
        Decision::Read => MAX_JOURNALLED_READ_BYTES,
        _ => MAX_JOURNALLED_RESPONSE_BYTES,
    };
    bodies.response = answer.body.as_ref().filter(|_| bodies.response_bytes <= limit).cloned();
}
