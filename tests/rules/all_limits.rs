//! Limits and lists.

use crate::harness::body::*;
use crate::harness::*;

const BODY_LIMIT: usize = 256 * 1024;
const MOST_CENTAVOS: i64 = 9_999_999_999;

each_route!(all_10_a_body_may_have_256_kib per profile with our own body);
fn all_10_a_body_may_have_256_kib(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let padded_to = |length| {
        let mut body = purchase.call.body.clone();
        body.resize(length, b' ');
        purchase.call.raw(body)
    };

    // On a bare socket, because an HTTP library may give up when the answer overtakes its upload.
    let too_large = padded_to(BODY_LIMIT + 1);
    Wire::to(&too_large).exchange(&too_large).whole().refused(413);
    purchase.assert_made(0);

    padded_to(BODY_LIMIT).send().expect(201);
}

each_route!(all_10_json_may_nest_32_deep per profile with our own body);
fn all_10_json_may_nest_32_deep(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let nested = |depth: usize| {
        let arrays = "[".repeat(depth - 1) + &"]".repeat(depth - 1);
        let text = purchase.call.json_body().to_string();
        purchase.call.raw(text.replacen('{', &format!(r#"{{"deep":{arrays},"#), 1)).send()
    };

    nested(33).refused(400).says("32");
    nested(10_000).refused(400).says("32");
    nested(32).expect(201);
}

#[test]
fn all_10_a_body_may_have_10_000_values() {
    let app = TestApp::new();
    // Six are the body itself, the charge's own four, and `extra`.
    let with_values = |count: usize| {
        let fields = (6..count).map(|n| (n.to_string(), number("1.5")));
        app.post(CHARGES, set(charge(100), "/extra", Value::Object(fields.collect()))).send()
    };
    with_values(10_001).refused(400).says("10,000 values");
    with_values(10_000).expect(201);
}

#[test]
fn all_10_a_list_may_have_100_entries() {
    let app = TestApp::new();
    let payments = |count| set(charge(1_000), "/payments", vec![payment("boleto", 1); count]);
    app.post(CHARGES, payments(101)).send().refused(400).says("payments").says("100");
    assert_eq!(app.create(CHARGES, payments(100)).list("/transactions").len(), 100);

    let share = json!({"recipient": PIX_KEY, "amount": reais(1)});
    let split = |count| set(pix_charge(1_000), "/split", vec![share.clone(); count]);
    app.post(PIX_CHARGES, split(101)).key("split").send().refused(400).says("split").says("100");
    assert_eq!(app.create(PIX_CHARGES, split(100)).list("/split").len(), 100);
}

#[test]
fn all_10_amounts_run_from_one_centavo_to_a_hundred_million_reais() {
    let app = TestApp::new();
    for cents in [0, 1, MOST_CENTAVOS, MOST_CENTAVOS + 1] {
        for (path, body) in [
            (CHARGES, charge_paid_by(payment("boleto", cents))),
            (INTENTS, intent("Pix", cents)),
            (PIX_CHARGES, pix_charge(cents)),
        ] {
            let reply = app.post(path, body).key(&new_key()).send();
            if (1..=MOST_CENTAVOS).contains(&cents) {
                reply.expect(201);
            } else {
                reply.invalid("amount");
            }
        }
    }
}

each_route!(all_10_lists_come_newest_first_in_pages: Charge, Intent, Withdrawal, PixCharge);
fn all_10_lists_come_newest_first_in_pages(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let path = &purchase.call.path;
    let create = || purchase.id(&purchase.under(&new_key()).send()).unwrap();
    let mut made: Vec<String> = (0..5).map(|_| create()).collect();
    made.reverse();
    let (id, next) =
        if route == Route::Charge { ("/uuid", "/next_cursor") } else { ("/id", "/nextCursor") };
    let ids = |page: &Value| page.list("/data").iter().map(|r| r.string(id)).collect::<Vec<_>>();

    let first = app.get(&format!("{path}?limit=3")).expect(200);
    // An arrival between two pages must not shift the second.
    create();
    let second = app.get(&format!("{path}?limit=2&cursor={}", first.string(next))).expect(200);

    assert_eq!([ids(&first), ids(&second)], [&made[..3], &made[3..]]);
    assert_eq!(second.pointer(next), Some(&Value::Null));
    for (query, field) in [
        ("limit=101", "limit"),
        ("limit=0", "limit"),
        ("limit=many", "limit"),
        ("cursor=nonsense", "cursor"),
        ("status=nonsense", "status"),
    ] {
        app.get(&format!("{path}?{query}")).invalid(field);
    }
}

#[test]
fn all_10_lists_filter_by_status_and_reference() {
    let app = TestApp::new();
    let amounts = |path: &str, query: &str| -> Vec<i64> {
        app.list(&format!("{path}?{query}")).iter().map(|row| row.int("/amount")).collect()
    };
    let ordered = |body, reference: &str| set(body, "/reference", reference);

    app.create(CHARGES, ordered(charge(1), "a&b 1%"));
    app.create(CHARGES, ordered(charge_paid_by(card(2, APPROVED)), "a&b 1%"));
    app.create(CHARGES, ordered(charge(3), "other"));
    assert_eq!(amounts(CHARGES, "status=pending"), [3, 1]);
    assert_eq!(amounts(CHARGES, "reference=a%26b+1%25"), [2, 1]);
    assert_eq!(amounts(CHARGES, "reference=a%26b+1%25&status=paid"), [2]);
    assert!(amounts(CHARGES, "reference=%25").is_empty());

    app.create(INTENTS, ordered(intent("Pix", 4), "order"));
    app.create(INTENTS, card_intent(5, &app.card_token(DECLINED)));
    assert_eq!(amounts(INTENTS, "status=Failed"), [5]);
    assert_eq!(amounts(INTENTS, "status=Processing"), [4]);
    assert_eq!(amounts(INTENTS, "reference=order"), [4]);

    app.create(WITHDRAWALS, ordered(withdrawal(600, FAILING_KEY), "order"));
    app.create(WITHDRAWALS, withdrawal(700, PIX_KEY));
    app.create(PIX_CHARGES, pix_charge(800));
    app.create(TRANSFERS, transfer(900, PIX_KEY));
    app.advance(1);
    assert_eq!(amounts(WITHDRAWALS, "status=Succeeded"), [700]);
    assert_eq!(amounts(WITHDRAWALS, "reference=order"), [600]);
    json!(app.list(&format!("{PIX_CHARGES}?status=pending"))).has(json!([{"amount": 8}]));
    json!(app.list(&format!("{PIX_CHARGES}?status=approved"))).has(json!([{"amount": 9}]));
}
