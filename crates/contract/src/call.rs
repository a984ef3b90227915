//! A request that can be sent any number of times.

use std::time::Duration;

use reqwest::Method;
use serde_json::Value;

use crate::control::Fault;
use crate::exchange::Exchange;
use crate::json::set;
use crate::outcome::{Outcome, Stop};
use crate::reply::Reply;
use crate::server::{Failure, Request, Sending};
use crate::session::Session;

/// How many times a request that met a rate limit is sent in all.
const ATTEMPTS: u32 = 4;
const LONGEST_PAUSE_SECONDS: u64 = 30;

#[derive(Clone)]
pub struct Call<'a> {
    session: &'a Session<'a>,
    /// Without the prefix.
    pub path: String,
    request: Request,
}

/// A call that is on its way. Dropping it disconnects.
pub struct Pending<'a> {
    call: Call<'a>,
    sending: Sending,
}

impl<'a> Call<'a> {
    pub fn new(session: &'a Session<'a>, method: Method, path: &str) -> Self {
        let url = format!("{}{path}", session.site.api);
        let request = Request { method, url, headers: Vec::new(), body: Vec::new() };
        Self { session, path: path.into(), request }
    }

    fn with(&self, change: impl FnOnce(&mut Request)) -> Self {
        let mut call = self.clone();
        change(&mut call.request);
        call
    }

    pub fn at(&self, url: &str) -> Self {
        self.with(|request| request.url = url.into())
    }

    pub fn without(&self, name: &str) -> Self {
        self.with(|request| request.headers.retain(|(present, _)| *present != name))
    }

    /// Adds a header beside any of the same name.
    pub fn also(&self, name: &'static str, value: &str) -> Self {
        self.with(|request| request.headers.push((name, value.into())))
    }

    pub fn header(&self, name: &'static str, value: &str) -> Self {
        self.without(name).also(name, value)
    }

    pub fn key(&self, key: &str) -> Self {
        self.header(self.session.profile.key_header, key)
    }

    pub fn keyless(&self) -> Self {
        self.without(self.session.profile.key_header)
    }

    pub fn api_key(&self, key: &str) -> Self {
        let (name, scheme) = self.session.profile.credential;
        self.header(name, &format!("{scheme}{key}"))
    }

    pub fn anonymous(&self) -> Self {
        self.without(self.session.profile.credential.0)
    }

    /// Sends these very bytes as JSON.
    pub fn raw(&self, body: impl Into<Vec<u8>>) -> Self {
        self.header("Content-Type", "application/json").with(|request| request.body = body.into())
    }

    pub fn json(&self, body: &Value) -> Self {
        self.raw(body.to_string())
    }

    /// `form` is written as it is sent.
    pub fn form(&self, form: &str) -> Self {
        self.raw(form).header("Content-Type", "application/x-www-form-urlencoded")
    }

    pub fn body(&self) -> Value {
        serde_json::from_slice(&self.request.body).unwrap_or_default()
    }

    /// The same call with one value of its body set, by JSON pointer.
    pub fn set(&self, pointer: &str, value: impl Into<Value>) -> Self {
        self.json(&set(self.body(), pointer, value))
    }

    /// Every request leaves through here, so no check can get round these guards.
    pub fn start(&self) -> Outcome<Pending<'a>> {
        let Session { site, profile, .. } = self.session;
        if let Some(reason) = site.server.halted() {
            return Err(Stop::Broken(format!("the run stopped, since {reason}")));
        }
        if self.path.starts_with("/sandbox/") && !site.plan.has_admin_token() {
            return Err(Stop::needs("an admin token"));
        }
        let is_payout = profile.payouts.iter().any(|path| self.path.starts_with(path));
        if is_payout && self.request.method == Method::POST && !site.plan.payouts {
            return Err(Stop::needs("--payouts"));
        }
        Ok(Pending { call: self.clone(), sending: site.server.start(&self.request) })
    }

    /// Waits out a rate limit, which is no answer to what was asked.
    pub fn send(&self) -> Outcome<Reply> {
        for attempt in 1..ATTEMPTS {
            let reply = self.start()?.reply()?;
            if reply.status != 429 {
                return Ok(reply);
            }
            let asked = reply.header("Retry-After").and_then(|seconds| seconds.parse().ok());
            let seconds = asked.unwrap_or(u64::from(attempt)).min(LONGEST_PAUSE_SECONDS);
            std::thread::sleep(Duration::from_secs(seconds));
        }
        self.start()?.reply()
    }

    /// Starts copies of it, before any answer is read.
    pub fn race(&self, copies: usize) -> Outcome<Vec<Reply>> {
        all_at_once(&vec![self.clone(); copies])
    }

    /// Has Umavez hold it just after it has claimed its key.
    pub fn hold(&self) -> Outcome<(Fault<'a>, Pending<'a>)> {
        let hold = self.session.arm_at("hold", self)?;
        let pending = self.start()?;
        hold.wait()?;
        Ok((hold, pending))
    }

    /// Has Umavez abandon it just after it has claimed its key, as a gateway that died would.
    pub fn crash(&self) -> Outcome {
        self.session.arm_at("crash", self)?;
        match self.start()?.finish() {
            Ok(reply) => Err(Stop::Unprepared(format!("{} did not crash", reply.line))),
            Err(_) => Ok(()),
        }
    }

    pub fn expect(&self, status: u16) -> Outcome<Value> {
        self.send()?.expect(status)
    }

    pub fn answers(&self, status: u16) -> Outcome<Reply> {
        self.send()?.answers(status)
    }

    pub fn refused(&self, status: u16) -> Outcome<Reply> {
        self.send()?.refused(status)
    }

    pub fn fails(&self, status: u16, code: &str) -> Outcome<Reply> {
        self.send()?.fails(status, code)
    }

    pub fn invalid(&self, field: &str) -> Outcome<Reply> {
        self.send()?.invalid(field)
    }
}

impl Pending<'_> {
    fn finish(self) -> Result<Reply, Failure> {
        let Call { session, path, request } = self.call;
        let response = session.site.server.finish(self.sending);
        let line = format!("{} {path}", request.method);
        let reply = response.map(|response| Reply::new(session, line, response));
        session.log.borrow_mut().push(Exchange { request, reply: reply.as_ref().ok().cloned() });
        reply
    }

    pub fn reply(self) -> Outcome<Reply> {
        let (server, request) = (self.call.session.site.server, &self.call.request);
        let line = format!("{} {}", request.method, request.url);
        let (problem, is_lasting) = match self.finish() {
            Err(Failure { cause, is_lasting }) => (format!("got no answer: {cause}"), is_lasting),
            Ok(reply) if reply.is_live() => ("was answered in live mode".into(), true),
            Ok(reply) if (300..400).contains(&reply.status) => {
                let to = reply.header("Location").unwrap_or("another address");
                (format!("was redirected to {to}, and a redirect is never followed"), false)
            }
            Ok(reply) => return Ok(reply),
        };
        let problem = format!("{line} {problem}");
        if is_lasting {
            server.halt(&problem);
        }
        Err(Stop::Broken(problem))
    }
}

pub fn all_at_once(calls: &[Call]) -> Outcome<Vec<Reply>> {
    let pending: Vec<Pending> = calls.iter().map(Call::start).collect::<Outcome<_>>()?;
    pending.into_iter().map(Pending::reply).collect()
}
