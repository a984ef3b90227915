//! Umavez's control API, which a run reaches only with an admin token.

use chrono::{DateTime, Utc};
use reqwest::Method;
use serde_json::{Value, json};

use crate::call::Call;
use crate::json::Json;
use crate::outcome::{Outcome, SetUp, Stop, same};
use crate::reply::Reply;
use crate::server::Request;
use crate::session::Session;
use crate::site::Site;

pub const OPENING_BALANCE: i64 = 1_000_000;
/// The gateway's default `--lease-seconds`.
pub const LEASE: i64 = 30;
pub const MINUTE: i64 = 60;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

/// An account of the run's own, with a frozen clock. Dropping it deletes it.
pub struct Account<'a> {
    site: &'a Site<'a>,
    id: String,
}

impl<'a> Account<'a> {
    /// Also gives its API key.
    pub fn open(site: &'a Site<'a>) -> Outcome<(Self, String)> {
        let admin = Session::with_key(site, site.profile.main_route(), site.plan.secret());
        let settings = json!({"name": "umavez contract", "clockFrozen": true});
        let reply = admin.sandbox(Method::POST, "/accounts").json(&settings).send()?;
        if reply.status == 401 {
            return Err(Stop::Broken("the gateway refused the admin token".into()));
        }
        let account = reply.expect(201).set_up()?;
        Ok((Self { site, id: account.id()? }, account.string("/apiKey")?))
    }
}

impl Drop for Account<'_> {
    fn drop(&mut self) {
        let Self { site, id } = self;
        // Straight to the server, since this must be sent even after the run has halted.
        let sending = site.server.start(&Request {
            method: Method::DELETE,
            url: format!("{}/sandbox/v1/accounts/{id}", site.root),
            headers: vec![("Authorization", format!("Bearer {}", site.plan.secret()))],
            body: Vec::new(),
        });
        if !site.server.finish(sending).is_ok_and(|response| response.status == 204) {
            site.note(format!("The account {id} could not be deleted."));
        }
    }
}

impl Session<'_> {
    fn sandbox(&self, method: Method, path: &str) -> Call<'_> {
        let path = format!("/sandbox/v1{path}");
        let call = Call::new(self, method, &path).at(&format!("{}{path}", self.site.root));
        call.header("Authorization", &format!("Bearer {}", self.api_key))
    }

    fn control(&self, method: Method, path: &str, body: Option<Value>) -> Outcome<Value> {
        let call = self.sandbox(method, path);
        let reply = body.map_or(call.clone(), |body| call.json(&body)).send()?;
        reply.expect(if path == "/faults" { 201 } else { 200 }).set_up()
    }

    pub fn inspect(&self, path: &str) -> Outcome<Value> {
        self.control(Method::GET, path, None)
    }

    /// Returns once everything that falls due on the way is done.
    pub fn advance(&self, seconds: i64) -> Outcome {
        self.control(Method::POST, "/clock/advance", Some(json!({"seconds": seconds}))).map(drop)
    }

    /// On the account's clock, which is the real one for any server but Umavez.
    pub fn now(&self) -> Outcome<DateTime<Utc>> {
        if !self.is_ours() {
            return Ok(Utc::now());
        }
        let now = self.inspect("/account")?.string("/now")?;
        now.parse().map_err(|_| Stop::Unprepared(format!("the account's clock says {now:?}")))
    }

    pub fn settle(&self, id: &str, outcome: &str) -> Outcome {
        self.settlement(id, outcome).expect(200).set_up().map(drop)
    }

    pub fn settlement(&self, id: &str, outcome: &str) -> Call<'_> {
        self.sandbox(Method::POST, &format!("/operations/{id}/settle"))
            .json(&json!({"outcome": outcome}))
    }

    /// Pays a BR Code or a boleto as a banking app would.
    pub fn pay_code(&self, code: &str) -> Call<'_> {
        self.sandbox(Method::POST, "/pay").json(&json!({"code": code}))
    }

    pub fn balance(&self) -> Outcome<i64> {
        self.inspect("/account")?.int("/balanceCents")
    }

    pub fn set_balance(&self, cents: i64) -> Outcome {
        self.control(Method::PATCH, "/account", Some(json!({"balanceCents": cents}))).map(drop)
    }

    /// Newest first. An empty `kind` means all of them.
    pub fn operations(&self, kind: &str) -> Outcome<Vec<Value>> {
        let filter = if kind.is_empty() { String::new() } else { format!("?kind={kind}") };
        self.inspect(&format!("/operations{filter}"))?.list("/data")
    }

    /// The journal's entry for the request that got this reply.
    pub fn entry(&self, reply: &Reply) -> Outcome<Value> {
        let mut journal = self.inspect("/requests")?.list("/data")?.into_iter();
        let entry = journal.find(|entry| entry["id"].as_str() == reply.header("Umavez-Request-Id"));
        entry.ok_or_else(|| Stop::Differs(format!("expected {} in the journal", reply.line)))
    }

    /// On Umavez, also claims how far the balance has moved since the account was opened.
    pub fn audit_earnings(&self, cents: i64) -> Outcome {
        match self.is_ours() {
            true => same("the change in the balance", self.balance()? - OPENING_BALANCE, cents),
            false => Ok(()),
        }
    }

    /// On Umavez, also claims how many operations of a kind the account has.
    pub fn audit_count(&self, kind: &str, count: usize) -> Outcome {
        match self.is_ours() {
            true => same("the number of operations", self.operations(kind)?.len(), count),
            false => Ok(()),
        }
    }

    pub fn arm(&self, kind: &str) -> Outcome<Fault<'_>> {
        self.arm_with(json!({"kind": kind}))
    }

    pub fn arm_with(&self, fault: Value) -> Outcome<Fault<'_>> {
        let id = self.control(Method::POST, "/faults", Some(fault))?.id()?;
        Ok(Fault { session: self, path: format!("/faults/{id}") })
    }

    /// Arms a fault for the route of this call alone.
    pub fn arm_at(&self, kind: &str, call: &Call) -> Outcome<Fault<'_>> {
        let path = format!("{}{}", self.profile.our_prefix, call.path);
        self.arm_with(json!({"kind": kind, "path": path}))
    }
}

pub struct Fault<'a> {
    session: &'a Session<'a>,
    path: String,
}

impl Fault<'_> {
    pub fn fired(&self) -> Outcome<i64> {
        self.session.inspect(&self.path)?.int("/fired")
    }

    /// Returns once it has hit a request.
    pub fn wait(&self) -> Outcome {
        let fault = self.session.inspect(&format!("{}?wait=60", self.path))?;
        same("the fault's hits", fault.int("/fired")?, 1).set_up()
    }

    pub fn release(&self) -> Outcome {
        self.session.control(Method::POST, &format!("{}/release", self.path), None).map(drop)
    }
}
