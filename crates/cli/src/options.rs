//! The options of `serve`, and which of them are safe together.

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use anyhow::{anyhow, bail};
use umavez_gateway::{DEMO_ADMIN_TOKEN, DEMO_API_KEY, check_api_key, check_receiver, check_secret};
use url::{Host, Url};

use crate::log::LogFormat;

pub const DEFAULT_LISTEN: &str = "127.0.0.1:8080";
const DEMO_WEBHOOK_SECRET: &str = "whsec_dW1hdmV6LWRlbW8td2ViaG9vay1zZWNyZXQtMDAwMDE=";

#[derive(clap::Args)]
pub struct Options {
    /// The address to listen on. Port 0 picks a free one
    #[arg(long, env = "UMAVEZ_LISTEN", value_name = "HOST:PORT", default_value = DEFAULT_LISTEN, value_parser = address)]
    pub listen: SocketAddr,

    /// A PostgreSQL to use, in its schema `umavez` [default: start a private one]
    #[arg(long, env = "UMAVEZ_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    pub database_url: Option<String>,

    /// Where the private PostgreSQL keeps its data [default: `umavez` in the user's data directory]
    #[arg(long, env = "UMAVEZ_DATA_DIR", value_name = "DIR")]
    pub data_dir: Option<PathBuf>,

    /// Keep the private PostgreSQL in a temporary directory, and remove it on exit
    #[arg(long, env = "UMAVEZ_EPHEMERAL", value_parser = clap::builder::BoolishValueParser::new())]
    pub ephemeral: bool,

    /// The address that payers' links use [default: http://localhost:PORT]
    #[arg(long, env = "UMAVEZ_PUBLIC_URL", value_name = "URL", value_parser = public_url)]
    pub public_url: Option<Url>,

    /// Opens and deletes accounts [default on loopback: admin_test_demo]
    #[arg(long, env = "UMAVEZ_ADMIN_TOKEN", value_name = "TOKEN", hide_env_values = true)]
    pub admin_token: Option<String>,

    /// The API key of the account that exists from the start [default on loopback: sk_test_demo]
    #[arg(long, env = "UMAVEZ_API_KEY", value_name = "KEY", hide_env_values = true)]
    pub api_key: Option<String>,

    /// That account's webhook secret: whsec_ and base64 [default on loopback: a fixed one]
    #[arg(long, env = "UMAVEZ_WEBHOOK_SECRET", value_name = "SECRET", hide_env_values = true)]
    pub webhook_secret: Option<String>,

    /// Where that account's webhooks go
    #[arg(long, env = "UMAVEZ_WEBHOOK_URL", value_name = "URL", value_parser = check_receiver)]
    pub webhook_url: Option<Url>,

    /// How long a key stays in flight after its holder dies
    #[arg(long, env = "UMAVEZ_LEASE_SECONDS", value_name = "SECONDS", default_value_t = 30)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    pub lease_seconds: u64,

    /// How to write the log, which goes to standard error
    #[arg(long, env = "UMAVEZ_LOG_FORMAT", value_enum, default_value_t = LogFormat::Text)]
    pub log_format: LogFormat,
}

pub struct Credentials {
    pub admin_token: String,
    pub api_key: String,
    pub webhook_secret: String,
    /// The demo values that must open nothing, even if an earlier run stored them.
    pub refused: Vec<&'static str>,
}

impl Options {
    /// The demo values are public. They are the default only on loopback, may be asked for by name on
    /// another address (as in a container), and never serve behind a public URL.
    pub fn credentials(&self) -> anyhow::Result<Credentials> {
        let loopback = self.listen.ip().is_loopback();
        let local = self.public_url.as_ref().is_none_or(is_local);
        let (mut missing, mut refused) = (Vec::new(), Vec::new());
        let mut choose = |given: &Option<String>, demo: &'static str, option: &'static str| {
            let demo_allowed = local && (loopback || given.as_deref() == Some(demo));
            let value = given.as_deref().unwrap_or(demo);
            if !demo_allowed {
                refused.push(demo);
                missing.extend((value == demo).then_some(option));
            }
            value.to_owned()
        };
        let admin_token =
            choose(&self.admin_token, DEMO_ADMIN_TOKEN, "--admin-token (UMAVEZ_ADMIN_TOKEN)");
        let api_key = choose(&self.api_key, DEMO_API_KEY, "--api-key (UMAVEZ_API_KEY)");
        let webhook_secret = choose(
            &self.webhook_secret,
            DEMO_WEBHOOK_SECRET,
            "--webhook-secret (UMAVEZ_WEBHOOK_SECRET)",
        );
        if !missing.is_empty() {
            let why = if local {
                "--listen is not a loopback address"
            } else {
                "--public-url is not local"
            };
            bail!(
                "{why}, so the demo credentials are not safe. Give values of your own to {}",
                missing.join(", ")
            );
        }
        // Checked here and not by clap, which would print the value.
        check_api_key(&admin_token).map_err(|problem| anyhow!("--admin-token {problem}"))?;
        check_api_key(&api_key).map_err(|problem| anyhow!("--api-key {problem}"))?;
        check_secret(&webhook_secret).map_err(|problem| anyhow!("--webhook-secret {problem}"))?;
        if admin_token == api_key {
            bail!("--admin-token must differ from --api-key");
        }
        Ok(Credentials { admin_token, api_key, webhook_secret, refused })
    }
}

/// Prefers IPv4, which is what most clients try first for `localhost`.
pub fn address(text: &str) -> Result<SocketAddr, String> {
    let found = text
        .to_socket_addrs()
        .map_err(|error| format!("must be HOST:PORT, such as {DEFAULT_LISTEN} ({error})"))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "has no address".into())
}

fn public_url(text: &str) -> Result<Url, &'static str> {
    let plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.query().is_none()
            && url.fragment().is_none()
    };
    Url::parse(text)
        .ok()
        .filter(plain)
        .ok_or("must be an http or https URL, such as https://pay.example.com")
}

/// This machine, or a container's name for it or for a neighbour.
fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => {
            !name.contains('.') || name == "host.docker.internal" || name.ends_with(".localhost")
        }
        Some(Host::Ipv4(address)) => IpAddr::from(address).is_loopback(),
        Some(Host::Ipv6(address)) => IpAddr::from(address).is_loopback(),
        None => false,
    }
}
