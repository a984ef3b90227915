//! Asks a gateway which host names it answers to, and intercepts those.

use std::collections::BTreeSet;

use anyhow::{Context, bail};
use serde::Deserialize;
use umavez_http::profile::Profiles;
use umavez_intercept::Interception;
use url::Url;

use crate::health;

/// A profile, as the gateway lists it.
#[derive(Deserialize)]
struct Listed {
    name: String,
    #[serde(default)]
    hosts: Vec<String>,
}

/// It covers every profile's names. `needed` is a profile that must have one.
pub async fn start(
    gateway_url: &str,
    profiles: &Profiles,
    needed: Option<&str>,
) -> anyhow::Result<Interception> {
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
    let names = BTreeSet::from_iter(listed.into_iter().flat_map(|each| each.hosts).chain(built_in));
    let host = url.host_str().unwrap_or_default();
    Interception::start(names.into_iter().collect(), host, url.socket_addrs(|| None)?).await
}

/// What the user should know before the command starts.
pub fn notices(interception: &Interception) -> impl Iterator<Item = String> {
    let withheld = interception.isolation.withheld.iter().map(|name| {
        format!(
            "The command is not given {}, since it holds a key that looks live.",
            name.display()
        )
    });
    withheld.chain(interception.caveat.iter().map(|caveat| format!("Warning: {caveat}.")))
}
