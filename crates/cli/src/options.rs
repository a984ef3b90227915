//! The options of `serve`.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::str::FromStr;

use umavez_gateway::check_receiver;
use umavez_http::profile::Profiles;
use url::{Host, Url};

use crate::credentials::{ADMIN_TOKEN, API_KEY, WEBHOOK_SECRET};
use crate::log::LogFormat;

pub const DEFAULT_LISTEN: &str = "127.0.0.1:8080";
const DEFAULT_LEASE_SECONDS: u64 = 30;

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
    #[arg(long, env = "UMAVEZ_TLS_DIR", value_name = "DIR", value_parser = crate::paths::parser())]
    pub tls_dir: Option<PathBuf>,

    /// A PostgreSQL to use, in its schema `umavez` [default: start a private one]
    #[arg(long, env = "UMAVEZ_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    pub database_url: Option<String>,

    /// Where the private PostgreSQL keeps its data [default: `umavez` in the user's data directory]
    #[arg(long, env = "UMAVEZ_DATA_DIR", value_name = "DIR", value_parser = crate::paths::parser())]
    pub data_dir: Option<PathBuf>,

    /// Keep the private PostgreSQL in a temporary directory, and remove it on exit
    #[arg(long, env = "UMAVEZ_EPHEMERAL", value_parser = clap::builder::BoolishValueParser::new())]
    pub ephemeral: bool,

    /// The address that payers' links use [default: http://localhost:PORT]
    #[arg(long, env = "UMAVEZ_PUBLIC_URL", value_name = "URL", value_parser = public_url)]
    pub public_url: Option<Url>,

    /// Opens and deletes accounts [default: admin_test_demo on loopback, else a random one]
    #[arg(long, env = "UMAVEZ_ADMIN_TOKEN", value_name = "TOKEN", hide_env_values = true)]
    pub admin_token: Option<String>,

    /// The API key of the account that exists from the start [default: sk_test_demo on loopback, else a random one]
    #[arg(long, env = "UMAVEZ_API_KEY", value_name = "KEY", hide_env_values = true)]
    pub api_key: Option<String>,

    /// That account's webhook secret: whsec_ and base64 [default: a fixed one on loopback, else a random one]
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

impl Options {
    /// A gateway that lasts for one command, with a port for each profile. No `UMAVEZ_*` variable
    /// reaches it, and nobody else knows its credentials.
    pub fn private(listen: Option<SocketAddr>, profiles: &Profiles) -> Self {
        let listen = listen.unwrap_or(SocketAddr::from(([127, 0, 0, 1], 0)));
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
            admin_token: Some(ADMIN_TOKEN.random()),
            api_key: Some(API_KEY.random()),
            webhook_secret: Some(WEBHOOK_SECRET.random()),
            webhook_url: None,
            lease_seconds: DEFAULT_LEASE_SECONDS,
            log_format: LogFormat::Text,
        }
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
