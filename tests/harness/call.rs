//! A request that can be sent any number of times.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;
use tokio::task::JoinHandle;

use super::{Profile, RUNTIME, Reply, Target};

const FORM: &str = "application/x-www-form-urlencoded";

#[derive(Clone)]
pub struct Call {
    target: Target,
    pub method: String,
    pub path: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    /// What a form was made from.
    fields: Option<Value>,
    gateway: Option<usize>,
    turn: Arc<AtomicUsize>,
    checked: bool,
}

/// A call that is on its way.
pub struct Pending {
    call: Call,
    task: JoinHandle<reqwest::Result<Reply>>,
}

impl Call {
    pub(super) fn new(target: Target, method: &str, path: &str) -> Self {
        Self {
            target,
            method: method.into(),
            path: path.into(),
            headers: Vec::new(),
            body: Vec::new(),
            fields: None,
            gateway: None,
            turn: Arc::default(),
            checked: true,
        }
    }

    /// Calls that share a counter take the gateways in turn.
    pub(super) fn taking_turns(mut self, turn: &Arc<AtomicUsize>) -> Self {
        self.turn = turn.clone();
        self
    }

    pub fn without(&self, name: &str) -> Self {
        let mut call = self.clone();
        call.headers.retain(|(present, _)| !present.eq_ignore_ascii_case(name));
        call
    }

    /// Adds a header beside any of the same name.
    pub fn also(&self, name: &str, value: &str) -> Self {
        let mut call = self.clone();
        call.headers.push((name.into(), value.into()));
        call
    }

    pub fn header(&self, name: &str, value: &str) -> Self {
        self.without(name).also(name, value)
    }

    pub fn key(&self, key: &str) -> Self {
        self.header(Profile::key_header(&self.path), key)
    }

    pub fn keyless(&self) -> Self {
        self.without(Profile::key_header(&self.path))
    }

    pub fn anonymous(&self) -> Self {
        self.without("api_key").without("Authorization")
    }

    /// Authenticates in the way that the path's profile asks for.
    pub fn api_key(&self, key: &str) -> Self {
        if self.path.starts_with("/v1/") {
            self.anonymous().header("api_key", key)
        } else {
            self.anonymous().header("Authorization", &format!("Bearer {key}"))
        }
    }

    /// Sends these very bytes as JSON.
    pub fn raw(&self, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), fields: None, ..self.header("Content-Type", "application/json") }
    }

    /// It goes as a form where the path's profile takes those.
    pub fn json(&self, body: &Value) -> Self {
        if Profile::of(&self.path) != Some(Profile::Stripe) {
            return self.raw(body.to_string());
        }
        let form = self.raw(super::body::stripe::form(body)).header("Content-Type", FORM);
        Self { fields: Some(body.clone()), ..form }
    }

    pub fn form(&self, fields: &[(&str, &str)]) -> Self {
        let body =
            url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        self.raw(body).header("Content-Type", FORM)
    }

    pub fn json_body(&self) -> Value {
        let sent = || serde_json::from_slice(&self.body).expect("the call has a JSON body");
        self.fields.clone().unwrap_or_else(sent)
    }

    /// The same call with one value of its body set, by JSON pointer.
    pub fn set(&self, pointer: &str, value: impl Into<Value>) -> Self {
        self.json(&super::body::set(self.json_body(), pointer, value))
    }

    /// Pins the call to one gateway.
    pub fn via(&self, gateway: usize) -> Self {
        Self { gateway: Some(gateway), ..self.clone() }
    }

    /// For an answer that is not the API's own, such as a proxy's error page.
    pub fn unchecked(&self) -> Self {
        Self { checked: false, ..self.clone() }
    }

    pub fn gateway_url(&self) -> &str {
        let index = self.gateway.unwrap_or_else(|| self.turn.fetch_add(1, Ordering::Relaxed));
        &self.target.urls[index % self.target.urls.len()]
    }

    #[track_caller]
    pub fn send(&self) -> Reply {
        self.start().reply()
    }

    /// An error means that no whole response arrived.
    #[track_caller]
    pub fn try_send(&self) -> reqwest::Result<Reply> {
        self.start().try_reply()
    }

    pub fn start(&self) -> Pending {
        let url = format!("{}{}", self.gateway_url(), self.path);
        let mut request = self.target.client.request(self.method.parse().unwrap(), url);
        for (name, value) in &self.headers {
            request = request.header(name, value.as_bytes());
        }
        let request = request.body(self.body.clone());
        let (method, path) = (self.method.clone(), self.path.clone());
        let task = RUNTIME.spawn(async move {
            let response = request.send().await?;
            let (status, headers) = (response.status().as_u16(), response.headers().clone());
            Ok(Reply::new(method, path, status, headers, &response.bytes().await?))
        });
        Pending { call: self.clone(), task }
    }

    #[track_caller]
    pub(super) fn check(&self, reply: &Reply) {
        if self.checked {
            super::openapi::check(self.target.documents(), reply);
        }
    }
}

impl Pending {
    pub fn is_waiting(&self) -> bool {
        !self.task.is_finished()
    }

    #[track_caller]
    pub fn reply(self) -> Reply {
        let line = format!("{} {}", self.call.method, self.call.path);
        match self.try_reply() {
            Ok(reply) => reply,
            Err(error) => panic!("{line} got no answer: {error:?}"),
        }
    }

    #[track_caller]
    pub fn try_reply(self) -> reqwest::Result<Reply> {
        let reply = RUNTIME.block_on(self.task).unwrap()?;
        self.call.check(&reply);
        Ok(reply)
    }
}

/// Starts every call, spread over the gateways, before reading any answer.
#[track_caller]
pub fn all_at_once(calls: impl IntoIterator<Item = Call>) -> Vec<Reply> {
    let calls: Vec<Call> = calls.into_iter().enumerate().map(|(i, call)| call.via(i)).collect();
    let pending: Vec<Pending> = calls.iter().map(Call::start).collect();
    pending.into_iter().map(Pending::reply).collect()
}
