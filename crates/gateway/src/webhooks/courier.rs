//! The HTTP client that calls receivers.

use std::error::Error;
use std::net::SocketAddr;
use std::sync::LazyLock;
use std::time::Duration;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

use super::address;

const TIMEOUT: Duration = Duration::from_secs(10);

/// Built on first use: reading the system's certificates would slow every start.
pub(crate) struct Courier(LazyLock<reqwest::Result<reqwest::Client>>);

impl Default for Courier {
    fn default() -> Self {
        Self(LazyLock::new(|| {
            // A proxy or a redirect would connect to an address that was never checked.
            let client =
                reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
            // A receiver that restarts between tests would otherwise fail an attempt on a dead connection.
            let client = client.pool_max_idle_per_host(0);
            client.dns_resolver(AllowedAddresses).timeout(TIMEOUT).user_agent("Umavez").build()
        }))
    }
}

impl Courier {
    /// The reply's status, or why there was none.
    pub async fn post(
        &self,
        url: &str,
        headers: &[(&'static str, String)],
        body: &str,
    ) -> Result<u16, String> {
        let url = address::check_receiver(url).map_err(|problem| format!("the URL {problem}"))?;
        let client = self.0.as_ref().map_err(|error| root_cause(error))?;
        let request = client
            .post(url.clone())
            .header("content-type", "application/json")
            .body(body.to_owned());
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        match request.send().await {
            Ok(reply) => Ok(reply.status().as_u16()),
            Err(error) if error.is_timeout() => {
                Err(format!("timed out: no reply within {} seconds", TIMEOUT.as_secs()))
            }
            Err(error) if error.is_connect() && is_loopback(&url) => Err(format!(
                "{}. If Umavez runs in a container, localhost is that container: use host.docker.internal to reach \
                 the host, or a service's name",
                root_cause(&error)
            )),
            Err(error) => Err(root_cause(&error)),
        }
    }
}

/// Why a reply with this status is not a delivery.
pub(super) fn complaint(status: u16) -> Option<String> {
    match status {
        200..300 => None,
        300..400 => Some(format!("the receiver answered {status}, and redirects are not followed")),
        _ => Some(format!("the receiver answered {status}, and only a 2xx is a delivery")),
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(v4)) => v4.is_loopback(),
        Some(Host::Ipv6(v6)) => v6.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// The client connects to exactly the addresses checked here, so a name cannot change in between.
struct AllowedAddresses;

impl Resolve for AllowedAddresses {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found: Vec<SocketAddr> =
                tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            if !found.iter().all(|found| address::is_allowed(found.ip())) {
                return Err(format!("the URL's host {}", address::FORBIDDEN).into());
            }
            Ok(Box::new(found.into_iter()) as Addrs)
        })
    }
}
