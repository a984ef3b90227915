//! A bound on each account's requests in flight. They outlive their connections, so the limit on
//! connections does not bound them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use uuid::Uuid;

const MAX_IN_FLIGHT_PER_ACCOUNT: usize = 1024;

#[derive(Clone, Default)]
pub(crate) struct Admission(Arc<Mutex<HashMap<Uuid, usize>>>);

pub(crate) struct Ticket {
    admission: Admission,
    account_id: Uuid,
}

impl Admission {
    pub(crate) fn admit(&self, account_id: Uuid) -> Option<Ticket> {
        let mut in_flight = self.0.lock().expect("never poisoned");
        let count = in_flight.entry(account_id).or_default();
        (*count < MAX_IN_FLIGHT_PER_ACCOUNT).then(|| {
            *count += 1;
            Ticket { admission: self.clone(), account_id }
        })
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut in_flight = self.admission.0.lock().expect("never poisoned");
        if let Some(count @ 2..) = in_flight.remove(&self.account_id) {
            in_flight.insert(self.account_id, count - 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_account_waits_for_its_own_requests_and_stops_no_other() {
        let (admission, busy) = (Admission::default(), Uuid::new_v4());
        let mut tickets: Vec<_> = std::iter::from_fn(|| admission.admit(busy)).collect();
        assert_eq!(tickets.len(), MAX_IN_FLIGHT_PER_ACCOUNT);
        assert!(admission.admit(Uuid::new_v4()).is_some());
        tickets.pop();
        assert!(admission.admit(busy).is_some());
    }
}
