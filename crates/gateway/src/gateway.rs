//! What one gateway process shares among its requests and jobs.

use std::time::Duration;

use chrono::TimeDelta;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use umavez_postgres::{Signals, Store};

use crate::admission::Admission;
use crate::metrics::Metrics;
use crate::receivers::WebhookClient;
use crate::{Failure, Occasion, Processor, Profile, View};

pub struct Config {
    /// With no final slash.
    pub public_url: String,
    pub admin_token: String,
    /// API keys and webhook secrets that open no account, even one that is already stored.
    pub refused_credentials: Vec<&'static str>,
    pub lease: Duration,
}

pub struct Gateway {
    pub(crate) config: Config,
    pub(crate) store: Store,
    pub(crate) processor: Box<dyn Processor>,
    profiles: Vec<&'static dyn Profile>,
    pub(crate) signals: Signals,
    pub(crate) webhook_client: WebhookClient,
    pub(crate) admission: Admission,
    pub(crate) metrics: Metrics,
    /// Tells this process's worker that a job is due, ahead of its next poll.
    pub(crate) job_due: Notify,
    pub(crate) job_done: Notify,
    pub(crate) tasks: TaskTracker,
    pub(crate) stopping: CancellationToken,
}

impl Gateway {
    pub(crate) fn new(
        config: Config,
        store: Store,
        processor: Box<dyn Processor>,
        profiles: Vec<&'static dyn Profile>,
    ) -> Self {
        Self {
            config,
            store,
            processor,
            profiles,
            signals: Signals::default(),
            webhook_client: WebhookClient::default(),
            admission: Admission::default(),
            metrics: Metrics::default(),
            job_due: Notify::new(),
            job_done: Notify::new(),
            tasks: TaskTracker::new(),
            stopping: CancellationToken::new(),
        }
    }

    /// Runs work that must finish even if its client leaves. Shutdown waits for it.
    pub fn detach<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> tokio::task::JoinHandle<T> {
        self.tasks.spawn(work)
    }

    /// Detaches the work, and gives its result to a caller that stays. A panic is an internal failure.
    pub async fn run_to_end<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T, Failure>> + Send + 'static,
    ) -> Result<T, Failure> {
        self.detach(work).await.map_err(|_| Failure::internal())?
    }

    /// Takes no more jobs, and lets held requests go on so that they can finish.
    pub fn stop(&self) {
        self.stopping.cancel();
    }

    /// Resolves once [`Gateway::stop`] has been called.
    pub async fn stopping(&self) {
        self.stopping.cancelled().await;
    }

    /// Waits for the work in flight, then closes the database connections.
    pub async fn drain(&self) {
        self.tasks.close();
        self.tasks.wait().await;
        self.store.close().await;
    }

    pub async fn ready(&self) -> Result<(), Failure> {
        Ok(self.store.ping().await?)
    }

    pub fn public_url(&self) -> &str {
        &self.config.public_url
    }

    pub fn profiles(&self) -> &[&'static dyn Profile] {
        &self.profiles
    }

    pub fn profile(&self, name: &str) -> Result<&'static dyn Profile, Failure> {
        self.profiles
            .iter()
            .copied()
            .find(|profile| profile.name() == name)
            .ok_or_else(Failure::internal)
    }

    pub fn view(&self, occasion: Occasion) -> View<'_> {
        View {
            occasion,
            public_url: &self.config.public_url,
            expand: &[],
            related: &[],
            older_refunds: &[],
        }
    }

    pub(crate) fn lease(&self) -> TimeDelta {
        TimeDelta::from_std(self.config.lease).expect("the command line bounds the lease")
    }
}
