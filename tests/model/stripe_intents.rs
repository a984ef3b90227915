//! Seeded random changes to Stripe's intents, customers and saved cards, most of them while a
//! challenge is open. The model says who has each card, and what each intent has collected.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::FEE_BPS;
use crate::harness::body::stripe::*;
use crate::harness::*;

const STEPS: usize = 200;
/// Only the newest intents are acted on, so that each meets many operations.
const BUSY_INTENTS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Holder {
    /// It has paid once, and may yet be saved.
    Nobody,
    Customer(usize),
    Detached,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    NeedsMethod,
    Challenged { card: usize },
    Authorized,
    Paid { refunded: i64 },
}

#[derive(Debug)]
struct Intent {
    id: String,
    amount: i64,
    customer: Option<usize>,
    is_manual: bool,
    saves_card: bool,
    note: u32,
    /// The note as it was when the payer passed the challenge.
    charged_note: u32,
    state: State,
}

struct Model {
    app: TestApp,
    rng: StdRng,
    customers: [String; 2],
    /// Every card needs 3DS.
    cards: Vec<(String, Holder)>,
    intents: Vec<Intent>,
}

impl Model {
    fn act(&self, index: usize, action: &str, body: Value) -> Reply {
        self.app.post(&format!("{INTENTS}/{}{action}", self.intents[index].id), body).send()
    }

    fn open(&mut self) {
        let (amount, customer) = (self.rng.random_range(50..5_000), self.customer_or_none());
        let saves_card = self.rng.random_ratio(3, 4);
        let body = json!({
            "amount": amount, "currency": "usd", "customer": customer.map(|each| &self.customers[each]),
            "setup_future_usage": saves_card.then_some("off_session"), "metadata": {"note": 0},
        });
        let (id, state) = (self.app.create(INTENTS, body).string("/id"), State::NeedsMethod);
        let (is_manual, note, charged_note) = (false, 0, 0);
        self.intents.push(Intent {
            id,
            amount,
            customer,
            is_manual,
            saves_card,
            note,
            charged_note,
            state,
        });
        self.confirm(self.intents.len() - 1);
    }

    fn customer_or_none(&mut self) -> Option<usize> {
        *[None, Some(0), Some(0), Some(1)].choose(&mut self.rng).unwrap()
    }

    /// With a card of the intent's customer, a card that is already known, or a new one.
    fn confirm(&mut self, index: usize) {
        let Intent { customer, state, .. } = self.intents[index];
        let known = match (self.rng.random_range(0..4), customer) {
            (0 | 1, Some(customer)) => {
                let path = format!("{METHODS}/pm_card_authenticationRequired/attach");
                let card = self.app.create(&path, json!({"customer": self.customers[customer]}));
                self.cards.push((card.string("/id"), Holder::Customer(customer)));
                Some(self.cards.len() - 1)
            }
            (2, _) if !self.cards.is_empty() => Some(self.rng.random_range(0..self.cards.len())),
            _ => None,
        };
        let method = known.map_or("pm_card_authenticationRequired", |card| &self.cards[card].0);
        let reply = self.act(index, "/confirm", json!({"payment_method": method}));
        let is_usable =
            known.is_none_or(|card| Some(self.cards[card].1) == customer.map(Holder::Customer));
        if !is_usable || !matches!(state, State::NeedsMethod | State::Challenged { .. }) {
            reply.refused(400);
            return;
        }
        let id = reply.expect(200).string("/payment_method");
        let card = known.unwrap_or_else(|| {
            self.cards.push((id, Holder::Nobody));
            self.cards.len() - 1
        });
        self.intents[index].state = State::Challenged { card };
    }

    /// Changes one of the terms, which ends a challenge that was opened on others.
    fn change_terms(&mut self, index: usize) {
        let Intent { mut amount, mut customer, mut is_manual, state, .. } = self.intents[index];
        let body = match self.rng.random_range(0..5) {
            0 => {
                amount += 1;
                json!({"amount": amount})
            }
            1 | 2 => {
                customer = self.customer_or_none();
                json!({"customer": customer.map_or("", |each| &self.customers[each])})
            }
            _ => {
                is_manual = self.rng.random();
                json!({"capture_method": if is_manual { "manual" } else { "automatic" }})
            }
        };
        let reply = self.act(index, "", body);
        if !matches!(state, State::NeedsMethod | State::Challenged { .. }) {
            reply.refused(400);
            return;
        }
        reply.expect(200);
        let intent = &mut self.intents[index];
        let loses_customer = intent.customer.is_some() && intent.customer != customer;
        if loses_customer || (intent.amount, intent.is_manual) != (amount, is_manual) {
            intent.state = State::NeedsMethod;
        }
        (intent.amount, intent.customer, intent.is_manual) = (amount, customer, is_manual);
    }

    fn change_note(&mut self, index: usize) {
        self.intents[index].note += 1;
        self.act(index, "", json!({"metadata": {"note": self.intents[index].note}})).expect(200);
    }

    fn detach_its_card(&mut self, index: usize) {
        let State::Challenged { card } = self.intents[index].state else { return };
        let (id, holder) = &mut self.cards[card];
        let reply = self.app.post(&format!("{METHODS}/{id}/detach"), json!({})).send();
        if matches!(holder, Holder::Customer(_)) {
            reply.expect(200);
            *holder = Holder::Detached;
        } else {
            reply.refused(400);
        }
    }

    /// Takes the intent one step towards being paid, or refunds it.
    fn go_on(&mut self, index: usize) {
        self.intents[index].state = match self.intents[index].state {
            State::NeedsMethod => return self.confirm(index),
            State::Challenged { card } => self.pass_challenge(index, card),
            State::Authorized => {
                self.act(index, "/capture", json!({})).expect(200);
                State::Paid { refunded: 0 }
            }
            State::Paid { refunded } => {
                State::Paid { refunded: refunded + self.refund(index, refunded) }
            }
        };
    }

    fn pass_challenge(&mut self, index: usize, card: usize) -> State {
        let (intent, holder) = (&mut self.intents[index], &mut self.cards[card].1);
        self.app.settle(&intent.id, "succeeded");
        intent.charged_note = intent.note;
        if let (Holder::Nobody, true, Some(customer)) =
            (*holder, intent.saves_card, intent.customer)
        {
            *holder = Holder::Customer(customer);
        }
        if intent.is_manual { State::Authorized } else { State::Paid { refunded: 0 } }
    }

    /// Asks for all that is left, and returns what went back. Half of the refunds fail.
    fn refund(&mut self, index: usize, refunded: i64) -> i64 {
        let Intent { id, amount, .. } = &self.intents[index];
        let call = self.app.post(REFUNDS, json!({"payment_intent": id}));
        if refunded == *amount {
            call.send().refused(400);
            0
        } else if self.rng.random() {
            self.app.arm("decline");
            call.send().expect(200);
            self.app.advance(1);
            0
        } else {
            call.send().expect(200);
            amount - refunded
        }
    }

    fn assert_same(&self, index: usize, at: &str) {
        let intent = &self.intents[index];
        let customer = intent.customer.map(|each| &self.customers[each]);
        let charge =
            json!({"customer": customer, "metadata": {"note": intent.charged_note.to_string()}});
        let expected = match intent.state {
            State::NeedsMethod => json!({"status": "requires_payment_method"}),
            State::Challenged { .. } => json!({"status": "requires_action"}),
            State::Authorized => json!({"status": "requires_capture", "latest_charge": charge}),
            State::Paid { .. } => {
                json!({"amount_received": intent.amount, "latest_charge": charge})
            }
        };
        let shown =
            self.app.get(&format!("{INTENTS}/{}?expand[]=latest_charge", intent.id)).expect(200);
        assert!(shown.includes(&expected), "{at}: {intent:?} is {shown}");

        let earned = |intent: &Intent| match intent.state {
            State::Paid { refunded } => {
                intent.amount - (intent.amount * FEE_BPS + 5_000) / 10_000 - refunded
            }
            _ => 0,
        };
        let balances = self.app.get("/stripe/v1/balance").expect(200).list("/available");
        let dollars = balances
            .iter()
            .find(|each| each["currency"] == "usd")
            .map_or(0, |usd| usd.int("/amount"));
        assert_eq!(dollars, self.intents.iter().map(earned).sum::<i64>(), "{at}");
    }

    fn assert_same_cards(&self, at: &str) {
        for (index, customer) in self.customers.iter().enumerate() {
            let list =
                self.app.get(&format!("{METHODS}?customer={customer}&limit=100")).expect(200);
            let shown =
                Vec::from_iter(list.list("/data").iter().rev().map(|card| card.string("/id")));
            let theirs = self.cards.iter().filter(|(_, holder)| *holder == Holder::Customer(index));
            assert_eq!(shown, Vec::from_iter(theirs.map(|(id, _)| id.clone())), "{at}");
        }
    }
}

fn run(seed: u64) {
    let app = TestApp::with(json!({"feeBps": FEE_BPS}));
    let customers = [(); 2].map(|()| app.create(CUSTOMERS, json!({})).string("/id"));
    let rng = StdRng::seed_from_u64(seed);
    let mut model = Model { app, rng, customers, cards: Vec::new(), intents: Vec::new() };
    model.open();
    for step in 0..STEPS {
        let count = model.intents.len();
        let index = model.rng.random_range(count.saturating_sub(BUSY_INTENTS)..count);
        match model.rng.random_range(0..12) {
            0..=1 => model.open(),
            2 => model.confirm(index),
            3..=5 => model.change_terms(index),
            6 => model.change_note(index),
            7 => model.detach_its_card(index),
            _ => model.go_on(index),
        }
        let at = format!("seed {seed}, step {step}");
        model.assert_same(index, &at);
        if step % 20 == 19 {
            model.assert_same_cards(&at);
        }
    }
}

#[test]
fn stripes_intents_and_saved_cards_agree_with_the_model() {
    std::thread::scope(|scope| {
        for seed in 1..=3 {
            scope.spawn(move || run(seed));
        }
    });
}
