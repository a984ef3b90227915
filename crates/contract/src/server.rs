//! The HTTP client, which every check shares.

use std::error::Error as _;
use std::sync::OnceLock;
use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::{Method, redirect};
use tokio::runtime::Handle;
use tokio::task::JoinHandle;

use crate::Error;

const TIMEOUT: Duration = Duration::from_secs(90);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Well below any server's own, so that no request is sent on a connection that it is closing.
const IDLE_TIMEOUT: Duration = Duration::from_secs(2);
const LONGEST_ANSWER: usize = 8 * 1024 * 1024;

pub struct Server {
    client: reqwest::Client,
    runtime: Handle,
    halted: OnceLock<String>,
}

#[derive(Clone)]
pub struct Request {
    pub method: Method,
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
}

pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

/// A request on its way. Dropping it closes its connection.
pub struct Sending(JoinHandle<Result<Response, Failure>>);

/// Why no whole response came.
pub struct Failure {
    pub cause: String,
    /// The server cannot be reached or has stopped answering, so more requests would only wait.
    pub is_lasting: bool,
}

impl Server {
    pub fn new(base_url: &str) -> Result<Self, Error> {
        let mut client = reqwest::Client::builder()
            // A redirect would carry the key to an address that the user did not name.
            .redirect(redirect::Policy::none())
            .user_agent(concat!("umavez-contract/", env!("CARGO_PKG_VERSION")))
            .pool_idle_timeout(IDLE_TIMEOUT)
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(TIMEOUT);
        if base_url.starts_with("http:") {
            // A proxy would read the key, and a slim image has no certificates to load.
            client = client.no_proxy().tls_certs_only([]);
        }
        let client = client.build().map_err(|e| Error::CannotStart(Failure::from(e).cause))?;
        Ok(Self { client, runtime: Handle::current(), halted: OnceLock::new() })
    }

    pub fn halt(&self, reason: &str) {
        self.halted.get_or_init(|| reason.to_owned());
    }

    pub fn halted(&self) -> Option<&str> {
        self.halted.get().map(String::as_str)
    }

    pub fn start(&self, request: &Request) -> Sending {
        let mut builder = self.client.request(request.method.clone(), &request.url);
        for (name, value) in &request.headers {
            builder = builder.header(*name, value.as_bytes());
        }
        if request.method == Method::POST && request.body.is_empty() {
            // Some servers answer 411 to a POST that does not state its length.
            builder = builder.header("Content-Length", "0");
        }
        Sending(self.runtime.spawn(receive(builder.body(request.body.clone()))))
    }

    pub fn finish(&self, mut sending: Sending) -> Result<Response, Failure> {
        let ended = self.runtime.block_on(&mut sending.0);
        ended.map_err(|error| Failure { cause: error.to_string(), is_lasting: true })?
    }
}

async fn receive(request: reqwest::RequestBuilder) -> Result<Response, Failure> {
    let mut response = request.send().await?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend(chunk);
        if body.len() > LONGEST_ANSWER {
            return Err(Failure { cause: "the body is over 8 MiB".into(), is_lasting: false });
        }
    }
    Ok(Response {
        status: response.status().as_u16(),
        headers: response.headers().clone(),
        text: String::from_utf8_lossy(&body).into(),
    })
}

impl Drop for Sending {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        let root = std::iter::successors(error.source(), |cause| (*cause).source()).last();
        Self {
            cause: root.map_or_else(|| error.to_string(), ToString::to_string),
            is_lasting: error.is_connect() || error.is_timeout(),
        }
    }
}
