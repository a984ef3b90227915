//! A PostgreSQL server that belongs to one gateway, started from the installed programs.
//!
//! It listens only on a Unix socket in a directory that no other user can enter, so it needs no
//! password. Two file locks say who is alive, because the kernel drops a lock when its last holder
//! dies and a process id can be reused: the gateway holds one on the data directory, and every
//! PostgreSQL process inherits one on the cluster inside it.

mod cluster;
mod data_dir;
mod error;
mod installation;
mod janitor;
mod scratch;
mod server;
mod user;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

pub use error::PrivateServerError;
use server::{Server, Shutdown};

const SUPERVISE_EVERY: Duration = Duration::from_millis(100);
/// How long to wait after a restart that failed, as it will for as long as the disk is full.
const RETRY_AFTER: Duration = Duration::from_secs(2);

/// A running private server. Dropping it stops it too, but blocks the thread meanwhile.
#[derive(Debug)]
pub struct PrivateServer {
    url: String,
    server: Arc<Mutex<Server>>,
}

impl PrivateServer {
    /// Starts a server whose data lives in `data_dir`, which is created if it is missing.
    pub async fn start(data_dir: &Path) -> Result<Self, PrivateServerError> {
        Self::launch(Some(data_dir.to_owned())).await
    }

    /// Starts an empty server whose data is deleted when it stops.
    pub async fn ephemeral() -> Result<Self, PrivateServerError> {
        Self::launch(None).await
    }

    async fn launch(data_dir: Option<PathBuf>) -> Result<Self, PrivateServerError> {
        let server = blocking(move || Server::start(data_dir.as_deref())).await?;
        Ok(Self { url: server.url(), server: Arc::new(Mutex::new(server)) })
    }

    /// The superuser's connection URL, for sqlx and psql.
    pub fn url(&self) -> String {
        self.url.clone()
    }

    /// Ends every session, and returns once the server has exited.
    pub async fn stop(self) {
        blocking(move || drop(self)).await;
    }

    /// Starts the server again whenever it exits, until `stop` resolves. Then it stops the server.
    pub async fn supervise(self, stop: impl Future<Output = ()>) {
        let (mut stop, mut pause) = (std::pin::pin!(stop), SUPERVISE_EVERY);
        while tokio::time::timeout(pause, &mut stop).await.is_err() {
            pause = match self.with(Server::restart_if_exited).await {
                Ok(()) => SUPERVISE_EVERY,
                Err(error) => {
                    tracing::error!("cannot restart the private PostgreSQL yet: {error}");
                    RETRY_AFTER
                }
            };
        }
        self.stop().await;
    }

    /// Stops in immediate mode, as a crash would: the next start recovers from the write-ahead log.
    pub async fn crash(&mut self) {
        self.with(|server| server.shut_down(Shutdown::Immediate)).await;
    }

    /// Starts again at the same URL, after a clean stop if it is still running.
    ///
    /// # Panics
    /// If the server does not come back. This and [`crash`](Self::crash) exist to stage outages in tests.
    pub async fn restart(&mut self) {
        if let Err(error) = self.with(Server::restart).await {
            panic!("{error}");
        }
    }

    async fn with<T: Send + 'static>(&self, action: fn(&mut Server) -> T) -> T {
        let server = Arc::clone(&self.server);
        blocking(move || action(&mut server.lock().unwrap_or_else(PoisonError::into_inner))).await
    }
}

/// The directory of the PostgreSQL programs that a new data directory would be made with.
pub fn binaries() -> Result<PathBuf, PrivateServerError> {
    installation::find(None, user::ServerUser::for_new_cluster()?)
}

/// The work runs to its end even if the caller is cancelled, so no half-started server is left behind.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

/// Whether `done` came true within `patience`.
fn wait_until(patience: Duration, mut done: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + patience;
    while !done() {
        if Instant::now() >= deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    true
}
