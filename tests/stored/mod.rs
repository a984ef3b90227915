//! What a release stored opens whole in every later one.

mod audit;
mod size;
mod upgrade;

use crate::harness::body::*;
use crate::harness::*;

const RELEASES: [&str; 1] = [include_str!("0.1.0.sql")];

#[test]
fn a_database_from_each_release_keeps_its_keys_money_jobs_and_faults() {
    for dump in RELEASES {
        let database = Database::start();
        database.query(dump);
        let gateway = database.serve().start();
        let app = TestApp::existing(Target::of(&gateway), "sk_test_stored");
        let statuses =
            |kind| Vec::from_iter(app.operations(kind).iter().map(|each| each.string("/status")));

        assert_eq!(app.balance(), OPENING_BALANCE + 990 - 400 - 500);
        assert_eq!(app.journal().len(), 8);
        json!(app.events()).has(json!([{"type": "payment_intent.succeeded"}]));
        app.get("/sandbox/v1/verdict").expect(200);

        let buyer = json!({"name": "Cliente Teste", "document": CPF});
        let charge = set(charge_paid_by(payment("boleto", 300)), "/customer", buyer.clone());
        app.post(CHARGES, charge).key("00000000-0000-4000-8000-000000000001").send().expect(201);
        let token = app.list(CARD_TOKENS)[0].string("/id");
        let intent = set(card_intent(1000, &token), "/customer", buyer);
        app.post(INTENTS, intent).key("stored-intent").send().expect(201);
        app.post(PIX_CHARGES, pix_charge(700)).key("stored-pix").send().refused(409);
        app.get(&format!("{PIX_CHARGES}/stored-abandoned")).expect(202);
        app.post(TRANSFERS, transfer(100, PIX_KEY)).key("meets-the-fault").send().refused(429);

        app.advance(10 * DAY);
        for (kind, status) in [
            ("transaction", "expired"),
            ("payment_intent", "Succeeded"),
            ("refund", "Succeeded"),
            ("withdrawal", "Failed"),
            ("pix_charge", "cancelled"),
            ("pix_transfer", "approved"),
        ] {
            assert_eq!(statuses(kind), [status], "{kind}");
        }
        assert_eq!(app.balance(), OPENING_BALANCE + 990 - 400 - 200);
    }
}
