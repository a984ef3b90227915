//! The options of `serve`, and which of them are safe together.

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{anyhow, bail};
use umavez_gateway::{DEMO_ADMIN_TOKEN, DEMO_API_KEY, check_api_key, check_receiver, check_secret};
use umavez_http::CONTAINER_NAMES_FOR_HOST;
use umavez_http::profile::Profiles;
use url::{Host, Url};
use uuid::Uuid;

use crate::log::LogFormat;

pub const DEFAULT_LISTEN: &str = "127.0.0.1:8080";
const DEFAULT_LEASE_SECONDS: u64 = 30;
const DEMO_WEBHOOK_SECRET: &str = "whsec_dW1hdmV6LWRlbW8td2ViaG9vay1zZWNyZXQtMDAwMDE=";

#[derive(clap::Args)]
pub struct Options {
    /// The address to listen on. Port 0 picks a free one
    #[arg(long, env = "UMAVEZ_LISTEN", value_name = "HOST:PORT", default_value = DEFAULT_LISTEN, value_parser = address)]
    pub listen: SocketAddr,

    /// Gives a profile a port of its own, where it answers at the provider's paths
    #[arg(
        long,
        env = "UMAVEZ_PROFILE_LISTEN",
        value_name = "PROFILE=HOST:PORT",
        value_delimiter = ','
    )]
    pub profile_listen: Vec<ProfileAddress>,

    /// Also answer to this name: as that profile's provider, or else with everything
    #[arg(long, env = "UMAVEZ_ALLOW_HOST", value_name = "NAME[=PROFILE]", value_delimiter = ',')]
    pub allow_host: Vec<AllowedHost>,

    /// Also speak TLS here, under the providers' names and those of --allow-host
    #[arg(long, env = "UMAVEZ_TLS_LISTEN", value_name = "HOST:PORT", value_parser = address)]
    pub tls_listen: Option<SocketAddr>,

    /// Where its certificate is kept, with the ca.pem for clients [default: `umavez-tls` in the user's data directory]
    #[arg(long, env = "UMAVEZ_TLS_DIR", value_name = "DIR")]
    pub tls_dir: Option<PathBuf>,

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
    #[arg(long, env = "UMAVEZ_LEASE_SECONDS", value_name = "SECONDS", default_value_t = DEFAULT_LEASE_SECONDS)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    pub lease_seconds: u64,

    /// How to write the log, which goes to standard error
    #[arg(long, env = "UMAVEZ_LOG_FORMAT", value_enum, default_value_t = LogFormat::Text)]
    pub log_format: LogFormat,
}

#[derive(Clone)]
pub struct ProfileAddress {
    pub profile: String,
    pub address: SocketAddr,
}

impl FromStr for ProfileAddress {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (profile, rest) =
            text.split_once('=').ok_or("must be PROFILE=HOST:PORT, such as pix=127.0.0.1:8082")?;
        Ok(Self { profile: profile.trim().into(), address: address(rest.trim())? })
    }
}

#[derive(Clone)]
pub struct AllowedHost {
    /// In lower case.
    pub name: String,
    pub profile: Option<String>,
}

impl AllowedHost {
    pub fn with_profile(text: &str) -> Result<Self, &'static str> {
        let host = Some(Self::from_str(text)?).filter(|host| host.profile.is_some());
        host.ok_or("must name its profile, as in api.example.com=pix")
    }
}

impl FromStr for AllowedHost {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, profile) = text.split_once('=').unzip();
        let is_plain = |name: &str| {
            let fits = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
            name.split('.').all(|label| !label.is_empty() && label.bytes().all(fits))
        };
        match Host::parse(name.unwrap_or(text).trim()) {
            Ok(Host::Domain(name)) if is_plain(&name) => {
                Ok(Self { name, profile: profile.map(|profile| profile.trim().into()) })
            }
            _ => Err(
                "must be a host name with no scheme, port or wildcard, such as api.example.com=pix",
            ),
        }
    }
}

impl std::fmt::Display for AllowedHost {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.name)?;
        self.profile.iter().try_for_each(|profile| write!(formatter, "={profile}"))
    }
}

pub struct Credentials {
    pub admin_token: String,
    pub api_key: String,
    pub webhook_secret: String,
    /// The demo values that must open nothing, even if an earlier run stored them.
    pub refused: Vec<&'static str>,
}

impl Options {
    /// A gateway that lasts for one command, with a port for each profile. No `UMAVEZ_*` variable
    /// reaches it, and nobody else knows its credentials.
    pub fn private(listen: Option<SocketAddr>, profiles: &Profiles) -> Self {
        let listen = listen.unwrap_or(SocketAddr::from(([127, 0, 0, 1], 0)));
        let secret = |prefix: &str| Some(format!("{prefix}{}", Uuid::new_v4().simple()));
        let profile_listen = profiles.all().iter().map(|each| ProfileAddress {
            profile: each.profile.name().into(),
            address: SocketAddr::new(listen.ip(), 0),
        });
        Self {
            listen,
            profile_listen: profile_listen.collect(),
            allow_host: Vec::new(),
            tls_listen: None,
            tls_dir: None,
            database_url: None,
            data_dir: None,
            ephemeral: true,
            public_url: None,
            admin_token: secret("admin_test_"),
            api_key: secret("sk_test_"),
            webhook_secret: secret("whsec_"),
            webhook_url: None,
            lease_seconds: DEFAULT_LEASE_SECONDS,
            log_format: LogFormat::Text,
        }
    }

    /// The demo values are public. They are the default only on loopback, may be asked for by name on
    /// another address (as in a container), and never serve behind a public URL.
    pub fn credentials(&self) -> anyhow::Result<Credentials> {
        let addresses = self.profile_listen.iter().map(|each| each.address).chain(self.tls_listen);
        let loopback = addresses.chain([self.listen]).all(|address| address.ip().is_loopback());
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
            let why =
                if local { "it would listen beyond loopback" } else { "--public-url is not local" };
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
            !name.contains('.')
                || CONTAINER_NAMES_FOR_HOST.contains(&name)
                || name.ends_with(".localhost")
        }
        Some(Host::Ipv4(address)) => IpAddr::from(address).is_loopback(),
        Some(Host::Ipv6(address)) => IpAddr::from(address).is_loopback(),
        None => false,
    }
}
