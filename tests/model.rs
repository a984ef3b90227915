//! Seeded random operations and clock moves, against a model that is a list and a number.
//! [`stripe_intents`] has a second model, of intents that change while they are being paid.

mod stripe_intents;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::harness::body::*;
use crate::harness::*;

const STEPS: usize = 160;
const FEE_BPS: i64 = 275;

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    /// Ends by itself at this time, well or not.
    Open {
        until: u64,
        succeeds: bool,
    },
    Succeeded,
    Failed,
    Expired,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Payment { profile: Profile },
    Refund { of: usize },
    Payout,
}

#[derive(Debug)]
struct Item {
    /// A refund in `charges`, or of an order, has no id of its own.
    id: Option<String>,
    kind: Kind,
    amount: i64,
    state: State,
}

struct Model {
    app: TestApp,
    rng: StdRng,
    now: u64,
    items: Vec<Item>,
    /// Requests that made something, with their time, to be sent again.
    sent: Vec<(Call, u64)>,
}

impl Model {
    /// Worked out afresh from the items, where the gateway keeps a running account.
    fn balance(&self) -> i64 {
        let effect = |item: &Item| match (item.kind, item.state) {
            (Kind::Payment { .. }, State::Succeeded) => {
                item.amount - (item.amount * FEE_BPS + 5_000) / 10_000
            }
            (Kind::Payment { .. }, _) | (_, State::Failed) => 0,
            _ => -item.amount,
        };
        self.items.iter().map(effect).sum()
    }

    fn open(&self, seconds: u64, succeeds: bool) -> State {
        State::Open { until: self.now + seconds, succeeds }
    }

    fn pick(&mut self, wanted: impl Fn(&Item) -> bool) -> Option<usize> {
        let indices: Vec<usize> =
            (0..self.items.len()).filter(|i| wanted(&self.items[*i])).collect();
        indices.choose(&mut self.rng).copied()
    }

    /// Sends a keyed request that must succeed, and records what it made.
    fn make(&mut self, call: Call, id_at: &str, kind: Kind, amount: i64, state: State) {
        let reply = call.send();
        assert!([200, 201, 202].contains(&reply.status), "{reply:?}");
        // Mercado Pago's ids are numbers.
        let id = reply.json.pointer(id_at).unwrap().to_string().replace('"', "");
        self.items.push(Item { id: Some(id), kind, amount, state });
        self.sent.push((call, self.now));
    }

    /// To the end of the third day from now, or of the Monday after it. Time 0 is a Monday's noon.
    fn boleto_lifetime(&self) -> u64 {
        let due_day = (self.now + 12 * HOUR) / DAY + 3;
        let last_day = if due_day % 7 < 5 { due_day } else { due_day.next_multiple_of(7) };
        (last_day + 1) * DAY - 12 * HOUR - self.now
    }

    fn pay(&mut self) {
        let amount = self.rng.random_range(1..5_000);
        let ways = [
            (APPROVED, State::Succeeded),
            (APPROVED, State::Succeeded),
            (DECLINED, State::Failed),
            (UNDECIDED, self.open(5 * MINUTE, true)),
            (CHALLENGED, self.open(HOUR, false)),
            ("Pix", self.open(DAY, false)),
            ("Boleto", self.open(self.boleto_lifetime(), false)),
        ];
        let (way, state) = *ways.choose(&mut self.rng).unwrap();
        let by_card = way.starts_with('4');
        let (path, body, id_at) = match self.rng.random_range(0..3) {
            0 | 1 if way == "Pix" && self.rng.random() => {
                (PIX_CHARGES, pix_charge(amount), "/data/id")
            }
            0 if by_card => (INTENTS, card_intent(amount, &self.app.card_token(way)), "/id"),
            0 => (INTENTS, intent(way, amount), "/id"),
            _ => {
                let payment =
                    if by_card { card(amount, way) } else { payment(&way.to_lowercase(), amount) };
                (CHARGES, charge_paid_by(payment), "/transactions/0/uuid")
            }
        };
        let kind = Kind::Payment { profile: Profile::of(path).unwrap() };
        self.make(self.app.post(path, body).key(&new_key()), id_at, kind, amount, state);
    }

    fn pay_at_stripe(&mut self) {
        let amount = self.rng.random_range(50..5_000);
        let card = |name: &str| set(stripe::payment(amount), "/payment_method", name);
        let pix = json!({"amount": amount, "currency": "brl", "confirm": true, "payment_method_data": {"type": "pix"}});
        let ways = [
            (card("pm_card_visa"), State::Succeeded),
            (card("pm_card_authenticationRequired"), self.open(HOUR, false)),
            (pix, self.open(4 * HOUR, false)),
        ];
        let (body, state) = ways.choose(&mut self.rng).unwrap().clone();
        let call = self.app.post(stripe::INTENTS, body).key(&new_key());
        self.make(call, "/id", Kind::Payment { profile: Profile::Stripe }, amount, state);
    }

    /// As a payment or as an order.
    fn pay_at_mercadopago(&mut self) {
        let amount = self.rng.random_range(1..5_000);
        let is_order = self.rng.random();
        let ways = [
            ("APRO", State::Succeeded),
            ("CONT", self.open(5 * MINUTE, true)),
            ("pix", self.open(DAY, false)),
            ("OTHE", State::Failed),
        ];
        // An order that is declined is an error, with no id where the others have theirs.
        let (way, state) = *ways[..if is_order { 3 } else { 4 }].choose(&mut self.rng).unwrap();
        let token = || self.app.single_use_token(way);
        let (path, body) = match (is_order, way) {
            (true, "pix") => (mercadopago::ORDERS, mercadopago::pix_order(amount)),
            (true, _) => (mercadopago::ORDERS, mercadopago::card_order(amount, &token())),
            (false, "pix") => (mercadopago::PAYMENTS, mercadopago::payment(way, amount)),
            (false, _) => (mercadopago::PAYMENTS, mercadopago::card_payment(amount, &token())),
        };
        let kind = Kind::Payment { profile: Profile::MercadoPago };
        self.make(self.app.post(path, body).key(&new_key()), "/id", kind, amount, state);
    }

    fn pay_out(&mut self) {
        let amount = self.rng.random_range(1..4_000);
        let ways = [
            (PIX_KEY, self.open(1, true)),
            (FAILING_KEY, self.open(1, false)),
            (RECONCILING_KEY, self.open(5 * MINUTE, true)),
        ];
        let (pix_key, state) = *ways.choose(&mut self.rng).unwrap();
        let (call, id_at) = if self.rng.random() {
            (self.app.post(WITHDRAWALS, withdrawal(amount, pix_key)), "/id")
        } else {
            (self.app.post(TRANSFERS, transfer(amount, pix_key)), "/data/id")
        };
        if amount > self.balance() {
            call.key(&new_key()).send().fails(422, "insufficient_balance");
        } else {
            self.make(call.key(&new_key()), id_at, Kind::Payout, amount, state);
        }
    }

    fn refund(&mut self) {
        let refundable =
            |item: &Item| matches!(item.kind, Kind::Payment { profile } if profile != Profile::Pix);
        let Some(of) = self.pick(refundable) else { return };
        let (kind, payment) = (Kind::Refund { of }, &self.items[of]);
        let amount = self.rng.random_range(1..=payment.amount);
        let earlier =
            self.items.iter().filter(|item| item.kind == kind && item.state != State::Failed);
        let left = payment.amount - earlier.map(|item| item.amount).sum::<i64>();
        let id = payment.id.as_ref().unwrap();
        let in_charges = payment.kind == Kind::Payment { profile: Profile::Charges };
        if let Kind::Payment { profile: profile @ (Profile::Stripe | Profile::MercadoPago) } =
            payment.kind
        {
            let fits = payment.state == State::Succeeded && amount <= left.min(self.balance());
            return self.refund_at_once(profile, of, amount, fits);
        }
        let path = match in_charges {
            true => format!("/v1/transactions/{id}/refund"),
            false => format!("{INTENTS}/{id}/refund-requests"),
        };
        let call = self.app.post(&path, json!({"amount": amount, "idempotencyKey": new_key()}));

        let state = self.open(1, true);
        if payment.state != State::Succeeded || amount > left.min(self.balance()) {
            call.send().refused(422);
        } else if in_charges {
            call.send().expect(200);
            self.items.push(Item { id: None, kind, amount, state });
        } else {
            self.make(call, "/id", kind, amount, state);
        }
    }

    /// These refunds succeed in their own answer, unless a fault makes them fail a second later.
    fn refund_at_once(&mut self, profile: Profile, of: usize, amount: i64, fits: bool) {
        let (kind, id) = (Kind::Refund { of }, self.items[of].id.clone().unwrap());
        let is_order = id.starts_with("ORD");
        let (path, body) = match profile {
            Profile::Stripe => {
                (stripe::REFUNDS.into(), json!({"payment_intent": id, "amount": amount}))
            }
            _ if is_order => {
                let part = json!({"id": id.replacen("ORD", "PAY", 1), "amount": reais(amount).to_string()});
                (format!("{}/{id}/refund", mercadopago::ORDERS), json!({"transactions": [part]}))
            }
            _ => (
                format!("{}/{id}/refunds", mercadopago::PAYMENTS),
                json!({"amount": reais(amount)}),
            ),
        };
        let call = self.app.post(&path, body).key(&new_key());
        if !fits {
            let reply = call.send();
            assert!([400, 409].contains(&reply.status), "{reply:?}");
            return;
        }
        let fails = self.rng.random_ratio(1, 3);
        if fails {
            self.app.arm("decline");
        }
        let state = if fails { self.open(1, false) } else { State::Succeeded };
        if is_order {
            call.send().expect(201);
            self.items.push(Item { id: None, kind, amount, state });
        } else {
            self.make(call, "/id", kind, amount, state);
        }
    }

    fn settle(&mut self) {
        let Some(index) = self.pick(|item| item.id.is_some()) else { return };
        let outcomes = [("succeeded", State::Succeeded), ("failed", State::Failed)];
        let (outcome, state) = *outcomes.choose(&mut self.rng).unwrap();
        let item = &mut self.items[index];
        let reply = self.app.settlement(item.id.as_ref().unwrap(), outcome).send();
        if matches!(item.state, State::Open { .. }) {
            reply.expect(200);
            item.state = state;
        } else {
            reply.refused(409);
        }
    }

    /// A replay changes nothing, so the model does nothing.
    fn retry(&mut self) {
        let Some((call, at)) = self.sent.choose(&mut self.rng) else { return };
        let keeps_keys = matches!(Profile::of(&call.path), Some(Profile::Charges | Profile::Pix));
        if keeps_keys || self.now < at + DAY {
            let reply = call.send();
            assert!(reply.status < 300, "{reply:?}");
        }
    }

    fn advance(&mut self) {
        let seconds = *[0, 1, 1, 59, 4 * MINUTE, 5 * MINUTE, HOUR, 23 * HOUR, 2 * DAY]
            .choose(&mut self.rng)
            .unwrap();
        self.app.advance(seconds);
        self.now += seconds;
        for item in &mut self.items {
            item.state = match (item.state, item.kind) {
                (State::Open { until, .. }, _) if until > self.now => continue,
                (State::Open { succeeds: true, .. }, _) => State::Succeeded,
                (State::Open { .. }, Kind::Payment { .. }) => State::Expired,
                (State::Open { .. }, _) => State::Failed,
                _ => continue,
            };
        }
    }

    fn assert_same_states(&self) {
        let operations = self.app.list("/sandbox/v1/operations");
        for item in &self.items {
            let Some(id) = &item.id else { continue };
            let standings: &[&str] = match item.state {
                State::Open { .. } => &["payable", "undecided"],
                State::Succeeded => &["paid", "refunded"],
                State::Failed => &["failed"],
                State::Expired => &["expired"],
            };
            let standing = standing(&operations, id);
            assert!(standings.contains(&standing.as_str()), "{item:?} is {standing}");
        }
        assert_eq!(operations.iter().filter(|o| o["kind"] != "charge").count(), self.items.len());
    }
}

/// A Stripe intent or an order here has one attempt, whose standing is the one that counts.
fn standing(operations: &[Value], public_id: &str) -> String {
    let operation = operations.iter().find(|each| each["publicId"] == public_id).unwrap();
    let is_attempt =
        |each: &&Value| each["kind"] == "transaction" && each["parentId"] == operation["id"];
    operations.iter().find(is_attempt).unwrap_or(operation).string("/standing")
}

fn run(seed: u64) {
    let app = TestApp::with(json!({"balanceCents": 0, "feeBps": FEE_BPS}));
    app.advance_to_monday_noon();
    let rng = StdRng::seed_from_u64(seed);
    let mut model = Model { app, rng, now: 0, items: Vec::new(), sent: Vec::new() };
    for step in 0..STEPS {
        match model.rng.random_range(0..16) {
            0..=3 => model.pay(),
            4..=5 => model.pay_out(),
            6..=7 => model.refund(),
            8 => model.settle(),
            9 => model.retry(),
            10 => model.pay_at_stripe(),
            11..=12 => model.pay_at_mercadopago(),
            13 => model.refund(),
            _ => model.advance(),
        }
        assert_eq!(model.app.balance(), model.balance(), "seed {seed}, step {step}");
        if step % 10 == 9 {
            model.assert_same_states();
        }
    }
}

#[test]
fn the_gateway_agrees_with_the_model() {
    std::thread::scope(|scope| {
        for seed in 1..=4 {
            scope.spawn(move || run(seed));
        }
    });
}
