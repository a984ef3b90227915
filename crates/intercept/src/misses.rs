//! Noticing the calls to a provider that did not reach the gateway.
//!
//! A client may swallow the error of such a call, and a check would then judge only part of its work.

use std::collections::BTreeSet;

use tokio::sync::watch;

/// Each is a clause that says what the command did.
#[derive(Clone)]
pub struct Misses(watch::Sender<BTreeSet<String>>);

impl Misses {
    pub fn new() -> Self {
        Self(watch::Sender::default())
    }

    pub fn add(&self, clause: String) {
        self.0.send_modify(|clauses| clauses.extend([clause]));
    }

    pub async fn first(&self) {
        let _ = self.0.subscribe().wait_for(|clauses| !clauses.is_empty()).await;
    }

    pub fn all(&self) -> Vec<String> {
        self.0.borrow().iter().cloned().collect()
    }
}
