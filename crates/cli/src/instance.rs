//! A running gateway with its database, for `serve` and for `check`.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use rustix::process::{Resource, getrlimit};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use umavez_gateway::{Config, Gateway, SettingsChange, Simulator};
use umavez_http::profile::Profiles;
use umavez_postgres::{DatabaseAddress, Store};
use umavez_private_postgres::PrivateServer;

use crate::credentials::{Credentials, RequestedCredentials, WEBHOOK_SECRET};
use crate::files;
use crate::listeners::Listeners;
use crate::options::Options;

/// Descriptors that clients must leave free: 512 for webhook deliveries, and the rest for PostgreSQL
/// and the process itself.
const RESERVED_DESCRIPTORS: u64 = 512 + 64;

pub struct Instance {
    pub address: SocketAddr,
    /// The further ports and what goes with them, each with a label.
    pub others: Vec<(&'static str, String)>,
    pub credentials: Credentials,
    /// False if the default account kept a private key in place of the demo one.
    pub has_given_key: bool,
    gateway: Arc<Gateway>,
    /// The task that keeps the private server running, and what tells it to stop.
    supervisor: Option<(JoinHandle<()>, CancellationToken)>,
}

impl Instance {
    /// Returns once it answers requests.
    pub async fn start(options: Options, profiles: Profiles) -> anyhow::Result<Self> {
        let (requested, data_dir) = (RequestedCredentials::check(&options)?, data_dir(&options)?);
        let Listeners { sockets, hosts, address, others } =
            Listeners::open(&options, profiles.clone())?;

        let database = match &data_dir {
            Some(directory) => Some(PrivateServer::start(directory).await?),
            None if options.ephemeral => Some(PrivateServer::ephemeral().await?),
            None => None,
        };
        let credentials = requested.resolve(data_dir.as_deref())?;
        let database_address = match &database {
            Some(private) => DatabaseAddress::of_private_server(&private.url())?,
            None => DatabaseAddress::of_users_server(&options.database_url.unwrap_or_default())?,
        };
        let lease = Duration::from_secs(options.lease_seconds);
        let store = Store::open(database_address, lease).await?;

        let public_url =
            options.public_url.map_or(format!("http://localhost:{}", address.port()), String::from);
        let config = Config {
            public_url: public_url.trim_end_matches('/').into(),
            admin_token: credentials.admin_token.clone(),
            refused_credentials: credentials.refused.clone(),
            lease,
        };
        let gateway = Gateway::start(config, store, Box::new(Simulator), profiles.for_gateway());
        let made_secret = credentials.made.get(WEBHOOK_SECRET.variable).cloned();
        let given = SettingsChange {
            webhook_secret: options.webhook_secret.or(made_secret),
            webhook_url: options.webhook_url.map(|url| Some(url.into())),
            ..SettingsChange::default()
        };
        let has_given_key = gateway
            .ensure_default_account(&credentials.api_key, &credentials.webhook_secret, given)
            .await
            .context("cannot open the default account")?;

        let pages = umavez_console::router(&gateway);
        let router = umavez_http::router(gateway.clone(), &hosts, pages);
        gateway.detach(umavez_http::serve(
            sockets,
            descriptors_for_clients(),
            gateway.clone(),
            hosts,
            router,
        ));
        let supervisor = database.map(|database| {
            let stop = CancellationToken::new();
            (tokio::spawn(database.supervise(stop.clone().cancelled_owned())), stop)
        });
        Ok(Self { address, others, credentials, has_given_key, gateway, supervisor })
    }

    pub fn public_url(&self) -> &str {
        self.gateway.public_url()
    }

    /// Finishes the work in flight first.
    pub async fn stop(self) {
        self.gateway.stop();
        self.gateway.drain().await;
        if let Some((supervisor, stop)) = self.supervisor {
            stop.cancel();
            supervisor.await.expect("the supervisor does not panic");
        }
    }
}

/// Under a very low limit, clients still get a quarter of it.
fn descriptors_for_clients() -> usize {
    let limit = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    usize::try_from(limit.saturating_sub(RESERVED_DESCRIPTORS).max(limit / 4)).unwrap_or(usize::MAX)
}

/// Where a private PostgreSQL keeps its data between runs, if there is such a one.
fn data_dir(options: &Options) -> anyhow::Result<Option<PathBuf>> {
    Ok(match (&options.database_url, &options.data_dir, options.ephemeral) {
        (Some(_), None, false) | (None, None, true) => None,
        (None, Some(directory), false) => Some(directory.clone()),
        (None, None, false) => Some(files::default_folder("umavez", "--data-dir or --ephemeral")?),
        _ => bail!(
            "give only one of --database-url, --data-dir and --ephemeral (or their UMAVEZ_* variables)"
        ),
    })
}
