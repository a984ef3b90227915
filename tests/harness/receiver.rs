//! A merchant's webhook endpoint: a real HTTP server on loopback.

use std::sync::{Arc, Condvar, Mutex};

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use serde_json::Value;
use tokio::sync::watch;
use tokio::task::JoinHandle;

use super::{Json, PATIENCE, RUNTIME};

#[derive(Clone, Debug)]
pub struct Delivery {
    pub path: String,
    pub headers: HeaderMap,
    pub text: String,
    pub json: Value,
}

impl Delivery {
    /// `pix` calls it `event`, Mercado Pago `action`, and the others `type`.
    pub fn event(&self) -> String {
        let field = ["/event", "/action"].into_iter().find(|at| self.json.pointer(at).is_some());
        self.json.string(field.unwrap_or("/type"))
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).unwrap_or_else(|| panic!("no {name} in {self:?}")).to_str().unwrap()
    }
}

struct Inbox {
    deliveries: Mutex<Vec<Delivery>>,
    arrived: Condvar,
    /// `None` keeps senders waiting.
    answer: watch::Sender<Option<u16>>,
}

pub struct Receiver {
    pub url: String,
    inbox: Arc<Inbox>,
    server: JoinHandle<()>,
}

async fn receive(
    State(inbox): State<Arc<Inbox>>,
    uri: Uri,
    headers: HeaderMap,
    text: String,
) -> (StatusCode, [(&'static str, &'static str); 1], &'static str) {
    // Read before the test is woken, which may then change it for the next delivery.
    let mut answer = inbox.answer.subscribe();
    let ready = *answer.borrow();
    let json = serde_json::from_str(&text).unwrap_or_default();
    inbox.deliveries.lock().unwrap().push(Delivery { path: uri.to_string(), headers, text, json });
    inbox.arrived.notify_all();
    let status = match ready {
        Some(status) => status,
        None => answer.wait_for(Option::is_some).await.unwrap().unwrap(),
    };
    (StatusCode::from_u16(status).unwrap(), [("location", "/moved")], Receiver::REPLY_BODY)
}

impl Receiver {
    pub const REPLY_BODY: &str = "the merchant's private page";

    pub fn start() -> Self {
        let inbox = Arc::new(Inbox {
            deliveries: Mutex::default(),
            arrived: Condvar::new(),
            answer: watch::Sender::new(Some(200)),
        });
        let listener = RUNTIME.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}/webhooks", listener.local_addr().unwrap());
        let router = axum::Router::new().fallback(receive).with_state(inbox.clone());
        let server = RUNTIME.spawn(async { axum::serve(listener, router).await.unwrap() });
        Self { url, inbox, server }
    }

    /// Also answers whoever [`Self::stall`] kept waiting.
    pub fn answer_with(&self, status: u16) {
        self.inbox.answer.send_replace(Some(status));
    }

    /// Takes deliveries in, and answers none.
    pub fn stall(&self) {
        self.inbox.answer.send_replace(None);
    }

    /// What has arrived so far, oldest first.
    pub fn deliveries(&self) -> Vec<Delivery> {
        self.inbox.deliveries.lock().unwrap().clone()
    }

    pub fn events(&self) -> Vec<String> {
        self.deliveries().iter().map(Delivery::event).collect()
    }

    #[track_caller]
    pub fn wait(&self, event: &str) -> Delivery {
        self.wait_for(event, 1).remove(0)
    }

    /// Returns once this event has arrived `count` times.
    #[track_caller]
    pub fn wait_for(&self, event: &str, count: usize) -> Vec<Delivery> {
        let matching = |all: &[Delivery]| -> Vec<Delivery> {
            all.iter().filter(|delivery| delivery.event() == event).cloned().collect()
        };
        let all = self.inbox.deliveries.lock().unwrap();
        let too_few = |all: &mut Vec<Delivery>| matching(all).len() < count;
        let found =
            matching(&self.inbox.arrived.wait_timeout_while(all, PATIENCE, too_few).unwrap().0);
        assert!(found.len() >= count, "expected {count} of {event}, got {:?}", self.events());
        found
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        self.answer_with(200);
        self.server.abort();
    }
}
