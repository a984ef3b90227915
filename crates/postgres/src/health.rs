//! Whether the database can serve requests, and why not.

use std::time::Duration;

use sqlx::{ConnectOptions, Connection};

use crate::store::{ANSWER_TIMEOUT, with_timeout};
use crate::{Result, Store};

const WATCH_EVERY: Duration = Duration::from_secs(1);

impl Store {
    /// Goes through both pools, since a request needs both and either may be left with no connection.
    pub async fn ping(&self) -> Result<()> {
        let general = with_timeout(async { self.pool.acquire().await?.ping().await });
        tokio::try_join!(general, self.account_with_key(&[])).map(drop)
    }

    /// Logs the cause of each outage and its end, until it is dropped.
    pub async fn watch(&self) {
        let mut logged = None;
        loop {
            tokio::time::sleep(WATCH_EVERY).await;
            let trouble = match self.ping().await {
                Ok(()) => None,
                Err(_) => Some(self.diagnose().await),
            };
            match &trouble {
                _ if trouble == logged => {}
                Some(trouble) => tracing::warn!("{trouble}"),
                None => tracing::info!("PostgreSQL serves the gateway again"),
            }
            logged = trouble;
        }
    }

    /// A pool retries a refused connection and then reports only a timeout. One that is made by hand
    /// gets the server's own words, such as "too many clients already".
    async fn diagnose(&self) -> String {
        let probe = async { self.pool.connect_options().connect().await?.close().await };
        match tokio::time::timeout(ANSWER_TIMEOUT, probe).await {
            Ok(Ok(())) => {
                "PostgreSQL is up, but the gateway's connections are busy or were lost".into()
            }
            Ok(Err(error)) => format!("cannot connect to PostgreSQL: {error}"),
            Err(_) => "cannot connect to PostgreSQL: it does not answer".into(),
        }
    }
}
