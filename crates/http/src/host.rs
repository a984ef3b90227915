//! The names and ports that a gateway answers to.
//!
//! At a provider's host name, or on a port of its own, a profile answers at the provider's own paths.
//! Such a request gets its prefix here, before it is routed, so nothing further in can tell it apart.
//!
//! Any other name with a dot is refused unless it was allowed. That stops DNS rebinding, in which a
//! web page reaches a local gateway through a name of its own.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::HOST;
use axum::http::uri::Authority;
use axum::http::{HeaderValue, Uri};
use axum::middleware::Next;
use axum::response::Response;
use umavez_gateway::{CONTAINER_NAMES_FOR_HOST, Cause};
use url::Host;

use crate::errors;
use crate::profile::{HttpProfile, Profiles};

/// It is cheap to clone.
#[derive(Clone)]
pub struct Hosts {
    pub profiles: Profiles,
    /// A name without a profile serves everything, under the usual prefixes.
    names: Arc<BTreeMap<String, Option<&'static HttpProfile>>>,
    /// The ports that profiles have to themselves, by the profile's name.
    ports: Arc<BTreeMap<&'static str, u16>>,
}

/// Marks a request that came to one profile alone, with a path outside it.
#[derive(Clone)]
struct Outside(&'static HttpProfile);

impl Hosts {
    /// The providers' own names.
    pub fn new(profiles: Profiles) -> Self {
        let names = profiles.all().iter().flat_map(|&profile| {
            profile.hosts.iter().map(move |&name| (name.to_owned(), Some(profile)))
        });
        Self { names: Arc::new(names.collect()), ports: Arc::default(), profiles }
    }

    /// `name` is in lower case. Without a profile, it keeps the one that it has.
    pub fn allow(&mut self, name: &str, profile: Option<&'static HttpProfile>) {
        let present = Arc::make_mut(&mut self.names).entry(name.to_owned()).or_default();
        *present = profile.or(*present);
    }

    pub fn set_port(&mut self, profile: &'static HttpProfile, port: u16) {
        Arc::make_mut(&mut self.ports).insert(profile.profile.name(), port);
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.keys().map(String::as_str)
    }

    pub(crate) fn names_of(&self, profile: &HttpProfile) -> Vec<&str> {
        let is_its = |name: &&str| self.names[*name].is_some_and(|it| it.prefix == profile.prefix);
        self.names().filter(is_its).collect()
    }

    pub fn port_of(&self, profile: &HttpProfile) -> Option<u16> {
        self.ports.get(profile.profile.name()).copied()
    }

    /// Puts the prefix on a request that came to the port of `owner`, or to a profile's host name.
    pub(crate) fn route<B>(&self, request: &mut Request<B>, owner: Option<&'static HttpProfile>) {
        let by_name = || match host(request.headers().get(HOST)?)? {
            Host::Domain(name) => *self.names.get(&name)?,
            _ => None,
        };
        let Some(profile) = owner.or_else(by_name) else { return };
        let own_path = request.uri().path_and_query().map_or("/", |path| path.as_str());
        let uri = Uri::try_from(format!("{}{own_path}", added_part(profile))).ok();
        let serving = |uri: &Uri| self.profiles.serving(uri.path()).map(|it| it.prefix);
        match uri.filter(|uri| serving(uri) == Some(profile.prefix)) {
            Some(uri) => *request.uri_mut() = uri,
            None => drop(request.extensions_mut().insert(Outside(profile))),
        }
    }

    fn is_trusted(&self, header: &HeaderValue) -> bool {
        match host(header) {
            Some(Host::Domain(name)) => {
                !name.contains('.')
                    || CONTAINER_NAMES_FOR_HOST.contains(&name.as_str())
                    || self.names.contains_key(&name)
            }
            Some(Host::Ipv4(_) | Host::Ipv6(_)) => true,
            None => false,
        }
    }
}

/// The start of a prefix that is ours and not the provider's: the profile's name, if it is there.
fn added_part(profile: &HttpProfile) -> &'static str {
    let name = profile.profile.name();
    match profile.prefix.split('/').nth(1) {
        Some(first) if first == name => &profile.prefix[..=name.len()],
        _ => "",
    }
}

fn host(header: &HeaderValue) -> Option<Host> {
    Host::parse(Authority::try_from(header.as_bytes()).ok()?.host()).ok()
}

pub async fn layer(State(hosts): State<Hosts>, request: Request, next: Next) -> Response {
    if !request.headers().get_all(HOST).iter().all(|header| hosts.is_trusted(header)) {
        let detail = "this gateway does not answer to the request's Host; to reach it by that name, start it with \
                      --allow-host (UMAVEZ_ALLOW_HOST) or --public-url (UMAVEZ_PUBLIC_URL) set to it";
        return errors::problem(421, "misdirected_request", detail);
    }
    let Some(&Outside(api)) = request.extensions().get() else { return next.run(request).await };
    let failure = Cause::NotFound.because(format!(
        "there is no such route; this address serves only the {} profile, whose paths begin with {}/",
        api.profile.name(),
        &api.prefix[added_part(api).len()..],
    ));
    errors::respond(api.profile.refuse(&failure), api.error_media_type)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_that_a_stranger_cannot_point_here_are_trusted() {
        let mut hosts = Hosts::new(Profiles::new(&[]));
        hosts.allow("pay.example.com", None);
        let trusted = |host: &str| hosts.is_trusted(&host.parse().unwrap());
        for host in [
            "localhost:8080",
            "127.0.0.1",
            "[::1]:80",
            "my_gateway",
            "host.docker.internal:1",
            "host.containers.internal",
            "PAY.example.com",
        ] {
            assert!(trusted(host), "{host}");
        }
        for host in [
            "evil.example",
            "localhost.evil.example",
            "127.0.0.1.evil.example",
            "pay.example.com.evil.example",
            "",
        ] {
            assert!(!trusted(host), "{host}");
        }
    }
}
