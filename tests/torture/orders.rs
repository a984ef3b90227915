//! The requests that make up an order.
//!
//! A payment of a charge, and a refund, take a third of what they could. The business rules would
//! refuse a second whole one, and so hide a key that had failed to.

use std::sync::Arc;

use rand::RngExt;
use reqwest::Method;

use super::client::Client;
use super::request::{Errand, Request, Route};
use super::world::{Account, Role};
use crate::harness::body::{self, mercadopago, set, stripe};
use crate::harness::{Json, Profile, Value, json};

const PIX_LIFETIME_SECONDS: u32 = 300;

struct Order<'a> {
    account: &'a Arc<Account>,
    reference: String,
    cents: i64,
}

impl Client {
    /// A new order's request on this route, after those that it needs. `None` if one of them failed.
    pub async fn lead_up_to(&mut self, route: Route, account: &Arc<Account>) -> Option<Errand> {
        let cents = self.rng.random_range(300..100_000);
        let order = Order { account, reference: self.uuid(), cents };
        let (third, card) = (cents / 3, body::card(cents, body::APPROVED));
        let (first, wanted) = match route {
            Route::OpenCharge => return Some(self.charge(&order, None)),
            Route::PaidCharge => return Some(self.charge(&order, Some(card))),
            Route::Intent => return Some(self.intent(&order)),
            Route::PixCharge => return Some(self.pix_charge(&order)),
            Route::Withdrawal | Route::Transfer => return Some(self.payout(route, account, cents)),
            Route::StripeIntent => return Some(self.stripe(route, &order, stripe::intent(cents))),
            Route::StripePayment => {
                return Some(self.stripe(route, &order, stripe::payment(cents)));
            }
            Route::MpPayment | Route::MpOrder => {
                return Some(self.mercadopago(route, &order).await);
            }
            Route::StripeConfirm => {
                let open = self.stripe(Route::StripeIntent, &order, stripe::intent(cents));
                (open, "requires_confirmation")
            }
            Route::StripeCapture => {
                let held = set(stripe::payment(cents), "/capture_method", "manual");
                (self.stripe(Route::StripePayment, &order, held), "requires_capture")
            }
            Route::StripeRefund => {
                (self.stripe(Route::StripePayment, &order, stripe::payment(cents)), "succeeded")
            }
            Route::MpRefund => (self.mercadopago(Route::MpPayment, &order).await, "approved"),
            Route::MpOrderRefund => (self.mercadopago(Route::MpOrder, &order).await, "processed"),
            Route::PayCharge => (self.charge(&order, None), "pending"),
            Route::Capture => {
                (self.charge(&order, Some(set(card, "/capture", false))), "authorized")
            }
            Route::ChargeRefund => (self.charge(&order, Some(card)), "paid"),
            Route::Refund => (self.intent(&order), "Succeeded"),
            Route::PayPix => (self.pix_charge(&order), "pending"),
        };
        let id = self.run(first).await.filter(|shown| shown.status == wanted)?.id;
        let key = self.uuid();
        let (path, body) = match route {
            Route::PayCharge => {
                (format!("{}/{id}/pay", body::CHARGES), json!([body::card(third, body::APPROVED)]))
            }
            Route::Capture => (format!("/v1/transactions/{id}/pay"), json!({})),
            Route::ChargeRefund => {
                (format!("/v1/transactions/{id}/refund"), json!({"amount": third}))
            }
            Route::Refund => (
                format!("{}/{id}/refund-requests", body::INTENTS),
                json!({"amount": third, "idempotencyKey": key}),
            ),
            Route::StripeConfirm => (format!("{}/{id}/confirm", stripe::INTENTS), json!({})),
            Route::StripeCapture => (format!("{}/{id}/capture", stripe::INTENTS), json!({})),
            Route::StripeRefund => {
                (stripe::REFUNDS.into(), json!({"payment_intent": id, "amount": third}))
            }
            Route::MpRefund => (
                format!("{}/{id}/refunds", mercadopago::PAYMENTS),
                json!({"amount": body::reais(third)}),
            ),
            Route::MpOrderRefund => {
                let part = json!({"id": id.replacen("ORD", "PAY", 1), "amount": body::reais(third).to_string()});
                (format!("{}/{id}/refund", mercadopago::ORDERS), json!({"transactions": [part]}))
            }
            _ => (format!("/sandbox/v1/operations/{id}/settle"), json!({"outcome": "succeeded"})),
        };
        let cents = if route == Route::StripeConfirm { cents } else { third };
        Some(self.errand(route, &Order { cents, ..order }, key, &path, body))
    }

    pub fn payout(&mut self, route: Route, account: &Arc<Account>, cents: i64) -> Errand {
        let order = Order { account, reference: self.uuid(), cents };
        let fails = account.role == Role::Shop && self.rng.random_ratio(1, 10);
        let pix_key = if fails { body::FAILING_KEY } else { body::PIX_KEY };
        let (path, body) = match route {
            Route::Transfer => (body::TRANSFERS, body::transfer(cents, pix_key)),
            _ => (body::WITHDRAWALS, body::withdrawal(cents, pix_key)),
        };
        self.opening(route, &order, path, body)
    }

    fn charge(&self, order: &Order, payment: Option<Value>) -> Errand {
        let (route, body) = match payment {
            Some(payment) => (Route::PaidCharge, body::charge_paid_by(payment)),
            None => (Route::OpenCharge, body::charge(order.cents)),
        };
        self.opening(route, order, body::CHARGES, body)
    }

    fn intent(&self, order: &Order) -> Errand {
        let body = body::card_intent(order.cents, &order.account.card_token);
        self.opening(Route::Intent, order, body::INTENTS, body)
    }

    fn pix_charge(&self, order: &Order) -> Errand {
        let body = set(body::pix_charge(order.cents), "/expiresIn", PIX_LIFETIME_SECONDS);
        self.opening(Route::PixCharge, order, body::PIX_CHARGES, body)
    }

    fn stripe(&self, route: Route, order: &Order, body: Value) -> Errand {
        self.opening(route, order, stripe::INTENTS, body)
    }

    async fn mercadopago(&self, route: Route, order: &Order<'_>) -> Errand {
        let card = mercadopago::card(mercadopago::MASTERCARD, "APRO");
        let token =
            self.world.call(order.account, None, Method::POST, mercadopago::TOKENS, Some(card));
        let token = token.await.1.string("/id");
        let (path, body) = match route {
            Route::MpOrder => (mercadopago::ORDERS, mercadopago::card_order(order.cents, &token)),
            _ => (mercadopago::PAYMENTS, mercadopago::card_payment(order.cents, &token)),
        };
        self.opening(route, order, path, body)
    }

    /// An order's first request has its reference for a key, since in `pix` the two are one.
    fn opening(&self, route: Route, order: &Order, path: &str, mut body: Value) -> Errand {
        match Profile::of(path) {
            Some(Profile::Pix) => {}
            Some(Profile::Stripe) => body["metadata"] = json!({"order_id": order.reference}),
            Some(Profile::MercadoPago) => body["external_reference"] = json!(order.reference),
            _ => body["reference"] = json!(order.reference),
        }
        self.errand(route, order, order.reference.clone(), path, body)
    }

    fn errand(&self, route: Route, order: &Order, key: String, path: &str, body: Value) -> Errand {
        let request = Request {
            route,
            reference: order.reference.clone(),
            amount_cents: order.cents,
            key,
            path: path.into(),
            body: match Profile::of(path) {
                Some(Profile::Stripe) => stripe::form(&body),
                _ => body.to_string(),
            },
        };
        Errand {
            world: self.world.clone(),
            account: order.account.clone(),
            request: request.into(),
        }
    }

    fn uuid(&mut self) -> String {
        uuid::Builder::from_random_bytes(self.rng.random()).into_uuid().to_string()
    }
}
