//! Faults that other payment systems shipped. Each test names the public report of its kind.

use std::collections::BTreeSet;

use crate::harness::body::*;
use crate::harness::*;

// mastodon/mastodon#37879
each_route!(fifty_requests_at_once_over_two_gateways_make_one_operation);
fn fifty_requests_at_once_over_two_gateways_make_one_operation(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);

    let replies = all_at_once(vec![purchase.call.clone(); 50]);

    let mut ids = BTreeSet::new();
    for reply in &replies {
        let answered = [route.first_status(), route.replay_status()].contains(&reply.status);
        assert!(answered || purchase.profile.is_in_flight(reply), "{reply:?}");
        if reply.status < 300 {
            ids.insert(purchase.id(reply));
        }
    }
    assert_eq!(ids.len(), 1, "{ids:?}");
    let journal = app.journal();
    let ran = journal.iter().filter(|e| e["key"] == purchase.key && e["decision"] == "executed");
    assert_eq!(ran.count(), 1);
    purchase.assert_made(1);
}

// aws-powertools/powertools-lambda-python#638
#[test]
fn a_retry_with_nested_fields_reordered_is_a_replay() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::Charge);
    purchase.run();
    let text = purchase.call.json_body().to_string();
    let reordered = text.replace(r#""cvv":"123","exp_month":12"#, r#""exp_month":12,"cvv":"123""#);
    assert_ne!(reordered, text);

    purchase.call.raw(reordered).send().expect(201);

    purchase.assert_made(1);
}

// RamaAditya49/titen#37
#[test]
fn one_key_on_two_charges_and_in_another_account_is_three_operations() {
    let (app, other, key) = (TestApp::new(), TestApp::new(), new_key());
    for app in [&app, &app, &other] {
        let id = app.create(CHARGES, charge(100)).string("/uuid");
        let pay = app.post(&format!("{CHARGES}/{id}/pay"), json!([card(100, APPROVED)]));
        pay.key(&key).send().expect(200).has(json!({"uuid": id, "status": "paid"}));
    }
    assert_eq!([app.balance(), other.balance()], [OPENING_BALANCE + 198, OPENING_BALANCE + 99]);
}

// juspay/hyperswitch#13182. Both requests are held past their claims, so they surely overlap.
#[test]
fn of_two_requests_for_60_out_of_100_one_is_refused() {
    let app = TestApp::with(json!({"feeBps": 0}));
    let intent = app.create(INTENTS, card_intent(100, &app.card_token(APPROVED))).string("/id");
    let charge = app.create(CHARGES, charge(100)).string("/uuid");
    let refund = app.post(&format!("{INTENTS}/{intent}/refund-requests"), json!({"amount": 60}));
    let payout = app.post(TRANSFERS, transfer(60, PIX_KEY));
    let payment = app.post(&format!("{CHARGES}/{charge}/pay"), json!([card(60, APPROVED)]));

    for (call, balance, success, change) in
        [(refund, 1_000, 201, -60), (payout, 100, 201, -60), (payment, 0, 200, 60)]
    {
        app.set_balance(balance);
        let hold = app.arm_with(json!({"kind": "hold", "times": 2}));
        let both = [0, 1].map(|gateway| call.key(&new_key()).via(gateway).start());
        hold.wait(2);
        hold.release();

        let statuses = BTreeSet::from(both.map(|pending| pending.reply().status));
        assert_eq!(statuses, BTreeSet::from([success, 422]), "{}", call.path);
        assert_eq!(app.balance(), balance + change);
    }
}

// transact-rs/sqlx#4393
#[test]
fn clients_that_disconnect_at_any_moment_leave_no_key_or_transaction_open() {
    let stack = Stack::dedicated(1);
    let app = TestApp::on(stack.target(), json!({}));
    let purchase = Purchase::new(&app, Route::Withdrawal);
    let calls: Vec<Call> = (0..60).map(|_| purchase.under(&new_key())).collect();

    for (moment, call) in calls.iter().enumerate() {
        let settings = app.call("PATCH", "/sandbox/v1/account").json(&json!({"name": "Loja"}));
        let mut wires = [Wire::to(call), Wire::to(&settings)];
        wires[0].write(call);
        wires[1].write(&settings);
        // Not a wait for anything: it spreads the disconnects over a request's life.
        std::thread::sleep(std::time::Duration::from_micros(200 * moment as u64));
    }

    for call in &calls {
        eventually("the key resolves", || (call.send().status == 201).then_some(()));
    }
    purchase.assert_made(calls.len());
    eventually("no transaction is open", || {
        (stack.database.open_transactions() == 0).then_some(())
    });
    assert!(!stack.gateways[0].log().contains("idle-in-transaction"));
}

// fonini/go-pix#1
#[test]
fn a_br_code_whose_crc_is_small_still_has_four_digits() {
    let app = TestApp::new();
    let body = set(charge(1_000), "/payments", vec![payment("pix", 1); 20]);
    // One code in sixteen is of this kind.
    let small = eventually("a CRC falls below 0x1000", || {
        let transactions = app.create(CHARGES, body.clone()).list("/transactions");
        transactions.iter().map(|t| t.string("/pix/copy_paste")).find(|code| {
            let (signed, crc) = code.split_at(code.len() - 4);
            assert!(signed.ends_with("6304"), "{code}");
            assert_eq!(crc, format!("{:04X}", crc16(signed)));
            crc.starts_with('0')
        })
    });
    app.pay_code(&small).send().expect(200);
}

// Automattic/woocommerce-payments#91
#[test]
fn reais_become_exact_centavos() {
    let app = TestApp::new();
    let call = |digits| {
        let body = set(pix_charge(0), "/amount", number(digits));
        app.post(PIX_CHARGES, body).key(&new_key()).send()
    };
    for (digits, cents) in
        [("8.20", 820), ("8.2", 820), ("19.99", 1_999), ("0.29", 29), ("4.35", 435)]
    {
        assert_eq!(call(digits).data(201).centavos("/amount"), cents);
        app.operations("pix_charge")[0].has(json!({"amountCents": cents}));
    }
    call("1.005").invalid("amount");
}

// OpenAPITools/openapi-generator#17766
#[test]
fn the_three_successes_of_a_pix_route_share_one_schema() {
    let app = TestApp::new();
    let pix = app.target.documents().iter().find(|d| d.prefix == Profile::Pix.prefix()).unwrap();
    for path in ["/transactions", "/transfers"] {
        let responses = &pix.root["paths"][path]["post"]["responses"];
        let schemas = ["200", "201", "202"].map(|status| {
            pix.resolve(&responses[status]).string("/content/application~1json/schema/$ref")
        });
        assert_eq!(BTreeSet::from(schemas).len(), 1, "{path}");
    }
}

// paghiper/whmcs#54
#[test]
fn a_handler_can_be_told_of_one_payment_twice_at_once() {
    let (app, receiver) = TestApp::with_receiver();
    app.arm("webhook_duplicate");
    receiver.stall();

    Purchase::new(&app, Route::Intent).run();

    let twins = receiver.wait_for("payment_intent.succeeded", 2);
    assert_eq!(twins[0].text, twins[1].text);
    assert_eq!(twins[0].header("webhook-id"), twins[1].header("webhook-id"));
    receiver.answer_with(200);
}

// pagarme/pagarme-js#362
#[test]
fn a_handler_can_be_sent_a_stale_status_after_paid() {
    let (app, receiver) = TestApp::with_receiver();
    let hold = app.arm_with(json!({"kind": "webhook_hold", "event": "transaction.declined"}));
    let id = app.create(CHARGES, charge_paid_by(card(100, DECLINED))).string("/uuid");
    app.post(&format!("{CHARGES}/{id}/pay"), json!([card(100, APPROVED)])).send().expect(200);
    app.advance(0);

    hold.release();

    receiver.wait("transaction.declined");
    assert_eq!(receiver.events().len(), 3);
    assert_eq!(receiver.events()[2], "transaction.declined");
}

// duncanmcclean/statamic-cargo#190
#[test]
fn a_handler_can_hear_of_a_payment_before_the_shop_has_its_id() {
    let (app, receiver) = TestApp::with_receiver();
    let purchase = Purchase::new(&app, Route::Intent);
    app.arm("webhook_early");
    receiver.stall();

    let pending = purchase.call.start();

    let early = receiver.wait("payment_intent.succeeded");
    purchase.wait_until_made();
    assert!(pending.is_waiting());
    receiver.answer_with(404);
    assert_eq!(pending.reply().expect(201)["id"], early.json["data"]["id"]);
}
