//! `umavez health`.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use anyhow::Context;

use crate::options::{DEFAULT_LISTEN, address};

#[derive(clap::Args)]
pub struct Options {
    /// The address that the gateway listens on
    #[arg(long, env = "UMAVEZ_LISTEN", value_name = "HOST:PORT", default_value = DEFAULT_LISTEN, value_parser = address)]
    listen: SocketAddr,

    /// The gateway's URL, in place of its address
    #[arg(long, env = "UMAVEZ_URL", value_parser = umavez_check::gateway_url)]
    url: Option<String>,
}

pub async fn run(Options { mut listen, url }: Options) -> anyhow::Result<()> {
    if listen.ip().is_unspecified() {
        listen.set_ip(if listen.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    let url = url.unwrap_or_else(|| format!("http://{listen}"));
    get(&url, "/readyz").await?;
    println!("ready");
    Ok(())
}

/// Reads a route that needs no key. `url` has no final slash.
pub async fn get(url: &str, path: &str) -> anyhow::Result<reqwest::Response> {
    let mut client = reqwest::Client::builder().no_proxy().timeout(Duration::from_secs(5));
    if !url.starts_with("https:") {
        // Otherwise the client loads the system's certificates, and fails where there are none.
        client = client.tls_certs_only([]);
    }
    let client = client.build().context("cannot load the CA certificates that https needs")?;
    let reply = client.get(format!("{url}{path}")).send().await;
    reply
        .and_then(reqwest::Response::error_for_status)
        .with_context(|| format!("no gateway is ready at {url}"))
}
