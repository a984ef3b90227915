//! A shop's payment code. With no habit it is correct, and each habit changes one thing.
//!
//! `umavez check` runs this test program again as `as-shop FLOW HABIT...`.

use std::cell::Cell;
use std::env;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use clap::{Parser, ValueEnum};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::harness::body;

const AMOUNT: i64 = 5990;
const TRIES: usize = 200;
const TIMEOUT: Duration = Duration::from_secs(3);
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Flow {
    Charge,
    /// Create, authorize, capture.
    ChargeInSteps,
    /// Create, then pay with two cards.
    ChargeInHalves,
    ChargeThenRefund,
    Intent,
    IntentThenRefund,
    /// Two refunds of the same amount.
    IntentThenTwoRefunds,
    /// Two cards pay equal halves under one reference.
    TwoIntents,
    Withdrawal,
    Pix,
    Transfer,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Habit {
    // Still correct.
    LooksUp,
    LooksUpFirst,
    StoresRandomKey,
    TriesAgainAfterDecline,
    PollsUntilDecided,
    SendsNoReference,
    SendsOneReferenceForAll,
    TimesOut,
    GivesUpAtOnce,
    NewTokenPerRun,
    LooksUpOnMismatch,
    AmountFromOrder,
    // Broken.
    NewKeyAfterTimeout,
    NewKeyAfterPolling,
    NewKeyAfterRefusal,
    FailsOnReplay,
    OneKeyForAllSteps,
    AddsFeeAfterDecline,
    MisspellsDescription,
    NewKeyPerTry,
    NewKeyPerRun,
    NewKeyWhilePending,
    NewKeyAfterEmptyLookup,
    NewReferencePerTry,
    NoKey,
    NoKeyAfterFirstStep,
    SharedKey,
    StampsTheTime,
    GivesUpInFlight,
    StartsOverInFlight,
    IgnoresRetryAfter,
    RetriesDeclineWithSameKey,
    IgnoresStatus,
}

use Habit::*;

#[derive(Parser)]
pub struct Shop {
    flow: Flow,
    habits: Vec<Habit>,
    #[arg(skip)]
    steps_taken: Cell<usize>,
}

#[derive(PartialEq)]
enum Fate {
    Accepted,
    Pending,
    Failed,
}

struct Answer {
    status: u16,
    retry_after: Duration,
    body: Value,
}

impl Shop {
    #[tokio::main(flavor = "current_thread")]
    pub async fn buy(self) -> Result<()> {
        let named = |body| {
            if self.has(SendsNoReference) {
                body
            } else {
                body::set(body, "/reference", self.reference())
            }
        };
        let card = body::card(AMOUNT, body::APPROVED);
        match self.flow {
            Flow::Charge => self.step("/charges", named(body::charge_paid_by(card))).await?,
            Flow::ChargeThenRefund => {
                let charge = self.step("/charges", named(body::charge_paid_by(card))).await?;
                let refund = format!("/transactions/{}/refund", id(last_transaction(&charge)));
                let answer = self.post(&refund, None, json!({})).await;
                if answer.is_none() && self.has(LooksUp) {
                    let seen = self.look_up("/charges", None).await.context("no charge")?;
                    ensure!(last_transaction(&seen)["status"] == "refunded", "not refunded");
                    return Ok(());
                }
                answer.context("the outcome is unknown")?.body
            }
            Flow::ChargeInSteps => {
                let charge = self.step("/charges", named(body::charge(AMOUNT))).await?;
                let authorization = json!([body::set(card, "/capture", false)]);
                let charge =
                    self.step(&format!("/charges/{}/pay", id(&charge)), authorization).await?;
                let transaction = last_transaction(&charge);
                if transaction["status"] != "authorized" {
                    return Ok(());
                }
                self.step(&format!("/transactions/{}/pay", id(transaction)), Value::Null).await?
            }
            Flow::ChargeInHalves => {
                let charge = self.step("/charges", named(body::charge(2 * AMOUNT))).await?;
                let pay = format!("/charges/{}/pay", id(&charge));
                self.step(&pay, json!([card])).await?;
                self.step(&pay, json!([card])).await?
            }
            Flow::Intent
            | Flow::IntentThenRefund
            | Flow::IntentThenTwoRefunds
            | Flow::TwoIntents => {
                let token = self.step("/card-tokens", body::card_token(body::APPROVED)).await?;
                let extra = if self.has(AmountFromOrder) {
                    Uuid::parse_str(&order())?.as_fields().0 / 1000
                } else {
                    0
                };
                let payment = named(body::card_intent(AMOUNT + i64::from(extra), id(&token)));
                let intent = self.step("/paymentintents", payment.clone()).await?;
                let refunds = format!("/paymentintents/{}/refund-requests", id(&intent));
                match self.flow {
                    Flow::Intent => intent,
                    Flow::TwoIntents => self.step("/paymentintents", payment).await?,
                    Flow::IntentThenRefund => self.step(&refunds, json!({})).await?,
                    _ => {
                        self.step(&refunds, json!({"amount": 1000})).await?;
                        self.step(&refunds, json!({"amount": 1000})).await?
                    }
                }
            }
            Flow::Withdrawal => {
                self.step("/withdrawals", named(body::withdrawal(AMOUNT, body::PIX_KEY))).await?
            }
            Flow::Pix => self.step("/transactions", body::pix_charge(AMOUNT)).await?,
            Flow::Transfer => {
                self.step("/transfers", body::transfer(AMOUNT, body::PIX_KEY)).await?
            }
        };
        Ok(())
    }

    /// Sends one request until its outcome is known, and gives the resource.
    async fn step(&self, path: &str, mut body: Value) -> Result<Value> {
        self.steps_taken.update(|steps| steps + usize::from(!self.has(OneKeyForAllSteps)));
        if self.has(MisspellsDescription) {
            body["descripton"] = "A shirt".into();
        }
        if self.has(LooksUpFirst)
            && path != "/card-tokens"
            && let Some(found) = self.look_up(path, None).await
        {
            return Ok(found);
        }
        let mut attempt = 1;
        let mut key = self.key(path, attempt)?;
        for _ in 0..TRIES {
            if self.has(StampsTheTime) && path != "/card-tokens" && body.is_object() {
                body["description"] = chrono::Utc::now().to_rfc3339().into();
            }
            if self.has(NewReferencePerTry) && body.get("reference").is_some() {
                body["reference"] = Uuid::new_v4().to_string().into();
            }
            if self.has(AddsFeeAfterDecline) && attempt > 1 {
                body["amount"] = (AMOUNT + 100).into();
            }
            let sent_at = Instant::now();
            let answer = self.post(path, key.as_deref(), body.clone()).await;
            let timed_out = answer.is_none() && sent_at.elapsed() >= TIMEOUT;
            let by_proxy = matches!(answer, Some(Answer { status: 401 | 403 | 408, .. }));
            let code = answer.as_ref().and_then(|answer| {
                answer.body["parameter"].as_str().or(answer.body["type"].as_str())
            });
            let in_flight =
                matches!(code, Some("idempotency_key.processing" | "idempotency_key_in_flight"));
            let unknown = answer.as_ref().is_none_or(|answer| answer.status >= 500);
            let mut found = match &answer {
                Some(Answer { status: 200, .. }) if self.has(FailsOnReplay) => bail!("not created"),
                _ if unknown && self.has(GivesUpAtOnce) => bail!("left for tomorrow's job"),
                _ if code == Some("idempotency_key_payload_mismatch")
                    && self.has(LooksUpOnMismatch) =>
                {
                    Some(self.look_up(path, None).await.context("the outcome is unknown")?)
                }
                _ if by_proxy && self.has(NewKeyAfterRefusal) => None,
                Some(Answer { status: ..300, body, .. }) => Some(body.clone()),
                _ if matches!(code, Some("payment.declined" | "idempotency_key.failed")) => {
                    Some(json!({"status": "failed"}))
                }
                _ if in_flight && self.has(GivesUpInFlight) => bail!("the payment failed"),
                _ if unknown || in_flight || code == Some("idempotency_key.create_error") => None,
                Some(Answer { status: 429, .. }) => None,
                _ => bail!("refused: {code:?}"),
            };
            if unknown && (self.has(LooksUp) || self.has(NewKeyAfterEmptyLookup)) {
                found = self.look_up(path, key.as_deref()).await;
            }
            let polls_on =
                || self.has(NewKeyAfterPolling) && sent_at.elapsed() < Duration::from_secs(4);
            while (self.has(PollsUntilDecided) || polls_on())
                && found.as_ref().is_some_and(|found| self.fate(found) == Fate::Pending)
            {
                tokio::time::sleep(PAUSE).await;
                let collection = if path == "/transfers" {
                    "/transactions"
                } else {
                    path.rsplit('/').next().unwrap()
                };
                let lookup = format!(
                    "/{}/{}",
                    collection.trim_start_matches('/'),
                    id(found.as_ref().unwrap())
                );
                found = self.send(self.request("GET", &lookup)).await.map(|answer| answer.body);
            }
            let start_over = match found.as_ref().map(|found| self.fate(found)) {
                Some(Fate::Pending)
                    if (self.has(NewKeyWhilePending) || self.has(NewKeyAfterPolling))
                        && attempt == 1 =>
                {
                    true
                }
                Some(Fate::Failed) if self.has(TriesAgainAfterDecline) && attempt == 1 => true,
                Some(Fate::Failed) if self.has(RetriesDeclineWithSameKey) && attempt < 4 => {
                    attempt += 1;
                    false
                }
                Some(Fate::Failed) if !self.has(IgnoresStatus) => bail!("declined"),
                Some(_) => return Ok(found.unwrap()),
                None if by_proxy || timed_out && self.has(NewKeyAfterTimeout) => true,
                None if in_flight => self.has(StartsOverInFlight),
                None => self.has(NewKeyPerTry) || unknown && self.has(NewKeyAfterEmptyLookup),
            };
            if start_over {
                attempt += 1;
                key = self.key(path, attempt)?;
            }
            if !self.has(IgnoresRetryAfter) {
                let told = answer.map_or(Duration::ZERO, |answer| answer.retry_after);
                tokio::time::sleep(told.max(PAUSE)).await;
            }
        }
        bail!("the outcome is unknown")
    }

    fn key(&self, path: &str, attempt: usize) -> Result<Option<String>> {
        let order = if self.has(SharedKey) { "every-order".to_owned() } else { order() };
        let digest = Sha256::digest(format!("{order}/{}/{attempt}", self.steps_taken.get()));
        let derived = Uuid::from_slice(&digest[..16])?.to_string();
        Ok(Some(match () {
            () if path == "/card-tokens" && self.has(NewTokenPerRun) => Uuid::new_v4().to_string(),
            () if path == "/card-tokens" => derived,
            () if self.has(NoKey) || self.has(NoKeyAfterFirstStep) && path.ends_with("/pay") => {
                return Ok(None);
            }
            () if self.has(NewKeyPerTry) || self.has(NewKeyPerRun) => Uuid::new_v4().to_string(),
            () if self.has(StoresRandomKey) => {
                // Making a link is atomic and keeps the first, as an insert under a unique index does.
                let row = std::path::Path::new(&env::var("SHOP_DATABASE")?).join(derived);
                let _ = std::os::unix::fs::symlink(Uuid::new_v4().to_string(), &row);
                std::fs::read_link(row)?.display().to_string()
            }
            () if self.is_pix() => format!("{order}-t{attempt}"),
            () => derived,
        }))
    }

    async fn look_up(&self, path: &str, key: Option<&str>) -> Option<Value> {
        if self.is_pix() {
            let answer = self.send(self.request("GET", &format!("/transactions/{}", key?))).await?;
            return (answer.status < 300).then_some(answer.body);
        }
        let answer = self
            .send(self.request("GET", &format!("{path}?reference={}", self.reference())))
            .await?;
        answer.body["data"].get(0).cloned()
    }

    fn fate(&self, resource: &Value) -> Fate {
        let subject = if resource["transactions"][0].is_null() {
            resource
        } else {
            last_transaction(resource)
        };
        match subject["status"].as_str().unwrap_or_default() {
            "declined" | "Failed" | "failed" | "cancelled" => Fate::Failed,
            "processing" | "Processing" => Fate::Pending,
            "pending" if subject["processingState"] == "reconciling" => Fate::Pending,
            "pending" if self.flow == Flow::Transfer && self.has(PollsUntilDecided) => {
                Fate::Pending
            }
            _ => Fate::Accepted,
        }
    }

    async fn post(&self, path: &str, key: Option<&str>, mut body: Value) -> Option<Answer> {
        let mut request = self.request("POST", path);
        match key {
            Some(key) if path.ends_with("/refund-requests") => body["idempotencyKey"] = key.into(),
            Some(key) => request = request.header("Idempotency-Key", key),
            None => {}
        }
        self.send(if body.is_null() { request } else { request.json(&body) }).await
    }

    fn request(&self, method: &str, path: &str) -> reqwest::RequestBuilder {
        let (url, api_key) =
            (env::var("UMAVEZ_BASE_URL").unwrap() + path, env::var("UMAVEZ_API_KEY").unwrap());
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let request = http.request(method.parse().unwrap(), url);
        let request = if self.has(TimesOut) { request.timeout(TIMEOUT) } else { request };
        match self.flow {
            Flow::Charge | Flow::ChargeInSteps | Flow::ChargeInHalves | Flow::ChargeThenRefund => {
                request.header("api_key", api_key)
            }
            _ => request.bearer_auth(api_key),
        }
    }

    async fn send(&self, request: reqwest::RequestBuilder) -> Option<Answer> {
        let response = request.send().await.ok()?;
        let status = response.status().as_u16();
        let seconds = response
            .headers()
            .get("Retry-After")
            .map_or(0, |value| value.to_str().unwrap().parse().unwrap());
        let mut body: Value =
            serde_json::from_slice(&response.bytes().await.ok()?).unwrap_or_default();
        if body["success"] == true {
            body = body["data"].take();
        }
        Some(Answer { status, retry_after: Duration::from_secs(seconds), body })
    }

    fn reference(&self) -> String {
        if self.has(SendsOneReferenceForAll) { "blue-shirt".to_owned() } else { order() }
    }

    fn is_pix(&self) -> bool {
        matches!(self.flow, Flow::Pix | Flow::Transfer)
    }

    fn has(&self, habit: Habit) -> bool {
        self.habits.contains(&habit)
    }
}

fn order() -> String {
    env::var("UMAVEZ_ORDER_ID").unwrap()
}

fn id(resource: &Value) -> &str {
    resource["id"].as_str().or(resource["uuid"].as_str()).unwrap()
}

fn last_transaction(charge: &Value) -> &Value {
    charge["transactions"].as_array().and_then(|all| all.last()).unwrap()
}
