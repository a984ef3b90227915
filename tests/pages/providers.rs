//! The profiles that have ids, words, bodies and currencies of their own.

use super::curl::{copied, repeat};
use super::*;

fn mercadopago(app: &TestApp, path: &str, body: Value) -> Value {
    let call = app.post(&format!("/mercadopago/v1{path}"), body);
    call.header("X-Idempotency-Key", &new_key()).send().expect(201)
}

/// The text of each row of the Operations page.
fn rows(visitor: &Visitor, query: &str) -> Vec<String> {
    let rows = between(&visitor.page(&format!("/operations?{query}")), "<tr ", "</tr>");
    rows.iter().map(|row| text_of(&format!("<{row}"))).collect()
}

#[test]
fn mercadopago_is_shown_found_and_filtered_by_its_own_ids_and_words() {
    let app = TestApp::new();
    let (visitor, payer) = (Visitor::owner_of(&app), json!({"email": "cliente@example.com"}));
    let payment = json!({"transaction_amount": 100, "payment_method_id": "pix", "payer": payer});
    let payment = mercadopago(&app, "/payments", payment).int("/id").to_string();
    let pix = json!({"amount": "100.00", "payment_method": {"id": "pix", "type": "bank_transfer"}});
    let order = json!({"type": "online", "total_amount": "100.00", "payer": payer, "transactions": {"payments": [pix]}});
    let order = mercadopago(&app, "/orders", order).string("/id");

    for (id, noun) in [(&payment, "Payment"), (&order, "Order")] {
        let found = visitor.search(id);
        assert!(
            found.len() == 1 && text_of(&found[0]).contains(&format!("{noun} {id}")),
            "{found:?}"
        );
        let listed = rows(&visitor, &format!("kind={noun}"));
        assert!(listed.len() == 1 && listed[0].contains(id), "{listed:?}");
        assert!(
            visitor.page("/operations").contains(id)
                && visitor.page(&format!("/operations/{id}")).contains(id)
        );
    }
    for entry in app.journal() {
        assert_eq!(copied(&app, &entry).1, "");
        repeat(&app, &entry).has(json!({"decision": "replayed"}));
    }
    app.settlement(&payment, "succeeded")
        .send()
        .expect(200)
        .has(json!({"publicId": payment, "currency": "BRL"}));
    assert!(
        visitor.page("/ledger").contains(&payment) && rows(&visitor, "status=approved").len() == 1
    );
}
