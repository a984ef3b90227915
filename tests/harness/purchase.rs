//! A request on any route that takes a key, for the tests that hold all routes to one claim.

use std::collections::HashMap;
use std::sync::Mutex;

use serde_json::{Value, json};

use super::body::{self, APPROVED, PIX_KEY, mercadopago, stripe};
use super::route::AMOUNT;
use super::{Call, Json, Profile, Reply, Route, TestApp, new_key};

/// A keyed request for R$ 100,00 on one route, with all that it needs already in place. Its
/// target has room for it a hundred times over, so that only the key can stop a second run.
pub struct Purchase<'a> {
    app: &'a TestApp,
    pub route: Route,
    pub profile: Profile,
    pub key: String,
    pub call: Call,
    balance_before: i64,
    /// By key. Mercado Pago's pay once, so each key has its own.
    card_tokens: Mutex<HashMap<String, String>>,
}

impl<'a> Purchase<'a> {
    #[track_caller]
    pub fn new(app: &'a TestApp, route: Route) -> Self {
        let card = body::card(AMOUNT, APPROVED);
        let call = match route {
            Route::Charge => app.post(body::CHARGES, body::charge_paid_by(card)),
            Route::PayCharge => {
                let id = app.create(body::CHARGES, body::charge(100 * AMOUNT)).string("/uuid");
                app.post(&format!("/v1/charges/{id}/pay"), json!([card]))
            }
            Route::PayTransaction => {
                let unpaid = body::charge_paid_by(body::payment("boleto", AMOUNT));
                let id = app.create(body::CHARGES, unpaid).string("/transactions/0/uuid");
                app.call("POST", &format!("/v1/transactions/{id}/pay"))
            }
            Route::Intent => {
                app.post(body::INTENTS, body::card_intent(AMOUNT, &app.card_token(APPROVED)))
            }
            Route::Refund => {
                let paid = body::card_intent(100 * AMOUNT, &app.card_token(APPROVED));
                let id = app.create(body::INTENTS, paid).string("/id");
                let path = format!("{}/{id}/refund-requests", body::INTENTS);
                app.post(&path, json!({"amount": AMOUNT}))
            }
            Route::Withdrawal => app.post(body::WITHDRAWALS, body::withdrawal(AMOUNT, PIX_KEY)),
            Route::PixCharge => app.post(body::PIX_CHARGES, body::pix_charge(AMOUNT)),
            Route::Transfer => app.post(body::TRANSFERS, body::transfer(AMOUNT, PIX_KEY)),
            Route::StripePayment => app.post(stripe::INTENTS, stripe::payment(AMOUNT)),
            Route::StripeRefund => {
                let id = app.create(stripe::INTENTS, stripe::payment(100 * AMOUNT)).string("/id");
                app.post(stripe::REFUNDS, json!({"payment_intent": id, "amount": AMOUNT}))
            }
            Route::MpPayment => {
                app.post(mercadopago::PAYMENTS, mercadopago::card_payment(AMOUNT, ""))
            }
            Route::MpRefund => {
                let paid = mercadopago::card_payment(100 * AMOUNT, &app.single_use_token("APRO"));
                let id = app.create(mercadopago::PAYMENTS, paid).int("/id");
                let path = format!("{}/{id}/refunds", mercadopago::PAYMENTS);
                app.post(&path, json!({"amount": body::reais(AMOUNT)}))
            }
            Route::MpOrder => app.post(mercadopago::ORDERS, mercadopago::pix_order(AMOUNT)),
        };
        let (profile, balance_before) = (route.profile(), app.balance());
        let (key, card_tokens) = (new_key(), Mutex::default());
        let mut purchase = Self { app, route, profile, key, call, balance_before, card_tokens };
        purchase.call = purchase.under(&purchase.key);
        purchase
    }

    /// The same request under another key.
    pub fn under(&self, key: &str) -> Call {
        match self.route {
            Route::Refund => self.call.set("/idempotencyKey", key),
            Route::MpPayment => {
                let mut tokens = self.card_tokens.lock().unwrap();
                let token =
                    tokens.entry(key.into()).or_insert_with(|| self.app.single_use_token("APRO"));
                self.call.set("/token", token.as_str()).key(key)
            }
            _ => self.call.key(key),
        }
    }

    pub fn keyless(&self) -> Call {
        match self.route {
            Route::Refund => self.call.set("/idempotencyKey", Value::Null),
            _ => self.call.keyless(),
        }
    }

    /// The list that shows what it made.
    pub fn list_path(&self) -> String {
        let suffix = if self.profile == Profile::MercadoPago { "/search" } else { "" };
        format!("{}{suffix}", self.call.path)
    }

    /// Where the body keeps its amount, as a JSON pointer.
    pub fn amount_at(&self) -> &'static str {
        match self.route {
            Route::PayCharge => "/0/amount",
            Route::MpPayment => "/transaction_amount",
            Route::MpOrder => "/total_amount",
            _ => "/amount",
        }
    }

    /// The same key with another amount.
    pub fn changed(&self) -> Call {
        let other = match self.profile {
            _ if self.route == Route::MpOrder => {
                return self.call.json(&mercadopago::pix_order(20_000));
            }
            Profile::Pix | Profile::MercadoPago => body::reais(20_000),
            _ => json!(20_000),
        };
        self.call.set(self.amount_at(), other)
    }

    /// The id of the resource in an answer. Paying a transaction answers none.
    #[track_caller]
    pub fn id(&self, reply: &Reply) -> Option<String> {
        match self.profile {
            _ if self.route == Route::PayTransaction => None,
            Profile::Charges => Some(reply.json.string("/uuid")),
            Profile::MercadoPago if self.route != Route::MpOrder => {
                Some(reply.json.int("/id").to_string())
            }
            Profile::Intents | Profile::Stripe | Profile::MercadoPago => {
                Some(reply.json.string("/id"))
            }
            Profile::Pix => Some(reply.json.string("/data/id")),
        }
    }

    /// Sends it, and expects it to run.
    #[track_caller]
    pub fn run(&self) -> Reply {
        let reply = self.call.send();
        reply.expect(self.route.first_status());
        reply
    }

    /// Sends it, and expects the answer of a key that has completed.
    #[track_caller]
    pub fn replay(&self) -> Reply {
        let reply = self.call.send();
        reply.expect(self.route.replay_status());
        reply
    }

    /// How many times it has taken effect.
    #[track_caller]
    pub fn made(&self) -> usize {
        let counts = |operation: &&Value| {
            self.route != Route::PayTransaction || operation["status"] == "paid"
        };
        self.app.operations(self.route.kind()).iter().filter(counts).count()
    }

    /// Asserts both the count of operations and the money that they moved.
    #[track_caller]
    pub fn assert_made(&self, times: usize) {
        assert_eq!(self.made(), times, "operations made by {:?}", self.route);
        let moved = self.app.balance() - self.balance_before;
        assert_eq!(moved, self.route.balance_change() * times as i64, "money moved");
    }

    /// For an operation that goes on with no client to answer.
    #[track_caller]
    pub fn wait_until_made(&self) {
        super::eventually("the operation commits", || (self.made() > 0).then_some(()));
    }
}
