//! What the clients, the chaos and the auditor share: addresses, accounts, records and figures.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use reqwest::Method;

use super::inbox::Inbox;
use super::request::Record;
use crate::harness::{Json, PATIENCE, TestApp, Value, body, eventually, json};

pub const LEASE: Duration = Duration::from_secs(2);
pub const OPERATIONS: &str = "operations acknowledged";

/// Advancing a clock runs all the work that a long run has left behind.
const CONTROL_TIMEOUT: Duration = Duration::from_secs(600);
const FINDINGS_SHOWN: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Has money to spare, and faults armed.
    Shop,
    /// Has only what it takes in, and payouts race for that.
    Till,
    /// Its requests are held in flight when a blow lands.
    Witness,
}

pub struct Account {
    pub role: Role,
    pub api_key: String,
    pub card_token: String,
    pub opening_cents: i64,
    pub records: Mutex<Vec<Record>>,
    /// How many answers were a 500.
    pub errors: AtomicUsize,
}

impl Account {
    pub fn open(role: Role, target: &crate::harness::Target, inbox: &Inbox) -> Arc<Self> {
        let opening_cents: i64 = if role == Role::Till { 0 } else { 1_000_000_000_000 };
        let settings =
            json!({"balanceCents": opening_cents, "clockFrozen": false, "webhookUrl": inbox.url});
        // The auditor audits it, and its gateways will be long gone by the time it would be dropped.
        let app = std::mem::ManuallyDrop::new(TestApp::on(target.clone(), settings));
        Arc::new(Self {
            role,
            api_key: app.api_key.clone(),
            card_token: app.card_token(body::APPROVED),
            opening_cents,
            records: Mutex::default(),
            errors: AtomicUsize::new(0),
        })
    }
}

pub struct World {
    pub http: reqwest::Client,
    pub accounts: Vec<Arc<Account>>,
    pub inbox: Inbox,
    /// Each gateway that starts takes a new port, since another test may take the one it left.
    urls: Mutex<[Option<String>; 2]>,
    turn: AtomicUsize,
    closed: AtomicBool,
    figures: Mutex<BTreeMap<String, u64>>,
    findings: Mutex<BTreeMap<&'static str, Vec<String>>>,
}

impl World {
    pub fn new(accounts: Vec<Arc<Account>>, inbox: Inbox) -> Self {
        Self {
            http: reqwest::Client::builder().no_proxy().build().unwrap(),
            accounts,
            inbox,
            urls: Mutex::default(),
            turn: AtomicUsize::new(0),
            closed: AtomicBool::new(false),
            figures: Mutex::default(),
            findings: Mutex::default(),
        }
    }

    pub fn with_role(&self, role: Role) -> Vec<Arc<Account>> {
        self.accounts.iter().filter(|account| account.role == role).cloned().collect()
    }

    pub fn publish(&self, gateway: usize, url: Option<String>) {
        self.urls.lock().unwrap()[gateway] = url;
    }

    /// That gateway's address, or the next one's in turn. A paused gateway keeps its turn.
    pub fn url(&self, gateway: Option<usize>) -> String {
        let urls = self.urls.lock().unwrap();
        let wanted = gateway.unwrap_or_else(|| self.turn.fetch_add(1, Ordering::Relaxed)) % 2;
        urls[wanted].as_ref().or(urls[1 - wanted].as_ref()).expect("one gateway is up").clone()
    }

    pub async fn control(
        &self,
        account: &Account,
        via: Option<usize>,
        method: Method,
        path: &str,
        body: Option<Value>,
    ) -> (u16, Value) {
        self.call(account, via, method, &format!("/sandbox/v1{path}"), body).await
    }

    /// Repeats a call that moves no money until its answer is not an outage.
    pub async fn call(
        &self,
        account: &Account,
        via: Option<usize>,
        method: Method,
        path: &str,
        body: Option<Value>,
    ) -> (u16, Value) {
        let deadline = Instant::now() + 2 * PATIENCE;
        loop {
            let url = self.url(via) + path;
            let mut request = self.http.request(method.clone(), url).timeout(CONTROL_TIMEOUT);
            if let Some(body) = &body {
                request = request.json(body);
            }
            let reply = async {
                let response = request.bearer_auth(&account.api_key).send().await?;
                reqwest::Result::Ok((response.status().as_u16(), response.bytes().await?))
            };
            match reply.await {
                Ok((status, body)) if status != 503 => {
                    return (status, serde_json::from_slice(&body).unwrap_or_default());
                }
                outage => assert!(Instant::now() < deadline, "{method} {path}: {outage:?}"),
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    pub async fn get(&self, account: &Account, path: &str) -> Value {
        let (status, body) = self.control(account, None, Method::GET, path, None).await;
        assert_eq!(status, 200, "GET {path}: {body}");
        body
    }

    pub async fn post(&self, account: &Account, path: &str, body: Option<Value>) {
        let (status, body) = self.control(account, None, Method::POST, path, body).await;
        assert_eq!(status, 200, "POST {path}: {body}");
    }

    /// What `keep` takes of every row of a control list, newest first.
    pub async fn list<T>(
        &self,
        account: &Account,
        path: &str,
        keep: impl Fn(&Value) -> T,
    ) -> Vec<T> {
        let (mut rows, mut next) = (Vec::new(), path.to_owned());
        loop {
            let page = self.get(account, &next).await;
            rows.extend(page["data"].as_array().expect("a list").iter().map(&keep));
            if page["nextCursor"].is_null() {
                return rows;
            }
            next = format!("{path}?cursor={}", page.string("/nextCursor"));
        }
    }

    pub fn close_shops(&self) {
        self.closed.store(true, Ordering::Relaxed);
    }

    pub fn shops_are_open(&self) -> bool {
        !self.closed.load(Ordering::Relaxed)
    }

    pub fn add(&self, figure: &str, more: usize) {
        *self.figures.lock().unwrap().entry(figure.into()).or_default() += more as u64;
    }

    pub fn count(&self, figure: &str) -> u64 {
        self.figures.lock().unwrap().get(figure).copied().unwrap_or(0)
    }

    /// However slowly they come, as long as they keep coming.
    pub fn wait_for_operations(&self, wanted: u64) {
        while let made = self.count(OPERATIONS)
            && made < wanted
        {
            eventually("clients make progress", || (self.count(OPERATIONS) > made).then_some(()));
        }
    }

    /// Records a broken promise. The run goes on, so that the report has them all.
    pub fn check(&self, holds: bool, promise: &'static str, evidence: impl FnOnce() -> String) {
        if !holds {
            self.findings.lock().unwrap().entry(promise).or_default().push(evidence());
        }
    }

    pub fn has_findings(&self) -> bool {
        !self.findings.lock().unwrap().is_empty()
    }

    /// Prints the figures, and fails on any finding.
    pub fn report(&self) {
        let findings = self.findings.lock().unwrap();
        self.add("findings", findings.values().map(Vec::len).sum());
        for (figure, count) in self.figures.lock().unwrap().iter() {
            println!("{count:>9}  {figure}");
        }
        let broken = findings.iter().map(|(promise, cases)| {
            let shown = cases[..cases.len().min(FINDINGS_SHOWN)].join("\n  ");
            format!("\nbroken {} times: {promise}\n  {shown}", cases.len())
        });
        assert!(findings.is_empty(), "{}", String::from_iter(broken));
    }
}
