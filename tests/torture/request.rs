//! One request, what an answer to it means, and what its client keeps of both.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::world::{Account, LEASE, Role, World};
use crate::harness::{Json, PATIENCE, Profile, Value};

const FIRST_BACKOFF: Duration = Duration::from_millis(100);

/// Every route that moves money. An order uses each at most once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    OpenCharge,
    PaidCharge,
    PayCharge,
    Capture,
    ChargeRefund,
    Intent,
    Refund,
    Withdrawal,
    PixCharge,
    /// The payer's side, through the control API.
    PayPix,
    Transfer,
    StripeIntent,
    StripePayment,
    StripeConfirm,
    StripeCapture,
    StripeRefund,
    MpPayment,
    MpRefund,
    MpOrder,
    MpOrderRefund,
}

impl Route {
    pub const ALL: [Self; 20] = [
        Self::OpenCharge,
        Self::PaidCharge,
        Self::PayCharge,
        Self::Capture,
        Self::ChargeRefund,
        Self::Intent,
        Self::Refund,
        Self::Withdrawal,
        Self::PixCharge,
        Self::PayPix,
        Self::Transfer,
        Self::StripeIntent,
        Self::StripePayment,
        Self::StripeConfirm,
        Self::StripeCapture,
        Self::StripeRefund,
        Self::MpPayment,
        Self::MpRefund,
        Self::MpOrder,
        Self::MpOrderRefund,
    ];

    pub fn figure(self) -> String {
        format!("accepted on {self:?}")
    }

    pub fn takes_key(self) -> bool {
        !matches!(self, Self::ChargeRefund | Self::PayPix)
    }

    /// In `charges` a refusal is for good (CH-8), and Stripe replays it (STR-5). Elsewhere it frees
    /// the key (IN-7, PX-12, MP-7).
    pub fn spends_key(self) -> bool {
        use Route::*;
        matches!(self, OpenCharge | PaidCharge | PayCharge | Capture)
            || matches!(
                self,
                StripeIntent | StripePayment | StripeConfirm | StripeCapture | StripeRefund
            )
    }

    /// The kinds of operation that it makes. Its answer speaks of the first.
    pub fn makes(self) -> &'static [&'static str] {
        match self {
            Self::OpenCharge | Self::StripeIntent => &["charge"],
            Self::StripePayment | Self::MpOrder => &["charge", "transaction"],
            Self::StripeRefund | Self::MpRefund | Self::MpOrderRefund => &["refund"],
            Self::PaidCharge => &["transaction", "charge"],
            Self::PayCharge | Self::StripeConfirm => &["transaction"],
            Self::ChargeRefund | Self::Refund => &["refund"],
            Self::Intent | Self::MpPayment => &["payment_intent"],
            Self::Withdrawal => &["withdrawal"],
            Self::PixCharge => &["pix_charge"],
            Self::Transfer => &["pix_transfer"],
            Self::Capture | Self::StripeCapture | Self::PayPix => &[],
        }
    }

    fn shown(self, body: &Value) -> Option<Shown> {
        let (operation, id) = match self {
            Self::OpenCharge => (body, "/uuid"),
            Self::PaidCharge | Self::PayCharge => (&body["transactions"][0], "/uuid"),
            Self::Intent | Self::Refund | Self::Withdrawal => (body, "/id"),
            Self::PixCharge | Self::Transfer => (&body["data"], "/id"),
            Self::StripeIntent | Self::StripePayment | Self::StripeRefund => (body, "/id"),
            Self::StripeConfirm => (body, "/latest_charge"),
            Self::MpPayment | Self::MpRefund | Self::MpOrder => (body, "/id"),
            Self::Capture | Self::ChargeRefund | Self::PayPix => return None,
            Self::StripeCapture | Self::MpOrderRefund => return None,
        };
        let number = operation.pointer(id).and_then(Value::as_u64);
        let id = number.map_or_else(|| operation.string(id), |number| number.to_string());
        Some(Shown { id, status: operation.string("/status") })
    }
}

#[derive(Debug)]
pub struct Request {
    pub route: Route,
    /// The order's, which every operation of the order carries.
    pub reference: String,
    pub amount_cents: i64,
    pub key: String,
    pub path: String,
    pub body: String,
}

#[derive(Clone, Debug)]
pub struct Shown {
    pub id: String,
    pub status: String,
}

#[derive(Clone, Debug)]
pub enum Answer {
    Accepted(Option<Shown>),
    Refused,
    /// A 202, which confirms nothing. The gateway will finish it unasked (PX-9).
    Reconciling,
    InFlight(Duration),
    /// No whole answer came, or one that says to try again.
    Unknown(Duration),
}

impl Answer {
    /// How long to wait before trying again, if that is what it calls for.
    pub fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::InFlight(wait) | Self::Unknown(wait) => Some(*wait),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct Record {
    pub request: Arc<Request>,
    /// The last answer to each sender.
    pub answers: Vec<Answer>,
}

/// A request with all that it takes to send it.
#[derive(Clone)]
pub struct Errand {
    pub world: Arc<World>,
    pub account: Arc<Account>,
    pub request: Arc<Request>,
}

impl Errand {
    /// The connection closes when `patience` runs out.
    pub async fn attempt(&self, via: Option<usize>, patience: Duration) -> Answer {
        let Self { world, account, request } = self;
        let post = world.http.post(world.url(via) + &request.path).timeout(patience);
        let post = match request.path.starts_with("/v1/") {
            true => post.header("api_key", &account.api_key),
            false => post.bearer_auth(&account.api_key),
        };
        let post = post.header(Profile::key_header(&request.path), &request.key);
        let content_type = match Profile::of(&request.path) {
            Some(Profile::Stripe) => "application/x-www-form-urlencoded",
            _ => "application/json",
        };
        let post = post.header("Content-Type", content_type).body(request.body.clone());
        let Ok(response) = post.send().await else { return Answer::Unknown(FIRST_BACKOFF) };
        let status = response.status().as_u16();
        let wait = response.headers().get("Retry-After").map_or(FIRST_BACKOFF, |seconds| {
            Duration::from_secs(seconds.to_str().unwrap().parse().unwrap())
        });
        let is_final =
            response.headers().get("Stripe-Should-Retry").is_some_and(|is| is == "false");
        let is_replay = response.headers().contains_key("Idempotent-Replayed");
        let Ok(body) = response.bytes().await else { return Answer::Unknown(wait) };
        if status == 500 && is_final {
            account.errors.fetch_add(usize::from(!is_replay), Ordering::Relaxed);
            return Answer::Refused;
        }
        self.read(status, &serde_json::from_slice(&body).unwrap_or_default(), wait)
    }

    fn read(&self, status: u16, body: &Value, wait: Duration) -> Answer {
        let code = [&body["parameter"], &body["type"], &body["error"]["code"]];
        let code = code.into_iter().chain([&body["error"], &body["errors"][0]["code"]]);
        match (status, code.into_iter().find_map(Value::as_str).unwrap_or_default()) {
            (200 | 201 | 204, _) => Answer::Accepted(self.request.route.shown(body)),
            (202, _) => Answer::Reconciling,
            (402, "payment.declined") | (409, "idempotency_key.failed") => Answer::Refused,
            // The decline is recorded, with its intent or order.
            (402, "card_declined" | "failed") => Answer::Accepted(None),
            (422, "insufficient_balance") if self.account.role == Role::Till => {
                self.world.add("payouts refused for balance", 1);
                Answer::Refused
            }
            (409, "idempotency_key.processing" | "idempotency_key_in_flight")
            | (409, "idempotency_key_in_use")
            | (423, "resource_locked") => Answer::InFlight(wait),
            (400, "idempotency_key.create_error")
            | (409, "idempotency_key.result_not_found")
            | (500, "idempotency_validation_failed")
            | (429 | 503 | 504, _) => Answer::Unknown(wait),
            (500, _) => {
                self.account.errors.fetch_add(1, Ordering::Relaxed);
                Answer::Unknown(wait)
            }
            _ => {
                let evidence = || format!("{status} {body} to {:?}", self.request);
                self.world.check(false, "a correct client gets no other answer", evidence);
                Answer::Refused
            }
        }
    }

    /// Sends the same key and body until the answer is not one that says to try again.
    pub async fn insist(&self, via: Option<usize>) -> Answer {
        let deadline = Instant::now() + 2 * PATIENCE;
        for round in 1.. {
            let answer = self.attempt(via, LEASE * round).await;
            let Some(wait) = answer.retry_after() else { return answer };
            if Instant::now() > deadline {
                break;
            }
            // The run has failed already, and waiting out every broken key would only delay its report.
            if round > 3 && self.world.has_findings() {
                return answer;
            }
            self.world.add("retries", 1);
            tokio::time::sleep(wait.max(FIRST_BACKOFF * round.min(10))).await;
        }
        self.world.check(false, "no key is stuck", || format!("{:?}", self.request));
        Answer::Unknown(Duration::ZERO)
    }

    /// As [`Self::insist`], but waits out a 202 too. Only for an operation that is not undecided.
    pub async fn see_through(&self, via: Option<usize>) -> Answer {
        let deadline = Instant::now() + PATIENCE;
        loop {
            match self.insist(via).await {
                Answer::Reconciling if Instant::now() < deadline => {
                    tokio::time::sleep(LEASE / 8).await;
                }
                answer => return answer,
            }
        }
    }

    /// Leaves the answers for the auditor, and gives what an accepting one showed.
    pub fn record(self, answers: Vec<Answer>) -> Option<Shown> {
        let accepted = answers.iter().find_map(|answer| match answer {
            Answer::Accepted(shown) => Some(shown.clone()),
            _ => None,
        });
        if accepted.is_some() {
            let route = self.request.route;
            self.world.add(&route.figure(), 1);
            self.world.add(super::world::OPERATIONS, route.makes().len().min(1));
        }
        self.account.records.lock().unwrap().push(Record { request: self.request, answers });
        accepted.flatten()
    }
}
