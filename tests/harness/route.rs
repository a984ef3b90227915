//! The routes that take a key, as data, so that one test can hold all of them to one claim.

use serde_json::{Value, json};

use super::body::{self, APPROVED, PIX_KEY};
use super::{Call, Json, Reply, TestApp, new_key};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    Charges,
    Intents,
    Pix,
}

impl Profile {
    pub fn of(path: &str) -> Option<Self> {
        [Self::Charges, Self::Intents, Self::Pix].into_iter().find(|p| path.starts_with(p.prefix()))
    }

    pub fn prefix(self) -> &'static str {
        match self {
            Self::Charges => "/v1",
            Self::Intents => "/api/v1",
            Self::Pix => "/pix/v1",
        }
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn is_in_flight(self, reply: &Reply) -> bool {
        match self {
            Self::Charges => reply.status == 409 && reply.error().0 == "idempotency_key.processing",
            Self::Intents => reply.status == 409 && reply.error().0 == "idempotency_key_in_flight",
            Self::Pix => reply.status == 202,
        }
    }

    #[track_caller]
    pub fn assert_in_flight(self, reply: &Reply) {
        assert!(self.is_in_flight(reply), "expected the key to be in flight: {reply:?}");
    }

    #[track_caller]
    pub fn assert_mismatch(self, reply: &Reply) {
        match self {
            Self::Charges => reply.fails(409, "idempotency_key.payload_mismatch"),
            Self::Intents => reply.fails(409, "idempotency_key_payload_mismatch"),
            Self::Pix => reply.fails(409, "idempotency_conflict"),
        };
    }

    #[track_caller]
    pub fn assert_store_unavailable(self, reply: &Reply) {
        match self {
            Self::Charges => reply.fails(400, "idempotency_key.create_error"),
            Self::Intents => reply.fails(503, "idempotency_unavailable"),
            Self::Pix => reply.fails(503, "service_unavailable"),
        };
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    Charge,
    PayCharge,
    PayTransaction,
    Intent,
    Refund,
    Withdrawal,
    PixCharge,
    Transfer,
}

/// Turns `fn claim(route: Route)` into one test per route: all of them, or those listed.
macro_rules! each_route {
    ($claim:ident) => {
        each_route!(
            $claim: Charge, PayCharge, PayTransaction, Intent, Refund, Withdrawal, PixCharge, Transfer
        );
    };
    ($claim:ident with a body) => {
        each_route!($claim: Charge, PayCharge, Intent, Refund, Withdrawal, PixCharge, Transfer);
    };
    ($claim:ident per profile) => {
        each_route!($claim: Charge, Intent, PixCharge);
    };
    ($claim:ident: $($route:ident),+) => {
        #[allow(non_snake_case)]
        mod $claim {
            $(#[test]
            fn $route() {
                super::$claim($crate::harness::Route::$route);
            })+
        }
    };
}
pub(crate) use each_route;

impl Route {
    pub fn profile(self) -> Profile {
        match self {
            Self::Charge | Self::PayCharge | Self::PayTransaction => Profile::Charges,
            Self::Intent | Self::Refund | Self::Withdrawal => Profile::Intents,
            Self::PixCharge | Self::Transfer => Profile::Pix,
        }
    }

    pub fn first_status(self) -> u16 {
        match self {
            Self::PayCharge => 200,
            Self::PayTransaction => 204,
            _ => 201,
        }
    }

    pub fn replay_status(self) -> u16 {
        if self.profile() == Profile::Pix { 200 } else { self.first_status() }
    }

    /// The `kind` of operation that it makes.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Charge => "charge",
            Self::PayCharge | Self::PayTransaction => "transaction",
            Self::Intent => "payment_intent",
            Self::Refund => "refund",
            Self::Withdrawal => "withdrawal",
            Self::PixCharge => "pix_charge",
            Self::Transfer => "pix_transfer",
        }
    }

    /// What one [`Purchase`] does to the balance at once, at the default fee of 1%.
    fn balance_change(self) -> i64 {
        match self {
            Self::Charge | Self::PayCharge | Self::PayTransaction | Self::Intent => 9_900,
            Self::Refund | Self::Withdrawal | Self::Transfer => -AMOUNT,
            Self::PixCharge => 0,
        }
    }
}

const AMOUNT: i64 = 10_000;

/// A keyed request for R$ 100,00 on one route, with all that it needs already in place. Its
/// target has room for it a hundred times over, so that only the key can stop a second run.
pub struct Purchase<'a> {
    app: &'a TestApp,
    pub route: Route,
    pub profile: Profile,
    pub key: String,
    pub call: Call,
    balance_before: i64,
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
        };
        let (profile, balance_before) = (route.profile(), app.balance());
        let mut purchase = Self { app, route, profile, key: new_key(), call, balance_before };
        purchase.call = purchase.under(&purchase.key);
        purchase
    }

    /// The same request under another key.
    pub fn under(&self, key: &str) -> Call {
        match self.route {
            Route::Refund => self.call.set("/idempotencyKey", key),
            _ => self.call.key(key),
        }
    }

    pub fn keyless(&self) -> Call {
        match self.route {
            Route::Refund => self.call.set("/idempotencyKey", Value::Null),
            _ => self.call.keyless(),
        }
    }

    /// Where the body keeps its amount, as a JSON pointer.
    pub fn amount_at(&self) -> &'static str {
        if self.route == Route::PayCharge { "/0/amount" } else { "/amount" }
    }

    /// The same key with another amount.
    pub fn changed(&self) -> Call {
        let other = if self.profile == Profile::Pix { body::reais(20_000) } else { json!(20_000) };
        self.call.set(self.amount_at(), other)
    }

    /// The id of the resource in an answer. Paying a transaction answers none.
    #[track_caller]
    pub fn id(&self, reply: &Reply) -> Option<String> {
        match self.profile {
            _ if self.route == Route::PayTransaction => None,
            Profile::Charges => Some(reply.json.string("/uuid")),
            Profile::Intents => Some(reply.json.string("/id")),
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
