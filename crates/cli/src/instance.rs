//! A running gateway with its database, for `serve` and for `check`.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use tokio::net::TcpSocket;
use umavez_gateway::{Config, Gateway, SettingsChange, Simulator};
use umavez_postgres::Store;
use umavez_postgres::private::PrivateServer;

use crate::options::{Credentials, Options};

/// Room for a burst of connections while earlier ones are being accepted.
const BACKLOG: u32 = 4096;

pub struct Instance {
    pub address: SocketAddr,
    pub credentials: Credentials,
    gateway: Arc<Gateway>,
    database: Option<PrivateServer>,
}

impl Instance {
    /// Returns once it answers requests.
    pub async fn start(options: Options) -> anyhow::Result<Self> {
        let credentials = options.credentials()?;
        let listener = listen(options.listen).with_context(|| {
            format!("cannot listen on {}; choose another address with --listen", options.listen)
        })?;
        let address = listener.local_addr()?;

        let database = private_database(&options).await?;
        let url =
            database.as_ref().map(PrivateServer::url).or(options.database_url).unwrap_or_default();
        let lease = Duration::from_secs(options.lease_seconds);
        let store = Store::open(&url, lease).await?;

        let public_url =
            options.public_url.map_or(format!("http://localhost:{}", address.port()), String::from);
        let config = Config {
            public_url: public_url.trim_end_matches('/').into(),
            admin_token: credentials.admin_token.clone(),
            refused_credentials: credentials.refused.clone(),
            lease,
        };
        let gateway = Gateway::start(config, store, Box::new(Simulator), umavez_http::profiles());
        let given = SettingsChange {
            webhook_secret: options.webhook_secret,
            webhook_url: options.webhook_url.map(|url| Some(url.into())),
            ..SettingsChange::default()
        };
        let first_account =
            gateway.ensure_account(&credentials.api_key, &credentials.webhook_secret, given);
        first_account.await.context("cannot open the first account")?;

        gateway.detach(umavez_http::serve(
            listener,
            gateway.clone(),
            umavez_http::router(gateway.clone()),
        ));
        Ok(Self { address, credentials, gateway, database })
    }

    pub fn public_url(&self) -> &str {
        self.gateway.public_url()
    }

    /// Finishes the work in flight first.
    pub async fn stop(self) {
        self.gateway.stop();
        self.gateway.drain().await;
        if let Some(database) = self.database {
            database.stop().await;
        }
    }
}

fn listen(address: SocketAddr) -> std::io::Result<tokio::net::TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

async fn private_database(options: &Options) -> anyhow::Result<Option<PrivateServer>> {
    Ok(match (&options.database_url, &options.data_dir, options.ephemeral) {
        (Some(_), None, false) => None,
        (None, None, true) => Some(PrivateServer::ephemeral().await?),
        (None, Some(directory), false) => Some(PrivateServer::start(directory).await?),
        (None, None, false) => {
            let home = dirs::data_local_dir()
                .context("cannot find a data directory; give --data-dir or --ephemeral")?;
            Some(PrivateServer::start(&home.join("umavez")).await?)
        }
        _ => bail!(
            "give only one of --database-url, --data-dir and --ephemeral (or their UMAVEZ_* variables)"
        ),
    })
}
