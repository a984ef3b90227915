//! The merchants' webhook endpoint. It fails some first attempts, and keeps little enough of each
//! event for a long run.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};

use crate::harness::{RUNTIME, Value};

const FAIL_ONE_EVENT_IN: usize = 20;

#[derive(Default)]
pub struct Received {
    /// Whether each event that arrived has been answered with a 200, by the id in its header or,
    /// where it has none, in its body.
    pub acknowledged: HashMap<String, bool>,
    pub failed_attempts: usize,
}

pub struct Inbox {
    pub url: String,
    pub received: Arc<Mutex<Received>>,
    server: tokio::task::JoinHandle<()>,
}

async fn receive(
    State(received): State<Arc<Mutex<Received>>>,
    headers: HeaderMap,
    body: Bytes,
) -> StatusCode {
    let id = match headers.get("webhook-id").or(headers.get("x-nyxpag-delivery")) {
        Some(id) => id.to_str().unwrap().to_owned(),
        None => serde_json::from_slice::<Value>(&body).unwrap()["id"].to_string(),
    };
    let mut received = received.lock().unwrap();
    let fails = !received.acknowledged.contains_key(&id)
        && received.acknowledged.len().is_multiple_of(FAIL_ONE_EVENT_IN);
    received.acknowledged.insert(id, !fails);
    received.failed_attempts += usize::from(fails);
    if fails { StatusCode::INTERNAL_SERVER_ERROR } else { StatusCode::OK }
}

impl Inbox {
    pub fn start() -> Self {
        let received = Arc::<Mutex<Received>>::default();
        let listener = RUNTIME.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}/webhooks", listener.local_addr().unwrap());
        let router = axum::Router::new().fallback(receive).with_state(received.clone());
        let server = RUNTIME.spawn(async { axum::serve(listener, router).await.unwrap() });
        Self { url, received, server }
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        self.server.abort();
    }
}
