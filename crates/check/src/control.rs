//! A client of the gateway's control API.

use std::error::Error as _;
use std::time::Duration;

use reqwest::{Method, StatusCode, Url};
use serde::de::DeserializeOwned;
use serde_json::Value;
use umavez_verdict::{Criteria, Verdict};

use crate::Profile;

/// Moving the clock waits for webhooks, and a receiver may be slow over each.
const CALL_TIMEOUT: Duration = Duration::from_secs(120);
/// Well below the gateway's own, so that no call is sent on a connection that it is closing.
const IDLE_TIMEOUT: Duration = Duration::from_secs(2);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
pub enum ControlError {
    #[error(
        "no gateway answers at {url}: {cause}. Start one with `umavez serve`, or correct --url"
    )]
    Unreachable { url: String, cause: String },
    #[error("the gateway at {url} refused the credential. Give its own with {option}")]
    Unauthorized { url: String, option: &'static str },
    #[error("the gateway answered {status} to {call}: {detail}")]
    Refused { call: String, status: StatusCode, detail: String },
    #[error("{url} does not answer as Umavez does. Give --url the gateway's address, with no path")]
    NotUmavez { url: String },
    #[error("the gateway has no profile {name:?}. Give --profile one of {known}")]
    NoSuchProfile { name: String, known: String },
}

#[derive(Clone)]
pub struct Control {
    http: reqwest::Client,
    url: String,
}

impl Control {
    /// `url` has no final slash.
    pub fn new(url: &str) -> Result<Self, ControlError> {
        // A sandbox sits beside its user, and a proxy named in the environment would not find it.
        let mut http = reqwest::Client::builder()
            .no_proxy()
            .pool_idle_timeout(IDLE_TIMEOUT)
            .timeout(CALL_TIMEOUT)
            .connect_timeout(CONNECT_TIMEOUT);
        if url.starts_with("http:") {
            // A slim image has no certificates to load.
            http = http.tls_certs_only([]);
        }
        Ok(Self {
            http: http.build().map_err(|error| unreachable(url, &error))?,
            url: url.to_owned(),
        })
    }

    pub async fn verdict(
        &self,
        api_key: &str,
        criteria: &Criteria,
    ) -> Result<Verdict, ControlError> {
        fn list(items: &[impl ToString]) -> String {
            Vec::from_iter(items.iter().map(ToString::to_string)).join(",")
        }
        let (expect, deny, allow) =
            (list(&criteria.expected), list(&criteria.deny), list(&criteria.allow));
        self.call(
            api_key,
            Method::GET,
            &format!("/verdict?expect={expect}&deny={deny}&allow={allow}"),
            None,
        )
        .await
    }

    pub async fn profile(&self, name: &str) -> Result<Profile, ControlError> {
        let profiles: Vec<Profile> = self.document("/profiles.json").await?;
        profiles.iter().find(|profile| profile.name == name).cloned().ok_or_else(|| {
            let known =
                Vec::from_iter(profiles.iter().map(|profile| profile.name.as_str())).join(", ");
            ControlError::NoSuchProfile { name: name.to_owned(), known }
        })
    }

    /// Reads something that the gateway serves to anyone.
    pub(crate) async fn document<T: DeserializeOwned>(
        &self,
        path: &str,
    ) -> Result<T, ControlError> {
        let response = self.http.get(format!("{}{path}", self.url)).send().await;
        let response = response.map_err(|error| unreachable(&self.url, &error))?;
        response.json().await.map_err(|_| self.not_umavez())
    }

    pub(crate) async fn call<T: DeserializeOwned>(
        &self,
        credential: &str,
        method: Method,
        path: &str,
        body: Option<Value>,
    ) -> Result<T, ControlError> {
        let answer = self.send(credential, method, path, body).await?;
        serde_json::from_slice(if answer.is_empty() { b"null" } else { &answer })
            .map_err(|_| self.not_umavez())
    }

    /// Gives the body of a successful answer.
    async fn send(
        &self,
        credential: &str,
        method: Method,
        path: &str,
        body: Option<Value>,
    ) -> Result<Vec<u8>, ControlError> {
        let call = format!("{method} /sandbox/v1{path}");
        let mut request = self
            .http
            .request(method, format!("{}/sandbox/v1{path}", self.url))
            .bearer_auth(credential);
        if let Some(body) = body {
            request = request.json(&body);
        }
        let response = request.send().await.map_err(|error| unreachable(&self.url, &error))?;
        let status = response.status();
        let body = response.bytes().await.map_err(|error| unreachable(&self.url, &error))?;
        if status.is_success() {
            return Ok(body.into());
        }
        if status == StatusCode::UNAUTHORIZED {
            let option = if path.starts_with("/accounts") { "--admin-token" } else { "--api-key" };
            return Err(ControlError::Unauthorized { url: self.url.clone(), option });
        }
        let problem: Value = serde_json::from_slice(&body).map_err(|_| self.not_umavez())?;
        let detail = problem["detail"].as_str().ok_or_else(|| self.not_umavez())?.to_owned();
        Err(ControlError::Refused { call, status, detail })
    }

    fn not_umavez(&self) -> ControlError {
        ControlError::NotUmavez { url: self.url.clone() }
    }
}

/// Reads an address as people type it, and gives it with a scheme and no final slash.
pub fn gateway_url(text: &str) -> Result<String, &'static str> {
    let text = text.trim();
    let url =
        Url::parse(&if text.contains("://") { text.into() } else { format!("http://{text}") });
    let plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.query().is_none()
            && url.fragment().is_none()
    };
    let url = url
        .ok()
        .filter(plain)
        .ok_or("must be an http or https URL, such as http://localhost:8080")?;
    match url.as_str().trim_end_matches('/') {
        url if url.ends_with("/v1") => {
            Err("must be the gateway's address, with no profile's prefix")
        }
        url => Ok(url.to_owned()),
    }
}

fn unreachable(url: &str, error: &reqwest::Error) -> ControlError {
    let root = std::iter::successors(error.source(), |cause| (*cause).source()).last();
    ControlError::Unreachable {
        url: url.to_owned(),
        cause: root.map_or_else(|| error.to_string(), ToString::to_string),
    }
}
