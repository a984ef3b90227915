//! Bounds on what one account may have going on in this process. Together they stay well below the
//! limit on connections, so no API key can take them all. Requests and advances also outlive their
//! connections, so that limit alone would not bound them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use uuid::Uuid;

use crate::{Cause, Failure, Gateway};

const USUAL_CONNECTION_LIMIT: usize = 2048;

/// Each has a bound of its own, so an account whose requests are all held can still wait on the
/// fault that holds them, and move its clock.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Activity {
    /// A request to a profile, whether or not a fault holds it.
    Request,
    FaultWait,
    /// An answer that `webhook_early` keeps back until its event has been sent.
    EarlyWebhookWait,
    Advance,
    Resend,
}

impl Activity {
    /// One account's share of the server's connections.
    fn limit(self, connections: usize) -> usize {
        connections.div_ceil(match self {
            Self::Request => 2,
            Self::FaultWait | Self::EarlyWebhookWait => 16,
            Self::Advance | Self::Resend => 128,
        })
    }

    fn plural(self) -> &'static str {
        match self {
            Self::Request => "requests",
            Self::FaultWait => "waits on faults",
            Self::EarlyWebhookWait => "waits for early webhooks",
            Self::Advance => "clock advances",
            Self::Resend => "resends",
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Admission(Arc<Mutex<Counts>>);

struct Counts {
    connection_limit: usize,
    in_flight: HashMap<(Uuid, Activity), usize>,
}

impl Default for Counts {
    fn default() -> Self {
        Self { connection_limit: USUAL_CONNECTION_LIMIT, in_flight: HashMap::new() }
    }
}

impl Gateway {
    /// A server that can hold fewer connections than usual says so, and each account's share shrinks.
    pub fn set_connection_limit(&self, connections: usize) {
        self.admission.0.lock().expect("never poisoned").connection_limit = connections;
    }
}

/// Counts against its account until it is dropped.
pub(crate) struct Ticket {
    admission: Admission,
    key: (Uuid, Activity),
}

impl Admission {
    /// Admits a request to a profile.
    pub(crate) fn admit(&self, account_id: Uuid) -> Option<Ticket> {
        self.begin(account_id, Activity::Request).ok()
    }

    pub(crate) fn begin(&self, account_id: Uuid, activity: Activity) -> Result<Ticket, Failure> {
        let mut counts = self.0.lock().expect("never poisoned");
        let (key, limit) = ((account_id, activity), activity.limit(counts.connection_limit));
        let count = counts.in_flight.entry(key).or_default();
        if *count >= limit {
            return Err(Cause::Unavailable.because(format!(
                "this account already has {limit} {} in flight; try again when one has ended",
                activity.plural()
            )));
        }
        *count += 1;
        Ok(Ticket { admission: self.clone(), key })
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let in_flight = &mut self.admission.0.lock().expect("never poisoned").in_flight;
        if let Some(count @ 2..) = in_flight.remove(&self.key) {
            in_flight.insert(self.key, count - 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_account_waits_for_its_own_requests_and_stops_nothing_else() {
        let (admission, busy) = (Admission::default(), Uuid::new_v4());
        let mut tickets: Vec<_> = std::iter::from_fn(|| admission.admit(busy)).collect();
        assert_eq!(tickets.len(), 1024);
        assert!(admission.admit(Uuid::new_v4()).is_some());
        assert!(admission.begin(busy, Activity::FaultWait).is_ok());
        tickets.pop();
        assert!(admission.admit(busy).is_some());
    }

    #[test]
    fn all_of_one_accounts_shares_leave_a_third_of_the_connections() {
        use Activity::*;
        for connections in [224, 400, USUAL_CONNECTION_LIMIT] {
            let shares = [Request, FaultWait, EarlyWebhookWait, Advance, Resend];
            let taken: usize = shares.map(|each| each.limit(connections)).iter().sum();
            assert!(taken <= connections * 2 / 3, "{taken} of {connections}");
        }
    }
}
