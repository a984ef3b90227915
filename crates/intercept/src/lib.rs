//! Sends a command's calls to the providers' host names into a gateway, with no change to its code.
//!
//! A relay on loopback speaks TLS under those names, and passes the bytes to the gateway as they are,
//! one connection for each, so a fault reaches the client as it would directly. Node and Python are
//! led there by a hook at the socket, because a proxy changes how some of their clients retry. Other
//! programs are led there by `HTTPS_PROXY`.

mod environment;
mod identity;
mod proxy;
mod relay;

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::Context;
pub use identity::Identity;
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

/// It works until it is dropped.
pub struct Interception {
    /// The variables that the command must be given.
    pub environment: Vec<(&'static str, String)>,
    _listeners: JoinSet<()>,
    _folder: TempDir,
}

impl Interception {
    /// `names` are in lower case. The gateway is at `gateway_host`, whose addresses are `gateway`.
    pub async fn start(
        names: Vec<String>,
        gateway_host: &str,
        gateway: Vec<SocketAddr>,
    ) -> anyhow::Result<Self> {
        let identity = Identity::new(&names)?;
        let bind = || TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
        let (relay, proxy) = (bind().await?, bind().await?);
        let setup = environment::Setup {
            names: &names,
            ca: &identity.ca,
            relay: relay.local_addr()?,
            proxy: proxy.local_addr()?,
            gateway_host,
        };
        let folder = TempDir::with_prefix("umavez-intercept-")?;
        let environment = setup.write(folder.path()).context("cannot write the hooks")?;

        let mut listeners = JoinSet::new();
        listeners.spawn(proxy::Proxy::new(names, relay.local_addr()?)?.serve(proxy));
        listeners.spawn(relay::serve(relay, identity.acceptor()?, gateway));
        Ok(Self { environment, _listeners: listeners, _folder: folder })
    }
}
