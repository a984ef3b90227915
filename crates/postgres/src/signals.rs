//! Wake-ups that cross gateways, by `LISTEN`. A signal carries only the id of what changed, and
//! whoever wakes reads the database again.

use std::time::Duration;

use sqlx::postgres::{PgListener, PgPoolOptions};
use tokio::sync::broadcast;
use uuid::Uuid;

use crate::Store;
use crate::store::ACQUIRE_TIMEOUT;

const RECONNECT_AFTER: Duration = Duration::from_millis(100);

/// Sent after a reconnection, when any signal may have been missed.
const EVERYTHING: Uuid = Uuid::nil();

#[derive(Clone)]
pub struct Signals(broadcast::Sender<Uuid>);

pub struct Subscription(broadcast::Receiver<Uuid>);

impl Default for Signals {
    fn default() -> Self {
        Self(broadcast::Sender::new(1024))
    }
}

impl Signals {
    /// Subscribe before reading the state to wait on, or a change in between is lost.
    pub fn subscribe(&self) -> Subscription {
        Subscription(self.0.subscribe())
    }

    /// Passes PostgreSQL's notifications on to subscribers, until it is dropped.
    pub async fn relay(&self, store: &Store) {
        loop {
            match listen(store).await {
                Ok(listener) => {
                    let cause = self.relay_until_disconnected(listener).await;
                    tracing::warn!(%cause, "lost a connection to PostgreSQL, so all will be replaced");
                    store.note_outage();
                }
                // This says nothing of the open connections: the server may just be full or far away.
                Err(error) => tracing::debug!(%error, "cannot listen for signals"),
            }
            tokio::time::sleep(RECONNECT_AFTER).await;
        }
    }

    /// Returns why the connection ended.
    async fn relay_until_disconnected(&self, mut listener: PgListener) -> String {
        let mut id = EVERYTHING;
        loop {
            // An error only means that nobody is waiting.
            let _ = self.0.send(id);
            id = match listener.try_recv().await {
                Ok(Some(notification)) => notification.payload().parse().unwrap_or(EVERYTHING),
                Ok(None) => return "it was closed".into(),
                Err(error) => return error.to_string(),
            };
        }
    }
}

async fn listen(store: &Store) -> sqlx::Result<PgListener> {
    let own_pool = PgPoolOptions::new().max_connections(1).acquire_timeout(ACQUIRE_TIMEOUT);
    let own_pool = own_pool.connect_lazy_with((*store.pool.connect_options()).clone());
    let mut listener = PgListener::connect_with(&own_pool).await?;
    listener.eager_reconnect(false);
    listener.listen("umavez").await?;
    crate::presence::announce(&mut listener).await?;
    Ok(listener)
}

impl Subscription {
    /// Returns when one of `ids` may have changed.
    pub async fn changed(&mut self, ids: &[Uuid]) {
        while self.0.recv().await.is_ok_and(|id| id != EVERYTHING && !ids.contains(&id)) {}
    }
}
