//! One account, for one test.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use chrono::{DateTime, Datelike, NaiveDate, Utc, Weekday};
use serde_json::{Value, json};

use super::{Call, Fault, Json, Profile, Receiver, Reply, Target, body, ledger, new_key};

/// The default `balanceCents` of a new account.
pub const OPENING_BALANCE: i64 = 1_000_000;

/// Its clock is frozen unless the settings say otherwise, so time passes only in
/// [`TestApp::advance`]. Dropping it audits its ledger and deletes it.
pub struct TestApp {
    pub target: Target,
    pub id: String,
    pub api_key: String,
    pub webhook_secret: String,
    turn: Arc<AtomicUsize>,
}

impl TestApp {
    #[track_caller]
    pub fn new() -> Self {
        Self::with(json!({}))
    }

    /// `settings` is the body of `POST /sandbox/v1/accounts`.
    #[track_caller]
    pub fn with(settings: Value) -> Self {
        Self::on(Target::shared(), settings)
    }

    #[track_caller]
    pub fn with_receiver() -> (Self, Receiver) {
        let receiver = Receiver::start();
        (Self::with(json!({"webhookUrl": receiver.url})), receiver)
    }

    #[track_caller]
    pub fn on(target: Target, mut settings: Value) -> Self {
        settings.as_object_mut().unwrap().entry("clockFrozen").or_insert(json!(true));
        let account =
            target.admin("POST", "/sandbox/v1/accounts").json(&settings).send().expect(201);
        Self {
            target,
            id: account.string("/id"),
            api_key: account.string("/apiKey"),
            webhook_secret: account.string("/webhookSecret"),
            turn: Arc::default(),
        }
    }

    /// An account that is already stored.
    #[track_caller]
    pub fn existing(target: Target, api_key: &str) -> Self {
        let account = target.call("GET", "/sandbox/v1/account").api_key(api_key).send().expect(200);
        let (id, webhook_secret) = (account.string("/id"), account.string("/webhookSecret"));
        Self { target, id, api_key: api_key.into(), webhook_secret, turn: Arc::default() }
    }

    pub fn call(&self, method: &str, path: &str) -> Call {
        self.target.call(method, path).api_key(&self.api_key).taking_turns(&self.turn)
    }

    pub fn post(&self, path: &str, body: Value) -> Call {
        self.call("POST", path).json(&body)
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Reply {
        self.call("GET", path).send()
    }

    /// A call to a link that the gateway gave out for the payer, who has no key.
    pub fn visit(&self, method: &str, link: &str) -> Call {
        let link = url::Url::parse(link).unwrap();
        self.target.call(method, &link[url::Position::BeforePath..]).taking_turns(&self.turn)
    }

    /// Every row of a list, through all its pages.
    #[track_caller]
    pub fn list(&self, path: &str) -> Vec<Value> {
        let first = format!("{path}{}limit=100", if path.contains('?') { '&' } else { '?' });
        let mut page = self.get(&first).expect(200);
        let mut rows = page.list("/data");
        while let Some(cursor) = page["nextCursor"].as_str().or(page["next_cursor"].as_str()) {
            page = self.get(&format!("{first}&cursor={cursor}")).expect(200);
            rows.extend(page.list("/data"));
        }
        rows
    }

    /// Creates something under a new key, and gives it without its envelope.
    #[track_caller]
    pub fn create(&self, path: &str, body: Value) -> Value {
        let reply = self.post(path, body).key(&new_key()).send();
        match Profile::of(path) {
            Some(Profile::Pix) => reply.data(201),
            Some(Profile::Stripe) => reply.expect(200),
            _ => reply.expect(201),
        }
    }

    /// One of Mercado Pago's, whose holder's name chooses the outcome.
    #[track_caller]
    pub fn single_use_token(&self, holder: &str) -> String {
        let card = body::mercadopago::card(body::mercadopago::MASTERCARD, holder);
        self.create(body::mercadopago::TOKENS, card).string("/id")
    }

    #[track_caller]
    pub fn card_token(&self, number: &str) -> String {
        self.create(body::CARD_TOKENS, body::card_token(number)).string("/id")
    }

    /// Returns once everything that falls due on the way is done.
    #[track_caller]
    pub fn advance(&self, seconds: u64) {
        self.post("/sandbox/v1/clock/advance", json!({"seconds": seconds})).send().expect(200);
    }

    /// Returns once the clock has reached this time.
    #[track_caller]
    pub fn advance_to(&self, time: DateTime<Utc>) {
        self.advance((time.timestamp() - self.now().timestamp()).try_into().unwrap());
    }

    /// Noon in São Paulo, on the first Monday of a July. No holiday comes in the next eight weeks.
    #[track_caller]
    pub fn advance_to_monday_noon(&self) {
        let monday =
            NaiveDate::from_weekday_of_month_opt(self.now().year() + 1, 7, Weekday::Mon, 1);
        self.advance_to(monday.unwrap().and_hms_opt(15, 0, 0).unwrap().and_utc());
    }

    #[track_caller]
    pub fn now(&self) -> DateTime<Utc> {
        self.get("/sandbox/v1/account").expect(200).string("/now").parse().unwrap()
    }

    pub fn settlement(&self, id: &str, outcome: &str) -> Call {
        self.post(&format!("/sandbox/v1/operations/{id}/settle"), json!({"outcome": outcome}))
    }

    #[track_caller]
    pub fn settle(&self, id: &str, outcome: &str) {
        self.settlement(id, outcome).send().expect(200);
    }

    /// Pays a BR Code or boleto line as a banking app would.
    pub fn pay_code(&self, code: &str) -> Call {
        self.post("/sandbox/v1/pay", json!({"code": code}))
    }

    #[track_caller]
    pub fn reset(&self) {
        self.call("POST", "/sandbox/v1/account/reset").send().expect(200);
    }

    #[track_caller]
    pub fn balance(&self) -> i64 {
        self.get("/sandbox/v1/account").expect(200).int("/balanceCents")
    }

    #[track_caller]
    pub fn set_balance(&self, cents: i64) {
        let settings = json!({"balanceCents": cents});
        self.call("PATCH", "/sandbox/v1/account").json(&settings).send().expect(200);
    }

    #[track_caller]
    pub fn operations(&self, kind: &str) -> Vec<Value> {
        self.list(&format!("/sandbox/v1/operations?kind={kind}"))
    }

    /// Newest first.
    #[track_caller]
    pub fn events(&self) -> Vec<Value> {
        self.list("/sandbox/v1/events")
    }

    /// Newest first.
    #[track_caller]
    pub fn journal(&self) -> Vec<Value> {
        self.list("/sandbox/v1/requests")
    }

    /// The journal's row for the request that got this reply.
    #[track_caller]
    pub fn entry(&self, reply: &Reply) -> Value {
        let id = reply.header("Umavez-Request-Id").unwrap();
        let entry = self.journal().into_iter().find(|entry| entry["id"] == id);
        entry.unwrap_or_else(|| panic!("not in the journal: {reply:?}"))
    }

    /// Arms a fault with its defaults.
    #[track_caller]
    pub fn arm(&self, kind: &str) -> Fault<'_> {
        self.arm_with(json!({"kind": kind}))
    }

    #[track_caller]
    pub fn arm_with(&self, fault: Value) -> Fault<'_> {
        let armed = self.post("/sandbox/v1/faults", fault).send().expect(201);
        Fault::new(self, armed.has(json!({"fired": 0})).string("/id"))
    }
}

impl Drop for TestApp {
    fn drop(&mut self) {
        let delete = self.target.admin("DELETE", &format!("/sandbox/v1/accounts/{}", self.id));
        if std::thread::panicking() {
            // A second panic would abort the run and hide the first.
            let _ = delete.unchecked().try_send();
        } else {
            ledger::audit(self);
            delete.send().expect(204);
        }
    }
}
