//! The credentials that a gateway starts with.
//!
//! The demo values are public. They are the default only on loopback, may be asked for by name on
//! another address (as in a container), and never serve behind a public URL. Where they are not the
//! default, a gateway with a private PostgreSQL makes its own, and keeps them beside the data.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::path::Path;

use anyhow::{anyhow, bail};
use umavez_gateway::{
    CONTAINER_NAMES_FOR_HOST, DEMO_ADMIN_TOKEN, DEMO_API_KEY, check_api_key, check_secret,
};
use url::{Host, Url};
use uuid::Uuid;

use crate::files;
use crate::options::Options;

const FILE: &str = "credentials.json";

pub struct Kind {
    option: &'static str,
    pub variable: &'static str,
    demo: &'static str,
    prefix: &'static str,
    check: fn(&str) -> Result<(), &'static str>,
}

pub const ADMIN_TOKEN: Kind = Kind {
    option: "--admin-token",
    variable: "UMAVEZ_ADMIN_TOKEN",
    demo: DEMO_ADMIN_TOKEN,
    prefix: "admin_test_",
    check: check_api_key,
};
pub const API_KEY: Kind = Kind {
    option: "--api-key",
    variable: "UMAVEZ_API_KEY",
    demo: DEMO_API_KEY,
    prefix: "sk_test_",
    check: check_api_key,
};
pub const WEBHOOK_SECRET: Kind = Kind {
    option: "--webhook-secret",
    variable: "UMAVEZ_WEBHOOK_SECRET",
    demo: "whsec_dW1hdmV6LWRlbW8td2ViaG9vay1zZWNyZXQtMDAwMDE=",
    prefix: "whsec_",
    check: |secret| check_secret(secret).map(drop),
};

impl Kind {
    /// Its 32 hex digits are also base64, as a webhook secret must be.
    pub fn random(&self) -> String {
        format!("{}{}", self.prefix, Uuid::new_v4().simple())
    }
}

/// The credentials that the options give, once they are known to be safe for this address.
pub struct RequestedCredentials {
    given: [(Kind, Option<String>); 3],
    is_loopback: bool,
    has_local_url: bool,
}

pub struct Credentials {
    pub admin_token: String,
    pub api_key: String,
    pub webhook_secret: String,
    /// Those that the gateway made itself, by the name of their variable. Nobody else knows them.
    pub made: BTreeMap<String, String>,
    /// The demo values that must open nothing, even if an earlier run stored them.
    pub refused: Vec<&'static str>,
}

impl RequestedCredentials {
    /// Values are checked here and not by clap, which would print them.
    pub fn check(options: &Options) -> anyhow::Result<Self> {
        let others = options.profile_listen.iter().map(|each| each.address);
        let mut addresses = others.chain(options.tls_listen).chain([options.listen]);
        let requested = Self {
            given: [
                (ADMIN_TOKEN, options.admin_token.clone()),
                (API_KEY, options.api_key.clone()),
                (WEBHOOK_SECRET, options.webhook_secret.clone()),
            ],
            is_loopback: addresses.all(|address| address.ip().is_loopback()),
            has_local_url: options.public_url.as_ref().is_none_or(is_local),
        };
        let mut missing = Vec::new();
        for (kind, given) in &requested.given {
            let value = given.as_deref().unwrap_or(kind.demo);
            (kind.check)(value).map_err(|problem| anyhow!("{} {problem}", kind.option))?;
            // Gateways that share a database must agree on them, so none may make its own.
            let can_make = given.is_none() && options.database_url.is_none();
            if value == kind.demo && !can_make && !requested.allow_demo(kind, given) {
                missing.push(format!("{} ({})", kind.option, kind.variable));
            }
        }
        if !missing.is_empty() {
            let why = match requested.has_local_url {
                true => "it would listen beyond loopback",
                false => "--public-url is not local",
            };
            bail!(
                "{why}, so the demo credentials are not safe. Give values of your own to {}",
                missing.join(", ")
            );
        }
        Ok(requested)
    }

    /// Chooses each credential: the one given, or else the one kept in `data_dir`, or else the demo one
    /// where that is safe, or else a new one. The caller holds that directory's lock.
    pub fn resolve(&self, data_dir: Option<&Path>) -> anyhow::Result<Credentials> {
        let file = data_dir.map(|directory| directory.join(FILE));
        let before: BTreeMap<String, String> =
            file.as_deref().map(files::read_json).transpose()?.flatten().unwrap_or_default();
        let (mut kept, mut made, mut refused) = (before.clone(), BTreeMap::new(), Vec::new());
        let [admin_token, api_key, webhook_secret] = self.given.each_ref().map(|(kind, given)| {
            let allows_demo = self.allow_demo(kind, given);
            refused.extend((!allows_demo).then_some(kind.demo));
            match given {
                // The one that it replaces may have leaked, and must not come back with a later start.
                Some(own) if own != kind.demo => drop(kept.remove(kind.variable)),
                None if !allows_demo || kept.contains_key(kind.variable) => {
                    let value = kept.entry(kind.variable.into()).or_insert_with(|| kind.random());
                    made.insert(kind.variable.to_owned(), value.clone());
                }
                _ => {}
            }
            given.as_ref().or(made.get(kind.variable)).map_or(kind.demo.into(), String::clone)
        });
        if admin_token == api_key {
            bail!("--admin-token must differ from --api-key");
        }
        if let Some(file) = file.filter(|_| kept != before) {
            files::save(&file, &serde_json::to_vec_pretty(&kept)?, files::SECRET)?;
        }
        Ok(Credentials { admin_token, api_key, webhook_secret, made, refused })
    }

    fn allow_demo(&self, kind: &Kind, given: &Option<String>) -> bool {
        self.has_local_url && (self.is_loopback || given.as_deref() == Some(kind.demo))
    }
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
