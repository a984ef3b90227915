//! A request that is refused as invalid is still found with its order.

use super::*;

#[test]
fn a_refused_request_is_found_by_its_reference_and_joins_the_one_that_corrects_it() {
    let payment = mercadopago::payment("pix", 100);
    for (path, body, amount_at) in [
        (CHARGES, set(charge(100), "/reference", "pedido-7"), "/amount"),
        (INTENTS, set(intent("Pix", 100), "/reference", "pedido-7"), "/amount"),
        (PIX_CHARGES, pix_charge(100), "/amount"),
        (
            stripe::INTENTS,
            set(stripe::intent(100), "/metadata", json!({"order_id": "pedido-7"})),
            "/amount",
        ),
        (
            mercadopago::PAYMENTS,
            set(payment, "/external_reference", "pedido-7"),
            "/transaction_amount",
        ),
    ] {
        let app = TestApp::new();
        let visitor = Visitor::owner_of(&app);
        let key =
            |attempt| if path == CHARGES { new_key() } else { format!("pedido-7-t{attempt}") };
        app.post(path, set(body.clone(), amount_at, "much")).key(&key(1)).send().expect(400);

        for text in ["pedido-7", "pedido"] {
            let found = visitor.search(text).concat();
            assert_eq!(between(&found, "<bdi class=\"name\">", "<"), ["pedido-7"], "{path}");
        }
        app.post(path, body).key(&key(2)).send();
        let cards = visitor.cards();
        assert!(
            cards.len() == 1 && cards[0].contains("refused") && cards[0].contains("executed"),
            "{cards:?}"
        );
    }
}

#[test]
fn a_refused_refund_is_on_the_card_of_the_order_in_its_path() {
    let app = TestApp::new();
    let id = app.create(INTENTS, card_intent(100, &app.card_token(APPROVED))).string("/id");
    app.post(&format!("{INTENTS}/{id}/refund-requests"), json!({"amount": "much"}))
        .send()
        .expect(400);

    assert!(Visitor::owner_of(&app).search(&id).concat().contains("/refund-requests"));
}

#[test]
fn a_refused_reference_is_not_kept_if_it_may_be_a_secret_or_cannot_be_stored() {
    let stack = Stack::dedicated(1);
    let app = TestApp::on(stack.target(), json!({}));
    let secrets = ["5555555555554444", "5555 5555 5555 4444", &app.api_key];

    for reference in secrets.into_iter().chain(["a\0b"]) {
        let body = json!({"amount": "much", "reference": reference});
        let reply = app.post(WITHDRAWALS, body).key(&new_key()).send();
        app.entry(&reply).has(json!({"status": 400}));
    }

    let kept = stack.database.dump();
    assert!(secrets.iter().all(|secret| !kept.contains(secret)));
}
