//! Snapshots of what goes over the wire, so that no field changes unnoticed.

use crate::harness::body::*;
use crate::harness::*;

/// Fields that differ on every run, beyond ids and times.
const VARYING: [&str; 9] = [
    "barcode",
    "challenge_url",
    "copyPaste",
    "copy_paste",
    "endToEndId",
    "line",
    "payerUrl",
    "qrCodeBase64",
    "url",
];

fn steady(name: &str, value: &mut Value) {
    match value {
        Value::Object(fields) => fields.iter_mut().for_each(|(name, value)| steady(name, value)),
        Value::Array(items) => items.iter_mut().for_each(|item| steady(name, item)),
        Value::String(text) => {
            let placeholder = match text.as_str() {
                _ if VARYING.contains(&name) => name,
                text if text.parse::<uuid::Uuid>().is_ok() => "uuid",
                text if chrono::DateTime::parse_from_rfc3339(text).is_ok() => "time",
                text if text.parse::<chrono::NaiveDate>().is_ok() => "date",
                _ => return,
            };
            *text = format!("[{placeholder}]");
        }
        _ => {}
    }
}

/// Rendered here and not by insta, which would not keep a number's exact digits.
fn snapshot(name: &str, mut value: Value) {
    steady("", &mut value);
    insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, format!("{value:#}"));
    });
}

#[test]
fn charges_keeps_its_wire_format() {
    let (app, receiver) = TestApp::with_receiver();
    let cards = [APPROVED, DECLINED, CHALLENGED].map(|number| card(1_000, number));
    let others = ["pix", "boleto", "smart_form"].map(|method| payment(method, 1_000));
    let body = set(charge(6_000), "/payments", [cards, others].concat());
    let create = app.post(CHARGES, set(body, "/reference", "pedido-1")).key(&new_key());

    snapshot(
        "charges",
        json!({
            "charge": create.send().expect(201),
            "error": create.set("/amount", 7_000).send().expect(409),
            "webhook": receiver.wait("transaction.paid").json,
        }),
    );
}

#[test]
fn intents_keeps_its_wire_format() {
    let (app, receiver) = TestApp::with_receiver();
    let by_card = |number| app.create(INTENTS, card_intent(1_000, &app.card_token(number)));
    let paid = by_card(APPROVED);
    let refunds = format!("{INTENTS}/{}/refund-requests", paid.string("/id"));

    snapshot(
        "intents",
        json!({
            "paid": paid,
            "declined": by_card(DECLINED),
            "challenged": by_card(CHALLENGED),
            "pix": app.create(INTENTS, intent("Pix", 1_000)),
            "boleto": app.create(INTENTS, intent("Boleto", 1_000)),
            "token": app.create(CARD_TOKENS, card_token(APPROVED)),
            "refund": app.create(&refunds, json!({"amount": 300, "reason": "Item em falta"})),
            "withdrawal": app.create(WITHDRAWALS, withdrawal(500, PIX_KEY)),
            "balance": app.get("/api/v1/balance").expect(200),
            "error": app.post(WITHDRAWALS, withdrawal(500, PIX_KEY)).send().expect(400),
            "webhook": receiver.wait("payment_intent.succeeded").json,
        }),
    );
}

#[test]
fn pix_keeps_its_wire_format() {
    let (app, receiver) = TestApp::with_receiver();
    let split = json!([{"recipient": PIX_KEY, "percentage": 10}]);
    let create = app.post(PIX_CHARGES, set(pix_charge(14_990), "/split", split)).key("pedido-1-t1");
    let charge = create.send().expect(201);
    app.settle(&charge.string("/data/id"), "succeeded");
    let transfer = |pix_key| app.post(TRANSFERS, transfer(2_000, pix_key));

    snapshot(
        "pix",
        json!({
            "charge": charge,
            "replay": create.send().expect(200),
            "transfer": transfer(PIX_KEY).key("repasse-1").send().expect(201),
            "reconciling": transfer(RECONCILING_KEY).key("repasse-2").send().expect(202),
            "balance": app.get("/pix/v1/balance").expect(200),
            "error": create.keyless().send().expect(400),
            "webhook": receiver.wait("transaction.approved").json,
        }),
    );
}
