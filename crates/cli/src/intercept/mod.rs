//! Sends a command's calls to the providers' host names into a gateway, with no change to its code.
//!
//! A relay on loopback speaks TLS under those names, and passes the bytes to the gateway as they are,
//! one connection for each, so a fault reaches the client as it would directly. Node and Python are
//! led there by a hook at the socket, because a proxy changes how some of their clients retry. Other
//! programs are led there by `HTTPS_PROXY`.

mod environment;
mod proxy;
mod relay;

use std::collections::BTreeSet;
use std::net::Ipv4Addr;

use anyhow::{Context, bail};
use serde::Deserialize;
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use umavez_http::profile::Profiles;
use url::Url;

use crate::health;
use crate::tls::Identity;

/// It works until it is dropped.
pub struct Interception {
    /// The variables that the command must be given.
    pub environment: Vec<(&'static str, String)>,
    _listeners: JoinSet<()>,
    _folder: TempDir,
}

/// A profile, as the gateway lists it.
#[derive(Deserialize)]
struct Listed {
    name: String,
    #[serde(default)]
    hosts: Vec<String>,
}

impl Interception {
    /// It covers every profile's names. `needed` is a profile that must have one.
    pub async fn start(
        gateway_url: &str,
        profiles: &Profiles,
        needed: Option<&str>,
    ) -> anyhow::Result<Self> {
        let url = Url::parse(gateway_url)?;
        if url.scheme() != "http" || url.path() != "/" {
            bail!(
                "intercepted calls keep the provider's Host, which a proxy at {gateway_url} would not pass \
                 on. Give --url the gateway's own http://HOST:PORT"
            );
        }
        let listed = health::get(gateway_url, "/profiles.json").await?.json().await;
        let listed: Vec<Listed> =
            listed.with_context(|| format!("{gateway_url} does not answer as Umavez does"))?;
        if let Some(Listed { name, .. }) =
            listed.iter().find(|each| Some(&*each.name) == needed && each.hosts.is_empty())
        {
            bail!(
                "the gateway knows no host name for the {name} profile. Give the one that your code calls \
                 with --allow-host NAME={name}"
            );
        }
        // A gateway of an older version may lack a provider. It should refuse those calls, not miss them.
        let built_in = profiles.all().iter().flat_map(|each| each.hosts).map(ToString::to_string);
        let names = listed.into_iter().flat_map(|each| each.hosts).chain(built_in);
        let names = Vec::from_iter(BTreeSet::from_iter(names));

        let identity = Identity::new(&names)?;
        let bind = || TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
        let (relay, proxy) = (bind().await?, bind().await?);
        let setup = environment::Setup {
            names: &names,
            ca: &identity.ca,
            relay: relay.local_addr()?,
            proxy: proxy.local_addr()?,
            gateway_host: url.host_str().unwrap_or_default(),
        };
        let folder = TempDir::with_prefix("umavez-intercept-")?;
        let environment = setup.write(folder.path()).context("cannot write the hooks")?;

        let mut listeners = JoinSet::new();
        listeners.spawn(proxy::Proxy::new(names.clone(), setup.relay)?.serve(proxy));
        listeners.spawn(relay::serve(relay, identity.acceptor()?, url.socket_addrs(|| None)?));
        Ok(Self { environment, _listeners: listeners, _folder: folder })
    }
}
