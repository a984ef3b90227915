//! Looking at a key's record without claiming it.

use umavez_idempotency::{self as idempotency, Fingerprint, Key};

use super::Call;
use crate::{Command, Failure};

impl Call {
    /// The fingerprint under which this key is held, if it is held at all. It lets a caller
    /// recognise a request that an earlier version stored under another key or payload.
    pub async fn recorded(
        &self,
        key: &Key,
        command: &Command,
    ) -> Result<Option<Fingerprint>, Failure> {
        let Some((route, policy)) = self.route.and_then(|route| Some((route, route.policy()?)))
        else {
            return Ok(None);
        };
        let target = command.target().map(|target| target.id.to_string());
        let space = self.key_space(&policy, route, target.as_deref());
        let stored = self.gateway.store.key(&self.account, &space, key.as_str()).await;
        let stored = stored.map_err(|error| Failure::from(error).for_keyed_request())?;
        let is_held = |stored: &umavez_postgres::StoredKey| {
            idempotency::decide(Some(&stored.record), &stored.record.fingerprint, stored.now)
                != idempotency::Decision::Run
        };
        Ok(stored.filter(is_held).map(|stored| stored.record.fingerprint))
    }
}
