//! The HTTP client that calls receivers.

use std::net::SocketAddr;
use std::sync::OnceLock;
use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::header::RETRY_AFTER;
use reqwest::{Client, ClientBuilder, redirect};

use super::{address, diagnosis, random_secret};
use crate::{Message, Profile};

/// The low end of the 15 to 30 seconds that Standard Webhooks recommends.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(15);

/// All that is kept of a receiver's reply.
pub(crate) struct Reply {
    pub status: u16,
    pub retry_after: Option<TimeDelta>,
}

/// Each client is built on first use, since reading the system's certificates would slow every start.
#[derive(Default)]
pub(crate) struct WebhookClient {
    /// It needs no certificates, so it works on a system that has none.
    http: OnceLock<reqwest::Result<Client>>,
    https: OnceLock<reqwest::Result<Client>>,
}

impl WebhookClient {
    /// Signs and addresses the message as its profile does. An error says why there was no reply.
    pub(crate) async fn send(
        &self,
        url: &str,
        profile: &dyn Profile,
        message: &Message<'_>,
    ) -> Result<Reply, String> {
        self.post(url, profile, message, profile.webhook_headers(message)).await
    }

    /// A header that changes with the secret is a signature, whatever the profile calls it.
    pub(crate) async fn send_unsigned(
        &self,
        url: &str,
        profile: &dyn Profile,
        message: &Message<'_>,
    ) -> Result<Reply, String> {
        let others = profile.webhook_headers(&Message { secret: &random_secret(), ..*message });
        let mut headers = profile.webhook_headers(message);
        headers.retain(|header| others.contains(header));
        self.post(url, profile, message, headers).await
    }

    async fn post(
        &self,
        url: &str,
        profile: &dyn Profile,
        message: &Message<'_>,
        headers: Vec<(&'static str, String)>,
    ) -> Result<Reply, String> {
        let mut url =
            address::check_receiver(url).map_err(|problem| format!("the URL {problem}"))?;
        for (name, value) in profile.webhook_query(message) {
            url.query_pairs_mut().append_pair(name, &value);
        }
        let client = match url.scheme() {
            "http" => self.http.get_or_init(|| builder().tls_certs_only([]).build()),
            _ => self.https.get_or_init(|| builder().build()),
        };
        let request = client
            .as_ref()
            .map_err(diagnosis::no_client)?
            .post(url.clone())
            .header("content-type", "application/json")
            .body(message.body.to_owned());
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let reply = request.send().await.map_err(|error| diagnosis::no_reply(&url, &error))?;
        let retry_after = reply.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok());
        Ok(Reply {
            status: reply.status().as_u16(),
            retry_after: retry_after.and_then(|value| parse_retry_after(value, Utc::now())),
        })
    }
}

fn builder() -> ClientBuilder {
    Client::builder()
        // A proxy or a redirect would connect to an address that was never checked.
        .no_proxy()
        .redirect(redirect::Policy::none())
        .dns_resolver(AllowedAddresses)
        // A receiver that restarts between tests would otherwise fail an attempt on a dead connection.
        .pool_max_idle_per_host(0)
        .timeout(TIMEOUT)
        .user_agent("Umavez")
}

/// The header holds a number of seconds or a date. The receiver's date is on the real clock.
fn parse_retry_after(value: &str, now: DateTime<Utc>) -> Option<TimeDelta> {
    match value.parse::<u32>() {
        Ok(seconds) => Some(TimeDelta::seconds(seconds.into())),
        Err(_) => Some(DateTime::parse_from_rfc2822(value).ok()?.to_utc() - now),
    }
}

/// The client connects to exactly the addresses checked here, so a name cannot change in between.
struct AllowedAddresses;

impl Resolve for AllowedAddresses {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found: Vec<SocketAddr> =
                tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            if !found.iter().all(|found| address::is_allowed_for(name.as_str(), found.ip())) {
                return Err(format!("the URL's host {}", address::FORBIDDEN).into());
            }
            Ok(Box::new(found.into_iter()) as Addrs)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date_and_anything_else_is_ignored() {
        let now = "2030-03-01T12:00:00Z".parse().unwrap();
        let seconds = |value| parse_retry_after(value, now).map(|wait| wait.num_seconds());
        assert_eq!(seconds("120"), Some(120));
        assert_eq!(seconds("Fri, 01 Mar 2030 12:10:00 GMT"), Some(600));
        assert_eq!(["", "-5", "soon"].map(seconds), [None; 3]);
    }
}
